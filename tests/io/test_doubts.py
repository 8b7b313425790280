"""Where the reader doubts, it refuses, and each option that it offers gives one reading."""

import io

import numpy as np
import pandas as pd
import pytest

import beam
from tests.io.test_hints import hints
from tests.support.runs import typed

ROWS = "x,.91,.85,.7|y,.72,.78,.6|z,.66,.51,.4|w,.83,.62,.5"


def load(text, **options):
    return beam.load_scores(io.StringIO(text.replace("|", "\n")), **options)


def readings(text, **options):
    with pytest.raises(beam.BeamError) as caught:
        load(text, **options)
    return [load(text, **options, **hint) for hint in hints(str(caught.value))]


def statuses(scores):
    return scores.runs().drop_duplicates(["tool", "dataset", "replicate"])["status"].tolist()


def test_summaries_are_left_out_where_name_and_numbers_agree():
    scores = load(f"dataset,A,B,C|{ROWS}|Mean,.78,.69,.55")
    assert scores.dataset_names == ("x", "y", "z", "w")
    assert "Left out 'Mean', which is the mean of the others." in str(scores)
    assert scores.drop(datasets="Mean").dataset_names == scores.dataset_names
    text = "tool,x,y,z,Wins,Average_Rank|A,.9,.7,.6,2,1.33|B,.8,.75,.5,1,1.67|C,.1,.2,.3,0,3"
    assert load(text).dataset_names == ("x", "y", "z")
    text = "dataset,A,B|exam,.6,.5|exam_a,.8,.7|exam_b,.4,.3|quiz,.9,.1"
    assert load(text).dataset_names == ("exam_a", "exam_b", "quiz")


@pytest.mark.parametrize("row", ["Mean,.1,.2,.3", "v,.78,.69,.55", "timestamp,17,18,19"])
def test_a_label_is_refused_where_only_its_name_or_its_numbers_speak(row):
    text = f"dataset,A,B,C|{ROWS}|{row}"
    assert [len(x.dataset_names) for x in readings(text)] == [4, 5]
    source = io.StringIO(text.replace("|", "\n"))
    assert (
        beam.compare(source, "accuracy", drop_datasets=row.split(",")[0]).scores.values.size == 12
    )


@pytest.mark.parametrize(
    "text", ["dataset,A,B|{0}0,.9,.8|{0}1,.7,.6", "tool,{0}0,{0}1|A,.9,.7|B,.8,.6"]
)
@pytest.mark.parametrize(("prefix", "dataset"), [("fold", "all"), ("iris_fold", "iris")])
def test_datasets_that_are_named_as_folds_are_replicates(text, prefix, dataset):
    scores = load(text.format(prefix), metrics="accuracy")
    assert (scores.dataset_names, scores._origin.n_folds) == ((dataset,), 2)
    assert scores.values.ravel().tolist() == [0.8, 0.7]
    assert len(load(text.format(prefix), keep=f"{prefix}0").dataset_names) == 2


@pytest.mark.parametrize(("a", "b"), [("svm", "SVM"), ("acme/net", "acme__net")])
def test_two_spellings_of_a_label_are_refused(a, b):
    found = readings(f"tool,dataset,acc|{a},x,.9|{b},y,.8|B,x,.5|B,y,.5")
    assert [x.tool_names for x in found] == [(a, "B"), (a, b, "B")]


def test_labels_that_only_share_their_digits_are_two():
    assert len(load("tool,acc|k_1_11,.9|k_11_1,.8|1e-4,.7|1e4,.2").tool_names) == 4


@pytest.mark.parametrize("corner", ["", "Function", "Classifiers:"])
def test_a_file_must_say_what_its_rows_are(corner):
    found = readings(f"{corner},A,B,C|{ROWS}")
    assert [x.tool_names for x in found] == [("x", "y", "z", "w"), ("A", "B", "C")]
    assert load(f"{corner},acc,f1,auc|{ROWS}").tool_names == ("x", "y", "z", "w")
    frame = pd.DataFrame([[0.9, 0.5], [0.8, 0.7]], ["A", "B"], ["x", "y"])
    assert beam.load_scores(frame).tool_names == ("A", "B")


@pytest.mark.parametrize(
    ("column", "good", "bad"),
    [
        ("solved", "True", "False"),
        ("converged", "1", "0"),
        ("category", "correct", "wrong"),
        ("status", "sat", "unknown"),
        ("status", "converged", "not converged"),
    ],
)
@pytest.mark.parametrize("metrics", [None, "time"])
def test_a_quick_run_without_an_answer_failed(column, good, bad, metrics):
    scores = load(f"tool,dataset,time,{column}|A,x,50,{good}|B,x,1,{bad}", metrics=metrics)
    assert (scores.metric_ids, statuses(scores)) == (("time",), ["ok", "crash"])


def test_solved_is_still_a_metric_and_benchexec_keeps_its_causes():
    text = "tool,dataset,time,solved|A,x,50,True|B,x,1,False"
    assert load(text, metrics="solved").values.ravel().tolist() == [1, 0]
    text = "tool,task,status,category,cputime|A,x,false(reach),correct,5|B,x,true,wrong,1"
    assert statuses(load(f"{text}|C,x,TIMEOUT,error,900")) == ["ok", "crash", "timeout"]


@pytest.mark.parametrize(
    "word", ["CANCELLED", "CANCELLED by 1001", "NODE_FAIL", "PRUNED", "killed"]
)
def test_a_state_that_may_be_a_failure_or_a_gap_must_be_declared(word):
    text = f"tool,dataset,time,State|A,x,5,COMPLETED|B,x,1,{word}|C,x,1,{word}"
    with pytest.raises(beam.BeamError, match="may be a failure or a gap"):
        load(text)
    assert statuses(load(text, statuses={word: "crash"})) == ["ok", "crash", "crash"]


@pytest.mark.parametrize("runs", ["1234", "1122"])
def test_train_and_test_rows_are_not_averaged(runs):
    rows = zip(runs, ["train,1", "test,.6", "train,1", "test,.8"], strict=True)
    (scores,) = readings("tool,dataset,run,split,acc|" + "|".join(f"A,x,{a},{b}" for a, b in rows))
    assert scores.values.item() == 0.7


def test_where_takes_lists_and_numbers_and_names_a_value_that_no_row_has():
    text = "dataset,lr,A,B|x,0.10,1,2|y,0.10,3,4|z,0.1,5,7|x,0.01,7,8"
    scores = load(text, where={"lr": 0.1, "dataset": ["x", "y"]})
    assert scores.values[:, :, 0].tolist() == [[1, 3], [2, 4]]
    with pytest.raises(beam.BeamError, match="No row has 'q' in the column dataset"):
        load(text, where={"dataset": "q"})


TRIALS = (
    "tool,dataset,trial,lr,val_acc,test_acc|A,x,1,.1,.9,.88|A,x,2,.01,.2,.2|"
    "B,x,3,.01,.7,.71|B,x,4,.1,.7,.95|C,x,5,,,.5"
)


@pytest.mark.parametrize("metrics", [None, "test_acc"])
def test_tuning_keeps_the_best_configuration_and_the_first_of_a_tie(metrics):
    with pytest.raises(beam.BeamError, match=r"differ in the column lr.*`config` and `tune_on`"):
        load(TRIALS, metrics=metrics)
    scores = load(TRIALS, config="lr", tune_on="val_acc", metrics=metrics)
    assert (scores.metric_ids, scores.values.ravel().tolist()) == (("test_acc",), [0.88, 0.71, 0.5])
    assert (
        "best mean val_acc was kept, out of 2 configurations for A and B and 1 configuration for C"
        in beam.methods_text(beam.results(scores))
    )


def test_tuning_on_the_reported_metric_is_refused():
    with pytest.raises(beam.BeamError, match="test_acc chose the configurations"):
        load(TRIALS, config="lr", tune_on="test_acc", metrics="test_acc")
    with pytest.raises(beam.BeamError, match="val_acc chose the configurations"):
        beam.results(load(TRIALS, config="lr", tune_on="val_acc"), metric="val_acc")


@pytest.mark.parametrize("seed", range(5))
def test_tuning_agrees_with_pandas_and_a_crash_does_not_help(seed):
    rng = np.random.default_rng(seed)
    keys = ["tool", "dataset", "depth", "seed"]
    table = pd.MultiIndex.from_product(
        [list("AB"), list("xyz"), [2, 4, 8], [1, 2]], names=keys
    ).to_frame(False)
    table = table.assign(val_acc=rng.random(36), test_acc=rng.random(36), status="ok")
    table.loc[rng.choice(36, 4, replace=False), "status"] = "crash"
    table = table.sample(frac=1, random_state=seed)
    finished = table["status"] == "ok"
    means = table.assign(val_acc=table["val_acc"] * finished).groupby(keys[:3])["val_acc"].mean()
    best = means.groupby(keys[:2]).idxmax()
    expected = table[finished].groupby(keys[:3])["test_acc"].mean()[best].droplevel(2).unstack()
    found = beam.load_scores(table, config="depth", tune_on="val_acc").table()
    assert np.allclose(found.loc[expected.index, expected.columns], expected)


def test_scores_in_two_units_are_refused():
    with pytest.raises(beam.BeamError, match=r"different units \(ns and ms\)"):
        load("tool,dataset,time,time_unit|A,x,700,ns|B,x,2,ms")
    text = (
        "tool,dataset,metric,value,unit|A,x,time,7,s|A,x,memory,2,MB|B,x,time,2,s|B,x,memory,2,MB"
    )
    assert load(text).values.size == 4


@pytest.mark.parametrize("metric", ["accuracy", "F1", "auc"])
def test_shares_in_percent_give_the_same_answer(metric):
    values = np.random.default_rng(0).uniform(0.6, 1, (3, 12)).round(3)
    shares, percent = (beam.leaderboard(x, metric).to_frame() for x in (values, 100 * values))
    assert np.allclose(100 * shares[["lower", "upper"]], percent[["lower", "upper"]])


@pytest.mark.parametrize(("metric", "higher"), [("acc", None), ("acc", True), ("quality", True)])
def test_one_tool_in_percent_is_refused_whatever_the_direction(metric, higher):
    with pytest.raises(beam.BeamError, match="look like fractions"):
        beam.compare([[55.95, 60.1], [0.77, 0.8], [0.71, 0.7]], metric, higher_is_better=higher)


@pytest.mark.parametrize("metric", ["kBET", "pcr"])
def test_the_direction_of_scib_needs_its_other_metrics(metric):
    with pytest.raises(beam.BeamError, match="Lower is better for the raw"):
        beam.rank(load(f"tool,{metric},runtime|A,.9,1|B,.1,1"))
    assert beam.rank(load(f"tool,{metric},iLISI|A,.9,.2|B,.1,.1"), metrics=metric).top_tool == "A"


def test_ordinary_metrics_have_cards_and_their_variants_stay_apart():
    higher = "predictive_accuracy metrics.accuracy exact_match acc_norm pass@1 resolved correct"
    for name in [*higher.split(), "ndcg_at_10", "val_acc", "MRR@10"]:
        assert beam.cards.get(name).polarity == "higher_is_better"
    assert {beam.cards.get(x).polarity for x in ("PAR10", "cost")} == {"lower_is_better"}
    for has, asked in (("ndcg_at_5", "ndcg_at_10"), ("val_acc", "test_acc"), ("acc_norm", "acc")):
        with pytest.raises(beam.BeamError, match=has):
            load(f"tool,dataset,{has},time|A,x,.5,1", metrics=asked)


def test_how_a_run_ended_does_not_cost_it_other_scores():
    text = "tool,dataset,wall_time,cpu_time|A,x,50,390"
    assert statuses(load(text, limit=100)) == ["ok"]
    text = "tool,dataset,acc,quality|A,x,,7|B,x,.5,3"
    assert load(text, metrics="quality", empty_runs="failed").values.ravel().tolist() == [7, 3]
    text = "tool,dataset,acc,n_params,Time (s)|A,x,,7,timeout|B,x,.5,3,1"
    assert statuses(load(text, metrics="acc")) == ["timeout", "ok"]


def test_runs_with_their_own_ids_are_not_said_to_be_paired():
    text = "tool,dataset,run,acc|A,x,a,.9|A,x,b,|B,x,c,.8|B,x,d,.7"
    assert "no replicates were paired" in beam.methods_text(beam.results(load(text))).lower()


@pytest.mark.parametrize(
    ("column", "good", "bad"),
    [
        ("timeout", 0, 1),
        ("is_solved", True, False),
        ("oom", False, True),
        ("error", "", "Segfault"),
    ],
)
def test_a_column_of_failures_is_not_passed_over(column, good, bad):
    with pytest.raises(beam.BeamError, match=f"{column} seems to say how each run ended"):
        load(f"tool,dataset,time,{column}|A,x,50,{good}|B,x,1,{bad}", metrics="time")


def test_one_tools_training_scores_are_not_set_against_anothers_test_scores():
    with pytest.raises(beam.BeamError, match=r"different splits \(train and test\)"):
        load("tool,dataset,split,acc|A,x,train,.9|B,x,test,.8")


def test_a_direction_for_tuning_and_a_number_that_marks_failures():
    options = {"config": "lr", "tune_on": "val_q", "polarity": {"val_q": "lower_is_better"}}
    scores = load(TRIALS.replace("val_acc", "val_q"), metrics="test_acc", **options)
    assert scores.values[0].item() == 0.2
    with pytest.raises(beam.BeamError, match='statuses={"-1": "crash"}'):
        beam.compare([[5, 6], [-1, -1]], "runtime")


def test_the_case_of_a_split_and_an_empty_column_of_statuses_make_no_difference():
    scores = load("tool,dataset,seed,split,acc,status|A,x,1,TEST,.9,|A,x,2,test,.7,|B,x,1,test,.5,")
    assert scores.values.ravel().tolist() == [0.8, 0.5]


def test_small_times_are_neither_minima_nor_row_numbers():
    rows = "small,0.1,0.2,0.3|medium,0.2,0.3,0.4|large,31.5,20.7,44.1|huge,310.2,250.9,433.3"
    assert len(load(f"dataset,A,B,C|{rows}", metrics="runtime").dataset_names) == 4
    assert len(load("dataset,A,B,C|d1,1,2,3|d2,4.5,2.5,7.1|d3,9.2,3.3,1.4").dataset_names) == 3


def test_whole_numbers_near_a_mean_are_no_mean():
    rows = "a,70,75,76|b,74,78,80|c,78,82,84|d,81,85,87|e,75,79,82"
    assert len(load(f"dataset,A,B,C|{rows}").dataset_names) == 5


@pytest.mark.parametrize("name", ["{} Average", "Mean ({})", "subtotal_{}"])
def test_subtotals_are_no_datasets(name):
    first, second = name.format("vision"), name.format("text")
    text = f"dataset,A,B / v1,.9,.8 / v2,.8,.7 / {first},.85,.75 / t1,.5,.7 / t2,.6,.8 / {second},"
    with pytest.raises(beam.BeamError, match=r"the mean of v1 and v2.*the mean of t1 and t2"):
        typed(text + ".55,.75 / Grand Average,.7,.75")
    assert len(typed(text + ".55,.75", leave_out=[first, second]).dataset_names) == 4
    assert len(typed(text.replace(".85", ".35") + ".15,.25").dataset_names) == 6


def test_a_subtotal_needs_more_agreement_than_chance_gives():
    text = "dataset,A,B / a,.11,.9 / b,.92,.8 / c,.72,.6 / Vision mean,.82,.70 / d,.3,.1"
    with pytest.raises(beam.BeamError, match="equals the mean of b and c"):
        typed(text)
    for seed in range(20):
        answers = np.random.default_rng(seed).integers(2, size=(30, 3))
        names = [f"sum-{i}" if i % 7 == 3 else f"q{i}" for i in range(30)]
        frame = pd.DataFrame(answers, pd.Index(names, name="dataset"), [*"ABC"])
        assert len(beam.load_scores(frame).dataset_names) == 30
    assert len(typed("tool,x,y / IVW,1,2 / Egger,3,1 / Weighted median,7,9").tool_names) == 3


@pytest.mark.parametrize("name", ["Improv.", "Δ", "p-value", "#Params (M)", "GFLOPs", "# best"])
def test_sizes_and_comparisons_are_no_scores(name):
    rows = f"A,B,{name} / x,0.31,0.28,0.1 / y,0.47,0.42,0.5"
    with pytest.raises(beam.BeamError, match="size or a comparison"):
        typed(f"dataset,{rows}")
    with pytest.raises(beam.BeamError, match="size or a comparison"):
        beam.leaderboard(typed(f"tool,{rows}"), "rmse")
    for read, drop in (({"keep": name}, None), ({}, name)):
        board = beam.leaderboard(typed(f"tool,{rows}", **read), "rmse", drop_datasets=drop)
        assert len(board.dataset_names) == 3 - bool(drop)


def test_a_flat_pivot_of_two_metrics_is_not_averaged():
    scores = typed("model,accuracy_x,accuracy_y,time_x,time_y / A,.9,.9,.1,.2 / B,.8,.8,.7,.9")
    with pytest.raises(beam.BeamError, match=r"several metrics \(accuracy and time\)"):
        beam.leaderboard(scores, "accuracy")
    assert typed("dataset,n,d,GAIN,B / x,100,4,.5,.6 / y,50,7,.7,.2").tool_names == ("GAIN", "B")
