"""Nothing that the manual shows goes away. Run this module to record new ones."""

import importlib
import inspect
import json
import re
from pathlib import Path

import click

from beam._beamstats.values import documented_attributes
from beam.cli import main

RECORD = Path(__file__).with_name("interface.json")
PACKAGES = ["", ".analysis", ".cards", ".io", ".mcda", ".plot", ".publish", ".r", ".stats"]


MANUAL = " ".join(x.read_text("utf-8") for x in (RECORD.parents[2] / "docs").glob("*.md"))


def arguments(function):
    """An argument that can be passed by position must keep its place, and any its default."""
    for place, p in enumerate(inspect.signature(function).parameters.values()):
        default = "" if p.default is p.empty else f"={p.default!r}"
        yield f"{'' if p.kind is p.KEYWORD_ONLY else f'{place}:'}{p.name}{default}"


def members(cls):
    """The attributes that the docstring lists, and the members that an example or a page uses."""
    ours = [base for base in cls.__mro__ if base.__module__.startswith("beam")]
    has = {name for base in ours for name in (*vars(base), *inspect.get_annotations(base))}
    listed = {name for base in ours for name in documented_attributes(base)}
    return sorted(
        name
        for name in has
        if name in listed
        or (name[0] != "_" and ">>>" in str(getattr(getattr(cls, name, None), "__doc__", "")))
        or re.search(rf"[.`]{name}\(", MANUAL)
    )


def commands(group, path):
    for name, command in group.commands.items():
        yield (
            f"{path} {name}",
            [flag for option in command.params for flag in (*option.opts, *option.secondary_opts)],
        )
        if isinstance(command, click.Group):
            yield from commands(command, f"{path} {name}")


def interface():
    found = dict(commands(main, "beam"))
    for package in PACKAGES:
        module = importlib.import_module(f"beam{package}")
        for name in module.__all__:
            value = getattr(module, name)
            describe = (
                members
                if inspect.isclass(value)
                else arguments
                if callable(value)
                else lambda _: []
            )
            found[f"{module.__name__}.{name}"] = list(describe(value))
    return found


def test_nothing_released_is_gone():
    now, released = interface(), json.loads(RECORD.read_text())
    assert set(released) - set(now) == set()
    assert [
        (name, part) for name, parts in released.items() for part in parts if part not in now[name]
    ] == []


if __name__ == "__main__":
    test_nothing_released_is_gone()
    lines = (f" {json.dumps(name)}: {json.dumps(parts)}" for name, parts in interface().items())
    RECORD.write_text("{\n" + ",\n".join(lines) + "\n}\n")
