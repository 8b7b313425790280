"""The test of Mann and Whitney (1947), for several splits of one sample."""

import numpy as np
from scipy import special

from beam._core.types import Floats, Mask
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
