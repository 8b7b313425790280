"""R code that recomputes pairwise tests. In it, `x` is the table with higher better."""

import numpy as np

from beam import stats
from beam.analysis._common.r_check import reranks
from beam.r._literals import literal, string
from beam.r._source import Source

UNDERFLOW = 1e-300  # R underflows a little before beam.
_PAIRS = "pair_names(x, pairs)"
_PMCMR = {
    "conover": "frdAllPairsConoverTest",
    "dunn": "frdAllPairsSiegelTest",
    "exact_rank_sums": "frdAllPairsExactTest",
}
_MOST_CELLS_FOR_PMCMR_EXACT = 50  # beyond which it takes minutes
_MOST_WALSH_AVERAGES = 100_000_000  # R lists and sorts them all
_MOST_PAIRS = 1_000_000  # The script lists several numbers for each, and R tests them one by one.


def _alternative_for_x(result: stats.PairwiseResult) -> str:
    """R's name of the alternative for `x`, which is minus the scores if lower is better."""
    if result.alternative == "two-sided":
        return '"two.sided"'
    higher = (result.alternative == "greater") == result.blocks.higher_is_better
    return '"greater"' if higher else '"less"'


def _pairs(result: stats.PairwiseResult, source: Source) -> None:
    if result.control is not None:
        source.add(
            f"control <- match({string(result.control)}, rownames(x))",
            "pairs <- cbind(seq_len(nrow(x))[-control], control)",
        )
    elif result.alternative == "two-sided" or result.blocks.k == 2:
        source.add("pairs <- t(combn(nrow(x), 2))")
    else:
        source.add("pairs <- which(diag(nrow(x)) == 0, arr.ind = TRUE)[, 2:1]")
    source.add(
        "sides <- pair_sides(x, t(pairs))",
        "each_pair <- function(f, ...) "
        "sapply(seq_len(nrow(pairs)), function(p) f(sides$a[p, ], sides$b[p, ], ...))",
        f"alternative <- {_alternative_for_x(result)}",
    )
    for name, counts, test in (
        ("n", result.n, "a >= b | a < b"),
        ("wins", result.wins, "a > b"),
        ("ties", result.ties, "a == b"),
    ):
        code = f"each_pair(function(a, b) sum({test}, na.rm = TRUE))"
        source.check(name, counts[result.pairs], code, 0, labels=_PAIRS)


def _nemenyi(result: stats.PairwiseResult, source: Source) -> None:
    k = result.blocks.k
    error = 1e-8 if k <= 10 else 1e-7 if k <= 20 else 1e-5  # the accuracy of R's ptukey
    p = "pmcmr_p(PMCMRplus::frdAllPairsNemenyiTest(as_blocks(x)), pairs)"
    if not reranks(result.blocks):
        source.add("means <- rowMeans(within_ranks(x))")
        p = (
            "ptukey(abs(means[pairs[, 1]] - means[pairs[, 2]]) / "
            "sqrt(nrow(x) * (nrow(x) + 1) / (12 * ncol(x))), nrow(x), Inf, lower.tail = FALSE)"
        )
    source.check("Nemenyi p-value", result.p_value[result.pairs], p, 0, error, _PAIRS)
    q = (
        f"uniroot(function(q) ptukey(q, nrow(x), Inf) - (1 - {result.alpha!r}), c(0, 20), "
        "tol = 1e-12)$root"
    )
    cd = f"{q} *\n  sqrt(nrow(x) * (nrow(x) + 1) / (12 * ncol(x)))"
    tolerance = max(2e-7, 1e-9 / result.alpha)
    source.check("critical difference", result.critical_difference, cd, tolerance)


def _signed_rank_options(result: stats.PairwiseResult) -> str:
    return f"most_exact = {result.most_exact}, pratt = {literal(result.zero_method == 'pratt')}"


def _unadjusted(result: stats.PairwiseResult) -> str:
    blocks, two_sided = result.blocks, result.alternative == "two-sided"
    if result.test == "wilcoxon":
        return f"each_pair(wilcoxon_p, alternative, {_signed_rank_options(result)})"
    if result.test == "sign":
        return "each_pair(sign_test_p, alternative)"
    small = blocks.k * blocks.n <= _MOST_CELLS_FOR_PMCMR_EXACT and reranks(blocks)
    if result.test == "exact_rank_sums" and (blocks.has_gaps or not (small and two_sided)):
        return "exact_rank_sums_p(x, pairs, alternative)"
    p = f'pmcmr_p(PMCMRplus::{_PMCMR[result.test]}(as_blocks(x), p.adjust.method = "none"), pairs)'
    return p if two_sided else f"one_sided({p}, x, pairs, alternative)"


def _effects(result: stats.PairwiseResult, source: Source) -> None:
    if len(result.pairs[0]) * result.blocks.n**2 / 2 > _MOST_WALSH_AVERAGES:
        source.skip("the effect sizes, since R would list too many Walsh averages.")
        return
    sign = "1" if result.blocks.higher_is_better else "-1"
    source.add(
        f"effects <- each_pair(function(a, b) effect_sizes({sign} * a, {sign} * b, "
        f"{result.alpha!r}, {string(result.alternative)}, {_signed_rank_options(result)}))"
    )
    columns, scores = result.main_table().columns, abs(result.blocks.values)
    rounding = 1e-11 * float(scores[np.isfinite(scores)].max(initial=0))  # that of the scores
    for row, name in enumerate(("estimate", "lower", "upper"), 1):
        code = f"exp(effects[{row}, ])" if result.ratios else f"effects[{row}, ]"
        source.check(name, columns[name], code, absolute=rounding, labels=_PAIRS)
    source.check("rank-biserial r", columns["effect_size"], "effects[4, ]", 0, 1e-13, _PAIRS)


def pairwise(result: stats.PairwiseResult, source: Source) -> None:
    if len((at := result.pairs)[0]) > _MOST_PAIRS:
        source.skip(f"the tests of the pairs, since there are more than {_MOST_PAIRS:,}.")
        return
    _pairs(result, source)
    if result.test == "nemenyi":
        _nemenyi(result, source)
    elif result.test == "conover" and np.isnan(result.statistic[at]).all():
        source.skip("Conover's p-values, which are undefined without residual variance.")
    elif result.test in ("conover", "dunn") and not reranks(result.blocks):
        source.skip("the p-values, since PMCMRplus would change these ranks by ranking them again.")
    else:
        source.add(f"p <- {_unadjusted(result)}")
        adjust = result.adjust.upper() if result.adjust in ("bh", "by") else result.adjust
        for name, found, code in (
            ("unadjusted p-value", result.p_unadjusted, "p"),
            ("adjusted p-value", result.p_value, f"p.adjust(p, {string(adjust)})"),
        ):
            source.check(name, found[at], code, absolute=UNDERFLOW, labels=_PAIRS)
    _effects(result, source)
