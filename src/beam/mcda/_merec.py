"""MEREC weights: the method based on the removal effects of criteria."""

import math

import numpy as np

from beam._core.arrays import refuse_cells
from beam._core.types import Floats, Numbers
from beam.mcda._normalize import read_normalized
from beam.mcda._weights import objective_weights


def removal_effects(x: Floats) -> Floats:
    terms = (np.log(x) - np.log(x.min(axis=0))) / x.shape[1]
    total = terms.sum(axis=1, keepdims=True)
    return (np.log1p(total) - np.log1p(total - terms)).sum(axis=0)


def merec_weights(matrix: Numbers) -> Floats:
    """Weight each metric by the effect of removing it (MEREC).

    Parameters
    ----------
    matrix : array_like of shape (n_tools, n_metrics)
        Positive scores without gaps; higher is better. `run` passes 1 plus the normalized scores.

    Returns
    -------
    ndarray of shape (n_metrics,)
        Weights that sum to 1. A constant metric gets 0. If every weight would be 0, equal weights
        are returned with a warning.

    Notes
    -----
    Among m metrics, the overall performance of tool i is
    ``S_i = log(1 + sum_j log(x_ij / min_i x_ij) / m)``. The weight of metric j is proportional to
    the sum, over the tools, of the change in ``S_i`` when its term is left out [1]_. A constant
    metric is not counted in m, so it changes no other weight.

    References
    ----------
    .. [1] Keshavarz-Ghorabaee, M., Amiri, M., Zavadskas, E. K., Turskis, Z. and Antucheviciene, J.
       (2021). Determination of objective weights using a new method based on the removal effects
       of criteria (MEREC). Symmetry, 13(4), 525.

    Examples
    --------
    >>> merec_weights([[4, 1], [1, 2]]).round(3).tolist()
    [0.639, 0.361]
    """
    values, metrics = read_normalized(matrix, "matrix", math.inf)
    refuse_cells(
        values == 0,
        values,
        lambda i, j: f"{metrics[j]} in row {i + 1}",
        "MEREC needs positive values",
        "Pass 1 + the normalized matrix.",
    )
    return objective_weights(values, removal_effects, "merec")
