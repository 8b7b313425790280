"""Weights that are proportional to the standard deviations."""

import math

from beam._core.types import Floats, Numbers
from beam.mcda._normalize import read_normalized
from beam.mcda._weights import objective_weights


def standard_deviations(x: Floats) -> Floats:
    """The standard deviations up to a common factor, which keeps the squares finite."""
    top = x.max(axis=0)
    return (x / top).std(axis=0, ddof=1) * (top / top.max())


def standard_deviation_weights(matrix: Numbers) -> Floats:
    """Weight each metric in proportion to the standard deviation of its scores.

    Parameters
    ----------
    matrix : array_like of shape (n_tools, n_metrics)
        Normalized scores without gaps. See `normalize`.

    Returns
    -------
    ndarray of shape (n_metrics,)
        Weights that sum to 1. A constant metric gets 0. If every weight would be 0, equal weights
        are returned with a warning.

    Examples
    --------
    >>> standard_deviation_weights([[1, 0.5], [0, 0.25]]).round(3).tolist()
    [0.8, 0.2]
    """
    values = read_normalized(matrix, "matrix", math.inf)[0]
    return objective_weights(values, standard_deviations, "std")
