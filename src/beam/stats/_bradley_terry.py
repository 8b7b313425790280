"""The Bradley-Terry model, and the mean ranks that it adjusts for gaps."""

from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from beam._core import checks
from beam._core.errors import BeamError, Note, announce, warn
from beam._core.parallel import map_chunks, use_vector
from beam._core.result import BaseResult, record, source
from beam._core.table import Table
from beam._core.text import listed, plural
from beam._core.types import Floats, Ints, Label, Labels, Mask, Names, Numbers
from beam._ext import strengths
from beam.stats._blocks import Blocks, read_blocks
from beam.stats._htest import shared_parameters


class Fit(NamedTuple):
    """A stack of fits. Matrices are tool by tool."""

    beats: Floats  # P(row beats column)
    bound: Mask  # whether the two are in one group, in which each beats each by some chain
    open: Mask  # whether no chain of wins orders the two
    strength: Floats  # the log-strengths, which sum to 0 within each group

    @property
    def ranks(self) -> Floats:
        # Rounded, so that tools which the data cannot tell apart get the very same number.
        return (0.5 + self.beats.sum(axis=-2)).round(11)


def half_wins(blocks: Blocks, counts: Ints | None = None) -> Floats:
    """Wins plus half the ties, as a stack with one matrix for each row of dataset `counts`."""
    wins = np.multiply(blocks.points(counts), 0.5, dtype=np.float64)
    wins.reshape(len(wins), -1)[:, :: blocks.k + 1] = 0
    return wins


def laplacian(weights: Floats, bound: Mask) -> Floats:
    """The Laplacian of a weighted graph, made invertible by fixing each group's sum at 0."""
    out = bound / weights.shape[-1] - weights
    np.einsum("...ii->...i", out)[...] += weights.sum(axis=-1)
    return out


def fit_wins(
    wins: Floats,
    start: Floats | None = None,
    n_threads: int | None = None,
    *,
    overwrite: bool = False,
) -> Fit:
    """Maximum likelihood for a stack of wins, in the limit where it has no finite maximum.

    The maximum is finite within a strongly connected group of the graph of wins. Between groups
    the likelihood is greatest as P tends to 1 along every chain of wins, and is flat otherwise.
    `start` holds strengths to begin from, such as those of the table that was resampled.
    """
    wins = np.ascontiguousarray(wins, float) if overwrite else np.array(wins, float, order="C")
    beats, strength = np.empty(wins.shape), np.empty(wins.shape[:2])
    bound, unordered = np.empty(wins.shape, np.uint8), np.empty(wins.shape, np.uint8)
    strength[:] = 0 if start is None else start
    vector, k = use_vector(), wins.shape[1]

    def fit_some(first: int, last: int) -> bool:
        parts = (array[first:last] for array in (wins, strength, beats, bound, unordered))
        return strengths.fit(*parts, warm=start is not None, tolerance=1e-8, vector=vector)

    if not all(map_chunks(fit_some, len(wins), 12 * k * (k + 30), "Fitting", n_threads)):
        raise BeamError(
            "The Bradley-Terry fit did not converge. Use rank_bounds or complete_block."
        )
    return Fit(beats, bound.view(bool), unordered.view(bool), strength)


def fit_resamples(blocks: Blocks) -> Fit:
    """The fit to the table itself, as a stack of one."""
    return fit_wins(half_wins(blocks), None, blocks.n_threads, overwrite=True)


def fit_blocks(blocks: Blocks, purpose: str = "Adjusted ranks") -> tuple[Fit, list[str]]:
    """The fit to a connected table, and its caveats."""
    fit = fit_resamples(blocks)
    if not fit.open.any():  # Chains of wins link all the tools, so shared datasets do too.
        return fit, []
    blocks.require_connected(purpose)
    pairs = np.argwhere(np.triu(fit.open[0]))
    shown = listed((f"{blocks.tools[i]} vs {blocks.tools[j]}" for i, j in pairs), 5)
    text = (
        f"No chain of wins orders {shown}, so their adjusted ranks take each of these pairs as "
        "an even match."
    )
    return fit, [Note("unordered_pairs", text, methods=text, n_pairs=len(pairs))]


def excess_wins(blocks: Blocks, fit: Fit) -> Floats:
    """Tool by dataset: the wins less the expected wins. Pairs in different groups have none."""
    expected = (fit.beats[0] - 0.5) @ blocks.present
    return (-blocks.centred / 2 - expected) * blocks.present


def information(blocks: Blocks, fit: Fit) -> Floats:
    """Fisher's information on the strengths, made invertible as `laplacian` does."""
    beats, bound = fit.beats[0], fit.bound[0]
    return laplacian(blocks.shared * beats * beats.T * bound, bound)


@record
class BradleyTerryResult(BaseResult):
    """The result of `bradley_terry`.

    Attributes
    ----------
    strengths : ndarray of shape (n_tools,)
        The log-strengths. The difference of two is the log of the odds that the first tool beats
        the second. They are infinite or NaN for tools that have no finite estimate.
    beats : ndarray of shape (n_tools, n_tools)
        The fitted probability that the row's tool beats the column's.
    mean_ranks : ndarray of shape (n_tools,)
        The adjusted mean ranks that follow from these probabilities.
    reference : str or None
        The tool whose strength is 0. If None, the mean of the finite strengths is 0.
    robust : bool
        Whether the standard errors take the datasets, and not the single wins, as independent.
    n_datasets : int
        The number of datasets that have two scores or more.
    tool_names : tuple of str
        The names of the tools.
    """

    strengths: Floats
    beats: Floats
    mean_ranks: Floats
    reference: str | None
    robust: bool
    n_datasets: int
    tool_names: Names
    warnings: tuple[str, ...]
    blocks: Blocks = source()
    _fit: Fit = source()
    _origin: Floats = source()  # the weights of the strengths whose mean is 0

    kind = "bradley_terry"

    @cached_property
    def covariance(self) -> Floats:
        """The covariance of the strengths, from which that of any difference follows."""
        finite = np.isfinite(self.strengths)
        covariance = _covariance(self.blocks, self._fit, self.robust, self._origin)
        return np.where(np.outer(finite, finite), covariance, np.nan)

    @property
    def standard_errors(self) -> Floats:
        """The standard errors of the strengths."""
        return np.sqrt(np.maximum(self.covariance.diagonal(), 0))

    def _exported(self) -> dict[str, Any]:
        errors = {"standard_errors": self.standard_errors, "covariance": self.covariance}
        return super()._exported() | errors

    def title(self) -> str:
        return "Bradley-Terry model"

    def facts(self) -> list[str]:
        units = "datasets" if self.robust else "single wins"
        zero = "their mean" if self.reference is None else f"that of {self.reference}"
        return [
            (f"data: {self.blocks.size_text()}; {self.blocks.direction_text()}"),
            (f"strengths: log-odds of winning, with {zero} at 0; a tie is half a win"),
            (f"standard errors: with the {units} taken as independent"),
        ]

    def main_table(self) -> Table:
        columns = {
            "tool": self.tool_names,
            "strength": self.strengths.round(12) + 0.0,
            "standard_error": self.standard_errors,
            "mean_rank": self.mean_ranks,
        }
        table = Table("Strengths", columns, {"strength": "Strength"})
        return table.take(self.blocks.best_first(self.mean_ranks))


def _covariance(blocks: Blocks, fit: Fit, robust: bool, origin: Floats) -> Floats:
    """The covariance of the strengths, less their mean with the weights `origin`."""
    if robust:
        excess, n = excess_wins(blocks, fit).T, int((blocks.sizes > 1).sum())
        shifts = np.linalg.solve(information(blocks, fit), excess.T)
        shifts = shifts - origin @ shifts
        return shifts @ shifts.T * (n / (n - 1) if n > 1 else np.nan)
    contrasts = np.eye(blocks.k) - origin
    solved = np.linalg.solve(information(blocks, fit), contrasts.T).T
    covariance = solved - (solved @ origin)[:, None]
    return (covariance + covariance.T) / 2


def _caveats(blocks: Blocks, finite: Mask, robust: bool) -> list[Note]:
    notes = []
    if not finite.all():
        outside = [blocks.tools[i] for i in np.flatnonzero(~finite)]
        text = (
            f"No finite strength can be estimated for {listed(outside)}, because the wins against "
            "the other tools go in one direction only."
        )
        notes.append(Note("infinite_strength", text, methods=text, tools=outside))
    fewest = int((blocks.present & (blocks.sizes > 1)).sum(axis=1).min())
    if robust and fewest < 10:
        text = f"The standard errors are rough: one tool has only {plural(fewest, 'dataset')}."
        notes.append(Note("rough_standard_errors", text, methods=text, n_datasets=fewest))
    return notes


@shared_parameters
def bradley_terry(
    scores: Numbers,
    *,
    reference: Label | None = None,
    robust: bool = True,
    higher_is_better: bool = True,
    tool_names: Labels | None = None,
    tools_in: str = "rows",
    tool: str | None = None,
    dataset: str | None = None,
    score: str | None = None,
    n_threads: int | None = None,
) -> BradleyTerryResult:
    """Estimate the strength of each tool from its wins and losses within datasets.

    Parameters
    ----------
    {scores}
    reference : str or int, optional
        The name or index of the tool whose strength is 0. By default the mean strength is 0.
    robust : bool, default True
        Whether to use the sandwich estimate of the standard errors, clustered by dataset. If
        False, they are those of a binomial ``glm`` in R. These are too small with more than two
        tools, because the wins on one dataset are not independent.
    {higher_is_better}
    {layout}
    {n_threads}

    Returns
    -------
    BradleyTerryResult
        The strengths, their standard errors and the fitted probabilities.

    Notes
    -----
    The model is P(i beats j) = 1 / (1 + exp(s_j - s_i)), fitted by maximum likelihood. Each dataset
    gives one game between every two tools that ran on it, and a tie is half a win for each. Groups
    of tools that share no dataset are refused.

    Strengths are finite within a group of tools in which each beats each by some chain of wins. The
    group of the reference, or else the largest, gets finite strengths. A tool above it gets inf, a
    tool below it -inf, and a tool that no chain of wins relates to it NaN.

    References
    ----------
    Bradley, R. A. and Terry, M. E. (1952). Rank analysis of incomplete block designs: I. The
    method of paired comparisons. Biometrika, 39, 324-345.

    Examples
    --------
    The first tool wins three times in four, so its odds are 3.

    >>> result = bradley_terry([[1, 1, 1, 0] * 3, [0, 0, 0, 1] * 3], reference=1)
    >>> np.exp(result.strengths).round(6).tolist(), result.standard_errors.round(3).tolist()
    ([3.0, 1.0], [0.696, 0.0])
    """
    robust = checks.flag(robust, "robust")
    blocks = read_blocks(
        scores, higher_is_better, tool_names, tools_in, n_threads, columns=(tool, dataset, score)
    )
    fit, notes = fit_blocks(blocks, "Bradley-Terry strengths")
    beats, bound, ranks = fit.beats[0], fit.bound[0], fit.ranks[0]
    if reference is None:
        order = blocks.best_first(ranks)
        anchor = int(order[bound.sum(axis=1)[order].argmax()])  # a tool of the largest group
        origin = bound[anchor] / bound[anchor].sum()
    else:
        anchor = checks.position(reference, blocks.tools, "tool")
        origin = np.eye(1, blocks.k, anchor)[0]
    finite = bound[anchor]
    estimates = fit.strength[0] - (fit.strength[0] * origin).sum()
    if not finite.all():
        estimates[~finite] = np.where(beats[~finite, anchor] > 0.5, np.inf, -np.inf)
        estimates[fit.open[0, anchor]] = np.nan
    return announce(
        BradleyTerryResult(
            strengths=estimates,
            beats=beats,
            mean_ranks=ranks,
            reference=None if reference is None else blocks.tools[anchor],
            robust=robust,
            n_datasets=int(np.count_nonzero(blocks.sizes > 1)),
            tool_names=blocks.tools,
            warnings=(*notes, *_caveats(blocks, finite, robust)),
            blocks=blocks,
            _fit=fit,
            _origin=origin,
        )
    )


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
    {scores}
    {higher_is_better}
    {layout}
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
