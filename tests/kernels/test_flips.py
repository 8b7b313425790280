import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from beam._ext import flips


def twin(rows, first, second, scale, two_sided, bits):
    words = np.ascontiguousarray(bits.T).astype("<u8").view(np.uint8)
    signs = 1.0 - 2 * np.unpackbits(words, 1, rows.shape[1], bitorder="little")
    t = (rows[first] - rows[second]) @ signs.T * scale[:, None]
    return (abs(t) if two_sided else t).max(axis=0)


def drawn(values, k, n, n_flips):
    rng = np.random.default_rng([k, n])
    rows = rng.normal(size=(k, n)) if values is None else rng.integers(values, size=(k, n)) / 2 - 3
    first, second = map(np.ascontiguousarray, np.triu_indices(k, 1))
    scale = rng.choice([-1, 1]) / np.sqrt(((rows[first] - rows[second]) ** 2).sum(axis=1) + 1)
    bits = np.random.SFC64(n).random_raw((-(-n // 64), n_flips))
    bits[:, 0], bits[:, -1] = 0, 2**64 - 1
    return rows, first, second, scale, bits


@pytest.mark.parametrize("values", [None, 2, 3, 16, 17, 256, 257])
@pytest.mark.parametrize(
    ("k", "n", "n_flips"),
    [(2, 1, 2), (3, 7, 33), (9, 64, 129), (12, 113, 700), (35, 512, 130), (10, 2101, 300)],
)
@pytest.mark.parametrize("two_sided", [True, False])
@pytest.mark.parametrize("by_row", [True, False])
def test_the_largest_statistic(values, k, n, n_flips, two_sided, by_row):
    rows, *pairs, bits = drawn(values, k, n, n_flips)
    portable, *vector = (
        flips.Pairs(flips.compact(rows, v), *pairs, two_sided, by_row, v).largest(bits)
        for v in (0, 1, 2)
    )
    assert_allclose(portable, twin(rows, *pairs, two_sided, bits), rtol=0, atol=1e-12)
    assert_array_equal(vector, [portable] * 2)


@pytest.mark.parametrize("top", [0.5, 1, 7.5, 127.5])
def test_the_largest_sums_do_not_overflow(top, vector):
    rows, first, second, scale, bits = drawn(2, 4, 70_000, 5)
    rows[:] = np.array([top, top, 0, 0])[:, None]
    rows[0, 0] = 0.5  # a third value, unless it is the top
    narrow = flips.compact(rows, vector)
    found = flips.Pairs(narrow, first, second, scale, False, True, vector).largest(bits)
    assert_array_equal(found, twin(rows, first, second, scale, False, bits))
    expected = ((rows[first] - rows[second]) ** 2).sum(axis=1)
    assert_array_equal(flips.squares(narrow, first, second, vector), expected)


@pytest.mark.parametrize("noise", [0, 1e-6, 1e-3])
def test_the_screen_tells_apart_pairs_that_round_alike(noise, vector):
    rng = np.random.default_rng(0)
    rows = np.vstack([np.zeros(100), rng.normal(size=100) + noise * rng.normal(size=(70, 100))])
    pairs = np.arange(1, 71), np.zeros(70, np.int64), np.full(70, 0.1)
    bits, family = rng.bit_generator.random_raw((2, 9000)), flips.Pairs(rows, *pairs, 1, 0, vector)
    assert family.way == "screen"
    assert_allclose(family.largest(bits), twin(rows, *pairs, True, bits), rtol=0, atol=1e-13)


@pytest.mark.parametrize("odd", [0.25, 128, -128, 1e-30, 1 + 2e-16, 2.0**53, -1e300])
def test_only_exact_halves_become_bytes(odd, vector):
    rows = np.tile([-0.5, 0, 1, 127], (3, 20))
    assert_array_equal(flips.compact(rows, vector), (2 * rows + 1).astype(np.uint8), strict=True)
    rows[2, 41] = odd
    assert flips.compact(rows, vector) is rows


@pytest.mark.parametrize("values", [None, 2, 256])
def test_squares(values, vector):
    rows, first, second, *_ = drawn(values, 7, 77, 1)
    found = flips.squares(flips.compact(rows, vector), first, second, vector)
    assert_allclose(found, ((rows[first] - rows[second]) ** 2).sum(axis=1), rtol=1e-14)
