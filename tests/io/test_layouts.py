"""Ordinary tables that are easily misread. In these, ' / ' ends a row."""

import io

import numpy as np
import openpyxl
import pandas as pd
import polars
import pyarrow
import pyarrow.dataset
import pytest

import beam
from beam._core.errors import find_note

NAN = np.nan


def load(text, **options):
    return beam.load_scores(io.StringIO(text.replace(" / ", "\n")), **options)


def table(scores, metric=None):
    return scores.table(metric).to_numpy().tolist()


def test_a_metric_beside_columns_of_folds():
    text = "tool,dataset,fold1,fold2,runtime / A,x,.9,.8,4 / B,x,.7,.6,300"
    assert table(load(text, metrics="runtime")) == [[4], [300]]
    both = load(text, metrics=["accuracy", "runtime"])
    assert both.values.tolist() == [[[0.85, 4]], [[0.65, 300]]]
    folds = load(text)
    assert folds.runs()["replicate"].tolist() == ["fold1", "fold2"] * 2
    assert "Columns of numbers were left out: " + "runtime" in str(folds)
    named = load("tool,dataset,acc_fold1,acc_fold2,f1_fold1,f1_fold2 / A,x,1,.5,.5,0")
    assert (named.metric_ids, named.values.ravel().tolist()) == (("acc", "f1"), [0.75, 0.25])


@pytest.mark.parametrize(
    ("cell", "value"),
    [
        *((cell, 0.91) for cell in ("0.91*", "**0.91**", "*0.91*", "__0.91__", "0.91†", "`0.91`")),
        *((cell, 0.91) for cell in (r"\textbf{0.91}", r"$\mathbf{0.91}^{**}$", "<b>0.91</b>")),
        (r"\cellcolor{gray!20}\underline{91\%}", 0.91),
        ("**0.83** ± 0.01", 0.83),
        ("0.83+0.01", 0.83),
        ("0.83 (2T)", 0.83),
        (r"$70.5_{\pm 0.2}$", 70.5),
        (r"70.5{\scriptsize$\pm$0.2}", 70.5),
        (r"$1.2\times10^{-3}$", 0.0012),
        ("1e+05+2", 1e5),
        *((cell, NAN) for cell in ("nan+nan", "T/O", r"\textbf{OOM}", "$-$", "failed (2T)")),
    ],
)
def test_a_first_row_of_decorated_cells(cell, value):
    scores = load(f"tool,d1,d2 / Ours,{cell},{cell} / B,0.8,0.7")
    assert scores.tool_names == ("Ours", "B")
    np.testing.assert_array_equal(scores.values[:, :, 0], [[value, value], [0.8, 0.7]])


@pytest.mark.parametrize(
    "cell", ["12s", "<0.01", "2*300", "10^3", "1_000", r"0.9{\tiny 12}", "0.9<sup>2</sup>", "what"]
)
def test_a_first_row_that_cannot_be_read_is_refused(cell):
    with pytest.raises(beam.BeamError, match="Row 2, column d1") as caught:
        load(f"tool,d1,d2 / Ours,{cell},{cell} / B,0.8,0.7 / C,0.7,0.5")
    assert ("statuses" in str(caught.value)) == (cell == "what")


def test_a_lower_bound_is_a_time_out_only_for_a_time():
    with pytest.raises(beam.BeamError, match="Row 2, column accuracy holds a lower bound"):
        load("tool,accuracy / A,>99 / B,80")


@pytest.mark.parametrize("name", ["No.", "id", "year", "n_samples", "openml_id"])
@pytest.mark.parametrize("first", [True, False])
def test_numbers_that_describe_a_row_are_no_tool(name, first):
    rows = [(name, "Dataset"), ("1", "x"), ("2", "y"), ("3", "z")]
    cells = ["A,B", ".9,.8", ".7,.6", ".5,.6"]
    text = " / ".join(
        ",".join([*(r if first else r[::-1]), c]) for r, c in zip(rows, cells, strict=True)
    )
    scores = load(text)
    assert scores.tool_names == ("A", "B")
    assert "Columns of numbers were left out: " + name in str(scores)


def test_a_seed_and_a_counter_under_any_name():
    assert load("dataset,random_state,A,B / x,42,.9,.8 / y,42,.7,.6").tool_names == ("A", "B")
    with pytest.raises(beam.BeamError, match="'Lfd' counts the rows"):
        load("Dataset,Lfd,A,B / x,1,.9,.8 / y,2,.7,.6 / z,3,.5,.6")


@pytest.mark.parametrize("name", ["Mean AUC", "AvgRank", "Geo. mean"])
def test_summaries_by_name(name):
    with pytest.raises(beam.BeamError, match=f"'{name}' is named like a total"):
        load(f"dataset,A,B / x,.9,.8 / y,.7,.6 / {name},.11,.23")


SUMMARIES = {
    "mean": np.mean,
    "sum": np.sum,
    "median": np.median,
    "largest": np.max,
    "geometric": lambda x, axis: np.exp(np.log(x).mean(axis)),
    "mean rank": lambda x, axis: pd.DataFrame(-x).rank(axis=1).mean(),
}


@pytest.mark.parametrize("name", SUMMARIES)
@pytest.mark.parametrize("tools_in", ["rows", "columns"])
def test_summaries_by_value(name, tools_in):
    frame = pd.DataFrame(np.random.default_rng(1).uniform(0.3, 1, (5, 4)), [*"vwxyz"], [*"ABCD"])
    assert beam.load_scores(frame.round(3), tools_in=tools_in).warnings == ()
    frame.loc["Gesamt"] = np.asarray(SUMMARIES[name](frame.to_numpy(), axis=0))
    with pytest.raises(beam.BeamError, match=f"'Gesamt' equals the {name}"):
        beam.load_scores(frame.round(3), tools_in=tools_in)
    named = frame.round(3).rename({"Gesamt": "Overall"})
    assert beam.load_scores(named, tools_in=tools_in).values.size == 20


def test_a_heading_among_the_rows():
    scores = load("tool,x,y / Baselines,, / A,1,2 / B,2,1")
    assert find_note(scores.warnings, "empty_labels").data["labels"] == ["Baselines"]


def test_numbers_above_the_header():
    scores = load("cutoff,3600, / tool,dataset,time / A,x,1")
    assert find_note(scores.warnings, "rows_skipped").data["rows"] == [1]


def test_a_title_with_commas_above_names_that_look_like_numbers():
    for title in ("Table 1,my,results / ", "# run a, b, c / "):
        assert load(f"{title} / task,1NN,SVM / x,90,80").tool_names == ("1NN", "SVM")
        scores = load(f"{title} / name,1k,big / A,90,80", tools_in="rows")
        assert (scores.dataset_names, scores.warnings[0].code) == (("1k", "big"), "rows_skipped")


def test_columns_aligned_by_spaces():
    frame = pd.DataFrame([[0.9, NAN], [0.7, 0.5]], ["Ours", "B"], ["d1", "d2"])
    pd.testing.assert_frame_equal(
        load(frame.to_string(), tools_in="rows").table(), frame, check_names=False
    )
    for text in (
        frame.iloc[:, ::-1].to_string(na_rep=""),
        "tool d1  d2 / A        0.8 / B    0.7 0.6",
    ):
        with pytest.raises(beam.BeamError, match="cells between spaces"):
            load(text)


def test_a_point_among_semicolons():
    with pytest.raises(beam.BeamError, match="'1.234' could be 1.234 or 1234"):
        load("tool;x;y / A;1.234;20 / B;950;30")
    assert table(load("tool;x / A;1.234 / B;950", decimal=",")) == [[1234], [950]]
    assert table(load("tool;x / A;1.234 / B;950 / C;0.5")) == [[1.234], [950], [0.5]]


@pytest.mark.parametrize("name", ["scenario", "Game", "env", "benchmark", "case"])
def test_further_names_for_datasets(name):
    assert load(f"model,{name},acc / A,x,1 / A,y,1").dataset_names == ("x", "y")
    assert load(f"model,{name},dataset,acc / A,p,x,1 / A,q,y,1").dataset_names == ("x", "y")
    assert load(f"model,{name},acc / A,gpu,1 / B,cpu,1").dataset_names == ("all",)


def test_an_iteration_is_a_replicate_only_where_it_must_be():
    assert table(load("model,game,iteration,acc / A,x,1,1 / A,x,2,0 / A,y,1,1")) == [[0.5, 1]]
    assert load("model,task,iteration,acc / A,x,9,1 / A,y,7,0").metric_ids == ("iteration", "acc")


def test_rows_of_folds_are_one_dataset():
    scores = load("fold,A,B / 1,.9,.8 / 2,.7,.6")
    assert (scores.tool_names, table(scores), len(scores.runs())) == (("A", "B"), [[0.8], [0.7]], 4)


def test_a_label_wins_over_a_position():
    scores = load("dataset,A,B / 3,1,2 / 6,1,2 / 11,1,2 / 12,1,2", metrics="runtime")
    assert scores.drop(datasets=[3]).dataset_names == ("6", "11", "12")
    assert scores.drop(datasets=[0]).dataset_names == ("6", "11", "12")
    assert scores.drop(datasets=6.0).dataset_names == ("3", "11", "12")
    with pytest.warns(beam.BeamWarning, match="taken as positions"):
        assert scores.select(datasets=range(4)).dataset_names == scores.dataset_names
    numbered = load("tool,1,0 / A,1,2 / B,2,1", polarity="higher_is_better")
    assert beam.rank(numbered, metrics="1").top_tool == "B"


def test_years_as_the_names_of_columns():
    frame = pd.DataFrame([[1, 2, 4]], ["A"], pd.RangeIndex(2019, 2022))
    assert beam.load_scores(frame).dataset_names == ("2019", "2020", "2021")
    assert beam.load_scores(frame.T, tools_in="columns").dataset_names == ("2019", "2020", "2021")


def test_columns_of_other_types(tmp_path):
    frame = pd.DataFrame({"tool": ["A", "B"], "m": np.array([3, -(2**31)], np.int32)})
    frame.to_parquet(tmp_path / "a.parquet")
    extra = polars.from_pandas(frame[:1]).with_columns(
        m=polars.col("m").cast(polars.Int128),
        struct=polars.struct("tool"),
        array=polars.Series([[1, 2]], dtype=polars.Array(polars.Int8, 2)),
    )
    assert table(beam.load_scores(extra)) == [[3]]
    for source in (frame, tmp_path / "a.parquet", polars.from_pandas(frame)):
        np.testing.assert_array_equal(beam.load_scores(source).values.ravel(), [3, NAN])
    for lazy in (pyarrow.dataset.dataset(tmp_path / "a.parquet"), extra.lazy()):
        with pytest.raises(beam.BeamError, match="to_table|collect"):
            beam.load_scores(lazy)


def test_a_list_of_masked_rows():
    rows = [[np.ma.array([1, 2], mask=[False, True])], [[3, 4]]]
    values = beam.Scores(rows, ["A", "B"], ["x"], ["m", "n"]).values
    np.testing.assert_array_equal(values.ravel(), [1, NAN, 3, 4])


def test_what_a_workbook_shows(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Version", 2])
    book.active.append(["Made by the nightly job"])
    page = book.create_sheet("Scores")
    for row in (["tool", "x", "y"], ["A", 0.831, "=1/2"], ["B", 81, "#DIV/0!"]):
        page.append(row)
    page["B2"].number_format = "0%"
    book.save(path := tmp_path / "a.xlsx")
    with pytest.raises(beam.BeamError, match="Row 3, column x: 81 has no % sign"):
        beam.load_scores(path)
    page["B3"] = "81%"
    book.save(path)
    scores = beam.load_scores(path)
    np.testing.assert_array_equal(scores.values.ravel(), [0.831, NAN, 0.81, NAN])
    assert find_note(scores.warnings, "formulas_without_values").data["cells"] == ["C2"]
    assert "beam read 'Scores'" in str(scores)


@pytest.mark.parametrize(
    "text",
    [
        '"tool" "dataset" "ari" / "a" "A" "x" 0.5 / "b" "B, tuned" "x" 0.25',
        '"tool"\t"dataset"\t"ari" / "7"\t"A"\t"x"\t0.5 / "9"\t"B, tuned"\t"x"\t0.25',
        '"x" / "A" 0.5 / "B, tuned" 0.25',
    ],
)
def test_row_names_from_r(text):
    scores = load(text)
    assert (scores.tool_names, table(scores)) == (("A", "B, tuned"), [[0.5], [0.25]])


def test_a_named_column_of_a_known_metric_wins_over_a_setting_called_metric():
    table = pd.DataFrame(
        {"tool": ["A", "B"], "dataset": "d", "metric": "euclidean", "ari": [0.9, 0.8]}
    )
    assert beam.load_scores(table, score="ari").metric_ids == ("ari",)


def test_what_a_workbook_hides_and_a_year_as_a_heading(tmp_path):
    book = openpyxl.Workbook()
    for page, score in ((book.active, 0.1), (book.create_sheet("Now"), 0.9)):
        for row in (["dataset", "A", "B"], ["x", score, 0.5], [2024], ["y", 0.7, 0.6], ["z", 1, 0]):
            page.append(row)
    book.active.sheet_state, book.active = "hidden", page
    page.merge_cells("A3:C3")
    page.row_dimensions[5].hidden = True
    book.save(path := tmp_path / "a.xlsx")
    scores = beam.load_scores(path)
    np.testing.assert_array_equal(scores.values[0].ravel(), [0.9, NAN, 0.7, 1])
    assert "hidden rows," in find_note(scores.warnings, "hidden_cells")


def test_a_column_named_dataset_may_hold_fractions():
    frame = pd.DataFrame({"tool": [*"AABB"], "dataset": [0.1, 0.2] * 2, "f1": [1, 0, 1, 1]})
    assert beam.load_scores(frame).dataset_names == ("0.1", "0.2")


def test_the_row_numbers_that_pandas_leaves_are_no_labels():
    long = pd.DataFrame({"model": [*"AAABBB"], "dataset": [*"xyz"] * 2, "f1": np.arange(6) / 8})
    wide = long.pivot(index="model", columns="dataset", values="f1").reset_index()
    parts = {tool: x.drop(columns="model") for tool, x in long.groupby("model")}
    texts = wide.to_html(), wide.to_html(index=False), wide.to_latex()
    for source in (wide[::-1], pd.concat(parts, names=["model"]), *map(io.StringIO, texts)):
        table = beam.load_scores(source, metrics="f1").table().sort_index()
        assert table.to_dict("list") == {"x": [0, 0.375], "y": [0.125, 0.5], "z": [0.25, 0.625]}
    stacked = long.assign(ari=0.5).set_index(["model", "dataset"]).stack().to_frame("value")
    with pytest.raises(beam.BeamError, match="They differ in level_2"):
        beam.load_scores(stacked)


def test_row_numbers_in_some_files_comments_and_errors_in_other_languages(tmp_path):
    (tmp_path / "A.csv").write_text("dataset,f1\nx,0.9\ny,#WERT!")
    (tmp_path / "B.csv").write_text(",dataset,f1\n0,x,0.5\n1,y,#NV")
    found = beam.load_scores(tmp_path / "{tool}.csv").values.ravel()
    np.testing.assert_array_equal(found, [0.9, NAN, 0.5, NAN])
    text = "| Model | x |\n|---|---|\n| A | 0.9 |\n| B | 0.7 |\n<!-- | Old | 0.1 | -->"
    assert beam.load_scores(io.StringIO(text)).tool_names == ("A", "B")
