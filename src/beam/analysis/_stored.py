"""Results from their JSON."""

import dataclasses
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, NoReturn

import msgspec

from beam._core.codec import decode, decode_notes
from beam._core.errors import BeamError, collecting
from beam._core.result import Fact, Result, record
from beam._core.table import Table
from beam.analysis import _citations
from beam.analysis._by_group.result import ByGroup
from beam.analysis._options import Common, OneMetric
from beam.analysis._present import check_in_r, describe
from beam.analysis._registry import ANALYSES
from beam.analysis._workflow import Workflow
from beam.cards import Card
from beam.data._caveats import prepare
from beam.data._scores import Scores
from beam.data._stored import scores_reader, table_of_version_1
from beam.data._table import Prepared


@dataclass(frozen=True)
class Presented:
    """The words and tables of a result, which are stored in place of its scores."""

    title: str
    facts: list[str]
    answer: list[str]
    main_table: Table
    csv_table: Table
    tables: list[Table]
    methods: list[str | list[str]]  # stretches of text, and lists of citation keys

    @classmethod
    def of(cls, result: Result, sentences: list[str]) -> "Presented":
        lines = result.summary()
        return cls(
            result.title(),
            [line for line in lines if isinstance(line, Fact)],
            [line for line in lines if not isinstance(line, Fact)],
            result.main_table(),
            result.csv_table(),
            result.tables(),
            _citations.pieces(" ".join(sentences)),
        )


@record
class StoredResult(Result):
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
    presented: Presented | None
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
        return (
            f"This result was stored without its scores, so it cannot give {what}. Run the "
            "analysis again on the input; the manifest in the file has its options."
        )

    def title(self) -> str:
        return self.presented.title if self.presented else f"Stored result of {self.kind}"

    def summary(self) -> list[str]:
        if self.presented:
            return [*map(Fact, self.presented.facts), *self.presented.answer]
        return [self.lacks("its full printout, methods text, figures or R script")]

    def main_table(self) -> Table:
        if self.presented:
            return self.presented.main_table
        if not (rows := self.stored.get("ranking")):
            raise BeamError(self.lacks("its table"))
        return Table("Ranking", {name: [row[name] for row in rows] for name in rows[0]})

    def csv_table(self) -> Table:
        return self.presented.csv_table if self.presented else self.main_table()

    def tables(self) -> list[Table]:
        if self.presented:
            return self.presented.tables
        return [self.main_table()] if self.stored.get("ranking") else []

    def to_dict(self) -> dict[str, Any]:
        return self.stored


@describe.register
def _(result: StoredResult) -> list[str]:
    if not result.presented:
        raise BeamError(result.lacks("a methods text"))
    pieces = result.presented.methods
    return ["".join(x if isinstance(x, str) else _citations.cite(*x) for x in pieces)]


@check_in_r.register
def _(result: StoredResult, source: object) -> NoReturn:
    raise BeamError(result.lacks("an R script"))


def _numbers_again(table: Table) -> Table:
    """The table with floats in place of the None and "Inf" that JSON has in a column of them."""

    def column(values: list[Any]) -> list[Any]:
        numeric = any(isinstance(value, float) for value in values)
        return decode(values, list[float], {}) if numeric else values

    return dataclasses.replace(table, columns={k: column(v) for k, v in table.columns.items()})


def _without_scores(data: dict[str, Any]) -> StoredResult:
    presented = decode(data.get("presented"), Presented | None, {})
    if presented:
        presented = dataclasses.replace(
            presented,
            main_table=_numbers_again(presented.main_table),
            csv_table=_numbers_again(presented.csv_table),
            tables=list(map(_numbers_again, presented.tables)),
        )
    return StoredResult(data, presented, decode_notes(data))


def _with_scores(data: Mapping[str, Any], read: Callable[[Any], Scores]) -> Workflow:
    manifest, scores = data["manifest"], read(data["scores"])
    if manifest["analysis"] not in ANALYSES:
        raise BeamError(f"This beam has no analysis {manifest['analysis']}. Upgrade beam.")
    analysis = ANALYSES[manifest["analysis"]]
    options = analysis.options(**manifest["options"], cards=manifest["cards"])
    by_id = {card["id"]: msgspec.convert(card, Card) for card in manifest["cards"]}
    cards = tuple(by_id.get(metric) for metric in scores.metric_ids)
    inputs = scores, cards, options, isinstance(options, OneMetric)
    if options.by is None:
        return analysis.result_class()._restore(data, {Common: options, Prepared: prepare(*inputs)})
    results = {name: _with_scores(each, read) for name, each in data["results"].items()}
    return ByGroup._restore(data, {Common: options, Prepared: Prepared(*inputs)}, results=results)


def _from_version_1(data: Mapping[str, Any], scores: Mapping[str, Any]) -> dict[str, Any]:
    """A result of format version 1 in the form of version 2, apart from its table of runs."""
    data = {**data, "scores": {**scores, "tables": [0] * len(scores["metric_ids"])}}
    if "pairwise" in data:
        records = data["pairwise"]
        data["pairwise"] = {name: [row[name] for row in records] for name in records[0]}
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

    def one(stored: dict[str, Any]) -> Result:
        if "scores" not in stored or "manifest" not in stored:
            return _without_scores(stored)
        if stored["format_version"] > 1:
            return _with_scores(stored, shared)
        own = scores_reader([table_of_version_1(stored["scores"])])
        return _with_scores(_from_version_1(stored, stored["scores"]), own)

    with collecting():  # The stored warnings hold those of the preparation.
        if data["kind"] == "project":
            return {name: one(each) for name, each in data["results"].items()}
        return one(data)
