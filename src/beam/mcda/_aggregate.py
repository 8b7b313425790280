"""SAW, TOPSIS and VIKOR, and the ranks of composites.

An aggregation is prepared once for a matrix. The scorer that it returns takes any number of weight
vectors, one a column, and gives a composite for each, so SMAA needs no loop over draws.
"""

from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np

from beam._core import checks
from beam._core.arrays import Floats, Ints, Names
from beam.mcda._normalize import read_normalized
from beam.mcda._ties import TIE
from beam.mcda._weights import read_weights

Scorer: TypeAlias = Callable[[Floats], Floats]


def competition_ranks(composite: Floats) -> Ints:
    """1, 2, 2, 4: one more than the number of tools that are ahead by more than `TIE`."""
    order = np.argsort(composite)
    ordered, ranks = composite[order], np.empty_like(order)
    ranks[order] = 1 + len(order) - np.searchsorted(ordered, ordered + TIE, side="right")
    return ranks


def score_once(prepare: Callable[[Floats, Names], Scorer], normalized: Any, weights: Any) -> Floats:
    """Check the arguments of a public aggregation, and score the one weight vector."""
    matrix, metrics = read_normalized(normalized, "normalized")
    return prepare(matrix, metrics)(read_weights(weights, metrics)[:, None])[:, 0]


def saw_scorer(x: Floats) -> Scorer:
    present = ~np.isnan(x)
    if present.all():
        return lambda w: x @ w
    filled = np.where(present, x, 0.0)
    return lambda w: (filled @ w) / (present @ w)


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


def _share_of_spread(values: Floats) -> Floats:
    """Min-max down each column; a column with no spread counts 0."""
    spread = np.ptp(values, axis=0)
    return (values - values.min(axis=0)) / np.where(spread > TIE, spread, np.inf)


def _utility_and_regret(x: Floats, w: Floats) -> tuple[Floats, Floats]:
    """VIKOR's S and R."""
    shortfall = _share_of_spread(-x)
    regret = np.zeros((len(x), w.shape[1]))
    for column, weight in zip(shortfall.T, w, strict=True):
        np.maximum(regret, np.multiply.outer(column, weight), out=regret)
    return shortfall @ w, regret


def vikor_options(metrics: Names, v: Any = 0.5) -> dict[str, Any]:
    if not 0 <= checks.real(v, "v") <= 1:
        raise checks.refuse("v", "between 0 and 1", v)
    return {"v": float(v)}


def vikor_scorer(x: Floats, v: float) -> Scorer:
    def score(w: Floats) -> Floats:
        s, r = _utility_and_regret(x, w)
        return 0.0 - (v * _share_of_spread(s) + (1 - v) * _share_of_spread(r))

    return score


def compromise_set(x: Floats, weights: Floats, composite: Floats) -> Ints:
    """VIKOR's compromise solutions, best first (Opricovic and Tzeng 2004)."""
    order = np.argsort(-composite, kind="stable")
    behind = composite.max() - composite[order]
    close = behind < 1 / max(len(x) - 1, 1) - TIE
    if close.sum() > 1:  # no acceptable advantage
        return order[close]
    stable = any(v[order[0], 0] <= v.min() + TIE for v in _utility_and_regret(x, weights[:, None]))
    return order[:1] if stable else order[behind <= behind[1] + TIE]


def weighted_sum(normalized: Any, weights: Any) -> Floats:
    """Simple additive weighting (SAW): the weighted mean of each tool's normalized scores.

    Like every aggregation it takes a complete tool-by-metric matrix in [0, 1] with 1 the best,
    rescales the weights to sum to 1, and returns a composite in which higher is better.

    Examples:
        >>> weighted_sum([[1, 0], [0, 1]], [3, 1]).tolist()
        [0.75, 0.25]
    """
    return score_once(lambda x, _: saw_scorer(x), normalized, weights)


def topsis(normalized: Any, weights: Any) -> Floats:
    """TOPSIS (Hwang and Yoon 1981): D- / (D+ + D-).

    D+ and D- are the weighted Euclidean distances to the best and the worst observed scores.
    """
    return score_once(lambda x, _: topsis_scorer(x), normalized, weights)


def vikor(normalized: Any, weights: Any, *, v: float = 0.5) -> Floats:
    """VIKOR (Opricovic and Tzeng 2004), returned as -Q so that higher is better.

    `v` is the weight of the summed shortfall against that of the largest single one. A term with
    no spread counts 0. `run` also reports the compromise set.
    """
    return score_once(lambda x, ids: vikor_scorer(x, **vikor_options(ids, v)), normalized, weights)
