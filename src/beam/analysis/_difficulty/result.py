"""The result of `difficulty`."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, Self

import numpy as np

from beam import mcda
from beam._core.errors import BeamError, option
from beam._core.result import BaseResult, describe, record
from beam._core.table import Table
from beam._core.text import aside, listed
from beam.data._options import Preparation
from beam.data._scaling import on_unequal_scales
from beam.data._table import Prepared
from beam.data._wording import data_facts, data_sentences
from beam.data._workflow import Workflow
from beam.mcda import _sentences as mcda_text
from beam.mcda._datasets import Pooled, pool
from beam.r._checks import concordance_values, discrimination_values, kept_for_ranks, r_check
from beam.r._source import Check, Items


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
    def _parts(self) -> list[BaseResult]:
        return [part for part in (self.concordance, self.discrimination) if part is not None]

    def title(self) -> str:
        return self._parts[0].title()

    def facts(self) -> list[str]:
        lines, pooled = data_facts(self.prepared, numbers=True), self.discrimination.pooled.metrics
        if pooled != self.prepared.metric_ids:
            lines.append(f"pooled: only the metrics that every dataset has ({listed(pooled)})")
        return [*lines, self.concordance.families_text()] if self.concordance else lines

    def findings(self) -> list[str]:
        pooled = (x for x in self.prepared.metrics if x.id in self.discrimination.pooled.metrics)
        unlike = [x for x in pooled if x.units_decide and on_unequal_scales(x.values)]
        if not unlike:
            return [line for part in self._parts for line in part.findings()]
        way = option("scale", "log" if all(x.is_positive for x in unlike) else None)
        return [
            *(self.concordance.findings()[:1] if self.concordance else ()),
            f"No dataset is singled out, because their units of {listed(x.id for x in unlike)} "
            "differ so widely that they decide the spread."
            + aside(f"Use {way}, or other metrics."),
        ]

    def figures(self) -> list[str]:
        return [
            *(name for part in self._parts for name in part.figures()),
            *self.prepared.gap_figures,
        ]

    def main_table(self) -> Table:
        return self._parts[0].main_table()

    def tables(self) -> list[Table]:
        return [table for part in self._parts for table in part.tables()]

    @classmethod
    def _restore(cls, data: Mapping[str, Any], sources: dict[Any, Any], **given: Any) -> Self:
        pooled = pool_prepared(sources[Prepared], sources[Preparation].shared_metrics)
        return super()._restore(data, sources | {Pooled: pooled})


@r_check.register
def _(result: DifficultyReport) -> Check:
    data, pooled = result.prepared, result.discrimination.pooled
    positions = np.array([data.metric_ids.index(metric) for metric in pooled.metrics])
    rated = [] if pooled.ranks is None else positions[list(pooled.used)].tolist()
    values = {
        "pooled": positions + 1,
        "from_outcomes": pooled.ranks is not None,
        "rated": [j + 1 for j in rated],
        "kept": Items(kept_for_ranks(data.metrics[j]) for j in rated),
        "discrimination": discrimination_values(result.discrimination),
        "concordance": result.concordance and concordance_values(result.concordance),
    }
    return Check("check_difficulty", values)


@describe.register
def _(result: DifficultyReport) -> list[str]:
    lines, pooled = data_sentences(result, numbers=True), result.discrimination.pooled
    if others := [name for name in result.prepared.metric_ids if name not in pooled.metrics]:
        lines.append(f"We left out {listed(others)}, which some datasets lacked.")
    lines += mcda_text.pooling(pooled) + mcda_text.discrimination(result.discrimination)
    return lines + (mcda_text.concordance(result.concordance) if result.concordance else [])
