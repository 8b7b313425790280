"""R code that recomputes the results of rank, compare, gaps and difficulty."""

import numpy as np

from beam import stats
from beam.analysis import Comparison, DifficultyReport, GapsReport, MetricGaps, RunResult
from beam.analysis._manifest import Workflow
from beam.cards import Card
from beam.r import _check_mcda, _check_stats
from beam.r._check_stats import TOOLS
from beam.r._literals import literal, string
from beam.r._source import Source

_MOST_RERUNS = 2_000_000  # datasets times cells, which R gets through in seconds


def _scores(source: Source, result: Workflow) -> None:
    scores = result._scores
    source.data("scores", scores.values, scores.tool_names, scores.dataset_names, scores.metric_ids)
    source.add(
        "metric <- function(j) matrix(scores[, , j], nrow(scores), dimnames = "
        "dimnames(scores)[1:2])"
    )
    if scores._origin.replicates:
        source.skip("the means of the replicates, from which this script starts.")


def _values(card: Card, j: int) -> str:
    table = f"metric({j + 1})"
    return (
        f"target_distance({table}, {literal(card.target)})"
        if card.polarity == "target_value"
        else table
    )


def _oriented(card: Card, j: int) -> str:
    return "-" * (card.polarity != "higher_is_better") + _values(card, j)


def rank(source: Source, result: RunResult) -> None:
    _scores(source, result)
    reduction, columns = result._reduction, []
    fitted = [
        j
        for j, rule in enumerate(reduction.rules)
        if rule == "rank" and reduction.blocks(j)[0].has_gaps
    ]
    for j, (card, rule) in enumerate(zip(result._cards, reduction.rules, strict=True)):
        if rule != "rank":
            columns.append(
                f"summarise_datasets({_values(card, j)}[, kept, drop = FALSE], {string(rule)})"
            )
        elif _check_stats.has_one_fit(reduction.blocks(j)[0]):
            columns.append(f"adjusted_ranks({_oriented(card, j)}[, kept, drop = FALSE])")
        else:
            columns.append(literal(result.matrix[:, j]))
            source.skip(
                f"the adjusted ranks of {card.id}, since glm's answer is arbitrary where no "
                "wins order a pair."
            )
    source.add(
        "summarise <- function(kept = TRUE) matrix(c(\n"
        + ",\n".join(f"  {column}" for column in columns),
        "), nrow(scores), dimnames = dimnames(scores)[c(1, 3)])",
        "summaries <- summarise()",
    )
    noise = (
        1e-13
        * np.abs(reduction.tensor[np.isfinite(reduction.tensor)]).max(initial=0)
        * (reduction.tensor < 0).any()
    )
    source.check(
        "summary",
        result.matrix,
        "summaries",
        1e-10,
        1e-6 if fitted else float(f"{noise:.0e}"),
        "cell_names(summaries)",
    )
    if fitted:
        source.add(
            "# glm is accurate to 1e-6, too little to tell ties, so the ranking starts from "
            "beam's values.",
            f"summaries[] <- {literal(result.matrix.T)}",
        )
    _check_mcda.ranking(source, result.result)
    if not (checks := result.sensitivity):
        return
    if checks.leave_one_metric_out:
        _check_mcda.without_metrics(source, checks.leave_one_metric_out)
    if checks.leave_one_dataset_out:
        if fitted or reduction.tensor.size * len(reduction.datasets) > _MOST_RERUNS:
            source.skip("the ranks without each dataset.")
        else:
            _check_mcda.left_out(
                source,
                checks.leave_one_dataset_out,
                "colnames(scores)",
                "rank_matrix(summarise(-j))",
            )
    for part, what in (
        (checks.smaa, "SMAA, which rests on beam's random draws."),
        (checks.influence, "the influence of the metrics."),
        (checks.choice_grid, "the grid of choices."),
    ):
        if part is not None:
            source.skip(what)


def compare(source: Source, result: Comparison) -> None:
    _scores(source, result)
    source.add(f"x <- {_oriented(result._cards[0], 0)}  # higher is better")
    if result.left_out_tools:
        source.add(f"x <- x[!rownames(x) %in% {literal(result.left_out_tools)}, ]")
    if result.left_out_datasets:
        source.add(f"x <- x[, !colnames(x) %in% {literal(result.left_out_datasets)}]")
    if result._given.has_gaps and result.missing == "worst":
        source.add("x[is.na(x)] <- -Inf  # gaps tie for last place")
    if isinstance(test := result.omnibus.test, stats.FriedmanResult):
        _check_stats.friedman(source, test)
    elif isinstance(test, stats.SkillingsMackResult):
        _check_stats.skillings_mack(source, test)
    if result.intervals:
        _check_stats.intervals(source, result.intervals)
    else:
        _check_stats.mean_ranks(source, result._blocks, result.mean_ranks)
    _check_stats.pairwise(source, result.pairwise)


def metric_gaps(source: Source, result: MetricGaps) -> None:
    source.add("found <- gap_difficulty(x)")
    source.check("difficulty", result.difficulty, "found$difficulty", 0, 1e-9, "colnames(x)")
    source.check(
        "chance that gaps are harder", result.gap_difficulty, "found$chance", 0, 1e-12, TOOLS
    )
    source.check("its adjusted p-value", result.gap_p_value, "found$p", labels=TOOLS)
    source.add("x <- x[, colSums(!is.na(x)) > 0, drop = FALSE]")
    _check_stats.bounds(source, result.bounds)


def gaps(source: Source, result: GapsReport) -> None:
    _scores(source, result)
    for axis, noun in enumerate(("tool", "dataset", "metric"), 1):
        shares = getattr(result, f"{noun}_coverage")
        source.check(
            f"{noun} coverage",
            shares,
            f"apply(!is.na(scores), {axis}, mean)",
            labels=f"dimnames(scores)[[{axis}]]",
        )
    if result.positions:
        source.skip("the positions under each policy; the scripts of rank and compare check those.")
    for card in result._cards:
        if card.id in result.by_metric:
            source.prefix = f"{card.id}: "
            source.add("", f"x <- {_oriented(card, result.metric_ids.index(card.id))}")
            metric_gaps(source, result.by_metric[card.id])


def difficulty(source: Source, result: DifficultyReport) -> None:
    _scores(source, result)
    source.add(f"higher_is_better <- {literal(result.discrimination._pooled.higher_is_better)}")
    _check_mcda.discrimination(source, result.discrimination)
    if result.concordance:
        _check_mcda.concordance(source, result.concordance)
