"""Tables in LaTeX, with the rules of booktabs, and figures."""

import re
import textwrap
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import Literal

from beam._core.errors import BeamError
from beam._core.table import Cell, Table
from beam.publish._escape import latex

_LONGEST_FLOAT = 40  # rows
# Widths are counted in digits of \footnotesize, which are half an em or 4.25 points wide.
_LINE, _PAPER_LINE = 108, 115  # across 6.5 inches, and across the 6.9 inches of main.tex
_GAP = 1.45  # between two columns
_WIDEST_NAME = 26


def _cell(cell: Cell) -> str:
    text = latex(cell.text)
    if cell.text[:1] == "-" and cell.text[1:2].isdigit():
        text = "$-$" + text[1:]
    if cell.bold:
        text = rf"\textbf{{{text}}}"
    if cell.mark:
        text += rf"\textsuperscript{{{cell.mark}}}"
    blank = latex(cell.padding).replace(" ", "~")
    if cell.mark_padding:
        blank += rf"\textsuperscript{{{cell.mark_padding}}}"
    return text + (rf"\hphantom{{{blank}}}" if blank else "")


def _folded(name: str) -> str:
    """A long name in a box, where it may break between its words or after 16 letters."""
    pieces = re.findall(r"(?:[^\W_](?:(?!(?<=[a-z])[A-Z])[^\W_]){0,15}|[\W_])[\W_]*", name)
    text = r"\hspace{0pt}".join(map(latex, pieces))
    return rf"\parbox[t]{{{0.53 * _WIDEST_NAME:.1f}em}}{{\raggedright {text}\vspace{{2pt}}}}"


def _line(cells: Sequence[str]) -> str:
    return " & ".join(cells) + r" \\"


@lru_cache(1 << 14)
def _width(text: str) -> float:
    """The rough width of a text."""
    narrow = sum(c in " .,()iljftr" for c in text)
    wide = sum(c.isupper() or c in "mw±_-" for c in text)
    return 1.02 * len(text) - 0.38 * narrow + 0.5 * wide


class _Layout:
    """The lines of a table, for any choice of its columns."""

    def __init__(
        self, table: Table, headings: Literal["plain", "stacked", "upright"], line: float = _LINE
    ) -> None:
        self.table, self.rows, self.line = table, table.cells(), line
        self.sides = ["r" if right else "l" for right in table.numeric()]
        self.widths = [
            max(_width(c.text + c.padding) + 0.8 * _width(c.mark + c.mark_padding) for c in cells)
            for cells in zip([Cell("")] * len(self.sides), *self.rows, strict=True)
        ]
        self.header_lines = 1.0
        self.headings = [self._heading(j, x, headings) for j, x in enumerate(table.header())]
        # Long names are folded only if the table would not fit otherwise.
        crowded = sum(self.widths) + _GAP * len(self.widths) > line
        self.folded = [
            crowded and side == "l" and width > _WIDEST_NAME
            for side, width in zip(self.sides, self.widths, strict=True)
        ]
        self.widths = [
            _GAP + (_WIDEST_NAME + 1 if folded else width)
            for folded, width in zip(self.folded, self.widths, strict=True)
        ]

    def _heading(self, j: int, heading: str, style: str) -> str:
        """The heading of column j, which is widened to hold it."""
        if style == "upright" and j:
            self.widths[j] = max(self.widths[j], 2)
            self.header_lines = max(self.header_lines, _width(heading) / 2.2)
            return rf"\multicolumn{{1}}{{c}}{{\rotatebox{{90}}{{{latex(heading)}}}}}"
        room = max(int(self.widths[j]), 12) if style == "stacked" else 1000
        lines = textwrap.wrap(heading, room, break_long_words=False, break_on_hyphens=False)
        text = r"\\".join(map(latex, lines))
        if self.table.scores and j and _width(heading) < self.widths[j]:
            return rf"\multicolumn{{1}}{{c}}{{{text}}}"
        self.widths[j] = max([self.widths[j], *map(_width, lines)])
        return rf"\shortstack[{self.sides[j]}]{{{text}}}" if lines[1:] else text

    def _split(self, limit: float) -> list[list[int]]:
        parts, used = [[0]], self.widths[0]
        for j, width in enumerate(self.widths[1:], 1):
            if parts[-1][1:] and used + width > limit:
                parts, used = [*parts, [0]], self.widths[0]
            parts[-1].append(j)
            used += width
        return parts

    def panels(self) -> list[list[int]]:
        """The fewest sets of columns that each fit a page, as equally wide as possible."""
        parts, limit = self._split(self.line), self.line
        while limit > 0 and len(narrower := self._split(limit := limit - 2)) == len(parts):
            parts = narrower
        return parts

    def is_long(self) -> bool:
        folds = sum(_width(row[0].text) // _WIDEST_NAME for row in self.rows if self.folded[0])
        return len(self.rows) + folds + self.header_lines > _LONGEST_FLOAT + 1

    def spec(self, columns: Sequence[int]) -> str:
        return "".join(self.sides[j] for j in columns)

    def head(self, columns: Sequence[int]) -> list[str]:
        return [r"\toprule", _line([self.headings[j] for j in columns]), r"\midrule"]

    def body(self, columns: Sequence[int]) -> Iterator[str]:
        def text(cell: Cell, j: int) -> str:
            folds = self.folded[j] and _width(cell.text) > _WIDEST_NAME
            return _folded(cell.text) if folds else _cell(cell)

        for i, row in enumerate(self.rows):
            if i == len(self.rows) - self.table.n_summaries:
                yield r"\midrule"
            yield _line([text(row[j], j) for j in columns])

    def tabular(self, columns: Sequence[int]) -> list[str]:
        opening = rf"\begin{{tabular}}{{{self.spec(columns)}}}"
        return [opening, *self.head(columns), *self.body(columns), r"\bottomrule", r"\end{tabular}"]

    def longtable(self, columns: Sequence[int], caption: str) -> list[str]:
        head = self.head(columns)
        return [
            rf"\setlength{{\LTcapwidth}}{{\linewidth}}\begin{{longtable}}{{{self.spec(columns)}}}",
            caption + r" \\",
            *(*head, r"\endfirsthead", *head, r"\endhead", r"\bottomrule", r"\endfoot"),
            *self.body(columns),
            r"\end{longtable}",
        ]


def page_panels(table: Table) -> list[list[int]]:
    """Sets of columns that each fit across a page. The first column is in all of them."""
    return _Layout(table, "plain" if table.scores else "stacked", 110).panels()


def bare(table: Table) -> str:
    """One tabular environment, for the author's own float."""
    comments = [f"% {latex(text)}" for text in (table.title, *table.legend())]
    lines = _Layout(table, "plain", float("inf")).tabular(range(len(table.columns)))
    return "\n".join([*comments, *lines, ""])


def _environments(layout: _Layout, label: str, placement: str) -> Iterator[str]:
    table, panels = layout.table, layout.panels()
    roomy = sum(layout.widths) + 1.5 * len(layout.widths) < 0.88 * layout.line
    size = r"\small" if roomy else r"\footnotesize\setlength{\tabcolsep}{3pt}"
    for n, columns in enumerate(panels):
        part = f", part {n + 1} of {len(panels)}" if panels[1:] else ""
        text = " ".join([f"{table.title}{part}.", *(table.legend() if n == 0 else ())])
        caption = rf"\caption{{{latex(text)}}}" + (rf"\label{{{label}}}" if label and not n else "")
        if n:
            yield r"\addtocounter{table}{-1}"
        if layout.is_long():
            yield from (rf"\begingroup{size}", *layout.longtable(columns, caption), r"\endgroup")
        else:
            yield from (rf"\begin{{table}}[{placement}]", r"\centering", caption, size)
            yield from (*layout.tabular(columns), r"\end{table}")


def captioned(table: Table) -> str:
    """The table with its caption. It breaks across pages if it is long, and is split if wide."""
    layout = _Layout(table, "plain" if table.scores else "stacked")
    needs = f"% This needs booktabs{' and longtable' if layout.is_long() else ''}."
    return "\n".join([needs, *_environments(layout, "", "!htbp"), ""])


def in_section(table: Table, label: str) -> str:
    """The same for the results section, in which names stand upright if that saves a part."""
    layout = _Layout(table, "plain" if table.scores else "stacked", _PAPER_LINE)
    if table.scores and len(layout.panels()) > 1:
        layout = min(layout, _Layout(table, "upright", _PAPER_LINE), key=lambda x: len(x.panels()))
    return "\n".join(_environments(layout, label, "H"))


def figure(path: str, caption: str, label: str) -> str:
    if re.search(r"[\\{}%#]", path):
        raise BeamError(f"LaTeX cannot include {path}. Name it without \\, {{, }}, % or #.")
    fitted = r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}"
    lines = [
        r"\begin{figure}[H]",
        r"\centering",
        rf"{fitted}{{\includegraphics{{{path}}}}}",
        rf"\caption{{{latex(caption)}}}\label{{{label}}}",
        r"\end{figure}",
    ]
    return "\n".join(lines)
