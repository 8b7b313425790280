"""Items, shares and power in live R."""

import numpy as np
import pytest

import beam
from beam.analysis._stored import restore
from r_validation.test_bridge import agrees
from tests.analysis.test_items import table


@pytest.mark.filterwarnings("ignore::beam.BeamWarning")
@pytest.mark.parametrize("cluster", [None, "passage"])
def test_the_scripts_agree(r, cluster):
    runs = table((45, 35), tries=3).assign(status="ok")
    runs.loc[[5, 400], "status"] = "crash"
    scores = beam.load_scores(runs.drop([30, 31, 32]) if cluster else runs, cluster=cluster)
    results = [
        beam.compare(scores, missing="available", n_resamples=999),
        beam.leaderboard(scores, missing="available", dataset_weights="size"),
        beam.leaderboard(scores, missing="complete", summary="pass_at_k", k=2),
        beam.leaderboard(scores, missing="complete", summary="pass_all_k", k=2),
        beam.leaderboard(scores, missing="available", over="datasets"),
        beam.bayes(scores, missing="available", rope=0.05),
        beam.power(scores, difference=0.05),
    ]
    agrees(results)
    assert np.isfinite(results[-1].needed).all()


def test_standard_errors_and_shares_equal_those_of_sandwich_and_prop_test(r):
    from rpy2 import robjects

    runs = table((60,), "AB")
    a, b = (f"c({', '.join(map(str, x))})" for _, x in runs.groupby("tool")["correct"])
    error, low, high = robjects.r(
        f"c(sqrt(sandwich::vcovCL(lm(I({a} - {b}) ~ 1), 0:59 %/% 5, type = 'HC2')), "
        f"prop.test(sum({a}), 60, correct = FALSE)$conf.int)"
    )
    clustered = beam.power(beam.load_scores(runs, cluster="passage"))
    assert clustered.standard_error.item() == pytest.approx(error, rel=1e-9)
    board = beam.leaderboard(runs)
    assert (board.lower[0], board.upper[0]) == pytest.approx((low, high), rel=1e-9)


@pytest.mark.parametrize("cluster", [None, "passage"])
def test_intervals_within_tasks_agree(r, cluster):
    runs = table((45, 35)).rename(columns={"correct": "dice"})
    runs["dice"] = runs["dice"] / 10 + np.where(runs["task"] == "t0", 0.2, 0.7) + runs["item"] / 500
    agrees(beam.leaderboard(beam.load_scores(runs, cluster=cluster)))


@pytest.mark.filterwarnings("ignore::beam.BeamWarning")
def test_the_scripts_agree_on_unequal_tasks_with_gaps(r):
    rng = np.random.default_rng(0)
    rows = [
        {"tool": tool, "task": task, "item": i, "f1": rng.random(), "correct": rng.random() < p}
        for task, size, chances in (("a", 80, (0.4, 0.6)), ("b", 12, (0.9, 0.3)))
        for i in range(size)
        for tool, p in zip("AB", chances, strict=True)
        if (tool, task) != ("A", "a") or i >= 30
    ]
    scores, options = beam.load_scores(rows), {"missing": "available"}
    agrees([beam.bayes(scores, "correct", **options), beam.compare(scores, "f1", **options)])


@pytest.mark.filterwarnings("ignore::beam.BeamWarning")
def test_the_script_agrees_on_weighted_ratios(r):
    errors = np.random.default_rng(0).lognormal(np.arange(9), 0.3, (3, 9))
    errors[0, 0] = np.nan
    options = {"dataset_weights": {f"dataset_{j}": j for j in range(1, 10)}, "missing": "available"}
    result = beam.compare(errors, "rmse", **options)
    assert str(restore(result.to_dict())) == str(result)
    agrees([result])
