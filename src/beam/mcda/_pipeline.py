"""A ranking together with its data, so that it can be made again with something changed."""

from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Protocol

import numpy as np

from beam._core.arrays import mean_present
from beam._core.errors import BeamError
from beam._core.types import Floats, Ints, Names
from beam.mcda._aggregate import Scorer
from beam.mcda._comet import count_objects
from beam.mcda._plan import Plan
from beam.mcda._reduction import Reduction
from beam.mcda._run import Result, evaluate


class Pipeline(Protocol):
    """What the sensitivity analyses and the bootstrap ask of a ranking."""

    @property
    def plan(self) -> Plan: ...

    @property
    def result(self) -> Result: ...

    @property
    def datasets(self) -> Names: ...

    @property
    def rankings(self) -> list[Result]:
        """The tool-by-metric rankings that make up the result."""

    def under(self, plan: Plan, metrics: Ints | slice = slice(None)) -> Result:
        """The result of another plan, which is for these metrics."""

    def ranks_without(self, dataset: int) -> Ints:
        """The ranks without the dataset of this index."""

    def resampled(self, weights: Floats) -> Floats:
        """The composites under each row of dataset weights; NaN for a tool that has none there."""

    def scorer(self) -> Scorer:
        """The composites as a function of the weights of the parts."""

    def levelled(self, part: int) -> Floats:
        """The composites if every tool had the mean score of this part."""


def cells_per_draw(ranking: Result) -> int:
    """The number of values that scoring one weight vector takes."""
    parts, plan = ranking.parts, ranking.plan
    objects = count_objects(parts, **plan.options) if plan.method == "comet" else 0
    return max(objects, *parts.shape)


def levelled(ranking: Result, part: int) -> Floats:
    parts = ranking.parts.copy()
    parts[~np.isnan(parts[:, part]), part] = mean_present(parts, axis=0)[part]
    return ranking.plan.scorer(parts)(ranking.part_weights[:, None])[:, 0]


@dataclass(frozen=True, eq=False)
class Summarised:
    """The metrics are summarised over the datasets, and the tools are ranked once."""

    plan: Plan
    matrix: Floats
    reduction: Reduction | None = None

    @cached_property
    def result(self) -> Result:
        return evaluate(self.plan, self.matrix)

    @property
    def datasets(self) -> Names:
        return self.reduction.datasets if self.reduction else ()

    @property
    def rankings(self) -> list[Result]:
        return [self.result]

    def under(self, plan: Plan, metrics: Ints | slice = slice(None)) -> Result:
        return evaluate(plan, self.matrix[:, metrics])

    def ranks_without(self, dataset: int) -> Ints:
        assert self.reduction
        return evaluate(self.plan, self.reduction.matrix(without=dataset)).ranks

    def _composites(self, matrix: Floats) -> Floats:
        """The composites of the tools that the policy can score."""
        # Failures only break ties between ranks, which are not wanted here.
        plan, out = replace(self.plan, failed=None), np.full(len(matrix), np.nan)
        scored = ~np.isnan(matrix)
        if plan.missing == "error":
            rows = scored.all(axis=1)
        elif plan.missing == "available" and plan.completing_step() is None:
            rows = scored @ self.result.weights > 0
        else:
            rows = scored.all(axis=1) | (plan.missing != "available")
        if not rows.all():
            plan = replace(plan, tools=tuple(np.array(plan.tools, object)[rows]))
        with suppress(BeamError):  # A median may fall on a score that a log scale cannot take.
            out[rows] = evaluate(plan, matrix[rows]).composite if rows.any() else np.nan
        return out

    def resampled(self, weights: Floats) -> Floats:
        assert self.reduction
        return np.array([self._composites(matrix) for matrix in self.reduction.matrices(weights)])

    def scorer(self) -> Scorer:
        return self.plan.scorer(self.result.parts)

    def levelled(self, part: int) -> Floats:
        return levelled(self.result, part)
