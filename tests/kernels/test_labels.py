import numpy as np
import pytest

from beam._ext.labels import renumber


@pytest.mark.parametrize("kind", [np.int8, np.int16, np.int32, np.int64])
@pytest.mark.parametrize("n", [0, 1, 50, 5000])
def test_renumber_equals_its_twin(kind, n):
    codes = np.random.default_rng(n).integers(-1, 127, n).astype(kind)
    order, out = np.empty(128, np.int64), np.empty_like(codes)
    count = renumber(codes, np.full(128, -1, kind), order, out)
    expected = codes[np.sort(np.unique(codes, return_index=True)[1])]
    np.testing.assert_array_equal(order[:count], expected)
    np.testing.assert_array_equal(expected[out], codes)
