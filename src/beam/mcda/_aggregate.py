"""The ways to aggregate normalized scores: SAW, TOPSIS, VIKOR, PROMETHEE II and COMET."""

from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np

from beam._core import checks
from beam._core.errors import BeamError, option
from beam._core.parallel import batches
from beam._core.types import Floats, Ints, Names, Numbers, PerLabel
from beam._ext.spacing import ramp_flows
from beam.mcda._normalize import read_normalized
from beam.mcda._weights import Weights, read_weights
from beam.stats._spearman_matrix import rank_rows
from beam.stats._ties import TIE

Scorer: TypeAlias = Callable[[Floats], Floats]


def score_once(
    prepare: Callable[[Floats, Names], Scorer], normalized: Numbers, weights: Weights
) -> Floats:
    """Check the arguments of a public aggregation, and score the one weight vector."""
    matrix, metrics = read_normalized(normalized, "normalized")
    return prepare(matrix, metrics)(read_weights(weights, metrics)[:, None])[:, 0]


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


# The thresholds that each preference function needs, and its value for a lead d >= 0.
PREFERENCES: dict[str, tuple[str, Callable[..., Any]]] = {
    "usual": ("", lambda d: d > 0),
    "u_shape": ("q", lambda d, q: d > q + TIE),
    "v_shape": ("p", lambda d, p: np.minimum(d, p) / p),
    "level": ("qp", lambda d, q, p: 0.5 * (d > q + TIE) + 0.5 * (d > p + TIE)),
    "linear": ("qp", lambda d, q, p: np.clip(d - q, 0, p - q) / (p - q)),
    "gaussian": ("s", lambda d, s: -np.expm1(-0.5 * (np.minimum(d, 40 * s) / s) ** 2)),
}
# Those that are made of steps and ramps have their net flows after one sort.
_SORTED_FLOWS: dict[str, Callable[..., Floats]] = {
    "u_shape": lambda x, q: ramp_flows(x, q + TIE, q + TIE),
    "v_shape": lambda x, p: ramp_flows(x, 0, p),
    "level": lambda x, q, p: (
        (ramp_flows(x, q + TIE, q + TIE) + ramp_flows(x, p + TIE, p + TIE)) / 2
    ),
    "linear": ramp_flows,
}
# Summing a ramp from sorted scores rounds by about 1e-16 / (p - q), which must stay far below TIE.
_NARROWEST_RAMP = 0.005
_MEANINGS = {"q": "indifference threshold", "p": "preference threshold", "s": "Gaussian width"}


def promethee_options(
    metrics: Names, preference: Any = "usual", q: Any = None, p: Any = None, s: Any = None
) -> dict[str, Any]:
    """The options as one list each, with one entry per metric."""
    kinds = [
        checks.choice(kind, PREFERENCES, "preference")
        for kind in checks.per_label(preference, metrics, "preference", default="usual")
    ]
    options: dict[str, Any] = {"preference": kinds}
    for name, given in (("q", q), ("p", p), ("s", s)):
        needed = [name in PREFERENCES[kind][0] for kind in kinds]
        if given is not None and not any(needed):
            raise BeamError(
                f"The {kinds[0]} preference has no threshold {name}. Choose another preference."
            )
        entries = checks.per_label(given, metrics, name)
        for kind, metric, entry, need in zip(kinds, metrics, entries, needed, strict=True):
            if need and entry is None:
                raise BeamError(
                    f"The {kind} preference of {metric} needs {name}, its {_MEANINGS[name]} on "
                    "the normalized scale from 0 to 1."
                )
            if need and (checks.real(entry, name) < 0 or (entry == 0 and name != "q")):
                raise checks.refuse(name, "0 or more" if name == "q" else "positive", entry)
        if any(needed):
            options[name] = [
                float(e) if need else None for e, need in zip(entries, needed, strict=True)
            ]
    for j, kind in enumerate(kinds):
        if PREFERENCES[kind][0] == "qp" and options["q"][j] >= options["p"][j]:
            raise BeamError(f"The threshold q of {metrics[j]} must be below its threshold p.")
    return options


def _flows(column: Floats, kind: str, limits: dict[str, float]) -> Floats:
    """Each tool's preferences over the others on one metric, less theirs over it."""
    narrow = "p" in limits and limits["p"] - limits.get("q", 0) < _NARROWEST_RAMP
    if kind in _SORTED_FLOWS and not narrow:
        return _SORTED_FLOWS[kind](column, **limits)
    k, flows = len(column), np.empty(len(column))
    for rows in batches(k, 2**15 // k, "Outranking"):
        lead = column[rows, None] - column
        flows[rows] = (np.sign(lead) * PREFERENCES[kind][1](abs(lead), **limits)).sum(axis=1)
    return flows


def promethee_scorer(x: Floats, preference: list[str], **thresholds: list[float]) -> Scorer:
    """The net flow is the weighted sum of each metric's own net flow."""
    columns = np.ascontiguousarray(x.T)
    flows, usual = np.empty_like(columns), np.array(preference) == "usual"
    # With the usual preference, wins less losses is the centred rank.
    flows[usual] = rank_rows(columns[usual])
    for j in np.flatnonzero(~usual):
        limits = {name: thresholds[name][j] for name in PREFERENCES[preference[j]][0]}
        flows[j] = _flows(columns[j], preference[j], limits)
    flows /= max(len(x) - 1, 1)
    return lambda w: flows.T @ w


def promethee_ii(
    normalized: Numbers,
    weights: Weights,
    *,
    preference: PerLabel[str] = "usual",
    q: PerLabel[float] | None = None,
    p: PerLabel[float] | None = None,
    s: PerLabel[float] | None = None,
) -> Floats:
    """Score the tools by PROMETHEE II, their net outranking flow.

    Parameters
    ----------
    normalized : array_like of shape (n_tools, n_metrics)
        Scores between 0 and 1, where 1 is best, without gaps. See `normalize`.
    weights : array_like of shape (n_metrics,)
        One weight per metric. The weights are rescaled to sum to 1.
    preference : str, sequence or mapping, default "usual"
        The preference function: ``"usual"``, ``"u_shape"`` (which needs `q`), ``"v_shape"`` (`p`),
        ``"level"`` (`q` and `p`), ``"linear"`` (`q` and `p`) or ``"gaussian"`` (`s`). Like the
        thresholds, it can be given once for all metrics or for each metric.
    q : float, sequence or mapping, optional
        The largest lead, on the normalized scale, that counts for nothing.
    p : float, sequence or mapping, optional
        The smallest lead that counts in full.
    s : float, sequence or mapping, optional
        The width of the Gaussian preference function.

    Returns
    -------
    ndarray of shape (n_tools,)
        The net flow of each tool, between -1 and 1. Higher is better.

    Notes
    -----
    With the preference function ``P_j`` of metric j, tool a outranks tool b to the degree
    ``pi(a, b) = sum_j w_j P_j(x_aj - x_bj)``. Among k tools, the net flow of a is
    ``sum_b (pi(a, b) - pi(b, a)) / (k - 1)`` [1]_.

    References
    ----------
    .. [1] Brans, J.-P. and Vincke, P. (1985). A preference ranking organisation method (the
       PROMETHEE method for multiple criteria decision-making). Management Science, 31(6), 647-656.

    Examples
    --------
    >>> promethee_ii([[1, 0], [0, 1], [0.5, 0.5]], [3, 1]).tolist()
    [0.5, -0.5, 0.0]
    """
    return score_once(
        lambda x, ids: promethee_scorer(x, **promethee_options(ids, preference, q, p, s)),
        normalized,
        weights,
    )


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
                corners = np.hstack([corners, corners + 1])
                shares = np.hstack([shares * (1 - t), shares * t])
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
