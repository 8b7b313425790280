"""The specification curve."""

import numpy as np
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from beam._core.text import plural
from beam.analysis._robustness.result import Robustness
from beam.plot._canvas import GREY, PALE, rows_canvas, styles
from beam.plot._page import Page, figure, part_of

_POSITIONS = 5  # The last row stands for every position from this one down.
_MOST_TOOLS = 8


@figure
def specification_curve(result: Robustness, page: Page) -> Figure:
    """Draw the positions of the leading tools in every combination, above its choices.

    Parameters
    ----------
    result : Robustness
        The result of `beam.robustness`.

    Examples
    --------
    >>> import beam
    >>> result = beam.robustness([[0.9, 0.9, 0.1], [0.8, 0.8, 0.8]], "accuracy")
    >>> [label.get_text() for label in specification_curve(result).axes[0].get_yticklabels()]
    ['first', 'second', '', 'mean', 'mean rank', 'median']
    """
    result = part_of(result, Robustness, "the result of robustness")
    grid = result.grid
    shown = page.top or int(np.clip(np.count_nonzero(grid.n_first), 3, _MOST_TOOLS))
    tools = page.first(grid.order, most=shown)
    places = grid.positions[:, tools]
    columns = np.lexsort([*grid.picks.T[::-1], *np.nan_to_num(places, nan=np.inf).T[::-1]])
    depth = int(min(np.nanmax(places), _POSITIONS))
    labels = ["first", "second", "third", "fourth", "fifth"][:depth]
    labels[-1] += " or lower" if np.nanmax(places) > depth else ""
    marks = []
    for chosen in map(np.array, result.labels.values()):
        labels.append("")
        for way in dict.fromkeys(chosen.tolist()):
            marks.append((len(labels), np.flatnonzero(chosen[columns] == way)))
            labels.append(way.removeprefix("the "))
    canvas, x = (
        rows_canvas(page, 2.0, list(map(page.reword, labels)), 0.135),
        np.arange(len(columns)),
    )
    size = float(np.clip(60 * canvas.width / len(x), 1.2, 4))
    handles = []
    for place, (own, style) in enumerate(zip(places[columns].T, styles(), strict=False)):
        y = np.minimum(own, depth) - 1 + 0.6 * ((place + 0.5) / len(tools) - 0.5)
        canvas.ax.plot(x, y, linestyle="", markersize=size, markeredgewidth=0, **style)
        handles.append(Line2D([], [], linestyle="", markersize=4, **style))
    canvas.ax.hlines(np.arange(depth) + 0.5, -0.5, len(x) - 0.5, PALE, linewidth=0.5)
    for row, used in marks:
        canvas.ax.axhline(row, color=PALE, linewidth=0.5, zorder=0)
        canvas.ax.broken_barh([(j - 0.42, 0.84) for j in used], (row - 0.3, 0.6), color=GREY, lw=0)
    canvas.ax.set(xlim=(-0.5, len(x) - 0.5), xticks=[])
    canvas.ax.spines[:].set_visible(False)
    canvas.labels(x=plural(len(x), "combination"))
    canvas.legend(handles, [grid.tool_names[i] for i in tools])
    return canvas.finish(
        "Positions under each combination of choices",
        caption="Each column is one way of analysing the table. The upper rows give the positions "
        "of the leading tools, and the marks below them the choices that were made.",
    )
