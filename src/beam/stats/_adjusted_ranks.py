"""Mean ranks adjusted for gaps, from a Bradley-Terry model of the within-dataset wins."""

from beam._core.errors import warn
from beam._core.types import Floats, Labels, Numbers
from beam.stats._blocks import read_blocks
from beam.stats._bradley_terry import fit_blocks
from beam.stats._parameters import shared_parameters


@shared_parameters
def adjusted_ranks(
    scores: Numbers,
    *,
    higher_is_better: bool = True,
    tool_names: Labels | None = None,
    tools_in: str = "rows",
    tool: str | None = None,
    dataset: str | None = None,
    score: str | None = None,
    n_threads: int | None = None,
) -> Floats:
    """Find each tool's mean rank, adjusted for the rivals that it met.

    Parameters
    ----------
    scores : array_like or DataFrame of shape (n_tools, n_datasets)
        The scores, with NaN for a gap.
    {higher_is_better}
    {tool_names}
    {tools_in}
    {columns}
    {n_threads}

    Returns
    -------
    ndarray of shape (n_tools,)
        The adjusted ranks, between 1 (best) and the number of tools.

    Notes
    -----
    The model of `bradley_terry` is fitted to the wins within datasets. The adjusted rank of tool i
    is 1 + sum over j of P(j beats i). Without gaps this is the ordinary mean rank. Groups of tools
    that share no dataset are refused.

    A tool gains nothing by skipping hard datasets. It still gains by hiding its own bad results,
    which only `rank_bounds` allows for.

    References
    ----------
    Bradley, R. A. and Terry, M. E. (1952). Rank analysis of incomplete block designs: I. The
    method of paired comparisons. Biometrika, 39, 324-345.

    Examples
    --------
    >>> adjusted_ranks([[0.90, None], [0.95, 0.50]]).tolist()
    [2.0, 1.0]
    """
    blocks = read_blocks(
        scores, higher_is_better, tool_names, tools_in, n_threads, columns=(tool, dataset, score)
    )
    if not blocks.has_gaps:
        return blocks.mean_ranks
    fit, notes = fit_blocks(blocks)
    warn(notes)
    return fit.ranks[0]
