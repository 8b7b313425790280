import numpy as np
import pytest
from numpy.testing import assert_array_equal

from beam.stats._blocks import Blocks, outcome_points
from tests.support.arrays import awkward


@pytest.mark.parametrize(("k", "n"), [(1, 6), (2, 384), (7, 390), (12, 1200)])
def test_points_and_wins(k, n, vector):
    counts = np.random.default_rng(0).integers(4, size=(3, n), dtype=np.int32)
    for scores in awkward((k, n)):
        blocks = Blocks(scores, False, None, None, True)
        wins, ties = scores[:, None] < scores, scores[:, None] == scores
        assert_array_equal(blocks.points(counts), np.einsum("ijb,db->dij", 2 * wins + ties, counts))
        assert_array_equal(blocks.wins(), wins.sum(axis=2))


@pytest.mark.parametrize(("k", "n"), [(3, 1100), (255, 5), (256, 5), (257, 520)])
@pytest.mark.parametrize("most", [127, 128, 40_000])
def test_points_at_the_ends_of_the_narrow_types(k, n, most, vector):
    scores = next(awkward((k, n)))
    scores[0, 1::2], scores[1], counts = np.nan, scores[2] + 9, np.full((1, n), most)
    last = scores[-4:, None]
    expected = most * (2 * (last > scores) + (last == scores)).sum(axis=2)
    assert_array_equal(Blocks(scores, True, None, None, True).points(counts)[0, -4:], expected)


@pytest.mark.parametrize(("k", "n"), [(2, 0), (3, 40), (33, 9)])
@pytest.mark.parametrize("most", [3, 32_767, 2_000_000])
def test_outcome_points(k, n, most, vector):
    rng = np.random.default_rng(0)
    outcomes, counts = rng.integers(-2, 2, (n, k, k), np.int8), rng.integers(most + 1, size=(3, n))
    expected = np.tensordot(counts, 2 * (outcomes == 1) + (outcomes == 0), 1)
    assert_array_equal(outcome_points(outcomes, counts, None), expected)
