"""Variance components, the tests of a feature, and the agreement of metrics."""

import numpy as np

from beam.stats._reml import variance_components
from beam.stats._spearman_matrix import alpha_without_each, correlate_within, standardized_alpha
from r_validation.harness import Check, Tolerance
from r_validation.tables import pick, size, until

# lme4's default optimizer stops too early to give four digits of every variance.
_LMER = """function(tool, dataset, value) {
  runs <- data.frame(tool = factor(tool), dataset = factor(dataset), value)
  model <- value ~ (1 | tool) + (1 | dataset)
  if (anyDuplicated(runs[1:2])) model <- update(model, ~ . + (1 | tool:dataset))
  control <- lme4::lmerControl(optimizer = "bobyqa", optCtrl = list(rhoend = 1e-10),
                               calc.derivs = FALSE, check.conv.singular = "ignore")
  found <- as.data.frame(lme4::VarCorr(lme4::lmer(model, runs, control = control)))
  list(variance = found$vcov[match(c("tool", "dataset", "tool:dataset", "Residual"), found$grp)])
}"""


def runs_case(most_runs, absent):
    """`absent` is the index of an effect that is left out, and whose estimate must be 0."""

    def draw(rng):
        k, n = size(rng, 4, 12), size(rng, 5, 20)
        counts = rng.integers(1, most_runs + 1, (k, n)) * (rng.random((k, n)) > pick(rng, 0, 0.3))
        tool, dataset = np.divmod(np.repeat(np.arange(k * n), counts.ravel()), n)
        sd = rng.choice([0.5, 1, 3], 3) * (np.arange(3) != absent)
        effects = [rng.normal(size=(k, 1)), rng.normal(size=n), rng.normal(size=(k, n))]
        cells = sum(s * effect for s, effect in zip(sd, effects, strict=True))
        value = 10 + cells[tool, dataset] + rng.normal(size=len(tool))
        return {"tool": tool, "dataset": dataset, "value": value.round(3)}

    def on_boundary(case):
        return absent is None or reml(**case)["variance"][absent] == 0

    return lambda rng: until(on_boundary, lambda: draw(rng))


def reml(tool, dataset, value):
    return {"variance": np.array(variance_components(tool, dataset, value))}


def reml_check(name, most_runs, absent=None):
    tolerance = Tolerance(relative=1e-4, absolute=1e-7)
    case = runs_case(most_runs, absent)
    return Check(f"variances, {name}", "lmer", "lme4", case, reml, _LMER, tolerance, n_cases=20)


def metrics_case(rng):
    k, n, m = size(rng, 8, 20), size(rng, 2, 8), size(rng, 3, 6)
    x = (rng.normal(size=(k, n, m)) + rng.normal(size=(k, n, 1)) + rng.normal(size=(n, 1))).round(1)
    x[rng.random(x.shape) < pick(rng, 0, 0.15)] = np.nan
    return {"x": x}


def agreement(x):
    rho = correlate_within(x, None, 3).mean
    return {"rho": rho, "alpha": standardized_alpha(rho), "without": alpha_without_each(rho)}


CHECKS = [
    reml_check("unbalanced replicates", 4),
    reml_check("no replicates", 1),
    reml_check("tools at zero", 3, 0),
    reml_check("datasets at zero", 1, 1),
    reml_check("interaction at zero", 3, 2),
    Check(
        "agreement",
        "alpha, on the mean of cor within datasets",
        "psych",
        metrics_case,
        agreement,
        """function(x) {
          each <- apply(x, 2, function(scores) {
            rho <- cor(scores, method = "spearman", use = "pairwise.complete.obs")
            replace(rho, crossprod(!is.na(scores)) < 3, NA)
          })
          names <- paste0("m", seq_len(dim(x)[3]))
          rho <- matrix(rowMeans(each, na.rm = TRUE), dim(x)[3], dimnames = list(names, names))
          capture.output(fit <- suppressMessages(psych::alpha(rho, warnings = FALSE)))
          list(rho = rho, alpha = fit$total$std.alpha, without = fit$alpha.drop$std.alpha)
        }""",
        Tolerance(absolute=1e-11),
        n_cases=30,
    ),
]
