import math

import mpmath
import numpy as np
import pytest
from hypothesis import given

import beam
from beam import stats
from beam.stats._friedman import f_tail
from tests.support.arrays import tables
from tests.support.examples import ABC, GAPPED, T


def test_worked_example():
    chi2, f = stats.friedman(T), stats.friedman(T, method="f")
    assert (chi2.statistic, chi2.df, chi2.kendall_w) == (6.4, 2, 0.64)
    assert (f.statistic, f.df) == (pytest.approx(7.1111, abs=5e-5), (2, 8))
    assert [chi2.p_value, f.p_value] == pytest.approx([0.040762, 0.016796], abs=5e-7)
    assert "chi-squared = 6.4, df = 2, p-value = 0.04076" in repr(chi2)


def test_direction():
    lower = stats.friedman(T, higher_is_better=False, tool_names=ABC)
    higher = stats.friedman(T, tool_names=ABC)
    assert lower.mean_ranks.tolist() == higher.mean_ranks.tolist()[::-1] == [1.2, 2.0, 2.8]
    assert repr(lower).index("\nA ") < repr(lower).index("\nC ")
    assert repr(higher).index("\nC ") < repr(higher).index("\nA ")


def test_gaps_are_refused_by_name():
    with pytest.raises(beam.IncompleteMatrixError, match="A lacks dataset_3.*skillings_mack"):
        stats.friedman(GAPPED, tool_names=ABC)


@pytest.mark.parametrize("method", ["chi2", "f", "exact", "permutation"])
def test_no_difference_at_all(method):
    result = stats.friedman([[1, 2, 3], [2, 3, 1], [3, 1, 2]], method=method)
    assert (result.statistic, result.p_value) == (0, pytest.approx(1, abs=1e-15))


@pytest.mark.parametrize("method", ["chi2", "f", "exact", "permutation"])
def test_all_tied(method):
    with pytest.warns(beam.BeamWarning, match="undefined"):
        result = stats.friedman(np.ones((3, 5)), method=method)
    assert np.isnan([result.statistic, result.p_value, result.kendall_w]).all()
    assert stats.friedman(np.ones((3, 5)), method=method, tie_correction=False).p_value == 1


def test_unanimous_datasets():
    scores = np.tile([[1], [2], [3]], 12)
    with pytest.warns(beam.BeamWarning, match="unanimous"):
        result = stats.friedman(scores, method="f")
    assert (result.statistic, result.p_value, result.kendall_w) == (math.inf, 0, 1)
    assert stats.friedman(scores, method="exact").p_value == pytest.approx(
        6.0**-11, rel=1e-12, abs=0
    )


@pytest.mark.parametrize(
    ("f", "df1", "df2"),
    [
        (33.8, 62, 2232),
        (43.6, 46, 2346),
        (104, 69, 621),
        (80.4, 19, 18981),
        (1e240, 1, 2),
        (1e60, 3, 9),
        (3000, 1, 999),
        (1200, 2, 500),
        (1.95, 4999, 49990),
    ],
)
def test_the_far_tail_of_f(f, df1, df2):
    with mpmath.workdps(30):
        x = mpmath.mpf(df2) / (df2 + df1 * mpmath.mpf(f))
        a, b = mpmath.mpf(df2) / 2, mpmath.mpf(df1) / 2
        series = mpmath.hyp2f1(a + b, 1, a + 1, x, maxterms=10**6)
        expected = float(x**a * (1 - x) ** b / (a * mpmath.beta(a, b)) * series)
    assert 0 < expected < 1e-150
    assert f_tail(f, df1, df2) == pytest.approx(expected, rel=1e-10, abs=0)


@given(tables(gaps=[0]))
def test_skillings_mack_reduces_to_it(scores):
    for ties in (False, True):
        ours = stats.friedman(scores, tie_correction=ties).statistic
        theirs = stats.skillings_mack(scores, tie_correction=ties).statistic
        assert ours == pytest.approx(theirs, rel=1e-12, nan_ok=True)


def test_five_million_scores():
    n = 1_250_000
    scores = np.tile([[1.0], [2], [3], [4]], n)
    scores[:, : n // 4] *= -1
    assert stats.friedman(scores).kendall_w == 0.25
    assert stats.skillings_mack(scores).statistic == pytest.approx(0.25 * 3 * n, rel=1e-14)
    assert stats.friedman(np.tile(np.arange(100_000.0)[:, None], 50)).kendall_w == 1
