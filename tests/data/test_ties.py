"""Means that are equal on paper tie, under every scaling."""

import itertools
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest

import beam


def scores_of(runs, metric="runtime", n=12):
    rows = [
        (tool, f"d{d}", seed, value)
        for d in range(n)
        for tool, values in runs.items()
        for seed, value in enumerate(values)
    ]
    return beam.load_scores(pd.DataFrame(rows, columns=["tool", "dataset", "seed", metric]))


@pytest.mark.parametrize("scale", [None, "min_max", "rank", "log"])
def test_the_same_runs_in_another_order_tie(scale):
    scores = scores_of({"A": [40, 8, 32], "B": [32, 8, 40], "C": [None, None, 16]})
    pair = beam.compare(scores, scale=scale, posthoc="sign").pairwise.to_frame().iloc[0]
    assert (pair["tool_a"], pair["tool_b"], pair["ties"], pair["p_value"]) == ("A", "B", 12, 1)


@pytest.mark.parametrize(
    ("runs", "scale"),
    [
        ({"A": [0.1, 0.2, -0.3], "B": [0, 0, 0]}, None),
        ({"A": [1.00001, -1], "B": [0.000004, 0.000006]}, None),
        ({"A": [0.1, 10], "B": [0.5, 2]}, "log"),
        ({"A": [0.1, 0.2, -0.3], "B": [0, 0, 0]}, "min_max"),
    ],
)
def test_cancellation_splits_no_tie(runs, scale):
    result = beam.compare(scores_of(runs, "own"), higher_is_better=True, scale=scale)
    assert result.mean_ranks.tolist() == [1.5, 1.5]


@pytest.mark.parametrize("scale", [None, "min_max"])
@pytest.mark.parametrize("seed", range(20))
def test_outcomes_equal_those_of_exact_arithmetic(seed, scale):
    rng = np.random.default_rng(seed)
    offset, table = rng.choice([-2, 90_000]), rng.integers(0, 5, (5, 4))
    runs = {f"t{i}": [Fraction(int(x + offset), 10**5) for x in row] for i, row in enumerate(table)}
    runs["t4"][: seed % 3] = [None] * (seed % 3)
    typed = {tool: [None if x is None else float(x) for x in row] for tool, row in runs.items()}
    result = beam.compare(scores_of(typed, "own", 2), higher_is_better=True, scale=scale)
    for (i, a), (j, b) in itertools.permutations(enumerate(runs.values()), 2):
        lead = sum(x - y for x, y in zip(a, b, strict=True) if None not in (x, y))
        assert result.pairwise.wins[i, j] == 2 * (lead > 0)
