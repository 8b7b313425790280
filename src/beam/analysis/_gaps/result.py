"""The result of `gaps`."""

from collections.abc import Mapping
from dataclasses import field
from typing import Any, Self

import numpy as np

from beam import stats
from beam._core.codec import decode, decode_record
from beam._core.errors import option
from beam._core.result import Fact, record
from beam._core.table import Table
from beam._core.text import listed
from beam._core.types import Floats, Ints, Names
from beam.analysis._common.facts import data_facts
from beam.analysis._gaps.metric_gaps import MetricGaps
from beam.analysis._gaps.policies import (
    MEANINGS_FOR_SEVERAL,
    POLICY_HEADINGS,
    first_places,
    legend,
    policy_order,
    scored_part,
)
from beam.analysis._workflow import Workflow
from beam.data._table import Prepared
from beam.stats._blocks import Blocks
from beam.stats._posterior import PosteriorRanks

_CAUSES = {
    "finished": "Finished",
    "timeout": "Timed out",
    "memory": "Out of memory",
    "crash": "Crashed",
    "missing": "Missing",
    "not_applicable": "Not applicable",
}
_METRIC_HEADINGS = {
    "components": "Linked groups",
    "pairs_sure": "Share of pairs sure",
    "sure_first": "Sure to be first",
    "gaps_on_hard_datasets": "Gaps on hard datasets",
}


@record
class GapsReport(Workflow):
    """The result of `gaps`.

    Attributes
    ----------
    tool_names, dataset_names, metric_ids : tuple of str
        The labels.
    n_gaps : int
        The number of cells that have neither a score nor a failure that counts.
    tool_coverage, dataset_coverage, metric_coverage : ndarray
        The share of the cells of each tool, dataset and metric that are not gaps.
    by_metric : mapping of MetricGaps
        For each metric whose direction is known, what its gaps could change.
    positions : mapping of ndarray
        Each tool's position under each policy, 1 being first. With one metric, see `MetricGaps`.
        With several, these are rankings by SAW with equal weights. If a tool lacks a whole metric,
        they are under the policies of `rank`, and otherwise there is ``"mean"``. By ranks across
        datasets, there are ``"adjusted"``, ``"complete"``, ``"last"`` (gaps tie for last place)
        and ``"finished"`` (failures are gaps).
    skipped : mapping of str
        The reason for each policy that gave no ranking.
    runs : mapping of ndarray
        For each of ``"finished"``, ``"timeout"``, ``"memory"``, ``"crash"``, ``"missing"`` and
        ``"not_applicable"``, each tool's number of such runs.
    """

    tool_names: Names
    dataset_names: Names
    metric_ids: Names
    n_gaps: int
    tool_coverage: Floats
    dataset_coverage: Floats
    metric_coverage: Floats
    by_metric: Mapping[str, MetricGaps]
    positions: Mapping[str, Floats]
    skipped: Mapping[str, str]
    runs: Mapping[str, Ints] = field(default_factory=dict)

    kind = "gaps"

    @property
    def only(self) -> MetricGaps | None:
        """The part of the one metric, if there is only one."""
        return self.by_metric.get(self.metric_ids[0]) if len(self.metric_ids) == 1 else None

    def title(self) -> str:
        return self.only.title() if self.only else "Gaps"

    def summary(self) -> list[str]:
        lines = data_facts(self.prepared, numbers=True)
        if self.only:
            return lines + self.only.summary()
        if not self.n_gaps and self.prepared.all_finished:
            return [*lines, "No conclusion depends on gaps."]
        lines += first_places(self.positions, self.tool_names)
        lines += legend(self.positions, MEANINGS_FOR_SEVERAL)
        lines += [f"No ranking under {policy}. {why}" for policy, why in self.skipped.items()]
        if self.by_metric:
            lines.append(Fact(f"For the details of one metric, choose it with {option('metric')}."))
        return lines

    def main_table(self) -> Table:
        if self.only:
            return self.only.main_table()
        columns = {"tool": self.tool_names, "coverage": self.tool_coverage, **self.positions}
        title = "Tools"
        if self.positions:
            title += ", and their positions over all metrics under each policy"
        return Table(title, columns, POLICY_HEADINGS).take(
            policy_order(self.positions, self.tool_names)
        )

    def _metric_table(self) -> Table:
        def facts(part: MetricGaps | None) -> list[Any]:
            if part is None:
                return [None, None, "", ""]
            ahead, k = part.bounds.always_better.sum(axis=1), len(self.tool_names)
            first = self.tool_names[ahead.argmax()] if ahead.max() == k - 1 else ""
            return [
                len(part.components),
                ahead.sum() / (k * (k - 1) / 2),
                first,
                listed(part.flagged(True), 3),
            ]

        rows = [facts(self.by_metric.get(metric)) for metric in self.metric_ids]
        columns = {"metric": self.metric_ids, "coverage": self.metric_coverage}
        title = "Metrics (sure: whatever the missing scores are)"
        found = dict(zip(_METRIC_HEADINGS, zip(*rows, strict=True), strict=True))
        return Table(title, columns | found, _METRIC_HEADINGS)

    def runs_table(self) -> Table:
        """The runs of each tool by how they ended, the tool with the fewest finished first."""
        causes = {name: n for name, n in self.runs.items() if name == "finished" or n.any()}
        order = sorted(
            range(len(self.tool_names)), key=lambda i: (causes["finished"][i], self.tool_names[i])
        )
        return Table("Runs by tool and cause", {"tool": self.tool_names, **causes}, _CAUSES).take(
            order
        )

    def tables(self) -> list[Table]:
        tables = self.only.tables() if self.only else [self.main_table(), self._metric_table()]
        has_causes = self.prepared.lists_runs
        if has_causes and any(n.any() for name, n in self.runs.items() if name != "finished"):
            tables.insert(1, self.runs_table())
        columns = {"dataset": self.dataset_names, "coverage": self.dataset_coverage}
        if self.only:
            columns["difficulty"] = self.only.difficulty
        rows = [
            b
            for b in np.argsort(self.dataset_coverage, kind="stable")
            if self.dataset_coverage[b] < 1
        ]
        return [*tables, Table("Datasets with gaps", columns).take(rows)] if rows else tables

    @classmethod
    def _restore(cls, data: Mapping[str, Any], sources: dict[Any, Any], **given: Any) -> Self:
        parts = {}
        for metric, part in data["by_metric"].items():
            blocks = sources[Prepared].metrics[data["metric_ids"].index(metric)].bounded
            scored = {Blocks: scored_part(blocks)}
            parts[metric] = decode_record(
                part,
                MetricGaps,
                {Blocks: blocks},
                bounds=decode(part["bounds"], stats.RankBounds, scored),
                posterior=decode(part.get("posterior"), PosteriorRanks | None, scored),
            )
        return super()._restore(data, sources, by_metric=parts)
