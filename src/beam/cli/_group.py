"""The `beam` command itself, and how errors leave it."""

import sys
from typing import Any

import click

from beam._core.errors import BeamError, spelling
from beam._core.version import VERSION


class _BadInput(click.ClickException):
    exit_code = 2


class _Group(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)

    def invoke(self, ctx: click.Context) -> Any:
        # Results are UTF-8 wherever they go, like the files that beam writes.
        if hasattr(sys.stdout, "reconfigure"):
            sys.stdout.reconfigure(encoding="utf-8", errors="replace")
        try:
            with spelling("flags"):
                return super().invoke(ctx)
        except BeamError as error:
            raise _BadInput(str(error)) from error


@click.group(
    "beam",
    cls=_Group,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(VERSION, message="beam %(version)s")
def main() -> None:
    """Rank benchmarked tools and test their differences when the score table has gaps.

    To start: beam example demo, then beam rank demo/clustering.csv
    """
