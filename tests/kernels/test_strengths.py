import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy import special

from beam.stats._bradley_terry import fit_wins


def twin(wins):
    """The groups by Warshall's method, and the strengths by Newton's with a dense solve."""
    reach = (wins > 0) | np.eye(len(wins), dtype=bool)
    for via in range(len(wins)):
        reach |= np.outer(reach[:, via], reach[via])
    bound = reach & reach.T
    wins, strength = wins * bound, np.zeros(len(wins))
    for _ in range(200):
        p = special.expit(np.subtract.outer(strength, strength))
        weights = (wins + wins.T) * p * p.T
        hessian = np.diag(weights.sum(axis=1)) - weights + bound
        step = np.linalg.solve(hessian, (wins * p.T - wins.T * p).sum(axis=1))
        strength += step / max(1, np.ptp(step) / 2)
        if abs(step).max() < 1e-12:
            break
    return np.where(bound, p, (1 + reach - 1.0 * reach.T) / 2), bound, ~(reach | reach.T), strength


def random_wins(k, density, spread, seed):
    rng = np.random.default_rng(seed)
    strength = spread * rng.normal(size=k)
    chance = special.expit(np.subtract.outer(strength, strength))
    return rng.binomial(6 * (rng.random((k, k)) < density), chance) / 2 * ~np.eye(k, dtype=bool)


@given(
    st.sampled_from([2, 3, 7, 16, 17, 40, 64, 65, 70]),
    st.sampled_from([0, 0.03, 0.1, 0.5, 1]),
    st.sampled_from([0, 1, 8]),
    st.integers(0, 1000),
)
def test_fit(k, density, spread, seed):
    wins = random_wins(k, density, spread, seed)
    beats, bound, unordered, strength = twin(wins)
    for start in (None, np.random.default_rng(seed).normal(size=k) * 3):
        fit = fit_wins(wins[None], start)
        assert_array_equal(fit.bound[0], bound)
        assert_array_equal(fit.open[0], unordered)
        assert_allclose(fit.beats[0], beats, atol=1e-11)
        assert_allclose(fit.strength[0], strength, atol=1e-10)


@pytest.mark.parametrize(("k", "odds"), [(5, 3), (150, 3), (150, 1e6), (2, 1e9)])
def test_a_chain_has_the_odds_of_its_links(k, odds, vector):
    """Conjugate gradients stall on the long ones, and exp(strength) overflows on the third."""
    links = odds * np.linspace(1, 2, k - 1)
    fit = fit_wins((np.diag(links, 1) + np.eye(k, k, -1))[None])
    assert_allclose(-np.diff(fit.strength[0]), np.log(links), rtol=1e-11)
    leads = np.subtract.outer(fit.strength[0], fit.strength[0])
    assert_allclose(fit.beats[0], special.expit(leads), rtol=1e-10, atol=1e-250)


def test_no_bit_depends_on_the_stack_the_threads_or_the_kernels(monkeypatch):
    stack = np.array([random_wins(70, share, 2, 0) for share in np.linspace(0.02, 1, 25)])
    together = fit_wins(stack, n_threads=3)
    monkeypatch.setenv("BEAM_PORTABLE", "1")
    for d, wins in enumerate(stack):
        for alone, part in zip(fit_wins(wins[None]), together, strict=True):
            assert_array_equal(alone[0], part[d])
