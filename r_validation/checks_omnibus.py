"""Friedman, Skillings-Mack and the adjusted ranks."""

import numpy as np
from scipy.sparse import csgraph

from beam import stats
from r_validation.harness import Check, Tolerance
from r_validation.tables import BLOCKS_IN_ROWS, complete, gapped, has_variance, pick, until

RELATIVE = Tolerance(relative=1e-10)
# R reaches a statistic of 0 by subtracting large numbers.
STATISTIC = Tolerance(relative=1e-10, absolute=1e-12)
TEST = {"statistic": STATISTIC, "df": Tolerance(), "p": RELATIVE}


def outcome(result):
    return {"statistic": result.statistic, "df": result.df, "p": result.p_value}


def complete_case(rng):
    return {"scores": complete(rng)}


def disagree(scores):
    order = np.greater(scores[:, None], scores[None])
    return bool((order != order[..., :1]).any())


def disagreeing_case(rng):
    return {"scores": until(disagree, lambda: complete(rng))}


def friedman(scores):
    result = stats.friedman(scores)
    return {**outcome(result), "mean ranks": result.mean_ranks}


def uncorrected(scores):
    chi2, f = (stats.friedman(scores, tie_correction=False, method=m) for m in ("chi2", "f"))
    return {"statistic": chi2.statistic, "p": chi2.p_value, "F": f.statistic, "p of F": f.p_value}


def connected(scores):
    present = ~np.isnan(scores)
    return csgraph.connected_components(present @ present.T)[0] == 1


def published_design(scores):
    return connected(scores) and (~np.isnan(scores)).any(axis=0).all()


def coin_case(rng):
    return {"scores": until(has_variance, lambda: gapped(rng, most_tools=40, most_datasets=40))}


def any_design(scores):
    result = stats.skillings_mack(scores)
    return {**outcome(result), "sums": result.adjusted_rank_sums}


def all_ordered(scores):
    """Whether a chain of wins orders every pair, so that the fit has one limit."""
    chains = np.isfinite(csgraph.shortest_path((scores[:, None] >= scores[None]).any(axis=2)))
    return (chains | chains.T).all()


def adjusted_case(rng):
    scores = until(all_ordered, lambda: gapped(rng, most_tools=30))
    return {"scores": scores, "higher": pick(rng, True, False)}


# `a` holds the weighted, centred ranks of the scores present; rank 1 is the highest score.
WEIGHTED_RANKS = """
  a <- apply(-scores, 2, function(x) {
    s <- sum(!is.na(x))
    sqrt(12 / (s + 1)) * (rank(x, na.last = "keep") - (s + 1) / 2)
  })
"""

CHECKS = [
    Check(
        "friedman",
        "friedman.test",
        "stats",
        complete_case,
        friedman,
        """function(scores) {
          test <- friedman.test(t(scores))
          list(statistic = test$statistic, df = test$parameter, p = test$p.value,
               `mean ranks` = rowMeans(apply(-scores, 2, rank)))
        }""",
        {**TEST, "mean ranks": RELATIVE},
        n_cases=1000,
    ),
    Check(
        "friedman, F",
        'friedmanTest(dist="FDist")',
        "PMCMRplus",
        disagreeing_case,
        lambda scores: outcome(stats.friedman(scores, method="f")),
        f"""function(scores) {{ {BLOCKS_IN_ROWS}
          test <- PMCMRplus::friedmanTest(y, dist = "FDist")
          list(statistic = test$statistic, df = test$parameter, p = test$p.value)
        }}""",
        TEST,
        n_cases=300,
        note="If all datasets rank the tools alike, F is infinite. R's depends on rounding, so "
        "these cases are left out.",
    ),
    Check(
        "friedman, Kendall's W",
        "kendall(correct=TRUE)",
        "irr",
        complete_case,
        lambda scores: {"W": stats.friedman(scores).kendall_w},
        "function(scores) list(W = irr::kendall(scores, correct = TRUE)$value)",
        STATISTIC,
        n_cases=300,
    ),
    Check(
        "friedman, no tie correction",
        "kendall(correct=FALSE), pf",
        "irr",
        disagreeing_case,
        uncorrected,
        """function(scores) {
          k <- nrow(scores); n <- ncol(scores)
          test <- irr::kendall(scores, correct = FALSE)
          f <- (n - 1) * test$statistic / (n * (k - 1) - test$statistic)
          list(statistic = test$statistic, p = test$p.value,
               F = f, `p of F` = pf(f, k - 1, (k - 1) * (n - 1), lower.tail = FALSE))
        }""",
        {"statistic": STATISTIC, "F": STATISTIC, "p": RELATIVE, "p of F": RELATIVE},
        n_cases=300,
    ),
    Check(
        "skillings_mack",
        "skillingsMackTest",
        "PMCMRplus",
        lambda rng: {"scores": until(published_design, lambda: gapped(rng))},
        lambda scores: outcome(stats.skillings_mack(scores)),
        f"""function(scores) {{ {BLOCKS_IN_ROWS}
          test <- PMCMRplus::skillingsMackTest(y)
          list(statistic = test$statistic, df = test$parameter, p = test$p.value)
        }}""",
        TEST,
        n_cases=300,
        note="The degrees of freedom are the tools less the connected groups, where PMCMRplus "
        "always takes k − 1. An empty dataset adds nothing.",
    ),
    Check(
        "skillings_mack, any design",
        "base R: eigen",
        "base",
        lambda rng: {"scores": until(has_variance, lambda: gapped(rng))},
        any_design,
        f"""function(scores) {{ {WEIGHTED_RANKS}
          sums <- rowSums(a, na.rm = TRUE)
          shared <- tcrossprod(!is.na(scores))
          e <- eigen(diag(rowSums(shared)) - shared, symmetric = TRUE)
          kept <- e$values > 1e-8
          statistic <- sum(crossprod(e$vectors, sums)[kept]^2 / e$values[kept])
          list(statistic = statistic, df = sum(kept), sums = sums,
               p = pchisq(statistic, sum(kept), lower.tail = FALSE))
        }}""",
        {**TEST, "sums": STATISTIC},
        n_cases=1000,
    ),
    # coin's own p-values are 0 below about 1e-16, so the reference is pchisq of its statistic.
    Check(
        "skillings_mack, tie correction",
        'independence_test(teststat="quadratic")',
        "coin",
        coin_case,
        lambda scores: outcome(stats.skillings_mack(scores, tie_correction=True)),
        f"""function(scores) {{ {WEIGHTED_RANKS}
          used <- !is.na(a) & colSums(!is.na(a))[col(a)] > 1
          d <- data.frame(a = a[used], tool = factor(row(a)[used]), block = factor(col(a)[used]))
          test <- coin::independence_test(a ~ tool | block, d, teststat = "quadratic")
          statistic <- coin::statistic(test); df <- test@statistic@df
          list(statistic = statistic, df = df, p = pchisq(statistic, df, lower.tail = FALSE))
        }}""",
        TEST,
        n_cases=300,
    ),
    Check(
        "adjusted_ranks",
        "glm(family=binomial)",
        "stats",
        adjusted_case,
        lambda scores, higher: {"ranks": stats.adjusted_ranks(scores, higher_is_better=higher)},
        """function(scores, higher) {
          if (!higher) scores <- -scores
          k <- nrow(scores); pairs <- combn(k, 2)
          a <- scores[pairs[1, ], , drop = FALSE]; b <- scores[pairs[2, ], , drop = FALSE]
          won <- rowSums((a > b) + (a == b) / 2, na.rm = TRUE)
          met <- rowSums(!is.na(a) & !is.na(b))
          x <- (diag(k)[pairs[1, ], , drop = FALSE] - diag(k)[pairs[2, ], , drop = FALSE])[, -1]
          fit <- glm(cbind(won, met - won) ~ x - 1, binomial, epsilon = 1e-11, maxit = 100)
          strength <- c(0, coef(fit))
          list(ranks = 0.5 + colSums(plogis(outer(strength, strength, "-"))))
        }""",
        Tolerance(absolute=1e-6),
        n_cases=300,
        note="If a tool wins everything, beam returns the limit that `glm` approaches. If no "
        "chain of wins orders two tools, beam takes an even match and warns; these cases are "
        "left out.",
    ),
]
