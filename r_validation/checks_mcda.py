"""Multi-criteria ranking and the dataset analyses, against the base-R versions in mcda.R."""

from functools import partial
from importlib.resources import files

import numpy as np

from beam import mcda
from beam._core.types import NORMALIZATIONS, POLARITIES, RULES
from r_validation.harness import Check, Tolerance
from r_validation.tables import BLOCKS_IN_ROWS, complete, has_variance, pick, size, until

FILES = ("r/ranks.R", "r/mcda.R", "analysis/_rank/check.R")
SOURCE = "\n".join(files("beam").joinpath(name).read_text(encoding="utf-8") for name in FILES)
CLOSE, EXACT = Tolerance(absolute=1e-12), Tolerance()
RELATIVE = Tolerance(relative=1e-10, absolute=1e-12)
HIGHER, LOWER = POLARITIES[:2]
THRESHOLDS = {"u_shape": "q", "v_shape": "p", "level": "qp", "linear": "qp", "gaussian": "s"}
# R source: `x` is the matrix that is weighted and aggregated.
PREPARE = """
  x <- scores
  for (j in seq_along(polarity)) x[, j] <- normalize_metric(scores[, j], polarity[j], strategy)
  x <- apply_missing(x, missing)
"""


def check(name, function, case, beam, r, tolerance=CLOSE, n_cases=100):
    """A check whose R function can call those of mcda.R."""
    source = f"local({{\n{SOURCE}\n{r}\n}})"
    return Check(name, f"mcda.R: {function}", "base", case, beam, source, tolerance, n_cases)


def draw_scores(rng, shape, gaps=True):
    """In (0, 10), with ties, ties up to rounding, gaps, a constant metric or identical tools."""
    levels = pick(rng, 2, 4, 10, 1000)
    scores = rng.integers(1, levels + 1, shape) / (levels + 1) * pick(rng, 1, 10)
    if rng.random() < 0.2:
        scores[..., 0] = scores.flat[0]
    if rng.random() < 0.2:
        scores[-1] = scores[0]
    if rng.random() < 0.3:
        scores *= 1 + rng.integers(-2, 3, shape) * 2.0**-52
    scores[rng.random(shape) < pick(rng, 0, 0.1, 0.3, 0.6) * gaps] = np.nan
    return scores


def draw_tensor(rng):
    return draw_scores(rng, (size(rng, 2, 12), size(rng, 1, 10), size(rng, 1, 5)))


def reduce_case(rng):
    tensor = draw_tensor(rng)
    return {"tensor": tensor, "rules": [pick(rng, *RULES) for _ in tensor.T]}


def normalize_case(rng, strategy):
    lower, upper = pick(rng, (None, None), (None, None), (0, 10), (1e-4, None), (None, 12))
    return {
        "x": draw_scores(rng, (size(rng, 1, 20), 1)),
        "polarity": "target_value" if strategy == "target_relative" else pick(rng, *POLARITIES),
        "strategy": strategy,
        "lower": lower,
        "upper": upper,
        "baseline": pick(rng, 0.2, 0.6, 4.0),
        # A score on the target has no log distance. 0.5 and 5 have scores equally far either side.
        "target": 0.4321 if strategy == "log_min_max" else pick(rng, 0.5, 0.6, 5.0),
    }


def normalize(x, polarity, strategy, lower, upper, baseline, target):
    return {"normalized": mcda.normalize(x, polarity, strategy, (lower, upper), baseline, target)}


def matrix_case(rng, missing=None, most_metrics=6):
    missing = missing or pick(rng, "error", "worst", "impute")
    shape = size(rng, 1, 20), size(rng, 1, most_metrics)
    scores = until(
        lambda x: missing != "available" or not np.isnan(x).all(axis=1).any(),
        lambda: draw_scores(rng, shape, gaps=missing != "error"),
    )
    return {
        "scores": scores,
        "polarity": [pick(rng, HIGHER, LOWER) for _ in scores.T],
        "strategy": pick(rng, "min_max", "min_max", "log_min_max", "rank", "zscore"),
        "missing": missing,
    }


def weighting_case(rng, name):
    return {**matrix_case(rng), "name": name}


def weighting(scores, polarity, strategy, missing, name):
    result = mcda.run(scores, polarity, name, missing=missing, normalization=strategy)
    return {"weights": result.weights}


def draw_options(rng, method, m):
    if method == "promethee_ii":
        kinds = [pick(rng, "usual", *THRESHOLDS) for _ in range(m)]
        # Simple fractions, so that leads fall exactly on the thresholds.
        values = {"q": (0, 0.25, 1 / 3), "p": (0.5, 2 / 3, 1), "s": (0.1, 0.5)}
        used = sorted({name for kind in kinds for name in THRESHOLDS.get(kind, "")})
        return {"preference": kinds, **{name: rng.choice(values[name], m) for name in used}}
    if method == "vikor":
        return {"v": pick(rng, 0.5, 0.5, 0.0, 0.3, 1.0)}
    return {"n_values": pick(rng, 2, 3, 3, 4)} if method == "comet" else {}


def ranking_case(rng, method="saw", missing=None):
    case = matrix_case(rng, missing, most_metrics=5)
    m = len(case["polarity"])
    weights = pick(rng, np.ones(m), rng.integers(1, 4, m) * 1.0, rng.random(m).round(3) + 0.01)
    if m > 1 and missing != "available" and rng.random() < 0.15:
        weights[-1] = 0
    return {**case, "weights": weights, "method": method, **draw_options(rng, method, m)}


def ranking(scores, polarity, strategy, missing, weights, method, **options):
    result = mcda.run(
        scores,
        polarity,
        weights,
        method,
        missing=missing,
        normalization=strategy,
        method_options=options,
    )
    return {"normalized": result.normalized, "composite": result.composite, "ranks": result.ranks}


def ranking_check(name, function, n_cases, **choices):
    r = f"""function(scores, polarity, strategy, missing, weights, method, ...) {{ {PREPARE}
      composite <- aggregate_scores(x, weights, method, list(...))
      list(normalized = x, composite = composite, ranks = competition_ranks(composite))
    }}"""
    tolerance = {"normalized": CLOSE, "composite": CLOSE, "ranks": EXACT}
    return check(name, function, partial(ranking_case, **choices), ranking, r, tolerance, n_cases)


def ahp_case(rng):
    m = size(rng, 1, 16)
    judged = rng.integers(1, pick(rng, 2, 4, 10), (m, m)) ** rng.choice([1.0, -1.0], (m, m))
    upper = np.where(np.triu(judged, 1) > 0, judged, 1)
    return {"comparisons": (upper / upper.T).round(pick(rng, 2, 15))}


def difference_case(rng):
    scores = until(has_variance, lambda: complete(rng, most_tools=20, most_datasets=40))
    return {"scores": scores, "higher": pick(rng, True, False), "alpha": pick(rng, 0.05, 0.1)}


def difference(scores, higher, alpha):
    report = mcda.critical_difference(scores, higher, alpha)
    together = np.eye(len(scores), dtype=bool)
    for clique in report.cliques:
        together[np.ix_(clique, clique)] = True
    return {
        "mean ranks": report.average_ranks,
        "statistic": report.friedman_statistic,
        "p": report.friedman_pvalue,
        "CD": report.critical_difference,
        "cliques": together,
    }


def pooling_case(rng):
    tensor = draw_tensor(rng)
    return {"tensor": tensor, "higher": rng.random(tensor.shape[2]) < 0.5, "least": pick(rng, 2, 3)}


def discrimination(tensor, higher, least):
    report = mcda.dataset_discrimination(tensor, np.where(higher, HIGHER, LOWER), None, least)
    names = ("pooled_score", "spread", "kendall_w", "p_value")
    return {name: getattr(report, name) for name in names}


def concordance_case(rng):
    case = pooling_case(rng)
    others = [pick(rng, *"abcd") for _ in case["tensor"][2:]]
    return {**case, "families": ["b", "a", *others]}


def concordance(tensor, higher, least, families):
    polarity = np.where(higher, HIGHER, LOWER)
    report = mcda.difficulty_concordance(tensor, polarity, families, None, least)
    return {name: getattr(report, name) for name in ("family_score", "concordance", "coverage")}


CHECKS = [
    check(
        "reduce_tensor",
        "summarise_weighted",
        reduce_case,
        lambda tensor, rules: {"matrix": mcda.reduce_tensor(tensor, rules, None, "nan")},
        """function(tensor, rules) list(matrix = sapply(seq_along(rules), function(j) {
          summarise_weighted(matrix(tensor[, , j], nrow(tensor)), rules[j], rep(1, ncol(tensor)))
        }))""",
    ),
    *(
        check(
            f"normalize, {strategy}",
            "normalize_metric",
            partial(normalize_case, strategy=strategy),
            normalize,
            """function(x, polarity, strategy, lower, upper, baseline, target) list(
              normalized = normalize_metric(c(x), polarity, strategy, c(lower, NA)[1],
                                            c(upper, NA)[1], baseline, target))""",
        )
        for strategy in NORMALIZATIONS
    ),
    *(
        ranking_check(f"missing policy, {policy}", "apply_missing", 100, missing=policy)
        for policy in ("available", "worst", "impute")
    ),
    *(
        check(
            f"weights, {name}",
            "objective_weights",
            partial(weighting_case, name=name),
            weighting,
            f"""function(scores, polarity, strategy, missing, name) {{ {PREPARE}
              list(weights = objective_weights(x, name))
            }}""",
        )
        for name in ("entropy", "std", "critic", "merec")
    ),
    check(
        "ahp_weights",
        "ahp",
        ahp_case,
        lambda comparisons: mcda.ahp_weights(comparisons)._asdict(),
        "ahp",
    ),
    *(
        ranking_check(f"aggregation, {method}", "aggregate_scores", 200, method=method)
        for method in ("saw", "topsis", "vikor", "promethee_ii", "comet")
    ),
    Check(
        "critical_difference",
        "friedman.test, qtukey",
        "base",
        difference_case,
        difference,
        f"""function(scores, higher, alpha) {{ {BLOCKS_IN_ROWS}
          test <- friedman.test(y)
          ranks <- rowMeans(apply(if (higher) -scores else scores, 2, rank))
          cd <- qtukey(1 - alpha, k, Inf) * sqrt(k * (k + 1) / (12 * n))
          list(`mean ranks` = ranks, statistic = test$statistic, p = test$p.value, CD = cd,
               cliques = abs(outer(ranks, ranks, "-")) < cd)
        }}""",
        {
            "mean ranks": CLOSE,
            "statistic": RELATIVE,
            "p": Tolerance(relative=1e-10),
            "CD": Tolerance(relative=2e-7),
            "cliques": EXACT,
        },
    ),
    check(
        "dataset_discrimination",
        "metric_concordance",
        pooling_case,
        discrimination,
        """function(tensor, higher, least) {
          pooled <- pool_scores(tensor, higher)
          found <- metric_concordance(tensor, higher, least)
          list(pooled_score = pooled, spread = apply(pooled, 2, sd, na.rm = TRUE),
               kendall_w = found[1, ], p_value = found[2, ])
        }""",
        {
            **dict.fromkeys(["pooled_score", "spread", "kendall_w"], CLOSE),
            "p_value": Tolerance(relative=1e-10),
        },
        200,
    ),
    check(
        "difficulty_concordance",
        "concordance",
        concordance_case,
        concordance,
        "function(tensor, higher, least, families) concordance(tensor, higher, families, least)",
        {"family_score": CLOSE, "concordance": CLOSE, "coverage": EXACT},
        200,
    ),
]
