import numpy as np
import pytest
from hypothesis import assume, given
from numpy.testing import assert_allclose

import beam
from beam import stats
from beam.stats._blocks import read_blocks
from tests.support import twins
from tests.support.arrays import tables
from tests.support.examples import ISLANDS


@given(tables(gaps=[0]))
def test_the_model_gives_the_mean_ranks_of_a_complete_table(scores):
    with_empty_dataset = np.pad(scores, ((0, 0), (0, 1)), constant_values=np.nan)
    expected = twins.mid_ranks(-scores).mean(axis=1)
    assert_allclose(stats.adjusted_ranks(with_empty_dataset), expected, rtol=0, atol=1e-10)


@given(tables(tools=(2, 12)))
def test_range_sum_and_direction(scores):
    assume(len(read_blocks(scores).components) == 1)
    ranks, k = stats.adjusted_ranks(scores), len(scores)
    assert 1 <= ranks.min() <= ranks.max() <= k
    assert ranks.sum() == pytest.approx(k * (k + 1) / 2)
    assert_allclose(stats.adjusted_ranks(scores, higher_is_better=False), k + 1 - ranks)


def test_skipping_a_hard_dataset_earns_nothing():
    assert stats.adjusted_ranks([[0.90, None], [0.95, 0.50]]).tolist() == [2, 1]


def test_a_group_that_wins_everything():
    scores = [[9, 9, 9, 8], [8, 8, 8, 9], [1, 2, None, None], [2, 1, 1, None]]
    assert_allclose(stats.adjusted_ranks(scores), [1.25, 1.75, 3.5, 3.5])


def test_a_long_lopsided_chain():
    """Each tool meets only its neighbours, and beats the next 99 times in 100."""
    k = 40
    scores = np.full((k, k - 1, 100), np.nan)
    for i in range(k - 1):
        scores[i, i], scores[i + 1, i] = np.arange(100), 0.5
    expected = 0.5 + (1 / (1 + 99.0 ** np.subtract.outer(range(k), range(k)))).sum(axis=0)
    assert_allclose(stats.adjusted_ranks(scores.reshape(k, -1)), expected, atol=1e-9)


def test_tools_that_no_chain_orders():
    with pytest.warns(beam.BeamWarning, match="No chain of wins orders tool_1 vs tool_2"):
        ranks = stats.adjusted_ranks([[2, None], [None, 2], [1, 1]])
    assert ranks.tolist() == [1.5, 1.5, 3]


def test_a_disconnected_design_is_refused():
    with pytest.raises(beam.IncompleteMatrixError, match="{A and B} and {C and D}"):
        stats.adjusted_ranks(ISLANDS, tool_names=list("ABCD"))
