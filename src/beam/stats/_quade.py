"""Quade's test for a complete table."""

import math
from dataclasses import KW_ONLY

import numpy as np

from beam._core.arrays import round_significant
from beam._core.errors import BeamError, announce, option
from beam._core.result import record, source
from beam._core.table import Table
from beam._core.types import Floats, Labels, Names, Numbers
from beam.stats._blocks import Blocks, read_blocks
from beam.stats._friedman import f_tail
from beam.stats._htest import ALL_TIED, HTest, artefact, rough_approximation, shared_parameters
from beam.stats._spearman_matrix import rank_rows

_ADVICE = f"{option('permutation')} needs no approximation."


@record
class QuadeResult(HTest):
    """The result of `quade`.

    Attributes
    ----------
    statistic : float
        Quade's F.
    df : tuple of int
        Its two degrees of freedom.
    p_value : float
        The probability of so large a statistic if the tools are exchangeable.
    weighted_ranks : ndarray of shape (n_tools,)
        The mean rank of each tool, with the datasets weighted by the ranks of their ranges.
    n_datasets : int
        The number of datasets.
    tool_names : tuple of str
        The names of the tools.
    method : str
        Always ``"quade_f"``, the F approximation.
    """

    statistic: float
    df: tuple[int, int]
    p_value: float
    weighted_ranks: Floats
    n_datasets: int
    tool_names: Names
    warnings: tuple[str, ...]
    method: str = "quade_f"
    _: KW_ONLY
    blocks: Blocks = source()

    kind = "quade"
    _name = "Quade test"
    symbol = "F"

    def data_text(self) -> str:
        return f"{self.blocks.size_text()}; {self.blocks.direction_text()}"

    def tables(self) -> list[Table]:
        columns = {"tool": self.tool_names, "weighted_rank": self.weighted_ranks}
        table = Table("Weighted mean ranks", columns, {"weighted_rank": "Weighted rank"})
        return [table.take(self.blocks.best_first(self.weighted_ranks))]


def _weights(blocks: Blocks) -> Floats:
    """The rank of each dataset's range. Ranges that agree to 12 significant digits tie."""
    best, worst = blocks.centred.argmin(axis=0), blocks.centred.argmax(axis=0)
    tools = np.arange(blocks.k)
    table, rows, _ = blocks.paired(tools, tools)
    high, low = (table[rows[ends], np.arange(blocks.n)] for ends in (best, worst))
    with np.errstate(invalid="ignore", over="ignore"):
        ranges = round_significant(np.where(high == low, 0.0, abs(high - low)))
    return (rank_rows(ranges[None])[0] + blocks.n + 1) / 2


@shared_parameters
def quade(
    scores: Numbers,
    *,
    higher_is_better: bool = True,
    tool_names: Labels | None = None,
    tools_in: str = "rows",
    tool: str | None = None,
    dataset: str | None = None,
    score: str | None = None,
    n_threads: int | None = None,
) -> QuadeResult:
    """Test whether the tools are exchangeable, with more weight on datasets that spread them out.

    Parameters
    ----------
    {complete_scores}
    {higher_is_better}
    {layout}
    {n_threads}

    Returns
    -------
    QuadeResult
        The statistic, the p-value and the weighted mean ranks.

    Notes
    -----
    The test extends the signed-rank test as Friedman's extends the sign test, so the scores must
    be on one scale across datasets. With k tools and N datasets, let S_id be tool i's rank on
    dataset d, less (k + 1) / 2, times the rank of that dataset's range. With A = sum of S_id^2 and
    B = sum over i of (sum over d of S_id)^2 / N, the statistic is F = (N - 1) B / (A - B), on k - 1
    and (N - 1) (k - 1) degrees of freedom. It equals that of R's ``quade.test``, except that R lets
    rounding error split ranges that are equal.

    References
    ----------
    Quade, D. (1979). Using weighted rankings in the analysis of complete blocks with additive
    block effects. Journal of the American Statistical Association, 74, 680-683.

    Examples
    --------
    >>> result = quade([[1, 1, 1, 2, 1], [2, 5, 3, 1, 4], [3, 2, 7, 4, 9]])
    >>> round(result.statistic, 4), round(result.p_value, 4)
    (5.322, 0.0339)
    """
    columns = tool, dataset, score
    blocks = read_blocks(
        scores, higher_is_better, tool_names, tools_in, n_threads, paired=False, columns=columns
    )
    blocks.require_complete(
        "Quade's test",
        "Use beam.stats.skillings_mack, which allows gaps, or beam.stats.complete_block.",
    )
    k, n = blocks.k, blocks.n
    if n < 2:
        raise BeamError("Quade's test needs at least 2 datasets, but scores has 1.")
    weights = _weights(blocks)
    terms = blocks.centred * weights / 2
    means = terms.mean(axis=1)
    between, within = n * float((means**2).sum()), float(((terms - means[:, None]) ** 2).sum())
    if within:
        statistic = (n - 1) * between / within
        informative = int(blocks.centred.any(axis=0).sum())
        notes = rough_approximation(k, informative, _ADVICE) if informative < 10 else []
    elif between:
        reason = "The datasets have the same order and the same range, and F is infinite"
        statistic, notes = math.inf, [artefact(reason, _ADVICE)]
    else:
        statistic, notes = math.nan, [ALL_TIED]
    df = k - 1, (k - 1) * (n - 1)
    ranks = (k + 1) / 2 + terms.sum(axis=1) / weights.sum()
    p = f_tail(statistic, *df)
    return announce(
        QuadeResult(statistic, df, p, ranks, n, blocks.tools, tuple(notes), blocks=blocks)
    )
