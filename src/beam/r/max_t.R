# The max-T test, straight from its definition. `x` is tool by dataset, and higher is better.

# Pair by dataset: the difference D of each pair of `pairs`, or NA where either has a gap.
rank_differences <- function(x, pairs, w) {
  ranks <- within_ranks(x)
  if (!anyNA(ranks)) return(ranks[pairs[, 2], , drop = FALSE] - ranks[pairs[, 1], , drop = FALSE])
  has <- !is.na(ranks)
  ahead <- lapply(seq_len(nrow(x)), function(i) {  # rival by dataset
    sides <- pair_sides(x, rbind(i, seq_len(nrow(x))))
    replace((sides$a > sides$b) - (sides$a < sides$b), is.na(sides$a > sides$b), 0) / 2
  })
  t(apply(pairs, 1, function(pair) {
    shared <- has[pair[1], ] & has[pair[2], ]
    triples <- c(has %*% (w * shared))
    factors <- ifelse(triples > 0, sum(w * shared) / triples, 0)
    ifelse(shared, c(factors %*% (ahead[[pair[1]]] - ahead[[pair[2]]])), NA)
  }))
}

# Pair by unit: the weighted sums of the rows of `d`, or NA where a pair has no dataset.
by_unit <- function(d, w, units) {
  sums <- t(rowsum(t(d) * w, units, na.rm = TRUE))
  replace(sums, t(rowsum(t(!is.na(d)) + 0, units)) == 0, NA)
}

# The largest statistic under every pattern of signs or, if `draws` is given, under random ones.
flipped_maxima <- function(terms, two_sided, draws) {
  terms <- terms[, colSums(terms != 0) > 0, drop = FALSE]
  if (!ncol(terms)) return(0)
  largest <- function(signs) apply(if (two_sided) abs(terms %*% signs) else terms %*% signs, 2, max)
  if (is.null(draws)) return(largest(t(expand.grid(rep(list(c(1, -1)), ncol(terms))))))
  before <- get0(".Random.seed", globalenv())
  on.exit(if (is.null(before)) rm(".Random.seed", envir = globalenv()) else
    assign(".Random.seed", before, globalenv()))
  set.seed(1)
  c(replicate(draws %/% 100, largest(matrix(sample(c(-1, 1), 100 * ncol(terms), TRUE), ncol(terms)))))
}

# The shifts that the test accepts, found as the roots of T = c on either side of the mean.
accepted_shifts <- function(s, w, floor, critical) {
  if (all(is.na(s))) return(c(NA, NA))
  w <- w[!is.na(s)]
  s <- s[!is.na(s)]
  centre <- sum(s) / sum(w)
  if (critical == 0) return(c(centre, centre))
  form <- c(sum(s)^2, -2 * sum(s) * sum(w), sum(w)^2) -
    critical^2 * c(sum(s^2) + floor, -2 * sum(s * w), sum(w^2))
  if (form[3] <= 0 && form[1] <= 0) return(c(-Inf, Inf))
  roots <- Re(polyroot(form))
  c(max(-Inf, roots[roots < centre]), min(Inf, roots[roots > centre]))
}

check_max_t <- function(x, beam, test) {
  flips <- beam$flips
  w <- flips$weights
  k <- nrow(x)
  every <- t(combn(k, 2))
  on_scores <- !is.null(flips$shares)
  up <- if (beam$higher_is_better) 1 else -1
  if (on_scores) {
    scores <- pmin(pmax(up * plain_scores(x), 0), 1)
    shares <- pmin(pmax(c(with_fitted_gaps(scores, w) %*% w) / sum(w), 0), 1)
    check("share", flips$shares, shares, 0, 1e-10, rownames(x))
    ranks <- (k + 1) / 2 - k / 2 * up * (shares - mean(shares))
    d <- up * (scores[every[, 1], , drop = FALSE] - scores[every[, 2], , drop = FALSE])
  } else {
    ranks <- if (flips$has_one_fit) weighted_mean_ranks(x, w) else flips$mean_ranks
    d <- rank_differences(x, every, w)
  }
  if (flips$has_one_fit) {
    check("mean rank", flips$mean_ranks, ranks, 0, if (anyNA(x)) 1e-6 else 1e-10, rownames(x))
  } else {
    skip("the adjusted ranks, ", ARBITRARY)
  }
  sums <- by_unit(d, w, flips$units)
  guarded <- on_scores && !anyDuplicated(flips$units)
  floor <- max(4 * mean(sums^2, na.rm = TRUE), 2 * guarded)
  if (floor == 0) floor <- 1
  first <- test$pairs[, 1]
  second <- test$pairs[, 2]
  rows <- match(k * pmin(first, second) + pmax(first, second), k * every[, 1] + every[, 2])
  sums <- sums[rows, , drop = FALSE] * sign(second - first)
  sums[beam$n == 0, ] <- NA
  terms <- replace(sums, is.na(sums), 0) / sqrt(rowSums(sums^2, na.rm = TRUE) + floor)
  statistic <- ifelse(beam$n > 0, rowSums(terms), NA)
  check("max-T statistic", flips$statistic, statistic, 0, 1e-10, test$labels)

  two_sided <- test$alternative == "two.sided"
  turn <- if (test$alternative == "less") -1 else 1
  observed <- if (two_sided) abs(statistic) else turn * statistic
  printed <- flips$mean_ranks[second] - flips$mean_ranks[first]
  draws <- if (!is.null(flips$n_resamples)) 2000
  if (flips$is_mcnemar) {
    n <- sum(terms != 0)
    p <- if (n) binom.test(sum(terms > 0), n, alternative = test$alternative)$p.value else 1
  } else {
    maxima <- flipped_maxima(turn * terms, two_sided, draws)
    p <- vapply(observed, function(t) mean(maxima >= t - 1e-10), 1)
    least <- if (guarded) qnorm(1 - beam$alpha / (1 + two_sided)) else 0
    if (guarded) p <- pmax(p, (1 + two_sided) * pnorm(-observed))
    if (is.null(draws)) {
      critical <- sort(maxima, TRUE)[sum(seq_along(maxima) / length(maxima) <= beam$alpha) + 1]
      check("critical value", flips$critical_value, max(critical, least), 0, 1e-10)
    }
  }
  p[which(round(statistic, 12) * printed <= 0 & observed > 1e-12)] <- 1
  if (is.null(draws)) {
    check("max-T p-value", beam$p_value, p, 1e-10, UNDERFLOW, test$labels)
  } else {  # Both sides drew their own flips, so they may differ by six standard errors.
    noise <- 1 / draws + 1 / flips$n_resamples
    pooled <- (p + beam$p_value) / 2
    error <- 6 * sqrt(pooled * (1 - pooled) * noise) + 10 * noise
    check("sampled max-T p-value", beam$p_value, p, 0, replace(error, is.na(error), 0), test$labels)
  }

  weights <- by_unit(d[rows, , drop = FALSE] * 0 + 1, w, flips$units)
  ends <- vapply(seq_along(rows), function(p) {
    accepted_shifts(sums[p, ], weights[p, ], floor, flips$critical_value)
  }, numeric(2)) * if (on_scores) k / 2 else 1
  widest <- if (on_scores) k / 2 else k - 1
  found <- (beam$p_value <= beam$alpha) %in% TRUE
  either <- rows %in% rows[found]
  lower <- pmax(pmin(ends[1, ], printed, either * printed), -widest)
  upper <- pmin(pmax(ends[2, ], printed, either * printed), widest)
  if (!two_sided && nrow(test$pairs) < k * (k - 1)) {
    if (turn > 0) upper <- upper * 0 + widest else lower <- lower * 0 - widest
  }
  check("lower limit of the lead", flips$rank_lower, lower, 0, 1e-8, test$labels)
  check("upper limit of the lead", flips$rank_upper, upper, 0, 1e-8, test$labels)
  winners <- ifelse(printed > 0, first, second)[found]
  losers <- ifelse(printed > 0, second, first)[found]
  check("best position", flips$position_from, 1 + tabulate(losers, k), 0, labels = rownames(x))
  check("worst position", flips$position_to, k - tabulate(winners, k), 0, labels = rownames(x))
  if (on_scores) {
    check("difference of shares", beam$effects$estimate, ifelse(beam$n > 0, shares[first] - shares[second], NA),
          0, 1e-10, test$labels)
  }
}
