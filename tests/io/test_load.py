import io
import math
import tracemalloc

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import beam


def load(text, **options):
    return beam.load_scores(io.StringIO(text), **options)


def test_metrics_are_named_as_typed_and_found_in_any_spelling():
    scores = load("tool,Run Time,Dice,NMI_cluster/label\nA,1,1,1\n")
    assert scores.metric_ids == ("Run Time", "Dice", "NMI_cluster/label")
    assert scores.select(metrics="run_time").metric_ids == ("Run Time",)
    assert scores.table("run_time").shape == (1, 1)


def test_labels_are_kept_as_typed():
    scores = load("tool,dataset,ari\nNone,1,0.1\nNA,1,0.2\n007,01,0.3\n")
    assert (scores.tool_names, scores.dataset_names) == (("None", "NA", "007"), ("1", "01"))


def test_both_encodings_of_an_accent_are_one_label():
    assert load("tool,dataset,m\ne\u0301,x,1\n\xe9,y,2\n").tool_names == ("e\u0301",)


def test_a_column_of_datasets_alone_means_a_column_a_tool():
    assert load("B,dataset,A\n1,x,2\n3,y,4\n").tool_names == ("B", "A")


def test_an_absent_row_is_a_blank_one():
    rows = "tool,dataset,ari\nA,x,0.1\nA,y,0.2\nB,y,0.3\n"
    assert load(rows).to_dict() == load(rows + "B,x,\n").to_dict()


@given(st.lists(st.floats(allow_nan=False), min_size=1, max_size=20))
def test_every_float_is_read_exactly(values):
    scores = load(
        "tool,m\n" + "".join(f"t{i},{x!r}\n" for i, x in enumerate(values)),
        keep=[f"t{i}" for i in range(len(values))],
    )
    assert scores.values.ravel().tolist() == values


@pytest.mark.parametrize(
    ("cells", "options", "expected"),
    [
        (["1,234", "0,5"], {}, [1.234, 0.5]),
        (["1,234", "2"], {"decimal": "."}, [1234, 2]),
        (["1,234", "2"], {"decimal": ","}, [1.234, 2]),
        (["1,234.5", "1,234,567"], {}, [1234.5, 1234567]),
        (["1.234,5", "1 234,5"], {}, [1234.5, 1234.5]),
        (["−0.5", "-Inf"], {}, [-0.5, -math.inf]),
        (["68.4(7.1)", "83% ± 2%"], {"na_values": 68.4}, [math.nan, 0.83]),
        (["-1.0", "3"], {"na_values": [-1]}, [math.nan, 3]),
    ],
)
def test_numbers(cells, options, expected):
    scores = load("tool;m\nA;{}\nB;{}\n".format(*cells), **options)
    np.testing.assert_array_equal(scores.values.ravel(), expected)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Title\n\ntool,x,y\nA,1,2\n\nB,3,killed\n", "Row 6, column y: 'killed'.*statuses"),
        ("tool,x,y\nA,1,OOM\nB,3,ok\nC,1,2\n", "Row 3, column y: 'ok'"),
        ("tool,dataset,metric,score\nA,x,ari,<0.01\n", "Row 2, column score"),
        ('tool,x\nA,"1,234"\nB,2\n', "Row 2, column x: '1,234' could be 1.234 or 1234.*decimal"),
        ("tool;x\nA;0,5\nB;1.234\n", "Row 3, column x: '1.234' could be"),
        ("tool,x\nA,83%\nB,81\n", "Row 3, column x: 81 has no % sign"),
        ("tool,x,x\nA,1,2\n", "column 'x' 2 times"),
        ("tool,dataset,ari\nA,x,0.1\nB,x,0.1\nA,x,0.2\n", "Rows 2 and 4 are both for A, x"),
        ("tool,corpus,ari\nA,x,0.1\nA,y,0.2\n", "differ in corpus"),
        ("tool,dataset,seed,ari\nA,x,1,0.1\nA,x,1,0.2\n", "both for A, x, 1"),
        ("tool,dataset,seed,m\nA,x,1,inf\nA,x,2,0.2\n", "replicates of m of A on x"),
        ("tool,dataset,ari\nA,x,0.1\n,y,0.2\n", "Row 3 has a score but no tool"),
        ("tool,dataset,ari\nA,x,0,1\nB,x,0,2\n", "Column 4 has no header"),
        (
            "tool,x\n" + "".join(f"t{i},1\n" for i in range(300)) + "z,1,2\n",
            "Row 302 .* has 3 cells",
        ),
        ('tool,x\nA,1\n"B,2\nC,3\n', "unclosed quote"),
        ("method,model,dataset,ari\nA,a,x,0.1\n", "method and model could each hold the tools"),
        ("pipeline,dataset,ari\nA,x,0.1\n", "No column is named tool"),
        ("A,0.1,0.2\nB,0.3,0.4\n", "no header"),
        ("", "empty"),
        ("tool,x\n", "no rows"),
        ("tool,x\nA,NA\n", "only gaps"),
        ("tool\nA\nB\n", "sep"),
    ],
    ids=range(22),
)
def test_refusals_name_the_cause(text, message):
    with pytest.raises(beam.BeamError, match=message):
        load(text)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("tool,x\nSVM,1\nsvm,2\n", "'SVM' and 'svm'"),
        ("tool,dataset,m\nA,my data,1\nA,mydata,2\n", "datasets differ only in case"),
        ("tool,x\nA,1\nＡ.,2\n", "'A' and 'Ａ.'"),
        ("tool,x\nA,1\nAverage,1\n", "'Average' is named like a total"),
    ],
)
def test_suspicious_tables_are_refused(text, message):
    with pytest.raises(beam.BeamError, match=message):
        load(text)


@given(st.permutations([0.1, 0.2, 0.3, 0.7, 1e-9]))
def test_the_order_of_replicates_cannot_split_a_tie(values):
    rows = [("A", "x", i, v) for i, v in enumerate(values)] + [("B", "x", 0, 0.2600000002)]
    scores = beam.load_scores(pd.DataFrame(rows, columns=["tool", "dataset", "fold", "m"]))
    assert scores.values.ravel().tolist() == [0.2600000002] * 2


def test_named_columns_and_chosen_metrics():
    text = "who,where,what,how much,k\nA,x,f1,0.5,1\nA,x,bad,oops,1\nA,x,acc,0.25,1\n"
    columns = {"tool": "Who", "dataset": "where", "metric": "what", "score": "how much"}
    scores = load(text, layout="long", replicate="k", metrics=["accuracy", "F1"], **columns)
    assert (scores.metric_ids, scores.values.ravel().tolist()) == (("acc", "f1"), [0.25, 0.5])
    with pytest.raises(beam.BeamError, match="'whom'.*Did you mean who"):
        load(text, tool="whom")


def test_a_wide_table_serves_rank_and_compare():
    scores = load("tool,a,b\nA,1,2\nB,3,4\nC,5,6\n", polarity="lower_is_better")
    assert beam.rank(scores).metric_ids == ("a", "b")
    assert beam.compare(scores).n_datasets == 2
    assert beam.rank(scores).top_tool == "A"


def test_unique_labels_are_refused_before_the_tensor_is_built():
    text = "tool,dataset,metric,score\n" + "".join(f"t{i},d{i},m{i},1\n" for i in range(350))
    load("tool,x\nA,1\n")
    tracemalloc.start()
    try:
        with pytest.raises(beam.BeamError, match="350 tools × 350 datasets × 350 metrics"):
            load(text)
        assert tracemalloc.get_traced_memory()[1] < 20e6
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize(
    ("name", "message"),
    [("a.xlsx", "excel"), ("a.parquet", "parquet"), ("a.gz", "gzip"), ("a.xls", "Save")],
)
def test_damaged_files(tmp_path, name, message):
    (tmp_path / name).write_bytes(b"\x1f\x8b\x08 damaged")
    with pytest.raises(beam.BeamError, match=message):
        beam.load_scores(tmp_path / name)


def test_the_tables_as_their_authors_saved_them(shared):
    path = shared / "data/as_saved/ucr_datasets_in_rows.csv"
    expected = pd.read_csv(path, index_col=0, float_precision="round_trip").iloc[:, 1:].T
    found = beam.load_scores(path, tools_in="columns").table()
    pd.testing.assert_frame_equal(found, expected, check_names=False, check_exact=True)
    path = shared / "data/as_saved/automl_folds.csv"
    automl = beam.load_scores(path, tool="framework", dataset="task", replicate="fold")
    rows = pd.read_csv(path)
    assert {"acc", "auc", "logloss", "score"} <= set(automl.metric_ids)
    for metric in automl.metric_ids:
        expected = rows.pivot_table(metric, "framework", "task", dropna=False)
        pd.testing.assert_frame_equal(
            automl.table(metric), expected, check_like=True, check_names=False, rtol=1e-11, atol=0
        )


WORDS = st.sampled_from(
    [
        *("tool", "dataset", "metric", "score", "seed", "ari", "A", "B", "x", "", " ", "NA", "#"),
        *("1", "2", "0.5", "1,5", "1e999", "5%", "1±2", '"', "true", "é", "-", "timeout", "0"),
    ]
)
OPTIONS = st.fixed_dictionaries(
    {},
    optional={
        "layout": st.sampled_from(["long", "wide", "metrics_in_columns", "x"]),
        "tools_in": st.just("columns"),
        "skiprows": st.integers(-1, 3),
        "decimal": st.sampled_from(".,"),
        "sep": st.sampled_from([",", ";", "", "."]),
        **dict.fromkeys(["tool", "dataset", "score", "replicate", "metrics", "na_values"], WORDS),
    },
)


def loads_or_refuses(source, options):
    try:
        scores = beam.load_scores(source, **options)
    except beam.BeamError:
        return
    assert scores.values.shape == tuple(map(len, scores._axes.values()))
    assert not np.isnan(scores.values).all()


@settings(max_examples=settings().max_examples * 3)
@given(
    st.lists(st.lists(WORDS, max_size=5), max_size=6),
    st.sampled_from(",;\t"),
    st.just({}) | OPTIONS,
)
def test_any_text_gives_scores_or_a_beam_error(rows, sep, options):
    loads_or_refuses(io.StringIO("\n".join(map(sep.join, rows))), options)


@settings(max_examples=settings().max_examples * 2)
@given(st.data(), st.integers(0, 4), st.just({}) | OPTIONS)
def test_any_frame_gives_scores_or_a_beam_error(data, width, options):
    cell = (
        WORDS | st.floats() | st.integers() | st.none() | st.booleans() | st.dates() | st.just([1])
    )
    header, *rows = data.draw(
        st.lists(st.lists(cell, min_size=width, max_size=width), min_size=1, max_size=5)
    )
    loads_or_refuses(pd.DataFrame(rows, columns=list(map(str, header))), options)


@given(st.binary(max_size=60))
def test_any_bytes_give_scores_or_a_beam_error(raw):
    loads_or_refuses(io.BytesIO(b"tool,x\n" + raw), {})
