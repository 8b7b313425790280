import numpy as np
import pytest
from scipy import stats as scipy_stats

import beam
from beam.stats._gap_difficulty import mann_whitney
from tests.support.examples import ISLANDS, T
from tests.support.runs import typed
from tests.support.tables import benchmark, one_metric


def crashing(lower_is_better=False):
    """The weakest tool, D, lacks the 10 hardest of 30 datasets; B lacks 4 at random."""
    rng = np.random.default_rng(1)
    table = np.linspace(0, 3, 30) - np.arange(4)[:, None] / 10 + rng.normal(0, 0.02, (4, 30))
    table[3, :10] = table[1, [2, 11, 19, 27]] = np.nan
    return one_metric(-table, polarity="lower_is_better") if lower_is_better else one_metric(table)


@pytest.mark.parametrize("lower", [False, True])
def test_gaps_on_hard_datasets_are_found_and_change_the_winner(lower):
    report = beam.gaps(crashing(lower))
    part = report.by_metric["m"]
    assert part.gap_difficulty[3] == 1
    assert part.gap_p_value[3] < 1e-4 < 0.5 < part.gap_p_value[1]
    assert np.isnan(part.gap_p_value[[0, 2]]).all()
    assert (report.positions["mean"][3], report.positions["available"][3]) == (1, 4)
    summary = " ".join(report.summary())
    assert "The gaps of D fall on the harder datasets" in summary
    assert "D came first in 1. A lost first place only when averaging the available" in summary


def test_difficulty_is_the_least_squares_fit():
    scores = crashing()
    table = scores.values[:, :, 0]
    tool, dataset = np.nonzero(~np.isnan(table))
    y = (scipy_stats.rankdata(-table[tool, dataset]) - 0.5) / len(tool)
    terms = np.linalg.lstsq(np.hstack([np.eye(4)[tool], np.eye(30)[dataset]]), y, rcond=None)[0]
    found = beam.gaps(scores).by_metric["m"].difficulty
    np.testing.assert_allclose(found, terms[4:] + terms[:4].mean(), atol=1e-9)


def test_mann_whitney_equals_scipy():
    rng = np.random.default_rng(0)
    values, groups = rng.integers(8, size=25).astype(float), rng.random((20, 25)) < 0.4
    for group, chance, p in zip(groups, *mann_whitney(values, groups), strict=True):
        test = scipy_stats.mannwhitneyu(values[group], values[~group], method="asymptotic")
        assert (chance * group.sum() * (~group).sum(), p) == pytest.approx(tuple(test), rel=1e-10)


def test_coverage_and_policies_over_several_metrics():
    values = benchmark(gaps=0).values.copy()
    values[0, :, 1] = values[2, :3, 0] = np.nan
    scores = beam.Scores(values, *benchmark()._axes.values())
    report = beam.gaps(scores)
    assert report.n_gaps == 15
    assert report.tool_coverage[:3].tolist() == [24 / 36, 1, 33 / 36]
    assert report.metric_coverage.tolist() == [81 / 84, 72 / 84, 1]
    assert report.dataset_coverage[[0, 5]].tolist() == [19 / 21, 20 / 21]
    for policy in ("available", "worst", "impute"):
        np.testing.assert_array_equal(
            report.positions[policy], beam.rank(scores, missing=policy).result.ranks
        )


def test_gaps_on_the_dataset_axis_get_policies_that_act_on_them():
    one = crashing()
    values = np.repeat(one.values, 2, axis=2)
    scores = beam.Scores(values, one.tool_names, one.dataset_names, ["m", "n"], "higher_is_better")
    single, both = beam.gaps(one).positions, beam.gaps(scores).positions
    same = {"mean": "mean", "adjusted": "available", "complete": "complete", "last": "worst"}
    assert list(both) == list(same)
    for policy, alone in same.items():
        np.testing.assert_array_equal(both[policy], single[alone])


def test_a_disconnected_design_is_described():
    report = beam.gaps(one_metric(ISLANDS))
    assert report.by_metric["m"].components == (("A", "B"), ("C", "D"))
    assert "share no dataset" in report.skipped["available"]


def test_without_a_direction_only_coverage_is_reported():
    with pytest.warns(beam.BeamWarning, match="only the coverage"):
        report = beam.gaps(ISLANDS)
    assert (report.tool_coverage.tolist(), dict(report.by_metric)) == ([0.5] * 4, {})


def test_a_complete_table_says_so():
    assert "no conclusion depends on them" in repr(beam.gaps(one_metric(T)))


def test_the_concordance_of_the_real_table(shared):
    data = shared / "data"
    report = beam.difficulty(
        data / "openproblems_batch.csv", data / "openproblems_batch_families.csv"
    ).concordance
    assert report.mean_pairwise_concordance == pytest.approx(0.885714285714, rel=1e-11)
    assert report.family_score[:, 0] == pytest.approx([0.766594058218, 0.648491390867], rel=1e-11)


def test_datasets_that_nobody_ran_leave_the_order_open():
    scores = np.where(np.arange(6) < 2, [[0.9], [0.8]], np.nan)
    report = beam.gaps(scores, "accuracy", posterior=True)
    assert report.only.bounds.worst.tolist() == pytest.approx([10 / 6, 2])
    assert report.findings()[0] == beam.plan(scores, "accuracy").posterior.bounds.verdict()
    assert "0 of 1 pair" in report.findings()[0]


def test_the_advice_names_no_option_of_rank():
    report = beam.gaps([[0.0, 2, None], [1, 3, 4]], "runtime")
    assert report.skipped["mean"].endswith("Otherwise use another policy.")


def test_a_dataset_that_applies_to_no_tool_leaves_nothing_open():
    scores = typed("dataset,A,B / x,.9,.8 / y,not applicable,not applicable", metrics="f1")
    assert "A is first" in beam.gaps(scores).findings()[0]
