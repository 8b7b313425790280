"""Figures of a comparison: each tool's difference from one tool, and its resampled positions."""

import numpy as np
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import FuncFormatter, LogLocator, NullLocator

from beam import stats
from beam._core import checks
from beam._core.errors import BeamError, collecting
from beam._core.result import BaseResult
from beam._core.types import Floats, Ints, Label
from beam.analysis._results.figures import shown_metric
from beam.data._gaps import available_part
from beam.data._workflow import Resampling, Workflow
from beam.plot._canvas import BLUE, GREY, Canvas, rows_canvas
from beam.plot._page import Page, figure, part_of
from beam.plot._ranks import metric_of, position_map, rank_name
from beam.stats._blocks import Blocks
from beam.stats._intervals import Stability, tau_sentences


def _baseline(test: stats.PairwiseResult, control: Label | None) -> int:
    """The tool that was asked for, else the control of the test, else the one that leads."""
    if control is not None:
        index = checks.position(control, test.tool_names, "tool")
        if test.control not in (None, test.tool_names[index]):
            raise BeamError(f"The tools were compared only with {test.control}.")
        return index
    if test.control is not None:
        return test.tool_names.index(test.control)
    connected = len(test.blocks.components) == 1
    ranks = test.mean_ranks if connected else np.zeros(test.blocks.k)
    return int(test.blocks.best_first(ranks)[0])


def _against(test: stats.PairwiseResult, baseline: int) -> tuple[Ints, Floats]:
    """The other tools, and the estimate and the two limits of each against the baseline."""
    first, second = test.pairs
    both_orders = len(first) > test.blocks.k * (test.blocks.k - 1) // 2
    p, other = test.p_value[first, second], test.p_value[second, first]
    # Of two one-sided tests, the figure shows the one whose p-value is smaller.
    shown = np.where(first == baseline, p < other, ~(other < p)) | (not both_orders)
    rows = np.flatnonzero(((first == baseline) | (second == baseline)) & shown)
    columns, mirrored = test.main_table(rows).columns, first[rows] == baseline
    values = np.array([columns[name] for name in ("estimate", "lower", "upper")])
    with np.errstate(divide="ignore"):
        values[:, mirrored] = (1 / values if test.ratios else -values)[[0, 2, 1]][:, mirrored]
    return np.where(mirrored, second[rows], first[rows]), values


def _scale_axis(canvas: Canvas, values: Floats, ratios: bool) -> tuple[float, float]:
    """Fit the axis to the finite values and to no difference, and give its ends."""
    with np.errstate(divide="ignore"):
        spread = np.append(np.log(values) if ratios else values, 0.0)
    low, high = spread[np.isfinite(spread)].min(), spread[np.isfinite(spread)].max()
    ends = np.array([low, high]) + np.array([-0.08, 0.08]) * (high - low or 1.0)
    if ratios:
        canvas.ax.set_xscale("log")
        if np.ptp(ends) < 5:
            steps = (1, 2, 5) if np.ptp(ends) > 1.5 else (1, 1.2, 1.5, 2, 3, 4, 5, 6, 7, 8, 9)
            canvas.ax.xaxis.set_major_locator(LogLocator(subs=steps))
        canvas.ax.xaxis.set_major_formatter(FuncFormatter(lambda x, _: f"{x:g}"))
        canvas.ax.xaxis.set_minor_locator(NullLocator())
        ends = np.exp(ends)
    canvas.ax.set_xlim(*ends)
    canvas.ax.axvline(float(ratios), color=GREY, linewidth=0.7)
    return ends[0], ends[1]


@figure
def forest(result: BaseResult, page: Page, *, control: Label | None = None) -> Figure:
    """Draw each tool's estimated difference from one tool, with its confidence interval.

    Parameters
    ----------
    result : Comparison or beam.stats.PairwiseResult
        The result of `beam.compare`, `beam.mcda.critical_difference` or a pairwise test.
    control : str or int, optional
        The tool to measure from. By default, the control of the test, or else the tool that has
        the best mean rank.

    Examples
    --------
    >>> import beam
    >>> a = np.linspace(0.6, 0.9, 20)
    >>> result = beam.compare([a, a[::-1], a - 0.1], "accuracy", control="tool_1")
    >>> beam.plot.caption(forest(result)).split(".")[0]
    'Differences from tool_1, with pointwise 95% intervals'
    """
    test = part_of(result, stats.PairwiseResult, "a pairwise test, as compare gives")
    baseline = _baseline(test, control)
    tools, values = _against(test, baseline)
    merit = values[0] if test.blocks.higher_is_better else -values[0]
    order = page.first(np.lexsort((np.array(test.tool_names)[tools], -merit)), "other tools")
    tools, values, name = tools[order], values[:, order], test.tool_names[baseline]
    counts = test.n[tools, baseline]
    labels = [test.tool_names[i] for i in tools]
    if test.blocks.has_gaps:
        labels = [f"{label} (n = {n})" for label, n in zip(labels, counts, strict=True)]
    canvas, y = rows_canvas(page, 3.2, labels), np.arange(len(tools))
    low, high = _scale_axis(canvas, values, test.ratios)
    estimate, lower, upper = values.clip(low, high)
    canvas.ax.hlines(y, lower, upper, color=BLUE, linewidth=1.2)
    for end, marker, open_ in ((low, 4, values[1] < low), (high, 5, values[2] > high)):
        edge = np.full(open_.sum(), end)
        canvas.ax.plot(edge, y[open_], ls="", marker=marker, color=BLUE, ms=4, clip_on=False)
    significant, finite = test.significant[tools, baseline], values[0] == estimate
    keys: dict[str, Line2D] = {}
    for label, chosen, fill in (
        (f"significant at α = {test.alpha:g}", significant & finite, BLUE),
        ("not significant", ~significant & finite, "white"),
    ):
        if chosen.any():
            (keys[label],) = canvas.ax.plot(
                estimate[chosen], y[chosen], "o", c=BLUE, mfc=fill, ms=4
            )
    canvas.legend(list(keys.values()), list(keys))
    metric = result.prepared.metric.value_label if isinstance(result, Workflow) else "score"
    way = test.blocks.direction_text()
    canvas.labels(x=f"{metric} {'over' if test.ratios else 'minus'} that of {name} ({way})")
    ties = "" if test.zero_method == "pratt" else " over the datasets without a tie"
    points = "weighted mean differences" if test.design else f"Hodges-Lehmann estimates{ties}"
    caption = (
        f"Points are {points}; an infinite one is not drawn. The intervals describe "
        f"them, and significance is that of {test.name_in_prose()}."
    )
    if test.alternative != "two-sided":
        page.notes.append("The tests and the intervals are one-sided.")
    if test.shares is not None:
        caption = f"Points are differences of shares, with the intervals of {test.name_in_prose()}."
    unbounded = ((values[1] < low) | (values[2] > high)).any()
    return canvas.finish(
        f"{'Ratios to' if test.ratios else 'Differences from'} {name}, with "
        f"{'pointwise' if test.shares is None else 'simultaneous'} {100 * (1 - test.alpha):g}% "
        "intervals",
        *(["An arrow marks an interval without a finite limit."] if unbounded else []),
        caption=caption,
    )


def _of_mean_ranks(result: BaseResult, metric: str | None) -> Resampling:
    sets, subject = result.find(stats.RankIntervals), metric_of(result)
    if sets is None:
        if (blocks := result.find(Blocks)) is None:
            cells = shown_metric(result, metric).cells
            blocks, subject = available_part(cells.blocks), cells.metric
        sets = stats.rank_intervals(blocks)
    stability, blocks = Stability(sets.frequencies, sets.kendall_tau), sets.blocks
    order, quantity = (
        blocks.best_first(sets.mean_ranks),
        rank_name(blocks) + (f" in {subject}" if subject else ""),
    )
    return Resampling(
        stability, sets.tool_names, order, quantity, f"{blocks.n:,} datasets", sets.n_resamples
    )


@figure
def bootstrap_positions(result: BaseResult, page: Page, *, metric: str | None = None) -> Figure:
    """Draw how often each tool takes each position when the datasets are resampled.

    Parameters
    ----------
    result : Scores or result
        The result of `beam.leaderboard`, `beam.rank`, `beam.compare` or
        `beam.stats.rank_intervals`, whose own summary is resampled. For any other, and for scores,
        it is the mean rank.
    metric : str, optional
        The metric, if the result has several. By default, it is the first.

    Examples
    --------
    >>> import beam
    >>> figure = beam.plot.bootstrap_positions(beam.results([[1] * 12, [0] * 12], "accuracy"))
    >>> [text.get_text() for text in figure.axes[0].texts]
    ['100', '100']
    """
    with collecting():
        own = result.resampling() if isinstance(result, Workflow) and metric is None else None
        found = own or _of_mean_ranks(result, metric)
    order = page.first(found.order)
    names, shares = [found.tool_names[i] for i in order], found.stability.frequencies[order]
    caption = (
        f"Each row gives the percentage of {found.n_resamples:,} bootstrap resamples of the "
        f"{found.units} in which a tool took each position, by the {found.quantity}. This "
        "describes stability; it is not the probability of a tool's true position."
    )
    return position_map(page, names, shares, "share of resamples").finish(
        "Positions under resampling",
        caption=" ".join([caption, *tau_sentences(found.stability.kendall_tau)]),
    )
