"""Bayesian tests of two tools: the signed-rank test, the sign test and the correlated t test."""

import numpy as np
from scipy import special

from beam._core.arrays import mean_present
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


_NODES = 201


def sign_parameters(differences: Floats, rope: float, prior: float) -> Floats:
    """The parameters of the posterior, along the last axis."""
    bound = rope * (1 + ROUNDING)
    regions = differences < -bound, abs(differences) <= bound, differences > bound
    return np.stack([region.sum(axis=-1) for region in regions], axis=-1) + np.array([0, prior, 0])


def _chance_of_largest(own: Floats, others: Floats) -> Floats:
    """P(a gamma variable with the whole shape `own` exceeds those with the shapes `others`).

    A Dirichlet vector is such variables over their sum. On the log scale the integrand is smooth
    and dies away at both ends, where the trapezoid rule is very accurate.
    """
    shape = np.maximum(own, 1)[:, None]
    low = np.log(special.gammaincinv(shape, 1e-13))
    high = np.log(special.gammainccinv(shape, 1e-13))
    t = low + (high - low) * np.linspace(0, 1, _NODES)
    x = np.exp(t)
    density = np.exp(shape * (t - np.log(shape) + 1) - x)
    beaten = [np.where(s[:, None] > 0, special.gammainc(s[:, None], x), 1) for s in others]
    return (own > 0) * (density * beaten[0] * beaten[1]).sum(axis=1) / density.sum(axis=1)


def sign_probabilities(differences: Floats, rope: float, prior: float) -> Floats:
    """For each row and each region, the posterior probability that it is the most likely one."""
    distinct, where = np.unique(sign_parameters(differences, rope, prior), False, True, axis=0)
    below, within, above = distinct.T
    first = _chance_of_largest(below, np.array([within, above]))
    last = _chance_of_largest(above, np.array([within, below]))
    return np.column_stack([first, np.maximum(1 - (first + last), 0), last])[where.ravel()]


def share_draws(
    differences: Floats, weights: Floats, units: Ints, prior: float, draws: int, seed: int
) -> Floats:
    """Posterior draws of a difference of shares, from a Dirichlet law on the units. NaN is a gap.

    The prior is a win, a tie and a loss, each with the weight of `prior` average units. A whole
    cluster is hardly ever won, so there a win is the largest lead that any cluster has.
    """
    has = ~np.isnan(differences) & (weights > 0)
    totals = (np.bincount(units[has], x[has]) for x in (weights * differences, weights))
    table = np.column_stack(list(totals)).round(12)
    table = table[table[:, 1] > 0]
    kinds, counts = np.unique(table, axis=0, return_counts=True)  # Their gamma variables add up.
    win = abs(table[:, 0] / table[:, 1]).max() if len(table) < has.sum() else 0
    kinds = np.vstack(
        [kinds, table[:, 1].mean() * np.c_[(win or 1) * np.array([1, 0, -1]), [1] * 3]]
    )
    shapes, generator = np.append(counts, [prior] * 3), np.random.default_rng(seed)
    step = max(2**22 // len(shapes), 1)
    sizes = (min(step, draws - done) for done in range(0, draws, step))
    sums = np.vstack([generator.standard_gamma(shapes, (n, len(shapes))) @ kinds for n in sizes])
    return sums[:, 0] / sums[:, 1]


def student_posterior(differences: Floats, test_fraction: float) -> tuple[Floats, Floats, Floats]:
    """The location, the scale and the degrees of freedom for each row."""
    n, mean = (~np.isnan(differences)).sum(axis=1), mean_present(differences, 1)
    with np.errstate(all="ignore"):
        variance = mean_present((differences - mean[:, None]) ** 2, 1) * n / (n - 1)
        scale = np.sqrt(variance * (1 / n + test_fraction / (1 - test_fraction)))
    return mean, np.where(np.isfinite(scale), scale, np.nan), n - 1.0


def correlated_t_probabilities(differences: Floats, rope: float, test_fraction: float) -> Floats:
    """For each row, the probabilities of a mean below -rope, within the rope and above it.

    They are NaN if the differences do not vary, since the posterior is then not a distribution.
    """
    mean, scale, df = student_posterior(differences, test_fraction)
    scale = np.where(scale > ROUNDING * abs(mean), scale, np.nan)
    below, above = (special.stdtr(df, (side * mean - rope) / scale) for side in (-1, 1))
    within = np.maximum(1 - (below + above), 0) if rope else 0 * below
    return np.column_stack([below, within, above])
