# Rank statistics. `x` is tool by dataset, higher is better, and NA is a gap.

# Rank 1 is best. A table of outcomes, from failed or missing runs, holds minus its ranks already.
within_ranks <- function(x) {
  if (inherits(x, "outcomes")) return(-x[, , drop = FALSE, plain = TRUE])
  replace(x, TRUE, apply(-x, 2, rank, na.last = "keep"))
}

# Pair by dataset: the values of the first tools (`a`) and of the second (`b`) in `pairs`' columns.
pair_sides <- function(x, pairs, numbers = FALSE) {
  both <- apply(pairs, 2, function(p) pair_values(x, p[1], p[2], numbers))
  both <- array(both, c(2, ncol(x), ncol(pairs)))
  list(a = t(matrix(both[1, , ], ncol(x))), b = t(matrix(both[2, , ], ncol(x))))
}

# Friedman's statistic from ranks that friedman.test would change by ranking them again.
friedman_from_ranks <- function(x) {
  r <- within_ranks(x) - (nrow(x) + 1) / 2
  (nrow(x) - 1) * sum(rowSums(r)^2) / sum(r^2)
}

# PMCMRplus wants datasets in rows, and names on both axes.
as_blocks <- function(x) matrix(t(x), ncol(x), dimnames = list(seq_len(ncol(x)), seq_len(nrow(x))))

# Friedman's statistic without the correction for ties, which friedman.test always makes.
friedman_uncorrected <- function(x) {
  k <- nrow(x)
  12 * ncol(x) / (k * (k + 1)) * sum((rowMeans(within_ranks(x)) - (k + 1) / 2)^2)
}

# The scores that Skillings and Mack sum.
weighted_ranks <- function(x) {
  s <- colSums(!is.na(x))[col(x)]
  sqrt(12 / (s + 1)) * (within_ranks(x) - (s + 1) / 2)
}

# PMCMRplus takes k - 1 degrees of freedom even if the design is disconnected, and cannot take an
# empty dataset. It has no correction for ties, so coin serves for that.
# Without `rerank`, the statistic is taken from the ranks as they are.
skillings_mack <- function(x, tie_correction, rerank = TRUE) {
  x <- x[, colSums(!is.na(x)) > 1, drop = FALSE]
  if (tie_correction) {
    a <- weighted_ranks(x)
    d <- na.omit(data.frame(a = c(a), tool = factor(row(a)), block = factor(col(a))))
    test <- coin::independence_test(a ~ tool | block, droplevels(d), teststat = "quadratic")
    return(list(statistic = coin::statistic(test), df = test@statistic@df))
  }
  shared <- tcrossprod(!is.na(x))
  covariance <- qr(diag(rowSums(shared)) - shared)
  sums <- rowSums(weighted_ranks(x), na.rm = TRUE)
  statistic <- if (rerank) PMCMRplus::skillingsMackTest(as_blocks(x))$statistic else
    sum(sums * qr.coef(covariance, sums), na.rm = TRUE)
  list(statistic = statistic, df = covariance$rank)
}

# The statistic of the sign-flip test and, if `exact`, its p-value from all patterns of signs.
sign_flip <- function(x, exact) {
  rivals <- rowSums((!is.na(x)) * (colSums(!is.na(x))[col(x)] - 1))
  terms <- weighted_ranks(x) / sqrt(pmax(rivals, 1))
  terms[is.na(terms)] <- 0
  terms <- terms[, colSums(terms != 0) > 0, drop = FALSE]
  statistic <- sum(rowSums(terms)^2)
  signs <- if (exact) t(expand.grid(rep(list(c(-1, 1)), ncol(terms))))
  list(statistic = statistic, p = if (exact) mean(colSums((terms %*% signs)^2) >= statistic - 1e-9))
}

# Bradley-Terry strengths with the weighted mean `origin` at 0, from one row per game.
strengths <- function(x, origin, robust) {
  pairs <- combn(nrow(x), 2)
  sides <- pair_sides(x, pairs)
  a <- sides$a
  b <- sides$b
  games <- na.omit(data.frame(won = c((a > b) + (a == b) / 2), pair = c(row(a)), on = c(col(a))))
  unit <- diag(nrow(x))[, -1, drop = FALSE]
  design <- unit[pairs[1, games$pair], , drop = FALSE] - unit[pairs[2, games$pair], , drop = FALSE]
  fit <- suppressWarnings(glm(games$won ~ design - 1, binomial, epsilon = 1e-14, maxit = 100))
  covariance <- if (robust) sandwich::vcovCL(fit, games$on, type = "HC0") else vcov(fit)
  shift <- sweep(unit, 2, origin[-1])
  list(strength = c(shift %*% coef(fit)), error = sqrt(diag(shift %*% covariance %*% t(shift))))
}

# The score that has half of the weight on each side, or the mean of two such scores.
weighted_median <- function(x, w) {
  share <- cumsum(w[order(x)]) / sum(w)
  mean(sort(x)[c(which(share >= 0.5 - 5e-13)[1], which(share > 0.5 + 5e-13)[1])])
}

# The Bradley-Terry log-strengths, with a mean of 0. Higher is better in `x`, and a tie is half a
# win. Each pair of tools is given `ties` further ties.
log_strengths <- function(x, w, ties = 0) {
  pairs <- combn(nrow(x), 2)
  won <- apply(pairs, 2, function(pair) {
    both <- pair_values(x, pair[1], pair[2])
    outcome <- (both[1, ] > both[2, ]) + (both[1, ] == both[2, ]) / 2
    c(sum(w * outcome, na.rm = TRUE), sum(w * (1 - outcome), na.rm = TRUE)) + ties / 2
  })
  unit <- diag(nrow(x))[, -1, drop = FALSE]
  design <- unit[pairs[1, ], , drop = FALSE] - unit[pairs[2, ], , drop = FALSE]
  fit <- suppressWarnings(glm(t(won) ~ design - 1, binomial, epsilon = 1e-11, maxit = 100))
  strength <- unname(c(0, coef(fit)))
  strength - mean(strength)
}

# Mean ranks, adjusted if there are gaps; NA for a tool with no score.
weighted_mean_ranks <- function(x, w) {
  ran <- rowSums(!is.na(x[, w > 0, drop = FALSE])) > 0
  used <- w > 0 & colSums(!is.na(x)) > 0
  out <- ifelse(ran, 1, NA_real_)
  x <- x[ran, used, drop = FALSE]
  if (nrow(x) < 2) return(out)
  if (!anyNA(x)) return(replace(out, ran, apply(within_ranks(x), 1, weighted.mean, w[used])))
  strength <- log_strengths(x, w[used])
  replace(out, ran, 0.5 + colSums(plogis(outer(strength, strength, "-"))))
}

# At best a tool's own gaps come first and all other gaps last; at worst, the other way round.
rank_bounds <- function(x) {
  k <- nrow(x)
  ranks <- within_ranks(x)
  best <- ifelse(is.na(x), 1, ranks)
  worst <- ifelse(is.na(x), k, ranks + colSums(is.na(x))[col(x)])
  # To set i furthest behind j, every other gap goes between them if j is ahead.
  always <- outer(1:k, 1:k, Vectorize(function(i, j) {
    not_behind <- (ranks[i, ] <= ranks[j, ]) %in% TRUE
    i != j && sum(ifelse(not_behind, ranks[i, ], worst[i, ]) - best[j, ]) < 0
  }))
  list(best = rowMeans(best), worst = rowMeans(worst), always_ahead_of = rowSums(always))
}

NEAR_ZERO <- 1e-11  # R reaches a statistic of 0 by subtracting large numbers.
ARBITRARY <- "since glm's answer is arbitrary where no wins order a pair."

# Whether ranking the ranks again, as R's tests do, leaves them as they are.
reranks <- function(x) all(within_ranks(x) == within_ranks(-within_ranks(x)), na.rm = TRUE)

check_chi_square <- function(beam, statistic, df) {
  check("df", beam$df, df, 0)
  if (beam$method != "chi2") {
    return(skip("the ", beam$method, " p-value, since R has no function that gives the same one."))
  }
  check("p-value", beam$p_value, pchisq(statistic, df, lower.tail = FALSE), absolute = UNDERFLOW)
}

check_friedman <- function(x, beam) {
  k <- nrow(x)
  n <- ncol(x)
  statistic <- if (!beam$tie_correction) friedman_uncorrected(x) else
    if (reranks(x)) friedman.test(t(x))$statistic else friedman_from_ranks(x)
  check("Kendall's W", beam$kendall_w, statistic / (n * (k - 1)), absolute = NEAR_ZERO)
  if (beam$method != "f") {
    check("Friedman chi-squared", beam$statistic, statistic, absolute = NEAR_ZERO)
    return(check_chi_square(beam, statistic, k - 1))
  }
  if (is.infinite(beam$statistic)) {
    return(skip("F and its p-value, since R's infinite F depends on rounding."))
  }
  f <- (n - 1) * statistic / (n * (k - 1) - statistic)
  df <- (k - 1) * c(1, n - 1)
  check("Iman-Davenport F", beam$statistic, f, absolute = NEAR_ZERO)
  check("df", beam$df, df, 0)
  check("p-value", beam$p_value, pf(f, df[1], df[2], lower.tail = FALSE), absolute = UNDERFLOW)
}

check_skillings_mack <- function(x, beam) {
  sums <- rowSums(weighted_ranks(x), na.rm = TRUE)
  check("adjusted rank sum", beam$adjusted_rank_sums, sums, 1e-10, 1e-10, rownames(x))
  if (beam$df == 0) return(skip("the Skillings-Mack statistic, which is undefined."))
  test <- skillings_mack(x, beam$tie_correction, reranks(x))
  check("Skillings-Mack statistic", beam$statistic, test$statistic, absolute = NEAR_ZERO)
  check_chi_square(beam, test$statistic, test$df)
}

check_sign_flip <- function(x, beam) {
  if (beam$n_datasets == 0) return(skip("the sign-flip statistic, which is undefined."))
  test <- sign_flip(x, beam$method == "exact")
  check("sign-flip statistic", beam$statistic, test$statistic, absolute = NEAR_ZERO)
  if (beam$method != "exact") return(skip("the sampled p-value, which rests on beam's random draws."))
  check("p-value", beam$p_value, test$p)
}

check_quade <- function(x, beam) {
  if (!is.finite(beam$statistic) || !all(is.finite(x))) {
    return(skip("Quade's F, since quade.test takes no infinite score or statistic."))
  }
  # The ranks, stretched to the rounded range, so that rounding error splits no tie.
  range <- signif(apply(x, 2, max) - apply(x, 2, min), 12)
  unit <- apply(within_ranks(x), 2, function(r) (r - min(r)) / max(diff(range(r)), 1e-9))
  test <- quade.test(t(unit) * range)
  check("Quade's F", beam$statistic, test$statistic, absolute = NEAR_ZERO)
  check("df", beam$df, test$parameter, 0)
  check("p-value", beam$p_value, test$p.value, absolute = UNDERFLOW)
}

# Here `x` holds the scores as they are, since the trend is theirs.
check_page <- function(x, beam) {
  ranks <- apply(x[beam$order, , drop = FALSE], 2, rank)
  check("Page's L", beam$statistic, sum(row(ranks) * ranks))
  if (beam$method == "exact" || is.na(beam$p_value)) {
    return(skip("the exact p-value, since R has no function that conditions on ties."))
  }
  d <- data.frame(rank = c(ranks), place = c(row(ranks)), block = factor(col(ranks)))
  test <- coin::independence_test(rank ~ place | block, d, alternative = beam$alternative)
  check("p-value", beam$p_value, coin::pvalue(test), absolute = 1e-15)
}

check_mean_ranks <- function(x, beam) {
  if (!anyNA(x)) {
    check("mean rank", beam$ranks, rowMeans(within_ranks(x)), labels = rownames(x))
  } else if (beam$has_one_fit) {
    found <- weighted_mean_ranks(x, rep(1, ncol(x)))
    check("adjusted mean rank", beam$ranks, found, 0, 1e-6, rownames(x))
  } else {
    skip("the adjusted ranks, ", ARBITRARY)
  }
}

check_strengths <- function(x, beam) {
  if (!all(is.finite(beam$standard_errors))) {
    return(skip("the strengths, since glm has no answer where some are infinite."))
  }
  origin <- if (is.null(beam$reference)) rep(1 / nrow(x), nrow(x)) else rownames(x) == beam$reference
  fit <- strengths(x, origin, beam$robust)
  check("strength", beam$strengths, fit$strength, 0, 1e-6, rownames(x))
  check("standard error", beam$standard_errors, fit$error, 0, 1e-6, rownames(x))
}

check_bounds <- function(x, beam, found = rank_bounds(x)) {
  check("best mean rank", beam$best, found$best, labels = rownames(x))
  check("worst mean rank", beam$worst, found$worst, labels = rownames(x))
  check("always ahead of", beam$always_ahead_of, found$always_ahead_of, 0, labels = rownames(x))
}

check_complete_block <- function(x, beam) {
  size <- length(beam$tools) * length(beam$datasets)
  check("scores in the block", size, sum(!is.na(x[beam$tools, beam$datasets])), 0)
  skip("that no block is larger.")
}

check_predicted_ranks <- function(x, beam) {
  check("sum of the mean ranks", sum(beam$mean_ranks), sum(seq_len(nrow(x))))
  skip("the predicted ranks, intervals and probabilities, which rest on random draws.")
}
