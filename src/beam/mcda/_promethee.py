"""PROMETHEE II."""

from collections.abc import Callable
from typing import Any

import numpy as np

from beam._core import checks
from beam._core.errors import BeamError
from beam._core.parallel import batches
from beam._core.types import Floats, Names, Numbers, PerLabel
from beam._ext.spacing import ramp_flows
from beam.mcda._aggregate import Scorer, score_once
from beam.mcda._weights import Weights
from beam.stats._spearman_matrix import rank_rows
from beam.stats._ties import TIE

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
