import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import beam
from beam import stats
from tests.support import twins
from tests.support.arrays import awkward, noisy


@pytest.mark.parametrize("shape", [(1, 1), (3, 2), (4, 30), (18, 25)])
def test_equals_the_twin(shape, vector):
    for variables in awkward(shape, gaps=(0, 0.4)):
        result = stats.spearman_matrix(variables.T, min_pairwise=0)
        assert_allclose(result.rho, twins.spearman_matrix(variables), rtol=0, atol=1e-15)


@pytest.mark.parametrize("n", [32767, 32768])
def test_either_side_of_the_16_bit_limit(n):
    x = np.tile(np.arange(float(n))[:, None], 32) * np.resize([1, -1], 32)
    x[0, 31] = np.nan
    assert_array_equal(stats.spearman_matrix(x).rho[0], np.resize([1, -1], 32))


def test_both_code_paths_give_the_same_bits(monkeypatch):
    x = noisy(500, 20, 0.2)
    first = stats.spearman_matrix(x).rho
    monkeypatch.setenv("BEAM_PORTABLE", "1")
    assert_array_equal(stats.spearman_matrix(x).rho, first)


def test_undefined_pairs_are_named():
    frame = pd.DataFrame({"a": [1, 2, 3, 4], "b": [7, 7, 7, None], "c": [1, 2, None, None]})
    with pytest.warns(beam.BeamWarning):
        result = stats.spearman_matrix(frame)
    assert "a with c" in result.warnings[0]
    assert "a with b: one side is constant" in result.warnings[1]
    assert_array_equal(result.rho[0], [1, np.nan, np.nan])
    assert_array_equal(result.n[0], [4, 3, 2])
    assert np.isnan(result.p_value[0, 1:]).all()
