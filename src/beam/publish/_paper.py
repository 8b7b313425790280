"""`beam paper`: choose the analyses that suit a table, write them as a beam.yaml, and run it."""

import hashlib
import os
import re
import textwrap
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import yaml

from beam._core.errors import BeamError, collecting, spelling
from beam._core.files import Content, with_folders
from beam._core.registry import ANALYSES, Analysis
from beam._core.table import printable
from beam.analysis._options import OneMetric
from beam.analysis._survey import Proposal, Survey
from beam.data._workflow import Workflow
from beam.publish._folder import LEDGER, write_project
from beam.publish._outputs import Job, rendered
from beam.publish._project import run_file

_HEAD = """\
# beam paper chose these analyses. Change what you like, and then run: beam run beam.yaml
# Once you have changed this file, beam paper will not write over it.
"""
_SEAL = "# checksum: "
_OUTPUTS = {
    "report": "report.html",
    "section": "results.tex",
    "methods": "methods.tex",
    "bibtex": "references.bib",
    "captions": "figures/captions.txt",
    "r_script": "check.R",
    "result": "results.json",
}


def _file_stem(name: str, taken: set[str]) -> str:
    """A name that is safe for a file in LaTeX and on every system, and is not yet taken."""
    stem = base = re.sub(r"[^a-z0-9]+", "_", name.lower()).strip("_")[:60].rstrip("_")
    while stem in taken:
        stem = f"{base}_{len(taken)}" if stem == base else f"{stem}x"
    taken.add(stem)
    return stem


def _directions(analysis: Analysis, options: Mapping[str, Any], survey: Survey) -> dict[str, Any]:
    """The directions that the user stated, as this analysis takes them."""
    stated = survey.data.scores.polarity
    if not issubclass(analysis.options, OneMetric):
        return {"polarity": dict(stated)} if stated else {}
    way = stated.get(options["metric"])
    return {"higher_is_better": way == "higher_is_better"} if way else {}


def _entry(kind: str, stem: str, proposal: Proposal, options: Mapping[str, Any]) -> dict[str, Any]:
    outputs: dict[str, Any] = {"table": [f"tables/{stem}.tex", f"tables/{stem}.csv"]}
    for name, own in proposal.plots.items():
        file = f"figures/{stem}_{name}.pdf"
        outputs.setdefault("plots", {})[name] = {"file": file, **own} if own else file
    return {"kind": kind, **options, "outputs": outputs}


def choose(
    survey: Survey, shared: Mapping[str, Any]
) -> tuple[dict[str, tuple[str, dict[str, Any]]], list[str]]:
    """The reason for each analysis and its entry in beam.yaml, and remarks on those left out.

    Each proposal is tried first, so that the file does not hold one that the table cannot support.
    """
    proposed = [
        (analysis, proposal)
        for analysis in ANALYSES.values()
        for proposal in analysis.proposals(survey)
    ]
    entries, remarks, taken = {}, [], set[str]()
    for analysis, proposal in sorted(proposed, key=lambda pair: pair[1].place):
        options = proposal.options | _directions(analysis, proposal.options, survey)
        try:
            with collecting(), spelling("yaml"):
                analysis.function(survey.data.scores, **{**shared, **options, **proposal.trial})
        except BeamError as error:
            remarks.append(f"The analysis {proposal.name} is left out. {error}")
            continue
        stem = _file_stem(proposal.name, taken)
        entries[stem] = proposal.reason, _entry(analysis.name, stem, proposal, options)
    if not entries:
        raise BeamError("\n".join(["No analysis suits this table.", *remarks]))
    return entries, remarks


class _Dumper(yaml.SafeDumper):
    """Writes lists on one line, and never an alias."""

    def ignore_aliases(self, data: object) -> bool:
        return True

    def represent_line(self, data: Sequence[object]) -> yaml.Node:
        return self.represent_sequence("tag:yaml.org,2002:seq", data, flow_style=True)


_Dumper.add_representer(list, _Dumper.represent_line)
_Dumper.add_representer(tuple, _Dumper.represent_line)


def _yaml(data: Mapping[str, Any]) -> str:
    return yaml.dump(dict(data), Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=96)


def _comment(text: str) -> str:
    return "".join(f"# {line}\n" for line in textwrap.wrap(printable(text), 94))


def _checksum(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:16]


def project_text(
    top: Mapping[str, Any],
    entries: Mapping[str, tuple[str, dict[str, Any]]],
    style: Mapping[str, Any],
    remarks: Sequence[str],
) -> str:
    """The beam.yaml. Its last line tells whether it was changed afterwards."""
    analyses = (
        _comment(reason) + _yaml({name: entry}) for name, (reason, entry) in entries.items()
    )
    parts = [
        _HEAD + _yaml(top),
        "analyses:\n" + textwrap.indent("\n".join(analyses), "  "),
        *map(_comment, remarks),
        _yaml({"outputs": {**_OUTPUTS, "figure_title": False, **style}}),
    ]
    text = "\n".join(parts) + "\n"
    return f"{text}{_SEAL}{_checksum(text)}\n"


def check_folder(folder: Path) -> None:
    """Refuse a folder whose beam.yaml was changed, or was not written by `beam paper`."""
    path = folder / "beam.yaml"
    if os.path.lexists(folder) and not os.path.isdir(folder):
        raise BeamError(f"{folder} is a file. Name a folder for the paper.")
    if os.path.lexists(path):
        text, _, seal = path.read_text(encoding="utf-8", errors="replace").rpartition(_SEAL)
        if seal.strip() != _checksum(text):
            raise BeamError(
                f"{path} has your own changes, so beam paper will not write over it. To run it as "
                f"it is, use: beam run {path}. To start afresh, name another folder with --out."
            )


def _unlisted_outputs(folder: Path) -> set[Path]:
    """In a folder without a list of beam's files, those that its unchanged beam.yaml names."""
    if (folder / LEDGER).exists() or not (path := folder / "beam.yaml").exists():
        return set()
    project = yaml.safe_load(path.read_bytes())
    entries = [each["outputs"] for each in project["analyses"].values()]
    plots = [plot for each in entries for plot in each.get("plots", {}).values()]
    names = [*project["outputs"].values(), *(name for each in entries for name in each["table"])]
    names += [x if isinstance(x, str) else x["file"] for x in plots]
    return {path, *(folder / name for name in names if isinstance(name, str))}


def write_paper(folder: Path, text: str) -> tuple[dict[str, Workflow], list[Job]]:
    """Run the beam.yaml, and write it with its outputs. A main.tex that exists is the author's."""
    path = folder / "beam.yaml"
    with with_folders([folder]):
        results, jobs = run_file(path, text.encode())
        files: dict[Path, Content] = {path: text, **rendered(jobs)}
        if not os.path.lexists(main := folder / "main.tex"):
            files[main] = Path(__file__).with_name("main.tex").read_bytes()
        write_project(folder, files, _unlisted_outputs(folder))
    assert isinstance(results, dict)
    return results, jobs
