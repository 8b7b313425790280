"""The predicted ranking, and the map of the runs to do next."""

from typing import Any

import numpy as np
from matplotlib.colors import ListedColormap
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from beam._core.parallel import batches
from beam.analysis._plan.result import RunPlan
from beam.plot._canvas import BLUE, GREY, PALE, SAND, rows_canvas
from beam.plot._page import Page, figure, part_of
from beam.stats._posterior import WIDENING, PosteriorRanks

_MOST_NAMED_DATASETS = 45
_CELLS_PER_MESH = 200_000  # Ctrl-C waits until a whole mesh has been drawn.


@figure
def predicted_ranks(result: RunPlan | PosteriorRanks, page: Page) -> Figure:
    """Draw the predicted mean ranks with their intervals, inside the bounds that assume nothing.

    Parameters
    ----------
    result : RunPlan or PosteriorRanks
        The result of `beam.plan` or `beam.stats.posterior_ranks`.

    Examples
    --------
    >>> import beam
    >>> result = beam.plan([[0.9, 0.7] * 14 + [None] * 2, [0.8] * 30], "accuracy")
    >>> beam.plot.caption(beam.plot.predicted_ranks(result))[:20]
    'Predicted mean ranks'
    """
    found = part_of(result, PosteriorRanks, "posterior ranks, as plan gives")
    order, bounds = page.first(found.order), found.bounds
    canvas, y = rows_canvas(page, 4.5, [found.tool_names[i] for i in order]), np.arange(len(order))
    drawn: dict[str, Any] = {}
    if not found.is_exact:
        widths = (bounds.worst - bounds.best)[order]
        drawn["however the gaps are filled"] = canvas.ax.barh(
            y, widths, 0.7, bounds.best[order], color=SAND, edgecolor=GREY, linewidth=0.4
        )
    if found.blocks.has_gaps:
        drawn[f"{100 * found.level:g}% interval"] = canvas.ax.hlines(
            y, found.lower[order], found.upper[order], color=BLUE, linewidth=2.5
        )
    (drawn["mean rank"],) = canvas.ax.plot(found.mean_ranks[order], y, "ko", markersize=3.5)
    canvas.rank_axis(found.blocks.k, "mean rank of the completed table (1 is best)")
    canvas.legend(list(drawn.values())[::-1], list(drawn)[::-1])
    caption = "Bars are the bounds that hold whatever the missing scores are."
    if found.blocks.has_gaps:
        caption = f"Lines are posterior intervals, widened by a factor of {WIDENING:g}. {caption}"
    elif found.is_exact:
        caption = "There are no gaps, so the mean ranks are exact."
    return canvas.finish(f"Predicted mean ranks: {found.blocks.size_text()}", caption=caption)


@figure
def next_runs(result: RunPlan, page: Page) -> Figure:
    """Draw the cells that have a result, the gaps, and the gaps that are to be run next.

    Parameters
    ----------
    result : RunPlan
        The result of `beam.plan`.

    Examples
    --------
    >>> import beam
    >>> result = beam.plan([[0.9, 0.7] * 14 + [None] * 2, [0.8] * 30], "accuracy")
    >>> beam.plot.caption(beam.plot.next_runs(result))[:9]
    'Next runs'
    """
    plan = part_of(result, RunPlan, "the result of plan")
    blocks, order = plan.posterior.blocks, page.first(plan.posterior.order)
    state = blocks.present.astype(int)
    state[tuple(plan.cells.reshape(-1, 2).T)] = 2
    columns = np.lexsort([np.array(blocks.datasets), blocks.sizes, -(state == 2).sum(axis=0)])
    width = float(np.clip(0.15 * blocks.n, 2, 6))
    canvas = rows_canvas(page, width, [blocks.tools[i] for i in order])
    colours = {"gap": "white", "has a result": PALE, "run next": BLUE}
    named = blocks.n <= _MOST_NAMED_DATASETS
    for part in batches(blocks.n, _CELLS_PER_MESH // len(order), "Drawing"):
        canvas.ax.pcolormesh(
            np.arange(part.start, part.stop + 1) - 0.5,
            np.arange(len(order) + 1) - 0.5,
            state[np.ix_(order, columns[part])],
            cmap=ListedColormap(list(colours.values())),
            vmin=0,
            vmax=2,
            edgecolors="#BBBBBB" if named else "none",
            linewidth=0.3,
            rasterized=state.size > 2000,
        )
    if named:
        canvas.columns([blocks.datasets[d] for d in columns])
    else:
        canvas.ax.set_xticks([])
        canvas.labels(x=f"{blocks.n:,} datasets")
    canvas.legend([Patch(facecolor=c, edgecolor=GREY) for c in colours.values()], list(colours))
    caption = "Tools are in their predicted order, and the datasets with proposed runs come first."
    return canvas.finish(plan.csv_table().title, caption=caption)
