"""Adjustment of p-values for multiple comparisons."""

from collections.abc import Callable

import numpy as np

from beam._core import checks, limits
from beam._core.arrays import as_floats, refuse_cells
from beam._core.parallel import batches
from beam._core.types import Floats, Numbers

# Each rule takes the m p-values in ascending order.


def _holm(p: Floats) -> Floats:
    return np.maximum.accumulate(p * np.arange(len(p), 0, -1))


def _step_up(scaled: Floats) -> Floats:
    return np.minimum.accumulate(scaled[::-1])[::-1]


def _benjamini_hochberg(p: Floats) -> Floats:
    return _step_up(p * len(p) / np.arange(1, len(p) + 1))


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
    "bh": _benjamini_hochberg,
    "by": lambda p: _benjamini_hochberg(p) * (1 / np.arange(1, len(p) + 1)).sum(),
    "none": lambda p: p,
}
ADJUSTMENTS = {
    "holm": "Holm",
    "hochberg": "Hochberg",
    "hommel": "Hommel",
    "bonferroni": "Bonferroni",
    "bh": "Benjamini-Hochberg",
    "by": "Benjamini-Yekutieli",
    "none": "no",
}


def adjustment_name(method: object, name: str) -> str:
    """The key of an adjustment, accepting R's spellings "BH", "BY" and "fdr"."""
    key = method.lower() if isinstance(method, str) else method
    return checks.choice("bh" if isinstance(key, str) and key == "fdr" else key, _RULES, name)


def p_adjust(p: Numbers, method: str = "holm") -> Floats:
    """Adjust p-values for multiple comparisons, as R's ``p.adjust`` does.

    Parameters
    ----------
    p : array_like
        The p-values of one family, in any shape. NaN stays NaN and is outside the family.
    method : {"holm", "hochberg", "hommel", "bonferroni", "bh", "by", "none"}, default "holm"
        The first four control the family-wise error. ``"bh"`` (Benjamini and Hochberg) and ``"by"``
        (Benjamini and Yekutieli) control the false discovery rate.

    Returns
    -------
    ndarray
        The adjusted p-values, in the shape of `p`.

    Notes
    -----
    Of m p-values, Holm's and Hochberg's methods multiply the i-th smallest by m - i + 1, and
    ``"bh"`` by m / i; the products are then made monotone. ``"by"`` is ``"bh"`` times
    1 + 1/2 + ... + 1/m. Only ``"holm"``, ``"bonferroni"`` and ``"by"`` hold under any dependence
    between the tests.

    References
    ----------
    Holm, S. (1979). A simple sequentially rejective multiple test procedure. Scandinavian Journal
    of Statistics, 6, 65-70.

    Benjamini, Y. and Yekutieli, D. (2001). The control of the false discovery rate in multiple
    testing under dependency. Annals of Statistics, 29, 1165-1188.

    Examples
    --------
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
    m = int(np.count_nonzero(~np.isnan(flat)))
    if method == "none" or not m:
        return values
    order = np.argsort(flat)[:m]
    flat[order] = np.minimum(_RULES[method](flat[order]), 1.0)
    return values
