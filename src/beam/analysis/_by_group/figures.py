"""The figure of the tools' positions across groups of datasets."""

import numpy as np
from matplotlib.figure import Figure

from beam._core.errors import BeamError
from beam.analysis._by_group.result import ByGroup
from beam.plot._canvas import rows_canvas
from beam.plot._page import Page, figure, part_of

_COLUMN = 0.36  # inches


@figure
def group_positions(result: ByGroup, page: Page) -> Figure:
    """Draw each tool's position within each group of datasets, in the consensus order.

    Parameters
    ----------
    result : ByGroup
        The result of an analysis that orders the tools, with ``by=``.

    Examples
    --------
    >>> import beam, pandas as pd
    >>> rows = [("A", "x", "big", 0.9), ("B", "x", "big", 0.8), ("A", "y", "small", 0.5),
    ...         ("B", "y", "small", 0.7)]
    >>> table = pd.DataFrame(rows, columns=["tool", "dataset", "size", "ari"])
    >>> result = beam.rank(beam.load_scores(table, dataset_info="size"), by="size")
    >>> beam.plot.caption(beam.plot.group_positions(result)).split(".")[0]
    'Positions within each size'
    """
    result = part_of(result, ByGroup, "an analysis that was repeated with `by`")
    if not result.has_positions:
        raise BeamError("This analysis does not put the tools in an order, so it has no positions.")
    rows = page.first([result.tool_names.index(tool) for tool in result.consensus], "tools")
    groups = list(result)
    places, last = result.positions[rows], max(np.nanmax(result.positions), 2)
    canvas = rows_canvas(page, max(_COLUMN * len(groups), 2), [result.tool_names[i] for i in rows])
    edges = np.arange(len(groups) + 1) - 0.5, np.arange(len(rows) + 1) - 0.5
    shades = (last - places) / (last - 1)
    canvas.ax.pcolormesh(*edges, shades, cmap="Blues", vmin=-0.05, vmax=1.1, edgecolors="white")
    sizes = (len(each.scores.dataset_names) for each in result.values())
    labels = [f"{group} ({size:,})" for group, size in zip(groups, sizes, strict=True)]
    canvas.columns(labels, canvas.width / len(groups))
    canvas.ax.spines[:].set_visible(False)
    for (y, x), place in np.ndenumerate(places):
        colour = "white" if shades[y, x] > 0.6 else "black"
        canvas.text(x, y, "–" if np.isnan(place) else f"{place:g}", 0.9, color=colour)
    dash = " A dash marks a tool without a position." if np.isnan(places).any() else ""
    return canvas.finish(
        f"Positions within each {result.by}",
        caption="Position 1 is first, and darker is better. The tools are in the consensus order, "
        f"and each group's number of datasets is in parentheses.{dash}",
    )
