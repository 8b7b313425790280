"""LaTeX as plain text, and tables whose cells span others. Nothing is expanded or run."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from beam._core import limits


class Span(NamedTuple):
    text: str
    columns: int = 1
    rows: int = 1  # LaTeX counts upwards with a negative number


class SpannedRow(NamedTuple):
    line: int
    cells: list[Span]


def spread_out(rows: Sequence[SpannedRow], placeholders: bool) -> dict[int, list[str]]:
    """The rows by index, with the text of a cell in each place that the cell covers.

    LaTeX has `placeholders` under a tall cell, and HTML has none.
    """
    size = sum(abs(cell.columns * cell.rows) for row in rows for cell in row.cells)
    limits.within(size, limits.MARKUP_BYTES, "cells")
    grid: dict[int, dict[int, str]] = {i: {} for i in range(len(rows))}
    for i, (_, cells) in enumerate(rows):
        if len(cells) == 1 and cells[0].columns > 1 and not grid[i]:
            continue  # a heading or a footnote across the table
        j = 0
        for text, width, height in cells:
            while not placeholders and j in grid[i]:
                j += 1
            covered = range(i, i + height) if height > 0 else range(i + height + 1, i + 1)
            for place in (grid[k] for k in covered if k in grid):
                place |= {n: place.get(n) or text for n in range(j, j + width)}
            j += max(width, 1)
    return {
        i: [cells.get(j, "") for j in range(max(cells) + 1)]
        for i, cells in grid.items()
        if any(cells.values())
    }


_TOKEN = re.compile(r"\\[a-zA-Z]+\*?|\\.|[^\\{}&$~]+|.", re.S)
_COMMENT = re.compile(r"(\\.)|%[^\n]*")
_OPTIONS = re.compile(r"\s*(?:\[[^][]{0,80}\]|\((?:[lr](?:\{[^}]{0,20}\})?){1,2}\))")
_HIDDEN = re.compile(
    r"\\iffalse\b.*?(?:\\else\b(.*?))?(?:\\fi\b|\Z)|\\begin\{comment\}.*?(?:\\end\{comment\}|\Z)",
    re.S,
)
# In siunitx, an exponent after the uncertainty holds for the number too.
_SHARED_EXPONENT = re.compile(r"(\\num\{ *[-+\d.,]+) *((?:\\pm|\+-) *[\d.,]+ *)([eE][-+]?\d+)")
BREAK = "\n"  # a piece of text that stands for the end of a line within a cell
_BRACE = re.compile(r"\\.|[{}]", re.S)
_SPACE = re.compile(r"\s*")
_TABLE = re.compile(r"\\begin\s*\{((?:long)?tblr|longtable|(?:Nice)?[tT]abular)([*xy]?)\}")
_MERGE = re.compile(r"\\multi(column|row)\s*(?:\[\w\])?\s*\{\s*(-?\d{1,4})\s*\}")
_ROW_ENDS = ("\\\\", r"\tabularnewline")

# How many of a command's first arguments say how or where to print, as opposed to what.
_SETTINGS = {
    name: count
    for count, names in enumerate(
        [
            "hline toprule midrule bottomrule addlinespace hdashline bf it em rm sf tt sc bfseries "
            "itshape boldmath tiny scriptsize footnotesize small normalsize large centering "
            "scriptstyle displaystyle left right endhead endfirsthead endfoot endlastfoot relax "
            "raggedright raggedleft makecell shortstack thead xspace arraybackslash",
            "cline cmidrule cdashline hhline Xhline noalign color cellcolor rowcolor textcolor "
            "colorbox phantom hphantom vphantom hspace vspace cite citep citet label caption ref "
            "footnote tnote rotatebox scalebox raisebox parbox href end arrayrulecolor rowfont",
            "multicolumn multirow begin rule fontsize setlength renewcommand",
            "specialrule",
        ]
    )
    for name in names.split()
}
_SYMBOL_NAMES = r"""
    pm:± textpm:± times:× cdot:× dagger:† dag:† ddagger:‡ ddag:‡ ast:* star:* infty:∞ geq:≥ ge:≥
    leq:≤ le:≤ sim:~ uparrow:↑ downarrow:↓ textbackslash:\ textasciitilde:~ textasciicircum:^
    textless:< textgreater:> textbar:| textquotedbl:" textasciigrave:` textquotesingle:'
    textendash:– textemdash:— textminus:- textsuperscript:^ textsubscript:_
"""
_SYMBOLS = dict(pair.split(":") for pair in _SYMBOL_NAMES.split())
_GREEK = "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi omicron pi rho"
_GREEK += " varsigma sigma tau upsilon phi chi psi omega"
for _code, _name in enumerate(_GREEK.split(), ord("α")):
    _SYMBOLS |= {_name: chr(_code), _name.title(): chr(_code).upper()}
_SYMBOLS |= dict.fromkeys(",;: \n", " ") | dict.fromkeys(["\\", "quad", "qquad", "newline"], BREAK)
_SYMBOLS |= {name: name for name in ("sqrt", "log", "ln", "exp", "neg")}
_ACCENTS = {'"': "\u0308", "'": "\u0301", "`": "\u0300", "^": "\u0302", "~": "\u0303"}


def _after_arguments(text: str, at: int, count: int) -> int:
    """Where the text goes on after some arguments in braces, and any optional ones among them."""
    for _ in range(max(count, 1)):
        while found := _OPTIONS.match(text, at):
            at = found.end()
        start = _SPACE.match(text, at).end()  # type: ignore[union-attr]
        if count and text.startswith("{", start):
            depth, at = 0, len(text)
            for brace in _BRACE.finditer(text, start):
                depth += {"{": 1, "}": -1}.get(brace[0], 0)
                if not depth:
                    at = brace.end()
                    break
        elif count and text.startswith("*", start):
            at = start + 1
    return at


def _pieces(text: str) -> Iterator[str]:
    at = 0
    while found := _TOKEN.match(text, at):
        token, at = found[0], found.end()
        name = token[1:].rstrip("*")
        if token[0] != "\\":
            yield {"{": "", "}": "", "$": "", "~": " "}.get(token, token)
        elif name in _SETTINGS:
            at = _after_arguments(text, at, _SETTINGS[name])
        elif name in _ACCENTS and (letter := re.match(r"\{(\w)\}|(\w)", text[at : at + 3])):
            at += letter.end()
            yield unicodedata.normalize("NFC", (letter[1] or letter[2]) + _ACCENTS[name])
        elif name in _SYMBOLS or not name.isalpha():
            yield _SYMBOLS.get(name, "" if name in "!()" else name)
        elif not re.match(r" ?\{[^}]", text[at : at + 3]):
            yield name  # a macro such as \ours is a name, and one such as \best{0.9} a style


def joined(pieces: Iterable[str]) -> str:
    """The text of a cell from the pieces between its markup, which never fuses two numbers."""
    parts = [""]
    for piece in filter(None, pieces):
        fuses = parts[-1].rstrip()[-1:].isdigit() and re.match(r"\s*[.,]?\d", piece)
        parts += [" | ", piece] if fuses else [piece]
        if piece == BREAK:
            parts[-2:] = [parts[-2] + " "]
    return " ".join("".join(parts).split())


def latex_text(text: str) -> str:
    """What LaTeX would print."""
    text = _SHARED_EXPONENT.sub(r"\1\3\2\3", text.replace(r"\hspace{0pt}", ""))
    return joined(_pieces(text))


def _cell(source: str) -> Span:
    spans = {kind: int(count) for kind, count in _MERGE.findall(source)}
    return Span(latex_text(source), spans.get("column", 1), spans.get("row", 1))


def _rows(text: str, at: int, line: int) -> tuple[list[SpannedRow], int]:
    """The rows of the table whose body starts at `at` on `line`, and where that table ends."""
    rows: list[SpannedRow] = []
    cells, depth, start, counted = [], 0, at, at
    while True:
        found = _TOKEN.match(text, at)
        token, at = (found[0], found.end()) if found else (r"\end", at)
        depth += (token in ("{", r"\begin")) - (token in ("}", r"\end"))
        last = not found or depth < 0
        if last or (not depth and token in ("&", *_ROW_ENDS)):
            cells.append(_cell(text[start : found.start() if found else at]))
            if token != "&":
                line, counted = line + text.count("\n", counted, at), at
                rows.append(SpannedRow(line, cells))
                cells = []
                if spacing := re.match(r"\*?\[[-\d.]+ ?[a-z]{2}\]|\*", text[at : at + 20]):
                    at += spacing.end()
            start = at
        if last:
            return rows, at


def latex_tables(source: str) -> list[list[SpannedRow]]:
    """Each table of a document or, if it has none, the rows that were copied out of one."""
    text, tables, at, line = _COMMENT.sub(r"\1", source), [], 0, 1
    text = _HIDDEN.sub(
        lambda x: (shown := x[1] or "").rjust(
            x[0].count("\n") - shown.count("\n") + len(shown), "\n"
        ),
        text,
    )
    while found := _TABLE.search(text, at):
        start = _after_arguments(text, found.end(), 2 if found[2] else 1)
        rows, end = _rows(text, start, line + text.count("\n", at, start))
        tables.append(rows)
        line, at = line + text.count("\n", at, end), end
    return tables or ([_rows(text, 0, 1)[0]] if "&" in text else [])
