"""A beam.yaml with several analyses, and results that are read again."""

import json
import shutil
from pathlib import Path

import pytest
from click.testing import CliRunner

import beam
from beam.cli import main
from beam.io._runs import scores as _assemble

V1 = Path(__file__).parents[1] / "formats" / "v1"
TABLE = "tool,dataset,ari,runtime\n" + "".join(
    f"{tool},{d},{0.9 - 0.1 * i - 0.01 * d * i},{10 * (3 - i) + d}\n"
    for i, tool in enumerate(["no", "B", "C"])
    for d in range(1, 7)
)
PROJECT = """
inputs: {scores: runs.csv}
drop_datasets: [3]
analyses:
  accuracy: {kind: compare, metric: ari, posthoc: Wilcoxon, outputs: {table: ranks.csv}}
  overall: {Kind: rank, weights: {ari: 3, runtime: 1}, sensitivity: no, drop_datasets: []}
outputs: {methods: methods.txt, bibtex: refs.bib, result: all.json, r_script: check.R}
"""


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("runs.csv").write_text(TABLE)
    Path("beam.yaml").write_text(PROJECT)
    return tmp_path


def invoke(*arguments):
    return CliRunner().invoke(main, arguments, catch_exceptions=False)


def test_analyses_share_one_reading_and_one_methods_section(folder, monkeypatch):
    calls, read = [], _assemble.read_table
    monkeypatch.setattr(_assemble, "read_table", lambda *a: calls.append(a) or read(*a))
    results = beam.run("beam.yaml")
    assert (list(results), len(calls)) == (["accuracy", "overall"], 1)
    assert results["accuracy"].scores.dataset_names == ("1", "2", "4", "5", "6")
    assert results["accuracy"].mean_ranks.tolist() == [1, 2, 3]
    direct = beam.rank("runs.csv", {"ari": 3, "runtime": 1})
    assert results["overall"].result.composite.tolist() == direct.result.composite.tolist()
    methods = Path("methods.txt").read_text(encoding="utf-8")
    assert methods == beam.methods_text(list(results.values())) + "\n"
    assert [methods.count(x) for x in ("Friedman test", "additive", "All computations")] == [1] * 3
    assert Path("refs.bib").read_text(encoding="utf-8").count("@misc{beam,") == 1
    assert Path("ranks.csv").read_text().splitlines()[1].startswith("no,1.0")
    assert 'under("overall", check_' in Path("check.R").read_text(encoding="utf-8")


def test_the_only_metric_of_a_project_names_a_wide_table(folder):
    Path("runs.csv").write_text("dataset,A,B\nx,0.9,0.8\ny,0.7,0.6\n")
    text = "inputs: {scores: runs.csv}\nmetrics: [accuracy]\nanalyses: {a: {kind: compare}}"
    Path("beam.yaml").write_text(text)
    assert beam.run("beam.yaml")["a"].mean_ranks.tolist() == [1, 2]


def test_what_is_said_of_the_same_data_is_said_once(folder):
    results = [beam.compare("runs.csv", "ari"), beam.compare("runs.csv", "ari", posthoc="dunn")]
    first, second = beam.methods_text(results).split("\n\n")
    assert "Friedman" in first
    assert "Friedman" not in second
    assert "Pairs of tools were compared by two-sided z tests" in second


def test_a_stored_project_gives_its_report_without_the_input(folder):
    results = beam.run("beam.yaml")
    beam.report(results, "first.html")
    Path("runs.csv").unlink()
    assert invoke("report", "all.json", "--out", "again.html").exit_code == 0
    assert Path("again.html").read_bytes() == Path("first.html").read_bytes()
    assert "is an input" in invoke("report", "all.json", "--out", "all.json").stderr


def test_a_stored_number_is_shown_and_not_computed_again(folder):
    data = beam.compare("runs.csv", "ari").to_dict()
    data["omnibus"]["p_value"] = data["omnibus"]["test"]["p_value"] = 0.4321
    Path("r.json").write_text(json.dumps(data))
    assert "p = 0.4321" in repr(beam.read_result("r.json"))
    del data["omnibus"]
    Path("r.json").write_text(json.dumps(data))
    with pytest.raises(beam.BeamError, match="damaged"):
        beam.read_result("r.json")


def test_the_scores_can_be_left_out(folder):
    invoke("compare", "runs.csv", "--metric", "ari", "--out", "r.json", "--no-store-scores")
    assert "0.79" not in Path("r.json").read_text()
    assert "without its scores" in invoke("report", "r.json", "--figure", "f.pdf").stderr


@pytest.mark.parametrize("kind", ["rank", "compare", "gaps", "difficulty"])
def test_a_result_of_the_first_release_opens_and_says_what_it_lacks(folder, kind):
    stored = beam.read_result(shutil.copy(V1 / f"{kind}.json", "old.json"))
    assert stored.to_dict() == beam.load_result("old.json")
    assert stored.manifest["analysis"] == kind
    assert "without its scores" in repr(stored)
    with pytest.raises(beam.BeamError, match="cannot give a methods text"):
        beam.methods_text(stored)
    assert "cannot give figures" in beam.report(stored, "old.html").read_text(encoding="utf-8")
    if "ranking" in stored.to_dict():
        assert stored.to_frame()["tool"].to_list() == [row["tool"] for row in stored.ranking]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("kind: compare", "kind: compar", "Did you mean compare"),
        ("kind: compare, ", "", "needs a `kind`"),
        ("posthoc:", "posthok:", "analysis accuracy: unknown key `posthok`. Did you mean posthoc"),
        ("metric: ari", "metric: ari, alpha: 2", "In the analysis accuracy: alpha must be"),
        ("drop_datasets: [3]", "weighting: equal", "`weighting` cannot stand at its top"),
        ("r_script: check.R", "figure: f.pdf", "belongs to one analysis"),
        ("ranks.csv", "runs.csv", "is an input"),
        ("refs.bib", "ranks.csv", "two outputs"),
    ],
)
def test_bad_projects_write_nothing(folder, old, new, message):
    Path("beam.yaml").write_text(PROJECT.replace(old, new))
    with pytest.raises(beam.BeamError, match=message):
        beam.run("beam.yaml")
    assert sorted(path.name for path in folder.iterdir()) == ["beam.yaml", "runs.csv"]
