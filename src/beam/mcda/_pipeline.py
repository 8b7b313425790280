"""Rankings that can be repeated under changes: of summaries, or within each dataset."""

from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, TypeAlias

import numpy as np

from beam._core.arrays import mean_present
from beam._core.errors import BeamError, as_note, collecting
from beam._core.parallel import batches
from beam._core.result import record
from beam._core.types import Floats, Ints, Names
from beam.mcda._aggregate import Scorer, count_objects
from beam.mcda._normalize import refuse_unscored
from beam.mcda._recipe import AGGREGATIONS, Recipe
from beam.mcda._reduce import summarise_weighted
from beam.mcda._reduction import Reduction
from beam.mcda._run import Result, evaluate
from beam.stats._summaries import weighted_means
from beam.stats._ties import competition_ranks


def cells_per_draw(ranking: Result) -> int:
    """The number of values that scoring one weight vector takes."""
    parts, recipe = ranking.parts, ranking.recipe
    objects = count_objects(parts, **recipe.options) if recipe.method == "comet" else 0
    return max(objects, *parts.shape)


def levelled(ranking: Result, part: int) -> Floats:
    parts = ranking.parts.copy()
    parts[~np.isnan(parts[:, part]), part] = mean_present(parts, axis=0)[part]
    return ranking.recipe.scorer(parts)(ranking.part_weights[:, None])[:, 0]


@dataclass(frozen=True, eq=False)
class Summarised:
    """The metrics are summarised over the datasets, and the tools are ranked once."""

    recipe: Recipe
    matrix: Floats
    reduction: Reduction | None = None

    @cached_property
    def result(self) -> Result:
        return evaluate(self.recipe, self.matrix)

    @property
    def datasets(self) -> Names:
        return self.reduction.datasets if self.reduction else ()

    @property
    def rankings(self) -> list[Result]:
        """The tool-by-metric rankings that make up the result."""
        return [self.result]

    def under(self, recipe: Recipe, metrics: Ints | slice = slice(None)) -> Result:
        """The result of another recipe, which is for these metrics."""
        return evaluate(recipe, self.matrix[:, metrics])

    def ranks_without(self, dataset: int) -> Ints:
        assert self.reduction
        return evaluate(self.recipe, self.reduction.matrix(without=dataset)).ranks

    def _composites(self, matrix: Floats) -> Floats:
        """The composites of the tools that the policy can score."""
        # Failures only break ties between ranks, which are not wanted here.
        recipe, out = replace(self.recipe, failed=None), np.full(len(matrix), np.nan)
        scored = ~np.isnan(matrix)
        if recipe.missing == "error":
            rows = scored.all(axis=1)
        elif recipe.missing == "available" and recipe.completing_step() is None:
            rows = scored @ self.result.weights > 0
        else:
            rows = scored.all(axis=1) | (recipe.missing != "available")
        if not rows.all():
            recipe = replace(recipe, tools=tuple(np.array(recipe.tools, object)[rows]))
        with suppress(BeamError):  # A median may fall on a score that a log scale cannot take.
            out[rows] = evaluate(recipe, matrix[rows]).composite if rows.any() else np.nan
        return out

    def resampled(self, weights: Floats) -> Floats:
        """The composites under each row of dataset weights; NaN for a tool that has none there."""
        assert self.reduction
        return np.array([self._composites(matrix) for matrix in self.reduction.matrices(weights)])

    def scorer(self) -> Scorer:
        """The composites as a function of the weights of the parts."""
        return self.recipe.scorer(self.result.parts)

    def levelled(self, part: int) -> Floats:
        """The composites if every tool had the mean score of this part."""
        return levelled(self.result, part)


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

    recipe: Recipe
    tensor: Floats
    datasets: Names
    rule: str
    weights: Floats  # of the datasets, with a mean of 1

    def _sheet(self, b: int) -> _Sheet | None:
        recipe, present = self.recipe, ~np.isnan(self.tensor[:, b])
        metrics = np.flatnonzero(present.any(axis=0))
        parts = np.unique(recipe.part_of_metric[metrics])
        if not len(parts) or (
            recipe.given_weights is not None and not recipe.given_weights[parts].any()
        ):
            return None
        tools = np.flatnonzero(present.any(axis=1))
        try:
            own = recipe if len(metrics) == len(recipe.criteria) else recipe.take(metrics)
            own = replace(own, tools=tuple(recipe.tools[i] for i in tools))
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
        if self.recipe.missing not in ("worst", "impute"):
            return stack
        means = mean_present(stack, axis=0)
        filling = means if self.recipe.missing == "impute" else lowest + 0 * means
        return np.where(np.isnan(stack), filling, stack)

    def reduction(self, composites: Floats) -> Reduction:
        """The step from composites, which are tool by dataset, to one number per tool."""
        lowest = -2.0 if self.rule == "rank" else AGGREGATIONS[self.recipe.method].lowest
        table = self._filled(composites, lowest)
        if self.rule == "rank":  # Composites that differ only by rounding must tie.
            table = np.round(table + 3.18e-13, 12)
        weights = None if (self.weights == 1).all() else self.weights
        labels = self.recipe.tools, self.datasets, ("the composite score",)
        return Reduction(table[:, :, None], (self.rule,), (True,), *labels, weights)

    def _as_composite(self, summaries: Floats) -> Floats:
        k = len(self.recipe.tools)
        return (k - summaries) / max(k - 1, 1) if self.rule == "rank" else summaries

    def _combined(self, composites: Floats, without: int | None = None) -> Floats:
        combined = self._as_composite(self.reduction(composites).matrix(without)[:, 0])
        refuse_unscored(np.isnan(combined), self.recipe.tools, "no score at all")
        return combined

    def _mean(self, values: list[Floats], by_part: bool = False, unused: float = np.nan) -> Floats:
        """The mean over the datasets of arrays that are tool by metric, or tool by part."""
        k, n, m = self.tensor.shape
        stack = np.full((k, n, len(self.recipe.part_names) if by_part else m), np.nan)
        for sheet, own in zip(self.sheets, values, strict=True):
            stack[sheet.tools, sheet.dataset] = unused
            stack[
                sheet.tools[:, None], sheet.dataset, sheet.parts if by_part else sheet.metrics
            ] = own
        rows = self._filled(stack, 0.0).transpose(0, 2, 1).reshape(-1, n)
        return weighted_means(rows, self.weights[None]).reshape(k, -1)

    def _metric_weights(self) -> Floats:
        recipe, m = self.recipe, self.tensor.shape[2]
        if recipe.weighting in ("equal", "given", "ahp"):
            return recipe.metric_weights(
                recipe.weights(np.empty((0, len(recipe.part_names)))), np.ones(m, bool)
            )
        total = np.zeros(m)
        for sheet in self.sheets:
            total[sheet.metrics] += self.weights[sheet.dataset] * sheet.ranking.weights
        return total / total.sum()

    @cached_property
    def result(self) -> Combined:
        recipe, rankings = self.recipe, self.rankings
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
            recipe.break_ties(competition_ranks(composite)),
            recipe.weighting,
            recipe.method,
            tuple(notes),
            recipe.tools,
            recipe.metrics,
            recipe.missing,
            recipe.consistency_ratio,
            None,
            rule=self.rule,
            mean_parts=self._mean([each.parts for each in rankings], by_part=True),
            mean_contributions=np.nan_to_num(contributions),
            recipe=recipe,
            matrix=np.where(np.isnan(self.tensor).all(axis=1), np.nan, normalized),
        )

    def under(self, recipe: Recipe, metrics: Ints | slice = slice(None)) -> Result:
        return replace(self, recipe=recipe, tensor=self.tensor[:, :, metrics]).result

    def ranks_without(self, dataset: int) -> Ints:
        return self.recipe.break_ties(competition_ranks(self._combined(self.composites, dataset)))

    def resampled(self, weights: Floats) -> Floats:
        return self._as_composite(self.reduction(self.composites).matrices(weights)[:, :, 0])

    def scorer(self) -> Scorer:
        scorers = [each.recipe.scorer(each.parts) for each in self.rankings]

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
            stack = self._filled(stack, AGGREGATIONS[self.recipe.method].lowest)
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


# The sensitivity analyses and the bootstrap use the methods that the two have in common.
Pipeline: TypeAlias = Summarised | PerDataset
