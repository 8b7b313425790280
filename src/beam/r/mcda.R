# Multi-criteria ranking in base R, written from the papers cited below.
# A matrix is tool by metric, a tensor is tool by dataset by metric, and NA is a gap.

TIE <- 1e-12    # scores on the scale from 0 to 1 that are this close tie
NOISE <- 1e-13  # raw scores that are this close, relatively, differ only by rounding

by_column <- function(x, f) {
  x[] <- vapply(seq_len(ncol(x)), function(j) as.numeric(f(x[, j])), numeric(nrow(x)))
  x
}

mean_present <- function(x) if (all(is.na(x))) NA_real_ else mean(x, na.rm = TRUE)

# Makes values equal that differ only by rounding, at their own size or at `size` if that is larger.
merge_noise <- function(x, size = 0) {
  at <- which(is.finite(x))
  at <- at[order(x[at])]
  v <- x[at]
  apart <- diff(v) > NOISE * pmax(size, pmin(abs(v[-1]), abs(v[-length(v)])))
  x[at] <- ave(v, cumsum(c(TRUE, apart))[seq_along(v)], FUN = function(run) run[1])
  x
}

target_distance <- function(x, target) merge_noise(abs(x - target), abs(target))

# To [0, 1], between the observed extremes unless an end is given. A constant becomes 0.5.
min_max <- function(x, low = NA, high = NA) {
  if (is.na(low)) low <- min(x, na.rm = TRUE)
  if (is.na(high)) high <- max(x, na.rm = TRUE)
  if (high > low) (x - low) / (high - low) else x * 0 + 0.5
}

# One metric scaled to [0, 1], with 1 the best.
normalize_metric <- function(x, polarity, strategy = "min_max", lower = NA, upper = NA,
                             baseline = NA, target = NA) {
  if (polarity == "target_value") {  # the distance from the target, of which less is better
    x <- target_distance(x, target)
    baseline <- abs(baseline - target)
    upper <- max(target - lower, upper - target)
    lower <- if (is.na(upper)) NA else 0
  }
  present <- !is.na(x)
  if (!any(present)) return(x)
  v <- merge_noise(x[present])
  higher <- polarity == "higher_is_better"
  orient <- function(scaled) if (higher) scaled else 1 - scaled
  log_end <- function(end) if (isTRUE(end > 0)) log(end) else NA
  x[present] <- switch(strategy,
    min_max = , target_relative = orient(min_max(v, lower, upper)),
    log_min_max = orient(min_max(log(v), log_end(lower), log_end(upper))),
    rank = if (length(v) > 1) orient((rank(v) - 1) / (length(v) - 1)) else 0.5,
    zscore = if (max(v) > min(v)) orient(plogis((v - mean(v)) / sd(v))) else 0.5,
    baseline_relative = {
      top <- if (higher) max(v, upper, na.rm = TRUE) else min(v, lower, na.rm = TRUE)
      lead <- if (higher) top - baseline else baseline - top
      if (lead > NOISE * abs(baseline)) pmax((v - baseline) / (top - baseline), 0) else 0
    },
    stop("unknown normalization: ", strategy))
  x
}

apply_missing <- function(normalized, policy) {
  if (!anyNA(normalized)) return(normalized)
  impute <- function(x) {
    centre <- if (all(is.na(x))) 0.5 else mean(x, na.rm = TRUE)
    nearest <- x[which.min(abs(x - centre))]  # a mean that equals a score must tie with it
    replace(x, is.na(x), if (isTRUE(abs(nearest - centre) <= TIE)) nearest else centre)
  }
  switch(policy,
    available = normalized,
    worst = replace(normalized, is.na(normalized), 0),
    impute = by_column(normalized, impute),
    stop("the matrix has gaps, and the policy is ", policy))
}

# A constant metric gets weight 0. If every weight is 0, all are equal.
objective_weights <- function(normalized, name) {
  if (name == "merec") normalized <- 1 + normalized
  varies <- apply(normalized, 2, function(x) max(x) - min(x) > NOISE * max(x))
  x <- normalized[, varies, drop = FALSE]
  weights <- numeric(ncol(normalized))
  if (any(varies)) weights[varies] <- switch(name,
    std = apply(x, 2, sd),
    entropy = apply(prop.table(x, 2), 2, function(p) {  # Shannon (1948)
      r <- p * length(p)  # below is 1 - entropy / log k, arranged to keep its digits near 0
      mean(ifelse(r > 0, r * log(r), 0) - (r - 1)) / log(length(p))
    }),
    critic = {  # Diakoulaki, Mavrotas and Papayannakis (1995)
      conflict <- 1 - cor(x)
      apply(x, 2, sd) * colSums(conflict * (conflict > TIE))
    },
    merec = {  # Keshavarz-Ghorabaee et al. (2021)
      logs <- by_column(x, function(v) abs(log(min(v) / v)))
      overall <- function(kept) log(1 + rowSums(logs[, kept, drop = FALSE]) / ncol(x))
      sapply(seq_len(ncol(x)), function(j) sum(abs(overall(-j) - overall(TRUE))))
    },
    stop("unknown weighting: ", name))
  if (sum(weights) > 0) weights / sum(weights) else rep(1 / length(weights), length(weights))
}

# Saaty (1980): the principal eigenvector, and the consistency index over that of random matrices.
ahp <- function(comparisons) {
  m <- nrow(comparisons)
  rounded <- comparisons < 1 & comparisons < t(comparisons)  # 0.33 stands for 1/3
  principal <- eigen(ifelse(rounded, 1 / t(comparisons), comparisons), symmetric = FALSE)
  vector <- Re(principal$vectors[, 1])
  random <- c(0, 0, 0.58, 0.90, 1.12, 1.24, 1.32, 1.41, 1.45, 1.49, 1.51, 1.48, 1.56, 1.57, 1.59)
  ratio <- if (m > 2) max(0, Re(principal$values[1]) - m) / (m - 1) / random[m] else 0
  list(weights = vector / sum(vector), consistency_ratio = ratio)
}

saw_scores <- function(x, w) apply(x, 1, weighted.mean, w = w, na.rm = TRUE)

# Hwang and Yoon (1981).
topsis_scores <- function(x, w) {
  distance <- function(end) sqrt(colSums((w * (t(x) - apply(x, 2, end)))^2))
  best <- distance(max)
  worst <- distance(min)
  ifelse(best + worst > 0, worst / (best + worst), 0.5)
}

# Opricovic and Tzeng (2004), as -Q. A term with no spread counts 0.
vikor_scores <- function(x, w, v = 0.5) {
  share <- function(y) if (max(y) - min(y) > TIE) min_max(y) else 0 * y
  shortfall <- sweep(by_column(-x, share), 2, w, "*")
  -(v * share(rowSums(shortfall)) + (1 - v) * share(apply(shortfall, 1, max)))
}

# Brans and Vincke (1985): the net flow. Each option has one entry per metric.
promethee_scores <- function(x, w, preference = rep("usual", ncol(x)), q, p, s) {
  outranking <- 0
  for (j in seq_len(ncol(x))) {
    d <- pmax(outer(x[, j], x[, j], "-"), 0)
    outranking <- outranking + w[j] * switch(preference[j],
      usual = d > 0,
      u_shape = d > q[j] + TIE,
      v_shape = pmin(d / p[j], 1),
      level = ((d > q[j] + TIE) + (d > p[j] + TIE)) / 2,
      linear = pmin(pmax((d - q[j]) / (p[j] - q[j]), 0), 1),
      gaussian = 1 - exp(-d^2 / (2 * s[j]^2)),
      stop("unknown preference: ", preference[j]))
  }
  (rowSums(outranking) - colSums(outranking)) / max(nrow(x) - 1, 1)
}

# Salabun (2015). TOPSIS ranks the characteristic objects; a tool's score is the mean of their
# preferences, weighted by the product of its triangular memberships.
comet_scores <- function(x, w, n_values = 3) {
  varies <- which(apply(x, 2, function(y) max(y) > min(y)))
  if (!length(varies)) return(rep(0.5, nrow(x)))
  values <- lapply(varies, function(j) seq(min(x[, j]), max(x[, j]), length.out = n_values))
  judged <- topsis_scores(as.matrix(expand.grid(values)), w[varies])
  level <- cumsum(c(0, diff(sort(judged)) > TIE))[rank(judged, ties.method = "first")]
  preference <- min_max(level)
  apply(x[, varies, drop = FALSE], 1, function(tool) {
    triangle <- function(y, at) pmax(1 - abs(y - at) / (diff(range(at)) / (n_values - 1)), 0)
    sum(Reduce(outer, Map(triangle, tool, values)) * preference)
  })
}

# The composite of each tool; higher is better.
aggregate_scores <- function(normalized, weights, method, options = list()) {
  scores <- switch(method, saw = saw_scores, topsis = topsis_scores, vikor = vikor_scores,
                   promethee_ii = promethee_scores, comet = comet_scores,
                   stop("unknown aggregation: ", method))
  unname(do.call(scores, c(list(x = normalized, w = c(weights) / sum(weights)), options)))
}

# 1, 2, 2, 4.
competition_ranks <- function(composite) {
  vapply(composite, function(own) 1 + sum(composite > own + TIE), numeric(1))
}

# An extreme score can squeeze the scaled scores of other tools into a tie. Their own scores then
# decide, unless they too differ only by rounding.
rank_composites <- function(composite, raw, normalized, criteria, weights) {
  ranks <- competition_ranks(composite)
  order <- order(-composite)
  for (tied in split(order, cumsum(c(TRUE, diff(composite[order]) < -TIE)))) {
    lag <- 0
    for (j in seq_len(ncol(raw))[length(tied) > 1]) {
      x <- raw[, j]
      spec <- criteria[j, ]
      cost <- function(v) switch(spec$polarity, higher_is_better = -v, lower_is_better = v,
                                 abs(v - spec$target))
      costs <- cost(x)
      if (spec$strategy == "baseline_relative") costs <- pmin(costs, cost(spec$baseline))
      if (!all(is.finite(costs[tied])) || diff(range(normalized[tied, j])) > 1e-6) next
      noise <- if (any(x < 0, na.rm = TRUE)) NOISE * max(abs(x), na.rm = TRUE) else 0
      if (diff(range(costs[tied])) <= max(noise, 1e-10 * min(abs(x[tied])))) next
      lag <- lag + weights[j] * (costs[tied] - min(costs[tied])) / diff(range(costs, na.rm = TRUE))
    }
    if (any(lag > 0)) ranks[tied] <- match(tied[1], order) - 1 + rank(merge_noise(lag), , "min")
  }
  ranks
}

# Tool by group: the weighted mean of the available metrics. Rounding lets equal means tie.
group_scores <- function(normalized, group, within) {
  means <- vapply(sort(unique(group)), function(g) {
    saw_scores(normalized[, group == g, drop = FALSE], within[group == g])
  }, numeric(nrow(normalized)))
  matrix(round(means, 14), nrow(normalized))
}

# A tool-by-dataset matrix for each metric that is not constant, oriented so that higher is better.
oriented_metrics <- function(tensor, higher_is_better) {
  sign <- ifelse(rep_len(higher_is_better, dim(tensor)[3]), 1, -1)
  tables <- lapply(seq_along(sign), function(j) {
    sign[j] * merge_noise(matrix(tensor[, , j], nrow(tensor)))
  })
  Filter(function(x) length(unique(x[!is.na(x)])) > 1, tables)
}

# Tool by dataset: the mean of the available metrics, each scaled over all its cells.
pool_scores <- function(tensor, higher_is_better) {
  scaled <- lapply(oriented_metrics(tensor, higher_is_better), min_max)
  apply(array(as.numeric(unlist(scaled)), c(dim(tensor)[1:2], length(scaled))), 1:2, mean_present)
}

# For each dataset: Kendall's W with the metrics as raters, and its p-value.
metric_concordance <- function(tensor, higher_is_better, min_methods) {
  tables <- oriented_metrics(tensor, higher_is_better)
  vapply(seq_len(ncol(tensor)), function(dataset) {
    seen <- Filter(function(x) !all(is.na(x)), lapply(tables, function(x) x[, dataset]))
    if (length(seen) < 2) return(c(NA_real_, NA_real_))
    x <- na.omit(do.call(cbind, seen))
    if (nrow(x) < min_methods) return(c(NA_real_, NA_real_))
    test <- friedman.test(t(x))
    unname(c(test$statistic / (ncol(x) * (nrow(x) - 1)), test$p.value))
  }, numeric(2))
}

# Each family's mean pooled score by dataset, and Spearman's rho between these profiles.
concordance <- function(tensor, higher_is_better, families, min_pairwise) {
  pooled <- pool_scores(tensor, higher_is_better)
  family_score <- do.call(rbind, lapply(unique(families), function(family) {
    apply(pooled[families == family, , drop = FALSE], 2, mean_present)
  }))
  coverage <- tcrossprod(!is.na(family_score))
  profiles <- merge_noise(t(family_score), 1)  # so that the order of a sum cannot split a tie
  rho <- suppressWarnings(cor(profiles, method = "spearman", use = "pairwise.complete.obs"))
  rho[coverage < min_pairwise] <- NA
  diag(rho) <- 1
  list(family_score = family_score, concordance = rho, coverage = coverage)
}

# The ranking of a tool-by-metric matrix on the metrics `kept`. `recipe$part` gives each metric's
# group, or the metric itself, and `recipe$within` its weight there.
rank_matrix <- function(summaries, recipe, kept = seq_len(ncol(summaries))) {
  criteria <- as.data.frame(recipe$criteria)[kept, ]
  raw <- normalized <- summaries[, kept, drop = FALSE]
  for (j in seq_along(kept)) {
    normalized[, j] <- do.call(normalize_metric, c(list(raw[, j]), criteria[j, ]))
  }
  normalized <- apply_missing(normalized, recipe$missing)
  part <- recipe$part[kept]
  within <- recipe$within[kept]
  parts <- if (recipe$grouped) group_scores(normalized, part, within) else normalized
  used <- sort(unique(part))
  weights <- prop.table(
    if (!is.null(recipe$objective)) objective_weights(parts, recipe$objective)
    else if (!is.null(recipe$comparisons)) ahp(recipe$comparisons)$weights[used]
    else recipe$weights[used])
  options <- c(recipe$options, lapply(recipe$options_by_part, `[`, used))
  composite <- aggregate_scores(parts, weights, recipe$method, options)
  weights <- weights[match(part, used)] * ave(within, part, FUN = prop.table)
  list(normalized = normalized, parts = parts, weights = weights, composite = composite,
       ranks = rank_composites(composite, raw, normalized, criteria, weights))
}

# Each tool's share of failed runs breaks ties.
by_failures <- function(ranks, recipe) {
  if (!any(recipe$failed > 0)) return(ranks)
  rank(ranks + round(recipe$failed, 9) / 2, ties.method = "min")
}

check_ranking <- function(summaries, beam) {
  found <- rank_matrix(summaries, beam$recipe)
  tools <- rownames(summaries)
  check("normalized score", beam$normalized, found$normalized, 0, 1e-10, cell_names(summaries))
  if (beam$recipe$grouped) {
    cells <- outer(tools, beam$part_names, paste, sep = " / ")
    check("group score", beam$group_scores, found$parts, 0, 1e-10, cells)
  }
  check("weight", beam$weights, found$weights, 0, 1e-10, colnames(summaries))
  check("composite", beam$composite, found$composite, 0, 1e-10, tools)
  check("rank", beam$ranks, by_failures(found$ranks, beam$recipe), 0, labels = tools)
  if (!is.null(beam$recipe$comparisons)) {
    ratio <- ahp(beam$recipe$comparisons)$consistency_ratio
    check("consistency ratio", beam$consistency_ratio, ratio, 0, 1e-10)
  }
  if (length(beam$compromise_set)) skip("VIKOR's compromise set.")
}

# `rerun` gives the ranks without one item, or is NULL if R cannot find them.
check_left_out <- function(beam, recipe, rerun) {
  if (is.null(beam)) return()
  if (is.null(rerun)) return(skip("the ranks without each ", beam$varied, "."))
  ranks <- rbind(sapply(beam$items, function(j) by_failures(rerun(j), recipe)))
  what <- paste("rank without one", beam$varied)
  check(paste("best", what), beam$best_rank, apply(ranks, 1, min), 0, labels = beam$tool_names)
  check(paste("worst", what), beam$worst_rank, apply(ranks, 1, max), 0, labels = beam$tool_names)
}

without_part <- function(summaries, recipe) {
  function(j) rank_matrix(summaries, recipe, which(recipe$part != j))$ranks
}

check_variations <- function(summaries, beam) {
  check_ranking(summaries, beam$base)
  if (is.null(beam$left_out)) return(skip("the ranks under each other ", beam$varied, "."))
  check_left_out(beam$left_out, beam$base$recipe, without_part(summaries, beam$base$recipe))
}

# Kendall's W may rest on other numbers than the scores, such as ranks that count failures.
check_discrimination <- function(tensor, beam, rated = tensor, higher = beam$higher_is_better) {
  spread <- apply(pool_scores(tensor, beam$higher_is_better), 2, sd, na.rm = TRUE)
  found <- metric_concordance(rated, higher, beam$min_methods)
  check("spread", beam$spread, spread, 0, 1e-10, colnames(tensor))
  check("Kendall's W", beam$kendall_w, found[1, ], 0, 1e-12, colnames(tensor))
  check("p-value of W", beam$p_value, found[2, ], labels = colnames(tensor))
}

check_concordance <- function(tensor, beam) {
  found <- concordance(tensor, beam$higher_is_better, beam$families, beam$min_pairwise)
  families <- unique(beam$families)
  by_family <- function(columns) outer(families, columns, paste, sep = " / ")
  check("family score", beam$family_score, found$family_score, 0, 1e-10, by_family(colnames(tensor)))
  check("shared datasets", beam$coverage, found$coverage, 0, labels = by_family(families))
  check("concordance", beam$concordance, found$concordance, 0, 1e-13, by_family(families))
}
