"""The weights of the metrics: given, judged in pairs, or derived from the scores."""

import math
from collections.abc import Callable, Mapping
from typing import NamedTuple, TypeAlias

import numpy as np
from scipy import special

from beam._core import checks, limits
from beam._core.arrays import as_floats, refuse_cells
from beam._core.errors import BeamError, Note, warn
from beam._core.types import Floats, Names, Numbers
from beam.mcda._normalize import read_normalized
from beam.stats._ties import NOISE, TIE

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


# Saaty's (1980) mean consistency index of random matrices of order 3, 4, ...
_RANDOM_INDEX = (0.58, 0.90, 1.12, 1.24, 1.32, 1.41, 1.45, 1.49, 1.51, 1.48, 1.56, 1.57, 1.59)


class AhpWeights(NamedTuple):
    """The result of `ahp_weights`.

    Attributes
    ----------
    weights : ndarray of shape (n_metrics,)
        The weights, which sum to 1.
    consistency_ratio : float
        How far the judgements contradict each other. Up to 0.1 is usually accepted.
    """

    weights: Floats
    consistency_ratio: float


def consistency_notes(ratio: float) -> list[Note]:
    """The warning, if any, that an AHP consistency ratio calls for."""
    if math.isnan(ratio):
        text = "AHP's consistency ratio is undefined above 15 metrics, where its table ends."
        return [Note("ahp_consistency_undefined", text)]
    if ratio <= 0.1:
        return []
    text = f"The AHP comparisons are inconsistent: the consistency ratio is {ratio:.3f}, above 0.1."
    methods = "The consistency ratio of the pairwise judgements exceeded the usual limit of 0.1."
    return [Note("ahp_inconsistent", text, methods=methods, consistency_ratio=ratio)]


def _read_judgements(comparisons: Numbers) -> Floats:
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
    # Of each pair, the larger entry is the judgement and the other is its rounded reciprocal.
    return np.where(a < np.minimum(a.T, 1), 1 / a.T, a)


def ahp_weights(comparisons: Numbers) -> AhpWeights:
    """Derive weights from pairwise judgements, by the analytic hierarchy process.

    Parameters
    ----------
    comparisons : array_like of shape (n_metrics, n_metrics)
        Entry ``[i, j]`` says how many times more metric i matters than metric j. Entry ``[j, i]``
        must be its reciprocal; two decimals, as in 0.33, are enough.

    Returns
    -------
    AhpWeights
        The weights and the consistency ratio. A ratio above 0.1 gives a warning.

    Notes
    -----
    The weights are the principal eigenvector of the matrix [1]_. With its eigenvalue ``lambda`` and
    m metrics, the consistency ratio is ``(lambda - m) / (m - 1)``, divided by the mean of that
    quantity over random matrices.

    References
    ----------
    .. [1] Saaty, T. L. (1980). The Analytic Hierarchy Process: Planning, Priority Setting, Resource
       Allocation. McGraw-Hill.

    Examples
    --------
    >>> weights, ratio = ahp_weights([[1, 3], [1 / 3, 1]])
    >>> weights.round(2).tolist(), ratio
    ([0.75, 0.25], 0.0)
    """
    values, vectors = np.linalg.eig(_read_judgements(comparisons))
    m, top = len(values), values.real.argmax()
    weights = abs(vectors[:, top].real)
    ratio = 0.0
    if m > len(_RANDOM_INDEX) + 2:
        ratio = math.nan
    elif m > 2:
        ratio = max(0.0, float(values[top].real) - m) / (m - 1) / _RANDOM_INDEX[m - 3]
    warn(consistency_notes(ratio))
    return AhpWeights(weights / weights.sum(), ratio)
