"""Seeded results are those of release 0.1.0, however the work is cut up."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from beam import mcda, stats
from beam._core import parallel, streams
from beam.stats import _intervals
from tests.support.arrays import noisy

TUNINGS = {
    "as it is": {},
    "fine": {
        (parallel, "_SHORTEST_CHUNK"): 1e4,
        (parallel, "_LONGEST_CHUNK"): 1e5,
        (parallel, "_WORTH_A_THREAD"): 1e6,
        (parallel, "BATCH_CELLS"): 4000,
        (streams, "_CELLS_AT_ONCE"): 50_000,
        (_intervals, "_MOST_KEPT"): 0,
    },
    "coarse": {(parallel, "_SHORTEST_CHUNK"): 2e7, (parallel, "BATCH_CELLS"): 2**24},
}
PERMUTING = {"method": "permutation", "seed": 7}


@pytest.fixture(autouse=True, params=TUNINGS)
def tuning(request, monkeypatch):
    for (module, name), value in TUNINGS[request.param].items():
        monkeypatch.setattr(module, name, value)


def extreme_draws(result):
    return round(result.p_value * (result.n_resamples + 1)) - 1


# These have one stream, and then several of the shortest length and of a twelfth of the draws.
@pytest.mark.parametrize(
    ("k", "n", "draws", "released"),
    [(4, 6, 999, 10), (4, 6, 40_000, 508), (20, 4, 9999, 753), (3, 5, 300_000, 207_063)],
)
def test_friedman(k, n, draws, released):
    assert extreme_draws(stats.friedman(noisy(k, n), n_resamples=draws, **PERMUTING)) == released


def test_the_longest_streams():
    assert streams.stream_length(10**7, 610) == 65_573


def test_skillings_mack_and_spearman():
    gaps = stats.skillings_mack(noisy(6, 8, 0.2), n_resamples=20_000, **PERMUTING)
    assert extreme_draws(gaps) == 6
    assert extreme_draws(stats.spearman(*noisy(2, 30), n_resamples=50_000, **PERMUTING)) == 7886


@pytest.mark.parametrize(
    ("shape", "lower", "upper", "moment"),
    [
        ((8, 60, 0), [7, 6, 5, 4, 4, 2, 1, 1], [8, 8, 7, 6, 5, 3, 3, 2], 59_095),
        ((8, 60, 0.2), [6, 5, 5, 4, 3, 1, 1, 1], [8, 8, 8, 7, 5, 4, 3, 3], 59_532),
        ((24, 41, 0.1), [18, 14, 14, 15, 13, 10, 13, 12], [24] * 7 + [23], 7_294_307),
    ],
)
def test_rank_intervals(shape, lower, upper, moment):
    places = np.arange(shape[0])
    scores = noisy(*shape) + np.linspace(0, 2, shape[0])[:, None]
    result = stats.rank_intervals(scores, n_resamples=300, seed=7)
    assert (result.lower[:8].tolist(), result.upper[:8].tolist()) == (lower, upper)
    assert 300 * places**2 @ result.frequencies @ places == pytest.approx(moment, abs=1e-6)


def test_smaa():
    result = mcda.smaa(noisy(5, 3), "higher_is_better", 7000, seed=7)
    assert_array_equal(result.rank_acceptability_index[:, 0], np.r_[0, 233, 4671, 2096, 0] / 7000)


# With the last, about 20 random words are rejected in each resample.
@pytest.mark.parametrize(("n", "draws"), [(1, 3), (2, 9), (7, 700), (3001, 5), (600_001, 2)])
def test_bootstrap_counts_are_the_draws_of_numpy(n, draws):
    picks = np.random.default_rng(5).integers(n, size=(draws, n))
    counts = np.vstack(list(streams.map_resamples(np.copy, n, draws, 5, 0, 3)))
    assert_array_equal(counts, [np.bincount(row, minlength=n) for row in picks])
