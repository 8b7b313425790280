import itertools

import numpy as np
import pytest

from beam import BeamError, mcda
from beam.mcda._normalize import Criterion
from tests.mcda.tables import HIGHER, LOWER, METHODS, NAN, OBJECTIVE, TARGET

TENSOR = np.random.default_rng(0).uniform(1, 3, (8, 5, 3))
TENSOR[[0, 3, 5], [1, 2, 4]] = NAN
SCORES = TENSOR[:, 0]
POLARITY = [HIGHER, LOWER, HIGHER]
RULES = ["arithmetic_mean", "geometric_mean", "median"]


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("weights", ["equal", "critic", [1, 2, 4]])
def test_leaving_a_metric_out_equals_running_without_it(method, weights):
    result = mcda.leave_one_metric_out(SCORES, POLARITY, weights, method)
    assert result.base_ranks.tolist() == mcda.run(SCORES, POLARITY, weights, method).ranks.tolist()
    for j in range(3):
        rest = weights if isinstance(weights, str) else np.delete(weights, j)
        rerun = mcda.run(np.delete(SCORES, j, 1), np.delete(POLARITY, j), rest, method)
        assert result.ranks[j].tolist() == rerun.ranks.tolist()


def test_thresholds_stay_with_their_metric():
    def options(q):
        return {"method": "promethee_ii", "method_options": {"preference": "u_shape", "q": q}}

    result = mcda.leave_one_metric_out(SCORES, HIGHER, **options([0.9, 0, 0.5]))
    rerun = mcda.run(SCORES[:, 1:], HIGHER, **options([0, 0.5]))
    assert result.ranks[0].tolist() == rerun.ranks.tolist()


@pytest.mark.parametrize("method", METHODS)
def test_leaving_a_dataset_out_equals_running_without_it(method):
    result = mcda.leave_one_dataset_out(TENSOR, POLARITY, RULES, "entropy", method)
    for b in range(5):
        matrix = mcda.reduce_tensor(np.delete(TENSOR, b, 1), RULES)
        rerun = mcda.run(matrix, POLARITY, "entropy", method)
        assert result.ranks[b].tolist() == rerun.ranks.tolist()


def test_distances_from_a_target_are_taken_before_averaging():
    # The first tool is right on average, and far off on every dataset.
    tensor = np.array([[0, 10, 0, 10], [6, 6, 6, 6]])[:, :, None]
    result = mcda.leave_one_dataset_out(tensor, TARGET, targets=5)
    assert result.base_ranks.tolist() == [2, 1]
    assert result.changes_winner == ()


def test_ranks_are_not_held_to_the_anchors_of_the_scores():
    criterion = Criterion("ari", HIGHER, "baseline_relative", (0, 1), baseline=0.5)
    assert criterion.on_ranks() == Criterion("ari", LOWER)


def test_the_summary_of_the_runs():
    scores = [[1, 1, 0], [0.2, 0.6, 1], [0, 0, 0.1]]
    result = mcda.leave_one_metric_out(scores, HIGHER, metric_ids=["a", "b", "c"])
    assert result.changes_winner == ("a", "b")
    assert (result.best_rank.tolist(), result.worst_rank.tolist()) == ([1, 1, 3], [2, 2, 3])
    assert "holds in 1 of 3 runs with one metric left out (not without a or b)" in str(result)


def test_a_run_that_cannot_be_made_is_named_with_its_reason():
    tensor = np.array([[1, 2, 3], [NAN, 5, NAN]])[:, :, None]
    result = mcda.leave_one_dataset_out(tensor, HIGHER, dataset_ids=["x", "y", "z"])
    assert result.labels == ("x", "z")
    assert "tool_2 lacks every metric" in result.skipped["y"]
    assert "1 of 3 runs could not be made: without the dataset y" in result.warnings[0]


def test_there_must_be_something_to_leave_out():
    with pytest.raises(BeamError, match="at least 2 metrics"):
        mcda.leave_one_metric_out(SCORES[:, :1], HIGHER)
    with pytest.raises(BeamError, match="at least 2 datasets"):
        mcda.leave_one_dataset_out(TENSOR[:, :1], HIGHER)


@pytest.mark.parametrize("policies", [["error"], ["available", "worst", "impute"]])
def test_the_choice_grid_holds_every_combination_that_can_run(policies):
    scores = SCORES.copy()
    if len(policies) > 1:
        scores[2, 1] = NAN
    result = mcda.choice_grid(
        scores, POLARITY, [1, 2, 4], missing=policies[0], normalization="log_min_max"
    )
    expected = {}
    for method, weighting, scaling, missing in itertools.product(
        METHODS, ["given", "equal", *OBJECTIVE], ["as run", "min_max", "rank", "zscore"], policies
    ):
        if missing == "available" and (method != "saw" or weighting in OBJECTIVE):
            assert f"{method} / {weighting} / {scaling} / available" in result.skipped
            continue
        weights = [1, 2, 4] if weighting == "given" else weighting
        strategy = "log_min_max" if scaling == "as run" else scaling
        rerun = mcda.run(scores, POLARITY, weights, method, missing=missing, normalization=strategy)
        label = f"{method} / {weighting} / {scaling} / {missing}".removesuffix(" / error")
        expected[label] = rerun.ranks.tolist()
    assert dict(zip(result.labels, result.ranks.tolist(), strict=True)) == expected
    assert len(expected) + len(result.skipped) == 5 * 6 * 4 * len(policies)
