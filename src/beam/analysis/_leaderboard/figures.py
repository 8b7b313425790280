"""The dot-and-interval plot of a leaderboard."""

from typing import Any

import numpy as np
from matplotlib import ticker
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from beam._core.types import Floats
from beam.analysis._leaderboard.result import NOUNS, Leaderboard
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
    return (
        f"Dots are the {NOUNS[board.statistic][1]}, and lines are {board.level_text} intervals "
        f"over the {board.unit}.{axis} Two tools can differ although their intervals overlap, "
        "because the differences are paired."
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
    >>> beam.plot.caption(beam.plot.leaderboard(board))[:29]
    'Leaderboard: mean of accuracy'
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
        ("on fewer", partial, "white"),
    ):
        if rows.any():
            (drawn[label],) = ax.plot(estimates[rows], y[rows], "ko", ms=4, mfc=fill, mew=0.8)
    low, high = ax.get_xlim()
    for mark in _landmarks(board):
        if low - (high - low) < mark < high + (high - low):
            ax.axvline(mark, color=GREY, linewidth=0.6, linestyle="--", zorder=1)
    if partial.any():
        canvas.legend(list(drawn.values()), list(drawn))
    canvas.labels(
        x=f"{board.quantity} ({'higher' if board.higher_is_better else 'lower'} is better)"
    )
    caveats = (
        []
        if board.comparable
        else ["The estimates rest on different datasets, so they are not comparable."]
    )
    return canvas.finish(board.title(), *caveats, caption=_caption(board, logarithmic))
