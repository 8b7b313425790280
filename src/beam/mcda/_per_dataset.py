"""Ranking the tools within each dataset, and combining their composite scores afterwards."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from beam._core.arrays import mean_present
from beam._core.errors import BeamError, collecting
from beam._core.notes import as_note
from beam._core.parallel import batches
from beam._core.result import record
from beam._core.types import Floats, Ints, Names
from beam.mcda._aggregate import Scorer
from beam.mcda._missing import refuse_unscored
from beam.mcda._pipeline import levelled
from beam.mcda._plan import AGGREGATIONS, Plan
from beam.mcda._reduce import summarise_weighted
from beam.mcda._reduction import Reduction
from beam.mcda._run import Result, evaluate
from beam.stats._ties import competition_ranks
from beam.stats._weighted import weighted_means


@record
class Combined(Result):
    """A ranking that combines one ranking per dataset. Its arrays are means over the datasets."""

    rule: str
    mean_parts: Floats
    mean_contributions: Floats

    @property
    def parts(self) -> Floats:
        return self.mean_parts

    @property
    def contributions(self) -> Floats:
        return self.mean_contributions

    def title(self) -> str:
        return f"{super().title()}, within each dataset"


class _Sheet(NamedTuple):
    """The ranking on one dataset, with the indices of what it covers."""

    dataset: int
    tools: Ints
    metrics: Ints
    parts: Ints
    ranking: Result


@dataclass(frozen=True, eq=False)
class PerDataset:
    """On each dataset, the tools that have any score are ranked on the metrics that have any."""

    plan: Plan
    tensor: Floats
    datasets: Names
    rule: str
    weights: Floats  # of the datasets, with a mean of 1

    def _sheet(self, b: int) -> _Sheet | None:
        plan, present = self.plan, ~np.isnan(self.tensor[:, b])
        metrics = np.flatnonzero(present.any(axis=0))
        parts = np.unique(plan.part_of_metric[metrics])
        if not len(parts) or (
            plan.given_weights is not None and not plan.given_weights[parts].any()
        ):
            return None
        tools = np.flatnonzero(present.any(axis=1))
        try:
            own = plan if len(metrics) == len(plan.criteria) else plan.take(metrics)
            own = replace(own, tools=tuple(plan.tools[i] for i in tools))
            ranking = evaluate(own, self.tensor[:, b][np.ix_(tools, metrics)])
        except BeamError as error:
            raise type(error)(f"On the dataset {self.datasets[b]}: {error}") from None
        return _Sheet(b, tools, metrics, parts, ranking)

    @cached_property
    def sheets(self) -> list[_Sheet]:
        steps = batches(len(self.datasets), 1, "Ranking within each dataset")
        return [sheet for step in steps if (sheet := self._sheet(step.start))]

    @property
    def rankings(self) -> list[Result]:
        return [sheet.ranking for sheet in self.sheets]

    def _stacked(self, values: list[Floats]) -> Floats:
        """An array that is tool by dataset by anything, from one for each sheet."""
        out = np.full((*self.tensor.shape[:2], *values[0].shape[1:]), np.nan)
        for sheet, own in zip(self.sheets, values, strict=True):
            out[sheet.tools, sheet.dataset] = own
        return out

    @cached_property
    def composites(self) -> Floats:
        """Tool by dataset, with NaN where a tool has no score."""
        return self._stacked([ranking.composite for ranking in self.rankings])

    def _filled(self, stack: Floats, lowest: float) -> Floats:
        """The stack, with the policy applied to each tool that is absent from a dataset."""
        if self.plan.missing not in ("worst", "impute"):
            return stack
        means = mean_present(stack, axis=0)
        filling = means if self.plan.missing == "impute" else lowest + 0 * means
        return np.where(np.isnan(stack), filling, stack)

    def reduction(self, composites: Floats) -> Reduction:
        """The step from composites, which are tool by dataset, to one number per tool."""
        lowest = -2.0 if self.rule == "rank" else AGGREGATIONS[self.plan.method].lowest
        table = self._filled(composites, lowest)
        if self.rule == "rank":  # Composites that differ only by rounding must tie.
            table = np.round(table + 3.18e-13, 12)
        weights = None if (self.weights == 1).all() else self.weights
        labels = self.plan.tools, self.datasets, ("the composite score",)
        return Reduction(table[:, :, None], (self.rule,), (True,), *labels, weights)

    def _as_composite(self, summaries: Floats) -> Floats:
        k = len(self.plan.tools)
        return (k - summaries) / max(k - 1, 1) if self.rule == "rank" else summaries

    def _combined(self, composites: Floats, without: int | None = None) -> Floats:
        combined = self._as_composite(self.reduction(composites).matrix(without)[:, 0])
        refuse_unscored(np.isnan(combined), self.plan.tools, "no score at all")
        return combined

    def _mean(self, values: list[Floats], by_part: bool = False, unused: float = np.nan) -> Floats:
        """The mean over the datasets of arrays that are tool by metric, or tool by part."""
        k, n, m = self.tensor.shape
        stack = np.full((k, n, len(self.plan.part_names) if by_part else m), np.nan)
        for sheet, own in zip(self.sheets, values, strict=True):
            stack[sheet.tools, sheet.dataset] = unused
            stack[
                sheet.tools[:, None], sheet.dataset, sheet.parts if by_part else sheet.metrics
            ] = own
        rows = self._filled(stack, 0.0).transpose(0, 2, 1).reshape(-1, n)
        return weighted_means(rows, self.weights[None]).reshape(k, -1)

    def _metric_weights(self) -> Floats:
        plan, m = self.plan, self.tensor.shape[2]
        if plan.weighting in ("equal", "given", "ahp"):
            return plan.metric_weights(
                plan.weights(np.empty((0, len(plan.part_names)))), np.ones(m, bool)
            )
        total = np.zeros(m)
        for sheet in self.sheets:
            total[sheet.metrics] += self.weights[sheet.dataset] * sheet.ranking.weights
        return total / total.sum()

    @cached_property
    def result(self) -> Combined:
        plan, rankings = self.plan, self.rankings
        if not rankings:
            raise BeamError("No dataset has a score for a metric whose weight is above 0.")
        with collecting() as notes:
            composite = self._combined(self.composites)
        others = (note for each in rankings for note in each.warnings)
        notes += dict.fromkeys(note for note in others if as_note(note).code != "metric_gaps")
        normalized = self._mean([each.normalized for each in rankings])
        contributions = self._mean([each.contributions for each in rankings], unused=0.0)
        return Combined(
            normalized,
            self._metric_weights(),
            composite,
            plan.break_ties(competition_ranks(composite)),
            plan.weighting,
            plan.method,
            tuple(notes),
            plan.tools,
            plan.metrics,
            plan.missing,
            plan.consistency_ratio,
            None,
            rule=self.rule,
            mean_parts=self._mean([each.parts for each in rankings], by_part=True),
            mean_contributions=np.nan_to_num(contributions),
            plan=plan,
            matrix=np.where(np.isnan(self.tensor).all(axis=1), np.nan, normalized),
        )

    def under(self, plan: Plan, metrics: Ints | slice = slice(None)) -> Result:
        return replace(self, plan=plan, tensor=self.tensor[:, :, metrics]).result

    def ranks_without(self, dataset: int) -> Ints:
        return self.plan.break_ties(competition_ranks(self._combined(self.composites, dataset)))

    def resampled(self, weights: Floats) -> Floats:
        return self._as_composite(self.reduction(self.composites).matrices(weights)[:, :, 0])

    def scorer(self) -> Scorer:
        scorers = [each.plan.scorer(each.parts) for each in self.rankings]

        def score(weights: Floats) -> Floats:
            shares = (weights[sheet.parts] for sheet in self.sheets)
            stack = self._stacked(
                [own(w / w.sum(axis=0)) for own, w in zip(scorers, shares, strict=True)]
            )
            if self.rule == "rank":
                with collecting():
                    return np.column_stack(
                        [self._combined(table) for table in stack.transpose(2, 0, 1)]
                    )
            stack = self._filled(stack, AGGREGATIONS[self.plan.method].lowest)
            rows = stack.transpose(0, 2, 1).reshape(-1, len(self.datasets))
            return summarise_weighted(rows, self.rule, self.weights[None]).reshape(len(stack), -1)

        return score

    def levelled(self, part: int) -> Floats:
        composites = [
            levelled(sheet.ranking, sheet.parts.tolist().index(part))
            if part in sheet.parts
            else sheet.ranking.composite
            for sheet in self.sheets
        ]
        return self._combined(self._stacked(composites))
