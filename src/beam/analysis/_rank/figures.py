"""The figures of a multi-criteria ranking."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from matplotlib.colors import to_rgb
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from beam import mcda
from beam._core import checks, limits
from beam._core.errors import BeamError, collecting
from beam._core.result import BaseResult
from beam._core.text import listed, number, percent, plural
from beam._core.types import Floats, Names
from beam.analysis._paper.story import Story
from beam.analysis._rank.compute import rank
from beam.analysis._rank.result import SHOWN_ANNOTATIONS, RunResult
from beam.analysis._results.figures import plain_ticks, wants_log
from beam.cards import Registry
from beam.cards._registry import find_metric
from beam.data._options import Preparation
from beam.data._scores import Scores
from beam.data._workflow import Workflow
from beam.mcda._run import pareto_front
from beam.plot._canvas import (
    BLUE,
    GREY,
    PALETTE,
    Canvas,
    fitted,
    rows_canvas,
    styles,
    text_width,
)
from beam.plot._page import Page, figure, part_of
from beam.plot._ranks import position_map

_MOST_METRICS = 100
_COLUMN, _NUMBERS = 0.62, 0.42  # inches


def _bar_caption(run: mcda.Result) -> str:
    text = "A bar is a metric's normalized score times its weight"
    if run.method != "saw":
        return f"{text}, which is what the aggregation starts from."
    if np.allclose(np.nan_to_num(run.normalized) @ run.weights, run.composite, 0, 1e-9):
        return f"{text}, so a tool's bars add up to its composite."
    if np.isnan(run.normalized).any():
        return f"{text}. For a tool with gaps, the composite rescales the other weights."
    return f"{text}."


@figure
def ranking(result: BaseResult, page: Page) -> Figure:
    """Draw the ranking, with each metric's weighted, normalized score beside the composite.

    Gaps are marked, and bars that a policy filled in are hollow.

    Parameters
    ----------
    result : result
        The result of `beam.rank` or `beam.mcda.run`.

    Examples
    --------
    >>> import beam
    >>> result = beam.rank([[0.9, 60], [0.8, 5], [0.5, 20]], metrics=["ari", "runtime"])
    >>> [label.get_text() for label in beam.plot.ranking(result).axes[0].get_yticklabels()]
    ['1. tool_2', '2. tool_1', '3. tool_3']
    """
    run = part_of(result, mcda.Result, "a ranking, as rank gives")
    order, m = page.first(run.order), len(run.metric_ids)
    limits.within(m, _MOST_METRICS, "metrics in a figure", "Plot a subset.")
    parts, gaps = np.nan_to_num(run.normalized[order]) * run.weights, np.isnan(run.matrix[order])
    labels = [f"{run.ranks[i]}. {run.tool_names[i]}" for i in order]
    canvas = rows_canvas(page, _COLUMN * m + _NUMBERS, labels)
    step = max(canvas.width - _NUMBERS * canvas.scale, 0.3 * canvas.width) / m
    end = canvas.width / step - 0.5
    heads = [f"{x} ({percent(w, 1)})" for x, w in zip(run.metric_ids, run.weights, strict=True)]
    middle = (m - 0.5 + end) / 2
    canvas.columns([*heads, "composite"], min(step, (middle - m + 1) * step), [*range(m), middle])
    canvas.ax.set_xlim(-0.5, end)
    canvas.ax.spines[:].set_visible(False)
    canvas.ax.vlines(np.arange(m) - 0.45, -0.5, len(order) - 0.5, color=GREY, linewidth=0.4)
    y, x = np.indices(parts.shape).reshape(2, -1)
    fills = ["white" if gap else BLUE for gap in gaps.ravel()]
    lengths = 0.9 * parts.ravel() / max(parts.max(), 1e-12)
    canvas.ax.barh(y, lengths, 0.65, x - 0.45, color=fills, edgecolor=BLUE, linewidth=0.4)
    if gaps.any():
        crosses = canvas.ax.plot(
            x[gaps.ravel()], y[gaps.ravel()], "x", color="black", ms=3, mew=0.7
        )
        canvas.legend(crosses, [f"gap ({run.missing})"])
    for row, i in enumerate(order):
        canvas.note((middle, row), (0, 0), f"{run.composite[i] + 0.0:.3f}")
    lead = result.lead.headline("", advises=False) if isinstance(result, RunResult) else ""
    return canvas.finish(
        run.title(),
        lead.strip(),
        caption=f"{_bar_caption(run)} The weights are in parentheses.",
    )


@figure
def smaa(result: BaseResult, page: Page) -> Figure:
    """Draw the share of random weights that put each tool in each position.

    Parameters
    ----------
    result : result
        The result of `beam.rank` or `beam.mcda.smaa`.

    Examples
    --------
    >>> import beam
    >>> result = beam.rank([[0.9, 5], [0.8, 60]], metrics=["ari", "runtime"])
    >>> [text.get_text() for text in beam.plot.smaa(result).axes[0].texts]
    ['100', '100']
    """
    needs = "an SMAA result, as rank gives for 2 metrics or more"
    draws = part_of(result, mcda.SmaaResult, needs)
    order = page.first(np.argsort(draws.mean_ranks, kind="stable"))
    names, shares = [draws.tool_names[i] for i in order], draws.rank_acceptability_index[order]
    return position_map(page, names, shares, "share of draws").finish(
        f"Positions under random weights ({draws.title()})",
        caption=f"Each row gives the percentage of {draws.n_samples:,} random weight vectors under "
        "which a tool took each position.",
    )


_MOST_CIRCLES = 60  # in a row of the funky heat map
_GROUP_COLOURS = [colour for colour in PALETTE if colour not in ("#000000", "#999999")]
_CIRCLE, _BAR = 0.19, 0.55  # the widths of columns, in inches


def _scores_of(result: BaseResult) -> Scores:
    if isinstance(result, Workflow):
        return result.scores
    return part_of(result, Scores, "scores, or the result of an analysis")


def ranking_of(result: BaseResult, page: Page, metrics: Sequence[str] | None = None) -> RunResult:
    """The result if it is a ranking. Otherwise its scores are ranked with equal weights."""
    if isinstance(result, RunResult):
        return result
    scores = _scores_of(result)
    options: dict[str, Any] = {}
    if isinstance(result, Workflow):
        options = {name: getattr(result.options, name) for name in Preparation.__struct_fields__}
        options["cards"] = list(filter(None, result.prepared.cards))
    with collecting():
        if metrics is not None:
            scores = scores.select(metrics=metrics)
        rows = zip(scores.tool_names, scores.values, strict=True)
        if empty := [name for name, row in rows if np.isnan(row).all()]:
            page.notes.append(f"Not shown, for lack of any score: {listed(empty)}.")
        return rank(scores.drop(tools=empty), missing="available", sensitivity=False, **options)


@dataclass(frozen=True)
class _Column:
    heading: str
    shape: str  # "text", "bar" or "circle"
    values: Any
    inches: float
    colour: str = "black"
    gaps: Any = None
    group: str | None = None


def _annotations(result: RunResult, wanted: str | Sequence[str] | None) -> list[_Column]:
    info, columns = result.scores.tool_info, []
    known = tuple(map(str, info.columns))
    names = known[:SHOWN_ANNOTATIONS] if wanted is None else checks.items(wanted, "annotations")
    for name in names:
        entries = info.iloc[:, checks.position(name, known, "annotation")].fillna("")
        texts = [number(x) if isinstance(x, float) else str(x) for x in entries]
        texts = fitted(texts, 0.9, 5.5)[0]
        columns.append(_Column(name, "text", texts, min(text_width(texts, 7), 1.15) + 0.1))
    return columns


def _score_columns(result: RunResult) -> list[_Column]:
    run = result.result
    low, high = min(run.composite.min(), 0), max(run.composite.max(), 1)
    columns = [_Column("overall", "bar", (run.composite - low) / (high - low), _BAR, "#333333")]
    gaps = np.isnan(result.matrix)
    groups = list(run.groups.items()) if run.groups else [(None, run.metric_ids)]
    for g, (group, members) in enumerate(groups):
        colour = _GROUP_COLOURS[g % len(_GROUP_COLOURS)]
        if group is not None:
            heading, part = f"{group} ({percent(run.part_weights[g])})", run.parts[:, g]
            columns.append(_Column(heading, "bar", part, _BAR, colour, np.isnan(part), group))
        for j in map(run.metric_ids.index, members):
            values = run.normalized[:, j]
            columns.append(
                _Column(run.metric_ids[j], "circle", values, _CIRCLE, colour, gaps[:, j], group)
            )
    return columns


def _draw_column(
    canvas: Canvas, column: _Column, x: float, order: list[int], shrink: float
) -> None:
    y = np.arange(len(order))
    row = 72 * canvas.height / len(order)  # points
    if column.shape == "text":
        texts, size = fitted(
            [column.values[i] for i in order], shrink * column.inches - 0.06, min(7, 0.85 * row)
        )
        for place, text in enumerate(texts):
            canvas.text(x, place, text, size / canvas.size)
        return
    gaps = np.zeros(len(y), bool) if column.gaps is None else column.gaps[order]
    values = np.clip(column.values[order][~gaps], 0, 1)
    fills = 1 - (0.15 + 0.85 * values[:, None]) * (1 - np.array(to_rgb(column.colour)))
    style: dict[str, Any] = {"edgecolor": "#333333", "linewidth": 0.3, "zorder": 2}
    diameter = 0.88 * min(row, 72 * _CIRCLE * shrink)
    if column.shape == "bar":
        length = column.inches - 0.1
        canvas.ax.barh(y[~gaps], values * length, 0.66, x - length / 2, color=fills, **style)
    else:
        areas = diameter**2 * (0.04 + 0.96 * values)
        canvas.ax.scatter(np.full(len(values), x), y[~gaps], areas, fills, **style)
    canvas.ax.plot(
        np.full(gaps.sum(), x),
        y[gaps],
        "x",
        color=GREY,
        markersize=0.35 * diameter,
        markeredgewidth=0.7,
    )


@figure
def funky_heatmap(
    result: BaseResult, page: Page, *, annotations: str | Sequence[str] | None = None
) -> Figure:
    """Draw every tool's overall score, its subtotals and its metrics as one table of marks.

    Parameters
    ----------
    result : Scores or result
        The result of `beam.rank`, whose `metric_groups` get a colour and a subtotal each. Scores,
        and the scores of any other result, are ranked with equal weights on the available metrics.
    annotations : str or sequence of str, optional
        The columns of the scores' `tool_info` to show. By default, they are the first three.

    Examples
    --------
    >>> import beam
    >>> result = beam.rank([[0.9, 60], [0.8, 5], [0.5, 20]], metrics=["ari", "runtime"])
    >>> [label.get_text() for label in beam.plot.funky_heatmap(result).axes[0].get_xticklabels()]
    ['overall', 'ari', 'runtime']
    """
    ranking = ranking_of(result, page)
    run, order = ranking.result, page.first(ranking.result.order)
    limits.within(len(run.metric_ids), _MOST_CIRCLES, "metrics in a figure", "Plot a subset.")
    columns = [*_annotations(ranking, annotations), *_score_columns(ranking)]
    wanted = sum(column.inches for column in columns)
    canvas = rows_canvas(page, wanted, [f"{run.tool_names[i]}  {run.ranks[i]:>2}" for i in order])
    # Where room is short, the marks give way before the texts do.
    texts = sum(column.inches for column in columns if column.shape == "text")
    stretch = max((wanted - texts) / max(canvas.width - texts, 0.5 * canvas.width), 1)
    columns = [replace(x, inches=x.inches * stretch) if x.shape == "text" else x for x in columns]
    edges = np.cumsum([0, *(column.inches for column in columns)])
    centres, shrink = (edges[1:] + edges[:-1]) / 2, canvas.width / edges[-1]
    for column, x in zip(columns, centres, strict=True):
        _draw_column(canvas, column, x, order, shrink)
        if column.group is not None and column.shape == "bar":
            canvas.ax.axvline(x - column.inches / 2, color=GREY, linewidth=0.4)
    stripes = np.arange(0, len(order), 2)
    canvas.ax.barh(stripes, edges[-1], 1, color="#F2F2F2", zorder=0)
    canvas.ax.xaxis.tick_top()
    canvas.columns([column.heading for column in columns], _CIRCLE * shrink, centres.tolist())
    for label, column in zip(canvas.ax.get_xticklabels(), columns, strict=True):
        if column.shape == "bar" and column.heading.isascii():  # A fallback font may have no bold.
            label.set(fontweight="bold", fontfamily="DejaVu Sans")
    canvas.ax.set_xlim(0, edges[-1])
    canvas.ax.spines[:].set_visible(False)
    keys = {
        f"{x:g}": Line2D(
            [],
            [],
            ls="",
            marker="o",
            ms=9 * (0.04 + 0.96 * x) ** 0.5,
            mec="#333333",
            mew=0.3,
            color=str(0.9 - 0.55 * x),
        )
        for x in (0, 0.5, 1)
    }
    if has_gaps := np.isnan(ranking.matrix).any():
        keys["gap"] = Line2D([], [], ls="", marker="x", color=GREY, markersize=4)
    canvas.legend(list(keys.values()), list(keys))

    caption = (
        "Larger and darker circles are better normalized scores. The first bar is the composite"
    )
    caption += (
        ", and the others are the groups' subtotals, with their weights." if run.groups else "."
    )
    treated = {"available": "are left out of", "worst": "count as 0 in", "impute": "are imputed in"}
    partial = plural(ranking.n_partial, "circle rests", "circles rest")
    return canvas.finish(
        run.title(),
        f"Gaps {treated.get(run.missing, 'are left out of')} a tool's composite."
        if has_gaps
        else "",
        f"{partial} on only some of the datasets." if ranking.n_partial else "",
        ranking.lead.headline("", advises=False).strip(),
        caption=f"{caption} The number after a tool's name is its rank.",
    )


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
    name, subject = ranking.prepared.metrics[j].label, ranking.prepared.metrics[j].value_label
    if rule == "rank" or len(ranking.reduction.datasets) > 1:
        subject = f"{subject}, {_SUMMARIES.get(rule, rule)}"
    return _Axis(name, subject, values, rule != "rank" and polarity == "higher_is_better")


def _two_names(result: BaseResult, x: str | None, y: str | None) -> tuple[str, str]:
    """The given names, and by default two groups, or else a time and the first other metric."""
    ids = _scores_of(result).metric_ids
    groups = list(result.result.groups or ()) if isinstance(result, RunResult) else []
    times = [name for name in ids if (card := Registry().find(name)) and card.is_time]
    others = [name for name in ids if name not in times[:1]]
    usual = groups[:2] if len(groups) > 1 else [*others[:1], *times[:1], *others[1:]]
    free = iter(name for name in usual if name not in (x, y))
    y, x = y or next(free, None), x or next(free, None)
    if x is None or y is None or x == y:
        raise BeamError("This figure needs two different metrics, or groups of metrics.")
    return str(x), str(y)


def _trade_off(
    result: BaseResult, page: Page, x: str | None, y: str | None
) -> tuple[Names, list[_Axis], bool]:
    """The tools, best first; the two axes; and whether some summaries lack datasets."""
    if isinstance(result, Story) and result.trade_off:
        tools, points = result.points()
        sides = zip(result.trade_off, points.T, strict=True)
        return (
            tools,
            [_Axis(x.label, x.name, y, x.board.higher_is_better) for x, y in sides][::-1],
            False,
        )
    ranking = ranking_of(result, page, names := _two_names(result, x, y))
    order = ranking.result.order
    axes = [replace(axis := _axis(ranking, name), values=axis.values[order]) for name in names]
    return tuple(ranking.tool_names[i] for i in order), axes, bool(ranking.n_partial)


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
def pareto(result: BaseResult, page: Page, *, x: str | None = None, y: str | None = None) -> Figure:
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
    tools, axes, partial = _trade_off(result, page, x, y)
    points = np.column_stack([axis.values for axis in axes])
    whole = np.isfinite(points[:, 0]) & np.isfinite(points[:, 1])
    if not whole.any():
        raise BeamError(f"No tool has finite scores for both {listed(axis.name for axis in axes)}.")
    merit = points * [1 if axis.higher else -1 for axis in axes]
    on_front = pareto_front(np.where(whole[:, None], merit, np.nan))
    order = page.first(np.flatnonzero(whole).tolist(), most=1000)
    front = sorted((i for i in order if on_front[i]), key=lambda i: -merit[i, 0])
    behind = [i for i in order if not on_front[i]]

    canvas = Canvas(page, 4.2, 2.9)
    canvas.ax.plot(*points[front].T, color=GREY, linewidth=0.6, drawstyle="steps-post")
    marks = zip(front, styles(), strict=False)
    handles = [canvas.ax.plot(*points[i], ls="", markersize=4.5, **style)[0] for i, style in marks]
    labels = [tools[i] for i in front]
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
    unnamed = _name_points(canvas, [tools[i] for i in front + behind], points[front + behind])
    lacking = [name for name, has in zip(tools, whole, strict=True) if not has]
    return canvas.finish(
        f"Pareto front of {axes[1].name} and {axes[0].name}",
        f"Not shown, for lack of a score: {listed(lacking, 6)}." if lacking else "",
        "Some summaries rest on only some of the datasets." if partial else "",
        caption="The line joins the tools on the front: no other tool is at least as good in both "
        "and better in one." + (" Points are named where there is room." if unnamed else ""),
    )
