"""What all results have in common: a printout, a tidy table and strict JSON."""

import html
import textwrap
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, ClassVar, Literal, TypeAlias, TypeVar, dataclass_transform

from beam._core.codec import jsonable, public_fields
from beam._core.errors import BeamError
from beam._core.table import Table
from beam._core.version import RESULT_VERSION

if TYPE_CHECKING:
    import pandas as pd

_C = TypeVar("_C")
_WIDTH = 100


def source(*, kw_only: Literal[True] = True, **options: Any) -> Any:
    """A field that holds what a result was computed from. The JSON does not repeat it."""
    return field(kw_only=kw_only, metadata={"source": True}, **options)


@dataclass_transform(frozen_default=True, eq_default=False, field_specifiers=(field, source))
def record(cls: type[_C]) -> type[_C]:
    """Make a frozen dataclass that may hold arrays. Fields that start with _ are not exported."""
    return dataclass(frozen=True, eq=False, repr=False)(cls)


class Fact(str):
    """A line of a summary that describes the data or the method, as opposed to the answer."""


class Result:
    """The base of every result: it prints, shows in Jupyter, and converts."""

    kind: ClassVar[str]
    if TYPE_CHECKING:

        @property
        def warnings(self) -> tuple[str, ...]: ...

    def title(self) -> str:
        """The heading of the printout."""
        raise NotImplementedError

    def summary(self) -> list[str]:
        """What was computed, on how much data, and the answer: a sentence or so an entry."""
        raise NotImplementedError

    def main_table(self) -> Table:
        """The main table, with every row."""
        raise NotImplementedError

    def tables(self) -> list[Table]:
        """The tables of the printout."""
        return [self.main_table()]

    def csv_table(self) -> Table:
        """The table that a CSV file holds."""
        return self.main_table()

    def _exported(self) -> dict[str, Any]:
        return public_fields(self)

    def to_frame(self) -> "pd.DataFrame":
        """The main table as a tidy pandas DataFrame."""
        import pandas as pd

        return pd.DataFrame(dict(self.main_table().columns))

    def to_dict(self) -> dict[str, Any]:
        """The result as strict JSON data: NaN is ``None``, infinities are ``"Inf"``, ``"-Inf"``."""
        return {"format_version": RESULT_VERSION, "kind": self.kind, **jsonable(self)}

    def to_text(self, warnings: bool = True) -> str:
        """The printout, with or without the warnings."""
        parts = [self.title(), "\n".join(map(wrap, self.summary()))]
        parts += [f"{table.title}\n{table.text()}" for table in self.tables()]
        if warnings:
            parts.append("\n".join(wrap(f"Warning: {line}") for line in self.warnings))
        return "\n\n".join(part for part in parts if part)

    def __repr__(self) -> str:
        return self.to_text()

    def _repr_html_(self) -> str:
        lines = "".join(f"<p>{html.escape(line)}</p>" for line in self.summary())
        tables = "".join(table.html() for table in self.tables() or [self.main_table()])
        notes = "".join(f"<p><em>Warning:</em> {html.escape(line)}</p>" for line in self.warnings)
        # These classes keep MathJax from typesetting a name such as $x$.
        return (
            '<div class="tex2jax_ignore mathjax_ignore">'
            f"<p><strong>{html.escape(self.title())}</strong></p>{lines}{tables}{notes}</div>"
        )


def wrap(line: str) -> str:
    """One paragraph of a printout."""
    return textwrap.fill(
        line, _WIDTH, subsequent_indent="  ", break_long_words=False, break_on_hyphens=False
    )


Results: TypeAlias = Result | Sequence[Result] | Mapping[str, Result]


def named(results: object) -> dict[str, Result]:
    """One result or several, by name. Those without names are named after their kind."""
    if isinstance(results, Mapping) and not isinstance(results, Result):
        pairs = [(str(name), each) for name, each in results.items()]
    else:
        several = results if isinstance(results, list | tuple) else [results]
        kinds = [getattr(each, "kind", "") for each in several]
        pairs = [
            (f"{kind} {kinds[: i + 1].count(kind)}" if kinds.count(kind) > 1 else kind, each)
            for i, (kind, each) in enumerate(zip(kinds, several, strict=True))
        ]
    for _, each in pairs or [("", results)]:
        if not isinstance(each, Result):
            raise BeamError(
                f"This takes the result of a test or an analysis, not a {type(each).__name__}."
            )
    return dict(pairs)
