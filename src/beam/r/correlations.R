# Rank correlations. `x` has one row per variable, and NA is a gap.

# Checks n and the coefficient of two variables, and returns their ranks on the shared columns.
check_coefficient <- function(x, beam, name, method) {
  both <- colSums(is.na(x)) == 0
  ranks <- list(rank(x[1, both]), rank(x[2, both]))
  found <- if (sum(both) > 1) suppressWarnings(cor(ranks[[1]], ranks[[2]], method = method)) else NA
  check("n", beam$n, sum(both), 0)
  check(name, beam[[name]], found, 0, 1e-13)
  ranks
}

check_spearman <- function(x, beam) {
  ranks <- check_coefficient(x, beam, "rho", "spearman")
  if (!is.na(beam$lower)) {
    rho <- cor(ranks[[1]], ranks[[2]])
    error <- sqrt((if (beam$interval == "fisher") 1 else 1 + rho^2 / 2) / (beam$n - 3))
    tail <- (1 - beam$level) / (if (beam$alternative == "two.sided") 2 else 1)
    ends <- switch(beam$alternative, two.sided = c(-1, 1), greater = c(-1, Inf), less = c(-Inf, 1))
    found <- tanh(atanh(rho) - ends * qnorm(tail) * error)
    check("interval", c(beam$lower, beam$upper), found, 0, 1e-11)
  }
  if (beam$method == "permutation" || (beam$method == "exact" && beam$n > 9)) {
    return(skip("the ", beam$method, " p-value, since cor.test has none for ", beam$n, " pairs."))
  }
  if (is.na(beam$p_value) || (beam$method == "t" && abs(beam$rho) > 1 - 1e-5)) {
    return(skip("the p-value, which at this rho is undefined or depends on R's rounding."))
  }
  test <- cor.test(ranks[[1]], ranks[[2]], beam$alternative, "spearman", beam$method != "t")
  check("S", beam$statistic, test$statistic, absolute = 1e-13 * beam$n^3)
  check("p-value", beam$p_value, test$p.value, absolute = UNDERFLOW)
}

check_kendall <- function(x, beam) {
  ranks <- check_coefficient(x, beam, "tau", "kendall")
  if (is.na(beam$p_value)) return(skip("the p-value, which is undefined."))
  test <- cor.test(ranks[[1]], ranks[[2]], beam$alternative, "kendall", beam$method == "exact")
  check(beam$symbol, beam$statistic, test$statistic, absolute = 1e-12)
  # R finds an upper tail of the exact distribution by subtracting from 1.
  check("p-value", beam$p_value, test$p.value, absolute = 1e-14)
}

check_correlation_matrix <- function(x, beam) {
  pairs <- which(upper.tri(diag(nrow(x))), arr.ind = TRUE)
  labels <- pair_names(x, pairs)
  n <- tcrossprod(!is.na(x))[pairs]
  r <- suppressWarnings(cor(t(x), method = beam$method, use = "pairwise.complete.obs"))[pairs]
  r[n < beam$min_pairwise] <- NA
  check("n", beam$n, n, 0, labels = labels)
  check(beam$coefficient, beam$estimates, r, 0, 1e-13, labels)
  if (beam$method == "spearman") {
    df <- ifelse(n > 2, n - 2, NA)
    absolute <- if (any(abs(beam$estimates) %in% 1)) 1e-7 else UNDERFLOW
    p <- 2 * pt(-abs(r) * sqrt(df / (1 - r^2)), df)
    return(check("p-value", beam$p_value, p, 1e-10, absolute, labels))
  }
  tested <- which(n > 2)  # R's variance is undefined for two rows.
  p <- vapply(tested, function(i) {
    if (is.na(r[i])) return(NA_real_)
    cor.test(x[pairs[i, 1], ], x[pairs[i, 2], ], method = "kendall", exact = FALSE)$p.value
  }, numeric(1))
  check("p-value", beam$p_value[tested], p, 1e-10, UNDERFLOW, labels[tested])
}
