"""What a result has to say, in a form that every output format renders."""

import html
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from beam._core.codec import decode, decode_record, jsonable
from beam._core.table import Score, Table
from beam._core.text import joined, pieces, wrap, written
from beam._core.types import Floats, Names


@dataclass(frozen=True)
class WeightedSum:
    """A ranking by ``sum(weights * parts) / sum(weights)``, over the parts that are not NaN."""

    tools: Names
    names: Names
    weights: Floats
    parts: Floats  # tool by part


@dataclass(frozen=True)
class Document:
    """The words, tables and figures of one result.

    Findings and methods may hold the marks of `cite` and `p_marked`, and go through `written`. The
    parts that a printout does not need can be large, and are made when they are called.
    """

    title: str
    facts: Sequence[str]  # about the data and the method
    findings: Sequence[str]  # the answer, with its headline first
    notes: Sequence[str]  # the warnings
    tables: Sequence[Table]  # those of the printout
    figures: Sequence[str]  # the names of functions of beam.plot, the main one first
    methods: Callable[[], Sequence[str]]  # the sentences of the methods paragraph
    table: Callable[[], Table]  # the main table, for people
    data: Callable[[], Table]  # the main table, for programs
    details: Callable[[], Sequence[Table]]  # the tables of the report
    weighted_sum: WeightedSum | None = None  # which the report's sliders recompute

    @property
    def answer(self) -> list[str]:
        """The findings as plain text."""
        return list(map(written, self.findings))

    def text(self, notes: bool = True) -> str:
        """The printout."""
        parts = [self.title, "\n".join(map(wrap, [*self.facts, *self.answer]))]
        parts += [f"{table.title}\n{table.text()}" for table in self.tables]
        if notes:
            parts.append("\n".join(wrap(f"Warning: {line}") for line in self.notes))
        return "\n\n".join(part for part in parts if part)

    def html(self) -> str:
        """The printout for a notebook."""
        lines = "".join(f"<p>{html.escape(line)}</p>" for line in [*self.facts, *self.answer])
        tables = "".join(table.html() for table in self.tables or [self.table()])
        notes = "".join(f"<p><em>Warning:</em> {html.escape(line)}</p>" for line in self.notes)
        # These classes keep MathJax from typesetting a name such as $x$.
        return (
            '<div class="tex2jax_ignore mathjax_ignore">'
            f"<p><strong>{html.escape(self.title)}</strong></p>{lines}{tables}{notes}</div>"
        )


def main_for_people(main: Table, printed: Sequence[Table]) -> Table:
    """The main table, with what the printout adds to it, such as groups and intervals."""
    for first in printed[:1]:
        if first.scores or (len(first) == len(main) and set(main.columns) <= set(first.columns)):
            return first
    return main


def store_document(document: Document) -> dict[str, Any]:
    """The words and the tables, which a result stores in place of its scores."""
    return jsonable(
        {
            "title": document.title,
            "facts": document.facts,
            "findings": list(map(pieces, document.findings)),
            "methods": list(map(pieces, document.methods())),
            "tables": document.tables,
            "table": document.table(),
            "data": document.data(),
        }
    )


def restore_table(data: Mapping[str, Any]) -> Table:
    def cell(value: Any) -> Any:
        if not isinstance(value, list):
            return value
        score = Score(*value)
        numbers = decode([score.value, score.spread], list[float], {})
        return score._replace(value=numbers[0], spread=numbers[1])

    def column(values: list[Any]) -> list[Any]:
        numeric = any(isinstance(value, float) for value in values)
        return decode(values, list[float], {}) if numeric else list(map(cell, values))

    columns = {name: column(values) for name, values in data["columns"].items()}
    return decode_record(data, Table, {}, columns=columns)


def restore_document(data: Mapping[str, Any], notes: Sequence[str]) -> Document:
    tables = list(map(restore_table, data["tables"]))
    table, main = restore_table(data["table"]), restore_table(data["data"])
    findings, methods = ([joined(line) for line in data[key]] for key in ("findings", "methods"))
    return Document(
        data["title"],
        data["facts"],
        findings,
        notes,
        tables,
        (),
        partial(list, methods),
        partial(replace, table),
        partial(replace, main),
        partial(list, tables),
    )
