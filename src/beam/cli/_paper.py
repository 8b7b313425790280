"""The command that writes a whole results section."""

from pathlib import Path
from typing import Any

import click

from beam._core.errors import BeamError
from beam._core.parallel import working
from beam._core.text import wrap
from beam.analysis._paper.choice import PaperOptions
from beam.cli import _flags
from beam.io._options import ReadOptions
from beam.publish import _paper
from beam.publish._outputs import Style, all_warnings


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


@click.command(cls=_flags.Command, params=_parameters())
def paper(out: Path, **flags: Any) -> None:
    """Write the methods and results of a paper, in LaTeX and Markdown, with a supplement.

    FILE is a table of results. beam chooses the analyses that suit it, writes them into
    DIR/beam.yaml and runs that file. Edit it and use `beam run DIR/beam.yaml` to change anything.
    """
    if "-" in flags["file"]:
        raise BeamError(
            "beam paper needs a file, not standard input, since beam.yaml must name it."
        )
    flags["by"] = None
    given = {
        x: y
        for each in (PaperOptions, ReadOptions, Style)
        for x, y in _flags.values_of(each, flags).items()
    }
    with working("Writing the paper"):
        found = _paper.write_paper(
            out, _flags.source_of(flags), given | {"polarity": _flags.directions(flags) or None}
        )
    click.echo("".join(f"{wrap(paragraph)}\n\n" for paragraph in found.story), nl=False)
    for line in [*(f"Warning: {note}" for note in all_warnings(found.results)), *found.remarks]:
        click.echo(wrap(line), err=True)
    click.echo(
        wrap(
            f"Wrote the paper into {out}. Open {out / 'report.html'}, or compile "
            f"{out / 'main.tex'}. To change the analyses, edit {out / 'beam.yaml'} and run it "
            "with `beam run`."
        )
    )
