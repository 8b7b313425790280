"""The result of `leaderboard`."""

from typing import TYPE_CHECKING, Any

import numpy as np

from beam._core import checks
from beam._core.arrays import best_first
from beam._core.errors import find_note
from beam._core.result import describe, record
from beam._core.table import Table
from beam._core.text import cite, listed, number, plural
from beam._core.types import Floats, Ints, Names
from beam.analysis._cautions import headline_caveats
from beam.analysis._leaderboard.intervals import Differences
from beam.analysis._leaderboard.summaries import BY_RANKS, make_sample, positions
from beam.analysis._rank.result import HIDDEN_RESULTS
from beam.data._labels import NO_METRIC
from beam.data._scaling import UNIT_SCALES
from beam.data._wording import data_facts, data_sentences
from beam.data._workflow import Workflow
from beam.r._checks import has_one_fit, kept, r_check, taken
from beam.r._source import Check
from beam.stats import _sentences as stats_text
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
}
METHODS = {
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
class Leaderboard(Workflow):
    """The result of `leaderboard`. The arrays have one entry per tool.

    Attributes
    ----------
    metric : str
        The metric that was summarised.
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
        The share of each tool's runs that finished, on the datasets where any of them ended.
    higher_is_better : bool
        The direction of the estimates.
    comparable : bool
        False if gaps make the estimates of some tools rest on different datasets.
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
        options, noun = self.options, NOUNS[self.statistic][0]
        metric = "the score" if self.metric == NO_METRIC else self.metric
        if not self.uses_numbers:
            return noun if self.statistic == "solved" else f"{noun} in {metric}"
        if self.prepared.metric.unscaled_card.polarity == "target_value":
            metric = f"the distance of {metric} from its target"
        scaled = {
            None: metric,
            "ratio": f"{metric} relative to {options.reference}",
            "log": f"the logarithm of {metric}",
            "rank": f"the rank in {metric}",
        }.get(options.scale, f"scaled {metric.removeprefix('the ')}")
        penalised = options.on_failure in ("par2", "par10") and self.prepared.has_failures
        details = [f"shifted by {options.shift:g}"] if options.shift else []
        details += [options.on_failure.upper()] if penalised else []
        return f"{noun} of {scaled}" + (f" ({', '.join(details)})" if details else "")

    def interval_text(self, estimate: float, lower: float, upper: float) -> str:
        """'0.716 (95% interval 0.68 to 0.754)', with digits enough to tell the ends apart."""
        if np.isnan(lower):
            return number(estimate)
        digits = next((n for n in range(4, 10) if number(lower, n) != number(upper, n)), 4)
        ends = f"{number(lower, digits)} to {number(upper, digits)}"
        return f"{number(estimate, digits)} ({self.level_text} interval {ends})"

    def rivals(self) -> tuple[Names, int]:
        """The tools that no interval shows to be behind the first, and the number of the others."""
        pairs = self.pairs
        behind = pairs.lower > 0 if self.higher_is_better else pairs.upper < 0
        own = pairs.first == self.order[0]
        return tuple(self.tool_names[i] for i in pairs.second[own & ~behind]), int(
            (own & behind).sum()
        )

    def title(self) -> str:
        return f"Leaderboard: {self.quantity}"

    def facts(self) -> list[str]:
        scores, size = self.scores, None
        k, n = len(self.tool_names), len(self.dataset_names)
        if (k, n) != scores.values.shape[:2]:
            size = f"{k:,} of the {plural(len(scores.tool_names), 'tool')} on {n:,} of the "
            size += plural(len(scores.dataset_names), "dataset")
        methods = METHODS[self.interval_method]
        if self.unit == "folds":
            methods = (
                f"t intervals, corrected for a test fraction of {self.options.test_fraction:.3g}"
            )
        elif "bootstrap" in self.interval_method:
            methods += f" from {self.options.n_resamples:,} resamples, seed {self.options.seed}"
        over = f"{self.n_units:,} {self.unit}" if self.unit in ("datasets", "groups") else self.unit
        facts = data_facts(self.prepared, size, numbers=self.uses_numbers)
        if np.isnan(self.lower).all():
            return [*facts, ("intervals: none, because each tool has only one observation")]
        return [
            *facts,
            (f"question: {self.question}"),
            (f"intervals: {self.level_text} over {over}; {methods}"),
        ]

    def _answer(self) -> list[str]:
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
        line += headline_caveats(self.warnings)
        if not self.comparable:
            line += (
                f" The {NOUNS[self.statistic][1]} rest on different datasets, so they are not "
                "comparable."
            )
        return [line]

    def _lead(self) -> list[str]:
        (rivals, n_behind), leader = self.rivals(), self.tool_names[self.order[0]]
        if np.isnan(self.pairs.lower).all():
            return []
        ahead = f"The intervals of the differences put {leader} ahead of"
        if not rivals:
            others = "the other tool" if n_behind == 1 else f"all {n_behind:,} other tools"
            return [f"{ahead} {others}. Each interval holds on its own, not for all pairs at once."]
        if not n_behind:
            return [
                f"The intervals of the differences do not put {leader} ahead of any other tool."
            ]
        return [
            f"{ahead} {plural(n_behind, 'tool')}, but not of {listed(rivals, 6, 'or')}. Each "
            "interval holds on its own, not for all pairs at once."
        ]

    def findings(self) -> list[str]:
        return [*self._answer(), *self._lead()]

    def figures(self) -> list[str]:
        return ["leaderboard", *self.prepared.gap_figures]

    def main_table(self) -> Table:
        columns = {
            "rank": self.ranks,
            "tool": self.tool_names,
            "estimate": self.estimates,
            "lower": self.lower,
            "upper": self.upper,
            "n_datasets": self.n_datasets,
            "finished": self.finished,
        }
        way = "higher" if self.higher_is_better else "lower"
        title = f"{self.quantity[0].upper()}{self.quantity[1:]}, with {self.level_text} intervals"
        return Table(f"{title} ({way} is better)", columns, stands_alone=True).take(self.order)

    def report_tables(self) -> list[Table]:
        pairs = self.pairs.main_table()
        if len(pairs) > _MOST_REPORTED_PAIRS:
            pairs = pairs.take(np.flatnonzero(self.pairs.first == self.order[0]))
        return [self.main_table(), pairs] if len(pairs) else [self.main_table()]

    def standings(self) -> dict[str, float]:
        return dict(zip(self.tool_names, self.ranks.tolist(), strict=True))

    def _exported(self) -> dict[str, Any]:
        readable = {
            "question": self.question,
            "ranking": self.main_table().records(),
            "differences": self.pairs.main_table().records(),
        }
        return readable | super()._exported()


_MOST_PAIR_CELLS = 100_000  # pairs times datasets, which R gets through in seconds


@r_check.register
def _(result: Leaderboard) -> Check:
    options, pairs, k = result.options, result.pairs, len(result.tool_names)
    sample = make_sample(result.prepared, options)
    datasets = positions(result.dataset_names, sample.blocks.datasets)
    met = np.flatnonzero(pairs.n_datasets)
    rows = met[: max(k - 1, _MOST_PAIR_CELLS // len(datasets))]
    fraction, anchored = options.test_fraction or 0.0, isinstance(options.reference, str)
    values = {
        **taken(options, "summary over level shift"),
        **taken(result, "interval_method difference_method estimates lower upper"),
        "kept": kept(result.prepared.metric.tested, sample.blocks),
        "by_ranks": result.statistic in BY_RANKS,
        "higher_is_better": sample.blocks.higher_is_better,
        "filled": find_note(result.warnings, "gaps_last") is not None,
        "fills_zero": not result.uses_numbers or options.scale in UNIT_SCALES,
        "weights": sample.design.weights[datasets],
        "units": sample.design.units[datasets] + 1,
        "overlap": fraction / (1 - fraction),
        "has_one_fit": result.statistic != "win_rate" or has_one_fit(sample.blocks),
        "added_ties": added_ties(k) if find_note(result.warnings, "unbounded_ratings") else 0.0,
        "anchor": checks.position(options.reference, result.tool_names, "tool") + 1
        if anchored and result.statistic == "elo"
        else None,
        "n_left_out": len(met) - len(rows),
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
    }
    lines = [f"Each tool was summarised by the {quantity}{details.get(result.statistic, over)}."]
    if has_gaps and result.statistic == "win_rate":
        lines.append(
            f"The win rate is (k - mean rank) / (k - 1) for k tools, and {stats_text.ADJUSTED}."
        )
    return [*lines, HIDDEN_RESULTS] if has_gaps and result.comparable else lines


def _selection(result: Leaderboard) -> list[str]:
    k, n = len(result.tool_names), len(result.dataset_names)
    if (k, n) != result.scores.values.shape[:2]:
        block = "a complete block of " if find_note(result.warnings, "complete_block") else ""
        return [f"The leaderboard used {block}{plural(k, 'tool')} on {plural(n, 'dataset')}."]
    if (
        not result.uses_numbers
        and result.statistic != "solved"
        and find_note(result.warnings, "gaps_last")
    ):
        return ["A tool that had no result on a dataset was ranked last there."]
    return []


def _method(result: Leaderboard, name: str) -> str:
    options = result.options
    if result.unit == "folds":
        delta = ", by the delta method" if name == "log_welch" else ""
        return (
            f"t intervals whose variance was corrected for the overlap of the training sets"
            f"{cite('nadeau2003')}, with a test fraction of {options.test_fraction:.3g}{delta}"
        )
    text = METHODS[name] + (cite(_SOURCES[name]) if name in _SOURCES else "")
    if "bootstrap" not in name:
        return text
    drawn = "runs within each dataset" if result.unit == "runs" else result.unit
    return (
        f"{text} from {options.n_resamples:,} bootstrap resamples of the {drawn} (seed "
        f"{options.seed})"
    )


def _intervals(result: Leaderboard) -> list[str]:
    if np.isnan(result.lower).all():
        return ["The data allowed no intervals."]
    sample = _SAMPLES[result.unit].format(n=result.n_units)
    lines = [
        f"{sample}.",
        f"We give {result.level_text} {_method(result, result.interval_method)}.",
    ]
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


def _outcome(result: Leaderboard) -> list[str]:
    order, pairs, noun = result.order, result.pairs, NOUNS[result.statistic][0]
    values = [
        result.interval_text(result.estimates[i], result.lower[i], result.upper[i])
        for i in order[:2]
    ]
    best, names = "highest" if result.higher_is_better else "lowest", result.tool_names
    if len(result.leaders) > 1:
        return [
            f"{listed(result.leaders)} tied for the {best} {noun}, "
            f"{number(result.estimates[order[0]])}."
        ]
    if len(order) == 1:
        return [f"The {noun} of {names[0]} was {values[0]}."]
    lines = [
        f"{names[order[0]]} had the {best} {noun}, {values[0]}, followed by {names[order[1]]} with "
        f"{values[1]}."
    ]
    if pairs.n_datasets[0]:
        difference = result.interval_text(pairs.difference[0], pairs.lower[0], pairs.upper[0])
        shared = (
            ""
            if result.comparable
            else f" on the {plural(int(pairs.n_datasets[0]), 'dataset')} that both had"
        )
        lines.append(
            f"Their difference{shared} was {difference}, and the probability of improvement"
            f"{cite('agarwal2021')} was {pairs.probability_of_improvement[0]:.2f}."
        )
    return lines


@describe.register
def _(result: Leaderboard) -> list[str]:
    return [
        *data_sentences(result, numbers=result.uses_numbers),
        *_selection(result),
        *_definition(result),
        *_intervals(result),
        *_outcome(result),
    ]
