"""Files stored with format versions 1 and 2 open whole, and still give the same results."""

import json
import shutil
from pathlib import Path

import pandas as pd
import pytest

import beam
from beam._core.codec import jsonable

V1 = Path(__file__).with_name("v1")
RERUNS = {
    "rank": lambda folder: beam.run(folder / "beam.yaml"),
    "compare": lambda folder: beam.compare(
        folder / "scores.csv", "f1", missing="available", posthoc="wilcoxon", zero_method="wilcox"
    ),
    "gaps": lambda folder: beam.gaps(folder / "scores.csv", "f1"),
    "difficulty": lambda folder: beam.difficulty(
        folder / "scores.csv", list("xxyy"), metrics=["f1", "runtime"]
    ),
}
# Wording and versions may change, and so may NumPy's random streams.
FREE = {"warnings", "sentences", "versions", "skipped", "smaa", "choice_grid"}


# These differ between format versions 1 and 2, and are compared through the result itself.
LAYOUT = {"format_version", "scores", "runs_sha256"}


def assert_holds(new, old):
    if isinstance(old, dict):
        assert set(old) <= set(new)
        for key in set(old) - FREE - LAYOUT:
            assert_holds(new[key], old[key])
    elif isinstance(old, list) and isinstance(new, dict):  # the pairs, which are now columns
        assert_holds(new, {name: [row[name] for row in old] for name in old[0]})
    elif isinstance(old, list):
        for pair in zip(new, old, strict=True):
            assert_holds(*pair)
    else:
        assert new == (pytest.approx(old, rel=1e-9, abs=1e-12) if isinstance(old, float) else old)


@pytest.mark.parametrize("kind", RERUNS)
def test_a_stored_result_opens_whole_and_is_reproduced(kind, tmp_path):
    stored = json.loads((V1 / f"{kind}.json").read_text(encoding="utf-8"))
    assert beam.load_result(V1 / f"{kind}.json") == stored
    assert_holds(RERUNS[kind](shutil.copytree(V1, tmp_path / "v1")).to_dict(), stored)


def test_a_stored_project_opens_whole_and_runs_again(tmp_path):
    folder = shutil.copytree(V1.with_name("v1_project"), tmp_path / "project")
    stored = beam.load_result(folder / "results.json")["results"]
    results, again = beam.read_result(folder / "results.json"), beam.run(folder / "beam.yaml")
    assert list(results) == list(again) == list(stored)
    for name, data in stored.items():
        assert not isinstance(results[name], beam.StoredResult)
        (saved := tmp_path / "again.json").write_text(json.dumps(results[name].to_dict()))
        assert str(beam.read_result(saved)) == str(results[name])
        assert_holds(results[name].to_dict(), data)
        assert_holds(again[name].manifest["input"], data["manifest"]["input"])
        scores = results[name].scores
        pd.testing.assert_frame_equal(scores.runs(), again[name].scores.runs())
        assert_holds(jsonable(scores.values), data["scores"]["values"])
        assert scores.dataset_info.to_dict() == data["scores"]["dataset_info"]


def test_a_project_holds_each_run_once_and_only_the_annotations_that_it_used(tmp_path):
    rows = [
        f"{tool},d{d},{seed},node{d},/home/{tool},{'uv'[d % 2]},.{d}{seed}{i}71,{d + seed + 1}"
        for i, tool in enumerate("ABC")
        for d in range(4)
        for seed in range(2)
    ]
    header = "tool,dataset,seed,host,path,kind,ari,runtime"
    (tmp_path / "x.csv").write_text("\n".join([header, *rows]))
    (tmp_path / "beam.yaml").write_text(
        "inputs: {scores: x.csv}\noutputs: {result: r.json}\nanalyses:\n"
        "  a: {kind: compare, metric: ari, drop_tools: C}\n"
        "  b: {kind: rank, by: kind}\n"
        "  c: {kind: leaderboard, metric: runtime}\n"
    )
    results, text = beam.run(tmp_path / "beam.yaml"), (tmp_path / "r.json").read_text()
    assert [len(table["value"]) for table in json.loads(text)["run_tables"]] == [2 * len(rows)]
    assert "node1" not in text
    assert "/home/" not in text
    again = beam.read_result(tmp_path / "r.json")
    assert list(again["b"].scores.dataset_info) == ["kind"]
    for name, result in results.items():
        assert again[name].to_dict() == result.to_dict()
        pd.testing.assert_frame_equal(again[name].scores.runs(), result.scores.runs())


def test_a_result_stored_without_its_scores_keeps_its_words_and_tables():
    path = V1 / "compare_without_scores.json"
    stored, result = json.loads(path.read_text(encoding="utf-8")), beam.read_result(path)
    assert isinstance(result, beam.StoredResult)
    assert result.summary() == stored["presented"]["facts"] + stored["presented"]["answer"]
    assert result.to_frame()["mean_rank"].notna().all()
    assert "Skillings-Mack" in beam.methods_text(result)


def test_a_project_of_version_2_opens_whole():
    path = V1.with_name("v2") / "results.json"
    stored = beam.load_result(path)["results"]
    for name, result in beam.read_result(path).items():
        assert_holds(result.to_dict(), stored[name])
        assert len(result.scores.runs()) == 3 * 2 * 20
