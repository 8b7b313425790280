import json

import pytest
import yaml
from click.testing import CliRunner

import beam
from beam.cli import main
from beam.data._scores import reading_text

RUNS = (
    "Nightly;;\nSolver;Instance;family;seed;time;status;note\nA;x;cdcl;1;5,5;ok;a\n"
    "A;y;cdcl;1;60;T/O;b\nB;x;local;1;7;ok;c\nB;y;local;1;;;d\n"
)


def inspect(path, *flags):
    result = CliRunner().invoke(main, ["inspect", str(path), *flags])
    assert result.exit_code == 0, result.output
    return result.stdout


def test_the_role_of_each_column(tmp_path):
    (path := tmp_path / "a.csv").write_text(RUNS)
    found = json.loads(inspect(path, "--format", "json"))
    assert [column["role"] for column in found["columns"]] == [
        *("tools", "datasets", "describes the tools", "replicates"),
        *("scores by metric", "statuses", "left out"),
    ]
    assert found["skipped"] == ["row 1 (Nightly)"]
    assert found["statuses"] == {"ok": 2, "timeout": 1, "unknown": 1}
    assert found["metrics"] == [{"id": "time", "polarity": "lower_is_better", "n_gaps": 2}]


@pytest.mark.parametrize(
    ("text", "flags"),
    [
        (RUNS, ["--limit", "60", "--tool-info", "family", "--statuses", "T/O=memory"]),
        ("dataset\tA\tB\nx\t1\t2\ny\t3\t5", []),
        (",A,B\nx,1,2\ny,3,5", ["--tools-in", "columns"]),
        ("tool,x,y\nA,1,2\nB,3,5", []),
        ("model,game,iteration,measure,value\nA,x,1,m,1\nA,x,2,m,2\nB,y,1,m,2\nB,x,1,m,3", []),
        (",acc\nx:A,1\ny:A,0\nx:B,1", ["--label-pattern", "{dataset}:{tool}"]),
        ("Method,x,,y,\n,acc,f1,acc,f1\nA,1,0,1,1\nB,0,0,1,1", []),
        ("fold,A,B\n1,.9,.8\n2,.7,.6", []),
    ],
)
def test_the_printed_inputs_read_the_table_alike(text, flags, tmp_path):
    (path := tmp_path / "a.csv").write_text(text)
    printed = inspect(path, *flags)
    inputs = yaml.safe_load(printed[printed.index("inputs:") :])["inputs"]
    scores = beam.load_scores(inputs.pop("scores"), **inputs)
    assert " ".join(printed.split()).startswith(reading_text(scores).partition(" The ")[0])
    project = tmp_path / "beam.yaml"
    project.write_text(printed[printed.index("inputs:") :] + "analyses: {g: {kind: gaps}}")
    assert beam.run(project)["g"].scores.runs()["value"].sum() == scores.runs()["value"].sum()


def test_the_recipe_has_the_metric_and_its_direction(tmp_path):
    (path := tmp_path / "a.csv").write_text(",A,B\nx,1,2\ny,3,5")
    text = inspect(path, "--tools-in", "columns", "--metric", "energy", "--lower", "energy")
    (recipe := tmp_path / "beam.yaml").write_text(text.partition("beam.yaml:")[2])
    result = beam.run(recipe)
    assert (result.top_tool, result.scores.dataset_names) == ("A", ("x", "y"))
