import io

import openpyxl
import pytest
from click.testing import CliRunner

import beam
from beam._core.nouns import rewording
from beam.cli import main
from tests.support.tables import EXAMPLE, one_metric, result

CSV = str(EXAMPLE / "clustering.csv")


def run(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)


def test_out_writes_a_workbook(tmp_path):
    assert run("results", CSV, "--metric", "ari", "--out", tmp_path / "r.xlsx").exit_code == 0
    data, printed = openpyxl.load_workbook(tmp_path / "r.xlsx").worksheets
    frame = beam.results(CSV, "ari").to_frame()
    assert [cell.value for cell in data[1]] == list(frame.columns)
    assert [cell.value for cell in data[2]] == frame.iloc[0].tolist()
    best = max(printed[2][1:], key=lambda cell: cell.value)
    assert [cell for cell in printed[2] if cell.font.bold] == [best]
    assert (
        "must end in .xlsx" in run("rank", CSV, "--format=xlsx", "--out", tmp_path / "r.csv").output
    )


def test_a_workbook_holds_no_formula():
    book = openpyxl.load_workbook(io.BytesIO(beam.table(result("rank"), "xlsx")))
    cells = [cell for sheet in book for row in sheet for cell in row if cell.value == "=1+1"]
    assert {cell.data_type for cell in cells} == {"s"}


def test_any_figure_from_flags_and_from_the_project_file(tmp_path):
    flags = [
        f"--plot=scatter={tmp_path}/a.svg,x=ward,y=birch",
        "--figure-width=1",
        "--no-figure-title",
    ]
    flags += ["--dataset-noun=case", "--captions", tmp_path / "c.txt"]
    assert run("results", CSV, "--metric", "ari", *flags).exit_code == 0
    assert 'width="237.6pt"' in (tmp_path / "a.svg").read_text()
    assert "A point is one case" in (tmp_path / "c.txt").read_text()
    (tmp_path / "beam.yaml").write_text(
        f"inputs: {{scores: {CSV}}}\n"
        "analyses: {a: {kind: results, metric: ari, outputs: {plots: "
        "{scatter: {file: b.svg, x: ward, y: birch}}}}}\n"
        "outputs: {figure_width: 1, figure_title: false, dataset_noun: case}\n"
    )
    beam.run(tmp_path / "beam.yaml")
    assert (tmp_path / "a.svg").read_bytes() == (tmp_path / "b.svg").read_bytes()


@pytest.mark.parametrize(
    ("request_", "message"),
    [
        ("paretto=a.pdf", "pareto"),
        ("pareto", "NAME=FILE"),
        ("pareto=a.txt", "must end in"),
        ("pareto=a.pdf,z=1", "no option z"),
        ("pairwise=a.pdf", "needs a pairwise test"),
    ],
)
def test_a_bad_request_for_a_figure_writes_nothing(tmp_path, monkeypatch, request_, message):
    monkeypatch.chdir(tmp_path)
    done = run("results", CSV, "--metric=ari", "--plot", request_, "--table=t.csv")
    assert (done.exit_code, message in done.output, list(tmp_path.iterdir())) == (2, True, [])


def test_nouns_replace_beams_words_and_not_the_users():
    table = [[3, 3, 3, 3], [2, 2, 1, 2], [1, 1, 2, 1], [0, 0, 0, 0]]
    scores = one_metric(table, ["my tool", "B", "C", "Dataset tools"], metric="tool-score")
    found = beam.compare(scores, drop_tools="Dataset tools", control="my tool")
    text = beam.methods_text(found, tool_noun="algorithm", dataset_noun="case study")
    assert "3 algorithms on 4 case studies" in text
    assert "Algorithms were ranked within each case study" in text
    for name in ("my tool", "Dataset tools", "tool-score"):
        assert name in text
        text = text.replace(name, "")
    assert "tool" not in text.lower()
    assert "dataset" not in text.lower()
    reword = rewording(found, "algorithm", "corpus/corpora")
    assert reword("A tool on a dataset; datasets") == "An algorithm on a corpus; corpora"


def test_a_name_that_is_the_noun_itself_is_kept():
    found = beam.compare(one_metric([[2, 2], [1, 1], [0, 0]], ["tool", "B", "C"]), control="tool")
    assert "with tool" in beam.methods_text(found, tool_noun="method")


def test_several_results_say_each_shared_sentence_once():
    text = beam.methods_text([beam.results(CSV, metric) for metric in ("peak_memory", "runtime")])
    assert text.count("Of the 240 runs, 21 failed") == 1
    assert "\n\nResults on runtime (lower is better). " in text


def test_a_rule_is_stated_again_after_an_analysis_with_another():
    last, penalised = (beam.results(CSV, "runtime", on_failure=how) for how in ("last", "par10"))
    for third in (beam.compare(CSV, "runtime"), beam.leaderboard(CSV, "runtime")):
        paragraphs = beam.methods_text([last, penalised, third]).split("\n\n")
        assert ["counted as the time limit" in text for text in paragraphs] == [True, False, True]
