"""CRITIC weights: criteria importance through intercriteria correlation."""

import math

import numpy as np

from beam._core.types import Floats, Numbers
from beam.mcda._normalize import read_normalized
from beam.mcda._standard_deviation import standard_deviations
from beam.mcda._weights import objective_weights
from beam.stats._ties import TIE


def information(x: Floats) -> Floats:
    unit = (x - x.min(axis=0)) / np.ptp(x, axis=0)
    conflict = 1 - np.atleast_2d(np.corrcoef(unit, rowvar=False))
    return standard_deviations(x) * np.where(conflict > TIE, conflict, 0).sum(axis=1)


def critic_weights(matrix: Numbers) -> Floats:
    """Weight each metric by its spread and by its disagreement with the others (CRITIC).

    Parameters
    ----------
    matrix : array_like of shape (n_tools, n_metrics)
        Normalized scores without gaps, so that the correlations respect each metric's direction.

    Returns
    -------
    ndarray of shape (n_metrics,)
        Weights that sum to 1. A constant metric gets 0. If every weight would be 0, equal weights
        are returned with a warning.

    Notes
    -----
    The weight of metric j is proportional to ``s_j sum_l (1 - r_jl)``, where ``s_j`` is its
    standard deviation and ``r_jl`` is its Pearson correlation with metric l [1]_.

    References
    ----------
    .. [1] Diakoulaki, D., Mavrotas, G. and Papayannakis, L. (1995). Determining objective weights
       in multiple criteria problems: the CRITIC method. Computers & Operations Research, 22(7),
       763-770.

    Examples
    --------
    >>> critic_weights([[1, 1, 0], [0, 0, 1]]).round(3).tolist()
    [0.25, 0.25, 0.5]
    """
    return objective_weights(read_normalized(matrix, "matrix", math.inf)[0], information, "critic")
