import math
import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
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


def plain_number(item, mark):
    """The twin of `plain_numbers`."""
    if type(item) is float:
        return item, 1
    form = rf"-?(\d+)([{mark}]\d*)?([eE][-+]?\d+)?"
    if type(item) is not str or len(item) > 40 or not (found := re.fullmatch(form, item, re.A)):
        return -1, 0
    in_doubt = len(found[2] or "") == 4 and len(found[1]) <= 3 and found[1][0] != "0"
    return float(item.replace(mark, ".")), 3 if in_doubt else 2 if found[2] else 1


@given(
    st.lists(
        st.text("0129-+.,eE \0٣", max_size=7)
        | st.floats(allow_nan=False).map(repr)
        | st.sampled_from([1.5, 2, None, "1.234", "0,123", "1e999", "1" * 40, "1" * 41])
    ),
    st.sampled_from(".,"),
)
def test_plain_numbers(items, mark):
    out, forms = np.full(len(items), -1.0), np.empty(len(items), np.uint8)
    cells.plain_numbers(items, ord(mark), out, forms)
    assert list(zip(out, forms, strict=True)) == [plain_number(item, mark) for item in items]


@pytest.mark.parametrize("odd", [0.5, -1, 2, 5e-324, 1 - 1e-16, 1e300, np.inf, -np.inf])
@pytest.mark.parametrize("place", [0, 1023, 1024, 2999])
def test_only_0_and_1(odd, place):
    values = np.random.default_rng(0).choice([0.0, -0.0, 1.0, np.nan], 3000)
    assert cells.only_0_and_1(values)
    values[place] = odd
    assert not cells.only_0_and_1(values)
