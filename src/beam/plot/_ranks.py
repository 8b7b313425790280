"""Figures of ranks: which tools differ, and how uncertain their positions are."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from matplotlib.collections import PolyCollection
from matplotlib.colors import PowerNorm
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from beam import stats
from beam._core import checks
from beam._core.errors import BeamError, collecting
from beam._core.result import BaseResult
from beam._core.text import number, p_in_prose, p_text
from beam._core.types import Floats, Ints
from beam.data._workflow import Workflow
from beam.plot._canvas import (
    BLUE,
    GREY,
    PALE,
    SAND,
    SIZE,
    Canvas,
    fitted,
    rank_ticks,
    rows_canvas,
    text_width,
)
from beam.plot._coverage import blocks_part
from beam.plot._page import Page, figure, part_of
from beam.stats._blocks import Blocks
from beam.stats._htest import HTest
from beam.stats._pairs import maximal_groups

_BETTER, _WORSE, _ALIKE, _UNTESTED, _BLANK = range(5)
_COLOURS = (BLUE, SAND, "white", "#B4B4B4")
_CELL_TEXT = 6.0  # points


def pairwise_part(result: BaseResult) -> stats.PairwiseResult:
    needs = "a pairwise test, as compare gives"
    return part_of(result, stats.PairwiseResult, needs)


def rank_name(blocks: Blocks) -> str:
    return "adjusted mean rank" if blocks.has_gaps else "mean rank"


def pair_p_values(test: stats.PairwiseResult) -> Floats:
    """The p-value of each pair. If both orders were tested one-sided, it is the smaller one."""
    return np.fmin(test.p_value, test.p_value.T)


def metric_of(result: BaseResult) -> str | None:
    """The metric that a result is about, if it has a name."""
    metrics = result.prepared.metrics if isinstance(result, Workflow) else ()
    return metrics[0].label if len(metrics) == 1 else None


def subject_text(result: BaseResult, word: str = "of") -> str:
    return f" {word} {metric}" if (metric := metric_of(result)) else ""


def procedure_text(test: stats.PairwiseResult) -> str:
    way = {"greater": ", one-sided for higher scores", "less": ", one-sided for lower scores"}
    text = test.title() + f" against {test.control}" * (test.control is not None)
    if design := test.design:
        text += f" on {design.n_units:,} groups" * (design.n_units < test.blocks.n)
        text += ", weighted" * bool((design.weights != 1).any())
    return f"{text}{way.get(test.alternative, '')}, α = {test.alpha:g}"


def remarks(result: BaseResult, test: stats.PairwiseResult) -> list[str]:
    lines, omnibus = [], result.find(HTest)
    if omnibus is not None and test.blocks.k > 2 and not test.flips:
        outcome = "no usable p-value" if omnibus.p_is_artefact else p_in_prose(omnibus.p_value)
        lines.append(f"{omnibus.title()}: {outcome}.")
    if not test.significant.any():
        lines.append("No pair differs significantly, which does not show that the tools are equal.")
    if hopeless := test.n_hopeless:
        lines.append(f"Pairs with too few datasets to reach significance at all: {hopeless:,}.")
    lacking = np.isnan(pair_p_values(test))[test.pairs]
    if untested := len({frozenset(pair) for pair in np.transpose(test.pairs)[lacking].tolist()}):
        lines.append(f"Pairs that could not be tested: {untested:,}.")
    return lines


def outcomes(test: stats.PairwiseResult, rows: Sequence[int], columns: Sequence[int]) -> Ints:
    """For each of these pairs, what its test says of the row's tool."""
    pairs = np.ix_(rows, columns)
    p, behind = pair_p_values(test)[pairs], test.lead[pairs] < 0
    cases = [np.equal.outer(rows, columns), np.isnan(p), p > test.alpha, behind]
    return np.select(cases, [_BLANK, _UNTESTED, _ALIKE, _WORSE], _BETTER)


def draw_outcomes(canvas: Canvas, found: Ints, other: str | None = None) -> None:
    """A square for each outcome, at whole coordinates, and the legend of their colours."""
    y, x = np.nonzero(found != _BLANK)
    corners = np.column_stack([x, y])[:, None] + [
        [-0.5, -0.5],
        [0.5, -0.5],
        [0.5, 0.5],
        [-0.5, 0.5],
    ]
    squares = PolyCollection(
        corners,  # type: ignore[arg-type]
        facecolors=np.array(_COLOURS)[found[y, x]],
        edgecolors=GREY,
        linewidths=0.4 if len(found) <= 20 else 0.15,
        clip_on=False,
        gid="outcomes",
    )
    canvas.ax.add_collection(squares)
    sides = [f"{way} than {other}" if other else f"row is {way}" for way in ("better", "worse")]
    names = [*sides, "no significant difference", "not tested"]
    shown = np.unique(found[y, x])
    patches = [Patch(facecolor=_COLOURS[i], edgecolor=GREY, linewidth=0.5) for i in shown]
    canvas.legend(patches, [names[i] for i in shown])


def _cell_lines(test: stats.PairwiseResult, i: int, j: int) -> list[str]:
    p = np.fmin(test.p_value[i, j], test.p_value[j, i])
    wins, losses, n = test.wins[i, j], test.wins[j, i], test.n[i, j]
    verdict = "not tested" if np.isnan(p) else p_text(p, "p", 2).replace(" ", "")
    return [f"{wins}/{n - wins - losses}/{losses}", verdict, f"n={n}"]


def _write_cells(canvas: Canvas, found: Ints, lines: dict[tuple[int, int], list[str]]) -> str:
    """Write as much into the squares as they have room for, and say what that is."""
    width, height = canvas.width / found.shape[1] - 0.03, canvas.height / len(found)
    choices = {
        "its wins/ties/losses, the p-value and the number of shared datasets": "\n".join,
        "its wins/ties/losses": lambda parts: parts[0],
        "its wins": lambda parts: parts[0].partition("/")[0],
    }
    for content, pick in choices.items():
        texts = {place: pick(parts) for place, parts in lines.items()}
        tall = (1 + max((text.count("\n") for text in texts.values()), default=0)) * _CELL_TEXT / 60
        if texts and tall <= height and text_width(list(texts.values()), _CELL_TEXT) <= width:
            for (y, x), text in texts.items():
                colour = "white" if found[y, x] == _BETTER else "black"
                canvas.text(x, y, text, _CELL_TEXT / canvas.size, color=colour, in_layout=False)
            return f" A square gives {content}."
    return ""


@figure
def pairwise(result: BaseResult, page: Page) -> Figure:
    """Draw the outcome of each pairwise test.

    Where there is room, each square also gives the wins, ties and losses, the adjusted p-value and
    the number of shared datasets. `top` makes room.

    Parameters
    ----------
    result : result
        The result of `beam.compare`, `beam.mcda.critical_difference` or a pairwise test.

    Examples
    --------
    >>> import beam
    >>> figure = beam.plot.pairwise(beam.stats.wilcoxon([[2] * 8, [1] * 8]))
    >>> figure.axes[0].texts[0].get_text().split()
    ['8/0/0', 'p=0.0078', 'n=8']
    """
    test = pairwise_part(result)
    blocks, names = test.blocks, test.tool_names
    connected = len(blocks.components) == 1
    page.top = page.top and max(page.top, 2)
    order = page.first(blocks.best_first(test.mean_ranks if connected else np.zeros(blocks.k)))
    if test.control is None:
        rows, columns = order[:-1].tolist(), order[1:].tolist()
    else:
        columns = [names.index(test.control)]
        rows = [i for i in order.tolist() if i not in columns]
    found = outcomes(test, rows, columns)
    if test.control is None:
        found[np.tril_indices_from(found, -1)] = _BLANK
    filled = np.argwhere(found != _BLANK).tolist() if len(columns) <= 30 else []
    lines = {(y, x): _cell_lines(test, rows[y], columns[x]) for y, x in filled}
    step = (
        text_width([line for parts in lines.values() for line in parts] or ["0"], _CELL_TEXT) + 0.08
    )
    labels = [names[i] for i in rows]
    roomy = step * len(columns) + text_width(labels) <= page.widest
    canvas = rows_canvas(page, step * len(columns), labels, 0.38 if roomy else 0.19)
    canvas.ax.xaxis.tick_top()
    canvas.columns([names[j] for j in columns])
    canvas.ax.spines[:].set_visible(False)
    draw_outcomes(canvas, found)
    return canvas.finish(
        f"Pairwise tests{subject_text(result)} ({procedure_text(test)})",
        *remarks(result, test),
        caption="The colour of a square says how the row's tool compares with the column's."
        + _write_cells(canvas, found, lines),
    )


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
        others = "" if test.control is None else f" Only those with {test.control} were tested."
        return f"Every tested pair of these tools differs significantly.{others}"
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
    name = rank_name(test.blocks)
    if canvas.width < 3.5:
        name = name.replace("adjusted ", "adjusted\n")
    canvas.note((np.mean(ends), k - 0.5), (0, -17), name, **below)
    if m > 1:
        canvas.note(((m - 1) / 2, k - 0.5), (0, -17), page.reword("other tool"), **below)
    other = test.control or "the tool whose number is under the column"
    caption = f"A dot is a tool's {rank_name(test.blocks)}, and 1 is best."
    return canvas, f"{caption} A square gives the outcome of its test against {other}."


def _title(result: BaseResult, test: stats.PairwiseResult) -> str:
    last = isinstance(result, Workflow) and result.notes_with("gaps_last")
    filled = ", gaps counted as last place" if last else ""
    gaps = " with gaps" if test.blocks.has_gaps else ""
    size = f"N = {test.blocks.n:,} datasets{gaps}{filled}"
    return f"Mean ranks{subject_text(result, 'by')} ({procedure_text(test)}, {size})"


def _bars_are_clear(diagram: _Diagram, page: Page) -> bool:
    # One-sided tests do not say that the other tools are alike, which is what a bar means.
    if diagram.test.alternative != "two-sided" or diagram.has_broken_bar:
        return False
    whole = fitted(diagram.names, 0.31 * page.widest - 0.38, SIZE)
    legible = whole[1] >= 6 and _DOT * len(diagram.order) <= 0.33 * page.widest
    return legible and max(_stack(diagram.groups), default=0) < _CLEAR_LEVELS


@figure
def critical_difference(result: BaseResult, page: Page, *, style: str = "auto") -> Figure:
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
    order = page.first(test.blocks.best_first(ranks := test.mean_ranks))
    if test.control is not None and (control := test.tool_names.index(test.control)) not in order:
        order = np.append(order, control)
        page.notes.append("The control is shown too.")
    may_have_bars = style == "bars" or (style == "auto" and len(order) <= _CLEAR_TOOLS)
    diagram = _Diagram(test, order, ranks[order], _groups(test, order) if may_have_bars else [])
    if style == "bars" and len(diagram.groups) > _MOST_BARS:
        raise BeamError("The groups are too many to draw as bars. Use the style matrix.")
    bars = style == "bars" or (may_have_bars and _bars_are_clear(diagram, page))
    canvas, caption = (_draw_bars if bars else _draw_matrix)(diagram, page)
    return canvas.finish(_title(result, test), *remarks(result, test), caption=caption)


def position_map(page: Page, names: Sequence[str], shares: Floats, key: str) -> Canvas:
    """For each of these tools, the share of draws that put it in each position."""
    reached = int(np.flatnonzero(shares.any(axis=0)).max()) + 1
    k = max(reached, len(names))
    canvas = rows_canvas(page, float(np.clip(0.26 * k, 1.8, 5.5)), names)
    edges = np.arange(k + 1) + 0.5, np.arange(len(names) + 1) - 0.5
    image = canvas.ax.pcolormesh(
        *edges,
        shares[:, :k],
        cmap="Blues",
        norm=PowerNorm(0.5, 0, 1),
        rasterized=len(names) * k > 2000,
    )
    canvas.rank_axis(k, "position (1 is best)")
    if canvas.width / k >= 0.16 and canvas.height / len(names) >= 0.1:
        for y, x in np.argwhere(shares > 0.005):
            colour = "white" if shares[y, x] > 0.35 else "black"
            canvas.text(x + 1, y, f"{100 * shares[y, x]:.0f}", 0.72, color=colour, in_layout=False)
    canvas.colour_key(image, key, (0, 0.1, 0.5, 1), ("0%", "10%", "50%", "100%"))
    return canvas


def _draw_sets(
    blocks: Blocks, ranks: Floats, lower: Ints, upper: Ints, level: float, page: Page
) -> Figure:
    order = page.first(blocks.best_first(ranks))
    canvas = rows_canvas(page, 4, [f"{blocks.tools[i]}  ({ranks[i]:.2f})" for i in order])
    y, places = np.arange(len(order)), 1 + (ranks[order, None] > ranks + 1e-9).sum(axis=1)
    ends = np.column_stack([lower[order], upper[order], np.full(len(y), np.nan)])
    drawn: dict[str, Any] = {}
    (drawn[f"simultaneous {100 * level:g}% confidence set"],) = canvas.ax.plot(
        ends.ravel(), y.repeat(3), color=BLUE, marker="|", markersize=5, linewidth=1.2
    )
    (drawn["observed position"],) = canvas.ax.plot(places, y, "o", color="black", markersize=3.5)
    if blocks.has_gaps:
        ahead = stats.rank_bounds(blocks).always_better
        first, last = 1 + ahead.sum(axis=0)[order], blocks.k - ahead.sum(axis=1)[order]
        drawn["limits however the gaps are filled"] = canvas.ax.barh(
            y, last - first + 0.6, 0.7, first - 0.3, color=SAND
        )
    canvas.rank_axis(blocks.k, "position (1 is best)")
    canvas.legend(list(drawn.values()), list(drawn))
    return canvas.finish(
        f"Uncertainty of the positions: {blocks.size_text()}",
        caption=f"A tool's position is its place in the order of {rank_name(blocks)}s, which are "
        "given in parentheses. The confidence sets hold for all tools together.",
    )


def _draw_bounds(result: BaseResult, page: Page) -> Figure:
    blocks = blocks_part(result, "rank intervals, or the scores of one metric")
    bounds = result.find(stats.RankBounds) or stats.rank_bounds(blocks)
    with collecting():
        ranks = stats.adjusted_ranks(blocks) if len(blocks.components) == 1 else None
    order = page.first(blocks.best_first(bounds.best + bounds.worst if ranks is None else ranks))
    canvas, y = rows_canvas(page, 4, [blocks.tools[i] for i in order]), np.arange(len(order))
    drawn: dict[str, Any] = {}
    caption = ""
    if blocks.has_gaps:
        width = (bounds.worst - bounds.best)[order]
        drawn["mean rank, however the gaps are filled"] = canvas.ax.barh(
            y, width, 0.7, bounds.best[order], color=SAND, edgecolor=GREY, linewidth=0.4
        )
        caption = "A bar spans the mean ranks that a tool could have if its table were complete."
    if ranks is not None:
        (drawn[rank_name(blocks)],) = canvas.ax.plot(
            ranks[order], y, "o", color="black", markersize=3
        )
        if blocks.has_gaps and (abs(ranks - ranks.clip(bounds.best, bounds.worst)) > 1e-6).any():
            caption += " Adjusted ranks come from a model, so a dot can lie outside its bar."
    canvas.rank_axis(blocks.k, "mean rank (1 is best)")
    canvas.legend(list(drawn.values()), list(drawn))
    return canvas.finish(f"Bounds on the mean ranks: {blocks.size_text()}", caption=caption)


@figure
def rank_intervals(result: BaseResult, page: Page) -> Figure:
    """Draw the confidence sets for the positions, or the bounds that gaps leave on the mean ranks.

    Parameters
    ----------
    result : result
        The result of `beam.compare`, `beam.stats.max_t` or `beam.stats.rank_intervals` gives the
        sets. That of `beam.stats.rank_bounds`, or of `beam.gaps` for one metric, gives the bounds.

    Examples
    --------
    >>> import beam
    >>> figure = beam.plot.rank_intervals(beam.stats.rank_intervals([[2] * 12, [1] * 12]))
    >>> [label.get_text() for label in figure.axes[0].get_yticklabels()]
    ['tool_1  (1.00)', 'tool_2  (2.00)']
    """
    if sets := result.find(stats.RankIntervals):
        return _draw_sets(sets.blocks, sets.mean_ranks, sets.lower, sets.upper, sets.level, page)
    if (test := result.find(stats.PairwiseResult)) and (test.simultaneous or test.blocks.k == 2):
        ends = test.position_from, test.position_to
        return _draw_sets(test.blocks, test.mean_ranks, *ends, 1 - test.alpha, page)
    return _draw_bounds(result, page)
