"""R code that recomputes the result of `agreement`."""

from beam.analysis._agreement.result import Agreement
from beam.analysis._common.r_check import write_blocks, write_scores
from beam.analysis._present import check_in_r
from beam.r._literals import literal
from beam.r._source import Source


@check_in_r.register
def _(result: Agreement, source: Source) -> None:
    data, ids = result.prepared, result.metric_ids
    write_scores(result, source)
    source.add("ranks <- list()")
    for j in range(len(ids)):
        write_blocks(result, data.metrics[j].ranked, source, j, for_tests=False)
        source.add(f"ranks[[{j + 1}]] <- matrix(within_ranks(x), nrow(x))")
    weights = "rep(1, ncol(x))" if data.weights is None else literal(data.weights)
    source.add(
        f"rho <- mean_spearman(ranks, {weights}, {result.options.min_tools})",
        f"dimnames(rho) <- rep(list({literal(ids)}), 2)",
    )
    source.check("rho", result.rho.to_numpy(), "rho", absolute=1e-12, labels="cell_names(rho)")
    for group, members in result.groups.items():
        source.add(f"items <- {literal([ids.index(metric) + 1 for metric in members])}")
        alpha = result.alpha[group]
        source.check(f"alpha of {group}", alpha, "standardized_alpha(rho, items)", 1e-9, 1e-10)
        without = [result.alpha_without[metric] for metric in members]
        found = "sapply(items, function(j) standardized_alpha(rho, setdiff(items, j)))"
        source.check(f"alpha of {group} without", without, found, 1e-9, 1e-10, literal(members))
