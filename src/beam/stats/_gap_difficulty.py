"""How hard each dataset is, and whether a tool's gaps fall on the hard ones."""

from typing import NamedTuple

import numpy as np
from scipy import special

from beam._core.arrays import mean_present
from beam._core.types import Floats, Mask
from beam.stats._adjust import p_adjust
from beam.stats._blocks import Blocks, components
from beam.stats._bradley_terry import laplacian
from beam.stats._spearman_matrix import rank_rows


def mann_whitney(values: Floats, groups: Mask) -> tuple[Floats, Floats]:
    """For each row of `groups`: P(a member exceeds a non-member), and its two-sided p-value.

    The p-value is the normal approximation with the corrections for ties and continuity.
    """
    centred, n, inside = rank_rows(values[None])[0] / 2, len(values), groups.sum(axis=1)
    pairs = np.where((inside > 0) & (inside < n), inside * (n - inside), np.nan)
    excess = groups @ centred
    sd = np.sqrt(pairs * (centred @ centred) / max(n * (n - 1), 1))
    z = np.maximum(abs(excess) - 0.5, 0) / np.where(sd > 0, sd, np.nan)
    return 0.5 + excess / pairs, 2 * special.ndtr(-z)


ALPHA = 0.05


class GapDifficulty(NamedTuple):
    difficulty: Floats  # of each dataset, from about 0 (easy) to 1 (hard)
    chance: Floats  # for each tool, that a dataset it lacks is harder than one it has
    p_value: Floats  # of that chance, two-sided and Holm-adjusted over the tools


def _row_terms(y: Floats) -> Floats:
    """The row terms of y = row + column by least squares, summing to 0 in each linked group."""
    present = ~np.isnan(y)
    weights = present / np.maximum(present.sum(axis=0), 1) @ present.T
    together = np.zeros(weights.shape, bool)
    for members in components(weights > 0):
        together[np.ix_(members, members)] = True
    sums = np.nansum(y - mean_present(y, 0), axis=1)
    return np.linalg.solve(laplacian(weights, together), sums)


def dataset_difficulty(blocks: Blocks) -> Floats:
    """The dataset terms of the least-squares fit of score quantile = tool + dataset.

    Quantiles, taken over all cells with the worst near 1, keep outliers out. The tool terms keep a
    dataset from looking easy because only strong tools ran on it.
    """
    present = blocks.present
    bad = -blocks.values if blocks.higher_is_better else blocks.values
    scores = np.where(getattr(blocks, "last", False), np.inf, bad)[present]
    y = np.full(present.shape, np.nan)
    y[present] = 0.5 + rank_rows(scores[None])[0] / (2 * len(scores))
    if blocks.k <= blocks.n:
        tools = _row_terms(y)
    else:  # The system of the datasets is the smaller one.
        tools = np.nan_to_num(mean_present(y - _row_terms(y.T), 1))
        for members in blocks.components:
            tools[members] -= tools[members].mean()
    return np.round(mean_present(y - tools[:, None], 0), 10)


def gap_difficulty(blocks: Blocks) -> GapDifficulty:
    difficulty, scored = dataset_difficulty(blocks), blocks.sizes > 0
    chance, p = mann_whitney(difficulty[scored], ~blocks.present[:, scored])
    return GapDifficulty(difficulty, chance, p_adjust(p))
