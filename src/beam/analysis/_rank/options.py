"""The options of `rank`, and how they become the steps of a ranking."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import cycle
from typing import Annotated, Any, ClassVar

import msgspec
import numpy as np

from beam._core import checks
from beam._core.errors import BeamError, collecting, option
from beam._core.options import About, per_label, split_items
from beam._core.text import listed, suggestion
from beam._core.types import NORMALIZATIONS, RULES, Floats, Ints, Names
from beam.analysis._options import (
    DatasetGroupsOption,
    LevelOption,
    ManyMetrics,
    MetricGroups,
    MetricGroupsOption,
    ResamplesOption,
    SeedOption,
    read_groups,
)
from beam.cards import Card, Registry
from beam.cards._registry import by_metric, find_metric
from beam.data._table import MetricTable, Prepared
from beam.mcda._normalize import Criterion, spread_bounds
from beam.mcda._pipeline import PerDataset, Pipeline, Summarised
from beam.mcda._recipe import Groups, Recipe, make_recipe
from beam.mcda._reduction import Reduction, make_reduction
from beam.mcda._weights import read_weights

_Numbers = float | list[float | None] | dict[str, float] | None
_Words = str | list[str | None] | dict[str, str]
_Ends = tuple[float | None, float | None]
_PREFERENCES = ("usual", "u_shape", "v_shape", "level", "linear", "gaussian")


def _ends(text: str) -> str | list[float | None]:
    if text.lower() == "card":
        return "card"
    if text.count(":") != 1:
        raise BeamError(f"--bounds takes card or METRIC=LOW:HIGH, not {text!r}.")
    return [checks.ratio(end, "A bound") if end else None for end in text.split(":")]


def _typed_bounds(values: Sequence[str]) -> Any:
    return per_label(split_items(values), "--bounds", _ends)


def _typed_matrix(values: Sequence[str]) -> list[list[str]]:
    return [row.split(",") for row in values[-1].split(";")]


def _fractions(matrix: Any, name: str) -> Any:
    """The matrix with numbers in place of entries such as "1/3"."""
    if not isinstance(matrix, list) or not all(isinstance(row, list) for row in matrix):
        return matrix
    return [
        [checks.ratio(x, "A comparison") if isinstance(x, str) else x for x in row]
        for row in matrix
    ]


class MethodOptions(msgspec.Struct, frozen=True, kw_only=True):
    """The keys of `method_options`."""

    v: Annotated[float | None, About("VIKOR's weight of the summed shortfall; by default 0.5.")] = (
        None
    )
    preference: Annotated[
        _Words | None, About("PROMETHEE's preference function.", words=_PREFERENCES, metavar="HOW")
    ] = None
    q: Annotated[_Numbers, About("PROMETHEE's indifference threshold.", metavar="X")] = None
    p: Annotated[_Numbers, About("PROMETHEE's preference threshold.", metavar="X")] = None
    s: Annotated[_Numbers, About("The width of PROMETHEE's Gaussian.", metavar="X")] = None
    n_values: Annotated[
        int | None, About("COMET's number of characteristic values per metric; by default 3.")
    ] = None


class Options(ManyMetrics, frozen=True, kw_only=True):
    over_items: ClassVar[str] = "never"
    wide: ClassVar[str] = "metric"

    missing: Annotated[
        str,
        About(
            "What to do about a tool that has no score at all for a metric. See `beam.mcda.run`.",
            among=("error", "available", "worst", "impute"),
            flags=("--on-missing",),
        ),
    ] = "error"
    method: Annotated[
        str, About("The aggregation.", among=("saw", "topsis", "vikor", "promethee_ii", "comet"))
    ] = "saw"
    weights: Annotated[
        str | list[float] | dict[str, float],
        About(
            "One weight per metric, such as 3,1 or ari=3,runtime=1, or the way to find them. With "
            "`metric_groups`, these are the weights of the groups.",
            words=("equal", "entropy", "std", "critic", "merec", "ahp"),
            metavar="HOW",
        ),
    ] = "equal"
    metric_groups: MetricGroupsOption = None
    per_dataset: Annotated[
        bool,
        About(
            "Whether to rank the tools within each dataset, and to combine the composite scores "
            'afterwards. `across_datasets` is then "arithmetic_mean" (the default), "median" or '
            '"rank".'
        ),
    ] = False
    comparisons: Annotated[
        list[list[float | str]] | None,
        About(
            'The matrix of judgements for "ahp", row by row: 1,3;1/3,1. See '
            "`beam.mcda.ahp_weights`.",
            check=_fractions,
            parse=_typed_matrix,
            metavar="MATRIX",
        ),
    ] = None
    across_datasets: Annotated[
        _Words,
        About(
            "How each metric is summarised over the datasets, for all metrics or for each. "
            '"card" is the rule of the metric\'s card, "adjusted" is that rule after the gaps have '
            'been fitted, and "rank" gives adjusted mean ranks.',
            words=("card", "adjusted", "rank", *RULES),
            metavar="RULE",
        ),
    ] = "card"
    normalization: Annotated[
        _Words | None,
        About(
            "The scaling to use in place of the card's, for all metrics or for each. See "
            "`beam.mcda.normalize`.",
            words=NORMALIZATIONS,
            metavar="HOW",
        ),
    ] = None
    bounds: Annotated[
        str | _Ends | dict[str, str | _Ends] | None,
        About(
            "The low and high end of each scale, such as ari=0:1, in place of the observed "
            'extremes. "card" takes the range of the card.',
            words=("card",),
            parse=_typed_bounds,
            metavar="ENDS",
        ),
    ] = None
    baselines: Annotated[
        _Numbers, About('The score of chance, for "baseline_relative".', metavar="METRIC=X")
    ] = None
    targets: Annotated[
        _Numbers, About("The ideal value of a metric that has one.", metavar="METRIC=X")
    ] = None
    method_options: Annotated[
        dict[str, Any] | None,
        About(
            "The keyword options of `beam.mcda.vikor`, `promethee_ii` or `comet`.",
            parts=MethodOptions,
        ),
    ] = None
    sensitivity: Annotated[
        bool,
        About(
            "Whether to test how firm the winner is. This runs SMAA, leaves out each metric and "
            "each dataset in turn, and measures the influence of the metrics."
        ),
    ] = True
    n_samples: Annotated[int, About("The number of SMAA draws.", check=checks.resamples)] = 1000
    choice_grid: Annotated[
        bool, About("Whether to also rank under every combination of the choices of `robustness`.")
    ] = False
    intervals: Annotated[
        bool,
        About(
            "Whether to give intervals for the composite scores and the ranks. The datasets are "
            "resampled, and every step of the ranking is repeated."
        ),
    ] = False
    level: LevelOption = 0.95
    n_resamples: ResamplesOption = 2000
    dataset_groups: DatasetGroupsOption = None
    seed: SeedOption = 0

    @classmethod
    def from_flags(cls, arguments: dict[str, Any]) -> dict[str, Any]:
        implied: dict[str, Any] = {"weights": "ahp"} if "comparisons" in arguments else {}
        if isinstance(targets := arguments.get("targets"), dict):
            implied["polarity"] = dict.fromkeys(targets, "target_value")
        return implied | arguments


def _homes(members: Mapping[str, list[int]], ids: Names) -> Ints:
    of_metric = np.full(len(ids), -1)
    for g, positions in enumerate(members.values()):
        of_metric[positions] = g
    if loose := [ids[j] for j in np.flatnonzero(of_metric < 0)]:
        grouped = [ids[j] for j in np.flatnonzero(of_metric >= 0)]
        raise BeamError(
            f"{listed(loose)} {'is' if len(loose) == 1 else 'are'} in no group. Put every metric "
            f"in a group, or use the grouped ones alone with {option('metrics', grouped)}."
        )
    return of_metric


def _split(
    weights: Mapping[Any, Any], names: Names, ids: Names, registry: Registry
) -> tuple[dict[str, Any], dict[str, Any]]:
    """The entries that name a group, and those that name a metric."""
    of_groups, of_metrics = {}, {}
    for key, weight in weights.items():
        if str(key) in names or (j := find_metric(key, ids, registry)) is None:
            if (g := checks.find(key, names)) is None:
                raise BeamError(
                    f"{option('weights')} names {key!r}, which is neither a group nor a metric."
                    f"{suggestion(key, names + ids)} The groups are {listed(names)}."
                )
            of_groups[names[g]] = weight
        else:
            of_metrics[ids[j]] = weight
    return of_groups, of_metrics


def group_metrics(
    metric_groups: MetricGroups, weights: Any, ids: Names, registry: Registry
) -> tuple[Groups, Any]:
    """The groups, and the value of `weights` for the groups alone.

    A mapping may also name metrics. Beside the weights of groups, these are relative weights within
    a group, by default 1. Without any, each group weighs as much as its metrics together.
    """
    names = tuple(metric_groups)
    of_metric = _homes(read_groups(metric_groups, ids, registry), ids)
    weights = checks.unpacked(weights, (*names, *ids))
    if not isinstance(weights, Mapping):
        return Groups(names, of_metric, np.ones(len(ids))), weights
    of_groups, of_metrics = _split(weights, names, ids, registry)
    within = (dict.fromkeys(ids, 1) if of_groups else {}) | of_metrics
    totals = np.bincount(of_metric, read_weights(within, ids))
    if not totals.all():
        raise BeamError(
            f"Every metric of the group {names[totals.argmin()]} has the weight 0. Give the group "
            "itself the weight 0 instead."
        )
    return Groups(names, of_metric, np.array([within[m] for m in ids], float)), of_groups or totals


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


def _per_metric(data: Prepared, options: Options, name: str, default: Any = None) -> list[Any]:
    given = by_metric(getattr(options, name), data.metric_ids, Registry(options.cards))
    value = spread_bounds(given, len(data.metrics)) if name == "bounds" else given
    return checks.per_label(value, data.metric_ids, name, default=default)


def _rule(metric: MetricTable, asked: str) -> str:
    """Ranks take the place of a card's summary that the failures leave undefined."""
    if checks.choice(asked, ("card", "adjusted", "rank", *RULES), "across_datasets") in (
        *RULES,
        "rank",
    ):
        return asked
    return metric.summary if metric.has_summary(metric.summary) else "rank"


def ranking_recipe(data: Prepared, options: Options) -> tuple[Recipe, list[str]]:
    """The checked choices, and the rule that summarises each metric over the datasets.

    Within each dataset nothing is summarised, and the one rule is that for the composites.
    """
    ids, registry = data.metric_ids, Registry(options.cards)
    cards = [data.metrics[j].card for j in range(len(ids))]

    each = partial(_per_metric, data, options)
    if options.per_dataset:
        rules, ranked = [_combining_rule(options.across_datasets)], [False] * len(ids)
    else:
        rules = list(map(_rule, data.metrics, each("across_datasets", "card")))
        ranked = [rule == "rank" for rule in rules]
    if options.metric_groups:
        groups, weights = group_metrics(options.metric_groups, options.weights, ids, registry)
    else:
        groups, weights = None, by_metric(options.weights, ids, registry)
    scalings = each("normalization"), each("bounds"), each("baselines")
    recipe = make_recipe(
        data.scores.tool_names,
        tuple(map(_criterion, cards, ranked, *scalings)),
        weights,
        options.method,
        options.missing,
        options.comparisons,
        options.method_options,
        groups,
    )
    return replace(recipe, failed=_failed_shares(data, ranked)), rules


def _dataset_weights(data: Prepared) -> Floats | None:
    return None if data.weights is None else data.weights / data.weights.mean()


def within_datasets(data: Prepared, recipe: Recipe, rule: str) -> PerDataset:
    names, weights = data.scores.dataset_names, _dataset_weights(data)
    return PerDataset(
        recipe, data.values, names, rule, np.ones(len(names)) if weights is None else weights
    )


def summarising(
    data: Prepared, recipe: Recipe, rules: list[str], options: Options
) -> tuple[Reduction, Recipe]:
    """The step from the prepared scores to a matrix, and the recipe restated for that matrix."""
    reduction, recipe = make_reduction(data.values, data.scores.dataset_names, recipe, rules)
    outcomes = None if data.all_finished else tuple(metric.ranked for metric in data.metrics)
    reduction = replace(reduction, weights=_dataset_weights(data), outcomes=outcomes)
    asked = _per_metric(data, options, "across_datasets")
    return adjusted(data, reduction, (j for j, x in enumerate(asked) if x == "adjusted")), recipe


def _given_weights(recipe: Recipe) -> dict[str, float]:
    weights = dict(zip(recipe.part_names, np.asarray(recipe.given_weights).tolist(), strict=True))
    if recipe.groups is None:
        return weights
    within = zip(recipe.metrics, recipe.groups.weights.tolist(), strict=True)
    return {metric: weight for metric, weight in within if weight != 1} | weights


def as_asked(data: Prepared, options: Options) -> Options:
    """The options without the entries in which a manifest only spells out the defaults."""

    def made(each: Options) -> dict[str, object]:
        with collecting():
            recipe, rules = ranking_recipe(data, each)
        return dict(zip(recipe.metrics, zip(recipe.criteria, cycle(rules)), strict=True))

    defaults = {"bounds": None, "baselines": None, "normalization": None, "across_datasets": "card"}
    for name, usual in defaults.items():
        given = getattr(options, name)
        if isinstance(given, dict) and given.keys() <= set(data.metric_ids):
            with suppress(BeamError):  # The defaults may be refused.
                own, plain = made(options), made(msgspec.structs.replace(options, **{name: usual}))
                kept = {
                    m: x for m, x in given.items() if own[m] != plain[m] or str(x) == "adjusted"
                }
                options = msgspec.structs.replace(options, **{name: kept or usual})
    return options


def recorded_options(options: Options, recipe: Recipe, reduction: Reduction) -> Options:
    """The choices in a recipe, as options that would make it again."""

    def per_metric(values: Any) -> dict[str, Any]:
        return {
            m: v
            for m, v in zip(recipe.metrics, values, strict=True)
            if v not in (None, (None, None))
        }

    rules = ["adjusted" if j in reduction.fitted else x for j, x in enumerate(reduction.rules)]
    given = recipe.given_weights is not None and recipe.comparisons is None
    fields = {
        "weights": _given_weights(recipe) if given else recipe.weighting,
        "metric_groups": recipe.groups and recipe.groups.members(recipe.metrics),
        "comparisons": recipe.comparisons,
        "method": recipe.method,
        "method_options": recipe.options,
        "missing": recipe.missing,
        "across_datasets": rules[0] if options.per_dataset else per_metric(rules),
        "normalization": per_metric(c.normalization for c in recipe.criteria),
        "bounds": per_metric(c.bounds for c in recipe.criteria),
        "baselines": per_metric(c.baseline for c in recipe.criteria),
        "targets": per_metric(c.target for c in recipe.criteria),
    }
    return msgspec.structs.replace(options, **fields)


def adjusted(data: Prepared, reduction: Reduction, metrics: Iterable[int]) -> Reduction:
    """The reduction that fits the gaps and the missing replicates of these metrics."""
    tensor, fitted = reduction.tensor.copy(), {}
    for j in (j for j in metrics if reduction.rules[j] != "rank"):
        tensor[:, :, j] = (
            data.metrics[j].adjusted_runs(reduction.rules[j] == "geometric_mean").means
        )
        fitted[j] = data.metrics[j].ends
    return replace(reduction, tensor=tensor, fitted=fitted)


def ranking_pipeline(
    data: Prepared, options: Options, matrices: dict[str, Floats]
) -> tuple[Pipeline, Reduction]:
    """The steps of the ranking. `matrices` keeps the summaries of these data, by their rules."""
    recipe, rules = ranking_recipe(data, options)
    if options.per_dataset:
        pipeline = within_datasets(data, recipe, rules[0])
        return pipeline, pipeline.reduction(pipeline.composites)
    for metric, rule in zip(data.metrics, rules, strict=True):
        metric.require_summary(rule, option("across_datasets", "rank"))
    reduction, recipe = summarising(data, recipe, rules, options)
    if (key := repr(options.across_datasets)) not in matrices:
        matrices[key] = reduction.matrix()
    return Summarised(recipe, matrices[key], reduction), reduction
