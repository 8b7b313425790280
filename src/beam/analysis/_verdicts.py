"""The one test behind every claim that a tool is better, as the analyses make and word it."""

from collections.abc import Sequence
from dataclasses import replace

from beam import stats
from beam._core.errors import announce
from beam._core.types import Names
from beam.data._labels import indices_of
from beam.data._options import annotation
from beam.data._table import MetricTable, Prepared
from beam.stats._blocks import Blocks
from beam.stats._bootstrap import Design
from beam.stats._family import Family
from beam.stats._max_t import max_t_test

N_FLIPS = 9999


def design_for(data: Prepared, datasets: Names, column: str | None) -> Design:
    """The weights of these datasets, and their groups: by `column`, or by `dataset_weights`."""
    labels: Sequence[str] = data.scores.dataset_names
    used = indices_of(datasets, data.scores.dataset_names)
    if column is not None:
        labels = annotation(data.scores, "dataset", column, "dataset_groups")
    elif data.groups is not None:
        labels = [data.group_names[g] for g in data.groups]
    weights = None if data.weights is None else data.weights[used]
    return Design.of(tuple(labels[d] for d in used), weights)


def default_test(metric: MetricTable, blocks: Blocks, design: Design) -> str:
    """The max-T test. Two tools get Wilcoxon's, where it holds and no units would decide it."""
    sized = metric.is_positive or not metric.units_decide
    return (
        "wilcoxon"
        if blocks.k == 2 and design.is_plain and sized and not metric.is_binary
        else "max_t"
    )


def default_verdicts(
    metric: MetricTable,
    blocks: Blocks,
    design: Design,
    alpha: float,
    seed: int,
    control: str | None = None,
    alternative: str = "two-sided",
    n_resamples: int = N_FLIPS,
    zero_method: str = "wilcox",
) -> stats.PairwiseResult:
    """The result of `default_test`."""
    if default_test(metric, blocks, design) == "max_t":
        family = Family("max_t", blocks, "none", alpha, control, alternative)
        return announce(max_t_test(family, design, metric.is_binary, n_resamples, seed))
    test = stats.wilcoxon(
        blocks.with_logs() if metric.units_decide else blocks,
        alpha=alpha,
        control=control,
        alternative=alternative,
        zero_method=zero_method,
    )
    return replace(test, ratios=metric.units_decide)


def lead_text(n_behind: int, n_others: int, verb: str = "is") -> str:
    """How far a test puts the leader ahead, to follow a clause that names it."""
    if n_others == 1:
        return (
            f"{f'and {verb}' if n_behind else f'but {verb} not'} significantly better than the "
            "other tool"
        )
    if not n_behind:
        return f"but {verb} not significantly better than any other tool"
    count = "all" if n_behind == n_others else f"{n_behind:,} of the"
    return f"and {verb} significantly better than {count} {n_others:,} other tools"
