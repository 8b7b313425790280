"""What all aggregations share, and the ranks of their composite scores.

An aggregation is prepared once for a matrix. The scorer that it returns takes any number of weight
vectors, one per column, and gives composites for each, so SMAA needs no loop over its draws.
"""

from collections.abc import Callable
from typing import TypeAlias

import numpy as np

from beam._core.types import Floats, Ints, Names, Numbers
from beam.mcda._normalize import read_normalized
from beam.mcda._ties import TIE
from beam.mcda._weights import Weights, read_weights

Scorer: TypeAlias = Callable[[Floats], Floats]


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


def score_once(
    prepare: Callable[[Floats, Names], Scorer], normalized: Numbers, weights: Weights
) -> Floats:
    """Check the arguments of a public aggregation, and score the one weight vector."""
    matrix, metrics = read_normalized(normalized, "normalized")
    return prepare(matrix, metrics)(read_weights(weights, metrics)[:, None])[:, 0]
