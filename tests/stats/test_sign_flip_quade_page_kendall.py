"""The sign-flip, Quade, Page and Kendall tests, and Spearman's interval. R checks their values."""

import itertools
import math

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy.stats import page_trend_test, rankdata

import beam
from beam import stats
from tests.support.arrays import noisy


def test_sampled_sign_flips_estimate_the_exact_p_value():
    scores = noisy(4, 14) + np.array([[0], [0], [0.3], [0.8]])
    exact, sampled = stats.sign_flip(scores), stats.sign_flip(scores, n_resamples=8000)
    assert (exact.method, sampled.method) == ("exact", "permutation")
    assert abs(exact.p_value - sampled.p_value) < 4 * sampled.standard_error


def test_sign_flips_of_two_tools_are_the_sign_test():
    scores = noisy(2, 13)
    assert stats.sign_flip(scores).p_value == pytest.approx(stats.sign_test(scores).p_value[0, 1])


def test_sign_flips_do_not_depend_on_the_order_or_the_direction():
    table = pd.DataFrame(noisy(5, 70), list("abcde"), [f"d{i}" for i in range(70)])
    other = stats.sign_flip(table.iloc[::-1, ::-1], higher_is_better=False)
    assert stats.sign_flip(table).p_value == other.p_value


def test_two_families_mislead_friedman_but_not_sign_flips():
    first_family_wins = np.arange(40) < 25
    scores = np.repeat([first_family_wins, ~first_family_wins], 10, axis=0) + noisy(20, 40) / 100
    result = beam.compare(scores, higher_is_better=True)
    assert result.p_value < 0.05 < stats.sign_flip(scores).p_value
    assert not result.significant_wins.any()
    chosen = beam.compare(scores, higher_is_better=True, method="sign_flip")
    assert chosen.p_value > 0.05
    assert "reversing the ranks of whole datasets" in beam.methods_text(chosen)


def test_quade_ties_ranges_that_differ_by_rounding():
    whole = np.random.default_rng(0).integers(1, 9, (4, 30))
    assert stats.quade(whole / 10).statistic == pytest.approx(stats.quade(whole).statistic, 1e-13)


@pytest.mark.parametrize("alternative", ["greater", "less", "two-sided"])
def test_page_is_exact_with_ties(alternative):
    scores = np.array([[1, 1, 2], [1, 3, 1], [2, 2, 3], [4, 3, 3]])
    shares = [
        [np.arange(1, 5) @ order for order in itertools.permutations(rankdata(column))]
        for column in scores.T
    ]
    excess = np.array(list(map(sum, itertools.product(*shares)))) - 75
    toward = {"greater": excess, "less": -excess, "two-sided": abs(excess)}[alternative]
    result = stats.page(scores, alternative=alternative)
    assert_allclose(
        [result.statistic, result.p_value], [75 + excess[0], np.mean(toward >= toward[0])]
    )


def test_page_takes_the_order_by_name():
    table = pd.DataFrame(noisy(4, 30, decimals=9), list("badc"))
    expected = page_trend_test(table.sort_index().T, method="asymptotic")
    result = stats.page(table, order=list("abcd"), method="normal")
    assert_allclose([result.statistic, result.p_value], [expected.statistic, expected.pvalue])
    with pytest.raises(beam.BeamError, match="each of the tools once"):
        stats.page(table, order=list("abc"))


def test_kendall_keeps_its_accuracy_in_the_far_tail():
    result = stats.kendall(range(49), range(49))
    assert result.p_value == pytest.approx(2 / math.factorial(49), 1e-12)


@pytest.mark.parametrize("x", [[], [1], [1, 1, 1], [1, None, None]])
def test_an_undefined_tau_has_a_reason(x):
    result = stats.kendall(x, range(len(x)))
    assert np.isnan([result.tau, result.p_value]).all()
    assert "undefined" in result.warnings[0]


def test_spearmans_interval_covers_a_strong_correlation():
    rng, truth = np.random.default_rng(0), 6 / np.pi * np.arcsin(0.9 / 2)
    samples = rng.multivariate_normal([0, 0], [[1, 0.9], [0.9, 1]], (500, 40))
    results = [stats.spearman(*sample.T) for sample in samples]
    assert 0.93 <= np.mean([each.lower <= truth <= each.upper for each in results]) <= 0.98


@pytest.mark.parametrize(
    "make",
    [
        lambda: stats.spearman(range(13), range(13)),
        lambda: stats.spearman([0, 1] * 100, [0, 1] * 100),
        lambda: stats.quade(np.tile([[1], [2], [3]], 12)),
        lambda: beam.compare(np.tile([[1], [2], [3]], 12), higher_is_better=True, method="f"),
    ],
)
def test_a_p_value_that_is_an_artefact_is_not_quoted(make):
    result = make()
    assert "no usable p-value" in beam.methods_text(result)
    assert "10⁻³⁰⁰" not in beam.methods_text(result)
    assert "1e-300" not in repr(result)


def test_conover_on_unanimous_datasets_finds_nothing():
    text = beam.methods_text(stats.conover([[1, 1], [2, 2], [3, 3]]))
    assert "differed" not in text
    assert "no residual variance" in text


def test_the_name_of_a_tool_decides_no_sentence():
    scores = np.vstack([noisy(3, 30, decimals=9), np.full(30, np.nan)])
    result = stats.skillings_mack(scores, tool_names=["A", "B", "C", "doubtful"])
    assert "doubtful" in result.warnings[0]
    assert "so few observations" not in beam.methods_text(result)


def test_the_tools_that_could_be_first_are_named_best_first():
    sets = stats.rank_intervals(noisy(15, 4), n_resamples=200)
    assert f"Could be first: {sets.tool_names[sets.mean_ranks.argmin()]}," in str(sets)


def test_critical_difference_advises_no_option():
    report = beam.mcda.critical_difference([[1, 1, 1, 2, 1], [2, 3, 2, 1, 2], [3, 2, 3, 3, 3]])
    assert "call beam.stats.friedman with" in report.warnings[0]
    assert report.cliques == ((2, 1), (1, 0))
