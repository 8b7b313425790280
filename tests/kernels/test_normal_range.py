import json

import mpmath
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import special

from beam._ext.normal_range import NormalRange


def sf(k, *q):
    return NormalRange(k).sf(np.array(q, float))


def twin(k, q):
    """The kernel's integral on a finer and wider grid, with no early exit."""
    z = q / 2 + np.arange(-12, 12, 1 / 64)
    ratio = np.minimum(special.ndtr(z - q) / special.ndtr(z), 1 - 1e-16)
    density = k * np.exp((k - 1) * special.log_ndtr(z) - z * z / 2) / np.sqrt(2 * np.pi)
    return -(density * np.expm1((k - 1) * np.log1p(-ratio))).sum() / 64


@pytest.mark.parametrize("k", [2, 3, 10, 100, 5000])
def test_against_the_twin(k):
    q = np.concatenate([[1e-9, 0.01], np.arange(0.25, 52, 0.37)])
    assert_allclose(sf(k, *q), [twin(k, value) for value in q], rtol=1e-12)


@pytest.mark.parametrize("k", [2, 3, 10, 26, 200, 1000, 5000])
def test_interpolation_is_as_accurate(k):
    q = np.append(np.random.default_rng(k).uniform(0, 52, 1000), np.arange(0.5, 52, 0.5))
    assert_allclose(NormalRange(k).sf(q, True), [twin(k, value) for value in q], rtol=1e-12)
    ends = np.array([-1, 0, 52, 53, 56, np.inf, np.nan])
    assert_array_equal(NormalRange(k).sf(ends, True), sf(k, *ends))


@pytest.mark.parametrize(("k", "q"), [(3, 1), (3, 8), (20, 5), (100, 4), (100, 16), (5000, 7.5)])
def test_against_the_textbook_integral_in_high_precision(k, q):
    with mpmath.workdps(50):
        step = mpmath.mpf(1) / 16
        nodes = (step * i for i in range(-15 * 16, 15 * 16))
        inside = (mpmath.npdf(z) * (mpmath.ncdf(z) - mpmath.ncdf(z - q)) ** (k - 1) for z in nodes)
        expected = float(1 - k * step * mpmath.fsum(inside))
    assert_allclose(sf(k, q), expected, rtol=1e-10)


def test_two_normals_have_a_closed_form():
    q = np.arange(0.0, 52, 0.5)
    assert_allclose(sf(2, *q), special.erfc(q / 2), rtol=1e-12)


def test_the_far_tail_is_not_clipped():
    assert_allclose([*sf(3, 8), *sf(2, 12)], [4.62e-8, 2.152e-17], rtol=1e-3)


def test_the_ends():
    assert_array_equal(sf(5, -1, 0, 56, np.inf, np.nan), [1, 1, 0, 0, np.nan])


@pytest.mark.parametrize("k", [2, 7, 5000])
@pytest.mark.parametrize("alpha", [0.999, 0.05, 1e-200])
def test_isf_inverts_sf(k, alpha):
    assert_allclose(sf(k, NormalRange(k).isf(alpha)), alpha, rtol=1e-11)


def test_reference_table(shared):
    rows = json.loads((shared / "cases" / "studentized_range.json").read_text())
    found = [sf(row["k"], row["q"])[0] for row in rows]
    assert len(rows) > 50
    assert_allclose(found, [row["sf"] for row in rows], rtol=1e-10)
