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
  } else if (beam$summary %in% c("pass_at_k", "pass_all_k")) {
    runs <- runs[!is.na(runs$value), ]
    chance <- function(x, kind) choose(sum(x == kind), beam[["k"]]) / choose(length(x), beam[["k"]])
    of_item <- function(x) if (beam$summary == "pass_all_k") chance(x, 1) else 1 - chance(x, 0)
    runs$value <- ave(runs$value, runs$tool, runs$dataset, FUN = of_item)
    means <- by_cell(runs, runs$value)
  } else {
    if (beam$adjusted && !beam$by_ranks) {
      runs <- adjusted_runs(metric, beam$on_logs)
    } else if (!is.null(metric$target)) {
      runs <- as_distances(runs, metric$target)
    }
    runs <- runs[if (beam$by_ranks) is_observed(runs) else !is.na(runs$value), ]
    means <- cell_means(runs)
  }
  means <- means[beam$kept$tools, beam$kept$datasets, drop = FALSE]
  filling <- means * NA
  if (beam$filled) {
    worst <- apply(rbind(means, beam$possible), 2, if (beam$higher_is_better) min else max, na.rm = TRUE)[col(means)]
    filling[] <- ifelse(is.na(means), worst, NA)
    means[is.na(means)] <- filling[is.na(means)]
  }
  merits <- ifelse(runs$last, -Inf, (if (beam$higher_is_better) 1 else -1) * round_12(runs$value))
  list(means = means, cells = split_cells(runs, runs$value, filling),
       merits = split_cells(runs, merits, filling - Inf))
}

# The function that gives the summaries of all tools under the dataset weights w.
estimator <- function(metric, sample, beam) {
  k <- nrow(sample$means)
  x <- if (beam$by_ranks) kept_table(metric, beam$kept)
  function(w, ties = beam$added_ties) {
    if (beam$summary == "win_rate") return((k - weighted_mean_ranks(x, w)) / (k - 1))
    if (beam$summary == "elo") {
      points <- 400 / log(10) * log_strengths(x, w, ties)
      return(1000 + points - if (is.null(beam$anchor)) 0 else points[beam$anchor])
    }
    means <- sample$means + beam$shift
    if (beam$adjusted) means <- with_fitted_gaps(means, w, beam$on_logs)
    sapply(seq_len(k), function(i) {
      d <- which(w > 0 & !is.na(means[i, ]))
      if (!length(d)) return(NA_real_)
      cells <- Map(function(runs, mean) if (length(runs)) runs else mean, sample$cells[i, d], means[i, d])
      switch(beam$summary, mean = , pass_at_k = , pass_all_k = , solved = weighted.mean(means[i, d], w[d]),
             median = weighted_median(means[i, d], w[d]), iqm = interquartile_mean(cells, w[d]),
             geometric_mean = exp(weighted.mean(log(means[i, d]), w[d])) - beam$shift)
    })
  }
}

# Tool by unit: the jackknife's pseudo-values, with the units' shares of the weight.
pseudo_values <- function(estimate, beam, units) {
  shares <- c(prop.table(rowsum(beam$weights, units)))
  whole <- estimate(beam$weights)
  without <- sapply(sort(unique(units)), function(unit) estimate(beam$weights * (units != unit)))
  list(centre = whole, shares = shares,
       z = whole + sweep(whole - matrix(without, length(whole)), 2, (1 - shares) / shares, "*"))
}

# The interval of one tool or difference, from its value `z` in each unit. `low` is 0 or -1.
interval_over_units <- function(method, centre, z, shares, size, most, low, level) {
  residuals <- shares * (z - sum(shares * z))
  error <- sqrt(sum(residuals^2 / (1 - 2 * shares + sum(shares^2))))
  df <- max(size - 1, 1)
  if (method == "wilson" && size == most) return(wilson_interval(centre, size, level))
  if (method == "wilson") {
    trials <- if (centre %% 1 == 0) size else min(centre * (1 - centre) / sum(residuals^2 / (1 - shares)), most)
    return(wilson_interval(centre, trials, 2 * pnorm(qt((1 + level) / 2, df)) - 1))
  }
  if (method != "padded_t") return(centre + c(-1, 1) * qt((1 + level) / 2, df) * error)
  mean <- weighted.mean(c(centre, low, 1), c(size, 0.5, 0.5))
  squares <- size * (size - 1) * error^2 + sum(c(size, 0.5, 0.5) * (c(centre, low, 1) - mean)^2)
  mean + c(-1, 1) * qt((1 + level) / 2, df + 1) * sqrt(squares / size / (size + 1))
}

# The function that gives the interval of tool i, or of its difference from tool j.
intervals_over_units <- function(sample, beam, estimate) {
  logs <- beam$summary == "geometric_mean"
  scaled <- function(x) if (logs) log(x + beam$shift) else x
  has <- lengths(sample$cells) > 0
  sizes <- apply(has, 1, function(d) effective_size(beam$weights[d], beam$units[d]))
  if (all(has) && !beam$by_ranks) {
    weights <- c(rowsum(beam$weights, beam$units))
    x <- scaled(sample$means)
    if (!is.null(beam$strata)) {
      n <- ave(beam$units, beam$strata, FUN = function(u) length(unique(u)))
      x <- t(apply(x, 1, function(y) {
        means <- ave(y * beam$weights, beam$strata) / ave(beam$weights, beam$strata)
        weighted.mean(y, beam$weights) + (y - means) * sqrt(n / (n - 1))
      }))
    }
    z <- t(rowsum(t(x) * beam$weights, beam$units) / weights)
    units <- list(centre = scaled(beam$estimates), shares = prop.table(weights), z = z)
  } else {
    sets <- if (all(has) && beam$summary == "win_rate") beam$units else (beam$units - 1) %% 100
    units <- pseudo_values(function(w) scaled(estimate(w, 1 / (nrow(has) - 1))), beam, sets)
  }
  function(i, j = NULL) {
    side <- function(x) if (is.null(j)) x[i, ] else x[i, ] - x[j, ]
    most <- sum(lengths(sample$cells[i, ])) + 1e-9 * !all(has)
    interval_over_units(if (is.null(j)) beam$interval_method else beam$difference_method,
                        side(cbind(units$centre)), side(units$z), units$shares, min(sizes[c(i, j)]), most,
                        -!is.null(j), beam$level)
  }
}

intervals_over_runs <- function(sample, beam) {
  w <- prop.table(beam$weights)
  means <- sample$means
  cells <- sample$cells
  if (beam$summary == "geometric_mean") {
    cells[] <- Map(`/`, cells, means + beam$shift)
    means <- log(means + beam$shift) + sapply(cells, function(x) if (length(x) > 1) var(x) / length(x) / 2 else 0)
  }
  function(i, j = NULL) {
    trials <- 1 / sum(w^2 / apply(lengths(cells)[c(i, j), , drop = FALSE], 2, min))
    centre <- sum(w * means[i, ]) - sum(w * means[j, ])
    if (beam$interval_method != "wilson") {
      if (is.null(j)) return(t_over_runs(centre, cells[i, ], w, beam$overlap, beam$level))
      return(t_over_paired_runs(centre, cells[i, ], cells[j, ], w, beam$overlap, beam$level))
    }
    if (is.null(j)) return(wilson_interval(centre, trials, beam$level))
    discordant <- sum(w * (means[i, ] + means[j, ] - 2 * means[i, ] * means[j, ]))
    adjusted_wald_interval(centre, discordant, trials, beam$level)
  }
}

# The intervals that beam gave, cut to the range. One that it widened by its draws must hold R's.
check_ends <- function(what, beam, estimates, f, range, widened, error, labels) {
  given <- which(!is.na(beam$lower))
  if (!length(given)) return()
  ends <- sapply(given, f)
  lower <- pmax(pmin(ends[1, ], estimates[given]), range[1])
  upper <- pmin(pmax(ends[2, ], estimates[given]), range[2])
  if (widened) {
    lower <- pmin(lower, beam$lower[given])
    upper <- pmax(upper, beam$upper[given])
    what <- paste(what, "(at least the t interval)")
  }
  check(paste0("lower end", what), beam$lower[given], lower, 1e-9, error, labels[given])
  check(paste0("upper end", what), beam$upper[given], upper, 1e-9, error, labels[given])
}

# One column of the table of tasks: the same summary and interval, on the items of that task.
check_task <- function(task, metric, sample, beam, error) {
  beam[c("estimates", "lower", "upper")] <- task[c("estimates", "lower", "upper")]
  beam$weights <- beam$weights[task$items]
  beam$strata <- NULL
  beam$units <- as.integer(factor(beam$units[task$items]))
  sample <- lapply(sample, function(x) x[task$tools, task$items, drop = FALSE])
  labels <- paste(rownames(sample$means), "/", task$name)
  estimate <- estimator(metric, sample, beam)
  found <- pmin(pmax(estimate(beam$weights), beam$ends[1]), beam$ends[2])
  check("estimate on a task", beam$estimates, found, 1e-10, error, labels)
  if (!beam$has_formula || beam$summary == "geometric_mean" || all(is.na(beam$lower))) return()
  check_ends(" on a task", beam, found, intervals_over_units(sample, beam, estimate), beam$ends,
             beam$interval_method == "hull", error * if (anyNA(sample$means)) 100 else 1, labels)
}

check_leaderboard <- function(data, beam) {
  metric <- data$metrics[[1]]
  sample <- leaderboard_sample(data, beam)
  tools <- rownames(sample$means)
  first <- beam$pairs$first
  second <- beam$pairs$second
  labels <- pair_names(sample$means, cbind(first, second))
  if (beam$n_left_out > 0) skip("the pairs after the first ", length(first), ".")
  chances <- unlist(Map(function(i, j) {
    d <- which(lengths(sample$cells[i, ]) > 0 & lengths(sample$cells[j, ]) > 0)
    if (length(d)) probability_of_improvement(sample$merits[i, d], sample$merits[j, d], beam$weights[d]) else NA
  }, first, second))
  check("probability of improvement", beam$pairs$improvement, chances, 0, 1e-12, labels)
  if (!is.null(beam$test)) {
    x <- if (beam$by_ranks) kept_table(metric, beam$kept_for_test) else
      sample$means * if (beam$higher_is_better) 1 else -1
    beam$test$check(x, beam$test)
  }
  if (!beam$has_one_fit) return(skip("the win rates, ", ARBITRARY))
  estimate <- estimator(metric, sample, beam)
  size <- largest(if (beam$summary == "mean") sample$means else beam$estimates) + abs(beam$shift)
  error <- switch(beam$summary, elo = 1e-4, win_rate = 1e-6, 1e-10 * size)  # glm sets the first two
  found <- pmin(pmax(estimate(beam$weights), beam$ends[1]), beam$ends[2])
  check("estimate", beam$estimates, found, 1e-10, error, tools)
  for (task in beam$tasks) check_task(task, metric, sample, beam, error)
  if (beam$adjusted || !anyNA(sample$means) || beam$by_ranks) {
    check("difference", beam$pairs$difference, found[first] - found[second], 1e-10, error, labels)
  }
  if (all(is.na(beam$lower))) return()
  if (beam$interval_method == "order_statistics" && !anyNA(sample$means) && beam$plain) {
    depth <- qbinom((1 - beam$level) / 2 + 1e-12, ncol(sample$means), 0.5)
    ends <- function(i) sort(sample$means[i, ])[c(depth, ncol(sample$means) + 1 - depth)]
    check_ends("", beam, found, ends, beam$ends, FALSE, error, tools)
  }
  if (!beam$has_formula) return(skip("the intervals that rest on beam's random draws, or take R too long."))
  interval <- if (beam$over == "runs") intervals_over_runs(sample, beam) else
    intervals_over_units(sample, beam, estimate)
  logs <- beam$summary == "geometric_mean"
  widened <- grepl("hull", beam$interval_method)
  error <- error * if (anyNA(sample$means) || beam$summary == "elo") 100 else 1  # as in the jackknife
  check_ends("", beam, found, function(i) if (logs) exp(interval(i)) - beam$shift else interval(i),
             beam$ends, widened, error, tools)
  check_ends(" of the difference", beam$pairs, found[first] - found[second], function(p) {
    ends <- interval(first[p], second[p])
    if (logs) range(outer(exp((interval(first[p]) + interval(second[p])) / 2), 2 * sinh(ends / 2))) else ends
  }, c(-1, 1) * diff(beam$ends), widened, error, labels)
}
