"""The R scripts of the effect sizes, the further tests and `bayes`."""

import numpy as np
import pytest

import beam
from beam import stats
from tests.stats.test_max_t import drawn
from tests.support.runs import loaded, random_runs


def agrees(result, *quantities):
    table = beam.r.cross_check(result)
    assert table[~table["agrees"]].to_dict("records") == []
    assert all(table["quantity"].str.contains(name, regex=False).any() for name in quantities)


def table(rng, gaps):
    k, n = rng.integers(2, 6), rng.choice([5, 12, 60])
    scores = (rng.normal(size=(k, n)) + rng.normal(size=(k, 1)) / 2).round(rng.choice([0, 1, 6]))
    scores[1:, 2:][rng.random((k - 1, n - 2)) < gaps] = np.nan
    return scores


def picker(rng):
    return lambda *choices: choices[rng.integers(len(choices))]


@pytest.mark.parametrize("seed", range(30))
def test_compare(r, seed):
    pick = picker(rng := np.random.default_rng(seed))
    missing = pick("available", "worst")
    by_rank = ("dunn", "conover") if missing == "worst" else ()
    result = beam.compare(
        pick(np.exp(table(rng, 0.2)), np.exp(table(rng, 0)), loaded(random_runs(seed, n=8))),
        higher_is_better=pick(True, False),
        missing=missing,
        posthoc=pick("wilcoxon", "wilcoxon", "sign", "exact_rank_sums", *by_rank),
        alternative=pick("two-sided", "greater", "less"),
        zero_method=pick("wilcox", "pratt"),
        adjust=pick("by", "holm"),
        control=pick(None, 1),
        method=pick("chi2", "sign_flip"),
        scale=pick(None, "log"),
    )
    agrees(result, "estimate", "lower", "rank-biserial")


@pytest.mark.parametrize("seed", range(5))
def test_single_tests(r, seed):
    pick = picker(rng := np.random.default_rng(seed))
    whole, gapped = table(rng, 0), table(rng, 0.2)
    alternative = pick("two-sided", "greater", "less")
    agrees(stats.quade(whole), "Quade's F", "p-value")
    agrees(stats.page(whole, method="normal", alternative=alternative), "Page's L", "p-value")
    agrees(stats.sign_flip(gapped), "sign-flip")
    agrees(stats.kendall(*gapped[:2], alternative=alternative), "tau")
    agrees(stats.kendall_matrix(gapped.T), "tau")
    agrees(stats.spearman(*rng.normal(size=(2, 20)), alternative=alternative), "interval")
    scores = np.where(rng.random((4, 30)) < 0.2, np.nan, rng.normal(size=(4, 30)).round())
    fit = stats.bradley_terry(scores, reference=pick(None, 2), robust=seed % 2 == 0)
    agrees(fit, "strength", "standard error")


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("test", ["signed_rank", "sign", "correlated_t"])
def test_bayes(r, test, seed):
    pick = picker(rng := np.random.default_rng(seed))
    runs = random_runs(seed, n=1, r=10) if test == "correlated_t" else random_runs(seed, n=8)
    scores = loaded(runs) if seed % 2 else table(rng, 0.2)
    result = beam.bayes(scores, test=test, rope=pick(0, 0.5, 1), higher_is_better=seed < 2)
    agrees(result, "P(A is better)", "P(equivalent)")


@pytest.mark.parametrize("seed", range(80))
def test_the_max_t_test(r, seed):
    scores, options = drawn(seed, 40 if seed % 5 == 0 else 11, binary=seed % 4 == 0)
    found = beam.r.cross_check(stats.max_t(scores, **options))
    assert "max-T statistic" in set(found["quantity"])
    assert found["agrees"].all(), found[~found["agrees"]]
