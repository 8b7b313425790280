"""Equal and given weights, and what the weightings that come from the data have in common."""

import math
from collections.abc import Callable, Mapping
from typing import TypeAlias

import numpy as np

from beam._core import checks, limits
from beam._core.errors import BeamError, warn
from beam._core.notes import Note
from beam._core.types import Floats, Names, Numbers
from beam.stats._ties import NOISE

Weights: TypeAlias = Numbers | Mapping[str, float]

WEIGHTING_NAMES = {
    "equal": "equal",
    "given": "given",
    "ahp": "AHP",
    "entropy": "entropy",
    "std": "standard-deviation",
    "critic": "CRITIC",
    "merec": "MEREC",
}


def objective_weights(x: Floats, measure: Callable[[Floats], Floats], name: str) -> Floats:
    """`measure` takes the columns that are not constant, and gives their unscaled weights."""
    varying = np.ptp(x, axis=0) > NOISE * x.max(axis=0)
    weights = np.zeros(x.shape[1])
    if varying.any():
        weights[varying] = np.maximum(measure(x[:, varying]), 0)
    if weights.sum() > 0:
        return weights / weights.sum()
    reason = "the metrics that vary agree perfectly" if varying.any() else "no metric varies"
    text = f"Every {WEIGHTING_NAMES[name]} weight is 0, because {reason}. Equal weights are used."
    methods = "As the weighting gave every metric a weight of 0, equal weights were used."
    warn([Note("zero_weights", text, methods=methods, weighting=name)])
    return equal_weights(x.shape[1])


def read_weights(weights: object, metrics: Names) -> Floats:
    """Given weights, by position or by metric, rescaled to sum to 1."""
    entries = checks.per_label(weights, metrics, "weights")
    for entry, metric in zip(entries, metrics, strict=True):
        if entry is None:
            raise BeamError(f"weights has no value for {metric}. Give one; 0 leaves it out.")
        if checks.real(entry, f"The weight of {metric}") < 0:
            raise BeamError(
                f"The weight of {metric} is negative ({entry}). Weights must be 0 or more; "
                "a metric's direction is set by its polarity."
            )
    values = np.array(entries, float)
    if not values.any():
        raise BeamError("The weights are all 0. At least one must be positive.")
    # A power of two keeps the sum finite, and adds no rounding.
    values = np.ldexp(values, -math.frexp(values.max())[1])
    return values / values.sum()


def equal_weights(n: int) -> Floats:
    """Give every metric the same weight.

    Parameters
    ----------
    n : int
        The number of metrics.

    Returns
    -------
    ndarray of shape (n,)
        Weights of ``1 / n``.

    Examples
    --------
    >>> equal_weights(4).tolist()
    [0.25, 0.25, 0.25, 0.25]
    """
    n = checks.whole(n, "n", 1)
    limits.within(n, limits.METRICS, "metrics")
    return np.full(n, 1 / n)
