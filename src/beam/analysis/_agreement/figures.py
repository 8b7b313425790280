"""The clustered heat map of the correlations between metrics."""

import numpy as np
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure

from beam._core.types import Floats
from beam.analysis._agreement.result import Agreement
from beam.plot._canvas import GREY, rows_canvas, signed_cells
from beam.plot._page import Page, figure, part_of

_CELL = 0.31  # inches


def _branches(result: Agreement, start: float, depth: float) -> list[Floats]:
    """The lines of the dendrogram, whose leaves are at x = start and whose root is `depth` away."""
    nodes = [(start, float(y)) for y in np.argsort(result.order)]
    lines, tallest = [], max(result.linkage[:, 2].max(), 1e-9)
    for left, right, height, _ in result.linkage:
        a, b, x = nodes[int(left)], nodes[int(right)], start + depth * height / tallest
        lines.append(np.array([a, (x, a[1]), (x, b[1]), b]))
        nodes.append((x, (a[1] + b[1]) / 2))
    return lines


@figure
def agreement(result: Agreement, page: Page) -> Figure:
    """Draw the correlations between the metrics, with similar metrics next to each other.

    Parameters
    ----------
    result : Agreement
        The result of `beam.agreement`.

    Examples
    --------
    >>> import beam
    >>> scores = [[0.9, 0.8, 5], [0.7, 0.6, 9], [0.5, 0.5, 2], [0.2, 0.3, 7]]
    >>> result = beam.agreement(scores, metrics=["ari", "nmi", "runtime"])
    >>> beam.plot.caption(beam.plot.agreement(result))[:24]
    'Agreement of the metrics'
    """
    result = part_of(result, Agreement, "the result of agreement")
    order = page.first(result.order, "metrics", 50)
    m, names = len(order), [result.metric_ids[j] for j in order]
    homes = {x: group for group, members in result.groups.items() for x in members}
    grouped = result.options.metric_groups is not None
    rows = [f"{x} ({homes[x]})" if grouped and x in homes else x for x in names]
    depth = max(0.15 * m, 0.6) if 2 < m == len(result.order) else 0
    cell = min(max(_CELL, 1.6 / m), 5.4 / (m + depth))
    canvas = rows_canvas(page, cell * (m + depth), rows, cell)
    image = signed_cells(canvas, result.rho.to_numpy()[np.ix_(order, order)], 1, ".2f")
    canvas.columns(names, canvas.width / (m + depth))
    caption = "Metrics are oriented so that higher is better. Grey cells are undefined."
    if depth:
        branches = _branches(result, m - 0.45, depth)
        canvas.ax.add_collection(LineCollection(branches, colors=GREY, linewidths=0.7))
        canvas.ax.set_xlim(-0.5, m - 0.4 + depth)
        caption += " The tree is the average-linkage clustering of 1 - rho."
    label = "mean Spearman's rho within datasets" if result.has_datasets else "Spearman's rho"
    canvas.colour_key(image, label, (-1, 0, 1), ("−1", "0", "1"))
    return canvas.finish(result.title(), caption=caption)
