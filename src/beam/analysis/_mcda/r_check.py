"""R code that recomputes a multi-criteria ranking and the dataset analyses."""

import numpy as np

from beam import mcda
from beam._core.errors import BeamError
from beam._core.types import Names
from beam.analysis._present import check_in_r
from beam.analysis._stats import r_check as stats_check
from beam.mcda._plan import OBJECTIVE, Plan
from beam.mcda._pooling import Pooled
from beam.r._literals import literal, string
from beam.r._source import Source

_ON_UNIT_SCALE = 1e-10
WITHOUT_PART = "rank_matrix(summaries, which(part != j))$ranks"


def pipeline(plan: Plan) -> list[str]:
    """Define rank_matrix(summaries, kept), where `kept` holds the indices of the metrics."""
    criteria = {
        "polarity": [c.polarity for c in plan.criteria],
        "strategy": [c.normalization for c in plan.criteria],
        "lower": [c.bounds[0] for c in plan.criteria],
        "upper": [c.bounds[1] for c in plan.criteria],
        "baseline": [c.baseline for c in plan.criteria],
        "target": [c.target for c in plan.criteria],
    }
    if plan.weighting in OBJECTIVE:
        weights = f"objective_weights(parts, {string(plan.weighting)})"
    elif plan.comparisons is not None:
        weights = (
            f"ahp(matrix({literal(plan.comparisons.T)}, {len(plan.part_names)}))$weights[used]"
        )
    elif plan.given_weights is not None:
        weights = f"{literal(plan.given_weights)}[used]"
    else:
        weights = "rep(1, length(used))"
    options = ", ".join(
        f"{name} = {literal(value)}" + ("[used]" if isinstance(value, list) else "")
        for name, value in plan.options.items()
    )
    within = plan.groups.weights if plan.groups else np.ones(len(plan.metrics))
    parts = "group_scores(normalized, part[kept], within[kept])" if plan.groups else "normalized"
    return [
        "criteria <- data.frame(\n"
        + ",\n".join(f"  {k} = {literal(v)}" for k, v in criteria.items())
        + ")",
        f"part <- {literal(plan.part_of_metric + 1)}  # each metric's group, or the metric itself",
        f"within <- {literal(within)}  # its weight there",
        f"failed <- {literal(list(plan.failed.values()) if plan.failed else 0)}  # breaks ties",
        "by_failures <- function(ranks) if (any(failed > 0)) "
        'rank(ranks + round(failed, 9) / 2, ties.method = "min") else ranks',
        "rank_matrix <- function(summaries, kept = seq_len(ncol(summaries))) {",
        "  raw <- normalized <- summaries[, kept, drop = FALSE]",
        "  for (j in seq_along(kept))",
        "    normalized[, j] <- do.call(normalize_metric, c(list(raw[, j]), criteria[kept[j], ]))",
        f"  normalized <- apply_missing(normalized, {string(plan.missing)})",
        f"  parts <- {parts}",
        "  used <- sort(unique(part[kept]))",
        f"  weights <- prop.table({weights})",
        f"  composite <- aggregate_scores(parts, weights, {string(plan.method)}, list({options}))",
        "  shares <- ave(within[kept], part[kept], FUN = prop.table)",
        "  weights <- weights[match(part[kept], used)] * shares",
        "  list(normalized = normalized, parts = parts, weights = weights, composite = composite,",
        "       ranks = rank_composites(composite, raw, normalized, criteria[kept, ], weights))",
        "}",
    ]


def ranking(result: mcda.Result, source: Source, tolerance: float = _ON_UNIT_SCALE) -> None:
    """The script must already hold `summaries`, the tool-by-metric matrix."""
    source.add(*pipeline(result.plan), "ranking <- rank_matrix(summaries)")
    tools = "rownames(summaries)"
    source.check(
        "normalized score",
        result.normalized,
        "ranking$normalized",
        0,
        tolerance,
        "cell_names(summaries)",
    )
    if result.groups:
        cells = f'outer({tools}, {literal(result.part_names)}, paste, sep = " / ")'
        source.check("group score", result.parts, "ranking$parts", 0, tolerance, cells)
    source.check("weight", result.weights, "ranking$weights", 0, tolerance, "colnames(summaries)")
    source.check("composite", result.composite, "ranking$composite", 0, tolerance, tools)
    source.check("rank", result.ranks, "by_failures(ranking$ranks)", 0, labels=tools)
    if (judged := result.plan.comparisons) is not None:
        ratio = f"ahp(matrix({literal(judged.T)}, {len(judged)}))$consistency_ratio"
        source.check("consistency ratio", result.consistency_ratio, ratio, 0, tolerance)
    if result.compromise_set:
        source.skip("VIKOR's compromise set.")


@check_in_r.register
def matrix_ranking(result: mcda.Result, source: Source) -> None:
    source.data("summaries", result.matrix, result.tool_names, result.metric_ids)
    ranking(result, source)


def left_out(result: mcda.Variations, source: Source, names: Names, rerun: str) -> None:
    """`rerun` is the R code for the ranks without the item that has the index `j` among `names`."""
    indices = [names.index(label) + 1 for label in result.labels]
    source.add(f"reruns <- sapply({literal(indices)}, function(j) by_failures({rerun}))")
    for name, ranks, extreme in (
        ("best", result.best_rank, "min"),
        ("worst", result.worst_rank, "max"),
    ):
        quantity = f"{name} rank without one {result.varied}"
        source.check(
            quantity,
            ranks,
            f"apply(rbind(reruns), 1, {extreme})",
            0,
            labels=literal(result.tool_names),
        )


@check_in_r.register
def variations(result: mcda.Variations, source: Source) -> None:
    matrix_ranking(result.base, source)
    if result.varied == "metric":
        left_out(result, source, result.base.part_names, WITHOUT_PART)
    else:
        source.skip(f"the ranks under each other {result.varied}.")


def tensor(source: Source, pooled: Pooled) -> None:
    source.data("scores", pooled.tensor, pooled.tools, pooled.datasets, pooled.metrics)
    source.add(f"higher_is_better <- {literal(pooled.higher_is_better)}")


def discrimination(result: mcda.DatasetDiscriminationReport, source: Source) -> None:
    source.add(f"found <- discrimination(scores, higher_is_better, {result.min_methods})")
    datasets = "colnames(scores)"
    source.check("spread", result.spread, "found$spread", 0, _ON_UNIT_SCALE, datasets)
    source.check("Kendall's W", result.kendall_w, "found$kendall_w", 0, _ON_UNIT_SCALE, datasets)
    source.check("p-value of W", result.p_value, "found$p_value", labels=datasets)


def concordance(result: mcda.DifficultyConcordanceReport, source: Source) -> None:
    source.add(
        f"families <- {literal(result.families)}",
        f"found <- concordance(scores, higher_is_better, families, {result.min_pairwise})",
        'by_family <- function(columns) outer(unique(families), columns, paste, sep = " / ")',
    )
    source.check(
        "family score",
        result.family_score,
        "found$family_score",
        0,
        _ON_UNIT_SCALE,
        "by_family(colnames(scores))",
    )
    source.check(
        "shared datasets",
        result.coverage,
        "found$coverage",
        0,
        labels="by_family(unique(families))",
    )
    source.check(
        "concordance",
        result.concordance,
        "found$concordance",
        0,
        1e-13,
        "by_family(unique(families))",
    )


@check_in_r.register
def _(result: mcda.DatasetDiscriminationReport, source: Source) -> None:
    tensor(source, result.pooled)
    discrimination(result, source)


@check_in_r.register
def _(result: mcda.DifficultyConcordanceReport, source: Source) -> None:
    assert result.pooled
    tensor(source, result.pooled)
    concordance(result, source)


@check_in_r.register
def _(result: mcda.CriticalDifferenceReport, source: Source) -> None:
    check_in_r(result.omnibus, source)
    stats_check.pairwise(result.pairwise, source)


@check_in_r.register
def _(result: mcda.SmaaResult, source: Source) -> None:
    raise BeamError(
        "SMAA rests on beam's random draws, so R cannot recompute it. Check the ranking itself."
    )
