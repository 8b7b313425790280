"""The scores themselves: of all tools, and of one tool against another."""

from typing import Any

import numpy as np
from matplotlib.figure import Figure

from beam._core import checks
from beam._core.errors import BeamError
from beam._core.result import Result
from beam._core.text import plural
from beam._core.types import Floats
from beam.analysis._common.figures import CAUSES
from beam.analysis._results.base_figures import Shown, plain_ticks, shown_metric, wants_log
from beam.plot._canvas import BLUE, GREY, ORANGE, PALE, Canvas, rows_canvas
from beam.plot._page import Page, figure

_COUNT_COLUMN = 0.36  # inches
_HEADS = {"timeout": "T/O", "memory": "OOM", "crash": "crash", "missing": "gap"}


def _is_bounded(shown: Shown) -> bool:
    return bool(np.isfinite(shown.cells.table.card.ends[1]))


def _strip(canvas: Canvas, row: int, values: Floats, crowded: bool) -> None:
    """The dots of one tool, over a box of their quartiles."""
    values = np.sort(values[np.isfinite(values)])
    spread = 0.5 * ((np.arange(len(values)) * 0.618 + 0.5) % 1 - 0.5)
    dots: dict[str, Any] = {"markersize": 1.5 if crowded else 2.6, "markeredgewidth": 0}
    canvas.ax.plot(values, row + spread, "o", color=BLUE, alpha=0.75, rasterized=crowded, **dots)
    if len(values) >= 5:
        low, middle, high = np.quantile(values, [0.25, 0.5, 0.75])
        canvas.ax.barh(row, high - low, 0.76, low, color=PALE).patches[0].sticky_edges.x.clear()
        canvas.ax.vlines(middle, row - 0.38, row + 0.38, color="black", linewidth=1.1, zorder=3)


def _count_columns(canvas: Canvas, counts: dict[str, Any]) -> None:
    """To the right of the axes, the numbers of runs without a score."""
    place: dict[str, Any] = {
        "xycoords": canvas.ax.get_yaxis_transform(),
        "textcoords": "offset points",
    }
    for column, (cause, numbers) in enumerate(counts.items()):
        offset = 72 * _COUNT_COLUMN * canvas.scale * (column + 0.6)
        canvas.note((1, -0.5), (offset, 2), _HEADS[cause], va="bottom", **place)
        for row in np.flatnonzero(numbers):
            canvas.note((1, row), (offset, 0), str(numbers[row]), **place)


@figure
def scores(
    result: Result, page: Page, *, metric: str | None = None, log: bool | None = None
) -> Figure:
    """Draw each tool's scores, with the numbers of its runs that failed or are missing.

    Parameters
    ----------
    result : Scores or result
        The scores, or any result that was computed from them.
    metric : str, optional
        The metric to show. By default, it is the first.
    log : bool, optional
        Whether the axis is logarithmic. By default, it is if the scores span a factor of 100.

    Examples
    --------
    >>> import beam
    >>> figure = beam.plot.scores(beam.results([[0.9, 0.7], [0.8, None]], "accuracy"))
    >>> beam.plot.caption(figure).split(".")[0]
    'Scores of each tool: accuracy'
    """
    shown = shown_metric(result, metric)
    cells, order = shown.cells, page.first(shown.order)
    single = len(cells.datasets) == 1
    values = [cells.runs.value[cells.runs.tool == i] if single else cells.means[i] for i in order]
    counts = {cause: getattr(cells.counts, cause)[order].sum(axis=1) for cause in _HEADS}
    counts = {cause: numbers for cause, numbers in counts.items() if numbers.any()}
    canvas = rows_canvas(
        page, 4, [cells.tools[i] for i in order], beside=_COUNT_COLUMN * len(counts)
    )
    if wants_log(every := np.concatenate(values), log, _is_bounded(shown)):
        canvas.ax.set_xscale("log")
    for row, own in enumerate(values):
        _strip(canvas, row, own, len(every) > 2500)
    _count_columns(canvas, counts)
    plain_ticks(canvas.ax.xaxis, canvas.width)
    canvas.labels(x=shown.label)

    means = ", as the mean of its runs" if cells.n_scored.max() > 1 else ""
    parts = ["A dot is one run." if single else f"A dot is the score on one dataset{means}."]
    if any(np.isfinite(own).sum() >= 5 for own in values):
        parts.append("Boxes show the quartiles of the dots, and lines their median.")
    parts.append("The tools are ordered by mean rank.")
    if counts:
        causes = ", ".join(CAUSES[cause][0] for cause in counts)
        parts.append(
            f"The numbers on the right count the runs without a score of their own ({causes})."
        )
    infinite = int(np.isinf(every).sum())
    return canvas.finish(
        f"Scores of each tool: {cells.name()}",
        shown.stand_in_note(),
        f"Not drawn: {plural(infinite, 'infinite score')}." if infinite else "",
        caption=" ".join(parts),
    )


def _two_tools(shown: Shown, x: str | None, y: str | None) -> tuple[int, int]:
    tools = shown.cells.tools
    given = [None if name is None else checks.position(name, tools, "tool") for name in (y, x)]
    others = iter(int(i) for i in shown.order if i not in given)
    up, across = (next(others, None) if i is None else i for i in given)
    if up is None or across is None or up == across:
        raise BeamError("This figure needs two different tools.")
    return across, up


def _square(canvas: Canvas, points: Floats, log: bool) -> tuple[float, float]:
    """Give both axes the same scale. Return the places, past either end, for failures."""
    finite = points[np.isfinite(points)]
    scaled = np.log10(finite) if log else finite
    low, high = (scaled.min(), scaled.max()) if len(scaled) else (0, 1)
    step = 0.045 * ((high - low) or abs(high) or 1)
    ends = np.array([low - 2 * step, low - 1.3 * step, high + 1.3 * step, high + 2 * step])
    first, below, above, last = 10**ends if log else ends
    scale = "log" if log else "linear"
    canvas.ax.set(xscale=scale, yscale=scale, xlim=(first, last), ylim=(first, last))
    canvas.ax.plot([first, last], [first, last], color=GREY, linewidth=0.6, zorder=1)
    for axis in (canvas.ax.xaxis, canvas.ax.yaxis):
        plain_ticks(axis, canvas.width)
    return below, above


@figure
def scatter(
    result: Result,
    page: Page,
    *,
    x: str | None = None,
    y: str | None = None,
    metric: str | None = None,
    log: bool | None = None,
) -> Figure:
    """Draw the scores of one tool against those of another, with one point per dataset.

    Parameters
    ----------
    result : Scores or result
        The scores, or any result that was computed from them.
    x, y : str, optional
        The tools on the two axes. By default, they are the two with the best mean ranks.
    metric : str, optional
        The metric to show. By default, it is the first.
    log : bool, optional
        Whether the axes are logarithmic. By default, they are if the scores span a factor of 100.

    Examples
    --------
    >>> import beam
    >>> figure = beam.plot.scatter(beam.results([[0.9, 0.7], [0.8, 0.7]], "accuracy"))
    >>> [text.get_text() for text in figure.axes[0].get_legend().get_texts()]
    ['tool_1 is better (1)', 'tie (1)']
    """
    shown = shown_metric(result, metric)
    cells, pair = shown.cells, _two_tools(shown, x, y)
    names = [cells.tools[i] for i in pair]
    table, first, second = cells.blocks.paired(np.array(pair[1:]), np.array(pair[:1]))
    with np.errstate(invalid="ignore"):
        up, across = table[first[0]], table[second[0]]
        lead = np.where(up == across, 0, np.sign(up - across))
    lead = lead if cells.blocks.higher_is_better else -lead
    points = cells.means[list(pair)]
    failed = np.isnan(points) & (cells.n_observed[list(pair)] > 0)

    canvas = Canvas(page, 2.7, 2.7, square=True)
    is_log = wants_log(points[:, ~np.isnan(lead)], log, _is_bounded(shown))
    below, above = _square(canvas, points[:, ~np.isnan(lead)], is_log)
    points = np.where(failed, np.where(cells.higher, below, above), points)
    points = np.where(np.isinf(points), np.where(points > 0, above, below), points)
    kinds = {1: (f"{names[1]} is better", BLUE, "^"), -1: (f"{names[0]} is better", ORANGE, "v")}
    handles, labels, edge = [], [], failed.any(axis=0)
    for sign, (label, colour, marker) in (kinds | {0: ("tie", GREY, "o")}).items():
        if (which := lead == sign).any():
            style: dict[str, Any] = {"color": colour, "markersize": 4, "markeredgewidth": 0.7}
            handles += canvas.ax.plot(*points[:, which & ~edge], marker, alpha=0.8, **style)
            canvas.ax.plot(*points[:, which & edge], marker, markerfacecolor="white", **style)
            labels.append(f"{label} ({which.sum():,})")
    canvas.legend(handles, labels)
    canvas.labels(x=names[0], y=names[1])

    parts = ["A point is one dataset, and the diagonal marks equal scores."]
    if (edge & ~np.isnan(lead)).any():
        parts.append("Hollow points at the edge are datasets on which no run of a tool finished.")
    if (cells.n_scored[list(pair)] < cells.counts.total[list(pair)])[
        :, ~edge & ~np.isnan(lead)
    ].any():
        parts.append("Points are means of the finished runs; colours also count the other runs.")
    lacking = int(np.isnan(lead).sum())
    return canvas.finish(
        f"One tool against another: {shown.label}",
        "Failed runs are drawn at their stand-ins."
        if cells.runs.failed[np.isin(cells.runs.tool, pair)].any()
        else "",
        f"Not drawn, for lack of a score: {plural(lacking, 'dataset')}." if lacking else "",
        caption=" ".join(parts),
    )
