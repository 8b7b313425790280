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

# Two tools by dataset, of which the one with the larger share of last runs gets -Inf. `merit`
# turns means so that higher is better.
face_to_face <- function(a, b, merit) {
  tied <- which(abs(a$unrounded - b$unrounded) <= pmax(a$noise, b$noise))
  b$mean[tied] <- a$mean[tied]
  both <- matrix(merit(c(a$mean, b$mean)), 2, byrow = TRUE)
  both[, which(a$share != b$share | a$share == 1)] <- 0
  both[1, which(a$share > b$share)] <- -Inf
  both[2, which(b$share > a$share)] <- -Inf
  both[, is.na(a$share + b$share)] <- NA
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
  means <- cell_means(runs[!runs$last, ])
  rounding <- if (max(slot) > 1) round_12 else identity
  side <- function(i, other) {
    of <- function(x, tool = i) matrix(x[tool, , ], size[2])
    kept <- of(observed) & !of(lacking, other)
    behind <- kept & (of(last) | (of(value) > limit[other, ]) %in% TRUE)
    scored <- kept & !behind
    share <- rowSums(behind) / rowSums(kept)
    if (gaps_last) share[rowSums(of(observed)) == 0] <- 1
    average <- function(x) rowSums(ifelse(scored, of(x), 0)) / rowSums(scored)
    unrounded <- average(value)
    noise <- noise_of(average(sizes))
    mean <- rounding(ifelse(abs(unrounded) <= noise, 0, unrounded))
    cut <- rowSums(scored != (of(observed) & !of(last))) > 0
    list(share = share, mean = ifelse(cut, mean, means[i, ]), unrounded = unrounded, noise = noise)
  }
  function(i, j) {
    a <- side(match(i, levels(runs$tool)), match(j, levels(runs$tool)))
    b <- side(match(j, levels(runs$tool)), match(i, levels(runs$tool)))
    face_to_face(a, b, merit)
  }
}

outcome_table <- function(runs, merit, tools = TRUE, gaps_last = FALSE, gehan = FALSE) {
  present <- cell_counts(runs, is_observed(runs)) > 0 | gaps_last
  dimnames(present) <- list(levels(runs$tool), levels(runs$dataset))
  present <- present[tools, , drop = FALSE]
  outcomes_of_pairs(pair_function(runs, merit, gaps_last, gehan), present)
}

# The same from each tool's share and mean in the views that its opponents have of it.
outcomes_of_views <- function(share, mean, column, whole) {
  skip("the preparation of the runs; the script of the whole analysis repeats it.")
  side <- function(i, other) {
    at <- cbind(match(i, rownames(column)), column[match(other, rownames(column)), ])
    list(share = share[at], mean = mean[at], unrounded = mean[at], noise = 0)
  }
  present <- matrix(!is.na(share[, whole]), nrow(column), dimnames = dimnames(column))
  outcomes_of_pairs(function(i, j) face_to_face(side(i, j), side(j, i), identity), present)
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
  structure(part, pair = attr(x, "pair"), datasets = attr(x, "datasets"), class = class(x))
}

# The two rows whose differences are those of the tools i and j.
pair_values <- function(x, i, j) {
  if (!inherits(x, "outcomes")) return(x[c(i, j), , drop = FALSE])
  both <- attr(x, "pair")(rownames(x)[i], rownames(x)[j])
  both[, match(colnames(x), attr(x, "datasets")), drop = FALSE]
}

# The function that turns scores so that higher is better.
merit_of <- function(polarity, target) {
  switch(polarity, higher_is_better = identity, lower_is_better = function(v) -v,
         target_value = function(v) -target_distance(v, target))
}

as_distances <- function(runs, target) {
  runs$size <- runs$size + abs(target)
  runs$value <- target_distance(runs$value, target)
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
    runs$value[runs$last] <- 0
    if (part$zero_is_scaled) runs$last <- runs$last & !has_failed(runs)
  }
  runs
}

# The runs of one metric of the table, from how they ended to their final numbers.
prepare_runs <- function(runs, part, options) {
  if (is.null(part$polarity)) return(runs)
  if (part$censors && any(runs$status == "timeout")) runs <- censor(runs)
  runs <- treat_failures(runs, part, options)
  if (part$takes_distances) {
    runs <- as_distances(runs, part$target)
    part$polarity <- "lower_is_better"
  }
  if (!options$scale %in% c("min_max", "between") && any(runs$last)) {
    number <- worst_scores(runs, function(v) -merit_of(part$polarity, part$target)(v))
    if (part$is_time) number <- pmax(number, known_limits(runs), na.rm = TRUE)
    runs$value <- ifelse(runs$last, number, runs$value)
  }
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
  own_limits <- if (metric$censored) treat_failures(recorded[[1]], metric$parts[[1]], options)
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

# What a policy for gaps kept of a metric, with higher being better. Gaps may tie for last place.
kept_table <- function(metric, kept) {
  if (kept$from_outcomes) {
    runs <- if (kept$own_limits) metric$uncensored else metric$runs
    x <- outcome_table(runs, metric$merit, kept$tools, kept$gaps_last, kept$own_limits)
  } else {
    x <- metric$merit(metric$values)[kept$tools, , drop = FALSE]
    if (kept$gaps_last) x[is.na(x)] <- -Inf
  }
  x[, kept$datasets, drop = FALSE]
}

# Checks the parts of a result on one such table.
check_on_table <- function(data, beam) check_each(kept_table(data$metrics[[1]], beam$kept), beam)
