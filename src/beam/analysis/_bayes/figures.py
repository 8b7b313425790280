"""The figures of `bayes`: the posterior of one pair, and the matrix of all."""

import math

import numpy as np
from matplotlib.collections import PatchCollection
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure
from matplotlib.patches import Patch, Rectangle

from beam._core import checks
from beam._core.errors import BeamError
from beam._core.text import plural
from beam._core.types import Floats, Labels
from beam.analysis._bayes.options import TEST_NAMES
from beam.analysis._bayes.result import BayesComparison
from beam.plot._canvas import BLUE, GREY, ORANGE, Canvas, rows_canvas
from beam.plot._page import Page, figure, part_of

_NEEDS = "the result of bayes"
_CORNERS = np.array([[0, 0], [0.5, math.sqrt(3) / 2], [1, 0]])  # A, equivalent, B
_COLOURS = BLUE, "#C8C8C8", ORANGE
_DRAWS = 20_000


def _chosen_pair(result: BayesComparison, pair: Labels | None) -> tuple[int, int]:
    """The pair that was asked for, or else the first of the leading tools that were compared."""
    if pair is not None:
        found = [checks.position(x, result.tool_names, "tool") for x in checks.items(pair, "pair")]
        if len(set(found)) != 2 or len(found) != 2:
            raise checks.refuse("pair", "two different tools", pair)
        return found[0], found[1]
    compared = np.argwhere(~np.isnan(result.p_better[np.ix_(result.order, result.order)]))
    if not len(compared):
        raise BeamError("No pair of tools could be compared, so there is no posterior to draw.")
    i, j = result.order[compared[0]]
    return int(i), int(j)


def _triangle(page: Page, draws: Floats, labels: list[str]) -> Canvas:
    canvas = Canvas(page, 2.9, 3.2)
    shades = LinearSegmentedColormap.from_list("draws", ["#DCE9F5", BLUE, "black"])
    x, y = (draws @ _CORNERS).T
    canvas.ax.hexbin(x, y, gridsize=50, extent=(0, 1, 0, 1), mincnt=1, cmap=shades, linewidths=0)
    canvas.ax.plot(*_CORNERS[[0, 1, 2, 0]].T, color="black", linewidth=0.8)
    for middle in (_CORNERS + np.roll(_CORNERS, 1, axis=0)) / 2:
        canvas.ax.plot(*np.column_stack([middle, _CORNERS.mean(axis=0)]), color=GREY, linewidth=0.6)
    for label, place in zip(labels, [(0.2, -0.09), (0.5, 0.95), (0.8, -0.09)], strict=True):
        canvas.text(*place, label)
    canvas.ax.set(xlim=(-0.02, 1.02), ylim=(-0.16, 1.02))
    canvas.ax.set_axis_off()
    return canvas


def _histogram(
    page: Page, values: Floats, bounds: tuple[float, float], labels: list[str], axis: str
) -> Canvas:
    """The draws, coloured by the region that they fall in."""
    canvas = Canvas(page, 3.0, 1.7)
    low, high = np.quantile(values, [0.002, 0.998])
    reach = max(high, bounds[1]) - min(low, bounds[0]) or 1.0
    edges = np.linspace(min(low, bounds[0]) - 0.05 * reach, max(high, bounds[1]) + 0.05 * reach, 61)
    regions = values > bounds[1], (bounds[0] <= values) & (values <= bounds[1]), values < bounds[0]
    canvas.ax.hist([values[x] for x in regions], edges.tolist(), stacked=True, color=list(_COLOURS))
    for bound in set(bounds):
        canvas.ax.axvline(bound, color="black", linewidth=0.6)
    canvas.ax.set_yticks([])
    canvas.labels(x=axis, y="posterior density")
    shown = [0, 1, 2] if bounds[0] < bounds[1] else [0, 2]
    canvas.legend([Patch(color=_COLOURS[i]) for i in shown], [labels[i] for i in shown])
    return canvas


@figure
def simplex(result: BayesComparison, page: Page, *, pair: Labels | None = None) -> Figure:
    """Draw the posterior of one pair of tools, in the triangle of its three outcomes.

    A posterior that has only one dimension is drawn as a histogram. That holds for the correlated
    t test, and for the signed-rank test without a region of practical equivalence.

    Parameters
    ----------
    result : BayesComparison
        The result of `beam.bayes`.
    pair : sequence of two str or int, optional
        The two tools. By default, the two that lead.

    Examples
    --------
    >>> import beam
    >>> a = np.linspace(0.6, 0.9, 20)
    >>> result = beam.bayes([a, a[::-1], a - 0.1], "accuracy", rope=0.01)
    >>> beam.plot.caption(simplex(result, pair=["tool_1", "tool_3"])).split(".")[0]
    'Bayesian signed-rank test of tool_1 and tool_3 on 20 datasets'
    """
    result = part_of(result, BayesComparison, _NEEDS)
    i, j = _chosen_pair(result, pair)
    a, b = result.tool_names[i], result.tool_names[j]
    draws = result.posterior(a, b, _DRAWS)
    labels = [
        f"{a}\nis better: {result.p_better[i, j]:.3f}",
        f"equivalent: {result.p_equivalent[i, j]:.3f}",
        f"{b}\nis better: {result.p_better[j, i]:.3f}",
    ]
    caption = "The numbers are posterior probabilities."
    if result.test in ("correlated_t", "shares"):
        axis = f"mean lead of {a} in {result.metric}"
        canvas = _histogram(page, draws, (-result.rope, result.rope), labels, axis)
    elif result.test == "signed_rank" and not result.rope:
        axis = f"chance that {a} leads on the average of two datasets"
        canvas = _histogram(page, draws[:, 0], (0.5, 0.5), labels, axis)
    else:
        canvas = _triangle(page, draws, labels)
        caption = (
            "Darker cells hold more posterior draws of the chances of the three outcomes. Each "
            "number is the probability of the part of the triangle next to it."
        )
    size = plural(int(result.n[i, j]), result.unit)
    title = f"{TEST_NAMES[result.test]} of {a} and {b} on {size}"
    return canvas.finish(title, *_rope_notes(result), caption=caption)


def _rope_notes(result: BayesComparison) -> list[str]:
    return [f"Equivalent means {result.rope_text()}."] if result.rope else []


@figure
def bayes_matrix(result: BayesComparison, page: Page) -> Figure:
    """Draw the three posterior probabilities of every pair as a divided bar.

    Parameters
    ----------
    result : BayesComparison
        The result of `beam.bayes`.

    Examples
    --------
    >>> import beam
    >>> a = np.linspace(0.6, 0.9, 20)
    >>> result = beam.bayes([a, a[::-1], a - 0.1], "accuracy", rope=0.01)
    >>> beam.plot.caption(bayes_matrix(result)).split(".")[0]
    'Bayesian signed-rank test on accuracy'
    """
    result = part_of(result, BayesComparison, _NEEDS)
    names = result.tool_names
    if result.control is None:
        rows = columns = page.first(result.order.tolist(), "tools", 40)
    else:
        columns = [names.index(result.control)]
        rows = page.first([i for i in result.order.tolist() if i not in columns])
    step = min(2.5 / len(columns) ** 0.7, 0.8 if len(columns) > 1 else 2.5)
    canvas = rows_canvas(page, step * len(columns), [names[i] for i in rows])
    canvas.ax.xaxis.tick_top()
    canvas.columns([names[j] for j in columns])
    canvas.ax.spines[:].set_visible(False)
    bars, fills, frames = [], [], []
    for y, x in np.argwhere(~np.isnan(result.p_better[np.ix_(rows, columns)])):
        i, j, left = rows[y], columns[x], x - 0.44
        shares = result.p_better[i, j], result.p_equivalent[i, j], result.p_better[j, i]
        for share, colour in zip(shares, _COLOURS, strict=True):
            if share > 1e-3:
                bars.append(Rectangle((left, y - 0.38), 0.88 * share, 0.76))
                fills.append(colour)
            left += 0.88 * share
        if result.better[i, j] or result.better[j, i] or result.equivalent[i, j]:
            frames.append(Rectangle((x - 0.44, y - 0.38), 0.88, 0.76))
    canvas.ax.add_collection(PatchCollection(bars, facecolors=fills, linewidths=0))
    outline = {"facecolor": "none", "edgecolor": "black", "linewidth": 0.7}
    canvas.ax.add_collection(PatchCollection(frames, **outline))  # type: ignore[arg-type]
    keys = dict(zip(("row is better", "equivalent", "column is better"), _COLOURS, strict=True))
    keys = {name: colour for name, colour in keys.items() if colour in fills}
    shown = {name: Patch(color=colour) for name, colour in keys.items()}
    if result.decides:
        shown[f"decided at {result.level:g}"] = Patch(**outline)  # type: ignore[arg-type]
    canvas.legend(list(shown.values()), list(shown))
    return canvas.finish(
        f"{TEST_NAMES[result.test]} on {result.metric}",
        *_rope_notes(result),
        caption="Each bar is divided in proportion to the posterior probabilities of the outcomes. "
        "A blank cell is a pair that was not compared.",
    )
