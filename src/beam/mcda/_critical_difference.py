"""Demšar's procedure: Friedman's test, then Nemenyi's critical difference."""

from beam._core.errors import Note, announce, as_note, collecting, option
from beam._core.result import BaseResult, record, source
from beam._core.table import Table
from beam._core.text import listed
from beam._core.types import Floats, Ints, Labels, Names, Numbers
from beam.stats import FriedmanResult, PairwiseResult, friedman, nemenyi
from beam.stats._blocks import read_blocks
from beam.stats._complete_block import block_advice
from beam.stats._htest import rough_approximation, shared_parameters
from beam.stats._pairs import maximal_groups


@record
class CriticalDifferenceReport(BaseResult):
    """The result of `critical_difference`.

    Attributes
    ----------
    average_ranks : ndarray of shape (n_tools,)
        The mean rank of each tool; 1 is best.
    order : ndarray of shape (n_tools,)
        The indices of the tools, best first.
    friedman_statistic, friedman_pvalue : float
        Friedman's chi-square, corrected for ties, and its p-value.
    critical_difference : float
        The least difference of mean ranks that is significant.
    cliques : tuple of tuple of int
        The indices in each maximal set of two or more tools that do not differ, best first.
    alpha : float
        The family-wise level.
    n_datasets : int
        The number of datasets.
    tool_names : tuple of str
        The names of the tools.
    omnibus : FriedmanResult
        Friedman's test.
    pairwise : PairwiseResult
        Nemenyi's test.
    """

    average_ranks: Floats
    order: Ints
    friedman_statistic: float
    friedman_pvalue: float
    critical_difference: float
    cliques: tuple[tuple[int, ...], ...]
    alpha: float
    n_datasets: int
    tool_names: Names
    warnings: tuple[str, ...]
    omnibus: FriedmanResult = source()
    pairwise: PairwiseResult = source()

    kind = "critical_difference"

    @property
    def main_test(self) -> FriedmanResult:
        """The test that stands for the whole result."""
        return self.omnibus

    def title(self) -> str:
        return "Friedman test and Nemenyi's critical difference"

    def findings(self) -> list[str]:
        cliques = (listed((self.tool_names[i] for i in clique), 50) for clique in self.cliques)
        return [
            *self.omnibus.findings(),
            self.pairwise.verdict(),
            *(f"No significant difference among {clique}." for clique in cliques),
        ]

    def facts(self) -> list[str]:
        return self.omnibus.facts()

    def figures(self) -> list[str]:
        return ["critical_difference", "pairwise"]

    def main_table(self) -> Table:
        return self.omnibus.tables()[0]


def _without_options(message: str) -> Note:
    """Friedman's note advises its `method`, which `critical_difference` does not have."""
    note = as_note(message)
    if note.code != "rough_approximation":
        return note
    advice = f"To avoid it, call {option('permutation')}."
    return rough_approximation(note.data["n_tools"], note.data["n_datasets"], advice)[0]


@shared_parameters
def critical_difference(
    scores: Numbers,
    higher_is_better: bool = True,
    alpha: float = 0.05,
    tool_names: Labels | None = None,
    *,
    tools_in: str = "rows",
    tool: str | None = None,
    dataset: str | None = None,
    score: str | None = None,
) -> CriticalDifferenceReport:
    """Make Friedman's test, and group the tools by Nemenyi's critical difference.

    Parameters
    ----------
    scores : array_like or DataFrame of shape (n_tools, n_datasets)
        The scores. Gaps are refused, and the message names the largest complete block.
    {higher_is_better}
    alpha : float, default 0.05
        The family-wise level.
    {layout}

    Returns
    -------
    CriticalDifferenceReport
        The mean ranks, the two tests and the groups.

    Notes
    -----
    With k tools and N datasets, the critical difference is q * sqrt(k (k + 1) / (12 N)), where q is
    the upper alpha quantile of the range of k standard normal variables. `beam.compare` offers
    other tests and takes tables with gaps.

    References
    ----------
    Demšar, J. (2006). Statistical comparisons of classifiers over multiple data sets. Journal of
    Machine Learning Research, 7, 1-30.

    Examples
    --------
    >>> report = critical_difference([[1, 1, 1, 2, 1], [2, 3, 2, 1, 2], [3, 2, 3, 3, 3]], False)
    >>> report.average_ranks.tolist(), report.cliques
    ([1.2, 2.0, 2.8], ((0, 1), (1, 2)))
    """
    blocks = read_blocks(
        scores, higher_is_better, tool_names, tools_in, columns=(tool, dataset, score)
    )
    if blocks.has_gaps:
        blocks.require_complete(
            "The critical difference",
            f"Use skillings_mack, which allows gaps, or complete_block: {block_advice(blocks)}.",
        )
    with collecting() as notes:
        omnibus, pairwise = friedman(blocks), nemenyi(blocks, alpha=alpha)
    order = blocks.best_first(omnibus.mean_ranks)
    groups = maximal_groups(pairwise.p_value > pairwise.alpha, order, most=blocks.k)
    return announce(
        CriticalDifferenceReport(
            omnibus.mean_ranks,
            order,
            omnibus.statistic,
            omnibus.p_value,
            pairwise.critical_difference or 0.0,
            tuple(g for g in groups if len(g) > 1),
            pairwise.alpha,
            blocks.n,
            blocks.tools,
            tuple(dict.fromkeys(map(_without_options, notes))),
            omnibus=omnibus,
            pairwise=pairwise,
        )
    )
