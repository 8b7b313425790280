"""The exact test of a difference of rank sums, with gaps.

On a dataset with s scores, two tools' ranks differ by d with probability (s - |d|) / (s (s - 1)),
for 0 < |d| < s. D is the sum of these differences over the datasets that both tools have.
"""

import math

import numpy as np

from beam._core.errors import BeamError, Note, announce
from beam._core.parallel import map_chunks
from beam._core.types import Floats, Ints, Label, Labels, Numbers
from beam._ext import paired
from beam.stats._blocks import read_blocks
from beam.stats._family import Family
from beam.stats._htest import name_of_test, shared_parameters, toward
from beam.stats._pairs import PairwiseResult

_MOST_WORK = 20_000_000_000  # in nanoseconds, for one distribution


def _tilted(sizes: Ints, counts: Ints, bound: int) -> tuple[float, Floats, float, float]:
    """Weight each difference d by exp(theta d), so that D has its mean near `bound`.

    Returns theta; for each size, the weighted probabilities of d = s - 1, s - 2, ...; the log of
    E exp(theta (D - bound)); and the distance from `bound` beyond which D has no mass to speak of.
    """
    below = np.arange(2 * sizes.max() - 1)
    d = sizes[:, None] - 1 - below
    mass = np.maximum(sizes[:, None] - abs(d), 0) * (d != 0) / (sizes * (sizes - 1.0))[:, None]
    slack, theta = counts @ (sizes - 1) - bound, 0.0
    while True:  # Newton's method for the log of the mean, which is never far from linear
        weighted = mass * np.exp(-theta * below)
        totals = weighted.sum(axis=1)
        weighted /= totals[:, None]
        means = (weighted * below).sum(axis=1)
        mean = (counts * means).sum()
        variance = (counts * (weighted * (below - means[:, None]) ** 2).sum(axis=1)).sum()
        if abs(mean - slack) <= math.sqrt(variance) / 4:
            # By Bernstein's inequality, the mass beyond this distance is under exp(-45).
            reach = 11 * math.sqrt(variance) + 30 * len(below)
            return theta, weighted, (counts * np.log(totals)).sum() + theta * slack, reach
        theta += min(max(math.log(mean / slack) * mean / variance, -theta / 2), 1.0)


def _tail_by_fourier(sizes: Ints, counts: Ints, bound: int) -> float:
    """P(D >= bound) for a bound of 0 or more, where each size occurs `counts` times.

    A Fourier transform is accurate only near the mode of a distribution. So the distribution is
    first tilted to have its mode at the bound, which gives small tails their relative accuracy.
    """
    slack = int(counts @ (sizes - 1)) - bound
    if slack == 0:
        return math.exp(-(counts * np.log(sizes * (sizes - 1.0))).sum())
    theta, weighted, log_scale, reach = _tilted(sizes, counts, bound)
    if log_scale < -750:
        return 0.0
    length = 2 ** math.ceil(math.log2(2 * reach))
    live, product = np.arange(length // 2 + 1), np.ones(length // 2 + 1, complex)
    for row in np.argsort(-counts, kind="stable"):
        factor = np.fft.rfft(weighted[row], length)[live]
        kept = abs(factor) > 1e-22 ** (1 / counts[row])
        live, product = live[kept], product[kept] * factor[kept] ** float(counts[row])
    spectrum = np.zeros(length // 2 + 1, complex)
    spectrum[live] = product
    beyond = np.arange(min(slack, length // 2) + 1)
    mass = np.fft.irfft(spectrum, length)[(slack - beyond) % length]
    return math.exp(log_scale + math.log((mass * np.exp(-theta * beyond)).sum()))


def upper_tails(sizes: Ints, bounds: Ints) -> Floats:
    """P(D >= bound) for each bound, by whichever of the two methods is faster."""
    negative = bounds < 0  # By symmetry, P(D >= -b) = 1 - P(D >= b + 1).
    distinct, where = np.unique(np.where(negative, 1 - bounds, bounds), return_inverse=True)
    kinds, counts = np.unique(sizes, return_counts=True)
    top = int((sizes - 1).sum())
    tails, possible = np.zeros(len(distinct)), distinct[distinct <= top]
    convolving = 2 * top * len(sizes)
    transforming = len(possible) * (4e5 + len(kinds) * kinds[-1] * (200 * len(sizes) ** 0.5 + 2e3))
    if min(convolving, transforming) > _MOST_WORK:
        raise BeamError(
            f"The exact distribution of rank sums on {len(sizes):,} datasets with so many tools "
            f"is too large. Use {name_of_test('wilcoxon')} or {name_of_test('sign')}."
        )
    if convolving <= transforming:
        tails[: len(possible)] = paired.rank_difference_cdf(np.sort(sizes))[top - possible]
    else:
        tails[: len(possible)] = [_tail_by_fourier(kinds, counts, int(x)) for x in possible]
    return np.where(negative, 1 - tails[where], tails[where])


def _by_pattern(family: Family) -> list[Ints]:
    """The pairs, in groups that have the same gaps and so the same null distribution."""
    patterns: dict[bytes, int] = {}
    rows = family.blocks.present
    kind = np.array([patterns.setdefault(row.tobytes(), i) for i, row in enumerate(rows)], np.int32)
    a, b = kind[family.first], kind[family.second]
    codes = np.minimum(a, b) * len(rows) + np.maximum(a, b)
    order = np.argsort(codes, kind="stable")
    return np.split(order, np.flatnonzero(np.diff(codes[order])) + 1)


def _assumption() -> Note:
    return Note(
        "rank_sums_assume_exchangeable",
        "The test of rank sums is exact only if all the tools are exchangeable. With families of "
        "similar tools it can reject too often. With enough datasets, "
        f"{name_of_test('wilcoxon')} or {name_of_test('sign')} is safer.",
        methods="The tests of rank sums assume that all tools are exchangeable under the null "
        "hypothesis, and can reject too often if tools form correlated families.",
    )


@shared_parameters
def exact_rank_sums(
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
    """Compare the rank sums of each pair of tools exactly, on the datasets that both have.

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
    Tools are ranked among all that ran on a dataset. Under the null hypothesis that the s tools of
    a dataset are exchangeable, two ranks differ by d with probability (s - |d|) / (s (s - 1)). The
    statistic is the sum of these differences. Its distribution is that without ties, and a
    half-integer is rounded up, as in R's PMCMRplus.

    The test can be significant on very few datasets, but its outcome depends on the other tools.
    It rejects too often if the tools form correlated families.

    References
    ----------
    Eisinga, R., Heskes, T., Pelzer, B. and Te Grotenhuis, M. (2017). Exact p-values for pairwise
    comparison of Friedman rank sums, with application to comparing classifiers. BMC
    Bioinformatics, 18, 68.

    Examples
    --------
    >>> result = exact_rank_sums([[1, 1, 1, 2, 1], [2, 3, 2, 1, 2], [3, 2, 3, 3, 3]])
    >>> result.p_unadjusted[0].round(4).tolist()
    [1.0, 0.2824, 0.0131]
    """
    blocks = read_blocks(
        scores, higher_is_better, tool_names, tools_in, n_threads, columns=(tool, dataset, score)
    )
    family = Family("exact_rank_sums", blocks, adjust, alpha, control, alternative)
    present, centred, sizes = blocks.present, blocks.centred, blocks.sizes
    groups = _by_pattern(family)
    differences, p, smallest = np.full((3, len(family.first)), math.nan)

    def test(start: int, stop: int) -> None:
        for pairs in groups[start:stop]:
            i, j = family.first[pairs], family.second[pairs]
            if (both := present[i[0]] & present[j[0]]).any():
                tools, where = np.unique([i, j], return_inverse=True)
                sums = centred[tools][:, both].sum(axis=1)[where.reshape(2, -1)]
                differences[pairs] = (sums[0] - sums[1]) / 2
                excess = toward(family.rank_excess(differences[pairs]), family.alternative)
                bounds = np.ceil(excess).astype(np.int64)
                p[pairs] = np.minimum(family.sides * upper_tails(sizes[both], bounds), 1)
                least = np.prod(1 / (sizes[both] * (sizes[both] - 1.0)))
                smallest[pairs] = min(family.sides * least, 1)

    cost = 1e5 + min(2 * blocks.k * blocks.n**2, 2e6)
    map_chunks(test, len(groups), cost, "Exact rank sums", blocks.n_threads)
    if blocks.k > 2:
        family.notes.append(_assumption())
    statistic = family.matrix(differences, -differences)
    return announce(family.result("exact", statistic, p, lambda: smallest))
