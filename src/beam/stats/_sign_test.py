"""The sign test of each pair of tools."""

import numpy as np
from scipy import special

from beam._core.errors import announce
from beam._core.types import Floats, Ints, Label, Labels, Numbers
from beam.stats._blocks import read_blocks
from beam.stats._family import Family
from beam.stats._htest import shared_parameters
from beam.stats._pairs import PairwiseResult


def sign_tail(excess: Ints, n: Ints) -> Floats:
    """P(heads - tails >= excess) in n tosses of a fair coin, found once for each distinct case."""
    width = int(n.max(initial=0)) + 1
    codes = n.astype(np.int64) * width + (n + excess) // 2
    distinct = np.unique(codes)
    tosses, heads = np.divmod(distinct, width)
    tails = special.betainc(np.maximum(heads, 1), tosses - heads + 1, 0.5)
    return np.where(heads > 0, tails, 1.0)[np.searchsorted(distinct, codes)]


@shared_parameters
def sign_test(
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
    """Compare each pair of tools by its wins and losses, on the datasets that both have.

    Parameters
    ----------
    {scores}
    {adjust}
    {pairwise_options}

    Returns
    -------
    PairwiseResult
        The statistics, the p-values and the effect sizes of the pairs.

    Notes
    -----
    The null hypothesis is that a win is as likely as a loss. Ties are dropped, and the p-value is
    that of the binomial distribution, as in R's ``binom.test``. ``statistic[i, j]`` is the number
    of datasets on which tool i has the higher score. The test depends neither on the other tools
    nor on the scale of each dataset. It usually has less power than `wilcoxon`.

    References
    ----------
    Dixon, W. J. and Mood, A. M. (1946). The statistical sign test. Journal of the American
    Statistical Association, 41, 557-566.

    Examples
    --------
    >>> result = sign_test([[1] * 9 + [0], [0] * 9 + [100]])
    >>> int(result.wins[0, 1]), round(float(result.p_value[0, 1]), 4)
    (9, 0.0215)
    """
    blocks = read_blocks(
        scores, higher_is_better, tool_names, tools_in, n_threads, columns=(tool, dataset, score)
    )
    family = Family("sign", blocks, adjust, alpha, control, alternative)
    higher = blocks.wins() if blocks.higher_is_better else blocks.wins().T

    def test(part: slice) -> tuple[Ints, Ints, Floats]:
        i, j = family.first[part], family.second[part]
        above, below = higher[i, j], higher[j, i]
        return above, below, family.p_values(lambda x: sign_tail(x, above + below), above - below)

    statistic, p = family.in_chunks(test, 150)
    smallest = np.minimum(family.sides * 0.5 ** np.arange(blocks.n + 1.0), 1)
    return announce(family.result("exact", statistic, p, lambda: smallest[family.shared]))
