import json

import numpy as np
import pandas as pd
import pytest

import beam
from beam import mcda
from tests.support.runs import typed
from tests.support.tables import EXAMPLE, benchmark, one_metric

CLUSTERING = EXAMPLE / "clustering.csv"


def test_the_default_ranking_equals_one_by_hand():
    frame = pd.read_csv(CLUSTERING, na_values=">3").drop(columns="status")
    frame[["runtime", "peak_memory"]] = -np.log(frame[["runtime", "peak_memory"]])
    means = frame.drop(columns="dataset").groupby("tool", sort=False).mean()
    expected = ((means - means.min()) / (means.max() - means.min())).mean(axis=1)
    result = beam.rank(CLUSTERING, on_failure="gap")
    np.testing.assert_allclose(result.result.composite, expected, rtol=1e-12)
    assert result.top_tool is None  # The failures, taken as gaps, decide.
    assert expected.idxmax() == result.to_dict()["ranking"][0]["tool"]


def test_means_that_differ_from_ranks_are_not_blamed_on_gaps():
    # A has the better mean through one outlier, with or without the dataset that it lacks.
    assert (
        beam.rank(one_metric([[9, 0, 0, 0, None], [1, 1, 1, 1, 1]]), sensitivity=False).warnings
        == ()
    )


def test_tools_that_share_no_dataset_have_no_winner():
    result = beam.rank(one_metric([[1, None], [None, 2]]))
    assert (result.top_tool, "share no dataset" in str(result)) == (None, True)


def test_adjusted_ranks_are_not_put_on_the_cards_log_scale():
    scores = benchmark(gaps=0).select(metrics="runtime")
    ranks = scores.table().rank().mean(axis=1)
    result = beam.rank(scores, across_datasets="rank")
    np.testing.assert_allclose(
        result.result.composite, (ranks.max() - ranks) / np.ptp(ranks), atol=1e-14
    )


@pytest.mark.parametrize(("gaps", "rule"), [(0, "rank"), (0.2, "rank"), (0.2, "card")])
def test_adjusted_ranks_come_with_their_limit(gaps, rule):
    result = beam.rank(benchmark(gaps=gaps), across_datasets=rule, sensitivity=False)
    for text in (str(result), beam.methods_text(result)):
        assert ("Adjusted ranks favour" in text) == (gaps > 0 and rule == "rank")


def test_given_weights_are_reported_without_noise():
    result = beam.rank(CLUSTERING, [3, 3, 1, 1], across_datasets="rank")
    assert list(result.manifest["weights"].values()) == [0.375, 0.375, 0.125, 0.125]
    assert "for 37.5% of the weight" in str(result)


def test_distances_from_a_target_are_taken_before_averaging():
    scores = one_metric([[-1, 1], [0.1, 0.1]], metric="bias", polarity="target_value")
    assert beam.rank(scores).matrix.ravel().tolist() == [1, 0.1]
    assert beam.rank(scores, targets={"bias": 5}).matrix.ravel().tolist() == [5, 4.9]


def test_a_cards_range_anchors_the_scale_only_on_request():
    table = pd.DataFrame({"tool": ["A", "B"], "ari": [0.5, 0.0]})
    assert beam.rank(table).result.composite.tolist() == [1, 0]
    assert beam.rank(table, bounds="card").result.composite.tolist() == pytest.approx(
        [2 / 3, 1 / 3]
    )


def test_a_score_outside_the_range_is_named_with_a_hint():
    table = pd.DataFrame({"tool": ["A", "B"], "dataset": "x", "accuracy": [0.5, 183.0]})
    with pytest.raises(beam.BeamError, match="B on x is 183.*another scale"):
        beam.rank(table)
    assert "used as they are" in str(beam.rank(table, polarity={"acc": "higher_is_better"}))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"scores": [[1, 2], [3, 4]]}, "no card for 'metric_1' and 'metric_2'"),
        ({"scores": [1, 2]}, r"shape \(2,\)"),
        ({"scores": [[0], [1]], "metrics": "runtime"}, "positive scores: runtime of tool_1"),
        ({"metrics": ["arri"]}, "no metric 'arri'. Did you mean ari"),
        ({"polarity": {"ari": "up"}}, "polarity of ari"),
        ({"missing": "drop"}, "missing must be"),
        ({"weights": [1, -1, 1, 1]}, "nmi is negative"),
        ({"weights": {"ari": 1}}, "no value for nmi"),
        ({"across_datasets": "mode"}, "across_datasets must be"),
        ({"across_datasets": "rank", "bounds": "card"}, "summarised by ranks"),
        ({"sensitivity": False, "choice_grid": True}, "leave those on"),
        ({"n_samples": 10**9}, "limit"),
    ],
)
def test_bad_input(arguments, message):
    with pytest.raises(beam.BeamError, match=message):
        beam.rank(**{"scores": CLUSTERING} | arguments)


@pytest.mark.parametrize(
    "options",
    [
        {
            "weights": {"ari": 3, "nmi": 1, "time": 1, "memory": 0},
            "method": "topsis",
            "bounds": {"ari": "card"},
        },
        {
            "weights": "entropy",
            "method": "promethee_ii",
            "method_options": {"preference": "v_shape", "p": 0.3},
        },
        {"weights": "ahp", "comparisons": [[1, 3], [1 / 3, 1]], "metrics": ["runtime", "ari"]},
        {"across_datasets": "rank", "drop_tools": "ward", "seed": np.random.default_rng(1)},
    ],
)
def test_the_manifest_repeats_the_run(options):
    first = beam.rank(CLUSTERING, n_samples=100, **options)
    manifest = json.loads(json.dumps(first.manifest))
    second = beam.rank(CLUSTERING, cards=manifest["cards"], **manifest["options"])
    np.testing.assert_allclose(second.result.composite, first.result.composite, rtol=1e-14)
    assert second.sensitivity.smaa.to_dict() == first.sensitivity.smaa.to_dict()
    assert len(manifest["input"]["sha256"]) == 64
    assert list(manifest["weights"].values()) == first.result.weights.tolist()


def test_reordering_the_table_changes_nothing():
    scores = benchmark()
    mixed = scores.select(
        tools=[3, 6, 0, 1, 5, 4, 2], datasets=range(11, -1, -1), metrics=[2, 0, 1]
    )
    first, second = beam.rank(scores, "critic"), beam.rank(mixed, "critic")
    pd.testing.assert_frame_equal(first.to_frame(), second.to_frame(), rtol=1e-12)
    assert first.sensitivity.sentences == second.sensitivity.sentences


def test_sensitivity_equals_plain_reruns():
    scores = benchmark()
    result = beam.rank(scores, [1, 2, 3], choice_grid=True)
    checks = result.sensitivity
    reruns = [
        beam.rank(scores.drop(datasets=b), [1, 2, 3], sensitivity=False).result.ranks
        for b in range(12)
    ]
    np.testing.assert_array_equal(checks.leave_one_dataset_out.ranks, reruns)
    spread = result.result.weights * result.result.normalized.std(axis=0)
    np.testing.assert_allclose(checks.influence, spread / spread.sum())
    assert (len(checks.sentences), dict(checks.skipped)) == (3, {})
    whole = beam.robustness(scores, weights=[1, 2, 3])
    np.testing.assert_array_equal(checks.choice_grid.ranks, whole.positions)


def test_an_analysis_that_cannot_run_is_named_and_does_not_stop_the_ranking():
    result = beam.rank([[0.9], [0.8]], metrics="ari")
    assert set(result.sensitivity.skipped) == {
        "smaa",
        "leave_one_metric_out",
        "leave_one_dataset_out",
        "influence",
    }
    assert "Not run: leave one dataset out. There is only one dataset." in repr(result)
    large = beam.rank(
        np.random.default_rng(0).random((3, 11)), method="comet", polarity="lower_is_better"
    )
    assert "beam.mcda.smaa" in large.sensitivity.skipped["smaa"]


@pytest.mark.parametrize("name", ["duo2018.csv", "openproblems_batch.csv"])
def test_the_grid_on_real_tables(shared, name):
    scores = beam.load_scores(shared / "data" / name)
    unscored = np.flatnonzero(np.isnan(scores.values).all(axis=(1, 2)))
    for method in mcda._recipe.AGGREGATIONS:
        options = {
            "method_options": {"n_values": 2} if method == "comet" else None,
            "sensitivity": False,
        }
        for weights in ("equal", "entropy", "std", "critic", "merec"):
            for missing in ("error", "available", "worst", "impute"):
                plain = (method, weights) == ("saw", "equal") and not len(unscored)
                if missing == "error" or (missing == "available" and not plain):
                    with pytest.raises(beam.IncompleteMatrixError, match="worst"):
                        beam.rank(scores, weights, method, missing=missing, **options)
                else:
                    ranking = beam.rank(scores, weights, method, missing=missing, **options)
                    assert np.isfinite(ranking.result.composite).all()


@pytest.mark.parametrize("options", [{}, {"normalization": {"accuracy": "zscore"}}])
def test_a_manifest_repeats_the_other_choices_too(options):
    text = "tool,dataset,runtime,accuracy / A,x,2.2,.5 / A,y,9.4,.6 / B,x,3.5,.7 / B,y,crash,"
    first = beam.rank(typed(text), choice_grid=True, n_samples=10, **options)
    assert str(beam.rank(typed(text), **first.manifest["options"])) == str(first)


def test_leaving_out_a_metric_without_weight_is_no_check():
    table, metrics = [[0.9, 0.5, 60], [0.8, 0.6, 5]], ["ari", "nmi", "runtime"]
    found = beam.rank(table, [2, 1, 0], metrics=metrics).sensitivity
    assert found.leave_one_metric_out.labels == ("ari", "nmi")
    assert beam.rank(table, [1, 0, 0], metrics=metrics).sensitivity.leave_one_metric_out is None
