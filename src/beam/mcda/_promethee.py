"""PROMETHEE II."""

from collections.abc import Callable
from typing import Any

import numpy as np

from beam._core import checks
from beam._core.arrays import Floats, Names
from beam._core.errors import BeamError
from beam._core.parallel import batches
from beam.mcda._aggregate import Scorer, score_once
from beam.mcda._ties import TIE
from beam.stats._spearman_matrix import rank_rows

# The thresholds that each preference function needs, and its value for a lead d >= 0.
PREFERENCES: dict[str, tuple[str, Callable[..., Any]]] = {
    "usual": ("", lambda d: d > 0),
    "u_shape": ("q", lambda d, q: d > q + TIE),
    "v_shape": ("p", lambda d, p: np.minimum(d, p) / p),
    "level": ("qp", lambda d, q, p: 0.5 * (d > q + TIE) + 0.5 * (d > p + TIE)),
    "linear": ("qp", lambda d, q, p: np.clip(d - q, 0, p - q) / (p - q)),
    "gaussian": ("s", lambda d, s: -np.expm1(-0.5 * (np.minimum(d, 40 * s) / s) ** 2)),
}
_MEANINGS = {"q": "indifference threshold", "p": "preference threshold", "s": "Gaussian width"}


def promethee_options(
    metrics: Names, preference: Any = "usual", q: Any = None, p: Any = None, s: Any = None
) -> dict[str, Any]:
    """The options as one list each, with an entry a metric."""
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


def promethee_scorer(x: Floats, preference: list[str], **thresholds: list[float]) -> Scorer:
    """The net flow is the weighted sum of each metric's own net flow."""
    k = len(x)
    columns = np.ascontiguousarray(x.T)
    # With the usual preference, wins less losses is the centred rank.
    flows = rank_rows(columns).astype(float)
    for j, kind in enumerate(preference):
        names, function = PREFERENCES[kind]
        if kind == "usual":
            continue
        for rows in batches(k, 2**15 // k, "Outranking"):
            lead = columns[j, rows, None] - columns[j]
            strength = function(abs(lead), *(thresholds[name][j] for name in names))
            flows[j, rows] = (np.sign(lead) * strength).sum(axis=1)
    flows /= max(k - 1, 1)
    return lambda w: flows.T @ w


def promethee_ii(
    normalized: Any,
    weights: Any,
    *,
    preference: Any = "usual",
    q: Any = None,
    p: Any = None,
    s: Any = None,
) -> Floats:
    """PROMETHEE II (Brans and Vincke 1985): the net outranking flow, divided by k - 1.

    Args:
        normalized: Tool by metric, complete, in [0, 1] with 1 the best.
        weights: One a metric.
        preference: ``"usual"``, ``"u_shape"`` (needs q), ``"v_shape"`` (p), ``"level"`` (q, p),
            ``"linear"`` (q, p) or ``"gaussian"`` (s). Like the thresholds, for all or per metric.
        q: The largest lead, on the normalized scale, that counts for nothing.
        p: The lead that counts in full.
        s: The width of the Gaussian preference.
    """
    return score_once(
        lambda x, ids: promethee_scorer(x, **promethee_options(ids, preference, q, p, s)),
        normalized,
        weights,
    )
