"""The commands that give a result, which they print and write."""

import dataclasses
import os
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import click
import msgspec

from beam._core.errors import BeamError, collecting
from beam._core.files import Content, write_files
from beam._core.parallel import working
from beam._core.registry import Analysis
from beam._core.text import wrap
from beam.analysis._inputs import dropped_labels
from beam.analysis._options import Common
from beam.cards import Registry
from beam.cli import _flags
from beam.cli._flags import output_flags, values_of
from beam.data._scores import Scores
from beam.publish._folder import write_project
from beam.publish._outputs import Job, Outputs, Style, all_warnings, check_jobs, render, rendered
from beam.publish._project import read_result, run_file


def _jobs(
    result: Any, flags: Mapping[str, Any], outputs: Outputs, view: str | None = None
) -> list[Job]:
    jobs = outputs.jobs(result, Path())
    if flags["out"] is None:
        return jobs
    settings = {"format": flags["format"], "view": view}
    return [Job("out", flags["out"], result, outputs, settings), *jobs]


def _is_standard_input(path: Path) -> bool:
    try:
        return path.is_file() and os.path.samestat(path.stat(), os.fstat(sys.stdin.fileno()))
    except (OSError, ValueError, AttributeError):  # Standard input is closed, or is no file.
        return False


def check_outputs_early(flags: Mapping[str, Any]) -> None:
    """Refuse a bad output before the work is done."""
    jobs = _jobs(None, flags, Outputs(**values_of(Outputs, flags)))
    piped = [job.path for job in jobs if "-" in flags["file"] and _is_standard_input(job.path)]
    check_jobs(jobs, [*map(Path, flags["file"]), *piped])


def deliver(
    result: Any,
    flags: Mapping[str, Any],
    also: Sequence[Job] = (),
    view: str | None = None,
    inputs: Sequence[Path] = (),
    folder: Path | None = None,
    shared: Style | None = None,
) -> None:
    """`also` and `shared` come from the beam.yaml in `folder`. `view` names a part to print."""
    typed = Outputs(**values_of(Outputs, flags))
    outputs, style = typed.inheriting(shared or typed), typed.chosen()
    jobs = _jobs(result, flags, outputs, view)
    replaced = {job.kind for job in jobs}
    jobs[:0] = [
        dataclasses.replace(job, outputs=msgspec.structs.replace(job.outputs, **style))
        for job in also
        if job.kind not in replaced or job.result is not result
    ]
    text: Content = ""
    with working("Writing"):
        if flags["out"] is None:
            text = render(result, flags["format"] or "text", outputs, view, warnings=False)
            for job in (
                x for x in jobs if x.kind == "main_results" and x.story and not flags["format"]
            ):
                text = "\n\n".join(map(wrap, job.told())) + "\n"
            if flags["format"] == "xlsx":
                raise BeamError(f"The {flags['format']} format needs a file. Name one with --out.")
        contents = rendered(jobs, inputs)
        write_project(folder, contents) if folder else write_files(contents)
    click.echo(text, nl=False)
    for line in all_warnings(result):
        click.echo(wrap(f"Warning: {line}"), err=True)
    for job in jobs:
        click.echo(f"Wrote {job.path}", err=True)


_FILE = (
    "FILE is a table of results, or - for standard input. Give several files, or a pattern such "
    "as 'results/{tool}/*.csv', to read them together. `beam inspect FILE` shows how it is read."
)


def read_input(flags: dict[str, Any], wanted: Any, analysis: Common) -> Scores:
    """The scores that the file and the reader's flags give."""
    from beam.io._runs.scores import read_table

    registry, options = Registry(analysis.cards), _flags.read_options(flags)
    names = [wanted] if isinstance(wanted, str) else wanted or []
    source, directions = _flags.source_of(flags), _flags.directions(flags)
    dropped = dropped_labels(analysis)
    wide = analysis.wide if analysis.needs_datasets else None
    return read_table(source, options, names, wide, directions, registry, dropped)


def command_of(analysis: Analysis) -> click.Command:
    struct = analysis.options

    def run(**flags: Any) -> None:
        check_outputs_early(flags)
        arguments = struct.from_flags(_flags.values_of(struct, flags))
        options = struct(**arguments)
        with collecting(), working("Analysing"):
            scores = read_input(flags, options.wanted_metrics(), options)
            result = analysis.function(scores, **arguments)
        deliver(result, flags, view=next((name for name in struct.views if flags[name]), None))

    views = [
        click.Option([f"--{name.replace('_', '-')}"], is_flag=True, help=text)
        for name, text in struct.views.items()
    ]
    flags = [*_flags.flags_of(struct), *views, *output_flags(), *_flags.reading_flags()]
    return _flags.Command(
        analysis.name,
        callback=run,
        params=[_flags.file_argument(), *flags],
        help=f"{analysis.summary}\n\n{_FILE}",
    )


@click.command(params=output_flags())
@click.argument("config", type=click.Path(path_type=Path), default="beam.yaml")
def run(config: Path, **flags: Any) -> None:
    """Run the analyses that a beam.yaml describes."""
    with working("Analysing"):
        result, jobs, shared = run_file(config)
    deliver(result, flags, jobs, folder=config.parent, shared=shared)


@click.command(params=output_flags())
@click.argument("result", type=click.Path(path_type=Path))
def report(result: Path, **flags: Any) -> None:
    """Write the report or other outputs of a stored result.

    RESULT is a JSON file that beam wrote. The input that it came from is not needed. Without an
    option, the result is printed; --out report.html writes the report.
    """
    with working("Reading"):
        stored = read_result(result)
    deliver(stored, flags, inputs=[result])
