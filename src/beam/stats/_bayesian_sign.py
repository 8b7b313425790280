"""The Bayesian sign test (Benavoli et al. 2017).

The chances of a difference below -rope, within the rope and above it have a Dirichlet posterior,
whose parameters are the three counts, with the prior added to the middle one.
"""

import numpy as np
from scipy import special

from beam._core.types import Floats
from beam.stats._bayesian_signed_rank import ROUNDING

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
    low, high = (
        np.log(special.gammaincinv(shape, 1e-13)),
        np.log(special.gammainccinv(shape, 1e-13)),
    )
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
