"""Options that are declared once, as the fields of a msgspec struct.

A declaration gives the option's check, its flag, its key in beam.yaml, its entry in a manifest and
its paragraph in the docstring. The field's type is that of the plain data in beam.yaml; from Python
a field may also hold arrays and data frames.
"""

import functools
import re
import typing
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from types import NoneType, UnionType
from typing import Any, TypeVar

import msgspec

from beam._core import checks
from beam._core.errors import BeamError

_S = TypeVar("_S", bound=msgspec.Struct)
_CHECKS: dict[Any, Callable[[Any, str], Any]] = {
    bool: checks.flag,
    int: checks.whole,
    float: checks.real,
}


@dataclass(frozen=True)
class About:
    """What is declared about an option, in ``Annotated[type, About(...)]``."""

    text: str  # The first sentence is also the help of the flag.
    among: Sequence[str] = ()  # the choices, if there are no other values
    words: Sequence[str] = ()  # the choices, if they may also be mixed with other values
    check: Callable[[Any, str], Any] | None = None  # (value, name) -> the value to work with
    flags: Sequence[str] | None = None  # by default the name with hyphens; () for none
    metavar: str | None = None
    parse: Callable[[Sequence[str]], Any] | None = None  # from each text typed after the flag
    parts: type[msgspec.Struct] | None = None  # for a mapping whose keys each have a flag
    path: bool = False  # whether text is a path, which in beam.yaml is relative to that file


@dataclass(frozen=True)
class Declared:
    """One field of a struct of options."""

    name: str
    types: tuple[Any, ...]  # the members of the field's union, without None
    default: Any
    about: About

    @property
    def flags(self) -> Sequence[str]:
        given = self.about.flags
        return ("--" + self.name.replace("_", "-"),) if given is None else given

    def spelled(self, value: Any) -> Any:
        """The value with its choices, which users type in any case, spelled as beam spells them."""
        if isinstance(value, dict):
            return {key: self.spelled(item) for key, item in value.items()}
        if isinstance(value, list):
            return list(map(self.spelled, value))
        word = re.sub(r"[\s_-]+", "_", value.strip().lower()) if isinstance(value, str) else None
        choices = (*self.about.among, *self.about.words)
        near = (
            choice for choice in choices if choice != value and choice.replace("-", "_") == word
        )
        return next(near, value)

    def checked(self, value: Any) -> Any:
        if value is None and self.default is None:
            return None
        if self.about.check:
            return self.about.check(value, self.name)
        if self.about.among:
            return checks.choice(value, self.about.among, self.name)
        check = _CHECKS.get(self.types[0]) if len(self.types) == 1 else None
        return check(value, self.name) if check else value


@functools.cache
def declared(struct: type[msgspec.Struct]) -> tuple[Declared, ...]:
    """The declared fields of a struct: its own first, and then those that it inherits."""
    hints, found = typing.get_type_hints(struct, include_extras=True), {}
    for field in msgspec.structs.fields(struct):
        if typing.get_origin(hints[field.name]) is not typing.Annotated:
            continue
        kind, about = typing.get_args(hints[field.name])
        is_union = typing.get_origin(kind) in (UnionType, typing.Union)
        members = typing.get_args(kind) if is_union else (kind,)
        types = tuple(member for member in members if member is not NoneType)
        found[field.name] = Declared(field.name, types, field.default, about)
    order = (name for base in struct.__mro__ for name in vars(base).get("__annotations__", ()))
    return tuple(found[name] for name in dict.fromkeys(order) if name in found)


def checked(options: _S) -> _S:
    """The options, each in the form that the code works with. A bad value is refused by name."""
    fields = declared(type(options))
    return msgspec.structs.replace(
        options, **{field.name: field.checked(getattr(options, field.name)) for field in fields}
    )


_ITEM = re.compile(r'\s*"((?:[^"]|"")*)"\s*(?=,|$)|((?:\([^()]*\)|\[[^][]*\]|[^,])+)')


def split_items(values: Sequence[str]) -> list[str]:
    """Both 'a,b' and a repeated flag give a list. Quotes and brackets protect a comma."""
    found = (match for value in values for match in _ITEM.finditer(value.replace("\n", " ")))
    items = (match[2] or match[1].replace('""', '"') for match in found)
    return [item.strip() for item in items if item.strip()]


def number_or_word(text: str) -> float | str:
    """A number, which may be typed as a fraction such as 1/3, or else the text itself."""
    top, _, bottom = text.partition("/")
    try:
        return float(top) / float(bottom or 1)
    except (ValueError, ZeroDivisionError):
        return text


def per_label(items: Sequence[str], flag: str, read: Callable[[str], Any] = str) -> Any:
    """One value, a list of values, or a mapping from NAME=VALUE items."""
    pairs = [item.rpartition("=") for item in items]
    if not any(sign for _, sign, _ in pairs):
        values = [read(item) for item in items]
        return values if len(values) > 1 else values[0]
    if not all(sign for _, sign, _ in pairs) or len({name for name, _, _ in pairs}) < len(pairs):
        raise BeamError(f"{flag} takes plain values, or one NAME=VALUE for each name.")
    return {name.strip(): read(value.strip()) for name, _, value in pairs}
