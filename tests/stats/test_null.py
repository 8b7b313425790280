"""Exact and permutation p-values of the omnibus tests."""

import numpy as np
import pytest
from hypothesis import assume, given
from scipy import special

import beam
from beam import stats
from tests.support import twins
from tests.support.arrays import noisy, tables


def enumerated_p(scores, tie_correction):
    """From every arrangement, whose sums also give the tie-corrected covariance."""
    present = ~np.isnan(scores)
    weighted = twins.centred_ranks(scores) * np.sqrt(3 / (present.sum(axis=0) + 1))
    sums, shared = twins.all_sums(weighted, present), present @ present.T.astype(float)
    covariance = sums.T @ sums / len(sums) if tie_correction else np.diag(shared.sum(1)) - shared
    statistics = (sums @ np.linalg.pinv(covariance, 1e-10) * sums).sum(axis=1)
    return np.mean(statistics >= statistics[0] - 1e-9)


@pytest.mark.parametrize("ties", [False, True])
@given(scores=tables((2, 3), (2, 6)) | tables((4, 4), (2, 3)) | tables((5, 5), (2, 2)))
def test_exact_equals_enumeration(scores, ties):
    assume(twins.centred_ranks(scores).any())
    expected = pytest.approx(enumerated_p(scores, ties), rel=1e-12)
    assert stats.skillings_mack(scores, method="exact", tie_correction=ties).p_value == expected
    if not np.isnan(scores).any():
        assert stats.friedman(scores, method="exact", tie_correction=ties).p_value == expected


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("ties", [False, True])
@pytest.mark.parametrize(("test", "gaps"), [(stats.friedman, 0), (stats.skillings_mack, 0.3)])
def test_permutation_samples_the_exact_distribution(test, gaps, ties, seed):
    scores = noisy(4, 7, gaps, seed, decimals=0)
    exact = test(scores, method="exact", tie_correction=ties).p_value
    sampled = test(scores, method="permutation", tie_correction=ties, n_resamples=50_000)
    assert abs(sampled.p_value - exact) < 4 * sampled.standard_error
    assert sampled.standard_error == pytest.approx(np.sqrt(exact * (1 - exact) / 50_000), rel=0.2)


def test_a_sampled_p_is_never_zero():
    scores = np.tile([[1], [2], [3]], 40)
    assert stats.friedman(scores, method="permutation", n_resamples=99).p_value == 0.01


def test_the_recorded_seed_replays_the_draws():
    def run(seed):
        return stats.friedman(noisy(4, 5), method="permutation", seed=seed)

    first = run(np.random.default_rng(1))
    assert run(first.seed).p_value == first.p_value != run(0).p_value


@pytest.mark.parametrize("test", [stats.friedman, stats.skillings_mack])
@pytest.mark.parametrize(
    "scores", [noisy(12, 5), noisy(7, 30), noisy(3, 20_000), np.eye(2500, 2)], ids=np.shape
)
def test_exact_refuses_a_large_table(test, scores):
    with pytest.raises(beam.BeamError, match='method="permutation"'):
        test(scores, method="exact")


@pytest.mark.parametrize("test", [stats.friedman, stats.skillings_mack])
def test_a_doubtful_approximation_is_flagged(test):
    assert "doubtful" in test(noisy(4, 5)).warnings[0]
    assert "doubtful" in test(noisy(2, 30)).warnings[0]
    assert test(noisy(4, 5), method="exact").warnings == test(noisy(4, 30)).warnings == ()


@pytest.mark.parametrize("method", ["chi2", "f"])
def test_two_tools_get_that_warning_wherever_the_level_is_off(method):
    for n in range(10, 220):
        wins = np.arange(n // 2, n + 1)
        results = (stats.friedman([np.arange(n) < w, [0.5] * n], method=method) for w in wins)
        fewest, result = next(
            (w, r) for w, r in zip(wins, results, strict=True) if r.p_value <= 0.05
        )
        level = 2 * special.bdtrc(fewest - 1, n, 0.5)
        assert level < 0.06 or "doubtful" in "".join(result.warnings), n
