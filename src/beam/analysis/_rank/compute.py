"""`rank`: which tool is best over several metrics."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

import numpy as np

from beam import mcda
from beam._core import limits
from beam._core.errors import BeamError, option, warn
from beam._core.types import Floats, Labels, Names, Numbers, PerLabel
from beam.analysis._common.caveats import warn_if_units_decide, warn_of_numbers
from beam.analysis._common.leaders import thin_leaders
from beam.analysis._common.metric_groups import MetricGroups
from beam.analysis._common.resampling import unit_labels
from beam.analysis._options import (
    CardsLike,
    DatasetWeights,
    OnFailure,
    ScoresLike,
    Seed,
    documented,
)
from beam.analysis._rank import caveats
from beam.analysis._rank.coverage import coverage_warnings
from beam.analysis._rank.intervals import bootstrap
from beam.analysis._rank.options import Options
from beam.analysis._rank.planning import (
    plan_ranking,
    recorded_options,
    summarising,
    within_datasets,
)
from beam.analysis._rank.result import RunResult
from beam.analysis._rank.sensitivity import analyse as analyse_sensitivity
from beam.analysis._runner import analyse
from beam.data._table import Prepared
from beam.mcda._pareto import pareto_front
from beam.mcda._per_dataset import PerDataset
from beam.mcda._pipeline import Pipeline, Summarised
from beam.mcda._plan import Plan
from beam.mcda._reduction import Reduction
from beam.stats._bootstrap import Design

if TYPE_CHECKING:
    import pandas as pd


def _summarised(data: Prepared, plan: Plan, rules: list[str]) -> tuple[Pipeline, Reduction]:
    reduction, plan = summarising(data, plan, rules)
    pipeline = Summarised(plan, reduction.matrix(), reduction)
    warn([*pipeline.result.warnings, *coverage_warnings(reduction, pipeline.matrix)])
    warn(caveats.extreme_scores(pipeline.result, reduction))
    for j, rule in enumerate(rules):
        if rule != "rank":
            warn_of_numbers(data, j)
        if rule == "arithmetic_mean":
            warn_if_units_decide(data, j, "mean")
    return pipeline, reduction


def _within_datasets(data: Prepared, plan: Plan, rules: list[str]) -> tuple[Pipeline, Reduction]:
    pipeline = within_datasets(data, plan, rules[0])
    warn([*pipeline.result.warnings, *caveats.per_dataset_gaps(pipeline)])
    for j in range(len(plan.metrics)):
        warn_of_numbers(data, j)
    return pipeline, pipeline.reduction(pipeline.composites)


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
    plan, rules = plan_ranking(data, options)
    pipeline, reduction = (_within_datasets if options.per_dataset else _summarised)(
        data, plan, rules
    )
    result, scored = pipeline.result, ~np.isnan(data.values)
    ran = scored.sum(axis=2) > 0
    warn(thin_leaders(plan.tools, result.ranks, ran))
    warn(caveats.failures_decide(result))
    sensitivity = intervals = composites = None
    if options.sensitivity:
        settings = options.n_samples, options.seed, options.choice_grid
        sensitivity = analyse_sensitivity(pipeline, reduction, *settings)
    if options.intervals:
        design = Design.of(unit_labels(data, options.dataset_groups), data.weights)
        intervals = bootstrap(pipeline, design, ran, options)
    if isinstance(pipeline, PerDataset):
        composites = _frame(pipeline.composites, plan.tools, pipeline.datasets)
    return RunResult(
        plan.tools,
        plan.metrics,
        result.matrix,
        result,
        result.leaders[0],
        scored.sum(axis=1),
        sensitivity,
        group_scores=_frame(result.parts, plan.tools, plan.part_names) if plan.groups else None,
        dataset_composites=composites,
        pareto=_pareto(result),
        intervals=intervals,
        reduction=reduction,
        prepared=data,
        options=recorded_options(options, plan, rules),
        manifest={"weights": dict(zip(plan.metrics, result.weights.tolist(), strict=True))},
    )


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

    The intervals are expanded percentile intervals [2]_ from a bootstrap of the datasets.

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
