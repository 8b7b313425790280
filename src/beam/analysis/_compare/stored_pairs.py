"""The pairs in the JSON of a comparison, which has one column per quantity in place of matrices."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from beam import stats
from beam._core.codec import decode_record, public_fields
from beam.stats._blocks import Blocks
from beam.stats._hodges_lehmann import EFFECTS
from beam.stats._pairs import pair_sizes

_DIAGONALS = {"statistic": 0.0, "p_value": 1.0, "p_unadjusted": 1.0}


def store_pairs(test: stats.PairwiseResult) -> dict[str, Any]:
    """What the columns of the pairs leave out."""
    fields = {k: v for k, v in public_fields(test).items() if not isinstance(v, np.ndarray)}
    return fields | {"reversed_statistic": test.statistic.T[test.pairs]}


def restore_pairs(
    posthoc: Mapping[str, Any], stored: Mapping[str, Any], blocks: Blocks
) -> stats.PairwiseResult:
    index = {name: i for i, name in enumerate(blocks.tools)}
    first, second = (np.array([index[x] for x in stored[side]]) for side in ("tool_a", "tool_b"))
    columns = {name: np.array(stored[name], float) for name in (*_DIAGONALS, *EFFECTS)}
    matrices = {}
    for name, diagonal in _DIAGONALS.items():
        matrices[name] = matrix = np.full((blocks.k, blocks.k), np.nan)
        np.fill_diagonal(matrix, diagonal)
        if posthoc["alternative"] == "two-sided":
            matrix[second, first] = columns[name]
        matrix[first, second] = columns[name]
    matrices["statistic"][second, first] = np.array(posthoc["reversed_statistic"], float)
    effects = np.array([columns[name] for name in EFFECTS])
    return decode_record(
        posthoc,
        stats.PairwiseResult,
        {Blocks: blocks},
        n=pair_sizes(blocks),
        _stored_effects=effects,
        **matrices,
    )
