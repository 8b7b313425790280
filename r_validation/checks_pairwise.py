"""Pairwise tests, and the adjustment of p-values."""

import numpy as np

from beam import stats
from r_validation.checks_omnibus import disagree
from r_validation.harness import Check, Tolerance
from r_validation.tables import BLOCKS_IN_ROWS, complete, gapped, pick, size, until

RELATIVE = Tolerance(relative=1e-10)
ADJUSTMENTS = ("holm", "hochberg", "hommel", "bonferroni", "BH", "none")


def pairs(matrix):
    """The lower triangle, column by column, as R reads it."""
    return matrix.T[np.triu_indices(len(matrix), 1)]


def family_case(table, control=False, **options):
    def case(rng):
        scores = table(rng)
        # R's Hommel adjustment is quadratic in the number of pairs.
        adjust = pick(rng, *(a for a in ADJUSTMENTS if a != "hommel" or len(scores) < 20))
        chosen = int(rng.integers(len(scores))) if control else None
        return {"scores": scores, "adjust": adjust, "control": chosen, **options}

    return case


def family(test, statistic=lambda values: values):
    def run(scores, adjust, control, **options):
        result = test(scores, adjust=adjust, control=control, higher_is_better=False, **options)
        take = pairs if control is None else lambda matrix: np.delete(matrix[:, control], control)
        return {"statistic": statistic(take(result.statistic)), "p": take(result.p_value)}

    return run


def pmcmr(name, function, test, table, n_cases, note=""):
    """A test of a complete table. PMCMRplus takes the first tool as the control."""
    source = f"""function(scores, adjust, control) {{
      if (!is.null(control)) scores <- rbind(scores[control + 1, ], scores[-control - 1, ])
      {BLOCKS_IN_ROWS}
      test <- PMCMRplus::{function}(y, p.adjust.method = adjust)
      lower <- lower.tri(test$p.value, diag = TRUE)
      list(statistic = abs(test$statistic[lower]), p = test$p.value[lower])
    }}"""
    case = family_case(table, control="ManyOne" in function)
    tolerance = {"statistic": Tolerance(relative=1e-10, absolute=1e-12), "p": RELATIVE}
    return Check(
        name, function, "PMCMRplus", case, family(test, abs), source, tolerance, n_cases, note
    )


def nemenyi(scores, alpha):
    result = stats.nemenyi(scores, alpha=alpha)
    return {
        "q": pairs(result.statistic),
        "p": pairs(result.p_value),
        "CD": result.critical_difference,
    }


def nemenyi_check(least, most, p_error, n_cases, note=""):
    def case(rng):
        scores = until(lambda s: len(s) >= least, lambda: complete(rng, most_tools=most))
        return {"scores": scores, "alpha": pick(rng, 0.01, 0.05, 0.1)}

    return Check(
        f"nemenyi, {least} to {most} tools",
        "frdAllPairsNemenyiTest, qtukey",
        "PMCMRplus",
        case,
        nemenyi,
        f"""function(scores, alpha) {{ {BLOCKS_IN_ROWS}
          test <- PMCMRplus::frdAllPairsNemenyiTest(y)
          lower <- lower.tri(test$p.value, diag = TRUE)
          list(q = abs(test$statistic[lower]), p = test$p.value[lower],
               CD = qtukey(1 - alpha, k, Inf) * sqrt(k * (k + 1) / (12 * n)))
        }}""",
        {
            "q": Tolerance(relative=1e-10, absolute=1e-12),
            "p": Tolerance(absolute=p_error),
            "CD": Tolerance(relative=2e-7),
        },
        n_cases,
        note,
    )


def each_pair(one_pair):
    """R source that applies `one_pair`, a body giving c(statistic, p), to rows i and j."""
    return f"""function(scores, adjust, control, method = NULL) {{
      k <- nrow(scores)
      pairs <- if (is.null(control)) combn(k, 2)
               else rbind(control + 1, setdiff(1:k, control + 1))
      found <- apply(pairs, 2, function(pair) {{
        i <- pair[2]; j <- pair[1]
        both <- !is.na(scores[i, ]) & !is.na(scores[j, ])
        if (!any(both)) return(c(NA, NA))
        {one_pair}
      }})
      list(statistic = found[1, ], p = p.adjust(found[2, ], adjust))
    }}"""


DIFFERENCES = """
  d <- (scores[i, ] - scores[j, ])[both & scores[i, ] != scores[j, ]]
  if (!length(d)) return(c(0, 1))
"""
WILCOX_TEST = """
  test <- wilcox.test(d, exact = method == "exact", digits.rank = 10)
  c(test$statistic, test$p.value)
"""
# coin is given the signed ranks, since it neither rounds differences nor takes infinite ones.
WILCOXSIGN_TEST = """
  d <- sign(d) * rank(signif(abs(d), 10))
  if (length(d) == 1) return(c(d > 0, 1))
  exact <- method == "exact" || length(d) < 50
  p <- if (!exact) wilcox.test(d, exact = FALSE)$p.value else coin::pvalue(coin::wilcoxsign_test(
    d ~ numeric(length(d)), distribution = "exact", zero.method = "Wilcoxon"))
  c(sum(d[d > 0]), p)
"""
CONVOLUTION = """
  ranks <- apply(scores[, both, drop = FALSE], 2, rank, na.last = "keep")
  mass <- 1
  for (s in colSums(!is.na(ranks))) {
    d <- (1 - s):(s - 1)
    joint <- outer(mass, (d != 0) * (s - abs(d)) / (s * (s - 1)))
    mass <- as.vector(rowsum(as.vector(joint), as.vector(row(joint) + col(joint))))
  }
  observed <- sum(ranks[i, ] - ranks[j, ])
  c(observed, sum(mass[abs(seq_along(mass) - (length(mass) + 1) / 2) >= abs(observed)]))
"""


def shared_check(name, reference, package, test, body, case, n_cases, note=""):
    tolerance = {"statistic": Tolerance(), "p": RELATIVE}
    return Check(
        name, reference, package, case, family(test), each_pair(body), tolerance, n_cases, note
    )


def either_family(table, **options):
    return lambda rng: family_case(table, rng.random() < 0.3, **options)(rng)


def untied(rng):
    scores = gapped(rng, most_tools=6, most_datasets=150)
    noise = rng.normal(size=scores.shape) + rng.normal(size=(len(scores), 1)) / 2
    return np.where(np.isnan(scores), np.nan, noise.round(9))


def adjust_case(rng):
    p = rng.random(size(rng, 1, 200)) ** pick(rng, 1, 5, 100)
    p = p.round(2) if rng.random() < 0.3 else p
    p[rng.random(len(p)) < pick(rng, 0, 0.3)] = np.nan
    return {"p": p, "method": pick(rng, *ADJUSTMENTS)}


def small(rng):
    return complete(rng, most_tools=5, most_datasets=8)


CHECKS = [
    # The tolerances are those of R's ptukey and qtukey.
    nemenyi_check(2, 10, 1e-8, 200),
    nemenyi_check(11, 20, 1e-7, 60),
    nemenyi_check(21, 100, 1e-5, 40),
    pmcmr(
        "conover",
        "frdAllPairsConoverTest",
        stats.conover,
        lambda rng: until(disagree, lambda: complete(rng)),
        200,
    ),
    pmcmr("dunn", "frdAllPairsSiegelTest", stats.dunn, complete, 200),
    pmcmr("dunn, control", "frdManyOneDemsarTest", stats.dunn, complete, 200),
    pmcmr("exact_rank_sums", "frdAllPairsExactTest", stats.exact_rank_sums, small, 60),
    pmcmr("exact_rank_sums, control", "frdManyOneExactTest", stats.exact_rank_sums, small, 60),
    shared_check(
        "exact_rank_sums, gaps",
        "base R: direct convolution",
        "base",
        stats.exact_rank_sums,
        CONVOLUTION,
        either_family(lambda rng: gapped(rng, most_tools=9, most_datasets=40)),
        150,
    ),
    shared_check(
        "wilcoxon, exact",
        "wilcox.test(exact=TRUE)",
        "stats",
        stats.wilcoxon,
        DIFFERENCES + WILCOX_TEST,
        either_family(untied, method="exact"),
        150,
    ),
    shared_check(
        "wilcoxon, normal",
        "wilcox.test(exact=FALSE, digits.rank=10)",
        "stats",
        stats.wilcoxon,
        DIFFERENCES + WILCOX_TEST,
        either_family(lambda rng: gapped(rng, most_tools=12, most_datasets=200), method="normal"),
        200,
        "Equal infinities are a zero difference. Tools that never differ have p = 1, where R "
        "has NaN.",
    ),
    shared_check(
        "wilcoxon, auto with ties",
        'wilcoxsign_test(distribution="exact")',
        "coin",
        stats.wilcoxon,
        DIFFERENCES + WILCOXSIGN_TEST,
        either_family(lambda rng: gapped(rng, most_tools=4, most_datasets=90), method="auto"),
        200,
    ),
    Check(
        "p_adjust",
        "p.adjust",
        "stats",
        adjust_case,
        lambda p, method: {"p": stats.p_adjust(p, method)},
        "function(p, method) list(p = p.adjust(p, method))",
        RELATIVE,
        n_cases=600,
    ),
]
