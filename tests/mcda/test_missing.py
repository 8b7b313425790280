import numpy as np
import pytest

from beam import BeamWarning, mcda
from tests.mcda.tables import HIGHER, LOWER, METHODS, NAN, assert_close

SCORES = [[0, 10], [2, 30], [4, NAN], [1, 15]]
LABELS = {"tool_names": list("ABCD"), "metric_ids": ["ari", "time"]}


def test_the_default_names_the_gap_and_the_other_policies():
    pattern = '(?s)C lacks time.*missing="available".*missing="worst".*missing="impute"'
    with pytest.raises(mcda.IncompleteMatrixError, match=pattern):
        mcda.run(SCORES, [HIGHER, LOWER], **LABELS)


@pytest.mark.parametrize(
    ("policy", "cell", "composite", "warning"),
    [
        ("available", NAN, 1, "rest on different metrics"),
        ("worst", 0, 0.75, "worst normalized score"),
        ("impute", 1.75 / 3, 0.75 + 1.75 / 12, "invents values"),
    ],
)
def test_each_policy_and_its_warning(policy, cell, composite, warning):
    with pytest.warns(BeamWarning, match=warning) as issued:
        result = mcda.run(SCORES, [HIGHER, LOWER], [3, 1], missing=policy, **LABELS)
    assert_close(result.normalized[:, 1], [1, 0, cell, 0.75])
    assert_close(result.composite, [0.25, 0.375, composite, 0.375])
    assert result.ranks.tolist() == [4, 2, 1, 2]
    assert result.warnings == tuple(str(item.message) for item in issued)
    assert "C lacks time" in result.warnings[0]


def test_available_refuses_a_tool_with_nothing_to_score():
    with pytest.raises(mcda.IncompleteMatrixError, match="tool_2 has no score at all"):
        mcda.run([[1, 2], [NAN, NAN]], HIGHER, missing="available")
    with pytest.raises(mcda.IncompleteMatrixError, match="tool_2 has scores only for.*weight 0"):
        mcda.run([[1, 2], [NAN, 3]], HIGHER, [1, 0], missing="available")


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("column", [[0.1, 0.2, 0.3], [0.7, 0.8, 0.9]])
def test_an_imputed_mean_ties_with_an_equal_score(method, column):
    result = mcda.run(np.c_[[*column, NAN]], HIGHER, method=method, missing="impute")
    assert result.ranks.tolist() == [4, 2, 1, 2]


@pytest.mark.parametrize("method", METHODS)
def test_imputing_keeps_a_constant_metric_constant(method):
    scores = np.c_[[0.7, 0.7, 0.7, NAN]]
    result = mcda.run(scores, HIGHER, method=method, missing="impute", bounds=(0, 1))
    assert result.ranks.tolist() == [1, 1, 1, 1]


def test_a_long_list_of_gaps_is_cut_short():
    scores = np.where(np.eye(15), NAN, 1.0)
    with pytest.raises(mcda.IncompleteMatrixError, match="15 gaps.*and 5 more tools with gaps"):
        mcda.run(scores, HIGHER)
