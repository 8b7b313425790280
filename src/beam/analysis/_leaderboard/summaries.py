"""The summaries of a leaderboard, on the table itself and on resamples of its datasets or runs."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar

import numpy as np

from beam._core import checks
from beam._core.arrays import round_significant
from beam._core.types import Floats, Ints
from beam.analysis._leaderboard.options import Options
from beam.analysis._leaderboard.sample import Sample
from beam.stats import _elo
from beam.stats._blocks import Blocks, centred_ranks
from beam.stats._interquartile_mean import InterquartileMean
from beam.stats._stratified_bootstrap import StratifiedBootstrap
from beam.stats._weighted import weighted_means, weighted_medians, weighted_ranks


@dataclass(frozen=True, eq=False, repr=False)
class Summary:
    """A summary of the means of the cells. Subclasses define `of_table`."""

    sample: Sample
    options: Options

    # Whether the tools of a pair must be summarised again on the datasets that both have.
    needs_same_datasets: ClassVar[bool] = True

    def of_table(self, table: Floats, weights: Floats) -> Floats:
        """The summary of each row of the table under each row of dataset weights."""
        raise NotImplementedError

    def weighted(self, weights: Floats) -> Floats:
        return self.of_table(self.sample.table, weights)

    @cached_property
    def estimates(self) -> Floats:
        return self.weighted(self.sample.design.weights[None])[0]

    def over_datasets(self) -> Floats:
        """The summaries of each resample of the datasets."""
        design, options = self.sample.design, self.options
        return design.bootstrap(self.weighted, options.n_resamples, options.seed, self.cells)

    @property
    def cells(self) -> int:
        """The number of values that one resample of the datasets takes."""
        return self.sample.blocks.k

    def of_counts(self, bootstrap: StratifiedBootstrap) -> Callable[[Ints], Floats]:
        """The summaries as a function of the counts of resampled runs."""
        runs, weights = self.sample.runs, self.sample.design.weights[None]
        sizes = np.where(runs.counts, runs.counts, np.nan)

        def statistic(counts: Ints) -> Floats:
            means = bootstrap.sums(runs.value, counts) / sizes
            return self.of_table(means.reshape(-1, runs.shape[1]), weights).reshape(len(means), -1)

        return statistic

    def over_runs(self) -> Floats:
        """The summaries of each resample of the runs within the datasets."""
        bootstrap, options = StratifiedBootstrap(self.sample.runs), self.options
        cells = 0 if isinstance(self, Interquartile) else self.sample.table.size
        return bootstrap.map(self.of_counts(bootstrap), options.n_resamples, options.seed, cells)


class Mean(Summary):
    needs_same_datasets = False  # Differences are taken dataset by dataset.

    def of_table(self, table: Floats, weights: Floats) -> Floats:
        return weighted_means(table, weights)


class Median(Summary):
    def of_table(self, table: Floats, weights: Floats) -> Floats:
        return weighted_medians(table, weights)


class GeometricMean(Summary):
    def of_table(self, table: Floats, weights: Floats) -> Floats:
        shift = self.options.shift
        means = np.exp(weighted_means(np.log(table + shift), weights)) - shift
        return np.clip(means, np.fmin.reduce(table, axis=1), np.fmax.reduce(table, axis=1))


class Interquartile(Summary):
    @cached_property
    def _means(self) -> InterquartileMean:
        return InterquartileMean(self.sample.runs)

    def weighted(self, weights: Floats) -> Floats:
        return self._means.weighted(weights)

    def of_counts(self, bootstrap: StratifiedBootstrap) -> Callable[[Ints], Floats]:
        return self._means.of_counts(self.sample.design.weights, bootstrap.units)


class OfRanks(Summary):
    """A summary of who beat whom on each dataset. Subclasses define `of_blocks`."""

    needs_same_datasets = False  # The Bradley-Terry model adjusts for gaps.

    def of_blocks(self, blocks: Blocks, weights: Floats) -> Floats:
        raise NotImplementedError

    def weighted(self, weights: Floats) -> Floats:
        return self.of_blocks(self.sample.blocks, weights)

    @property
    def cells(self) -> int:
        return self.sample.blocks.k**2

    def _merits(self, bootstrap: StratifiedBootstrap, counts: Ints) -> Floats:
        """Tool by resample by dataset: the order by the share of last runs, then by the mean."""
        runs, blocks = self.sample.runs, self.sample.blocks
        values = np.where(runs.last, 0, runs.value if blocks.higher_is_better else -runs.value)
        values = np.clip(values, -1e290, 1e290)
        lasts = bootstrap.sums(runs.last.astype(float), counts)
        means = round_significant(
            bootstrap.sums(values, counts) / np.maximum(runs.counts - lasts, 1)
        )
        shares = lasts / np.maximum(runs.counts, 1)
        by_mean, by_share = (
            centred_ranks(x.swapaxes(0, 1).reshape(blocks.k, -1), 1) for x in (means, shares)
        )
        merits = (by_mean - 2.0 * blocks.k * by_share).reshape(blocks.k, -1, blocks.n)
        return np.where(blocks.present[:, None], merits, np.nan)

    def of_counts(self, bootstrap: StratifiedBootstrap) -> Callable[[Ints], Floats]:
        weights, has_gaps = self.sample.design.weights[None], self.sample.blocks.has_gaps

        def statistic(counts: Ints) -> Floats:
            tables = np.ascontiguousarray(self._merits(bootstrap, counts).swapaxes(0, 1))
            resamples = (Blocks(table, True, None, None, has_gaps, 1) for table in tables)
            return np.concatenate([self.of_blocks(blocks, weights) for blocks in resamples])

        return statistic


class WinRate(OfRanks):
    def of_blocks(self, blocks: Blocks, weights: Floats) -> Floats:
        return (blocks.k - weighted_ranks(blocks, weights)) / (blocks.k - 1)

    @property
    def cells(self) -> int:
        return super().cells if self.sample.blocks.has_gaps else self.sample.blocks.k


class Elo(OfRanks):
    @cached_property
    def _fit(self) -> tuple[Floats, bool]:
        strengths, unbounded = _elo.log_strengths(
            self.sample.blocks, self.sample.design.weights[None]
        )
        return strengths[0], bool(unbounded[0])

    @property
    def unbounded(self) -> bool:
        """Whether the ratings are finite only because ties were added."""
        return self._fit[1]

    @cached_property
    def reference(self) -> int | None:
        name = self.options.reference
        return (
            checks.position(name, self.sample.blocks.tools, "tool")
            if isinstance(name, str)
            else None
        )

    @cached_property
    def estimates(self) -> Floats:
        return np.round(_elo.ratings(self._fit[0][None], self._fit[0], self.reference)[0], 7)

    def of_blocks(self, blocks: Blocks, weights: Floats) -> Floats:
        strengths, _ = _elo.log_strengths(blocks, weights, self._fit[0])
        return _elo.ratings(strengths, self._fit[0], self.reference)


SUMMARIES: dict[str, type[Summary]] = {
    "mean": Mean,
    "median": Median,
    "iqm": Interquartile,
    "geometric_mean": GeometricMean,
    "win_rate": WinRate,
    "elo": Elo,
    "solved": Mean,
}
