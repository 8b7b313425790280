"""Intervals for a share, and for the difference of two. `sizes` need not be whole numbers."""

import numpy as np
from scipy import special

from beam._core.types import Floats
from beam.stats._t_intervals import Interval


def wilson(shares: Floats, sizes: Floats, level: float) -> Interval:
    """Wilson's (1927) score interval, as R's prop.test gives without its continuity correction."""
    pull = special.ndtri((1 + level) / 2) ** 2 / sizes
    centre = (shares + pull / 2) / (1 + pull)
    half = np.sqrt(pull * shares * (1 - shares) + pull**2 / 4) / (1 + pull)
    lower, upper = np.where(shares == 0, 0, centre - half), np.where(shares == 1, 1, centre + half)
    return Interval(shares, lower, upper)


def agresti_min(differences: Floats, mean_squares: Floats, sizes: Floats, level: float) -> Interval:
    """The Wald interval after adding half a case to each kind of pair (Agresti and Min 2005).

    For outcomes of 0 and 1, the mean square of the differences is the share of discordant pairs.
    """
    centre = differences * sizes / (sizes + 2)
    variance = ((sizes * mean_squares + 1) / (sizes + 2) - centre**2) / (sizes + 2)
    half = special.ndtri((1 + level) / 2) * np.sqrt(variance)
    return Interval(differences, np.maximum(centre - half, -1), np.minimum(centre + half, 1))
