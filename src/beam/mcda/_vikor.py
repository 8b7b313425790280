"""VIKOR, the method of compromise ranking."""

from typing import Any

import numpy as np

from beam._core import checks
from beam._core.types import Floats, Ints, Names, Numbers
from beam.mcda._aggregate import Scorer, score_once
from beam.mcda._weights import Weights
from beam.stats._ties import TIE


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


def vikor(normalized: Numbers, weights: Weights, *, v: float = 0.5) -> Floats:
    """Score the tools by VIKOR, which balances their total and their largest shortfall.

    Parameters
    ----------
    normalized : array_like of shape (n_tools, n_metrics)
        Scores between 0 and 1, where 1 is best, without gaps. See `normalize`.
    weights : array_like of shape (n_metrics,)
        One weight per metric. The weights are rescaled to sum to 1.
    v : float, default 0.5
        The weight of the total shortfall. The largest single shortfall has the weight ``1 - v``.

    Returns
    -------
    ndarray of shape (n_tools,)
        The negative of VIKOR's Q, between -1 and 0, so that higher is better.

    Notes
    -----
    The shortfall of tool i on metric j is ``w_j (best_j - x_ij) / (best_j - worst_j)``. Let ``S_i``
    be the sum of a tool's shortfalls and ``R_i`` the largest one. Then ``Q = v S' + (1 - v) R'``,
    where the prime denotes min-max scaling over the tools [1]_. A term that is the same for all
    tools counts as 0. `run` also reports the compromise set.

    References
    ----------
    .. [1] Opricovic, S. and Tzeng, G.-H. (2004). Compromise solution by MCDM methods: a comparative
       analysis of VIKOR and TOPSIS. European Journal of Operational Research, 156(2), 445-455.

    Examples
    --------
    >>> vikor([[1, 0], [0, 1], [0.5, 0.5]], [3, 1]).tolist()
    [0.0, -1.0, -0.375]
    """
    return score_once(lambda x, ids: vikor_scorer(x, **vikor_options(ids, v)), normalized, weights)
