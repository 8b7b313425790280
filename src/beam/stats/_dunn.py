"""Dunn's z tests of mean ranks."""

import math

from scipy import special

from beam._core.errors import announce
from beam._core.types import Label, Labels, Numbers
from beam.stats._blocks import read_blocks
from beam.stats._family import Family
from beam.stats._htest import shared_parameters
from beam.stats._pairs import PairwiseResult


@shared_parameters
def dunn(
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
    """Compare mean ranks by z tests, as Demšar (2006) advises against one control.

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
    With k tools and N datasets, z = (difference of mean ranks) / sqrt(k (k + 1) / (6 N)). With
    ``adjust="bonferroni"`` and a control, this is the Bonferroni-Dunn test.

    References
    ----------
    Dunn, O. J. (1961). Multiple comparisons among means. Journal of the American Statistical
    Association, 56, 52-64.

    Demšar, J. (2006). Statistical comparisons of classifiers over multiple data sets. Journal of
    Machine Learning Research, 7, 1-30.

    Examples
    --------
    >>> result = dunn([[1, 1, 1, 2, 1], [2, 3, 2, 1, 2], [3, 2, 3, 3, 3]], control=0)
    >>> result.p_value[0].round(4).tolist()
    [1.0, 0.2059, 0.0228]
    """
    blocks = read_blocks(
        scores, higher_is_better, tool_names, tools_in, n_threads, columns=(tool, dataset, score)
    )
    family = Family("dunn", blocks, adjust, alpha, control, alternative)
    sd = math.sqrt(2) * math.sqrt(blocks.n * blocks.k * (blocks.k + 1) / 12)
    z = family.rank_sum_differences() / sd
    p = family.p_values(lambda x: special.ndtr(-x), family.rank_excess(z))
    smallest = family.sides * special.ndtr(-blocks.n * (blocks.k - 1) / sd)
    family.doubt_two_tools()
    return announce(family.result("normal", family.matrix(z, -z), p, lambda: smallest))
