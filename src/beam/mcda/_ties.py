"""When two numbers count as equal.

Scaling stretches any difference over [0, 1], so one that comes from rounding alone must go first.
"""

import numpy as np

from beam._core.types import Floats

# Normalized scores and composites this close tie.
TIE = 1e-12
# Raw scores this close, relatively, differ only by rounding, as 0.1 + 0.2 and 0.3 do.
NOISE = 1e-13


def merge_noise(values: Floats, size: float = 0.0) -> Floats:
    """A copy in which finite values that differ only by rounding are equal.

    Rounding is judged at the values' own size, or at `size` if that is larger.
    """
    finite = np.isfinite(values)
    distinct, which = np.unique(values[finite], return_inverse=True)
    sizes = np.maximum(np.minimum(abs(distinct[1:]), abs(distinct[:-1])), size)
    with np.errstate(over="ignore"):
        apart = np.append(True, np.diff(distinct) > NOISE * sizes)
    first_of_run = np.maximum.accumulate(np.arange(len(distinct)) * apart)
    merged = values.copy()
    merged[finite] = distinct[first_of_run][which]
    return merged


def target_distance(values: Floats, target: float) -> Floats:
    """|values - target|, equal for scores that lie equally far on either side."""
    with np.errstate(over="ignore"):
        return merge_noise(abs(values - target), abs(target))
