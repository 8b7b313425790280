# The best and the worst place that each cell could take in one order of all cells, 1 being best.
# A missing run may have any score or fail, and cells whose runs are all last stand in any order.
# With `gehan`, a time-out under a shorter limit may have any time beyond that limit.
cell_ranges <- function(runs, merit, gehan) {
  shorter <- (runs$limit < over_dataset(runs, runs$limit, max)) %in% TRUE
  early <- gehan & runs$status == "timeout" & shorter
  beyond <- runs$last & runs$unbounded
  total <- pmax(cell_counts(runs, TRUE), 1)
  missing <- cell_counts(runs, !is_observed(runs))
  last <- cell_counts(runs, runs$last)
  hopeless <- last + missing == cell_counts(runs, TRUE)
  hopeful <- transform(runs, value = ifelse(early, limit, ifelse(beyond, NA_real_, value)))
  best <- ifelse(missing > 0, NA, -merit(cell_means(hopeful)))
  score <- over_dataset(runs, ifelse(runs$last & !beyond, runs$value, NA_real_), max)
  fearful <- transform(runs, value = ifelse(beyond, NA_real_, ifelse(is_observed(runs), value, score)))
  worst <- ifelse(hopeless, NA, -merit(cell_means(fearful)))
  behind <- cell_counts(runs, is.na(score) & (beyond | !is_observed(runs)))
  share <- c(cell_counts(runs, beyond & !early) / total, ifelse(hopeless, 1, behind / total))
  mean <- c(ifelse(is.na(best), -Inf, best), ifelse(is.na(worst), Inf, worst))
  side <- c(ifelse(is.na(best), -1, (last - hopeless / 1024) / total),
            ifelse(is.na(worst), 2, (last + missing) / total))
  by <- order(share, mean, side)
  changes <- function(v) c(TRUE, v[by][-1] != v[by][-length(v)])
  place <- replace(by, by, cumsum(changes(share) | changes(mean) | changes(side)))
  array(place, c(dim(total), 2))
}

# To set i furthest behind j, i takes its worst place and j its best. Each other tool then takes
# whichever of its two ends, or of the places between i and j, does most harm.
run_bounds <- function(runs, merit, gehan, datasets = TRUE) {
  ranges <- cell_ranges(runs, merit, gehan)[, datasets, , drop = FALSE]
  k <- nrow(ranges)
  low <- matrix(ranges[, , 1], k)
  high <- matrix(ranges[, , 2], k)
  ahead <- function(a, b) (sign(b - a) + 1) / 2
  row_of <- function(x, i) x[rep(i, k), , drop = FALSE]
  rank_at <- function(own, others) {
    sapply(1:k, function(i) 1 + sum(ahead(others, row_of(own, i))[-i, ]) / ncol(own))
  }
  always <- outer(1:k, 1:k, Vectorize(function(i, j) {
    a <- row_of(high, i)
    b <- row_of(low, j)
    harm <- function(place) ahead(place, a) - ahead(place, b)
    others <- pmax(harm(low), harm(high), harm(pmin(pmax((a + b) / 2, low), high)))
    i != j && sum(others[-c(i, j), ]) + sum(sign(a[1, ] - b[1, ])) < 0
  }))
  list(best = rank_at(low, high), worst = rank_at(high, low), always_ahead_of = rowSums(always))
}

# The dataset terms of quantile = tool + dataset, by least squares, and whether gaps follow them.
gap_difficulty <- function(x) {
  y <- (rank(-x, na.last = "keep") - 0.5) / sum(!is.na(x))
  d <- na.omit(data.frame(y, tool = c(row(x)), dataset = c(col(x))))
  tools <- diag(nrow(x))[d$tool, , drop = FALSE]
  centred <- matrix(apply(cbind(d$y, tools), 2, function(v) v - ave(v, d$dataset)), nrow(d))
  fit <- svd(centred[, -1, drop = FALSE])  # of all solutions, the one whose tool terms sum to 0
  terms <- fit$v %*% ifelse(fit$d > 1e-8, crossprod(fit$u, centred[, 1]) / fit$d, 0)
  hard <- round(tapply(d$y - terms[d$tool], factor(d$dataset, seq_len(ncol(x))), mean), 10)
  seen <- hard[!is.na(hard)]
  tests <- apply(is.na(x[, !is.na(hard), drop = FALSE]), 1, function(gap) {
    if (all(gap) || !any(gap)) return(c(NA, NA))
    test <- wilcox.test(seen[gap], seen[!gap], exact = FALSE)
    c(test$statistic / sum(gap) / sum(!gap), test$p.value)
  })
  list(difficulty = hard, chance = tests[1, ], p = p.adjust(tests[2, ], "holm"))
}

check_gap_difficulty <- function(x, beam) {
  found <- gap_difficulty(x)
  check("difficulty", beam$difficulty, found$difficulty, 0, 1e-9, colnames(x))
  check("chance that gaps are harder", beam$gap_difficulty, found$chance, 0, 1e-12, rownames(x))
  check("its adjusted p-value", beam$gap_p_value, found$p, labels = rownames(x))
}

# With `metric`, the bounds come from its runs. A cell whose runs are all last is then -Inf in `x`.
check_metric_gaps <- function(x, beam, metric = NULL) {
  if (beam$has_posterior) skip("the posterior, which rests on beam's random draws.")
  if (!beam$from_outcomes) {
    check_gap_difficulty(x, beam)
    return(check_bounds(x[, beam$bounded, drop = FALSE], beam$bounds))
  }
  if (is.null(metric)) {
    check_gap_difficulty(x, beam)
    return(skip("the bounds, which need the runs; the script of the whole report checks them."))
  }
  runs <- metric$uncensored
  x[cell_counts(runs, runs$last) > 0 & cell_counts(runs, is_observed(runs) & !runs$last) == 0] <- -Inf
  check_gap_difficulty(x, beam)
  check_bounds(x, beam$bounds, run_bounds(runs, metric$merit, metric$censored, beam$bounded))
}

check_gaps <- function(data, beam) {
  present <- array(unlist(lapply(data$metrics, function(metric) {
    cell_counts(metric$runs, is_observed(metric$runs)) > 0
  })), dim(data$values))
  for (axis in 1:3) {
    name <- paste(c("tool", "dataset", "metric")[axis], "coverage")
    check(name, beam$coverage[[axis]], apply(present, axis, mean), labels = dimnames(data$values)[[axis]])
  }
  recorded <- data$metrics[[1]]$recorded
  for (cause in names(beam$failures)) {
    found <- rowSums(cell_counts(recorded, recorded$status == cause))
    check(paste("runs:", cause), beam$failures[[cause]], found, 0, labels = rownames(data$values))
  }
  if (beam$has_positions) {
    skip("the positions under each policy; the scripts of rank and compare check those.")
  }
  for (part in beam$by_metric) {
    metric <- data$metrics[[match(part$metric, dimnames(data$values)[[3]])]]
    under(part$metric, if (data$scale %in% c("rank", "min_max")) {
      skip("the difficulties and bounds, which use the runs before they are scaled.")
    } else {
      check_metric_gaps(metric$merit(metric$values), part, metric)
    })
  }
}
