import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import special

from beam._core.parallel import use_vector
from beam._ext import paired
from tests.support import twins
from tests.support.arrays import awkward


def signed_ranks(x, y, most_exact, pratt=False, side=0):
    out, row = np.empty((2, 1, 5)), np.zeros(1, np.int64)
    for vector, part in zip((False, use_vector()), out, strict=True):
        paired.signed_ranks(np.stack([x, y]), row, row + 1, most_exact, pratt, side, vector, part)
    assert_array_equal(*out)
    return out[0, 0]


def twin(x, y, most_exact, pratt, side):
    with np.errstate(all="ignore"):
        differences = (x - y)[abs(x - y) > 0]
    rounded = np.array([float(f"{abs(d):.9e}") for d in differences])
    ranks = twins.mid_ranks(rounded[:, None])[:, 0] + ((x == y).sum() if pratt else 0)
    v, w, tail = ranks[differences > 0].sum(), ranks[differences < 0].sum(), np.nan
    if len(ranks) <= most_exact:
        mass = np.ones(1)
        for step in (2 * ranks).astype(int):
            mass = (np.pad(mass, (0, step)) + np.pad(mass, (step, 0))) / 2
        tail = mass[: int(2 * {1: w, -1: v, 0: min(v, w)}[side]) + 1].sum()
    return v, w, ranks @ ranks, tail, len(ranks)


@pytest.mark.parametrize("n", [1, 2, 10, 49, 50, 256, 300])
@pytest.mark.parametrize("options", [(0, False, 0), (49, False, 0), (49, True, 1), (49, False, -1)])
def test_signed_ranks(n, options):
    for x, y in awkward((2, n)):
        assert_allclose(signed_ranks(x, y, *options), twin(x, y, *options), rtol=1e-13)


@pytest.mark.parametrize("n", [2, 48, 1000])
@pytest.mark.parametrize("zeros", [0, 30])
def test_a_central_statistic_needs_the_most_scratch_space(n, zeros):
    x = np.pad(np.resize([1.0, -1.0], n), (0, zeros))
    v, w, _, tail, _ = signed_ranks(x, 0 * x, n, pratt=bool(zeros))
    assert v == w == n * (n + 1) / 4 + zeros * n / 2
    assert_allclose(tail, special.bdtr(n // 2, n, 0.5), rtol=1e-11)


def test_the_smallest_exact_p():
    assert signed_ranks(np.arange(1.0, 1001), np.zeros(1000), 1000)[3] == 2.0**-1000


def test_rounding_to_ten_digits_in_every_decade():
    for decade in range(-307, 308):
        x = np.array([1 - 1e-12, -1, 1 + 1e-12, -1 - 1e-9, 1 - 1e-10]) * float(f"1e{decade}")
        assert signed_ranks(x, 0 * x, 0)[[0, 2]].tolist() == [3 + 3 + 1, 1 + 3 * 9 + 25], decade


def test_the_only_tie_may_lie_across_a_power_of_two():
    x = np.array([1 - 1e-12, -1, 3, -5])
    assert signed_ranks(x, 0 * x, 0)[:2].tolist() == [1.5 + 3, 1.5 + 4]


@pytest.mark.parametrize(
    "sizes", [[2], [5], [2] * 30, [2, 2, 3, 9], [9, 3, 2], [40] * 60, [2, 3, 150] * 8]
)
def test_rank_difference_cdf(sizes):
    mass = np.ones(1)
    for s in sizes:
        d = np.arange(1 - s, s)
        mass = np.convolve(mass, (d != 0) * (s - abs(d)) / (s * (s - 1)))
    expected = np.cumsum(mass)[: len(mass) // 2 + 1]
    assert_allclose(paired.rank_difference_cdf(np.array(sizes, np.int64)), expected, rtol=1e-12)
