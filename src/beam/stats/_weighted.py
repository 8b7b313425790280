"""Summaries of a tool-by-dataset table under many sets of dataset weights at once.

`weights` has one row per set and one column per dataset, so a stack of bootstrap resamples needs no
loop. Each result has one row per set and one column per tool, and is NaN where none of a tool's
datasets has any weight. No sum goes through BLAS, so a row does not depend on the others.
"""

import numpy as np

from beam._core.types import Floats, Mask
from beam.stats._blocks import Blocks
from beam.stats._bradley_terry import fit_wins, half_wins

_HALF_TOLERANCE = 1e-12


def weighted_sums(table: Floats | Mask, weights: Floats) -> Floats:
    return np.einsum(
        "rn,kn->rk", np.ascontiguousarray(weights, float), np.ascontiguousarray(table, float)
    )


def weighted_means(table: Floats, weights: Floats) -> Floats:
    """The mean of the scores that each tool has."""
    present = ~np.isnan(table)
    # Measured from the score nearest to 0, the mean of equal scores is exactly their value.
    centre = np.clip(0, np.fmin.reduce(table, axis=1), np.fmax.reduce(table, axis=1))
    shares = weights / np.maximum(weights.sum(axis=1, keepdims=True), 1e-300)
    halves = np.where(present, table / 2 - centre[:, None] / 2, 0)
    with np.errstate(invalid="ignore"):
        return 2 * (centre / 2 + weighted_sums(halves, shares) / weighted_sums(present, shares))


def weighted_medians(table: Floats, weights: Floats) -> Floats:
    """The score that has half of the weight on each side, or the mean of two such scores."""
    out = np.empty((len(weights), len(table)))
    order = np.argsort(table, axis=1)
    ordered = np.take_along_axis(table, order, axis=1)
    step = max(1, 2**18 // weights.size)
    for start in range(0, len(table), step):
        rows = np.arange(start, min(start + step, len(table)))
        below = np.cumsum(weights[:, order[rows]] * ~np.isnan(ordered[rows]), axis=2)
        half = below[:, :, -1:] / 2
        low = (below >= half * (1 - _HALF_TOLERANCE)).argmax(axis=2)
        high = (below > half * (1 + _HALF_TOLERANCE)).argmax(axis=2)
        middle = ordered[rows, low] / 2 + ordered[rows, high] / 2
        out[:, rows] = np.where(half[:, :, 0] > 0, middle, np.nan)
    return out


def weighted_wins(blocks: Blocks, weights: Floats) -> Floats:
    """For each set, the weight of the datasets on which one tool beats another; a tie is half."""
    if (weights == np.rint(weights)).all() and weights.sum(axis=1).max() < 2**30:
        return half_wins(blocks, weights.astype(np.int32))
    # The kernel counts in integers, so each weight is split into a coarse and a fine whole part.
    unit = 2.0 ** (np.frexp(weights.sum(axis=1, keepdims=True))[1] - 29)
    coarse, rest = np.divmod(weights / unit, 1)
    finer = 2 ** (29 - blocks.n.bit_length())
    fine = half_wins(blocks, np.rint(rest * finer).astype(np.int32))
    return (half_wins(blocks, coarse.astype(np.int32)) + fine / finer) * unit[:, :, None]


def weighted_ranks(blocks: Blocks, weights: Floats) -> Floats:
    """The mean ranks, which are adjusted by the Bradley-Terry model if there are gaps."""
    if not blocks.has_gaps:
        return np.round(weighted_means(blocks.doubled / 2, weights), 11)
    wins = weighted_wins(blocks, weights)
    return np.where(has_games(wins), fit_wins(wins).ranks, np.nan)


def has_games(wins: Floats) -> Mask:
    """Whether each tool met any other."""
    return (wins.sum(axis=-1) + wins.sum(axis=-2)) > 0
