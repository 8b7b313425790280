# Leaderboards. `cells` is a list matrix, tool by dataset, of each cell's runs, named by replicate.
# `w` has one weight per dataset, and `unit` says which datasets form one independent unit.

# A gap that the policy filled is one run, with the value that `filling` has there.
split_cells <- function(runs, values, filling) {
  cells <- matrix(list(numeric()), nrow(filling), ncol(filling), dimnames = dimnames(filling))
  cells[!is.na(filling)] <- lapply(filling[!is.na(filling)], setNames, "filled")
  at <- match(runs$tool, rownames(cells)) + nrow(cells) * (match(runs$dataset, colnames(cells)) - 1)
  found <- split(setNames(values, runs$replicate), at)
  cells[as.integer(names(found))] <- found
  cells
}

# The runs of a cell share the weight of its dataset. With equal weights, this is a trimmed mean.
interquartile_mean <- function(cells, w) {
  x <- unlist(cells)
  if (!length(x)) return(NA_real_)
  weight <- rep(w / lengths(cells), lengths(cells))
  if (all(weight == weight[1])) return(mean(x, trim = 0.25))
  cut <- length(x) %/% 4 / length(x)
  reached <- pmin(pmax(cumsum(weight[order(x)]) / sum(weight), cut), 1 - cut)
  inside <- diff(c(cut, reached))
  sum(sort(x)[inside > 1e-12] * inside[inside > 1e-12]) / (1 - 2 * cut)
}

effective_size <- function(w, unit) round(sum(w)^2 / sum(rowsum(w, unit)^2), 9)

# The ends of the t interval for the mean over new datasets, or new groups of them.
t_over_datasets <- function(x, w, unit, level) {
  unit <- unit[!is.na(x)]
  w <- prop.table(w[!is.na(x)])
  x <- x[!is.na(x)]
  if (length(unique(unit)) < 2) return(c(NA, NA))
  if (all(w == w[1]) && !anyDuplicated(unit) && sd(x) > 1e-10 * max(abs(x))) {
    return(c(t.test(x, conf.level = level)$conf.int))
  }
  share <- rowsum(w, unit)
  variance <- sum(rowsum(w * (x - sum(w * x)), unit)^2 / (1 - 2 * share + sum(share^2)))
  df <- max(effective_size(w, unit) - 1, 1)
  sum(w * x) + c(-1, 1) * qt((1 + level) / 2, df) * sqrt(variance)
}

# Welch (1947), for a sum of independent means, with the correction of Nadeau and Bengio (2003).
t_over_runs <- function(centre, samples, w, overlap, level) {
  n <- lengths(samples)
  if (!any(n > 1)) return(c(NA, NA))
  parts <- (w^2 * (1 / n + overlap))[n > 1] * vapply(samples[n > 1], var, numeric(1))
  if (sum(parts) == 0) return(c(centre, centre))
  df <- 1 / sum(prop.table(parts)^2 / (n[n > 1] - 1))
  centre + c(-1, 1) * qt((1 + level) / 2, df) * sqrt(sum(parts))
}

# The same for the difference of two tools, whose runs are paired if they have the same replicates.
t_over_paired_runs <- function(centre, a, b, w, overlap, level) {
  paired <- mapply(function(x, y) setequal(names(x), names(y)), a, b)
  a[paired] <- Map(function(x, y) x - y[names(x)], a[paired], b[paired])
  t_over_runs(centre, c(a, b[!paired]), c(w, w[!paired]), overlap, level)
}

wilson_interval <- function(share, size, level) {
  suppressWarnings(c(prop.test(min(share, 1) * size, size, conf.level = level, correct = FALSE)$conf.int))
}

# Agresti and Min (2005): half a case is added to each of the four kinds of pair.
adjusted_wald_interval <- function(difference, discordant, size, level) {
  n <- size + 2
  centre <- difference * size / n
  half <- qnorm((1 + level) / 2) * sqrt((size * discordant + 1) / n - centre^2) / sqrt(n)
  c(max(centre - half, -1), min(centre + half, 1))
}

# Agarwal et al. (2021). Higher is better in the two lists of runs.
probability_of_improvement <- function(a, b, w) {
  shares <- mapply(function(x, y) mean(outer(x, y, ">") + outer(x, y, "==") / 2), a, b)
  weighted.mean(shares, w, na.rm = TRUE)
}

# The part of the table that was used: the `means` and the runs of its cells, and their `merits`.
leaderboard_sample <- function(data, beam) {
  metric <- data$metrics[[1]]
  runs <- metric$runs
  means <- metric$values
  if (beam$summary == "solved") {
    unsolved <- if (data$missing_last) runs$status != "not_applicable" else has_failed(runs)
    runs <- runs[runs$status == "ok" | unsolved, ]
    runs <- transform(runs, value = as.numeric(status == "ok"), last = FALSE)
    means <- by_cell(runs, runs$value)
  } else {
    if (!is.null(metric$target)) {
      runs <- as_distances(runs, metric$target)
      means <- cell_means(runs)
    }
    runs <- runs[if (beam$by_ranks) is_observed(runs) else !is.na(runs$value), ]
  }
  means <- means[beam$kept$tools, beam$kept$datasets, drop = FALSE]
  filling <- means * NA
  if (beam$filled) {
    worst <- if (beam$fills_zero) 0 else
      apply(means, 2, if (beam$higher_is_better) min else max, na.rm = TRUE)[col(means)]
    filling[] <- ifelse(is.na(means), worst, NA)
    means[is.na(means)] <- filling[is.na(means)]
  }
  merits <- ifelse(runs$last, -Inf, (if (beam$higher_is_better) 1 else -1) * round_12(runs$value))
  list(means = means, cells = split_cells(runs, runs$value, filling),
       merits = split_cells(runs, merits, filling - Inf))
}

# The function that gives the summary of tool i on the datasets d.
estimator <- function(metric, sample, beam) {
  w <- beam$weights
  k <- nrow(sample$means)
  if (beam$summary == "win_rate") {
    fitted <- (k - weighted_mean_ranks(kept_table(metric, beam$kept), w)) / (k - 1)
  } else if (beam$summary == "elo") {
    fitted <- 400 / log(10) * log_strengths(kept_table(metric, beam$kept), w, beam$added_ties)
    fitted <- 1000 + fitted - if (is.null(beam$anchor)) 0 else fitted[beam$anchor]
  }
  function(i, d) switch(beam$summary,
    mean = , solved = weighted.mean(sample$means[i, d], w[d]),
    median = weighted_median(sample$means[i, d], w[d]),
    iqm = interquartile_mean(sample$cells[i, d], w[d]),
    geometric_mean = exp(weighted.mean(log(sample$means[i, d] + beam$shift), w[d])) - beam$shift,
    fitted[i])
}

# The number of independent trials behind the shares of tools i and j.
trials <- function(sample, beam, i, j, d) {
  if (beam$over == "datasets") return(effective_size(beam$weights[d], beam$units[d]))
  runs <- pmin(lengths(sample$cells[i, d]), lengths(sample$cells[j, d]))
  1 / sum(prop.table(beam$weights[d])^2 / runs)
}

relative_runs <- function(sample, beam, i, d) {
  Map(`/`, sample$cells[i, d], sample$means[i, d] + beam$shift)
}

interval_of_tool <- function(sample, beam, estimate, i, d) {
  w <- prop.table(beam$weights[d])
  over_datasets <- function(x) t_over_datasets(x, w, beam$units[d], beam$level)
  over_runs <- function(centre, runs) t_over_runs(centre, runs, w, beam$overlap, beam$level)
  switch(beam$interval_method,
    t = over_datasets(sample$means[i, d]),
    log_t = exp(over_datasets(log(sample$means[i, d] + beam$shift))) - beam$shift,
    welch = over_runs(estimate(i, d), sample$cells[i, d]),
    log_welch = exp(over_runs(log(estimate(i, d) + beam$shift), relative_runs(sample, beam, i, d))) -
      beam$shift,
    wilson = wilson_interval(estimate(i, d), trials(sample, beam, i, i, d), beam$level))
}

interval_of_pair <- function(sample, beam, estimate, i, j, d) {
  w <- prop.table(beam$weights[d])
  a <- sample$means[i, d]
  b <- sample$means[j, d]
  difference <- estimate(i, d) - estimate(j, d)
  over_runs <- function(runs) t_over_paired_runs(difference, runs(i), runs(j), w, beam$overlap, beam$level)
  switch(beam$difference_method,
    t = t_over_datasets(a - b, w, beam$units[d], beam$level),
    welch = over_runs(function(tool) sample$cells[tool, d]),
    log_welch = over_runs(function(tool) {
      lapply(relative_runs(sample, beam, tool, d), `*`, estimate(tool, d) + beam$shift)
    }),
    agresti_min = {
      discordant <- if (beam$over == "runs") sum(w * (a + b - 2 * a * b)) else
        sum(rowsum(w * (a - b), beam$units[d])^2 / rowsum(w, beam$units[d]))
      adjusted_wald_interval(difference, discordant, trials(sample, beam, i, j, d), beam$level)
    })
}

check_ends <- function(what, beam, ends, error, labels) {
  check(paste0("lower end", what), beam$lower, ends[1, ], 1e-9, error, labels)
  check(paste0("upper end", what), beam$upper, ends[2, ], 1e-9, error, labels)
}

check_leaderboard <- function(data, beam) {
  sample <- leaderboard_sample(data, beam)
  tools <- rownames(sample$means)
  shared <- function(i, j) which(lengths(sample$cells[i, ]) > 0 & lengths(sample$cells[j, ]) > 0)
  for_tools <- function(f) sapply(seq_along(tools), function(i) f(i, shared(i, i)))
  pairs <- cbind(beam$pairs$first, beam$pairs$second)
  for_pairs <- function(f) mapply(function(i, j) f(i, j, shared(i, j)), pairs[, 1], pairs[, 2])
  labels <- pair_names(sample$means, pairs)
  if (beam$n_left_out > 0) skip("the pairs after the first ", nrow(pairs), ".")
  chances <- for_pairs(function(i, j, d) {
    probability_of_improvement(sample$merits[i, d], sample$merits[j, d], beam$weights[d])
  })
  check("probability of improvement", beam$pairs$improvement, chances, 0, 1e-12, labels)
  if (!beam$has_one_fit) return(skip("the win rates, ", ARBITRARY))
  estimate <- estimator(data$metrics[[1]], sample, beam)
  size <- largest(if (beam$summary == "mean") sample$means else beam$estimates) + abs(beam$shift)
  error <- switch(beam$summary, elo = 1e-4, win_rate = 1e-6, 1e-10 * size)  # glm sets the first two
  check("estimate", beam$estimates, for_tools(estimate), 1e-10, error, tools)
  if (grepl("bootstrap", beam$interval_method)) {
    skip("the bootstrap intervals, which rest on beam's random draws.")
  } else {
    ends <- for_tools(function(i, d) interval_of_tool(sample, beam, estimate, i, d))
    check_ends("", beam, ends, error, tools)
  }
  if (!nrow(pairs)) return()
  found <- for_pairs(function(i, j, d) estimate(i, d) - estimate(j, d))
  check("difference", beam$pairs$difference, found, 1e-10, error, labels)
  if (grepl("bootstrap", beam$difference_method)) return(skip("the bootstrap intervals of the differences."))
  ends <- for_pairs(function(i, j, d) interval_of_pair(sample, beam, estimate, i, j, d))
  check_ends(" of the difference", beam$pairs, ends, error, labels)
}
