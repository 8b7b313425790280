"""Tables in Markdown, LaTeX and HTML, which people copy out of papers and repositories."""

import re
from html.parser import HTMLParser
from typing import Any

from beam._core import limits
from beam._core.errors import BeamError, Fact, warn
from beam._core.text import listed
from beam.io._formats.sheet import Grid, Sheet, choose_grid, from_grid
from beam.io._latex import BREAK, Span, SpannedRow, joined, latex_tables, latex_text, spread_out
from beam.io._notation import is_number
from beam.io._options import ReadOptions

_UNSEEN = ("annotation", "annotation-xml", "script", "style")


def _inline_text(token: Any) -> str:
    marks = {"<sup>": "^", "<sub>": "_"}
    text = joined(
        marks.get(part.content, BREAK) if part.type == "html_inline" else part.content
        for part in token.children
    )
    is_math = re.search(r"(?<!\\)\$.*\$", token.content)
    return latex_text(text) if is_math else text


def _markdown(text: str, name: str) -> list[Grid]:
    from markdown_it import MarkdownIt

    shown = re.sub(r"(?s)<!--.*?(?:-->|\Z)", lambda x: "\n" * x[0].count("\n"), text)
    lines, grids, inside = re.split(r"\r\n?|\n", shown), [], False
    for token in MarkdownIt("commonmark").enable("table").parse(text):
        inside = token.type == "table_open" or (inside and token.type != "table_close")
        if token.type == "table_open":
            grids.append(Grid([], []))
        elif token.type == "tr_open" and token.map:
            grids[-1].rows.append([])
            grids[-1].numbers.append(token.map[0] + 1)
        elif inside and token.type == "inline":
            grids[-1].rows[-1].append(_inline_text(token))
    # Markdown drops the cells that have no heading, and ends a table at an empty line.
    width = {number: len(grid.rows[0]) for grid in grids for number in grid.numbers}
    for number, line in enumerate(lines if grids else (), 1):
        cells = re.split(r"(?<!\\)\|", line.lstrip(" \t>").removeprefix("|"))
        if number in width and "".join(cells[width[number] :]).strip():
            raise BeamError(f"Row {number} of {name} has more cells than its header.")
        if number not in width and len(cells) > 1 and any(map(is_number, cells)):
            raise BeamError(
                f"Row {number} of {name} holds scores, but is not part of a table. Remove any "
                "empty line above it."
            )
    return grids


# The rows with which `beam.results` ends its table.
_SUMMARIES = re.compile(r"(Mean rank|Adjusted mean rank)\nWins(\nFailures)?")


class _Html(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.tables: list[list[SpannedRow]] = []
        self.cells: list[Span] = []
        self.in_cell = False
        self.unseen = False  # whether the text is in an element that a browser does not show

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if tag == "table":
            self.tables.append([])
        elif tag == "tr" and self.tables:
            self.cells, self.in_cell = [], False
            self.tables[-1].append(SpannedRow(self.getpos()[0], self.cells))
        elif tag in ("td", "th"):
            spans = ((dict(attrs).get(key) or "")[:5] for key in ("colspan", "rowspan"))
            self.cells.append(Span("", *(max(int(x), 1) if x.isdecimal() else 1 for x in spans)))
            self.in_cell = True
        else:
            self.unseen |= tag in _UNSEEN
            self.handle_data({"sup": "^", "sub": "_", "br": BREAK}.get(tag, ""))

    def handle_endtag(self, tag: str) -> None:
        self.unseen &= tag not in _UNSEEN
        self.in_cell = self.in_cell and tag not in ("td", "th", "tr", "table")

    def handle_data(self, data: str) -> None:
        if self.in_cell and not self.unseen and len(text := self.cells[-1].text) < 10_000:
            end = " " if (text + data)[-1:].isspace() else ""
            self.cells[-1] = self.cells[-1]._replace(text=joined([text, data]) + end)


def _spanned(text: str, kind: str) -> list[Grid]:
    if kind == "LaTeX":
        tables = latex_tables(text)
    else:
        (parser := _Html()).feed(text.replace("<![", "<!"))  # The parser fails on a stray "<![".
        tables = parser.tables
    grids = []
    for table in tables:
        rows = spread_out(table, placeholders=kind == "LaTeX")
        # A table that breaks across pages repeats its header.
        first = next(iter(rows), 0)
        rows = {i: row for i, row in rows.items() if i == first or row != rows[first]}
        grids.append(Grid(list(rows.values()), [table[i].line for i in rows]))
    return [grid for grid in grids if grid.rows]


def _side_by_side(grids: list[Grid]) -> list[Grid]:
    """A table that was cut to fit the page has the same rows and other columns in each part."""
    names = [name for grid in grids for name in grid.rows[0][1:]]
    firsts = {tuple(row[0] for row in grid.rows) for grid in grids}
    even = all(len(row) == len(grid.rows[0]) for grid in grids for row in grid.rows)
    if len(grids) < 2 or len(firsts) > 1 or len(set(names)) < len(names) or not even:
        return grids
    text = f"{len(grids)} tables with the same rows and different columns were read as one."
    warn([Fact("tables_joined", text, n_tables=len(grids))])
    parts = zip(*(grid.rows for grid in grids), strict=True)
    rows = [[part[0][0], *(cell for row in part for cell in row[1:])] for part in parts]
    return [Grid(rows, grids[0].numbers)]


def _without_summaries(grid: Grid) -> Grid:
    for count in (2, 3):
        below, beside = [row[0] for row in grid.rows[-count:]], grid.rows[0][-count:]
        for names in (below, beside):
            if _SUMMARIES.fullmatch("\n".join(names)):
                text = f"{listed(map(repr, names))} summarise the table, and were left out."
                warn([Fact("summaries_left_out", text, names=names)])
                end = len(grid.rows[0]) - count
                rows = grid.rows[:-count] if names is below else [row[:end] for row in grid.rows]
                return Grid(rows, grid.numbers)
    return grid


def from_markup(text: str, kind: str, name: str, options: ReadOptions) -> Sheet | None:
    """The table of a document, or None if it has none."""
    limits.within(len(text), limits.MARKUP_BYTES, f"characters in {name}", "Save it as CSV.")
    grids = _markdown(text, name) if kind == "Markdown" else _spanned(text, kind)
    if options.sheet is None:
        grids = _side_by_side(grids)
    if not grids:
        return None
    tables = {f"table {i}": grid for i, grid in enumerate(grids, 1)}
    grid, pins = choose_grid(list(tables), tables.__getitem__, options)
    return from_grid(_without_summaries(grid), name, options, pins)
