"""What all results have in common: a printout, a tidy table and strict JSON."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields
from functools import singledispatch
from typing import TYPE_CHECKING, Any, ClassVar, Literal, TypeAlias, TypeVar, dataclass_transform

from beam._core.codec import jsonable, public_fields
from beam._core.document import Document, WeightedSum, main_for_people
from beam._core.errors import BeamError, Remark, methods_of
from beam._core.table import Table
from beam._core.text import written
from beam._core.version import RESULT_VERSION

if TYPE_CHECKING:
    import pandas as pd

_C = TypeVar("_C")


def source(*, kw_only: Literal[True] = True, **options: Any) -> Any:
    """A field that holds what a result was computed from. The JSON does not repeat it."""
    return field(kw_only=kw_only, metadata={"source": True}, **options)


@dataclass_transform(frozen_default=True, eq_default=False, field_specifiers=(field, source))
def record(cls: type[_C]) -> type[_C]:
    """Make a frozen dataclass that may hold arrays. Fields that start with _ are not exported."""
    return dataclass(frozen=True, eq=False, repr=False)(cls)


class BaseResult:
    """The base of every result: it prints, shows in Jupyter, and converts."""

    kind: ClassVar[str]
    if TYPE_CHECKING:

        @property
        def warnings(self) -> tuple[str, ...]: ...

    def title(self) -> str:
        """The heading of the printout."""
        raise NotImplementedError

    def facts(self) -> list[str]:
        """What was computed, and on how much data."""
        return []

    def remarked(self) -> Sequence[Remark]:
        """What the steps of the analysis said that they had done."""
        return ()

    def _all_facts(self) -> list[str]:
        return [*self.facts(), *(remark.text for remark in self.remarked())]

    def findings(self) -> list[str]:
        """The answer, a sentence or so an entry."""
        return []

    def figures(self) -> list[str]:
        """The names of its figures in `beam.plot`, the main one first."""
        return []

    def weighted_sum(self) -> WeightedSum | None:
        """The parts and the weights of a ranking that is a weighted sum."""
        return None

    def summary(self) -> list[str]:
        """The facts and the findings, as plain text."""
        return [*self._all_facts(), *map(written, self.findings())]

    def main_table(self) -> Table:
        """The main table, with every row."""
        raise NotImplementedError

    def tables(self) -> list[Table]:
        """The tables of the printout."""
        return [self.main_table()]

    def csv_table(self) -> Table:
        """The table that a CSV file holds."""
        return self.main_table()

    def report_tables(self) -> list[Table]:
        """The tables of the report, which has room for more than the printout."""
        return self.tables() or [self.main_table()]

    def document(self) -> Document:
        """Everything that the result has to say."""
        tables = self.tables()

        def methods() -> list[str]:
            own = describe(self)
            added = [*(x.methods for x in self.remarked() if x.methods), *methods_of(self.warnings)]
            return [*own, *(line for line in added if line not in own)]

        return Document(
            self.title(),
            self._all_facts(),
            self.findings(),
            self.warnings,
            tables,
            self.figures(),
            methods,
            lambda: main_for_people(self.main_table(), tables),
            self.csv_table,
            self.report_tables,
            self.weighted_sum(),
        )

    def contents(self) -> list[object]:
        """What the result is made of, among which `find` looks."""
        return [getattr(self, each.name) for each in fields(self)]  # type: ignore[arg-type]

    def find(self, kind: type[_C]) -> _C | None:
        """The result if it is of this class, or else the first of its parts that is."""
        if isinstance(self, kind):
            return self
        for part in self.contents():
            found = part.find(kind) if isinstance(part, BaseResult) else part
            if isinstance(found, kind):
                return found
        return None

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
        return self.document().text(warnings)

    def __repr__(self) -> str:
        return self.to_text()

    def _repr_html_(self) -> str:
        return self.document().html()


@singledispatch
def describe(result: object) -> list[str]:
    """The sentences of the methods paragraph. Each class of result registers its own."""
    raise not_a_result(result)


def not_a_result(value: object) -> BeamError:
    return BeamError(
        f"This takes the result of a test or an analysis, not a {type(value).__name__}."
    )


Results: TypeAlias = BaseResult | Sequence[BaseResult] | Mapping[str, BaseResult]


def named(results: object) -> dict[str, BaseResult]:
    """One result or several, by name. Those without names are named after their kind."""
    if isinstance(results, Mapping) and not isinstance(results, BaseResult):
        pairs = [(str(name), each) for name, each in results.items()]
    else:
        several = results if isinstance(results, list | tuple) else [results]
        kinds = [getattr(each, "kind", "") for each in several]
        pairs = [
            (f"{kind} {kinds[: i + 1].count(kind)}" if kinds.count(kind) > 1 else kind, each)
            for i, (kind, each) in enumerate(zip(kinds, several, strict=True))
        ]
    for _, each in pairs or [("", results)]:
        if not isinstance(each, BaseResult):
            raise not_a_result(each)
    return dict(pairs)
