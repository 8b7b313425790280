"""The options of `compare` that concern effect sizes and one-sided tests, and the forest plot."""

import json

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import beam

BASE = np.geomspace(1, 1000, 12)
TIMES = pd.DataFrame([BASE, 2 * BASE, BASE / 4], list("ABC"), [f"d{i}" for i in range(12)])


def test_estimates_on_the_log_scale_are_ratios():
    result = beam.compare(TIMES, "runtime", scale="log", posthoc="sign")
    assert_allclose(result.pairwise.to_frame().estimate, [0.5, 4, 8])
    assert_allclose(result.pairwise.estimate[1], [2, 1, 8])
    assert result.to_frame().set_index("tool").significant_wins.to_dict() == {
        "C": 2,
        "A": 1,
        "B": 0,
    }


def test_tools_may_be_in_columns():
    turned = beam.compare(TIMES.T, "runtime", tools_in="columns")
    assert turned.to_frame().equals(beam.compare(TIMES, "runtime").to_frame())


@pytest.mark.parametrize("options", [{}, {"control": "A"}, {"drop_tools": "C"}])
def test_a_one_sided_comparison_reloads_with_its_stored_numbers(options, tmp_path):
    result = beam.compare(TIMES, "runtime", alternative="less", method="sign_flip", **options)
    data = result.to_dict()
    data["pairwise"]["estimate"][0] = 123.0
    (tmp_path / "r.json").write_text(json.dumps(data, allow_nan=False))
    again = beam.read_result(tmp_path / "r.json")
    assert_array_equal(again.pairwise.p_value, result.pairwise.p_value)
    assert_array_equal(again.pairwise.upper, result.pairwise.upper)
    assert "123" in repr(again.pairwise)
    assert result.groups == ()


@pytest.mark.parametrize(("alternative", "claim"), [("less", True), ("greater", False)])
def test_a_test_in_the_other_direction_says_nothing_of_the_leader(alternative, claim):
    result = beam.compare(TIMES[:2], "runtime", alternative=alternative)
    assert ("significantly better" in " ".join(result.summary())) == claim
    assert result.p_value == (2.0**-12 if claim else 1)


def test_nemenyi_is_not_one_sided():
    with pytest.raises(beam.BeamError, match="two-sided"):
        beam.compare(TIMES, "runtime", posthoc="nemenyi", alternative="less")


def test_advice_names_an_option_that_works():
    few = np.tile([[1], [2], [3]], 6)
    assert 'Use posthoc="max_t"' in beam.compare(few, "runtime", posthoc="sign").warnings[0]
    assert beam.compare(few, "runtime", posthoc="max_t").significant_wins.any()


@pytest.mark.parametrize("options", [{}, {"control": "A"}, {"alternative": "greater"}])
def test_the_forest_plot_measures_from_the_control(options):
    result = beam.compare(TIMES, "runtime", scale="log", posthoc="wilcoxon", **options)
    ax = beam.plot.forest(result, control="A").axes[0]
    points = sorted(
        (y, x) for line in ax.lines if line.get_marker() == "o" for x, y in line.get_xydata()
    )
    assert [label.get_text() for label in ax.get_yticklabels()] == ["C", "B"]
    assert_allclose([x for _, x in points], [0.25, 2])


def test_a_dataset_without_a_shared_run_is_no_tie():
    rows = [(t, d, f, 0.5 + i / 10) for i, t in enumerate("ABC") for d in range(6) for f in (1, 2)]
    runs = pd.DataFrame(rows, columns=["tool", "dataset", "fold", "accuracy"])
    runs.loc[[0, 13], "accuracy"] = np.nan  # On dataset 0, A lacks fold 1 and B lacks fold 2.
    pairs = beam.compare(runs, posthoc="wilcoxon").pairwise.to_frame()
    assert (pairs.n.tolist(), pairs.ties.tolist()) == ([5, 6, 6], [0, 0, 0])


@pytest.mark.parametrize(("rule", "estimate"), [("wilcox", 2), ("pratt", 0), (None, 0)])
def test_ties_are_left_out_only_on_request(rule, estimate):
    result = beam.compare([[2] * 8 + [0] * 32, [0] * 40], higher_is_better=True, zero_method=rule)
    assert result.pairwise.estimate[0, 1] == estimate


def test_the_text_names_the_scaling_and_the_side():
    times = np.array([[1.0], [3.0]]) * np.arange(1, 9)
    for analysis in beam.compare, beam.bayes:
        title = analysis(times, "runtime", scale="min_max").title()
        assert title.endswith("on scaled runtime (higher is better)")
    result = beam.compare(times, "runtime", alternative="greater")
    assert "one-sided, for higher scores of tool_1" in " ".join(result.summary())
    assert "95% one-sided confidence intervals" in beam.methods_text(result)


def test_the_forest_plot_names_the_scaling_that_turned_its_values():
    times = np.outer([1, 2, 3], np.arange(1, 11))
    result = beam.compare(times, "runtime", scale="min_max")
    label = " ".join(beam.plot.forest(result).axes[0].get_xlabel().split())
    assert label == "min-max scaled running time minus that of tool_1 (higher is better)"
