"""COMET, the characteristic objects method."""

from typing import Any

import numpy as np

from beam._core import checks
from beam._core.errors import BeamError, option
from beam._core.parallel import batches
from beam._core.types import Floats, Names, Numbers
from beam.mcda._aggregate import Scorer, score_once
from beam.mcda._topsis import closeness
from beam.mcda._weights import Weights
from beam.stats._ties import TIE

_MOST_OBJECTS = 5_000_000


def comet_options(metrics: Names, n_values: Any = 3) -> dict[str, Any]:
    return {"n_values": checks.whole(n_values, "n_values", 2)}


def count_objects(x: Floats, n_values: int) -> int:
    return int(n_values ** int(np.count_nonzero(np.ptp(x, axis=0))))


def _preferences(spans: Floats, n_values: int) -> Floats:
    """Each characteristic object's dense rank under TOPSIS, scaled to [0, 1].

    `spans` holds each metric's weighted range. The result has one row per weight vector.
    """
    squares = np.linspace(0, 1, n_values) ** 2
    to_worst = np.zeros((spans.shape[1], 1))
    for span in spans:
        steps = np.multiply.outer(span**2, squares)
        to_worst = (to_worst[:, :, None] + steps[:, None, :]).reshape(len(to_worst), -1)
    # The grid is symmetric, so reversing it swaps the best and the worst.
    judged = closeness(to_worst[:, ::-1].copy(), to_worst)
    order = np.argsort(judged, axis=1)
    ordered = np.take_along_axis(judged, order, axis=1)
    dense = np.cumsum(np.diff(ordered, axis=1, prepend=ordered[:, :1]) > TIE, axis=1)
    levels = dense[:, -1:]
    np.put_along_axis(judged, order, np.where(levels, dense / np.maximum(levels, 1), 0.5), axis=1)
    return judged


def comet_scorer(x: Floats, n_values: int) -> Scorer:
    spread = np.ptp(x, axis=0)
    varying = spread > 0
    m = int(varying.sum())
    if n_values > _MOST_OBJECTS or count_objects(x, n_values) > _MOST_OBJECTS:
        fewer = (
            f"Use two values per metric ({option('n_values', 2)}), or"
            if 2**m <= _MOST_OBJECTS
            else "Use"
        )
        raise BeamError(
            f"COMET would need {n_values}^{m} characteristic objects, above its limit of "
            f"{_MOST_OBJECTS:,}. {fewer} fewer metrics or another aggregation."
        )
    position = (x - x.min(axis=0))[:, varying] / spread[varying] * (n_values - 1)
    cell = np.minimum(position.astype(np.int64), n_values - 2)
    fraction = position - cell

    def score(w: Floats) -> Floats:
        preferences = _preferences((w * spread[:, None])[varying], n_values)
        out = np.empty((len(x), w.shape[1]))
        for rows in batches(len(x), (2**20 >> m) // w.shape[1], "Interpolating"):
            # Multilinear interpolation between the corners of each tool's grid cell.
            corners = np.zeros((rows.stop - rows.start, 1), np.int64)
            shares = np.ones(corners.shape)
            for j in range(m):
                corners, t = corners * n_values + cell[rows, j, None], fraction[rows, j, None]
                corners, shares = (
                    np.hstack([corners, corners + 1]),
                    np.hstack([shares * (1 - t), shares * t]),
                )
            out[rows] = np.einsum("wtc,tc->tw", preferences[:, corners], shares)
        return out

    return score


def comet(normalized: Numbers, weights: Weights, *, n_values: int = 3) -> Floats:
    """Score the tools by COMET, the characteristic objects method.

    Parameters
    ----------
    normalized : array_like of shape (n_tools, n_metrics)
        Scores between 0 and 1, where 1 is best, without gaps. See `normalize`.
    weights : array_like of shape (n_metrics,)
        One weight per metric. The weights are rescaled to sum to 1.
    n_values : int, default 3
        The number of characteristic values per metric.

    Returns
    -------
    ndarray of shape (n_tools,)
        The composite score of each tool, between 0 and 1. Higher is better.

    Notes
    -----
    Each metric gets `n_values` evenly spaced values from its minimum to its maximum. Their
    combinations are the characteristic objects [1]_. TOPSIS takes the place of the expert who ranks
    them, and their dense ranks are scaled to the range 0 to 1. A tool's composite is the
    multilinear interpolation of these preferences. More than 5 million objects are refused.

    References
    ----------
    .. [1] Sałabun, W. (2015). The characteristic objects method: a new distance-based approach to
       multicriteria decision-making problems. Journal of Multi-Criteria Decision Analysis,
       22(1-2), 37-50.

    Examples
    --------
    >>> comet([[1, 0], [0, 1], [0.5, 0.5]], [3, 1]).tolist()
    [0.75, 0.25, 0.5]
    """
    return score_once(
        lambda x, ids: comet_scorer(x, **comet_options(ids, n_values)), normalized, weights
    )
