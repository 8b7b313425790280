import itertools

import numpy as np
import pytest

from beam import stats
from beam.stats._pairs import maximal_groups
from tests.support.examples import T


def brute_force(alike):
    subsets = (
        s for r in range(len(alike)) for s in itertools.combinations(range(len(alike)), r + 1)
    )
    cliques = [frozenset(s) for s in subsets if alike[np.ix_(s, s)].all()]
    return {c for c in cliques if not any(c < other for other in cliques)}


@pytest.mark.parametrize("k", range(1, 9))
def test_equals_brute_force(k):
    rng = np.random.default_rng(k)
    for share in np.linspace(0, 1, 25):
        ranks, upper = rng.random(k), np.triu(rng.random((k, k)) < share, 1)
        by_distance = abs(ranks[:, None] - ranks) <= share
        for alike in (by_distance, upper | upper.T | np.eye(k, dtype=bool)):
            groups = maximal_groups(alike, ranks.argsort(), 1000)
            assert set(map(frozenset, groups)) == brute_force(alike)
            assert len(set(groups)) == len(groups)
            assert all((np.diff(ranks[list(group)]) > 0).all() for group in groups)


def test_bars_agree_with_the_tests():
    result = stats.nemenyi(T)
    assert result.critical_difference == pytest.approx(1.4823, abs=5e-5)
    assert maximal_groups(~result.significant, np.arange(3), 10) == [(0, 1), (1, 2)]


def test_a_group_skips_a_tool_that_differs():
    alike = np.array([[1, 0, 1], [0, 1, 0], [1, 0, 1]], bool)
    assert maximal_groups(alike, np.arange(3), 10) == [(0, 2), (1,)]


def test_the_search_stops_when_groups_are_too_many():
    """All are alike except within threes, which makes 3^20 groups."""
    three = np.arange(60) // 3
    alike = (three[:, None] != three) | np.eye(60, dtype=bool)
    assert len(maximal_groups(alike, np.arange(60), 50)) == 51
