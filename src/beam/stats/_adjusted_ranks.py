"""Mean ranks adjusted for gaps, from a Bradley-Terry model of the within-dataset wins."""

from typing import Any, NamedTuple

import numpy as np
from scipy import special

from beam._core.arrays import Floats, Ints, Mask
from beam._core.errors import BeamError, warn
from beam._core.text import listed
from beam.stats._blocks import Blocks, read_blocks
from beam.stats._linear import solve_positive


class Fit(NamedTuple):
    """A stack of fits. Matrices are tool by tool."""

    beats: Floats  # P(row beats column)
    bound: Mask  # whether the two are in one group, in which each beats each by some chain
    open: Mask  # whether no chain of wins orders the two

    @property
    def ranks(self) -> Floats:
        # Rounded, so that tools which the data cannot tell apart get the very same number.
        return np.round(0.5 + self.beats.sum(axis=-2), 11)


def half_wins(blocks: Blocks, counts: Ints | None = None) -> Floats:
    """Wins plus half the ties, as a stack with one matrix for each row of dataset `counts`."""
    wins = (blocks.wins(counts) + blocks.wins(counts, or_ties=True)) / 2
    return wins * ~np.eye(blocks.k, dtype=bool)


def laplacian(weights: Floats, bound: Mask) -> Floats:
    """The Laplacian of a weighted graph, made invertible by fixing each group's sum at 0."""
    out = bound / weights.shape[-1] - weights
    np.einsum("...ii->...i", out)[...] += weights.sum(axis=-1)
    return out


def _reachable(edges: Mask) -> Mask:
    reach = edges | np.eye(edges.shape[-1], dtype=bool)
    while not reach.all():
        steps = reach.astype(np.float32)
        further = steps @ steps > 0
        if (further == reach).all():
            break
        reach = further
    return reach


def bradley_terry(wins: Floats) -> Fit:
    """Maximum likelihood by Newton's method, in the limit where it has no finite maximum.

    The maximum is finite within a strongly connected group of the graph of wins. Between groups
    the likelihood is greatest as P tends to 1 along every chain of wins, and is flat otherwise.
    """
    reach = _reachable(wins > 0)
    reached = reach.swapaxes(1, 2)
    bound = reach & reached
    wins = wins * bound
    games = wins + wins.swapaxes(1, 2)
    strength = np.log((wins.sum(axis=2) + 0.5) / (wins.sum(axis=1) + 0.5))
    for _ in range(500):
        p = special.expit(strength[:, :, None] - strength[:, None, :])
        q = p.swapaxes(1, 2)
        gradient = (wins * q - wins.swapaxes(1, 2) * p).sum(axis=2)
        step = solve_positive(laplacian(games * p * q, bound), gradient)
        # The largest change of any log-odds in the data. Shortening the step by log(1 + x) / x
        # always raises a logistic likelihood, and leaves the convergence quadratic.
        change = (abs(step[:, :, None] - step[:, None, :]) * (games > 0)).max(axis=(1, 2))
        change = np.maximum(change, 1e-300)[:, None]
        strength += step * (np.log1p(change) / change)
        if change.max() < 1e-8:
            p = special.expit(strength[:, :, None] - strength[:, None, :])
            return Fit(np.where(bound, p, (1.0 + reach - reached) / 2), bound, ~(reach | reached))
    raise BeamError("The Bradley-Terry fit did not converge. Use rank_bounds or complete_block.")


def fit_blocks(blocks: Blocks) -> tuple[Fit, list[str]]:
    """The fit to a connected table with gaps, and its caveats."""
    blocks.require_connected("Adjusted ranks")
    fit = bradley_terry(half_wins(blocks))
    pairs = np.argwhere(np.triu(fit.open[0]))
    shown = listed((f"{blocks.tools[i]} vs {blocks.tools[j]}" for i, j in pairs), 5)
    note = (
        f"No chain of wins orders {shown}, so their adjusted ranks take each of these pairs as "
        "an even match."
    )
    return fit, [note] * (len(pairs) > 0)


def adjusted_ranks(
    scores: Any,
    *,
    higher_is_better: bool = True,
    tool_names: Any = None,
    tools_in: str = "rows",
    n_threads: int | None = None,
) -> Floats:
    """Each tool's mean rank, adjusted for whom it met on the datasets that it ran on.

    A Bradley-Terry (1952) model is fitted to the within-dataset wins, a tie being half a win each,
    and a tool's adjusted rank is 1 + the sum over the others of P(the other beats it). It lies
    between 1 and k, and is the ordinary mean rank if there are no gaps. Skipping hard datasets
    earns nothing; hiding one's own bad results still does, which only `rank_bounds` covers.

    Args:
        scores: Tool by dataset, with NaN for a gap. A disconnected design is refused.
        higher_is_better: Which end gets rank 1.
        tool_names: Labels for messages, if `scores` has none.
        tools_in: ``"rows"``, or ``"columns"`` as in R.
        n_threads: By default the usable cores, capped by ``OMP_NUM_THREADS``.

    Examples:
        >>> adjusted_ranks([[0.90, None], [0.95, 0.50]]).tolist()
        [2.0, 1.0]
    """
    blocks = read_blocks(scores, higher_is_better, tool_names, tools_in, n_threads)
    if not blocks.has_gaps:
        return blocks.mean_ranks
    fit, notes = fit_blocks(blocks)
    warn(notes)
    return fit.ranks[0]
