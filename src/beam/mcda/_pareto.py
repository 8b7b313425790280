"""The Pareto front: the tools that no other tool beats on every count."""

import numpy as np

from beam._core.parallel import batches
from beam._core.types import Floats, Mask

_ROWS_AT_ONCE = 128


def pareto_front(scores: Floats) -> Mask:
    """Whether each row is dominated by no other. Higher is better, and NaN is a gap.

    A row dominates another if it has a score wherever the other has one, none of them lower and at
    least one higher. A row without any score is not on the front.
    """
    # A row can be dominated only by one before it in this order, and then by one on the front.
    order = np.lexsort(-np.fmax(scores.T, -np.inf))
    order = order[np.count_nonzero(~np.isnan(scores[order]), axis=1) > 0]
    front = order[:0]
    for part in batches(len(order), _ROWS_AT_ONCE, "Finding the Pareto front"):
        rows = order[part]
        rivals = np.append(front, rows)
        as_good = np.ones((len(rows), len(rivals)), bool)
        better = np.zeros_like(as_good)
        for column in scores.T:
            own, others = column[rows, None], column[rivals]
            as_good &= (others >= own) | np.isnan(own)
            better |= others > own
            if np.count_nonzero(as_good) == len(as_good):  # Each is as good as itself only.
                break
        front = np.append(front, rows[~(as_good & better).any(axis=1)])
    return np.isin(np.arange(len(scores)), front)
