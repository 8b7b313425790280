import itertools

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.stats import rankdata

from beam._ext import design
from beam.stats._blocks import bit_rows
from beam.stats._bounds import _over_ranges
from tests.support import twins
from tests.support.arrays import awkward

sizes = pytest.mark.parametrize(("k", "n"), [(1, 1), (2, 64), (7, 65), (12, 200)])


def doubled_ranks(scores):
    return np.nan_to_num(2 * twins.mid_ranks(scores)).astype(np.int32)


@sizes
def test_shared_counts(k, n, vector):
    for scores in awkward((k, n)):
        present, out = ~np.isnan(scores), np.full((k, k), -1, np.int64)
        for start, stop in ((k // 2, k), (0, k // 2)):
            design.shared_counts(bit_rows(present), start, stop, out, vector)
        assert_array_equal(out, present @ present.T.astype(int))


@sizes
def test_shared_weights(k, n):
    weights = np.random.default_rng(0).random(n)
    for scores in awkward((k, n)):
        present, out = ~np.isnan(scores), np.zeros((k, k))
        design.shared_weights(present.T.astype(np.uint8, order="C"), weights, 0, k, out)
        assert_allclose(out, present * weights @ present.T, rtol=1e-13)


@sizes
def test_weighted_rank_sums(k, n):
    weights = np.random.default_rng(0).random(k + 1)
    for scores in awkward((k, n)):
        ranks, out = twins.centred_ranks(scores).astype(np.int32), np.empty(k)
        sizes = (~np.isnan(scores)).sum(axis=0, dtype=np.int64)
        design.weighted_rank_sums(ranks, sizes, weights, 0, k, out)
        assert_allclose(out, ranks @ weights[sizes], rtol=0, atol=1e-12)


@sizes
def test_block_squares(k, n, vector):
    ranks = np.random.default_rng(0).integers(-99_999, 99_999, (k, n))
    assert_array_equal(design.block_squares(ranks.astype(np.int32), vector), (ranks**2).sum(axis=0))


@sizes
def test_largest_deficits(k, n):
    for scores in awkward((k, n)):
        ranks, out = twins.mid_ranks(scores), np.empty((k, k), np.int64)
        gaps = np.isnan(scores).sum(axis=0)
        design.largest_deficits(doubled_ranks(scores), (2 * gaps).astype(np.int32), 0, k, out)
        mine, theirs = ranks[:, None], ranks[None]
        worst = np.select(
            [np.isnan(mine), np.isnan(theirs), mine > theirs],
            [k - np.nan_to_num(theirs, nan=1), mine + gaps - 1, mine - theirs + gaps],
            mine - theirs,
        )
        assert_array_equal(out, 2 * worst.sum(axis=2))


@pytest.mark.parametrize("seed", range(8))
def test_range_deficits_against_every_filling(seed):
    low = (rng := np.random.default_rng(seed)).integers(4, size=(4, 3))
    high = low + rng.choice([0, 0, 1, 2], low.shape)
    expected = [0, 0, 0]
    for lows, highs in zip(low.T, high.T, strict=True):
        # Thirds of a key leave room for all the tools to differ within a range.
        fillings = list(itertools.product(*map(range, 3 * lows, 3 * highs + 1)))
        ranks = 2 * rankdata(fillings, axis=1)
        extremes = ranks.min(0), ranks.max(0), (ranks[:, :, None] - ranks[:, None]).max(0)
        expected = list(map(np.add, expected, extremes))
    best, worst, deficits = _over_ranges(low, high, None)
    assert_array_equal([best, worst], expected[:2])
    apart = ~np.eye(4, dtype=bool)
    assert_array_equal(deficits[apart], expected[2][apart])


@pytest.mark.parametrize(("k", "n"), [(2, 1), (7, 33), (40, 112)])
def test_leads(k, n):
    rng = np.random.default_rng(k)
    doubled, sets = rng.integers(2 * k + 1, size=(k, n), dtype=np.int32), rng.integers(3, size=k)
    signs = np.sign(doubled - doubled[:, None]) * (doubled * doubled[:, None] > 0)
    out = np.empty((3, k, n), np.int16)
    for start, stop in ((0, 1), (1, 3)):
        design.leads(doubled, sets, start, stop, out)
    assert_array_equal(out, [signs[:, sets == each].sum(axis=1) for each in range(3)])
