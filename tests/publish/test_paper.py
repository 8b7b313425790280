import re
import shutil
import subprocess
import warnings
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import yaml
from click.testing import CliRunner
from scipy import stats

import beam
from beam.cli import main
from tests.support.tables import AWKWARD, EXAMPLE, benchmark

needs_latex = pytest.mark.skipif(
    not all(map(shutil.which, ["pdflatex", "bibtex", "pdftotext"])),
    reason="needs LaTeX and poppler",
)


def paper(*arguments):
    return CliRunner().invoke(main, ["paper", *arguments], catch_exceptions=False)


def compiled(folder, name="main"):
    latex = f"pdflatex -halt-on-error -interaction=nonstopmode {name}"
    for step in (latex, f"bibtex {name}", latex, latex, f"pdftotext -layout {name}.pdf"):
        subprocess.run(step.split(), cwd=folder, check=True, capture_output=True)
    assert not re.search("Overfull|undefined", (folder / f"{name}.log").read_text(errors="replace"))
    return (folder / f"{name}.txt").read_text(encoding="utf-8")


@pytest.fixture
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "one.csv").write_text("tool,merit\nA,0.9\nB,0.8\n")
    return tmp_path


@needs_latex
@pytest.mark.filterwarnings("ignore:Glyph .* missing")
def test_the_whole_paper(here):
    scores = benchmark((*AWKWARD, "β-VAE"), n=8).select(metrics="accuracy")
    scores.runs().drop(columns=["replicate", "status"]).to_csv("runs.csv", index=False)
    refused = paper("runs.csv", "--out=p")
    assert (refused.exit_code, "--on-missing available" in refused.output) == (2, True)
    assert not (here / "p").exists()

    done = paper("runs.csv", "--out=p", "--on-missing=available", "--tool-noun=method")
    assert done.exit_code == 0, done.output
    project = yaml.safe_load((here / "p" / "beam.yaml").read_text(encoding="utf-8"))
    assert project["inputs"] == {"scores": "../runs.csv"}
    assert {"results", "compare", "gaps"} <= {each["kind"] for each in project["analyses"].values()}
    ranks = pd.read_csv("p/tables/compare_accuracy.csv")["mean_rank"]
    np.testing.assert_allclose(ranks, np.sort(beam.compare(scores, missing="available").mean_ranks))
    text = compiled(here / "p")
    assert [name for name in AWKWARD if name.isascii() and name not in text] == []
    assert "8 methods on 8 datasets" in text
    assert "Figure 1" in text
    assert "Table S1" in compiled(here / "p", "supplement")
    assert "pdflatex cannot print all of 方法" in done.output


def test_the_authors_files_are_never_overwritten(here):
    assert paper("one.csv", "--higher=merit").exit_code == 0
    (here / "paper" / "main.tex").write_text("mine")
    assert paper("one.csv", "--lower=merit").stdout.startswith("B had the lowest merit, 0.8")
    assert (here / "paper" / "main.tex").read_text() == "mine"
    path = here / "paper" / "beam.yaml"
    path.write_text(edited := path.read_text().replace("better: false", "better: true"))
    again = paper("one.csv", "--lower=merit")
    assert (again.exit_code, "your own changes" in again.output) == (2, True)
    assert path.read_text() == edited


def test_a_failure_leaves_the_folder_as_it_was(here):
    (here / "methods.tex").write_text("mine")
    assert "did not write it" in paper("one.csv", "--higher=merit", "--out=.").output
    assert "width must be" in paper("one.csv", "--higher=merit", "--figure-width=0.5").output
    assert sorted(path.name for path in here.iterdir()) == ["methods.tex", "one.csv"]


@needs_latex
def test_a_long_and_wide_table_keeps_every_cell_and_the_alpha_style_compiles(tmp_path):
    values = np.arange(1000.0, 1000 + 30 * 70).reshape(30, 70, 1)
    scores = beam.Scores(
        values, [f"T{i}" for i in range(30)], [f"D{i}" for i in range(70)], ["rmse"]
    )
    comet = beam.rank([[0.9, 60], [0.8, 5]], "equal", "comet", metrics=["ari", "runtime"])
    (tmp_path / "a.bib").write_text(beam.bibtex(comet), encoding="utf-8")
    (tmp_path / "main.tex").write_text(
        r"\documentclass{article}\usepackage[textwidth=6.5in]{geometry}\usepackage[T1]{fontenc}"
        r"\usepackage{lmodern,booktabs,longtable}\begin{document}"
        f"\n{beam.table(beam.results(scores), 'latex')}"
        r"\nocite{*}\bibliographystyle{alpha}\bibliography{a}\end{document}"
    )
    text = compiled(tmp_path)
    assert {f"{x:.0f}" for x in values.ravel()} <= set(text.split())
    assert "Sałabun" in text


@pytest.fixture(scope="module")
def example(tmp_path_factory):
    folder = tmp_path_factory.mktemp("paper")
    results = beam.paper(EXAMPLE / "clustering.csv", folder, primary="ari")
    _, methods, rest = re.split(
        r"# (?:Methods|Results)\n", (folder / "paper.md").read_text("utf-8")
    )
    return folder, results, methods, rest.partition("\n|")[0]


def test_every_number_in_the_prose_is_that_of_its_result(example):
    _, results, _, prose = example
    test, board, time = (
        results[x] for x in ("compare_ari", "leaderboard_ari", "leaderboard_runtime")
    )
    ranks, scores = test.to_frame(), board.to_frame().set_index("tool")
    first, second = ranks["tool"][:2]
    (pair,) = board.differences.query("tool_a == @first and tool_b == @second").to_dict("records")
    runs = pd.read_csv(EXAMPLE / "clustering.csv")
    failed = runs.query("status != 'ok'")["tool"].value_counts()
    firsts = results["robustness_ari"].specifications["first"].value_counts()
    times = time.to_frame().set_index("tool")["estimate"]
    fastest = times.idxmin()
    expected = [
        *(ranks["mean_rank"][0], ranks["significant_wins"][0], len(ranks) - 1),
        *(scores["estimate"][first], 95, *scores.loc[first, ["lower", "upper"]]),
        *(scores["estimate"][second], pair["difference"], pair["lower"], pair["upper"]),
        scores["estimate"].iloc[1],
        *(len(runs), failed.sum(), len(failed), failed.max()),
        *(firsts[first], firsts.sum(), firsts[second]),
        *(results["leaderboard_nmi"].estimates.max(), times.min()),
        *(scores["estimate"][first], scores["estimate"][fastest], times[first], times.min()),
    ]
    printed = re.findall(r"-?\d+(?:\.\d+)?", re.sub(r"(Table|Figure) \d", "", prose))
    decimals = [len(text.partition(".")[2]) for text in printed]
    assert printed == [f"{x:.{n}f}" for x, n in zip(expected, decimals, strict=True)]


def test_the_text_is_short_and_for_people(example):
    _, results, methods, prose = example
    assert len(methods.split()) < 400
    assert [x for x in results["compare_ari"].tool_names if x in methods] == []
    assert not re.search(r"\b(ari|runtime|peak_memory|Inf|on_failure|Warning)\b", methods + prose)
    assert {each.kind for each in results.values()} == {
        "compare",
        "leaderboard",
        "robustness",
        "gaps",
        "results",
    }


@needs_latex
def test_the_main_text_has_two_tables_three_figures_and_at_most_four_pages(example):
    text = compiled(example[0])
    assert 2 <= text.count("\f") <= 4
    assert re.findall(r"(Table|Figure) \d:", text) == ["Table"] * 2 + ["Figure"] * 3


@pytest.mark.skipif(not shutil.which("pandoc"), reason="needs pandoc")
def test_pandoc_makes_a_word_file_with_citations_tables_and_figures(example):
    command = "pandoc paper.md --citeproc --fail-if-warnings -o paper.docx"
    subprocess.run(command.split(), cwd=example[0], check=True)
    with zipfile.ZipFile(example[0] / "paper.docx") as word:
        text = word.read("word/document.xml").decode()
        assert sum(name.endswith(".png") for name in word.namelist()) == 3
    assert (text.count("<w:tbl>"), "Westfall and Young 1993" in text) == (2, True)


def test_the_report_opens_with_the_answer_and_folds_the_rest(example):
    opening, *parts = (example[0] / "report.html").read_text("utf-8").split('<details class="part"')
    assert "had the best mean rank by ARI" in opening
    assert (opening.count("<figure"), opening.count('<div class="table')) == (1, 1)
    assert len(parts) > len(example[1])


def story(table, **options):
    """The paragraphs and the tables."""
    with warnings.catch_warnings(action="ignore"):
        results = beam.paper(table, "p", **options)
    return results, Path("p/paper.md").read_text("utf-8")


def solvers():
    rng = np.random.default_rng(0)
    index = pd.MultiIndex.from_product([["A", "B", "C"], range(14)], names=["tool", "dataset"])
    table = pd.DataFrame(
        {"accuracy": np.repeat([0.9, 0.7, 0.5], 14) + rng.uniform(0, 0.05, 42)}, index
    )
    table = table.assign(
        runtime=np.repeat([9, 3, 1], 14) * rng.uniform(1, 2, 42), odd=rng.random(42)
    )
    return table.reset_index()


def test_a_penalty_is_for_the_times_and_other_columns_need_no_direction(here):
    table = solvers().assign(status="ok")
    table.loc[0, ["accuracy", "runtime", "status"]] = [np.nan, np.nan, "timeout"]
    results, text = story(table, on_failure="par2", limit=100)
    assert [x.metric for x in results.values() if x.kind == "compare"] == ["accuracy", "runtime"]
    assert "For running time, failed runs were counted as 2 times the time limit" in text
    assert "odd" not in text
    assert (
        beam.run("p/beam.yaml")["compare_runtime"].to_dict() == results["compare_runtime"].to_dict()
    )


def test_weights_a_control_and_the_complete_block(here):
    scores = beam.load_scores(solvers().drop(index=3), rename={"A": "Our method"})
    results, text = story(
        scores, missing="complete", control="B", weights={"accuracy": 1, "runtime": 3}
    )
    assert "3 tools on 13 datasets" in text
    assert (
        "Our method was significantly better than B, and C was significantly worse than B." in text
    )
    assert (
        f"25% for accuracy and 75% for running time, {results['ranking'].top_tool} ranked" in text
    )
    assert "Table 2. B against the other tools" in text


def test_a_geometric_mean_is_compared_by_its_ratio(here):
    _, text = story(table := solvers(), metrics="runtime")
    logs = np.log(table.pivot(index="dataset", columns="tool", values="runtime"))
    ends = np.exp(stats.ttest_rel(logs["C"], logs["B"]).confidence_interval())
    printed = re.search(r"a ratio of (\S+) \((\S+) to (\S+)\)", text).groups()
    assert list(map(float, printed)) == pytest.approx(
        [np.exp((logs["C"] - logs["B"]).mean()), *ends], abs=0.01
    )
    assert "Runs finished" not in text


def test_the_paper_on_swebench_gives_shares_and_lists_no_item(here, shared):
    _, text = story(shared / "data" / "as_saved" / "swebench.json")
    assert "share resolved was 70.6% (95% interval 66.5 to 74.4), against 65.0% for gpt-5" in text
    assert "a difference of 5.6 percentage points" in text
    assert "django" not in text + Path("p/supplement.tex").read_text("utf-8")


def test_the_box_of_a_tool_that_fails_is_not_ahead(here):
    table = pd.DataFrame({"tool": ["A"] * 8 + ["B"] * 8, "dataset": [*range(8)] * 2})
    table = table.assign(rmse=[1, 1.1, 1.2] + ["crash"] * 5 + [2, 2.1] * 4)
    ax = beam.plot.scores(beam.results(table)).axes[0]
    steady, failing = (lines.get_segments()[0][0, 0] for lines in ax.collections)
    assert (steady, failing) == pytest.approx((2.05, ax.get_xlim()[1]))


@pytest.mark.parametrize("rule", [{"on_failure": 0}, {"on_failure": "fallback", "fallback": "C"}])
def test_a_stand_in_for_the_quality_does_not_make_a_crash_fast(here, rule):
    table = solvers().assign(status="ok")
    table.loc[0, ["accuracy", "runtime", "status"]] = [np.nan, np.nan, "crash"]
    results, _ = story(table, **rule)
    assert results["compare_runtime"].pairwise.wins[0].tolist() == [0, 0, 0]


def test_two_tools_are_told_by_their_test_and_not_by_their_ranks(here):
    """A wins 31 datasets narrowly, and B wins 29 by far."""
    lead = np.r_[np.linspace(0.001, 0.002, 31), -np.linspace(0.1, 0.2, 29)]
    table = pd.DataFrame({"dataset": [f"d{i}" for i in range(60)], "A": 0.5 + lead, "B": 0.5})
    _, text = story(table.melt("dataset", var_name="tool", value_name="f1"))
    assert "B was significantly better than A in F1" in text
    assert text.index("| B |") < text.index("| A |")


def test_a_tool_that_ran_once_is_named_the_best_on_no_metric(here):
    rows = [
        f"{tool},d{j},{base + j / 100},{0.9 - base}"
        for tool, base, n in (("A", 0.8, 1), ("B", 0.5, 6), ("C", 0.4, 6))
        for j in range(n)
    ]
    Path("t.csv").write_text("\n".join(["tool,dataset,f1,accuracy", *rows]))
    assert paper("t.csv", "--out=p", "--on-missing=available", "--primary=accuracy").exit_code == 0
    text = Path("p/paper.md").read_text(encoding="utf-8")
    assert "no tool, since the first place of A rests on only 1 of the 6 datasets." in text
    assert "A had the highest" not in text


def test_the_text_says_what_few_datasets_and_time_outs_cannot_show(here):
    rows = [
        f"{tool},d{j},{seed},{'timeout' if (tool, seed) == ('A', 2) else base + j + seed}"
        for tool, base in (("A", 2), ("B", 100))
        for j in range(4)
        for seed in (1, 2)
    ]
    Path("t.csv").write_text("\n".join(["tool,dataset,seed,runtime", *rows]))
    assert paper("t.csv", "--out=p").exit_code == 0
    text = Path("p/paper.md").read_text(encoding="utf-8")
    assert "no difference could be significant, whatever the scores." in text
    assert "0 (0 to 0)" not in text


def test_the_main_text_tells_of_censoring_and_of_warnings(here):
    rows = [f"A,d{j},{10 if j < 4 else 60},{'ok,.9' if j < 4 else 'timeout,'},60" for j in range(9)]
    rows += [f"B,d{j},{30 if j < 4 else 500},ok,.{70 + j},3600" for j in range(9)]
    Path("t.csv").write_text("\n".join(["tool,dataset,runtime,status,f1,limit", *rows]))
    assert paper("t.csv", "--out=p", "--limit=limit", "--primary=runtime,f1").exit_code == 0
    text = Path("p/paper.md").read_text(encoding="utf-8")
    assert "times were censored at the smallest on each dataset." in text
    assert "Censoring made time-outs of 5 finished runs too." in text
    assert "f1 was not adjusted for the advantage of a longer limit." in text
    table = beam.results(beam.load_scores("t.csv", limit="limit"), "runtime")
    assert table.wins.tolist() == [4, 0]


def test_the_text_says_whom_a_second_metric_covers(here):
    rows = [f"A,d{j},.9{j}," for j in range(8)]
    rows += [
        f"{x},d{j},.{a}{j},{t + j}" for x, a, t in (("B", 8, 1), ("C", 7, 9)) for j in range(8)
    ]
    Path("t.csv").write_text("\n".join(["tool,dataset,accuracy,runtime", *rows]))
    options = "--on-missing=available", "--weights=accuracy=1,runtime=1"
    assert paper("t.csv", "--out=p", *options).exit_code == 0
    text = Path("p/paper.md").read_text(encoding="utf-8")
    assert "Among the 2 tools with both scores, B had the best mean accuracy" in text
    assert "By running time, which 2 tools had on 8 datasets, B had" in text
    assert "lost first place only with means" not in text  # It also loses with ranks.


def test_two_metrics_with_one_card_keep_their_own_names(here):
    rows = [f"{x},d{j},{a + j},{9 - a + j}" for x, a in (("A", 1), ("B", 2)) for j in range(8)]
    Path("t.csv").write_text("\n".join(["tool,dataset,MSE[mean],MSE[0.5]", *rows]))
    assert paper("t.csv", "--out=p").exit_code == 0
    text = Path("p/paper.md").read_text(encoding="utf-8").replace("\\", "")
    assert "No tool was best in both MSE[mean] and MSE[0.5]" in text
