"""The `beam` command itself, and how errors leave it."""

import errno
import importlib
import os
import sys
from collections.abc import Iterator, Mapping
from typing import Any

import click

from beam._core.errors import BeamError, spelling
from beam._core.registry import ANALYSES
from beam._core.version import VERSION

# The commands that are not analyses, each with its module and its line in --help.
_OTHERS = {
    "paper": ("_paper", "Write a whole results section from one table."),
    "run": ("_analyses", "Run the analyses that a beam.yaml describes."),
    "report": ("_analyses", "Write the report or other outputs of a stored result."),
    "inspect": ("_inspect", "Show how a table is read."),
    "metric": ("_information", "List the metric cards, or show one."),
    "example": ("_information", "Copy a real benchmark table and a beam.yaml into a folder."),
    "cite": ("_information", "Print how to cite beam."),
}


class _Commands(Mapping[str, click.Command]):
    """The commands by name. Each is imported when it is asked for."""

    def __getitem__(self, name: str) -> click.Command:
        if name in ANALYSES:
            return importlib.import_module("beam.cli._analyses").command_of(ANALYSES[name])
        return getattr(importlib.import_module(f"beam.cli.{_OTHERS[name][0]}"), name)

    def __iter__(self) -> Iterator[str]:
        return iter([*ANALYSES, *_OTHERS])

    def __len__(self) -> int:
        return len(ANALYSES) + len(_OTHERS)


class _BadInput(click.ClickException):
    exit_code = 2


class _Group(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Analyses"):
            formatter.write_dl([(name, each.summary) for name, each in ANALYSES.items()])
        with formatter.section("Other commands"):
            formatter.write_dl([(name, text) for name, (_, text) in _OTHERS.items()])

    def invoke(self, ctx: click.Context) -> Any:
        # Results are UTF-8 wherever they go, like the files that beam writes.
        if hasattr(sys.stdout, "reconfigure"):
            sys.stdout.reconfigure(encoding="utf-8", errors="replace")
        try:
            with spelling("flags"):
                return super().invoke(ctx)
        except BeamError as error:
            raise _BadInput(str(error)) from error
        except MemoryError:
            raise _BadInput(
                "beam ran out of memory. Analyse fewer tools or datasets, or give it more memory."
            ) from None
        except OSError as error:
            if error.errno == errno.EPIPE:  # click ends quietly, as `beam ... | head` needs.
                raise
            if sys.stdout is sys.__stdout__:  # Otherwise Python fails again as it exits.
                os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
            where = error.filename or "standard input or output"
            raise _BadInput(f"Cannot use {where}: {error.strerror}.") from error


@click.group(
    "beam",
    cls=_Group,
    commands=_Commands(),
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(VERSION, message="beam %(version)s")
def main() -> None:
    """Rank benchmarked tools and test their differences when the score table has gaps.

    To start, run `beam example demo` and then `beam paper demo/clustering.csv`.
    """
