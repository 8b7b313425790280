"""The max-T test, against its definition and against the tests that it reduces to."""

import itertools

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.stats import binomtest

import beam
from beam import stats
from beam.stats import _max_t

pytestmark = pytest.mark.filterwarnings("ignore::beam.BeamWarning")
ROWS = "4321 4231 3412 4322 4213 4312 2431 4321 4132 4321"
TABLE = np.array([list(row) for row in ROWS.split()], float).T


def drawn(seed, most=11, binary=False):
    rng = np.random.default_rng(seed)
    k, n = rng.integers(2, 7), rng.integers(3, most)
    scores = (rng.normal(size=(k, n)) + rng.normal(0, 1.5, (k, 1))).round(rng.choice([0, 3]))
    scores = (scores > 0) * 1.0 if binary else scores
    scores[:, 1:][rng.random((k, n - 1)) < rng.choice([0, 0.25])] = np.nan
    options = {
        "alpha": rng.choice([0.05, 0.3]),
        "higher_is_better": bool(rng.integers(2)),
        "alternative": rng.choice(["two-sided", "two-sided", "greater", "less"]),
        "control": 0 if rng.random() < 0.3 else None,
        "groups": rng.integers(0, n, n).tolist() if rng.random() < 0.3 else None,
        "weights": rng.uniform(0.2, 3, n) if rng.random() < 0.3 else None,
    }
    return scores, options


def by_definition(scores, pairs, higher_is_better, alternative, groups, weights, **_):
    """The statistics and the p-values, before they are held against the printed order."""
    k, n = scores.shape
    has, w = ~np.isnan(scores), np.ones(n) if weights is None else weights
    lead = np.nan_to_num(np.sign(scores[:, None] - scores)) / (2 if higher_is_better else -2)
    units = np.unique(groups or range(n), return_inverse=True)[1]

    def sums(i, j):
        both, d = has[i] & has[j], np.zeros(n)
        for rival in np.flatnonzero((has & both).any(axis=1)):
            d += w[both].sum() / w[both & has[rival]].sum() * (lead[i, rival] - lead[j, rival])
        return np.where(np.bincount(units, both) > 0, np.bincount(units, d * w * both), np.nan)

    v = np.nanmean([sums(*pair) ** 2 for pair in itertools.combinations(range(k), 2)])
    d = np.nan_to_num([sums(*pair) for pair in zip(*pairs, strict=True)])
    terms = d / np.sqrt((d**2).sum(axis=1, keepdims=True) + (4 * v or 1))
    flipped = terms @ np.array(list(itertools.product([1, -1], repeat=d.shape[1]))).T
    turn = 1 if (alternative == "greater") == higher_is_better else -1
    flipped = abs(flipped) if alternative == "two-sided" else turn * flipped
    return terms.sum(axis=1), (flipped.max(axis=0) >= flipped[:, :1] - 1e-10).mean(axis=1)


def test_the_reference_values():
    result = stats.max_t(TABLE)
    assert (512 * result.p_value[result.pairs]).tolist() == [186, 9, 1, 208, 48, 453]
    assert (round(result.rank_lower[0, 2], 4), result.rank_upper[0, 2]) == (0.3814, 3)
    gapped = TABLE.copy()
    gapped[[2, 3, 1, 2], [0, 1, 3, 5]] = np.nan
    assert (512 * stats.max_t(gapped).p_value[result.pairs]).tolist() == [216, 38, 2, 463, 135, 508]


@pytest.mark.parametrize("seed", range(120))
def test_listed_flips_equal_the_definition(seed):
    scores, options = drawn(seed)
    if _max_t.has_binary_scores(scores):
        scores += 2
    result = stats.max_t(scores, **options)
    statistic, p = by_definition(scores, result.pairs, **options)
    assert_allclose(result.statistic[result.pairs], statistic, atol=1e-10)
    agrees = statistic.round(10) * result.rank_difference[result.pairs] > 0
    assert_allclose(result.p_value[result.pairs][agrees], p[agrees], rtol=1e-12)
    assert (
        not result.significant[result.pairs][~agrees].any() or options["alternative"] != "two-sided"
    )


@pytest.mark.parametrize("seed", range(200))
def test_nothing_contradicts_the_verdicts(seed):
    scores, options = drawn(seed, 60, binary=seed % 3 == 0)
    result = stats.max_t(scores, n_resamples=499, **options)
    lower, upper, lead, k = (
        result.rank_lower,
        result.rank_upper,
        result.rank_difference,
        len(scores),
    )
    tested = ~np.isnan(lower)
    assert_array_equal(lower > 0, result.better)
    assert ((lower <= lead + 1e-12) & (lead - 1e-12 <= upper) & (abs(upper) <= max(k - 1, k / 2)))[
        tested
    ].all()
    place = 1 + (lead < 0).sum(axis=1)
    assert ((result.position_from <= place) & (place <= result.position_to)).all()
    index = result.tool_names.index
    shared = {(index(a), index(b)) for group in result.groups for a in group for b in group}
    assert not result.groups or shared == set(
        map(tuple, np.argwhere(result.p_value > result.alpha))
    )


@pytest.mark.parametrize(("k", "gaps"), [(3, 0), (20, 0), (20, 0.2)])
def test_drawn_flips_estimate_the_listed_ones_on_any_processor(k, gaps, monkeypatch):
    rng = np.random.default_rng(k)
    scores = rng.normal(size=(k, 16)) + np.linspace(0, 2, k)[:, None]
    scores[rng.random(scores.shape) < gaps] = np.nan
    exact, sampled = stats.max_t(scores, n_resamples=2**15), stats.max_t(scores, n_threads=3)
    assert (exact.method, sampled.method) == ("exact", "permutation")
    assert_allclose(sampled.p_value, exact.p_value, atol=0.02)
    monkeypatch.setenv("BEAM_PORTABLE", "1")
    assert_array_equal(stats.max_t(scores, n_threads=1).rank_lower, sampled.rank_lower)


def test_many_datasets_follow_the_normal_range():
    scores = np.random.default_rng(0).normal(size=(5, 700))
    assert stats.max_t(scores).flips.critical_value == pytest.approx(2.728, abs=0.06)


def test_the_order_of_a_labelled_table_changes_nothing():
    rng = np.random.default_rng(1)
    frame = (
        pd.DataFrame(rng.normal(size=(5, 80)), list("ABCDE"))
        .add_prefix("d")
        .mask(rng.random((5, 80)) < 0.1)
    )
    assert_allclose(
        stats.max_t(frame.iloc[::-1, ::-1]).p_value[::-1, ::-1], stats.max_t(frame).p_value
    )


@pytest.mark.parametrize(
    ("wins", "losses", "n"), [(14, 4, 200), (6, 0, 6), (5, 0, 40), (0, 0, 9), (90, 160, 900)]
)
@pytest.mark.parametrize("alternative", ["two-sided", "greater"])
def test_two_tools_with_scores_of_0_or_1_get_mcnemars_test(wins, losses, n, alternative):
    scores = np.repeat([[1, 0, 1], [0, 1, 1]], [wins, losses, n - wins - losses], axis=1)
    result = stats.max_t(scores, alternative=alternative)
    p = binomtest(wins, wins + losses, alternative=alternative).pvalue if wins else 1
    assert (result.title(), result.p_value[0, 1]) == ("McNemar's exact test", pytest.approx(p))
    assert result.estimate[0, 1] == pytest.approx((wins - losses) / n)
    assert (result.lower[0, 1] > 0 or result.upper[0, 1] < 0) == (p <= 0.05)


def test_twins_that_met_different_rivals_are_not_separated():
    scores = np.random.default_rng(0).normal(size=(8, 400)) * np.repeat([0.3, 3], [5, 3])[:, None]
    scores[:2] += 0.6
    scores[[1, 5, 6, 7], :180] = scores[[0, 2, 3, 4], 180:360] = np.nan
    assert not stats.max_t(scores).significant[0, 1]


def test_tools_that_never_met_are_not_ordered():
    scores = np.random.default_rng(2).normal(size=(3, 100)) + np.array([[2], [1], [0]])
    scores[0, :50] = scores[2, 50:] = np.nan
    result = stats.max_t(scores)
    assert np.isnan([result.p_value[0, 2], result.rank_lower[0, 2]]).all()
    assert stats.rank_intervals(scores, n_resamples=200).upper.tolist() == [2, 2, 3]


def test_too_many_patterns_of_gaps_are_refused():
    rng = np.random.default_rng(0)
    scores = np.where(rng.random((1500, 60)) < 0.1, np.nan, rng.random((1500, 60)))
    with pytest.raises(beam.BeamError, match="patterns of gaps is above"):
        stats.max_t(scores)


@pytest.mark.parametrize(
    "options", [{"groups": [1, 2]}, {"weights": [0] * 10}, {"groups": [None] * 10}]
)
def test_bad_groups_and_weights_are_refused(options):
    with pytest.raises(beam.BeamError, match="groups|weights"):
        stats.max_t(TABLE, **options)
