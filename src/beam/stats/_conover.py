"""Conover's t tests of rank sums."""

import math

from scipy import special

from beam._core.errors import BeamError, Note, announce
from beam._core.types import Label, Labels, Numbers
from beam.stats._blocks import read_blocks
from beam.stats._family import Family
from beam.stats._htest import name_of_test, shared_parameters
from beam.stats._pairs import PairwiseResult


def _no_residual() -> Note:
    return Note(
        "no_residual_variance",
        "Every dataset ranks the tools alike, so Conover's test has no residual variance and is "
        f"undefined. Use {name_of_test('exact_rank_sums')}.",
        methods="Conover's test is undefined here, because every dataset ranked the tools alike "
        "and left no residual variance.",
    )


def _liberal() -> Note:
    return Note(
        "conover_is_liberal",
        "Conover's test pools the variance of all ranks. When some tools differ, it finds too many "
        "differences among the others, even after adjustment. The tests "
        f"{name_of_test('wilcoxon')} and {name_of_test('sign')} do not have this fault.",
        methods="Conover's test does not control the family-wise error among equal tools when "
        "other tools differ from them.",
    )


@shared_parameters
def conover(
    scores: Numbers,
    *,
    adjust: str = "holm",
    control: Label | None = None,
    alternative: str = "two-sided",
    alpha: float = 0.05,
    higher_is_better: bool = True,
    tool_names: Labels | None = None,
    tools_in: str = "rows",
    tool: str | None = None,
    dataset: str | None = None,
    score: str | None = None,
    n_threads: int | None = None,
) -> PairwiseResult:
    """Compare rank sums by Conover's t tests, which use the residual variance of the ranks.

    Parameters
    ----------
    {complete_scores}
    {adjust}
    {pairwise_options}

    Returns
    -------
    PairwiseResult
        The statistics, the p-values and the effect sizes of the pairs.

    Notes
    -----
    With k tools, N datasets, ranks r and rank sums R, the statistic is t = (R_i - R_j) / s, where
    s^2 = 2 (N sum of r^2 - sum of R^2) / df and df = (N - 1) (k - 1). It is undefined if all
    datasets rank the tools alike.

    Tools that are always far ahead or behind shrink s, so the test rejects too often among the
    other tools. A warning says so whenever there are more than two tools.

    References
    ----------
    Conover, W. J. (1999). Practical Nonparametric Statistics, 3rd edition. Wiley.

    Examples
    --------
    >>> result = conover([[1, 1, 1, 2, 1], [2, 3, 2, 1, 2], [3, 2, 3, 3, 3]], adjust="none")
    >>> result.p_value[0].round(4).tolist()
    [1.0, 0.0961, 0.0055]
    """
    blocks = read_blocks(
        scores, higher_is_better, tool_names, tools_in, n_threads, columns=(tool, dataset, score)
    )
    family = Family("conover", blocks, adjust, alpha, control, alternative)
    differences = family.rank_sum_differences()
    if blocks.n < 2:
        raise BeamError("Conover's test needs at least 2 datasets, but scores has 1.")
    sums, squares = blocks.totals
    df = (blocks.n - 1) * (blocks.k - 1)
    residual = (blocks.n * squares - sum(total * total for total in sums.tolist())) / 4
    t = differences / (math.sqrt(2 * residual / df) if residual else math.nan)
    if not residual:
        family.notes.append(_no_residual())
    elif blocks.k > 2:
        family.notes.append(_liberal())
    p = family.p_values(lambda x: special.stdtr(df, -x), family.rank_excess(t))
    return announce(family.result("t", family.matrix(t, -t), p, df=df))
