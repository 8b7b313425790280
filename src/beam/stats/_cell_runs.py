"""The runs of a tool-by-dataset table, kept cell by cell."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from beam._core.types import Floats, Ints, Mask


@dataclass(frozen=True, eq=False, repr=False)
class CellRuns:
    """Runs in the order of their cells, and within a cell in the order of their replicates."""

    shape: tuple[int, int]
    cell: Ints  # the flat index into the table
    replicate: Ints
    value: Floats
    last: Mask  # whether the run is worse than any score, whatever its value

    @classmethod
    def sorted(
        cls, shape: tuple[int, int], cell: Ints, replicate: Ints, value: Floats, last: Mask
    ) -> "CellRuns":
        order = np.argsort(cell * (replicate.max(initial=0) + 1) + replicate, kind="stable")
        return cls(shape, cell[order], replicate[order], value[order], last[order])

    @cached_property
    def counts(self) -> Ints:
        """Tool by dataset: the number of runs."""
        return np.bincount(self.cell, minlength=self.shape[0] * self.shape[1]).reshape(self.shape)

    @cached_property
    def starts(self) -> Ints:
        """Where each cell's runs begin, followed by the number of all runs."""
        return np.append(0, np.cumsum(self.counts, dtype=np.int64))

    def means(self, values: Floats) -> Floats:
        """Tool by dataset: the mean of one value per run, and NaN for an empty cell."""
        sums = np.bincount(self.cell, values, self.counts.size).reshape(self.shape)
        return sums / np.where(self.counts, self.counts, np.nan)

    def take(self, tools: Ints, datasets: Ints) -> "CellRuns":
        cells = (tools[:, None] * self.shape[1] + datasets).ravel()
        sizes = self.counts.ravel()[cells]
        cell = np.repeat(np.arange(len(cells)), sizes)
        at = np.arange(len(cell)) + (self.starts[cells] - (np.cumsum(sizes) - sizes))[cell]
        shape = len(tools), len(datasets)
        return CellRuns(shape, cell, self.replicate[at], self.value[at], self.last[at])

    @cached_property
    def strata(self) -> Ints:
        """Tool by dataset: a number that a dataset's cells share if they have the same replicates.

        The runs of such cells are paired. An empty cell has -1.
        """
        filled = np.flatnonzero(self.counts)
        # Sums of random 64-bit words tell sets of replicates apart.
        words = np.random.SFC64(0).random_raw(int(self.replicate.max()) + 1)
        marks = np.add.reduceat(words[self.replicate], self.starts[filled])
        kinds = np.unique(marks, return_inverse=True)[1]
        out = np.full(self.counts.size, -1)
        out[filled] = np.unique(filled % self.shape[1] * len(filled) + kinds, return_inverse=True)[
            1
        ]
        return out.reshape(self.shape)
