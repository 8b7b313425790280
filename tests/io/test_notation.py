"""A cell gives the number that a person reads there, or a refusal."""

import io
import json
import random

import numpy as np
import pytest

import beam

DOCUMENTS = {
    "tex": "\\begin{{tabular}}{{lr}} tool & runtime \\\\ A & {} \\\\ B & 0.5 \\end{{tabular}}",
    "html": "<table><tr><th>tool<th>runtime<tr><td>A<td>{}<tr><td>B<td>0.5</table>",
    "md": "| tool | runtime |\n|---|---|\n| A | {} |\n| B | 0.5 |\n",
    "csv": 'tool,runtime\nA,"{}"\nB,0.5\n',
}
MATHML = (
    '<math><semantics><mn>120</mn><annotation encoding="tex">120</annotation></semantics></math>'
)


def read(kind, cell):
    try:
        return beam.load_scores(io.StringIO(DOCUMENTS[kind].format(cell))).values[0].item()
    except beam.BeamError:
        return None


@pytest.mark.parametrize(
    ("kind", "cell", "value"),
    [
        ("tex", r"\nicefrac{95}{100}", None),
        ("tex", r"\ms{850}{120}", None),
        ("tex", r"\sqrt{2}", None),
        ("tex", r"\num{1.1\pm0.1e-2}", 0.011),
        ("tex", r"1\,200{.}5", 1200.5),
        ("html", "850<br>120", None),
        ("html", MATHML, 120),
        ("md", "850<br>120", None),
        ("md", "0.1<sup>[2]</sup>", 0.1),
        ("csv", "120 (95%)", 120),
        ("csv", "0.1<sup>[2]</sup>", 0.1),
    ],
)
def test_cells(kind, cell, value):
    assert read(kind, cell) == value


# How each kind of document decorates a number, and how it sets a second one beside it.
STYLES = {
    "tex": [
        "#",
        "$#$",
        r"\textbf{#}",
        r"{\bf #}",
        r"\best{#}",
        r"\cellcolor{gray!20}#",
        r"\num{#}",
    ],
    "html": ["#", "<b>#</b>", "<span class='a1'>#</span>", "<math><mn>#</mn></math>"],
    "md": ["#", "**#**", "<u>#</u>", "`#`"],
    "csv": ["#", "**#**", "<b>#</b>"],
}
PAIRS = {
    "tex": [
        r"\ms{#}{@}",
        r"\frac{#}{@}",
        r"#\std{@}",
        r"\makecell{#\\@}",
        r"#\quad@",
        "#^{@}",
        r"#\pm@",
    ],
    "html": ["#<br>@", "#<sup>@</sup>", "#<sub>@</sub>", "<p>#</p><p>@</p>", "#<br/>\n@", "#±@"],
    "md": ["#<br>@", "#<sup>@</sup>", "# (@%)", "#/@", "#<br />@"],
    "csv": ["# (@)", "# (@%)", "#<sub>@</sub>", "#<b>@</b>", "#-@", "#\n@"],
}


@pytest.mark.parametrize("kind", DOCUMENTS)
def test_no_markup_changes_a_number_or_fuses_two(kind):
    rng = random.Random(1)
    for _ in range(60):
        a, b = (
            rng.choice(["{}", "{}", "0.{}", ".{}", "{}.25"]).format(rng.randint(100, 999))
            for _ in "ab"
        )
        first, second = (rng.choice(STYLES[kind]).replace("#", x) for x in (a, b))
        assert read(kind, first) == float(a)
        pair = rng.choice(PAIRS[kind]).replace("#", first).replace("@", second)
        assert read(kind, pair) in (float(a), None), pair


def test_the_rules_and_hidden_rows_of_latex_are_no_text():
    text = r"""\begin{tabular}{lrr} \arrayrulecolor{black!30}\toprule
    \multicolumn{1}{>{\raggedright\arraybackslash}p{2cm}}{dataset} & \centering\arraybackslash A &
    B\\* \cmidrule(l{3pt}r{3pt}){2-3} x & 1 & 2\\* y & 3 & 5\\
    \iffalse old & 7 & 8\\ \fi z & 9 & 4 \end{tabular}"""
    scores = beam.load_scores(io.StringIO(text))
    assert (scores.tool_names, scores.dataset_names) == (("A", "B"), ("x", "y", "z"))


@pytest.mark.parametrize(
    "text",
    [
        "@relation r\n@attribute tool string\n@attribute acc real\n@data\nA\t.9\nB\t?\n",
        "@relation r\n@attribute tool string\n@attribute acc real\n@data\nA,.9, {2}\nB,?,{1}\n",
        '[{"tool": ["A"], "acc": [0.9]}, {"tool": ["B"], "acc": [null]}]',
        '[{"acc": 0.9, "_row": "A"}, {"_row": "B"}]',
        '{"A": [{"acc": 0.9}], "B": []}',
        "tool,acc\nA,.9\nB,#DIV/0!\n",
    ],
)
def test_ordinary_files(text):
    scores = beam.load_scores(io.StringIO(text))
    assert scores.tool_names == ("A", "B")
    np.testing.assert_equal(scores.values.ravel(), [0.9, np.nan])


def test_keys_and_lists_of_json_keep_their_meaning():
    scores = beam.load_scores({"A": {"run": 100, "walk": 900}, "B": {"run": 900, "walk": 880}})
    assert scores.dataset_names == ("run", "walk")
    rows = [{"tool": x, "metrics": ["acc", "acc_norm"], "acc": 0.2, "acc_norm": 0.7} for x in "AB"]
    scores = beam.load_scores(rows, score="acc")
    assert (scores.metric_ids, scores.values.ravel().tolist()) == (("acc",), [0.2, 0.2])


@pytest.mark.parametrize(
    ("suffix", "full", "empty"),
    [
        ("csv", "dataset,acc\nx,.9\n", "dataset,acc\n"),
        ("json", '[{"dataset": "x", "acc": 0.9}]', "[]"),
    ],
)
def test_a_tool_whose_file_is_empty_has_gaps(tmp_path, suffix, full, empty):
    (tmp_path / f"A.{suffix}").write_text(full)
    (tmp_path / f"B.{suffix}").write_text(empty)
    scores = beam.load_scores(tmp_path / f"{{tool}}.{suffix}")
    assert (scores.tool_names, np.isnan(scores.values).sum()) == (("A", "B"), 1)


@pytest.mark.parametrize("last", ["B,y,0.5,0.", "B,y,0.5,0.\n", "B,y,0.5"])
def test_a_last_row_that_is_cut_short_is_refused(last):
    with pytest.raises(beam.BeamError, match="cut short"):
        beam.load_scores(io.StringIO(f"tool,dataset,acc,f1\nA,x,0.9,0.8\nB,x,0.7,0.6\n{last}"))


def test_a_fit_that_scikit_learn_could_not_score_failed():
    search = {"params": [{"C": 1}, {"C": 2}], "split0_test_score": [0.8, 0.99]}
    runs = beam.load_scores(search | {"split1_test_score": [0.8, np.nan]}).runs()
    assert runs["status"].tolist() == ["ok", "ok", "ok", "crash"]


def test_a_failure_that_is_merged_over_cells_holds_for_each(tmp_path):
    book = pytest.importorskip("openpyxl").Workbook()
    for row in (["tool", "x", "y"], ["A", 1, 2], ["B", "timeout"]):
        book.active.append(row)
    book.active.merge_cells("B3:C3")
    book.save(tmp_path / "t.xlsx")
    assert beam.load_scores(tmp_path / "t.xlsx").runs()["status"].tolist()[2:] == ["timeout"] * 2


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (json.dumps([{"tool": "A", f"k{i}": 1} for i in range(6000)]), "6,001 different keys"),
        ('[{"tool": "\\ud800", "acc": 0.5}]', "half of a character"),
        ("tool,acc\nA,.5\nB," + "x" * 100_000 + "\n", "is not a number"),
    ],
    ids=["sparse", "surrogate", "long"],
)
def test_odd_input_gets_a_short_message(text, message):
    with pytest.raises(beam.BeamError, match=message) as caught:
        beam.load_scores(io.StringIO(text))
    assert len(str(caught.value)) < 1000
