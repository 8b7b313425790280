"""A first look at a table, from which `beam paper` chooses its analyses."""

from dataclasses import dataclass, field
from typing import Annotated, Any, ClassVar

import numpy as np

from beam._core.errors import IncompleteMatrixError, option
from beam._core.options import About, checked
from beam._core.text import listed, plural
from beam.analysis import _inputs
from beam.analysis._options import ManyMetrics
from beam.cards import Registry
from beam.cards._registry import metric_positions
from beam.data._labels import NO_DATASET
from beam.data._prepare import prepare
from beam.data._scores import Scores
from beam.data._table import Prepared
from beam.stats._blocks import describe_gaps


@dataclass(frozen=True)
class Survey:
    """What `beam paper` knows of a table when it chooses the analyses."""

    data: Prepared  # with every metric
    primary: tuple[int, ...]  # the metrics that get analyses of their own
    missing: str  # the policy for gaps

    @property
    def has_datasets(self) -> bool:
        return self.data.scores.dataset_names != (NO_DATASET,)

    def policy(self, j: int) -> dict[str, str]:
        """The option `missing` for an analysis of metric j, if it has anything to act on."""
        acts = self.data.metrics[j].gaps.any() or self.data.missing_last
        return {"missing": self.missing} if acts else {}


@dataclass(frozen=True)
class Proposal:
    """An analysis that suits a table."""

    place: tuple[int, ...]  # its order in the paper
    name: str
    reason: str
    options: dict[str, Any]
    plots: dict[str, dict[str, Any]] = field(default_factory=dict)  # with their options
    trial: dict[str, Any] = field(default_factory=dict)  # options that make a trial run quick


MOST_PRIMARY = 4


class PaperOptions(ManyMetrics, frozen=True, kw_only=True):
    wide: ClassVar[str] = "metric"

    primary: Annotated[
        list[str] | None,
        About(
            f"The metrics on which to test the tools; by default all, if at most {MOST_PRIMARY}."
        ),
    ] = None
    missing: Annotated[
        str,
        About(
            "What to do about gaps.", among=("error", "available", "worst"), flags=("--on-missing",)
        ),
    ] = "error"


def _refuse_gaps(data: Prepared) -> None:
    scores, gaps = data.scores, data.gaps
    if scores.dataset_names == (NO_DATASET,):
        where = describe_gaps(~gaps[:, 0], scores.tool_names, scores.metric_ids)
    else:
        first, *others = np.flatnonzero(gaps.any(axis=(0, 1)))
        where = describe_gaps(~gaps[:, :, first], scores.tool_names, scores.dataset_names)
        where = f"for {scores.metric_ids[first]}, {where}"
        if others:
            where += f"; there are more for {listed(scores.metric_ids[j] for j in others)}"
    raise IncompleteMatrixError(
        f"The table has {plural(int(gaps.sum()), 'gap')} ({where}). beam does not drop or fill "
        "gaps unless you ask it to.\nChoose how to treat them:\n"
        f"  {option('missing', 'available')}: use every score that exists\n"
        f"  {option('missing', 'worst')}: count a gap as last place\n"
        f"  {option('metrics')}, {option('drop_tools')} or {option('drop_datasets')}: leave out "
        "what has gaps"
    )


def survey(scores: Scores, options: PaperOptions) -> Survey:
    """Select and prepare the scores, refusing gaps unless there is a policy for them."""
    options, registry = checked(options), Registry(options.cards)
    table = _inputs.gather(scores, options, registry)
    data = prepare(table, _inputs.cards_for(table, registry), options)
    if options.missing == "error" and data.gaps.any():
        _refuse_gaps(data)
    ids = table.metric_ids
    if options.primary:
        primary = metric_positions(options.primary, ids, registry)
    else:
        primary = list(range(len(ids))) if len(ids) <= MOST_PRIMARY else []
    return Survey(data, tuple(primary), options.missing)
