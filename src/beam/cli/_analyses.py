"""The command of each analysis, and those that run a beam.yaml and report a stored result."""

from pathlib import Path
from typing import Any

import click

from beam._core.errors import collecting
from beam._core.progress import working
from beam.analysis._registry import Analysis
from beam.cards import Registry
from beam.cli import _flags
from beam.cli._delivery import check_outputs_early, deliver, output_flags
from beam.data._scores import Scores, with_polarity
from beam.publish._project import run_file
from beam.publish._reading import read_result

_FILE = (
    "FILE is a table of results, or - for standard input. Give several files, or a pattern such "
    "as 'results/{tool}/*.csv', to read them together. `beam inspect FILE` shows how it is read."
)


def read_input(flags: dict[str, Any], wanted: Any, wide: str | None, cards: Any) -> Scores:
    """The scores that the file and the reader's flags give."""
    from beam.io._assemble import read_table

    registry, options = Registry(cards), _flags.read_options(flags)
    names = [wanted] if isinstance(wanted, str) else wanted or []
    scores = read_table(_flags.source_of(flags), options, names, wide, None, registry)
    return with_polarity(scores, _flags.directions(flags), registry)


def command_of(analysis: Analysis) -> click.Command:
    struct = analysis.options

    def run(**flags: Any) -> None:
        check_outputs_early(flags)
        arguments = struct.from_flags(_flags.values_of(struct, flags))
        options = struct(**arguments)
        with collecting(), working("Analysing"):
            scores = read_input(flags, options.wanted_metrics(), struct.wide, options.cards)
            result = analysis.function(scores, **arguments)
        deliver(result, flags, view=next((name for name in struct.views if flags[name]), None))

    views = [
        click.Option([f"--{name.replace('_', '-')}"], is_flag=True, help=text)
        for name, text in struct.views.items()
    ]
    flags = [*_flags.flags_of(struct), *views, *output_flags(), *_flags.reading_flags()]
    return click.Command(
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
        result, jobs = run_file(config)
    deliver(result, flags, jobs)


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
