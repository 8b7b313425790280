"""A tensor of scores with the rules that summarise it, so that it can be summarised again."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from beam._core.errors import option
from beam._core.types import Floats, Ints, Mask, Names
from beam.mcda._recipe import Recipe
from beam.mcda._reduce import check_summable, summarise, summarise_weighted
from beam.stats._blocks import Blocks
from beam.stats._bradley_terry import adjusted_ranks
from beam.stats._summaries import weighted_ranks, with_fitted_gaps
from beam.stats._ties import target_distance


@dataclass(frozen=True, eq=False)
class Reduction:
    """A tensor, and the rule that summarises each metric over its datasets.

    A target_value metric holds distances from its target. The rule "rank" gives adjusted ranks.
    """

    tensor: Floats
    rules: tuple[str, ...]
    higher_is_better: tuple[bool, ...]
    tools: Names
    datasets: Names
    metrics: Names
    weights: Floats | None = None  # of the datasets, with a mean of 1
    outcomes: tuple[Blocks, ...] | None = None  # what to rank, where runs failed
    # For the metrics whose gaps are fitted as score = tool + dataset, the range of their scores.
    fitted: Mapping[int, tuple[float, float]] = field(default_factory=dict)

    @property
    def dataset_weights(self) -> Floats:
        return np.ones(len(self.datasets)) if self.weights is None else self.weights

    def blocks(self, j: int, columns: Mask | slice = slice(None)) -> tuple[Blocks, Ints]:
        """Metric j's table for the tools that have a score, and those tools' indices."""
        if self.outcomes and self.rules[j] == "rank":
            rows = np.flatnonzero(self.outcomes[j].present[:, columns].any(axis=1))
            return self.outcomes[j].take(rows, np.arange(len(self.datasets))[columns]), rows
        table = self.tensor[:, columns, j]
        rows = np.flatnonzero(~np.isnan(table).all(axis=1))
        table, names = np.ascontiguousarray(table[rows]), tuple(self.tools[i] for i in rows)
        has_gaps = bool(np.isnan(table).any())
        return Blocks(table, self.higher_is_better[j], names, None, has_gaps), rows

    @cached_property
    def _ranked(self) -> dict[int, tuple[Blocks, Ints]]:
        """The whole tables of the ranked metrics, which keep their outcomes between resamples."""
        return {j: self.blocks(j) for j, rule in enumerate(self.rules) if rule == "rank"}

    def _ranks(self, j: int, columns: Mask) -> Floats:
        (blocks, rows), out = self.blocks(j, columns), np.full(len(self.tools), np.nan)
        if len(rows) < 2:
            out[rows] = 1.0
            return out
        blocks.require_connected(f"Adjusted ranks of {self.metrics[j]}")
        if self.weights is None:
            out[rows] = adjusted_ranks(blocks)
        else:
            out[rows] = weighted_ranks(blocks, self.weights[None, columns])[0]
        return out

    def _adjusted(self, j: int, weights: Floats) -> Floats:
        """The summaries of metric j with its gaps fitted; NaN for a tool that is cut off."""
        table, logs = self.tensor[:, :, j], self.rules[j] == "geometric_mean"
        with np.errstate(all="ignore"):
            filled = with_fitted_gaps(np.log(table) if logs else table, weights)
            filled = np.where(np.isnan(table), np.exp(filled) if logs else filled, table)
            found = summarise_weighted(filled, self.rules[j], weights[None])[0]
        linked = np.isfinite(filled[:, weights > 0]) | np.isnan(table[:, weights > 0]).all(axis=0)
        return np.where(linked.all(axis=1), found.clip(*self.fitted[j]), np.nan)

    def matrix(self, without: int | None = None) -> Floats:
        """Tool by metric: the summaries, if need be without the dataset of this index."""
        columns = (np.arange(len(self.datasets)) != without) & (self.dataset_weights > 0)
        out = np.full((len(self.tools), len(self.metrics)), np.nan)
        for j, rule in enumerate(self.rules if columns.any() else ()):
            table = self.tensor[:, columns, j]
            if rule == "rank":
                out[:, j] = self._ranks(j, columns)
            elif j in self.fitted:
                self.blocks(j, columns)[0].require_connected(
                    f"Adjusted summaries of {self.metrics[j]}"
                )
                out[:, j] = self._adjusted(j, self.dataset_weights * columns)
            elif self.weights is None:
                out[:, j] = summarise(table, rule)
            else:
                out[:, j] = summarise_weighted(table, rule, self.weights[None, columns])[0]
        return out

    def matrices(self, weights: Floats) -> Floats:
        """The summaries under each row of dataset weights."""
        out = np.full((len(weights), len(self.tools), len(self.metrics)), np.nan)
        for j, rule in enumerate(self.rules):
            if j in self.fitted:
                out[:, :, j] = [self._adjusted(j, row) for row in weights]
                continue
            if rule != "rank":
                out[:, :, j] = summarise_weighted(self.tensor[:, :, j], rule, weights)
                continue
            blocks, rows = self._ranked[j]
            out[:, rows, j] = weighted_ranks(blocks, weights) if len(rows) > 1 else 1.0
        return out


def make_reduction(
    tensor: Floats, datasets: Names, recipe: Recipe, rules: list[str]
) -> tuple[Reduction, Recipe]:
    """The reduction, and the recipe restated for the matrix that it yields."""
    tensor, criteria = tensor.copy(), []
    for j, (criterion, rule) in enumerate(zip(recipe.criteria, rules, strict=True)):
        if criterion.polarity == "target_value" and criterion.target is not None:
            tensor[:, :, j] = target_distance(tensor[:, :, j], criterion.target)
        if rule == "rank":
            criteria.append(criterion.on_ranks())
        else:
            by_rank = option("across_datasets", "rank")
            check_summable(tensor[:, :, j], rule, recipe.tools, datasets, criterion.id, by_rank)
            criteria.append(criterion.on_distances())
    higher = tuple(criterion.polarity == "higher_is_better" for criterion in recipe.criteria)
    reduction = Reduction(tensor, tuple(rules), higher, recipe.tools, datasets, recipe.metrics)
    return reduction, replace(recipe, criteria=tuple(criteria))
