"""Nemenyi's test of all pairs of mean ranks."""

import math

import numpy as np

from beam._core.errors import announce
from beam._core.parallel import map_chunks
from beam._core.types import Labels, Numbers
from beam._ext.normal_range import NormalRange
from beam.stats._blocks import read_blocks
from beam.stats._family import Family
from beam.stats._htest import shared_parameters
from beam.stats._pairs import PairwiseResult


@shared_parameters
def nemenyi(
    scores: Numbers,
    *,
    alpha: float = 0.05,
    higher_is_better: bool = True,
    tool_names: Labels | None = None,
    tools_in: str = "rows",
    tool: str | None = None,
    dataset: str | None = None,
    score: str | None = None,
    n_threads: int | None = None,
) -> PairwiseResult:
    """Compare the mean ranks of all pairs of tools at once, by Nemenyi's test.

    Parameters
    ----------
    {complete_scores}
    {alpha}
    {higher_is_better}
    {layout}
    {n_threads}

    Returns
    -------
    PairwiseResult
        The statistics, the p-values, the critical difference and the effect sizes.

    Notes
    -----
    With k tools and N datasets, q = |difference of mean ranks| / sqrt(k (k + 1) / (12 N)) is
    referred to the range of k standard normal variables. That holds the family-wise error with no
    further adjustment.

    The verdict on two tools depends on which other tools are in the table (Benavoli et al. 2016).

    References
    ----------
    Nemenyi, P. B. (1963). Distribution-free multiple comparisons. PhD thesis, Princeton University.

    Benavoli, A., Corani, G. and Mangili, F. (2016). Should we really use post-hoc tests based on
    mean-ranks? Journal of Machine Learning Research, 17(5), 1-10.

    Examples
    --------
    >>> result = nemenyi([[1, 1, 1, 2, 1], [2, 3, 2, 1, 2], [3, 2, 3, 3, 3]])
    >>> round(result.critical_difference, 4), result.p_value[0].round(4).tolist()
    (1.4823, [1.0, 0.4151, 0.0307])
    """
    blocks = read_blocks(
        scores, higher_is_better, tool_names, tools_in, n_threads, columns=(tool, dataset, score)
    )
    family, k, n = Family("nemenyi", blocks, "none", alpha), blocks.k, blocks.n
    sd = math.sqrt(n * k * (k + 1) / 12)
    q = np.abs(family.rank_sum_differences()) / sd
    distribution, many = NormalRange(k), len(q) > 300
    tails = map_chunks(
        lambda a, b: distribution.sf(q[a:b], many), len(q), 5, "Integrating", blocks.n_threads
    )
    least = distribution.sf(np.array([n * (k - 1) / sd]))[0]
    family.doubt_two_tools()
    critical = distribution.isf(family.alpha) * sd / n
    result = family.result(
        "range", family.matrix(q, q), np.hstack(tails), lambda: least, critical_difference=critical
    )
    return announce(result)
