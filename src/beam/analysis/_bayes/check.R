# Bayesian tests of the differences `d`. Each gives the probabilities of the regions above the rope,
# within it and below it.

# From R's own draws, with a list of all the averages. One on a bound counts half on each side.
bayes_signed_rank <- function(d, rope, prior, draws) {
  d <- c(0, pmin(pmax(d, -1e300), 1e300))
  w <- matrix(rgamma(draws * length(d), c(prior, rep(1, length(d) - 1))), length(d))
  margin <- 1e-10 * outer(abs(d), abs(d), "+")
  mass <- function(excess) colSums(w * (((excess > margin) + (excess >= -margin)) / 2) %*% w)
  above <- mass(outer(d, d, "+") - 2 * rope)
  below <- mass(-outer(d, d, "+") - 2 * rope)
  masses <- cbind(above, colSums(w)^2 - above - below, below)
  largest <- masses == apply(masses, 1, max)
  colMeans(largest / rowSums(largest))
}

# A Dirichlet vector is independent gamma variables over their sum.
bayes_sign <- function(d, rope, prior) {
  bound <- rope * (1 + 1e-10)
  shape <- c(sum(d > bound), sum(abs(d) <= bound) + prior, sum(d < -bound))
  largest <- function(i) if (shape[i] == 0) 0 else integrate(
    function(x) dgamma(x, shape[i]) * pgamma(x, shape[2]) * pgamma(x, shape[4 - i]),
    qgamma(1e-14, shape[i]), qgamma(1e-14, shape[i], lower.tail = FALSE), rel.tol = 1e-10)$value
  c(largest(1), 1 - largest(1) - largest(3), largest(3))
}

# Units with the same total and weight share one gamma variable.
bayes_shares <- function(d, w, unit, rope, prior, draws) {
  has <- !is.na(d) & w > 0
  units <- round(rowsum(cbind(w * pmin(pmax(d, -1), 1), w)[has, , drop = FALSE], unit[has]), 12)
  key <- paste(units[, 1], units[, 2])
  win <- if (nrow(units) < sum(has) && any(units[, 1] != 0)) max(abs(units[, 1] / units[, 2])) else 1
  kinds <- rbind(units[!duplicated(key), , drop = FALSE], mean(units[, 2]) * cbind(c(win, 0, -win), 1))
  shape <- c(table(factor(key, unique(key))), rep(prior, 3))
  sums <- crossprod(matrix(rgamma(draws * length(shape), shape), length(shape)), kinds)
  lead <- sums[, 1] / sums[, 2]
  c(mean(lead > rope), mean(abs(lead) <= rope), mean(lead < -rope))
}

bayes_correlated_t <- function(d, rope, fraction) {
  if (!isTRUE(sd(d) > 1e-10 * abs(mean(d)))) return(rep(NA_real_, 3))
  scale <- sd(d) * sqrt(1 / length(d) + fraction / (1 - fraction))
  rev(diff(c(0, pt((c(-rope, rope) - mean(d)) / scale, length(d) - 1), 1)))
}

# Tool by fold, or by dataset if there is one run on each. Higher is better.
fold_table <- function(metric) {
  runs <- metric$runs
  if (nlevels(runs$dataset) == 1) runs$dataset <- factor(runs$replicate)
  metric$merit(by_cell(runs, runs$value))
}

check_bayes <- function(data, beam) {
  metric <- data$metrics[[1]]
  x <- if (beam$test != "correlated_t") kept_table(metric, beam$kept) else
    fold_table(metric)[beam$kept$tools, beam$kept$datasets, drop = FALSE]
  if (beam$n_left_out > 0) skip("all but the first ", length(beam$n), " pairs, which would take R too long.")
  if (!length(beam$n)) return()
  set.seed(1)
  pairs <- cbind(beam$first, beam$second)
  found <- apply(pairs, 1, function(pair) {
    both <- pair_values(x, pair[1], pair[2], TRUE)
    d <- differences(both[1, ], both[2, ])
    has <- !is.na(both[1, ]) & !is.na(both[2, ])
    c(length(d), switch(beam$test,
      correlated_t = bayes_correlated_t(d, beam$rope, beam$test_fraction),
      sign = bayes_sign(d, beam$rope, beam$prior),
      shares = bayes_shares(d, beam$weights[has], beam$units[has], beam$rope, beam$prior, beam$r_draws),
      signed_rank = bayes_signed_rank(d, beam$rope, beam$prior, beam$r_draws)))
  })
  # For draws, this is five standard errors of the difference between two independent estimates.
  error <- switch(beam$test, correlated_t = 1e-9, sign = 1e-7,
                  shares = , signed_rank = round(2.5 * sqrt(1 / beam$r_draws + 1 / beam$n_samples), 3))
  labels <- pair_names(x, pairs)
  check("n", beam$n, found[1, ], 0, labels = labels)
  check("P(A is better)", beam$p_a_better, found[2, ], 0, error, labels)
  check("P(equivalent)", beam$p_equivalent, found[3, ], 0, error, labels)
  check("P(B is better)", beam$p_b_better, found[4, ], 0, error, labels)
}
