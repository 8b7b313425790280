import math

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from beam._ext import cells
from tests.support.arrays import awkward, layouts


@pytest.mark.parametrize("shape", [(0, 3), (3, 0), (1, 1), (9, 7), (17, 8)])
def test_copy_quiet(shape):
    for values in awkward(shape, gaps=(0, 0.02, 0.5)):
        for source in layouts(values):
            if source.dtype.isnative and source.flags.aligned:
                for out in (np.empty(shape), np.empty(shape, order="F")):
                    assert cells.copy_quiet(source, out) == np.isnan(values).any()
                    assert out.tobytes() == values.tobytes()  # so each NaN is the quiet one


@pytest.mark.parametrize("bits", [0x7FF0000000000001, 0xFFF0000000000001, 2**63 - 1, 2**64 - 1])
def test_every_nan_is_a_gap(bits):
    out = np.empty((1, 1))
    assert cells.copy_quiet(np.array([[bits]], np.uint64).view(float), out)
    assert out.tobytes() == np.float64(np.nan).tobytes()


def test_sum_by_cell_is_correctly_rounded():
    rng = np.random.default_rng(0)
    values = rng.normal(size=500) * 10.0 ** rng.integers(-5, 5, 500)
    values[::7] = np.nan
    where = rng.integers(9, size=500, dtype=np.int64)
    sums, errors, counts = np.zeros(10), np.zeros(10), np.zeros(10, np.int64)
    cells.sum_by_cell(where, values, sums, errors, counts)
    groups = [values[(where == cell) & ~np.isnan(values)] for cell in range(10)]
    assert_array_equal(sums + errors, [math.fsum(group) for group in groups])
    assert_array_equal(counts, [len(group) for group in groups])
