# The preparation of the runs. `runs` is a data frame with one row per run of one metric: the
# factors tool and dataset, and replicate, value, status, limit, last (worse than any score) and
# size (of the numbers that a scaled value was computed from).

# Rounds to 12 significant digits by one exact scaling, which signif does not promise.
round_12 <- function(x) {
  decimals <- 11 - floor(log10(abs(x)))
  exact <- which(decimals >= 0 & decimals <= 22)
  out <- signif(x, 12)
  out[exact] <- round(x[exact] * 10^decimals[exact]) / 10^decimals[exact]
  out
}

# The scores of one dataset, which are rounded if that makes some of them tie.
tie_noise <- function(x) if (length(unique(round_12(x))) < length(unique(x))) round_12(x) else x

unpack <- function(column) if (is.list(column)) cumsum(rep(column$steps, column$lengths)) else column

# A table of runs as beam stores it, in which indices count from 0.
read_runs <- function(table, checksum) {
  cell <- unpack(table$cell)
  k <- length(table$tool_names)
  n <- length(table$dataset_names)
  data.frame(
    metric = table$metric_ids[cell %/% (k * n) + 1], tool = table$tool_names[cell %/% n %% k + 1],
    dataset = table$dataset_names[cell %% n + 1], replicate = unpack(table$replicate) + 1,
    value = checked(table$value, checksum), status = table$status_names[unpack(table$status) + 1],
    limit = if ("limit" %in% names(table)) table$limit_values[unpack(table$limit) + 1] else NA_real_,
    last = FALSE, size = 0)
}

runs_of_metric <- function(runs, metric, tools, datasets) {
  runs <- runs[runs$metric == metric & runs$tool %in% tools & runs$dataset %in% datasets, -1]
  runs$tool <- factor(runs$tool, tools)
  runs$dataset <- factor(runs$dataset, datasets)
  runs
}

has_failed <- function(runs) runs$status %in% c("timeout", "memory", "crash")

is_observed <- function(runs) runs$last | !is.na(runs$value)

# Whether a run is a gap in a cell that has other runs.
is_lacking <- function(runs) {
  !is_observed(runs) & cell_counts(runs, is_observed(runs))[cell_of(runs)] > 0
}

cell_of <- function(runs) cbind(as.integer(runs$tool), as.integer(runs$dataset))

cell_counts <- function(runs, which) unclass(table(runs$tool[which], runs$dataset[which]))

# Tool by dataset: f of one value per run, leaving out NA.
by_cell <- function(runs, x, f = mean) {
  known <- !is.na(x)
  found <- tapply(x[known], list(runs$tool[known], runs$dataset[known]), f)
  matrix(as.numeric(found), nlevels(runs$tool), dimnames = dimnames(found))
}

noise_of <- function(sizes) NOISE * ifelse(is.finite(sizes), sizes, 0)

# The means of one dataset, made equal where they differ only by the rounding of their runs.
tie_means <- function(means, sizes) {
  noise <- noise_of(sizes)
  means[which(abs(means) <= noise)] <- 0
  at <- order(means, na.last = NA)
  joined <- diff(means[at]) <= pmax(noise[at][-1], noise[at][-length(at)])
  first <- cummax(seq_along(at) * c(TRUE, !joined %in% TRUE)[seq_along(at)])
  round_12(replace(means, at, means[at][first]))
}

cell_means <- function(runs) {
  means <- by_cell(runs, runs$value)
  sizes <- by_cell(runs, abs(runs$value) + runs$size)
  several <- max(cell_counts(runs, !is.na(runs$value))) > 1
  for (d in seq_len(ncol(means))) {
    means[, d] <- if (several) tie_means(means[, d], sizes[, d]) else tie_noise(means[, d])
  }
  means
}

# For each run, the minimum or maximum of x over its dataset.
over_dataset <- function(runs, x, f) {
  ave(x, runs$dataset, FUN = function(v) if (all(is.na(v))) NA_real_ else f(v, na.rm = TRUE))
}

# A tool lacks a replicate that most other tools have, if most of its own are of that kind too.
# On a dataset that shows no sign of the metric, a failure is a gap like the other runs.
with_absent_runs <- function(runs) {
  if (!nrow(runs)) return(runs)
  do.call(rbind, lapply(unname(split(runs, runs$dataset, drop = TRUE)), function(d) {
    if (!any(d$status == "ok") && any(d$status %in% c("unknown", "not_applicable"))) {
      d$status[has_failed(d)] <- "unknown"
    }
    tools <- unique(as.integer(d$tool))
    replicates <- unique(d$replicate)
    has <- table(factor(as.integer(d$tool), tools), factor(d$replicate, replicates)) > 0
    usual <- colSums(has)[col(has)] - has > (nrow(has) - 1) / 2
    at <- which(usual & !has & rowSums(usual & has) > rowSums(has) / 2, arr.ind = TRUE)
    if (!nrow(at)) return(d)
    absent <- d[match(tools[at[, 1]], as.integer(d$tool)), ]
    rbind(d, transform(absent, replicate = replicates[at[, 2]], value = NA, status = "not_run",
                       limit = NA))
  }))
}

limits_differ <- function(runs) {
  (over_dataset(runs, runs$limit, min) < over_dataset(runs, runs$limit, max)) %in% TRUE
}

# The runs as they would have ended under the smallest limit of their dataset.
censor <- function(runs) {
  differ <- limits_differ(runs)
  runs$limit[differ] <- over_dataset(runs, runs$limit, min)[differ]
  late <- which(differ & runs$value > runs$limit)
  runs$value[late] <- NA
  runs$status[late] <- "timeout"
  runs
}

# Each run's limit: its own, else that of its dataset, else the only one in the table.
known_limits <- function(runs) {
  limits <- unique(runs$limit[!is.na(runs$limit)])
  if (length(limits) == 1) return(rep(limits, nrow(runs)))
  ifelse(is.na(runs$limit), over_dataset(runs, runs$limit, min), runs$limit)
}

fallback_scores <- function(runs, tool) {
  key <- paste(as.integer(runs$dataset), runs$replicate)
  own <- as.integer(runs$tool) == tool
  found <- runs$value[own][match(key, key[own])]
  ifelse(is.na(found), cell_means(runs)[tool, as.integer(runs$dataset)], found)
}

# The worst finished score of each run's dataset. `badness` turns scores so that higher is worse.
worst_scores <- function(runs, badness) {
  bad <- ifelse(has_failed(runs), NA, badness(runs$value))
  over_dataset(runs, ifelse(bad == over_dataset(runs, bad, max), runs$value, NA_real_), max)
}

# For each run, a reference tool's mean on its dataset.
reference_means <- function(runs, tool) by_cell(runs, runs$value)[tool, as.integer(runs$dataset)]

# The runs on a scale that has this zero and this unit.
shifted <- function(runs, zero, unit) {
  runs$size <- (runs$size + abs(zero)) / abs(unit)
  runs$value <- (runs$value - zero) / unit
  runs
}

min_max_runs <- function(runs, higher_is_better) {
  means <- by_cell(runs, runs$value)[cell_of(runs)]
  worst <- over_dataset(runs, means, if (higher_is_better) min else max)
  best <- over_dataset(runs, means, if (higher_is_better) max else min)
  tied <- cell_means(runs)[cell_of(runs)]
  flat <- over_dataset(runs, tied, min) == over_dataset(runs, tied, max)
  runs <- shifted(runs, worst, ifelse(flat, Inf, best - worst))
  runs$value <- runs$value + flat * ifelse(ave(runs$last, runs$dataset, FUN = any), 1, 0.5)
  runs
}

# Runs vary around the rank of their cell as they would if placed among the means of the cells.
spread_ranks <- function(runs, ranks) {
  means <- cell_means(runs)
  place <- numeric(nrow(runs))
  for (d in which(apply(means, 2, function(m) length(unique(m[is.finite(m)])) > 1))) {
    known <- is.finite(means[, d])
    here <- as.integer(runs$dataset) == d & !is.na(runs$value)
    place[here] <- approx(means[known, d], ranks[known, d], runs$value[here], rule = 2,
                          ties = mean)$y
  }
  runs$value <- ifelse(is_observed(runs), place, NA_real_)
  runs$value - by_cell(runs, runs$value)[cell_of(runs)] + ranks[cell_of(runs)]
}

# Two tools by dataset, of which the one with the larger `share` of last runs without a number gets
# -Inf. `merit` turns means so that higher is better. Unless the `numbers` themselves are wanted, the
# larger share of all last runs loses a tie.
face_to_face <- function(a, b, merit, numbers) {
  tied <- which(abs(a$unrounded - b$unrounded) <= pmax(a$noise, b$noise))
  b$mean[tied] <- a$mean[tied]
  both <- matrix(merit(c(a$mean, b$mean)), 2, byrow = TRUE)
  excess <- a$share - b$share
  level <- which(excess == 0 & both[1, ] == both[2, ] & !numbers)
  excess[level] <- (a$failed - b$failed)[level]
  both[, which(excess != 0 | a$share == 1)] <- 0
  both[1, which(excess > 0)] <- -Inf
  both[2, which(excess < 0)] <- -Inf
  both[, is.na(excess)] <- NA
  both
}

# The function that sets two tools face to face on the replicates that neither lacks. With `gehan`,
# a run is last if it took longer than a limit at which the other tool timed out.
pair_function <- function(runs, merit, gaps_last, gehan) {
  slot <- ave(runs$replicate, runs$dataset, FUN = function(r) match(r, unique(r)))
  size <- c(nlevels(runs$tool), nlevels(runs$dataset), max(slot))
  dense <- function(x, empty) replace(array(empty, size), cbind(cell_of(runs), slot), x)
  observed <- dense(is_observed(runs), FALSE)
  lacking <- dense(is_lacking(runs), FALSE)
  last <- dense(runs$last, FALSE)
  value <- dense(runs$value, NA_real_)
  sizes <- dense(abs(runs$value) + runs$size, NA_real_)
  stopped <- gehan & limits_differ(runs) & runs$status == "timeout"
  limit <- by_cell(runs, ifelse(stopped, runs$limit, NA), min)
  limit[is.na(limit)] <- Inf
  unbounded <- tapply(runs$unbounded, runs$dataset, any, default = FALSE)
  means <- cell_means(runs[!(runs$last & runs$unbounded), ])
  rounding <- if (max(slot) > 1) round_12 else identity
  side <- function(i, other) {
    of <- function(x, tool = i) matrix(x[tool, , ], size[2])
    kept <- of(observed) & !of(lacking, other)
    behind <- kept & (of(last) | (of(value) > limit[other, ]) %in% TRUE)
    scored <- kept & !(behind & c(unbounded))
    failed <- rowSums(behind) / rowSums(kept)
    if (gaps_last) failed[rowSums(of(observed)) == 0] <- 1
    share <- ifelse(gaps_last & failed == 1, 1, failed * c(unbounded))
    times <- ifelse(behind, pmin(of(value), limit[other, ], limit[i, ]), of(value))
    average <- function(x) rowSums(ifelse(scored, x, 0)) / rowSums(scored)
    unrounded <- average(times)
    noise <- noise_of(average(of(sizes)))
    mean <- rounding(ifelse(abs(unrounded) <= noise, 0, unrounded))
    cut <- rowSums(kept != of(observed)) > 0 | is.finite(pmin(limit[other, ], limit[i, ]))
    list(failed = failed, share = share, mean = ifelse(cut, mean, means[i, ]), unrounded = unrounded,
         noise = noise)
  }
  function(i, j, numbers = FALSE) {
    a <- side(match(i, levels(runs$tool)), match(j, levels(runs$tool)))
    b <- side(match(j, levels(runs$tool)), match(i, levels(runs$tool)))
    face_to_face(a, b, merit, numbers)
  }
}

outcome_table <- function(runs, merit, tools = TRUE, gaps_last = FALSE, gehan = FALSE) {
  present <- cell_counts(runs, is_observed(runs)) > 0 | gaps_last
  dimnames(present) <- list(levels(runs$tool), levels(runs$dataset))
  present <- present[tools, , drop = FALSE]
  outcomes_of_pairs(pair_function(runs, merit, gaps_last, gehan), present)
}

# The same from each tool's share and mean in the views that its opponents have of it.
outcomes_of_views <- function(failed, share, mean, column, whole, scores) {
  skip("the preparation of the runs; the script of the whole analysis repeats it.")
  side <- function(i, other) {
    at <- cbind(match(i, rownames(column)), column[match(other, rownames(column)), ])
    list(failed = failed[at], share = share[at], mean = mean[at], unrounded = mean[at], noise = 0)
  }
  present <- matrix(!is.na(share[, whole]), nrow(column), dimnames = dimnames(column))
  x <- outcomes_of_pairs(function(i, j, numbers = FALSE) {
    face_to_face(side(i, j), side(j, i), identity, numbers)
  }, present)
  structure(x, scores = scores)
}

# Minus the ranks that the outcomes of the pairs give: (s + 1) / 2 + (losses - wins) / 2.
outcomes_of_pairs <- function(pair, present) {
  ranks <- ifelse(present, (colSums(present)[col(present)] + 1) / 2, NA)
  for (i in seq_len(nrow(present))) for (j in seq_len(i - 1)) {
    both <- pair(rownames(present)[i], rownames(present)[j])
    lead <- (both[1, ] > both[2, ]) %in% TRUE - (both[1, ] < both[2, ]) %in% TRUE
    ranks[c(i, j), ] <- ranks[c(i, j), ] + c(-0.5, 0.5) %o% lead
  }
  structure(-ranks, pair = pair, datasets = colnames(ranks), class = c("outcomes", "matrix"))
}
`[.outcomes` <- function(x, ..., plain = FALSE) {
  part <- unclass(x)[...]
  if (plain || !is.matrix(part)) return(part)
  structure(part, pair = attr(x, "pair"), datasets = attr(x, "datasets"),
            scores = attr(x, "scores"), class = class(x))
}

# The means of the cells, with higher being better. A gap that was put last is -Inf.
plain_scores <- function(x) {
  if (!inherits(x, "outcomes")) return(x)
  scores <- attr(x, "scores")[rownames(x), colnames(x), drop = FALSE]
  replace(scores, is.na(scores) & !is.na(x), -Inf)
}

# The two rows whose differences are those of the tools i and j.
pair_values <- function(x, i, j, numbers = FALSE) {
  if (!inherits(x, "outcomes")) return(x[c(i, j), , drop = FALSE])
  both <- attr(x, "pair")(rownames(x)[i], rownames(x)[j], numbers)
  both[, match(colnames(x), attr(x, "datasets")), drop = FALSE]
}

# The function that turns scores so that higher is better.
merit_of <- function(polarity, target) {
  switch(polarity, higher_is_better = identity, lower_is_better = function(v) -v,
         target_value = function(v) -target_distance(v, target))
}

# Runs whose mean is the distance of their cell's mean from the target.
as_distances <- function(runs, target, spread = TRUE) {
  means <- by_cell(runs, runs$value)[cell_of(runs)]
  deviations <- ifelse(spread & is.finite(means), runs$value - means, 0) * ifelse(means < target, -1, 1)
  distances <- target_distance(cell_means(runs), target)[cell_of(runs)]
  runs$size <- runs$size + abs(target)
  runs$value <- ifelse(is.na(runs$value), NA, distances + deviations)
  runs
}

# The runs with their failures given a number, marked as last, or left as gaps.
treat_failures <- function(runs, part, options) {
  failed <- has_failed(runs)
  if (part$how == "last" || part$zero_is_scaled) {
    runs$last <- failed
  } else if (part$how != "gap" && any(failed)) {
    number <- switch(as.character(part$how), fallback = fallback_scores(runs, part$fallback),
                     par2 = 2 * known_limits(runs), par10 = 10 * known_limits(runs), part$how)
    runs$value <- ifelse(failed, number, runs$value)
  }
  if (options$missing_last) {
    runs$last <- runs$last | (is_lacking(runs) & runs$status != "not_applicable")
  }
  runs
}

scale_runs <- function(runs, part, options) {
  if (max(cell_counts(runs, TRUE)) == 1) runs$value <- cell_means(runs)[cell_of(runs)]
  means <- lapply(options$references, reference_means, runs = runs)
  runs <- switch(options$scale,
    min_max = min_max_runs(runs, part$polarity == "higher_is_better"),
    log = transform(runs, value = log(value), size = 1),
    ratio = shifted(runs, 0, means[[1]]),
    between = shifted(runs, means[[1]], means[[2]] - means[[1]]))
  if (options$clip) runs$value <- pmin(pmax(runs$value, 0), 1)
  if (options$scale %in% c("min_max", "between")) {
    if (part$zero_is_scaled) {
      runs$value[has_failed(runs)] <- 0
      runs$last <- runs$last & !has_failed(runs)
    }
    lowest <- over_dataset(runs, cell_means(runs[!runs$last, ])[cell_of(runs)], min)
    runs$value[runs$last] <- pmin(round(lowest, 12), 0, na.rm = TRUE)[runs$last]
  }
  runs
}

# A run that is last has the time limit, or else the worst `end` of the card's range. Without either
# it is `unbounded`, and shows the worst finished score of its dataset.
numbers_for_last <- function(runs, part, options) {
  badness <- function(v) -merit_of(part$polarity, part$target)(v)
  possible <- rep(if (is.null(part$end)) NA_real_ else part$end, nrow(runs))
  if (any(badness(runs$value[runs$status == "ok"]) > badness(possible[1]) + 1e-9, na.rm = TRUE)) possible[] <- NA
  limits <- over_dataset(runs, known_limits(runs), max)
  if (part$is_time) possible <- ifelse(is.finite(limits), limits, possible)
  if (options$scale %in% c("log", "ratio")) possible[which(possible <= 0)] <- NA
  seen <- worst_scores(runs, badness)
  number <- ifelse(is.na(possible) | (badness(seen) > badness(possible)) %in% TRUE, seen, possible)
  runs$value <- ifelse(runs$last, number, runs$value)
  runs$unbounded <- (is.na(possible) | options$failures_first) & ave(runs$last, runs$dataset, FUN = any)
  runs
}

# The runs of one metric of the table, from how they ended to their final numbers.
prepare_runs <- function(runs, part, options) {
  if (is.null(part$polarity)) return(transform(runs, unbounded = last))
  if (part$censors && any(runs$status == "timeout")) runs <- censor(runs)
  runs <- treat_failures(runs, part, options)
  if (part$takes_distances) {
    runs <- as_distances(runs, part$target, !options$scale %in% c("log", "ratio"))
    part$polarity <- "lower_is_better"
  }
  runs$unbounded <- rep(options$failures_first, nrow(runs))
  if (!options$scale %in% c("min_max", "between")) runs <- numbers_for_last(runs, part, options)
  if (!options$scale %in% c("none", "rank")) runs <- scale_runs(runs, part, options)
  if (part$turned) runs$value <- if (options$scale == "ratio") 1 / runs$value else -runs$value
  runs
}

# One metric: its runs as recorded and as prepared, its table, and its direction.
prepare_metric <- function(recorded, metric, options) {
  runs <- do.call(rbind, Map(prepare_runs, recorded, metric$parts, list(options)))
  values <- cell_means(runs)
  if (options$scale == "rank" && !is.null(metric$polarity)) {
    unscaled <- merit_of(metric$unscaled_polarity, metric$unscaled_target)
    values[] <- within_ranks(outcome_table(runs, unscaled))
    runs$value <- spread_ranks(runs, values)
  }
  if (!is.null(metric$expected)) {
    noise <- 1e-11 * max(0, median(abs(values[is.finite(values)])), na.rm = TRUE)
    check(paste("prepared", metric$id), metric$expected, values, 1e-10, noise, cell_names(values))
  }
  part <- metric$parts[[1]]
  own_limits <- if (metric$censored) numbers_for_last(treat_failures(recorded[[1]], part, options), part, options)
  list(id = metric$id, recorded = do.call(rbind, recorded), runs = runs, values = values,
       uncensored = if (metric$censored) own_limits else runs, censored = metric$censored,
       target = metric$target,
       merit = if (!is.null(metric$polarity)) merit_of(metric$polarity, metric$target))
}

# Every metric of an analysis. If they are merged, each dataset uses the one with the most scores.
prepare <- function(tables, options) {
  recorded <- Map(function(table, metric) {
    with_absent_runs(runs_of_metric(tables[[table]], metric, options$tools, options$datasets))
  }, options$tables, options$metric_ids)
  if (options$merged) {
    finished <- sapply(recorded, function(r) colSums(cell_counts(r, r$status == "ok")))
    chosen <- max.col(matrix(finished, length(options$datasets)), "first")
    recorded <- Map(function(r, j) r[chosen[as.integer(r$dataset)] == j, ], recorded,
                    seq_along(recorded))
  }
  metrics <- lapply(options$metrics, function(metric) {
    prepare_metric(recorded[sapply(metric$parts, `[[`, "index")], metric, options)
  })
  labels <- list(options$tools, options$datasets, sapply(metrics, `[[`, "id"))
  values <- array(unlist(lapply(metrics, `[[`, "values")), lengths(labels), labels)
  c(list(metrics = metrics, values = values), options[c("scale", "missing_last")])
}

# The table with the least-squares fit of score = row + column in its gaps, where that is determined.
with_fitted_gaps <- function(x, w, logs = FALSE) {
  if (!anyNA(x) || all(is.na(x))) return(x)
  y <- if (logs) log(x) else x
  d <- na.omit(data.frame(y = c(y), row = c(row(x)), column = c(col(x))))
  within <- function(v) v - ave(v, d$column)
  design <- matrix(apply(diag(nrow(x))[d$row, , drop = FALSE], 2, within), nrow(d))
  rows <- lm.wfit(design, within(d$y), w[d$column])$coefficients
  rows[is.na(rows)] <- 0
  columns <- tapply(d$y - rows[d$row], factor(d$column, seq_len(ncol(x))), mean)
  reach <- tcrossprod(!is.na(x[, w > 0, drop = FALSE])) > 0
  for (step in seq_len(ceiling(log2(nrow(x))))) reach <- reach %*% reach > 0
  fitted <- ifelse(reach %*% (!is.na(x)) > 0, outer(rows, columns, "+"), NA)
  replace(x, is.na(x), (if (logs) exp(fitted) else fitted)[is.na(x)])
}

# The runs that have a number, moved so that a cell's mean holds the fit of its missing runs.
adjusted_runs <- function(metric, logs) {
  runs <- metric$runs
  logs <- logs && all(runs$value > 0, na.rm = TRUE) && is.null(metric$target)
  wanted <- is_lacking(runs) & runs$status != "not_applicable"
  whole <- runs$value
  for (own in split(seq_along(whole), runs$dataset)[unique(runs$dataset[wanted])]) {
    at <- cbind(as.integer(runs$tool[own]), match(runs$replicate[own], unique(runs$replicate[own])))
    x <- replace(matrix(NA_real_, nlevels(runs$tool), max(at[, 2])), at, whole[own])
    whole[own] <- ifelse(wanted[own], with_fitted_gaps(x, rep(1, ncol(x)), logs)[at], whole[own])
  }
  seen <- by_cell(runs, runs$value)[cell_of(runs)]
  whole <- by_cell(runs, whole)[cell_of(runs)]
  if (any(wanted)) runs$value <- if (logs) runs$value * (whole / seen) else runs$value + (whole - seen)
  runs <- runs[!is.na(runs$value), ]
  if (is.null(metric$target)) runs else as_distances(runs, metric$target)
}

# What a policy for gaps kept of a metric, with higher being better. Gaps may tie for last place.
kept_table <- function(metric, kept) {
  plain <- metric$merit
  if (kept$logs) metric$merit <- function(v) plain(log(v))
  if (kept$from_outcomes) {
    runs <- if (kept$own_limits) metric$uncensored else metric$runs
    x <- outcome_table(runs, metric$merit, kept$tools, kept$gaps_last, kept$own_limits)
    attr(x, "scores") <- metric$merit(metric$values)
  } else {
    x <- metric$merit(metric$values)[kept$tools, , drop = FALSE]
    if (kept$gaps_last) x[is.na(x)] <- -Inf
  }
  x[, kept$datasets, drop = FALSE]
}

# Checks the parts of a result on one such table.
check_on_table <- function(data, beam) check_each(kept_table(data$metrics[[1]], beam$kept), beam)
