import numpy as np
import pytest
from hypothesis import assume, given
from numpy.testing import assert_allclose

import beam
from beam import stats
from beam.stats._blocks import read_blocks
from tests.support.arrays import noisy, tables
from tests.support.examples import ISLANDS


@given(tables(datasets=(2, 40)))
def test_sets_hold_the_observed_positions(scores):
    assume(len(read_blocks(scores).components) == 1)
    result = stats.rank_intervals(scores, n_resamples=50)
    ranks = result.mean_ranks
    assert (result.lower <= 1 + (ranks < ranks[:, None]).sum(axis=1)).all()
    assert (result.upper >= (ranks <= ranks[:, None]).sum(axis=1)).all()
    assert_allclose([result.frequencies.sum(axis=0), result.frequencies.sum(axis=1)], 1)


@pytest.mark.parametrize("gaps", [0, 0.3])
def test_clear_differences_pin_the_positions(gaps):
    result = stats.rank_intervals(noisy(4, 60, gaps) + 2 * np.arange(4)[:, None], n_resamples=200)
    assert result.lower.tolist() == result.upper.tolist() == [4, 3, 2, 1]
    assert_allclose(result.frequencies, np.eye(4)[::-1])


@pytest.mark.parametrize("gaps", [0, 0.3])
def test_equal_tools_are_rarely_separated(gaps):
    rng, errors = np.random.default_rng(0), 0
    for _ in range(150):
        scores = np.where(rng.random((4, 30)) < gaps, np.nan, rng.normal(size=(4, 30)))
        errors += stats.rank_intervals(scores, level=0.8, n_resamples=100).lower.max() > 1
    assert 10 <= errors <= 40  # 30 would be exactly the level


def test_caveats_and_refusals():
    notes = stats.rank_intervals(noisy(3, 5), n_resamples=100).warnings
    assert "No pair can reach" in notes[0]
    with pytest.raises(beam.IncompleteMatrixError, match="connected"):
        stats.rank_intervals(ISLANDS)
