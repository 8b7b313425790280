"""One curve per tool: the performance profile and the cactus plot."""

from collections.abc import Callable
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from beam._core import checks
from beam._core.errors import BeamError
from beam._core.result import Result
from beam._core.text import plural
from beam._core.types import Floats
from beam.analysis._results.base_figures import Shown, plain_ticks, shown_metric, wants_log
from beam.plot._canvas import PALETTE, Canvas, styles
from beam.plot._page import Page, figure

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
    positive = not (values <= 0).any()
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
            return np.where(
                values == best, 1, np.where(higher, best / values, values / best)
            ), measure
        return np.where(values == best, 0, abs(values - best)), measure


@figure
def performance_profile(
    result: Result, page: Page, *, metric: str | None = None, measure: str | None = None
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
        from it, or the score itself. The default is the ratio if all scores are positive, and
        otherwise the difference.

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
    canvas.labels(x=f"{across} {cells.name()}" if across else shown.label, y=share)
    failures = " Failed runs never count." if (cells.n_scored < cells.n_observed).any() else ""
    return canvas.finish(
        f"Performance profile: {cells.name()}",
        shown.stand_in_note(),
        shown.gap_note("each curve covers the datasets that its tool was run on"),
        caption=f"Each curve gives the {share} on which a tool is {_MEASURES[measure]}. A higher "
        f"curve is better.{failures}",
    )


@figure
def cactus(
    result: Result, page: Page, *, metric: str | None = None, log: bool | None = None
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
    runs = cells.runs.where(~cells.runs.failed & np.isfinite(cells.runs.value))
    values, higher = shown.merit(runs.value)
    if higher.any() != higher.all():
        raise BeamError("Scores of metrics with different directions cannot share an axis.")

    def curve(i: int) -> tuple[Floats, Floats]:
        own = np.sort(values[runs.tool == i])
        return np.arange(1.0, len(own) + 1), own[::-1] if higher.all() else own

    canvas = Canvas(page, 4.2, 2.3)
    _curves(canvas, shown, curve)
    if wants_log(values, log, bool(np.isfinite(cells.table.card.ends[1]))):
        canvas.ax.set_yscale("log")
    total = int(cells.counts.total.sum(axis=1).max())
    canvas.ax.set_xlim(0, 1.02 * total)
    canvas.ax.xaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10], integer=True))
    plain_ticks(canvas.ax.yaxis, 1.5 * canvas.height)
    unit = "runs" if cells.counts.total.max() > 1 else "datasets"
    targeted = cells.table.has_target
    name = f"distance of {cells.name()} from its target" if targeted else cells.name()
    canvas.labels(x=f"finished {unit}, of {total:,}", y=name)
    return canvas.finish(
        f"Cactus plot: {cells.name()}",
        shown.gap_note("a gap shortens a curve just as a failure does"),
        caption=f"Each curve shows a tool's finished runs, sorted from best to worst. A curve that "
        f"stays {'higher' if higher.all() else 'lower'} and reaches further right is better.",
    )
