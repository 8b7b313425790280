"""Flags that several commands share, and the reading of their values."""

import csv
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import click

from beam._core.errors import BeamError

_Decorator = Callable[[Any], Any]
OUTPUTS = ("report", "r_script", "methods", "bibtex", "figure")


def _together(*decorators: _Decorator) -> _Decorator:
    def apply(command: Any) -> Any:
        for decorator in reversed(decorators):
            command = decorator(command)
        return command

    return apply


def _split(ctx: click.Context, param: click.Parameter, values: Sequence[str]) -> list[str]:
    """'a,b' and a repeated flag both give a list. Quotes protect a comma."""
    rows = csv.reader((value.replace("\n", " ") for value in values), skipinitialspace=True)
    return [item.strip() for row in rows for item in row if item.strip()]


def names(*flags: str, metavar: str = "A,B", help: str) -> _Decorator:
    return click.option(*flags, multiple=True, callback=_split, metavar=metavar, help=help)


def one_of(*flags: str, among: Sequence[str], help: str = "") -> _Decorator:
    """A choice, of which the first is the default."""
    kind = click.Choice(among, case_sensitive=False)
    return click.option(*flags, type=kind, default=among[0], show_default=True, help=help)


def per_metric(items: Sequence[str], flag: str, read: Callable[[str], Any] = str.lower) -> Any:
    """One value, a value by position, or metric=value pairs; None if the flag was not given."""
    pairs = [item.rpartition("=") for item in items]
    if not any(sign for _, sign, _ in pairs):
        values = [read(item) for item in items]
        return values if len(values) > 1 else next(iter(values), None)
    if not all(sign for _, sign, _ in pairs) or len({name for name, _, _ in pairs}) < len(pairs):
        raise BeamError(f"{flag} takes plain values, or one METRIC=VALUE for each metric.")
    return {name.strip(): read(value.strip()) for name, _, value in pairs}


def _file(flag: str, help: str) -> _Decorator:
    return click.option(flag, type=click.Path(path_type=Path), metavar="FILE", help=help)


def _column(flag: str, what: str) -> _Decorator:
    return click.option(
        flag, metavar="COLUMN", help=f"The column of {what}, if it has none of the usual names."
    )


cards = click.option(
    "--cards", multiple=True, metavar="PATH", help="A folder or file of your own metric cards."
)
alpha = click.option(
    "--alpha", type=float, default=0.05, show_default=True, help="The significance level."
)
seed = click.option(
    "--seed", type=int, default=0, show_default=True, help="The seed of the random draws."
)
metrics = names("--metrics", "--metric", help="The metrics to use; by default all.")

table = _together(
    click.argument("file"),
    names("--higher", help="Metrics for which higher is better."),
    names("--lower", help="Metrics for which lower is better."),
    cards,
    names("--drop-tools", help="Tools to leave out."),
    names("--drop-datasets", help="Datasets to leave out."),
    one_of("--layout", among=("auto", "long", "metrics_in_columns", "wide")),
    one_of("--tools-in", among=("rows", "columns"), help="Where a wide table has its tools."),
    _column("--tool", "tools"),
    _column("--dataset", "datasets"),
    _column("--metric-column", "metrics"),
    _column("--score", "scores"),
    names("--replicate", metavar="COLUMNS", help="The columns that tell replicates apart."),
    names("--na-values", help="Further words that mean a gap, such as timeout."),
    click.option("--sep", help='The separator, or "tab", if it is not found.'),
    click.option("--decimal", metavar="MARK", help="The decimal mark, where it is ambiguous."),
    click.option("--skiprows", type=int, help="The lines above the header, if it is not found."),
    click.option("--encoding", help="The encoding of a file that is not UTF-8."),
    click.option("--sheet", help="The name of the sheet of an xlsx file."),
)
output = _together(
    click.option(
        "--format",
        type=click.Choice(("text", "json", "csv", "markdown", "latex"), case_sensitive=False),
        help="The last three give the main table.  [default: by the suffix of --out, else text]",
    ),
    _file("--out", "Write the result here, not to standard output."),
    _file("--report", "Also write an HTML report."),
    _file("--r-script", "Also write an R script that checks the result."),
    _file("--methods", "Also write the methods paragraph (.txt, .md or .tex)."),
    _file("--bibtex", "Also write its references."),
    _file("--figure", "Also write the main figure (.pdf, .svg or .png)."),
)
