"""Files and data frames of every kind, brought to one form: a header above a body of cells."""

import csv
import gzip
import hashlib
import importlib
import io
import itertools
import os
import re
import sys
import warnings
import zipfile
import zlib
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any

import pandas as pd

from beam._core import checks, foreign, limits
from beam._core.errors import BeamError, option, warn
from beam._core.files import as_path, read_bytes
from beam._core.text import listed
from beam.io._header import find_header, find_separator, lacks_corner, split
from beam.io._numbers import GAPS
from beam.io._options import ReadOptions
from beam.io._scores import Origin

_SAMPLED_ROWS = 200
_SAMPLED_CHARACTERS = 2**18


@dataclass(frozen=True)
class Sheet:
    """A table whose columns are known by position."""

    header: list[str]
    sample: list[list[str]]  # the first rows of the body, as text
    read: Callable[[Collection[int], str], pd.DataFrame]  # (label columns, decimal mark) -> body
    first_row: int  # the number by which a user knows the body's first row
    typed: bool = False  # whether columns have types, so that a column of numbers holds no labels
    origin: Origin = Origin()

    def column(self, j: int) -> list[str]:
        """The sampled cells of a column that are not blank."""
        return [row[j].strip() for row in self.sample if j < len(row) and row[j].strip()]


def cell_text(value: Any) -> str:
    if pd.api.types.is_scalar(value) and pd.isna(value):
        return ""
    return str(int(value) if isinstance(value, float) and value.is_integer() else value)


def _texts(frame: pd.DataFrame) -> list[list[str]]:
    rows = max(20, min(_SAMPLED_ROWS, 20_000 // max(frame.shape[1], 1)))
    return [list(map(cell_text, row)) for row in frame.head(rows).to_numpy(dtype=object)]


def _from_frame(frame: pd.DataFrame) -> Sheet:
    if frame.columns.nlevels > 1:
        raise BeamError("The table has several levels of column names. Keep one, or melt it.")
    header = list(map(cell_text, frame.columns))
    if isinstance(frame.columns, pd.RangeIndex):
        header = [f"column_{j + 1}" for j in range(len(header))]
    body = frame.set_axis(range(len(header)), axis=1)
    if not isinstance(frame.index, pd.RangeIndex) or frame.index.name is not None:
        names = list(map(cell_text, frame.index.names))
        header = ["" if name in header else name for name in names] + header
        body = body.rename_axis([f"level {i}" for i in range(len(names))]).reset_index()
        body = body.set_axis(range(len(header)), axis=1)
    return Sheet(header, _texts(body), lambda labels, decimal: body, 1, typed=True)


@contextmanager
def _text_errors(name: str, options: ReadOptions, above: int = 0) -> Iterator[None]:
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", pd.errors.DtypeWarning)
            yield
    except UnicodeError as error:
        raise BeamError(
            f"{name} is not {options.encoding or 'UTF-8'} text. Name its encoding, for example "
            f"{option('encoding', 'cp1252')} or {option('encoding', 'utf-16')}."
        ) from error
    except (csv.Error, pd.errors.ParserError) as error:
        if long := re.search(r"Expected (\d+) fields in line (\d+), saw (\d+)", str(error)):
            raise BeamError(
                f"Row {int(long[2]) + above} of {name} has {long[3]} cells, where the rows above "
                f"have {long[1]}. Put quotes around any cell that holds the separator."
            ) from error
        raise BeamError(
            f"{name} cannot be read as a table; look for an unclosed quote. {str(error).strip()}"
        ) from error


def _from_text(raw: bytes, name: str, options: ReadOptions) -> Sheet:
    skipped = options.skiprows or 0

    def open_text() -> io.TextIOWrapper:
        stream = io.TextIOWrapper(io.BytesIO(raw), options.encoding or "utf-8-sig", newline=None)
        for _ in itertools.islice(stream, min(skipped, len(raw))):
            pass
        return stream

    with _text_errors(name, options):
        stream = open_text()
        lines = list(itertools.islice(stream, 20)) + stream.readlines(_SAMPLED_CHARACTERS)
        lines = [line.removeprefix("\ufeff") for line in lines[:_SAMPLED_ROWS]]
        if any("\0" in line for line in lines):
            raise UnicodeError
        sep = options.separator or find_separator(lines, options)
        rows = list(split(lines, sep))
    limits.within(max(map(len, rows), default=0), limits.COLUMNS, "columns")
    at = find_header(rows, options, name)
    sample = [row for row in rows[at + 1 :] if any(cell.strip() for cell in row)]
    header = [""] * lacks_corner(rows[at], sample, options) + rows[at]
    header += [""] * (max(map(len, rows[at:])) - len(header))
    # pandas pads every row to the full width, so short rows under a long header cost memory.
    if len(header) > 20:
        lines_in_file = max(raw.count(b"\n"), raw.count(b"\r"))
        limits.within(lines_in_file * len(header), 4 * limits.CELLS, f"cells in {name}")

    def read(labels: Collection[int], decimal: str) -> pd.DataFrame:
        with _text_errors(name, options, skipped + at + 1):
            stream = open_text()
            for _ in itertools.islice(split(stream, sep), at + 1):
                pass
            columns = range(len(header))
            # Before version 3, pandas' default parser can be off in the last digit.
            exact: Any = {"float_precision": "round_trip"} if pd.__version__ < "3" else {}
            return pd.read_csv(
                stream,
                sep=sep,
                names=list(columns),
                index_col=False,
                dtype=dict.fromkeys(labels, "category"),
                na_values={j: [] if j in labels else [*GAPS, *options.gap_words] for j in columns},  # type: ignore[misc]
                keep_default_na=False,
                decimal=decimal,
                skipinitialspace=True,
                skip_blank_lines=False,
                **exact,
            )

    return Sheet(header, sample, read, skipped + at + 2)


@contextmanager
def _binary_errors(name: str, module: str, extra: str) -> Iterator[None]:
    try:
        importlib.import_module(module)
    except ImportError as error:
        raise BeamError(
            f"Reading {name} needs {module}: pip install {module} (beam's `{extra}` extra)."
        ) from error
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # about styles and extensions, which hold no scores
            yield
    except BeamError:
        raise
    except Exception as error:  # a damaged file can make these readers raise anything
        raise BeamError(f"{name} is not a readable {extra} file: {error}") from error


def _from_excel(raw: bytes, name: str, options: ReadOptions) -> Sheet:
    with _binary_errors(name, "openpyxl", "excel"):
        size = sum(member.file_size for member in zipfile.ZipFile(io.BytesIO(raw)).infolist())
        limits.within(size, limits.FILE_BYTES, f"unpacked bytes in {name}")
        with pd.ExcelFile(io.BytesIO(raw), engine="openpyxl") as book:
            names = [str(sheet) for sheet in book.sheet_names]
            chosen = names[checks.position(options.sheet or 0, names, "sheet")]
            page = book.book[chosen]  # type: ignore[index]
            limits.within((page.max_row or 0) * (page.max_column or 0), limits.CELLS, "cells")
            grid = pd.read_excel(book, chosen, header=None, dtype=object, na_filter=False)
    if options.sheet is None and len(names) > 1:
        others = listed(names[1:], word="or")
        warn([f"The sheet {chosen} was read, not {others}. Choose with {option('sheet')}."])
    skipped = options.skiprows or 0
    at = skipped + find_header(_texts(grid.iloc[skipped:]), options, name)
    body = grid.iloc[at + 1 :]
    header = list(map(cell_text, grid.iloc[at]))
    return Sheet(header, _texts(body), lambda labels, decimal: body, at + 2)


def _from_parquet(raw: bytes, name: str, options: ReadOptions) -> Sheet:
    with _binary_errors(name, "pyarrow", "parquet"):
        from pyarrow import parquet

        shape = parquet.read_metadata(io.BytesIO(raw))
        limits.within(shape.num_rows * shape.num_columns, 4 * limits.CELLS, f"cells in {name}")
        return _from_frame(pd.read_parquet(io.BytesIO(raw)))


def _unzipped(raw: bytes, name: str) -> bytes:
    try:
        with gzip.open(io.BytesIO(raw)) as stream:
            parts = iter(lambda: stream.read(2**24), b"")
            raw = b"".join(itertools.islice(parts, limits.FILE_BYTES // 2**24 + 1))
    except (OSError, EOFError, zlib.error) as error:
        raise BeamError(f"{name} is a damaged gzip file: {error}") from error
    limits.within(len(raw), limits.FILE_BYTES, f"unpacked bytes in {name}", "Split the file.")
    return raw


def open_sheet(source: Any, options: ReadOptions) -> Sheet:
    """Open a path, "-" for standard input, an open file, or a data frame."""
    if (frame := foreign.as_frame(source)) is not None:
        limits.within(frame.shape[1], limits.COLUMNS, "columns")
        return _from_frame(frame)
    path, name = None, "the input"
    if isinstance(source, str) and source == "-":
        source, name = sys.stdin.buffer, "standard input"
    if hasattr(source, "read"):
        raw = source.read(limits.FILE_BYTES + 1)
        limits.within(len(raw), limits.FILE_BYTES, f"bytes in {name}", "Split the file.")
        raw = raw.encode(options.encoding or "utf-8", "replace") if isinstance(raw, str) else raw
    elif isinstance(source, str | os.PathLike):
        path = as_path(source, "source")
        raw, name = read_bytes(path), path.name
    else:
        raise checks.refuse("source", "a path, an open file or a data frame", source)
    origin = Origin(path and path.name, path and path.absolute(), hashlib.sha256(raw).hexdigest())
    suffix = path.suffix.lower() if path else ""
    if suffix in (".xls", ".ods", ".numbers"):
        raise BeamError(f"beam does not read {suffix} files. Save {name} as .xlsx or .csv.")
    if suffix in (".xlsx", ".xlsm"):
        sheet = _from_excel(raw, name, options)
    elif options.sheet is not None:
        raise BeamError(f"{option('sheet')} is for .xlsx files, and {name} is not one.")
    elif suffix in (".parquet", ".pq"):
        sheet = _from_parquet(raw, name, options)
    else:
        sheet = _from_text(_unzipped(raw, name) if raw[:2] == b"\x1f\x8b" else raw, name, options)
    return replace(sheet, origin=origin)
