"""From the options of `rank` to the plan of a ranking, and back to options for the manifest."""

from dataclasses import replace
from typing import Any

import msgspec
import numpy as np

from beam._core import checks
from beam._core.errors import BeamError, option
from beam._core.types import Floats
from beam._core.vocabulary import RULES
from beam.analysis._rank.grouping import group_metrics
from beam.analysis._rank.options import Options
from beam.cards import Card, Registry
from beam.cards._registry import by_metric
from beam.data._table import Prepared
from beam.mcda._normalize import Criterion, spread_bounds
from beam.mcda._per_dataset import PerDataset
from beam.mcda._plan import Plan, make_plan
from beam.mcda._reduction import Reduction, make_reduction


def _criterion(
    card: Card, ranked: bool, normalization: Any, bounds: Any, baseline: Any
) -> Criterion:
    anchors = (
        card.range
        if isinstance(bounds, str) and checks.choice(bounds, ["card"], "bounds")
        else bounds
    )
    if ranked:
        # The card describes scores, and what is scaled here are ranks.
        if anchors is not None or normalization in ("baseline_relative", "target_relative"):
            raise BeamError(
                f"{card.id} is summarised by ranks, to which bounds, baselines and targets do not "
                f"apply. Drop them, or change {option('across_datasets')}."
            )
        normalization = normalization or "min_max"
    return Criterion(
        card.id,
        card.polarity,
        card.normalization if normalization is None else normalization,
        checks.interval(anchors, f"The bounds of {card.id}"),
        card.baseline if baseline is None else checks.real(baseline, f"The baseline of {card.id}"),
        card.target,
    )


def _combining_rule(given: object) -> str:
    """The rule by which the composites of the datasets are combined."""
    known = ("arithmetic_mean", "median", "rank")
    if isinstance(given, str) and given == "card":
        return known[0]
    return checks.choice(given, known, f"With {option('per_dataset', True)}, across_datasets")


def _failed_shares(data: Prepared, ranked: list[bool]) -> dict[str, float] | None:
    """Each tool's share of the runs for which a number stands in, because they are last."""
    tables = [data.metrics[j].runs for j, by in enumerate(ranked) if not by]
    if not any(runs.last.any() for runs in tables):
        return None
    last = np.sum([runs.count(runs.last).sum(axis=1) for runs in tables], axis=0)
    observed = np.sum([runs.count(runs.observed).sum(axis=1) for runs in tables], axis=0)
    return dict(zip(data.scores.tool_names, (last / np.maximum(observed, 1)).tolist(), strict=True))


def plan_ranking(data: Prepared, options: Options) -> tuple[Plan, list[str]]:
    """The checked choices, and the rule that summarises each metric over the datasets.

    Within each dataset nothing is summarised, and the one rule is that for the composites.
    """
    ids, registry = data.metric_ids, Registry(options.cards)
    cards = [data.metrics[j].card for j in range(len(ids))]

    def each(name: str, default: Any = None) -> list[Any]:
        given = by_metric(getattr(options, name), ids, registry)
        value = spread_bounds(given, len(ids)) if name == "bounds" else given
        return checks.per_label(value, ids, name, default=default)

    if options.per_dataset:
        rules, ranked = [_combining_rule(options.across_datasets)], [False] * len(ids)
    else:
        known = ("card", "rank", *RULES)
        rules = [
            checks.choice(rule, known, "across_datasets").replace("card", card.across_datasets)
            for card, rule in zip(cards, each("across_datasets", "card"), strict=True)
        ]
        ranked = [rule == "rank" for rule in rules]
    if options.metric_groups:
        groups, weights = group_metrics(options.metric_groups, options.weights, ids, registry)
    else:
        groups, weights = None, by_metric(options.weights, ids, registry)
    scalings = each("normalization"), each("bounds"), each("baselines")
    plan = make_plan(
        data.scores.tool_names,
        tuple(map(_criterion, cards, ranked, *scalings)),
        weights,
        options.method,
        options.missing,
        options.comparisons,
        options.method_options,
        groups,
    )
    return replace(plan, failed=_failed_shares(data, ranked)), rules


def _dataset_weights(data: Prepared) -> Floats | None:
    return None if data.weights is None else data.weights / data.weights.mean()


def within_datasets(data: Prepared, plan: Plan, rule: str) -> PerDataset:
    names, weights = data.scores.dataset_names, _dataset_weights(data)
    return PerDataset(
        plan, data.values, names, rule, np.ones(len(names)) if weights is None else weights
    )


def summarising(data: Prepared, plan: Plan, rules: list[str]) -> tuple[Reduction, Plan]:
    """The step from the prepared scores to a matrix, and the plan restated for that matrix."""
    reduction, plan = make_reduction(data.values, data.scores.dataset_names, plan, rules)
    outcomes = None if data.all_finished else tuple(metric.ranked for metric in data.metrics)
    return replace(reduction, weights=_dataset_weights(data), outcomes=outcomes), plan


def _given_weights(plan: Plan) -> dict[str, float]:
    weights = dict(zip(plan.part_names, np.asarray(plan.given_weights).tolist(), strict=True))
    if plan.groups is None:
        return weights
    within = zip(plan.metrics, plan.groups.weights.tolist(), strict=True)
    return {metric: weight for metric, weight in within if weight != 1} | weights


def recorded_options(options: Options, plan: Plan, rules: list[str]) -> Options:
    """The choices in a plan, as options that would make it again."""

    def per_metric(values: Any) -> dict[str, Any]:
        return {
            m: v for m, v in zip(plan.metrics, values, strict=True) if v not in (None, (None, None))
        }

    given = plan.given_weights is not None and plan.comparisons is None
    fields = {
        "weights": _given_weights(plan) if given else plan.weighting,
        "metric_groups": plan.groups and plan.groups.members(plan.metrics),
        "comparisons": plan.comparisons,
        "method": plan.method,
        "method_options": plan.options,
        "missing": plan.missing,
        "across_datasets": rules[0] if options.per_dataset else per_metric(rules),
        "normalization": per_metric(c.normalization for c in plan.criteria),
        "bounds": per_metric(c.bounds for c in plan.criteria),
        "baselines": per_metric(c.baseline for c in plan.criteria),
        "targets": per_metric(c.target for c in plan.criteria),
    }
    return msgspec.structs.replace(options, **fields)
