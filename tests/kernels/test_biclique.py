import numpy as np
import pytest

from beam._ext.biclique import BlockSearch
from beam.stats._blocks import bit_rows
from tests.support import twins


def search(present, budget, vector):
    mask, optimal = BlockSearch(bit_rows(present), vector).run(present.shape[1], budget)
    columns = np.unpackbits(mask.view(np.uint8), count=present.shape[1]).astype(bool)
    return present[:, columns].all(axis=1).sum() * columns.sum(), optimal


@pytest.mark.parametrize("shape", [(2, 2), (5, 6), (9, 12), (8, 64), (8, 130)])
def test_search(shape, vector):
    rng = np.random.default_rng(shape)
    for share in np.linspace(0, 1, 30):
        present = rng.random(shape) < share
        assert search(present, 10**9, vector) == (twins.largest_block(present), True)


def test_a_search_cut_short_says_so_and_still_gives_a_block(vector):
    present = np.random.default_rng(0).random((30, 60)) < 0.8
    cells, optimal = search(present, 5000, vector)
    assert not optimal
    assert 4 <= cells <= search(present, 10**9, vector)[0]
