"""Friedman's test for a complete table."""

import math
import operator

import numpy as np
from scipy import special

from beam._core import checks
from beam._core.errors import BeamError, Note, announce
from beam._core.result import record, source
from beam._core.table import Table
from beam._core.types import Floats, Labels, Names, Numbers
from beam.stats._blocks import Blocks, read_blocks
from beam.stats._htest import (
    ALL_TIED,
    HTest,
    approximation_notes,
    artefact,
    exact_advice,
    shared_parameters,
)
from beam.stats._null import PValue, exact_p, permutation_p


@record
class FriedmanResult(HTest):
    """The result of `friedman`.

    Attributes
    ----------
    statistic : float
        The chi-square statistic, or F with ``method="f"``.
    df : int or tuple of int
        The number of tools less 1, or the two degrees of freedom of F.
    p_value : float
        The probability of so large a statistic if the tools are exchangeable.
    method : str
        How the p-value was found.
    kendall_w : float
        The agreement of the datasets on the order of the tools, from 0 to 1.
    mean_ranks : ndarray of shape (n_tools,)
        The mean rank of each tool; 1 is best.
    tool_names : tuple of str
        The names of the tools.
    n_datasets : int
        The number of datasets.
    tie_correction : bool
        Whether the statistic is corrected for ties.
    standard_error : float or None
        The Monte Carlo standard error of a permutation p-value.
    n_resamples, seed : int or None
        The number of permutations and their seed, if any were drawn.
    """

    statistic: float
    df: int | tuple[int, int]
    p_value: float
    method: str
    kendall_w: float
    mean_ranks: Floats
    tool_names: Names
    n_datasets: int
    tie_correction: bool
    standard_error: float | None
    n_resamples: int | None
    seed: int | None
    warnings: tuple[str, ...]
    blocks: Blocks = source()

    kind = "friedman"
    _name = "Friedman rank sum test"

    @property
    def symbol(self) -> str:
        return "F" if self.method == "f" else "chi-squared"

    def data_text(self) -> str:
        ties = "corrected" if self.tie_correction else "not corrected"
        return f"{self.blocks.size_text()}; {self.blocks.direction_text()}; {ties} for ties"

    def estimates(self) -> dict[str, float]:
        return {"Kendall's W": self.kendall_w}

    def tables(self) -> list[Table]:
        table = Table("Mean ranks", {"tool": self.tool_names, "mean_rank": self.mean_ranks})
        return [table.take(np.argsort(self.mean_ranks, kind="stable"))]


def f_tail(f: float, df1: int, df2: int) -> float:
    """P(F > f), with its relative accuracy kept down to the smallest float.

    SciPy's incomplete beta function underflows early: it gives 0 for tails as large as 1e-267. That
    far out, integrating I_x(a, b) by parts again and again gives a series that falls off fast.
    """
    p = float(special.fdtrc(df1, df2, f))
    if not (p < 1e-200 and f < math.inf):
        return p
    a, b = df2 / 2, df1 / 2
    odds = a / (b * f)  # x / (1 - x)
    term, total, j = 1.0, 1.0, 1
    while abs(term) > 1e-17 * total:
        term *= odds * (b - j) / (a + j)
        total, j = total + term, j + 1
    log_powers = -a * math.log1p(1 / odds) - (b - 1) * math.log1p(odds)
    return math.exp(log_powers - special.betaln(a, b) + math.log(total / a))


@shared_parameters
def friedman(
    scores: Numbers,
    *,
    tie_correction: bool = True,
    method: str = "chi2",
    higher_is_better: bool = True,
    n_resamples: int = 9999,
    seed: checks.Seed = 0,
    tool_names: Labels | None = None,
    tools_in: str = "rows",
    tool: str | None = None,
    dataset: str | None = None,
    score: str | None = None,
    n_threads: int | None = None,
) -> FriedmanResult:
    """Test whether the tools are exchangeable, from their ranks in a table without gaps.

    Parameters
    ----------
    {complete_scores}
    tie_correction : bool, default True
        Whether to correct for ties, as R does. Demšar (2006) does not.
    method : {"chi2", "f", "exact", "permutation"}, default "chi2"
        How the p-value is found. ``"f"`` is the approximation of Iman and Davenport. ``"exact"``
        is for small tables. It and ``"permutation"`` are conditional on the ties.
    {higher_is_better}
    n_resamples : int, default 9999
        The number of permutations.
    {seed}
    {layout}
    {n_threads}

    Returns
    -------
    FriedmanResult
        The statistic, the p-value, Kendall's W and the mean ranks.

    Notes
    -----
    The null hypothesis is that the tools are exchangeable: on each dataset, every order of them is
    equally likely. That is stronger than equal mean ranks. If tools come in families that succeed
    on the same datasets, the test rejects more often than alpha although all mean ranks are
    equal. `sign_flip` allows for such families.

    With k tools, N datasets and mean ranks R_i, the statistic without ties is
    12 N / (k (k + 1)) * sum of (R_i - (k + 1) / 2)^2. The default equals R's ``friedman.test``,
    except that R drops the datasets that have gaps.

    References
    ----------
    Friedman, M. (1937). The use of ranks to avoid the assumption of normality implicit in the
    analysis of variance. Journal of the American Statistical Association, 32, 675-701.

    Iman, R. L. and Davenport, J. M. (1980). Approximations of the critical region of the Friedman
    statistic. Communications in Statistics - Theory and Methods, 9, 571-595.

    Demšar, J. (2006). Statistical comparisons of classifiers over multiple data sets. Journal of
    Machine Learning Research, 7, 1-30.

    Examples
    --------
    >>> result = friedman([[1, 1, 1, 2, 1], [2, 3, 2, 1, 2], [3, 2, 3, 3, 3]], method="exact")
    >>> result.statistic, round(result.p_value, 4)
    (6.4, 0.0394)
    """
    method = checks.choice(method, ("chi2", "f", "exact", "permutation"), "method")
    tie_correction = checks.flag(tie_correction, "tie_correction")
    blocks = read_blocks(
        scores,
        higher_is_better,
        tool_names,
        tools_in,
        n_threads,
        paired=False,
        columns=(tool, dataset, score),
    )
    blocks.require_complete(
        "Friedman's test",
        "Use beam.stats.skillings_mack, which allows gaps, or beam.stats.complete_block.",
    )
    k, n = blocks.values.shape
    if n < 2:
        raise BeamError("Friedman's test needs at least 2 datasets, but scores has 1.")

    # Both sums of squares are integers, so a unanimous table gives W = 1 exactly.
    sums, squares = blocks.totals
    untied = n * (k**3 - k) // 3
    between = sum(map(operator.mul, totals := sums.tolist(), totals))
    most = n * (squares if tie_correction else untied)
    kendall_w = between / most if most else math.nan
    statistic = n * (k - 1) * between / most if most else math.nan
    df: int | tuple[int, int] = k - 1

    notes: list[Note] = [] if most else [ALL_TIED]
    if most and method in ("chi2", "f"):
        effective = round(n * squares / untied) if k == 2 else n
        notes += approximation_notes(k, effective, 1 - n * squares / most)
    if method == "f":
        df = (k - 1, (k - 1) * (n - 1))
        if most:
            statistic = (n - 1) * between / (most - between) if between < most else math.inf
        if statistic == math.inf:
            notes = [artefact("The datasets are unanimous and F is infinite", exact_advice())]
        p = PValue(f_tail(statistic, *df))
    elif method == "chi2" or not most:
        p = PValue(float(special.chdtrc(df, statistic)))
    elif method == "exact":
        p = exact_p(blocks, np.ones(k + 1), None)
    else:
        p = permutation_p(blocks, np.ones(k + 1), None, n_resamples, seed)

    return announce(
        FriedmanResult(
            statistic=statistic,
            df=df,
            method=method,
            kendall_w=kendall_w,
            mean_ranks=blocks.mean_ranks,
            tool_names=blocks.tools,
            n_datasets=n,
            tie_correction=tie_correction,
            warnings=tuple(notes),
            blocks=blocks,
            p_value=p.p_value,
            standard_error=p.standard_error,
            n_resamples=p.n_resamples,
            seed=p.seed,
        )
    )
