"""The one form that tables of every kind are brought to: a header above a body of cells."""

import re
import unicodedata
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from beam._core import checks, foreign, limits
from beam._core.arrays import widened
from beam._core.errors import BeamError, Fact, option, warn
from beam._core.text import listed, suggestion
from beam._core.types import Ints, Mask
from beam.io._formats.header import Levels, find_head, holds_scores, joined_levels
from beam.io._notation import header_key, usual_role
from beam.io._options import ReadOptions, Request

SAMPLED_ROWS = 200


@dataclass(frozen=True)
class Sheet:
    """A table whose columns are known by position."""

    header: list[str]
    sample: list[list[str]]  # the first rows of the body, as text
    read: Callable[[Collection[int], str], pd.DataFrame]  # (label columns, decimal mark) -> body
    row_name: Callable[[int], str]  # how a user knows a row of the body: "5", or "5 of a.csv"
    typed: bool = False  # whether columns have types, so that a column of numbers holds no labels
    levels: Levels | None = None  # if the header has several rows
    skipped: tuple[str, ...] = ()  # the rows above the header
    added: frozenset[str] = frozenset()  # the columns that come from a path or a pattern
    unused: frozenset[str] = frozenset()  # the columns that are known to hold no scores
    assumed: str | None = None  # what was taken as the tools, if the source does not say
    pins: Mapping[str, Any] = field(default_factory=dict)  # what was found out, as options
    records: Sequence[Mapping[str, Any]] | None = None  # the rows, if they came as records
    absent: tuple[Mapping[str, str], ...] = ()  # the keys of files or lists that have no rows
    producer: str | None = None  # the known program that wrote the table
    settings: frozenset[str] = frozenset()  # the columns that may hold labels, but never scores
    polarity: Mapping[str, str] = field(default_factory=dict)  # as the producer states it

    def column(self, j: int) -> list[str]:
        """The sampled cells of a column that are not blank."""
        return [row[j].strip() for row in self.sample if j < len(row) and row[j].strip()]

    def find(self, name: str) -> int | None:
        """The column of this name, as typed or else ignoring case and punctuation."""
        if name.strip() in self.header:
            return self.header.index(name.strip())
        keys = list(map(header_key, self.header))
        return keys.index(header_key(name)) if header_key(name) in keys else None

    def named(self, name: str, argument: str) -> int:
        if (j := self.find(name)) is None:
            raise BeamError(
                f"{argument} names the column {name!r}, which the table lacks."
                f"{suggestion(name, self.header[:1000])} Its columns are {self.listed()}."
            )
        return j

    def listed(self) -> str:
        return listed(filter(None, self.header), 25)


def cell_text(value: Any) -> str:
    if type(value) is str:
        return value
    if pd.api.types.is_scalar(value) and pd.isna(value):
        return ""
    return str(int(value) if isinstance(value, float) and value.is_integer() else value)


def sample_of(frame: pd.DataFrame) -> list[list[str]]:
    rows = max(20, min(SAMPLED_ROWS, 20_000 // max(frame.shape[1], 1)))
    return [list(map(cell_text, row)) for row in frame.head(rows).to_numpy(dtype=object)]


def displaced(header: Sequence[str], names: Collection[str]) -> list[str]:
    """A wildcard wins over a column of the same name."""
    return [f"{name} in the table" if name.casefold() in names else name for name in header]


def with_keys(sheet: Sheet, keys: Mapping[str, str]) -> Sheet:
    """The sheet with a column for each key of its path, which wins over a column of that name."""
    if not keys:
        return sheet
    header, width = displaced(sheet.header, keys), len(sheet.header)

    def read(texts: Collection[int], decimal: str) -> pd.DataFrame:
        body = sheet.read([j for j in texts if j < width], decimal)
        labels = np.broadcast_to(np.array([*keys.values()], object), (len(body), len(keys)))
        added = pd.DataFrame(labels, body.index, range(width, width + len(keys)), object)
        return pd.concat([body, added], axis=1)

    moved = dict(zip(sheet.header, header, strict=True))
    records = [
        {**{moved.get(x, x): y for x, y in row.items()}, **keys} for row in sheet.records or ()
    ]
    return replace(
        sheet,
        header=[*header, *keys],
        sample=[[*(row + [""] * width)[:width], *keys.values()] for row in sheet.sample],
        read=read,
        added=sheet.added.union(keys),
        records=None if sheet.records is None else records,
        absent=sheet.absent if sheet.sample else (*sheet.absent, keys),
    )


def rows_where(
    sheet: Sheet, columns: Collection[int], test: Callable[[pd.DataFrame], Mask]
) -> Sheet:
    """The rows that pass a test, which is given the body with these columns as text."""
    body = sheet.read(columns, ".")
    rows = np.flatnonzero(test(body))
    return replace(
        sheet,
        sample=sample_of(body.iloc[rows[:SAMPLED_ROWS]]),
        read=lambda texts, decimal: sheet.read({*texts, *columns}, decimal).iloc[rows],
        row_name=lambda i: sheet.row_name(int(rows[i])),
        records=None,
    )


def _index_names(frame: pd.DataFrame) -> list[str]:
    """The headers for a frame's index. A pivot table may name only its columns."""
    names = [cell_text(name).strip() for name in frame.index.names]
    across = usual_role(cell_text(frame.columns.name), weak=True)
    if len(names) > 1:
        return [name or f"level_{i}" for i, name in enumerate(names)]
    down = {"tool": "dataset", "dataset": "tool"}.get(str(across))
    taken = map(usual_role, map(cell_text, frame.columns[:1000]))
    return [down] if down and not usual_role(names[0]) and down not in taken else names


def from_frame(frame: pd.DataFrame) -> Sheet:
    foreign.check_reticulate_columns(frame)
    last = frame.index.get_level_values(-1)
    numbers = frame.index.nlevels > 1 and last.name is None and last.dtype.kind == "i"
    if numbers and any(usual_role(cell_text(x)) == "dataset" for x in frame.columns[:1000]):
        frame = frame.droplevel(-1)  # `concat` has kept the row numbers of its parts.
    levels = None
    if frame.columns.nlevels > 1:
        parts = [tuple(cell_text(part).strip() for part in name) for name in frame.columns]
        header, levels = joined_levels(parts, tuple(map(cell_text, frame.columns.names)))
    elif foreign.is_unlabelled(frame.columns):
        header = [f"column_{j + 1}" for j in range(frame.shape[1])]
    else:
        header = [cell_text(name).strip() for name in frame.columns]
    body = widened(frame).set_axis(range(len(header)), axis=1)
    if not foreign.is_unlabelled(frame.index):
        names = _index_names(frame)
        header = ["" if name in header else name for name in names] + header
        body = body.rename_axis([f"level {i}" for i in range(len(names))]).reset_index()
        body = body.set_axis(range(len(header)), axis=1)
    return Sheet(
        header, sample_of(body), lambda *_: body, lambda i: str(i + 1), typed=True, levels=levels
    )


_CENTRES = ("mean", "avg", "average", "median")


_STATISTICS = {*_CENTRES, "std", "sd", "stdev", "se", "sem", "var", "min", "max", "count", "n"}


def _centres(sheet: Sheet, parts: dict[str, tuple[str, ...]]) -> Sheet:
    """Of a level such as mean and std, keep the columns of the mean."""
    for n, labels in enumerate(zip(*parts.values(), strict=True)):
        keys = set(map(header_key, labels))
        if len(keys) > 1 and keys <= _STATISTICS and keys & set(_CENTRES):
            centre = min(keys & set(_CENTRES), key=_CENTRES.index)
            others = [name for name, each in parts.items() if header_key(each[n]) != centre]
            text = f"The columns under {centre!r} were read, not {listed(others, 3, 'or')}."
            warn([Fact("statistics_left_out", text, columns=others)])
            for name in others:
                del parts[name]
            return replace(sheet, unused=sheet.unused | set(others))
    return sheet


def with_needed_levels(sheet: Sheet, request: Request) -> Sheet:
    """The sheet without the rows of its header that tell nothing apart, such as a title."""
    if not sheet.levels or not sheet.levels.parts:
        return replace(sheet, levels=None) if sheet.levels else sheet
    names, parts = sheet.levels.names, dict(sheet.levels.parts)
    sheet = _centres(sheet, parts)
    levels = dict(enumerate(zip(*parts.values(), strict=True)))
    named = {n for n, name in enumerate(names) if usual_role(name, True) in ("tool", "dataset")}

    def worth(n: int) -> tuple[bool, int, int]:
        labels = set(levels[n])
        metrics = all(map(request.is_metric, labels)) and bool(len(labels) > 1 or named)
        keyed = metrics or n in named
        # Of rows that all tell the columns apart, one of units or of "mean" comes last.
        plain = not any(x[:1] in "([" or header_key(x) in _STATISTICS for x in labels)
        return keyed, plain, n

    for n in sorted(levels, key=worth):
        others = [labels for k, labels in levels.items() if k != n]
        if others and not worth(n)[0] and len(set(zip(*others, strict=True))) == len(parts):
            del levels[n]
    kept = dict(zip(parts, zip(*levels.values(), strict=True), strict=True))
    if len(levels) == 1 and not named & set(levels):
        header = [kept[name][0] if name in kept else name for name in sheet.header]
        return replace(sheet, header=header, levels=None)
    return replace(sheet, levels=Levels(tuple(names[n] if names else "" for n in levels), kept))


# Spreadsheets keep a name such as -v2 from being a formula by an apostrophe before it.
_GUARD = re.compile(r"^'(?=\s*[-+=@])")


class Labels(NamedTuple):
    """A column of labels: the distinct ones in order of appearance, and each row's index."""

    names: list[str]
    codes: Ints

    def kept(self, rows: Mask) -> "Labels":
        codes, used = pd.factorize(self.codes[rows])
        return Labels([self.names[i] for i in used], codes)

    def of_row(self, i: int) -> str:
        return self.names[self.codes[i]]


def merged(names: Sequence[str], codes: Ints) -> Labels:
    """The labels with equal names as one. An accent can be stored in two ways that look alike."""
    if re.search("[\ud800-\udfff]", "".join(names)):
        broken = next(x for x in names if re.search("[\ud800-\udfff]", x))
        raise BeamError(f"The label {broken!a} holds half of a character. Mend it.")
    index: dict[str, int] = {}
    keys = (unicodedata.normalize("NFC", name) for name in names)
    moved = np.array([index.setdefault(key, len(index)) for key in keys], codes.dtype)
    firsts = [_GUARD.sub("", names[i]) for i in np.unique(moved, return_index=True)[1]]
    return Labels(firsts, codes if len(index) == len(names) else moved[codes])


def read_labels(column: pd.Series, noun: str) -> Labels:
    """Labels as typed, less the spaces around them. A missing one is the empty string."""
    if isinstance(column.dtype, pd.CategoricalDtype):
        codes, distinct = column.cat.codes.to_numpy(), column.cat.categories
    else:
        try:
            codes, distinct = pd.factorize(column)
        except (TypeError, NotImplementedError) as error:
            if noun in ("tool", "dataset", "metric", "replicate") and not _are_settings(column):
                raise BeamError(f"The {noun} column must hold names, not lists.") from error
            codes, distinct = pd.factorize(column.astype(object).map(cell_text))
    labels = [*distinct.tolist(), None]  # The code -1 is a missing label.
    numbered, order = pd.factorize(codes)
    typed = [cell_text(labels[code]) for code in order]
    if noun == "replicate":  # pandas saves the folds as 1.0 and 2.0 if one is missing.
        typed = [text.strip().removesuffix(".0") for text in typed]
    return merged([text.strip() for text in typed], numbered)


def _are_settings(column: pd.Series) -> bool:
    """Whether the column holds dictionaries, as the `params` of a search in scikit-learn does."""
    return all(isinstance(cell, dict) for cell in column.head(20))


def combined(columns: Sequence[Labels], noun: str) -> Labels:
    """One label for each combination that occurs, with slashes between its parts."""
    names, codes = columns[0]
    for more in columns[1:]:
        size = len(more.names)
        codes, pairs = pd.factorize(codes.astype(np.int64) * size + more.codes)
        names = [f"{names[pair // size]}/{more.names[pair % size]}" for pair in pairs.tolist()]
    if len(columns) > 1:
        names = [name.rstrip("/") for name in names]
        if (twice := pd.Index(names).duplicated()).any():
            name = names[twice.argmax()]
            raise BeamError(f"The columns of the {noun} combine to {name!r} in two ways.")
    return Labels(names, codes)


class Grid(NamedTuple):
    rows: list[list[Any]]
    numbers: list[int]  # the number by which a user knows each row

    def sample(self, start: int = 0) -> list[list[str]]:
        rows = self.rows[start : start + SAMPLED_ROWS]
        return [row if set(map(type, row)) == {str} else list(map(cell_text, row)) for row in rows]


def frame_of(rows: Sequence[Sequence[Any]], width: int) -> pd.DataFrame:
    """The rows, padded with blanks, in one block of objects."""
    limits.within(width, limits.COLUMNS, "columns")
    limits.within(len(rows) * width, limits.CELLS, "cells")
    cells = np.full((len(rows), width), "", object)
    for place, row in zip(cells, rows, strict=True):
        place[: len(row)] = np.fromiter(row, object, len(row))
    return pd.DataFrame(cells, dtype=object, copy=False)


def choose_grid(
    names: Sequence[str], load: Callable[[str], Grid], options: ReadOptions
) -> tuple[Grid, dict[str, Any]]:
    """The table that the user names or else the first that has scores in most of its rows."""
    if options.sheet is not None or len(names) == 1:
        return load(names[checks.position(options.sheet or 0, names, "sheet")]), {}
    counts = {}
    for name in names:
        grid = load(name)
        rows = [row for row in grid.sample() if any(row)]
        counts[name] = sum(map(holds_scores, rows[1:]))
        if counts[name] > 1 and 2 * counts[name] >= len(rows) - 1:
            break
    else:
        grid = load(name := max(counts, key=counts.__getitem__))
    others = listed((repr(other) for other in names if other != name), word="or")
    text = f"beam read {name!r}, not {others}. Choose another with {option('sheet')}."
    warn([Fact("sheet_chosen", text, sheet=name, sheets=list(names))])
    return grid, {"sheet": name}


def from_grid(grid: Grid, name: str, options: ReadOptions, pins: Mapping[str, Any]) -> Sheet:
    skipped = sum(number <= (options.skiprows or 0) for number in grid.numbers)
    width = max(map(len, grid.rows[skipped:]), default=0)
    head = find_head(grid.sample(skipped), grid.numbers[skipped:], width, options, name)
    start = skipped + head.n_rows
    body = frame_of(grid.rows[start:], width)
    return Sheet(
        head.names,
        [row for row in grid.sample(start) if "".join(row).strip()],
        lambda labels, decimal: body,
        lambda i: str(grid.numbers[start + i]),
        levels=head.levels,
        skipped=head.skipped,
        pins=pins,
    )
