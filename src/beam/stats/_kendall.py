"""Kendall's tau-b, for two variables or for all columns of a table with gaps."""

import functools
import math

import numpy as np
from scipy import special

from beam._core import checks
from beam._core.errors import BeamError, Note, announce, option
from beam._core.parallel import map_chunks, use_vector
from beam._core.result import record, source
from beam._core.types import Floats, Ints, Names, Numbers
from beam._ext.concordance import correlate, place_values
from beam.stats._correlation import (
    CorrelationMatrix,
    CorrelationTest,
    blank_undefined,
    read_many,
    read_two,
    undefined_note,
)
from beam.stats._htest import ALTERNATIVES, ROUGH, shared_parameters, toward

# The most pairs for which each method is exact, if there are no ties.
_MOST_EXACT = {"auto": 49, "exact": 170, "normal": 0}


@record
class KendallResult(CorrelationTest):
    """The result of `kendall`.

    Attributes
    ----------
    tau : float
        Kendall's tau-b.
    n : int
        The number of complete pairs.
    statistic : float
        As in R: the number T of concordant pairs for the exact test, and otherwise z.
    df : None
        The test has no degrees of freedom.
    p_value : float
        The p-value for the chosen alternative.
    method : str
        How the p-value was found: ``"exact"`` or ``"normal"``.
    alternative : str
        The alternative hypothesis.
    """

    tau: float
    n: int
    statistic: float
    df: None
    p_value: float
    method: str
    alternative: str
    warnings: tuple[str, ...]
    variables: Floats = source()

    kind = "kendall"
    coefficient = "tau"
    _name = "Kendall's rank correlation test"

    @property
    def symbol(self) -> str:
        return "T" if self.method == "exact" else "z"


@record
class KendallMatrixResult(CorrelationMatrix):
    """The result of `kendall_matrix`.

    Attributes
    ----------
    tau : ndarray of shape (n_variables, n_variables)
        The correlations; NaN where a side is constant or too few rows are shared.
    z : ndarray of shape (n_variables, n_variables)
        The standardized statistics, whose variances allow for ties.
    n : ndarray of shape (n_variables, n_variables)
        The number of rows that each pair shares.
    names : tuple of str
        The names of the variables.
    min_pairwise : int
        The least number of shared rows for which a pair has a correlation.
    """

    tau: Floats
    z: Floats
    n: Ints
    names: Names
    min_pairwise: int
    warnings: tuple[str, ...]
    variables: Floats = source()

    kind = "kendall_matrix"
    coefficient = "tau"
    _approximation = "normal"

    @functools.cached_property
    def p_value(self) -> Floats:
        """Two-sided p-values from the normal approximation, not adjusted."""
        return 2 * special.ndtr(-abs(self.z))

    def title(self) -> str:
        return "Kendall's rank correlations (tau-b)"


def _all_pairs(variables: Floats, n_threads: int | None) -> tuple[Floats, Floats, Ints]:
    """For each two rows: tau-b, z and the number of columns that both have."""
    p, n = variables.shape
    order, places = np.empty((2, p, n), np.int32)
    parts = order, places, np.empty(p, np.int64), np.empty(p, np.uint8)
    map_chunks(
        lambda start, stop: place_values(variables[start:stop], *(x[start:stop] for x in parts)),
        p,
        50 + 10 * n,
        "Sorting",
        n_threads,
    )
    tau, z, shared = np.empty((p, p)), np.empty((p, p)), np.empty((p, p), np.int64)
    vector = use_vector()
    map_chunks(
        lambda start, stop: correlate(*parts, start, stop, vector, tau, z, shared),
        p * (p + 1) // 2,
        50 + 3 * n,
        "Correlating",
        n_threads,
    )
    return tau, z, shared


@functools.lru_cache(maxsize=64)
def _inversions_cdf(n: int) -> Floats:
    """P(a random order of n items has at most t inversions). Item m adds from 0 to m - 1."""
    mass = np.ones(1)
    for m in range(2, n + 1):
        mass = np.convolve(mass, np.full(m, 1 / m))
    return np.minimum(np.cumsum(mass), 1)


def kendall(
    x: Numbers, y: Numbers, *, alternative: str = "two-sided", method: str = "auto"
) -> KendallResult:
    """Test Kendall's rank correlation tau-b against the null hypothesis of independence.

    Parameters
    ----------
    x, y : array_like of shape (n,)
        The two variables. Pairs with a gap are left out. Two Series are joined by their index.
    alternative : {"two-sided", "greater", "less"}, default "two-sided"
        Whether the correlation is other than, above or below 0.
    method : {"auto", "exact", "normal"}, default "auto"
        ``"exact"`` takes up to 170 pairs without ties. ``"normal"`` corrects its variance for ties.
        ``"auto"`` is exact below 50 pairs without ties, as is R's ``cor.test``.

    Returns
    -------
    KendallResult
        The correlation, the statistic and the p-value.

    Notes
    -----
    Of all P = n (n - 1) / 2 pairs of observations, let C be concordant, D discordant, T_x tied in x
    and T_y tied in y. Then tau-b = (C - D) / sqrt((P - T_x) (P - T_y)). Counting takes O(n log n)
    steps.

    References
    ----------
    Kendall, M. G. (1945). The treatment of ties in ranking problems. Biometrika, 33, 239-251.

    Examples
    --------
    >>> result = kendall([1, 2, 3, 4, 5], [2, 1, 3, 4, 5])
    >>> result.tau, round(result.p_value, 4), result.method
    (0.8, 0.0833, 'exact')
    """
    alternative = checks.choice(alternative, ALTERNATIVES, "alternative")
    most_exact = _MOST_EXACT[checks.choice(method, _MOST_EXACT, "method")]
    variables = read_two(x, y)
    complete = np.ascontiguousarray(variables[:, ~np.isnan(variables).any(axis=0)])
    n = complete.shape[1]
    tau, statistic = (float(found[0, 1]) for found in _all_pairs(complete, 1)[:2])
    tied = any(len(np.unique(row)) < n for row in complete)
    exact, notes = 2 <= n <= most_exact and not tied, []
    if math.isnan(tau):
        notes.append(undefined_note("tau", n))
    elif method == "exact" and not exact:
        raise BeamError(
            f"The exact Kendall test needs at most {most_exact} pairs and no ties, but there are "
            f"{'ties' if tied else n}. Use {option('method', 'normal')}."
        )
    elif n < 10 and not exact:
        text = f"The approximation gives a doubtful p-value for these {n} pairs."
        notes.append(Note("rough_approximation", text, methods=ROUGH, n=n))
    if exact:
        total = n * (n - 1) // 2
        tail = _inversions_cdf(n)[round(total * (1 - toward(tau, alternative)) / 2)]
        statistic = float(round(total * (1 + tau) / 2))
    else:
        tail = special.ndtr(-toward(statistic, alternative))
    p = float(np.minimum(2 * tail if alternative == "two-sided" else tail, 1))
    method = "exact" if exact else "normal"
    return announce(
        KendallResult(
            tau, n, statistic, None, p, method, alternative, tuple(notes), variables=variables
        )
    )


@shared_parameters
def kendall_matrix(
    x: Numbers, *, min_pairwise: int = 3, n_threads: int | None = None
) -> KendallMatrixResult:
    """Compute Kendall's tau-b between all columns of a table with gaps.

    Parameters
    ----------
    x : array_like or DataFrame of shape (n_rows, n_variables)
        The observations, with NaN for a gap.
    min_pairwise : int, default 3
        A pair of columns that shares fewer rows gets NaN.
    {n_threads}

    Returns
    -------
    KendallMatrixResult
        The correlations, their p-values and the numbers of shared rows.

    Notes
    -----
    Each pair of columns is cut to the rows that both have, as in R's
    ``cor(x, method="kendall", use="pairwise.complete.obs")``. `kendall` gives the formula.

    References
    ----------
    Kendall, M. G. (1945). The treatment of ties in ranking problems. Biometrika, 33, 239-251.

    Examples
    --------
    >>> result = kendall_matrix([[1, 2], [2, None], [3, None], [4, 1], [5, 3]])
    >>> round(float(result.tau[0, 1]), 4), int(result.n[0, 1])
    (0.3333, 3)
    """
    min_pairwise = checks.whole(min_pairwise, "min_pairwise")
    variables, names, _ = read_many(x, n_threads)
    tau, z, shared = _all_pairs(variables, n_threads)
    notes = blank_undefined("tau", tau, shared, min_pairwise, names)
    z[np.isnan(tau)] = np.nan
    return announce(
        KendallMatrixResult(tau, z, shared, names, min_pairwise, notes, variables=variables)
    )
