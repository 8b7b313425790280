"""The scores in a table, and how each run ended."""

import math
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import compress
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from beam._core import limits
from beam._core.arrays import cell_number
from beam._core.errors import BeamError, Fact, Note, option, warn
from beam._core.text import plural
from beam._core.types import Floats, Ints, Mask
from beam._ext.cells import plain_numbers
from beam.data._labels import NO_METRIC
from beam.io._formats.sheet import Sheet, cell_text, read_labels
from beam.io._layouts import Layout, columns_of, is_text
from beam.io._notation import (
    ANSWERS,
    UNSETTLED,
    Entry,
    StatusWords,
    decimal_marks,
    header_key,
    how_to_declare,
    is_fraction,
    is_gap,
    is_number,
    is_search,
    read_cell,
    time_limit,
    usual_role,
)
from beam.io._options import Request
from beam.io._runs.reading import Reading
from beam.stats._runs import CRASH, MEMORY, OK, STATUSES, TIMEOUT, UNKNOWN, Runs, is_failure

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


def _distinct_items(items: NDArray[np.object_]) -> tuple[Ints, list[str | float]]:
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
        warn([Fact("spread_not_used", f"{text} The spread after it is not used.", example=shown)])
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
    codes, distinct = _distinct_items(items[rest])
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
        warn([Fact("mixed_percentages", text.format(plural(count, "score")), n_scores=count)])


_UNSTATED = -1
DECLARED_GAP = len(STATUSES)  # one of the `na_values`, which stays a gap however its run ended
# These columns hold codes or truth values, whose meaning only the user knows.
_EXIT = re.compile(r"(run_?|exit_?)?status|(exit|return)_?code|rc|success|failed|crashed")
_FLAG = re.compile(
    r"((is|has|was)_)?(timed?_?out|oom|memout|out_of_memory|killed|crash(ed)?|fail(ed|ure)?|error"
    r"|finished|completed?|done|valid|(un)?solved|(con|di)verged|success(ful)?|tle|mle|dnf"
    r"|skipped|pending|not_run|not_applicable)"
)
_MESSAGE = re.compile(r"(error|exception)(_(message|msg))?|traceback")


def _named_as_status(sheet: Sheet) -> list[int]:
    return [j for j, x in enumerate(sheet.header[: limits.METRICS]) if usual_role(x) == "status"]


def text_columns(sheet: Sheet, layout: Layout) -> set[int]:
    """The columns that are to be read as they are typed."""
    statuses = [j for j in _named_as_status(sheet) if is_text(sheet, j)]
    named = [*columns_of(layout.info), layout.status]
    return {*layout.labels, *statuses, *(j for j in named if j is not None)}


def _holds_statuses(reading: Reading, j: int) -> bool:
    """Whether a column with a usual name is about runs, unlike a `state` of TX, OK and MO."""
    (texts, codes), key = read_labels(reading.body[j], "status"), header_key(reading.header[j])
    stated = np.array([not is_gap(text) for text in texts], bool)
    known = stated & np.array(
        [reading.words.find(x, key) is not None or bool(UNSETTLED.fullmatch(x)) for x in texts],
        bool,
    )
    if key not in ("state", "outcome"):
        return bool(known.any())
    counts = np.bincount(codes, minlength=len(texts))
    telling = known & np.array([len(text) > 2 or text == "ok" for text in texts], bool)
    return bool(telling.any() and 2 * counts[known].sum() >= counts[stated].sum())


def _holds_verdicts(reading: Reading, j: int) -> bool:
    """Whether a column says if the tool reached an answer: `solved`, or BenchExec's `category`."""
    if (key := header_key(reading.header[j])) not in ("solved", "converged", "category"):
        return False
    words = {x.casefold() for x in read_labels(reading.body[j], "status").names if not is_gap(x)}
    return bool(
        words & {"correct", "wrong"} if key == "category" else words and words <= ANSWERS.keys()
    )


def find_status_column(reading: Reading) -> None:
    """Take a column with a usual name as the statuses, if each row belongs to one tool."""
    if reading.status is not None or "tool" not in reading.keys:
        return
    taken = {*reading.label_columns, *columns_of(reading.layout.info)}
    found = [
        j
        for j in _named_as_status(reading.sheet)
        if j not in taken
        and reading.header[j] not in reading.sheet.unused
        and reading.columns != [j]
        and not reading.request.claims(reading.header[j])
        and _holds_statuses(reading, j)
    ]
    if len(found) > 1:
        names = " and ".join(reading.header[j] for j in found)
        raise BeamError(
            f"The columns {names} could each hold the statuses. Say which with {option('status')}."
        )
    free = [
        j
        for j, name in enumerate(reading.header[: limits.METRICS])
        if j not in taken and name and name not in reading.sheet.unused and not reading.is_kept(j)
    ]
    has_metrics = bool(reading.across.keys() & {"metric", "wide"} or "metric" in reading.keys)
    verdicts = [
        j for j in free if has_metrics and reading.columns != [j] and _holds_verdicts(reading, j)
    ]
    if verdicts and not found:
        found = [j for j in _named_as_status(reading.sheet) if j in free]  # for the causes alone
    if verdicts or found:
        reading.status = (verdicts or found)[0]
        reading.cause = found[0] if verdicts and found else None
        # `solved` is also a metric, if it is asked for.
        aside = [j for j in verdicts[:1] + found if not reading.request.claims(reading.header[j])]
        reading.columns = [j for j in reading.columns if j not in aside]
    else:
        _refuse_unused_statuses(reading, free)


def _refuse_unused_statuses(reading: Reading, columns: Sequence[int]) -> None:
    """Without them, a run that crashed at once would count as the fastest."""
    for j in columns:
        name, cells = reading.header[j], set(reading.sheet.column(j))
        if reading.request.claims(name) or reading.columns == [j] or reading.sheet.producer:
            continue
        if _EXIT.fullmatch(header_key(name)):
            tells = reading.body[j].nunique() > 1 and not any(map(is_fraction, cells))
        elif _FLAG.fullmatch(header_key(name)) and {x.casefold() for x in cells} <= ANSWERS.keys():
            tells = reading.body[j].map(cell_text).nunique() > 1
        elif _MESSAGE.fullmatch(header_key(name)) and not any(map(is_number, cells)):
            tells = not all(map(is_gap, read_labels(reading.body[j], "status").names))
        else:  # Finished runs that have a word, and not a score, mark a column of statuses.
            found = set(map(reading.words.find, cells))
            tells = OK in found and bool(found & {TIMEOUT, MEMORY, CRASH, UNKNOWN})
            tells &= not any(map(is_number, cells))
            tells &= any(len(cell) > 2 and reading.words.find(cell) is not None for cell in cells)
        if tells:
            raise BeamError(
                f"The column {name} seems to say how each run ended. If it does, pass "
                f"{option('status', name)}. If it does not, pass {option('keep', name)}."
            )


def _read_statuses(reading: Reading, j: int) -> tuple[NDArray[np.int8], Floats | None]:
    """The status of each row, and the limits of any statuses such as '>3600'."""
    (texts, codes), name = read_labels(reading.body[j], "status"), reading.header[j]
    statuses, bounds = [], []
    of_solver = any(text.casefold() in ("sat", "unsat", "solved") for text in texts)
    for code, text in enumerate(texts):
        limit = time_limit(text, reading.options.decimal)
        status = reading.words.find(text, header_key(name)) if limit is None else TIMEOUT
        if of_solver and text.casefold() == "unknown" and "unknown" not in reading.words.declared:
            status = CRASH  # The solver gave up.
        if status is not None and text:
            reading.words.remember(text, status)
        elif not is_gap(text):
            known = UNSETTLED.fullmatch(text)
            problem = "may be a failure or a gap" if known else "is not a status that beam knows"
            raise BeamError(
                f"Row {reading.row_name((codes == code).argmax())}, column {name}: {text[:60]!r} "
                f"{problem}. Declare it with {how_to_declare(text)}."
            )
        statuses.append(_UNSTATED if status is None or not text else status)
        bounds.append(np.nan if limit is None else limit)
    given = None if np.isnan(bounds).all() else np.array(bounds)[codes]
    return np.array(statuses, np.int8).take(codes), given


def failed_rows(reading: Reading, cells: ScoreBlock) -> Mask:
    """The rows of a long table that state a failure, in their status or in place of their score."""
    failed = np.asarray(is_failure(cells.status).all(axis=1))
    if reading.status is None or "" not in reading.axes()["metric"].names:
        return failed
    texts, codes = read_labels(reading.body[reading.status], "status")
    key = header_key(reading.header[reading.status])
    found = [reading.words.find(text, key) or OK for text in texts]
    return failed | is_failure(np.array(found, np.int8))[codes]


def apply_statuses(reading: Reading, cells: ScoreBlock) -> NDArray[np.int8] | None:
    """Let the status of a row hold for its cells, and return it."""
    if is_search(reading.header):  # scikit-learn gives a fit that raised an error the score NaN.
        splits = np.isin(reading.columns, list(reading.across.get("replicate", ())))
        cells.mark((cells.status == UNKNOWN) & ~cells.declared_gaps & splits, CRASH)
    if reading.status is None:
        reading.words.report(None, numbers_unused=False)
        return None
    of_row, stated = _read_statuses(reading, reading.status)
    if reading.cause is not None:
        texts, codes = read_labels(reading.body[reading.cause], "status")
        causes = np.array([reading.words.find(x) or OK for x in texts], np.int8)[codes]
        of_row = np.where((causes > OK) & (causes < UNKNOWN), causes, of_row)
    unfinished = (of_row > OK)[:, None] & ((cells.status == OK) | (cells.status == UNKNOWN))
    unfinished &= np.not_equal(reading.columns, reading.status)
    numbers_unused = bool((unfinished & (cells.status == OK) & reading.wanted()).any())
    reading.words.report(reading.header[reading.status], numbers_unused)
    cells.mark(unfinished, of_row[:, None])
    if stated is not None:
        cells.add_limits(stated[:, None])
    return of_row


def _times(reading: Reading, unknown: bool) -> Mask:
    """Which cells hold times. `unknown` is the answer for a named metric without a card."""
    (names, codes), find = reading.axes()["metric"], reading.request.card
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


def apply_limits(
    reading: Reading, cells: ScoreBlock, notation: Notation, of_row: NDArray[np.int8] | None
) -> None:
    """A time past the limit is a time-out. So is one at the limit, unless the run's status is ok.

    `of_row` is the status that each row states.
    """
    if (given := _given_limits(reading, notation)) is None:
        return
    cells.add_limits(given)
    assert cells.limit is not None
    names, codes = reading.axes()["metric"]
    # Other times, such as that of several processors, can pass a limit on the running time.
    wall = np.array(
        [(card := reading.request.card(x)) and card.id == "runtime" for x in names], bool
    )
    late = (wall[codes] if wall.any() else _times(reading, False)) & (cells.values >= cells.limit)
    if of_row is not None:
        late &= (of_row == _UNSTATED)[:, None] | (cells.values > cells.limit)
    if late.any():
        cells.mark(late, TIMEOUT)
        text = "Times that reach the limit were read as time-outs."
        methods = "A run whose recorded time reached the time limit was counted as a time-out."
        warn([Fact("limit_reached", text, methods=methods)])


def refuse_bounds(reading: Reading, cells: ScoreBlock) -> None:
    """A cell such as '>3600' is a time-out only if it holds a time."""
    if cells.limit is not None and (bounds := ~_times(reading, True) & (cells.limit > 0)).any():
        for i, j in np.argwhere(bounds & reading.wanted())[:1]:
            raise BeamError(
                f"{reading.where(i, j)} holds a lower bound, which beam reads only for a time. "
                "Write the score, or how the run ended."
            )
        cells.mark(bounds, UNKNOWN)
        cells.limit[bounds] = np.nan


_RESOURCE, _CARDLESS, _RESULT = range(3)


def _worth(name: str, request: Request) -> int:
    """How well a score shows that the run finished.

    A run that crashes still takes time and memory, and a column without a card may hold anything.
    So these count only if the table has nothing better.
    """
    if (card := request.card(name)) is None:
        return _CARDLESS if name else _RESOURCE - 1
    return _RESOURCE if card.is_time or card.id in ("peak_memory", "cost") else _RESULT


def _with_failed_metrics(runs: Runs, failed: Ints, named: Mask) -> Runs:
    """Add the metrics that a table does not list for these failed runs, but does for others."""
    (m, k, n), width = runs.shape, len(runs.replicate_names)
    metric = runs.cell // (k * n)
    listed = np.zeros((m, n), bool)
    listed[metric, runs.dataset] = named[metric]
    listed[:, ~listed.any(axis=0)] = named[:, None]
    lacking, which = np.nonzero(listed[:, runs.dataset[failed]])
    extra = runs.where(failed[which])
    extra = replace(extra, cell=extra.cell % (k * n) + lacking * k * n)
    wanted, known = [each.cell * width + each.replicate for each in (extra, runs)]
    return Runs.joined([runs, extra.where(~np.isin(wanted, known))])


def settle_runs(reading: Reading, runs: Runs, metrics: Sequence[str]) -> Runs:
    """Decide how each run ended from all of its metrics, whichever of them are wanted.

    The whole run failed if its time says so, if a row without a metric does, or if it has a
    failure and no result. Beside a result, a failure concerns only the metric that states it.
    """
    failing, kept_gaps = reading.options.empty_runs == "failed", runs.status == DECLARED_GAP
    if kept_gaps.any():
        runs = replace(runs, status=np.minimum(runs.status, UNKNOWN))
    if not failing and not (metrics[1:] and runs.failed.any()):
        return runs
    metric, place = np.divmod(runs.cell, math.prod(runs.shape[1:]))
    run = pd.factorize(place * len(runs.replicate_names) + runs.replicate)[0]

    find = reading.request.card
    decides = np.array(
        [not name or bool((card := find(name)) and card.is_time) for name in metrics]
    )
    worths = np.array([_worth(name, reading.request) for name in metrics])
    results = (worths == worths.max())[metric]
    empty = np.bincount(run, results & (runs.status == OK))[run] == 0
    cause = np.zeros(run.max() + 1, np.int8)
    stated = runs.failed & (empty | decides[metric])
    np.maximum.at(cause, run[stated], runs.status[stated])
    blank = empty & results & (runs.status == UNKNOWN) & ~kept_gaps & (cause[run] == OK)
    if failing and blank.any():
        cause[run[blank]] = CRASH
        text = "Runs without any score were read as crashes, as you asked."
        methods = "A run without any score was counted as a failure."
        warn([Fact("empty_runs_failed", text, methods=methods)])
    # Only a failed time takes away the scores that a run has. `solved` says why it failed.
    timed_out = np.bincount(run, runs.failed & decides[metric])[run] > 0
    lost = (runs.status == OK) & (timed_out | (worths == _RESOURCE)[metric])
    if reading.status in reading.columns:
        lost &= metric != metrics.index(reading.header[reading.status])
    changed = (cause[run] > OK) & (lost | (runs.status == UNKNOWN)) & ~kept_gaps
    status = np.where(changed, cause[run], runs.status)
    runs = replace(runs, status=status, value=np.where(changed, np.nan, runs.value))
    failed = np.flatnonzero((cause[run] > OK) & (status == cause[run]))
    failed = failed[np.unique(run[failed], return_index=True)[1]]
    return _with_failed_metrics(runs, failed, np.array(list(map(bool, metrics))))
