"""Figures of a multi-criteria ranking."""

import numpy as np
from matplotlib.figure import Figure

from beam import mcda
from beam._core import limits
from beam._core.result import Result
from beam._core.text import percent
from beam.analysis._present import figures_of
from beam.analysis._stats.difference_figures import critical_difference
from beam.analysis._stats.pair_figures import pairwise
from beam.analysis._stats.position_figures import position_map
from beam.plot._canvas import BLUE, GREY, Draw, rows_canvas
from beam.plot._page import Page, figure, part_of

__all__ = ["ranking", "smaa"]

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
def ranking(result: Result, page: Page) -> Figure:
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
    run = part_of(result, mcda.Result, ("result",), "a ranking, as rank gives")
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
    return canvas.finish(
        run.title(), caption=f"{_bar_caption(run)} The weights are in parentheses."
    )


@figure
def smaa(result: Result, page: Page) -> Figure:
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
    draws = part_of(result, mcda.SmaaResult, ("smaa", "sensitivity smaa"), needs)
    order = page.first(np.argsort(draws.mean_ranks, kind="stable"))
    names, shares = [draws.tool_names[i] for i in order], draws.rank_acceptability_index[order]
    return position_map(page, names, shares, "share of draws").finish(
        f"Positions under random weights ({draws.title()})",
        caption=f"Each row gives the percentage of {draws.n_samples:,} random weight vectors under "
        "which a tool took each position.",
    )


@figures_of.register
def _(result: mcda.Result) -> list[Draw]:
    return [ranking]


@figures_of.register
def _(result: mcda.SmaaResult) -> list[Draw]:
    return [smaa]


@figures_of.register
def _(result: mcda.CriticalDifferenceReport) -> list[Draw]:
    return [critical_difference, pairwise]
