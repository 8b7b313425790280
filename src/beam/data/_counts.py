"""How many runs finished, failed or are missing."""

from collections.abc import Sequence
from dataclasses import dataclass, fields

import numpy as np

from beam._core.types import Ints
from beam.stats._runs import CRASH, MEMORY, NOT_APPLICABLE, NOT_RUN, OK, TIMEOUT, UNKNOWN, Runs

# The field of `RunCounts` in which each status is counted.
_FIELD = {OK: 0, TIMEOUT: 1, MEMORY: 2, CRASH: 3, NOT_RUN: 4, UNKNOWN: 4, NOT_APPLICABLE: 5}
_FIELD_OF_STATUS = np.array([_FIELD[status] for status in sorted(_FIELD)])
_MISSING = _FIELD[NOT_RUN]


@dataclass(frozen=True, eq=False, repr=False)
class RunCounts:
    """The numbers of runs by how they ended. All fields have the same shape.

    A cell for which the table lists nothing lacks as many runs as the other cells of its dataset
    usually have.
    """

    finished: Ints
    timeout: Ints
    memory: Ints
    crash: Ints
    missing: Ints
    not_applicable: Ints

    @property
    def failed(self) -> Ints:
        return self.timeout + self.memory + self.crash

    @property
    def total(self) -> Ints:
        return self.finished + self.failed + self.missing + self.not_applicable

    def by_cause(self) -> dict[str, Ints]:
        return {field.name: getattr(self, field.name) for field in fields(self)}

    def sums(self) -> dict[str, int]:
        """The numbers over all cells, by cause, with ``"failed"`` and ``"total"`` too."""
        arrays = self.by_cause() | {"failed": self.failed, "total": self.total}
        return {name: int(counts.sum()) for name, counts in arrays.items()}


def usual_runs(listed: Ints) -> Ints:
    """For each dataset, the lower median of the number of runs in the cells that have any."""
    empty = (listed == 0).sum(axis=0)
    middle = np.minimum((len(listed) + empty - 1) // 2, len(listed) - 1)
    return np.maximum(np.sort(listed, axis=0)[middle, np.arange(listed.shape[1])], 1)


def _tally(cell: Ints, kind: Ints, shape: tuple[int, ...]) -> Ints:
    size = shape[0] * shape[1]
    counts = np.bincount(kind * size + cell, minlength=6 * size).reshape(6, *shape)
    listed = counts.sum(axis=0)
    counts[_MISSING] += np.where(listed == 0, usual_runs(listed), 0)
    return counts


def count_runs(runs: Runs) -> RunCounts:
    """The counts of one metric, by tool and dataset."""
    return RunCounts(*_tally(runs.cell, _FIELD_OF_STATUS[runs.status], runs.shape))


def count_once(tables: Sequence[Runs]) -> RunCounts:
    """Counts by tool and dataset, in which a run that gave several metrics counts once.

    It has failed if it failed for any metric. Otherwise it is missing if it lacks a score that the
    other runs of its cell have, or every score.
    """
    if len(tables) == 1:
        return count_runs(tables[0])
    keys = []
    for runs in tables:
        priority = np.select([runs.failed, runs.lacking, runs.status == OK], [0, 1, 2], 3)
        run = runs.cell * len(runs.replicate_names) + runs.replicate
        keys.append((run * 4 + priority) * 6 + _FIELD_OF_STATUS[runs.status])
    coded = np.sort(np.concatenate(keys))
    first = coded[np.diff(coded // 24, prepend=-1) > 0]
    return RunCounts(*_tally(first // 24 // len(runs.replicate_names), first % 6, runs.shape))


def count_lacking(tables: Sequence[Runs]) -> Ints:
    """Tool by dataset: the runs that are missing, for any metric, from a cell that has others."""
    keys = []
    for runs in tables:
        ended = runs.count(runs.observed | runs.failed).ravel()[runs.cell] > 0
        lacking = ended & (_FIELD_OF_STATUS[runs.status] == _MISSING)
        keys.append(runs.cell[lacking] * len(runs.replicate_names) + runs.replicate[lacking])
    cells, (k, n) = np.unique(np.concatenate(keys)) // len(runs.replicate_names), runs.shape
    return np.bincount(cells, minlength=k * n).reshape(k, n)
