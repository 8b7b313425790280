"""A seed gives the same numbers at any number of threads."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from beam import stats
from beam._core import parallel
from tests.support.arrays import noisy

PERMUTING = {"method": "permutation", "seed": 7, "n_resamples": 40_000}


@pytest.mark.parametrize(
    "test",
    [
        lambda threads: stats.friedman(noisy(20, 4), n_threads=threads, **PERMUTING),
        lambda threads: stats.skillings_mack(noisy(6, 8, 0.2), n_threads=threads, **PERMUTING),
        lambda threads: stats.spearman(*noisy(2, 30), n_threads=threads, **PERMUTING),
    ],
)
def test_permutation_tests(test):
    assert test(1).p_value == test(2).p_value == test(5).p_value


@pytest.mark.parametrize("shape", [(8, 60, 0), (8, 60, 0.2), (24, 41, 0.1)])
def test_rank_intervals_do_not_depend_on_how_the_resamples_are_cut_up(shape, monkeypatch):
    scores = noisy(*shape) + np.linspace(0, 2, shape[0])[:, None]
    whole = stats.rank_intervals(scores, n_resamples=300, seed=7, n_threads=1)
    monkeypatch.setattr(parallel, "BATCH_CELLS", 4000)
    monkeypatch.setattr(parallel, "_CELLS_AT_ONCE", 50_000)

    cut = stats.rank_intervals(scores, n_resamples=300, seed=7, n_threads=3)
    assert_array_equal([whole.lower, whole.upper], [cut.lower, cut.upper])
    assert whole.frequencies == pytest.approx(cut.frequencies, abs=1e-12)


@pytest.mark.parametrize(("n", "draws"), [(1, 3), (2, 9), (7, 700), (3001, 5), (600_001, 9)])
def test_bootstrap_counts_are_those_of_uniform_picks(n, draws):
    picks = np.random.default_rng(5).integers(n, size=(draws, n))
    counts = np.vstack(list(parallel.map_resamples(np.copy, n, draws, 5, 0, 3)))
    assert_array_equal(counts, [np.bincount(row, minlength=n) for row in picks])
