"""How each run ended: from a column of statuses, from a time limit, or from having no score."""

import re

import numpy as np
from numpy.typing import NDArray

from beam._core import limits
from beam._core.errors import BeamError, option, warn
from beam._core.notes import Note
from beam._core.types import Floats, Mask
from beam.data._labels import NO_METRIC
from beam.data._runs import CRASH, MEMORY, OK, TIMEOUT, UNKNOWN, is_failure
from beam.io._cells import Cells, Notation, read_cells
from beam.io._columns import read_labels
from beam.io._layout import Layout, is_text
from beam.io._names import header_key, usual_role
from beam.io._numbers import is_gap, time_limit
from beam.io._reading import Reading
from beam.io._replicates import run_numbers
from beam.io._sheet import Sheet
from beam.io._statuses import StatusWords, how_to_declare

_UNSTATED = -1
# These columns hold codes or truth values, whose meaning only the user knows.
_EXIT = re.compile(r"(run_?|exit_?)?status|(exit|return)_?code|success|failed|crashed|timed_?out")


def _named_as_status(sheet: Sheet) -> list[int]:
    return [j for j, x in enumerate(sheet.header[: limits.METRICS]) if usual_role(x) == "status"]


def text_columns(sheet: Sheet, layout: Layout) -> set[int]:
    """The columns that are to be read as they are typed."""
    statuses = [j for j in _named_as_status(sheet) if is_text(sheet, j)]
    named = [*(j for columns in layout.info.values() for j in columns), layout.status]
    return {*layout.labels, *statuses, *(j for j in named if j is not None)}


def _holds_statuses(reading: Reading, j: int) -> bool:
    """Whether a column with a usual name is about runs, unlike a `state` of TX, OK and MO."""
    (texts, codes), key = read_labels(reading.body[j], "status"), header_key(reading.header[j])
    stated = np.array([not is_gap(text) for text in texts], bool)
    known = stated & np.array([reading.words.find(x, key) is not None for x in texts], bool)
    if key not in ("state", "outcome"):
        return bool(known.any())
    counts = np.bincount(codes, minlength=len(texts))
    telling = known & np.array([len(text) > 2 or text == "ok" for text in texts], bool)
    return bool(telling.any() and 2 * counts[known].sum() >= counts[stated].sum())


def find_status_column(reading: Reading) -> None:
    """Take a column with a usual name as the statuses, if each row belongs to one tool."""
    if reading.status is not None or "tool" not in reading.keys:
        return
    taken = {*reading.label_columns, *(j for each in reading.layout.info.values() for j in each)}
    found = [
        j
        for j in _named_as_status(reading.sheet)
        if j not in taken
        and reading.columns != [j]
        and not reading.request.claims(reading.header[j])
        and _holds_statuses(reading, j)
    ]
    if len(found) > 1:
        names = " and ".join(reading.header[j] for j in found)
        raise BeamError(
            f"The columns {names} could each hold the statuses. Say which with {option('status')}."
        )
    if found:
        reading.status, reading.columns = found[0], [j for j in reading.columns if j != found[0]]
    else:
        _note_unused_statuses(reading, taken)


def _note_unused_statuses(reading: Reading, taken: set[int]) -> None:
    """Without them, a run that crashed at once counts as the fastest."""
    for j, name in enumerate(reading.header[: limits.METRICS]):
        if j in taken or not name or reading.request.claims(name) or reading.columns == [j]:
            continue
        if _EXIT.fullmatch(header_key(name)):
            tells = reading.body[j].nunique() > 1
        else:  # Finished runs that have a word, and not a score, mark a column of statuses.
            found = {reading.words.find(cell) for cell in set(reading.sheet.column(j))}
            tells = OK in found and bool(found & {TIMEOUT, MEMORY, CRASH})
        if tells:
            text = (
                f"The column {name} seems to say how each run ended, but was not used for that, "
                f"so a failed run counts like any other. If it does, pass {option('status', name)}."
            )
            warn([Note("statuses_not_used", text, subject=name, column=name)])


def _read_statuses(reading: Reading, j: int) -> tuple[NDArray[np.int8], Floats | None]:
    """The status of each row, and the limits of any statuses such as '>3600'."""
    (texts, codes), name = read_labels(reading.body[j], "status"), reading.header[j]
    statuses, bounds = [], []
    for code, text in enumerate(texts):
        limit = time_limit(text, reading.options.decimal)
        status = reading.words.find(text, header_key(name)) if limit is None else TIMEOUT
        if status is not None and text:
            reading.words.remember(text, status)
        elif not is_gap(text):
            raise BeamError(
                f"Row {reading.row_name((codes == code).argmax())}, column {name}: {text[:60]!r} "
                f"is not a status that beam knows. Declare it with {how_to_declare(text)}."
            )
        statuses.append(_UNSTATED if status is None or not text else status)
        bounds.append(np.nan if limit is None else limit)
    given = None if np.isnan(bounds).all() else np.array(bounds)[codes]
    return np.array(statuses, np.int8).take(codes), given


def _apply_statuses(reading: Reading, cells: Cells) -> NDArray[np.int8] | None:
    """Let the status of a row hold for its cells, and return it."""
    if reading.status is None:
        reading.words.report(None, numbers_unused=False)
        return None
    of_row, stated = _read_statuses(reading, reading.status)
    unfinished = (of_row > OK)[:, None] & ((cells.status == OK) | (cells.status == UNKNOWN))
    numbers_unused = bool((unfinished & (cells.status == OK)).any())
    reading.words.report(reading.header[reading.status], numbers_unused)
    cells.mark(unfinished, of_row[:, None])
    if stated is not None:
        cells.add_limits(stated[:, None])
    return of_row


def _times(reading: Reading, unknown: bool) -> Mask:
    """Which cells hold times. `unknown` is the answer for a named metric without a card."""
    (names, codes), find = reading.axes()["metric"], reading.request.registry.find
    timed = [card.is_time if (card := find(x)) else unknown or x == NO_METRIC for x in names]
    return np.array(timed)[codes]


def _given_limits(reading: Reading, notation: Notation) -> Floats | float | None:
    if (j := reading.layout.limit) is None:
        return reading.options.fixed_limit

    def where(i: int, _: int) -> str:
        return f"Row {reading.row_name(i)}, column {reading.header[j]}"

    values = read_cells(reading.body[[j]], notation, StatusWords({}, ()), where).values
    if (bad := values <= 0).any():
        raise BeamError(f"{where(int(bad.argmax()), 0)}: a time limit must be positive.")
    return np.where(np.isinf(values), np.nan, values)


def _apply_limit(reading: Reading, cells: Cells, of_row: NDArray[np.int8] | None) -> None:
    """A time that reaches the limit is a time-out, unless the table says that the run finished."""
    assert cells.limit is not None
    late = _times(reading, unknown=False) & (cells.values >= cells.limit)
    if of_row is not None:
        late &= (of_row == _UNSTATED)[:, None]
    if late.any():
        cells.mark(late, TIMEOUT)
        text = "Times that reach the limit were read as time-outs."
        methods = "A run whose recorded time reached the time limit was counted as a time-out."
        warn([Note("limit_reached", text, methods=methods)])


def _settle_empty_runs(reading: Reading, cells: Cells, are_failures: bool) -> None:
    """The blanks of a run that has no score share the failure that one of its cells states."""
    axes = reading.axes()
    parts = [axes["tool"].codes, axes["dataset"].codes, reading.replicate_labels().codes]
    run = run_numbers(parts, cells.values.shape)
    scored, cause = np.zeros(run.max() + 1, bool), np.zeros(run.max() + 1, np.int8)
    scored[run[cells.status == OK]] = True
    failed = is_failure(cells.status)
    np.maximum.at(cause, run[failed], cells.status[failed])
    blank = (cells.status == UNKNOWN) & ~scored[run] & ~cells.declared_gaps
    cells.mark(blank & (cause[run] > OK), cause[run])
    if are_failures and (empty := blank & (cause[run] == OK)).any():
        cells.mark(empty, CRASH)
        text = "Runs without any score were read as crashes, as you asked."
        methods = "A run without any score was counted as a failure."
        warn([Note("empty_runs_failed", text, methods=methods)])


def settle_outcomes(reading: Reading, cells: Cells, notation: Notation) -> None:
    if cells.limit is not None and (bounds := ~_times(reading, True) & (cells.limit > 0)).any():
        i, j = np.argwhere(bounds)[0]
        raise BeamError(
            f"{reading.where(i, j)} holds a lower bound, which beam reads only for a time. Write "
            "the score, or how the run ended."
        )
    of_row = _apply_statuses(reading, cells)
    if (given := _given_limits(reading, notation)) is not None:
        cells.add_limits(given)
        _apply_limit(reading, cells, of_row)
    failing = reading.options.empty_runs == "failed"
    several = len(reading.axes()["metric"].names) > 1
    if (cells.status == UNKNOWN).any() and (
        failing or (several and is_failure(cells.status).any())
    ):
        _settle_empty_runs(reading, cells, failing)
