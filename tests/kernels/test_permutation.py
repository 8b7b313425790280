"""The twin of a sampler is the distribution that it samples, listed in full."""

import itertools

import numpy as np
import pytest

from beam._ext.cells import vector_supported
from beam._ext.permutation import count_linear, count_packed, count_quadratic
from tests.support import twins
from tests.support.arrays import noisy

DRAWS = 40_000


def assert_sampled(count, p):
    assert abs(count / DRAWS - p) <= 4 * np.sqrt(p * (1 - p) / DRAWS)


@pytest.mark.parametrize("absolute", [False, True])
def test_count_linear(absolute):
    x, y = np.array([-7.0, -3, 0, 1, 4, 5]), np.array([-5.0, -1, -1, 0, 2, 9])
    products = np.array(list(itertools.permutations(y))) @ x
    products = abs(products) if absolute else products
    for seed, threshold in enumerate([*np.unique(products)[::9], products.max(), np.inf]):
        count = count_linear(x, y, absolute, threshold, DRAWS, np.random.SFC64(seed))
        assert_sampled(count, np.mean(products >= threshold))


@pytest.mark.parametrize("n", [2, 13, 40])
def test_one_shuffle_takes_a_value_to_every_place_equally_often(n):
    """Repeated shuffles would hide a bias, so each draw here starts afresh."""
    generator, places = np.random.SFC64(n), np.arange(float(n))
    for start, threshold in itertools.product({0, n // 2, n - 1}, {1, n // 2, n - 1}):
        y, p = (places == start) * 1.0, 1 - threshold / n
        hits = sum(count_linear(places, y, False, threshold, 1, generator) for _ in range(1000))
        assert abs(hits / 1000 - p) <= 4 * np.sqrt(p * (1 - p) / 1000)


@pytest.mark.parametrize("identity", [False, True])
def test_count_quadratic(identity):
    rng = np.random.default_rng(0)
    present = np.array([[1, 1, 0, 1], [1, 0, 1, 1], [1, 1, 0, 0], [1, 1, 1, 0]], bool)
    values, root = rng.integers(-5, 6, (4, 4)) * 1.0, rng.integers(-2, 3, (4, 4)) * 1.0
    form = None if identity else root @ root.T
    sums = twins.all_sums(values, present)
    statistics = ((sums if identity else sums @ form) * sums).sum(axis=1)
    tools = np.nonzero(present.T)[1].astype(np.int64, order="C")
    offsets = np.array([0, 4, 7, 9, 11], np.int64)
    for seed, threshold in enumerate(np.quantile(statistics, [0, 0.2, 0.5, 0.9, 1])):
        count = count_quadratic(
            values.T[present.T], tools, offsets, 4, form, threshold, DRAWS, np.random.SFC64(seed)
        )
        assert_sampled(count, np.mean(statistics >= threshold))


@pytest.mark.skipif(not vector_supported(), reason="this processor has no AVX2")
@pytest.mark.parametrize("k", range(2, 17))
@pytest.mark.parametrize("gaps", [0, 0.3])
def test_count_packed_makes_the_draws_of_count_quadratic(k, gaps):
    rng, table = np.random.default_rng(k), noisy(k, 12, gaps, seed=k)
    present = ~np.isnan(table).T
    ranks, sizes = twins.centred_ranks(table).T[present].astype(np.int32), present.sum(axis=1)
    weights, root = 1 + gaps * rng.random(12), rng.normal(size=(k, k))
    form = root @ root.T if gaps else None
    scores, tools = ranks * np.repeat(weights, sizes), np.nonzero(present)[1].astype(np.int64)
    design = tools, np.append(0, np.cumsum(sizes)).astype(np.int64), k, form
    typical = scores @ scores * (k if gaps else 1)
    for threshold in typical * np.array([0.3, 0.6, 1]):
        expected = count_quadratic(scores, *design, threshold, 3000, np.random.SFC64(0))
        assert 0 < expected <= 3000
        found = count_packed(ranks, weights, *design, threshold, 3000, np.random.SFC64(0))
        assert found == expected
    assert expected < 3000
