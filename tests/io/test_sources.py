"""Many files, compound keys, annotations, and the tables as their authors saved them."""

import hashlib
import io
import json
import warnings

import numpy as np
import pandas as pd
import pytest

import beam
from beam._core.errors import find_note
from tests.support.stored import restore_scores, store_scores

DESCRIBED = (
    "model,family,task,domain,size,acc\nA,tree,x,text,10,.5\nA,tree,y,image,25,.25\n"
    "B,net,x,text,10,.75\nB,net,y,image,25,1"
)


def load(text, **options):
    return beam.load_scores(io.StringIO(text), **options)


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(text)


def test_lists_globs_and_wildcards(tmp_path):
    files = {"A/r.csv": "model,task,acc\na,x,.5\na,y,1", "B/r.csv": "ACC;Task;Model\n0.25;y;b"}
    write(tmp_path, files)
    listed = beam.load_scores([tmp_path / name for name in files])
    np.testing.assert_array_equal(listed.table(), [[0.5, 1], [np.nan, 0.25]])
    for pattern in ("*/r.csv", "**/?.csv"):
        assert beam.load_scores(tmp_path / pattern).to_dict() == listed.to_dict()
    scores = beam.load_scores(str(tmp_path / "{tool}" / "r.csv"))
    assert (listed.tool_names, scores.tool_names) == (("a", "b"), ("A", "B"))
    digests = [(name, hashlib.sha256(text.encode()).hexdigest()) for name, text in files.items()]
    assert list(scores._origin.files) == digests
    assert str(tmp_path) not in json.dumps(store_scores(scores))
    write(tmp_path, {"C/r.csv": "model,task,acc\n\na,y,0"})
    with pytest.raises(beam.BeamError, match="Rows 3 of A/r.csv and 3 of C/r.csv are both"):
        beam.load_scores(tmp_path / "*/r.csv")
    for source, message in (("*.tsv", "No file matches"), ("A", "is a folder")):
        with pytest.raises(beam.BeamError, match=message):
            beam.load_scores(tmp_path / source)


@pytest.mark.parametrize(
    ("pattern", "files"),
    [
        ("{tool}.json", {"A.json": '{"x": [0, 2], "y": [2]}', "B.json": '{"y": [4], "x": [3]}'}),
        ("*.json", {"A.json": '{"x": [0, 2], "y": [2]}', "B.json": '{"y": [4], "x": [3]}'}),
        ("{tool}.json", {"A.json": '{"x": 1, "y": 2}', "B.json": '{"y": 4, "x": 3}'}),
        ("{dataset}.csv", {"x.csv": ",acc\nA,1\nB,3", "y.csv": ",acc\nA,2\nB,4"}),
        ("{tool}.csv", {"A.csv": "name,acc\nx,1\ny,2", "B.csv": "name,acc\nx,3\ny,4"}),
        ("s{seed}.csv", {"s1.csv": "tool,x,y\nA,0,2\nB,3,4", "s2.csv": "tool,x,y\nA,2,2\nB,3,4"}),
        ("{metric}.csv", {"acc.csv": "dataset,A,B\nx,1,3\ny,2,4"}),
        (
            "{tool}/{dataset}.json",
            {f"{n}.json": f'{{"acc": {i}}}' for i, n in enumerate(["A/x", "A/y", "B/x", "B/y"], 1)},
        ),
    ],
)
def test_keys_in_the_path(pattern, files, tmp_path):
    write(tmp_path, files)
    scores = beam.load_scores(tmp_path / pattern)
    assert (scores.tool_names, scores.dataset_names) == (("A", "B"), ("x", "y"))
    assert scores.values.ravel().tolist() == [1, 2, 3, 4]


def test_files_with_other_columns(tmp_path):
    write(tmp_path, {"A.csv": "task,acc,f1\nx,1,1", "B.csv": "task,Top1\nx,.5"})
    scores = beam.load_scores(tmp_path / "{tool}.csv", rename={"Top1": "acc", "B": "Ours"})
    assert scores.table("acc")["x"].to_dict() == {"A": 1, "Ours": 0.5}
    assert "B.csv lacks f1" in find_note(scores.warnings, "columns_differ")
    with pytest.raises(beam.BeamError, match="'Top2'.*Did you mean Top1"):
        beam.load_scores(tmp_path / "{tool}.csv", rename={"Top2": "acc"})


def test_compound_keys_and_patterns():
    text = "model,k,task,acc\nknn,1,x,.5\nknn,5,x,.75\nsvm,,x,1"
    assert load(text, tool=["model", "k"]).tool_names == ("knn/1", "knn/5", "svm")
    with pytest.raises(beam.BeamError, match="'a/b/c' in two ways"):
        load("p,q,acc\na/b,c,1\na,b/c,1", tool=["p", "q"])
    text = ",acc\nx:A:1,.5\nx:A:2,1\ny:B:1,0"
    scores = load(text, label_pattern="{dataset}:{tool}:{seed}")
    np.testing.assert_array_equal(scores.table(), [[0.75, np.nan], [np.nan, 0]])
    assert find_note(load(text, label_pattern="{dataset}:{tool}").warnings, "ambiguous_pattern")
    with pytest.raises(beam.BeamError, match="Row 5: the label 'z' does not fit"):
        load(text + "\nz,1", label_pattern="{dataset}:{tool}:{seed}")


def test_annotations_from_columns():
    scores = load(DESCRIBED, dataset_info=["domain", "size"])
    assert (scores.metric_ids, scores.warnings) == (("acc",), ())
    assert scores.tool_info["family"].to_dict() == {"A": "tree", "B": "net"}
    expected = {"y": {"domain": "image", "size": 25}}
    assert scores.drop(datasets="x").dataset_info.to_dict("index") == expected
    restored = restore_scores(json.loads(json.dumps(store_scores(scores))))
    pd.testing.assert_frame_equal(restored.dataset_info, scores.dataset_info)
    for metrics in (None, "acc"):
        assert list(load(DESCRIBED, metrics=metrics).dataset_info) == ["domain"]
    with pytest.raises(beam.BeamError, match="A has both 'text' and 'image'"):
        load(DESCRIBED, tool_info="domain")
    with pytest.raises(beam.BeamError, match="'domian'.*Did you mean domain"):
        load(DESCRIBED, dataset_info="domian")


def test_annotations_from_another_table(tmp_path):
    frame = pd.DataFrame({"year": [2020, 1999], "code": ["007", "1"]}, ["a", "Z"])
    frame.to_csv(path := tmp_path / "tools.csv")
    for source in (frame, frame.rename_axis("method").reset_index(), path, str(path)):
        scores = load(DESCRIBED, tool_info=source)
        assert scores.tool_info.loc["A"].to_dict() == {"year": 2020, "code": "007"}
        assert find_note(scores.warnings, "not_annotated").data["labels"] == ["B"]
    assert scores._origin.options == {"tool_info": "tools.csv"}
    assert scores._origin._paths == (str(path),)
    with pytest.raises(beam.BeamError, match="names Z and a, but the datasets are x and y"):
        load(DESCRIBED, dataset_info=path)


def agrees(scores, metric, expected):
    found = scores.table(metric)
    pd.testing.assert_frame_equal(
        found, expected, check_like=True, check_names=False, check_dtype=False, rtol=1e-11, atol=0
    )


def test_talent(shared):
    path = shared / "data/as_saved/talent_regression.md"
    cells = pd.read_csv(path, sep=r"\s*\|\s*", engine="python", skiprows=[1], index_col="Dataset")
    means = cells.dropna(axis=1, how="all").map(lambda x: float(x.strip("*").split("+")[0]))
    scores = beam.load_scores(path, metrics="rmse")
    agrees(scores, "rmse", means.T)
    result = beam.stats.friedman(scores.table().dropna(axis=1), higher_is_better=False)
    assert result.statistic == pytest.approx(1291.8620288723, abs=1e-9)
    assert result.mean_ranks[scores.tool_names.index("catboost")] == pytest.approx(6.305263)


def test_gift_eval(shared):
    folder = shared / "data/as_saved/gift_eval"
    rows = pd.concat(pd.read_csv(x).assign(tool=x.parent.name) for x in folder.glob("*/*.csv"))
    scores = beam.load_scores(
        folder / "{tool}/all_results.csv", dataset_info=["domain", "num_variates"]
    )
    assert scores.values.shape == (8, 97, 11)
    for metric in rows.columns[2:13]:
        agrees(scores, metric, rows.pivot(index="tool", columns="dataset", values=metric))
    assert (
        scores.dataset_info["domain"].to_dict()
        == rows.groupby("dataset")["domain"].first().to_dict()
    )


def test_scib(shared):
    path = shared / "data/as_saved/scib_rna.csv"
    rows = pd.read_csv(path, index_col=0)
    rows.index = rows.index.str[1:].str.split("/metrics/", expand=True)
    scores = beam.load_scores(path, label_pattern="/{dataset}/metrics/{tool}")
    for j, name in enumerate(rows):
        agrees(scores, j, rows[name].unstack(0))
        assert beam.cards.get(name).polarity == "higher_is_better"


def test_files_of_one_run_each_are_read_together_and_named_singly(tmp_path):
    runs = {
        "a.json": {"tool": "A", "dataset": "x", "f1": 0.5},
        "b.json": {"tool": "A", "dataset": "y", "f1": 0.25},
        "c.json": [{"tool": "B", "dataset": "x", "f1": 0.75}],
        "d.json": {"f1": 1, "dataset": "y", "tool": "B"},
    }
    write(tmp_path, {name: json.dumps(run) for name, run in runs.items()})
    assert beam.load_scores(tmp_path / "*.json").values[..., 0].tolist() == [[0.5, 0.25], [0.75, 1]]
    write(tmp_path, {"b.json": json.dumps(runs["b.json"] | {"f1": "0.2x"})})
    with pytest.raises(beam.BeamError, match=r"1 of b\.json"):
        beam.load_scores(tmp_path / "*.json")


@pytest.mark.parametrize(
    ("pattern", "first", "second", "expected"),
    [
        (  # The names of nested fields are chosen over all files.
            "{tool}/{dataset}.json",
            {"train": {"f1": 1}, "test": {"f1": 0.5}},
            {"train": {"f1": 0.9}},
            {"train.f1": [1, 0.9], "test.f1": [0.5, np.nan]},
        ),
        ("{tool}/{dataset}.json", {"f1": [0.25, 0.75]}, {"f1": 0.9}, {"f1": [0.5, 0.9]}),
        (
            "{tool}/{dataset}.json",
            {"metrics": {"f1": 0.5}},
            {"metrics": None},
            {"f1": [0.5, np.nan]},
        ),
        (
            "*/{dataset}.json",
            {
                "model": {"name": "A", "kind": "tree"},
                "f1": 0.5,
                "log": [{"step": 1, "f1": 0.1}] * 2,
            },
            {"model": {"name": "B", "kind": "net"}, "f1": 0.9},
            {"f1": [0.5, 0.9]},
        ),
    ],
)
def test_files_of_one_run_keep_their_own_scores(tmp_path, pattern, first, second, expected):
    write(tmp_path, {"A/x.json": json.dumps(first), "B/x.json": json.dumps(second)})
    with warnings.catch_warnings(action="ignore"):
        scores = beam.load_scores(tmp_path / pattern)
    assert (scores.tool_names, scores.metric_ids) == (("A", "B"), tuple(expected))
    np.testing.assert_array_equal(scores.values[:, 0].T, list(expected.values()))


def test_nested_splits_are_no_replicates_and_a_dataset_is_no_tool(tmp_path):
    splits = {"train": {"f1": 1}, "test": {"f1": 0.5}}
    with pytest.raises(beam.BeamError, match='where={"split": "test"}'):
        beam.load_scores({"A": {"x": splits}, "B": {"x": splits}})
    write(tmp_path, {"x.json": '{"A": 0.9, "B": 0.8}', "y.json": '{"A": 0.7, "B": 0.6}'})
    scores = beam.load_scores(tmp_path / "{dataset}.json")
    assert (scores.tool_names, scores.dataset_names) == (("A", "B"), ("x", "y"))


def test_steps_are_left_out_beside_any_list_but_not_if_they_name_datasets():
    run = {"model": "A", "dataset": "x", "f1": [0.5, 0.7], "auc": 0.9}
    scores = beam.load_scores(run | {"log": [{"step": 1, "auc": 0.1}, {"step": 2, "auc": 0.2}]})
    assert scores.values.ravel().tolist() == [0.6, 0.9]
    results = [{"dataset": x, "step": 9, "f1": y} for x, y in (("x", 0.25), ("y", 0.75))]
    scores = beam.load_scores({"model": "A", "f1": 0.5, "results": results}, metrics="f1")
    assert scores.values.ravel().tolist() == [0.25, 0.75]
