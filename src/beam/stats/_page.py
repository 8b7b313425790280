"""Page's test for a trend across tools that have a natural order."""

import math

import numpy as np
from scipy import special

from beam._core import checks
from beam._core.errors import BeamError, announce, option
from beam._core.result import record, source
from beam._core.table import Table
from beam._core.text import listed
from beam._core.types import Floats, Ints, Labels, Names, Numbers
from beam.stats._blocks import Blocks, read_blocks
from beam.stats._htest import (
    ALL_TIED,
    ALTERNATIVES,
    HTest,
    rough_approximation,
    shared_parameters,
    toward,
)
from beam.stats._spearman import product_mass

# The most tools and datasets for which each method is exact.
_MOST_EXACT = {"auto": (8, 100), "exact": (12, 200), "normal": (0, 0)}
TRENDS = {"greater": "rise", "less": "fall", "two-sided": "rise or fall"}


@record
class PageResult(HTest):
    """The result of `page`.

    Attributes
    ----------
    statistic : float
        Page's L.
    df : None
        The test has no degrees of freedom.
    p_value : float
        The probability of so strong a trend if the tools are exchangeable.
    method : str
        How the p-value was found: ``"exact"`` or ``"normal"``.
    alternative : str
        The trend that was tested for.
    order : tuple of str
        The tools in their predicted order.
    rank_sums : ndarray of shape (n_tools,)
        The rank sums of the tools in that order. The lowest score has rank 1.
    n_datasets : int
        The number of datasets.
    """

    statistic: float
    df: None
    p_value: float
    method: str
    alternative: str
    order: Names
    rank_sums: Floats
    n_datasets: int
    warnings: tuple[str, ...]
    blocks: Blocks = source()

    kind = "page"
    _name = "Page's trend test"
    symbol = "L"

    def data_text(self) -> str:
        trend = f"scores {TRENDS[self.alternative]} in the order {listed(self.order)}"
        return f"{self.blocks.size_text()}; alternative: {trend}"

    def tables(self) -> list[Table]:
        columns = {"tool": self.order, "rank_sum": self.rank_sums}
        return [Table("Rank sums (the lowest score has rank 1)", columns, {"rank_sum": "Rank sum"})]


def _exact_tail(centred: Ints, bound: int) -> float:
    """P(sum of position times centred rank >= bound), with the ties of each dataset as they are."""
    k, mass = len(centred), np.ones(1)
    step = 1 if ((centred + k - 1) % 2).any() else 2  # Without ties, centred ranks are 2 apart.
    for column in np.sort((centred + k - 1) // step, axis=0).T:
        mass = np.convolve(mass, product_mass(tuple(column.tolist())))
    # The distribution is symmetric about 0, and `mass` runs from its one end to the other.
    return min(1.0, float(mass[step * (np.arange(len(mass)) - (len(mass) - 1) / 2) >= bound].sum()))


def _positions(order: Labels | None, blocks: Blocks) -> list[int]:
    if order is None:
        return list(range(blocks.k))
    found = [checks.position(label, blocks.tools, "tool") for label in checks.items(order, "order")]
    if sorted(found) != list(range(blocks.k)):
        raise BeamError(f"order must name each of the tools once: {listed(blocks.tools)}.")
    return found


@shared_parameters
def page(
    scores: Numbers,
    *,
    order: Labels | None = None,
    alternative: str = "greater",
    method: str = "auto",
    tool_names: Labels | None = None,
    tools_in: str = "rows",
    tool: str | None = None,
    dataset: str | None = None,
    score: str | None = None,
    n_threads: int | None = None,
) -> PageResult:
    """Test whether the scores follow an order of the tools that was stated in advance.

    Parameters
    ----------
    {complete_scores}
    order : sequence of str or int, optional
        The names or indices of all tools, such as models from the smallest to the largest. By
        default, the order of the table.
    alternative : {"greater", "less", "two-sided"}, default "greater"
        ``"greater"`` asks whether the scores rise in that order, and ``"less"`` whether they fall.
    method : {"auto", "exact", "normal"}, default "auto"
        ``"exact"`` is conditional on the ties, and takes up to 12 tools and 200 datasets.
        ``"normal"`` corrects its variance for ties. ``"auto"`` is exact up to 8 tools and 100
        datasets.
    {layout}
    {n_threads}

    Returns
    -------
    PageResult
        The statistic, the p-value and the rank sums.

    Notes
    -----
    The statistic is L = sum over j of j R_j, where R_j is the rank sum of the j-th tool in the
    order. Under the null hypothesis that k tools are exchangeable on N datasets, its mean is
    N k (k + 1)^2 / 4, and without ties its variance is N k^2 (k + 1) (k^2 - 1) / 144. The order
    must not be chosen after looking at the scores.

    References
    ----------
    Page, E. B. (1963). Ordered hypotheses for multiple treatments: a significance test for linear
    ranks. Journal of the American Statistical Association, 58, 216-230.

    Examples
    --------
    >>> result = page([[1, 1, 1, 2, 1], [2, 3, 2, 1, 2], [3, 2, 3, 3, 3]])
    >>> result.statistic, round(result.p_value, 4), result.method
    (68.0, 0.0066, 'exact')
    """
    alternative = checks.choice(alternative, ALTERNATIVES, "alternative")
    most_tools, most_datasets = _MOST_EXACT[checks.choice(method, _MOST_EXACT, "method")]
    columns = tool, dataset, score
    blocks = read_blocks(
        scores, False, tool_names, tools_in, n_threads, paired=False, columns=columns
    )
    blocks.require_complete("Page's test", "Pick a block with beam.stats.complete_block.")
    k, n, positions = blocks.k, blocks.n, _positions(order, blocks)
    exact = k <= most_tools and n <= most_datasets
    if method == "exact" and not exact:
        raise BeamError(
            f"The exact test takes up to {most_tools} tools and {most_datasets} datasets, not "
            f"{blocks.size_text()}. Use {option('method', 'normal')}."
        )
    sums, squares = blocks.totals[0][positions], blocks.totals[1]
    excess = sum(j * total for j, total in enumerate(sums.tolist()))  # twice L less its mean
    notes = [] if squares else [ALL_TIED]
    if not squares:
        tail = math.nan
    elif exact:
        tail = _exact_tail(blocks.centred, toward(excess, alternative))
    else:
        tail = special.ndtr(-toward(excess, alternative) / math.sqrt(squares * k * (k + 1) / 12))
        if k <= _MOST_EXACT["exact"][0]:
            advice = f"Use {option('method', 'exact')}."
            notes += rough_approximation(k, int(blocks.centred.any(axis=0).sum()), advice)
    return announce(
        PageResult(
            statistic=excess / 2 + n * k * (k + 1) ** 2 / 4,
            df=None,
            p_value=float(np.minimum(2 * tail if alternative == "two-sided" else tail, 1)),
            method="exact" if exact else "normal",
            alternative=alternative,
            order=tuple(blocks.tools[i] for i in positions),
            rank_sums=(sums + n * (k + 1)) / 2,
            n_datasets=n,
            warnings=tuple(notes),
            blocks=blocks,
        )
    )
