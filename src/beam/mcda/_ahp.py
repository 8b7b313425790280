"""Weights from the analytic hierarchy process (AHP)."""

import math
from typing import NamedTuple

import numpy as np

from beam._core import limits
from beam._core.arrays import as_floats, refuse_cells
from beam._core.errors import BeamError, warn
from beam._core.notes import Note
from beam._core.types import Floats, Numbers

# Saaty's (1980) mean consistency index of random matrices of order 3, 4, ...
_RANDOM_INDEX = (0.58, 0.90, 1.12, 1.24, 1.32, 1.41, 1.45, 1.49, 1.51, 1.48, 1.56, 1.57, 1.59)


class AhpWeights(NamedTuple):
    """The result of `ahp_weights`.

    Attributes
    ----------
    weights : ndarray of shape (n_metrics,)
        The weights, which sum to 1.
    consistency_ratio : float
        How far the judgements contradict each other. Up to 0.1 is usually accepted.
    """

    weights: Floats
    consistency_ratio: float


def consistency_notes(ratio: float) -> list[Note]:
    """The warning, if any, that an AHP consistency ratio calls for."""
    if math.isnan(ratio):
        text = "AHP's consistency ratio is undefined above 15 metrics, where its table ends."
        return [Note("ahp_consistency_undefined", text)]
    if ratio <= 0.1:
        return []
    text = f"The AHP comparisons are inconsistent: the consistency ratio is {ratio:.3f}, above 0.1."
    methods = "The consistency ratio of the pairwise judgements exceeded the usual limit of 0.1."
    return [Note("ahp_inconsistent", text, methods=methods, consistency_ratio=ratio)]


def _read_judgements(comparisons: Numbers) -> Floats:
    a = as_floats(comparisons, "comparisons", 2, "metric by metric")
    m = len(a)
    if a.shape != (m, m) or m == 0:
        raise BeamError(f"comparisons must be a square matrix, but has shape {a.shape}.")
    limits.within(m, limits.METRICS, "metrics")

    def describe(i: int, j: int) -> str:
        return f"row {i + 1}, column {j + 1}"

    refuse_cells(
        ~((a >= 1e-6) & (a <= 1e6)),
        a,
        describe,
        "AHP comparisons must be positive ratios within a factor of a million",
        "Saaty's scale is 1/9 to 9.",
    )
    refuse_cells(
        (abs(a * a.T - 1) > 0.05) | (np.eye(m, dtype=bool) & (a != 1)),
        a,
        describe,
        "AHP comparisons must be reciprocal, with 1 on the diagonal",
        "Set [j, i] to 1 / [i, j].",
    )
    # Of each pair, the larger entry is the judgement and the other is its rounded reciprocal.
    return np.where(a < np.minimum(a.T, 1), 1 / a.T, a)


def ahp_weights(comparisons: Numbers) -> AhpWeights:
    """Derive weights from pairwise judgements, by the analytic hierarchy process.

    Parameters
    ----------
    comparisons : array_like of shape (n_metrics, n_metrics)
        Entry ``[i, j]`` says how many times more metric i matters than metric j. Entry ``[j, i]``
        must be its reciprocal; two decimals, as in 0.33, are enough.

    Returns
    -------
    AhpWeights
        The weights and the consistency ratio. A ratio above 0.1 gives a warning.

    Notes
    -----
    The weights are the principal eigenvector of the matrix [1]_. With its eigenvalue ``lambda`` and
    m metrics, the consistency ratio is ``(lambda - m) / (m - 1)``, divided by the mean of that
    quantity over random matrices.

    References
    ----------
    .. [1] Saaty, T. L. (1980). The Analytic Hierarchy Process: Planning, Priority Setting, Resource
       Allocation. McGraw-Hill.

    Examples
    --------
    >>> weights, ratio = ahp_weights([[1, 3], [1 / 3, 1]])
    >>> weights.round(2).tolist(), ratio
    ([0.75, 0.25], 0.0)
    """
    values, vectors = np.linalg.eig(_read_judgements(comparisons))
    m, top = len(values), values.real.argmax()
    weights = abs(vectors[:, top].real)
    ratio = 0.0
    if m > len(_RANDOM_INDEX) + 2:
        ratio = math.nan
    elif m > 2:
        ratio = max(0.0, float(values[top].real) - m) / (m - 1) / _RANDOM_INDEX[m - 3]
    warn(consistency_notes(ratio))
    return AhpWeights(weights / weights.sum(), ratio)
