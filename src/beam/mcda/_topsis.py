"""TOPSIS, the technique for order of preference by similarity to the ideal solution."""

import numpy as np

from beam._core.types import Floats, Numbers
from beam.mcda._aggregate import Scorer, score_once
from beam.mcda._weights import Weights


def closeness(to_best: Floats, to_worst: Floats) -> Floats:
    """D- / (D+ + D-) from squared distances, which it overwrites; 0.5 where both are 0."""
    near, far = np.sqrt(to_best, out=to_best), np.sqrt(to_worst, out=to_worst)
    # Far below any distance that survives squaring, so this changes only 0 / 0.
    near += 1e-300
    far += 1e-300
    return np.divide(far, np.add(near, far, out=near), out=far)


def topsis_scorer(x: Floats) -> Scorer:
    to_best, to_worst = (x.max(axis=0) - x) ** 2, (x - x.min(axis=0)) ** 2
    return lambda w: closeness(to_best @ (squared := w * w), to_worst @ squared)


def topsis(normalized: Numbers, weights: Weights) -> Floats:
    """Score the tools by TOPSIS, their relative closeness to an ideal tool.

    Parameters
    ----------
    normalized : array_like of shape (n_tools, n_metrics)
        Scores between 0 and 1, where 1 is best, without gaps. See `normalize`.
    weights : array_like of shape (n_metrics,)
        One weight per metric. The weights are rescaled to sum to 1.

    Returns
    -------
    ndarray of shape (n_tools,)
        The composite score of each tool, between 0 and 1. Higher is better.

    Notes
    -----
    The composite is ``D- / (D+ + D-)``, where ``D+`` and ``D-`` are the Euclidean distances from
    the tool's weighted scores to the best and to the worst observed ones [1]_. It is 0.5 if both
    distances are 0.

    References
    ----------
    .. [1] Hwang, C.-L. and Yoon, K. (1981). Multiple Attribute Decision Making: Methods and
       Applications. Springer.

    Examples
    --------
    >>> topsis([[1, 0], [0, 1], [0.5, 0.5]], [3, 1]).tolist()
    [0.75, 0.25, 0.5]
    """
    return score_once(lambda x, _: topsis_scorer(x), normalized, weights)
