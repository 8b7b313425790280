"""The result of `leaderboard`."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from beam._core import checks
from beam._core.arrays import best_first
from beam._core.errors import BeamError
from beam._core.result import describe, record
from beam._core.table import Table
from beam._core.text import cite, listed, number, plural
from beam._core.types import Floats, Ints, Names
from beam.analysis._cautions import Lead, fair_lead, lead_of, unit_noun
from beam.analysis._leaderboard.intervals import Bootstrap, Differences, ResampledRuns
from beam.analysis._leaderboard.summaries import (
    BY_RANKS,
    SUMMARIES,
    leaderboard_test,
    make_sample,
    worst_possible,
)
from beam.data._failures import PENALTIES
from beam.data._items import DATASET
from beam.data._labels import NO_METRIC, indices_of
from beam.data._wording import capitalised, data_facts, data_sentences, runs_fact
from beam.data._workflow import Resampling, Workflow
from beam.r._checks import has_one_fit, kept, r_check, taken
from beam.r._source import Check, Items
from beam.stats import _sentences as stats_text
from beam.stats._intervals import Stability
from beam.stats._summaries import added_ties

if TYPE_CHECKING:
    import pandas as pd

# In the singular and in the plural.
NOUNS = {
    "mean": ("mean", "means"),
    "median": ("median", "medians"),
    "iqm": ("interquartile mean", "interquartile means"),
    "geometric_mean": ("geometric mean", "geometric means"),
    "win_rate": ("win rate", "win rates"),
    "elo": ("Elo rating", "Elo ratings"),
    "solved": ("share of finished runs", "shares of finished runs"),
    "pass_at_k": ("pass@k", "values of pass@k"),
    "pass_all_k": ("pass^k", "values of pass^k"),
}
METHODS = {
    "hull": "t intervals, widened to hold the bootstrap-t intervals",
    "log_hull": "t intervals on the logarithms, widened to hold the bootstrap-t intervals",
    "padded_t": "t intervals with half an observation added at each end of the range",
    "jackknife": "jackknife t intervals",
    "order_statistics": "intervals from order statistics",
    "symmetric_bootstrap": "expanded percentile intervals, widened to be symmetric",
    "bootstrap_of_runs": (
        "expanded percentile intervals from one run fewer, widened to be symmetric"
    ),
    "t": "t intervals",
    "log_t": "t intervals on the logarithms",
    "welch": "Welch's t intervals",
    "log_welch": "Welch's t intervals by the delta method",
    "wilson": "Wilson's score intervals",
    "agresti_min": "adjusted Wald intervals",
    "bootstrap": "expanded percentile intervals",
    "stratified_bootstrap": "percentile intervals",
}
QUESTIONS = {
    "datasets": "How would each tool do on new datasets like these?",
    "groups": "How would each tool do on new groups of datasets like these?",
    "runs": "How would each tool do in new runs on the same data? This says nothing about other "
    "datasets.",
    "folds": "How would each tool do on new samples of the same data? This says nothing about "
    "other datasets.",
}


_MOST_REPORTED_PAIRS = 200


@record
class Positions:
    """The best and the worst position that a test of all pairs leaves to each tool."""

    lower: Ints
    upper: Ints
    name: str  # of the test, in prose
    test: str
    n_flips: int | None


@dataclass(frozen=True, eq=False)
class ByDataset:
    """The estimates on the items of each dataset, with their intervals, tool by dataset."""

    dataset_names: Names
    n_items: Ints
    estimates: Floats
    lower: Floats
    upper: Floats


@record
class Leaderboard(Workflow):
    """The result of `leaderboard`. The arrays have one entry per tool.

    Attributes
    ----------
    metric : str
        The metric that was summarised.
    name : str
        What the estimates are, in words for a paper, such as ``"mean ARI"``.
    statistic : str
        The summary, such as ``"mean"``.
    tool_names, dataset_names : tuple of str
        The tools and the datasets that were used, in the order of the table.
    estimates, lower, upper : ndarray
        The summary of each tool, and the ends of its interval.
    ranks : ndarray
        Competition ranks (1, 2, 2, 4) of the estimates.
    n_datasets : ndarray
        The number of datasets behind each estimate.
    finished : ndarray
        The share of each tool's runs that finished. Failed and missing runs both lower it.
    higher_is_better : bool
        The direction of the estimates.
    comparable : bool
        True, since the estimates are adjusted for gaps. A result of format version 1 may have
        False.
    unit : str
        What the intervals take as a sample: ``"datasets"``, ``"groups"``, ``"runs"`` or
        ``"folds"``.
    n_units : int
        The number of independent datasets or groups.
    interval_method, difference_method : str
        How the intervals of the tools, and of their differences, were computed.
    differences : pandas.DataFrame
        One row per pair, with the columns tool_a, tool_b, difference, lower, upper and
        probability_of_improvement. The tool that ranks higher is tool_a.
    pairs : Differences
        The same as a result, which `beam.table` can write.
    positions : Positions or None
        For a win rate or a share, the `lower` and the `upper` end of each tool's possible
        positions.
    without_intervals : tuple of str
        Which tools have no interval, and why.
    by_dataset : ByDataset or None
        Over the items of several datasets: their `dataset_names` and `n_items`, and the
        `estimates`, `lower` and `upper` of each tool on each of them.

    Notes
    -----
    The property ``stability`` runs a bootstrap of the summary. It has the `frequencies` with which
    each tool takes each position, and `kendall_tau` between the resampled and the reported order.
    """

    metric: str
    statistic: str
    tool_names: Names
    dataset_names: Names
    estimates: Floats
    lower: Floats
    upper: Floats
    ranks: Ints
    n_datasets: Ints
    finished: Floats
    higher_is_better: bool
    comparable: bool
    unit: str
    n_units: int
    interval_method: str
    difference_method: str
    pairs: Differences
    positions: Positions | None = None
    without_intervals: tuple[str, ...] = ()
    by_dataset: ByDataset | None = None

    kind = "leaderboard"

    @property
    def differences(self) -> "pd.DataFrame":
        return self.pairs.to_frame()

    @property
    def order(self) -> list[int]:
        """The indices of the tools, best first. Tied tools are in the order of their names."""
        return best_first(self.ranks, self.tool_names)

    @property
    def leaders(self) -> Names:
        """The tools that rank first."""
        return tuple(self.tool_names[i] for i in self.order if self.ranks[i] == 1)

    @cached_property
    def lead(self) -> Lead:
        lead, metric, tools = Lead(self.leaders[0]), self.prepared.metric, self.tool_names
        if self.n_datasets.min() < len(self.dataset_names) and self.statistic != "solved":
            whole = metric.tested
            at = indices_of(tools, whole.tools), indices_of(self.dataset_names, whole.datasets)
            lead = lead_of(tools, self.ranks, [whole.take(*at)], self.unit_word)
        # A shift says that times of 0 are meant.
        return lead if self.options.shift else fair_lead(lead, metric, tools)

    @property
    def withholds_winner(self) -> bool:
        return bool(self.lead.doubt)

    @property
    def question(self) -> str:
        """The question that the intervals answer."""
        return QUESTIONS[self.unit]

    @property
    def uses_numbers(self) -> bool:
        """Whether the summary is computed on the values of the scores."""
        return self.statistic not in (*BY_RANKS, "solved")

    @property
    def level_text(self) -> str:
        return f"{100 * self.options.level:g}%"

    @property
    def quantity(self) -> str:
        """What the estimates are, in words."""
        return self._quantity_of("the score" if self.metric == NO_METRIC else self.metric)

    @property
    def name(self) -> str:
        metric = self.prepared.metric
        words = "adjusted " * self.is_adjusted + self._quantity_of(metric.label)
        if self.statistic not in ("mean", "geometric_mean") or metric.scale or metric.has_target:
            return words
        # The label of a metric of 0 or 1 usually names a share already.
        plain = (metric.is_binary and metric.unscaled_card.label) or len(self.dataset_names) == 1
        return (
            "adjusted " * self.is_adjusted + metric.label
            if plain
            else words.replace("mean of ", "mean ", 1)
        )

    def _quantity_of(self, metric: str) -> str:
        options, noun = self.options, NOUNS[self.statistic][0]
        if self.statistic == "solved":
            return noun + " within the smallest time limit" * self.notes_with("censored")
        if not self.uses_numbers:
            return f"{noun} in {metric}"
        if self.statistic == "mean" and self.prepared.metric.is_binary:
            noun = "share"
        if options.k:
            noun = f"{noun[:-1]}{options.k}"
        if self.prepared.metric.unscaled_card.polarity == "target_value":
            averaged = "the mean " * bool(self.prepared.replicates)
            metric = f"the distance of {averaged}{metric} from its target"
        scaled = {
            None: metric,
            "ratio": f"{metric} relative to {options.reference}",
            "log": f"the logarithm of {metric}",
            "rank": f"the rank in {metric}",
        }.get(options.scale, f"scaled {metric.removeprefix('the ')}")
        rules = {part.rule.how for part in self.prepared.parts if part.recorded.failed.any()}
        details = [f"shifted by {options.shift:g}"] if options.shift else []
        details += [x.upper() for x in PENALTIES if x in rules]
        return f"{noun} of {scaled}" + (f" ({', '.join(details)})" if details else "")

    def interval_text(self, estimate: float, lower: float, upper: float) -> str:
        """'0.716 (95% interval 0.68 to 0.754)', with digits enough to tell the ends apart."""
        if np.isnan(lower):
            return number(estimate)
        digits = next((n for n in range(4, 10) if number(lower, n) != number(upper, n)), 4)
        ends = f"{number(lower, digits)} to {number(upper, digits)}"
        return f"{number(estimate, digits)} ({self.level_text} interval {ends})"

    def title(self) -> str:
        return f"Leaderboard: {self.quantity}"

    def facts(self) -> list[str]:
        scores, size = self.scores, None
        k, n = len(self.tool_names), len(self.dataset_names)
        if (k, n) != scores.values.shape[:2]:
            size = f"{k:,} of the {plural(len(scores.tool_names), 'tool')} on {n:,} of the "
            size += plural(len(scores.dataset_names), "dataset")
        facts = data_facts(self.prepared, size, numbers=self.uses_numbers)
        if self.is_adjusted:
            facts.append("gaps: the estimates are adjusted for where each tool ran")
        if not np.isnan(self.lower).all():
            methods = METHODS[self.interval_method]
            if self.unit == "folds" and "welch" in self.interval_method:
                methods += f", corrected for a test fraction of {self.options.test_fraction:.3g}"
            over = self.unit if self.unit in ("runs", "folds") else f"{self.n_units:,} {self.unit}"
            facts += [
                f"question: {self.question}",
                f"intervals: {self.level_text} over {over}; {methods}",
            ]
        return [*facts, *(f"There is {text}." for text in self.without_intervals)]

    def findings(self) -> list[str]:
        i, leaders = self.order[0], self.leaders
        best = "highest" if self.higher_is_better else "lowest"
        if len(leaders) > 1:
            line = (
                f"{listed(leaders)} tie for the {best} {self.quantity}: "
                f"{number(self.estimates[i])}."
            )
        else:
            value = self.interval_text(self.estimates[i], self.lower[i], self.upper[i])
            line = f"{leaders[0]} has the {best} {self.quantity}: {value}."
        line = self.lead.headline(line)
        if not self.comparable:
            line += f" The {NOUNS[self.statistic][1]} rest on different datasets."
        if (sets := self.positions) is None:
            return [line]
        first = [self.tool_names[i] for i in self.order if sets.lower[i] == 1]
        who = "any tool" if len(first) == len(sets.lower) else listed(first, 6, "or")
        return [
            line,
            f"By {sets.name}, {f'{who} is first' if len(first) == 1 else f'{who} could be first'}.",
        ]

    def figures(self) -> list[str]:
        of_items = ["by_dataset"] if self.by_dataset else []
        if (
            self.scores._origin.items == "across"
            and self.prepared.metric.is_binary
            and self.ranks[1:].size
        ):
            of_items.append("telling_items")
        return ["leaderboard", *of_items, *self.prepared.gap_figures]

    def _dataset_tables(self) -> list[Table]:
        """Tools by datasets, and their average, each with its interval."""
        if (parts := self.by_dataset) is None:
            return []

        def cell(estimate: float, lower: float, upper: float) -> str:
            ends = "" if np.isnan(lower) else f" ({number(lower, 3)} to {number(upper, 3)})"
            return "" if np.isnan(estimate) else number(estimate, 3) + ends

        rows = [f"{x} (n = {n:,})" for x, n in zip(parts.dataset_names, parts.n_items, strict=True)]
        whole = self.estimates, self.lower, self.upper
        table = np.dstack([np.stack([parts.estimates, parts.lower, parts.upper]), np.stack(whole)])
        cells = np.vectorize(cell, otypes=[object])(*table[:, self.order])
        fitted = self.n_datasets.min() < len(self.dataset_names)
        tools = [self.tool_names[i] for i in self.order]
        tasks = [*rows, "All, fitted together" if fitted else "Average"]
        # The shorter side goes across the page.
        turned = len(tools) < len(tasks)
        corner, down, across = ("task", tasks, tools) if turned else ("tool", tools, tasks)
        columns = {f"column {j}": x.tolist() for j, x in enumerate(cells if turned else cells.T)}
        title = f"{capitalised(self.quantity)} on each task, with {self.level_text} intervals"
        title += " (gaps are fitted, so an estimate may rest on few items)" * bool(fitted)
        return [
            Table(
                title,
                {corner: down} | columns,
                headings={corner: corner.title()} | dict(zip(columns, across, strict=True)),
            )
        ]

    def tables(self) -> list[Table]:
        narrow = self.by_dataset and min(self.by_dataset.estimates.shape) <= 4
        return [self.main_table(), *(self._dataset_tables() if narrow else ())]

    def footnotes(self) -> tuple[str, ...]:
        """What a reader of the table or the figure alone must know."""
        data = self.prepared
        lines = [runs_fact(data, self.uses_numbers)] if data.has_failures else []
        lines += ["the datasets are weighted"] * (data.options.dataset_weights is not None)
        return tuple(f"{capitalised(x)}." for x in lines)

    def main_table(self) -> Table:
        columns = {
            "rank": self.ranks,
            "tool": self.tool_names,
            "estimate": self.estimates,
            "lower": self.lower,
            "upper": self.upper,
            **(
                {"position_from": sets.lower, "position_to": sets.upper}
                if (sets := self.positions)
                else {}
            ),
            "n_datasets": self.n_datasets,
            "finished": self.finished,
        }
        way = "higher" if self.higher_is_better else "lower"
        title = f"{self.quantity[0].upper()}{self.quantity[1:]}, with {self.level_text} intervals"
        title += f" ({way} is better)"
        return Table(title, columns, notes=self.footnotes(), stands_alone=True).take(self.order)

    def report_tables(self) -> list[Table]:
        pairs = self.pairs.main_table()
        if len(pairs) > _MOST_REPORTED_PAIRS:
            pairs = pairs.take(np.flatnonzero(self.pairs.first == self.order[0]))
        return [self.main_table(), *self._dataset_tables(), *([pairs] if len(pairs) else ())]

    def resampling(self) -> Resampling:
        sample = make_sample(self.prepared, options := self.options)
        summary, sign = (
            SUMMARIES[options.summary](sample, options),
            -1 if self.higher_is_better else 1,
        )
        method = (ResampledRuns if options.over == "runs" else Bootstrap)(
            summary, self.prepared.metric
        )
        if options.over == "runs":
            reasons = [x for x, tools in method.obstacles().items() if np.any(tools)]
            if reasons or options.summary in BY_RANKS:
                raise BeamError(
                    "The runs cannot be resampled, because "
                    f"{[*reasons, 'the summary is one of ranks'][0]}."
                )
        elif self.n_units < 2:
            raise BeamError("Resampling the datasets, or their groups, needs at least 2 of them.")
        back = indices_of(self.tool_names, sample.blocks.tools)
        stability = Stability.of(sign * summary.estimates[back], sign * method.resampled[back].T)
        units = (
            "runs within each dataset"
            if options.over == "runs"
            else f"{self.n_units:,} {unit_noun(sample.design)}"
        )
        return Resampling(
            stability, self.tool_names, self.order, self.quantity, units, options.n_resamples
        )

    @property
    def stability(self) -> Stability:
        return self.resampling().stability

    def standings(self) -> dict[str, float]:
        return dict(zip(self.tool_names, self.ranks.tolist(), strict=True))

    def _exported(self) -> dict[str, Any]:
        readable = {
            "question": self.question,
            "ranking": self.main_table().records(),
            "differences": self.pairs.main_table().records(),
        }
        return readable | super()._exported()

    @property
    def is_adjusted(self) -> bool:
        """Whether gaps or missing replicates were fitted."""
        has_gaps = self.n_datasets.min() < len(self.dataset_names)
        lacking = self.uses_numbers and self.prepared.metric.runs.lacking.any()
        return bool(has_gaps or lacking) and self.comparable and not self.prepared.failures_first


_MOST_PAIR_CELLS = 100_000  # pairs times datasets, which R gets through in seconds
_WITH_FORMULA = ("hull", "log_hull", "padded_t", "wilson", "jackknife", "welch", "log_welch")


def _task_values(result: Leaderboard) -> Iterator[dict[str, Any]]:
    if (parts := result.by_dataset) is None:
        return
    homes = np.array([result.scores._dataset_info[DATASET][x] for x in result.dataset_names])
    for j, name in enumerate(parts.dataset_names):
        tools = np.flatnonzero(~np.isnan(parts.estimates[:, j]))
        numbers = {x: y[tools, j] for x, y in taken(parts, "estimates lower upper").items()}
        yield numbers | {
            "name": name,
            "tools": tools + 1,
            "items": np.flatnonzero(homes == name) + 1,
        }


@r_check.register
def _(result: Leaderboard) -> Check:
    options, pairs, k = result.options, result.pairs, len(result.tool_names)
    sample = make_sample(result.prepared, options)
    datasets = indices_of(result.dataset_names, sample.blocks.datasets)
    met = np.arange(len(pairs.first))
    rows = met[: max(k - 1, _MOST_PAIR_CELLS // len(datasets))]
    fraction, anchored = options.test_fraction or 0.0, isinstance(options.reference, str)
    table = kept(result.prepared.metric.tested, sample.blocks)
    test = result.positions and leaderboard_test(result.prepared, sample, options)
    refits = result.statistic == "elo" or sample.blocks.has_gaps
    quick = not refits or (k**2 * len(datasets) <= _MOST_PAIR_CELLS / 10 and sample.sizes.min() > 2)
    values = {
        **taken(options, "summary over level shift k"),
        **taken(result, "interval_method difference_method estimates lower upper"),
        "kept": table,
        "by_ranks": result.statistic in BY_RANKS,
        "higher_is_better": sample.blocks.higher_is_better,
        "filled": result.notes_with("gaps_last"),
        "possible": worst_possible(
            result.prepared.metric, options, result.dataset_names, sample.on_logs
        ),
        "weights": sample.design.weights[datasets],
        "units": sample.design.units[datasets] + 1,
        "overlap": fraction / (1 - fraction),
        "has_one_fit": result.statistic != "win_rate" or has_one_fit(sample.blocks),
        "added_ties": added_ties(k) if result.notes_with("unbounded_ratings") else 0.0,
        "adjusted": result.is_adjusted,
        "on_logs": sample.on_logs,
        "ends": list(sample.ends),
        "test": test and r_check(test),
        "kept_for_test": table | {"logs": bool(test and test.ratios)},
        "plain": sample.design.is_plain,
        "has_formula": result.interval_method in _WITH_FORMULA
        and quick
        and not result.prepared.failures_first,
        "anchor": checks.position(options.reference, result.tool_names, "tool") + 1
        if anchored and result.statistic == "elo"
        else None,
        "n_left_out": len(met) - len(rows),
        "tasks": Items(_task_values(result)),
        "strata": None
        if sample.tasks is None
        or sample.units_of_tasks is None
        or "hull" not in result.interval_method
        else sample.tasks[datasets],
        "pairs": {
            "first": pairs.first[rows] + 1,
            "second": pairs.second[rows] + 1,
            "improvement": pairs.probability_of_improvement[rows],
            **{name: x[rows] for name, x in taken(pairs, "difference lower upper").items()},
        },
    }
    return Check("check_leaderboard", values)


_SOURCES = {
    "welch": "welch1947",
    "log_welch": "welch1947",
    "wilson": "wilson1927",
    "agresti_min": "agresti2005",
    "bootstrap": "hesterberg2015",
    "symmetric_bootstrap": "hesterberg2015",
    "bootstrap_of_runs": "agarwal2021",
    "stratified_bootstrap": "agarwal2021",
}
_SAMPLES = {
    "datasets": "The {n:,} datasets were taken as a sample of the datasets of interest",
    "groups": "The {n:,} groups of datasets were taken as a sample of such groups",
    "runs": "The datasets were taken as fixed and the runs as independent, so the intervals say "
    "nothing about other datasets",
    "folds": "The runs were taken as the folds of a cross-validation, so the intervals say "
    "nothing about other datasets",
}


def _definition(result: Leaderboard) -> list[str]:
    options, quantity = result.options, result.quantity
    has_gaps = result.n_datasets.min() < len(result.dataset_names)
    anchor = options.reference if isinstance(options.reference, str) else "the mean"
    over = " over the datasets" if len(result.dataset_names) > 1 else ""
    details = {
        "iqm": f", which is the mean of the middle half of all its runs{cite('agarwal2021')}",
        "win_rate": ", which is the share of the other tools that it beat on a dataset, a tie "
        "counting half, averaged over the datasets",
        "elo": f"{cite('elo1978')}, which is 400 / ln 10 times its log-strength in a Bradley-Terry "
        f"model{cite('bradley1952')} of the wins within datasets, a tie counting half, with "
        f"{anchor} at 1,000",
        "solved": f", averaged{over}" if over else "",
        "pass_at_k": f", the mean{over} of 1 - C(n - c, k) / C(n, k) for c right among n tries",
        "pass_all_k": f", the mean{over} of C(c, k) / C(n, k) for c right among n tries",
    }
    lines = [f"Each tool was summarised by the {quantity}{details.get(result.statistic, over)}."]
    if has_gaps and result.statistic == "win_rate":
        lines.append(
            f"The win rate is (k - mean rank) / (k - 1) for k tools, and {stats_text.ADJUSTED}."
        )
    if result.is_adjusted and result.statistic not in BY_RANKS:
        scale = " on the logarithms" if result.statistic == "geometric_mean" else ""
        lines.append(
            f"Missing scores were replaced by an additive least-squares fit{scale}, with terms for "
            "the tools and for the datasets or, within a dataset, the replicates."
        )
    return [*lines, stats_text.GAPS_AT_RANDOM] if has_gaps else lines


def _selection(result: Leaderboard) -> list[str]:
    k, n = len(result.tool_names), len(result.dataset_names)
    if (k, n) != result.scores.values.shape[:2]:
        block = "a complete block of " if result.notes_with("complete_block") else ""
        return [f"The leaderboard used {block}{plural(k, 'tool')} on {plural(n, 'dataset')}."]
    if not result.uses_numbers and result.statistic != "solved" and result.notes_with("gaps_last"):
        return ["A tool that had no result on a dataset was ranked last there."]
    return []


def interval_name(result: Leaderboard) -> str:
    name, data = result.interval_method, result.prepared
    if name == "welch" and len(result.dataset_names) == 1:
        return f"t intervals over the {result.unit}"
    text = METHODS[name] + (cite(_SOURCES[name]) if name in _SOURCES else "")
    plain = (
        data.groups is None and data.weights is None and not (data.replicates or result.is_adjusted)
    )
    return f"{text}, with an effective sample size" if name == "wilson" and not plain else text


def _method(result: Leaderboard, name: str) -> str:
    options = result.options
    if result.unit == "folds" and "welch" in name:
        return (
            f"{METHODS[name]}, whose variance was corrected for the overlap of the training sets"
            f"{cite('nadeau2003')}, with a test fraction of {options.test_fraction:.3g}"
        )
    text = METHODS[name] + (cite(_SOURCES[name]) if name in _SOURCES else "")
    if "bootstrap" not in METHODS[name] + name:
        return text
    drawn = "runs within each dataset" if result.unit == "runs" else result.unit
    return (
        f"{text} from {options.n_resamples:,} bootstrap resamples of the {drawn} (seed "
        f"{options.seed})"
    )


def _intervals(result: Leaderboard) -> list[str]:
    reasons = [f"We give {text}." for text in result.without_intervals]
    if np.isnan(result.lower).all():
        return reasons or ["The data allowed no intervals."]
    sample = _SAMPLES[result.unit].format(n=result.n_units)
    lines = [
        f"{sample}.",
        f"We give {result.level_text} {_method(result, result.interval_method)}.",
        *reasons,
    ]
    if sets := result.positions:
        source = cite("westfall1993") if sets.name.startswith("the max") else ""
        flips = f", with {sets.n_flips:,} flips" if sets.n_flips else ""
        lines.append(
            f"The possible positions are those that {sets.name}{source} leaves open{flips}."
        )
    if not len(result.pairs.first):
        return lines
    same = result.difference_method == result.interval_method
    method = "intervals of the same kind" if same else _method(result, result.difference_method)
    paired = (
        "datasets"
        if result.unit in ("datasets", "groups")
        else "replicates where both tools had the same ones"
    )
    if result.statistic == "solved" and result.unit == "runs":
        paired = "datasets"
    return [
        *lines,
        f"Differences between tools were paired by {paired}, and have {method}; no interval was "
        "adjusted for multiple comparisons.",
    ]


@describe.register
def _(result: Leaderboard) -> list[str]:
    return [
        *data_sentences(result, numbers=result.uses_numbers),
        *_selection(result),
        *_definition(result),
        *_intervals(result),
    ]
