import numpy as np
import pytest

from beam import mcda
from tests.mcda.tables import HIGHER, LOWER, METHODS, NAN, assert_close

# smaa deals its draws to the metrics in the order of their sorted scores, largest first. These
# columns are in that order, so a plain loop sees the same weights.
SCORES = np.array(
    [[0, 0.8, 1], [0.1, 1, 0.3], [1, 0, 0.9], [0.7, 0.2, 0], [0.6, 0.6, 0.5], [0.6, 0.6, 0.5]]
)


def plain_smaa(scores, n, method, **options):
    k, m = scores.shape
    tally, central = np.zeros((k, k)), np.zeros((k, m))
    for draw in np.random.default_rng(7).standard_exponential((n, m)):
        result = mcda.run(scores, HIGHER, draw, method, **options)
        for tool, rank in enumerate(result.ranks):
            tied = np.sum(result.ranks == rank)
            tally[tool, rank - 1 : rank - 1 + tied] += 1 / tied
            central[tool] += (rank == 1) * result.weights / tied
    return tally / n, central / np.where(tally[:, :1] > 0, tally[:, :1], NAN)


@pytest.mark.parametrize("method", METHODS)
def test_the_batch_equals_a_loop_of_runs(method):
    result = mcda.smaa(SCORES, HIGHER, 150, method, seed=7)
    acceptability, central = plain_smaa(SCORES, 150, method)
    assert_close(result.rank_acceptability_index, acceptability)
    assert_close(result.central_weights, central)


def test_the_batch_equals_a_loop_on_the_available_scores():
    scores = np.vstack([SCORES, [NAN, 0.05, 0.05]])
    result = mcda.smaa(scores, HIGHER, 150, seed=7, missing="available")
    acceptability, _ = plain_smaa(scores, 150, "saw", missing="available")
    assert_close(result.rank_acceptability_index, acceptability)
    assert "different metrics" in result.warnings[0]


def test_two_metrics_in_closed_form():
    # The first weight w is uniform: A wins for w > 0.6, B for w < 0.4, and C in between.
    result = mcda.smaa([[1, 0], [0, 1], [0.6, 0.6]], HIGHER, 100_000)
    expected = [[0.4, 0.1, 0.5], [0.4, 0.1, 0.5], [0.2, 0.8, 0]]
    four_standard_errors = 4 * 0.5 / 100_000**0.5
    assert_close(result.rank_acceptability_index, expected, four_standard_errors)
    assert_close(result.central_weights, [[0.8, 0.2], [0.2, 0.8], [0.5, 0.5]], four_standard_errors)


def test_weights_are_uniform_on_the_simplex():
    # The largest of three uniform spacings has mean 11/18.
    result = mcda.smaa(np.eye(3), HIGHER, 100_000)
    assert_close(result.central_weights.diagonal(), [11 / 18] * 3, 4 * 0.15 / 33_000**0.5)


def test_a_dominated_tool_has_no_central_weights():
    result = mcda.smaa([[1, 1], [0, 2]], [HIGHER, LOWER], 50)
    assert_close(result.rank_acceptability_index, np.eye(2))
    assert np.isnan(result.central_weights).tolist() == [[False, False], [True, True]]


@pytest.mark.parametrize("normalization", ["min_max", "rank"])
def test_reordering_changes_nothing(normalization):
    scores, ids = np.random.default_rng(0).random((5, 4)), np.array(list("abcd"))
    rows, columns = [3, 0, 4, 1, 2], [2, 0, 3, 1]
    before = mcda.smaa(scores, HIGHER, metric_ids=ids, normalization=normalization)
    after = mcda.smaa(
        scores[rows][:, columns], HIGHER, metric_ids=ids[columns], normalization=normalization
    )
    assert_close(after.rank_acceptability_index, before.rank_acceptability_index[rows])
    assert_close(after.central_weights, before.central_weights[rows][:, columns])


def test_the_recorded_seed_repeats_the_run():
    first = mcda.smaa(SCORES, HIGHER, seed=np.random.default_rng(1))
    assert mcda.smaa(SCORES, HIGHER, seed=first.seed).to_dict() == first.to_dict()
    other = mcda.smaa(SCORES, HIGHER, seed=first.seed + 1)
    assert not np.array_equal(other.rank_acceptability_index, first.rank_acceptability_index)
