"""The tables of a result, in each format."""

import io
import math
import re
from collections.abc import Callable, Iterator, Sequence
from typing import Any, Literal, overload

import numpy as np

from beam._core import checks, limits
from beam._core.document import Document
from beam._core.errors import BeamError
from beam._core.nouns import Reword, reworded
from beam._core.result import BaseResult
from beam._core.table import Cell, Table, printable
from beam._core.text import number
from beam.data._wording import capitalised
from beam.publish import _escape, _latex

_MOST_ROWS, _MOST_COLUMNS = 1_048_000, 16_384


def _value(value: Any) -> str | float | None:
    value = value.item() if isinstance(value, np.generic) else value
    if isinstance(value, float) and not math.isfinite(value):
        return None if math.isnan(value) else number(value)
    return value if value is None or isinstance(value, int | float) else printable(str(value))


def _rows(table: Table, for_people: bool) -> Iterator[Sequence[Any]]:
    yield table.header() if for_people else list(table.columns)
    yield from table.data_rows()
    if for_people:
        yield from ([line] for line in ("", table.title, *table.legend()))


def _fill(sheet: Any, table: Table, for_people: bool) -> None:
    from openpyxl.styles import Alignment, Font
    from openpyxl.utils import get_column_letter

    limits.within(len(table), _MOST_ROWS, "rows in a worksheet", "Write a CSV file.")
    limits.within(len(table.columns), _MOST_COLUMNS, "columns in a worksheet", "Write a CSV file.")
    bold, right = {(row + 1, j) for row, j in table.bold()}, table.numeric()
    heavy, flush, widths = Font(bold=True), Alignment("right"), [10] * len(right)
    for i, row in enumerate(_rows(table, for_people)):
        for j, value in enumerate(map(_value, row)):
            cell = sheet.cell(i + 1, j + 1, value)
            if isinstance(value, str):
                cell.data_type = "s"  # also if it starts with an equals sign
                if i <= len(table):
                    widths[j] = max(widths[j], min(len(value) + 2, 50))
                if right[j] and i <= len(table):
                    cell.alignment = flush
            if i == 0 or (i, j) in bold:
                cell.font = heavy
    for j, width in enumerate(widths, 1):
        sheet.column_dimensions[get_column_letter(j)].width = width
    sheet.freeze_panes = "B2"


def workbook(main: Table, others: Sequence[Table]) -> bytes:
    """The first sheet holds the main table as CSV would. The others are laid out for people."""
    try:
        import openpyxl
    except ImportError as error:
        raise BeamError(
            "Writing a workbook needs openpyxl: pip install 'beam-stats[excel]'."
        ) from error
    book = openpyxl.Workbook()
    book.active.title = "Data"
    _fill(book.active, main, for_people=False)
    for table in others:
        name = re.sub(r"[^\w -]", "", re.split(r"[(:]", table.title)[0])[:28].strip()
        _fill(book.create_sheet(name or "Table"), table, for_people=True)
    book.save(buffer := io.BytesIO())
    return buffer.getvalue()


def csv(table: Table) -> str:
    def cell(value: Any) -> str:
        if isinstance(value, str):
            return _escape.spreadsheet(value)
        if isinstance(value, bool | np.bool_):
            return str(value).upper()
        if isinstance(value, float):
            return repr(float(value)) if math.isfinite(value) else number(value)
        return "NA" if value is None else str(value)

    # Semicolons are quoted too, so that a spreadsheet which splits at them finds no formula.
    def quoted(value: Any) -> str:
        text = cell(value)
        plain = not isinstance(value, str) or not set(text) & set(',;"\t\r\n')
        return text if plain else '"' + text.replace('"', '""') + '"'

    rows = [table.columns, *table.data_rows()]
    return "".join(",".join(map(quoted, row)) + "\n" for row in rows)


def _pipes(table: Table) -> str:
    def text(cell: Cell) -> str:
        plain = _escape.markdown(cell.text)
        return (f"**{plain}**" if cell.bold else plain) + cell.mark

    header = list(map(_escape.markdown, table.header()))
    rule = ["---:" if right else ":---" for right in table.numeric()]
    rows = [header, rule, *(map(text, row) for row in table.cells())]
    return "".join(f"| {' | '.join(row)} |\n" for row in rows)


def _markdown(table: Table) -> str:
    legend = _escape.markdown(" ".join([f"{table.title}.", *table.legend()]))
    return _pipes(table) + (f"\n{legend}\n" if table.legend() else "")


def captioned_markdown(table: Table, number: str = "") -> str:
    """With pandoc's caption."""
    caption = " ".join([f"{number}{table.title}.", *table.legend()])
    return f"{_pipes(table)}\n: {_escape.markdown(caption)}"


def markdown_document(document: Document) -> str:
    """The printout, for a document that knitr or Quarto writes."""
    tables = (captioned_markdown(x.head(60)) for x in document.tables or [document.table()])
    paragraphs = (
        " ".join(f"{x.rstrip('.')}." for x in map(capitalised, document.facts)),
        " ".join(document.answer),
    )
    title = f"**{_escape.markdown(document.title)}**"
    return "\n\n".join(
        [title, *map(_escape.paragraph, filter(None, map(_escape.markdown, paragraphs))), *tables]
    )


def _html(table: Table) -> str:
    style = (
        "table { border-collapse: collapse; font-variant-numeric: tabular-nums } "
        "th, td { padding: 0.1em 0.6em } thead, tbody { border-bottom: 1px solid }"
    )
    head = f'<!DOCTYPE html>\n<meta charset="utf-8">\n<style>{style}</style>'
    return f"{head}\n{table.html(len(table))}\n"


_FOR_PEOPLE: dict[str, Callable[[Table], str]] = {
    "markdown": _markdown,
    "latex": lambda table: _latex.captioned(table) if table.scores else _latex.bare(table),
    "html": _html,
}
FORMATS = ("markdown", "csv", "latex", "html", "xlsx")


def as_result(value: object) -> BaseResult:
    if not isinstance(value, BaseResult):
        raise BeamError(f"This takes a result of beam, not a {type(value).__name__}.")
    return value


def write_table(document: Document, format: str, reword: Reword = str) -> str | bytes:
    if format == "csv":
        return csv(document.data())
    if format == "xlsx":
        return workbook(document.data(), [reworded(x, reword) for x in document.details()])
    return _FOR_PEOPLE[format](reworded(document.table(), reword))


@overload
def table(result: BaseResult, format: Literal["xlsx"]) -> bytes: ...  # type: ignore[overload-overlap]
@overload
def table(result: BaseResult, format: str = "markdown") -> str: ...
def table(result: BaseResult, format: str = "markdown") -> str | bytes:
    """Write the main table of a result.

    Markdown, LaTeX and HTML are for people. They have headings and rounded numbers, and they add
    what the printout shows, such as groups and intervals. CSV has the columns of ``to_frame()``
    with every digit. A workbook has that table on its first sheet, and the tables of the report on
    the others.

    Parameters
    ----------
    result : result
        The result of an analysis or of a test. For the pairs of a comparison, pass
        ``comparison.pairwise``.
    format : {"markdown", "csv", "latex", "html", "xlsx"}, default "markdown"
        LaTeX needs the booktabs package and the T1 font encoding, or LuaLaTeX for names outside
        the Latin and Greek alphabets. The table of `results` has a caption, and also needs
        longtable if it has more than 40 rows. A workbook needs openpyxl.

    Returns
    -------
    str or bytes
        The text, or the bytes of the workbook. In CSV, a name that a spreadsheet would take for a
        formula gets an apostrophe before it.

    Examples
    --------
    >>> import beam
    >>> result = beam.rank([[0.9, 60], [0.8, 5], [0.5, 20]], metrics=["ari", "runtime"])
    >>> beam.table(result, "csv").splitlines()[0]
    'rank,tool,composite'
    """
    return write_table(as_result(result).document(), checks.choice(format, FORMATS, "format"))


def view_of(result: BaseResult, name: str) -> BaseResult:
    """The part of a result that a flag such as --pairwise asks for."""
    if not isinstance(part := getattr(result, name, None), BaseResult):
        raise BeamError(f"This result has no part {name} to show.")
    return part
