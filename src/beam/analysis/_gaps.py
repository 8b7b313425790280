"""`gaps`: where the gaps are, and whether they could change the answer."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from beam._core.arrays import Floats, Names
from beam._core.errors import BeamError, announce, collecting, option, warn
from beam._core.result import Table, record
from beam._core.text import listed
from beam.analysis._inputs import (
    card_for,
    check_range,
    doubting,
    gather,
    metric_blocks,
    with_direction,
)
from beam.analysis._manifest import Workflow, make_manifest
from beam.analysis._metric_gaps import MetricGaps, analyse_metric
from beam.analysis._policies import (
    MEANINGS_FOR_SEVERAL,
    first_places,
    for_several_metrics,
    legend,
    policy_order,
)
from beam.cards import Registry
from beam.stats._blocks import read_blocks


@record
class GapsReport(Workflow):
    """The result of `gaps`.

    Attributes:
        n_gaps: The number of cells without a score.
        tool_coverage: The share of each tool's cells that have a score.
        dataset_coverage: The same for each dataset.
        metric_coverage: The same for each metric.
        by_metric: For each metric whose direction is known, what its gaps could change.
        positions: Each tool's position under each policy, 1 being first. With one metric, see
            `MetricGaps`. With several, these are rankings by SAW with equal weights: under the
            policies of `rank` if a tool lacks a whole metric, else ``"mean"``; and, by ranks across
            datasets, ``"adjusted"``, ``"complete"`` and ``"last"`` (gaps tie for last place).
        skipped: The reason for each policy that gave no ranking.
        manifest: The input's hash, every option, the cards and the versions.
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
    manifest: dict[str, Any]
    warnings: tuple[str, ...]

    _kind = "gaps"

    @property
    def _only(self) -> MetricGaps | None:
        return self.by_metric.get(self.metric_ids[0]) if len(self.metric_ids) == 1 else None

    def _title(self) -> str:
        return self._only._title() if self._only else "Gaps"

    def _summary(self) -> list[str]:
        lines = [self._data_line(self._scores._size_text())]
        if self._only:
            return lines + self._only._summary()
        if not self.n_gaps:
            return [*lines, "No conclusion depends on gaps."]
        lines += first_places(self.positions, self.tool_names)
        lines += legend(self.positions, MEANINGS_FOR_SEVERAL)
        lines += [f"No ranking under {policy}. {why}" for policy, why in self.skipped.items()]
        return lines + [f"Choose a metric with {option('metric')} for its details."] * bool(
            self.by_metric
        )

    def _tidy(self) -> Table:
        if self._only:
            return self._only._tidy()
        columns = {"tool": self.tool_names, "coverage": self.tool_coverage, **self.positions}
        title = "Tools" + ", and their positions over all metrics under each policy" * bool(
            self.positions
        )
        return Table(title, columns).take(policy_order(self.positions, self.tool_names))

    def _metric_table(self) -> Table:
        def facts(part: MetricGaps | None) -> list[Any]:
            if part is None:
                return [None, None, "", ""]
            ahead, k = part.bounds.always_better.sum(axis=1), len(self.tool_names)
            first = self.tool_names[ahead.argmax()] * bool(ahead.max() == k - 1)
            return [
                len(part.components),
                ahead.sum() / (k * (k - 1) / 2),
                first,
                listed(part._flagged(True), 3),
            ]

        names = "components", "pairs_sure", "sure_first", "gaps_on_hard_datasets"
        rows = [facts(self.by_metric.get(metric)) for metric in self.metric_ids]
        columns = {"metric": self.metric_ids, "coverage": self.metric_coverage}
        title = "Metrics (sure: whatever the missing scores are)"
        return Table(title, columns | dict(zip(names, zip(*rows, strict=True), strict=True)))

    def _tables(self) -> list[Table]:
        tables = self._only._tables() if self._only else [self._tidy(), self._metric_table()]
        columns = {"dataset": self.dataset_names, "coverage": self.dataset_coverage}
        if self._only:
            columns["difficulty"] = self._only.difficulty
        rows = [
            b
            for b in np.argsort(self.dataset_coverage, kind="stable")
            if self.dataset_coverage[b] < 1
        ]
        return tables + [Table("Datasets with gaps", columns).take(rows)] * bool(rows)


def gaps(
    scores: Any,
    metric: str | None = None,
    *,
    higher_is_better: bool | None = None,
    metrics: Any = None,
    polarity: Any = None,
    drop_tools: Any = None,
    drop_datasets: Any = None,
    cards: Any = None,
) -> GapsReport:
    """Show where the gaps are, whether they look random, and what they could change.

    Args:
        scores: A `Scores`, a path, a data frame, or an array that is tool by dataset or tool by
            dataset by metric.
        metric: One metric to look at. For a wide table, its name.
        higher_is_better: The direction, for a metric without a card or to override it.
        metrics: Several metrics to look at; by default all.
        polarity: Directions by metric, in place of `higher_is_better`.
        drop_tools: Tools to leave out.
        drop_datasets: Datasets to leave out.
        cards: The user's own cards; see `beam.cards.Registry`.

    Examples:
        >>> report = gaps([[0.90, None], [0.95, 0.50]], "accuracy")
        >>> report.positions["mean"].tolist(), report.positions["available"].tolist()
        ([1.0, 2.0], [2.0, 1.0])
    """
    if metric is not None and metrics is not None:
        raise BeamError(f"Give {option('metric')} or {option('metrics')}, not both.")
    registry, found, parts, unknown = Registry(cards), [], {}, []
    with collecting() as notes:
        table = gather(
            scores,
            "dataset",
            registry,
            metrics=metrics if metric is None else [metric],
            polarity=polarity,
            drop_tools=drop_tools,
            drop_datasets=drop_datasets,
        )
    with collecting(notes), doubting(table):
        table = with_direction(table, higher_is_better)
        present = ~np.isnan(table.values)
        for j, name in enumerate(table.metric_ids):
            if (card := card_for(table, name, registry)) is None:
                unknown.append(name)
                continue
            check_range(table, j, card)
            found.append(card)
            if present[:, :, j].any():
                parts[name] = analyse_metric(read_blocks(metric_blocks(table, j, card)), card)
        if unknown:
            warn([f"{registry._unknown(unknown)} Until then only the coverage is reported."])
        if len(table.metric_ids) == 1:
            positions, skipped = next(((p.positions, p.skipped) for p in parts.values()), ({}, {}))
        else:
            positions, skipped = ({}, {}) if unknown else for_several_metrics(table, found)

    options = {
        "metrics": table.metric_ids,
        "polarity": table.polarity,
    }
    return announce(
        GapsReport(
            table.tool_names,
            table.dataset_names,
            table.metric_ids,
            int((~present).sum()),
            present.mean(axis=(1, 2)),
            present.mean(axis=(0, 2)),
            present.mean(axis=(0, 1)),
            parts,
            positions,
            skipped,
            make_manifest("gaps", table, found, options),
            tuple(notes),
            _scores=table,
            _cards=tuple(found),
            _files=tuple(registry._files),
        )
    )
