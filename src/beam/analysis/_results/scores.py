"""The scores as a table or a figure shows them: without stand-ins, and to fitting digits."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from beam import stats
from beam._core.errors import Fact, IncompleteMatrixError, Note, collecting, warn
from beam._core.table import Score
from beam._core.text import listed
from beam._core.types import Floats, Ints, Mask, Names
from beam.data._counts import RunCounts, count_runs
from beam.data._gaps import treat_gaps, without_empty_datasets
from beam.data._table import MetricTable, Prepared
from beam.stats._blocks import Blocks
from beam.stats._runs import Runs


@dataclass(frozen=True, eq=False, repr=False)
class ShownScores:
    """One metric. Its arrays are tool by dataset.

    Unlike in `Prepared.values`, no number stands in for a run that is last, and merged metrics
    keep their own signs.
    """

    data: Prepared
    j: int = 0

    @property
    def table(self) -> MetricTable:
        return self.data.metrics[self.j]

    @property
    def metric(self) -> str:
        return self.data.metric_ids[self.j]

    @property
    def tools(self) -> Names:
        return self.data.scores.tool_names

    @property
    def datasets(self) -> Names:
        return self.data.scores.dataset_names

    @cached_property
    def blocks(self) -> Blocks:
        with collecting():
            return self.table.ranked

    @cached_property
    def all_runs(self) -> Runs:
        """Every run, with the numbers that the user chose for failures."""
        with collecting():
            if self.data.options.scale is not None:
                return self.table.runs
            own_limits = self.table.is_censored  # as in `blocks`
            return Runs.joined(
                [x.uncensored if own_limits else x.treated for x in self.table.parts]
            )

    @cached_property
    def runs(self) -> Runs:
        """The runs that have a score to show."""
        return self.all_runs.where(~self.all_runs.last).scored()

    @cached_property
    def counts(self) -> RunCounts:
        """How the runs ended. A run that is censored at a smaller limit counts as a time-out."""
        censored = any(part.is_censored for part in self.table.parts)
        return count_runs(self.all_runs) if censored else self.table.counts

    @cached_property
    def n_scored(self) -> Ints:
        return self.runs.counts

    @cached_property
    def n_observed(self) -> Ints:
        """The number of runs that have a score or count as last."""
        return self.all_runs.count(self.all_runs.observed)

    @cached_property
    def means(self) -> Floats:
        if self.data.options.scale == "rank":
            return np.where(self.n_scored > 0, self.table.values, np.nan)
        return self.runs.means

    @cached_property
    def sds(self) -> Floats:
        """The sample standard deviations. They are NaN for fewer than two runs, and for ranks."""
        runs, n = self.runs, self.n_scored
        with np.errstate(all="ignore"):
            squares = (runs.value - runs.mean_of(runs.value).ravel()[runs.cell]) ** 2
            variance = runs.mean_of(squares) * n / (n - 1)
        return np.where((n > 1) & (self.data.options.scale != "rank"), np.sqrt(variance), np.nan)

    @cached_property
    def higher(self) -> Mask:
        """For each dataset, whether higher scores are better."""
        chosen = self.data.metric_of_dataset
        if chosen is None or self.data.options.scale is not None:
            return np.full(len(self.datasets), self.blocks.higher_is_better)
        return np.array([x and x.polarity == "higher_is_better" for x in self.data.cards])[chosen]

    @cached_property
    def _first(self) -> Mask:
        ranks = np.where(self.blocks.present, self.blocks.doubled, np.inf)
        return (ranks == ranks.min(axis=0)) & (self.blocks.sizes > 1)

    @cached_property
    def undecided(self) -> Mask:
        """The datasets whose times show no winner. A time of 0 failed, or was too short to tell."""
        scored = self.n_scored > 0
        level = (self._first & ~scored).any(axis=0) & scored.any(axis=0) & self.table.is_censored
        return level | ((self.means == 0).any(axis=0) & self.table.card.is_time)

    @cached_property
    def best(self) -> Mask:
        """Whether a tool is best on a dataset, alone or tied. That takes a score and a rival."""
        best = self._first & (self.n_scored > 0) & ~self.undecided
        if self.table.is_binary:  # An item that nobody solved is nobody's win.
            best &= self.means != (0 if self.table.higher_is_better else 1)
        return best

    def direction_text(self) -> str:
        if self.table.has_target:
            return self.table.direction_text()
        if self.higher.all() or not self.higher.any():
            return f"{'higher' if self.higher[0] else 'lower'} is better"
        used = [part.card for part in self.table.parts if part.card]
        return ", ".join(f"{x.polarity.partition('_')[0]} {x.id} is better" for x in used)

    def name(self, for_people: bool = False) -> str:
        """The metric, with its scaling."""
        return self.table.scaled(self.table.label if for_people else self.metric)


def ranked_part(cells: ShownScores, missing: str) -> Blocks:
    """The part of the table on which the mean ranks rest."""
    with collecting():  # These would say that tools are left out, but the table shows them all.
        blocks = without_empty_datasets(cells.blocks, cells.metric)
        return treat_gaps(blocks, missing)


def mean_ranks(cells: ShownScores, missing: str) -> tuple[Floats, Blocks | None]:
    """The mean rank of each tool, and what they rest on. The table is worth having without them."""
    ranks = np.full(len(cells.tools), np.nan)
    if len(ranks) < 2:
        return ranks, None
    try:
        part = ranked_part(cells, missing)
    except IncompleteMatrixError as error:
        if missing == "error" or not cells.blocks.present.any():
            raise
        warn([Note("no_mean_ranks", f"The table has no mean ranks. {error}")])
        return ranks, None
    if unranked := [name for name in cells.tools if name not in part.tools]:
        names = listed(unranked, 4)
        text = f"For lack of scores, there is no mean rank by {cells.metric} for {names}."
        warn([Fact("unranked_tools", text, methods=text, tools=unranked)])
    ranks[np.isin(cells.tools, part.tools)] = stats.adjusted_ranks(part)
    return ranks, part


# For each cause: its letter after a count, its word for a whole cell, and their meanings.
CAUSES = {
    "timeout": ("T", "T/O", "time-out"),
    "memory": ("M", "OOM", "out of memory"),
    "crash": ("C", "crash", "crash"),
    "missing": ("N", "–", "gap"),
    "not_applicable": ("A", "n/a", "not applicable"),
}


def _decimals_for(size: float, significant: int) -> int:
    return significant - 1 - math.floor(math.log10(size)) if size > 0 else 0


def choose_decimals(means: Floats, best: Mask, varies: bool = False) -> int:
    """The decimals for the scores of one dataset.

    A typical score gets three significant digits, or two if it is below 0.01, and the best gets at
    least two. Up to two more decimals are added if they tell the best from the next. Unless the
    runs vary, scores get no more decimals than they have.
    """
    finite = np.isfinite(means)
    if not finite.any():
        return 0
    leaders, others = means[finite & best], means[finite & ~best]
    middle = float(np.median(abs(means[finite])))
    typical = _decimals_for(middle, 3 if middle >= 0.01 else 2)
    decimals = max(typical, 0, *(_decimals_for(abs(x), 2) for x in leaders))

    def confused(places: int) -> bool:
        return bool({f"{x:.{places}f}" for x in leaders} & {f"{x:.{places}f}" for x in others})

    decimals = next((d for d in range(decimals, decimals + 3) if not confused(d)), decimals)
    exact = (d for d in range(decimals) if all(round(x, d) == x for x in means[finite].tolist()))
    return decimals if varies else next(exact, decimals)


def own_decimals(values: Floats, most: int) -> int:
    """The decimals to which all these numbers are given, if that is at most `most`."""
    finite = values[np.isfinite(values) & (abs(values) < 1e15)]
    return next((d for d in range(most) if (finite.round(d) == finite).all()), most)


def mark(lacking: Mapping[str, int]) -> str:
    """' (2T,1C)' for the runs of a cell that have no score of their own."""
    parts = [f"{count}{CAUSES[cause][0]}" for cause, count in lacking.items() if count]
    return f" ({','.join(parts)})" if parts else ""


def without_score(lacking: Mapping[str, int]) -> Score:
    """The cell in which no run has a score."""
    causes = [cause for cause, count in lacking.items() if count] or ["missing"]
    if len(causes) == 1 or set(causes) == {"missing", "not_applicable"}:
        return Score(word=CAUSES[causes[0]][1])
    return Score(word="failed", mark=mark(lacking))
