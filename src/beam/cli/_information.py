"""The commands that need no table."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from beam._core.errors import BeamError

_EXAMPLE = Path(__file__).parents[1] / "example"
_cards = click.option(
    "--cards", multiple=True, metavar="PATH", help="A folder or file of your own metric cards."
)


def _format(*among: str) -> Callable[[Any], Any]:
    kind = click.Choice(among, case_sensitive=False)
    return click.option("--format", type=kind, default=among[0], show_default=True)


@click.group()
def metric() -> None:
    """List the metric cards, or show one."""


@metric.command("list")
@_cards
@_format("text", "json")
def list_metrics(cards: tuple[str, ...], format: str) -> None:
    """List the metrics that beam knows."""
    from beam._core.table import Table
    from beam.cards import Registry

    found = list(Registry(cards))
    if format == "json":
        click.echo(json.dumps([card.to_dict() for card in found], indent=1, ensure_ascii=False))
        return
    columns = {
        "id": [card.id for card in found],
        "polarity": [card.polarity for card in found],
        "range": ["{:g} to {:g}".format(*card.ends) for card in found],
        "aliases": [", ".join(card.aliases) for card in found],
    }
    click.echo(Table("Metrics", columns).text(len(found)))


@metric.command()
@click.argument("id")
@_cards
@_format("text", "json")
def show(id: str, cards: tuple[str, ...], format: str) -> None:
    """Print a card, as YAML that you can adapt."""
    import yaml

    from beam.cards import Registry

    fields = Registry(cards).get(id).to_dict()
    if format == "json":
        click.echo(json.dumps(fields, indent=1, ensure_ascii=False))
        return
    given = {name: value for name, value in fields.items() if value not in (None, "", [])}
    click.echo(
        yaml.safe_dump(
            given, sort_keys=False, allow_unicode=True, default_flow_style=None, width=100
        ),
        nl=False,
    )


@click.command()
@click.argument("folder", metavar="DIR", type=click.Path(path_type=Path))
def example(folder: Path) -> None:
    """Copy a real benchmark table and a beam.yaml into DIR."""
    from beam._core.files import read_bytes, write_files

    files = {
        folder / source.name: source.read_bytes()
        for source in sorted(_EXAMPLE.iterdir())
        if source.is_file()
    }
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise BeamError(f"Cannot make the folder {folder}: {error.strerror}.") from error
    for path, content in files.items():
        if path.exists() and read_bytes(path) != content:
            raise BeamError(f"{path} exists and differs from the example. Choose another folder.")
    write_files(files)
    table = folder / "clustering.csv"
    click.echo(
        f"Wrote {', '.join(path.name for path in files)} to {folder}. Try:\n"
        f"  beam paper {table} --primary ari --out {folder / 'paper'}\n"
        f"  beam compare {table} --metric ari\n"
        f"  beam rank {table}\n"
        f"  beam run {folder / 'beam.yaml'}"
    )


@click.command()
@_format("text", "bibtex")
def cite(format: str) -> None:
    """Print how to cite beam."""
    from beam._core.references import SOFTWARE, full
    from beam.publish._methods import entry

    if format == "text":
        click.echo(
            f"{full(SOFTWARE)}\n\nCite the methods too: --methods and --bibtex write those that "
            "a run used.\n"
        )
    click.echo(entry(SOFTWARE), nl=False)
