"""The tables of a ranking."""

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any

import numpy as np

from beam._core.headings import verbatim
from beam._core.table import Table
from beam._core.types import Floats

if TYPE_CHECKING:
    from beam.analysis._rank.result import RunResult

_RESERVED = (
    *("rank", "tool", "composite", "lower", "upper", "best_rank", "worst_rank", "coverage"),
    *("pareto", "first_in_smaa", "without_a_metric", "without_a_group", "without_a_dataset"),
    "other_methods",
)
_HEADINGS = {"pareto": "Pareto front"}


def _own_columns(names: Iterable[str], values: Floats, noun: str) -> dict[str, Floats]:
    """Columns that the user named. A name that beam uses itself gets a suffix."""
    keys = [f"{name} ({noun})" if name in _RESERVED else name for name in names]
    return dict(zip(keys, values.T, strict=True))


def ranking(result: "RunResult", extra: Mapping[str, Any] | None = None) -> Table:
    """The composites, with their intervals and the scores of the groups if there are any."""
    run, ends = result.result, result.intervals
    columns: dict[str, Any] = {
        "rank": run.ranks,
        "tool": run.tool_names,
        "composite": run.composite,
    }
    if ends:
        names = ("lower", "upper", "best_rank", "worst_rank")
        columns |= {name: getattr(ends, name) for name in names}
    groups = _own_columns(run.part_names, run.parts, "group") if run.groups else {}
    columns |= groups | dict(extra or {})
    title = "Ranking (a higher composite is better)"
    return Table(title, columns, _HEADINGS | verbatim(groups)).take(run.order)


def printed_ranking(result: "RunResult") -> Table:
    """The ranking with each tool's coverage, its place on the Pareto front and its sensitivity."""
    extra: dict[str, Any] = {}
    if (coverage := result.coverage.mean(axis=1) / len(result.scores.dataset_names)).min() < 1:
        extra["coverage"] = coverage
    if result.pareto is not None and len(result.result.part_names) > 1:
        extra["pareto"] = np.isin(result.tool_names, result.pareto)
    table = ranking(result, extra)
    if not result.sensitivity:
        return table
    changes = result.sensitivity.main_table()
    return Table(
        table.title, {**table.columns, **changes.columns}, {**table.headings, **changes.headings}
    )


def weights(result: "RunResult") -> list[Table]:
    """The table of the metrics and, if there are groups, that of the groups."""
    run = result.result
    columns = dict(run.metric_table().columns)
    columns["polarity"] = [
        result.prepared.metrics[j].card.polarity for j in range(len(run.metric_ids))
    ]
    if len(result.scores.dataset_names) > 1 and not result.per_dataset:
        columns = {"metric": run.metric_ids, "across_datasets": result.reduction.rules} | columns
    influence = result.sensitivity.influence if result.sensitivity else None
    moved = {} if influence is None else {"influence": influence}
    if not run.groups:
        return [Table("Metrics", columns | moved)]
    sizes = list(map(len, run.groups.values()))
    groups = {"group": run.part_names, "n_metrics": sizes, "weight": run.part_weights}
    return [Table("Groups of metrics", groups | moved), Table("Metrics", columns)]


def _by_tool(result: "RunResult", title: str, own: dict[str, Floats]) -> Table:
    return Table(title, {"tool": result.tool_names, **own}, verbatim(own)).take(result.result.order)


def details(result: "RunResult") -> list[Table]:
    """The numbers behind the ranking, for which the report has room."""
    matrix = _own_columns(result.metric_ids, result.matrix, "metric")
    if result.dataset_composites is None:
        return [_by_tool(result, "Summaries over the datasets", matrix)]
    frame = result.dataset_composites
    composites = _own_columns(frame.columns, frame.to_numpy(), "dataset")
    return [
        _by_tool(result, "Composite score on each dataset", composites),
        _by_tool(result, "Mean normalized scores over the datasets", matrix),
    ]
