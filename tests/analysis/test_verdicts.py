"""Every claim that a tool is better comes from one test."""

import numpy as np
import pytest

import beam
from tests.support.runs import typed

pytestmark = pytest.mark.filterwarnings("ignore::beam.BeamWarning")


def test_a_unanimous_pair_differs():
    result = beam.compare(np.tile([[0.9], [0.8], [0.1]], 10), "accuracy")
    assert result.pairwise.p_value[0, 1] == 1 / 512
    assert result.to_frame()[["position_from", "position_to"]].to_numpy().tolist() == [
        [1, 1],
        [2, 2],
        [3, 3],
    ]


def test_the_tools_between_two_do_not_separate_them():
    ends = np.repeat([[0.99, 0.01], [0.01, 0.99]], [8, 2], axis=1)
    scores = np.vstack([ends, np.random.default_rng(0).uniform(0.1, 0.9, (8, 10))])
    assert beam.compare(scores, "accuracy", posthoc="nemenyi").pairwise.significant[0, 1]
    assert not beam.compare(scores, "accuracy").pairwise.significant[0, 1]


def test_three_wins_of_three_claim_nothing():
    scores = [[0.9] * 3, [0.1] * 3]
    board = beam.leaderboard(scores, "accuracy", summary="win_rate")
    assert (board.lower[0] < 0.5, board.positions.upper.tolist()) == (True, [2, 2])
    assert beam.compare(scores, "accuracy").p_value == 0.25


def test_identical_tools_are_rarely_separated():
    tables = np.random.default_rng(0).random((100, 10, 20))
    boards = [beam.leaderboard(x, "accuracy", summary="win_rate") for x in tables]
    assert sum(board.positions.lower.max() > 1 for board in boards) <= 8
    assert "ahead" not in str(beam.leaderboard(tables[0], "accuracy"))


@pytest.mark.parametrize("metric", ["ari", "runtime"])
def test_all_analyses_give_the_same_positions(shared, metric):
    scores = beam.load_scores(shared / "data" / "duo2018.csv")
    test = beam.compare(scores, metric, missing="available").pairwise
    board = beam.leaderboard(scores, metric, summary="win_rate", missing="available").positions
    sets = beam.stats.rank_intervals(scores.table(metric), higher_is_better=metric == "ari")
    assert test.position_from.tolist() == board.lower.tolist() == sets.lower.tolist()
    assert test.position_to.tolist() == board.upper.tolist() == sets.upper.tolist()
    assert test.better.any()


def test_two_tools_are_compared_on_logarithms_if_units_differ():
    scores = np.array([[1.0, 1.1, 1.2, 1.3, 1.4, 1.5, 1.6], [2, 2, 2, 2, 2, 2, 1.5]])
    results = [beam.compare(scores * units, "rmse") for units in (1, 10.0 ** np.arange(7))]
    assert results[0].p_value == results[1].p_value == 4 / 128
    assert results[1].pairwise.estimate[0, 1] == pytest.approx(0.65, abs=0.01)
    assert beam.compare(-scores, "neg_mean_squared_error").pairwise.test == "max_t"


def test_groups_of_datasets_are_the_sample():
    rows = " / ".join(f"d{d},g{d % 3},.9,.{d % 4 + 1},.5" for d in range(12))
    scores = typed(f"dataset,kind,A,B,C / {rows}", dataset_info="kind")
    assert beam.compare(scores, "accuracy").significant_wins[0] == 2
    assert beam.compare(scores, "accuracy", dataset_groups="kind").pairwise.p_value[0, 1] == 0.25
    with pytest.raises(beam.BeamError, match="counts every dataset once"):
        beam.compare(scores, "accuracy", dataset_groups="kind", posthoc="sign")


def test_the_printout_has_one_table_and_fits_a_screen():
    result = beam.compare(np.random.default_rng(0).random((12, 20)), "accuracy")
    assert (len(result.tables()), len(str(result).splitlines()) <= 28) == (1, True)
    assert "tools differ" not in str(result.omnibus)
