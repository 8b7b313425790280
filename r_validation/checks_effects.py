"""Effect sizes, one-sided tests, Pratt's rule and the sign test."""

import numpy as np

from beam import stats
from r_validation.harness import Check, Tolerance
from r_validation.tables import BLOCKS_IN_ROWS, complete, pick, size, until

RELATIVE, ROUNDING = Tolerance(relative=1e-10), Tolerance(absolute=1e-12)
ALTERNATIVES = ("two-sided", "greater", "less")


def pair_case(least, most, tied=False, alternatives=ALTERNATIVES):
    """Differences, which are whole numbers if they tie so that R too sees the ties."""

    def draw(rng):
        d = rng.standard_t(3, size(rng, least, most)) + pick(rng, 0, 0.3, -1)
        return (d * pick(rng, 1, 3, 10)).round() if tied else d.round(9)

    return lambda rng: {
        "d": until(lambda d: np.count_nonzero(d) >= least, lambda: draw(rng)),
        "alternative": pick(rng, *alternatives),
        "alpha": pick(rng, 0.01, 0.05, 0.1),
    }


def pair(test, *names, **options):
    def run(d, alternative, alpha):
        result = test([d, 0 * d], alternative=alternative, alpha=alpha, **options)
        return {name: getattr(result, name)[0, 1] for name in names}

    return run


def r_function(body):
    return f"""function(d, alternative, alpha) {{
      alternative <- sub("-", ".", alternative); {body}
    }}"""


def wilcox(function, options, estimate=True):
    return r_function(f"""
      test <- {function}(d, alternative = alternative, conf.int = TRUE, conf.level = 1 - alpha,
                         {options})
      list(p_value = test$p.value, lower = test$conf.int[1], upper = test$conf.int[2]
           {", estimate = test$estimate" if estimate else ""})""")


def one_sided_case(most_tools, most_datasets):
    return lambda rng: {
        "scores": complete(rng, most_tools, most_datasets),
        "alternative": pick(rng, "greater", "less"),
    }


def against_first(scores, alternative):
    result = stats.dunn(scores, control=0, alternative=alternative, adjust="by")
    return {"p": result.p_value[1:, 0]}


def steps_of_limits(d, alternative, alpha):
    """The places of the estimate and the limits among the distinct Walsh averages."""
    found = pair(stats.wilcoxon, "estimate", "lower", "upper")(d, alternative, alpha)
    averages = np.unique(np.add.outer(d[d != 0], d[d != 0]) / 2)
    return {name: np.searchsorted(averages, value) for name, value in found.items()}


LIMITS = ("p_value", "lower", "upper")
CHECKS = [
    Check(
        "Hodges-Lehmann, exact",
        "wilcox.test(conf.int=TRUE, exact=TRUE)",
        "stats",
        pair_case(8, 120),
        pair(stats.wilcoxon, *LIMITS, "estimate", method="exact"),
        wilcox("wilcox.test", "exact = TRUE"),
        {"p_value": RELATIVE, "lower": ROUNDING, "upper": ROUNDING, "estimate": ROUNDING},
        200,
        "With too few datasets for the level, beam's interval is infinite. R lowers the level.",
    ),
    Check(
        "Hodges-Lehmann, exact with ties, in steps between Walsh averages",
        "wilcox.exact(conf.int=TRUE)",
        "exactRankTests",
        pair_case(12, 45, tied=True, alternatives=["two-sided"]),
        steps_of_limits,
        r_function("""
          test <- exactRankTests::wilcox.exact(d, conf.int = TRUE, conf.level = 1 - alpha)
          averages <- unique(c(outer(d[d != 0], d[d != 0], "+") / 2))
          limits <- test$conf.int
          found <- list(estimate = test$estimate, lower = limits[1], upper = limits[2])
          lapply(found, function(value) sum(averages < value))"""),
        Tolerance(absolute=1),
        60,
        "With ties, its estimate is the median of the Walsh averages, where R's root search can "
        "stop beside it. Its limits can lie one step from those of exactRankTests, so that "
        "swapping two tools mirrors them.",
        row="Hodges-Lehmann, in Walsh averages",
    ),
    Check(
        "Hodges-Lehmann, normal, with ties",
        "wilcox.test(conf.int=TRUE, exact=FALSE)",
        "stats",
        pair_case(30, 300, tied=True),
        pair(stats.wilcoxon, *LIMITS, method="normal"),
        wilcox("wilcox.test", "exact = FALSE, tol.root = 1e-10", estimate=False),
        {"p_value": RELATIVE, "lower": Tolerance(absolute=1e-8), "upper": Tolerance(absolute=1e-8)},
        150,
    ),
    Check(
        "Hodges-Lehmann estimate, with ties and zeros",
        "HodgesLehmann",
        "DescTools",
        pair_case(2, 300, tied=True),
        pair(stats.wilcoxon, "estimate", zero_method="pratt"),
        r_function("list(estimate = DescTools::HodgesLehmann(d))"),
        ROUNDING,
        150,
        row="Hodges-Lehmann",
    ),
    Check(
        "wilcoxon, exact with ties, one- and two-sided",
        "wilcox.exact",
        "exactRankTests",
        pair_case(2, 60, tied=True),
        pair(stats.wilcoxon, "p_value", "statistic", method="exact"),
        r_function("""
          test <- exactRankTests::wilcox.exact(d, alternative = alternative, exact = TRUE)
          list(p_value = test$p.value, statistic = test$statistic)"""),
        RELATIVE,
        150,
    ),
    Check(
        "wilcoxon, Pratt's rule",
        'wilcoxsign_test(zero.method="Pratt", distribution="exact")',
        "coin",
        pair_case(2, 45, tied=True),
        pair(stats.wilcoxon, "p_value", zero_method="pratt"),
        r_function("""list(p_value = coin::pvalue(coin::wilcoxsign_test(d ~ numeric(length(d)),
          zero.method = "Pratt", distribution = "exact", alternative = alternative)))"""),
        RELATIVE,
        150,
    ),
    Check(
        "sign_test",
        "binom.test",
        "stats",
        pair_case(2, 2000, tied=True),
        pair(stats.sign_test, "p_value", "statistic"),
        r_function("""
          test <- binom.test(sum(d > 0), sum(d != 0), alternative = alternative)
          list(p_value = test$p.value, statistic = test$statistic)"""),
        Tolerance(relative=1e-10, absolute=1e-300),
        200,
    ),
    Check(
        "dunn, one-sided, Benjamini-Yekutieli",
        "frdManyOneDemsarTest",
        "PMCMRplus",
        one_sided_case(30, 60),
        against_first,
        f"""function(scores, alternative) {{ {BLOCKS_IN_ROWS}
          list(p = c(PMCMRplus::frdManyOneDemsarTest(y, alternative = alternative,
                                                     p.adjust.method = "BY")$p.value))
        }}""",
        RELATIVE,
        100,
    ),
]
