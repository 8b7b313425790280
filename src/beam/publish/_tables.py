"""The main table of a result, in each format."""

import math
from collections.abc import Callable
from typing import Any, Literal, overload

import numpy as np

from beam._core import checks
from beam._core.errors import BeamError
from beam._core.result import Result
from beam._core.table import Cell, Table
from beam._core.text import number
from beam.analysis._workflow import Workflow
from beam.publish import _escape, _latex
from beam.publish._nouns import Reword, reworded
from beam.publish._workbook import workbook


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


def _markdown(table: Table) -> str:
    def text(cell: Cell) -> str:
        plain = _escape.markdown(cell.text)
        return (f"**{plain}**" if cell.bold else plain) + cell.mark

    header = list(map(_escape.markdown, table.header()))
    rule = ["---:" if right else ":---" for right in table.numeric()]
    rows = [header, rule, *(map(text, row) for row in table.cells())]
    lines = [f"| {' | '.join(row)} |" for row in rows]
    if legend := table.legend():
        lines += ["", _escape.markdown(" ".join([f"{table.title}.", *legend]))]
    return "\n".join(lines) + "\n"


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


def as_result(value: object) -> Result:
    if not isinstance(value, Result):
        raise BeamError(f"This takes a result of beam, not a {type(value).__name__}.")
    return value


def paper_table(result: Result) -> Table:
    """The main table, with what the printout adds to it, such as groups and intervals."""
    main = result.main_table()
    for first in result.tables()[:1]:
        if first.scores or (len(first) == len(main) and set(main.columns) <= set(first.columns)):
            return first
    return main


def report_tables(result: Result) -> list[Table]:
    tables = result.report_tables() if isinstance(result, Workflow) else result.tables()
    return tables or [result.main_table()]


def write_table(result: Result, format: str, reword: Reword = str) -> str | bytes:
    data_table = getattr(result, "csv_table", result.main_table)
    if format == "csv":
        return csv(data_table())
    if format == "xlsx":
        return workbook(data_table(), [reworded(x, reword) for x in report_tables(result)])
    return _FOR_PEOPLE[format](reworded(paper_table(result), reword))


@overload
def table(result: Result, format: Literal["xlsx"]) -> bytes: ...  # type: ignore[overload-overlap]
@overload
def table(result: Result, format: str = "markdown") -> str: ...
def table(result: Result, format: str = "markdown") -> str | bytes:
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
    return write_table(as_result(result), checks.choice(format, FORMATS, "format"))


def view_of(result: Result, name: str) -> Result:
    """The part of a result that a flag such as --pairwise asks for."""
    if not isinstance(part := getattr(result, name, None), Result):
        raise BeamError(f"This result has no part {name} to show.")
    return part
