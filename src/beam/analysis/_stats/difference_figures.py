"""The critical-difference diagram, and the matrix that takes its place where bars would tangle."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from beam import stats
from beam._core import checks
from beam._core.errors import BeamError
from beam._core.result import Result
from beam._core.text import number
from beam._core.types import Floats, Ints
from beam.analysis._stats.pair_figures import (
    draw_outcomes,
    outcomes,
    pair_p_values,
    pairwise_part,
    procedure_text,
    rank_name,
    ranks_of,
    remarks,
)
from beam.plot._canvas import BLUE, GREY, PALE, Canvas, rank_ticks, rows_canvas
from beam.plot._page import Page, figure
from beam.plot._text import SIZE, fitted, text_width
from beam.stats._groups import maximal_groups

_MOST_BARS = 80
_CLEAR_TOOLS, _CLEAR_LEVELS = 20, 8  # up to which bars are easy to follow
# The diagram is laid out in inches, with y running downwards.
_BAR_STEP, _ELBOW, _DOT, _ROW = 0.08, 0.12, 0.07, 0.16


@dataclass(frozen=True)
class _Diagram:
    """The tools that are shown, best first, and the groups among them, given by place."""

    test: stats.PairwiseResult
    order: Ints
    ranks: Floats
    groups: list[list[int]]

    @property
    def names(self) -> list[str]:
        return [self.test.tool_names[i] for i in self.order]

    @property
    def span(self) -> tuple[int, int]:
        """The ends of the axis of ranks."""
        k = self.test.blocks.k
        return 1, k if len(self.order) == k else max(int(np.ceil(self.ranks.max())), 2)

    @property
    def has_broken_bar(self) -> bool:
        return any(group[-1] - group[0] >= len(group) for group in self.groups)


def _groups(test: stats.PairwiseResult, order: Ints) -> list[list[int]]:
    alike = pair_p_values(test) > test.alpha
    if test.control is None:
        places = np.arange(len(order))
        found = maximal_groups(alike[np.ix_(order, order)], places, _MOST_BARS + len(order))
    else:
        found = [tuple(np.flatnonzero(alike[order, test.tool_names.index(test.control)]))]
    return [list(group) for group in found if len(group) > 1]


def _stack(groups: list[list[int]]) -> list[int]:
    """A level for each bar, so that bars on one level stay apart."""
    ends: list[int] = []
    levels = []
    for group in groups:
        level = next((n for n, end in enumerate(ends) if end + 1 < group[0]), len(ends))
        ends[level : level + 1] = [group[-1]]
        levels.append(level)
    return levels


def _spread(x: Floats, low: float, high: float) -> Floats:
    """Places near the ascending x, far enough apart that each dot belongs to one tool."""
    steps = min(_DOT, (high - low) / len(x)) * np.arange(len(x))
    base = x - steps
    base = (np.maximum.accumulate(base) + np.minimum.accumulate(base[::-1])[::-1]) / 2
    return np.clip(base, low, high - steps[-1]) + steps


def _draw_axis(canvas: Canvas, diagram: _Diagram, start: float, stop: float, y: float) -> None:
    (first, last), cd = diagram.span, diagram.test.critical_difference
    per_rank = (stop - start) / (last - first)
    ink: dict[str, Any] = {"color": "black", "linewidth": 0.8}
    canvas.ax.plot([start, stop], [y, y], **ink)
    canvas.ax.vlines(start + per_rank * np.arange(last), y - 0.04, y, **ink)
    for tick in rank_ticks(last, stop - start):
        canvas.text(start + (tick - 1) * per_rank, y - 0.12, str(tick))
    name = rank_name(diagram.test.blocks)
    canvas.text((start + stop) / 2, y - 0.29, f"{name} (1 is best)", 0.9, color=GREY)
    if cd is not None:
        if fits := cd <= last - first:
            canvas.ax.plot([start, start + cd * per_rank], [0.2, 0.2], marker="|", **ink)
        text = f"CD = {number(cd, 3)}{'' if fits else ', longer than the axis'}"
        canvas.text(start, 0.08, text, 0.9, ha="left")


def _side_labels(diagram: _Diagram, page: Page) -> tuple[list[str], float]:
    names, size = fitted(diagram.names, 0.31 * page.widest - 0.38)
    half = (len(names) + 1) // 2
    pairs = enumerate(zip(names, diagram.ranks, strict=True))
    return [f"{x}  {r:.2f}" if n < half else f"{r:.2f}  {x}" for n, (x, r) in pairs], size


def _draw_bars(diagram: _Diagram, page: Page) -> tuple[Canvas, str]:
    k, levels = len(diagram.order), _stack(diagram.groups)
    (labels, size), half = _side_labels(diagram, page), (k + 1) // 2
    left, right = (text_width(x, size) + _ELBOW + 0.06 for x in (labels[:half], labels[half:]))
    room = max(page.widest - 0.1 - left - right, 0.8)
    length = room if page.width else min(float(np.clip(0.3 * k, 2.2, 5)), room)
    on_axis = left + (diagram.ranks - 1) * length / (diagram.span[1] - 1)
    x = _spread(on_axis, left, left + length)
    axis_y = 0.38 if diagram.test.critical_difference is None else 0.66
    first_y = axis_y + 0.36 + _BAR_STEP * max(levels, default=0)
    width, height = left + length + right, first_y + _ROW * (half - 0.5)

    canvas = Canvas(page, width, height, margin=0)
    canvas.ax.set(xlim=(0, width), ylim=(height, 0), xticks=[], yticks=[])
    canvas.ax.set_axis_off()
    _draw_axis(canvas, diagram, left, left + length, axis_y)
    for n, label in enumerate(labels):
        sign, row = (-1, n) if n < half else (1, k - 1 - n)
        edge, y = left - _ELBOW if sign < 0 else left + length + _ELBOW, first_y + _ROW * row
        path = [on_axis[n], x[n], x[n], edge], [axis_y, axis_y + 0.13, y, y]
        canvas.ax.plot(*path, color=GREY, linewidth=0.6)
        canvas.text(edge + 0.04 * sign, y, label, size / SIZE, ha="right" if sign < 0 else "left")
    for group, level in zip(diagram.groups, levels, strict=True):
        solid = group[-1] - group[0] < len(group)
        canvas.ax.plot(
            x[group],
            [axis_y + 0.21 + _BAR_STEP * level] * len(group),
            gid="group",
            color=BLUE,
            linestyle="-" if solid else (0, (2, 1)),
            linewidth=(2 if solid else 1) * canvas.scale,
            marker="o",
            markersize=3.4 * canvas.scale,
            markerfacecolor="black",
            markeredgewidth=0,
        )
    return canvas, _bar_caption(diagram)


def _bar_caption(diagram: _Diagram) -> str:
    test = diagram.test
    if not diagram.groups:
        return "Every tested pair of these tools differs significantly."
    if test.control is None:
        text = "A bar joins tools, marked by dots, of which no two differ significantly."
    else:
        text = (
            f"The bar marks {test.control} and the tools that do not differ significantly from it."
        )
    if diagram.has_broken_bar:
        text += " A dashed bar passes a tool that is not in its group."
    return text + ("" if test.critical_difference is None else " CD is the critical difference.")


def _draw_matrix(diagram: _Diagram, page: Page) -> tuple[Canvas, str]:
    """Each tool's mean rank on the left, and on the right the outcome of each of its tests."""
    test, k, last = diagram.test, len(diagram.order), diagram.span[1]
    columns = diagram.order if test.control is None else [test.tool_names.index(test.control)]
    m, labels = len(columns), [f"{name}  {n + 1:>2}" for n, name in enumerate(diagram.names)]
    canvas = rows_canvas(page, 1.7 + 0.16 * m, labels if m > 1 else diagram.names, 0.16)
    step = min(0.2, 0.66 * canvas.width / m)  # inches per column, which is the unit of x
    start, stop = m - 0.5 - canvas.width / step, -0.5 - 0.16 / step
    x = np.interp(diagram.ranks, [1, last], ends := [start + 0.06 / step, stop])
    canvas.ax.hlines(range(k), start, -0.5, color=PALE, linewidth=0.5, zorder=0)
    canvas.ax.plot(x, range(k), "o", color="black", markersize=3 if k <= 45 else 2)
    draw_outcomes(
        canvas,
        outcomes(test, diagram.order.tolist(), list(columns)),
        test.control,
    )

    ranks = rank_ticks(last, 0.9 * (stop - start) * step)
    numbers = rank_ticks(m, 1.3 * m * step) if m > 1 else []
    places = [*np.interp(ranks, [1, last], ends), *(n - 1 for n in numbers)]
    canvas.ax.set_xticks(places, list(map(str, ranks + numbers)), fontsize=0.85 * canvas.size)
    canvas.ax.set_xlim(start, m - 0.5)
    canvas.ax.spines["left"].set_visible(False)
    canvas.ax.spines["bottom"].set_bounds(*ends)
    below: dict[str, Any] = {"textcoords": "offset points", "va": "top"}
    name = rank_name(test.blocks).replace(
        "adjusted ", "adjusted\n" if canvas.width < 3.5 else "adjusted "
    )
    canvas.note((np.mean(ends), k - 0.5), (0, -17), name, **below)
    if m > 1:
        canvas.note(((m - 1) / 2, k - 0.5), (0, -17), page.reword("other tool"), **below)
    other = test.control or "the tool whose number is under the column"
    caption = f"A dot is a tool's {rank_name(test.blocks)}, and 1 is best."
    return canvas, f"{caption} A square gives the outcome of its test against {other}."


def _title(result: Result, test: stats.PairwiseResult) -> str:
    subject = f" by {result.metric}" if hasattr(result, "metric") else ""
    gaps = " with gaps" if test.blocks.has_gaps else ""
    size = f"N = {test.blocks.n:,} datasets{gaps}{getattr(result, 'filled_text', '')}"
    return f"Mean ranks{subject} ({procedure_text(test)}, {size})"


def _bars_are_clear(diagram: _Diagram, page: Page) -> bool:
    # One-sided tests do not say that the other tools are alike, which is what a bar means.
    if diagram.test.alternative != "two-sided" or diagram.has_broken_bar:
        return False
    whole = fitted(diagram.names, 0.31 * page.widest - 0.38, SIZE)
    legible = whole[1] >= 6 and _DOT * len(diagram.order) <= 0.33 * page.widest
    return legible and max(_stack(diagram.groups), default=0) < _CLEAR_LEVELS


@figure
def critical_difference(result: Result, page: Page, *, style: str = "auto") -> Figure:
    """Draw the tools' mean ranks, and which of them differ significantly.

    Parameters
    ----------
    result : result
        The result of `beam.compare`, `beam.mcda.critical_difference` or a pairwise test.
    style : {"auto", "bars", "matrix"}, default "auto"
        ``"bars"`` is Demšar's diagram, in which bars join the tools that do not differ.
        ``"matrix"`` gives each tool a row with its mean rank and the outcome of each of its tests.
        ``"auto"`` draws bars if they are clear: there are at most 20 tools whose names fit, the
        bars take at most 8 lines, and no bar passes a tool that is not in its group.

    References
    ----------
    Demšar, J. (2006). Statistical comparisons of classifiers over multiple data sets. Journal of
    Machine Learning Research, 7, 1-30.

    Examples
    --------
    >>> import beam
    >>> result = beam.compare([[3] * 8, [2, 1] * 4, [1, 2] * 4], higher_is_better=True)
    >>> "A bar joins tools" in beam.plot.caption(beam.plot.critical_difference(result))
    True
    """
    style = checks.choice(style, ("auto", "bars", "matrix"), "style")
    test = pairwise_part(result)
    page.top = page.top and max(page.top, 2)
    order = page.first(test.blocks.best_first(ranks := ranks_of(test.blocks)))
    may_have_bars = style == "bars" or (style == "auto" and len(order) <= _CLEAR_TOOLS)
    diagram = _Diagram(test, order, ranks[order], _groups(test, order) if may_have_bars else [])
    if style == "bars" and len(diagram.groups) > _MOST_BARS:
        raise BeamError("The groups are too many to draw as bars. Use the style matrix.")
    bars = style == "bars" or (may_have_bars and _bars_are_clear(diagram, page))
    canvas, caption = (_draw_bars if bars else _draw_matrix)(diagram, page)
    return canvas.finish(_title(result, test), *remarks(result, test), caption=caption)
