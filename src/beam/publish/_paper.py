"""`beam paper`: choose the analyses that suit a table, write them as a beam.yaml, and run it."""

import hashlib
import os
import re
import textwrap
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import yaml

from beam._core.errors import BeamError, collecting, spelling
from beam._core.files import write_files
from beam._core.registry import ANALYSES, Analysis
from beam._core.table import printable
from beam.analysis._options import OneMetric
from beam.analysis._survey import Proposal, Survey
from beam.data._workflow import Workflow
from beam.publish._outputs import Job, save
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


def _refuse_foreign_files(folder: Path, text: str) -> None:
    """The first run in a folder must not replace files that are there already."""
    entries = [each["outputs"] for each in yaml.safe_load(text)["analyses"].values()]
    plots = [plot for each in entries for plot in each.get("plots", {}).values()]
    names = [*_OUTPUTS.values(), *(name for each in entries for name in each["table"])]
    for name in [*names, *(x if isinstance(x, str) else x["file"] for x in plots)]:
        if os.path.lexists(folder / name):
            raise BeamError(
                f"{folder / name} exists, and beam paper did not write it. Move it, or name "
                "another folder with --out."
            )


@contextmanager
def _undone_on_error(folder: Path, files: Mapping[Path, str]) -> Iterator[None]:
    """Make the folders and write the files. If the rest fails, put everything back."""
    wanted = [*reversed(folder.absolute().parents), folder, folder / "tables", folder / "figures"]
    made = [path for path in wanted if not path.exists()]
    before = {path: path.read_bytes() for path in files if path.exists()}
    try:
        for path in made:
            path.mkdir(exist_ok=True)
        write_files(files)
        yield
    except BaseException:
        with suppress(OSError, BeamError):
            for path in files.keys() - before.keys():
                path.unlink(missing_ok=True)
            write_files(before)
            for path in reversed(made):
                path.rmdir()
        raise


def write_paper(folder: Path, text: str) -> tuple[dict[str, Workflow], list[Job]]:
    """Write the beam.yaml and run it. An existing main.tex belongs to the author, and is kept."""
    path = folder / "beam.yaml"
    if not path.exists():
        _refuse_foreign_files(folder, text)
    files = {path: text}
    if not os.path.lexists(main := folder / "main.tex"):
        files[main] = Path(__file__).with_name("main.tex").read_text(encoding="utf-8")
    with _undone_on_error(folder, files):
        results, jobs = run_file(path)
        save(jobs)
    assert isinstance(results, dict)
    return results, jobs
