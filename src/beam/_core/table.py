"""A table of results, and its text and HTML."""

import functools
import html
import math
import operator
import re
import string
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np

from beam._core.text import number

HEADINGS = {
    "across_datasets": "Summary over datasets",
    "adjusted_rank_sum": "Adjusted rank sum",
    "aliases": "Aliases",
    "always_ahead_of": "Always ahead of",
    "always_behind": "Always behind",
    "axis": "Axis",
    "best_case": "Best case",
    "best_rank": "Best rank",
    "better": "Better",
    "composite": "Composite",
    "count": "Count",
    "coverage": "Coverage",
    "dataset": "Dataset",
    "difference": "Difference",
    "difficulty": "Difficulty",
    "effect_size": "Effect size",
    "estimate": "Estimate",
    "family_a": "Family A",
    "family_b": "Family B",
    "finished": "Finished",
    "first": "First",
    "first_in_smaa": "First under random weights",
    "gap_difficulty": "Difficulty of the gaps",
    "group": "Group",
    "groups": "Groups",
    "id": "Name",
    "influence": "Influence",
    "kendall_w": "Kendall's W",
    "kept": "Kept",
    "losses": "Losses",
    "lower": "Lower",
    "mean_rank": "Mean rank",
    "method": "Method",
    "metric": "Metric",
    "n_datasets": "Datasets",
    "n_gaps": "Gaps",
    "n_metrics": "Metrics",
    "n_tools": "Tools",
    "name": "Name",
    "normalization": "Normalization",
    "p_unadjusted": "Unadjusted p",
    "p_value": "p-value",
    "polarity": "Direction",
    "position_from": "Position from",
    "position_to": "Position to",
    "range": "Range",
    "rank": "Rank",
    "rank_difference": "Lead in ranks",
    "rank_lower": "Lead from",
    "rank_upper": "Lead to",
    "replicate": "Replicate",
    "rho": "Rho",
    "score": "Score",
    "share": "Share",
    "share_first": "Share first",
    "significant": "Significant",
    "spread": "Spread",
    "stability_first": "First in resamples",
    "standard_error": "Standard error",
    "statistic": "Statistic",
    "status": "Status",
    "test": "Test",
    "ties": "Ties",
    "tool": "Tool",
    "tool_a": "Tool A",
    "tool_b": "Tool B",
    "top_3": "In the top 3",
    "upper": "Upper",
    "weight": "Weight",
    "wins": "Wins",
    "worst_case": "Worst case",
    "worst_rank": "Worst rank",
}


def verbatim(names: Iterable[str]) -> dict[str, str]:
    """The headings of columns that the user named, which are shown as they are."""
    return {name: name for name in names}


_PRINTED_ROWS = 60
# A value near 0 in one of these columns needs no more decimals than the others.
_EFFECTS = ("estimate", "difference", "lower", "upper", "effect_size", "rank_lower", "rank_upper")
# The columns of each set are read side by side, and get the same decimals.
_SIDE_BY_SIDE = (
    {"estimate", "difference", "lower", "upper"},
    {"rank_difference", "rank_lower", "rank_upper"},
    {"best_case", "worst_case"},
)


def printable(text: str) -> str:
    """The text on one line, without terminal colour codes and other control characters."""
    text = re.sub(r"\x1b\[[0-?]*[ -/]*[@-~]", "", text)
    return re.sub(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]", " ", text)


_MOST_DECIMALS = 7


def fixed(value: float, decimals: int) -> str:
    """The number to these decimals, or in scientific notation if that is far shorter."""
    if not math.isfinite(value):
        return number(value)
    if value and (abs(value) >= 1e12 or (decimals > _MOST_DECIMALS and abs(value) < 1e-4)):
        return f"{value:.2e}"
    return f"{round(value, decimals) + 0.0:.{decimals}f}"


class Score(NamedTuple):
    """A cell of a table of scores. Each format writes it in its own way."""

    value: float = math.nan
    decimals: int | None = None  # None for every digit
    spread: float = math.nan  # shown after ±
    word: str = ""  # shown in place of a number
    mark: str = ""  # a remark in parentheses
    bold: bool = False

    def text(self) -> str:
        """The cell without its mark."""
        if self.word:
            return self.word
        if self.decimals is None:
            return repr(self.value) if math.isfinite(self.value) else number(self.value)
        shown = [self.value] if math.isnan(self.spread) else [self.value, self.spread]
        return " ± ".join(fixed(x, self.decimals) for x in shown)

    def datum(self) -> str | float:
        """The cell for programs: a number if it is nothing more."""
        if self.word or self.mark or not math.isnan(self.spread):
            return self.text() + self.mark
        return self.value if self.decimals is None else round(self.value, self.decimals) + 0.0


class Cell(NamedTuple):
    """A cell of any table, laid out for people."""

    text: str
    mark: str = ""  # a remark in parentheses, which is raised where that can be done
    bold: bool = False
    padding: str = ""  # characters whose width, left blank, aligns the decimal points
    mark_padding: str = ""  # likewise, in the size of a mark


@dataclass(frozen=True)
class Table:
    """Named columns of equal length, ready for any output format.

    Programs see the names of the columns: in data frames, JSON and CSV. People see their headings,
    which come from `headings`, or else from the shared `HEADINGS`, or else are the names.
    """

    title: str
    columns: Mapping[str, Any]
    headings: Mapping[str, str] = field(default_factory=dict)
    scores: bool = False  # whether the columns after the first hold a `Score` each
    n_summaries: int = 0  # how many of the last rows sum up the others
    notes: tuple[str, ...] = ()  # the legend
    stands_alone: bool = False  # whether the title names the metric, as that of a result does

    def __len__(self) -> int:
        return len(next(iter(self.columns.values())))

    def take(self, rows: Any) -> "Table":
        """The table with these rows, in this order."""
        index = np.asarray(rows, np.intp)
        columns = {
            name: values[index] if isinstance(values, np.ndarray) else [values[i] for i in index]
            for name, values in self.columns.items()
        }
        return replace(self, columns=columns)

    def pick(self, columns: Sequence[int]) -> "Table":
        """The table with these columns."""
        names = list(self.columns)
        return replace(self, columns={names[j]: self.columns[names[j]] for j in columns})

    def head(self, most: int) -> "Table":
        """The first rows and the summaries, with a note on the rows that are left out."""
        body = len(self) - self.n_summaries
        if body <= most:
            return self
        rest = f"... and {body - most:,} more rows, in the full table and the JSON output"
        return replace(
            self.take([*range(most), *range(body, len(self))]), notes=(rest, *self.notes)
        )

    def header(self) -> list[str]:
        """The heading of each column."""
        return [self.headings.get(name, HEADINGS.get(name, name)) for name in self.columns]

    def records(self) -> list[dict[str, Any]]:
        rows = zip(*self.columns.values(), strict=True)
        return [dict(zip(self.columns, row, strict=True)) for row in rows]

    def data_rows(self) -> Iterator[Sequence[Any]]:
        """The rows for programs. A score that has no mark is a number."""
        for row in zip(*self.columns.values(), strict=True):
            yield [x.datum() if isinstance(x, Score) else x for x in row] if self.scores else row

    def numeric(self) -> list[bool]:
        """For each column, whether it is aligned to the right."""
        return [
            (self.scores and j > 0) or not (len(v) and isinstance(v[0], str | bool | np.bool_))
            for j, v in enumerate(self.columns.values())
        ]

    def cells(self) -> list[Sequence[Cell]]:
        """The rows, rounded for reading."""
        columns = [
            _aligned(values)
            if self.scores and j
            else list(map(Cell, _column_text(name, self.columns)))
            for j, (name, values) in enumerate(self.columns.items())
        ]
        return list(zip(*columns, strict=True))

    def bold(self) -> set[tuple[int, int]]:
        """The row and the column of each best score."""
        columns = enumerate(self.columns.values() if self.scores else ())
        return {
            (i, j)
            for j, column in columns
            for i, x in enumerate(column)
            if isinstance(x, Score) and x.bold
        }

    def legend(self, emphasis: str = "Bold") -> list[str]:
        """The notes, after one that explains how the format marks the best scores."""
        return [f"{emphasis} marks the best.", *self.notes] if self.bold() else [*self.notes]

    def text(self, most: int = _PRINTED_ROWS) -> str:
        """rich's own tables would strip the padding that aligns the decimal points."""
        from rich.cells import cell_len

        def plain(cell: Cell) -> str:
            blank = " " * len(cell.padding + cell.mark_padding)
            return f"{'*' if cell.bold else ''}{cell.text}{cell.mark}{blank}"

        shown = self.head(most)
        rows = [self.header(), *(list(map(plain, row)) for row in shown.cells())]
        widths = [max(map(cell_len, column)) for column in zip(*rows, strict=True)]
        lines, numeric = [], self.numeric()
        for row in rows:
            padded = (
                " " * (width - cell_len(cell)) + cell
                if right
                else cell + " " * (width - cell_len(cell))
                for cell, width, right in zip(row, widths, numeric, strict=True)
            )
            lines.append("  ".join(padded).rstrip())
        return "\n".join([*lines, *shown.legend("A star")])

    def html(self, most: int = _PRINTED_ROWS) -> str:
        shown, numeric = self.head(most), self.numeric()

        def part(name: str, rows: Sequence[Sequence[Cell]], tag: str = "td") -> str:
            lines = ("".join(map(_html_cell, row, numeric, [tag] * len(row))) for row in rows)
            return f"<{name}>" + "\n".join(f"<tr>{line}</tr>" for line in lines) + f"</{name}>"

        rows, body = shown.cells(), len(shown) - self.n_summaries
        legend = html.escape(" ".join(shown.legend()))
        return (
            f"<table><caption><span>{html.escape(self.title)}</span></caption>"
            + part("thead", [list(map(Cell, self.header()))], "th")
            + part("tbody", rows[:body])
            + (part("tfoot", rows[body:]) if self.n_summaries else "")
            + "</table>"
            + (f"<p>{legend}</p>" if legend else "")
        )


@functools.lru_cache(256)
def _blank(text: str) -> str:
    """Spaces of about the same width: those that are as wide as a digit, and as a point."""
    return re.sub(r"[.,()]", "\u2008", re.sub(r"[\w±]", "\u2007", text))


def _html_cell(cell: Cell, right: bool, tag: str) -> str:
    text = html.escape(printable(cell.text))
    if cell.bold:
        text = f"<b>{text}</b>"
    if cell.mark:
        text += f"<sup>{html.escape(cell.mark)}</sup>"
    if cell.mark_padding:
        text += f"<small>{_blank(cell.mark_padding)}</small>"
    style = "text-align:right;white-space:pre" if right else "text-align:left"
    return f'<{tag} style="{style}">{text}{_blank(cell.padding)}</{tag}>'


def _aligned(scores: Sequence[Score]) -> list[Cell]:
    """The cells of a column of scores, padded so that their first decimal points line up."""
    texts = [score.text() for score in scores]
    # The characters that follow the whole part of each number. All digits have one width.
    tails = {
        i: re.sub("[^ .±]", "0", texts[i].lstrip("-").lstrip(string.digits))
        for i, score in enumerate(scores)
        if not score.word and math.isfinite(score.value)
    }
    shapes = {tail: Counter(tail) for tail in dict.fromkeys(tails.values())}
    widest = functools.reduce(operator.or_, shapes.values(), Counter[str]())
    blanks = {tail: "".join((widest - shape).elements()) for tail, shape in shapes.items()}
    paddings = {i: blanks[tail] for i, tail in tails.items()}
    usual = "".join(padding for padding, _ in Counter(paddings.values()).most_common(1))
    longest = max((scores[i].mark for i in tails), key=len, default="")
    return [
        Cell(text, score.mark, score.bold, paddings.get(i, usual), longest[len(score.mark) :])
        for i, (score, text) in enumerate(zip(scores, texts, strict=True))
    ]


def _column_text(name: str, columns: Mapping[str, Any]) -> list[str]:
    """Floats of one magnitude get the same decimals; the others four significant digits."""
    names = next((x & columns.keys() for x in _SIDE_BY_SIDE if name in x), {name})
    values = (value for each in names for value in columns[each])
    sizes = [abs(v) for v in values if isinstance(v, float) and math.isfinite(v) and v]
    decimals = None
    if name in _EFFECTS and sizes and np.median(sizes) >= 0.005:
        sizes = [max(size, 1e-3) for size in sizes]
    if sizes and 1e-3 <= min(sizes) <= max(sizes) < 1e3:
        halves = all(2 * size == int(2 * size) for size in sizes)
        whole = all(size == int(size) for size in sizes)
        decimals = (
            0 if whole else 1 if halves else 4 if max(sizes) <= 1 else 3 if max(sizes) < 10 else 2
        )

    def text(value: Any) -> str:
        if isinstance(value, bool | np.bool_):
            return "yes" if value else "no"
        if isinstance(value, float) and math.isinf(value) and name in _EFFECTS:
            return "unbounded"
        if isinstance(value, float):
            fixed = decimals is not None and math.isfinite(value)
            return f"{value + 0.0:.{decimals}f}" if fixed else number(value)
        return "NA" if value is None else str(value)

    return list(map(text, columns[name]))
