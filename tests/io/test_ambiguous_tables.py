"""Tables that could be misread in silence. In these, / ends a row."""

import io
import json

import numpy as np
import pandas as pd
import pytest

import beam
from tests.support.tables import EXAMPLE

WIDE = "method,iris,wine,glass/A,90,80,1/B,80,70,2/C,85,75,300"


def file(text):
    return io.StringIO(text.replace("/", "\n"))


def load(text, **options):
    return beam.load_scores(file(text), **options)


@pytest.mark.parametrize(
    ("text", "values", "warning"),
    [
        (
            "model,dataset,fold,f1/A,x,1,.8/A,x,2,.9/A,x,mean,.85/A,x,std,.07",
            [0.85],
            "'mean' and 'std'",
        ),
        ("model,dataset,fold1,fold2/A,x,.8,.9/B,x,.5,.7", [0.85, 0.6], "read as replicates"),
    ],
)
def test_what_is_assumed_is_said(text, values, warning):
    scores = load(text, metrics="f1")
    assert (scores.values.ravel().tolist(), warning in str(scores)) == (values, True)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("model,dataset,fold,f1/A,x,1,.9/A,x,2,.8/A,x,,.85", "Row 4 has no replicate label"),
        ("instance,GA,RUN,PSO/f1,120,100,130/f2,220,200,260", "RUN is named like a replicate"),
        ("fold,acc,f1/1,.9,.8/2,.7,.6", "No column is named tool"),
        ("A,12,15/B,1,2", "Row 1 of the input, which starts with 'A', could be the header"),
        ("dataset,A,A_sd/x,1,2", "'A_sd' is named like"),
        (
            "tool,dataset,f1,acc,time/A,x,.1,.9,5/tool,dataset,acc,f1,time/A,y,.9,.1,5",
            "Row 3 is a second header",
        ),
    ],
)
def test_what_is_ambiguous_is_refused(text, message):
    with pytest.raises(beam.BeamError, match=message):
        load(text)


@pytest.mark.parametrize(
    ("text", "options", "tools"),
    [
        (
            "Approach,x,y/Base,1,2/Model,3,4/Ours,5,6",
            {"tools_in": "rows"},
            ("Base", "Model", "Ours"),
        ),
        (",1,2/Base,.1,.2/Solver,.3,.4", {"tools_in": "rows"}, ("Base", "Solver")),
        ("instance,GA,RUN/f1,120,100/f2,220,200", {"layout": "wide"}, ("GA", "RUN")),
        ("fold,A,B/1,.9,.8/2,.7,.6", {"dataset": "fold"}, ("A", "B")),
        ("seed,name,x,y/1,A,1,2/2,A,3,4/1,B,1,1/2,B,1,1", {"tools_in": "rows"}, ("A", "B")),
        (",openml_id,svm,rf/0,3,.9,.8/1,6,.7,.6", {"tools_in": "columns"}, ("svm", "rf")),
    ],
)
def test_the_tools_are_found(text, options, tools):
    assert load(text, **options).tool_names == tools


@pytest.mark.parametrize(
    "name", ["All", "avg_rank", "Rank", "Avg. Acc.", "Mean (SD)", "geomean", "Total wins"]
)
def test_summaries_are_refused_until_they_are_left_out(name):
    text = f"tool,x,y,{name}/mean_shift,1,2,7/B,2,1,9"
    with pytest.raises(beam.BeamError, match="is named like a total"):
        load(text)
    assert load(text, leave_out=name).dataset_names == ("x", "y")


def test_pivot_tables_keep_their_orientation():
    long = pd.read_csv(EXAMPLE / "clustering.csv")
    expected = long.pivot_table("ari", "tool", "dataset")
    for source in (
        expected.T.rename_axis("benchmark"),
        io.StringIO(long.pivot_table(["ari"], "tool", "dataset").to_csv()),
        io.StringIO(long.pivot_table(["ari"], "dataset", "tool").to_csv()),
    ):
        pd.testing.assert_frame_equal(beam.load_scores(source).table(), expected, check_names=False)


def test_numeric_ids_in_a_frame_are_labels():
    frame = pd.DataFrame({"openml_id": [3, 6], "svm": [0.9, 0.8], "rf": [0.7, 0.6]})
    assert beam.load_scores(frame, tools_in="columns").dataset_names == ("3", "6")


@pytest.mark.parametrize("text", [WIDE, "dataset,A,B,C/x,90,80,85/y,80,70,75/z,1,2,300"])
def test_every_way_to_name_a_wide_tables_metric_agrees(text):
    expected = np.exp(np.log([[90, 80, 1], [80, 70, 2], [85, 75, 300]]).mean(axis=1))
    for ranking in (
        beam.rank(file(text), metrics="runtime"),
        beam.rank(load(text), metrics="runtime"),
        beam.rank(load(text, metrics="runtime")),
        beam.rank(load(text, polarity={"runtime": "lower_is_better"})),
    ):
        np.testing.assert_allclose(ranking.matrix.ravel(), expected)
    assert (
        beam.compare(load(text), "runtime").mean_ranks.tolist()
        == beam.compare(file(text), "runtime").mean_ranks.tolist()
    )


def test_a_lone_score_column_takes_the_name_given():
    text = "model,dataset,score/A,x,1/A,y,1/B,x,2/B,y,2"
    assert beam.compare(file(text), "mae").metric == beam.compare(load(text), "mae").metric == "mae"


def test_a_direction_stays_with_its_metric():
    with pytest.raises(beam.BeamError, match="no metric 'accuracy'"):
        beam.compare(load(WIDE, polarity={"error": "lower_is_better"}), "accuracy")
    with pytest.raises(beam.BeamError, match="is for one metric"):
        beam.gaps(EXAMPLE / "clustering.csv", higher_is_better=True)


@pytest.mark.parametrize("read", [file, load])
def test_metrics_are_not_compared_as_datasets(read):
    with pytest.raises(beam.BeamError, match="one value of quality per tool"):
        beam.compare(read("method,quality,speed/A,1,2/B,2,1"), "quality", higher_is_better=True)


@pytest.mark.parametrize(
    ("acc", "time"),
    [("Acc. ↑", "Time ↓"), ("Acc (%)", "Time (s)"), ("Acc. (%) ↑", "Time [ms] (↓)")],
)
def test_metrics_with_units_and_arrows_are_no_datasets(acc, time):
    text = f"Method,{acc},{time}/A,.9,80/B,.8,70"
    assert load(text).metric_ids == (acc, time)
    assert load(text, metrics="time").values.ravel().tolist() == [80, 70]
    scores = load(f"Method,x,,y,/,{acc},{time},{acc},{time}/A,.9,1,.8,2/B,.7,3,.6,4", metrics="acc")
    assert scores.table().to_dict("list") == {"x": [0.9, 0.7], "y": [0.8, 0.6]}


def test_json_as_pandas_writes_it():
    frame = pd.DataFrame({"accuracy": [0.9, 0.8], "mine": [5.0, 7.0]}, ["A", "B"])
    scores = beam.load_scores(io.StringIO(frame.to_json()))
    assert (scores.tool_names, scores.values[:, 0].tolist()) == (("A", "B"), [[0.9, 5], [0.8, 7]])
    long = frame.rename_axis("tool").reset_index().assign(dataset="x")
    again = beam.load_scores(io.StringIO(long.to_json(orient="index")))
    assert (again.tool_names, again.values.tolist()) == (("A", "B"), scores.values.tolist())
    with pytest.raises(beam.BeamError, match="Each tool is a tuple"):
        beam.load_scores(io.StringIO(long.set_index(["tool", "dataset"]).to_json()))


def test_a_file_name_that_is_not_text_can_be_stored(tmp_path):
    try:
        (path := tmp_path / "r\udce9s.csv").write_text("tool,x,y\nA,.5,.7\nB,.6,.9")
    except (OSError, UnicodeError):
        pytest.skip("This file system refuses such names.")
    stored = json.dumps(beam.gaps(path).to_dict(), ensure_ascii=False)
    assert "r\ufffds.csv".encode() in stored.encode()


@pytest.mark.parametrize("row", [b"\xe9,y,.5", b"A,y,.5\xe9"])
def test_a_stray_byte_far_down_is_refused(row):
    rows = b"".join(b"A,%0300d,.5\n" % i for i in range(1500))
    with pytest.raises(beam.BeamError, match="not UTF-8"):
        beam.load_scores(io.BytesIO(b"tool,dataset,acc\n" + rows + row))


def test_the_folds_of_one_dataset_keep_their_metric():
    scores = beam.leaderboard(file("tool,fold,accuracy/A,1,.8/A,2,.82/B,1,.85/B,2,.84")).scores
    assert scores.metric_ids == ("accuracy",)
    assert scores.values.ravel().tolist() == [0.81, 0.845]


def test_a_printed_pivot_table():
    frame = pd.DataFrame([[0.9, 0.8], [0.7, 0.5]], ["x", "y"], ["A", "B"])
    text = frame.rename_axis(index="dataset", columns="model").to_string()
    assert beam.load_scores(io.StringIO(text)).table().T.to_dict() == frame.to_dict()
    with pytest.raises(beam.BeamError, match="Row 4 of the input has 2 cells"):
        beam.load_scores(io.StringIO(text.replace("0.7", "   ")))
