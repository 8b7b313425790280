"""Flags from declared options, and the options' values from flags."""

import re
from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any, get_args, get_origin

import click
import msgspec

from beam._core import checks
from beam._core.errors import BeamError
from beam._core.options import Declared, declared, number_or_word, per_label, split_items
from beam._core.text import listed
from beam.analysis._options import Common
from beam.data._options import Preparation
from beam.io._options import ReadOptions
from beam.publish._outputs import FORMATS, Outputs

_SINGLE = {(str,): str, (str, int): str, (int,): int, (float,): float}


def _help(option: Declared) -> str:
    text = re.split(r"(?<=\.) (?=[A-Z\"])", option.about.text)[0].replace("`", "")
    if any(word not in text for word in option.about.words):
        text += f" Choices: {', '.join(option.about.words)}."
    shown = not isinstance(option.default, bool) and option.default not in (None, ())
    return f"{text}  [default: {option.default}]" if shown else text


def _is_single(option: Declared) -> bool:
    """Whether click reads the value by itself."""
    plain = option.types in _SINGLE or option.types == (bool,) or bool(option.about.among)
    return plain and not option.about.parse


def _name(option: Declared) -> str:
    return option.flags[0].removeprefix("--").replace("-", "_")


def _flag(option: Declared) -> click.Option:
    """A flag that is not given has the value None or (), so the function's default holds."""
    names, about, text = [_name(option), *option.flags], option.about, _help(option)
    if option.types == (bool,):
        names[1] += "" if option.default is False else f"/--no-{names[1][2:]}"
        return click.Option(names, is_flag=True, default=None, help=text)
    if not _is_single(option):
        return click.Option(names, multiple=True, metavar=about.metavar or "A,B", help=text)
    kind = click.Choice(about.among, False) if about.among else _SINGLE[option.types]
    return click.Option(names, type=kind, metavar=about.metavar, help=text)


def flags_of(struct: type[msgspec.Struct]) -> list[click.Parameter]:
    found: list[click.Parameter] = []
    for option in declared(struct):
        if option.about.parts:
            found += flags_of(option.about.parts)
        elif option.flags:
            found.append(_flag(option))
    return found


def _takes_numbers(kind: Any) -> bool:
    return kind is float or any(map(_takes_numbers, get_args(kind)))


def _number(option: Declared, text: str) -> float | str:
    value, words = option.spelled(number_or_word(text)), option.about.words
    if isinstance(value, str) and (value not in words if words else str not in option.types):
        rule = listed(["a number", *words], 20, "or")
        raise checks.refuse(f"A value of {option.flags[0]}", rule, text)
    return value


def _parse(option: Declared, typed: Sequence[str]) -> Any:
    """The value of an option that may hold several items."""
    if option.about.parse:
        return option.about.parse(typed)
    items = list(typed) if option.about.path else split_items(typed)
    if not items:
        return None
    if not any(get_origin(kind) is dict for kind in option.types):
        return items[0] if len(items) == 1 and str in option.types else items
    numeric = any(map(_takes_numbers, option.types))
    value = per_label(items, option.flags[0], partial(_number, option) if numeric else str)
    if isinstance(value, float) and float not in option.types:
        return [value]
    return option.spelled(value)


def values_of(struct: type[msgspec.Struct], flags: Mapping[str, Any]) -> dict[str, Any]:
    """The options whose flags were given."""
    found = {}
    for option in declared(struct):
        if option.about.parts:
            value = values_of(option.about.parts, flags) or None
        elif not option.flags or (value := flags[_name(option)]) in (None, ()):
            continue
        elif not _is_single(option):
            value = _parse(option, value)
        if value is not None:
            found[option.name] = value
    return found


def _sections() -> dict[str, list[click.Parameter]]:
    """The flags that commands share, by the heading under which the help lists them."""
    return {
        "Choosing a part of the table": flags_of(Common),
        "Preparing the scores": flags_of(Preparation),
        "Output": output_flags(),
        "Reading the table": reading_flags(),
    }


class Command(click.Command):
    """A command whose help has its own options first."""

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        sections = _sections()
        shared = {x.get_help_record(ctx): title for title, flags in sections.items() for x in flags}
        rows: dict[str, list[tuple[str, str]]] = {title: [] for title in ["Options", *sections]}
        # The metric comes first, since it is the option that most calls need.
        for flag in sorted(self.get_params(ctx), key=lambda x: "--metric" not in x.opts):
            if isinstance(flag, click.Option) and (row := flag.get_help_record(ctx)):
                rows[shared.get(row, "Options")].append(row)
        for title in filter(rows.__getitem__, rows):
            with formatter.section(title):
                formatter.write_dl(rows[title], col_max=26)


def file_argument() -> click.Argument:
    return click.Argument(["file"], nargs=-1, required=True, metavar="FILE...")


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


def reading_flags() -> list[click.Parameter]:
    """The flags of the directions and of the reader."""
    directions = [
        click.Option(
            [f"--{way}"], multiple=True, metavar="A,B", help=f"Metrics for which {way} is better."
        )
        for way in ("higher", "lower")
    ]
    return [*directions, *flags_of(ReadOptions)]


def read_options(flags: Mapping[str, Any]) -> ReadOptions:
    given = values_of(ReadOptions, flags)
    given |= {name: tuple(value) for name, value in given.items() if isinstance(value, list)}
    return ReadOptions(**given)


def source_of(flags: Mapping[str, Any]) -> str | list[str]:
    files = list(flags["file"])
    return files[0] if len(files) == 1 else files


def directions(flags: Mapping[str, Any]) -> dict[str, str]:
    higher, lower = split_items(flags["higher"]), split_items(flags["lower"])
    if both := {name.casefold() for name in higher} & {name.casefold() for name in lower}:
        raise BeamError(f"{both.pop()} is under both --higher and --lower. Keep one.")
    return dict.fromkeys(higher, "higher_is_better") | dict.fromkeys(lower, "lower_is_better")
