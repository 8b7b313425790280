"""Effect sizes, one-sided tests, Pratt's rule, and the notes of the pairwise tests."""

import numpy as np
import pytest
from hypothesis import given
from numpy.testing import assert_allclose, assert_array_equal

from beam import stats
from beam._core.errors import find_note
from beam._ext import paired
from beam.stats._exact_rank_sums import _tail_by_fourier
from tests.support.arrays import noisy, tables

SIDED = [stats.wilcoxon, stats.sign_test, stats.dunn, stats.conover, stats.exact_rank_sums]


def against_zero(d, **options):
    return stats.wilcoxon([d, np.zeros(len(d))], **options)


@pytest.mark.parametrize(("rule", "v", "p"), [("wilcox", 33, 0.0390625), ("pratt", 57, 0.0703125)])
def test_the_two_rules_for_zeros(rule, v, p):
    result = against_zero([0, 0, 0, 0, -1, -2, 3, 4, 5, 6, 7, 8], zero_method=rule)
    assert (result.statistic[0, 1], result.p_value[0, 1]) == (v, p)


@pytest.mark.parametrize("higher", [True, False])
def test_positive_means_the_higher_score_whichever_is_better(higher):
    row = against_zero([1, 2, 3, 4, 5, 6, -0.5], higher_is_better=higher).to_frame().iloc[0]
    assert (row.estimate, row.lower, row.upper, row.effect_size) == (3, 0.75, 5, 26 / 28)


@pytest.mark.parametrize("n", [5, 6, 20, 49, 50, 200])
@pytest.mark.parametrize("alternative", ["two-sided", "greater"])
def test_the_interval_holds_just_the_shifts_that_are_not_rejected(n, alternative):
    d = np.random.default_rng(n).normal(size=n)
    lower = against_zero(d, alternative=alternative).lower[0, 1]
    if n == 5 and alternative == "two-sided":
        assert lower == -np.inf
        return
    for shift, rejected in ((lower - 1e-8, True), (lower + 1e-8, False)):
        assert against_zero(d - shift, alternative=alternative).significant[0, 1] == rejected


def test_failures_make_an_estimate_infinite_only_if_they_are_many():
    few, many = (against_zero([*range(1, 21 - n), *[np.inf] * n]) for n in (2, 10))
    assert (few.estimate[0, 1], many.estimate[0, 1]) == (10.5, np.inf)
    assert np.isfinite([few.upper[0, 1], many.lower[0, 1]]).all()


def test_the_estimate_of_a_million_differences():
    d = np.arange(1.0, 1_000_001)
    assert against_zero(d).estimate[0, 1] == 500_000.5


@given(tables())
def test_effects_are_mirrored_and_ordered(scores):
    result, flipped = stats.sign_test(scores), stats.sign_test(scores[::-1])
    assert_array_equal(result.estimate, -result.estimate.T)
    assert_array_equal(result.lower, flipped.lower[::-1, ::-1])
    assert not (result.lower > result.estimate).any()
    assert not (abs(result.effect_size) > 1).any()


@pytest.mark.parametrize("test", SIDED)
@pytest.mark.parametrize("higher", [True, False])
def test_one_sided_tests_are_about_scores_and_try_both_orders(test, higher):
    scores = noisy(3, 30, decimals=9) + np.array([[0], [0.5], [2]])
    options = {"higher_is_better": higher, "adjust": "bonferroni"}
    both, greater, less = (
        test(scores, alternative=x, **options) for x in ("two-sided", "greater", "less")
    )
    assert len(greater.to_frame()) == 6
    assert_allclose(greater.p_unadjusted, less.p_unadjusted.T)
    assert_allclose(greater.p_value[2, :2], both.p_value[2, :2])
    assert greater.p_unadjusted[0, 2] > 0.99
    assert_array_equal(greater.better, both.better)
    assert greater.better[(2, 0) if higher else (0, 2)]


def test_significant_wins():
    scores = [[0, 1] * 20, [1, 0] * 20, [2] * 40, [3] * 40]
    assert stats.wilcoxon(scores).significant_wins.tolist() == [0, 0, 2, 3]


@pytest.mark.parametrize(
    "sizes", [[2] * 301, [2] * 200 + [3], [20] * 150, [2, 7, 40] * 40, [300, 5] * 3]
)
def test_the_two_ways_to_the_tail_of_rank_sums_agree(sizes):
    cdf = paired.rank_difference_cdf(np.sort(sizes).astype(np.int64))[::-1]
    bounds = np.unique([0, 1, 2, *np.linspace(0, len(cdf) - 1, 25).astype(int), len(cdf) - 2])
    found = [_tail_by_fourier(*np.unique(sizes, return_counts=True), int(x)) for x in bounds]
    assert_allclose(found, cdf[bounds], rtol=1e-10, atol=1e-295)


@pytest.mark.parametrize(
    ("test", "code"),
    [
        (stats.conover, "conover_is_liberal"),
        (stats.exact_rank_sums, "rank_sums_assume_exchangeable"),
    ],
)
def test_liberal_tests_say_so_unless_there_are_two_tools(test, code):
    assert find_note(test(noisy(3, 20)).warnings, code).methods
    assert not find_note(test(noisy(2, 20)).warnings, code)
