"""When two numbers count as equal, and the positions that follow.

Scaling stretches any difference over [0, 1], so one that comes from rounding alone must go first.
"""

import numpy as np

from beam._core.arrays import round_significant
from beam._core.parallel import batches
from beam._core.types import Floats, Ints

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


_NEAR = 2**17  # Fewer doubles than this lie between two that agree to 12 digits.


_CELLS_AT_ONCE = 2**15  # so that the work stays in the cache


def _split_by_noise(table: Floats) -> Ints:
    """The columns in which distinct scores agree to 12 significant digits."""
    ordered = table.T.copy()
    ordered.sort(axis=1)
    # The bits of neighbouring doubles are neighbouring integers, which rules out most columns.
    steps = abs(np.diff(ordered.view(np.int64).ravel())) - 1
    suspect = np.unique(np.flatnonzero(steps.view(np.uint64) < _NEAR) // len(table))
    if not len(suspect):
        return suspect
    exact, rounded = ordered[suspect], round_significant(ordered[suspect])
    merged = (rounded[:, 1:] == rounded[:, :-1]) & (exact[:, 1:] != exact[:, :-1])
    return suspect[merged.any(axis=1)]


def tie_noise(values: Floats) -> Floats:
    """Make the scores of a dataset tie if they agree to 12 significant digits.

    Tools are on the first axis. Only a dataset that has such scores is rounded.
    """
    table = values.reshape(len(values), -1)
    parts = batches(table.shape[1], max(1, _CELLS_AT_ONCE // len(table)), "Looking for ties")
    split = np.concatenate([part.start + _split_by_noise(table[:, part]) for part in parts])
    if not len(split):
        return values
    table = table.copy()
    table[:, split] = round_significant(table[:, split])
    return table.reshape(values.shape)


def tie_means(means: Floats, sizes: Floats) -> Floats:
    """Means of runs, made equal within each column where they differ only by rounding.

    A mean can be far smaller than the runs behind it, so rounding is judged at `sizes`, which is
    how large those are. What is left is rounded to 12 significant digits.
    """
    noise = NOISE * np.where(np.isfinite(sizes), sizes, 0.0)
    means = np.where(abs(means) <= noise, 0.0, means)
    order = np.argsort(means, axis=0), np.arange(means.shape[1])
    ordered, noise = means[order], noise[order]
    with np.errstate(invalid="ignore", over="ignore"):
        joined = np.diff(ordered, axis=0) <= np.maximum(noise[1:], noise[:-1])
    first = np.zeros(means.shape, np.intp)
    first[1:] = np.arange(1, len(means))[:, None] * ~joined
    means[order] = np.take_along_axis(ordered, np.maximum.accumulate(first), axis=0)
    return round_significant(means)


def competition_ranks(composite: Floats) -> Ints:
    """1, 2, 2, 4: one more than the number of tools that are ahead by more than `TIE`."""
    order = np.argsort(composite)
    ordered, ranks = composite[order], np.empty_like(order)
    ranks[order] = 1 + len(order) - np.searchsorted(ordered, ordered + TIE, side="right")
    return ranks


def fewer_failures_first(ranks: Ints, failed: Floats) -> Ints:
    """The ranks, with ties broken by each tool's share of failed runs."""
    if not failed.any():
        return ranks
    keys = ranks + np.round(failed, 9) / 2
    return 1 + np.searchsorted(np.sort(keys), keys)
