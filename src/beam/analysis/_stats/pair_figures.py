"""The matrix of the pairwise tests."""

from collections.abc import Sequence

import numpy as np
from matplotlib.collections import PolyCollection
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from beam import stats
from beam._core.errors import collecting
from beam._core.result import Result
from beam._core.text import p_in_prose, p_text
from beam._core.types import Floats, Ints
from beam.plot._canvas import BLUE, GREY, SAND, Canvas, rows_canvas
from beam.plot._page import Page, figure, part_of
from beam.plot._text import text_width
from beam.stats._blocks import Blocks

_BETTER, _WORSE, _ALIKE, _UNTESTED, _BLANK = range(5)
_COLOURS = (BLUE, SAND, "white", "#B4B4B4")
_CELL_TEXT = 6.0  # points


def pairwise_part(result: Result) -> stats.PairwiseResult:
    needs = "a pairwise test, as compare gives"
    return part_of(result, stats.PairwiseResult, ("pairwise",), needs)


def ranks_of(blocks: Blocks) -> Floats:
    with collecting():
        return stats.adjusted_ranks(blocks)


def rank_name(blocks: Blocks) -> str:
    return "adjusted mean rank" if blocks.has_gaps else "mean rank"


def pair_p_values(test: stats.PairwiseResult) -> Floats:
    """The p-value of each pair. If both orders were tested one-sided, it is the smaller one."""
    return np.fmin(test.p_value, test.p_value.T)


def subject_text(result: Result) -> str:
    return f" of {result.metric}" if hasattr(result, "metric") else ""


def procedure_text(test: stats.PairwiseResult) -> str:
    way = {"greater": ", one-sided for higher scores", "less": ", one-sided for lower scores"}
    return f"{test.title()}{way.get(test.alternative, '')}, α = {test.alpha:g}"


def remarks(result: Result, test: stats.PairwiseResult) -> list[str]:
    lines, omnibus = [], getattr(result, "omnibus", None)
    if omnibus is not None and test.blocks.k > 2:
        is_artefact = getattr(getattr(omnibus, "test", omnibus), "p_is_artefact", False)
        outcome = "no usable p-value" if is_artefact else p_in_prose(omnibus.p_value)
        lines.append(f"{omnibus.title()}: {outcome}.")
    if not test.significant.any():
        lines.append("No pair differs significantly, which does not show that the tools are equal.")
    if hopeless := test.n_hopeless:
        lines.append(f"Pairs with too few datasets to reach significance at all: {hopeless:,}.")
    lacking = np.isnan(pair_p_values(test))[test.pairs]
    if untested := len({frozenset(pair) for pair in np.transpose(test.pairs)[lacking].tolist()}):
        lines.append(f"Pairs that could not be tested: {untested:,}.")
    return lines


def outcomes(test: stats.PairwiseResult, rows: Sequence[int], columns: Sequence[int]) -> Ints:
    """For each of these pairs, what its test says of the row's tool."""
    pairs = np.ix_(rows, columns)
    p, behind = pair_p_values(test)[pairs], test.lead[pairs] < 0
    cases = [np.equal.outer(rows, columns), np.isnan(p), p > test.alpha, behind]
    return np.select(cases, [_BLANK, _UNTESTED, _ALIKE, _WORSE], _BETTER)


def draw_outcomes(canvas: Canvas, found: Ints, other: str | None = None) -> None:
    """A square for each outcome, at whole coordinates, and the legend of their colours."""
    y, x = np.nonzero(found != _BLANK)
    corners = np.column_stack([x, y])[:, None] + [
        [-0.5, -0.5],
        [0.5, -0.5],
        [0.5, 0.5],
        [-0.5, 0.5],
    ]
    squares = PolyCollection(
        corners,  # type: ignore[arg-type]
        facecolors=np.array(_COLOURS)[found[y, x]],
        edgecolors=GREY,
        linewidths=0.4 if len(found) <= 20 else 0.15,
        clip_on=False,
        gid="outcomes",
    )
    canvas.ax.add_collection(squares)
    sides = [f"{way} than {other}" if other else f"row is {way}" for way in ("better", "worse")]
    names = [*sides, "no significant difference", "not tested"]
    shown = np.unique(found[y, x])
    patches = [Patch(facecolor=_COLOURS[i], edgecolor=GREY, linewidth=0.5) for i in shown]
    canvas.legend(patches, [names[i] for i in shown])


def _cell_lines(test: stats.PairwiseResult, i: int, j: int) -> list[str]:
    p = np.fmin(test.p_value[i, j], test.p_value[j, i])
    wins, losses, n = test.wins[i, j], test.wins[j, i], test.n[i, j]
    verdict = "not tested" if np.isnan(p) else p_text(p, "p", 2).replace(" ", "")
    return [f"{wins}/{n - wins - losses}/{losses}", verdict, f"n={n}"]


def _write_cells(canvas: Canvas, found: Ints, lines: dict[tuple[int, int], list[str]]) -> str:
    """Write as much into the squares as they have room for, and say what that is."""
    width, height = canvas.width / found.shape[1] - 0.03, canvas.height / len(found)
    choices = {
        "its wins/ties/losses, the p-value and the number of shared datasets": "\n".join,
        "its wins/ties/losses": lambda parts: parts[0],
        "its wins": lambda parts: parts[0].partition("/")[0],
    }
    for content, pick in choices.items():
        texts = {place: pick(parts) for place, parts in lines.items()}
        tall = (1 + max((text.count("\n") for text in texts.values()), default=0)) * _CELL_TEXT / 60
        if texts and tall <= height and text_width(list(texts.values()), _CELL_TEXT) <= width:
            for (y, x), text in texts.items():
                colour = "white" if found[y, x] == _BETTER else "black"
                canvas.text(x, y, text, _CELL_TEXT / canvas.size, color=colour, in_layout=False)
            return f" A square gives {content}."
    return ""


@figure
def pairwise(result: Result, page: Page) -> Figure:
    """Draw the outcome of each pairwise test.

    Where there is room, each square also gives the wins, ties and losses, the adjusted p-value and
    the number of shared datasets. `top` makes room.

    Parameters
    ----------
    result : result
        The result of `beam.compare`, `beam.mcda.critical_difference` or a pairwise test.

    Examples
    --------
    >>> import beam
    >>> figure = beam.plot.pairwise(beam.stats.wilcoxon([[2] * 8, [1] * 8]))
    >>> figure.axes[0].texts[0].get_text().split()
    ['8/0/0', 'p=0.0078', 'n=8']
    """
    test = pairwise_part(result)
    blocks, names = test.blocks, test.tool_names
    connected = len(blocks.components) == 1
    page.top = page.top and max(page.top, 2)
    order = page.first(blocks.best_first(ranks_of(blocks) if connected else np.zeros(blocks.k)))
    if test.control is None:
        rows, columns = order[:-1].tolist(), order[1:].tolist()
    else:
        columns = [names.index(test.control)]
        rows = [i for i in order.tolist() if i not in columns]
    found = outcomes(test, rows, columns)
    if test.control is None:
        found[np.tril_indices_from(found, -1)] = _BLANK
    filled = np.argwhere(found != _BLANK).tolist() if len(columns) <= 30 else []
    lines = {(y, x): _cell_lines(test, rows[y], columns[x]) for y, x in filled}
    step = (
        text_width([line for parts in lines.values() for line in parts] or ["0"], _CELL_TEXT) + 0.08
    )
    labels = [names[i] for i in rows]
    roomy = step * len(columns) + text_width(labels) <= page.widest
    canvas = rows_canvas(page, step * len(columns), labels, 0.38 if roomy else 0.19)
    canvas.ax.xaxis.tick_top()
    canvas.columns([names[j] for j in columns])
    canvas.ax.spines[:].set_visible(False)
    draw_outcomes(canvas, found)
    return canvas.finish(
        f"Pairwise tests{subject_text(result)} ({procedure_text(test)})",
        *remarks(result, test),
        caption="The colour of a square says how the row's tool compares with the column's."
        + _write_cells(canvas, found, lines),
    )
