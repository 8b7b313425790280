import itertools

import numpy as np
import pytest

from beam import BeamError, mcda
from tests.mcda.tables import HIGHER, assert_close

FUNCTIONS = {
    "saw": mcda.weighted_sum,
    "topsis": mcda.topsis,
    "vikor": mcda.vikor,
    "promethee_ii": mcda.promethee_ii,
    "comet": mcda.comet,
}


@pytest.mark.parametrize(
    ("method", "options"),
    [
        *((method, {}) for method in FUNCTIONS),
        ("vikor", {"v": 0.2}),
        ("promethee_ii", {"preference": ["linear", "usual", "u_shape"], "q": 0.1, "p": 0.4}),
        ("comet", {"n_values": 4}),
    ],
)
def test_run_passes_its_options_to_the_aggregation(method, options):
    scores = np.random.default_rng(0).random((7, 3))
    result = mcda.run(scores, HIGHER, [1, 2, 3], method, method_options=options)
    assert_close(result.composite, FUNCTIONS[method](result.normalized, [2, 4, 6], **options))


def test_saw_and_topsis_do_not_normalize_again():
    matrix = [[0.5, 0.0], [0.2, 0.4]]
    assert_close(mcda.weighted_sum(matrix, [1, 1]), [0.25, 0.3])
    assert_close(mcda.topsis(matrix, [1, 1]), [3 / 7, 4 / 7])


def test_composites_within_1e_12_share_a_competition_rank():
    scores = np.c_[[1, 0.5, 0.5 + 5e-13, 0.5 - 5e-12, 0]]
    assert mcda.run(scores, HIGHER).ranks.tolist() == [1, 2, 2, 4, 5]


def test_vikor_counts_a_term_without_spread_as_0():
    assert_close(mcda.vikor([[1, 1, 0], [0, 0, 1]], [1, 1, 1]), [0, -0.5])


@pytest.mark.parametrize(
    ("scores", "expected"),
    [
        pytest.param([[1, 1], [0, 0], [0.2, 0.2]], "A", id="clear winner"),
        pytest.param([[0.9, 0.9], [1, 1], [0, 0]], "BA", id="no advantage"),
        pytest.param([[1, 1], [0.5, 0.5], [0, 0]], "A", id="advantage of exactly 1 / (k - 1)"),
        pytest.param([[1, 0], [0, 1]], "AB", id="tie"),
        pytest.param(
            # A leads by more than 1 / 7, but B has the least S and C the least R.
            [[0.4, 0.9, 0.9], [0.25, 1, 1], [0.41] * 3, [1, 0, 0], *[[0, 0, 0]] * 4],
            "AB",
            id="not stable",
        ),
    ],
)
def test_vikors_compromise_set(scores, expected):
    names = list("ABCDEFGH"[: len(scores)])
    result = mcda.run(scores, HIGHER, method="vikor", tool_names=names)
    assert result.compromise_set == tuple(expected)


def test_promethee_thresholds_ignore_rounding():
    # 0.4 - 0.1 is a little above 0.3.
    matrix = [[0.4], [0.1]]
    assert_close(mcda.promethee_ii(matrix, [1], preference="u_shape", q=0.3), [0, 0])
    assert_close(mcda.promethee_ii(matrix, [1], preference="level", q=0.1, p=0.3), [0.5, -0.5])


def test_promethee_in_batches_equals_all_pairs_at_once():
    x = np.random.default_rng(0).random(400)
    expected = np.clip((x[:, None] - x) / 0.3, -1, 1).sum(axis=1) / 399
    assert_close(mcda.promethee_ii(x[:, None], [1], preference="v_shape", p=0.3), expected)


def test_comet_does_not_depend_on_the_order_of_the_metrics():
    grid = [[0] * 5, [1] * 5]
    tools = sorted(set(itertools.permutations([0, 0, 0.5, 0.5, 1])))
    composite = mcda.comet(grid + tools, [1] * 5)
    assert_close(composite[:2], [0, 1])
    assert np.ptp(composite[2:]) == 0


def test_comet_refuses_too_many_objects_and_its_advice_works():
    matrix = np.array([[0.0] * 15, [1.0] * 15])
    with pytest.raises(BeamError, match=r"3\^15.*5,000,000.*n_values=2"):
        mcda.comet(matrix, [1] * 15)
    assert_close(mcda.comet(matrix, [1] * 15, n_values=2), [0, 1])
