import statistics

import numpy as np
import pytest

from beam import mcda
from tests.mcda.tables import NAN, assert_close

RULES = {
    "arithmetic_mean": statistics.fmean,
    "geometric_mean": statistics.geometric_mean,
    "median": statistics.median,
}


@pytest.fixture
def tensor():
    rng = np.random.default_rng(0)
    values = rng.lognormal(size=(20, 7, 3))
    values[:, 1:][rng.random((20, 6, 3)) < 0.4] = NAN
    return values


def test_each_metric_follows_its_rule_over_the_available_datasets(tensor):
    expected = [
        [rule(row[~np.isnan(row)]) for row, rule in zip(tool.T, RULES.values(), strict=True)]
        for tool in tensor
    ]
    assert_close(mcda.reduce_tensor(tensor, list(RULES)), expected)


def test_the_order_of_the_datasets_changes_no_bit(tensor):
    forward, backward = (mcda.reduce_tensor(t, list(RULES)) for t in (tensor, tensor[:, ::-1]))
    assert np.array_equal(forward, backward)


@pytest.mark.parametrize("rule", RULES)
@pytest.mark.parametrize("value", [0.1, 0.7, 1.7e308, 5e-324])
def test_equal_scores_keep_their_value(rule, value):
    assert mcda.reduce_tensor(np.full((1, 3, 1), value), rule).item() == value


@pytest.mark.parametrize("rule", RULES)
def test_zero_coverage_is_refused_or_left_as_a_gap(rule):
    tensor = [[[1.0], [1.0]], [[NAN], [NAN]]]
    with pytest.raises(mcda.IncompleteMatrixError, match='B.*ari.*on_zero_coverage="nan"'):
        mcda.reduce_tensor(tensor, rule, ["ari"], tool_names=["A", "B"])
    assert_close(mcda.reduce_tensor(tensor, rule, on_zero_coverage="nan"), [[1], [NAN]])
