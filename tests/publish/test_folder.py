"""Nothing of the user's is lost or changed."""

import os
import shutil
import signal
from pathlib import Path

import pytest
from click.testing import CliRunner

import beam
from beam._core.files import write_files
from beam.cli import main

TABLE = "tool,dataset,acc,f1\n" + "".join(
    f"{tool},d{d},0.{5 + i}{d * d % 7},0.{7 - i}{d}\n"
    for i, tool in enumerate(["3.1", "3.10", "1e-4"])
    for d in range(3)
)


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("s.csv").write_text(TABLE)


def run(line):
    return CliRunner().invoke(main, line.split())


def test_names_in_yaml_stay_as_typed():
    Path("beam.yaml").write_text(
        "inputs: {scores: s.csv}\ndrop_tools: [3.10]\n"
        "analyses: {1.1: {kind: results, metric: acc}, 1.10: {kind: compare, metric: f1, alpha: "
        "0.10}}"
    )
    results = beam.run()
    assert (list(results), results["1.1"].scores.tool_names) == (["1.1", "1.10"], ("3.1", "1e-4"))
    assert results["1.10"].options.alpha == 0.1


def test_no_output_replaces_an_input_of_another_analysis_or_of_a_stored_result():
    Path("fam.csv").write_text("tool,family\n3.1,a\n3.10,a\n1e-4,b\n")
    Path("beam.yaml").write_text(
        "inputs: {scores: s.csv}\nanalyses:\n  a: {kind: difficulty, families: fam.csv}\n"
        "  b: {kind: results, metric: acc, outputs: {table: fam.csv}}"
    )
    assert "fam.csv is an input" in run("run").output
    assert run("results s.csv --metric acc --out r.json").exit_code == 0
    assert "s.csv is an input" in run("report r.json --table s.csv").output
    assert Path("s.csv").read_text() == TABLE
    Path("r.json").chmod(0o444)
    assert "read-only" in run("results s.csv --metric acc --out r.json").output


def test_the_paper_replaces_and_removes_only_its_own_files():
    assert run("paper s.csv --metrics acc --drop-tools 1e-4").exit_code == 0
    (mine := Path("paper/tables/results_f1.tex")).write_text("mine")
    before = Path("paper/beam.yaml").read_text()
    assert "beam did not write it" in " ".join(run("paper s.csv --metrics f1").output.split())
    assert (mine.read_text(), Path("paper/beam.yaml").read_text()) == ("mine", before)
    mine.rename(kept := mine.with_name("notes.tex"))
    assert run("paper s.csv --metrics f1").exit_code == 0
    assert (kept.exists(), list(Path("paper").rglob("*acc*"))) == (True, [])
    shutil.rmtree("paper/figures")  # as in a clone without the outputs
    assert run("run paper/beam.yaml").exit_code == 0
    Path("paper/.beam-lock").mkdir()
    assert "Another run" in run("run paper/beam.yaml").output


def test_a_signal_waits_until_all_files_are_in_place(monkeypatch):
    replace = Path.replace

    def interrupted(draft, path):
        os.kill(os.getpid(), signal.SIGINT)
        return replace(draft, path)

    monkeypatch.setattr(Path, "replace", interrupted)
    signal.signal(signal.SIGINT, signal.default_int_handler)  # A background job ignores it.
    with pytest.raises(KeyboardInterrupt):
        write_files({Path("a"): "1", Path("b"): "2"})
    assert sorted(os.listdir()) == ["a", "b", "s.csv"]
