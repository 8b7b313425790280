"""Which gaps to run next, from the posterior of the mean ranks."""

import numpy as np
from scipy import special

from beam._core.types import Floats, Ints, Mask
from beam.stats._posterior_sampler import Draws

_NOISE = 0.25
# These keep a pair or a cell on which all draws agree from getting no priority at all.
_LEAST_SPREAD = 0.5  # of a difference of doubled rank sums
_LEAST_VARIANCE = 1e-3


def needed_pairs(order: Ints, top: int | None) -> Mask:
    """[i, j]: whether the claim that these are the leading tools, in order, puts i ahead of j."""
    place = np.argsort(order)
    return (place[:, None] < place) & (place[:, None] < (top or len(order)))


def chance_of_order(draws: Draws, needed: Mask) -> float:
    """The share of the draws in which all the needed pairs are in order."""
    totals = draws.pooled
    holds = [(totals[:, [i]] < totals[:, behind]).all(axis=1) for i, behind in enumerate(needed)]
    return float(np.all(holds, axis=0).mean())


def _log_doubt(totals: Ints, top: int | None) -> Floats:
    """For each tool, the log of the summed densities at 0 of its differences from the others.

    With `top`, a pair is weighted by the chance that at least one of the two ends among the top.
    """
    k = totals.shape[1]
    leading = totals <= np.sort(totals, axis=1)[:, [(top or k) - 1]]
    doubt = np.empty(k)
    for i in range(k):
        differences = np.delete(totals - totals[:, [i]], i, axis=1)
        spread = np.maximum(differences.std(axis=0), _LEAST_SPREAD)
        either = np.delete(leading | leading[:, [i]], i, axis=1).sum(axis=0)
        weights = (either + 0.01) / len(totals) / spread
        doubt[i] = special.logsumexp(-((differences.mean(axis=0) / spread) ** 2) / 2, b=weights)
    return doubt


def log_priorities(draws: Draws, top: int | None, noise: Floats) -> Floats:
    """Tool by dataset: the log of Var(rank of the cell) times the doubt about its tool's place.

    `noise` holds standard Gumbel variates, which spread a batch over the tools and datasets.
    """
    variance = np.maximum(draws.cell_variance, _LEAST_VARIANCE)
    return np.log(variance) + _log_doubt(draws.pooled, top)[:, None] + _NOISE * noise
