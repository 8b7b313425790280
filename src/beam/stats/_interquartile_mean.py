"""The interquartile mean of all the runs of a tool (Agarwal et al. 2021)."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from beam._core.parallel import map_chunks, use_vector
from beam._core.types import Floats, Ints
from beam._ext import summaries
from beam.stats._runs import Runs
from beam.stats._stratified_bootstrap import LANES, from_lanes, to_lanes
from beam.stats._weighted import weighted_sums


@dataclass(frozen=True, eq=False, repr=False)
class InterquartileMean:
    """The runs of a cell share the weight of its dataset. Every tool must have a run.

    Of a tool's n runs, floor(n / 4) / n of the weight is cut from each end. If all runs weigh the
    same, this is the 25% trimmed mean of SciPy and R.
    """

    runs: Runs

    @cached_property
    def _starts(self) -> Ints:
        return self.runs.starts[:: self.runs.shape[1]].copy()

    @cached_property
    def _order(self) -> Ints:
        """The runs in ascending order within each tool."""
        ends = zip(self._starts[:-1], self._starts[1:], strict=True)
        return np.concatenate([a + np.argsort(self.runs.value[a:b]) for a, b in ends])

    @cached_property
    def _sorted(self) -> tuple[Floats, Floats, Ints]:
        """In that order: the values less a centre, their shares of a dataset, and the datasets."""
        runs, cell = self.runs, self.runs.cell[self._order]
        values = runs.value[self._order] - np.repeat(self._centres, np.diff(self._starts))
        return values, runs.counts.max() / runs.counts.ravel()[cell], cell % runs.shape[1]

    @cached_property
    def _centres(self) -> Floats:
        """Each tool's middle run. Measured from it, the mean of equal runs is exact."""
        return self.runs.value[self._order[(self._starts[:-1] + self._starts[1:]) // 2]]

    def _totals(self, weights: Floats) -> Floats:
        return weighted_sums(self.runs.counts > 0, weights) * self.runs.counts.max()

    def _trim(self, weights: Floats, units: Ints, counts: Floats | Ints, totals: Floats) -> Floats:
        sizes, out = np.diff(self._starts), np.empty(totals.shape)
        shares, values = sizes // 4 / sizes, self._sorted[0]
        summaries.trimmed_means(
            values, weights, units, self._starts, shares, counts, totals, out, use_vector()
        )
        return from_lanes(out) + self._centres

    def weighted(self, weights: Floats) -> Floats:
        """The means under each row of dataset weights."""
        _, shares, datasets = self._sorted
        counts, totals = to_lanes(weights), to_lanes(self._totals(weights))
        parts = map_chunks(
            lambda a, b: self._trim(shares, datasets, counts[a:b], totals[a:b]),
            len(counts),
            LANES * len(shares),
            "Trimming",
            None,
        )
        return np.concatenate(parts)[: len(weights)]

    def of_counts(self, weights: Floats, units: Ints) -> Callable[[Ints], Floats]:
        """The means as a function of the counts of a stratified bootstrap.

        `weights` has one entry per dataset, and `units` one per run.
        """
        _, shares, datasets = self._sorted
        shares, units = shares * weights[datasets], units[self._order]
        totals = np.repeat(self._totals(weights[None])[:, :, None], LANES, axis=2)
        return lambda counts: self._trim(shares, units, counts, totals.repeat(len(counts), axis=0))
