"""Entropy weights."""

import math

from scipy import special

from beam._core.types import Floats, Numbers
from beam.mcda._normalize import read_normalized
from beam.mcda._weights import objective_weights


def divergences(x: Floats) -> Floats:
    # 1 - entropy / log k, in terms of each share's excess over 1 / k. The plain formula cancels
    # when the shares are nearly equal.
    x = x / x.max(axis=0)
    excess = (x - x.mean(axis=0)) / x.mean(axis=0)
    return (special.xlog1py(1 + excess, excess) - excess).mean(axis=0) / math.log(len(x))


def entropy_weights(matrix: Numbers) -> Floats:
    """Weight each metric by how unevenly its total is shared among the tools.

    Parameters
    ----------
    matrix : array_like of shape (n_tools, n_metrics)
        Scores without gaps or negative values.

    Returns
    -------
    ndarray of shape (n_metrics,)
        Weights that sum to 1. A constant metric gets 0. If every weight would be 0, equal weights
        are returned with a warning.

    Notes
    -----
    Let ``p_ij = x_ij / sum_i x_ij``. Among k tools, the weight of metric j is proportional to
    ``1 - H_j / log(k)``, where ``H_j = -sum_i p_ij log(p_ij)`` is Shannon's entropy [1]_.

    References
    ----------
    .. [1] Shannon, C. E. (1948). A mathematical theory of communication. Bell System Technical
       Journal, 27(3), 379-423.

    Examples
    --------
    >>> entropy_weights([[1, 0.75], [0, 0.25]]).round(3).tolist()
    [0.841, 0.159]
    """
    return objective_weights(read_normalized(matrix, "matrix", math.inf)[0], divergences, "entropy")
