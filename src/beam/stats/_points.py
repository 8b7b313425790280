"""The points that each tool takes from each other: 2 for a win, and 1 for a tie.

A result is resample by tool by tool. Row d of `counts` says how often resample d has each dataset.
"""

import numpy as np
from numpy.typing import DTypeLike

from beam._core import limits
from beam._core.parallel import map_chunks, use_vector
from beam._core.types import Ints
from beam._ext import points


def _padded(rows: Ints, kind: DTypeLike) -> Ints:
    """The rows in another type, padded with zeros to a multiple of 32 columns."""
    out = np.zeros((len(rows), -(-rows.shape[1] // 32) * 32), kind)
    out[:, : rows.shape[1]] = rows
    return out


def narrow_ranks(doubled: Ints) -> Ints:
    """The order on each dataset in the narrowest type, whose lowest value marks a gap."""
    limits.within(len(doubled), limits.PAIRED_TOOLS, "tools")
    kind, lowest = (np.int8, -(2**7)) if len(doubled) < 256 else (np.int16, -(2**15))
    return _padded((doubled >> 1) + lowest, kind)


def rank_points(order: Ints, counts: Ints, ties: bool, n_threads: int | None) -> Ints:
    """The points from `narrow_ranks`. Without `ties`, a tie gives none."""
    k, most = len(order), 256**order.itemsize // 2 - 1
    if counts.max(initial=0) > most:
        high, low = (rank_points(order, x, ties, n_threads) for x in np.divmod(counts, most))
        return most * high + low
    times, vector = _padded(counts, order.dtype), use_vector()
    out = np.zeros((len(times), k, k), np.int32)
    map_chunks(
        lambda start, stop: points.from_ranks(order, times, ties, start, stop, out, vector),
        len(times) * k,
        order.size / 16,
        "Counting wins",
        n_threads,
    )
    return out


def outcome_points(outcomes: Ints, counts: Ints, n_threads: int | None) -> Ints:
    """The points from int8 outcomes by dataset, tool and tool: 1 is a win, and 0 a tie."""
    if counts.max(initial=0) >= 2**15:
        high, low = (outcome_points(outcomes, x, n_threads) for x in np.divmod(counts, 2**15))
        return 2**15 * high + low
    n, k, _ = outcomes.shape
    flat, times = outcomes.reshape(n, k * k), np.ascontiguousarray(counts, np.int32)
    out, vector = np.zeros((len(counts), k * k), np.int32), use_vector()
    map_chunks(
        lambda start, stop: points.from_outcomes(flat, times, start, stop, out, vector),
        k * k,
        counts.size / 25,
        "Counting wins",
        n_threads,
    )
    return out.reshape(len(counts), k, k)
