"""Published tables, edge cases and real benchmarks, with answers that others computed in R."""

import json

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from beam import stats


@pytest.fixture
def cases(shared):
    def of_kind(kind):
        everything = json.loads((shared / "cases" / "r_cases.json").read_text())
        chosen = [case for case in everything if case["kind"] == kind]
        assert chosen
        for case in chosen:
            inputs = [
                np.array(case["input"][k], float)
                for k in ("scores", "x", "y")
                if k in case["input"]
            ]
            yield inputs, case["expected"]

    return of_kind


def assert_matches(expected, rtol=1e-10, atol=0, **found):
    for name, value in found.items():
        assert_allclose(value, np.array(expected[name], float), rtol, atol, err_msg=name)


def test_spearman_matrix(cases, vector):
    for (x,), expected in cases("spearman_matrix"):
        result = stats.spearman_matrix(x, min_pairwise=0)
        assert_matches(expected, 0, 1e-13, rho=result.rho, n=result.n)


def test_spearman(cases):
    for (x, y), expected in cases("spearman_test"):
        result = stats.spearman(x, y, method="as89")
        assert_matches(expected, atol=1e-13, rho=result.rho, S=result.statistic, n=result.n)
        assert_matches(expected, p=result.p_value)
        if abs(result.rho) != 1:
            assert_matches(expected, p_t=stats.spearman(x, y, method="t").p_value)
        if "p_enumerated" in expected:
            assert_matches(expected, p_enumerated=stats.spearman(x, y).p_value)


def test_friedman(cases, vector):
    for (scores,), expected in cases("friedman"):
        chi2, f, plain_chi2, plain_f = (
            stats.friedman(scores, tie_correction=ties, method=method, higher_is_better=False)
            for ties in (True, False)
            for method in ("chi2", "f")
        )
        assert_matches(expected, statistic=chi2.statistic, df=chi2.df, p=chi2.p_value)
        assert_matches(expected, mean_rank_ascending=chi2.mean_ranks, kendall_w=chi2.kendall_w)
        assert_matches(expected, F=f.statistic, F_p=f.p_value, F_uncorrected=plain_f.statistic)
        assert_matches(expected, statistic_uncorrected=plain_chi2.statistic)


def test_nemenyi(cases):
    for (scores,), expected in cases("nemenyi"):
        result = stats.nemenyi(scores)
        assert_matches(expected, p_accurate=result.p_value)
        assert_matches(expected, critical_difference_accurate=result.critical_difference)


def test_skillings_mack(cases, vector):
    for (scores,), expected in cases("skillings_mack"):
        result = stats.skillings_mack(scores, higher_is_better=False)
        assert_matches(expected, statistic=result.statistic, df=result.df, p=result.p_value)
        assert_matches(expected, components=len(result.components))
        assert_matches(expected, atol=1e-12, adjusted_sums=result.adjusted_rank_sums)


def test_duo2018(shared):
    long = pd.read_csv(shared / "data" / "duo2018.csv").query("metric == 'ari'")
    result = stats.skillings_mack(long.pivot(index="tool", columns="dataset", values="score"))
    assert_allclose([result.statistic, result.df], [42.1787915951, 13], rtol=1e-10)
    assert_allclose(result.p_value, 6.12276452951e-05, rtol=1e-10)


def test_ucr_bakeoff(shared):
    long = pd.read_csv(shared / "data" / "ucr_bakeoff.csv.gz")
    means = long.pivot_table(index="tool", columns="dataset", values="accuracy").round(12)
    block = stats.complete_block(means)
    assert_array_equal([len(block.tools), len(block.datasets), block.optimal], [40, 112, True])
    assert_allclose(stats.skillings_mack(means).statistic, 1827.89955589, rtol=1e-10)
    assert_allclose(
        stats.friedman(means.iloc[:, block.datasets]).statistic, 1842.07218552, rtol=1e-10
    )
