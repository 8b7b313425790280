"""Bootstraps of the datasets, and of the runs within them."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from itertools import compress, count, repeat

import numpy as np
from scipy import special

from beam._core import parallel
from beam._core.parallel import map_resamples, map_streams
from beam._core.types import Floats, Ints, Mask, Names
from beam._ext import summaries
from beam.stats._runs import Runs

_MOST_LEFT_OUT = 100


@dataclass(frozen=True, eq=False)
class Design:
    """The weight of each dataset, and the independent unit that it belongs to.

    A unit is a dataset or a group of datasets. Units are numbered in the order of their labels, so
    that reordering a table does not change what a seed gives.
    """

    weights: Floats  # with a mean of 1
    units: Ints

    @classmethod
    def of(cls, labels: Names, weights: Floats | None = None) -> "Design":
        """Datasets that have the same label are one unit. Those of weight 0 are never drawn."""
        equal = weights is None or (weights == weights[0]).all()
        scaled = np.ones(len(labels)) if weights is None or equal else weights / weights.mean()
        drawn = sorted(dict.fromkeys(compress(labels, scaled.tolist())))
        codes = dict(zip(drawn, count()))
        return cls(scaled, np.fromiter(map(codes.get, labels, repeat(0)), np.int64, len(labels)))

    def take(self, datasets: Ints) -> "Design":
        weights = self.weights[datasets]
        return Design(
            weights / weights.mean(), np.unique(self.units[datasets], return_inverse=True)[1]
        )

    @cached_property
    def n_units(self) -> int:
        return int(self.units.max()) + 1

    @cached_property
    def is_plain(self) -> bool:
        """Whether each dataset is a unit, and all have the same weight."""
        return self.n_units == len(self.units) and bool((self.weights == 1).all())

    def bootstrap(
        self,
        statistic: Callable[[Floats], Floats],
        draws: int,
        seed: int,
        cells: int,
        n_threads: int | None = None,
    ) -> Floats:
        """The statistic of each resample. It takes one row of dataset weights for each.

        `cells` is the number of values that it holds for each resample. The columns of the result
        are contiguous.
        """

        def weigh(counts: Ints) -> Floats:
            return statistic(counts[:, self.units] * self.weights)

        cells, out, done = max(cells, len(self.units)), np.empty(0), 0
        for part in map_resamples(weigh, self.n_units, draws, seed, cells, n_threads):
            if not done:
                out = np.empty((draws, *part.shape[1:]), order="F")
            out[done : done + len(part)] = part
            done += len(part)
        return out

    def jackknife(self, statistic: Callable[[Floats], Floats]) -> tuple[Floats, "Design"]:
        """Tool by unit: pseudo-values, which for a mean are the units' own means; and their design.

        Many units are left out in a hundred interleaved sets.
        """
        units = self.units % _MOST_LEFT_OUT
        shares = np.bincount(units, self.weights) / self.weights.sum()
        rows = self.weights * (units != np.arange(len(shares))[:, None])
        whole = statistic(self.weights[None]).T
        parts = [
            statistic(rows[part])
            for part in parallel.batches(len(rows), 10, "Leaving out datasets")
        ]
        pseudo = whole + (1 - shares) / shares * (whole - np.concatenate(parts).T)
        return pseudo, Design(shares / shares.mean(), np.arange(len(shares)))

    def unit_means(self, table: Floats) -> tuple[Floats, "Design"]:
        """The mean of each row of a complete table in each unit, and the design of these means."""
        weights = self.unit_sums(self.weights[None])[0]
        means = self.unit_sums(table * self.weights) / weights
        return means, Design(weights / weights.mean(), np.arange(len(weights)))

    def unit_sums(self, table: Floats) -> Floats:
        """The sums of each row over the datasets of each unit."""
        ordered = table.take(self._order, axis=-1)
        if self.n_units == len(self.units):
            return ordered
        starts = np.searchsorted(self.units[self._order], np.arange(self.n_units))
        return np.add.reduceat(ordered, starts, axis=-1)

    @cached_property
    def _order(self) -> Ints:
        return np.argsort(self.units, kind="stable")

    def effective_sizes(self, present: Mask) -> Floats:
        """For each row, the number of equally weighted units that its datasets are worth (Kish)."""
        weights = self.unit_sums(present * self.weights)
        squares = (weights**2).sum(axis=1)
        return np.round(weights.sum(axis=1) ** 2 / np.where(squares > 0, squares, 1), 9)


def expanded_tail(level: float, sizes: Floats) -> Floats:
    """The tail probability at which a percentile interval is as wide as a t interval.

    A bootstrap of n units has a variance that is too small by (n - 1) / n, and ignores that the
    variance is estimated. Taking the percentiles further out corrects both (Hesterberg 2015).
    """
    df = np.where(sizes > 1, np.maximum(sizes - 1, 1), np.nan)
    return special.ndtr(np.sqrt((df + 1) / df) * special.stdtrit(df, (1 - level) / 2))


def percentiles(resampled: Floats, tail: Floats | float) -> tuple[Floats, Floats]:
    """The quantiles of each column at `tail` and at 1 - `tail`, without the NaNs."""
    draws, k = resampled.shape
    ends, tails = np.empty((2, k)), np.broadcast_to(tail, k)
    for part in parallel.batches(k, parallel.BATCH_CELLS // draws, "Finding percentiles"):
        ends[:, part] = _percentiles(resampled[:, part], tails[part])
    return ends[0], ends[1]


def _percentiles(resampled: Floats, tail: Floats) -> tuple[Floats, Floats]:
    ordered = np.array(resampled.T, order="C")
    ordered.sort(axis=1)
    rows, last = np.arange(len(ordered)), np.full(len(ordered), len(resampled) - 1)
    lacking = np.isnan(ordered[:, -1])
    last[lacking] = np.maximum(np.count_nonzero(~np.isnan(ordered[lacking]), axis=1) - 1, 0)

    def quantile(share: Floats) -> Floats:
        whole, fraction = np.divmod(np.nan_to_num(share) * last, 1)
        below = ordered[rows, whole.astype(int)]
        above = ordered[rows, np.minimum(whole.astype(int) + 1, last)]
        return np.where(np.isnan(share), np.nan, below + fraction * (above - below))

    return quantile(tail), quantile(1 - tail)


def fewest_resamples(level: float) -> int:
    """The number of resamples that leaves five in each tail."""
    return math.ceil(10 / (1 - level) - 1e-9)


LANES = summaries.LANES


def to_lanes(rows: Floats) -> Floats:
    """One row per resample, as the kernels take it: group by column by lane."""
    padded = np.zeros((-(-len(rows) // LANES) * LANES, rows.shape[1]))
    padded[: len(rows)] = rows
    return np.ascontiguousarray(padded.reshape(-1, LANES, rows.shape[1]).swapaxes(1, 2))


def from_lanes(groups: Floats) -> Floats:
    return groups.swapaxes(1, 2).reshape(-1, groups.shape[1])


@dataclass(frozen=True, eq=False, repr=False)
class StratifiedBootstrap:
    """Each replicate of a stratum is one unit, and a resample says how often each unit is drawn.

    Of r units, r - 1 are drawn, so that the variance of a mean is not too small.
    """

    runs: Runs

    @cached_property
    def starts(self) -> Ints:
        """The first unit of each stratum, followed by the number of all units."""
        strata, counts = self.runs.strata, self.runs.counts
        sizes = np.zeros(strata.max() + 1, np.int64)
        sizes[strata[counts > 0]] = counts[counts > 0]
        return np.append(0, np.cumsum(sizes))

    @cached_property
    def units(self) -> Ints:
        """The unit of each run."""
        runs = self.runs
        offsets = self.starts[runs.strata.ravel()] - runs.starts[:-1]
        return offsets[runs.cell] + np.arange(len(runs.cell))

    @cached_property
    def draws(self) -> Ints:
        """Tool by dataset: the number of runs in a resample."""
        return np.where(self.runs.counts > 1, self.runs.counts - 1, self.runs.counts)

    def sums(self, values: Floats, counts: Ints) -> Floats:
        """Resample by tool by dataset: the sum of one value per run."""
        out = np.empty((len(counts), self.runs.counts.size, LANES))
        summaries.cell_sums(
            values, self.units, self.runs.starts, counts, out, parallel.use_vector()
        )
        return from_lanes(out).reshape(-1, *self.runs.shape)

    def map(
        self, statistic: Callable[[Ints], Floats], draws: int, seed: int, cells: int = 0
    ) -> Floats:
        """The statistic of each resample.

        It takes counts that are group by unit by lane, and gives one row per resample. `cells` is
        the number of values that it holds for each resample.
        """
        starts, n_units = self.starts, int(self.starts[-1])
        batch = max(1, parallel.BATCH_CELLS // (LANES * max(n_units, cells)))

        def stream(groups: int, generator: "np.random.BitGenerator") -> list[Floats]:
            counts, parts = np.empty((min(batch, groups), n_units, LANES), np.uint8), []
            for start in range(0, groups, batch):
                drawn = counts[: groups - start]
                summaries.stratified_counts(generator, starts, drawn)
                parts.append(statistic(drawn))
            return parts

        size = LANES * (2 * n_units + len(self.units) + 20 * cells)
        streams = map_streams(stream, -(-draws // LANES), size, seed, "Resampling", None)
        return np.concatenate([part for parts in streams for part in parts])[:draws]
