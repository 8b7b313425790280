import math

import numpy as np
import pandas as pd
import pytest

from beam import BeamWarning, mcda
from tests.mcda.tables import HIGHER, LOWER, assert_close

FUNCTIONS = {
    "entropy": mcda.entropy_weights,
    "std": mcda.standard_deviation_weights,
    "critic": mcda.critic_weights,
    "merec": mcda.merec_weights,
}
MATRIX = np.random.default_rng(1).uniform(0.1, 1, (6, 3))
CYCLE = [[1, 9, 1 / 9], [1 / 9, 1, 9], [9, 1 / 9, 1]]


@pytest.mark.parametrize("name", FUNCTIONS)
def test_a_constant_metric_gets_0_and_changes_no_other_weight(name):
    weights = FUNCTIONS[name](np.c_[MATRIX, np.full(6, 0.5)])
    assert_close(weights, [*FUNCTIONS[name](MATRIX), 0])


@pytest.mark.parametrize("name", FUNCTIONS)
def test_equal_weights_and_a_warning_when_nothing_varies(name):
    with pytest.warns(BeamWarning, match="no metric varies. Equal weights"):
        assert_close(FUNCTIONS[name](np.full((3, 4), 0.5)), mcda.equal_weights(4))


@pytest.mark.parametrize("name", FUNCTIONS)
def test_the_pipeline_weights_the_oriented_matrix(name):
    result = mcda.run(MATRIX, [HIGHER, LOWER, HIGHER], name)
    assert_close(result.weights, FUNCTIONS[name](result.normalized + (name == "merec")))


@pytest.mark.parametrize("name", ["entropy", "merec"])
def test_units_do_not_matter_even_at_the_ends_of_the_float_range(name):
    assert_close(FUNCTIONS[name](MATRIX * [1e308, 1, 1e-300]), FUNCTIONS[name](MATRIX))


def test_entropy_takes_0_log_0_as_0():
    half = 1 - math.log(2) / math.log(3)
    weights = mcda.entropy_weights([[0, 0, 0], [0, 1, 0], [1, 1, 0]])
    assert_close(weights, np.array([1, half, 0]) / (1 + half))


def test_entropy_keeps_its_digits_for_nearly_equal_shares():
    # To first order the weight grows with the square of the difference.
    assert_close(mcda.entropy_weights([[1, 1], [1 + 1e-8, 1 + 2e-8]]), [0.2, 0.8], atol=1e-7)


def test_critic_with_metrics_that_agree_perfectly():
    with pytest.warns(BeamWarning, match="agree perfectly"):
        assert_close(mcda.critic_weights(np.c_[MATRIX[:, 0], MATRIX[:, 0] / 3]), [0.5, 0.5])


@pytest.mark.parametrize(
    "weights", [[6, 2, 0], {"c": 0, "B": 1, "a": 3}, pd.Series({"b": 1e307, "c": 0, "a": 3e307})]
)
def test_given_weights_by_position_or_name(weights):
    result = mcda.run(MATRIX, HIGHER, weights, metric_ids=["a", "b", "c"])
    assert_close(result.weights, [0.75, 0.25, 0])
    assert result.weighting == "given"


def test_ahp_recovers_consistent_weights():
    truth = np.array([0.4, 0.3, 0.2, 0.1])
    weights, ratio = mcda.ahp_weights(truth[:, None] / truth)
    assert_close([*weights, ratio], [*truth, 0])


def test_ahp_reads_a_rounded_reciprocal_as_exact():
    assert_close(mcda.ahp_weights([[1, 3], [0.33, 1]]).weights, [0.75, 0.25])


def test_ahp_has_no_ratio_beyond_its_table():
    with pytest.warns(BeamWarning, match="undefined above 15"):
        assert math.isnan(mcda.ahp_weights(np.ones((16, 16))).consistency_ratio)


def test_ahp_matches_a_frame_by_name():
    comparisons = pd.DataFrame([[1, 3], [1 / 3, 1]], ["b", "a"], ["b", "a"])
    result = mcda.run(MATRIX[:, :2], HIGHER, "ahp", comparisons=comparisons, metric_ids=["a", "b"])
    assert_close(result.weights, [0.25, 0.75])


def test_inconsistent_judgements_are_a_warning_of_every_result():
    tensor = np.stack([MATRIX, MATRIX**2], axis=1)
    results = [
        mcda.run(MATRIX, HIGHER, "ahp", comparisons=CYCLE),
        mcda.run(MATRIX, HIGHER, mcda.ahp_weights(CYCLE)),
        mcda.leave_one_metric_out(MATRIX, HIGHER, "ahp", comparisons=CYCLE),
        mcda.leave_one_dataset_out(tensor, HIGHER, weights="ahp", comparisons=CYCLE),
    ]
    # The principal eigenvalue of a circulant matrix is its row sum.
    ratio = (1 + 9 + 1 / 9 - 3) / 2 / 0.58
    for result in results:
        assert len(result.warnings) == 1
        assert f"consistency ratio is {ratio:.3f}" in result.warnings[0]
