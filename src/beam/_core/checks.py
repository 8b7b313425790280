"""Checks of single arguments. Each returns the value in the form that the code works with."""

import functools
import math
import numbers
import reprlib
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any, TypeAlias

import numpy as np

from beam._core import foreign, limits
from beam._core.errors import BeamError, Note, warn
from beam._core.text import listed, suggestion

Seed: TypeAlias = "int | np.random.Generator"


class Position(int):
    """An index that is never taken for a label such as "3"."""


def refuse(name: str, rule: str, value: object) -> BeamError:
    """The error for an argument that breaks a rule."""
    shown = value.item() if isinstance(value, np.generic) else value
    text = reprlib.repr(shown)
    if foreign.in_r():
        text = {"None": "NULL", "True": "TRUE", "False": "FALSE", "nan": "NA"}.get(text, text)
        rule = rule.replace("True or False", "TRUE or FALSE").replace("a mapping", "a named list")
    return BeamError(f"{name} must be {rule}, not {text}.")


def choice(value: object, known: Collection[str], name: str) -> str:
    if isinstance(value, str) and value in known:
        return str(value)
    error = refuse(name, listed((f'"{item}"' for item in known), 20, "or"), value)
    raise BeamError(f"{error}{suggestion(value, known)}")


def flag(value: object, name: str) -> bool:
    if isinstance(value, bool | np.bool_):
        return bool(value)
    raise refuse(name, "TRUE or FALSE" if foreign.in_r() else "True or False", value)


def real(value: Any, name: str) -> float:
    if isinstance(value, numbers.Real) and not isinstance(value, bool) and abs(value) < 1e308:  # type: ignore[operator]
        return float(value)
    raise refuse(name, "a finite number", value)


def ratio(value: float | str, name: str) -> float:
    """A number, which may be typed as a fraction such as 1/3."""
    top, _, bottom = str(value).partition("/")
    try:
        return real(float(top) / float(bottom or 1), name)
    except (ValueError, ZeroDivisionError):
        raise refuse(name, "a number, or a fraction such as 1/3", value) from None


def probability(value: object, name: str) -> float:
    if not 0 < (checked := real(value, name)) < 1:
        raise refuse(name, "strictly between 0 and 1", value)
    return checked


def whole(value: Any, name: str, least: int = 0) -> int:
    """An integer. 2000.0 counts as one, since that is what R passes for 2000."""
    integral = isinstance(value, numbers.Integral) and not isinstance(value, bool)
    if (integral or (isinstance(value, float) and value.is_integer())) and value >= least:
        return int(value)
    raise refuse(name, f"a whole number of at least {least}", value)


def resamples(value: object, name: str = "n_resamples") -> int:
    count = whole(value, name, 1)
    limits.within(count, limits.RESAMPLES, "resamples", f"Lower {name}.")
    return count


def seed(value: object) -> int:
    """The integer seed of a run. A Generator is asked for one, so that the result can record it."""
    if isinstance(value, np.random.Generator):
        return int(value.integers(2**53))
    return whole(value, "seed (unless it is a numpy Generator)")


def items(value: object, name: str) -> list[Any]:
    """A list, from a sequence or from a single string."""
    if isinstance(value, str):
        return [value]
    if isinstance(value, Iterable) and np.ndim(value if isinstance(value, np.ndarray) else [0]):
        return list(value)
    raise refuse(name, "a list", value)


def interval(pair: Any, name: str) -> tuple[float | None, float | None]:
    """(low, high), with None for an open end."""
    ends = [None, None] if pair is None else items(pair, name)
    if len(ends) != 2:
        open_end = "NA" if foreign.in_r() else "None"
        raise refuse(name, f"a pair (low, high), with {open_end} for an open end", pair)
    low, high = (
        None if end is None or (isinstance(end, float) and end == open_end) else real(end, name)
        for end, open_end in zip(ends, (-math.inf, math.inf), strict=True)
    )
    if low is not None and high is not None and low >= high:
        raise refuse(name, "a pair with low below high", pair)
    return low, high


def labels(value: object, count: int, name: str) -> tuple[str, ...]:
    """`count` distinct labels."""
    names = tuple(str(item) for item in items(value, name))
    if len(names) != count:
        raise BeamError(f"{name} has {len(names)} entries, but the scores call for {count}.")
    if len(set(names)) < count:
        seen: set[str] = set()
        repeated = next(item for item in names if item in seen or seen.add(item))  # type: ignore[func-returns-value]
        raise BeamError(f"{repeated!r} appears more than once in {name}. Labels must be distinct.")
    return names


def renamed(given: Any, carried: Any, count: int, name: str) -> tuple[str, ...] | None:
    """The labels that were given, or else those that the data carry, if there are any."""
    if given is None:
        return None if carried is None else labels(carried, count, name)
    new, own = labels(given, count, name), () if carried is None else tuple(map(str, carried))
    if new != own and set(new) == set(own):
        raise BeamError(
            f"{name} has the labels of the scores in another order, and would swap them. Leave it "
            "out, or reorder the scores."
        )
    return new


@functools.lru_cache(maxsize=8)
def numbered(noun: str, count: int) -> tuple[str, ...]:
    """Labels for an axis that came without any: tool_1, tool_2, ..."""
    return tuple(f"{noun}_{i}" for i in range(1, count + 1))


def find(label: object, names: Sequence[str]) -> int | None:
    """Where a label is among `names`: as typed or, if that is unique, ignoring case and spaces."""
    if str(label) in names:
        return names.index(str(label))
    key = str(label).strip().casefold()
    loose = [i for i, name in enumerate(names) if name.casefold() == key]
    return loose[0] if len(loose) == 1 else None


def _is_whole(label: object) -> bool:
    return isinstance(label, int | np.integer) and not isinstance(label, bool)


def positions(labels: Sequence[object], names: Sequence[str], noun: str) -> list[int]:
    """The indices of several labels. Their integers are all labels, or else all positions."""
    index = {name: i for i, name in enumerate(names)}
    whole = [x for x in labels if _is_whole(x) and not isinstance(x, Position)]
    named = [x for x in whole if str(x) in index]
    if 0 < len(named) < len(whole) and all(0 <= x < len(names) for x in whole):  # type: ignore[operator]
        text = (
            f"The {noun}s {listed(whole, 5)} were taken as positions, since only some of them are "
            f"labels. To mean the labels, give them as text."
        )
        warn([Note("taken_as_positions", text, noun=noun)])
        labels = [Position(x) if _is_whole(x) else x for x in labels]  # type: ignore[call-overload]
    return [index[x] if type(x) is str and x in index else position(x, names, noun) for x in labels]


def position(label: object, names: Sequence[str], noun: str) -> int:
    """The index of a label. An integer that is no label is an index itself."""
    if isinstance(label, float) and label.is_integer() and str(int(label)) in names:
        label = str(int(label))  # R passes 3 as 3.0
    if isinstance(label, Position) or (_is_whole(label) and str(label) not in names):
        index = int(label) if 0 <= label < len(names) else None  # type: ignore[call-overload, operator]
    else:
        index = find(label, names)
    if index is None:
        raise BeamError(
            f"There is no {noun} {reprlib.repr(label)}.{suggestion(label, names)} "
            f"The {noun}s are {listed(names, 15)}."
        )
    return index


def unpacked(value: Any, names: Sequence[str]) -> Any:
    """A Series as a mapping, or as a list if its index only numbers its rows."""
    if not foreign.is_pandas(value, "Series"):
        return value
    keys = list(map(str, value.index))
    matches = all if foreign.is_unlabelled(value.index) else any
    if value.index.dtype.kind == "i" and not matches(map(set(names).__contains__, keys)):
        return value.to_list()
    return dict(zip(labels(keys, len(keys), "the index of a Series"), value, strict=True))


def per_label(
    value: Any, names: Sequence[str], name: str, noun: str = "metric", default: Any = None
) -> list[Any]:
    """One entry per label, from a mapping or Series by label, a sequence, or one value for all."""
    value = unpacked(foreign.as_argument(value), names)
    if isinstance(value, Mapping):
        given = dict(zip(positions(list(value), names, noun), value.values(), strict=True))
        if len(given) < len(value):
            raise BeamError(f"{name} names the same {noun} twice.")
        return [given.get(i, default) for i in range(len(names))]
    if value is None or isinstance(value, str | numbers.Number):
        return [default if value is None else value] * len(names)
    entries = items(value, name)
    if len(entries) != len(names):
        raise BeamError(
            f"{name} has {len(entries)} entries, but needs one for each {noun}: {listed(names)}."
        )
    if foreign.through_bare_reticulate() and len(set(map(str, entries))) > 1:
        pairs = listed(f"{label} got {entry}" for label, entry in zip(names, entries, strict=True))
        text = (
            f"reticulate drops the names of a vector, so {name} was matched by position: {pairs}. "
            "To match by name, pass a list, as as.list(x) makes."
        )
        warn([Note("matched_by_position", text, argument=name, labels=list(names))])
    return [default if entry is None else entry for entry in entries]


def fraction(value: object, name: str) -> float:
    if not 0 <= (checked := real(value, name)) < 1:
        raise refuse(name, "at least 0 and below 1", value)
    return checked
