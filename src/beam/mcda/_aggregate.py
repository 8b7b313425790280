"""What all aggregations share, and the ranks of their composite scores.

An aggregation is prepared once for a matrix. The scorer that it returns takes any number of weight
vectors, one per column, and gives composites for each, so SMAA needs no loop over its draws.
"""

from collections.abc import Callable
from typing import TypeAlias

from beam._core.types import Floats, Names, Numbers
from beam.mcda._normalize import read_normalized
from beam.mcda._weights import Weights, read_weights

Scorer: TypeAlias = Callable[[Floats], Floats]


def score_once(
    prepare: Callable[[Floats, Names], Scorer], normalized: Numbers, weights: Weights
) -> Floats:
    """Check the arguments of a public aggregation, and score the one weight vector."""
    matrix, metrics = read_normalized(normalized, "normalized")
    return prepare(matrix, metrics)(read_weights(weights, metrics)[:, None])[:, 0]
