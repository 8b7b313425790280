import itertools

import numpy as np
import pandas as pd
import pytest
from scipy import stats as scipy_stats

import beam
from tests.support.examples import GAPPED, ISLANDS, T
from tests.support.runs import remark
from tests.support.tables import benchmark, one_metric


def test_friedman_and_nemenyi():
    result = beam.compare(one_metric(T), higher_is_better=False, posthoc="nemenyi")
    assert (result.omnibus.method, result.omnibus.statistic, result.pairwise.test) == (
        "friedman",
        6.4,
        "nemenyi",
    )
    assert result.mean_ranks.tolist() == [1.2, 2.0, 2.8]
    assert result.groups == (("A", "B"), ("B", "C"))
    assert [row["tool"] for row in result.to_dict()["ranking"]] == ["A", "B", "C"]
    assert [row["tool"] for row in beam.compare(one_metric(T)).to_dict()["ranking"]] == [
        "C",
        "B",
        "A",
    ]


@pytest.mark.parametrize("missing", ["available", "complete", "worst"])
def test_without_gaps_the_policy_changes_nothing(missing):
    scores = benchmark(gaps=0)
    assert repr(beam.compare(scores, "accuracy", missing=missing)) == repr(
        beam.compare(scores, "accuracy")
    )


def test_gaps_are_refused_with_the_ways_forward():
    with pytest.raises(
        beam.IncompleteMatrixError, match="(?s)A lacks d3.*available.*complete.*×.*worst"
    ):
        beam.compare(one_metric(GAPPED))


def test_available_uses_every_score():
    result = beam.compare(one_metric(GAPPED), missing="available")
    assert (result.omnibus.method, result.omnibus.df, result.pairwise.test) == (
        "skillings_mack",
        2,
        "max_t",
    )
    assert (result.omnibus.statistic, result.omnibus.p_value) == pytest.approx(
        (5.19829, 0.074337), rel=1e-5
    )
    assert "by design or completely at random" in " ".join(result.summary())


@pytest.mark.parametrize(
    ("posthoc", "adjust", "said"),
    [
        ("wilcoxon", "holm", "adjusted"),
        ("wilcoxon", "none", "not adjusted"),
        ("nemenyi", "holm", "adjusted"),
    ],
)
def test_the_pairs_say_whether_p_is_adjusted(posthoc, adjust, said):
    result = beam.compare(one_metric(T), posthoc=posthoc, adjust=adjust)
    assert f"(the p-value is {said};" in str(result.pairwise)


def test_complete_says_what_it_left_out_and_keeps_the_control():
    scores = one_metric([[1, 2, 3, 4], [2, 1, 4, 3], [3, 3, 1, 1], [4, 4, None, None]])
    result = beam.compare(scores, missing="complete")
    assert result.left_out_tools == ("D",)
    assert "leaving out 1 tool (D)" in remark(result, "complete_block").text
    assert beam.compare(scores, missing="complete", control="d").left_out_datasets == ("d3", "d4")


@pytest.mark.parametrize("higher", [True, False])
def test_worst_ties_the_gaps_for_last(higher):
    result = beam.compare(
        one_metric([[1, 1], [None, 1], [None, None]]), higher_is_better=higher, missing="worst"
    )
    assert (result.mean_ranks.tolist(), result.coverage.tolist()) == ([1.25, 2, 2.75], [2, 1, 0])
    assert "Last place, tied, stands in for 3 gaps" in " ".join(result.summary())


def test_two_tools_are_joined_by_dataset_and_get_one_paired_test():
    rows = [("A", d, 11 * d) for d in range(1, 7)] + [("B", d, 10 * d) for d in range(6, 0, -1)]
    result = beam.compare(
        pd.DataFrame(rows, columns=["tool", "dataset", "m"]), higher_is_better=True
    )
    assert (result.omnibus.method, result.omnibus.p_value, result.groups) == (
        "wilcoxon",
        0.03125,
        (("A",), ("B",)),
    )


def test_with_two_tools_the_text_names_the_one_that_the_test_favours():
    lead = np.concatenate([np.arange(1, 23) * 1e-4, -np.arange(5, 23) * 0.01])
    result = beam.compare(one_metric([lead, np.zeros(40)]))
    assert "A has the best mean rank, but the test favours B" in " ".join(result.summary())
    assert "favour" not in beam.methods_text(result)


def test_exclusions_are_recorded_however_they_were_made():
    scores = benchmark(tuple("ABCD"), gaps=0)
    result = beam.compare(scores.drop(tools="D"), "accuracy", drop_datasets="d0")
    assert "excluded 1 further tool (D) and 1 further dataset (d0)" in beam.methods_text(result)
    assert beam.compare(scores, **result.manifest["options"]).to_dict() == result.to_dict()


def test_replicates_are_not_datasets():
    index = pd.MultiIndex.from_product(
        [list("ABC"), range(30), range(3)], names=["tool", "dataset", "seed"]
    )
    table = pd.DataFrame({"f1": np.random.default_rng(0).random(270)}, index)
    result = beam.compare(table)
    means = table.groupby(["tool", "dataset"]).mean().unstack().to_numpy()
    assert result.n_datasets == 30
    assert result.omnibus.p_value == pytest.approx(scipy_stats.friedmanchisquare(*means).pvalue)


def test_an_untestable_pair_is_in_no_group():
    result = beam.compare(
        one_metric([[1, 2, None, None], [2, 1, 1, 2], [None, None, 2, 1]]), missing="available"
    )
    assert result.groups == (("A", "B"), ("B", "C"))
    (pair,) = [
        row
        for row in pd.DataFrame(result.to_dict()["pairwise"], dtype=object).to_dict("records")
        if row["n"] == 0
    ]
    assert (pair["p_value"], pair["significant"]) == (None, None)


def test_groups_are_the_maximal_sets_with_no_significant_pair():
    result = beam.compare(benchmark(n=14), "accuracy", missing="available")
    alike, names = result.pairwise.p_value > 0.05, result.tool_names
    sets = [
        set(c)
        for r in range(1, 8)
        for c in itertools.combinations(range(7), r)
        if alike[np.ix_(c, c)].all()
    ]
    expected = {
        frozenset(names[i] for i in s) for s in sets if not any(s < other for other in sets)
    }
    assert len(expected) > 2
    assert set(map(frozenset, result.groups)) == expected


def test_an_undefined_statistic_gives_no_verdict():
    assert "p = NA" in " ".join(beam.compare(one_metric(np.ones((3, 4)))).summary())


def test_too_few_datasets_bring_a_warning():
    table = np.random.default_rng(0).random((15, 10))
    with pytest.warns(beam.BeamWarning, match="No pair can reach alpha"):
        beam.compare(table, "accuracy", posthoc="wilcoxon")


def test_a_tool_or_dataset_without_scores_is_left_out_by_name():
    table = np.pad(GAPPED, (0, 1), constant_values=np.nan)
    result = beam.compare(one_metric(table), missing="available")
    assert (result.left_out_tools, result.left_out_datasets) == (("D",), ("d6",))
    assert result.omnibus.statistic == pytest.approx(5.19829, rel=1e-5)
    assert [note.text[:18] for note in result.remarks] == [
        "Left out 1 dataset",
        "Left out 1 tool wi",
    ]


@pytest.mark.parametrize(
    ("scores", "options", "message"),
    [
        (benchmark(), {}, "one metric at a time.*accuracy., or name runtime or logloss"),
        (T, {}, "higher_is_better=True or False"),
        (one_metric(T), {"posthoc": "nemenyi", "control": "A"}, "dunn"),
        (one_metric(T), {"control": "Z"}, "no tool 'Z'"),
        (one_metric(T), {"missing": "impute"}, "missing must be"),
        (one_metric(T[:, :1]), {}, "at least 2 datasets"),
        (one_metric(ISLANDS), {"missing": "available"}, "{A and B} and {C and D}"),
        (one_metric(GAPPED), {"missing": "available", "posthoc": "conover"}, "wilcoxon"),
    ],
)
def test_bad_input(scores, options, message):
    with pytest.raises(beam.BeamError, match=message):
        beam.compare(scores, **options)


def test_the_manifest_repeats_the_run():
    first = beam.compare(
        benchmark(),
        "runtime",
        missing="available",
        method="permutation",
        seed=np.random.default_rng(0),
    )
    second = beam.compare(benchmark(), **first.manifest["options"])
    assert second.to_dict() == first.to_dict()


def test_figures_from_r(shared):
    duo = beam.compare(shared / "data/duo2018.csv", "ari", missing="available").omnibus
    assert (duo.statistic, duo.df, duo.p_value) == pytest.approx(
        (42.1787915951, 13, 6.12276452951e-05), rel=1e-10
    )
    ucr = beam.load_scores(shared / "data/ucr_bakeoff.csv.gz")
    available, complete = (beam.compare(ucr, missing=m) for m in ("available", "complete"))
    assert (available.omnibus.statistic, available.omnibus.df) == pytest.approx(
        (1827.89955589, 39), rel=1e-10
    )
    assert (complete.omnibus.statistic, complete.n_datasets) == pytest.approx(
        (1842.07218552, 112), rel=1e-10
    )
