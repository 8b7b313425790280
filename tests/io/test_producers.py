"""The files of known programs. Those in written/ come from the programs themselves."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import beam

WRITTEN = Path(__file__).with_name("written")


@pytest.mark.parametrize("read", [str, pd.read_csv])
def test_mlflow_has_parameters_that_are_no_metrics_and_parents_that_are_no_runs(read):
    scores = beam.load_scores(read(WRITTEN / "mlflow.csv"))
    assert scores.metric_ids == ("metrics.accuracy", "metrics.margin")
    assert scores.table("accuracy").loc["svm"].to_dict() == {"iris": 0.915, "wine": 0.815}
    runs = scores.select(metrics="accuracy").runs()
    assert runs["status"].value_counts().to_dict() == {"ok": 7, "crash": 1}
    assert set(runs["replicate"]) == {"1", "2"}


def test_the_trials_of_optuna_are_configurations():
    with pytest.raises(beam.BeamError, match=r"params_lr.*`config` and `tune_on`"):
        beam.load_scores(WRITTEN / "optuna.csv")
    with pytest.raises(beam.BeamError, match="say which direction"):
        beam.load_scores(WRITTEN / "optuna.csv", config="params_lr", tune_on="value")
    options = {"config": "params_lr", "tune_on": "value", "polarity": {"value": "higher_is_better"}}
    scores = beam.load_scores(WRITTEN / "optuna.csv", **options)
    assert scores.table()["all"].to_dict() == pytest.approx({"svm": 0.8, "knn": 0.6})


def test_an_export_of_weights_and_biases(tmp_path):
    (path := tmp_path / "wandb_export.csv").write_text(
        '"Name","State","Notes","User","Tags","Created","Runtime","Sweep","dataset","epochs",'
        '"model","seed","test/accuracy"\n'
        '"calm-sun-1","finished","-","","","2025-01-01T10:00:00.000Z","61","","x","9","A","1","0.9"\n'
        '"red-sea-2","crashed","-","","","2025-01-01T11:00:00.000Z","2","","x","9","B","1","0.95"\n'
    )
    scores = beam.load_scores(path)
    assert (scores.tool_names, scores.metric_ids) == (("A", "B"), ("Runtime", "test/accuracy"))
    assert np.isnan(scores.values[1]).all()


def test_google_benchmark_is_read_in_seconds_without_its_aggregates():
    path = WRITTEN / "google_benchmark.json"
    means = {x["name"]: x["real_time"] for x in json.loads(path.read_text())["benchmarks"]}
    scores = beam.load_scores(path, metrics="real_time")
    assert (scores.tool_names, scores.dataset_names) == (("sort", "scan"), ("10", "1000"))
    expected = [means["sort/10_mean"] / 1e9, means["scan/10_mean"] / 1e3]
    assert scores.values[:, 0, 0] == pytest.approx(expected)
    assert scores.runs()["status"].tolist() == ["ok"] * 6 + ["crash"] * 2


def test_the_csv_of_google_benchmark(tmp_path):
    (path := tmp_path / "times.csv").write_text(
        "name,iterations,real_time,cpu_time,time_unit,bytes_per_second,items_per_second,label,"
        'error_occurred,error_message\n"BM_a/8",10,700,690,ns,,,,,\n"BM_b/8",10,2,2,ms,,,,,\n'
    )
    assert beam.load_scores(path).values[:, 0, 0] == pytest.approx([7e-7, 2e-3])


def test_inspect_has_epochs_and_errors():
    runs = beam.load_scores(WRITTEN / "inspect").runs()
    assert runs.groupby("tool")["value"].sum().to_dict() == {"mockllm/large": 6, "mockllm/small": 3}
    assert runs["status"].value_counts().to_dict() == {"ok": 15, "crash": 1}
    assert (set(runs["item"]), set(runs["replicate"])) == (set("1234"), set("12"))


def harness(model, shift):
    scores = {"toxic,none": 0.1 + shift, "toxic_stderr,none": 0.01, "alias": "x"}
    filtered = {"exact_match,strict": 0.5 + shift, "exact_match,loose": 0.7}
    return {
        "results": {"all": scores, "a": scores, "b": filtered},
        "group_subtasks": {"all": ["a", "b"], "a": []},
        "higher_is_better": {"a": {"toxic": False}},
        **{"configs": {}, "versions": {}, "config": {}, "model_name": model, "date": 1.7e9},
    }


def test_the_harness_gives_directions_filters_and_groups():
    scores = beam.load_scores(harness("A", 0))
    assert (scores.dataset_names, scores.polarity) == (("a", "b"), {"toxic": "lower_is_better"})
    assert scores.metric_ids == ("toxic", "exact_match,strict", "exact_match,loose")
    assert beam.load_scores(harness("A", 0), where={"filter": "loose"}).table().iloc[0, 0] == 0.7


@pytest.mark.parametrize(
    "data",
    [
        {"results": {"x": {"acc": 0.9}}, "config": {"batch": 8}, "date": 1.7e9},
        {"A": {"x": 0.9, "timestamp": 1.7e9}, "B": {"x": 0.8, "timestamp": 1.8e9}},
        {"results": {"x": 0.9, "y": 0.7}, "config": {"x": 8, "y": 3}},
    ],
)
def test_other_json_that_mixes_scores_with_settings_is_refused(data):
    with pytest.raises(beam.BeamError, match="setting"):
        beam.load_scores(data)


def test_a_folder_of_other_files_is_refused(tmp_path):
    (tmp_path / "a.csv").write_text("tool,acc\nA,.5\n")
    with pytest.raises(beam.BeamError, match=r"is a folder.*\*\.csv"):
        beam.load_scores(tmp_path)


def test_the_real_results_of_the_harness(shared):
    result = beam.compare(shared / "data" / "as_saved" / "lm_eval" / "mmlu_pro_plus")
    assert sorted(result.scores.table().mean(axis=1)) == pytest.approx(
        [0.365714, 0.376429], abs=1e-6
    )
    assert result.pairwise.to_frame()["p_value"].item() == pytest.approx(0.0703125)


def test_the_real_folder_of_mteb(shared):
    board = beam.leaderboard(shared / "data" / "as_saved" / "mteb").to_frame()
    assert board["estimate"].tolist() == pytest.approx([0.771898, 0.653809], abs=1e-6)
    table = beam.load_scores(shared / "data" / "as_saved" / "mteb_scores.csv").table().dropna()
    assert beam.stats.friedman(table).statistic == pytest.approx(549.0432156978)


def test_the_real_files_of_tsml(shared):
    scores = beam.load_scores(shared / "data" / "as_saved" / "tsml_multivariate")
    assert (scores.values.shape, scores.metric_ids) == ((20, 26, 1), ("accuracy",))
    assert beam.stats.friedman(scores.table().dropna()).statistic == pytest.approx(116.5298368780)


@pytest.mark.parametrize(
    ("key", "column", "values"),
    [("n-shot", "n_shot", (0, 5)), ("n-samples", "n_samples", [{"effective": x} for x in (9, 99)])],
)
def test_runs_of_the_harness_under_other_conditions_are_refused(tmp_path, key, column, values):
    for tool, value in zip("AB", values, strict=True):
        data = harness(tool, 0) | {key: {"a": value}}
        (tmp_path / f"results_{tool}.json").write_text(json.dumps(data))
    with pytest.raises(beam.BeamError, match=f'different conditions.*keep="{column}"'):
        beam.load_scores(tmp_path)
    assert beam.load_scores(tmp_path, keep=column).values.shape == (2, 2, 3)


def test_means_over_different_subsets_of_mteb_are_refused(tmp_path):
    for tool, found in (("A", {"en": 0.8, "de": 0.4}), ("B", {"en": 0.7})):
        scores = {"test": [{"hf_subset": x, "main_score": y} for x, y in found.items()]}
        (folder := tmp_path / tool / "1").mkdir(parents=True)
        data = {"task_name": "T", "mteb_version": "2", "scores": scores}
        (folder / "T.json").write_text(json.dumps(data))
    with pytest.raises(beam.BeamError, match=r"\(test/de test/en and test/en\)"):
        beam.load_scores(tmp_path)
    chosen = beam.load_scores(tmp_path, where={"split": "test", "hf_subset": "en"})
    assert chosen.values.ravel().tolist() == [0.8, 0.7]
    assert beam.load_scores(tmp_path, keep="subsets").values.ravel() == pytest.approx([0.6, 0.7])
