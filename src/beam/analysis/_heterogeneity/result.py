"""The result of `heterogeneity`."""

import math
from collections.abc import Mapping
from dataclasses import field
from typing import TYPE_CHECKING, Any

import numpy as np

from beam._core.result import describe, record
from beam._core.table import Table, verbatim
from beam._core.text import cite, listed, number, p_marked, percent, plural
from beam._core.types import Floats, Ints, Names
from beam.data._scores import entry_text
from beam.data._table import MetricTable
from beam.data._wording import data_facts, data_sentences
from beam.data._workflow import Workflow
from beam.r._checks import has_one_fit, kept, kept_for_ranks, r_check, taken
from beam.r._source import Check
from beam.stats._heterogeneity import smallest_side
from beam.stats._sentences import RANKED

if TYPE_CHECKING:
    import pandas as pd


@record
class Split:
    """The threshold of a numeric feature at which the order of the tools changes most.

    Attributes
    ----------
    below, above : float
        The nearest values of the feature on each side.
    statistic : float
        The sum of squares between the two sides.
    p_value : float
        Its p-value, for which the search was repeated in every permutation.
    """

    below: float
    above: float
    statistic: float
    p_value: float

    @property
    def threshold(self) -> float:
        """The midpoint between the two sides."""
        return (self.below + self.above) / 2


@record
class Conflicts:
    """The pairs of tools on which the groups of datasets contradict each other, the clearest first.

    Attributes
    ----------
    n_pairs : int
        The number of pairs that met in at least two groups.
    reversals : pandas.DataFrame
        The pairs in which tool_a wins most datasets of group_a, and tool_b most of group_b. The
        p-value is that of Fisher's exact test, adjusted for all pairs and groups.
    n_loops : int
        The number of pairs that met, and that each met common rivals without the other.
    loops : pandas.DataFrame
        Those of them in which tool_a leads directly, but tool_b leads through the rivals. The leads
        are differences of win rates, and the p-value is Welch's, adjusted for all such pairs.
    """

    n_pairs: int
    reversals: "pd.DataFrame"
    n_loops: int
    loops: "pd.DataFrame"

    def findings(self, alpha: float) -> list[str]:
        lines = []
        reversed_, looped = (
            (x["p_value"] <= alpha).sum() or "none" for x in (self.reversals, self.loops)
        )
        for row in self.reversals.head(1).to_dict("records"):
            lines.append(
                f"The winner differs between the groups for {len(self.reversals):,} of the "
                f"{plural(self.n_pairs, 'pair')} that they share, and significantly for "
                f"{reversed_}. Most clearly, {row['tool_a']} beats {row['tool_b']} "
                f"{row['wins_a']} to {row['losses_a']} in {row['group_a']}, and loses "
                f"{row['wins_b']} to {row['losses_b']} in {row['group_b']} (adjusted "
                f"{p_marked(row['p_value'])})."
            )
        for row in self.loops.head(1).to_dict("records"):
            lines.append(
                f"For {len(self.loops):,} of {plural(self.n_loops, 'pair')}, the direct results "
                f"contradict those through other tools, and significantly for {looped}. Most "
                f"clearly, {row['tool_a']} leads {row['tool_b']} where both ran, and trails it "
                f"elsewhere (adjusted {p_marked(row['p_value'])})."
            )
        return lines

    def tables(self) -> list[Table]:
        headings = {"p_value": "Adjusted p", "direct": "Direct lead", "indirect": "Indirect lead"}
        for side in "ab":
            headings |= {
                f"group_{side}": f"Group {side.upper()}",
                f"wins_{side}": "Wins",
                f"losses_{side}": "Losses",
            }
        return [
            Table(title, {str(name): frame[name].tolist() for name in frame}, headings)
            for title, frame in (
                ("Pairs on which the groups disagree, with the record of tool A", self.reversals),
                ("Pairs whose direct results contradict those through other tools", self.loops),
            )
        ]


@record
class FeatureEffect:
    """How the order of the tools depends on a feature of the datasets.

    Attributes
    ----------
    name : str
        The name of the feature.
    values : mapping
        Its value for each dataset that entered the test.
    statistic, p_value : float
        The test of all tools together. For a numeric feature, it tests for a trend.
    tool_statistics, tool_p_values : ndarray of shape (n_tools,)
        The test of each tool. The p-values are adjusted for the number of tools.
    trend : ndarray of shape (n_tools,) or None
        For a numeric feature, the correlation of its ranks with each tool's residual ranks. It is
        negative for a tool that ranks better where the feature is large.
    split : Split or None
        For a numeric feature, the best split.
    groups, group_sizes : tuple
        The categories, or the two sides of the split, and their numbers of datasets.
    shifts : ndarray of shape (n_groups, n_tools)
        Each tool's mean rank in the group minus its usual one. Negative is better.
    leaders : tuple of tuple of str
        The tools with the best mean rank in each group, which is adjusted if there are gaps. There
        are none where the gaps leave the first place in doubt.
    same_tools : bool
        False if some category lacks a tool. Each pair was then tested only among the categories
        that have both.
    variance : mapping
        For categories, the components ``"tool"``, ``"tool_by_group"`` and ``"residual"`` of the
        variance within datasets. It is empty if they cannot be estimated.
    share : float
        The share of that variance which is tool by group, or NaN.
    conflicts : Conflicts or None
        For categories, the pairs of tools on which they contradict each other.
    """

    name: str
    values: Mapping[str, str | float]
    statistic: float
    p_value: float
    tool_statistics: Floats
    tool_p_values: Floats
    trend: Floats | None
    split: Split | None
    groups: Names
    group_sizes: tuple[int, ...]
    shifts: Floats
    leaders: tuple[Names, ...]
    same_tools: bool = True
    variance: Mapping[str, float] = field(default_factory=dict)
    conflicts: Conflicts | None = None

    @property
    def share(self) -> float:
        return self.variance.get("tool_by_group", math.nan) / (
            sum(self.variance.values()) or math.nan
        )


_PRINTED_DATASETS = 5
_MOST_PRINTED_GROUPS = 8
_SOURCES = {
    "tool": "tools",
    "dataset": "datasets",
    "interaction": "their interaction",
    "residual": "replicates",
}


@record
class Heterogeneity(Workflow):
    """The result of `heterogeneity`.

    Attributes
    ----------
    variance : mapping
        The variance components tool, dataset, interaction and residual. Without replicates, the
        interaction is NaN and the residual is the sum of the two.
    n_runs : int
        The number of runs to which they were fitted.
    p_value : float or None
        Of the test that the order of the tools does not depend on the feature. It is None without
        a feature, and NaN if no test was possible.
    feature : FeatureEffect or None
        The details of that test.
    movers : tuple of str
        The tools whose ranks depend significantly on the feature, the clearest first.
    typicality : ndarray of shape (n_datasets,)
        Spearman's rho between each dataset's order of the tools and that of the other datasets.
    n_triples, n_cycles, n_significant_cycles : int
        The triples of tools in which each pair has a head-to-head winner, those in which the
        winners form a cycle, and those cycles in which all three sign tests are significant.
    cycles : tuple of tuple of str
        Up to ten of the clearest cycles. Each tool beats the next, and the last beats the first.
    cycle_p_values : ndarray
        For each of these, the largest Holm-adjusted p-value of its three pairs.
    cycle_groups : tuple of tuple of str
        The sets of tools that are linked by cycles of any length.
    on_logs : bool
        Whether the variances are those of the logarithms of the scores.
    """

    variance: Mapping[str, float]
    n_runs: int
    p_value: float | None
    feature: FeatureEffect | None
    typicality: Floats
    n_triples: int
    n_cycles: int
    n_significant_cycles: int
    cycles: tuple[Names, ...]
    cycle_p_values: Floats
    cycle_groups: tuple[Names, ...]
    on_logs: bool = False

    kind = "heterogeneity"

    @property
    def components(self) -> dict[str, float]:
        """The variances under the names that they have for these data."""
        found = dict(self.variance)
        if math.isnan(found["interaction"]) and not math.isnan(found["residual"]):
            found["interaction + residual"] = found.pop("residual")
            del found["interaction"]
        return found

    @property
    def shares(self) -> dict[str, float]:
        """Each of the `components` as a share of their sum."""
        total = sum(self.components.values()) or math.nan
        return {name: value / total for name, value in self.components.items()}

    @property
    def tool_order(self) -> Ints:
        """The indices of the tools, first those whose ranks depend most on the feature."""
        assert self.feature is not None
        return np.lexsort(
            [np.array(self.scores.tool_names), -self.feature.tool_statistics.round(9)]
        )

    @property
    def movers(self) -> Names:
        if self.feature is None or self.feature.p_value > self.options.alpha:
            return ()
        moved = self.feature.tool_p_values <= self.options.alpha
        return tuple(self.scores.tool_names[i] for i in self.tool_order if moved[i])

    @property
    def dataset_order(self) -> Ints:
        """The indices of the datasets that have a typicality, the least typical first."""
        order = np.lexsort([np.array(self.scores.dataset_names), self.typicality.round(12)])
        return order[~np.isnan(self.typicality[order])]

    @property
    def contrary_datasets(self) -> Names:
        """The datasets whose order of the tools has a negative correlation with the others'."""
        names = self.scores.dataset_names
        return tuple(names[d] for d in self.dataset_order if self.typicality[d] < 0)

    def title(self) -> str:
        return f"Heterogeneity of {self.prepared.metric_ids[0]} across datasets"

    def shares_text(self) -> str:
        """'tools 7%, datasets 70% and ...', or nothing if the shares are undefined."""
        if math.isnan(self.shares["tool"]):
            return ""
        rest = "interaction plus noise"
        return listed(f"{_SOURCES.get(x, rest)} {percent(y)}" for x, y in self.shares.items())

    def _feature_lines(self, effect: FeatureEffect) -> list[str]:
        found = effect.p_value <= self.options.alpha
        test = f"{'' if effect.trend is None else 'trend, '}{p_marked(effect.p_value)}"
        verb = "depends" if found else "is not shown to depend"
        lines = [f"The order of the tools {verb} on {effect.name} ({test})."]
        if found:
            lines[0] += (
                f" The ranks of {listed(self.movers)} move significantly."
                if self.movers
                else " No single tool moves significantly."
            )
        if split := effect.split:
            found = found or split.p_value <= self.options.alpha
            lines.append(
                f"The best split is {effect.name} {effect.groups[0]} against {effect.groups[1]} "
                f"({p_marked(split.p_value)}, allowing for the search)."
            )
        led: dict[Names, list[str]] = {}
        for group, tools in zip(effect.groups, effect.leaders, strict=True):
            led.setdefault(tools, []).append(group)
        best = [
            f"{listed(tools, 3)} for {listed(groups)}" for tools, groups in led.items() if tools
        ]
        if found and 0 < len(best) <= _MOST_PRINTED_GROUPS:
            lines.append(f"Best mean rank by {effect.name}: {'; '.join(best)}.")
        if not math.isnan(effect.share):
            lines.append(
                f"Of the variance within datasets, {percent(effect.share)} is tool by "
                f"{effect.name}."
            )
        return lines + (effect.conflicts.findings(self.options.alpha) if effect.conflicts else [])

    def _dataset_lines(self) -> list[str]:
        if len(self.dataset_order) < 2:
            return []
        median, contrary = number(np.nanmedian(self.typicality), 2), self.contrary_datasets
        negative = (
            f"It is negative for {plural(len(contrary), 'dataset')}: {listed(contrary, 5)}."
            if contrary
            else "It is never negative."
        )
        return [
            "The median correlation between one dataset's order of the tools and that of the "
            f"others is {median}. {negative}"
        ]

    def _cycle_line(self) -> str:
        if not self.cycle_groups:
            return "The head-to-head results contain no cycle."
        if not self.cycles:
            tools = listed(self.cycle_groups[0])
            return f"The head-to-head results contain cycles of more than three, among {tools}."
        a, b, c = self.cycles[0]
        firm = self.n_significant_cycles
        significant = (
            f"In {plural(firm, 'cycle')}, sign tests confirm all three majorities."
            if firm
            else "In no cycle do sign tests confirm all three majorities."
        )
        return (
            f"The head-to-head results form a cycle in {self.n_cycles:,} of "
            f"{plural(self.n_triples, 'triple')} of tools. In the clearest, {a} beats {b}, which "
            f"beats {c}, which beats {a}. {significant}"
        )

    def facts(self) -> list[str]:
        lines = data_facts(self.prepared, numbers=True)
        if effect := self.feature:
            lines.append(
                f"feature: {effect.name} on {plural(len(effect.values), 'dataset')}; "
                f"{plural(self.options.n_resamples, 'permutation')}, seed {self.options.seed}"
                + ("" if effect.same_tools else "; each pair is tested only where it was seen")
            )
        return lines

    def findings(self) -> list[str]:
        return [
            *(self._feature_lines(self.feature) if self.feature else []),
            f"Shares of the variance: {self.shares_text() or 'undefined'}.",
            *self._dataset_lines(),
            self._cycle_line(),
        ]

    def figures(self) -> list[str]:
        shifts = ["rank_shifts"] if self.feature and self.feature.groups else []
        datasets = ["typicality"] if len(self.dataset_order) else []
        return [*shifts, "variance_components", *datasets, *self.prepared.gap_figures]

    def main_table(self) -> Table:
        variances = np.array(list(self.components.values()))
        columns = {
            "component": list(self.components),
            "variance": variances,
            "sd": np.sqrt(variances),
            "share": list(self.shares.values()),
        }
        headings = {"component": "Component", "variance": "Variance", "sd": "SD", "share": "Share"}
        return Table("Variance components (REML)", columns, headings)

    def _tool_table(self, effect: FeatureEffect, most_groups: float) -> Table:
        columns: dict[str, Any] = {"tool": self.scores.tool_names, "p_value": effect.tool_p_values}
        title = f"Dependence on {effect.name}, with p-values adjusted over the tools"
        if effect.trend is not None:
            columns["trend"] = effect.trend
        if 0 < len(effect.groups) <= most_groups:
            title += ", and shifts of mean rank (negative is better)"
            names = [f"{g} ({n})" for g, n in zip(effect.groups, effect.group_sizes, strict=True)]
            columns |= dict(zip(names, effect.shifts, strict=True))
        headings = verbatim(list(columns)[2:]) | {"trend": "Trend"}
        return Table(title, columns, headings).take(self.tool_order)

    def _dataset_table(self) -> Table:
        columns = {
            "dataset": self.scores.dataset_names,
            "rho": self.typicality,
            "n_tools": (~self.prepared.metric.gaps).sum(axis=0),
        }
        title = "Datasets that order the tools least like the others"
        return Table(title, columns).take(self.dataset_order)

    def _cycle_table(self) -> Table:
        names = "tool_a", "tool_b", "tool_c"
        columns = {name: [cycle[i] for cycle in self.cycles] for i, name in enumerate(names)}
        title = "The clearest cycles, in which A beats B, B beats C and C beats A"
        headings = {"tool_c": "Tool C", "p_value": "Largest adjusted p-value"}
        return Table(title, {**columns, "p_value": self.cycle_p_values}, headings)

    def tables(self) -> list[Table]:
        tools = [self._tool_table(self.feature, _MOST_PRINTED_GROUPS)] if self.feature else []
        datasets = self._dataset_table()
        datasets = datasets.take(range(min(len(datasets), _PRINTED_DATASETS)))
        pairs = [table.head(_PRINTED_DATASETS) for table in self._conflict_tables()]
        return [table for table in (self.main_table(), *tools, *pairs, datasets) if len(table)]

    def _conflict_tables(self) -> list[Table]:
        return self.feature.conflicts.tables() if self.feature and self.feature.conflicts else []

    def report_tables(self) -> list[Table]:
        tools = [self._tool_table(self.feature, math.inf)] if self.feature else []
        found = (
            self.main_table(),
            *tools,
            *self._conflict_tables(),
            self._dataset_table(),
            self._cycle_table(),
        )
        return [table for table in found if len(table)]

    def _exported(self) -> dict[str, Any]:
        labels = {"tool_names": self.scores.tool_names, "dataset_names": self.scores.dataset_names}
        return super()._exported() | {"movers": self.movers, **labels}


def _feature_values(effect: FeatureEffect, metric: MetricTable) -> dict[str, Any]:
    entries, split = list(effect.values.values()), effect.split
    return {
        **taken(effect, "statistic groups"),
        "kept": kept(metric.tested),
        "datasets": list(effect.values),
        "values": entries if effect.trend is not None else list(map(entry_text, entries)),
        "threshold": split and split.threshold,
        "split_statistic": split and split.statistic,
        "shifts": effect.shifts.ravel(),
        "same_tools": effect.same_tools,
        "variance": effect.variance or None,
        "reversals": effect.conflicts and effect.conflicts.reversals.to_dict("list"),
        "has_loops": bool(effect.conflicts and effect.conflicts.n_loops),
    }


@r_check.register
def _(result: Heterogeneity) -> Check:
    metric = result.prepared.metric
    values = {
        **taken(result, "variance on_logs typicality n_triples n_cycles"),
        "kept": kept_for_ranks(metric),
        "is_ordered": has_one_fit(metric.ranked),
        "feature": result.feature and _feature_values(result.feature, metric),
    }
    return Check("check_heterogeneity", values)


def _feature(result: Heterogeneity, effect: FeatureEffect) -> list[str]:
    options, name, n = result.options, effect.name, len(effect.values)
    by = (
        f"its {len(effect.groups)} categories"
        if effect.trend is None
        else "a linear trend in its ranks"
    )
    among = (
        ""
        if effect.same_tools
        else ", for each pair of tools only among the categories that had both"
    )
    lines = [
        f"To test whether the order of the tools depended on {name}, we took each rank minus the "
        "rank expected from the head-to-head records against the tools present, scaled for their "
        f"number, and added up over the tools the sum of squares explained by {by}.",
        f"The values of {name} were permuted over {plural(n, 'dataset')}{among} "
        f"({plural(options.n_resamples, 'permutation')}, seed "
        f"{options.seed}){cite('phipson2010')}.",
        "Each tool's standardized statistic was referred to the permutation distribution of the "
        "largest.",
    ]
    if not effect.same_tools:
        lines.append(
            "Pairs that had different categories were tested apart, with Bonferroni's adjustment, "
            "weighted by their numbers of comparisons."
        )
    if effect.split:
        lines.append(
            f"The best of all splits with at least {smallest_side(n)} datasets on each side was "
            "tested by repeating the search in every permutation."
        )
    if effect.variance:
        lines.append(
            "A second model had fixed effects for the datasets, and random effects for tool and "
            f"tool by {name}."
        )
    if conflicts := effect.conflicts:
        loops = ", and direct with indirect leads by Welch's test" if conflicts.n_loops else ""
        lines.append(
            f"A pair's wins in two categories were compared by Fisher's exact test{loops}, with "
            "Bonferroni's adjustment."
        )
    return lines


@describe.register
def _(result: Heterogeneity) -> list[str]:
    lines = data_sentences(result, numbers=True)
    if result.shares_text():
        effects = f"tool and dataset was fitted to the {result.n_runs:,} scores"
        if not math.isnan(result.variance["interaction"]):
            effects = (
                f"tool, dataset and their interaction was fitted to the {result.n_runs:,} single "
                "runs, taken as independent within a cell,"
            )
        lines.append(
            f"A linear model with crossed random effects for {effects} by restricted maximum "
            f"likelihood{cite('patterson1971')}."
        )
    return [
        *lines,
        RANKED,
        *(_feature(result, result.feature) if result.feature else []),
        "Each dataset's order of the tools was compared with that on the other datasets by "
        f"Spearman's correlation{cite('spearman1904')}.",
        "A tool was taken to beat another if it won more of their shared datasets than it lost. "
        "Cycles among these results were checked by sign tests, with Holm's adjustment over all "
        f"pairs{cite('holm1979')}.",
    ]
