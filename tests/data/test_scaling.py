"""Scaling within datasets, a metric for each dataset, weights, and the warning about units."""

import numpy as np
import pandas as pd
import pytest

import beam
from beam._core.errors import collecting, find_note
from beam.cards import Registry
from beam.data._options import Preparation
from beam.data._prepare import prepare, warn_if_units_decide
from tests.support.runs import loaded, random_runs, typed
from tests.support.tables import one_metric

ERRORS = "tool,dataset,rmse / A,x,2 / B,x,4 / C,x,10 / A,y,300 / B,y,100 / C,y,200"


def prepared(scores, **options):
    cards = tuple(map(Registry().find, scores.metric_ids))
    with collecting():
        return prepare(scores, cards, Preparation(**options), one_metric=True)


@pytest.mark.parametrize(
    ("options", "expected", "way"),
    [
        ({"scale": "min_max"}, [[1, 0], [0.75, 1], [0, 0.5]], "higher"),
        ({"scale": "rank"}, [[1, 3], [2, 1], [3, 2]], "lower"),
        ({"scale": "log"}, np.log([[2, 300], [4, 100], [10, 200]]), "lower"),
        ({"scale": "ratio", "reference": "B"}, [[0.5, 3], [1, 1], [2.5, 2]], "lower"),
        ({"scale": "between", "reference": ("C", "B")}, [[4 / 3, -1], [1, 1], [0, 0]], "higher"),
        (
            {"scale": "between", "reference": ["C", "B"], "clip": True},
            [[1, 0], [1, 1], [0, 0]],
            "higher",
        ),
    ],
)
def test_each_scaling_and_its_direction(options, expected, way):
    result = beam.compare(typed(ERRORS), **options)
    np.testing.assert_allclose(result.prepared.values[:, :, 0], expected, 1e-15)
    assert result.higher_is_better == (way == "higher")
    assert f"after this, {way} is better" in beam.methods_text(result)
    assert result.manifest["preparation"]["polarity"] == {"rmse": f"{way}_is_better"}


@pytest.mark.parametrize("scale", ["min_max", "ratio", "log", "rank"])
def test_scaling_is_fitted_on_the_means_and_applied_to_the_runs(scale):
    frame = random_runs(0, failed=0, missing=0)
    data = prepared(loaded(frame), scale=scale, reference="A" if scale == "ratio" else None)
    runs = frame.runtime.to_numpy().reshape(4, 5, 3)
    means = runs.mean(axis=2, keepdims=True)
    expected = {
        "min_max": (means.max(axis=0) - runs) / np.ptp(means, axis=0),
        "ratio": runs / means[0],
        "log": np.log(runs),
    }
    if scale != "rank":
        np.testing.assert_allclose(data.metric.runs.dense(), expected[scale], atol=1e-14)
    np.testing.assert_allclose(
        data.metric.runs.dense().mean(axis=2), data.values[:, :, 0], atol=2e-11
    )
    assert data.metric.runs.dense().std(axis=2).mean() > 0


def test_a_failure_is_0_on_a_scaled_score_and_still_ranks_last():
    scores = typed("tool,dataset,rmse / A,x,2 / B,x,4 / C,x,crash / A,y,5 / B,y,OOM / C,y,crash")
    last, zero = (prepared(scores, scale="min_max", on_failure=how) for how in ("last", 0))
    assert (
        last.values[:, :, 0].tolist() == zero.values[:, :, 0].tolist() == [[1, 1], [0, 0], [0, 0]]
    )
    assert last.metric.tested.mean_ranks.tolist() == [1, 2.25, 2.75]
    assert zero.metric.tested.mean_ranks.tolist() == [1, 2.5, 2.5]


@pytest.mark.parametrize(
    ("change", "options", "message"),
    [
        (("B,y,100", "B,y,"), {"scale": "ratio", "reference": "B"}, "none for B on y"),
        (("B,y,100", "B,y,crash"), {"scale": "ratio", "reference": "B"}, "none for B on y"),
        (("B,y,100", "B,y,0"), {"scale": "ratio", "reference": "B"}, "positive .*: B on y is 0"),
        (("C,x,10", "C,x,0"), {"scale": "ratio", "reference": "B"}, "positive .*: C on x is 0"),
        (("C,x,10", "C,x,0"), {"scale": "log"}, "C on x is 0"),
        (("C,x,10", "C,x,inf"), {"scale": "min_max"}, "finite .*: C on x is inf"),
        ((), {"scale": "between", "reference": ("C", "A")}, "no better here: A on y is 300"),
        ((), {"scale": "between", "reference": "A"}, "needs two tools"),
        ((), {"scale": "ratio"}, "needs one tool"),
        ((), {"scale": "ratio", "reference": "b2"}, "There is no tool 'b2'"),
        ((), {"scale": "ratio", "reference": "B", "drop_tools": "B"}, "cannot be left out"),
        ((), {"reference": "A"}, "only used with"),
        ((), {"scale": "log", "clip": True}, "only used with"),
    ],
)
def test_what_cannot_be_scaled_is_refused_by_cell(change, options, message):
    with pytest.raises(beam.BeamError, match=message):
        beam.gaps(typed(ERRORS.replace(*change) if change else ERRORS), **options)


def by_task():
    tasks = {
        "auc": [(0.9, 0.8, 0.7), (0.85, 0.8, 0.6)],
        "logloss": [(0.3, 0.4, 0.5), (0.6, 0.5, 0.9)],
        "rmse": [(30, 31, 35), (2, 3, 2.5)],
    }
    return pd.DataFrame(
        {"tool": tool, "dataset": f"{metric}{d}", metric: score}
        for metric, rows in tasks.items()
        for d, row in enumerate(rows)
        for tool, score in zip("ABC", row, strict=True)
    )


@pytest.mark.parametrize("scale", [None, "min_max", "rank", "log", "ratio"])
def test_each_dataset_uses_its_own_metric(scale):
    options = {"scale": scale, "reference": "B" if scale == "ratio" else None}
    result = beam.compare(by_task(), ["auc", "logloss", "rmse"], **options)
    assert result.omnibus.statistic == pytest.approx(25 / 3)
    assert result.omnibus.p_value == pytest.approx(0.015504, abs=1e-6)
    assert result.standings() == {"A": 1, "B": 2, "C": 3}
    assert "no score was missing" in beam.methods_text(result)
    assert "auc on 2 datasets, logloss on 2 datasets and rmse on 2" in beam.methods_text(result)


def test_the_metric_with_the_most_scores_is_used_and_else_the_first():
    scores = typed("tool,dataset,auc,logloss / A,x,.9,.5 / B,x,.8,.4 / A,y,.9,.5 / B,y,,.4")
    assert prepared(scores).values[:, :, 0].tolist() == [[0.9, -0.5], [0.8, -0.4]]


def grouped():
    values = np.array([[0.8, 0.8, 0.8, 0.8, 0.5], [0.7] * 5])[:, :, None]
    info = {"domain": dict(zip("abcde", "ppppq", strict=True))}
    return beam.Scores(values, ["A", "B"], list("abcde"), ["f1"], _dataset_info=info)


@pytest.mark.parametrize("given", ["domain", {"a": 1, "b": 1, "c": 1, "d": 1, "e": 4}])
def test_dataset_weights(given):
    data = prepared(grouped(), dataset_weights=given)
    assert data.values[:, :, 0] @ data.weights == pytest.approx([0.65, 0.70])


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ("domian", "Did you mean domain"),
        ({"a": 1}, "no weight for b, c, d and e"),
        (dict.fromkeys("abcdez", 1), "There is no dataset 'z'"),
        (dict.fromkeys("abcde", 0), "a weight of 0"),
        (pd.Series(-1.0, list("abcde")), "at least 0"),
        ([1, 2, 3, 4, 5], "a mapping by dataset"),
    ],
)
def test_bad_weights_are_refused(given, message):
    with pytest.raises(beam.BeamError, match=message):
        beam.rank(grouped(), dataset_weights=given)


@pytest.mark.parametrize("analysis", ["bayes", "gaps", "difficulty"])
def test_an_analysis_that_cannot_honour_weights_refuses_them(analysis):
    with pytest.raises(beam.BeamError, match=f"{analysis} counts every dataset once"):
        getattr(beam, analysis)(grouped(), dataset_weights="domain")


UNITS = np.array([[0.1, 0.2, 0.3, 0.15, 0.25, 5050], [0.2, 0.4, 0.6, 0.3, 0.5, 5000]])


def units_note(table, metric="rmse", **options):
    with collecting() as notes:
        warn_if_units_decide(
            prepared(one_metric(table, metric=metric), **options).metric, "The mean"
        )
    return find_note(notes, "units_decide")


def test_a_warning_says_when_units_decide():
    assert 'scale="log"' in units_note(UNITS)
    assert units_note(UNITS, scale="ratio", reference="B") is None
    assert units_note(UNITS[:, :5]) is None
    assert units_note([[0.5, 0.5, 0.5, 0.1], [0.501, 0.502, 0.501, 0.9]], "accuracy") is None
    assert units_note(np.outer([1, 1.1], np.logspace(0, 4, 30)))


def test_wilcoxon_on_raw_differences_has_that_warning_too():
    scores = one_metric(UNITS, metric="rmse", polarity="lower_is_better")
    assert find_note(beam.compare(scores, posthoc="wilcoxon").warnings, "units_decide")
    assert not find_note(beam.compare(scores).warnings, "units_decide")


def test_a_dataset_that_lacks_a_metric_does_not_look_easier_on_shared_metrics():
    values = np.tile([[[0.9, 0.2]], [[0.8, 0.1]], [[0.1, 0.9]]], (1, 3, 1))
    values[:, 2, 1] = np.nan
    scores = beam.Scores(values, list("ABC"), list("xyz"), ["ari", "nmi"])
    released = beam.difficulty(scores)
    assert released.discrimination.pooled_score.mean(axis=0).argmax() == 2
    assert find_note(released.warnings, "uneven_metrics").data["datasets"] == ["z"]
    shared = beam.difficulty(scores, shared_metrics=True)
    assert np.ptp(shared.discrimination.pooled_score, axis=1).max() == 0
    assert find_note(shared.warnings, "uneven_metrics") is None
    assert "We left out nmi, which some datasets lacked." in beam.methods_text(shared)


def test_families_come_from_an_annotation(tmp_path):
    frame = random_runs(0, failed=0, missing=0).drop(columns=["limit", "status"])
    frame["kind"] = frame.tool.map(dict(zip("ABCD", "xxyy", strict=True)))
    scores = beam.load_scores(frame, tool_info="kind")
    assert beam.difficulty(scores, "kind").concordance.families == tuple("xxyy")
    with pytest.raises(beam.BeamError, match="Did you mean kind"):
        beam.difficulty(scores, "kinds")
    frame.to_csv(tmp_path / "runs.csv", index=False)
    (tmp_path / "beam.yaml").write_text(
        "inputs: {scores: runs.csv, tool_info: [kind]}\n"
        "analyses: {hard: {kind: difficulty, families: kind}}\n"
    )
    assert beam.run(tmp_path / "beam.yaml")["hard"].concordance.families == tuple("xxyy")
