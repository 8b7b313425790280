"""Opening whatever holds a table: a file of any kind, standard input or a data frame."""

import gzip
import importlib
import io
import itertools
import os
import sys
import warnings
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

import pandas as pd

from beam._core import checks, foreign, limits
from beam._core.errors import BeamError, option, warn
from beam._core.files import as_path, read_bytes
from beam._core.text import listed
from beam.io._delimited import from_text
from beam.io._header import find_header
from beam.io._options import ReadOptions
from beam.io._sheet import Sheet, cell_text, from_frame, sample_of, with_index_name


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
    at = skipped + find_header(sample_of(grid.iloc[skipped:]), options, name)
    body = grid.iloc[at + 1 :]
    header = list(map(cell_text, grid.iloc[at]))
    return Sheet(header, sample_of(body), lambda labels, decimal: body, at + 2)


def _from_parquet(raw: bytes, name: str, options: ReadOptions) -> Sheet:
    with _binary_errors(name, "pyarrow", "parquet"):
        from pyarrow import parquet

        shape = parquet.read_metadata(io.BytesIO(raw))
        limits.within(shape.num_rows * shape.num_columns, 4 * limits.CELLS, f"cells in {name}")
        return from_frame(pd.read_parquet(io.BytesIO(raw)))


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
        return from_frame(frame)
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
        sheet = from_text(_unzipped(raw, name) if raw[:2] == b"\x1f\x8b" else raw, name, options)
    return replace(with_index_name(sheet), path=path and path.absolute(), content=raw)
