"""Every run behind a table of scores, with how it ended."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from beam._core.arrays import round_significant
from beam._core.types import Floats, Ints, Mask, Names
from beam._ext.cells import sum_by_cell

STATUSES = ("ok", "timeout", "memory", "crash", "not_run", "not_applicable", "unknown")
OK, TIMEOUT, MEMORY, CRASH, NOT_RUN, NOT_APPLICABLE, UNKNOWN = range(len(STATUSES))


__all__ = ["Runs", "is_failure", "round_significant"]


def is_failure(status: NDArray[np.int8]) -> NDArray[np.bool_]:
    """Whether each status is a time-out, a lack of memory or a crash, as opposed to a gap."""
    return (status >= TIMEOUT) & (status <= CRASH)


@dataclass(frozen=True, eq=False, repr=False)
class Runs:
    """One entry for each run and metric that the table lists, in no particular order.

    An absent row has no entry, so ragged replicates take no extra room.
    """

    cell: Ints  # the flat index into the tool by dataset by metric array
    replicate: Ints  # the index into `replicate_names`
    value: Floats  # NaN unless the status is OK
    status: NDArray[np.int8]  # the index into STATUSES
    replicate_names: Names = ("1",)
    limit: Floats | None = None  # the time limit of each entry, NaN where it is not known
    _sums: dict[int, tuple[Floats, Ints]] = field(default_factory=dict, init=False)

    @classmethod
    def of_values(cls, values: Floats) -> "Runs":
        """One finished run for each cell that has a score."""
        flat = values.ravel()
        cell = np.flatnonzero(~np.isnan(flat))
        return cls(cell, np.zeros(len(cell), np.int8), flat[cell], np.zeros(len(cell), np.int8))

    @property
    def says_more_than_values(self) -> bool:
        """Whether there are replicates, causes or limits, which a table of means cannot hold."""
        causes = (self.status != OK) & (self.status != UNKNOWN)
        return len(self.replicate_names) > 1 or self.limit is not None or bool(causes.any())

    def counts_range(self, size: int) -> tuple[int, int] | None:
        """The fewest and the most finished runs behind a mean, if any mean is of several."""
        counts = self.totals(size)[1]
        return (int(counts[counts > 0].min()), int(counts.max())) if counts.max() > 1 else None

    def totals(self, size: int) -> tuple[Floats, Ints]:
        """The sum and the number of the finished runs in each of `size` cells."""
        if size not in self._sums:
            sums, errors, counts = np.zeros(size), np.zeros(size), np.zeros(size, np.int64)
            cell = np.ascontiguousarray(self.cell, np.int64)
            if len(cell) and cell.view(np.uint64).max() >= size:
                raise IndexError("A run lies outside the table.")
            sum_by_cell(cell, np.ascontiguousarray(self.value), sums, errors, counts)
            with np.errstate(invalid="ignore"):
                self._sums[size] = np.where(counts > 1, sums + errors, sums), counts
        return self._sums[size]

    def means(self, shape: Sequence[int]) -> Floats:
        """The mean of the finished runs of each cell, rounded if any cell has several."""
        sums, counts = self.totals(int(np.prod(shape)))
        with np.errstate(invalid="ignore"):
            means = sums / counts
        return (round_significant(means) if counts.max() > 1 else means).reshape(shape)

    def stand_behind(self, values: Floats) -> bool:
        """Whether these values are the means of the runs, up to their rounding."""
        try:
            sums, counts = self.totals(values.size)
        except IndexError:
            return False
        with np.errstate(invalid="ignore"):
            return np.allclose(sums / counts, values.ravel(), 1e-11, 0, equal_nan=True)

    def take(self, keep: Mask, cell: Ints) -> "Runs":
        """Some of the entries, which move to the given cells."""
        limit = None if self.limit is None else self.limit[keep]
        replicate, value, status = self.replicate[keep], self.value[keep], self.status[keep]
        return Runs(cell, replicate, value, status, self.replicate_names, limit)

    def select(self, shape: Sequence[int], index: Sequence[Sequence[int]]) -> "Runs":
        """The runs of the array ``values[np.ix_(*index)]``."""
        moved = np.full(shape, -1)
        sizes = list(map(len, index))
        moved[np.ix_(*index)] = np.arange(np.prod(sizes)).reshape(sizes)
        cell = moved.ravel()[self.cell]
        return self.take(cell >= 0, cell[cell >= 0])
