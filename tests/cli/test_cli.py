import json
import re

import pytest
import yaml
from click.testing import CliRunner

import beam
from beam._core.errors import spelling
from beam.cli import main
from tests.support.tables import EXAMPLE

TABLE = str(EXAMPLE / "clustering.csv")


def invoke(*arguments, code=0, **options):
    result = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False, **options)
    assert result.exit_code == code, result.output
    return result


def as_json(*arguments, **options):
    return json.loads(invoke(*arguments, "--format", "json", **options).stdout)


@pytest.mark.parametrize(
    ("flags", "arguments"),
    [
        ("", {}),
        (
            "--weights CRITIC --method TOPSIS --across-datasets rank",
            {"weights": "critic", "method": "topsis", "across_datasets": "rank"},
        ),
        (
            "--metrics nmi,ari --weights ari=3,nmi=1/2",
            {"metrics": ["nmi", "ari"], "weights": [0.5, 3]},
        ),
        (
            "--weights 1,2,3,4 --method vikor --v 0.2",
            {"weights": [1, 2, 3, 4], "method": "vikor", "method_options": {"v": 0.2}},
        ),
        (
            "--metric ari,nmi --comparisons 1,3;1/3,1",
            {"metrics": ["ari", "nmi"], "weights": "ahp", "comparisons": [[1, 3], [1 / 3, 1]]},
        ),
        (
            "--method promethee_ii --preference ari=gaussian --s 0.2",
            {
                "method": "promethee_ii",
                "method_options": {"preference": {"ari": "gaussian"}, "s": 0.2},
            },
        ),
        (
            "--method comet --n-values 2 --no-sensitivity",
            {"method": "comet", "method_options": {"n_values": 2}, "sensitivity": False},
        ),
        (
            "--normalization ari=baseline_relative --baselines ari=0.4 --bounds ari=:1",
            {
                "normalization": {"ari": "baseline_relative"},
                "baselines": {"ari": 0.4},
                "bounds": {"ari": (None, 1)},
            },
        ),
        (
            "--targets nmi=0.5 --lower ari --drop-tools ward,birch --seed 3",
            {
                "targets": {"nmi": 0.5},
                "polarity": {"ari": "lower_is_better", "nmi": "target_value"},
                "drop_tools": ["ward", "birch"],
                "seed": 3,
            },
        ),
    ],
)
def test_rank_flags_equal_the_arguments(flags, arguments):
    with spelling("flags"):
        expected = beam.rank(TABLE, **arguments).to_dict()
    assert as_json("rank", TABLE, *flags.split()) == expected


def test_compare_as_json():
    found = as_json(
        "compare", TABLE, "--metric", "ari", "--on-missing", "available", "--adjust", "BH"
    )
    with spelling("flags"):
        assert found == beam.compare(TABLE, "ari", missing="available", adjust="bh").to_dict()
    assert found["format_version"] == 2
    assert {"method", "statistic", "df", "p_value"} <= set(found["omnibus"])
    assert set(found["ranking"][0]) == {
        "tool",
        "mean_rank",
        "n_datasets",
        "position_from",
        "position_to",
        "significant_wins",
    }
    assert len(found["pairwise"]["p_value"]) == 66


def test_a_wide_table_on_standard_input():
    text = "dataset;A;B;C\nx;1;2;3\ny;1;3;2\n"
    for flags in (["--lower", "loss"], ["--metric", "mae"], ["--lower", "score"]):
        assert as_json("compare", "-", *flags, input=text)["ranking"][0] == {
            "tool": "A",
            "mean_rank": 1,
            "n_datasets": 2,
            "position_from": 1,
            "position_to": 3,
            "significant_wins": 0,
        }
    ranking = as_json(
        "rank", "-", "--higher", "u", "--lower", "v", input="name,u,v\nA,1,2\nB,2,1\n"
    )["ranking"]
    assert ranking[0] == {"rank": 1, "tool": "B", "composite": 1}


def test_warnings_go_to_standard_error():
    result = invoke(
        "compare",
        TABLE,
        "--metric",
        "ari",
        "--on-missing",
        "worst",
        "--on-failure=gap",
        "--format",
        "csv",
        "--pairwise",
    )
    assert result.stdout.startswith("tool_a,tool_b,n,")
    assert "Warning: Failed runs are treated as gaps" in result.stderr


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (
            ["compare", TABLE, "--metric", "ari", "--on-failure", "gap"],
            "--on-missing available.*--on-missing complete.*--on-missing worst",
        ),
        (["compare", TABLE], "--metric ari, or name nmi"),
        (["rank", "nowhere.csv"], "Cannot read nowhere.csv"),
        (["rank", TABLE, "--weights", "1,x"], "--weights must be a number"),
        (["rank", TABLE, "--weights", "ari=1,2"], "NAME=VALUE"),
        (["rank", TABLE, "--higher", "ari", "--lower", "ARI"], "both"),
        (["rank", TABLE, "--higher", "arii"], "Did you mean ari"),
        (["compare", TABLE, "--metric", "ari", "--lower", "arii"], "Did you mean ari"),
        (["rank", TABLE, "--out", TABLE], "is an input"),
        (["rank", TABLE, "--figure", "x.doc"], ".pdf, .svg or .png"),
        (["rank", TABLE, "--encoding", "klingon"], "encoding must be"),
        (["metric", "show", "acuracy"], "Did you mean accuracy.*--higher acuracy"),
        (["run", "nowhere.yaml"], "Cannot read"),
    ],
)
def test_bad_input_exits_with_2_and_one_message(arguments, message):
    result = invoke(*arguments, code=2)
    assert (result.stdout, result.stderr.count("Error:")) == ("", 1)
    assert re.search(message, result.stderr, re.S)


def test_the_example_and_all_that_it_suggests(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    commands = invoke("example", "demo").stdout.splitlines()[1:]
    assert len(commands) == 4
    for command in commands:
        assert "gaussian_mixture" in invoke(*command.split()[1:]).stdout
    assert (tmp_path / "demo/report.html").stat().st_size > 10_000
    (tmp_path / "demo/beam.yaml").write_text("mine")
    assert "exists and differs" in invoke("example", "demo", code=2).stderr
    assert (tmp_path / "demo/beam.yaml").read_text() == "mine"


def test_outputs_are_written_all_or_none(tmp_path):
    flags = {
        "--out": "a.md",
        "--r-script": "a.R",
        "--methods": "a.txt",
        "--bibtex": "a.bib",
        "--figure": "a.pdf",
    }
    arguments = [
        "gaps",
        TABLE,
        "--format",
        "markdown",
        *(x for flag, name in flags.items() for x in (flag, tmp_path / name)),
    ]
    invoke(*arguments, "--report", tmp_path / "no/a.html", code=2)
    assert list(tmp_path.iterdir()) == []
    assert invoke(*arguments).stdout == ""
    assert {path.name for path in tmp_path.iterdir()} == set(flags.values())


def test_the_suffix_of_out_picks_the_format(tmp_path):
    invoke("rank", TABLE, "--metric", "ari", "--lower", "runtime", "--out", tmp_path / "a.json")
    assert beam.load_result(tmp_path / "a.json")["metric_ids"] == ["ari"]


def test_no_output_replaces_the_families(tmp_path):
    (families := tmp_path / "f.csv").write_bytes((EXAMPLE / "families.csv").read_bytes())
    assert (
        "is an input"
        in invoke("difficulty", TABLE, "--families", families, "--out", families, code=2).stderr
    )


def test_a_shown_card_can_be_used_as_one():
    assert beam.cards.Registry(yaml.safe_load(invoke("metric", "show", "AUROC").stdout)).get(
        "auc"
    ) == beam.cards.get("auc")
    assert len(invoke("metric", "list").stdout.splitlines()) == 1 + len(as_json("metric", "list"))


def test_cite_and_version():
    assert invoke("--version").stdout == f"beam {beam.__version__}\n"
    assert invoke("cite", "--format", "bibtex").stdout == beam.bibtex()
    assert f"version {beam.__version__}" in invoke("cite").stdout


@pytest.mark.parametrize(
    ("command", "own"), [("compare", "--posthoc"), ("paper", "--out"), ("rank", "--weights")]
)
def test_the_help_has_a_commands_own_options_first(command, own):
    first, _, shared = invoke(command, "--help").stdout.partition("Choosing a part of the table:")
    assert first.split("Options:")[1].split()[0].startswith("--metric")
    assert [f"  {flag} " in first for flag in (own, "--sep", "--scale")] == [True, False, False]
    assert re.findall(r"^(\w.*):$", shared, re.M) == [
        "Preparing the scores",
        "Output",
        "Reading the table",
    ]


@pytest.mark.parametrize("where", ["flag", "top", "analysis"])
def test_no_json_of_a_run_holds_scores_that_are_kept_private(where, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    outputs = {
        "top": {"result": "all.json", "tool_noun": "solver"},
        "analysis": {"result": "a.json"},
    }
    outputs.get(where, {})["store_scores"] = False
    step = {"kind": "compare", "metric": "ari", "outputs": outputs["analysis"]}
    recipe = {"inputs": {"scores": str(TABLE)}, "analyses": {"a": step}, "outputs": outputs["top"]}
    (tmp_path / "beam.yaml").write_text(yaml.safe_dump(recipe))
    invoke(
        "run", "--out", "b.json", "--methods", "m.txt", *["--no-store-scores"] * (where == "flag")
    )
    texts = [(tmp_path / f"{name}.json").read_text() for name in ("all", "a", "b")]
    assert not any('"run_tables"' in x or '"scores": {' in x for x in texts)
    assert "12 solvers" in (tmp_path / "m.txt").read_text()
    (tmp_path / "beam.yaml").write_text(yaml.safe_dump(recipe | {"outputs": {"report": False}}))
    assert "name of a file, not false" in invoke("run", code=2).stderr


def test_the_advice_for_a_metric_with_a_comma_works():
    text = 'tool,dataset,"acc,strict","acc,loose"\nA,x,.9,.9\nB,x,.8,.9\n'
    advice = re.search(r"--metric '(.*?)'", invoke("results", "-", input=text, code=2).stderr)[1]
    assert invoke("results", "-", "--metric", advice, "--higher", advice, input=text).stdout
