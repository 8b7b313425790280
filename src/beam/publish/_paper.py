"""`beam paper`: choose the analyses that suit a table, write them as a beam.yaml, and run it."""

import hashlib
import os
import re
import tempfile
import textwrap
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import msgspec
import yaml

from beam._core import checks, foreign
from beam._core.codec import jsonable
from beam._core.errors import BeamError, Note, collecting, warn
from beam._core.files import Content, PathLike, as_path, with_folders
from beam._core.options import checked, declared
from beam._core.table import printable
from beam._core.text import suggestion
from beam._core.types import TableSource
from beam._core.yaml_files import convert
from beam.analysis._inputs import dropped_labels
from beam.analysis._options import Common
from beam.analysis._paper.choice import PaperOptions, Survey
from beam.cards._card import is_cost
from beam.cards._registry import Registry
from beam.data._scores import Scores
from beam.data._workflow import Workflow
from beam.io._options import ReadOptions
from beam.io._runs.scores import read_table
from beam.publish._escape import beyond_pdflatex
from beam.publish._folder import LEDGER, write_project
from beam.publish._outputs import Style, all_warnings, rendered
from beam.publish._project import run_file

_HEAD = """\
# beam paper chose these analyses. Change what you like, and then run: beam run beam.yaml
# Once you have changed this file, beam paper will not write over it.
"""
_SEAL = "# checksum: "
_OUTPUTS = {
    "main_methods": "methods.tex",
    "main_results": "results.tex",
    "main_markdown": "paper.md",
    "supplement": "supplement.tex",
    "report": "report.html",
    "bibtex": "references.bib",
    "captions": "figures/captions.txt",
    "r_script": "check.R",
    "result": "results.json",
}


_SUPPLEMENTARY = ("coverage", "forest", "telling_items", "funky_heatmap")
_COPY = "scores.json"


def _file_stem(name: str, taken: set[str]) -> str:
    """A name that is safe for a file in LaTeX and on every system, and is not yet taken."""
    stem = base = re.sub(r"[^a-z0-9]+", "_", name.lower()).strip("_")[:60].rstrip("_")
    while stem in taken:
        stem = f"{base}_{len(taken)}" if stem == base else f"{stem}x"
    taken.add(stem)
    return stem


def _plots(stem: str, plots: Mapping[str, Mapping[str, Any]]) -> dict[str, Any]:
    """Word needs a bitmap of each figure that the main text may show."""
    entries = {}
    for name, options in plots.items():
        files = [
            f"figures/{stem}{name}.{x}"
            for x in ["pdf", "png"][: 1 if name in _SUPPLEMENTARY else 2]
        ]
        entries[name] = {"file": files, **options}
    return {"plots": entries} if entries else {}


def _entries(survey: Survey) -> dict[str, tuple[str, dict[str, Any]]]:
    """The reason for each analysis, and its entry in beam.yaml."""
    entries, taken = {}, set[str]()
    for each in survey.proposals():
        stem = _file_stem(f"{each.kind.replace('rank', 'ranking')} {each.metric or ''}", taken)
        outputs = {"table": [f"tables/{stem}.tex", f"tables/{stem}.csv"]} | _plots(
            f"{stem}_", each.plots
        )
        entries[stem] = each.reason, {"kind": each.kind, **each.options, "outputs": outputs}
    return entries


def _from(folder: Path, paths: Any) -> Any:
    """A path, or several, as seen from the folder. A project can then be moved with its data."""
    if isinstance(paths, list | tuple):
        return [_from(folder, path) for path in paths]
    whole, base = Path(paths).expanduser().resolve(), folder.resolve()
    if whole.parts[:2] != base.parts[:2]:
        return whole.as_posix()
    return Path(os.path.relpath(whole, base)).as_posix()


def _given(struct: type[msgspec.Struct], values: Mapping[str, Any], folder: Path) -> dict[str, Any]:
    """The options of a struct as beam.yaml takes them. Some name either a file or a column."""

    def moved(value: Any) -> Any:
        if isinstance(value, list):
            return list(map(moved, value))
        return _from(folder, value) if isinstance(value, str) and os.path.exists(value) else value

    own = {x.name: x.about.path for x in declared(struct) if values.get(x.name) is not None}
    return {
        name: moved(jsonable(values[name])) if path else jsonable(values[name])
        for name, path in own.items()
    }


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
    outputs: Mapping[str, Any],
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
        _yaml({"outputs": {**_OUTPUTS, "figure_title": False, **outputs}}),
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


class Written(NamedTuple):
    results: dict[str, Workflow]
    story: list[str]  # the paragraphs of the results, as plain text
    remarks: list[str]  # on what was left out


def _write(folder: Path, source: Any, given: Mapping[str, Any], copy: Path | None) -> Written:
    """`copy` is the source, if that is to become a file of the folder."""
    options = PaperOptions(**{x: given[x] for x in PaperOptions.__struct_fields__ if x in given})
    outputs = checked(Style(**_given(Style, given, folder))).chosen()
    reading = convert(_given(ReadOptions, given, Path()), ReadOptions, "The reader's options")
    with collecting():
        wanted = checks.items(options.metrics or (), "metrics")
        registry, dropped = Registry(options.cards), dropped_labels(options)
        scores = read_table(source, reading, wanted, "metric", options.polarity, registry, dropped)
        survey = Survey(scores, options)
    entries, remarks, path = _entries(survey), survey.remarks(), folder / "beam.yaml"
    if name := beyond_pdflatex([*scores.tool_names, *scores.dataset_names, *scores.metric_ids]):
        remarks.append(f"pdflatex cannot print all of {name}. See the top of main.tex.")
    inputs = {
        "scores": _COPY if copy else _from(folder, source),
        **_given(ReadOptions, given, folder),
    }
    rules = {"on_failure": survey.options.on_failure} if "on_failure" in given else {}
    top = {"inputs": inputs, **_given(Common, {**given, **rules}, folder)}
    outputs |= {"control": options.control} if options.control else {}
    while True:  # An analysis that the table cannot support must not stay in the file.
        boards = [x["metric"] for _, x in entries.values() if x["kind"] == "leaderboard"]
        costs = (x for x in survey.data.metrics[1:] if x.id in boards and is_cost(x.unscaled_card))
        several = len(scores.tool_names) > 1 and survey.data.metric.id in boards
        trade_off = _plots(
            "", {"pareto": {}} if several and (len(boards) == 2 or any(costs)) else {}
        )
        text, refused = (
            project_text(top, entries, outputs | trade_off, remarks),
            dict[str, BeamError](),
        )
        results, jobs, _ = run_file(path, text.encode(), copy, refused)
        if not refused:
            break
        remarks += [f"The analysis {name} is left out. {error}" for name, error in refused.items()]
        entries = {name: entry for name, entry in entries.items() if name not in refused}
        if not any(x["kind"] in ("compare", "leaderboard") for _, x in entries.values()):
            raise BeamError("\n".join(["No analysis suits this table.", *remarks]))
    files: dict[Path, Content] = {path: text, **rendered(jobs)}
    files |= {folder / _COPY: copy.read_bytes()} if copy else {}
    if not os.path.lexists(main := folder / "main.tex"):
        files[main] = Path(__file__).with_name("main.tex").read_bytes()
    write_project(folder, files, _unlisted_outputs(folder))
    assert isinstance(results, dict)
    return Written(results, jobs[0].told(), remarks)


def write_paper(folder: Path, source: Any, given: Mapping[str, Any]) -> Written:
    """Choose and run the analyses, and write all files. An existing main.tex is the author's."""
    known = [x.name for struct in (PaperOptions, ReadOptions, Style) for x in declared(struct)]
    for name in given.keys() - (set(known) - {"by"}):
        hint = " Give directions with polarity." if name == "higher_is_better" else ""
        raise BeamError(f"A paper has no option {name!r}.{hint or suggestion(name, known)}")
    check_folder(folder)
    if isinstance(source, Scores):
        given, notes = {"polarity": dict(source.polarity) or None, **given}, source.dataset_info
        source = source.runs().join(notes, "dataset", rsuffix="_")
        given["dataset_info"] = list(notes) or None
    with with_folders([folder]), tempfile.TemporaryDirectory() as scratch:
        if (frame := foreign.as_frame(source)) is None:
            return _write(folder, source, given, None)
        frame = (
            frame
            if frame.index.dtype.kind == "i"
            else frame.reset_index(names=None if all(frame.index.names) else "tool")
        )
        (copy := Path(scratch, _COPY)).write_bytes(
            msgspec.json.encode(jsonable(frame.to_dict("records")))
        )
        return _write(folder, copy, given, copy)


def paper(
    scores: Scores | TableSource | Sequence[TableSource], out: PathLike = "paper", **options: object
) -> dict[str, Workflow]:
    """Write the methods and the results of a paper, with their supplement, into a folder.

    Parameters
    ----------
    scores : path, list of paths, data frame or Scores
        The runs. A table that is not a file is copied into the folder, as scores.json.
    out : str or path-like, default "paper"
        The folder. Its beam.yaml holds the analyses that were chosen, and `run` repeats them.
    **options
        The options of the command ``beam paper``, such as `primary`, `missing`, `control`,
        `weights` and `tool_noun`, and those of `load_scores`.

    Returns
    -------
    dict
        The result of each analysis, by name.

    Examples
    --------
    >>> import beam, pandas as pd, tempfile
    >>> table = pd.DataFrame({"tool": ["A", "B"], "ari": [0.9, 0.8]})
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     beam.paper(table, folder)["leaderboard_ari"].leaders
    ('A',)
    """
    found = write_paper(as_path(out, "out"), scores, options)
    warn([*all_warnings(found.results), *(Note("left_out_of_paper", x) for x in found.remarks)])
    return found.results
