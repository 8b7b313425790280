"""Python values as R source. Text only ever enters R source through `string`."""

import math
import textwrap
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np


def string(text: str) -> str:
    def character(c: str) -> str:
        if c in '"\\':
            return "\\" + c
        # An R string can hold neither NUL nor half a surrogate pair.
        if c == "\0" or "\ud800" <= c <= "\udfff":
            return "\ufffd"
        return c if c.isprintable() else f"\\U{{{ord(c):x}}}"

    return '"' + "".join(map(character, text)) + '"'


def _scalar(value: Any, hexadecimal: bool = False) -> str:
    if isinstance(value, str):
        return string(value)
    if isinstance(value, bool):
        return str(value).upper()
    if value is None or math.isnan(value):
        return "NA"
    if math.isinf(value):
        return "Inf" if value > 0 else "-Inf"
    return float(value).hex() if hexadecimal else repr(value).removesuffix(".0")


def _crowded(values: np.ndarray) -> set[float]:
    """The numbers that R's parser, which can be off in the last bit, might merge with another."""
    distinct = np.unique(values[np.isfinite(values)])
    close = np.diff(distinct / 4) <= abs(np.spacing(distinct[1:] / 4)) * 4
    return {*distinct[1:][close].tolist(), *distinct[:-1][close].tolist()}


def _call(items: Sequence[str]) -> str:
    if sum(map(len, items)) + 2 * len(items) < 70:
        return f"c({', '.join(items)})"
    lines: list[list[str]] = [[]]
    width = 0
    for item in items:
        if width + len(item) > 92 and lines[-1]:
            lines.append([])
            width = 0
        lines[-1].append(item)
        width += len(item) + 2
    return "c(\n" + textwrap.indent(",\n".join(map(", ".join, lines)), "  ") + "\n)"


def literal(value: Any) -> str:
    """A scalar or a vector. Distinct numbers stay distinct."""
    if not isinstance(value, list | tuple | np.ndarray):
        return _scalar(value.item() if isinstance(value, np.generic) else value)
    return _call(texts) if (texts := _items(value)) else "logical(0)"


def _items(values: Sequence[Any] | np.ndarray) -> list[str]:
    if not isinstance(values, np.ndarray) or values.dtype.kind not in "fiu":
        items = values.ravel("F").tolist() if isinstance(values, np.ndarray) else values
        return [_scalar(x.item() if isinstance(x, np.generic) else x) for x in items]
    distinct, places = np.unique(values.ravel("F"), return_inverse=True)
    crowded = _crowded(distinct) if values.dtype.kind == "f" else set()
    return np.array([_scalar(x, x in crowded) for x in distinct.tolist()], object)[places].tolist()


@dataclass(frozen=True)
class Code:
    """The name of an R function or variable, or a call of one with these arguments."""

    name: str
    arguments: tuple[Any, ...] | None = None


@dataclass(frozen=True)
class Check:
    """The R function that recomputes a result or a part of one, and beam's options and values.

    The function takes the data and this list. The data of an analysis are its prepared runs.
    """

    function: str
    beam: Mapping[str, Any]
    data: Code | None = None


class Items(list[Any]):
    """An R list without names, as opposed to a vector."""


def _list(items: Iterable[str]) -> str:
    texts = list(items)
    if sum(map(len, texts)) < 60:
        return f"list({', '.join(texts)})"
    return "list(\n" + textwrap.indent(",\n".join(texts), "  ") + "\n)"


class Source:
    """The statements of a script."""

    def __init__(self) -> None:
        self.statements: list[str] = []
        self.names: set[str] = set()  # of the functions that they use
        self._n_long = 0

    def _long(self, texts: Sequence[str]) -> str:
        """Rscript parses a statement again at each line, so a long vector comes in pieces."""
        self._n_long += 1
        name = f"vector_{self._n_long}"
        self.statements.append(f"{name} <- list()")
        for i, start in enumerate(range(0, len(texts), _PIECE), 1):
            self.statements.append(f"{name}[[{i}]] <- {_call(texts[start : start + _PIECE])}")
        return f"unlist({name})"

    def expression(self, value: Any) -> str:
        """A mapping becomes a named list, and None in it becomes NULL."""
        if isinstance(value, Check):
            return self.expression({"check": Code(value.function), **value.beam})
        if isinstance(value, Code):
            self.names.add(value.name)
            inside = map(self.expression, value.arguments or ())
            return value.name if value.arguments is None else f"{value.name}({', '.join(inside)})"
        if isinstance(value, Mapping):
            return _list(f"{string(key)} = {self.expression(x)}" for key, x in value.items())
        if isinstance(value, Items):
            return _list(map(self.expression, value))
        if not isinstance(value, list | tuple | np.ndarray):
            return "NULL" if value is None else literal(value)
        text = self._long(_items(value)) if np.size(value) > _LONGEST_INLINE else literal(value)
        return f"array({text}, {literal(np.shape(value))})" if np.ndim(value) > 1 else text

    def add(self, value: Any, name: str) -> Code:
        """Add a statement that gives the value this name."""
        text = self.expression(value)
        self.statements.append(f"{name} <- {text}")
        return Code(name)


def vector(items: Sequence[str | None] | np.ndarray) -> str:
    """A vector whose numbers are hexadecimal, so that R reads every bit of them."""
    return f"c({', '.join(_scalar(item, hexadecimal=True) for item in items)})"


_LONGEST_INLINE, _PIECE = 100, 200  # the items of a vector
