"""Spearman's test of one pair of variables."""

import functools
import math
from dataclasses import KW_ONLY

import numpy as np
from numpy.polynomial.polynomial import polyval
from scipy import special

from beam._core import checks
from beam._core.errors import BeamError, Note, announce, option
from beam._core.result import record, source
from beam._core.table import Table
from beam._core.text import number
from beam._core.types import Floats, Ints, Numbers
from beam._ext.permutation import count_linear
from beam.stats._correlation import CorrelationTest, read_two, undefined_note
from beam.stats._htest import ALTERNATIVES, ROUGH, artefact, exact_advice, shared_parameters, toward
from beam.stats._null import PValue, sampled_p
from beam.stats._spearman_matrix import correlate_ranks, rank_rows, t_tail

_MOST_EXACT = 14


@record
class SpearmanResult(CorrelationTest):
    """The result of `spearman`.

    Attributes
    ----------
    rho : float
        The rank correlation.
    n : int
        The number of complete pairs.
    statistic : float
        R's S = (n^3 - n) (1 - rho) / 6. Without ties it is the sum of squared rank differences.
    df : int or None
        n - 2 for the t approximation.
    p_value : float
        The p-value for the chosen alternative.
    method : str
        How the p-value was really found.
    alternative : str
        The alternative hypothesis.
    standard_error : float or None
        The Monte Carlo standard error of a permutation p-value.
    n_resamples, seed : int or None
        The number of permutations and their seed, if any were drawn.
    lower, upper : float
        The confidence interval of rho. It is NaN with fewer than 4 pairs, or if rho is 1 or -1.
    level : float
        The level of the interval.
    interval : str
        How the interval was found.
    """

    rho: float
    n: int
    statistic: float
    df: int | None
    p_value: float
    method: str
    alternative: str
    standard_error: float | None
    n_resamples: int | None
    seed: int | None
    warnings: tuple[str, ...]
    lower: float = math.nan
    upper: float = math.nan
    level: float = 0.95
    interval: str = "bonett_wright"
    _: KW_ONLY
    variables: Floats = source()

    kind = "spearman"
    coefficient = "rho"
    _name = "Spearman's rank correlation test"
    symbol = "S"

    def findings(self) -> list[str]:
        if math.isnan(self.lower):
            return super().findings()
        limits = f"{number(self.lower)} to {number(self.upper)}"
        return [*super().findings(), f"{100 * self.level:g}% confidence interval: {limits}"]

    def main_table(self) -> Table:
        table = super().main_table()
        return Table(table.title, {**table.columns, "lower": [self.lower], "upper": [self.upper]})


@functools.lru_cache(maxsize=256)
def product_mass(values: tuple[int, ...]) -> Floats:
    """The distribution of the sum of position times value, over all orders of ascending values.

    It runs from the least sum to the greatest. Positions are filled in turn, and a state is the
    set of values that have been used.
    """
    n, positions = len(values), np.arange(len(values))
    least, top = int(positions[::-1] @ values), int(positions @ values)
    sets = np.arange(2**n)
    sizes = sum((sets >> item) & 1 for item in range(n))
    layer, counts = sets[:1], np.eye(1, top + 1)
    for position in range(n):
        next_layer = sets[sizes == position + 1]
        next_counts = np.zeros((len(next_layer), top + 1))
        for item, value in enumerate(values):
            free, step = (layer >> item) & 1 == 0, position * value
            target = np.searchsorted(next_layer, layer[free] | 1 << item)
            next_counts[target, step:] += counts[free, : top + 1 - step]
        layer, counts = next_layer, next_counts
    return counts[0, least:] / math.factorial(n)


def _exact_cdf(s: int, n: int) -> float:
    """P(S <= s). S falls by 2 as the sum of the products of the ranks rises by 1."""
    return min(1.0, float(product_mass(tuple(range(n)))[: s // 2 + 1].sum()))


def _edgeworth_cdf(s: int, n: int) -> float:
    """P(S <= s) by the series of Best and Roberts (1975), with a continuity correction of 1."""
    x = (6 * (s + 1) / (n**3 - n) - 1) * math.sqrt(n - 1)
    b = 1 / n
    coefficients = [  # of 1, x^2, x^4, ...
        0.2274 + 0.2531 * b + 0.1745 * b**2,
        -0.0758 + 0.1033 * b + 0.3932 * b**2,
        -0.0879 * b - 0.0151 * b**2,
        0.0072 * b - 0.0831 * b**2,
        0.0131 * b**2,
        -0.00046 * b**2,
    ]
    correction = x * b * polyval(x * x, coefficients) * math.exp(-x * x / 2)
    return min(1.0, max(0.0, float(special.ndtr(x) - correction)))


def _resolve(method: str, n: int, tied: bool) -> str:
    """The method that will really be used."""
    if method == "auto":
        return "exact" if n <= 12 and not tied else "t"
    if method == "as89":  # cor.test's own switches
        return "t" if tied or n > 1290 else "exact" if n < 10 else "as89"
    if method == "exact" and (tied or n > _MOST_EXACT):
        raise BeamError(
            f"The exact Spearman test needs at most {_MOST_EXACT} pairs and no ties, but there "
            f"are {'ties' if tied else n}. Use {option('method', 'permutation')}."
        )
    return method


def _permutation_p(
    ranks: Ints, alternative: str, n_resamples: object, seed: object, n_threads: int | None
) -> PValue:
    x, y = np.ascontiguousarray(ranks[:, np.lexsort(ranks)], float)
    x = -x if alternative == "less" else x
    absolute = alternative == "two-sided"
    observed = float((x * y).sum())
    threshold = (abs(observed) if absolute else observed) - 1e-13 * len(x) ** 3
    return sampled_p(
        lambda draws, generator: count_linear(x, y, absolute, threshold, draws, generator),
        4 * len(x),
        n_resamples,
        seed,
        n_threads,
    )


def _interval(rho: float, n: int, level: float, how: str, alternative: str) -> tuple[float, float]:
    """The limits on Fisher's z scale, turned back into correlations."""
    if n < 4 or not abs(rho) < 1:
        return math.nan, math.nan
    variance = (1 + rho**2 / 2 if how == "bonett_wright" else 1) / (n - 3)
    quantile = special.ndtri((1 + level) / 2 if alternative == "two-sided" else level)
    lower, upper = np.tanh(math.atanh(rho) + np.array([-1, 1]) * quantile * math.sqrt(variance))
    return (
        -1.0 if alternative == "less" else float(lower),
        1.0 if alternative == "greater" else float(upper),
    )


def _approximation_notes(rho: float, n: int, tied: bool, tail: float) -> list[Note]:
    can_be_exact = n <= _MOST_EXACT and not tied
    advice = f"Use {option('method', 'exact')}." if can_be_exact else exact_advice()
    # From 170 untied pairs on, a tail of 0 may be a true value that is too small for a float.
    if tail == 0 and (n < 170 or (tied and abs(rho) == 1)):
        reason = "The correlation is perfect" if abs(rho) == 1 else "The correlation is too strong"
        return [artefact(reason, advice)]
    if n >= 10:
        return []
    quality = "a doubtful" if tail > 0 else "no"
    text = f"The approximation gives {quality} p-value for these {n} pairs. {advice}"
    methods = ROUGH if tail > 0 else "The pairs were too few for a p-value."
    return [Note("rough_approximation", text, methods=methods, n=n)]


@shared_parameters
def spearman(
    x: Numbers,
    y: Numbers,
    *,
    alternative: str = "two-sided",
    method: str = "auto",
    level: float = 0.95,
    interval: str = "bonett_wright",
    n_resamples: int = 9999,
    seed: checks.Seed = 0,
    n_threads: int | None = None,
) -> SpearmanResult:
    """Test Spearman's rank correlation against the null hypothesis of independence.

    Parameters
    ----------
    x, y : array_like of shape (n,)
        The two variables. Pairs with a gap are left out. Two Series are joined by their index.
    alternative : {"two-sided", "greater", "less"}, default "two-sided"
        Whether the correlation is other than, above or below 0.
    method : {"auto", "exact", "t", "as89", "permutation"}, default "auto"
        ``"exact"`` takes up to 14 pairs without ties. ``"auto"`` is exact up to 12 pairs without
        ties, and otherwise ``"t"``. ``"as89"`` reproduces the default of R's ``cor.test``, whose
        series is poor in the far tail.
    level : float, default 0.95
        The level of the confidence interval, which is one-sided if the test is.
    interval : {"bonett_wright", "fisher"}, default "bonett_wright"
        The variance of atanh(rho) is taken as (1 + rho^2 / 2) / (n - 3), or as 1 / (n - 3). The
        second is that of R's ``DescTools::SpearmanRho``, and covers too rarely if rho is large.
    n_resamples : int, default 9999
        The number of permutations.
    {seed}
    {n_threads}

    Returns
    -------
    SpearmanResult
        The correlation, its interval, the statistic and the p-value.

    Notes
    -----
    rho is Pearson's correlation of the mid-ranks. The t approximation refers
    rho * sqrt((n - 2) / (1 - rho^2)) to n - 2 degrees of freedom.

    References
    ----------
    Spearman, C. (1904). The proof and measurement of association between two things. American
    Journal of Psychology, 15, 72-101.

    Bonett, D. G. and Wright, T. A. (2000). Sample size requirements for estimating Pearson, Kendall
    and Spearman correlations. Psychometrika, 65, 23-28.

    Examples
    --------
    >>> result = spearman([1, 2, 3, 4, 5], [2, 1, 3, 4, 5])
    >>> result.rho, round(result.p_value, 4), result.method
    (0.9, 0.0833, 'exact')
    """
    checks.choice(alternative, ALTERNATIVES, "alternative")
    checks.choice(method, ("auto", "exact", "t", "as89", "permutation"), "method")
    checks.choice(interval, ("bonett_wright", "fisher"), "interval")
    level, variables = checks.probability(level, "level"), read_two(x, y)
    complete = np.ascontiguousarray(variables[:, ~np.isnan(variables).any(axis=0)])
    n = complete.shape[1]
    rho, tied, notes = math.nan, False, []
    if n >= 2:
        ranks = rank_rows(complete, n_threads)
        rho = float(correlate_ranks(ranks)[0, 1])
        tied = any(np.bincount(row + n).max() > 1 for row in ranks)
    s = (n**3 - n) * (1 - rho) / 6

    if math.isnan(rho):
        method, p = "t" if method == "auto" else method, PValue(math.nan)
        notes.append(undefined_note("rho", n))
    elif (method := _resolve(method, n, tied)) == "permutation":
        p = _permutation_p(ranks, alternative, n_resamples, seed, n_threads)
    else:
        # Every null distribution here is symmetric, so one tail function serves.
        strength = toward(rho, alternative)
        bound = round((n**3 - n) * (1 - strength) / 6)
        if method == "t":
            tail = float(t_tail(np.float64(strength), n))
        else:
            tail = _exact_cdf(bound, n) if method == "exact" else _edgeworth_cdf(bound, n)
            s = float(round(s))
        p = PValue(float(np.minimum(2 * tail, 1)) if alternative == "two-sided" else tail)
        if method != "exact":
            notes += _approximation_notes(rho, n, tied, tail)
    lower, upper = _interval(rho, n, level, interval, alternative)
    return announce(
        SpearmanResult(
            rho=rho,
            n=n,
            statistic=s,
            df=n - 2 if method == "t" and n > 2 else None,
            method=method,
            alternative=alternative,
            warnings=tuple(notes),
            lower=lower,
            upper=upper,
            level=level,
            interval=interval,
            variables=variables,
            **p._asdict(),
        )
    )
