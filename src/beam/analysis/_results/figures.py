"""The figures of the scores, which can be drawn of any result."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.ticker import (
    FuncFormatter,
    LogLocator,
    MaxNLocator,
    NullFormatter,
    PercentFormatter,
)

from beam._core import checks
from beam._core.errors import BeamError, collecting
from beam._core.result import BaseResult
from beam._core.text import plural
from beam._core.types import Floats, Ints
from beam.analysis._results.compute import results
from beam.analysis._results.result import ResultsTable
from beam.analysis._results.scores import ShownScores, mean_ranks
from beam.cards import Registry
from beam.cards._registry import find_metric
from beam.data._labels import NO_METRIC
from beam.data._scores import Scores
from beam.data._workflow import Workflow
from beam.plot._canvas import BLUE, GREY, ORANGE, PALE, PALETTE, Canvas, rows_canvas, styles
from beam.plot._coverage import CAUSES, blocks_part
from beam.plot._page import Page, figure


@dataclass(frozen=True)
class Shown:
    """One metric of a result, with its tools best first."""

    cells: ShownScores
    order: Ints

    @property
    def label(self) -> str:
        return f"{self.cells.name(True)} ({self.cells.direction_text()})"

    def merit(self, values: Floats) -> tuple[Floats, np.ndarray]:
        """Scores that have a direction, which for a target are distances from it."""
        return self.cells.table.directed(values), self.cells.higher

    def stand_in_note(self) -> str:
        count = int(self.cells.runs.failed.sum())
        return f"For {plural(count, 'failed run')}, the chosen stand-in is drawn." if count else ""

    def gap_note(self, consequence: str) -> str:
        count = int((self.cells.n_observed == 0).sum())
        left = any(x.rule.how == "gap" and x.recorded.failed.any() for x in self.cells.table.parts)
        text = f"The table has {plural(count, 'gap')}; {consequence}." * bool(count)
        return f"Failed runs are left out. {text}".strip() if left else text


def _as_scores(result: BaseResult) -> Scores:
    if isinstance(result, Scores):
        return result
    blocks = blocks_part(result)
    polarity = {NO_METRIC: "higher_is_better" if blocks.higher_is_better else "lower_is_better"}
    return Scores(blocks.values[:, :, None], blocks.tools, blocks.datasets, (NO_METRIC,), polarity)


def shown_metric(result: BaseResult, metric: str | None) -> Shown:
    """The named metric of a result or of scores, or else the first."""
    with collecting():
        if not isinstance(result, Workflow):
            scores = _as_scores(result)
            result, metric = results(scores, metric or scores.metric_ids[0]), None
        data, ids = result.prepared, result.prepared.metric_ids
        j = 0 if metric is None else find_metric(str(metric), ids, Registry())
        j = checks.position(metric, ids, "metric") if j is None else j
        if isinstance(result, ResultsTable):
            cells, ranks = result.cells, result.mean_ranks
        elif not data.metrics[j].has_direction:
            raise BeamError(f"This figure needs the direction of {ids[j]}, which is not known.")
        else:
            ranks = mean_ranks(cells := ShownScores(data, j), "available")[0]
    if not np.isfinite(cells.means).any():
        raise BeamError(f"There is no finite score of {cells.metric} to draw.")
    return Shown(cells, cells.blocks.best_first(np.nan_to_num(ranks, nan=np.inf)))


def cell_data(result: BaseResult, metric: str | None) -> dict[str, Any]:
    """What the R package draws of the scores: each cell, with the best tool first."""
    import pandas as pd

    shown = shown_metric(result, metric)
    cells, counts = shown.cells, shown.cells.counts
    arrays = {
        "mean": cells.means,
        "failed": counts.failed,
        "missing": counts.missing + counts.not_applicable,
    }
    labels = [cells.tools[i] for i in shown.order], cells.datasets
    index = pd.MultiIndex.from_product(labels, names=["tool", "dataset"])
    table = pd.DataFrame({name: x[shown.order].ravel() for name, x in arrays.items()}, index)
    return {"label": shown.label, "table": table.reset_index()}


def wants_log(values: Floats, log: bool | None, bounded: bool = False, span: float = 100) -> bool:
    """Whether to use a logarithmic axis: by default, if the values span this factor."""
    finite = values[np.isfinite(values)]
    positive = len(finite) > 0 and finite.min() > 0
    if log is None:
        return bool(positive and not bounded and finite.max() >= span * finite.min())
    if checks.flag(log, "log") and not positive:
        raise BeamError("A logarithmic axis needs positive scores, but some are 0 or less.")
    return log


def _scale(values: Floats, log: bool | None, bounded: bool) -> dict[str, Any]:
    """The scale of an axis. A few scores of 0 or less do not flatten a wide range of others."""
    finite = values[np.isfinite(values)]
    positive = finite[finite > 0]
    if log is None and 0.9 * len(finite) <= len(positive) < len(finite):
        least = max(positive.min(), -finite.min())
        if not bounded and positive.max() >= 1e4 * least:
            return {"value": "symlog", "linthresh": 10 ** np.ceil(np.log10(least)), "linscale": 3}
    return {"value": "log" if wants_log(values, log, bounded) else "linear"}


def _infinite_note(values: Floats) -> str:
    count = int(np.isinf(values).sum())
    return f"Not drawn: {plural(count, 'infinite score')}." if count else ""


def plain_ticks(axis: Axis, inches: float) -> None:
    """Ticks that are written as ordinary numbers, and that have room on an axis of this length."""
    low, high = sorted(axis.get_view_interval())
    digits = max(6, int(np.log10(max(-low, high) / (high - low))) + 3)
    count = int(np.clip(inches / (0.55 if digits == 6 else 0.09 * digits), 2, 8))
    axis.set_major_formatter(FuncFormatter(lambda x, _: f"{x + 0.0:.{digits}g}".replace("-", "−")))
    if axis.get_scale() == "symlog":
        axis.get_major_locator().set_params(numticks=count)  # type: ignore[call-arg]
        return
    if axis.get_scale() != "log":
        axis.set_major_locator(MaxNLocator(count, steps=[1, 2, 5, 10]))
        return
    axis.set_minor_formatter(NullFormatter())
    if high < 4 * low:
        axis.set_major_locator(MaxNLocator(count, steps=[1, 2, 5, 10]))
    else:
        dense = 3 * np.log10(high / low) <= count + 2
        axis.set_major_locator(
            LogLocator(subs=(1, 2, 5)) if dense else LogLocator(numticks=count + 1)
        )


_COUNT_COLUMN = 0.36  # inches
_HEADS = {"timeout": "T/O", "memory": "OOM", "crash": "crash", "missing": "gap"}


def _is_bounded(shown: Shown) -> bool:
    return bool(np.isfinite(shown.cells.table.card.ends[1]))


def _strip(canvas: Canvas, row: int, values: Floats, crowded: bool) -> None:
    values = np.sort(values[np.isfinite(values)])
    spread = 0.5 * ((np.arange(len(values)) * 0.618 + 0.5) % 1 - 0.5)
    dots: dict[str, Any] = {"markersize": 1.5 if crowded else 2.6, "markeredgewidth": 0}
    canvas.ax.plot(values, row + spread, "o", color=BLUE, alpha=0.75, rasterized=crowded, **dots)


def _boxed(cells: ShownScores, i: int, values: Floats) -> Floats:
    """The values behind a tool's box. One that a failure leaves without a number is infinite."""
    runs, table = cells.all_runs, cells.table
    last, worst = runs.last & (runs.tool == i), -np.inf if cells.higher.all() else np.inf
    if last.any() and (table.has_target or table.has_mixed_directions):
        return values[:0]  # The axis has no worst end.
    if len(cells.datasets) == 1:
        return np.append(values, np.full(last.sum(), worst))
    values = np.where(
        runs.count(last)[i] > 0, np.where(table.unbounded, worst, table.values[i]), values
    )
    return values[~np.isnan(values)]


def _box(canvas: Canvas, row: int, values: Floats) -> None:
    """The quartiles, cut at the ends of the axis."""
    low, middle, high = np.quantile(values.clip(*canvas.ax.get_xlim()), [0.25, 0.5, 0.75])
    canvas.ax.barh(row, high - low, 0.76, low, color=PALE)
    canvas.ax.vlines(
        middle, row - 0.38, row + 0.38, "black", linewidth=1.1, zorder=3, clip_on=False
    )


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
    result: BaseResult, page: Page, *, metric: str | None = None, log: bool | None = None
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
    canvas.ax.set_xscale(**_scale(every := np.concatenate(values), log, _is_bounded(shown)))
    for row, own in enumerate(values):
        _strip(canvas, row, own, len(every) > 2500)
    canvas.ax.set_xlim(canvas.ax.get_xlim())
    boxes = {row: x for row, i in enumerate(order) if len(x := _boxed(cells, i, values[row])) >= 5}
    for row, own in boxes.items():
        _box(canvas, row, own)
    _count_columns(canvas, counts)
    plain_ticks(canvas.ax.xaxis, canvas.width)
    canvas.labels(x=shown.label)

    means = ", as the mean of its runs" if cells.n_scored.max() > 1 else ""
    parts = ["A dot is one run." if single else f"A dot is the score on one dataset{means}."]
    if boxes:
        failures = ", with failed runs at the worst end" if cells.all_runs.last.any() else ""
        parts.append(f"Boxes and lines show the quartiles and the median{failures}.")
    parts.append("The tools are ordered by mean rank.")
    if counts:
        causes = "; ".join(
            f"{_HEADS[x]}, {CAUSES[x][0]}" for x in counts if x in ("timeout", "memory")
        )
        legend = f" ({causes})" if causes else ""
        parts.append(
            f"The numbers on the right count the runs without a score of their own{legend}."
        )
    return canvas.finish(
        f"Scores of each tool: {cells.name(True)}",
        shown.stand_in_note(),
        _infinite_note(every),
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
    result: BaseResult,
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
    ranks = cells.blocks.take(pair, range(cells.blocks.n)).centred
    shared = ~np.isnan(table[first[0]]) & ~np.isnan(table[second[0]])
    lead = np.where(shared, np.sign(ranks[0] - ranks[1]), np.nan)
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
    if (cells.n_scored < cells.n_observed)[list(pair)][:, ~edge & shared].any():
        parts.append("Points are means of the finished runs; colours also count the failed runs.")
    if np.isinf(cells.means[list(pair)][:, shared]).any():
        parts.append("Infinite scores are drawn at the edge.")
    lacking = int(np.isnan(lead).sum())
    return canvas.finish(
        f"One tool against another: {shown.label}",
        "Failed runs are drawn at their stand-ins."
        if cells.runs.failed[np.isin(cells.runs.tool, pair)].any()
        else "",
        f"Not drawn, for lack of a score: {plural(lacking, 'dataset')}." if lacking else "",
        caption=" ".join(parts),
    )


_MEASURES = {
    "ratio": "within a factor of the best",
    "difference": "within a distance of the best",
    "score": "at least as good as a score",
}


def _curves(
    canvas: Canvas, shown: Shown, curve: Callable[[int], tuple[Floats, Floats]], **line: Any
) -> None:
    """The leading tools in colour. Unless `top` is given, the others are drawn in grey."""
    page, order = canvas.page, shown.order
    named = page.first(order) if page.top else order[: len(PALETTE)]
    handles, labels = [], [shown.cells.tools[i] for i in named]
    for n, (i, style) in enumerate(zip(named, styles(), strict=False)):
        x, y = curve(i)
        step = max(len(x) // 6, 1)
        marks: dict[str, Any] = {"markevery": (n * step // len(named), step), "markersize": 3.2}
        handles += canvas.ax.plot(x, y, linewidth=1, zorder=3 - n / 1000, **marks, **style, **line)
    if not page.top and len(others := order[len(named) :]):
        for i in others:
            grey = canvas.ax.plot(*curve(i), color="#C8C8C8", linewidth=0.5, zorder=1, **line)
        handles += grey
        labels.append(plural(len(others), "other tool"))
    canvas.legend(handles, labels)


def _shortfalls(shown: Shown, measure: str | None) -> tuple[Floats, str]:
    """Tool by dataset: how far each mean is from the best, and the measure that was used."""
    values, higher = shown.merit(shown.cells.means)
    usable = ~(values <= 0).any(axis=0)
    positive = usable.mean() >= (1 if higher.any() else 0.9)
    if measure is None:
        measure = "ratio" if positive else "difference"
    if checks.choice(measure, _MEASURES, "measure") == "score":
        if higher.any() != higher.all():
            raise BeamError("Scores of metrics with different directions cannot share an axis.")
        return values, measure
    if measure == "ratio" and not positive:
        raise BeamError("Ratios need positive scores. Use the measure difference, or score.")
    best = np.where(higher, np.fmax.reduce(values), np.fmin.reduce(values))
    with np.errstate(all="ignore"):
        if measure == "ratio":
            ratios = np.where(values == best, 1, np.where(higher, best / values, values / best))
            return np.where(usable, ratios, np.nan), measure
        return np.where(values == best, 0, abs(values - best)), measure


@figure
def performance_profile(
    result: BaseResult, page: Page, *, metric: str | None = None, measure: str | None = None
) -> Figure:
    """Draw the share of datasets on which each tool comes within a factor of the best.

    Parameters
    ----------
    result : Scores or result
        The scores, or any result that was computed from them.
    metric : str, optional
        The metric to show. By default, it is the first.
    measure : {"ratio", "difference", "score"}, optional
        What the horizontal axis shows: the ratio to the best score of the dataset, the distance
        from it, or the score itself. The default is the ratio if the scores are positive, and
        otherwise the difference. Where lower is better, up to a tenth of the datasets may have a
        score of 0 or less, and are left out.

    Notes
    -----
    A dataset adds its weight to a curve at the mean of the tool's finished runs, times the share
    of its runs that finished. A failed run therefore never counts, and a curve ends at the share
    of finished runs. A gap is left out of that tool's curve.

    References
    ----------
    Dolan, E. D. and Moré, J. J. (2002). Benchmarking optimization software with performance
    profiles. Mathematical Programming, 91(2), 201-213.

    Examples
    --------
    >>> import beam
    >>> figure = beam.plot.performance_profile(beam.results([[1, 8], [2, 2]], "runtime"))
    >>> figure.axes[0].lines[0].get_ydata().tolist()
    [0.0, 0.5, 1.0, 1.0]
    """
    shown = shown_metric(result, metric)
    cells, (places, measure) = shown.cells, _shortfalls(shown, measure)
    weights = (cells.n_observed > 0) * (1 if cells.data.weights is None else cells.data.weights)
    left_out = np.isnan(places).all(axis=0) & (cells.n_scored > 0).any(axis=0)
    if left_out.any():
        page.notes.append(
            f"Left out for a score of 0 or less: {plural(left_out.sum(), 'dataset')}."
        )
    weights = weights * ~left_out
    steps = weights * cells.n_scored / np.maximum(cells.n_observed, 1)
    steps = steps / np.maximum(weights.sum(axis=1, keepdims=True), 1e-300)
    # The axis reaches as far as the named curves do.
    named = places[shown.order[: page.top or len(PALETTE)]]
    finite = np.append(named[np.isfinite(named)], [] if measure == "score" else np.nanmin(places))
    sign = -1 if measure == "score" and cells.higher.all() else 1
    log = measure != "difference" and finite.min() > 0 and finite.max() > 4 * finite.min()
    log = log and (measure == "ratio" or wants_log(finite, None))
    start, stop = (finite.min(), finite.max())[::sign]
    stop = stop * (stop / start) ** 0.03 if log else stop + 0.03 * (stop - start or sign)

    def curve(i: int) -> tuple[Floats, Floats]:
        kept = np.flatnonzero(sign * places[i] <= sign * stop)
        kept = kept[np.argsort(sign * places[i, kept], kind="stable")]
        heights = np.append(0, steps[i, kept].cumsum())
        return np.r_[start, places[i, kept].clip(*sorted([start, stop])), stop], np.append(
            heights, heights[-1]
        )

    canvas = Canvas(page, 4.2, 2.3)
    _curves(canvas, shown, curve, drawstyle="steps-post", clip_on=False)
    canvas.ax.set(xscale="log" if log else "linear", xlim=(start, stop), ylim=(0, 1.02))
    canvas.ax.yaxis.set_major_formatter(PercentFormatter(1, 0))
    plain_ticks(canvas.ax.xaxis, canvas.width)
    across = {"ratio": "factor from the best", "difference": "distance from the best"}.get(measure)
    share = "share of datasets" if cells.data.weights is None else "weighted share of datasets"
    canvas.labels(x=f"{across} {cells.name(True)}" if across else shown.label, y=share)
    failures = " Failed runs never count." if (cells.n_scored < cells.n_observed).any() else ""
    return canvas.finish(
        f"Performance profile: {cells.name(True)}",
        shown.stand_in_note(),
        shown.gap_note("each curve covers the datasets on which its tool has a result"),
        caption=f"Each curve gives the {share} on which a tool is {_MEASURES[measure]}. A higher "
        f"curve is better.{failures}",
    )


@figure
def cactus(
    result: BaseResult, page: Page, *, metric: str | None = None, log: bool | None = None
) -> Figure:
    """Draw how many runs each tool finishes within a given time, or with a given score.

    Parameters
    ----------
    result : Scores or result
        The scores, or any result that was computed from them.
    metric : str, optional
        The metric to show. By default, it is the first.
    log : bool, optional
        Whether the vertical axis is logarithmic. By default, it is if the scores span a factor of
        100.

    Examples
    --------
    >>> import beam
    >>> figure = beam.plot.cactus(beam.results([[8, 1], [9, 9]], "runtime"))
    >>> figure.axes[0].lines[0].get_ydata().tolist()
    [1.0, 8.0]
    """
    shown = shown_metric(result, metric)
    cells = shown.cells
    runs = cells.runs.where(~cells.runs.failed)
    values, higher = shown.merit(runs.value)
    if higher.any() != higher.all():
        raise BeamError("Scores of metrics with different directions cannot share an axis.")

    def curve(i: int) -> tuple[Floats, Floats]:
        own = np.sort(values[runs.tool == i])
        return np.arange(1.0, len(own) + 1), own[::-1] if higher.all() else own

    canvas = Canvas(page, 4.2, 2.3)
    _curves(canvas, shown, curve)
    canvas.ax.set_yscale(**_scale(values, log, _is_bounded(shown)))
    total = int(cells.counts.total.sum(axis=1).max())
    canvas.ax.set_xlim(0, 1.02 * total)
    canvas.ax.xaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10], integer=True))
    plain_ticks(canvas.ax.yaxis, 1.5 * canvas.height)
    unit = "runs" if cells.counts.total.max() > 1 else "datasets"
    targeted = cells.table.has_target
    name = f"distance of {cells.name(True)} from its target" if targeted else cells.name(True)
    canvas.labels(x=f"finished {unit}, of {total:,}", y=name)
    return canvas.finish(
        f"Cactus plot: {cells.name(True)}",
        shown.gap_note("a gap shortens a curve just as a failure does"),
        _infinite_note(values),
        caption=f"Each curve shows a tool's finished runs, sorted from best to worst. A curve that "
        f"stays {'higher' if higher.all() else 'lower'} and reaches further right is better.",
    )
