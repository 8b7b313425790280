"""Figures about the datasets: coverage, difficulty and discrimination."""

import itertools
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator

from beam import mcda
from beam._core.arrays import mean_present
from beam._core.text import number, percent
from beam.io import Scores
from beam.io._scores import NO_DATASET
from beam.plot._canvas import BLUE, GREY, MOST_ROWS, PALETTE, literal, part_of, rows_canvas
from beam.stats._blocks import Blocks

_COLUMN = 0.17


def coverage(result: Any, ax: Axes | None = None) -> Figure:
    """The map of which tool has scores on which dataset, the best covered first.

    `result` is a `Scores`, or any result computed from a tool-by-dataset table.
    """
    found: Any = getattr(result, "_scores", result)
    if isinstance(found, Scores):
        present, tools, columns = ~np.isnan(found.values), found.tool_names, found.dataset_names
        if columns == (NO_DATASET,):
            present, columns = present.transpose(0, 2, 1), found.metric_ids
    else:
        blocks = part_of(result, Blocks, ("_blocks", "_omnibus _blocks"), "a table of scores")
        present, tools, columns = blocks.present[:, :, None], blocks.tools, blocks.datasets
    share = present.mean(axis=2)
    down, across = (np.argsort(-share.mean(axis=axis), kind="stable") for axis in (1, 0))
    n = len(columns)
    labelled = n <= MOST_ROWS
    canvas = rows_canvas(ax, max(_COLUMN * n, 2.0) if labelled else 8, [tools[i] for i in down])
    edges = np.arange(n + 1) - 0.5, np.arange(len(tools) + 1) - 0.5
    image = canvas.ax.pcolormesh(
        *edges,
        share[np.ix_(down, across)],
        cmap="Blues",
        vmin=0,
        vmax=1,
        edgecolors="#BBBBBB" if labelled else "none",
        linewidth=0.3,
        rasterized=share.size > 2000,
    )
    if labelled:
        canvas.columns([columns[b] for b in across], max(_COLUMN, 2.0 / n))
    else:
        canvas.ax.set_xticks([])
        canvas.ax.set_xlabel(f"{n:,} datasets", **literal(canvas.size))
    if present.shape[2] > 1:
        canvas.colour_key(image, "metrics scored")
    else:
        canvas.legend(
            [Patch(facecolor=image.cmap(x), edgecolor=GREY) for x in (1.0, 0.0)], ["score", "gap"]
        )
    return canvas.finish(f"Coverage: {percent(present.mean())} of the cells have a score")


def difficulty(result: Any, ax: Axes | None = None) -> Figure:
    """Each family's pooled score on each dataset, the hardest first.

    `result` comes from `beam.difficulty` with families, or `beam.mcda.difficulty_concordance`.
    """
    report = part_of(
        result, mcda.DifficultyConcordanceReport, ("concordance",), "families of tools"
    )
    order = np.argsort(mean_present(report.family_score, 0), kind="stable")
    canvas = rows_canvas(
        ax, 4, [report._datasets[b] for b in order], 0.18 if len(order) > 30 else 0.26
    )
    styles = zip(itertools.cycle(PALETTE), itertools.cycle("osD^v<>PX*h"))
    lines = [
        canvas.ax.plot(
            profile[order],
            range(len(order)),
            color=colour,
            marker=marker,
            markersize=4.5,
            linewidth=0.6,
        )[0]
        for profile, (colour, marker) in zip(report.family_score, styles, strict=False)
    ]
    canvas.ax.set(xlim=(-0.02, 1.02), xticks=np.linspace(0, 1, 6))
    canvas.ax.set_xlabel("pooled score (higher is easier)", **literal(canvas.size))
    canvas.legend(lines, report.family_names)
    return canvas.finish(
        "Difficulty by family: mean Spearman correlation "
        f"{number(report.mean_pairwise_concordance, 2)}"
    )


def discrimination(result: Any, ax: Axes | None = None) -> Figure:
    """How far each dataset spreads the tools, with Kendall's W of its metrics.

    `result` comes from `beam.difficulty` or `beam.mcda.dataset_discrimination`.
    """
    report = part_of(
        result, mcda.DatasetDiscriminationReport, ("discrimination",), "a dataset analysis"
    )
    order = report.order
    spread, w = report.spread[order], report.kendall_w[order]
    canvas = rows_canvas(
        ax, 4, [report._pooled.datasets[b] for b in order], 0.18 if len(order) > 30 else 0.24
    )
    canvas.ax.barh(range(len(order)), np.nan_to_num(spread), 0.7, color=BLUE)
    reach = max(np.nan_to_num(spread).max(), 0.01)
    for y, (length, agreement) in enumerate(zip(spread, w, strict=True)):
        note = (
            "under 2 tools" if np.isnan(length) else f"W = {agreement:.2f}" * bool(agreement >= 0)
        )
        canvas.text(np.nan_to_num(length) + 0.02 * reach, y, note, 0.85, ha="left")
    ticks = MaxNLocator(5).tick_values(0, 1.25 * reach)
    canvas.ax.set(xticks=ticks, xlim=(0, ticks[-1]))
    canvas.ax.set_xlabel(
        "standard deviation of the pooled score across tools", **literal(canvas.size)
    )
    notes = ["W is the agreement of the metrics on the order of the tools."] * bool(
        np.isfinite(w).any()
    )
    return canvas.finish(report._title(), *notes)
