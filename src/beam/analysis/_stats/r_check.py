"""R code that recomputes the rank statistics. In it, `x` is the table with higher better."""

import numpy as np

from beam import stats
from beam._core.types import Floats
from beam.analysis._common.r_check import reranks, write_outcomes
from beam.analysis._present import check_in_r
from beam.analysis._stats import correlation_r_check  # noqa: F401  (it registers its results)
from beam.analysis._stats.pair_r_check import UNDERFLOW, pairwise
from beam.data._outcomes import RunBlocks
from beam.r._literals import literal, string
from beam.r._source import Source
from beam.stats._blocks import Blocks
from beam.stats._bradley_terry import fit_blocks

TOOLS = "rownames(x)"
_NEAR_ZERO = 1e-11  # R reaches a statistic of 0 by subtracting large numbers.


def table(source: Source, blocks: Blocks) -> None:
    if isinstance(blocks, RunBlocks):
        write_outcomes(blocks, source)
        return
    source.data("scores", blocks.values, blocks.tools, blocks.datasets)
    source.add("x <- scores" if blocks.higher_is_better else "x <- -scores  # lower is better")


def _chi_square_p(
    result: stats.FriedmanResult | stats.SkillingsMackResult, source: Source, df: str
) -> None:
    if result.method == "chi2":
        source.check(
            "p-value",
            result.p_value,
            f"pchisq(statistic, {df}, lower.tail = FALSE)",
            absolute=UNDERFLOW,
        )
    else:
        source.skip(
            f"the {result.method} p-value, since R has no function that gives the same one."
        )


def friedman(result: stats.FriedmanResult, source: Source) -> None:
    chi2 = "friedman.test(t(x))$statistic" if reranks(result.blocks) else "friedman_from_ranks(x)"
    chi2 = chi2 if result.tie_correction else "friedman_uncorrected(x)"
    source.add(f"statistic <- {chi2}", "k <- nrow(x)", "n <- ncol(x)")
    source.check("Kendall's W", result.kendall_w, "statistic / (n * (k - 1))", absolute=_NEAR_ZERO)
    if result.method != "f":
        source.check("Friedman chi-squared", result.statistic, "statistic", absolute=_NEAR_ZERO)
        source.check("df", result.df, "k - 1", 0)
        _chi_square_p(result, source, "k - 1")
    elif np.isinf(result.statistic):
        source.skip("F and its p-value, since R's infinite F depends on rounding.")
    else:
        source.add("f <- (n - 1) * statistic / (n * (k - 1) - statistic)")
        source.check("Iman-Davenport F", result.statistic, "f", absolute=_NEAR_ZERO)
        source.check("df", result.df, "(k - 1) * c(1, n - 1)", 0)
        source.check(
            "p-value",
            result.p_value,
            "pf(f, k - 1, (k - 1) * (n - 1), lower.tail = FALSE)",
            absolute=UNDERFLOW,
        )


def skillings_mack(result: stats.SkillingsMackResult, source: Source) -> None:
    sums = "rowSums(weighted_ranks(x), na.rm = TRUE)"
    source.check("adjusted rank sum", result.adjusted_rank_sums, sums, absolute=1e-10, labels=TOOLS)
    if not result.df:
        source.skip("the Skillings-Mack statistic, which is undefined.")
        return
    rerank = "" if reranks(result.blocks) else ", rerank = FALSE"
    source.add(
        f"test <- skillings_mack(x, tie_correction = {literal(result.tie_correction)}{rerank})",
        "statistic <- test$statistic",
    )
    source.check("Skillings-Mack statistic", result.statistic, "statistic", absolute=_NEAR_ZERO)
    source.check("df", result.df, "test$df", 0)
    _chi_square_p(result, source, "test$df")


def has_one_fit(blocks: Blocks) -> bool:
    """Whether glm's answer is determined: it is arbitrary for a pair that no wins order."""
    return not (blocks.has_gaps and blocks.k > 1 and fit_blocks(blocks)[0].open.any())


def mean_ranks(source: Source, blocks: Blocks, ranks: Floats) -> None:
    if not blocks.has_gaps:
        source.check("mean rank", ranks, "rowMeans(within_ranks(x))", labels=TOOLS)
    elif has_one_fit(blocks):
        source.check("adjusted mean rank", ranks, "adjusted_ranks(x)", 0, 1e-6, TOOLS)
    else:
        source.skip(
            "the adjusted ranks, since glm's answer is arbitrary where no wins order a pair."
        )


def sign_flip(result: stats.SignFlipResult, source: Source) -> None:
    if not result.n_datasets:
        source.skip("the sign-flip statistic, which is undefined.")
        return
    source.add(f"test <- sign_flip(x, exact = {literal(result.method == 'exact')})")
    source.check("sign-flip statistic", result.statistic, "test$statistic", absolute=_NEAR_ZERO)
    if result.method == "exact":
        source.check("p-value", result.p_value, "test$p")
    else:
        source.skip("the sampled p-value, which rests on beam's random draws.")


def bounds(result: stats.RankBounds, source: Source) -> None:
    if isinstance(result.blocks, RunBlocks):
        source.skip("the bounds, which need the runs; the script of gaps checks them.")
        return
    source.add("bounds <- rank_bounds(x)")
    source.check("best mean rank", result.best, "bounds$best", labels=TOOLS)
    source.check("worst mean rank", result.worst, "bounds$worst", labels=TOOLS)
    source.check(
        "always ahead of",
        result.always_better.sum(axis=1),
        "bounds$always_ahead_of",
        0,
        labels=TOOLS,
    )


def intervals(result: stats.RankIntervals, source: Source) -> None:
    mean_ranks(source, result.blocks, result.mean_ranks)
    source.skip("the confidence sets and position frequencies, which rest on beam's random draws.")


def complete_block(result: stats.CompleteBlock, source: Source) -> None:
    block = f"x[{literal(result.tools + 1)}, {literal(result.datasets + 1)}]"
    source.check(
        "scores in the block", len(result.tools) * len(result.datasets), f"sum(!is.na({block}))", 0
    )
    source.skip("that no block is larger.")


@check_in_r.register
def _(result: stats.SignFlipResult, source: Source) -> None:
    table(source, result.blocks)
    sign_flip(result, source)


@check_in_r.register
def _(result: stats.QuadeResult, source: Source) -> None:
    table(source, result.blocks)
    if not (np.isfinite(result.statistic) and np.isfinite(result.blocks.values).all()):
        source.skip("Quade's F, since quade.test takes no infinite score or statistic.")
        return
    source.add(
        "# The ranks, stretched to the rounded range, so that rounding error splits no tie.",
        "range <- signif(apply(x, 2, max) - apply(x, 2, min), 12)",
        "unit <- apply(within_ranks(x), 2, function(r) (r - min(r)) / max(diff(range(r)), 1e-9))",
        "test <- quade.test(t(unit) * range)",
    )
    source.check("Quade's F", result.statistic, "test$statistic", absolute=_NEAR_ZERO)
    source.check("df", result.df, "test$parameter", 0)
    source.check("p-value", result.p_value, "test$p.value", absolute=UNDERFLOW)


@check_in_r.register
def _(result: stats.PageResult, source: Source) -> None:
    blocks = result.blocks
    source.data("scores", blocks.values, blocks.tools, blocks.datasets)
    source.add(f"ranks <- apply(scores[{literal(result.order)}, , drop = FALSE], 2, rank)")
    source.check("Page's L", result.statistic, "sum(row(ranks) * ranks)")
    if result.method == "exact" or np.isnan(result.p_value):
        source.skip("the exact p-value, since R has no function that conditions on ties.")
        return
    source.add(
        "d <- data.frame(rank = c(ranks), place = c(row(ranks)), block = factor(col(ranks)))",
        "test <- coin::independence_test(rank ~ place | block, d, alternative = "
        f"{string(result.alternative.replace('-', '.'))})",
    )
    source.check("p-value", result.p_value, "as.numeric(coin::pvalue(test))", absolute=1e-15)


@check_in_r.register
def _(result: stats.BradleyTerryResult, source: Source) -> None:
    table(source, result.blocks)
    mean_ranks(source, result.blocks, result.mean_ranks)
    if not np.isfinite(result.standard_errors).all():
        source.skip("the strengths, since glm has no answer where some are infinite.")
        return
    origin = "rep(1 / nrow(x), nrow(x))"
    if result.reference is not None:
        origin = f"rownames(x) == {string(result.reference)}"
    source.add(f"fit <- strengths(x, {origin}, robust = {literal(result.robust)})")
    source.check("strength", result.strengths, "fit$strength", 0, 1e-6, TOOLS)
    source.check("standard error", result.standard_errors, "fit$error", 0, 1e-6, TOOLS)


@check_in_r.register
def _(result: stats.FriedmanResult, source: Source) -> None:
    table(source, result.blocks)
    friedman(result, source)
    mean_ranks(source, result.blocks, result.mean_ranks)


@check_in_r.register
def _(result: stats.SkillingsMackResult, source: Source) -> None:
    table(source, result.blocks)
    skillings_mack(result, source)


@check_in_r.register
def _(result: stats.PairwiseResult, source: Source) -> None:
    table(source, result.blocks)
    pairwise(result, source)


@check_in_r.register
def _(result: stats.RankBounds, source: Source) -> None:
    table(source, result.blocks)
    bounds(result, source)


@check_in_r.register
def _(result: stats.RankIntervals, source: Source) -> None:
    table(source, result.blocks)
    intervals(result, source)


@check_in_r.register
def _(result: stats.CompleteBlock, source: Source) -> None:
    table(source, result.blocks)
    complete_block(result, source)
