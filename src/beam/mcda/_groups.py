"""Groups of metrics, each of which is aggregated as one score."""

from dataclasses import dataclass

import numpy as np

from beam._core.types import Floats, Ints, Mask, Names


@dataclass(frozen=True, eq=False)
class Groups:
    """The group of each metric, and the metric's weight within it."""

    names: Names
    of_metric: Ints
    weights: Floats  # on any scale; each group has a positive one

    def members(self, metrics: Names) -> dict[str, Names]:
        return {
            name: tuple(metrics[j] for j in np.flatnonzero(self.of_metric == g))
            for g, name in enumerate(self.names)
        }

    def shares(self, present: Mask) -> Floats:
        """Each metric's share of its group among those that are present in the same row."""
        weights = present * self.weights
        totals = self._sums(weights)[..., self.of_metric]
        return weights / np.where(totals > 0, totals, 1)

    def scores(self, normalized: Floats) -> Floats:
        """Tool by group: the weighted mean of the available metrics, or NaN if there is none."""
        weights = ~np.isnan(normalized) * self.weights
        with np.errstate(invalid="ignore"):
            means = self._sums(np.nan_to_num(normalized) * weights) / self._sums(weights)
        # Equal means of different scores must tie, or PROMETHEE counts a full win.
        return np.round(means, 14)

    def _sums(self, values: Floats) -> Floats:
        sums = [values[..., self.of_metric == g].sum(axis=-1) for g in range(len(self.names))]
        return np.stack(sums, axis=-1)

    def take(self, metrics: Ints) -> tuple["Groups", Ints]:
        """The groups of these metrics alone, and the indices of the groups that are left."""
        left, of_metric = np.unique(self.of_metric[metrics], return_inverse=True)
        return Groups(tuple(self.names[g] for g in left), of_metric, self.weights[metrics]), left
