"""Simple additive weighting (SAW)."""

import numpy as np

from beam._core.types import Floats, Numbers
from beam.mcda._aggregate import Scorer, score_once
from beam.mcda._weights import Weights


def saw_scorer(x: Floats) -> Scorer:
    present = ~np.isnan(x)
    if present.all():
        return lambda w: x @ w
    filled = np.where(present, x, 0.0)
    return lambda w: (filled @ w) / (present @ w)


def weighted_sum(normalized: Numbers, weights: Weights) -> Floats:
    """Score the tools by simple additive weighting (SAW).

    Parameters
    ----------
    normalized : array_like of shape (n_tools, n_metrics)
        Scores between 0 and 1, where 1 is best, without gaps. See `normalize`.
    weights : array_like of shape (n_metrics,)
        One weight per metric. The weights are rescaled to sum to 1.

    Returns
    -------
    ndarray of shape (n_tools,)
        The composite score of each tool. Higher is better.

    Notes
    -----
    The composite of tool i is the weighted mean ``sum_j w_j x_ij`` of its normalized scores [1]_.

    References
    ----------
    .. [1] Fishburn, P. C. (1967). Additive utilities with incomplete product sets: application to
       priorities and assignments. Operations Research, 15(3), 537-542.

    Examples
    --------
    >>> weighted_sum([[1, 0], [0, 1]], [3, 1]).tolist()
    [0.75, 0.25]
    """
    return score_once(lambda x, _: saw_scorer(x), normalized, weights)
