"""R code that holds the runs and prepares them, with which the script of every analysis starts."""

import numpy as np

from beam.analysis._common.steps_r_check import part_lines, rule_lines
from beam.analysis._workflow import Workflow
from beam.cards import Card
from beam.data._outcomes import RunBlocks
from beam.data._scaling import UNIT_SCALES
from beam.data._table import Prepared
from beam.r._literals import literal
from beam.r._source import Source
from beam.stats._blocks import Blocks, centred_ranks
from beam.stats._runs import STATUSES

_METRIC = (
    "metric <- function(j) matrix(scores[, , j], nrow(scores), dimnames = dimnames(scores)[1:2])"
)


def metric_values(card: Card, j: int) -> str:
    """The prepared table of metric j. A target_value metric gives distances from its target."""
    table = f"metric({j + 1})"
    if card.polarity == "target_value":
        return f"target_distance({table}, {literal(card.target)})"
    return table


def oriented_values(card: Card, j: int) -> str:
    """The same, turned so that higher is better."""
    return ("" if card.polarity == "higher_is_better" else "-") + metric_values(card, j)


def merit(card: Card) -> str:
    """An R function that turns scores so that higher is better."""
    if card.polarity == "target_value":
        return f"function(v) -target_distance(v, {literal(card.target)})"
    return "function(v) v" if card.polarity == "higher_is_better" else "function(v) -v"


def _write_runs(data: Prepared, source: Source) -> None:
    """Leave `runs`, `tools` and `datasets`."""
    scores, runs = data.scores, vars(data.scores)["_runs"]
    source.add(
        f"tools <- {literal(scores.tool_names)}", f"datasets <- {literal(scores.dataset_names)}"
    )
    if not data.lists_runs:
        source.data(
            "given", scores.values, scores.tool_names, scores.dataset_names, scores.metric_ids
        )
        source.add("runs <- runs_from_table(given)")
        return
    index = dict(
        zip(
            ("metric", "tool", "dataset"),
            np.unravel_index(runs.cell, runs.shape),
            strict=True,
        )
    )
    columns = {name: literal(where + 1) for name, where in index.items()} | {
        "replicate": literal(runs.replicate.astype(int) + 1),
        "value": f"as.numeric({literal(runs.value, exact=True)})",
        "status": f"{literal(STATUSES)}[{literal(runs.status + 1) if runs.status.any() else 1}]",
        "limit": "NA_real_" if not runs.has_limits else f"as.numeric({literal(runs.limit)})",
    }
    source.add("runs <- data.frame(", ",\n".join(f"{k} = {v}" for k, v in columns.items()), ")")


def _write_metric(data: Prepared, j: int, source: Source) -> None:
    """Leave the runs of prepared metric j in `prepared`, and its table in `scores`."""
    parts, scale, runs = data.metrics[j].parts, data.options.scale, f"prepared[[{j + 1}]]"
    mixed = len(parts) > 1 and len({part.higher_is_better for part in parts}) > 1
    for part in parts:
        source.add(*part_lines(data, part))
        if mixed and not part.higher_is_better:
            source.add(f"r$value <- {'1 / ' if scale == 'ratio' else '-'}r$value")
        source.add(f"{runs} <- r" if part is parts[0] else f"{runs} <- rbind({runs}, r)")
    table = f"cell_means({runs})"
    if scale == "rank" and parts[0].card is not None:
        table = f"-outcome_table({runs}, {merit(data.metrics[j].unscaled_card)})[, , plain = TRUE]"
    elif scale in UNIT_SCALES and data.metrics[j].runs.count().max() > 1:
        table = f"round({table}, 12)"
    source.add(f"scores[, , {j + 1}] <- {table}")
    if scale == "rank" and parts[0].card is not None:
        source.add(f"{runs}$value <- spread_ranks({runs}, metric({j + 1}))")


def _write_table(data: Prepared, source: Source) -> None:
    """A table of single scores that needs no preparation."""
    scores = data.scores
    source.data("scores", scores.values, scores.tool_names, scores.dataset_names, scores.metric_ids)
    if not np.array_equal(data.values, scores.values, equal_nan=True):
        source.add("scores[] <- apply(scores, 2:3, tie_noise)")
    source.add(_METRIC)


def write_scores(result: Workflow, source: Source) -> None:
    """Write the data and repeat their preparation.

    This leaves the array `scores`, which is `Prepared.values`, the function `metric(j)` for one of
    its tables, and the function `runs_of(j)`, which is `Prepared.runs` as a data frame.
    """
    data = result.prepared
    if not data.lists_runs and data.options.scale is None and data.metric_of_dataset is None:
        _write_table(data, source)
        source.add(
            "runs_of <- function(j) "
            "runs_of_metric(runs_from_table(scores), j, rownames(scores), colnames(scores))"
        )
        return
    _write_runs(data, source)
    source.add(
        f"recorded <- lapply(1:{len(data.cards)}, function(j) "
        "with_absent_runs(runs_of_metric(runs, j, tools, datasets)))"
    )
    if data.metric_of_dataset is not None:
        source.add(
            'finished <- sapply(recorded, function(r) colSums(cell_counts(r, r$status == "ok")))',
            'chosen <- max.col(matrix(finished, length(datasets)), "first")',
        )
    source.add(
        f"scores <- array(NA_real_, {literal(data.values.shape)}, "
        f"list(tools, datasets, {literal(data.metric_ids)}))",
        _METRIC,
        "prepared <- list()",
        "runs_of <- function(j) prepared[[j]]",
    )
    for j, metric in enumerate(data.metric_ids):
        _write_metric(data, j, source)
        table, values = f"metric({j + 1})", data.metrics[j].values
        noise = (
            1e-11 * float(np.median(abs(values[np.isfinite(values)])))
            if np.isfinite(values).any()
            else 0
        )
        source.check(
            f"prepared {metric}", values, table, absolute=noise, labels=f"cell_names({table})"
        )


def uncensored_runs(data: Prepared, j: int, source: Source) -> str:
    """The name of the runs of metric j before they are censored at the smallest limit."""
    if not data.metrics[j].is_censored:
        return f"runs_of({j + 1})"
    part = data.metrics[j].parts[0]
    lines = part_lines(data, part)
    source.add(*lines[: lines.index("r <- censor(r)")], *rule_lines(part, data.missing_last))
    return "r"


def write_blocks(
    result: Workflow, blocks: Blocks, source: Source, j: int = 0, for_tests: bool = True
) -> None:
    """Leave in `x` what a policy for gaps kept of metric j, with higher being better."""
    data = result.prepared
    whole = data.metrics[j].tested if for_tests else data.metrics[j].ranked
    tools, datasets = np.isin(whole.tools, blocks.tools), np.isin(whole.datasets, blocks.datasets)
    filled = not blocks.has_gaps and not whole.present[np.ix_(tools, datasets)].all()
    if isinstance(whole, RunBlocks):
        gehan = not for_tests and data.metrics[j].is_censored
        arguments = [uncensored_runs(data, j, source) if gehan else f"runs_of({j + 1})"]
        arguments.append(merit(data.metrics[j].card))
        chosen = {
            "tools": None if tools.all() else blocks.tools,
            "gaps_last": filled,
            "gehan": gehan,
        }
        arguments += [f"{name} = {literal(value)}" for name, value in chosen.items() if value]
        source.add(f"x <- outcome_table({', '.join(arguments)})")
    else:
        source.add(f"x <- {oriented_values(data.metrics[j].card, j)}  # higher is better")
        if not tools.all():
            source.add(f"x <- x[rownames(x) %in% {literal(blocks.tools)}, , drop = FALSE]")
        if filled:
            source.add("x[is.na(x)] <- -Inf  # gaps tie for last place")
    if not datasets.all():
        left_out = [name for name, kept in zip(whole.datasets, datasets, strict=True) if not kept]
        source.add(f"x <- x[, !colnames(x) %in% {literal(left_out)}, drop = FALSE]")


def write_outcomes(blocks: RunBlocks, source: Source) -> None:
    """Leave the same `x` for a result that has its blocks, but not the runs behind them."""
    views, sign = blocks.views, 1 if blocks.higher_is_better else -1
    columns = [str(c + 1) for c in range(views.share.shape[1])]
    source.data("share", views.share, blocks.tools, columns)
    source.data("merit", sign * views.mean, blocks.tools, columns)
    source.data("column", views.column + 1.0, blocks.tools, blocks.datasets)
    source.add(f"x <- outcomes_of_views(share, merit, column, {literal(views.whole + 1)})")
    source.skip("the preparation of the runs; the script of the whole analysis repeats it.")


def reranks(blocks: Blocks) -> bool:
    """Whether ranking the ranks again, as R's tests do, leaves them as they are."""
    if not isinstance(blocks, RunBlocks):
        return True
    again = centred_ranks(np.where(blocks.present, blocks.centred, np.nan))
    return bool((again == blocks.centred).all())
