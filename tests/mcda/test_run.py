"""Every aggregation with every weighting and missing policy."""

import itertools

import numpy as np
import pandas as pd
import pytest

from beam import BeamError, mcda, stats
from tests.mcda.tables import HIGHER, LOWER, METHODS, NAN, OBJECTIVE, assert_close, read_long

WEIGHTINGS = ["equal", "given", "ahp", *OBJECTIVE]
POLICIES = ["error", "available", "worst", "impute"]
RANDOM = np.random.default_rng(0).random((6, 3))
COMPLETE = {
    "plain": RANDOM,
    "constant metric": np.c_[RANDOM, np.full(6, 7.0)],
    "two identical tools": RANDOM[[0, 1, 2, 0]],
    "all tools identical": RANDOM[[0, 0, 0]],
    "two tools": RANDOM[:2],
    "one tool": RANDOM[:1],
    "one metric": RANDOM[:, :1],
}


def rank(scores, weighting, method, importance=None, polarity=HIGHER, **options):
    importance = np.arange(1.0, scores.shape[1] + 1) if importance is None else importance
    if weighting == "ahp":
        options["comparisons"] = importance[:, None] / importance
    weights = importance if weighting == "given" else weighting
    return mcda.run(scores, polarity, weights, method, **options)


def refusal(gaps, weighting, method, policy):
    """A pattern for the refusal that is due, or None if a ranking is."""
    if gaps.any() and policy == "error":
        return "(?s)lack.*available.*worst.*impute"
    if gaps.any() and policy == "available" and (method != "saw" or weighting in OBJECTIVE):
        return "(?s)cannot work on the available scores.*worst.*impute.*subset"
    return "no score at all" if policy == "available" and gaps.all(axis=1).any() else None


def check_grid(scores, method, **options):
    gaps = np.isnan(scores)
    for weighting, policy in itertools.product(WEIGHTINGS, POLICIES):
        if pattern := refusal(gaps, weighting, method, policy):
            with pytest.raises(mcda.IncompleteMatrixError, match=pattern):
                rank(scores, weighting, method, missing=policy, **options)
            continue
        result = rank(scores, weighting, method, missing=policy, **options)
        composite = result.composite
        assert np.isfinite(composite).all()
        assert (result.weights >= 0).all()
        assert_close(result.weights.sum(), 1)
        assert result.ranks.tolist() == [1 + sum(composite > own + 1e-12) for own in composite]
        assert any("gap" in warning for warning in result.warnings) == gaps.any()


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("table", COMPLETE)
@pytest.mark.parametrize("gap", [None, np.s_[0, 0], np.s_[0], np.s_[:, 0]], ids=str)
def test_the_grid_gives_a_ranking_or_the_refusal(method, table, gap):
    scores = COMPLETE[table].copy()
    if gap is not None:
        scores[gap] = NAN
    check_grid(scores, method)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("name", ["duo2018", "openproblems_batch"])
def test_the_grid_on_real_tables(shared, name, method):
    tensor, _, _, metrics = read_long(shared / "data" / f"{name}.csv")
    scores = mcda.reduce_tensor(tensor, "arithmetic_mean", on_zero_coverage="nan")
    assert np.isnan(scores).any()
    polarity = [LOWER if name == "duo2018" and metric != "ari" else HIGHER for metric in metrics]
    check_grid(scores, method, polarity=polarity)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("weighting", WEIGHTINGS)
class TestEveryMethod:
    def test_policies_agree_on_a_complete_matrix(self, method, weighting):
        results = [rank(RANDOM, weighting, method, missing=policy) for policy in POLICIES]
        assert len({result.composite.tobytes() for result in results}) == 1
        assert not any(result.warnings for result in results)

    def test_identical_tools_tie(self, method, weighting):
        ranks = rank(COMPLETE["two identical tools"], weighting, method).ranks
        assert ranks[0] == ranks[3]
        noisy = np.array([[0.3, 0.6], [0.1 + 0.2, 0.6], [0.3, 0.2 * 3]])
        assert rank(noisy, weighting, method).ranks.tolist() == [1, 1, 1]

    def test_one_metric_gives_its_own_order(self, method, weighting):
        result = rank(np.c_[[3.0, 1, 2, 2]], weighting, method, polarity=LOWER)
        assert result.ranks.tolist() == [4, 1, 2, 2]

    def test_a_constant_metric_changes_no_order(self, method, weighting):
        for scores in np.random.default_rng(1).integers(0, 4, (8, 7, 3)).astype(float):
            wider = rank(np.c_[scores, np.ones(7)], weighting, method)
            assert wider.ranks.tolist() == rank(scores, weighting, method).ranks.tolist()

    def test_reordering_changes_nothing(self, method, weighting):
        rng = np.random.default_rng(2)
        for policy in ["error", "available", "worst", "impute"] * 2:
            scores, importance = rng.integers(1, 5, (7, 4)) / 10, rng.integers(1, 4, 4) / 1
            if not refusal(np.eye(2, dtype=bool), weighting, method, policy):
                scores[:, 1:][rng.random((7, 3)) < 0.25] = NAN
            names, polarity = np.array(list("ABCDEFG")), rng.choice([HIGHER, LOWER], 4)
            rows, columns = rng.permutation(7), rng.permutation(4)
            before, after = (
                rank(
                    scores[i][:, j],
                    weighting,
                    method,
                    importance[j],
                    polarity[j],
                    missing=policy,
                    tool_names=names[i],
                )
                for i, j in [(slice(None), slice(None)), (rows, columns)]
            )
            assert_close(after.composite, before.composite[rows])
            assert_close(after.weights, before.weights[columns])
            assert after.ranks.tolist() == before.ranks[rows].tolist()
            assert after.compromise_set == before.compromise_set

    def test_a_tool_that_is_as_good_everywhere_never_ranks_lower(self, method, weighting):
        rng = np.random.default_rng(3)
        for normalization in ["min_max", "log_min_max", "rank", "zscore", "baseline_relative"] * 2:
            scores = rng.integers(1, 6, (15, 3)) / 10
            options = {"normalization": normalization, "baselines": 0.25}
            ranks = rank(scores, weighting, method, None, [HIGHER, LOWER, HIGHER], **options).ranks
            oriented = scores * [1, -1, 1]
            better, worse = np.nonzero((oriented[:, None] >= oriented).all(axis=2))
            assert (better != worse).any()
            assert (ranks[better] <= ranks[worse]).all()


def test_a_series_is_matched_by_labels_that_are_numbers():
    scores = pd.DataFrame([[0.9, 0.1], [0.1, 0.9]], ["A", "B"], [31, 7])
    weights = pd.Series({7: 1, 31: 9})
    assert mcda.run(scores, HIGHER, weights).leaders == ("A",)
    assert stats.max_t(scores, weights=weights).mean_ranks.tolist() == pytest.approx([1.1, 1.9])
    assert mcda.run(scores, HIGHER, pd.Series([1, 9])).leaders == ("B",)
    with pytest.raises(BeamError, match="no family for tool_1"):
        mcda.difficulty_concordance(np.ones((2, 3, 1)), HIGHER, pd.Series({"B": "x", "A": "y"}))


def test_names_do_not_swap_the_labels_of_a_frame():
    scores = pd.DataFrame({"acc": [0.9, 0.8], "time": [60, 5]}, ["A", "B"])
    with pytest.raises(BeamError, match=r"metric_ids .* another order"):
        mcda.run(scores, HIGHER, metric_ids=["time", "acc"])
    with pytest.raises(BeamError, match=r"tool_names .* another order"):
        stats.friedman(scores, tool_names=["B", "A"])


def test_a_lead_through_a_gap_and_a_target_without_effect_are_told():
    result = mcda.run([[0.9, NAN], [0.95, 7], [0.1, 7]], [HIGHER, LOWER], missing="available")
    assert result.findings()[0].startswith("No winner is named, because tool_1 leads only")
    assert mcda.run([[0.9], [0.8]], HIGHER, targets=0.8).warnings[0].code == "option_unused"
