# Pairwise tests. `a` and `b` are the scores of two tools, and NA is a gap.

# The p-values of a PMCMRplus all-pairs test, for the pairs in the rows of `pairs`.
pmcmr_p <- function(test, pairs) {
  test$p.value[cbind(pmax(pairs[, 1], pairs[, 2]) - 1, pmin(pairs[, 1], pairs[, 2]))]
}

# One-sided p-values from the two-sided ones of a test of rank sums with a continuous null.
one_sided <- function(p, x, pairs, alternative) {
  sums <- rowSums(within_ranks(x))
  ahead <- sums[pairs[, 1]] < sums[pairs[, 2]]
  ifelse(ahead == (alternative == "greater"), p / 2, 1 - p / 2)
}

# The differences on the shared datasets. Equal infinities differ by zero.
differences <- function(a, b) na.omit(c(ifelse(a == b, 0, a - b)))

# Sizes are rounded to 10 digits. Pratt's rule ranks the zeros too.
signed_ranks <- function(d, pratt) {
  if (!pratt) d <- d[d != 0]
  sign(d) * rank(signif(abs(d), 10))
}

# With ties or zeros, only coin is exact. It has no continuity correction for Pratt's rule.
wilcoxon_p <- function(a, b, alternative, most_exact, pratt) {
  if (!length(differences(a, b))) return(NA_real_)
  d <- signed_ranks(differences(a, b), pratt)
  n <- sum(d != 0)
  if (n == 0) return(1)
  exact <- n <= most_exact
  if (n == length(d) && (!exact || !anyDuplicated(abs(d))))
    return(wilcox.test(d, alternative = alternative, exact = exact)$p.value)
  toward <- switch(alternative, two.sided = abs(sum(d)), greater = sum(d), less = -sum(d))
  sides <- if (alternative == "two.sided") 2 else 1
  if (!exact) return(min(1, sides * pnorm((1 - toward) / sqrt(sum(d^2)))))
  if (n == 1) return(if (toward > 0) sides / 2 else 1)
  as.numeric(coin::pvalue(coin::wilcoxsign_test(d ~ numeric(length(d)), distribution = "exact",
                                                zero.method = "Pratt", alternative = alternative)))
}

sign_test_p <- function(a, b, alternative) {
  d <- differences(a, b)
  if (!length(d)) return(NA_real_)
  if (all(d == 0)) 1 else binom.test(sum(d > 0), sum(d != 0), alternative = alternative)$p.value
}

# The Hodges-Lehmann estimate, its limits and the rank-biserial correlation, from a list of all the
# Walsh averages. Those of Inf and -Inf are unknown, and widen the interval on both sides.
effect_sizes <- function(a, b, alpha, alternative, most_exact, pratt) {
  d <- differences(a, b)
  if (!length(d)) return(rep(NA_real_, 4))
  r <- signed_ranks(d, pratt)
  if (!pratt && any(d != 0)) d <- d[d != 0]
  n <- length(d)
  all <- outer(d / 2, d / 2, "+")[upper.tri(diag(n), diag = TRUE)]
  walsh <- sort(all)
  tail <- if (alternative == "two-sided") alpha / 2 else alpha
  sd <- sqrt(sum(rank(d)^2)) / 2
  depth <- ceiling(length(all) / 2 - 0.5 + qnorm(tail) * sd)
  if (n <= most_exact) depth <- qsignrank(tail, n)
  depth <- depth - sum(is.na(all))
  limits <- if (depth < 1) c(-Inf, Inf) else c(walsh[depth], rev(walsh)[depth])
  if (alternative == "greater") limits[2] <- Inf
  if (alternative == "less") limits[1] <- -Inf
  c(median(walsh), limits, sum(r) / max(sum(abs(r)), 1))
}

# The standard error of a weighted mean whose values are independent only between units.
clustered_error <- function(d, w, unit, fewest) {
  has <- !is.na(d) & w > 0
  w <- prop.table(w[has])
  residuals <- rowsum(w * (d[has] - sum(w * d[has])), unit[has])
  error <- sqrt(sum(residuals^2 / (1 - rowsum(w, unit[has]))))
  if (length(residuals) > 1 && sum(d[has] != 0) >= fewest && error > 1e-12 * max(abs(d[has]))) error else NA_real_
}

# With weights or groups: the weighted mean difference, and its t interval.
mean_difference <- function(a, b, w, unit, alpha, alternative) {
  d <- ifelse(a == b, 0, a - b)
  if (all(is.na(d)) || any(is.infinite(d))) d <- NA * w
  sizes <- rowsum(w * !is.na(d), unit)
  df <- max(round(sum(sizes)^2 / max(sum(sizes^2), 1e-300), 9) - 1, 1)
  half <- qt(1 - alpha / (1 + (alternative == "two-sided")), df) * clustered_error(d, w, unit, 6)
  limits <- weighted.mean(d, w, na.rm = TRUE) + c(-1, 1) * (if (is.na(half)) Inf else half)
  if (alternative == "greater") limits[2] <- Inf
  if (alternative == "less") limits[1] <- -Inf
  c(weighted.mean(d, w, na.rm = TRUE), limits, NA)
}

# Eisinga et al. (2017) by direct convolution, since PMCMRplus allows no gaps.
exact_rank_sums_p <- function(x, pairs, alternative) {
  ranks <- within_ranks(x)
  sizes <- colSums(!is.na(x))
  known <- list()
  apply(pairs, 1, function(pair) {
    d <- ranks[pair[2], ] - ranks[pair[1], ]
    if (all(is.na(d))) return(NA_real_)
    key <- paste(sort(sizes[!is.na(d)]), collapse = " ")
    if (is.null(known[[key]])) known[[key]] <<- Reduce(function(mass, s) {
      step <- (1 - s):(s - 1)
      padded <- c(numeric(2 * s - 2), mass, numeric(2 * s - 2))
      c(na.omit(c(stats::filter(padded, (step != 0) * (s - abs(step)) / (s * (s - 1))))))
    }, sizes[!is.na(d)], 1)
    mass <- known[[key]]
    toward <- switch(alternative, two.sided = abs, greater = identity, less = function(v) -v)
    sum(mass[toward(seq_along(mass) - (length(mass) + 1) / 2) >= toward(sum(d, na.rm = TRUE))])
  })
}

# The pairs that were tested, in beam's order, as the rows of a matrix.
tested_pairs <- function(x, beam) {
  if (!is.null(beam$control)) {
    control <- match(beam$control, rownames(x))
    return(cbind(seq_len(nrow(x))[-control], control))
  }
  if (beam$alternative == "two-sided" || nrow(x) == 2) return(t(combn(nrow(x), 2)))
  which(diag(nrow(x)) == 0, arr.ind = TRUE)[, 2:1]
}

# f of the two tools of each pair.
each_pair <- function(test, f, ...) {
  sapply(seq_len(nrow(test$pairs)), function(p) f(test$a[p, ], test$b[p, ], ...))
}

# `beam$p_values` is the check of the p-values that suits the test.
check_pairwise <- function(x, beam) {
  pairs <- tested_pairs(x, beam)
  labels <- pair_names(x, pairs)
  # R's name of the alternative for `x`, which is minus the scores if lower is better.
  higher <- (beam$alternative == "greater") == beam$higher_is_better
  alternative <- if (beam$alternative == "two-sided") "two.sided" else if (higher) "greater" else "less"
  test <- c(pair_sides(x, t(pairs)), list(pairs = pairs, labels = labels, alternative = alternative))
  numbers <- replace(test, c("a", "b"), pair_sides(x, t(pairs), TRUE))
  count <- function(outcome) rowSums(outcome, na.rm = TRUE)
  check("n", beam$n, count(test$a >= test$b | test$a < test$b), 0, labels = labels)
  check("wins", beam$wins, count(test$a > test$b), 0, labels = labels)
  check("ties", beam$ties, count(test$a == test$b), 0, labels = labels)
  beam$p_values(x, beam, if (beam$test == "wilcoxon") numbers else test)
  if (!is.null(beam$flips$shares)) return()
  if (is.null(beam$effects)) return(skip("the effect sizes, since R would list too many Walsh averages."))
  sign <- if (beam$higher_is_better) 1 else -1
  found <- each_pair(numbers, function(a, b) {
    if (beam$averaged) return(mean_difference(sign * a, sign * b, beam$flips$weights, beam$flips$units, beam$alpha, beam$alternative))
    effect_sizes(sign * a, sign * b, beam$alpha, beam$alternative, beam$most_exact, beam$pratt)
  })
  if (beam$ratios) found[1:3, ] <- exp(found[1:3, ])
  for (row in 1:3) {
    name <- c("estimate", "lower", "upper")[row]
    check(name, beam$effects[[name]], found[row, ], 1e-10, 1e-11 * beam$largest_score, labels)
  }
  check("rank-biserial r", beam$effects$effect_size, found[4, ], 0, 1e-13, labels)
}

check_adjusted <- function(beam, test, p) {
  adjust <- switch(beam$adjust, bh = "BH", by = "BY", beam$adjust)
  check("unadjusted p-value", beam$p_unadjusted, p, 1e-10, UNDERFLOW, test$labels)
  check("adjusted p-value", beam$p_value, p.adjust(p, adjust), 1e-10, UNDERFLOW, test$labels)
}

check_nemenyi <- function(x, beam, test) {
  k <- nrow(x)
  error <- sqrt(k * (k + 1) / (12 * ncol(x)))
  means <- rowMeans(within_ranks(x))
  p <- if (reranks(x)) pmcmr_p(PMCMRplus::frdAllPairsNemenyiTest(as_blocks(x)), test$pairs) else
    ptukey(abs(means[test$pairs[, 1]] - means[test$pairs[, 2]]) / error, k, Inf, lower.tail = FALSE)
  accuracy <- if (k <= 10) 1e-8 else if (k <= 20) 1e-7 else 1e-5  # that of R's ptukey
  check("Nemenyi p-value", beam$p_value, p, 0, accuracy, test$labels)
  q <- uniroot(function(q) ptukey(q, k, Inf) - (1 - beam$alpha), c(0, 20), tol = 1e-12)$root
  check("critical difference", beam$critical_difference, q * error, max(2e-7, 1e-9 / beam$alpha))
}

check_wilcoxon <- function(x, beam, test) {
  p <- each_pair(test, wilcoxon_p, test$alternative, beam$most_exact, beam$pratt && !beam$test_drops_zeros)
  check_adjusted(beam, test, p)
}

check_sign <- function(x, beam, test) {
  check_adjusted(beam, test, each_pair(test, sign_test_p, test$alternative))
}

check_by_pmcmr <- function(x, beam, test, pmcmr_test) {
  if (!reranks(x)) {
    return(skip("the p-values, since PMCMRplus would change these ranks by ranking them again."))
  }
  p <- pmcmr_p(pmcmr_test(as_blocks(x), p.adjust.method = "none"), test$pairs)
  if (test$alternative != "two.sided") p <- one_sided(p, x, test$pairs, test$alternative)
  check_adjusted(beam, test, p)
}

check_dunn <- function(x, beam, test) check_by_pmcmr(x, beam, test, PMCMRplus::frdAllPairsSiegelTest)

check_conover <- function(x, beam, test) {
  if (all(is.na(beam$p_value))) {
    return(skip("Conover's p-values, which are undefined without residual variance."))
  }
  check_by_pmcmr(x, beam, test, PMCMRplus::frdAllPairsConoverTest)
}

# PMCMRplus takes minutes on more than 50 scores.
check_exact_rank_sums <- function(x, beam, test) {
  if (length(x) <= 50 && !anyNA(x) && reranks(x) && test$alternative == "two.sided") {
    return(check_by_pmcmr(x, beam, test, PMCMRplus::frdAllPairsExactTest))
  }
  check_adjusted(beam, test, exact_rank_sums_p(x, test$pairs, test$alternative))
}
