"""Errors and warnings, and how they spell options."""

import json
import re
import shlex
import sys
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from types import FrameType
from typing import Any, Literal, Protocol, TypeVar

from beam._core.text import listed


class Note(str):
    """A warning. It is a string, and it also has a stable code and the facts behind it.

    Attributes
    ----------
    code : str
        The kind of warning, such as ``"few_datasets"``. Codes stay the same from release to
        release, whereas the wording may change.
    data : mapping
        The names and numbers that the warning is about, as plain data.
    methods : str
        The sentence that the warning adds to a methods paragraph, or an empty string.
    subject : str or None
        The metric, tool or group that the warning is about, if it can arise for several of them.
        Notes that have a subject and share a code are merged into one.
    """

    __module__ = "beam"

    code: str
    data: Mapping[str, Any]
    methods: str
    subject: str | None

    def __new__(
        cls, code: str, text: str, /, *, methods: str = "", subject: str | None = None, **data: Any
    ) -> "Note":
        note = super().__new__(cls, text)
        note.code, note.data, note.methods, note.subject = code, data, methods, subject
        return note

    def reworded(self, reword: Callable[[str], str]) -> "Note":
        text, methods = reword(self), reword(self.methods)
        return type(self)(self.code, text, methods=methods, subject=self.subject, **self.data)

    def __getnewargs__(self) -> tuple[str, str]:  # type: ignore[override]
        return self.code, str(self)


def as_note(message: str) -> Note:
    """The message as a note. Users may put plain strings into the warnings of their `Scores`."""
    return message if isinstance(message, Note) else Note("other", message)


def find_note(notes: Iterable[str], code: str) -> Note | None:
    """The first note that has this code."""
    return next((note for note in map(as_note, notes) if note.code == code), None)


def methods_of(notes: Iterable[str]) -> list[str]:
    """The sentences that the notes add to a methods paragraph."""
    return list(dict.fromkeys(note.methods for note in map(as_note, notes) if note.methods))


def _merge(group: list[Note]) -> Note:
    first, others = group[0], [note.subject for note in group[1:]]
    if not others:
        return first
    likewise = f"The same kind of problem concerns {listed(others, 20)}."
    return type(first)(
        first.code,
        f"{first} {likewise}",
        methods=f"{first.methods} {likewise}" if first.methods else "",
        subjects=[note.subject for note in group],
        parts=[dict(note.data) for note in group],
    )


def merged(notes: Iterable[str]) -> tuple[Note, ...]:
    """Each note once, with those that differ only in their subject merged into the first."""
    groups: dict[tuple[str, str | None], list[Note]] = {}
    for note in map(as_note, dict.fromkeys(notes)):
        group = groups.setdefault((note.code, str(note) if note.subject is None else None), [])
        if all(note.subject != other.subject for other in group):
            group.append(note)
        else:
            groups[note.code, str(note)] = [note]
    return tuple(map(_merge, groups.values()))


class Fact(Note):
    """A note that only says what was done. It stands among the facts, and is no warning."""


@dataclass(frozen=True)
class Remark:
    """A `Fact` as a result keeps it."""

    code: str
    text: str
    methods: str


def sorted_notes(notes: Iterable[str]) -> tuple[tuple[Note, ...], tuple[Remark, ...]]:
    """The warnings among the notes, and the facts."""
    found = merged(notes)
    facts = (Remark(x.code, str(x), x.methods) for x in found if isinstance(x, Fact))
    return tuple(x for x in found if not isinstance(x, Fact)), tuple(facts)


class BeamError(ValueError):
    """Input that beam cannot use. The message names the cell or argument, and what to do."""

    __module__ = "beam"

    def __init__(self, message: str = "") -> None:
        """A line that repeats a huge cell loses its middle."""
        lines = str(message).split("\n")
        cut = (x if len(x) <= 1500 else f"{x[:400]} ... {x[-400:]}" for x in lines)
        super().__init__("\n".join(cut))


class IncompleteMatrixError(BeamError):
    """A gap was refused. The message names the gaps and the ways forward."""

    __module__ = "beam"


class BeamWarning(UserWarning):
    """A caveat about a result. The same `Note` is in the result's ``warnings``."""

    __module__ = "beam"

    @property
    def note(self) -> Note:
        """The warning with its code and its data."""
        return as_note(self.args[0])


class _HasWarnings(Protocol):
    @property
    def warnings(self) -> tuple[str, ...]: ...


_R = TypeVar("_R", bound=_HasWarnings)
_collector: ContextVar[list[str] | None] = ContextVar("collector", default=None)
_spelling: ContextVar[str] = ContextVar("spelling", default="python")
# Options that the three interfaces do not merely punctuate differently.
_SPELLED = {
    "gap": {"python": "NaN or None", "r": "NA"},
    "permutation": {
        "python": 'beam.stats.friedman with method="permutation"',
        "r": 'beam_friedman with method = "permutation"',
    },
    "direction": {
        "python": """polarity={"NAME": "higher_is_better"} or "lower_is_better" """
        "(--higher or --lower on the command line)",
        "flags": "--higher NAME or --lower NAME",
        "yaml": "`{id: NAME, polarity: higher_is_better}` or `lower_is_better` under `metrics`",
        "r": """polarity = c("NAME" = "higher_is_better") or "lower_is_better\"""",
    },
    "higher_is_better": {
        "python": "higher_is_better=True or False (--higher or --lower on the command line)",
        "flags": "--higher NAME or --lower NAME",
        "yaml": "`higher_is_better: true` or `false`",
        "r": "higher_is_better = TRUE or FALSE",
    },
    "metric_column": {
        "python": "`metric`",
        "flags": "--metric-column",
        "yaml": "`inputs: metric`",
        "r": "`metric`",
    },
}


def warn(messages: Iterable[str]) -> None:
    """Issue each message as a BeamWarning that points at the caller's own code."""
    collector = _collector.get()
    if collector is not None:
        collector.extend(message for message in messages if message not in collector)
        return
    for message in (message for message in messages if not isinstance(message, Fact)):
        level = 1
        frame: FrameType | None = sys._getframe()
        while frame and frame.f_globals.get("__name__", "").startswith("beam."):
            level, frame = level + 1, frame.f_back
        warnings.warn(BeamWarning(message), stacklevel=level)


def announce(result: _R) -> _R:
    """Issue a result's warnings, and return it."""
    warn(result.warnings)
    return result


@contextmanager
def collecting(messages: list[str] | None = None) -> Iterator[list[str]]:
    """Gather the warnings of inner steps in a list, each once, in place of issuing them."""
    messages = [] if messages is None else messages
    token = _collector.set(messages)
    try:
        yield messages
    finally:
        _collector.reset(token)


@contextmanager
def spelling(style: Literal["flags", "yaml", "r"]) -> Iterator[None]:
    """Make `option` spell options as the command line, beam.yaml or R does."""
    token = _spelling.set(style)
    try:
        yield
    finally:
        _spelling.reset(token)


def _typed(value: object, style: str) -> str:
    """A value as it is typed: text, a number, a Boolean, or a list or mapping of these."""
    if isinstance(value, Mapping):
        sign = {"flags": "=", "r": " = "}.get(style, ": ")
        items = [f"{_typed(k, style)}{sign}{_typed(v, style)}" for k, v in value.items()]
    elif isinstance(value, list | tuple):
        items = [_typed(item, style) for item in value]
    elif isinstance(value, str):
        plain = {"flags": '[^,"]*', "yaml": r"[\w./][\w./ -]*"}.get(style)
        return (
            value if plain and re.fullmatch(plain, value) else json.dumps(value, ensure_ascii=False)
        )
    else:
        case = {"yaml": str.lower, "r": str.upper}.get(style, str)
        return case(str(value)) if isinstance(value, bool) else str(value)
    brackets = "{{{}}}" if isinstance(value, Mapping) else "[{}]"
    template = {"flags": "{}", "r": "c({})"}.get(style, brackets)
    return template.format(("," if style == "flags" else ", ").join(items))


def option(name: str, value: object = None) -> str:
    """An option, with a value if given, as the user of the current interface would type it."""
    style = _spelling.get()
    if name in _SPELLED:
        typed = shlex.quote(str(value)) if style == "flags" else str(value)
        return _SPELLED[name].get(style, _SPELLED[name]["python"]).replace("NAME", typed)
    if style != "flags":
        form = {"python": "{}={}", "yaml": "`{}: {}`", "r": "{} = {}"}[style]
        return f"`{name}`" if value is None else form.format(name, _typed(value, style))
    flag = "on-missing" if name == "missing" else name.replace("_", "-")
    if value is None or isinstance(value, bool):
        return f"--no-{flag}" if value is False else f"--{flag}"
    # A flag that takes a list splits its value at commas.
    whole = isinstance(value, str) and not name.startswith(("metric", "drop", "keep", "leave"))
    return f"--{flag} {shlex.quote(str(value) if whole else _typed(value, style))}"
