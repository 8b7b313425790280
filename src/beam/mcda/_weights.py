"""Weights of the metrics: equal, from the data, or from judgement."""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from scipy import special

from beam._core import checks, limits
from beam._core.arrays import Floats, Names, as_floats, refuse_cells
from beam._core.errors import BeamError, warn
from beam.mcda._normalize import read_normalized
from beam.mcda._ties import NOISE, TIE

# Saaty's (1980) mean consistency index of random matrices of order 3, 4, ...
_RANDOM_INDEX = (0.58, 0.90, 1.12, 1.24, 1.32, 1.41, 1.45, 1.49, 1.51, 1.48, 1.56, 1.57, 1.59)

# Each measure takes the columns that are not constant, and gives their unscaled weights.
# Dividing a column by its maximum keeps sums and squares within the range of a float.


def _entropy(x: Floats) -> Floats:
    # 1 - entropy / log k, in terms of each share's excess over 1 / k. The plain formula cancels
    # when the shares are nearly equal.
    x = x / x.max(axis=0)
    excess = (x - x.mean(axis=0)) / x.mean(axis=0)
    return (special.xlog1py(1 + excess, excess) - excess).mean(axis=0) / math.log(len(x))


def _std(x: Floats) -> Floats:
    top = x.max(axis=0)
    return (x / top).std(axis=0, ddof=1) * (top / top.max())


def _critic(x: Floats) -> Floats:
    unit = (x - x.min(axis=0)) / np.ptp(x, axis=0)
    conflict = 1 - np.atleast_2d(np.corrcoef(unit, rowvar=False))
    return _std(x) * np.where(conflict > TIE, conflict, 0).sum(axis=1)


def _merec(x: Floats) -> Floats:
    terms = (np.log(x) - np.log(x.min(axis=0))) / x.shape[1]
    total = terms.sum(axis=1, keepdims=True)
    return (np.log1p(total) - np.log1p(total - terms)).sum(axis=0)


OBJECTIVE: dict[str, Callable[[Floats], Floats]] = {
    "entropy": _entropy,
    "std": _std,
    "critic": _critic,
    "merec": _merec,
}
WEIGHTING_NAMES = {
    "equal": "equal",
    "given": "given",
    "ahp": "AHP",
    "entropy": "entropy",
    "std": "standard-deviation",
    "critic": "CRITIC",
    "merec": "MEREC",
}


def objective_weights(x: Floats, name: str) -> Floats:
    varying = np.ptp(x, axis=0) > NOISE * x.max(axis=0)
    weights = np.zeros(x.shape[1])
    if varying.any():
        weights[varying] = np.maximum(OBJECTIVE[name](x[:, varying]), 0)
    if weights.sum() > 0:
        return weights / weights.sum()
    reason = "the metrics that vary agree perfectly" if varying.any() else "no metric varies"
    warn([f"Every {WEIGHTING_NAMES[name]} weight is 0, because {reason}. Equal weights are used."])
    return equal_weights(x.shape[1])


def read_weights(weights: Any, metrics: Names) -> Floats:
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
    """`n` weights of 1/n."""
    n = checks.whole(n, "n", 1)
    limits.within(n, limits.METRICS, "metrics")
    return np.full(n, 1 / n)


def entropy_weights(matrix: Any) -> Floats:
    """Weights that grow as a metric's shares of its total get less even (Shannon 1948).

    `matrix` is tool by metric, complete and not negative. In all four objective weightings a
    constant metric gets 0, and if every weight is 0, equal weights are returned with a warning.
    """
    return objective_weights(read_normalized(matrix, "matrix", math.inf)[0], "entropy")


def standard_deviation_weights(matrix: Any) -> Floats:
    """Weights proportional to each metric's standard deviation in the normalized matrix."""
    return objective_weights(read_normalized(matrix, "matrix", math.inf)[0], "std")


def critic_weights(matrix: Any) -> Floats:
    """CRITIC weights (Diakoulaki et al. 1995): standard deviation times the sum of 1 - correlation.

    Pass the normalized matrix, so that the correlations respect each metric's direction.
    """
    return objective_weights(read_normalized(matrix, "matrix", math.inf)[0], "critic")


def merec_weights(matrix: Any) -> Floats:
    """MEREC weights (Keshavarz-Ghorabaee et al. 2021): the effect of removing each metric.

    `matrix` must be positive, with higher better. `run` passes 1 + the normalized matrix. A
    constant metric is not counted among the metrics, so it changes no other weight.
    """
    values, metrics = read_normalized(matrix, "matrix", math.inf)
    refuse_cells(
        values == 0,
        values,
        lambda i, j: f"{metrics[j]} in row {i + 1}",
        "MEREC needs positive values",
        "Pass 1 + the normalized matrix.",
    )
    return objective_weights(values, "merec")


class AhpWeights(NamedTuple):
    """The result of `ahp_weights`."""

    weights: Floats
    consistency_ratio: float


def consistency_notes(ratio: float) -> list[str]:
    """The warning, if any, that an AHP consistency ratio calls for."""
    if math.isnan(ratio):
        return ["AHP's consistency ratio is undefined above 15 metrics, where its table ends."]
    if ratio > 0.1:
        return [
            f"The AHP comparisons are inconsistent: the consistency ratio is {ratio:.3f}, "
            "above 0.1."
        ]
    return []


def ahp_weights(comparisons: Any) -> AhpWeights:
    """Weights from pairwise judgements, by the principal eigenvector (Saaty 1980).

    Args:
        comparisons: A square matrix whose ``[i, j]`` says how many times more metric i matters
            than metric j. ``[j, i]`` must be its reciprocal; two decimals, as in 0.33, will do.

    Returns:
        The weights and the consistency ratio. A ratio above 0.1 brings a warning.

    Examples:
        >>> weights, ratio = ahp_weights([[1, 3], [1 / 3, 1]])
        >>> weights.round(2).tolist(), ratio
        ([0.75, 0.25], 0.0)
    """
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
    # Of each pair the larger entry is the judgement, and the other its rounded reciprocal.
    values, vectors = np.linalg.eig(np.where(a < np.minimum(a.T, 1), 1 / a.T, a))
    top = values.real.argmax()
    weights = abs(vectors[:, top].real)
    ratio = 0.0
    if m > len(_RANDOM_INDEX) + 2:
        ratio = math.nan
    elif m > 2:
        ratio = max(0.0, float(values[top].real) - m) / (m - 1) / _RANDOM_INDEX[m - 3]
    warn(consistency_notes(ratio))
    return AhpWeights(weights / weights.sum(), ratio)
