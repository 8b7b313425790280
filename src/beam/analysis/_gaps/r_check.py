"""R code that recomputes the result of `gaps`."""

import numpy as np

from beam.analysis._common.r_check import merit, oriented_values, uncensored_runs, write_scores
from beam.analysis._gaps.metric_gaps import MetricGaps
from beam.analysis._gaps.result import GapsReport
from beam.analysis._present import check_in_r
from beam.analysis._stats import r_check as stats_check
from beam.analysis._stats.r_check import TOOLS
from beam.data._outcomes import RunBlocks
from beam.data._table import Prepared
from beam.r._literals import literal, string
from beam.r._source import Source


def _difficulty(result: MetricGaps, source: Source) -> None:
    source.add("found <- gap_difficulty(x)")
    source.check("difficulty", result.difficulty, "found$difficulty", 0, 1e-9, "colnames(x)")
    source.check(
        "chance that gaps are harder", result.gap_difficulty, "found$chance", 0, 1e-12, TOOLS
    )
    source.check("its adjusted p-value", result.gap_p_value, "found$p", labels=TOOLS)


def metric_gaps(result: MetricGaps, source: Source) -> None:
    _difficulty(result, source)
    source.add("x <- x[, colSums(!is.na(x)) > 0, drop = FALSE]")
    stats_check.bounds(result.bounds, source)


def _from_runs(result: MetricGaps, data: Prepared, j: int, source: Source) -> None:
    """The same for a metric with failed or missing runs."""
    source.add(
        f"r <- {uncensored_runs(data, j, source)}",
        "x[cell_counts(r, r$last) > 0 & cell_counts(r, is_observed(r) & !r$last) == 0] <- -Inf",
    )
    _difficulty(result, source)
    source.add(
        f"bounds <- run_bounds(r, {merit(data.metrics[j].card)}, "
        f"{literal(data.metrics[j].is_censored)})"
    )
    source.check("best mean rank", result.bounds.best, "bounds$best", labels=TOOLS)
    source.check("worst mean rank", result.bounds.worst, "bounds$worst", labels=TOOLS)
    ahead = result.bounds.always_better.sum(axis=1)
    source.check("always ahead of", ahead, "bounds$always_ahead_of", 0, labels=TOOLS)


def _counts(result: GapsReport, source: Source) -> None:
    source.add(
        "present <- vapply(seq_len(dim(scores)[3]), function(j) "
        "cell_counts(runs_of(j), is_observed(runs_of(j))) > 0, !is.na(metric(1)))",
        "dim(present) <- dim(scores)",
    )
    for axis, noun in enumerate(("tool", "dataset", "metric"), 1):
        shares, labels = getattr(result, f"{noun}_coverage"), f"dimnames(scores)[[{axis}]]"
        source.check(f"{noun} coverage", shares, f"apply(present, {axis}, mean)", labels=labels)
    if result.prepared.has_failures and len(result.metric_ids) == 1:
        for cause in ("timeout", "memory", "crash"):
            found = f"rowSums(cell_counts(recorded[[1]], recorded[[1]]$status == {string(cause)}))"
            source.check(f"runs: {cause}", result.runs[cause], found, 0, labels="tools")


@check_in_r.register
def gaps(result: GapsReport, source: Source) -> None:
    write_scores(result, source)
    _counts(result, source)
    if result.positions:
        source.skip("the positions under each policy; the scripts of rank and compare check those.")
    data, prefix = result.prepared, source.prefix
    for metric, part in result.by_metric.items():
        j, source.prefix = result.metric_ids.index(metric), f"{prefix}{metric}: "
        if part.posterior:
            source.skip("the posterior, which rests on beam's random draws.")
        if data.options.scale == "rank":
            source.skip("the difficulties and bounds, which use the runs before they are ranked.")
            continue
        source.add("", f"x <- {oriented_values(data.metrics[j].card, j)}")
        if isinstance(part.blocks, RunBlocks):
            _from_runs(part, data, j, source)
        else:
            metric_gaps(part, source)


@check_in_r.register
def _(result: MetricGaps, source: Source) -> None:
    blocks = result.blocks
    if not isinstance(blocks, RunBlocks):
        stats_check.table(source, blocks)
        metric_gaps(result, source)
        return
    oriented = blocks.values if blocks.higher_is_better else -blocks.values
    source.data("x", np.where(blocks.last, -np.inf, oriented), blocks.tools, blocks.datasets)
    _difficulty(result, source)
    source.skip("the bounds, which need the runs; the script of the whole report checks them.")
