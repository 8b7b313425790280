"""The block of a table that holds the scores, as numbers and statuses."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import compress
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from beam._core.arrays import cell_number
from beam._core.errors import BeamError, warn
from beam._core.notes import Note
from beam._core.text import plural
from beam._core.types import Floats, Ints, Mask
from beam._ext.cells import plain_numbers
from beam.io._numbers import Entry, decimal_marks, is_number, read_cell
from beam.io._sheet import Sheet, cell_text
from beam.io._statuses import StatusWords
from beam.stats._runs import OK, UNKNOWN

Where = Callable[[int, int], str]  # names the cell in a row and a column of the block
_OTHER, _WHOLE, _MARKED, _IN_DOUBT = range(4)  # the forms that `plain_numbers` reports


@dataclass
class ScoreBlock:
    values: Floats
    status: NDArray[np.int8]
    declared_gaps: Mask  # the cells that hold one of the `na_values`
    percent: Mask
    limit: Floats | None = None

    def rows(self, keep: Mask) -> "ScoreBlock":
        parts: list[Any] = [None if part is None else part[keep] for part in vars(self).values()]
        return ScoreBlock(*parts)

    def mark(self, where: Mask, status: int | NDArray[np.int8]) -> None:
        """Give these cells the status of an unfinished run, which has no score."""
        if where.any():
            self.values = np.where(where, np.nan, self.values)
            self.status = np.where(where, status, self.status)

    def add_limits(self, limits: Floats | float) -> None:
        """Give a time limit to the cells that do not state their own."""
        own = np.full(self.values.shape, np.nan) if self.limit is None else self.limit
        self.limit = np.where(np.isnan(own), limits, own)


@dataclass(frozen=True)
class Notation:
    """How a table writes its numbers."""

    decimal: str | None  # as the user gave it
    marks: set[str]  # the decimal marks that the first rows prove
    semicolons: bool  # These come from countries where 1.234 is over a thousand.

    @classmethod
    def of(cls, sheet: Sheet, columns: Sequence[int], decimal: str | None) -> "Notation":
        marks = decimal_marks(cell for j in columns[:100] for cell in sheet.column(j)[:50])
        return cls(decimal, marks, sheet.pins.get("sep") == ";")

    @property
    def mark(self) -> str:
        return self.decimal or ("," if self.marks == {","} else ".")

    @property
    def for_parser(self) -> str:
        """The mark for pandas. One that no file has leaves the doubtful cells as text."""
        return "\x1f" if self.semicolons and not (self.decimal or self.marks) else self.mark

    def likely(self, marks: set[str], has_whole_numbers: bool) -> str | None:
        """The mark of a cell such as 1.234, given those that all cells prove."""
        if not marks and self.semicolons and has_whole_numbers:
            return None
        return "," if marks == {","} else "."


def _distinct(items: NDArray[np.object_]) -> tuple[Ints, list[str | float]]:
    try:
        codes, distinct = pd.factorize(items)
    except TypeError:
        codes, distinct = pd.factorize(np.array(list(map(cell_text, items)), object))
    found = [str(x) if (number := cell_number(x)) is None else number for x in distinct]
    return codes, [*found, np.nan]  # for the code -1


def _note_forms(items: Sequence[str | float], cells: Sequence[Entry]) -> None:
    pairs = [(str(item).strip(), cell) for item, cell in zip(items, cells, strict=True)]
    if shown := next((item for item, cell in pairs if cell.spread), None):
        text = f"Scores such as {shown!r} were read as their first number, the mean."
        warn([Note("spread_not_used", f"{text} The spread after it is not used.", example=shown)])
    if shown := next((item for item, cell in pairs if cell.counts), None):
        text = (
            f"In cells such as {shown!r}, the runs counted in brackets have no part in the score."
        )
        methods = "Some scores were read as means over only those runs that had a score."
        warn([Note("means_of_some_runs", text, methods=methods, example=shown)])


def _read_objects(
    block: ScoreBlock,
    columns: Ints,
    body: pd.DataFrame,
    notation: Notation,
    words: StatusWords,
    wanted: Mask,
) -> tuple[int, int, str] | None:
    """Fill in the columns that are not plain numbers, or return the first cell that is bad."""
    items = body.iloc[:, columns].to_numpy(object).ravel()
    values, forms = np.empty(len(items)), np.empty(len(items), np.uint8)
    plain_numbers(items.tolist(), ord(notation.mark), values, forms)
    marks = notation.marks | ({notation.mark} if (forms == _MARKED).any() else set())
    settled = notation.decimal or marks
    rest = np.flatnonzero((forms == _OTHER) if settled else (forms % _IN_DOUBT == _OTHER))
    codes, distinct = _distinct(items[rest])
    texts = [item for item in distinct if isinstance(item, str)]
    whole = (abs(values[forms == _WHOLE]) > 0).any() or (abs(block.values) > 0).any()
    likely = notation.likely(marks | decimal_marks(texts), bool(whole))
    cells = [
        read_cell(x, words, notation.decimal, likely) if isinstance(x, str) else Entry(x)
        for x in distinct
    ]
    rows, places = np.divmod(rest, len(columns))
    checked = np.broadcast_to(wanted, body.shape)[rows, columns[places]]
    used = np.isin(np.arange(len(cells)), codes[checked])
    for code, (item, cell) in enumerate(zip(distinct, cells, strict=True)):
        if cell.problem and used[code]:
            at = ((codes == code) & checked).argmax()
            return rows[at], columns[places[at]], f"{str(item).strip()[:60]!r} {cell.problem}"
        if cell.status != OK:
            words.remember(str(item), cell.status)
    _note_forms(list(compress(distinct, used)), list(compress(cells, used)))
    values[rest] = np.array([cell.value for cell in cells])[codes]
    block.values[:, columns] = values.reshape(len(body), len(columns))
    where = rows, columns[places]
    block.status[where] = np.array([cell.status for cell in cells], np.int8)[codes]
    block.percent[where] = np.array([cell.percent for cell in cells])[codes] & checked
    if any(cell.limit > 0 for cell in cells):
        block.limit = np.full(body.shape, np.nan)
        block.limit[where] = np.array([cell.limit for cell in cells])[codes]
    return None


def read_cells(
    body: pd.DataFrame, notation: Notation, words: StatusWords, where: Where, wanted: Any = True
) -> ScoreBlock:
    """A cell that cannot be read is refused if it is `wanted`, and is otherwise a gap."""
    plain = np.array([isinstance(t, np.dtype) and t.kind in "biuf" for t in body.dtypes], bool)
    values = body.to_numpy(np.float64) if plain.all() else np.zeros(body.shape)
    flags = np.zeros(body.shape, bool), np.zeros(body.shape, bool)
    block = ScoreBlock(values, np.zeros(body.shape, np.int8), *flags)
    if not plain.all():
        values[:, plain] = body.loc[:, plain].to_numpy(np.float64)
        if bad := _read_objects(block, np.flatnonzero(~plain), body, notation, words, wanted):
            raise BeamError(f"{where(*bad[:2])}: {bad[2]}")
        block.declared_gaps = block.status == UNKNOWN
    for word, status in words.declared.items():
        if status != OK and is_number(word):
            found = block.values == read_cell(word, StatusWords({}, ()), None, ".").value
            block.mark(found, status)
            if status == UNKNOWN:
                block.declared_gaps |= found
            elif found.any():
                words.remember(word, status)
    if (blank := np.isnan(block.values)).any():
        block.status[blank & (block.status == OK)] = UNKNOWN
    return block


def check_percentages(cells: ScoreBlock, metrics: Ints, where: Where) -> None:
    """Within one metric, 83% beside 81 could be two scales or one."""
    values, metrics = cells.values, np.broadcast_to(metrics, cells.values.shape)
    beside = np.isin(metrics, metrics[cells.percent]) & ~cells.percent & (abs(values) > 0)
    if (large := beside & np.isfinite(values) & (abs(values) > 1)).any():
        i, j = np.argwhere(large)[0]
        raise BeamError(
            f"{where(i, j)}: {values[i, j]:g} has no % sign, but other scores of its metric do. "
            "Write them all alike."
        )
    if count := int(beside.sum()):
        text = "Percentages were read as fractions (83% is 0.83), beside {} with no % sign."
        warn([Note("mixed_percentages", text.format(plural(count, "score")), n_scores=count)])
