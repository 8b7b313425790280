"""The numbers of a paper: their names, the digits that their uncertainty allows, and two tables."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from beam._core.table import Score, Table, fixed, verbatim
from beam._core.text import listed
from beam._core.types import Floats
from beam.analysis._compare.result import Comparison
from beam.analysis._leaderboard.result import Leaderboard
from beam.data._labels import indices_of
from beam.data._wording import capitalised

_MOST_TOOLS, _MOST_RIVALS = 45, 15  # rows of the two tables


def _signed(text: str) -> str:
    return "−" + text[1:] if text.startswith("-") else text


def _decimals(estimate: float, half_width: float) -> int:
    """The half width gets one or two digits. Without one, the estimate gets three."""
    size = half_width / 5 if 0 < half_width < math.inf else abs(estimate) / 100
    if half_width < 10 * abs(estimate):  # One that is not lost in its interval keeps two digits.
        size = min(size, abs(estimate) / 10) or size
    return max(-math.floor(math.log10(size)), 0) if 0 < size < math.inf else 0


def with_intervals(
    table: Floats,
    unit: str = "",
    opening: str = "",
    apart: Sequence[Sequence[int]] = (),
    fewest: int = 0,
) -> list[str]:
    """'0.79 (0.70 to 0.87)' for each column of estimates, lower ends and upper ends.

    All have the same decimals, unless the intervals differ widely in width. One more is added if
    the columns of a set in `apart` would look equal.
    """
    own = [_decimals(x, (high - low) / 2) for x, low, high in table.T.tolist()]
    bounded = [n for n, ends in zip(own, table.T, strict=True) if np.isfinite(ends).all()] or own
    if own and max(bounded) - min(bounded) <= 1:
        own = [int(np.median(bounded) + 0.5)] * len(own)
    if any(
        len({fixed(x, max(own)) for x in table[0, pair]}) < len(set(table[0, pair]))
        for pair in apart
    ):
        own = [n + 1 for n in own]

    def text(values: Floats, decimals: int) -> str:
        estimate, lower, upper = (_signed(fixed(x, decimals)) for x in values.tolist())
        if not np.isfinite(values).all():
            return estimate + unit if np.isfinite(values[0]) else "–"
        return f"{estimate}{unit} ({opening}{lower} to {upper})"

    return [
        text(values, max(decimals, fewest)) for values, decimals in zip(table.T, own, strict=True)
    ]


@dataclass(frozen=True)
class Quantity:
    """A leaderboard in words for people."""

    board: Leaderboard

    @property
    def label(self) -> str:
        return self.board.prepared.metric.label

    @property
    def in_percent(self) -> bool:
        binary = self.board.prepared.metric.is_binary and self.board.uses_numbers
        return binary or self.board.statistic in ("win_rate", "solved")

    @property
    def name(self) -> str:
        return self.board.name

    def estimates(self) -> dict[str, str]:
        """Each tool's estimate alone, with the decimals that suit most of them."""
        board, factor = self.board, 100 if self.in_percent else 1
        values = (factor * board.estimates).tolist()
        own = list(map(_decimals, values, factor * (board.upper - board.lower) / 2))
        if board.statistic != "geometric_mean":  # Those span orders of magnitude.
            own = [int(np.median(own) + 0.5)] * len(own)
        texts = (_signed(text) + "%" * self.in_percent for text in map(fixed, values, own))
        return dict(zip(board.tool_names, texts, strict=True))

    def values(self, opening: str = "") -> dict[str, str]:
        """Each tool's estimate and interval."""
        board, factor = self.board, 100 if self.in_percent else 1
        table = factor * np.array([board.estimates, board.lower, board.upper])
        texts = with_intervals(table, "%" * self.in_percent, opening, [board.order[:2]])
        return dict(zip(board.tool_names, texts, strict=True))

    def estimate(self, tool: str) -> str:
        return self.values()[tool].partition(" (")[0]


def tested_order(comparison: Comparison) -> list[int]:
    """By mean rank, unless the test of two tools favours the other one."""
    order = comparison.order.tolist()
    return (
        order[::-1] if len(order) == 2 and comparison.pairwise.better[order[1], order[0]] else order
    )


@dataclass(frozen=True)
class Contrast:
    """One tool against each of the others, in the order of the test."""

    comparison: Comparison
    quantity: Quantity | None
    baseline: int

    @cached_property
    def rivals(self) -> list[int]:
        return [i for i in tested_order(self.comparison) if i != self.baseline]

    @property
    def kind(self) -> str | None:
        """What the sizes are. Shares and the Hodges-Lehmann shift come from the comparison."""
        board = self.quantity and self.quantity.board
        if self.comparison.pairwise.shares is not None:
            return "points"
        if not board or not board.uses_numbers:
            test, metric = self.comparison.pairwise, self.comparison.prepared.metric
            if test.design:  # Its estimates are means, which this table has none of.
                return None
            return (
                "typical ratio"
                if test.ratios
                else None
                if metric.units_decide
                else "typical difference"
            )
        return "difference" if board.pairs.ratios is None else "ratio"

    @cached_property
    def numbers(self) -> Floats:
        """The baseline's score less, or over, that of each rival, and the ends of its interval."""
        test, names, b = self.comparison.pairwise, self.comparison.tool_names, self.baseline
        if self.kind in ("points", "typical difference", "typical ratio"):
            table = (100 if self.kind == "points" else 1) * np.array(
                [x[b, self.rivals] for x in (test.estimate, test.lower, test.upper)]
            )
            if self.kind == "typical ratio":  # Failures that decide a pair give 0 or infinity.
                table = np.where(table > 0, table, np.nan)
        elif self.kind and self.quantity:
            pairs = self.quantity.board.pairs
            table = np.array([pairs.of_pair(names[b], names[i]) for i in self.rivals]).T
        else:
            table = np.full((3, len(self.rivals)), np.nan)
        return table

    @property
    def has_intervals(self) -> bool:
        return bool(np.isfinite(self.numbers).all(axis=0).any())

    def sizes(self, unit: str = "") -> dict[int, str]:
        """`numbers` as text, by rival."""
        table, names, b = self.numbers, self.comparison.tool_names, self.baseline
        if not self.kind:
            return {}
        # A difference has the decimals of the scores, however wide its interval is.
        own = (
            self.quantity.estimate(names[b])
            if self.quantity and self.kind in ("points", "difference")
            else ""
        )
        fewest = len(own.partition(".")[2].rstrip("%"))
        if "ratio" in self.kind and (least := np.fmin.reduce(table, axis=None)) > 0:
            fewest = min(-math.floor(math.log10(min(least, 1))), 4)  # No limit of a ratio is 0.
        return dict(zip(self.rivals, with_intervals(table, unit, fewest=fewest), strict=True))


def _table(
    title: str, tools: Sequence[str], columns: Mapping[str, Sequence[str]], *notes: str
) -> Table:
    """A column that is the same in every row is left out. The first can be all that there is."""
    kept = {
        x: y
        for j, (x, y) in enumerate(columns.items())
        if len(set(y)) > 1 or not j or not tools[1:]
    }
    cells = {name: [Score(word=text) for text in texts] for name, texts in kept.items()}
    return Table(title, {"tool": tools, **cells}, verbatim(cells), scores=True, notes=notes)


def _first_rows(count: int, most: int) -> list[str]:
    return [f"The first {most} of {count:,} tools are shown, and the supplement has all."] * (
        count > most
    )


def summary_table(comparison: Comparison | None, quantities: Sequence[Quantity]) -> Table:
    """With a test there is one quantity, and without one there may be several."""
    first = comparison or quantities[0].board
    order = tested_order(comparison) if comparison else quantities[0].board.order
    everyone = [first.tool_names[i] for i in order]
    tools, columns, notes = everyone[:_MOST_TOOLS], {}, _first_rows(len(everyone), _MOST_TOOLS)
    for each in quantities:
        values = each.values() if comparison or not quantities[2:] else each.estimates()
        columns[capitalised(each.name)] = [values.get(tool, "–") for tool in tools]
    if any("(" in text for texts in columns.values() for text in texts):
        notes.append(f"Parentheses hold {quantities[0].board.level_text} intervals.")
    if comparison:
        test, rows = comparison.pairwise, order[:_MOST_TOOLS]
        if test.shares is None:
            columns[capitalised(comparison.rank_name)] = [
                f"{x:.2f}" for x in comparison.mean_ranks[rows]
            ]
        ends = zip(test.position_from[rows], test.position_to[rows], strict=True)
        columns["Possible positions"] = [listed(dict.fromkeys(pair), word="to") for pair in ends]
    counts, names = first.prepared.metric.counts, first.scores.tool_names
    finished, total = (
        x.sum(axis=1)[indices_of(tuple(tools), names)] for x in (counts.finished, counts.total)
    )
    if (finished < total).any() and not quantities[1:]:
        columns["Runs finished"] = [f"{a:,} of {b:,}" for a, b in zip(finished, total, strict=True)]
    return _table(
        ("The tools in order" if first.withholds_winner else "The tools, best first")
        if comparison or (tools[1:] and not quantities[1:])
        else "The tools on each metric",
        tools,
        columns,
        *notes,
    )


def contrast_table(contrast: Contrast, unit: str, most: int = _MOST_RIVALS) -> Table:
    test, b, kind = contrast.comparison.pairwise, contrast.baseline, str(contrast.kind)
    rivals, name, sizes = contrast.rivals[:most], test.tool_names[b], contrast.sizes()
    records = [f"{test.wins[b, i]:,}–{test.ties[b, i]:,}–{test.losses[b, i]:,}" for i in rivals]
    columns, notes = (
        {"Wins–ties–losses": records},
        [f"Wins, ties and losses are those of {name}, and count {unit}s."],
    )
    if len({sizes.get(i) for i in rivals}) > 1 or (sizes and not rivals[1:]):
        what = contrast.quantity.name if contrast.quantity else ""
        headings = {
            "points": "Difference in percentage points",
            "ratio": f"Ratio of {what}",
            "difference": f"Difference in {what}",
        }
        columns[headings.get(kind, capitalised(kind))] = [sizes[i] for i in rivals]
        pointwise = contrast.has_intervals and kind != "points" and bool(rivals[1:])
        adjusted = ", with intervals that are not adjusted" * pointwise
        notes.append(
            f"Sizes are the score of {name} {'over' if 'ratio' in kind else 'minus'} that of the "
            f"other tool{adjusted}."
        )
    p_values = np.fmin(test.p_value[b, rivals], test.p_value[rivals, b])
    texts = ["–" if np.isnan(p) else "< 0.001" if p < 0.001 else f"{p:.3f}" for p in p_values]
    columns["Adjusted p" if rivals[1:] else "p"] = texts
    if len(rivals) > 1 and len(set(texts)) == 1:
        notes.append(f"Every adjusted p-value is {texts[0].replace('<', 'below')}.")
    notes += _first_rows(len(contrast.rivals), most)
    return _table(
        f"{name} against the other tools", [test.tool_names[i] for i in rivals], columns, *notes
    )
