"""Printing a result and writing the files that the flags ask for."""

import dataclasses
import os
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import click
import msgspec

from beam._core.errors import BeamError
from beam._core.files import Content
from beam._core.progress import working
from beam._core.result import wrap
from beam.cli._flags import flags_of, values_of
from beam.publish._outputs import FORMATS, Job, Outputs, all_warnings, check_jobs, render, save


def output_flags() -> list[click.Parameter]:
    return [
        click.Option(
            ["--format"],
            type=click.Choice(FORMATS, case_sensitive=False),
            help="The formats of tables give the main table.  [default: by the suffix of --out, "
            "else text]",
        ),
        click.Option(
            ["--out"],
            type=click.Path(path_type=Path),
            metavar="FILE",
            help="Write the result here, not to standard output.",
        ),
        *flags_of(Outputs),
    ]


def _jobs(result: Any, flags: Mapping[str, Any], view: str | None = None) -> list[Job]:
    outputs = Outputs(**values_of(Outputs, flags))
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
    jobs = _jobs(None, flags)
    piped = [job.path for job in jobs if "-" in flags["file"] and _is_standard_input(job.path)]
    check_jobs(jobs, [*map(Path, flags["file"]), *piped])


def deliver(
    result: Any,
    flags: Mapping[str, Any],
    also: Sequence[Job] = (),
    view: str | None = None,
    inputs: Sequence[Path] = (),
) -> None:
    """`also` holds the outputs of a beam.yaml, and `view` names a part to print in place of all."""
    jobs, outputs = _jobs(result, flags, view), Outputs(**values_of(Outputs, flags))
    replaced, style = {job.kind for job in jobs}, outputs.chosen()
    jobs[:0] = [
        dataclasses.replace(job, outputs=msgspec.structs.replace(job.outputs, **style))
        for job in also
        if job.kind not in replaced or job.result is not result
    ]
    text: Content = ""
    with working("Writing"):
        if flags["out"] is None:
            text = render(result, flags["format"] or "text", outputs, view, warnings=False)
            if flags["format"] == "xlsx":
                raise BeamError(f"The {flags['format']} format needs a file. Name one with --out.")
        save(jobs, inputs)
    click.echo(text, nl=False)
    for line in all_warnings(result):
        click.echo(wrap(f"Warning: {line}"), err=True)
    for job in jobs:
        click.echo(f"Wrote {job.path}", err=True)
