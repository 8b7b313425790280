"""R code that recomputes the result of `rank`."""

import numpy as np

from beam.analysis._common.r_check import metric_values, write_blocks, write_scores
from beam.analysis._mcda import r_check as mcda_check
from beam.analysis._present import check_in_r
from beam.analysis._rank.result import RunResult
from beam.analysis._stats import r_check as stats_check
from beam.mcda._plan import AGGREGATIONS
from beam.r._literals import literal, string
from beam.r._source import Source

_MOST_RERUNS = 2_000_000  # datasets times cells, which R gets through in seconds
_ARBITRARY = "since glm's answer is arbitrary where no wins order a pair."


def _summary(result: RunResult, j: int, source: Source) -> str:
    """R code for the summaries of metric j over the datasets `kept`."""
    data, reduction = result.prepared, result.reduction
    rule, weighted = reduction.rules[j], reduction.weights is not None
    if rule != "rank":
        arguments = (
            f"{metric_values(data.metrics[j].card, j)}[, kept, drop = FALSE], {string(rule)}"
        )
        if weighted:
            return f"summarise_weighted({arguments}, w[kept])"
        return f"summarise_datasets({arguments})"
    if not stats_check.has_one_fit(reduction.blocks(j)[0]):
        source.skip(f"the adjusted ranks of {result.metric_ids[j]}, {_ARBITRARY}")
        return literal(result.matrix[:, j])
    write_blocks(result, data.metrics[j].ranked, source, j, for_tests=False)
    source.add(f"ranked_{j + 1} <- x")
    return f"weighted_mean_ranks(ranked_{j + 1}[, kept, drop = FALSE], w[kept])"


def _summarised(result: RunResult, source: Source) -> tuple[str, str]:
    """Check the ranking. Return the R code for the ranks without part j, and without dataset j."""
    tensor, fitted = result.reduction.tensor, result.adjusted
    columns = [_summary(result, j, source) for j in range(len(result.metric_ids))]
    source.add(
        "summarise <- function(kept = TRUE) matrix(c(\n" + ",\n".join(f"  {x}" for x in columns),
        "), nrow(scores), dimnames = dimnames(scores)[c(1, 3)])",
        "summaries <- summarise()",
    )
    noise = 1e-13 * abs(tensor[np.isfinite(tensor)]).max(initial=0) if (tensor < 0).any() else 0
    absolute = 1e-6 if fitted else float(f"{noise:.0e}")
    source.check("summary", result.matrix, "summaries", 1e-10, absolute, "cell_names(summaries)")
    if fitted:
        source.add(
            "# glm is accurate to 1e-6, too little to tell ties, so the ranking starts from "
            "beam's values.",
            f"summaries[] <- {literal(result.matrix.T)}",
        )
    mcda_check.ranking(result.result, source)
    if result.pareto is not None:
        source.add(
            f"parts <- matrix({literal(result.result.parts.T, exact=True)}, nrow(scores))"
            "  # beam's, since a last digit can decide"
        )
        front = np.isin(result.tool_names, result.pareto).astype(int)
        found = f"on_pareto_front(parts[, {literal(result.result.part_weights > 0)}, drop = FALSE])"
        source.check("on the Pareto front", front, found, 0, labels="rownames(scores)")
    return mcda_check.WITHOUT_PART, "" if fitted else "rank_matrix(summarise(-j))$ranks"


def _within_datasets(result: RunResult, source: Source) -> tuple[str, str]:
    """Check the ranking. Return the R code for the ranks without part j, and without dataset j."""
    run, plan, rule = result.result, result.result.plan, result.reduction.rules[0]
    assert result.dataset_composites is not None
    weights = plan.given_weights
    counts = (
        np.full(len(plan.metrics), True) if weights is None else weights[plan.part_of_metric] > 0
    )
    lowest = -2.0 if rule == "rank" else AGGREGATIONS[plan.method].lowest
    source.add(
        *mcda_check.pipeline(plan),
        "composites_of <- function(metrics) "
        f"dataset_composites(scores, rank_matrix, metrics, {literal(counts)})",
        "combine <- function(composites, kept = TRUE) combine_datasets("
        f"composites[, kept, drop = FALSE], {string(rule)}, w[kept], {string(plan.missing)}, "
        f"{lowest})",
        "composites <- composites_of(seq_along(part))",
    )
    composites, tools = result.dataset_composites.to_numpy(), "rownames(scores)"
    source.check("composite", composites, "composites", 0, 1e-10, "cell_names(composites)")
    source.skip("the means of the scaled scores over the datasets, and the Pareto front.")
    if not result.adjusted:
        source.check("overall composite", run.composite, "combine(composites)", 0, 1e-10, tools)
        source.check(
            "rank",
            run.ranks,
            "by_failures(competition_ranks(combine(composites)))",
            0,
            labels=tools,
        )
        return (
            "competition_ranks(combine(composites_of(which(part != j))))",
            "competition_ranks(combine(composites, -j))",
        )
    if stats_check.has_one_fit(result.reduction.blocks(0)[0]):
        source.check("overall composite", run.composite, "combine(composites)", 0, 1e-6, tools)
    else:
        source.skip(f"the overall composites, {_ARBITRARY}")
    return "", ""


@check_in_r.register
def rank(result: RunResult, source: Source) -> None:
    write_scores(result, source)
    weights, datasets = result.reduction.weights, result.reduction.datasets
    source.add(f"w <- {'rep(1, ncol(scores))' if weights is None else literal(weights)}")
    reruns = (_within_datasets if result.per_dataset else _summarised)(result, source)
    if result.intervals:
        source.skip("the intervals, which rest on beam's random draws.")
    if not (checks := result.sensitivity):
        return
    too_long = result.prepared.values.size * len(datasets) > _MOST_RERUNS
    for runs, names, rerun in (
        (checks.leave_one_metric_out, result.result.part_names, reruns[0]),
        (checks.leave_one_dataset_out, datasets, "" if too_long else reruns[1]),
    ):
        if runs and rerun:
            mcda_check.left_out(runs, source, names, rerun)
        elif runs:
            source.skip(f"the ranks without each {runs.varied}.")
    for part, what in (
        (checks.smaa, "SMAA, which rests on beam's random draws."),
        (checks.influence, "the influence of the metrics."),
        (checks.choice_grid, "the grid of choices."),
    ):
        if part is not None:
            source.skip(what)
