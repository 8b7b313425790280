"""Wilcoxon's signed-rank test of each pair of tools."""

import numpy as np
from scipy import special

from beam._core import checks
from beam._core.errors import BeamError, announce, option
from beam._core.parallel import use_vector
from beam._core.types import Floats, Label, Labels, Numbers
from beam._ext import paired
from beam.stats._blocks import read_blocks
from beam.stats._family import Family
from beam.stats._htest import shared_parameters
from beam.stats._pairs import MOST_EXACT, PairwiseResult

ZERO_METHODS = ("wilcox", "pratt")
_SIDES = {"two-sided": 0, "greater": 1, "less": -1}


def _normal_tail(excess: Floats, squares: Floats) -> Floats:
    """P(V - E(V) >= excess) with a continuity correction, given the sum of the squared ranks."""
    return special.ndtr((0.5 - excess) / np.sqrt(np.maximum(squares, 1) / 4))


def _smallest_p(family: Family, most_exact: int) -> Floats:
    """At best, every shared dataset favours the same tool by the same amount."""
    n = np.arange(family.blocks.n + 1.0)
    total = n * (n + 1) / 2
    tail = np.where(n <= most_exact, 0.5**n, _normal_tail(total / 2, total * (n + 1) / 2))
    return np.minimum(family.sides * tail, 1)[family.shared]


@shared_parameters
def wilcoxon(
    scores: Numbers,
    *,
    adjust: str = "holm",
    method: str = "auto",
    zero_method: str = "wilcox",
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
    """Compare each pair of tools by Wilcoxon's signed-rank test, on the datasets that both have.

    Parameters
    ----------
    {scores}
    {adjust}
    method : {"auto", "exact", "normal"}, default "auto"
        ``"exact"`` is conditional on the ties, and takes up to 1,000 datasets. ``"normal"`` has the
        corrections for ties and continuity. ``"auto"`` is exact below 50 non-zero differences.
    zero_method : {"wilcox", "pratt"}, default "wilcox"
        ``"wilcox"`` drops the differences of zero before ranking. ``"pratt"`` ranks them with the
        others and then drops their ranks; it also keeps them in the Hodges-Lehmann estimate.
    {pairwise_options}

    Returns
    -------
    PairwiseResult
        The statistics, the p-values and the effect sizes of the pairs.

    Notes
    -----
    The null hypothesis is that the differences of a pair are symmetric about zero. Their sizes are
    rounded to 10 significant digits, so that rounding error cannot split a tie, and then ranked.
    ``statistic[i, j]`` is R's V: the sum of the ranks where tool i has the higher score. Tools that
    never differ have p = 1. The rank-biserial correlation is (V - W) / (V + W), with W the sum of
    the other ranks.

    The estimate is the median of the averages (d_i + d_j) / 2 of the differences, for i <= j. Its
    interval holds the shifts that the test does not reject, and is infinite if the datasets are
    too few for the level. The average of an infinite win and an infinite loss is unknown. It is
    left out of the estimate, and the interval holds whatever its value.

    References
    ----------
    Wilcoxon, F. (1945). Individual comparisons by ranking methods. Biometrics Bulletin, 1, 80-83.

    Pratt, J. W. (1959). Remarks on zeros and ties in the Wilcoxon signed rank procedures. Journal
    of the American Statistical Association, 54, 655-667.

    Hodges, J. L. and Lehmann, E. L. (1963). Estimates of location based on rank tests. Annals of
    Mathematical Statistics, 34, 598-611.

    Examples
    --------
    >>> result = wilcoxon([[11, 22, 33, 44, 55, 66], [10, 20, 30, 40, 50, 60]])
    >>> [float(x[0, 1]) for x in (result.p_value, result.estimate, result.lower, result.upper)]
    [0.03125, 3.5, 1.0, 6.0]
    """
    method = checks.choice(method, ("auto", "exact", "normal"), "method")
    pratt = checks.choice(zero_method, ZERO_METHODS, "zero_method") == "pratt"
    blocks = read_blocks(
        scores, higher_is_better, tool_names, tools_in, n_threads, columns=(tool, dataset, score)
    )
    family = Family("wilcoxon", blocks, adjust, alpha, control, alternative)
    most_exact, longest = MOST_EXACT.get(method, MOST_EXACT["mixed"]), int(family.shared.max())
    if method == "exact" and longest > most_exact:
        raise BeamError(
            f"The exact Wilcoxon test takes up to {most_exact:,} datasets, not {longest:,}. "
            f"Use {option('method', 'normal')}, which is accurate at this size."
        )
    exact, vector = np.empty(len(family.first), bool), use_vector()

    def test(part: slice) -> tuple[Floats, Floats, Floats]:
        rows = blocks.paired(family.first[part], family.second[part])
        out = np.empty((part.stop - part.start, 5))
        paired.signed_ranks(*rows, most_exact, pratt, _SIDES[family.alternative], vector, out)
        positive, negative, squares, exact_tail, _ = out.T
        exact[part] = ~np.isnan(exact_tail)
        p = family.p_values(lambda x: _normal_tail(x, squares), (positive - negative) / 2)
        return (
            positive,
            negative,
            np.where(exact[part], np.minimum(family.sides * exact_tail, 1), p),
        )

    convolved = min(most_exact, longest) if family.shared.min() <= most_exact else 0
    statistic, p = family.in_chunks(test, 100 + 8 * blocks.n + convolved**3 / 10)
    if method == "auto":
        used = exact[family.shared > 0]
        method = "exact" if used.all() else "mixed" if used.any() else "normal"
    return announce(
        family.result(
            method, statistic, p, lambda: _smallest_p(family, most_exact), zero_method=zero_method
        )
    )
