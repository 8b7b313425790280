"""A whole ranking of a tool-by-metric matrix, and its Pareto front."""

from collections.abc import Mapping
from dataclasses import replace
from typing import TypeAlias

import numpy as np

from beam._core.arrays import best_first
from beam._core.document import WeightedSum
from beam._core.errors import announce, collecting
from beam._core.parallel import batches
from beam._core.result import BaseResult, record, source
from beam._core.table import Table
from beam._core.text import listed, number, plural
from beam._core.types import Floats, Ints, Labels, Mask, Names, Numbers, PerLabel
from beam.mcda._aggregate import compromise_set
from beam.mcda._normalize import Criterion, Ends, read_criteria, read_matrix, refuse_unscored
from beam.mcda._recipe import AGGREGATIONS, Recipe, make_recipe
from beam.mcda._weights import WEIGHTING_NAMES, Weights
from beam.stats._ties import NOISE, TIE, competition_ranks, merge_noise

_SQUEEZED = 1e-6  # the widest range of normalized scores that counts as no range
_DISTINCT = 1e-10  # the smallest relative difference of scores that is surely no rounding error


def _costs(column: Floats, criterion: Criterion) -> Floats:
    """The scores as far as they count, with lower being better."""
    if criterion.polarity == "target_value":
        column, criterion = abs(column - (criterion.target or 0.0)), criterion.on_distances()
    sign = -1 if criterion.polarity == "higher_is_better" else 1
    if criterion.normalization == "baseline_relative":
        return np.minimum(sign * column, sign * (criterion.baseline or 0.0))
    return sign * column


def _lost_lags(column: Floats, costs: Floats, normalized: Floats, tied: Ints) -> Floats | float:
    """How far each tied tool is behind the best of them, as a share of the metric's range."""
    own = costs[tied]
    if not np.ptp(normalized[tied]) <= _SQUEEZED or not np.isfinite(own).all():
        return 0.0
    # A sum that cancels leaves an error at the size of its terms. That takes a negative score.
    noise = NOISE * np.nanmax(abs(column)) if np.nanmin(column) < 0 else 0.0
    if np.ptp(own) <= max(noise, _DISTINCT * abs(column[tied]).min()):
        return 0.0
    return (own / 2 - own.min() / 2) / (np.nanmax(costs) / 2 - np.nanmin(costs) / 2)


def rank_composites(
    composite: Floats,
    matrix: Floats,
    normalized: Floats,
    criteria: tuple[Criterion, ...],
    weights: Floats,
) -> Ints:
    """Competition ranks, in which the scores themselves break the ties that squeezing made."""
    ranks, order = competition_ranks(composite), np.argsort(-composite, kind="stable")
    near = np.diff(composite[order]) >= -TIE
    if not near.any():
        return ranks
    close = abs(np.diff(normalized[order], axis=0)[near]) <= _SQUEEZED
    differs = matrix[order[1:][near]] != matrix[order[:-1][near]]
    suspects = np.flatnonzero((close & differs & ~np.isnan(matrix[order[1:][near]])).any(axis=0))
    if not len(suspects):
        return ranks
    costs = {j: _costs(matrix[:, j], criteria[j]) for j in suspects}
    edges = np.flatnonzero(np.diff(near, prepend=False, append=False))
    for start, stop in edges.reshape(-1, 2):
        tied, lags = order[start : stop + 1], np.zeros(stop + 1 - start)
        for j in suspects:
            lags += weights[j] * _lost_lags(matrix[:, j], costs[j], normalized[:, j], tied)
        if lags.any():
            lags = merge_noise(lags)
            ranks[tied] = start + 1 + np.searchsorted(np.sort(lags), lags)
    return ranks


_ROWS_AT_ONCE = 128


def pareto_front(scores: Floats) -> Mask:
    """Whether each row is dominated by no other. Higher is better, and NaN is a gap.

    A row dominates another if it has a score wherever the other has one, none of them lower and at
    least one higher. A row without any score is not on the front.
    """
    # A row can be dominated only by one before it in this order, and then by one on the front.
    order = np.lexsort(-np.fmax(scores.T, -np.inf))
    order = order[np.count_nonzero(~np.isnan(scores[order]), axis=1) > 0]
    front = order[:0]
    for part in batches(len(order), _ROWS_AT_ONCE, "Finding the Pareto front"):
        rows = order[part]
        rivals = np.append(front, rows)
        as_good = np.ones((len(rows), len(rivals)), bool)
        better = np.zeros_like(as_good)
        for column in scores.T:
            own, others = column[rows, None], column[rivals]
            as_good &= (others >= own) | np.isnan(own)
            better |= others > own
            if np.count_nonzero(as_good) == len(as_good):  # Each is as good as itself only.
                break
        front = np.append(front, rows[~(as_good & better).any(axis=1)])
    return np.isin(np.arange(len(scores)), front)


MethodOptions: TypeAlias = Mapping[str, PerLabel[float | str]]


@record
class Result(BaseResult):
    """The result of `run`.

    Attributes
    ----------
    normalized : ndarray of shape (n_tools, n_metrics)
        The normalized scores, after the missing policy.
    weights : ndarray of shape (n_metrics,)
        The weights that were used. They sum to 1.
    composite : ndarray of shape (n_tools,)
        The composite score of each tool. Higher is better.
    ranks : ndarray of shape (n_tools,)
        Competition ranks (1, 2, 2, 4). Composites within 1e-12 of each other tie.
    weighting : str
        ``"equal"``, ``"given"``, ``"ahp"``, or the name of a weighting that comes from the data.
    method : str
        The aggregation.
    warnings : tuple of Note
        The caveats.
    tool_names, metric_ids : tuple of str
        The labels of the rows and of the columns.
    missing : str
        The policy for gaps.
    consistency_ratio : float or None
        The consistency ratio of AHP weights.
    compromise_set : tuple of str or None
        The compromise solutions of VIKOR.
    parts : ndarray of shape (n_tools, n_parts)
        What was weighted and aggregated: the scores of the groups of metrics, if `beam.rank` was
        given any, and otherwise `normalized`.
    part_weights : ndarray of shape (n_parts,)
        The weights of the parts. They sum to 1.
    contributions : ndarray of shape (n_tools, n_metrics)
        Each normalized score times its weight among the metrics that the tool has. Under SAW, a
        row adds up to the composite.
    """

    normalized: Floats
    weights: Floats
    composite: Floats
    ranks: Ints
    weighting: str
    method: str
    warnings: tuple[str, ...]
    tool_names: Names
    metric_ids: Names
    missing: str
    consistency_ratio: float | None
    compromise_set: Names | None
    recipe: Recipe = source()
    matrix: Floats = source()

    kind = "mcda"

    @property
    def part_names(self) -> Names:
        """The names of the groups of metrics if there are any, and otherwise of the metrics."""
        return self.recipe.part_names

    @property
    def groups(self) -> dict[str, Names] | None:
        """The metrics of each group."""
        return self.recipe.groups.members(self.metric_ids) if self.recipe.groups else None

    @property
    def parts(self) -> Floats:
        return self.recipe.parts(self.normalized)

    @property
    def part_weights(self) -> Floats:
        return np.asarray(np.bincount(self.recipe.part_of_metric, self.weights), float)

    @property
    def contributions(self) -> Floats:
        weights = self.recipe.metric_weights(self.part_weights, ~np.isnan(self.normalized))
        return np.nan_to_num(self.normalized) * weights / weights.sum(axis=1, keepdims=True)

    @property
    def order(self) -> list[int]:
        """The indices of the tools, best first. Tied tools are in the order of their names."""
        return best_first(self.ranks, self.tool_names)

    @property
    def leaders(self) -> Names:
        """The tools that rank first."""
        return tuple(self.tool_names[i] for i in self.order if self.ranks[i] == 1)

    def title(self) -> str:
        method, weighting = AGGREGATIONS[self.method].name, WEIGHTING_NAMES[self.weighting]
        of_groups = " for the groups of metrics" if self.recipe.groups else ""
        return f"Ranking by {method} with {weighting} weights{of_groups}"

    def claim(self) -> str:
        verb = "tie for first place" if self.leaders[1:] else "ranks first"
        return f"{listed(self.leaders)} {verb}."

    def findings(self) -> list[str]:
        leaders, lines = self.leaders, [self.claim()]
        if (gaps := np.isnan(self.matrix)).any() and not leaders[1:]:
            known = np.where(gaps, np.nan, self.normalized)[:, self.weights > 0]
            if gaps[i := self.order[0], self.weights > 0].any() and not pareto_front(known)[i]:
                lines = [
                    f"No winner is named, because {leaders[0]} leads only through its gaps: "
                    "another tool equals or beats each of its scores."
                ]
        if self.compromise_set:
            lines.append(f"VIKOR's compromise set: {listed(self.compromise_set)}.")
        if self.consistency_ratio is not None:
            lines.append(f"AHP consistency ratio: {number(self.consistency_ratio, 3)}.")
        if self.weighting == "merec":
            lines.append(
                "MEREC needs positive values, so its weights come from 1 + the normalized scores."
            )
        return lines

    def facts(self) -> list[str]:
        size = f"{plural(len(self.tool_names), 'tool')} on {plural(len(self.metric_ids), 'metric')}"
        return [f"data: {size}"]

    def figures(self) -> list[str]:
        return ["ranking"]

    def weighted_sum(self) -> WeightedSum | None:
        if self.method != "saw" or len(self.part_names) < 2:
            return None
        return WeightedSum(self.tool_names, self.part_names, self.part_weights, self.parts)

    def main_table(self) -> Table:
        columns = {"rank": self.ranks, "tool": self.tool_names, "composite": self.composite}
        return Table("Ranking (a higher composite is better)", columns).take(self.order)

    def metric_table(self) -> Table:
        """The direction, the normalization and the weight of each metric."""
        criteria = self.recipe.criteria
        columns = {
            "metric": self.metric_ids,
            "polarity": [c.polarity for c in criteria],
            "normalization": [c.normalization for c in criteria],
            "weight": self.weights,
        }
        if self.recipe.groups:
            groups = [self.part_names[g] for g in self.recipe.part_of_metric]
            columns = {"metric": self.metric_ids, "group": groups} | columns
        return Table("Metrics", columns)

    def tables(self) -> list[Table]:
        return [self.main_table(), self.metric_table()]


def evaluate(recipe: Recipe, matrix: Floats) -> Result:
    """Rank the tools. Warnings go into the result, and are not issued."""
    with collecting() as notes:
        normalized = recipe.prepare(matrix)
        parts = recipe.parts(normalized)
        part_weights = recipe.weights(parts)
    refuse_unscored(
        ~np.isnan(parts) @ part_weights == 0, recipe.tools, "scores only for metrics of weight 0"
    )
    composite = recipe.scorer(parts)(part_weights[:, None])[:, 0]
    weights = recipe.metric_weights(part_weights, np.ones(len(recipe.criteria), bool))
    ranks = rank_composites(composite, matrix, normalized, recipe.criteria, weights)
    ranks, compromise = recipe.break_ties(ranks), None
    if recipe.method == "vikor":
        members = compromise_set(parts, part_weights, composite)
        compromise = tuple(name for _, name in sorted((ranks[i], recipe.tools[i]) for i in members))
    return Result(
        normalized,
        weights,
        composite,
        ranks,
        recipe.weighting,
        recipe.method,
        tuple(notes),
        recipe.tools,
        recipe.metrics,
        recipe.missing,
        recipe.consistency_ratio,
        compromise,
        recipe=recipe,
        matrix=matrix,
    )


def run(
    scores: Numbers,
    polarity: PerLabel[str],
    weights: str | Weights = "equal",
    method: str = "saw",
    *,
    missing: str = "error",
    normalization: PerLabel[str] | None = None,
    bounds: PerLabel[Ends] | None = None,
    baselines: PerLabel[float] | None = None,
    targets: PerLabel[float] | None = None,
    metric_ids: Labels | None = None,
    tool_names: Labels | None = None,
    comparisons: Numbers | None = None,
    method_options: MethodOptions | None = None,
) -> Result:
    """Normalize a tool-by-metric matrix, treat its gaps, weight the metrics and rank the tools.

    An argument that concerns the metrics is one value for all of them, a sequence with one value
    per metric, or a mapping by name.

    Parameters
    ----------
    scores : array_like of shape (n_tools, n_metrics)
        The scores, with NaN for a gap.
    polarity : str, sequence or mapping
        The direction of each metric. See `normalize`.
    weights : str, array_like or mapping, default "equal"
        One weight per metric, or the way to find the weights: ``"equal"``, ``"entropy"``,
        ``"std"``, ``"critic"``, ``"merec"``, or ``"ahp"`` together with `comparisons`.
    method : {"saw", "topsis", "vikor", "promethee_ii", "comet"}, default "saw"
        The aggregation.
    missing : {"error", "available", "worst", "impute"}, default "error"
        ``"error"`` refuses gaps. ``"available"`` scores each tool on the metrics that it has, which
        only SAW with equal, given or AHP weights can do. ``"worst"`` gives a gap the normalized
        score 0, and ``"impute"`` gives it the mean of the metric.
    normalization : str, sequence or mapping, optional
        The `strategies` of `normalize`. The default is min-max scaling.
    bounds, baselines, targets : scalar, sequence or mapping, optional
        See `normalize`.
    metric_ids, tool_names : sequence of str, optional
        The names of the metrics and of the tools, if `scores` has none.
    comparisons : array_like of shape (n_metrics, n_metrics), optional
        The judgements for `ahp_weights`.
    method_options : mapping, optional
        The keyword arguments of `vikor`, `promethee_ii` or `comet`.

    Returns
    -------
    Result
        The normalized scores, the weights, the composite scores and the ranks.

    Examples
    --------
    >>> result = run([[0.9, 60], [0.8, 5], [0.5, 20]], ["higher_is_better", "lower_is_better"])
    >>> result.ranks.tolist()
    [2, 1, 3]
    """
    matrix, tools, metrics = read_matrix(scores, metric_ids, tool_names)
    with collecting() as notes:
        criteria = read_criteria(metrics, polarity, normalization, bounds, baselines, targets)
        recipe = make_recipe(tools, criteria, weights, method, missing, comparisons, method_options)
    ranking = evaluate(recipe, matrix)
    return announce(replace(ranking, warnings=(*notes, *ranking.warnings)))
