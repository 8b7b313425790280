"""The dot-and-interval plot of a leaderboard."""

from typing import Any

import numpy as np
from matplotlib import ticker
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure

from beam._core.errors import BeamError
from beam._core.types import Floats
from beam.analysis._leaderboard.result import NOUNS, Leaderboard
from beam.data._labels import indices_of
from beam.data._wording import capitalised
from beam.plot._canvas import BLUE, GREY, PALE, rows_canvas
from beam.plot._page import Page, figure, part_of


def _landmarks(board: Leaderboard) -> list[float]:
    """The values that mean something by themselves, such as that of the reference."""
    if board.statistic in ("elo", "win_rate"):
        return [1000.0 if board.statistic == "elo" else 0.5]
    marks = {"ratio": [1.0], "between": [0.0, 1.0]}
    return marks.get(board.options.scale, []) if board.uses_numbers else []


def _log_axis(ax: Axes, shown: Floats) -> None:
    ax.set_xscale("log")
    decades = np.log10(shown.max() / shown.min())
    ax.xaxis.set_major_locator(ticker.LogLocator(subs=(1, 2, 5) if decades < 2.5 else (1,)))
    ax.xaxis.set_major_formatter(ticker.FormatStrFormatter("%g"))
    ax.xaxis.set_minor_formatter(ticker.NullFormatter())


def _caption(board: Leaderboard, logarithmic: bool) -> str:
    axis = " The axis is logarithmic." if logarithmic else ""
    if np.isnan(board.lower).all():
        return f"The data allow no intervals.{axis}"
    paired = " Two tools can differ although their intervals overlap." * (len(board.ranks) > 1)
    return (
        f"Dots are the {NOUNS[board.statistic][1]}, and lines are {board.level_text} intervals "
        f"over the {board.unit}.{axis}{paired}"
    )


@figure
def leaderboard(result: Leaderboard, page: Page) -> Figure:
    """Draw each tool's estimate as a dot and its interval as a line, with the best at the top.

    Parameters
    ----------
    result : Leaderboard
        The result of `beam.leaderboard`.

    Examples
    --------
    >>> import beam
    >>> board = beam.leaderboard([[0.9, 0.8] * 6, [0.7, 0.8] * 6], "accuracy")
    >>> beam.plot.caption(beam.plot.leaderboard(board))[:13]
    'Mean accuracy'
    """
    board = part_of(result, Leaderboard, "the result of leaderboard")
    order = page.first(board.order)
    canvas, y = rows_canvas(page, 4, [board.tool_names[i] for i in order]), np.arange(len(order))
    ax, drawn = canvas.ax, dict[str, Any]()
    estimates, lower, upper = board.estimates[order], board.lower[order], board.upper[order]
    shown = np.concatenate([estimates, lower, upper])
    shown = shown[np.isfinite(shown)]
    logarithmic = board.statistic == "geometric_mean" and shown.max() > 8 * shown.min() > 0
    if logarithmic:
        _log_axis(ax, shown)
    ax.hlines(y, 0, 1, PALE, linewidth=0.5, transform=ax.get_yaxis_transform(), zorder=0)
    ax.hlines(y, lower, upper, BLUE, linewidth=2)
    partial, n = board.n_datasets[order] < len(board.dataset_names), len(board.dataset_names)
    for label, rows, fill in (
        (f"on all {n:,} datasets", ~partial, "black"),
        (f"on fewer than {n:,}" + " datasets" * bool(partial.all()), partial, "white"),
    ):
        if rows.any():
            (drawn[label],) = ax.plot(estimates[rows], y[rows], "ko", ms=4, mfc=fill, mew=0.8)
    low, high = ax.get_xlim()
    for mark in _landmarks(board):
        if low - (high - low) < mark < high + (high - low):
            ax.axvline(mark, color=GREY, linewidth=0.6, linestyle="--", zorder=1)
    if partial.any():
        canvas.legend(list(drawn.values()), list(drawn))
    canvas.labels(x=f"{board.name} ({'higher' if board.higher_is_better else 'lower'} is better)")
    caveats = (
        []
        if board.comparable
        else ["The estimates rest on different datasets, so they are not comparable."]
    )
    caption = " ".join([_caption(board, logarithmic), *board.footnotes()])
    return canvas.finish(capitalised(board.name), *caveats, caption=caption)


@figure
def by_dataset(result: Leaderboard, page: Page) -> Figure:
    """Draw the estimate and the interval of each tool on the items of each dataset.

    Parameters
    ----------
    result : Leaderboard
        The result of `beam.leaderboard` over the items of several datasets.

    Examples
    --------
    >>> import beam
    >>> rows = [dict(tool="A", task=i % 2, item=i, correct=int(i % 3 > 0)) for i in range(60)]
    >>> beam.plot.caption(by_dataset(beam.leaderboard(rows)))[:26]
    'Share correct on each task'
    """
    board = part_of(result, Leaderboard, "the result of leaderboard")
    if (parts := board.by_dataset) is None:
        raise BeamError("This figure needs a leaderboard over the items of several datasets.")
    order, rows = page.first(board.order, "tools", 8), np.arange(min(len(parts.n_items), 60))
    canvas = rows_canvas(page, 4, parts.dataset_names[: len(rows)], 0.08 * (len(order) + 1.5))
    handles = []
    for place, i in enumerate(order):
        y, colour = rows + (place - (len(order) - 1) / 2) / (len(order) + 1.5), f"C{place}"
        canvas.ax.hlines(y, parts.lower[i, rows], parts.upper[i, rows], colour, linewidth=1)
        handles += canvas.ax.plot(
            parts.estimates[i, rows], y, "osD^v<>P"[place % 8], color=colour, ms=3
        )
    canvas.legend(handles, [board.tool_names[i] for i in order])
    canvas.labels(x=board.name)
    notes = [f"Only the first {len(rows)} tasks are shown."] * (len(rows) < len(parts.n_items))
    return canvas.finish(
        f"{capitalised(board.name)} on each task", *notes, caption=_caption(board, False)
    )


@figure
def telling_items(result: Leaderboard, page: Page) -> Figure:
    """Draw the items on which the tools differ, from the most often solved to the least.

    Parameters
    ----------
    result : Leaderboard
        The result of `beam.leaderboard` on scores of 0 or 1.

    Examples
    --------
    >>> import beam
    >>> board = beam.leaderboard([[1, 1, 0, 1], [1, 0, 0, 0]], "accuracy", over="items")
    >>> beam.plot.caption(telling_items(board))[:31]
    'The 2 of 4 items on which tools'
    """
    board = part_of(result, Leaderboard, "the result of leaderboard")
    if not board.prepared.metric.is_binary:
        raise BeamError("This figure needs scores of 0 or 1.")
    order = page.first(board.order)
    tools = [board.tool_names[i] for i in order]
    rows = indices_of(tuple(tools), board.scores.tool_names)
    columns = indices_of(board.dataset_names, board.scores.dataset_names)
    table = board.prepared.metric.values[np.ix_(rows, columns)]
    telling = table[:, np.fmax.reduce(table) > np.fmin.reduce(table)]
    telling = telling[:, np.lexsort([*-np.nan_to_num(telling[::-1]), -np.nanmean(telling, axis=0)])]
    canvas = rows_canvas(page, 4, tools)
    if telling.size:
        shades = LinearSegmentedColormap.from_list("shares", ["white", BLUE]).with_extremes(
            bad=GREY
        )
        canvas.ax.imshow(
            telling, cmap=shades, vmin=0, vmax=1, aspect="auto", interpolation="nearest"
        )
    canvas.labels(x="datasets, from the highest mean score to the lowest")
    title = f"The {telling.shape[1]:,} of {table.shape[1]:,} datasets on which tools differ"
    return canvas.finish(title, caption="Blue is a score of 1, white one of 0, and grey a gap.")
