import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from beam._core.parallel import use_vector
from beam._ext.dirichlet import DRAWS_PER_GROUP, signed_rank_draws
from beam.stats._bayesian import _cuts


def twin(d, weights, rope):
    """Whole differences make every comparison with the rope exact."""
    with np.errstate(invalid="ignore"):
        sums = np.add.outer(d, d)
    above, below = (np.nan_to_num(np.heaviside(s - 2 * rope, 0.5), nan=0.5) for s in (sums, -sums))
    w = weights / weights.sum(axis=1, keepdims=True)
    below, above = (np.einsum("di,ij,dj->d", w, region, w) for region in (below, above))
    return np.column_stack([below, 1 - below - above, above])


@pytest.mark.parametrize("n", [1, 2, 30])
@pytest.mark.parametrize("rope", [0, 1, 1.5])
@pytest.mark.parametrize("extremes", [(), (np.inf, -np.inf, np.inf), (np.nan, np.nan)])
def test_signed_rank_draws(n, rope, extremes):
    rng, draws = np.random.default_rng(n), 40
    d = np.array([*rng.integers(-4, 6, n), *extremes], float)
    weights = rng.standard_exponential((3, len(d), DRAWS_PER_GROUP), np.float32)
    prior = rng.standard_gamma(0.5, draws, np.float32)
    winners, masses = np.zeros((2, 1, 3)), np.empty((2, draws, 3))
    for i, vector in enumerate((False, use_vector())):
        arguments = *_cuts(d[None], rope), rope == 0, vector
        signed_rank_draws(weights, prior, *arguments, winners[i], masses[i])
    assert_array_equal(*masses)
    known = np.sort(d[~np.isnan(d)])
    by_draw = weights.transpose(0, 2, 1).reshape(-1, len(d))[:draws, : len(known)]
    expected = twin(np.append(known, 0), np.column_stack([by_draw, prior]).astype(float), rope)
    assert_allclose(masses[0], expected, atol=1e-6)
    largest = masses[0] == masses[0].max(axis=1, keepdims=True)
    assert_allclose(winners[0, 0], (largest / largest.sum(axis=1, keepdims=True)).sum(axis=0))
