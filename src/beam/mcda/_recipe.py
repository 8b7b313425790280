"""The checked choices of a ranking, from which it can be made again."""

import inspect
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from beam._core import checks, foreign
from beam._core.errors import BeamError, option, warn
from beam._core.text import listed
from beam._core.types import Floats, Ints, Mask, Names
from beam.mcda._aggregate import (
    Scorer,
    comet_options,
    comet_scorer,
    promethee_options,
    promethee_scorer,
    saw_scorer,
    topsis_scorer,
    vikor_options,
    vikor_scorer,
)
from beam.mcda._normalize import (
    POLICIES,
    Criterion,
    apply_policy,
    read_criteria,
    read_matrix,
    scale,
)
from beam.mcda._weights import (
    WEIGHTING_NAMES,
    AhpWeights,
    ahp_weights,
    consistency_notes,
    divergences,
    equal_weights,
    information,
    objective_weights,
    read_weights,
    removal_effects,
    standard_deviations,
)
from beam.stats._ties import fewer_failures_first


@dataclass(frozen=True, eq=False)
class Groups:
    """The group of each metric, and the metric's weight within it."""

    names: Names
    of_metric: Ints
    weights: Floats  # on any scale; each group has a positive one

    def members(self, metrics: Names) -> dict[str, Names]:
        return {
            name: tuple(metrics[j] for j in np.flatnonzero(self.of_metric == g))
            for g, name in enumerate(self.names)
        }

    def shares(self, present: Mask) -> Floats:
        """Each metric's share of its group among those that are present in the same row."""
        weights = present * self.weights
        totals = self._sums(weights)[..., self.of_metric]
        return weights / np.where(totals > 0, totals, 1)

    def scores(self, normalized: Floats) -> Floats:
        """Tool by group: the weighted mean of the available metrics, or NaN if there is none."""
        weights = ~np.isnan(normalized) * self.weights
        with np.errstate(invalid="ignore"):
            means = self._sums(np.nan_to_num(normalized) * weights) / self._sums(weights)
        # Equal means of different scores must tie, or PROMETHEE counts a full win.
        return np.round(means, 14)

    def _sums(self, values: Floats) -> Floats:
        sums = [values[..., self.of_metric == g].sum(axis=-1) for g in range(len(self.names))]
        return np.stack(sums, axis=-1)

    def take(self, metrics: Ints) -> tuple["Groups", Ints]:
        """The groups of these metrics alone, and the indices of the groups that are left."""
        left, of_metric = np.unique(self.of_metric[metrics], return_inverse=True)
        return Groups(tuple(self.names[g] for g in left), of_metric, self.weights[metrics]), left


class Aggregation(NamedTuple):
    name: str
    scorer: Callable[..., Scorer]
    read_options: Callable[..., dict[str, Any]] = lambda metrics: {}
    lowest: float = 0.0  # the lowest composite score that it can give


AGGREGATIONS = {
    "saw": Aggregation("SAW", saw_scorer),
    "topsis": Aggregation("TOPSIS", topsis_scorer),
    "vikor": Aggregation("VIKOR", vikor_scorer, vikor_options, -1.0),
    "promethee_ii": Aggregation("PROMETHEE II", promethee_scorer, promethee_options, -1.0),
    "comet": Aggregation("COMET", comet_scorer, comet_options),
}
OBJECTIVE: dict[str, Callable[[Floats], Floats]] = {
    "entropy": divergences,
    "std": standard_deviations,
    "critic": information,
    # MEREC takes logarithms, and min-max scaling always yields a 0.
    "merec": lambda normalized: removal_effects(1 + normalized),
}


@dataclass(frozen=True, eq=False)
class Recipe:
    """Every checked choice behind a ranking, so that it can be run again on other data.

    The parts of a ranking are what is weighted and aggregated: its groups of metrics if it has
    any, and otherwise its metrics. The weights and the options have one entry per part.
    """

    tools: Names
    criteria: tuple[Criterion, ...]
    weighting: str
    given_weights: Floats | None
    consistency_ratio: float | None
    comparisons: Floats | None
    method: str
    options: Mapping[str, Any]
    missing: str
    groups: Groups | None = None
    failed: Mapping[str, float] | None = None  # each tool's share of failed runs, which breaks ties

    def break_ties(self, ranks: Ints) -> Ints:
        shares = [self.failed[tool] for tool in self.tools] if self.failed else []
        return fewer_failures_first(ranks, np.array(shares))

    @property
    def metrics(self) -> Names:
        return tuple(criterion.id for criterion in self.criteria)

    @property
    def part_names(self) -> Names:
        return self.groups.names if self.groups else self.metrics

    @property
    def part_noun(self) -> str:
        return "group" if self.groups else "metric"

    @property
    def part_of_metric(self) -> Ints:
        return self.groups.of_metric if self.groups else np.arange(len(self.criteria))

    def take(self, metrics: Ints) -> "Recipe":
        """The recipe for these metrics alone."""
        groups, parts = self.groups.take(metrics) if self.groups else (None, metrics)
        weights, names = self.given_weights, tuple(self.part_names[p] for p in parts)
        return replace(
            self,
            criteria=tuple(self.criteria[j] for j in metrics),
            groups=groups,
            given_weights=None if weights is None else read_weights(weights[parts], names),
            options={
                name: [value[p] for p in parts] if isinstance(value, list) else value
                for name, value in self.options.items()
            },
        )

    def completing_step(self) -> str | None:
        """The step of the ranking, if any, that cannot work around a gap."""
        if self.method != "saw":
            return AGGREGATIONS[self.method].name
        if self.weighting in OBJECTIVE:
            return f"the {WEIGHTING_NAMES[self.weighting]} weighting"
        return None

    def prepare(self, matrix: Floats) -> Floats:
        """Normalize, and apply the missing policy."""
        normalized = scale(matrix, self.criteria, self.tools)
        normalized, notes = apply_policy(
            normalized, self.missing, self.tools, self.metrics, self.completing_step()
        )
        warn(notes)
        return normalized

    def parts(self, normalized: Floats) -> Floats:
        return self.groups.scores(normalized) if self.groups else normalized

    def scorer(self, parts: Floats) -> Scorer:
        return AGGREGATIONS[self.method].scorer(parts, **self.options)

    def weights(self, parts: Floats) -> Floats:
        if self.weighting in OBJECTIVE:
            return objective_weights(parts, OBJECTIVE[self.weighting], self.weighting)
        return equal_weights(parts.shape[1]) if self.given_weights is None else self.given_weights

    def metric_weights(self, part_weights: Floats, present: Mask) -> Floats:
        """The weight of each metric among those that are present in the same row."""
        shares = self.groups.shares(present) if self.groups else present
        return shares * part_weights[self.part_of_metric]


def _read_options(method: str, options: Any, metrics: Names) -> dict[str, Any]:
    aggregation = AGGREGATIONS[checks.choice(method, AGGREGATIONS, "method")]
    if not isinstance(options := {} if options is None else options, Mapping):
        raise checks.refuse("method_options", "a mapping", options)
    known = list(inspect.signature(aggregation.read_options).parameters)[1:]
    for name in options:
        if name not in known:
            has = f"Its options are {listed(known)}." if known else "It has none."
            raise BeamError(f"{aggregation.name} has no option {name!r}. {has}")
    return aggregation.read_options(metrics, **options)


def make_recipe(
    tools: Names,
    criteria: tuple[Criterion, ...],
    weights: Any,
    method: str,
    missing: str,
    comparisons: Any = None,
    method_options: Any = None,
    groups: Groups | None = None,
) -> Recipe:
    parts = groups.names if groups else tuple(criterion.id for criterion in criteria)
    named = isinstance(weights, str)
    weighting = (
        checks.choice(weights, ["equal", *OBJECTIVE, "ahp"], "weights") if named else "given"
    )
    if (weighting == "ahp") != (comparisons is not None):
        raise BeamError(
            f"{option('weights', 'ahp')} and {option('comparisons')} go together: "
            "give both or neither."
        )
    given = ratio = judgements = None
    if comparisons is not None:
        judgements = _read_comparisons(comparisons, parts)
        weights = ahp_weights(judgements)
    if isinstance(weights, AhpWeights):
        weighting, (weights, ratio) = "ahp", weights
        warn(consistency_notes(ratio))
    if weighting in ("given", "ahp"):
        given = read_weights(weights, parts)
    options = _read_options(method, method_options, parts)
    missing = checks.choice(missing, POLICIES, "missing")
    return Recipe(
        tools, criteria, weighting, given, ratio, judgements, method, options, missing, groups
    )


def _read_comparisons(comparisons: Any, metrics: Names) -> Floats:
    """AHP's matrix in the order of the metrics. A data frame is matched to them by name."""
    values, rows, columns = read_matrix(comparisons, name="comparisons")
    if values.shape != (len(metrics),) * 2:
        raise BeamError(
            f"comparisons has shape {values.shape}, but needs a row and a column for each of "
            f"{listed(metrics)}."
        )
    if foreign.as_frame(comparisons) is None or columns == checks.numbered("metric", len(metrics)):
        return values
    rows = columns if rows == checks.numbered("tool", len(metrics)) else rows
    down = [checks.position(metric, rows, "metric") for metric in metrics]
    across = [checks.position(metric, columns, "metric") for metric in metrics]
    return values[np.ix_(down, across)]


def plan_for(
    tools: Names,
    metrics: Names,
    polarity: Any,
    weights: Any = "equal",
    method: str = "saw",
    *,
    missing: str = "error",
    normalization: Any = None,
    bounds: Any = None,
    baselines: Any = None,
    targets: Any = None,
    comparisons: Any = None,
    method_options: Any = None,
) -> Recipe:
    """The recipe for the arguments of `run`."""
    criteria = read_criteria(metrics, polarity, normalization, bounds, baselines, targets)
    return make_recipe(tools, criteria, weights, method, missing, comparisons, method_options)
