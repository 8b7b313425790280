"""How uncertain the positions of the tools are."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.colors import PowerNorm
from matplotlib.figure import Figure

from beam import stats
from beam._core.errors import collecting
from beam._core.result import Result
from beam._core.types import Floats
from beam.analysis._common.figures import blocks_part
from beam.analysis._results.base_figures import shown_metric
from beam.analysis._stats.pair_figures import rank_name, ranks_of
from beam.plot._canvas import BLUE, GREY, SAND, Canvas, rows_canvas
from beam.plot._page import Page, figure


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


def _sets_of(result: Result) -> stats.RankIntervals | None:
    found = (
        result if isinstance(result, stats.RankIntervals) else getattr(result, "intervals", None)
    )
    return found if isinstance(found, stats.RankIntervals) else None


@figure
def bootstrap_positions(result: Result, page: Page, *, metric: str | None = None) -> Figure:
    """Draw how often each tool takes each position when the datasets are resampled.

    Parameters
    ----------
    result : Scores or result
        The result of `beam.stats.rank_intervals` or of ``compare(intervals=True)``. For any other,
        and for scores, `beam.stats.rank_intervals` is run with its defaults.
    metric : str, optional
        The metric, if the result has several. By default, it is the first.

    Examples
    --------
    >>> import beam
    >>> figure = beam.plot.bootstrap_positions(beam.results([[1] * 12, [0] * 12], "accuracy"))
    >>> [text.get_text() for text in figure.axes[0].texts]
    ['100', '100']
    """
    sets, subject = _sets_of(result), getattr(result, "metric", None)
    if sets is None:
        blocks = getattr(result, "blocks", None)
        if blocks is None:
            cells = shown_metric(result, metric).cells
            blocks, subject = cells.blocks, cells.metric
            ranked = blocks.present & (blocks.sizes > 1)
            blocks = blocks.take(
                np.flatnonzero(ranked.any(axis=1)), np.flatnonzero(ranked.any(axis=0))
            )
        with collecting():
            sets = stats.rank_intervals(blocks)
    order = page.first(sets.blocks.best_first(sets.mean_ranks))
    names = [sets.tool_names[i] for i in order]
    return position_map(page, names, sets.frequencies[order], "share of resamples").finish(
        f"Positions under resampling{f': {subject}' if subject else ''}",
        caption=f"Each row gives the percentage of {sets.n_resamples:,} bootstrap resamples of the "
        f"{sets.blocks.n:,} datasets (seed {sets.seed}) in which a tool took each position, by "
        f"{rank_name(sets.blocks)}. This describes stability; it is not the probability of a "
        "tool's true position.",
    )


def _draw_sets(sets: stats.RankIntervals, page: Page) -> Figure:
    blocks, ranks = sets.blocks, sets.mean_ranks
    order = page.first(blocks.best_first(ranks))
    canvas = rows_canvas(page, 4, [f"{blocks.tools[i]}  ({ranks[i]:.2f})" for i in order])
    y, places = np.arange(len(order)), 1 + (ranks[order, None] > ranks + 1e-9).sum(axis=1)
    ends = np.column_stack([sets.lower[order], sets.upper[order], np.full(len(y), np.nan)])
    drawn: dict[str, Any] = {}
    (drawn[f"simultaneous {100 * sets.level:g}% confidence set"],) = canvas.ax.plot(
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


def _draw_bounds(result: Result, page: Page) -> Figure:
    blocks = blocks_part(result, "rank intervals, or the scores of one metric")
    bounds = getattr(getattr(result, "only", result), "bounds", None) or stats.rank_bounds(blocks)
    ranks = ranks_of(blocks) if len(blocks.components) == 1 else None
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
def rank_intervals(result: Result, page: Page) -> Figure:
    """Draw the confidence sets for the positions, or the bounds that gaps leave on the mean ranks.

    Parameters
    ----------
    result : result
        The result of `beam.stats.rank_intervals` or of ``compare(intervals=True)`` gives the sets.
        That of `beam.stats.rank_bounds`, of `beam.gaps` for one metric, or of a plain
        `beam.compare` gives the bounds.

    Examples
    --------
    >>> import beam
    >>> figure = beam.plot.rank_intervals(beam.stats.rank_intervals([[2] * 12, [1] * 12]))
    >>> [label.get_text() for label in figure.axes[0].get_yticklabels()]
    ['tool_1  (1.00)', 'tool_2  (2.00)']
    """
    sets = _sets_of(result)
    return _draw_sets(sets, page) if sets else _draw_bounds(result, page)
