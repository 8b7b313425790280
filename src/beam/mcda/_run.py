"""The steps from a tool-by-metric matrix to a ranking."""

from collections.abc import Mapping
from dataclasses import replace
from typing import TypeAlias

import numpy as np

from beam._core import result
from beam._core.arrays import best_first
from beam._core.errors import announce, collecting
from beam._core.result import Fact, record, source
from beam._core.table import Table
from beam._core.text import listed, number, plural
from beam._core.types import Floats, Ints, Labels, Names, Numbers, PerLabel
from beam.mcda._missing import refuse_unscored
from beam.mcda._normalize import Ends, read_matrix
from beam.mcda._plan import AGGREGATIONS, Plan, plan_for
from beam.mcda._squeezed import rank_composites
from beam.mcda._vikor import compromise_set
from beam.mcda._weights import WEIGHTING_NAMES, Weights

MethodOptions: TypeAlias = Mapping[str, PerLabel[float | str]]


@record
class Result(result.Result):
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
    plan: Plan = source()
    matrix: Floats = source()

    kind = "mcda"

    @property
    def part_names(self) -> Names:
        """The names of the groups of metrics if there are any, and otherwise of the metrics."""
        return self.plan.part_names

    @property
    def groups(self) -> dict[str, Names] | None:
        """The metrics of each group."""
        return self.plan.groups.members(self.metric_ids) if self.plan.groups else None

    @property
    def parts(self) -> Floats:
        return self.plan.parts(self.normalized)

    @property
    def part_weights(self) -> Floats:
        return np.asarray(np.bincount(self.plan.part_of_metric, self.weights), float)

    @property
    def contributions(self) -> Floats:
        weights = self.plan.metric_weights(self.part_weights, ~np.isnan(self.normalized))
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
        of_groups = " for the groups of metrics" if self.plan.groups else ""
        return f"Ranking by {method} with {weighting} weights{of_groups}"

    def findings(self) -> list[str]:
        """The lines of the summary that give the answer."""
        leaders = self.leaders
        lines = [
            f"{listed(leaders)} {'ranks first' if len(leaders) == 1 else 'tie for first place'}."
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

    def summary(self) -> list[str]:
        size = f"{plural(len(self.tool_names), 'tool')} on {plural(len(self.metric_ids), 'metric')}"
        return [Fact(f"data: {size}"), *self.findings()]

    def main_table(self) -> Table:
        columns = {"rank": self.ranks, "tool": self.tool_names, "composite": self.composite}
        return Table("Ranking (a higher composite is better)", columns).take(self.order)

    def metric_table(self) -> Table:
        """The direction, the normalization and the weight of each metric."""
        criteria = self.plan.criteria
        columns = {
            "metric": self.metric_ids,
            "polarity": [c.polarity for c in criteria],
            "normalization": [c.normalization for c in criteria],
            "weight": self.weights,
        }
        if self.plan.groups:
            groups = [self.part_names[g] for g in self.plan.part_of_metric]
            columns = {"metric": self.metric_ids, "group": groups} | columns
        return Table("Metrics", columns)

    def tables(self) -> list[Table]:
        return [self.main_table(), self.metric_table()]


def evaluate(plan: Plan, matrix: Floats) -> Result:
    """Rank the tools. Warnings go into the result, and are not issued."""
    with collecting() as notes:
        normalized = plan.prepare(matrix)
        parts = plan.parts(normalized)
        part_weights = plan.weights(parts)
    refuse_unscored(
        ~np.isnan(parts) @ part_weights == 0, plan.tools, "scores only for metrics of weight 0"
    )
    composite = plan.scorer(parts)(part_weights[:, None])[:, 0]
    weights = plan.metric_weights(part_weights, np.ones(len(plan.criteria), bool))
    ranks = rank_composites(composite, matrix, normalized, plan.criteria, weights)
    ranks, compromise = plan.break_ties(ranks), None
    if plan.method == "vikor":
        members = compromise_set(parts, part_weights, composite)
        compromise = tuple(name for _, name in sorted((ranks[i], plan.tools[i]) for i in members))
    return Result(
        normalized,
        weights,
        composite,
        ranks,
        plan.weighting,
        plan.method,
        tuple(notes),
        plan.tools,
        plan.metrics,
        plan.missing,
        plan.consistency_ratio,
        compromise,
        plan=plan,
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
        plan = plan_for(
            tools,
            metrics,
            polarity,
            weights,
            method,
            missing=missing,
            normalization=normalization,
            bounds=bounds,
            baselines=baselines,
            targets=targets,
            comparisons=comparisons,
            method_options=method_options,
        )
    ranking = evaluate(plan, matrix)
    return announce(replace(ranking, warnings=(*notes, *ranking.warnings)))
