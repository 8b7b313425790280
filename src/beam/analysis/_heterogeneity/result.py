"""The result of `heterogeneity`."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from beam._core.headings import verbatim
from beam._core.result import Fact, record
from beam._core.table import Table
from beam._core.text import listed, number, p_text, percent, plural
from beam._core.types import Floats, Ints, Names
from beam.analysis._common.facts import data_facts
from beam.analysis._heterogeneity.effect import FeatureEffect
from beam.analysis._workflow import Workflow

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
        test = f"{'' if effect.trend is None else 'trend, '}{p_text(effect.p_value)}"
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
                f"({p_text(split.p_value)}, allowing for the search)."
            )
        led: dict[Names, list[str]] = {}
        for group, tools in zip(effect.groups, effect.leaders, strict=True):
            led.setdefault(tools, []).append(group)
        best = [
            f"{listed(tools, 3)} for {listed(groups)}" for tools, groups in led.items() if tools
        ]
        if found and 0 < len(best) <= _MOST_PRINTED_GROUPS:
            lines.append(f"Best mean rank by {effect.name}: {'; '.join(best)}.")
        return lines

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
            f"In {plural(firm, 'cycle')}, all three pairs differ significantly."
            if firm
            else "No cycle consists of three significant differences."
        )
        return (
            f"The head-to-head results form a cycle in {self.n_cycles:,} of "
            f"{plural(self.n_triples, 'triple')} of tools. In the clearest, {a} beats {b}, which "
            f"beats {c}, which beats {a}. {significant}"
        )

    def summary(self) -> list[str]:
        lines, shares = data_facts(self.prepared, numbers=True), self.shares_text()
        if effect := self.feature:
            lines.append(
                Fact(
                    f"feature: {effect.name} on {plural(len(effect.values), 'dataset')}; "
                    f"{plural(self.options.n_resamples, 'permutation')}, seed {self.options.seed}"
                )
            )
            lines += self._feature_lines(effect)
        lines.append(f"Shares of the variance: {shares or 'undefined'}.")
        return [*lines, *self._dataset_lines(), self._cycle_line()]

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
        return [table for table in (self.main_table(), *tools, datasets) if len(table)]

    def report_tables(self) -> list[Table]:
        tools = [self._tool_table(self.feature, math.inf)] if self.feature else []
        found = self.main_table(), *tools, self._dataset_table(), self._cycle_table()
        return [table for table in found if len(table)]

    def _exported(self) -> dict[str, Any]:
        labels = {"tool_names": self.scores.tool_names, "dataset_names": self.scores.dataset_names}
        return super()._exported() | {"movers": self.movers, **labels}
