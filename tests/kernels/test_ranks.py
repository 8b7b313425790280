import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from beam._ext import ranks
from tests.support import twins
from tests.support.arrays import awkward


# Sizes on both sides of each switch between counting, the network, insertion sort and radix sort.
@pytest.mark.parametrize("k", [1, 2, 3, 24, 25, 32, 33, 40, 41, 64, 65, 300])
@pytest.mark.parametrize("n", [1, 8, 19])
def test_rank_blocks(k, n, vector):
    for scores in awkward((k, n)):
        expected = twins.centred_ranks(scores)
        out = np.full((k, n), -999, np.int32)
        for target in (out, None):
            sums, squares = ranks.rank_blocks(scores, 0, n, target, vector)
            assert_array_equal(sums, expected.sum(axis=1))
            assert squares == (expected**2).sum()
        assert_array_equal(out, expected)
        assert_array_equal(ranks.rank_blocks(scores, 0, n, out, vector, True)[0], -sums)
        assert_array_equal(out, -expected)


@pytest.mark.parametrize("k", [1024, 1025])
def test_the_largest_network(k):
    for scores in awkward((k, 9)):
        out = np.empty((k, 9), np.int32)
        ranks.rank_blocks(scores, 0, 9, out, True)
        assert_array_equal(out, twins.centred_ranks(scores))


def test_rank_blocks_keeps_to_its_columns(vector):
    scores, out = next(awkward((5, 30))), np.full((5, 30), -999, np.int32)
    sums, _ = ranks.rank_blocks(scores, 8, 19, out, vector)
    expected = np.full((5, 30), -999)
    expected[:, 8:19] = twins.centred_ranks(scores[:, 8:19])
    assert_array_equal(out, expected)
    assert_array_equal(sums, expected[:, 8:19].sum(axis=1))


@pytest.mark.parametrize("n", [1, 24, 25, 64, 65, 256, 257, 16384, 16385, 70_000])
def test_rank_rows(n):
    for values in awkward((2, n)):
        out = np.zeros((2, n), np.int32)
        ranks.rank_rows(values, 0, 2, out)
        assert_array_equal(out, twins.centred_ranks(values.T).T)


@pytest.mark.parametrize("spread", [5e-324, 1e-310, 1e-303, 1.0, 1e306, 3e306])
def test_ranges_too_narrow_or_too_wide_to_divide(spread):
    values = np.random.default_rng(0).integers(-50, 50, (1, 200)) * spread
    out = np.zeros(values.shape, np.int32)
    ranks.rank_rows(values, 0, 1, out)
    assert_array_equal(out, twins.centred_ranks(values.T).T)
    column = np.zeros((200, 1), np.int32)
    ranks.rank_blocks(values.T.copy(), 0, 1, column, True)
    assert_array_equal(column, out.T)


@pytest.mark.parametrize("k", [1, 2, 7])
def test_tally_positions(k):
    for values in awkward((k, 12), gaps=[0]):
        above = (values[None] > values[:, None]).sum(axis=1)[..., None]
        tied = (values[None] == values[:, None]).sum(axis=1)[..., None]
        shares = ((above <= np.arange(k)) & (np.arange(k) < above + tied)) / tied
        tally, first = np.zeros((k, k)), np.empty((k, 12))
        ranks.tally_positions(twins.centred_ranks(values).astype(np.int32), tally, first)
        assert_allclose(tally, shares.sum(axis=1), rtol=1e-14)
        assert_array_equal(first, shares[..., 0])
