"""The base of the results of analyses."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, Self

from beam._core import checks
from beam._core.codec import decode_record, jsonable
from beam._core.document import Document, store_document
from beam._core.errors import Remark, as_note
from beam._core.nouns import reworded_document, rewording
from beam._core.result import BaseResult, Results, named, record, source
from beam._core.types import Ints, Names
from beam._core.version import RESULT_VERSION
from beam.data._items import CLUSTER, DATASET
from beam.data._options import Preparation
from beam.data._scores import Scores
from beam.data._stored import RunStore
from beam.data._table import Prepared
from beam.stats._intervals import Stability


class Resampling(NamedTuple):
    """A bootstrap of the summary by which a result orders the tools."""

    stability: Stability
    tool_names: Names
    order: Sequence[int] | Ints
    quantity: str  # the summary, in words
    units: str  # what was resampled
    n_resamples: int


@record
class Workflow(BaseResult):
    """The result of an analysis, which knows the data and the options that it came from.

    Attributes
    ----------
    manifest : dict
        The hash of the input, every option, the metric cards, the seed and the versions.
    warnings : tuple of Note
        The caveats, including those of the reader.
    """

    _: KW_ONLY
    prepared: Prepared = source()
    if TYPE_CHECKING:  # Each analysis has its own struct.
        options: Any = source()
    else:
        options: Preparation = source()
    # The runner fills these in.
    manifest: dict[str, Any] = field(default_factory=dict)
    warnings: tuple[str, ...] = ()
    remarks: tuple[Remark, ...] = ()
    input_files: tuple[Path, ...] = source(default=())  # which no output may overwrite

    @property
    def scores(self) -> Scores:
        """The scores that were analysed, before their preparation."""
        return self.prepared.scores

    def notes_with(self, code: str) -> bool:
        """Whether a warning or a remark has this code."""
        return any(x.code == code for x in (*map(as_note, self.warnings), *self.remarks))  # type: ignore[attr-defined]

    def remarked(self) -> Sequence[Remark]:
        return self.remarks

    @property
    def unit_word(self) -> str:
        return "item" if self.is_over_items else "dataset"

    @property
    def is_over_items(self) -> bool:
        """Whether items stand in the place of the datasets."""
        return self.scores._origin.items == "across"

    def document(self) -> Document:
        document = super().document()
        if not self.is_over_items:
            return document
        return reworded_document(document, rewording(self))

    def resampling(self) -> Resampling | None:
        """The bootstrap of the result's own summary, if it orders the tools by one."""
        return None

    @property
    def withholds_winner(self) -> bool:
        """Whether the result declines to name the tool that `standings` puts first."""
        return False

    def standings(self) -> Mapping[str, float]:
        """Each tool's position, 1 being first, if the analysis puts the tools in an order."""
        return {}

    def to_dict(self, scores: bool = True) -> dict[str, Any]:
        """Convert the result to strict JSON data, which `read_result` can read again.

        Parameters
        ----------
        scores : bool, default True
            Whether to include the runs and scores that were analysed. Without them, the stored
            result gives its printout, tables and methods text, but no figure or R script.

        Returns
        -------
        dict
            Plain data, in which NaN is ``None`` and the infinities are ``"Inf"`` and ``"-Inf"``.
        """
        return store_results(self, scores)

    def _used_annotations(self) -> tuple[Collection[str], Collection[str]]:
        """The columns that describe the tools, and the datasets, on which the result depends."""
        names = ("by", "dataset_weights", "dataset_groups", "feature")
        given, columns = (
            (getattr(self.options, x, None) for x in names),
            [*self.scores._dataset_info],
        )
        found = (checks.find(name, columns) for name in given if isinstance(name, str))
        of_items = (DATASET, CLUSTER) if self.scores._origin.items else ()
        return (), [*of_items, *(columns[j] for j in found if j is not None)]

    def _all_scores(self) -> list[Scores]:
        """The scores of the result, and of any results within it."""
        return [self.scores]

    def _stored(self, store: RunStore | None) -> dict[str, Any]:
        """The stored form, with scores that refer to a store of runs, or else with its document."""
        data = BaseResult.to_dict(self)
        if self.prepared.failures_first:  # It was computed under the rule of format version 1.
            data["failures_first"] = True
        if store:
            return data | {"scores": store.store(self.scores, *self._used_annotations())}
        return data | {
            "document": store_document(self.document()),
            "main_table": jsonable(self.main_table()),
        }

    @classmethod
    def _restore(cls, data: Mapping[str, Any], sources: dict[Any, Any], **given: Any) -> Self:
        """The result from its stored fields.

        `sources` holds the `Prepared` data and the options. A result whose parts have `source`
        fields of other types overrides this, to add a value for each of these types.
        """
        return decode_record(data, cls, sources, input_files=(), **given)


def runs_of(results: Iterable[BaseResult]) -> RunStore:
    return RunStore(x for each in results if isinstance(each, Workflow) for x in each._all_scores())


def store_results(results: Results, scores: bool = True) -> dict[str, Any]:
    """One result, or a project of several, as strict JSON data."""
    by_name = named(results)
    store = runs_of(by_name.values()) if scores else None
    stored = {
        name: each._stored(store) if isinstance(each, Workflow) else each.to_dict()
        for name, each in by_name.items()
    }
    data = {"format_version": RESULT_VERSION, "kind": "project", "results": stored}
    if isinstance(results, BaseResult):
        (data,) = stored.values()
    return data | {"run_tables": jsonable(tables)} if store and (tables := store.tables()) else data
