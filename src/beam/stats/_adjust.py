"""Adjustment of p-values for multiple comparisons."""

from collections.abc import Callable
from typing import Any

import numpy as np

from beam._core import checks, limits
from beam._core.arrays import Floats, as_floats, refuse_cells
from beam._core.parallel import batches

# Each rule takes the m p-values in ascending order.


def _holm(p: Floats) -> Floats:
    return np.maximum.accumulate(p * np.arange(len(p), 0, -1))


def _step_up(scaled: Floats) -> Floats:
    return np.minimum.accumulate(scaled[::-1])[::-1]


def _hommel(p: Floats) -> Floats:
    """Closed testing with Simes' test: the largest Simes p over the sets that hold each p.

    Among sets of one size, that of p and the largest others is the hardest to reject.
    """
    m = len(p)
    limits.within(m, 100_000, "p-values for Hommel's method", 'Use "hochberg" or "holm".')
    adjusted, steps = p.copy(), np.arange(1.0, m + 1)
    for part in batches(m, 100, "Adjusting"):
        for size in range(part.start + 1, part.stop + 1):
            simes_of_largest = size * np.min(p[m - size :] / steps[:size])
            np.maximum(adjusted, np.minimum(size * p, simes_of_largest), out=adjusted)
    return adjusted


_RULES: dict[str, Callable[[Floats], Floats]] = {
    "holm": _holm,
    "hochberg": lambda p: _step_up(p * np.arange(len(p), 0, -1)),
    "hommel": _hommel,
    "bonferroni": lambda p: p * len(p),
    "bh": lambda p: _step_up(p * len(p) / np.arange(1, len(p) + 1)),
    "none": lambda p: p,
}
ADJUSTMENTS = {
    "holm": "Holm",
    "hochberg": "Hochberg",
    "hommel": "Hommel",
    "bonferroni": "Bonferroni",
    "bh": "Benjamini-Hochberg",
    "none": "no",
}


def adjustment_name(method: object, name: str) -> str:
    """The key of an adjustment, accepting R's spellings "BH" and "fdr"."""
    key = method.lower() if isinstance(method, str) else method
    return checks.choice("bh" if isinstance(key, str) and key == "fdr" else key, _RULES, name)


def p_adjust(p: Any, method: str = "holm") -> Floats:
    """Adjust p-values for multiple comparisons, as R's ``p.adjust`` does.

    Args:
        p: P-values of any shape, all one family. NaN stays NaN and is outside the family.
        method: ``"holm"``, ``"hochberg"``, ``"hommel"`` or ``"bonferroni"`` for the family-wise
            error; ``"bh"`` for the false discovery rate; or ``"none"``.

    Examples:
        >>> p_adjust([0.01, None, 0.04, 0.03]).tolist()
        [0.03, nan, 0.06, 0.06]
    """
    method = adjustment_name(method, "method")
    values = as_floats(p, "p", None)
    flat = values.reshape(-1)
    refuse_cells(
        (flat < 0) | (flat > 1),
        flat,
        lambda i: f"p[{i}]",
        "A p-value must lie between 0 and 1",
        "Use NaN for a test that could not be made.",
    )
    if method == "none":
        return values
    order = np.argsort(flat)[: np.count_nonzero(~np.isnan(flat))]
    flat[order] = np.minimum(_RULES[method](flat[order]), 1.0)
    return values
