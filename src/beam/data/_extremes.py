"""The best and the worst result that each cell could have, given why its runs have no score."""

from dataclasses import dataclass, replace

import numpy as np

from beam._core.types import Floats, Ints, Mask
from beam.cards import Card
from beam.data._run_table import RunTable
from beam.data._runs import TIMEOUT
from beam.mcda._ties import target_distance


def compared(means: Floats, card: Card) -> Floats:
    """The numbers that are compared: the means, or their distances from a target."""
    return target_distance(means, card.target or 0.0) if card.polarity == "target_value" else means


def stopped_early(runs: RunTable, unequal: Mask) -> Mask:
    """The time-outs that might have finished under the longest limit of their dataset."""
    longest = runs.by_dataset(np.fmax, runs.limit)[runs.dataset]
    return unequal[runs.dataset] & (runs.status == TIMEOUT) & (runs.limit < longest)


def _keys(share: Floats, mean: Floats, side: Ints) -> Ints:
    """Integers in the order of share, then mean, then side. A NaN mean is beyond all others."""
    levels, level = np.unique(mean, return_inverse=True)
    level = np.where(np.isnan(mean), np.where(side < 0, -1, len(levels)), level.reshape(mean.shape))
    return (np.searchsorted(np.unique(share), share) * (len(levels) + 2) + level + 1) * 3 + side + 1


@dataclass(frozen=True, eq=False, repr=False)
class Extremes:
    """Called, this gives each cell's best and worst possible result as keys, the lowest being best.

    A missing run may have any score, or fail. Tools whose runs are all last may stand in any order
    among themselves. A time-out that is marked as `early` may have any time beyond its limit.
    """

    runs: RunTable
    card: Card
    early: Mask
    tools: Ints  # the rows and the columns that are asked for
    datasets: Ints

    def take(self, tools: Ints, datasets: Ints) -> "Extremes":
        return replace(self, tools=self.tools[tools], datasets=self.datasets[datasets])

    def _badness(self, runs: RunTable) -> Floats:
        means = compared(runs.means(), self.card)
        return -means if self.card.polarity == "higher_is_better" else means

    def __call__(self) -> tuple[Ints, Ints]:
        runs, early = self.runs, self.early
        total, missing = runs.count(), runs.count(~runs.observed)
        last, stopped = runs.count(runs.last), runs.count(early)
        hopeful = np.where(early, runs.limit, np.where(runs.last, np.nan, runs.value))
        best = np.where(missing > 0, np.nan, self._badness(replace(runs, value=hopeful)))
        worst = self._badness(runs.take(~runs.last))
        shares = (
            (last - stopped) / np.maximum(total, 1),
            np.where(total > 0, (last + missing) / np.maximum(total, 1), 1.0),
        )
        sides = np.where(np.isnan(best), -1, stopped > 0), np.isnan(worst).astype(int)
        keys = _keys(np.stack(shares), np.stack([best, worst]), np.stack(sides))
        low, high = keys[:, self.tools[:, None], self.datasets]
        return low, high
