import itertools

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats as sps

import beam
from beam._core.errors import find_note
from tests.support.runs import remark

pytestmark = pytest.mark.filterwarnings("ignore::beam.BeamWarning")


def explain(scores, **options):
    return beam.heterogeneity(scores, higher_is_better=True, **{"n_resamples": 499} | options)


def table(k=5, n=30, seed=0):
    return np.random.default_rng(seed).normal(size=(k, n)) - np.arange(k)[:, None]


def between(ranks, labels):
    centred = ranks - ranks.mean(axis=1, keepdims=True)
    return sum(centred[:, labels == g].sum(axis=1) ** 2 / sum(labels == g) for g in set(labels))


def test_the_p_values_are_those_of_all_permutations():
    scores, feature = table(3, 7, 3) + np.c_[:3], np.array([1, 2, 3, 3, 5, 8, 9.0])
    ranks, labels = sps.rankdata(-scores, axis=0), np.array(list("aabbbcc"))
    orders = np.array(list(itertools.permutations(range(7))))
    drawn = (ranks - ranks.mean(axis=1, keepdims=True))[:, orders]

    def squares(groups):
        return sum(
            drawn[:, :, groups == g].sum(axis=2) ** 2 / sum(groups == g) for g in set(groups)
        )

    def share(values):
        return pytest.approx(np.mean(values >= values[0] - 1e-9), abs=0.015)

    grouped = explain(scores, feature=labels, n_resamples=20_000).feature
    assert grouped.statistic == pytest.approx(between(ranks, labels).sum() / 8)
    assert grouped.p_value == share(squares(labels).sum(axis=0))
    standard = squares(labels) / ranks.var(axis=1, ddof=1)[:, None]
    expected = (standard.max(axis=0) >= standard[:, :1] - 1e-9).mean(axis=1)
    np.testing.assert_allclose(grouped.tool_p_values, expected, atol=0.015)
    numeric = explain(scores, feature=feature, n_resamples=20_000).feature
    assert numeric.p_value == share(((drawn @ sps.rankdata(feature)) ** 2).sum(axis=0))
    assert (numeric.split.below, numeric.split.above) == (3, 5)  # the only split into 3 and 4
    assert numeric.split.p_value == share(squares(feature > 3).sum(axis=0))
    trend = [sps.pearsonr(row, sps.rankdata(feature))[0] for row in ranks]
    np.testing.assert_allclose(numeric.trend, trend, atol=1e-12)


def test_a_planted_change_is_found_and_named():
    scores, size = table(n=40), 10.0 * np.arange(40)
    scores[4, 25:] += 9
    result = explain(scores, feature=size)
    assert (result.p_value, result.movers[0]) == (1 / 500, "tool_5")
    assert result.feature.split.threshold == 245
    assert result.feature.leaders == (("tool_1",), ("tool_5",))
    ranks = sps.rankdata(-scores, axis=0)
    shifts = ranks[:, 25:].mean(axis=1) - ranks.mean(axis=1)
    np.testing.assert_allclose(result.feature.shifts[1], shifts, atol=1e-11)
    best = max(between(ranks, size > cut).sum() for cut in size[3:-4]) / 24
    assert result.feature.split.statistic == pytest.approx(best)


def test_the_search_for_a_split_is_paid_for():
    scores, size = table(seed=1), np.arange(30.0)
    split = explain(scores, feature=size).feature.split
    assert split.p_value > 3 * explain(scores, feature=size > split.threshold).p_value


def test_absent_rivals_do_not_move_a_tool():
    scores = np.tile(-np.arange(5.0)[:, None], 30)
    scores[:2, 15:] = np.nan
    result = explain(scores, feature=["small"] * 15 + ["large"] * 15)
    assert result.p_value == 1
    assert np.nanmax(abs(result.feature.shifts)) == 0
    np.testing.assert_allclose(result.typicality, 1)


def test_the_feature_in_any_form_and_order():
    frame = pd.DataFrame(table(), list("ABCDE"), [f"d{d}" for d in range(30)]).rename_axis("tool")
    kind = pd.Series(list("xyz") * 10, frame.columns, name="kind")
    expected = explain(frame, feature=kind)
    assert "on kind" in repr(expected)
    long = frame.reset_index().melt("tool", var_name="dataset", value_name="score")
    described = beam.load_scores(long.join(kind, "dataset"), dataset_info="kind")
    for scores, feature in [
        (frame.iloc[::-1, ::-1], kind.to_dict()),
        (frame, kind.to_numpy()),
        (frame, kind.astype("category").reset_index(drop=True)),
        (described, "Kind"),
    ]:
        assert explain(scores, feature=feature).p_value == expected.p_value
    partial = explain(frame, feature=kind.where(kind != "z"))
    assert len(find_note(partial.warnings, "feature_missing").data["datasets"]) == 10
    assert partial.feature.groups == ("x", "y")


@pytest.mark.parametrize(
    ("scores", "feature", "code"),
    [
        (table(), ["x"] * 30, "feature_untestable"),
        (table(), list(map(str, range(30))), "feature_untestable"),
        (table(), [1, 2, "n/a"] * 10, "mixed_feature"),
        (table(), [0] * 28 + [1, 2], "no_split"),
        (table(n=6), list("aaabbb"), "feature_cannot_reject"),
        (table(), None, "no_replicates"),
        (np.where(np.eye(5, 30), -np.inf, table()), None, "variances_undefined"),
        ([[1, 2, None], [None, 3, 5]], None, "variances_undefined"),
        (table() + 1e3 * np.eye(5, 30, 29), None, "variances_undefined"),
    ],
)
def test_warnings(scores, feature, code):
    result = explain(scores, feature=feature)
    assert (find_note(result.warnings, code) or remark(result, code)).methods in beam.methods_text(
        result
    )
    assert np.isnan(result.p_value or 0) == (code == "feature_untestable")


@pytest.mark.parametrize(
    ("scores", "feature", "message"),
    [
        (table(), "size", "needs a column that describes the datasets"),
        (table(), [1, 2], "needs one for each dataset"),
        (table(), {"other": 1}, "a value for none"),
        (table(n=1), None, "at least 2 datasets"),
    ],
)
def test_refusals(scores, feature, message):
    with pytest.raises(beam.BeamError, match=message):
        explain(scores, feature=feature)


def test_typicality_is_the_correlation_with_the_other_datasets():
    scores = table().round()
    scores[:, 7] = np.arange(5)
    ranks, result = sps.rankdata(-scores, axis=0), explain(scores)
    expected = [sps.spearmanr(ranks[:, d], np.delete(ranks, d, 1).sum(1))[0] for d in range(30)]
    np.testing.assert_allclose(result.typicality, expected, atol=1e-12)
    assert result.contrary_datasets == ("dataset_8",)


@settings(max_examples=20)
@given(st.integers(3, 7), st.integers(2, 6), st.integers(0, 10**6))
def test_cycles_against_enumeration(k, n, seed):
    scores = np.random.default_rng(seed).choice([*range(9), np.nan], (k, n))
    wins = (scores[:, None] > scores).sum(axis=2)
    beats, result = wins > wins.T, explain(scores, feature=range(n), n_resamples=19)
    triples = [np.ix_(each, each) for each in itertools.combinations(range(k), 3)]
    assert result.n_triples == sum(beats[each].sum() == 3 for each in triples)
    assert result.n_cycles == sum((beats[each].sum(axis=1) == 1).all() for each in triples)
    assert len(result.cycles) == min(result.n_cycles, 10)
    for cycle in result.cycles:
        index = [result.scores.tool_names.index(tool) for tool in cycle]
        assert beats[index, np.roll(index, -1)].all()
    assert bool(result.cycle_groups) == np.linalg.matrix_power(beats, k).any()
    assert "nan" not in (repr(result) + beam.methods_text(result)).split()


def test_condorcets_paradox_is_significant():
    result = explain(np.tile([[3, 1, 2], [2, 3, 1], [1, 2, 3]], 30))
    assert result.cycles == (("tool_1", "tool_2", "tool_3"),)
    assert result.n_significant_cycles == 1
    assert result.cycle_p_values[0] == pytest.approx(3 * sps.binomtest(60, 90).pvalue)


def test_gift_eval_by_domain(shared):
    files = sorted(shared.glob("data/as_saved/gift_eval/*/*.csv"))
    runs = pd.concat(map(pd.read_csv, files)).rename(columns={"eval_metrics/MASE[0.5]": "mase"})
    scores = beam.load_scores(runs[["model", "dataset", "mase", "domain"]], dataset_info="domain")
    result = beam.heterogeneity(scores, feature="domain", scale="log")
    assert result.p_value < 0.001
    assert result.movers == ("Naive", "Seasonal_Naive", "chronos_bolt_base")
    ranks = runs.assign(rank=runs.groupby("dataset").mase.rank())
    means = ranks.pivot_table("rank", "model", "domain")
    assert [tools[0] for tools in result.feature.leaders] == means.idxmin().tolist()


def test_benchmarks_with_different_tools_and_one_order_are_typical():
    scores, skill = np.full((9, 12), np.nan), np.linspace(0.9, 0.1, 9)[:, None]
    scores[:5, :6], scores[4:, 6:11], scores[3:6, 11:] = skill[:5], skill[4:], skill[3:6]
    np.testing.assert_allclose(explain(scores).typicality, 1)


def test_a_tool_that_ran_once_leads_no_group():
    scores = np.repeat([[0.9, 0.5], [0.7, 0.7], [0.5, 0.9], [np.nan, np.nan]], 10, axis=1)
    scores[3, 0] = 0.91
    found = beam.heterogeneity(scores, "accuracy", feature=["x"] * 10 + ["y"] * 10)
    assert found.feature.leaders == ((), ("tool_3",))
    with pytest.raises(beam.BeamError, match="no scores, only gaps"):
        explain(scores * np.nan)
