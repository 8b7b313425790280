"""Spearman's rho and its tests."""

import numpy as np

from beam import stats
from r_validation.harness import Check, Tolerance
from r_validation.tables import gapped, pick, size, until


def matrix_case(rng):
    return {"x": gapped(rng, most_tools=60, most_datasets=300).T}


def matrix(x):
    result = stats.spearman_matrix(x, min_pairwise=0)
    return {"rho": result.rho, "n": result.n}


def pair_case(least, most, ties, method):
    def draw(rng):
        x = rng.normal(size=size(rng, least, most))
        pair = np.stack([x, rng.normal(size=len(x)) + pick(rng, 0, 0.3, -0.5, 1, -2) * x])
        pair = pair.round(pick(rng, 0, 1, 5)) if ties else pair.argsort().argsort() * 1.0
        if rng.random() < 0.3:
            pair[0, pair[0].argmax()], pair[1, pair[1].argmin()] = np.inf, -np.inf
        padding = [[np.nan, 0.5], [0.5, np.nan]]
        return np.hstack([padding, pair]) if rng.random() < 0.5 else pair

    def imperfect(pair):
        x, y = pair[:, ~np.isnan(pair).any(axis=0)]
        order_x, order_y = (np.greater.outer(v, v) for v in (x, y))
        return not ((order_x == order_y).all() or (order_x == order_y.T).all())

    def case(rng):
        x, y = until(lambda pair: method == "exact" or imperfect(pair), lambda: draw(rng))
        alternative = pick(rng, "two-sided", "greater", "less")
        return {"x": x, "y": y, "alternative": alternative, "method": method}

    return case


def pair(x, y, alternative, method):
    result = stats.spearman(x, y, alternative=alternative, method=method)
    return {"rho": result.rho, "S": result.statistic, "p": result.p_value}


def pair_check(method, reference, case, note=""):
    return Check(
        f"spearman, {method}",
        reference,
        "stats",
        case,
        pair,
        """function(x, y, alternative, method) {
          exact <- switch(method, exact = TRUE, t = FALSE, as89 = NULL)
          test <- cor.test(x, y, sub("-", ".", alternative), "spearman", exact)
          list(rho = test$estimate, S = test$statistic, p = test$p.value)
        }""",
        {
            "rho": Tolerance(absolute=1e-13),
            "S": Tolerance(relative=1e-10, absolute=1e-12),
            "p": Tolerance(relative=1e-10),
        },
        n_cases=500,
        note=note,
    )


def matrix_p(x):
    return {"p": stats.spearman_matrix(x).p_value[np.tril_indices(x.shape[1], -1)[::-1]]}


def matrix_p_case(rng):
    x = rng.normal(size=(size(rng, 30, 100), size(rng, 2, 5))).round(1)
    x[rng.random(x.shape) < 0.2] = np.nan
    return {"x": x}


CHECKS = [
    Check(
        "spearman_matrix",
        'cor(method="spearman", use="pairwise.complete.obs")',
        "stats",
        matrix_case,
        matrix,
        """function(x) list(
          rho = cor(x, method = "spearman", use = "pairwise.complete.obs"),
          n = crossprod(!is.na(x)))""",
        {"rho": Tolerance(absolute=1e-13), "n": Tolerance()},
        n_cases=300,
        note="A pair that shares fewer than `min_pairwise` rows, by default 3, is NaN.",
    ),
    Check(
        "spearman_matrix, p-values",
        "cor.test(exact=FALSE)",
        "stats",
        matrix_p_case,
        matrix_p,
        """function(x) {
          pairs <- which(upper.tri(diag(ncol(x))), arr.ind = TRUE)
          list(p = apply(pairs, 1, function(at)
            cor.test(x[, at[1]], x[, at[2]], method = "spearman", exact = FALSE)$p.value))
        }""",
        Tolerance(relative=1e-10),
        n_cases=50,
    ),
    pair_check(
        "exact",
        "cor.test(exact=TRUE)",
        pair_case(2, 9, False, "exact"),
    ),
    pair_check(
        "t",
        "cor.test(exact=FALSE)",
        pair_case(3, 400, True, "t"),
        "At rho = ±1, beam's p-value is 0 and R's is rounding noise, so these cases are left out.",
    ),
    pair_check(
        "as89",
        "cor.test",
        pair_case(8, 1500, False, "as89"),
    ),
]
