"""COMET, the characteristic objects method."""

from typing import Any

import numpy as np

from beam._core import checks
from beam._core.arrays import Floats, Names
from beam._core.errors import BeamError, option
from beam._core.parallel import batches
from beam.mcda._aggregate import Scorer, closeness, score_once
from beam.mcda._ties import TIE

_MOST_OBJECTS = 5_000_000


def comet_options(metrics: Names, n_values: Any = 3) -> dict[str, Any]:
    return {"n_values": checks.whole(n_values, "n_values", 2)}


def count_objects(x: Floats, n_values: int) -> int:
    return int(n_values ** int(np.count_nonzero(np.ptp(x, axis=0))))


def _preferences(spans: Floats, n_values: int) -> Floats:
    """Each characteristic object's dense rank under TOPSIS, scaled to [0, 1]; a row a weighting.

    `spans` holds each metric's weighted range.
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
            f"Use two values a metric ({option('n_values', 2)}), or"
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


def comet(normalized: Any, weights: Any, *, n_values: int = 3) -> Floats:
    """COMET (Sałabun 2015), with TOPSIS as the expert.

    Each metric gets `n_values` evenly spaced characteristic values from its minimum to its maximum.
    Their combinations are ranked, and each tool's score is interpolated between them. More than
    5 million combinations are refused.
    """
    return score_once(
        lambda x, ids: comet_scorer(x, **comet_options(ids, n_values)), normalized, weights
    )
