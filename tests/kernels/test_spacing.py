import numpy as np
import pytest
from numpy.testing import assert_allclose

from beam import mcda
from beam._ext.spacing import has_near_ties
from beam.mcda._aggregate import PREFERENCES
from beam.stats._ties import NOISE, merge_noise
from tests.support.arrays import awkward


@pytest.mark.parametrize("preference", ["u_shape", "v_shape", "level", "linear"])
@pytest.mark.parametrize(
    ("q", "p"), [(0, 0.005), (0.1, 0.3), (0.9, 0.906), (0.5, 1e300), (3, 4), (0, 1e-9)]
)
@pytest.mark.parametrize("k", [1, 2, 30, 600])
def test_net_flows_are_the_sums_over_all_pairs(preference, q, p, k):
    names, function = PREFERENCES[preference]
    limits = {name: {"q": q, "p": p}[name] for name in names}
    x = np.random.default_rng(k).random(k)
    for scores in (x, x.round(1), x.round(3), 1 - 2e-9 * x, 1 - 0.007 * x, np.full(k, 0.1)):
        lead = scores[:, None] - scores
        expected = (np.sign(lead) * function(abs(lead), **limits)).sum(axis=1) / max(k - 1, 1)
        found = mcda.promethee_ii(scores[:, None], [1], preference=preference, **limits)
        assert_allclose(found, expected, rtol=0, atol=2e-14)


@pytest.mark.parametrize("n", [1, 2, 200])
def test_has_near_ties(n):
    for values in awkward((n,), gaps=[0]):
        distinct = np.unique(values)
        with np.errstate(over="ignore"):
            expected = (np.diff(distinct) <= NOISE * abs(distinct[1:])).any()
        assert has_near_ties(values, NOISE) == expected


@pytest.mark.parametrize("size", [1, -1, 3e-300, -7e300])
def test_no_noise_that_would_be_merged_is_missed(size):
    pairs = [np.array([size, size * (1 + step * NOISE)]) for step in np.linspace(0.99, 1.01, 21)]
    merged = [pair for pair in pairs if np.ptp(merge_noise(pair)) == 0]
    assert 0 < len(merged) < len(pairs)
    assert all(has_near_ties(pair, NOISE) for pair in merged)
