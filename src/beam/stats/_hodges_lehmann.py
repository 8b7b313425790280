"""The Hodges-Lehmann estimate of a paired difference, its interval, and the rank-biserial r.

The estimate is the median of the Walsh averages (d_i + d_j) / 2, i <= j, of the differences. The
limits are the Walsh averages at which the signed-rank test begins to reject.
"""

import functools

import numpy as np
from scipy import special

from beam._core.parallel import map_chunks, use_vector
from beam._core.types import Floats, Ints
from beam._ext import paired, walsh
from beam.stats._blocks import Blocks

EFFECTS = ("estimate", "lower", "upper", "effect_size")
# By the method of the p-values, the most differences for which the distribution is exact.
MOST_EXACT = {"mixed": 49, "exact": 1000, "normal": 0}


@functools.lru_cache(maxsize=32)
def _exact_depths(most: int, tail: float) -> Ints:
    """For each n up to `most`, how many values v have P(V <= v) < tail.

    The limits of the interval are the Walsh averages at that depth from either end.
    """
    depths, mass = np.zeros(most + 1, np.int64), np.eye(1, most * (most + 1) // 2 + 1)[0]
    for n in range(1, most + 1):
        live = mass[: n * (n + 1) // 2 + 1]
        live[n:] += live[:-n].copy()
        live /= 2
        depths[n] = np.searchsorted(np.cumsum(live), tail)
    return depths


def effect_sizes(
    blocks: Blocks,
    first: Ints,
    second: Ints,
    alpha: float,
    alternative: str,
    pratt: bool,
    most_exact: int,
) -> Floats:
    """One row for each of EFFECTS and one column per pair. `pratt` keeps differences of zero."""
    tail = alpha / 2 if alternative == "two-sided" else alpha
    depths, z = _exact_depths(min(most_exact, blocks.n), tail), -special.ndtri(tail)
    out, vector = np.empty((len(EFFECTS), len(first))), use_vector()

    def fill(start: int, stop: int) -> None:
        rows = blocks.paired(first[start:stop], second[start:stop])
        limits, ranks = np.empty((stop - start, 3)), np.empty((stop - start, 5))
        walsh.hodges_lehmann(*rows, pratt, depths, z, limits)
        paired.signed_ranks(*rows, 0, pratt, 0, vector, ranks)
        out[:3, start:stop] = limits.T
        positive, negative = ranks[:, 0], ranks[:, 1]
        out[3, start:stop] = (positive - negative) / np.maximum(positive + negative, 1)

    map_chunks(fill, len(first), 300 * blocks.n, "Estimating differences", blocks.n_threads)
    if alternative != "two-sided":
        open_end = EFFECTS.index("upper" if alternative == "greater" else "lower")
        out[open_end] = np.inf if alternative == "greater" else -np.inf
    return out
