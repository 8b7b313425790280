"""The sampler against SciPy's distributions, rejection sampling and its own prior."""

import numpy as np
import pytest
from scipy import stats as sps

from beam._ext.posterior import variates
from beam.stats._blocks import read_blocks
from beam.stats._posterior import sample, split_r_hat, start_chain

INF, GAP = np.inf, np.nan


def prior_tables(k, n, count, rng):
    """Draw by tool by dataset: latent values from the prior, of which the lowest is best."""
    root = rng.normal(size=(count, k, 2 * k + 2)) / np.sqrt(k + 1)
    sigma = np.linalg.inv(root @ root.transpose(0, 2, 1))
    noise = np.linalg.cholesky(sigma) @ rng.normal(size=(count, k, n))
    return rng.normal(0, 2, (count, k, 1)) + noise / np.sqrt(rng.gamma(2, 1 / 2, (count, 1, n)))


def rejection_draws(scores, count, rng):
    """The mean ranks of those draws from the prior that order the observed cells as `scores` do."""
    latent = prior_tables(*scores.shape, count, rng)
    i, j, d = np.nonzero(scores[:, None] > scores)
    kept = latent[(latent[:, i, d] < latent[:, j, d]).all(axis=1)]
    return sps.rankdata(kept, axis=1).mean(axis=2)


@pytest.mark.parametrize(
    ("low", "high", "shape"),
    [
        (-INF, INF, 1),
        (-0.3, 0.4, 2.5),
        (-1.7, 1.2, 3),
        (-0.1, INF, 22),
        (-INF, -0.5, 90),
        (0.5, 2.5, 1.5),
        (9, 9.05, 4),
        (-40, -30, 1000),
    ],
)
def test_variates_have_their_distributions(low, high, shape):
    truncated, gammas = np.empty((2, 20_000))
    variates(np.random.SFC64(0), truncated, low, high, gammas, shape)
    assert sps.kstest(truncated, sps.truncnorm(low, high).cdf).pvalue > 0.001
    assert sps.kstest(gammas, sps.gamma(shape).cdf).pvalue > 0.001


def ranks_of(scores, latent):
    """The NumPy twin of the ranking of one completed dataset."""
    keys = latent.copy()
    for value in np.unique(scores[~np.isnan(scores)]):
        tie = latent[scores == value]
        keys[(latent >= tie.min()) & (latent <= (INF if value == -INF else tie.max()))] = tie.min()
    return sps.rankdata(keys)


def test_each_sweep_keeps_the_observed_order_and_is_ranked_as_the_twin_ranks_it():
    scores = np.random.default_rng(0).choice([-INF, 1, 2, 3, 4, GAP, GAP], size=(7, 12))
    scores[:, 0], scores[1:, 1] = GAP, GAP
    chain, totals = start_chain(read_blocks(scores), [0]), np.zeros((30, 7), np.int64)
    seen = []
    for sweep in range(30):
        chain.run(totals, sweep, sweep + 1)
        latent = np.asarray(chain.latent).T
        assert (latent[:, None] < latent)[scores[:, None] > scores].all()
        seen.append(
            np.transpose([ranks_of(*pair) for pair in zip(scores.T, latent.T, strict=True)])
        )
    np.testing.assert_array_equal(totals, 2 * np.sum(seen, axis=2))
    np.testing.assert_array_equal(np.asarray(chain.rank_squares).T, np.square(seen).sum(axis=0))


def test_the_chain_agrees_with_rejection_sampling():
    scores = np.array([[3, GAP, 2], [2, 2, GAP], [1, 1, 1]])
    exact = rejection_draws(scores, 150_000, np.random.default_rng(0))
    drawn = sample(read_blocks(scores), 40_000, 0).pooled / 6
    assert len(exact) > 5000
    outcomes = np.unique(exact, axis=0)
    assert len(outcomes) > 5
    for outcome in outcomes:
        p, q = (np.isclose(x, outcome).all(axis=1).mean() for x in (exact, drawn))
        assert abs(p - q) < 4.5 * np.sqrt(p * (1 - p) / len(exact))


def test_without_data_the_chain_draws_from_the_prior():
    blocks = read_blocks(np.full((3, 4), GAP))
    chain, totals = start_chain(blocks, [1]), np.zeros((1, 3), np.int64)
    drawn = []
    for _ in range(2000):
        chain.run(totals, -20, 0)
        drawn.append(np.array(chain.latent).T)
    drawn, exact = np.array(drawn), prior_tables(3, 4, 20_000, np.random.default_rng(0))
    for look in (lambda z: z[:, 0, 0], lambda z: z[:, 1, 0] - z[:, 1, 1]):
        assert sps.ks_2samp(look(drawn), look(exact)).pvalue > 0.001


def test_r_hat_by_hand():
    # The halves have the means 1, 1, 5 and 5, and each has the variance 2.
    totals = np.array([[0, 2, 0, 2], [4, 6, 4, 6]])[:, :, None] * [1, 0]
    np.testing.assert_allclose(split_r_hat(totals), [np.sqrt((1 + 16 / 3) / 2), 1])
