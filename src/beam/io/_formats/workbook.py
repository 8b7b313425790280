"""xlsx and parquet files, each through its library."""

import importlib
import io
import re
import warnings
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from decimal import Decimal
from typing import Any

import pandas as pd

from beam._core import limits
from beam._core.errors import BeamError, Note, warn
from beam._core.text import listed
from beam.io._formats.sheet import Grid, Sheet, choose_grid, from_frame, from_grid
from beam.io._notation import is_unfinished
from beam.io._options import ReadOptions

# openpyxl's streaming reader reports no merged or hidden cells, nor formulas that lack a value.
_MERGED = re.compile(rb'mergeCell ref="([A-Z]{1,3}\d{1,7}:[A-Z]{1,3}\d{1,7})"')
_HIDDEN = re.compile(rb'<(row|col) [^>]{0,299}hidden="(?:1|true)"')
_UNCOMPUTED = re.compile(
    rb'<c r="(\w{1,10})"(?![^>]{0,99}t="str")[^>]{0,99}>'
    rb"<f[^<]{0,9999}(?:</f>)?(?:<v ?/>|<v></v>)?</c>"
)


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
    except (BeamError, MemoryError):
        raise
    except Exception as error:  # a damaged file can make these readers raise anything
        raise BeamError(f"{name} is not a readable {extra} file: {error}") from error


def _shown(cell: Any) -> Any:
    """A cell's value, as a percentage if it is shown as one. An error such as #DIV/0! is a gap."""
    if cell.value is None or cell.data_type == "e":
        return ""
    if cell.data_type == "n" and "%" in re.sub(r'"[^"]*"|\\.', "", cell.number_format):
        return f"{Decimal(repr(cell.value)).scaleb(2):f}%"
    return cell.value


def _grid(page: Any, xml: bytes) -> Grid:
    from openpyxl.utils import range_boundaries

    page.reset_dimensions()  # Some programs state a wrong size.
    rows, size = [], 0
    for cells in page.iter_rows():
        limits.within(size := size + len(cells) + 1, limits.CELLS, "cells")
        rows.append(list(map(_shown, cells)))
    for found in _MERGED.finditer(xml):
        left, top, right, bottom = range_boundaries(found[1].decode())
        value = (rows[top - 1][left - 1 : left] or [""])[0] if top <= len(rows) else ""
        # pandas merges the labels that repeat down a column. A result holds for all its cells.
        is_result = isinstance(value, int | float) or is_unfinished(str(value))
        if not (is_result and any(x != "" for x in rows[top - 1][: left - 1])):
            right = left
        for row in rows[top - 1 : bottom]:
            limits.within(size := size + right, limits.CELLS, "cells")
            row += [""] * (right - len(row))
            row[left - 1 : right] = [value] * (right - left + 1)
    return Grid(rows, list(range(1, len(rows) + 1)))


def from_excel(raw: bytes, name: str, options: ReadOptions) -> Sheet:
    with _binary_errors(name, "openpyxl", "excel"):
        from openpyxl.reader.excel import ExcelReader

        archive = zipfile.ZipFile(io.BytesIO(raw))
        size = sum(member.file_size for member in archive.infolist())
        limits.within(size, limits.FILE_BYTES, f"unpacked bytes in {name}")
        reader = ExcelReader(io.BytesIO(raw), read_only=True, data_only=True)
        reader.read()
        members = {sheet.name: link.target for sheet, link in reader.parser.find_sheets()}
        pages, xml = {page.title: page for page in reader.wb.worksheets}, b""

        def load(title: str) -> Grid:
            nonlocal xml
            xml = archive.read(members[title])
            return _grid(pages[title], xml)

        shown = sorted(pages, key=lambda title: pages[title].sheet_state != "visible")
        grid, pins = choose_grid(shown if options.sheet is None else list(pages), load, options)
    if hidden := sorted({"rows" if x == b"row" else "columns" for x in _HIDDEN.findall(xml)}):
        text = f"{name} has hidden {listed(hidden)}, which were read like the others."
        warn([Note("hidden_cells", text)])
    if cells := [found[1].decode() for found in _UNCOMPUTED.finditer(xml)]:
        text = (
            f"{name} stores no value for the formula in {listed(cells, 5)}, so beam read a blank. "
            "Open the file in a spreadsheet program and save it again."
        )
        warn([Note("formulas_without_values", text, cells=cells[:100])])
    return from_grid(grid, name, options, pins)


def from_parquet(raw: bytes, name: str) -> Sheet:
    with _binary_errors(name, "pyarrow", "parquet"):
        from pyarrow import parquet

        shape = parquet.read_metadata(io.BytesIO(raw))
        limits.within(shape.num_rows * shape.num_columns, 4 * limits.CELLS, f"cells in {name}")
        # Short of memory, pyarrow can wait for ever for threads that it could not start.
        return from_frame(pd.read_parquet(io.BytesIO(raw), use_threads=False, pre_buffer=False))
