"""The stratified bootstrap, which resamples the runs within each dataset (Agarwal et al. 2021).

Tools that have the same replicates on a dataset get the same draws, so that folds stay paired.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from beam._core import parallel
from beam._core.parallel import map_streams
from beam._core.types import Floats, Ints
from beam._ext import summaries
from beam.stats._runs import Runs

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
    """Each replicate of a stratum is one unit, and a resample says how often each unit is drawn."""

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
