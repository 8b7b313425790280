"""The figures of `heterogeneity`."""

import numpy as np
from matplotlib.figure import Figure

from beam._core.errors import BeamError, option
from beam._core.text import p_text, percent
from beam.analysis._heterogeneity.result import Heterogeneity
from beam.plot._canvas import BLUE, GREY, ORANGE, rows_canvas, signed_cells
from beam.plot._page import Page, figure, part_of

_NEEDS = "the result of heterogeneity"
_MOST_GROUPS = 40


@figure
def variance_components(result: Heterogeneity, page: Page) -> Figure:
    """Draw the shares of the variance that are due to tools, datasets, interaction and noise.

    Parameters
    ----------
    result : Heterogeneity
        The result of `beam.heterogeneity`.

    Examples
    --------
    >>> import beam
    >>> result = beam.heterogeneity([[9, 7, 4], [8, 7, 2], [5, 6, 1]], higher_is_better=True)
    >>> beam.plot.caption(beam.plot.variance_components(result))[:22]
    'Variance components of'
    """
    result = part_of(result, Heterogeneity, _NEEDS)
    names = page.first(list(result.shares), "components")
    shares = np.array([result.shares[name] for name in names])
    canvas = rows_canvas(page, 3, names, 0.28)
    canvas.ax.barh(range(len(names)), 100 * np.nan_to_num(shares), 0.7, color=BLUE)
    for y, share in enumerate(shares):
        text = "undefined" if np.isnan(share) else percent(share)
        inside = {"ha": "right", "color": "white"} if share > 0.8 else {"ha": "left"}
        canvas.text(100 * np.nan_to_num(share) + (-2 if share > 0.8 else 2), y, text, 0.9, **inside)
    canvas.ax.set_xlim(0, 100)
    canvas.labels(x="share of the variance (%)")
    caption = (
        f"The estimates are those of restricted maximum likelihood on {result.n_runs:,} scores."
    )
    return canvas.finish(f"Variance components of {result.prepared.metric_ids[0]}", caption=caption)


@figure
def rank_shifts(result: Heterogeneity, page: Page) -> Figure:
    """Draw how each tool's mean rank shifts between the groups that a feature defines.

    Parameters
    ----------
    result : Heterogeneity
        The result of `beam.heterogeneity` with a feature.

    Examples
    --------
    >>> import beam
    >>> scores = [[0.9] * 6 + [0.6] * 6, [0.7] * 12, [0.5] * 12]
    >>> result = beam.heterogeneity(scores, "accuracy", feature=["small"] * 6 + ["large"] * 6)
    >>> beam.plot.caption(beam.plot.rank_shifts(result))[:19]
    'Shifts of mean rank'
    """
    effect = part_of(result, Heterogeneity, _NEEDS).feature
    if effect is None or not effect.groups:
        raise BeamError(
            f"This figure needs a {option('feature')} that puts the datasets in groups."
        )
    order, tools, movers = page.first(result.tool_order), result.scores.tool_names, result.movers
    shown = np.sort(np.argsort(-np.array(effect.group_sizes), kind="stable")[:_MOST_GROUPS])
    labels = [f"{tools[i]} *" if tools[i] in movers else tools[i] for i in order]
    canvas = rows_canvas(page, max(0.55 * len(shown), 1.8), labels, 0.21)
    shifts = effect.shifts[np.ix_(shown, order)].T
    reach = max(float(np.ceil(2 * np.nan_to_num(abs(shifts)).max())) / 2, 0.5)
    image = signed_cells(canvas, shifts, reach, "+.1f", negative_is_blue=True)
    canvas.columns([f"{effect.groups[g]} ({effect.group_sizes[g]})" for g in shown])
    ticks = (-reach, 0, reach)
    canvas.colour_key(image, "shift (negative is better)", ticks, [f"{x:g}" for x in ticks])
    notes = ["A star marks a tool that moves significantly."] if movers else []
    if len(shown) < len(effect.groups):
        notes.append(
            f"Only the {len(shown)} largest of the {len(effect.groups):,} groups are shown."
        )
    test = p_text(effect.p_value)
    if effect.split:
        test = f"trend {test}; split {p_text(effect.split.p_value)}"
    caption = (
        "Each cell is a tool's mean rank in a group of datasets minus its usual one. The numbers "
        "of datasets are in parentheses, and grey cells have no score."
    )
    return canvas.finish(f"Shifts of mean rank by {effect.name} ({test})", *notes, caption=caption)


@figure
def typicality(result: Heterogeneity, page: Page) -> Figure:
    """Draw how well each dataset's order of the tools agrees with that of the other datasets.

    Parameters
    ----------
    result : Heterogeneity
        The result of `beam.heterogeneity`.

    Examples
    --------
    >>> import beam
    >>> result = beam.heterogeneity([[9, 7, 1], [8, 6, 2], [5, 4, 3]], higher_is_better=True)
    >>> beam.plot.caption(beam.plot.typicality(result))[:8]
    'Datasets'
    """
    result = part_of(result, Heterogeneity, _NEEDS)
    if not len(result.dataset_order):
        raise BeamError("This figure needs datasets that put at least three tools in an order.")
    order = page.first(result.dataset_order, "datasets", 30)
    canvas = rows_canvas(page, 3.5, [result.scores.dataset_names[d] for d in order])
    rho = result.typicality[order]
    canvas.ax.barh(range(len(order)), rho, 0.7, color=np.where(rho < 0, ORANGE, BLUE).tolist())
    canvas.ax.axvline(0, color="black", linewidth=0.6)
    median = canvas.ax.axvline(float(np.nanmedian(result.typicality)), color=GREY, linestyle="--")
    canvas.ax.set_xlim(-1.02, 1.02)
    canvas.labels(x="Spearman's rho with the order on the other datasets")
    canvas.legend([median], ["median of all datasets"])
    return canvas.finish("Datasets that order the tools least like the others")
