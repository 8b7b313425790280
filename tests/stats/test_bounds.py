import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from beam import stats
from tests.support import twins
from tests.support.arrays import tables


def fillings(ranks):
    """One dataset's mid-ranks under each filling: a gap joins a tie or takes a new place."""
    if not np.isnan(ranks).any():
        return {tuple(ranks)}
    found = set()
    for place in np.arange(0.75, len(ranks) + 0.5, 0.25):
        filled = ranks.copy()
        filled[np.isnan(ranks).argmax()] = place
        found.add(twins.mid_ranks(filled[:, None]).tobytes())
    return set().union(*(fillings(np.frombuffer(filled)) for filled in found))


@settings(max_examples=100)
@given(tables((2, 4), (1, 4)), st.booleans())
def test_sharp_against_every_filling(scores, higher):
    k, n = scores.shape
    sums = np.zeros((1, k))
    for ranks in twins.mid_ranks(-scores if higher else scores).T:
        sums = np.unique((sums[:, None] + np.array(list(fillings(ranks)))).reshape(-1, k), axis=0)
    bounds = stats.rank_bounds(scores, higher_is_better=higher)
    assert_allclose(bounds.best, sums.min(axis=0) / n)
    assert_allclose(bounds.worst, sums.max(axis=0) / n)
    assert_array_equal(bounds.always_better, (sums[:, :, None] < sums[:, None]).all(axis=0))


def test_an_order_can_hold_although_the_bounds_overlap():
    bounds = stats.rank_bounds([[2], [1], [None], [None]])
    assert bounds.worst[0] > bounds.best[1]
    assert bounds.always_better[0, 1]
    assert "no tool is sure to be first" in " ".join(repr(bounds).split())
