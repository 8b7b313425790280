"""The Bayesian correlated t test of cross-validation folds (Corani and Benavoli 2015).

With n folds whose test sets are the share f of the data, the mean difference has a Student
posterior on n - 1 degrees of freedom, with the squared scale (1 / n + f / (1 - f)) s^2.
"""

import numpy as np
from scipy import special

from beam._core.arrays import mean_present
from beam._core.types import Floats
from beam.stats._bayesian_signed_rank import ROUNDING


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
