"""Robustness, and several benchmarks, in live R."""

import pytest

import beam
from r_validation.test_bridge import agrees
from tests.analysis.test_benchmarks import benchmarks
from tests.analysis.test_robustness import runs

pytestmark = pytest.mark.filterwarnings("ignore::beam.BeamWarning")


def test_shares_and_influence_agree(r):
    agrees([beam.robustness(runs(0), "auc", dataset_groups="kind"), beam.robustness(runs(1))])


@pytest.mark.parametrize("seed", range(2))
def test_the_variances_equal_lme4s_and_the_reversals_fishers(r, seed):
    table, groups = benchmarks(seed, 2)
    result = beam.heterogeneity(table, higher_is_better=True, feature=groups, n_resamples=99)
    assert result.feature.variance
    assert len(result.feature.conflicts.reversals)
    agrees(result)
