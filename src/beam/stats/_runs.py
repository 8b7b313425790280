"""The table of runs, from which every score, rank and count is derived."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from beam._core.types import Floats, Ints, Mask, Names
from beam._ext.cells import sum_by_cell
from beam.stats._ties import tie_means, tie_noise

STATUSES = ("ok", "timeout", "memory", "crash", "not_run", "not_applicable", "unknown")
OK, TIMEOUT, MEMORY, CRASH, NOT_RUN, NOT_APPLICABLE, UNKNOWN = range(len(STATUSES))
_COLUMNS = ("cell", "replicate", "value", "status", "limit", "last", "size")


def is_failure(status: NDArray[np.int8]) -> Mask:
    """Whether each status is a time-out, a lack of memory or a crash, as opposed to a gap."""
    return (status >= TIMEOUT) & (status <= CRASH)


@dataclass(frozen=True, eq=False, repr=False)
class Runs:
    """One entry per run and metric, sorted by cell and then by replicate.

    The shape is tool by dataset for one metric, and metric by tool by dataset for a whole table.
    An absent run has no entry, so ragged replicates take no extra room.
    """

    shape: tuple[int, ...]
    cell: Ints  # the flat index into an array of that shape
    replicate: Ints  # the index into `replicate_names`
    value: Floats  # the score, or the number that stands in for it; otherwise NaN
    status: NDArray[np.int8]  # the index into STATUSES
    limit: Floats  # the time limit, or NaN if it is not known
    last: Mask  # whether the run counts as worse than any score, whatever its value
    size: Floats  # of the numbers that a scaled value was computed from, which sets its rounding
    replicate_names: Names

    @classmethod
    def of(
        cls,
        shape: tuple[int, ...],
        cell: Ints,
        value: ArrayLike,
        status: ArrayLike = OK,
        replicate: ArrayLike = 0,
        replicate_names: Names = ("1",),
        limit: ArrayLike = np.nan,
        last: ArrayLike = False,
    ) -> "Runs":
        """The table of these runs, in any order. A single value holds for all of them."""
        given = (cell, replicate, value, status, limit, last, 0.0)
        kinds = (np.int64, np.int64, float, np.int8, float, bool, float)
        columns = zip(_COLUMNS, given, kinds, strict=True)
        whole: Any = {
            name: np.broadcast_to(np.asarray(x, kind), len(cell)) for name, x, kind in columns
        }
        return cls(shape, replicate_names=replicate_names, **whole)._sorted()

    @classmethod
    def of_table(cls, values: Floats) -> "Runs":
        """One finished run for each score of a tool by dataset by metric array."""
        by_metric = np.moveaxis(values, 2, 0)
        flat = by_metric.ravel()
        cell = np.flatnonzero(~np.isnan(flat))
        return cls.of(by_metric.shape, cell, flat[cell])

    @classmethod
    def joined(cls, parts: Sequence["Runs"]) -> "Runs":
        """The runs of several tables of one shape."""
        if len(parts) == 1:
            return parts[0]
        columns: Any = {x: np.concatenate([getattr(part, x) for part in parts]) for x in _COLUMNS}
        return replace(parts[0], **columns)._sorted()

    @classmethod
    def stacked(cls, metrics: Sequence["Runs"]) -> "Runs":
        """A whole table, from the runs of each metric."""
        shape = len(metrics), *metrics[0].shape
        step = math.prod(shape[1:])
        return cls.joined(
            [replace(x, shape=shape, cell=x.cell + j * step) for j, x in enumerate(metrics)]
        )

    def _sorted(self) -> "Runs":
        key = self.cell * len(self.replicate_names) + self.replicate
        return self if (key[1:] >= key[:-1]).all() else self.where(np.argsort(key, kind="stable"))

    def where(self, which: Mask | Ints | slice) -> "Runs":
        """Some of the runs."""
        cell = self.cell[which]

        def part(column: np.ndarray) -> np.ndarray:  # One that holds a single value takes no room.
            return column[which] if column.strides[0] else np.broadcast_to(column[:1], len(cell))

        columns: Any = {name: part(getattr(self, name)) for name in _COLUMNS[1:]}
        return replace(self, cell=cell, **columns)

    def scored(self) -> "Runs":
        """The runs that have a number."""
        return self.where(~np.isnan(self.value))

    def take(self, *index: ArrayLike) -> "Runs":
        """The runs at these positions of each axis."""
        cells = np.ravel_multi_index(np.ix_(*index), self.shape)  # type: ignore[arg-type]
        firsts, sizes = self.starts[cells.ravel()], self.counts.ravel()[cells.ravel()]
        cell = np.repeat(np.arange(cells.size), sizes)
        at = np.arange(len(cell)) + (firsts - (np.cumsum(sizes) - sizes))[cell]
        return replace(self.where(at), shape=cells.shape, cell=cell)

    def of_metric(self, j: int) -> "Runs":
        """The runs of one metric of a whole table."""
        step = math.prod(self.shape[1:])
        part = self.where(slice(*np.searchsorted(self.cell, [j * step, (j + 1) * step])))
        return replace(part, shape=self.shape[1:], cell=part.cell - j * step if j else part.cell)

    def equals(self, other: "Runs") -> bool:
        same = (self.shape, self.replicate_names) == (other.shape, other.replicate_names)
        pairs = ((getattr(self, name), getattr(other, name)) for name in _COLUMNS)
        return same and all(np.array_equal(a, b, equal_nan=True) for a, b in pairs)

    @cached_property
    def tool(self) -> Ints:
        return self.cell // self.shape[-1] % self.shape[-2]

    @cached_property
    def dataset(self) -> Ints:
        return self.cell % self.shape[-1]

    @cached_property
    def failed(self) -> Mask:
        return is_failure(self.status)

    @cached_property
    def observed(self) -> Mask:
        """Whether a run has a number or is last, as opposed to being a gap."""
        return self.last | ~np.isnan(self.value)

    @cached_property
    def lacking(self) -> Mask:
        """Whether a run is a gap in a cell that has other runs."""
        gaps = ~self.observed
        return gaps & (self.count(self.observed) > 0).ravel()[self.cell] if gaps.any() else gaps

    @cached_property
    def has_limits(self) -> bool:
        return not np.isnan(self.limit).all()

    @cached_property
    def is_detailed(self) -> bool:
        """Whether there are replicates, causes or limits, which a table of scores cannot hold."""
        causes = (self.status != OK) & (self.status != UNKNOWN)
        return len(self.replicate_names) > 1 or self.has_limits or bool(causes.any())

    def count(self, which: Mask | slice = slice(None)) -> Ints:
        """The number of these runs in each cell."""
        return np.bincount(self.cell[which], minlength=math.prod(self.shape)).reshape(self.shape)

    @cached_property
    def counts(self) -> Ints:
        return self.count()

    @cached_property
    def starts(self) -> Ints:
        """Where each cell's runs begin, followed by the number of all runs."""
        return np.append(0, np.cumsum(self.counts, dtype=np.int64))

    @cached_property
    def has_replicates(self) -> bool:
        """Whether any cell has several numbers."""
        cell = self.cell[~np.isnan(self.value)] if self.replicate_names[1:] else self.cell[:0]
        return bool((cell[1:] == cell[:-1]).any())

    def mean_of(self, values: Floats | Mask) -> Floats:
        """The mean in each cell of one value per run, leaving out NaN."""
        size = math.prod(self.shape)
        if len(self.replicate_names) == 1:
            means = np.full(size, np.nan)
            means[self.cell] = values
            return means.reshape(self.shape)
        sums, errors, counts = np.zeros(size), np.zeros(size), np.zeros(size, np.int64)
        cell, numbers = np.ascontiguousarray(self.cell), np.ascontiguousarray(values, float)
        sum_by_cell(cell, numbers, sums, errors, counts)
        with np.errstate(invalid="ignore"):
            return (np.where(np.isfinite(sums), sums + errors, sums) / counts).reshape(self.shape)

    @cached_property
    def means(self) -> Floats:
        """Tool by dataset: the mean of the runs that have a number, free of float noise."""
        means = self.mean_of(self.value)
        if not self.has_replicates:
            return tie_noise(means)
        return tie_means(means, self.mean_of(abs(self.value) + self.size))

    @cached_property
    def table(self) -> Floats:
        """Tool by dataset by metric: the means of a whole table. Single scores stay as they are."""
        parts = map(self.of_metric, range(self.shape[0]))
        table = np.stack([x.means if x.has_replicates else x.mean_of(x.value) for x in parts], 2)
        table[np.isnan(table)] = np.nan  # 0 / 0 may have a sign, which would change the hash.
        table.flags.writeable = False
        return table

    def datasets_with(self, which: Mask) -> Mask:
        """The datasets that have any of these runs."""
        return np.bincount(self.dataset[which], minlength=self.shape[1]) > 0

    def by_dataset(self, combine: np.ufunc, values: Floats) -> Floats:
        """Reduce one value per run over each dataset, by `numpy.fmin` or `numpy.fmax`."""
        out = np.full(self.shape[1], np.nan)
        combine.at(out, self.dataset, values)
        return out

    def slots(self) -> tuple[Ints, Ints, Ints]:
        """Number each dataset's replicates: each run's slot, each slot's dataset and replicate."""
        width = len(self.replicate_names)
        keys = self.dataset * width + self.replicate
        if self.shape[1] * width > 8 * len(keys):
            used, slot = np.unique(keys, return_inverse=True)
        else:
            seen = np.bincount(keys, minlength=1) > 0
            used, slot = np.flatnonzero(seen), (np.cumsum(seen) - 1)[keys]
        return slot, used // width, used % width

    def dense(self) -> Floats:
        """The values as a tool by dataset by slot array, padded with NaN.

        Within a dataset, a slot is the same replicate for all tools that have it.
        """
        slot, dataset, _ = self.slots()
        within = slot - np.searchsorted(dataset, self.dataset)
        out = np.full((*self.shape, within.max(initial=0) + 1), np.nan)
        out[self.tool, self.dataset, within] = self.value
        return out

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
        keys = filled % self.shape[1] * len(filled) + kinds
        out[filled] = np.unique(keys, return_inverse=True)[1]
        return out.reshape(self.shape)
