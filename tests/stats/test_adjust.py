import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

import beam
from beam import stats

LOCAL_TESTS = {
    "holm": lambda p: len(p) * min(p),
    "hommel": lambda p: min(len(p) * value / i for i, value in enumerate(sorted(p), 1)),
}


@pytest.mark.parametrize("method", LOCAL_TESTS)
@given(p=st.lists(st.floats(0, 1, allow_subnormal=False), min_size=1, max_size=6))
def test_equals_closed_testing(method, p):
    expected = np.zeros(len(p))
    for size in range(1, len(p) + 1):
        for members in map(list, itertools.combinations(range(len(p)), size)):
            local = min(1, LOCAL_TESTS[method]([p[i] for i in members]))
            expected[members] = np.maximum(expected[members], local)
    assert_allclose(stats.p_adjust(p, method), expected, rtol=1e-14)


@pytest.mark.parametrize("method", ["holm", "hochberg", "hommel", "bonferroni", "fdr", "none"])
def test_shape_and_gaps_are_kept(method):
    p = np.asfortranarray([[np.nan, 0.25], [np.nan, np.nan]])
    assert_array_equal(stats.p_adjust(p, method), p)
    assert stats.p_adjust([], method).shape == (0,)
    assert stats.p_adjust(0.25, method) == 0.25


def test_the_callers_array_is_unchanged():
    p = np.array([0.25, 0.125])
    assert (stats.p_adjust(p, "bonferroni").tolist(), p.tolist()) == ([0.5, 0.25], [0.25, 0.125])


@pytest.mark.parametrize("bad", [-0.1, 1.1, np.inf])
def test_a_bad_p_value_is_named(bad):
    with pytest.raises(beam.BeamError, match=r"p\[1\]"):
        stats.p_adjust([0.5, bad])
