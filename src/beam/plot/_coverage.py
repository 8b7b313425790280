"""The figure of the data's coverage, which every analysis can show."""

from typing import Any

import numpy as np
from matplotlib.collections import PolyCollection
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from beam._core.result import BaseResult
from beam._core.text import percent
from beam._core.types import Floats, Ints, Names
from beam.data._labels import NO_DATASET
from beam.data._options import Preparation
from beam.data._scores import Scores
from beam.data._table import Prepared
from beam.data._workflow import Workflow
from beam.plot._canvas import GREY, ORANGE, Canvas, rows_canvas
from beam.plot._page import Page, figure, part_of
from beam.stats._blocks import Blocks

# How each way for a run to end is called and drawn. The colours differ in lightness too.
CAUSES = {
    "finished": ("score", "#A6CEE8", "o"),
    "timeout": ("time-out", ORANGE, ">"),
    "memory": ("out of memory", "#8E3A6B", "s"),
    "crash": ("crash", "black", "X"),
    "not_applicable": ("not applicable", "#8C8C8C", "_"),
    "missing": ("gap", "white", "o"),
}
_COLUMN = 0.15  # inches
_NARROWEST_LABELLED = 0.085


def blocks_part(result: BaseResult, needs: str = "a table of scores") -> Blocks:
    return part_of(result, Blocks, needs)


def _counts(result: BaseResult) -> tuple[dict[str, Ints], Names, Names]:
    """The numbers of runs by cause, as tool by column by metric arrays, and the labels."""
    if isinstance(result, Scores):
        data = Prepared(result, (None,) * len(result.metric_ids), Preparation())
    elif isinstance(result, Workflow):
        data = result.prepared
    else:
        blocks = blocks_part(result)
        present = blocks.present[:, :, None].astype(np.int64)
        return {"finished": present, "missing": 1 - present}, blocks.tools, blocks.datasets
    each, scores = [metric.counts.by_cause() for metric in data.metrics], data.scores
    counts = {cause: np.stack([x[cause] for x in each], axis=2) for cause in each[0]}
    if scores.dataset_names == (NO_DATASET,):
        turned = {cause: x.transpose(0, 2, 1) for cause, x in counts.items()}
        return turned, scores.tool_names, data.metric_ids
    return counts, scores.tool_names, scores.dataset_names


def _bands(canvas: Canvas, start: Floats, share: Floats, colour: str) -> None:
    """In each cell, a band that takes this share of its height."""
    y, x = np.nonzero(share)
    low = y + 0.5 - start[y, x]
    high = low - share[y, x]
    corners = [[x - 0.5, low], [x + 0.5, low], [x + 0.5, high], [x - 0.5, high]]
    bands = PolyCollection(np.transpose(corners, (2, 0, 1)), facecolors=colour, linewidths=0)  # type: ignore[arg-type]
    bands.set_rasterized(len(x) > 3000)
    canvas.ax.add_collection(bands)


@figure
def coverage(result: BaseResult, page: Page) -> Figure:
    """Draw which tool has scores on which dataset, and why the other runs have none.

    Parameters
    ----------
    result : Scores or result
        The scores, or any result that was computed from a tool-by-dataset table.

    Examples
    --------
    >>> import beam
    >>> figure = beam.plot.coverage(beam.gaps([[0.9, 0.7], [0.8, None]], "accuracy"))
    >>> beam.plot.caption(figure).split(".")[0]
    'Coverage: 75% of the cells have a score'
    """
    by_metric, tools, columns = _counts(result)
    counts = {cause: by_metric[cause].sum(axis=2) for cause in CAUSES if cause in by_metric}
    total = np.sum(list(counts.values()), axis=0)
    finished = counts["finished"] / total
    down = page.first(np.argsort(-finished.mean(axis=1), kind="stable"))
    across, n = np.argsort(-finished.mean(axis=0), kind="stable"), len(columns)
    canvas = rows_canvas(page, max(_COLUMN * n, 1.5), [tools[i] for i in down], 0.16)
    canvas.ax.spines[:].set(visible=True, color=GREY, linewidth=0.5)
    canvas.ax.set_facecolor(CAUSES["finished"][1])
    start, shown = np.zeros((len(down), n)), ["finished"]
    for cause in list(counts)[1:]:
        if (share := (counts[cause] / total)[np.ix_(down, across)]).any():
            _bands(canvas, start, share, CAUSES[cause][1])
            start, shown = start + share, [*shown, cause]
    grid: dict[str, Any] = {"color": GREY, "linewidth": 0.25}
    canvas.ax.hlines(np.arange(len(down)) - 0.5, -0.5, n - 0.5, **grid)
    if canvas.width / n >= _NARROWEST_LABELLED:
        canvas.ax.vlines(np.arange(n) - 0.5, -0.5, len(down) - 0.5, **grid)
        canvas.columns([columns[b] for b in across])
    else:
        canvas.ax.set(xticks=[], xlim=(-0.5, n - 0.5))
        canvas.labels(x=f"{n:,} datasets")
    patches = [Patch(facecolor=CAUSES[x][1], edgecolor=GREY, linewidth=0.5) for x in shown]
    canvas.legend(patches, [CAUSES[cause][0] for cause in shown])
    metrics = by_metric["finished"].shape[2]
    unit = (
        "scores exist" if metrics > 1 else f"{'runs' if total.max() > 1 else 'cells'} have a score"
    )
    divided = f"its runs{' and metrics' if metrics > 1 else ''}"
    return canvas.finish(
        f"Coverage: {percent(counts['finished'].sum() / total.sum())} of the "
        f"{'possible ' if metrics > 1 else ''}{unit}",
        caption=(f"Each cell is divided in proportion to {divided}. " if total.max() > 1 else "")
        + "The best covered rows and columns come first.",
    )
