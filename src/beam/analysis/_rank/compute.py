"""`rank`: which tool is best over several metrics."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import compress
from typing import TYPE_CHECKING

import msgspec
import numpy as np

from beam import mcda
from beam._core import limits
from beam._core.errors import BeamError, Fact, Note, collecting, option, warn
from beam._core.text import listed, number, plural
from beam._core.types import Floats, Labels, Names, Numbers, PerLabel
from beam.analysis._cautions import broken_ties
from beam.analysis._options import (
    CardsLike,
    DatasetWeights,
    MetricGroups,
    OnFailure,
    ScoresLike,
    Seed,
    documented,
)
from beam.analysis._rank.options import (
    Options,
    adjusted,
    as_asked,
    ranking_pipeline,
    ranking_recipe,
    recorded_options,
)
from beam.analysis._rank.result import RunResult
from beam.analysis._rank.sensitivity import analyse as analyse_sensitivity
from beam.analysis._rank.sensitivity import bootstrap
from beam.analysis._reruns import Reruns, rank_choices
from beam.analysis._runner import analyse
from beam.analysis._verdicts import design_for
from beam.data._labels import NO_DATASET
from beam.data._prepare import warn_if_units_decide
from beam.data._table import Prepared
from beam.mcda._combinations import Order, attempts, explore
from beam.mcda._pipeline import PerDataset, Pipeline, Summarised
from beam.mcda._reduction import Reduction
from beam.mcda._run import pareto_front
from beam.stats._ties import competition_ranks, fewer_failures_first, merge_noise

if TYPE_CHECKING:
    import pandas as pd

_LINEAR = ("min_max", "zscore", "target_relative", "baseline_relative")
_NARROW = 0.01  # the share of a scale within which the other tools count as squeezed


def _outlier(column: Floats) -> tuple[int, float] | None:
    """The tool that stretches the range, if the others fill under 1% of it, and their share."""
    ordered = np.sort(column[np.isfinite(column)]) / 2
    if len(ordered) < 4 or ordered[0] == ordered[-1]:
        return None
    for rest, extreme in ((ordered[:-1], np.nanargmax), (ordered[1:], np.nanargmin)):
        share = (rest[-1] - rest[0]) / (ordered[-1] - ordered[0])
        if share < _NARROW and len(np.unique(merge_noise(rest[[0, -1]]))) > 1:
            return int(extreme(column)), float(share)
    return None


def extreme_scores(result: mcda.Result, reduction: Reduction) -> list[Note]:
    """A note for each metric whose scale is set by one tool, naming its most extreme cell."""
    notes = []
    for j, criterion in enumerate(result.recipe.criteria):
        linear = criterion.normalization in _LINEAR and criterion.bounds == (None, None)
        if not linear or not result.weights[j] or not (found := _outlier(result.matrix[:, j])):
            continue
        (i, share), metric, column = found, criterion.id, result.matrix[:, j]
        if reduction.rules[j] == "rank" or np.ptp(np.delete(result.normalized[:, j], i)) > 0.1:
            continue
        cells = reduction.tensor[i, :, j]
        b = int((np.nanargmax if column[i] == np.nanmax(column) else np.nanargmin)(cells))
        tool, dataset = result.tool_names[i], reduction.datasets[b]
        where = "" if dataset == NO_DATASET else f" on {dataset}"
        text = (
            f"One tool sets the scale of {metric}: {tool} scores {number(cells[b])}{where}, which "
            f"leaves all the other tools within 1% of the range, where the metric hardly separates "
            f"them. {option('normalization', 'rank')} is not affected by extreme scores."
        )
        methods = (
            f"The scale of {metric} was set by an extreme score of {tool}, and the other tools "
            "spanned under 1% of it."
        )
        data = {"tool": tool, "dataset": dataset, "share": share}
        notes.append(Note("extreme_score", text, methods=methods, subject=metric, **data))
    return notes


def failures_decide(result: mcda.Result) -> list[Note]:
    if (failed := result.recipe.failed) is None:
        return []
    tied, shares = competition_ranks(result.composite), np.array(list(failed.values()))
    return broken_ties(
        result.tool_names, tied, np.minimum(fewer_failures_first(tied, shares), result.ranks)
    )


_WITHIN = {
    "available": "The weights were rescaled over the metrics that each tool had there.",
    "worst": "These were given the worst normalized score, 0.",
    "impute": "These were given the mean of the other tools, which invents values.",
}
_ACROSS = {
    "worst": "These were given the lowest possible composite score.",
    "impute": "These were given the mean composite score of the dataset, which invents values.",
}


def _absent_tools(pipeline: PerDataset) -> list[Note]:
    recipe, gaps = pipeline.recipe, np.isnan(pipeline.composites)
    gaps = gaps[:, ~gaps.all(axis=0)]
    if not (count := int(gaps.sum())):
        return []
    tools = [recipe.tools[i] for i in np.flatnonzero(gaps.any(axis=1))]
    around = (
        "The ranks were adjusted for these gaps."
        if pipeline.rule == "rank"
        else "Each tool was summarised over its own datasets, on which it met different rivals."
    )
    text = (
        f"In {plural(count, 'case')}, a tool had no score at all on a dataset "
        f"({listed(tools, 5)}). {_ACROSS.get(recipe.missing, around)}"
    )
    return [Fact("dataset_gaps", text, methods=text, tools=tools, n_gaps=count)]


def per_dataset_gaps(pipeline: PerDataset) -> list[Note]:
    """Notes on the metrics, the scores and the tools that some datasets lack."""
    recipe, notes = pipeline.recipe, list[Note]()
    unused = np.asarray(np.isnan(pipeline.tensor).all(axis=0))
    if unused.any():
        metrics = [recipe.metrics[j] for j in np.flatnonzero(unused.any(axis=0))]
        text = (
            f"On {plural(int(unused.any(axis=1).sum()), 'dataset')}, no tool had a score for some "
            f"metric ({listed(metrics, 5)}). Such a metric was left out there, and the weights "
            "were rescaled over the others."
        )
        notes.append(Fact("metrics_left_out", text, methods=text, metrics=metrics))
    if count := sum(int(np.isnan(ranking.matrix).sum()) for ranking in pipeline.rankings):
        text = (
            f"In {plural(count, 'case')}, a tool lacked a metric that other tools had on the same "
            f"dataset. {_WITHIN[recipe.missing]}"
        )
        notes.append(Note("metric_gaps", text, methods=text, policy=recipe.missing, n_gaps=count))
    return notes + _absent_tools(pipeline)


def _warn_of_summaries(data: Prepared, reduction: Reduction) -> None:
    by_ranks = []
    for metric, rule in zip(data.metrics, reduction.rules, strict=True):
        if rule == "arithmetic_mean" != metric.summary:
            warn_if_units_decide(metric, "The mean")
        if rule == "rank" and not metric.has_summary(metric.summary):
            by_ranks.append(metric.id)
    if by_ranks:
        text = (
            f"As the failed runs have no number to average, ranks were used for {listed(by_ranks)}."
        )
        warn([Fact("summarised_by_ranks", text, methods=text)])


def _reruns(data: Prepared, options: Options) -> Callable[..., Order]:
    selection = dict.fromkeys(("metrics", "drop_tools", "drop_datasets"))  # made already
    missing = options.missing.replace("error", "available")
    return Reruns(data, **msgspec.structs.asdict(options) | selection | {"missing": missing}).rank


def _other_leaders(
    data: Prepared, options: Options, result: mcda.Result
) -> dict[str, dict[str, Names]]:
    """Who is first under another scaling, or another rule for failures, where that differs."""
    choices, run, found = rank_choices(data, options), _reruns(data, options), {}
    for name in ["normalization"] * (len(data.cards) > 1 or options.per_dataset) + ["on_failure"]:
        runs = {way.label: partial(run, **way.options) for way in choices[name][1:]}
        leaders = {
            label: tuple(sorted(compress(result.tool_names, order.positions == 1)))
            for label, order in attempts(runs, "Trying other choices")[0].items()
        }
        if others := {label: x for label, x in leaders.items() if set(x) != set(result.leaders)}:
            found[name] = others
    return found


def _leaders_if_adjusted(data: Prepared, pipeline: Pipeline, reduction: Reduction) -> Names | None:
    """Who is first once the gaps are fitted, if that differs. Unlinked tools leave nobody."""
    gaps = np.isnan(reduction.tensor)
    uneven = (gaps & ~gaps.all(axis=0) & ~gaps.all(axis=1, keepdims=True)).any(axis=(0, 1))
    recipe, within = pipeline.recipe, isinstance(pipeline, PerDataset)
    acts = np.logical_or(
        uneven, [False] if within else [x.runs.lacking.any() for x in data.metrics]
    )
    metrics = {j for j in np.flatnonzero(acts).tolist() if reduction.rules[j] != "rank"}
    if not metrics - set(reduction.fitted):
        return None
    try:
        with collecting():
            if within:
                composite = replace(reduction, fitted={0: (-math.inf, math.inf)}).matrix()[:, 0]
                ranks = recipe.break_ties(competition_ranks(composite))
            else:
                ranks = Summarised(recipe, adjusted(data, reduction, metrics).matrix()).result.ranks
    except BeamError:
        return ()
    same = ((ranks == 1) == (pipeline.result.ranks == 1)).all()
    return None if same else tuple(sorted(compress(recipe.tools, ranks == 1)))


def _pareto(result: mcda.Result) -> Names | None:
    if len(result.tool_names) > limits.PAIRED_TOOLS:
        return None
    front = pareto_front(result.parts[:, result.part_weights > 0])
    return tuple(result.tool_names[i] for i in result.order if front[i])


def _frame(values: Floats, tools: Names, columns: Names) -> "pd.DataFrame":
    import pandas as pd

    return pd.DataFrame(values, pd.Index(list(tools), name="tool"), list(columns))


def compute(data: Prepared, options: Options) -> RunResult:
    if options.choice_grid and not options.sensitivity:
        raise BeamError(f"{option('choice_grid')} is a sensitivity analysis, so leave those on.")
    pipeline, reduction = ranking_pipeline(data, options := as_asked(data, options), {})
    recipe, result, scored = pipeline.recipe, pipeline.result, ~np.isnan(data.values)
    if isinstance(pipeline, PerDataset):
        warn([*result.warnings, *per_dataset_gaps(pipeline)])
    else:
        _warn_of_summaries(data, reduction)
        warn([*result.warnings, *extreme_scores(result, reduction)])
    ran = scored.sum(axis=2) > 0
    warn(failures_decide(result))
    sensitivity = intervals = composites = None
    if options.sensitivity:
        grid = partial(explore, recipe.tools, rank_choices(data, options), _reruns(data, options))
        settings = options.n_samples, options.seed, grid if options.choice_grid else None
        sensitivity = analyse_sensitivity(pipeline, reduction, *settings)
    if options.intervals:
        design = design_for(data, data.scores.dataset_names, options.dataset_groups)
        intervals = bootstrap(pipeline, design, ran, options)
    if isinstance(pipeline, PerDataset):
        composites = _frame(pipeline.composites, recipe.tools, pipeline.datasets)
    rivals = _leaders_if_adjusted(data, pipeline, reduction)
    ranking = RunResult(
        recipe.tools,
        recipe.metrics,
        result.matrix,
        result,
        result.leaders[0],
        scored.sum(axis=1),
        sensitivity,
        group_scores=_frame(result.parts, recipe.tools, recipe.part_names)
        if recipe.groups
        else None,
        dataset_composites=composites,
        pareto=_pareto(result),
        intervals=intervals,
        adjusted_leaders=rivals,
        other_leaders=_other_leaders(data, options, result),
        reduction=reduction,
        prepared=data,
        options=recorded_options(options, ranking_recipe(data, options)[0], reduction),
        manifest={"weights": dict(zip(recipe.metrics, result.weights.tolist(), strict=True))},
    )
    return replace(ranking, top_tool=None) if ranking.lead.doubt else ranking


@documented(Options)
def rank(
    scores: ScoresLike,
    weights: str | Mapping[str, float] | Numbers = "equal",
    method: str = "saw",
    sensitivity: bool = True,
    *,
    missing: str = "error",
    across_datasets: PerLabel[str] = "card",
    metrics: Labels | None = None,
    polarity: PerLabel[str] | None = None,
    seed: Seed = 0,
    normalization: PerLabel[str] | None = None,
    bounds: PerLabel[str | tuple[float | None, float | None]] | None = None,
    baselines: PerLabel[float] | None = None,
    targets: PerLabel[float] | None = None,
    comparisons: Numbers | None = None,
    method_options: Mapping[str, PerLabel[float | str]] | None = None,
    n_samples: int = 1000,
    choice_grid: bool = False,
    metric_groups: MetricGroups | None = None,
    per_dataset: bool = False,
    intervals: bool = False,
    level: float = 0.95,
    n_resamples: int = 2000,
    dataset_groups: str | None = None,
    drop_tools: Labels | None = None,
    drop_datasets: Labels | None = None,
    cards: CardsLike | None = None,
    on_failure: OnFailure = "last",
    fallback: str | None = None,
    scale: str | None = None,
    reference: str | Sequence[str] | None = None,
    clip: bool = False,
    dataset_weights: DatasetWeights | None = None,
    by: str | None = None,
) -> RunResult:
    """Rank the tools over several metrics, and say how firm the winner is.

    Each metric is summarised over the datasets, normalized and weighted, and the metrics are
    aggregated into one composite score. An argument that concerns the metrics is one value for all
    of them, a sequence with one value per metric, or a mapping by name.

    Parameters
    ----------
    {parameters}

    Returns
    -------
    RunResult
        The ranking, the matrix behind it, and its sensitivity.

    Notes
    -----
    With `metric_groups`, a group's score is the mean of its normalized metrics, and the groups take
    the place of the metrics in the weighting, the aggregation and the sensitivity analyses. With
    `per_dataset`, these steps are taken within each dataset, and the composite scores are
    summarised last. The two together give the ranking of scIB [1]_.

    Each summary rests on the datasets that the tool has. No winner is named if it would be another
    one under ``across_datasets="adjusted"``, which allows for where each tool ran.

    An interval holds both the expanded percentile interval [2]_ from a bootstrap of the datasets,
    and the jackknife t interval.

    References
    ----------
    .. [1] Luecken, M. D. et al. (2022). Benchmarking atlas-level data integration in single-cell
       genomics. Nature Methods, 19, 41-50.
    .. [2] Hesterberg, T. C. (2015). What teachers should know about the bootstrap: resampling in
       the undergraduate statistics curriculum. The American Statistician, 69(4), 371-386.

    Examples
    --------
    >>> rank([[0.9, 60], [0.8, 5], [0.5, 20]], metrics=["ari", "runtime"]).top_tool
    'tool_2'
    >>> ranking = rank(
    ...     [[0.9, 0.8, 60], [0.8, 0.9, 5], [0.5, 0.4, 20]],
    ...     metrics=["ari", "nmi", "runtime"],
    ...     metric_groups={"quality": ["ari", "nmi"], "cost": ["runtime"]},
    ...     weights={"quality": 0.8, "cost": 0.2},
    ... )
    >>> ranking.group_scores["quality"].round(3).tolist(), ranking.pareto
    ([0.9, 0.875, 0.0], ('tool_2', 'tool_1'))
    """
    return analyse("rank", **locals())
