"""No released name, argument or flag goes away. Run this module to record new ones."""

import dataclasses
import importlib
import inspect
import json
from pathlib import Path

import click

from beam.cli import main

RECORD = Path(__file__).with_name("interface.json")
PACKAGES = ["", ".analysis", ".cards", ".io", ".mcda", ".plot", ".publish", ".r", ".stats"]


def arguments(function):
    """An argument that can be passed by position must keep its place, and any its default."""
    for place, p in enumerate(inspect.signature(function).parameters.values()):
        default = "" if p.default is p.empty else f"={p.default!r}"
        yield f"{'' if p.kind is p.KEYWORD_ONLY else f'{place}:'}{p.name}{default}"


def members(cls):
    fields = (
        [field.name for field in dataclasses.fields(cls)] if dataclasses.is_dataclass(cls) else []
    )
    ours = [base for base in cls.__mro__ if base.__module__.startswith("beam")]
    return sorted(
        name
        for name in {*fields, *(name for base in ours for name in vars(base))}
        if name[0] != "_"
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
