"""The runs of one metric, including those that the table should have listed and did not."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from beam._core.arrays import round_significant
from beam._core.parallel import batches
from beam._core.types import Floats, Ints, Mask, Names
from beam.data._runs import NOT_APPLICABLE, NOT_RUN, OK, UNKNOWN, Runs, is_failure
from beam.data._scores import Scores

_ARRAYS = ("tool", "dataset", "replicate", "value", "status", "limit", "last")
_NEAR = 2**17  # Fewer doubles than this lie between two that agree to 12 digits.
_CELLS_AT_ONCE = 2**15  # so that the work stays in the cache


def _split_by_noise(table: Floats) -> Ints:
    """The columns in which distinct scores agree to 12 significant digits."""
    ordered = table.T.copy()
    ordered.sort(axis=1)
    # The bits of neighbouring doubles are neighbouring integers, which rules out most columns.
    steps = abs(np.diff(ordered.view(np.int64).ravel())) - 1
    suspect = np.unique(np.flatnonzero(steps.view(np.uint64) < _NEAR) // len(table))
    if not len(suspect):
        return suspect
    exact, rounded = ordered[suspect], round_significant(ordered[suspect])
    merged = (rounded[:, 1:] == rounded[:, :-1]) & (exact[:, 1:] != exact[:, :-1])
    return suspect[merged.any(axis=1)]


def tie_noise(values: Floats) -> Floats:
    """Make the scores of a dataset tie if they agree to 12 significant digits.

    Tools are on the first axis. Only a dataset that has such scores is rounded.
    """
    table = values.reshape(len(values), -1)
    parts = batches(table.shape[1], max(1, _CELLS_AT_ONCE // len(table)), "Looking for ties")
    split = np.concatenate([part.start + _split_by_noise(table[:, part]) for part in parts])
    if not len(split):
        return values
    table = table.copy()
    table[:, split] = round_significant(table[:, split])
    return table.reshape(values.shape)


@dataclass(frozen=True, eq=False, repr=False)
class RunTable:
    """One entry per run of one metric, in no particular order.

    Attributes
    ----------
    shape : tuple of int
        The numbers of tools and datasets.
    tool, dataset, replicate : ndarray of int
        The indices of each run.
    value : ndarray
        The score, or the number that stands in for a failure. It is NaN for a missing run.
    status : ndarray of int
        The index into ``STATUSES``.
    limit : ndarray
        The time limit, or NaN if it is not known.
    last : ndarray of bool
        Whether the run counts as worse than any score.
    replicate_names : tuple of str
        The labels of the replicates.
    """

    shape: tuple[int, int]
    tool: Ints
    dataset: Ints
    replicate: Ints
    value: Floats
    status: NDArray[np.int8]
    limit: Floats
    last: Mask
    replicate_names: Names

    @classmethod
    def joined(cls, parts: Sequence["RunTable"]) -> "RunTable":
        arrays = {name: np.concatenate([getattr(part, name) for part in parts]) for name in _ARRAYS}
        return replace(parts[0], **arrays)  # type: ignore[arg-type]

    def take(self, keep: Mask | Ints) -> "RunTable":
        return replace(self, **{name: getattr(self, name)[keep] for name in _ARRAYS})

    def scored(self) -> "RunTable":
        """The runs that have a number."""
        return self.take(~np.isnan(self.value))

    @cached_property
    def cell(self) -> Ints:
        """The flat index into the tool by dataset table."""
        return self.tool * self.shape[1] + self.dataset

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
        return ~self.observed & (self.count(self.observed) > 0).ravel()[self.cell]

    def count(self, which: Mask | slice = slice(None)) -> Ints:
        """Tool by dataset: the number of these runs."""
        k, n = self.shape
        return np.bincount(self.cell[which], minlength=k * n).reshape(k, n)

    def datasets_with(self, which: Mask) -> Mask:
        """The datasets that have any of these runs."""
        return np.bincount(self.dataset[which], minlength=self.shape[1]) > 0

    def means(self, rounded: bool = True) -> Floats:
        """Tool by dataset: the mean of the runs that have a number, free of float noise."""
        runs = Runs(self.cell, self.replicate, self.value, self.status)
        sums, counts = runs.totals(self.shape[0] * self.shape[1])
        with np.errstate(invalid="ignore"):
            means = (sums / counts).reshape(self.shape)
        if not rounded:
            return means
        return round_significant(means) if counts.max() > 1 else tie_noise(means)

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


def _with_absent_runs(runs: RunTable) -> RunTable:
    """Add a missing run wherever a tool lacks a replicate that most other tools have there.

    That needs replicates to be paired, so most of the tool's own must be of that kind too.
    """
    listed = runs.count()
    if np.isin(listed, (0, len(runs.replicate_names))).all():
        return runs
    slot, dataset, replicate = runs.slots()
    holders, others = np.bincount(slot), (listed > 0).sum(axis=0) - 1
    paired = 2 * runs.count(2 * (holders[slot] - 1) > others[runs.dataset]) > listed
    usual = np.flatnonzero((2 * holders > others[dataset]) & (holders <= others[dataset]))
    column = np.full(len(holders), len(usual))
    column[usual] = np.arange(len(usual))
    has = np.zeros((runs.shape[0], len(usual) + 1), bool)
    has[runs.tool, column[slot]] = True
    tool, which = np.nonzero(paired[:, dataset[usual]] & ~has[:, :-1])
    unknown = np.full(len(tool), np.nan)
    absent = replace(
        runs,
        tool=tool,
        dataset=dataset[usual[which]],
        replicate=replicate[usual[which]],
        value=unknown,
        status=np.full(len(tool), NOT_RUN, np.int8),
        limit=unknown,
        last=np.zeros(len(tool), bool),
    )
    return RunTable.joined([runs, absent])


def _without_unmeasured_failures(runs: RunTable) -> RunTable:
    """Where other tools' runs show that a dataset lacks this metric, a failure is no result."""
    if not runs.failed.any():
        return runs
    blank = runs.datasets_with(np.isin(runs.status, (UNKNOWN, NOT_APPLICABLE)))
    unmeasured = blank & ~runs.datasets_with(runs.status == OK)
    status = np.where(runs.failed & unmeasured[runs.dataset], UNKNOWN, runs.status)
    return replace(runs, status=status.astype(np.int8))


def listed_runs(scores: Scores, j: int) -> RunTable:
    """The runs of metric j that the table lists."""
    k, n, m = scores.values.shape
    if scores._runs is None:
        runs = Runs.of_values(scores.values[:, :, j])
    elif m == 1:
        runs = scores._runs
    else:
        keep = scores._runs.cell % m == j
        runs = scores._runs.take(keep, scores._runs.cell[keep] // m)
    tool, dataset = np.divmod(runs.cell.astype(np.int64), n)
    return RunTable(
        (k, n),
        tool,
        dataset,
        runs.replicate.astype(np.int64),
        runs.value,
        runs.status,
        np.full(len(tool), np.nan) if runs.limit is None else runs.limit,
        np.zeros(len(tool), bool),
        runs.replicate_names,
    )


def recorded_runs(scores: Scores, j: int) -> RunTable:
    """The runs of metric j as they ended, with an entry for each absent run too."""
    return _with_absent_runs(_without_unmeasured_failures(listed_runs(scores, j)))
