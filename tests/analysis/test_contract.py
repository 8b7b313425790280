"""What every registered analysis must offer. A toy that exists only here passes the same tests."""

import dataclasses
import inspect
import json
import pickle

import numpy as np
import pandas as pd
import pytest
import yaml
from click.testing import CliRunner

import beam
from beam._core import registry as _registry
from beam._core.options import declared
from beam.cli import main
from beam.plot._page import to_bytes

TOY = _registry.Analysis("firsts", "tests.support.toy", ("Firsts",))


@pytest.fixture(scope="module", autouse=True)
def with_toy():
    with pytest.MonkeyPatch.context() as patch:
        patch.setitem(_registry.ANALYSES, TOY.name, TOY)
        yield


@pytest.fixture(scope="module")
def table(tmp_path_factory):
    """Runs with replicates, a crash, and a cell that was never run."""
    generator = np.random.default_rng(1)
    index = pd.MultiIndex.from_product(
        [["A", "B", "C <&>", "D"], [f"d{i}" for i in range(12)], [1, 2, 3]],
        names=["tool", "dataset", "fold"],
    )
    level = generator.uniform(0.2, 0.6, 48).repeat(3) + np.linspace(0.3, 0, 4).repeat(36)
    runs = pd.DataFrame({m: level + generator.uniform(0, 0.1, 144) for m in ("ari", "nmi")}, index)
    runs = runs.round(4).assign(status="ok").reset_index()
    runs.loc[40, ["ari", "nmi", "status"]] = [np.nan, np.nan, "crash"]
    runs["domain"] = np.where(runs["dataset"].str[1:].astype(int) % 2, "odd", "even")
    folder = tmp_path_factory.mktemp("contract")
    runs.drop([75, 76, 77]).to_csv(folder / "domains.csv", index=False)
    runs.drop(index=[75, 76, 77], columns="domain").to_csv(folder / "gaps.csv", index=False)
    return folder


@dataclasses.dataclass
class Case:
    analysis: _registry.Analysis
    path: object
    arguments: dict
    result: object


@pytest.fixture(scope="module", params=[*_registry.ANALYSES, TOY.name])
def case(request, table, with_toy):
    analysis = _registry.ANALYSES[request.param]
    fields = analysis.options.__struct_fields__
    quick = {"metric": "ari", "missing": "available", "n_resamples": 200, "n_samples": 200}
    arguments = {name: value for name, value in quick.items() if name in fields}
    result = getattr(beam, analysis.name)(table / "gaps.csv", **arguments)
    return Case(analysis, table / "gaps.csv", arguments, result)


def everything(result):
    return {
        "printout": repr(result),
        "html": result._repr_html_(),
        "json": result.to_dict(),
        "tables": [beam.table(result, kind) for kind in ("csv", "markdown", "latex")],
        "methods": beam.methods_text(result, "latex"),
        "bibtex": beam.bibtex(result),
        "script": beam.r.script(result),
        "codes": [note.code for note in result.warnings],
    }


def test_the_signature_is_the_declaration(case):
    parameters = dict(inspect.signature(case.analysis.function).parameters)
    assert next(iter(parameters)) == "scores"
    defaults = {name: p.default for name, p in parameters.items() if name != "scores"}
    assert defaults == {each.name: each.default for each in declared(case.analysis.options)}
    assert all(f"\n{name} : " in case.analysis.function.__doc__ for name in parameters)


def test_the_result_is_frozen_and_its_warnings_are_notes(case):
    result = case.result
    assert type(result) is getattr(beam, case.analysis.classes[0])
    assert result.kind == result.manifest["analysis"] == case.analysis.name
    with pytest.raises(dataclasses.FrozenInstanceError):
        result.warnings = ()
    assert all(isinstance(note, beam.Note) and note.code != "other" for note in result.warnings)
    assert all(note.methods in beam.methods_text(result) for note in result.warnings)
    assert len(result.to_frame()) > 0
    assert repr(pickle.loads(pickle.dumps(result))) == repr(result)


def test_a_stored_result_gives_the_same_outputs(case, tmp_path):
    (tmp_path / "r.json").write_text(json.dumps(case.result.to_dict(), allow_nan=False))
    again = beam.read_result(tmp_path / "r.json")
    assert type(again) is type(case.result)
    assert everything(again) == everything(case.result)
    pd.testing.assert_frame_equal(again.to_frame(), case.result.to_frame())
    assert again.figures() == case.result.figures() != []
    for draw in (getattr(beam.plot, name) for name in again.figures()):
        assert to_bytes(draw(again), "svg", True) == to_bytes(draw(case.result), "svg", True)


def test_a_result_stored_without_scores_says_what_it_lacks(case, tmp_path):
    data = case.result.to_dict(scores=False)
    assert "scores" not in data
    (tmp_path / "r.json").write_text(json.dumps(data, allow_nan=False))
    again = beam.read_result(tmp_path / "r.json")
    assert repr(again) == repr(case.result)
    assert beam.methods_text(again, "latex") == beam.methods_text(case.result, "latex")
    assert beam.table(again, "csv") == beam.table(case.result, "csv")
    with pytest.raises(beam.BeamError, match="without its scores"):
        beam.r.script(again)


def test_the_manifest_repeats_the_run(case):
    manifest = json.loads(json.dumps(case.result.manifest))
    again = case.analysis.function(case.path, cards=manifest["cards"], **manifest["options"])
    pd.testing.assert_frame_equal(again.to_frame(), case.result.to_frame())


def test_the_command_and_the_project_file_equal_the_call(case, tmp_path):
    flags = {each.name: each.flags for each in declared(case.analysis.options)}
    typed = [f"{(flags[k] or ['--metric'])[0]}={v}" for k, v in case.arguments.items()]
    command = [case.analysis.name, str(case.path), *typed, "--format", "csv"]
    printed = CliRunner().invoke(main, command, catch_exceptions=False)
    assert printed.stdout == beam.table(case.result, "csv"), printed.output
    project = {
        "inputs": {"scores": str(case.path)},
        "analyses": {"one": {"kind": case.analysis.name, **case.arguments}},
        "outputs": {"report": "report.html"},
    }
    (tmp_path / "beam.yaml").write_text(yaml.safe_dump(project))
    again = beam.run(tmp_path / "beam.yaml")["one"]
    assert beam.methods_text(again) == beam.methods_text(case.result)
    report = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert "<figure" in report
    assert "C <&>" not in report


def test_it_can_be_repeated_by_group(case, tmp_path):
    scores = beam.load_scores(case.path.with_name("domains.csv"), dataset_info="domain")
    result = case.analysis.function(scores, by="domain", **case.arguments)
    assert list(result) == ["even", "odd"]
    odd = scores.select(datasets=[f"d{i}" for i in range(1, 12, 2)])
    alone = case.analysis.function(odd, **case.arguments)
    pd.testing.assert_frame_equal(result["odd"].to_frame(), alone.to_frame())
    (tmp_path / "r.json").write_text(json.dumps(result.to_dict(), allow_nan=False))
    assert everything(beam.read_result(tmp_path / "r.json")) == everything(result)


def test_the_toy_counts_right(table):
    scores = [[3, 1, 2.0], [1, 2, 1.9]]
    assert beam.firsts(scores, higher_is_better=True).counts.tolist() == [2, 1]
    assert beam.firsts(scores, higher_is_better=True, margin=0.2).counts.tolist() == [2, 2]
    assert "Gaps were never best." in beam.methods_text(beam.firsts(table / "gaps.csv", "ari"))
    assert beam.plot.firsts(beam.firsts(scores, higher_is_better=True)).axes
