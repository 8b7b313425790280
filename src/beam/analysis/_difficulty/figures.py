"""Figures about the datasets: difficulty and discrimination."""

from typing import Any

import numpy as np
from matplotlib.figure import Figure

from beam import mcda
from beam._core.result import BaseResult
from beam._core.text import number
from beam.plot._canvas import BLUE, PALE, rows_canvas, styles
from beam.plot._page import Page, figure, part_of


@figure
def difficulty(result: BaseResult, page: Page) -> Figure:
    """Draw each family's pooled score on each dataset, the hardest dataset first.

    Parameters
    ----------
    result : result
        The result of `beam.difficulty` with families, or of `beam.mcda.difficulty_concordance`.

    Examples
    --------
    >>> import beam
    >>> scores = [[0.9, 0.5, 0.7], [0.8, 0.3, 0.6]]
    >>> result = beam.difficulty([[[x] for x in row] for row in scores], ["a", "b"], metrics="ari")
    >>> [label.get_text() for label in beam.plot.difficulty(result).axes[0].get_yticklabels()]
    ['dataset_2', 'dataset_3', 'dataset_1']
    """
    kind = mcda.DifficultyConcordanceReport
    report = part_of(result, kind, "families of tools")
    order = page.first(report.dataset_order, "datasets")
    canvas, y = rows_canvas(page, 4, [report.datasets[b] for b in order]), range(len(order))
    canvas.ax.hlines(y, 0, 1, color=PALE, linewidth=0.5, zorder=0)
    marks: dict[str, Any] = {"linestyle": "", "markersize": 4 if len(order) <= 40 else 2.8}
    lines = [
        canvas.ax.plot(profile[order], y, **marks, **style)[0]
        for profile, style in zip(report.family_score, styles(), strict=False)
    ]
    canvas.ax.set(xlim=(-0.02, 1.02), xticks=np.linspace(0, 1, 6 if canvas.width > 2 else 3))
    canvas.labels(x="pooled score (higher is easier)")
    canvas.legend(lines, report.family_names)
    return canvas.finish(
        "Difficulty by family: mean Spearman correlation "
        f"{number(report.mean_pairwise_concordance, 2)}",
        caption="A mark is the mean pooled score of a family's tools on a dataset."
        + " The hardest dataset comes first." * report.is_ordered,
    )


@figure
def discrimination(result: BaseResult, page: Page) -> Figure:
    """Draw how far each dataset spreads the tools, with Kendall's W of its metrics.

    Parameters
    ----------
    result : result
        The result of `beam.difficulty` or `beam.mcda.dataset_discrimination`.

    Examples
    --------
    >>> import beam
    >>> result = beam.difficulty([[[0.9], [0.8]], [[0.8], [0.3]]], metrics="ari")
    >>> [label.get_text() for label in beam.plot.discrimination(result).axes[0].get_yticklabels()]
    ['dataset_2', 'dataset_1']
    """
    kind = mcda.DatasetDiscriminationReport
    report = part_of(result, kind, "a dataset analysis")
    order = page.first(report.order, "datasets")
    spread, w = report.spread[order], report.kendall_w[order]
    canvas = rows_canvas(page, 4, [report.pooled.datasets[b] for b in order])
    canvas.ax.barh(range(len(order)), lengths := np.nan_to_num(spread), 0.7, color=BLUE)
    for y, agreement in enumerate(w):
        if np.isnan(spread[y]) or agreement >= 0:
            text = "under 2 tools" if np.isnan(spread[y]) else f"W = {agreement:.2f}"
            canvas.note((lengths[y], y), (2, 0), text, ha="left")
    room = 1 / max(1 - 0.6 / canvas.width, 0.4) if np.isfinite(w).any() else 1.03
    canvas.ax.set_xlim(0, room * max(lengths.max(), 0.01))
    canvas.labels(x="standard deviation of the pooled score across tools")
    caption = "A longer bar is a dataset that separates the tools more."
    if np.isfinite(w).any():
        caption += " Kendall's W is the agreement of the metrics on the order of the tools."
    return canvas.finish(report.title(), caption=caption)
