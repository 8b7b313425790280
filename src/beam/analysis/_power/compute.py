"""`power`: what a benchmark of this size can detect."""

from collections.abc import Sequence
from typing import Annotated, ClassVar

import msgspec
import numpy as np
from scipy import special

from beam._core import checks, limits, parallel
from beam._core.errors import BeamError, option
from beam._core.options import About
from beam._core.parallel import batches
from beam._core.types import Labels
from beam.analysis._cautions import FEWEST_TESTED
from beam.analysis._options import (
    AlphaOption,
    CardsLike,
    DatasetGroupsOption,
    DatasetWeights,
    OneMetric,
    OnFailure,
    OverOption,
    ScoresLike,
    documented,
)
from beam.analysis._power.result import Power
from beam.analysis._runner import analyse
from beam.analysis._verdicts import design_for
from beam.data._table import Prepared
from beam.stats._mean_intervals import detectable, paired_errors, units_needed
from beam.stats._pairs import pairs_of


class Options(OneMetric, frozen=True, kw_only=True):
    over_items: ClassVar[str] = "always"

    difference: Annotated[
        float | None,
        About("A difference of means, in the metric's units, that should be detected."),
    ] = None
    power: Annotated[
        float, About("The probability of detecting a difference.", check=checks.probability)
    ] = 0.8
    alpha: AlphaOption = 0.05
    control: Annotated[
        str | None,
        About("A tool to compare the others with, in place of all pairs.", metavar="TOOL"),
    ] = None
    dataset_groups: DatasetGroupsOption = None
    over: OverOption = None


def _check(data: Prepared, options: Options) -> None:
    metric = data.metric
    if options.difference is not None and not 0 < options.difference <= np.ptp(metric.ends):
        raise checks.refuse(
            "difference", "positive, and within the metric's range", options.difference
        )
    if options.power <= options.alpha:
        raise checks.refuse("power", "above alpha", options.power)
    if min(metric.values.shape) < 2:
        raise BeamError("power needs at least 2 tools and 2 datasets or items.")
    limits.within(len(metric.values), limits.PAIRED_TOOLS, "tools for power")
    metric.require_summary("mean", option("scale", "rank"))
    if metric.units_decide:
        scale = option("scale", "log" if metric.is_positive else "rank")
        raise BeamError(
            f"The datasets have units of their own, so no one difference in {metric.id} holds for "
            f"all of them. Put them on one scale, as with {scale}."
        )


def compute(data: Prepared, options: Options) -> Power:
    _check(data, options)
    tools, table = data.scores.tool_names, data.metric.directed(data.metric.values)
    control = None if options.control is None else checks.position(options.control, tools, "tool")
    first, second = pairs_of(len(tools), control, False)
    design = design_for(data, data.scores.dataset_names, options.dataset_groups)
    if (size := design.effective_sizes(np.ones((1, table.shape[1]), bool))[0]) < FEWEST_TESTED:
        raise BeamError(
            f"The table is worth {size:.2g} independent datasets or items, given their weights and "
            f"groups. With fewer than {FEWEST_TESTED}, no power can be estimated: add more."
        )
    sizes, (errors, units) = np.empty(len(first), np.int64), np.empty((2, len(first)))
    for part in batches(len(first), max(parallel.BATCH_CELLS // table.shape[1], 1), "Pairs"):
        differences = table[first[part]] - table[second[part]]
        sizes[part] = (~np.isnan(differences) & (design.weights > 0)).sum(axis=1)
        errors[part] = paired_errors(differences, design, data.metric.is_binary)
        units[part] = design.effective_sizes(~np.isnan(differences))
    smallest = detectable(errors, units, options.alpha, options.power)
    wanted = units_needed(errors, units, options.difference or np.nan, options.alpha, options.power)
    needed = np.ceil(wanted * sizes / np.maximum(units, 1))
    fewest = FEWEST_TESTED
    if data.metric.is_binary and options.difference:
        # McNemar's test needs this many items on which only the better tool is right.
        wins = special.gammaincinv(np.ceil(1 - np.log2(options.alpha)), options.power)
        fewest = np.ceil(wins / options.difference)
    needed = np.maximum(needed, fewest)
    options = msgspec.structs.replace(options, control=None if control is None else tools[control])
    return Power(
        tools,
        first,
        second,
        sizes,
        errors,
        smallest,
        needed,
        design.n_units,
        prepared=data,
        options=options,
    )


@documented(Options)
def power(
    scores: ScoresLike,
    metric: str | Sequence[str] | None = None,
    *,
    difference: float | None = None,
    power: float = 0.8,
    alpha: float = 0.05,
    control: str | None = None,
    dataset_groups: str | None = None,
    over: str | None = None,
    higher_is_better: bool | None = None,
    drop_tools: Labels | None = None,
    drop_datasets: Labels | None = None,
    cards: CardsLike | None = None,
    on_failure: OnFailure = "last",
    fallback: str | None = None,
    scale: str | None = None,
    reference: str | Sequence[str] | None = None,
    clip: bool = False,
    dataset_weights: DatasetWeights | None = None,
    by: str | None = None,
) -> Power:
    """Find the smallest difference of means that the benchmark can detect.

    Parameters
    ----------
    {parameters}

    Returns
    -------
    Power
        For each pair, the paired standard error, the detectable difference, and the number of
        items or datasets that `difference` needs.

    Notes
    -----
    The detectable difference is ``z(1 - alpha / 2) + z(power)`` times the standard error of the
    pair's mean difference, on the items or datasets that both tools have. The size that is needed
    grows with the square of the ratio of this to `difference`. Below 50 independent units, the
    quantiles are those of Student's t, and ``z(1 - alpha / 2)**2 / 2`` more units are needed. All
    this is for a test of one pair; tests of many pairs at once need more.

    Examples
    --------
    >>> a, b = [1] * 14 + [0] * 4 + [1] * 182, [0] * 14 + [1] * 186
    >>> frame = power([a, b], "accuracy", difference=0.02).to_frame()
    >>> frame[["standard_error", "detectable", "needed"]].round(3).values.tolist()
    [[0.021, 0.059, 1726.0]]
    """
    return analyse("power", **locals())
