"""A random table, written in each format and layout by another library, is read back."""

import io
import json
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

import beam

NAN = np.nan
TOOLS = ["SVM (rbf)", "k_NN", "007", "R&D 5%", "Größe", "a'b"]
DATASETS = ["iris", "wine 2", "x,y", "m4/short"]


@st.composite
def runs(draw):
    """Tool, dataset, fold and two metrics. No dataset or tool lacks all its scores."""
    tools = draw(st.lists(st.sampled_from(TOOLS), min_size=2, max_size=3, unique=True))
    datasets = draw(st.lists(st.sampled_from(DATASETS), min_size=2, max_size=3, unique=True))
    index = pd.MultiIndex.from_product([tools, datasets, [1, 2]], names=["tool", "dataset", "fold"])
    rng = np.random.default_rng(draw(st.integers(0, 999)))
    frame = pd.DataFrame(rng.random((len(index), 2)).round(3), index, ["acc", "f1"])
    frame.iloc[draw(st.integers(0, len(index) - 1)), draw(st.integers(0, 1))] = NAN
    return frame


def one(frame):
    return frame.xs(1, level="fold")


def long(frame):
    return frame.reset_index().melt(frame.index.names, var_name="metric", value_name="score")


# Each layout gives a frame with its labels in the index, and the runs that it holds.
LAYOUTS = {
    "long": lambda x: (long(x).set_index(["tool", "dataset", "fold", "metric"]), x),
    "metrics in columns": lambda x: (x, x),
    "wide": lambda x: (one(x)["acc"].unstack(), one(x)[["acc"]]),
    "tools in columns": lambda x: (one(x)["acc"].unstack("tool"), one(x)[["acc"]]),
    "metrics over datasets": lambda x: (one(x).unstack(), one(x)),
    "tools over metrics": lambda x: (one(x).unstack("tool").swaplevel(axis=1), one(x)),
    "metrics over folds": lambda x: (x.unstack(), x),
    "three rows": lambda x: (x.unstack(["dataset", "fold"]), x),
}  # fmt: skip


def flat(frame):
    return frame.reset_index().astype(object).where(frame.reset_index().notna(), None)


def markdown(frame, path):
    rows = [list(flat(frame)), ["---"] * flat(frame).shape[1], *flat(frame).to_numpy().tolist()]
    lines = ("| " + " | ".join("" if x is None else str(x) for x in row) + " |" for row in rows)
    path.write_text("# Results\n\n" + "\n".join(lines) + "\n\nBold is best.", "utf-8")


def arff(frame, path):
    def value(x):
        return "?" if x is None else json.dumps(x, ensure_ascii=False)

    head = "".join(f"@ATTRIBUTE {value(name)} STRING\n" for name in flat(frame))
    rows = "\n".join(", ".join(map(value, row)) for row in flat(frame).to_numpy().tolist())
    path.write_text(f"% runs\n@RELATION r\n{head}\n@DATA\n{rows}", "utf-8")


def latex(frame, path):
    style = frame.style.format(precision=3, na_rep="--")
    style.format_index(escape="latex").format_index(escape="latex", axis=1).to_latex(
        path, hrules=True
    )


ANY_HEADER = {
    "csv": lambda x, path: x.to_csv(path),
    "tsv": lambda x, path: x.to_csv(path, sep="\t", decimal=",", float_format="%.4f"),
    "xlsx": lambda x, path: x.to_excel(path),
    "parquet": lambda x, path: x.to_parquet(path),
    "tex": latex,
    "html": lambda x, path: x.to_html(path),
}
ONE_HEADER = {
    "md": markdown,
    "arff": arff,
    "json": lambda x, path: x.reset_index().to_json(path, orient="records"),
    "jsonl": lambda x, path: x.reset_index().to_json(path, orient="records", lines=True),
    "columns.json": lambda x, path: x.reset_index().to_json(path),
    "split.json.gz": lambda x, path: x.reset_index().to_json(path, orient="split"),
}


def check(scores, expected):
    keys = ["tool", "dataset", "replicate"][: expected.index.nlevels]
    runs = scores.runs()
    found = zip(*(runs[key] for key in keys), runs["metric"], map(repr, runs["value"]), strict=True)
    wanted = [
        (*map(str, labels), metric, repr(value))
        for metric in expected
        for labels, value in expected[metric].items()
    ]
    assert sorted(found) == sorted(wanted)


@pytest.mark.parametrize("layout", LAYOUTS)
@settings(max_examples=max(settings().max_examples // 40, 1), phases=[Phase.generate])
@given(frame=runs())
def test_every_format_and_layout(layout, frame, tmp_path_factory):
    folder = tmp_path_factory.mktemp("formats")
    table, expected = LAYOUTS[layout](frame)
    options = {"metrics": list(expected)}
    check(beam.load_scores(table, **options), expected)
    for suffix, write in (ANY_HEADER | (ONE_HEADER if table.columns.nlevels == 1 else {})).items():
        write(table, path := folder / f"a.{suffix}")
        check(beam.load_scores(path, **options), expected)
        if layout == "wide":
            check(beam.load_scores(io.BytesIO(path.read_bytes()), **options), expected)


def load(text, **options):
    return beam.load_scores(io.StringIO(text), **options)


PAPER = r"""
\begin{table}[t] \caption{Errors \& 2 times} % a comment & 3 \\
\resizebox{\linewidth}{!}{\begin{tabular}{@{}l*{4}{c}@{}}
\toprule
\multirow{2}{*}{\textbf{Method}} & \multicolumn{2}{c}{CIFAR-10} & \multicolumn{2}{c}{Tiny\_IN} \\
\cmidrule(lr){2-3} \cmidrule(lr){4-5}
 & Acc & Time & Acc & Time \\ \midrule
\multicolumn{5}{l}{\emph{Baselines}} \\
M\"uller~\cite{a,b} & $70.5_{\pm 0.2}$ & 1{,}200.5 & \underline{60.1} & -- \\[2pt]
\rowcolor{gray!10} \ours & \textbf{71.5}$^\dagger$ & \phantom{0}9 & \multicolumn{2}{c}{OOM} \\
\bottomrule
\end{tabular}}
\end{table}
"""


def test_names_in_latex():
    name = r"\parbox[t]{9em}{\raggedright $\Omega\zeta$-1\hspace{0pt}2\vspace{2pt}}"
    assert load(PAPER.replace(r"\ours", name)).tool_names[1] == "Ωζ-12"


def test_a_table_from_a_paper():
    scores = load(PAPER)
    assert (scores.tool_names, scores.dataset_names, scores.metric_ids) == (
        ("Müller", "ours"),
        ("CIFAR-10", "Tiny_IN"),
        ("Acc", "Time"),
    )
    np.testing.assert_array_equal(
        scores.values.ravel(), [70.5, 1200.5, 60.1, NAN, 71.5, 9, NAN, NAN]
    )
    assert scores.runs()["status"].tolist()[-2:] == ["memory", "memory"]
    with pytest.raises(beam.BeamError, match="Row 10, column CIFAR-10 / Time: '9 s'"):
        load(PAPER.replace("{0}9", "{0}9 s"))


@pytest.mark.parametrize(
    "header",
    [",x,,y,\nMethod,acc,f1,acc,f1", "Method,x,,y,\n,acc,f1,acc,f1", ",x,x,y,y\n,acc,f1,acc,f1"],
)
def test_two_header_rows_as_people_type_them(header):
    scores = load(f"{header}\nA,.1,.2,.3,.4\nB,.5,.6,.7,.9", tools_in="rows")
    assert (scores.dataset_names, scores.metric_ids) == (("x", "y"), ("acc", "f1"))
    assert scores.values[0].tolist() == [[0.1, 0.2], [0.3, 0.4]]


def test_the_row_in_which_pandas_names_its_index():
    scores = load(",acc,acc,f1,f1,Notes\ndataset,x,y,x,y,a\n\ntool,,,,,b\nA,1,0,1,1,c")
    assert (scores.tool_names, scores.dataset_names) == (("A",), ("x", "y"))


def test_header_rows_that_are_no_axis():
    assert load(",Values,\ntool,x,y\nA,1,2").dataset_names == ("x", "y")
    assert load("tool,time,memory\n,(s),(MB)\nA,1,2").metric_ids == ("time", "memory")
    scores = load(",x,,y,\ntool,mean,std,mean,std\nA,5,1,7,2")
    assert (scores.dataset_names, scores.values.ravel().tolist()) == (("x", "y"), [5, 7])
    assert "The columns under 'mean' were read" in str(scores)
    with pytest.raises(beam.BeamError, match="lacks a label"):
        load(",,x,,,y,\ntool,acc,f1,auc,acc,f1,auc\nA,1,1,1,0,0,0")
    text = ",x,,y,\ntool,p,q,p,q\nA,1,2,3,4"
    with pytest.raises(beam.BeamError, match="cannot tell.*metrics"):
        load(text)
    assert load(text, metrics="q").values.ravel().tolist() == [2, 4]


def test_markdown_loses_no_cell_and_no_row():
    head = "|tool|x|\n|-|-|\n|[**A**](http://a)|1|\n"
    assert load(head).tool_names == ("A",)
    with pytest.raises(beam.BeamError, match="Row 4 .* more cells"):
        load(head + "|B|2|3|")
    with pytest.raises(beam.BeamError, match="Row 5 .* not part of a table"):
        load(head + "\n|B|2|")
    two = head + "\n" + head.replace("|1|", "|2|")
    assert "Choose another with `sheet`" in str(load(two))
    assert load(two, sheet="table 2").values.item() == 2
    assert load(two.replace("|x|", "|y|", 1)).dataset_names == ("y", "x")


@pytest.mark.parametrize(
    "data",
    [
        {"A": {"x": [1, 3], "y": [4]}, "B": {"x": [5], "y": [6, 6, 6]}},
        {"A": {"x": 2, "y": 4}, "B": {"x": 5, "y": 6}},
        {"A": {"x": {"acc": 2}, "y": {"acc": 4}}, "B": {"x": {"acc": 5}, "y": {"acc": 6}}},
        {"A": {"x": {"acc": [2]}, "y": {"acc": [4]}}, "B": {"x": {"acc": [5]}, "y": {"acc": [6]}}},
        {
            "x": [{"model": "A", "acc": 2}, {"model": "B", "acc": 5}],
            "y": [{"model": "A", "acc": 4}, {"model": "B", "acc": 6}],
        },
        {
            "version": 3,
            "results": [
                {"model": tool, "task": task, "metrics": {"acc": [value]}}
                for tool, task, value in zip("AABB", "xyxy", (2, 4, 5, 6), strict=True)
            ],
        },
    ],
)
def test_nested_json(data):
    for scores in (beam.load_scores(data), load(json.dumps(data))):
        assert (scores.tool_names, scores.dataset_names) == (("A", "B"), ("x", "y"))
        assert scores.values.tolist() == [[[2], [4]], [[5], [6]]]
        assert set(scores.runs()["status"]) == {"ok"}


def test_json_that_would_lose_a_score():
    with pytest.raises(beam.BeamError, match="'x' appears twice"):
        load('{"A": {"x": 1, "x": 2}}')
    with pytest.raises(beam.BeamError, match="same depth"):
        load('{"A": {"x": [1]}, "B": [2]}')


def test_runs_as_aslib_writes_them():
    names = ["instance_id", "repetition", "algorithm", "runtime", "runstatus"]
    rows = "'a, 1.cnf',1,s1,5.5,ok\n'a, 1.cnf',1,s2,5000,timeout\nb,1,s1,?,other\nb,1,s2,3,ok % c"
    scores = load(
        "@relation r\n" + "".join(f"@attribute {x} T\n" for x in names) + f"@data\n{rows}"
    )
    assert scores.dataset_names == ("a, 1.cnf", "b")
    assert scores.runs()["status"].tolist() == ["ok", "crash", "timeout", "ok"]


@pytest.mark.parametrize("metrics", [["score"], ["accuracy", "neg_log_loss"]])
def test_a_search_in_scikit_learn(metrics):
    results = {
        "mean_fit_time": np.array([0.1, 0.2]),
        "param_C": np.ma.array([1, 10], dtype=object),
        "params": [{"C": 1}, {"C": 10}],
    }
    for metric in metrics:
        for i, prefix in enumerate(["split0_test", "split1_test", "split0_train", "mean_test"]):
            results[f"{prefix}_{metric}"] = np.array([0.5, 0.25]) + i / 8
    frame = pd.DataFrame(results)
    for source in (results, frame, io.StringIO(frame.to_csv())):
        scores = beam.load_scores(source)
        assert (scores.tool_names, scores.dataset_names) == (("{'C': 1}", "{'C': 10}"), ("all",))
        assert (list(scores.metric_ids), scores.values[:, 0, -1].tolist()) == (
            metrics,
            [0.5625, 0.3125],
        )
        assert set(scores.runs()["replicate"]) == {"split0", "split1"}


def test_a_very_wide_file():
    frame = pd.DataFrame(np.random.default_rng(0).random((3, 1500)), [*"ABC"]).add_prefix("d")
    frame.iloc[1, 7] = NAN
    pd.testing.assert_frame_equal(
        load(frame.to_csv(), tools_in="rows").table(), frame, check_names=False, check_exact=True
    )


@pytest.mark.parametrize("suffix", [".pkl", ".rds", ".h5", ".pdf", ".ods"])
def test_an_unsupported_format_is_named(suffix, tmp_path):
    (path := tmp_path / f"a{suffix}").write_bytes(b"\x80\x04")
    with pytest.raises(beam.BeamError, match=f"does not read \\{suffix} files"):
        beam.load_scores(path)


PIECES = {
    "tex": r"\begin{tabular}{lc} \end{tabular} \\ & { } $ % \ [ \multicolumn{2}{c} \cite \" "
    r"\multirow{-2}{*} \multicolumn{0}",
    "md": "| |-|-| ** \\ ` $ > <b> [ \r",
    "html": "<table> <tr> <td> </td> <th\tcolspan=2> <td\trowspan=9> < &# <![ </table>",
    "arff": "@attribute\t @data\n , ' \" ? % { \\",
}
WORDS = ["tool", "dataset", "acc", "A", "B", "1", "0.5", "OOM", " ", "\n", "mean"]


def loads_or_refuses(source, **options):
    try:
        scores = beam.load_scores(source, **options)
    except beam.BeamError:
        return
    assert (scores.runs()["status"] == "ok").any()


@pytest.mark.parametrize("suffix", PIECES)
@given(data=st.data())
def test_any_document_gives_scores_or_a_beam_error(suffix, data, tmp_path_factory):
    path = tmp_path_factory.getbasetemp() / f"fuzzed.{suffix}"
    if not (sound := path.with_stem("sound")).exists():
        frame = pd.DataFrame([[0.5, 1], [2, 3]], pd.Index([*"AB"], name="tool"), [*"xy"])
        (ANY_HEADER | ONE_HEADER)[suffix](frame, sound)
    text = sound.read_text("utf-8")
    for piece in data.draw(
        st.lists(st.sampled_from(PIECES[suffix].split(" ") + WORDS), max_size=8)
    ):
        at = data.draw(st.integers(0, len(text)))
        text = text[:at] + piece + text[at + data.draw(st.integers(0, 4)) :]
    path.write_text(text, "utf-8")
    loads_or_refuses(path)


KEYS = st.sampled_from([*WORDS, "params", "data", "columns", "score", "seed", "status"])


@given(
    st.recursive(
        KEYS | st.floats() | st.integers() | st.none() | st.booleans(),
        lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=4),
    )
)
def test_any_json_gives_scores_or_a_beam_error(data):
    loads_or_refuses(io.StringIO(json.dumps({"x": data})))
    loads_or_refuses([{"tool": "A", "acc": data}, {"tool": data, "x": 1}])


def test_periods_in_the_index_of_a_parquet_file_keep_their_names(tmp_path):
    months = pd.period_range("2020-01", periods=2, freq="M", name="dataset")
    pd.DataFrame({"a": [0.1, 0.2], "b": [0.3, 0.4]}, months).to_parquet(
        path := tmp_path / "x.parquet"
    )
    # Writing taught this process pandas' types, so another one must read.
    code = "import beam, sys; print(*beam.load_scores(sys.argv[1]).dataset_names)"
    found = subprocess.check_output([sys.executable, "-c", code, path], text=True)
    assert found.split() == ["2020-01", "2020-02"]
