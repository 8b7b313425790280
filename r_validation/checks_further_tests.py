"""The tests of Quade, Page and Kendall, the sign-flip test, and Bradley-Terry strengths."""

import numpy as np

from beam import stats
from r_validation.harness import Check, Tolerance
from r_validation.tables import BLOCKS_IN_ROWS, complete, gapped, has_variance, pick, size, until

RELATIVE = Tolerance(relative=1e-10, absolute=1e-300)
NEAR_ZERO = Tolerance(relative=1e-10, absolute=1e-12)
ALTERNATIVES = ("two-sided", "greater", "less")


def fields(function, *names):
    return lambda **case: {name: getattr(function(**case), name) for name in names}


def whole_numbers(rng):
    """R compares ranges exactly, so they must be free of rounding error."""
    scores = until(
        lambda s: np.isfinite(stats.quade(s).statistic),
        lambda: (complete(rng, infinite=False) * 1e5).round(),
    )
    return {"scores": scores}


def untied(rng, most_tools, most_datasets):
    k, n = size(rng, 3, most_tools), size(rng, 2, most_datasets)
    return (rng.normal(size=(k, n)) + pick(rng, 0, 0.3) * np.arange(k)[:, None]).round(9)


def two_variables(rng, least, most, decimals):
    x = rng.normal(size=size(rng, least, most))
    y = pick(rng, 0, 0.3, -1) * x + rng.normal(size=len(x))
    return x.round(decimals), y.round(decimals)


def kendall_case(rng):
    x, y = until(
        lambda xy: min(map(np.ptp, xy)) > 0, lambda: two_variables(rng, 3, 400, pick(rng, 9, 1, 0))
    )
    return {"x": x, "y": y, "alternative": pick(rng, *ALTERNATIVES)}


def interval_case(rng):
    x, y = until(
        lambda xy: abs(stats.spearman(*xy).rho) < 1,
        lambda: two_variables(rng, 4, 200, pick(rng, 9, 1)),
    )
    return {"x": x, "y": y, "level": pick(rng, 0.9, 0.95, 0.99)}


def fit_case(rng):
    def usable(scores):
        linked = len(stats.skillings_mack(scores).components) == 1
        return linked and np.isfinite(stats.bradley_terry(scores).standard_errors).all()

    scores = until(usable, lambda: gapped(rng, most_tools=8, most_datasets=40))
    return {"scores": scores, "robust": pick(rng, True, False)}


CHECKS = [
    Check(
        "quade",
        "quade.test",
        "stats",
        whole_numbers,
        fields(stats.quade, "statistic", "df", "p_value"),
        """function(scores) {
          test <- quade.test(t(scores))
          list(statistic = test$statistic, df = test$parameter, p_value = test$p.value)
        }""",
        {"statistic": NEAR_ZERO, "df": Tolerance(), "p_value": RELATIVE},
        200,
        "Ranges that agree to 12 significant digits tie. R lets rounding error split them.",
    ),
    Check(
        "page, exact",
        "PageTest",
        "DescTools",
        lambda rng: {"scores": untied(rng, 8, 30)},
        fields(stats.page, "statistic", "p_value"),
        """function(scores) {
          test <- DescTools::PageTest(t(scores))
          list(statistic = test$statistic, p_value = test$p.value)
        }""",
        NEAR_ZERO,
        100,
        "The exact test conditions on ties, and that of DescTools does not.",
    ),
    Check(
        "page, normal",
        "independence_test",
        "coin",
        lambda rng: {
            "scores": until(has_variance, lambda: complete(rng, 30)),
            "alternative": pick(rng, *ALTERNATIVES),
            "method": "normal",
        },
        fields(stats.page, "p_value"),
        f"""function(scores, alternative, method) {{ {BLOCKS_IN_ROWS}
          r <- apply(y, 1, rank)
          d <- data.frame(rank = c(r), place = c(row(r)), block = factor(col(r)))
          list(p_value = coin::pvalue(coin::independence_test(rank ~ place | block, d,
            alternative = sub("-", ".", alternative))))
        }}""",
        Tolerance(relative=1e-10, absolute=1e-15),
        100,
        "Unlike in PMCMRplus, the normal approximation allows for ties and has no continuity "
        "correction.",
    ),
    Check(
        "kendall",
        'cor.test(method="kendall")',
        "stats",
        kendall_case,
        fields(stats.kendall, "tau", "statistic", "p_value"),
        """function(x, y, alternative) {
          test <- cor.test(x, y, method = "kendall", alternative = sub("-", ".", alternative))
          list(tau = test$estimate, statistic = test$statistic, p_value = test$p.value)
        }""",
        {"tau": NEAR_ZERO, "statistic": NEAR_ZERO, "p_value": Tolerance(1e-10, 1e-14)},
        300,
        "Small exact p-values keep their relative accuracy, which R's lose.",
    ),
    Check(
        "kendall_matrix",
        'cor(method="kendall", use="pairwise.complete.obs")',
        "stats",
        lambda rng: {"x": gapped(rng, most_tools=300, most_datasets=8), "min_pairwise": 2},
        fields(stats.kendall_matrix, "tau"),
        """function(x, min_pairwise)
          list(tau = cor(x, method = "kendall", use = "pairwise.complete.obs"))""",
        Tolerance(absolute=1e-13),
        150,
    ),
    Check(
        "spearman, interval",
        "SpearmanRho(conf.level=)",
        "DescTools",
        interval_case,
        lambda **case: fields(stats.spearman, "lower", "upper")(**case, interval="fisher"),
        """function(x, y, level) {
          found <- DescTools::SpearmanRho(x, y, conf.level = level)
          list(lower = found[2], upper = found[3])
        }""",
        Tolerance(absolute=1e-12),
        100,
    ),
    Check(
        "bradley_terry",
        "glm(binomial), vcovCL",
        "sandwich",
        fit_case,
        lambda **case: fields(stats.bradley_terry, "strengths", "standard_errors")(
            **case, reference=0
        ),
        """function(scores, robust) {
          games <- expand.grid(a = seq_len(nrow(scores)), b = seq_len(nrow(scores)),
                               on = seq_len(ncol(scores)))
          a <- scores[cbind(games$a, games$on)]; b <- scores[cbind(games$b, games$on)]
          games$won <- (a > b) + (a == b) / 2
          games <- games[games$a < games$b & !is.na(games$won), ]
          unit <- diag(nrow(scores))[, -1, drop = FALSE]
          design <- unit[games$a, , drop = FALSE] - unit[games$b, , drop = FALSE]
          fit <- glm(games$won ~ design - 1, binomial, epsilon = 1e-14, maxit = 100)
          covariance <- if (robust) sandwich::vcovCL(fit, games$on, type = "HC0") else vcov(fit)
          list(strengths = c(0, coef(fit)), standard_errors = c(0, sqrt(abs(diag(covariance)))))
        }""",
        Tolerance(absolute=1e-6),
        100,
    ),
    Check(
        "sign_flip, exact",
        "base R: all patterns of signs",
        "base",
        lambda rng: {"scores": until(has_variance, lambda: gapped(rng, most_datasets=11))},
        fields(stats.sign_flip, "statistic", "p_value"),
        """function(scores) {
          s <- colSums(!is.na(scores))[col(scores)]
          terms <- sqrt(12 / (s + 1)) * (apply(scores, 2, rank, na.last = "keep") - (s + 1) / 2)
          terms <- terms / sqrt(rowSums((s - 1) * !is.na(scores)))
          terms[!is.finite(terms)] <- 0
          all <- colSums((terms %*% t(expand.grid(rep(list(c(1, -1)), ncol(terms)))))^2)
          list(statistic = all[1], p_value = mean(all >= all[1] - 1e-9))
        }""",
        NEAR_ZERO,
        100,
        own_code=True,
    ),
]
