"""The result of `difficulty`."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, Self

import numpy as np

from beam import mcda
from beam._core.errors import BeamError, option
from beam._core.result import Fact, Result, record
from beam._core.table import Table
from beam._core.text import listed
from beam.analysis._common.facts import data_facts
from beam.analysis._options import Common
from beam.analysis._workflow import Workflow
from beam.data._table import Prepared
from beam.mcda._pooling import Pooled, pool


def pool_prepared(data: Prepared, shared_metrics: bool) -> Pooled:
    """The prepared scores, pooled over all the metrics or over those that every dataset has."""
    scored = np.count_nonzero(~np.isnan(data.values), axis=0) > 0
    used = list(range(len(data.metric_ids)))
    if shared_metrics:
        used = np.flatnonzero(scored[scored.any(axis=1)].all(axis=0)).tolist()
    if not used:
        raise BeamError(
            f"No metric has scores on every dataset, so {option('shared_metrics', True)} leaves "
            f"nothing to pool. Leave out some datasets with {option('drop_datasets')}."
        )
    ways, ids = [data.metrics[j].card.polarity for j in used], [data.metric_ids[j] for j in used]
    pooled = pool(
        data.values[:, :, used], ways, data.scores.dataset_names, data.scores.tool_names, ids
    )
    if data.all_finished:
        return pooled
    ranks = np.stack([data.metrics[j].ranked.centred for j in used], axis=2)
    return replace(pooled, ranks=np.where(np.isnan(pooled.tensor), np.nan, ranks))


@record
class DifficultyReport(Workflow):
    """The result of `difficulty`.

    Attributes
    ----------
    discrimination : DatasetDiscriminationReport
        How far each dataset separates the tools.
    concordance : DifficultyConcordanceReport or None
        Whether the families find the same datasets hard, if families were given.
    """

    discrimination: mcda.DatasetDiscriminationReport
    concordance: mcda.DifficultyConcordanceReport | None

    kind = "difficulty"

    @property
    def _parts(self) -> list[Result]:
        return [part for part in (self.concordance, self.discrimination) if part is not None]

    def title(self) -> str:
        return self._parts[0].title()

    def _pooled_fact(self) -> list[str]:
        pooled = self.discrimination.pooled.metrics
        if pooled == self.prepared.metric_ids:
            return []
        return [Fact(f"pooled: only the metrics that every dataset has ({listed(pooled)})")]

    def summary(self) -> list[str]:
        lines = [line for part in self._parts for line in part.summary()[1:]]
        return [*data_facts(self.prepared, numbers=True), *self._pooled_fact(), *lines]

    def main_table(self) -> Table:
        return self._parts[0].main_table()

    def tables(self) -> list[Table]:
        return [table for part in self._parts for table in part.tables()]

    @classmethod
    def _restore(cls, data: Mapping[str, Any], sources: dict[Any, Any], **given: Any) -> Self:
        pooled = pool_prepared(sources[Prepared], sources[Common].shared_metrics)
        return super()._restore(data, sources | {Pooled: pooled})
