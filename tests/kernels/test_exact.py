from collections import Counter

import numpy as np
import pytest

from beam._ext.exact import SumTable


@pytest.mark.parametrize("k", [1, 2, 5])
@pytest.mark.parametrize("symmetric", [False, True])
def test_sum_table(k, symmetric):
    rng = np.random.default_rng(k)
    states, moves = (rng.integers(-2, 3, (rows, k), np.int64) << 40 for rows in (60, 11))
    mass, expected = rng.random(60), Counter()
    for state, share in zip(states, mass / 11, strict=True):
        for row in (state + moves).tolist():
            expected[tuple(sorted(row) if symmetric else row)] += share

    table = SumTable(len(expected), k, symmetric)
    assert table.add(states[:20], mass[:20], moves)
    assert table.add(states[20:], mass[20:], moves)
    sums, found = table.contents()
    assert len(table) == len(expected)
    assert dict(zip(map(tuple, sums.tolist()), found, strict=True)) == pytest.approx(expected)
    assert not SumTable(len(expected) - 1, k, symmetric).add(states, mass, moves)
