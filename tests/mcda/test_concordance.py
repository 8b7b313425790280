import dataclasses

import numpy as np
import pandas as pd
import pytest

from beam import mcda
from tests.mcda.tables import HIGHER, LOWER, NAN, assert_close, read_long

TENSOR = np.array(
    [[0, 2, 4, 6], [2, 4, NAN, 8], [10, 5, 6, NAN], [NAN, NAN, 3, 1], [NAN] * 4], float
)[:, :, None]
FAMILIES = ["tree", "tree", "deep", "linear", "deep"]


def test_a_table_worked_by_hand():
    report = mcda.difficulty_concordance(TENSOR, HIGHER, FAMILIES, list("wxyz"))
    assert report.family_names == ("tree", "deep", "linear")
    profiles = [[0.1, 0.3, 0.4, 0.7], [1, 0.5, 0.6, NAN], [NAN, NAN, 0.3, 0.1]]
    assert_close(report.family_score, profiles)
    assert report.coverage.tolist() == [[4, 3, 2], [3, 3, 1], [2, 1, 2]]
    assert_close(report.concordance, [[1, -0.5, NAN], [-0.5, 1, NAN], [NAN, NAN, 1]])
    assert_close(report.mean_pairwise_concordance, -0.5)
    assert_close(report.per_dataset_range, [0.9, 0.2, 0.3, 0.6])
    assert report.most_divergent_dataset == "w"
    assert "no score: tool_5" in report.warnings[0]
    assert "tree with linear and deep with linear is undefined" in report.warnings[1]


def test_direction_and_the_least_overlap():
    report = mcda.difficulty_concordance(TENSOR, LOWER, FAMILIES, min_pairwise=2)
    assert_close(report.family_score[0], [0.9, 0.7, 0.6, 0.3])
    assert_close(report.concordance[0], [1, -0.5, -1])
    assert report.dataset_ids is report.most_divergent_dataset is None


def test_families_that_share_no_dataset():
    tensor = np.array([[1, NAN], [NAN, 2]])[:, :, None]
    report = mcda.difficulty_concordance(tensor, HIGHER, ["a", "b"], ["x", "y"])
    assert np.isnan([report.mean_pairwise_concordance, *report.per_dataset_range]).all()
    assert report.most_divergent_dataset is None


def test_a_profile_that_is_constant_up_to_rounding_has_no_concordance():
    tensor = np.array([[0.1, 0.3, 0.15], [0.2, 0, 0.15], [0, 0.5, 1]])[:, :, None]
    assert np.isnan(mcda.difficulty_concordance(tensor, HIGHER, list("aab")).concordance[0, 1])


@pytest.mark.parametrize("kind", [dict, pd.Series])
def test_families_by_name(kind):
    by_name = kind(dict(reversed(list(zip("ABCDE", FAMILIES, strict=True)))))
    named = mcda.difficulty_concordance(TENSOR, HIGHER, by_name, tool_names=list("ABCDE"))
    assert named.families == tuple(FAMILIES)


def test_the_order_of_the_fields():
    names = [field.name for field in dataclasses.fields(mcda.DifficultyConcordanceReport)]
    assert " ".join(names[:8]) == (
        "family_names dataset_ids family_score concordance coverage mean_pairwise_concordance "
        "per_dataset_range most_divergent_dataset"
    )


def test_open_problems(shared):
    tensor, tools, datasets, _ = read_long(shared / "data" / "openproblems_batch.csv")
    families = pd.read_csv(shared / "data" / "openproblems_batch_families.csv", index_col="tool")
    report = mcda.difficulty_concordance(
        tensor, HIGHER, families["family"], datasets, tool_names=tools
    )
    assert_close(report.mean_pairwise_concordance, 0.885714285714)
    assert report.family_names == ("classical", "DL")
    assert_close(report.family_score[:, datasets.index("dkd")], [0.766594058218, 0.648491390867])


@pytest.mark.parametrize(
    ("other", "said"),
    [([9, 8, 7], []), ([7, 6, 7], ["The families differ most on a and b."])],
)
def test_tied_datasets_are_named_together(other, said):
    report = mcda.difficulty_concordance(np.dstack([[[9, 8, 7], other]]), HIGHER, [*"xy"], [*"abc"])
    assert report.findings()[1:] == said
