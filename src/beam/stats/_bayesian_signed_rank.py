"""The Bayesian signed-rank test (Benavoli et al. 2017).

A draw from the posterior gives the differences, and one further difference of 0, the weights
w ~ Dirichlet(1, ..., 1, prior). The mass of a region is the sum of w_i w_j over the averages
(d_i + d_j) / 2 that lie in it. The regions are below -rope, within the rope, and above it.
"""

import numpy as np

from beam._core.parallel import map_streams, use_vector
from beam._core.types import Floats, Ints
from beam._ext.dirichlet import DRAWS_PER_GROUP, signed_rank_draws

ROUNDING = 1e-10  # A difference this close to a bound, relatively, lies on it.
_HUGE = 1e300  # It stands for infinity. The average of it and its negative counts half each way.


def _cuts(differences: Floats, rope: float) -> tuple[Ints, Ints]:
    """The arguments of the kernel that describe each row of differences."""
    sizes = (~np.isnan(differences)).sum(axis=1, dtype=np.int64)
    ordered = np.column_stack([np.sort(differences.clip(-_HUGE, _HUGE)), np.zeros(len(sizes))])
    cuts = np.zeros((len(sizes), 2, ordered.shape[1], 2), np.int32)
    bounds = np.array([[-2 * rope], [2 * rope]])
    for row, n, out in zip(ordered, sizes, cuts, strict=True):
        row[n] = 0.0
        margin = ROUNDING * abs(row[: n + 1])
        high, low = row[: n + 1] + margin, row[: n + 1] - margin
        out[:, : n + 1, 0] = high[:n].searchsorted(bounds - high, "left")
        out[:, : n + 1, 1] = low[:n].searchsorted(bounds - low, "right")
    return cuts, sizes


def _draw(
    differences: Floats, rope: float, prior: float, draws: int, seed: int, keep: bool
) -> list[tuple[Floats, Floats]]:
    """All rows get the same weights, so that the result of one does not depend on the others."""
    (cuts, sizes), n, vector = _cuts(differences, rope), differences.shape[1], use_vector()

    def work(count: int, bits: np.random.BitGenerator) -> tuple[Floats, Floats]:
        generator, shape = np.random.Generator(bits), (-(-count // DRAWS_PER_GROUP), n)
        weights = generator.standard_exponential((*shape, DRAWS_PER_GROUP), np.float32)
        of_zero = generator.standard_gamma(prior, count, np.float32)
        winners, masses = np.zeros((len(sizes), 3)), np.empty((count if keep else 0, 3))
        signed_rank_draws(weights, of_zero, cuts, sizes, rope == 0, vector, winners, masses)
        return winners, masses

    return map_streams(work, draws, 100 + 5 * n, seed, "Sampling", None)


def signed_rank_probabilities(
    differences: Floats, rope: float, prior: float, draws: int, seed: int
) -> Floats:
    """For each row and each region, the posterior probability that it has the largest mass."""
    found = np.sum([part for part, _ in _draw(differences, rope, prior, draws, seed, False)], 0)
    # Without a difference other than 0, the two outer masses are equal but for rounding.
    level = ~(abs(differences) > 0).any(axis=1)
    found[level, ::2] = found[level, ::2].mean(axis=1, keepdims=True)
    return found / draws


def signed_rank_masses(
    differences: Floats, rope: float, prior: float, draws: int, seed: int
) -> Floats:
    """Draws of the three masses, for one vector of differences."""
    parts = _draw(differences[None], rope, prior, draws, seed, True)
    return np.concatenate([masses for _, masses in parts]).clip(0, 1)
