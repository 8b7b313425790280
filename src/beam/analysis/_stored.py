"""Results from their JSON."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any, NoReturn

import msgspec

from beam._core import foreign
from beam._core.codec import decode_notes, jsonable
from beam._core.document import Document, main_for_people, restore_document, restore_table
from beam._core.errors import BeamError, collecting, methods_of
from beam._core.registry import ANALYSES
from beam._core.result import BaseResult, describe, record
from beam._core.table import Score, Table
from beam.analysis._by_group.result import ByGroup
from beam.analysis._options import OneMetric
from beam.cards import Card
from beam.data._options import Preparation
from beam.data._prepare import prepare
from beam.data._scores import Scores, entry_text
from beam.data._stored import scores_reader, table_of_version_1
from beam.data._table import Prepared
from beam.data._workflow import Workflow
from beam.r._checks import r_check


@record
class StoredResult(BaseResult):
    """A result that was stored without the scores behind it.

    Its stored fields are its attributes, as plain data. It has no figure and no R script. If it
    was stored by beam 0.1, it has no methods text either, and of its tables only the ranking.

    Attributes
    ----------
    stored : dict
        Everything that the file holds.
    warnings : tuple of Note
        The caveats of the result.
    """

    stored: dict[str, Any]
    _document: Document | None
    _main_table: Table | None
    warnings: tuple[str, ...]

    @property
    def kind(self) -> str:  # type: ignore[override]
        """The analysis that made the result."""
        return self.stored["kind"]

    def __getattr__(self, name: str) -> Any:
        if name == "stored" or name not in self.stored:
            raise AttributeError(f"This stored result has no field {name!r}.")
        return self.stored[name]

    def lacks(self, what: str) -> str:
        """The message that the file cannot give something, with the way to get it."""
        if "manifest" not in self.stored:
            way = "saveRDS" if foreign.in_r() else "pickle"
            return (
                f"This file holds only the numbers of a single test or part, so it cannot give "
                f"{what}. Only analyses are rebuilt from JSON. Keep other results with {way}."
            )
        return (
            f"This result was stored without its scores, so it cannot give {what}. Run the "
            "analysis again on the input; the manifest in the file has its options."
        )

    def title(self) -> str:
        return self._document.title if self._document else f"Stored result of {self.kind}"

    def facts(self) -> list[str]:
        return [*self._document.facts] if self._document else []

    def findings(self) -> list[str]:
        if self._document:
            return [*self._document.findings]
        return [self.lacks("its full printout, methods text, figures or R script")]

    def main_table(self) -> Table:
        if self._main_table is None:
            raise BeamError(self.lacks("its table"))
        return self._main_table

    def tables(self) -> list[Table]:
        if self._document:
            return [*self._document.tables]
        return [] if self._main_table is None else [self._main_table]

    def report_tables(self) -> list[Table]:
        return self.tables()

    def document(self) -> Document:
        return self._document or super().document()

    def to_dict(self) -> dict[str, Any]:
        return self.stored


@describe.register
def _(result: StoredResult) -> NoReturn:
    raise BeamError(result.lacks("a methods text"))


@r_check.register
def _(result: StoredResult) -> NoReturn:
    raise BeamError(result.lacks("an R script"))


def _table_of_version_1(table: Mapping[str, Any]) -> dict[str, Any]:
    """Version 1 held the cells of a table of scores as text, and the bold ones in a list."""
    bold = set(map(tuple, table["bold"]))

    def score(text: str, i: int, j: int) -> Score:
        body, bracket, rest = text.partition(" (")
        with suppress(ValueError):
            if repr(value := float(body)) == body:
                return Score(value, mark=bracket + rest, bold=(i, j) in bold)
        return Score(word=body, mark=bracket + rest, bold=(i, j) in bold)

    columns = {
        name: [x and score(x, i, j) for i, x in enumerate(cells)]
        if table["scores"] and j
        else cells
        for j, (name, cells) in enumerate(table["columns"].items())
    }
    return jsonable({**table, "columns": columns, "stands_alone": table["scores"]})


def _document_of_version_1(old: Mapping[str, Any], notes: Sequence[str]) -> dict[str, Any]:
    main, data, *tables = map(
        _table_of_version_1, (old["main_table"], old["csv_table"], *old["tables"])
    )
    shown = main_for_people(restore_table(main), list(map(restore_table, tables)))
    added = [[line] for line in methods_of(notes)]
    document = {"title": old["title"], "facts": old["facts"], "tables": tables, "data": data}
    document |= {
        "findings": [[line] for line in old["answer"]],
        "methods": [old["methods"], *added],
    }
    return {"document": document | {"table": jsonable(shown)}, "main_table": main}


def _without_scores(data: dict[str, Any]) -> StoredResult:
    notes = decode_notes(data)
    parts = _document_of_version_1(data["presented"], notes) if "presented" in data else data
    if "document" in parts:
        document = restore_document(parts["document"], notes)
        return StoredResult(data, document, restore_table(parts["main_table"]), notes)
    rows = data.get("ranking")
    table = Table("Ranking", {x: [row[x] for row in rows] for x in rows[0]}) if rows else None
    return StoredResult(data, None, table, notes)


def _with_scores(data: Mapping[str, Any], read: Callable[[Any], Scores], version: int) -> Workflow:
    manifest, scores = data["manifest"], read(data["scores"])
    if manifest["analysis"] not in ANALYSES:
        raise BeamError(f"This beam has no analysis {manifest['analysis']}. Upgrade beam.")
    analysis = ANALYSES[manifest["analysis"]]
    options = analysis.options(**manifest["options"], cards=manifest["cards"])
    by_id = {card["id"]: msgspec.convert(card, Card) for card in manifest["cards"]}
    cards = tuple(by_id.get(metric) for metric in scores.metric_ids)
    inputs = scores, cards, options, isinstance(options, OneMetric)
    if options.by is None:
        failures_first = version == 1 or data.get("failures_first", False)
        prepared = replace(prepare(*inputs), failures_first=failures_first)
        return analysis.result_class()._restore(data, {Preparation: options, Prepared: prepared})
    results = {name: _with_scores(each, read, version) for name, each in data["results"].items()}
    return ByGroup._restore(
        data, {Preparation: options, Prepared: Prepared(*inputs)}, results=results
    )


def _from_version_1(data: Mapping[str, Any], scores: Mapping[str, Any]) -> dict[str, Any]:
    """A result of format version 1 in the form of version 2, apart from its table of runs."""
    data = {**data, "scores": {**scores, "tables": [0] * len(scores["metric_ids"])}}
    if "pairwise" in data:
        records = data["pairwise"]
        data["pairwise"] = {name: [row[name] for row in records] for name in records[0]}
    if isinstance(column := data["manifest"]["options"].get("dataset_weights"), str):
        labels = {
            k: entry_text(x) for k, x in scores["dataset_info"][column].items()
        }  # also numbers
        data["scores"]["dataset_info"] = {**scores["dataset_info"], column: labels}
    if data["manifest"]["options"].get("by") is not None:
        entries, members = scores["dataset_info"][data["by"]], dict[Any, list[str]]()
        for dataset in scores["dataset_names"]:
            members.setdefault(entries.get(dataset, ""), []).append(dataset)
        # Numbers were named by 12 digits, and of those that shared a name the largest was kept.
        ordered = sorted(members, key=lambda value: (isinstance(value, str), value))
        groups = {x if isinstance(x, str) else f"{x:.12g}": members[x] for x in ordered}
        origin = {**scores["origin"], "left_out": {}}
        within = {**scores, "origin": origin, "warnings": [], "notes": []}
        data["results"] = {
            name: _from_version_1(each, within | {"dataset_names": groups[name]})
            for name, each in data["results"].items()
        }
    return data


def restore(data: dict[str, Any]) -> Any:
    """The result that was stored as these data, or a mapping of results for a project."""
    shared = scores_reader(data.get("run_tables", ()))

    def one(stored: dict[str, Any]) -> BaseResult:
        if "scores" not in stored or "manifest" not in stored:
            return _without_scores(stored)
        if stored["format_version"] > 1:
            return _with_scores(stored, shared, stored["format_version"])
        own = scores_reader([table_of_version_1(stored["scores"])])
        return _with_scores(_from_version_1(stored, stored["scores"]), own, 1)

    with collecting():  # The stored warnings hold those of the preparation.
        if data["kind"] == "project":
            return {name: one(each) for name, each in data["results"].items()}
        return one(data)
