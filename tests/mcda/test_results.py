"""Printouts, tidy tables and strict JSON."""

import dataclasses
import json

import numpy as np
import pytest

from beam import mcda
from tests.mcda.tables import HIGHER, LOWER, NAN, assert_close

TOOLS = {"tool_names": ["<b>x</b>", "方法", "C"]}
TENSOR = np.arange(24.0).reshape(3, 4, 2) % 7
TENSOR[:, 3] = NAN
SCORES = [[0.9, 60], [0.8, 5], [0.5, NAN]]
OPTIONS = {"polarity": [HIGHER, LOWER], "missing": "worst", **TOOLS}
VARIED = "tool rank best_rank worst_rank share_first"

# For each kind of result: how to make it, a piece of its printout, and its tidy columns.
RESULTS = {
    "run": (
        lambda: mcda.run(SCORES, weights="merec", method="vikor", **OPTIONS),
        "come from 1 + the normalized scores",
        "rank tool composite",
    ),
    "smaa": (
        lambda: mcda.smaa(SCORES, **OPTIONS),
        "1,000 uniformly random weight vectors, seed 0",
        "tool first top_3 mean_rank",
    ),
    "metrics": (lambda: mcda.leave_one_metric_out(SCORES, **OPTIONS), "of 2 runs", VARIED),
    "datasets": (lambda: mcda.leave_one_dataset_out(TENSOR, **OPTIONS), "of 4 runs", VARIED),
    "choices": (lambda: mcda.choice_grid(SCORES, **OPTIONS), "of 153 combinations", VARIED),
    "critical difference": (
        lambda: mcda.critical_difference(TENSOR[:, :3, 0], **TOOLS),
        "No significant difference among",
        "tool mean_rank",
    ),
    "discrimination": (
        lambda: mcda.dataset_discrimination(TENSOR, HIGHER, list("wxyz")),
        "3 tools, 4 datasets and 2 metrics; 6 of 24 cells are gaps",
        "dataset spread kendall_w p_value n_tools n_metrics",
    ),
    "concordance": (
        lambda: mcda.difficulty_concordance(TENSOR, HIGHER, ["range", "dataset", "range"]),
        "families: range (2) and dataset (1)",
        "family_a family_b rho n_datasets",
    ),
}


@pytest.mark.parametrize("kind", RESULTS)
def test_every_result_prints_and_converts(kind):
    make, phrase, columns = RESULTS[kind]
    result = make()
    printout = " ".join(str(result).split())
    assert phrase in printout
    assert all(" ".join(warning.split()) in printout for warning in result.warnings)
    assert "<b>x" not in result._repr_html_()
    assert list(result.to_frame()) == columns.split()
    exported = result.to_dict()
    assert json.loads(json.dumps(exported, allow_nan=False)) == exported
    assert exported["warnings"] == list(result.warnings)
    assert not any(key.startswith("_") for key in exported)
    with pytest.raises(dataclasses.FrozenInstanceError):
        result.warnings = ()


def test_a_ranking_lists_the_best_first_and_ties_by_name():
    result = mcda.run([[0], [1], [1]], HIGHER, tool_names=["A", "C", "B"])
    frame = result.to_frame()
    assert frame[["rank", "tool"]].to_numpy().tolist() == [[1, "B"], [1, "C"], [3, "A"]]
    assert_close(frame["composite"], [1, 1, 0])
    assert "B and C tie for first place." in str(result)


def test_a_gap_is_null_in_json():
    exported = mcda.run(SCORES, HIGHER, missing="available").to_dict()
    assert exported["normalized"][2] == [0, None]
