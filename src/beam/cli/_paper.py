"""The command that writes a whole results section."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import click
import msgspec

from beam._core.errors import BeamError, collecting
from beam._core.options import checked, declared
from beam._core.parallel import working
from beam._core.text import plural, wrap, written
from beam.analysis._options import Common
from beam.analysis._survey import MOST_PRIMARY, PaperOptions, survey
from beam.cli import _flags
from beam.cli._analyses import read_input
from beam.io._options import ReadOptions
from beam.publish import _paper
from beam.publish._escape import beyond_pdflatex
from beam.publish._outputs import Style, all_warnings


def _from(folder: Path, paths: Any) -> Any:
    """A path, or several, as seen from the folder. A project can then be moved with its data."""
    if isinstance(paths, list | tuple):
        return [_from(folder, path) for path in paths]
    whole, base = Path(paths).expanduser().resolve(), folder.resolve()
    if whole.parts[:2] != base.parts[:2]:
        return whole.as_posix()
    return Path(os.path.relpath(whole, base)).as_posix()


def _given(struct: type[msgspec.Struct], values: Mapping[str, Any], folder: Path) -> dict[str, Any]:
    """The options as beam.yaml takes them. Some name either a file or a column."""

    def moved(value: Any) -> Any:
        if isinstance(value, list | tuple):
            return list(map(moved, value))
        return _from(folder, value) if isinstance(value, str) and os.path.exists(value) else value

    paths = {each.name for each in declared(struct) if each.about.path}
    return {name: moved(value) if name in paths else value for name, value in values.items()}


def _parameters() -> list[click.Parameter]:
    folder = click.Option(
        ["--out"],
        type=click.Path(path_type=Path),
        default="paper",
        show_default=True,
        metavar="DIR",
        help="The folder to write into.",
    )
    own = [flag for flag in _flags.flags_of(PaperOptions) if flag.name != "by"]
    return [_flags.file_argument(), folder, *own, *_flags.flags_of(Style), *_flags.reading_flags()]


def _project(folder: Path, flags: Mapping[str, Any]) -> tuple[str, list[str]]:
    """The text of the beam.yaml, and remarks on what it leaves out."""
    style = checked(Style(**_flags.values_of(Style, flags))).chosen()
    options = PaperOptions(**_flags.values_of(PaperOptions, flags))
    with collecting():
        found = survey(read_input(dict(flags), options.metrics, options), options)
    shared = _flags.values_of(Common, flags)
    entries, remarks = _paper.choose(found, shared)
    scores = found.data.scores
    if not found.primary and len(scores.dataset_names) > 1:
        remarks.append(
            f"No test was chosen, because there are more than {MOST_PRIMARY} metrics and testing "
            "each would invite false findings. Name the main ones with --primary."
        )
    if foreign := beyond_pdflatex([*scores.tool_names, *scores.dataset_names, *scores.metric_ids]):
        remarks.append(f"pdflatex cannot print all of {foreign}. See the top of main.tex.")
    reading = _given(ReadOptions, _flags.values_of(ReadOptions, flags), folder)
    inputs = {"scores": _from(folder, _flags.source_of(flags)), **reading}
    top = {"inputs": inputs, **_given(Common, shared, folder)}
    return _paper.project_text(top, entries, style, remarks), remarks


@click.command(params=_parameters())
def paper(out: Path, **flags: Any) -> None:
    """Write a whole results section: tables, figures, methods text and a main.tex.

    FILE is a table of results. beam chooses the analyses that suit it, writes them into
    DIR/beam.yaml and runs that file. Edit it and use `beam run DIR/beam.yaml` to change anything.
    """
    if "-" in flags["file"]:
        raise BeamError(
            "beam paper needs a file, not standard input, since beam.yaml must name it."
        )
    _paper.check_folder(out)
    with working("Writing the paper"):
        text, remarks = _project(out, flags | {"by": None})
        results, jobs = _paper.write_paper(out, text)
    for name, result in results.items():
        answer = written("".join(result.findings()[:1]))
        click.echo(wrap(f"{name}: {answer}"))
    for line in [*(f"Warning: {note}" for note in all_warnings(results)), *remarks]:
        click.echo(wrap(line), err=True)
    figures = plural(sum(job.is_figure for job in jobs), "figure")
    click.echo(
        wrap(
            f"Wrote {plural(len(results), 'table')} and {figures} into {out}. Open "
            f"{out / 'report.html'}, or compile {out / 'main.tex'}. To change the analyses, edit "
            f"{out / 'beam.yaml'} and run it with `beam run`."
        )
    )
