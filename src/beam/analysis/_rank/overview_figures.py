"""All metrics at a glance: the funky heat map."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from matplotlib.colors import to_rgb
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from beam._core import checks, limits
from beam._core.errors import collecting
from beam._core.notes import find_note
from beam._core.result import Result
from beam._core.text import listed, number, percent, plural
from beam.analysis._rank.compute import rank
from beam.analysis._rank.result import SHOWN_ANNOTATIONS, RunResult
from beam.analysis._workflow import Workflow
from beam.data._preparation import Preparation
from beam.data._scores import Scores
from beam.plot._canvas import GREY, PALETTE, Canvas, rows_canvas
from beam.plot._page import Page, figure, part_of
from beam.plot._text import fitted, text_width

_MOST_METRICS = 60
_GROUP_COLOURS = [colour for colour in PALETTE if colour not in ("#000000", "#999999")]
_CIRCLE, _BAR = 0.19, 0.55  # the widths of columns, in inches


def ranking_of(result: Result, page: Page, metrics: Sequence[str] | None = None) -> RunResult:
    """The result if it is a ranking. Otherwise its scores are ranked with equal weights."""
    if isinstance(result, RunResult):
        return result
    scores = part_of(result, Scores, ("scores",), "scores, or the result of an analysis")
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
    result: Result, page: Page, *, annotations: str | Sequence[str] | None = None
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
    limits.within(len(run.metric_ids), _MOST_METRICS, "metrics in a figure", "Plot a subset.")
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
        label.set_fontweight("bold" if column.shape == "bar" else "normal")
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
        thin.methods if (thin := find_note(ranking.warnings, "thin_leader")) else "",
        caption=f"{caption} The number after a tool's name is its rank.",
    )
