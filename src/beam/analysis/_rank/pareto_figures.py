"""The Pareto front of two metrics."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from beam._core import checks
from beam._core.errors import BeamError
from beam._core.result import Result
from beam._core.text import listed
from beam._core.types import Floats
from beam.analysis._rank.overview_figures import ranking_of
from beam.analysis._rank.result import RunResult
from beam.analysis._results.base_figures import plain_ticks, wants_log
from beam.cards import Registry
from beam.cards._registry import find_metric
from beam.data._scores import Scores
from beam.mcda._pareto import pareto_front
from beam.plot._canvas import GREY, Canvas, styles
from beam.plot._page import Page, figure, part_of
from beam.plot._text import text_width

_SUMMARIES = {
    "arithmetic_mean": "mean",
    "geometric_mean": "geometric mean",
    "median": "median",
    "rank": "mean rank",
}


@dataclass(frozen=True)
class _Axis:
    name: str
    label: str
    values: Floats
    higher: bool


def _axis(ranking: RunResult, name: str) -> _Axis:
    run = ranking.result
    if run.groups and name in run.groups:
        return _Axis(name, f"{name} score", run.parts[:, run.part_names.index(name)], True)
    j = find_metric(name, ranking.metric_ids, Registry())
    j = checks.position(name, ranking.metric_ids, "metric") if j is None else j
    name, values = ranking.metric_ids[j], ranking.matrix[:, j]
    if ranking.per_dataset:
        return _Axis(name, f"mean normalized {name}", values, True)
    rule, polarity = ranking.reduction.rules[j], ranking.prepared.metrics[j].card.polarity
    subject = f"distance of {name} from its target" if polarity == "target_value" else name
    if ranking.options.scale is not None:
        subject = f"scaled {subject}"
    if rule == "rank" or len(ranking.reduction.datasets) > 1:
        subject = f"{subject}, {_SUMMARIES.get(rule, rule)}"
    return _Axis(name, subject, values, rule != "rank" and polarity == "higher_is_better")


def _two_names(result: Result, x: str | None, y: str | None) -> tuple[str, str]:
    """The given names, and by default two groups, or else a time and the first other metric."""
    ids = part_of(result, Scores, ("scores",), "scores, or the result of an analysis").metric_ids
    groups = list(result.result.groups or ()) if isinstance(result, RunResult) else []
    times = [name for name in ids if (card := Registry().find(name)) and card.is_time]
    others = [name for name in ids if name not in times[:1]]
    usual = groups[:2] if len(groups) > 1 else [*others[:1], *times[:1], *others[1:]]
    free = iter(name for name in usual if name not in (x, y))
    y, x = y or next(free, None), x or next(free, None)
    if x is None or y is None or x == y:
        raise BeamError("This figure needs two different metrics, or groups of metrics.")
    return str(x), str(y)


def _name_points(canvas: Canvas, names: Sequence[str], points: Floats) -> int:
    """Name each point, in turn, on a side where there is room. Return how many had none."""
    places, size = canvas.ax.transData.transform(points), 0.8 * canvas.size
    dot = canvas.figure.dpi / 72  # pixels per point
    corners: Any = canvas.ax.lines[0].get_path().transformed(canvas.ax.transData).vertices
    steps = np.sort([corners[:-1], corners[1:]], axis=0)
    # The lower left and the upper right corners of all that a name must not cover.
    lows = np.vstack([places - 2.2 * dot, steps[0] - 0.3 * dot])
    highs = np.vstack([places + 2.2 * dot, steps[1] + 0.3 * dot])
    sides = np.array([(1, 0), (-1, 0), (0, 1), (0, -1), (1, 1), (-1, 1), (1, -1), (-1, -1)])
    frame, unnamed = canvas.ax.bbox, 0
    for name, point, place in zip(names, points, places, strict=True):
        half = np.array([36 * text_width([name], size) + 1, 0.55 * size])
        offsets = sides * (half + 3.5)
        low, high = place + (offsets - half) * dot, place + (offsets + half) * dot
        covers = ((low[:, None] < highs) & (high[:, None] > lows)).all(axis=2).any(axis=1)
        free = ((low >= frame.p0) & (high <= frame.p1)).all(axis=1) & ~covers
        if free.any():
            side = free.argmax()
            canvas.note(point, tuple(offsets[side]), name, fontsize=size)
            lows, highs = np.vstack([lows, low[side]]), np.vstack([highs, high[side]])
        else:
            unnamed += 1
    return unnamed


@figure
def pareto(result: Result, page: Page, *, x: str | None = None, y: str | None = None) -> Figure:
    """Draw the trade-off between two metrics, and the tools that no other beats in both.

    Parameters
    ----------
    result : Scores or result
        The result of `beam.rank`, whose summaries over the datasets are drawn. Scores, and the
        scores of any other result, are summarised by the rules of their metrics' cards.
    x, y : str, optional
        The metrics, or groups of metrics, on the two axes. By default, they are the first two
        groups, or else the first metric and a time.

    Examples
    --------
    >>> import beam
    >>> result = beam.rank([[0.9, 60], [0.8, 5], [0.5, 20]], metrics=["ari", "runtime"])
    >>> [text.get_text() for text in beam.plot.pareto(result).axes[0].get_legend().get_texts()]
    ['tool_2', 'tool_1', 'dominated']
    """
    names = _two_names(result, x, y)
    ranking = ranking_of(result, page, names)
    axes = [_axis(ranking, name) for name in names]
    points = np.column_stack([axis.values for axis in axes])
    whole = np.isfinite(points[:, 0]) & np.isfinite(points[:, 1])
    if not whole.any():
        raise BeamError(f"No tool has finite scores for both {listed(names)}.")
    merit = points * [1 if axis.higher else -1 for axis in axes]
    on_front = pareto_front(np.where(whole[:, None], merit, np.nan))
    order = page.first([i for i in ranking.result.order if whole[i]], most=1000)
    front = sorted((i for i in order if on_front[i]), key=lambda i: -merit[i, 0])
    behind = [i for i in order if not on_front[i]]

    canvas = Canvas(page, 4.2, 2.9)
    canvas.ax.plot(*points[front].T, color=GREY, linewidth=0.6, drawstyle="steps-post")
    marks = zip(front, styles(), strict=False)
    handles = [canvas.ax.plot(*points[i], ls="", markersize=4.5, **style)[0] for i, style in marks]
    labels = [ranking.tool_names[i] for i in front]
    if len(front) > 20:
        handles, labels = [], []
    if behind:
        handles += canvas.ax.plot(*points[behind].T, "o", color=GREY, mfc="white", ms=3.2, mew=0.7)
        labels.append("dominated")
    scales = [
        "log" if not a.higher and wants_log(a.values[order], None, span=20) else "linear"
        for a in axes
    ]
    canvas.ax.set(xscale=scales[0], yscale=scales[1])
    canvas.ax.margins(0.1)
    canvas.ax.autoscale_view()
    plain_ticks(canvas.ax.xaxis, canvas.width)
    plain_ticks(canvas.ax.yaxis, 1.5 * canvas.height)
    canvas.labels(*(f"{a.label} ({'higher' if a.higher else 'lower'} is better)" for a in axes))
    canvas.legend(handles, labels)
    canvas.fit_width()
    unnamed = _name_points(
        canvas, [ranking.tool_names[i] for i in front + behind], points[front + behind]
    )
    lacking = [name for name, has in zip(ranking.tool_names, whole, strict=True) if not has]
    return canvas.finish(
        f"Pareto front of {axes[1].name} and {axes[0].name}",
        f"Not shown, for lack of a score: {listed(lacking, 6)}." if lacking else "",
        "Some summaries rest on only some of the datasets." if ranking.n_partial else "",
        caption="The line joins the tools on the front: no other tool is at least as good in both "
        "and better in one." + (" Points are named where there is room." if unnamed else ""),
    )
