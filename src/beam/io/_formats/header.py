"""Finding the header among the first rows of a table."""

import itertools
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from beam._core.errors import BeamError, Note, option, warn
from beam._core.text import listed
from beam.io._notation import (
    KEY_ROLES,
    header_key,
    is_fraction,
    is_gap,
    is_number,
    is_quantity,
    is_unfinished,
    usual_role,
)
from beam.io._options import ReadOptions

Rows = Sequence[Sequence[str]]
_SAMPLED_CELLS = 200_000
_LOOKED_AT = 200  # cells of a row


class Levels(NamedTuple):
    """A header of several rows."""

    names: tuple[str, ...]  # what the table calls each row, if anything
    parts: Mapping[str, tuple[str, ...]]  # for each column of scores, its label in each row


class Head(NamedTuple):
    names: list[str]
    levels: Levels | None
    n_rows: int  # up to the body
    skipped: tuple[str, ...]


def joined_levels(
    columns: Sequence[tuple[str, ...]], names: tuple[str, ...]
) -> tuple[list[str], Levels]:
    """One header for each column. A column that has a label in one row only has no levels."""
    header = [" / ".join(filter(None, parts)) for parts in columns]
    pairs = zip(header, columns, strict=True)
    return header, Levels(names, {name: parts for name, parts in pairs if name not in parts})


def count_keys(row: Sequence[str], options: ReadOptions) -> int:
    """How many kinds of key column a row names."""
    given = {
        header_key(name): role for role in (*KEY_ROLES, "score") for name in options.columns(role)
    }
    roles = {given.get(header_key(cell)) or usual_role(cell) for cell in row[:_LOOKED_AT]}
    return len(roles - {None, "status"})


def holds_scores(row: Sequence[str]) -> bool:
    """Whether a row has numbers after its first cell, or only words that stand in for them."""
    cells = [cell for cell in row[1:_LOOKED_AT] if cell.strip()]
    words = bool(cells) and all(is_gap(cell) or is_unfinished(cell) for cell in cells)
    return words or any(map(is_quantity, cells))


def has_names(row: Sequence[str]) -> bool:
    """Whether a row could be a header. Some names, such as 1NN or 2019, look like scores."""
    cells = [x for x in row[1:_LOOKED_AT] if not (is_quantity(x) or is_gap(x) or is_unfinished(x))]
    return bool(cells) and not any(map(is_fraction, row[1:_LOOKED_AT]))


def _main_row(rows: Rows, numbers: Sequence[int], options: ReadOptions, name: str) -> int:
    """The first row that names two key columns, or else the first that spans the table."""
    filled = [i for i, row in enumerate(rows) if any(row)]
    keys = {i: count_keys(rows[i], options) for i in filled[:50]}
    if options.skiprows is not None:
        return filled[0]
    used = {j for i in filled[len(filled) // 2 :] for j, cell in enumerate(rows[i]) if cell}
    first = min(used)
    spans = [i for i in filled if 2 * sum(map(bool, rows[i][first + 1 :])) >= len(used)]
    if max(keys.values()) > 1:
        return max(keys, key=lambda i: (keys[i], i in spans, -i))
    spans = spans or filled
    words = list(itertools.takewhile(lambda i: has_names(rows[i][first:]), spans))
    # A title with commas is a comment, or has an empty row under it, or is too short.
    full = [i for i in words[:2] if all(rows[i][j] for j in used - {first})]
    likely = [i for i in full if i + 1 in filled and not rows[i][0].startswith("# ")][:1]
    # A row of scores, too, can start with a word such as "Model".
    later = [i for i in words if not any(map(is_number, rows[i][1:_LOOKED_AT]))]
    keyed = [i for i in spans[:1] + likely + later if count_keys(rows[i][: first + 1], options)]
    if found := keyed or likely or words:
        return found[0]
    label, *cells = rows[spans[0]][first:_LOOKED_AT] or [""]
    number = numbers[spans[0]]
    if label and any(map(is_fraction, cells)):
        raise BeamError(
            f"{name} seems to have no header: row {number} holds scores. Add a row of names "
            "above it or, if its numbers are names, write tool or dataset in its first cell."
        )
    if (
        label
        and label[-1] != ":"
        and cells
        and all(is_number(x) or is_gap(x) or is_unfinished(x) for x in cells)
    ):
        raise BeamError(
            f"Row {number} of {name}, which starts with {label!r}, could be the header or could "
            f"hold scores. If it is the header, pass {option('skiprows', number - 1)}. If not, "
            "add a row of names above it."
        )
    return spans[0]


def _latest(before: str, label: str) -> str:
    return label or before


def _by_column(rows: Rows, scored: Sequence[int]) -> list[tuple[str, ...]]:
    """The labels above each column of scores. An upper one holds until the next in its row."""
    levels = [[row[j] for j in scored] for row in rows]
    upper = [list(itertools.accumulate(level, _latest)) for level in levels[:-1]]
    return list(zip(*upper, levels[-1], strict=True))


def _extent(rows: Rows, at: int, scored: Sequence[int]) -> tuple[int, int]:
    """The rows of the header around its main row: as many as tell the columns of scores apart."""

    def is_heading(i: int) -> bool:
        if not 0 <= i < len(rows) or not any(cells := [rows[i][j] for j in scored]):
            return False
        label = "".join(rows[i][: scored[0]])
        folds = i > at and unclear() and (not label or usual_role(label) == "replicate")
        return not holds_scores(["", *cells]) or (folds and all(map(str.isdecimal, cells)))

    def unclear() -> bool:
        columns = _by_column(rows[top:end], scored)
        return len(set(columns)) < len(columns) or not all(map(any, columns))

    top, end = at, at + 1
    while at - top < 2 and is_heading(top - 1):
        top -= 1
    while end - top < 4 and is_heading(end) and (unclear() or not any(rows[end][: scored[0]])):
        end += 1
    return top, end


def _names(rows: Rows, at: int) -> tuple[list[str], Levels | None, int, int]:
    """The header and its levels, its first row and the first row of the body."""
    body, width = rows[at + 1 : at + 21], len(rows[at])
    scored = [
        j
        for j in range(1, width)
        if any(is_quantity(row[j]) or is_unfinished(row[j]) for row in body)
        and not (j < 10 and {usual_role(row[j]) for row in rows[at : at + 4]} & set(KEY_ROLES))
    ]
    if scored and at and not any(rows[at][scored[0] :]) and all(rows[at - 1][j] for j in scored):
        at -= 1  # The keys are named in a row of their own, under the header.
    top, end = _extent(rows, at, scored) if scored else (at, at + 1)
    head, names = rows[top:end], list(rows[at])
    corner = scored[0] if scored else width
    # pandas names the rows of its header in the corner, and its index in a row beneath.
    beneath = next((i for i in range(end, len(rows)) if any(rows[i])), None)
    below = [] if beneath is None or any(rows[beneath][j] for j in scored) else rows[beneath]
    has_index_row = (
        bool(scored)
        and any(below[:corner])
        and (
            all(usual_role(x) in KEY_ROLES for x in below[:corner] if x)
            or (len(head) > 1 and not any(head[-1][:corner]))
        )
    )
    levels = None
    if len(head) > 1:
        corners = tuple("".join(row[:corner]) for row in head)
        named = has_index_row or usual_role(corners[-1]) in ("metric", "replicate")
        joined, levels = joined_levels(_by_column(head, scored), corners if named else ())
        names = [next((row[j] for row in head[::-1] if row[j]), "") for j in range(width)]
        names[:corner] = [""] * corner if named else names[:corner]
        for j, name in zip(scored, joined, strict=True):
            names[j] = name
    if has_index_row and beneath is not None:
        names[:corner], end = below[:corner], beneath + 1
    return names, levels, top, end


def find_head(
    rows: Rows, numbers: Sequence[int], width: int, options: ReadOptions, name: str
) -> Head:
    """The header, below any title. `numbers` are those by which a user knows the rows."""
    rows = rows[: max(10, _SAMPLED_CELLS // max(width, 1))]
    rows = [[cell.strip() for cell in row] + [""] * (width - len(row)) for row in rows]
    if not any(map(any, rows)):
        raise BeamError(f"{name} is empty.")
    names, levels, top, end = _names(rows, _main_row(rows, numbers, options, name))
    above = {numbers[i]: ", ".join(filter(None, rows[i]))[:60] for i in range(top) if any(rows[i])}
    # A row as full as a header that names no key may have been the header itself.
    full = sum(map(bool, names[1:])) if not count_keys(names, options) else width
    lost = [
        i for i in range(top) if holds_scores(rows[i]) or 0 < full <= sum(map(bool, rows[i][1:]))
    ]
    if lost := [numbers[i] for i in lost]:
        shown = listed((f"{number} ({above[number]})" for number in lost), 3)
        text = f"beam skipped row {shown} as a title. If it is none, pass {option('skiprows')}."
        warn([Note("rows_skipped", text, rows=lost)])
    skipped = tuple(f"row {number} ({text})" for number, text in above.items())
    return Head(names, levels, end, skipped)
