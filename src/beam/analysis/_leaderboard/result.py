"""The result of `leaderboard`."""

from typing import TYPE_CHECKING, Any

import numpy as np

from beam._core.arrays import best_first
from beam._core.result import Fact, record
from beam._core.table import Table
from beam._core.text import listed, number, plural
from beam._core.types import Floats, Ints, Names
from beam.analysis._common.facts import data_facts
from beam.analysis._common.leaders import headline_caveats
from beam.analysis._leaderboard.differences import Differences
from beam.analysis._leaderboard.sample import BY_RANKS
from beam.analysis._leaderboard.wording import METHODS, NOUNS, QUESTIONS
from beam.analysis._workflow import Workflow
from beam.data._labels import NO_METRIC

if TYPE_CHECKING:
    import pandas as pd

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

    def _facts(self) -> list[str]:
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
            return [*facts, Fact("intervals: none, because each tool has only one observation")]
        return [
            *facts,
            Fact(f"question: {self.question}"),
            Fact(f"intervals: {self.level_text} over {over}; {methods}"),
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

    def summary(self) -> list[str]:
        return [*self._facts(), *self._answer(), *self._lead()]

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
        return Table(f"{title} ({way} is better)", columns).take(self.order)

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
