"""R code that recomputes the result of `difficulty`."""

from beam.analysis._common.r_check import write_blocks, write_scores
from beam.analysis._difficulty.result import DifficultyReport
from beam.analysis._mcda import r_check as mcda_check
from beam.analysis._present import check_in_r
from beam.r._literals import literal
from beam.r._source import Source


def _discrimination_from_ranks(result: DifficultyReport, source: Source) -> None:
    """With failed or missing runs, Kendall's W rests on the outcomes of the pairs."""
    data, found = result.prepared, result.discrimination
    source.add("ranks <- list()")
    for metric in (found.pooled.metrics[j] for j in found.pooled.used):
        j = data.metric_ids.index(metric)
        write_blocks(result, data.metrics[j].ranked, source, j, for_tests=False)
        # The offset by dataset keeps a table of ties from being dropped as constant.
        ranks = f"ifelse(is.na(metric({j + 1})), NA, rank(unclass(x)) + col(x) * length(x))"
        source.add(f"ranks <- c(ranks, list({ranks}))")
    source.add(
        "ranks <- array(as.numeric(unlist(ranks)), c(dim(scores)[1:2], length(ranks)))",
        f"found <- discrimination(ranks, TRUE, {found.min_methods})",
    )
    datasets = "colnames(scores)"
    source.check("Kendall's W", found.kendall_w, "found$kendall_w", 0, 1e-12, datasets)
    source.check("p-value of W", found.p_value, "found$p_value", labels=datasets)


@check_in_r.register
def difficulty(result: DifficultyReport, source: Source) -> None:
    write_scores(result, source)
    pooled = result.discrimination.pooled
    if pooled.ranks is not None:
        _discrimination_from_ranks(result, source)
    if pooled.metrics != result.prepared.metric_ids:
        source.add(f"scores <- scores[, , {literal(pooled.metrics)}, drop = FALSE]")
    source.add(f"higher_is_better <- {literal(pooled.higher_is_better)}")
    if pooled.ranks is None:
        mcda_check.discrimination(result.discrimination, source)
    else:
        spread = "apply(pool_scores(scores, higher_is_better), 2, sd, na.rm = TRUE)"
        source.check("spread", result.discrimination.spread, spread, 0, 1e-10, "colnames(scores)")
    if result.concordance:
        mcda_check.concordance(result.concordance, source)
