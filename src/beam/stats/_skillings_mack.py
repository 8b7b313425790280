"""The Skillings-Mack test for a table with gaps."""

import math
from typing import Any

import numpy as np
from scipy import special

from beam._core import checks
from beam._core.errors import Note, announce
from beam._core.parallel import map_chunks, use_vector
from beam._core.result import record, source
from beam._core.table import Table
from beam._core.text import plural
from beam._core.types import Floats, Ints, Labels, Names, Numbers
from beam._ext import design
from beam.stats._blocks import Blocks, components, describe_groups, read_blocks
from beam.stats._htest import ALL_TIED, HTest, approximation_notes, shared_parameters
from beam.stats._null import PValue, exact_p, permutation_p, require_enumerable

GAP_ASSUMPTION = (
    "The test assumes that the gaps are by design or completely at random. Crashes and time-outs "
    "on hard datasets are neither."
)
NOTHING_SHARED = Note("nothing_shared", "No dataset has two scores, so nothing is tested.")


@record
class SkillingsMackResult(HTest):
    """The result of `skillings_mack`.

    Attributes
    ----------
    statistic : float
        The quadratic form in the adjusted rank sums.
    df : int
        The number of tools less the number of connected components.
    p_value : float
        The probability of so large a statistic if the tools are exchangeable.
    method : str
        How the p-value was found.
    adjusted_rank_sums : ndarray of shape (n_tools,)
        The weighted, centred rank sum of each tool. Negative is better than average. The sums grow
        with coverage, so order the tools by `adjusted_ranks` instead.
    coverage : ndarray of shape (n_tools,)
        The number of datasets on which each tool has a score.
    n_blocks : int
        Another name for `n_datasets`.
    components : tuple of tuple of str
        The groups of tools that are linked by the datasets used.
    tool_names : tuple of str
        The names of the tools.
    tie_correction : bool
        Whether the statistic is corrected for ties.
    standard_error : float or None
        The Monte Carlo standard error of a permutation p-value.
    n_resamples, seed : int or None
        The number of permutations and their seed, if any were drawn.
    """

    statistic: float
    df: int
    p_value: float
    method: str
    adjusted_rank_sums: Floats
    coverage: Ints
    n_blocks: int
    components: tuple[Names, ...]
    tool_names: Names
    tie_correction: bool
    standard_error: float | None
    n_resamples: int | None
    seed: int | None
    warnings: tuple[str, ...]
    blocks: Blocks = source()

    kind = "skillings_mack"
    _name = "Skillings-Mack test"
    symbol = "chi-squared"

    @property
    def n_datasets(self) -> int:
        """The number of datasets that have two scores or more. The others add nothing."""
        return self.n_blocks

    def _exported(self) -> dict[str, Any]:
        return {**super()._exported(), "n_datasets": self.n_datasets}

    def data_text(self) -> str:
        ties = "corrected" if self.tie_correction else "not corrected"
        text = f"{self.blocks.size_text()}; {self.blocks.direction_text()}; {ties} for ties"
        if unused := self.blocks.n - self.n_datasets:
            text += f"; {plural(unused, 'dataset')} with fewer than two scores left out"
        return text

    def findings(self) -> list[str]:
        return [*super().findings(), GAP_ASSUMPTION] if self.blocks.has_gaps else super().findings()

    def tables(self) -> list[Table]:
        columns = {
            "tool": self.tool_names,
            "adjusted_rank_sum": self.adjusted_rank_sums,
            "n_datasets": self.coverage,
        }
        return [Table("Adjusted rank sums (negative is better; they grow with coverage)", columns)]

    def figures(self) -> list[str]:
        return self.blocks.gap_figures


def _disconnected(groups: list[Ints], blocks: Blocks) -> Note:
    return Note(
        "disconnected",
        "These groups of tools are never ranked against each other: "
        f"{describe_groups(groups, blocks.tools)}. The test compares tools within the groups "
        f"only, with df = {blocks.k - len(groups)} in place of {blocks.k - 1}.",
        methods=f"The tools fell into {len(groups)} groups that were never ranked against each "
        "other, so the test compares tools within these groups only.",
        groups=[[blocks.tools[i] for i in group] for group in groups],
    )


def _shared_weights(blocks: Blocks, weights: Floats) -> Floats:
    by_block = np.ascontiguousarray(blocks.present.T).view(np.uint8)
    out = np.zeros((blocks.k, blocks.k))
    map_chunks(
        lambda start, stop: design.shared_weights(by_block, weights, start, stop, out),
        blocks.k,
        by_block.size / 2,
        "Weighting shared datasets",
        blocks.n_threads,
    )
    return out


def _weighted_sums(blocks: Blocks, weight_of_size: Floats) -> Floats:
    centred, sizes, sums = blocks.centred, blocks.sizes, np.empty(blocks.k)
    map_chunks(
        lambda a, b: design.weighted_rank_sums(centred, sizes, weight_of_size, a, b, sums),
        blocks.k,
        blocks.n + blocks.k,
        "Summing ranks",
        blocks.n_threads,
    )
    return sums


def _covariance(blocks: Blocks, weights: Floats | None) -> tuple[Floats, list[Ints]]:
    """The covariance of the sums, made invertible, and the groups of tools that it links.

    It is the Laplacian of a graph. The sums add up to 0 within each group, so raising one diagonal
    entry of each group leaves their quadratic form as it is.
    """
    links = blocks.shared.astype(float) if weights is None else _shared_weights(blocks, weights)
    np.fill_diagonal(links, 0)
    groups, degrees = components(links > 0), links.sum(axis=1)
    for group in groups:
        degrees[group[0]] = 2 * degrees[group[0]] or 1
    covariance = np.negative(links, out=links)
    np.fill_diagonal(covariance, degrees)
    return covariance, groups


def _approximation_notes(
    blocks: Blocks, groups: list[Ints], variance_left: Floats, corrected: bool
) -> list[Note]:
    informative = blocks.shared.diagonal() - blocks.present[:, variance_left == 0].sum(axis=1)
    fewest = min(informative[group].min() for group in groups if len(group) > 1)
    pairs = blocks.sizes * (blocks.sizes - 1)
    lost = 0 if corrected else 1 - (variance_left * pairs).sum() / pairs.sum()
    return approximation_notes(blocks.k - len(groups) + 1, int(fewest), lost)


@shared_parameters
def skillings_mack(
    scores: Numbers,
    higher_is_better: bool = True,
    tool_names: Labels | None = None,
    *,
    tie_correction: bool = False,
    method: str = "chi2",
    n_resamples: int = 9999,
    seed: checks.Seed = 0,
    tools_in: str = "rows",
    tool: str | None = None,
    dataset: str | None = None,
    score: str | None = None,
    n_threads: int | None = None,
) -> SkillingsMackResult:
    """Test whether the tools are exchangeable, using every score of a table with gaps.

    Parameters
    ----------
    {scores}
    {higher_is_better}
    {tool_names}
    tie_correction : bool, default False
        Whether to correct for ties. The published test does not, and loses its power when ties are
        many. With the correction, a complete table gives Friedman's statistic as R computes it.
    method : {"chi2", "exact", "permutation"}, default "chi2"
        How the p-value is found. ``"exact"`` is for small tables.
    n_resamples : int, default 9999
        The number of permutations.
    {seed}
    {tools_in}
    {columns}
    {n_threads}

    Returns
    -------
    SkillingsMackResult
        The statistic, the p-value and the adjusted rank sums.

    Notes
    -----
    The null hypothesis is that, on each dataset, every order of the tools that ran is equally
    likely. As for `friedman`, that is stronger than equal mean ranks. The gaps must be by design
    or completely at random.

    On a dataset with s scores, a tool adds sqrt(12 / (s + 1)) * (rank - (s + 1) / 2) to its sum A.
    The statistic is A' L^- A, where L is the Laplacian of the graph that counts shared datasets.

    References
    ----------
    Skillings, J. H. and Mack, G. A. (1981). On the use of a Friedman-type statistic in balanced
    and unbalanced block designs. Technometrics, 23, 171-177.

    Examples
    --------
    >>> result = skillings_mack([[1, 1, None, 1, 2], [2, 2, 1, None, 1], [3, None, 2, 2, 3]])
    >>> round(result.statistic, 5), result.df, round(result.p_value, 6)
    (5.19829, 2, 0.074337)
    """
    method = checks.choice(method, ("chi2", "exact", "permutation"), "method")
    tie_correction = checks.flag(tie_correction, "tie_correction")
    blocks = read_blocks(
        scores, higher_is_better, tool_names, tools_in, n_threads, columns=(tool, dataset, score)
    )
    if method == "exact":
        require_enumerable(blocks)
    k, sizes = blocks.k, blocks.sizes
    # sqrt(12 / (s + 1)) times (rank - (s + 1) / 2), which is half a centred rank.
    weight_of_size = np.sqrt(3 / np.arange(1, k + 2))
    sums = _weighted_sums(blocks, weight_of_size)
    # The share of each block's rank variance that its ties leave.
    squares = design.block_squares(blocks.centred, use_vector())
    variance_left = 3 * squares / np.maximum(sizes * (sizes * sizes - 1), 1)
    covariance, groups = _covariance(blocks, variance_left if tie_correction else None)
    df, n_used = k - len(groups), int(np.count_nonzero(sizes > 1))

    notes = [_disconnected(groups, blocks)] if df and len(groups) > 1 else []
    statistic = float(sums @ np.linalg.solve(covariance, sums)) if df else math.nan
    if df == 0:
        p = PValue(math.nan)
        notes.append(ALL_TIED if n_used else NOTHING_SHARED)
    elif method == "chi2":
        p = PValue(float(special.chdtrc(df, statistic)))
        notes += _approximation_notes(blocks, groups, variance_left, tie_correction)
    else:
        form = np.asarray(np.linalg.inv(covariance), float)
        if method == "exact":
            p = exact_p(blocks, weight_of_size, form)
        else:
            p = permutation_p(blocks, weight_of_size, form, n_resamples, seed)

    return announce(
        SkillingsMackResult(
            statistic=statistic,
            df=df,
            method=method,
            adjusted_rank_sums=sums,
            coverage=blocks.shared.diagonal().copy(),
            n_blocks=n_used,
            components=tuple(tuple(map(blocks.tools.__getitem__, x.tolist())) for x in groups),
            tool_names=blocks.tools,
            tie_correction=tie_correction,
            warnings=tuple(notes),
            blocks=blocks,
            **p._asdict(),
        )
    )
