# Heterogeneity. `x` is tool by dataset, higher is better, and NA is a gap.

# lme4's default optimizer stops too early to give four digits of every variance.
reml_variances <- function(runs, interaction) {
  runs$value <- runs$value - median(runs$value)
  model <- value ~ (1 | tool) + (1 | dataset)
  if (interaction) model <- update(model, ~ . + (1 | tool:dataset))
  control <- lme4::lmerControl(optimizer = "bobyqa", optCtrl = list(rhoend = 1e-10),
                               calc.derivs = FALSE, check.conv.singular = "ignore")
  found <- as.data.frame(lme4::VarCorr(lme4::lmer(model, runs, control = control)))
  found$vcov[match(c("tool", "dataset", "tool:dataset", "Residual"), found$grp)]
}

# [i, j]: the number of these datasets on which tool i beats tool j.
head_to_head <- function(x, datasets = TRUE) {
  outer(seq_len(nrow(x)), seq_len(nrow(x)), Vectorize(function(i, j) {
    if (i == j) return(0)
    pair <- pair_values(x, i, j)
    sum((pair[1, ] > pair[2, ])[datasets], na.rm = TRUE)
  }))
}

# [i, j]: the losses minus the wins of i against j, per dataset that they share.
pair_deficits <- function(ranks, wins) (t(wins) - wins) / pmax(tcrossprod(!is.na(ranks)), 1)

residual_ranks <- function(ranks, wins) {
  ranks - (colSums(!is.na(ranks))[col(ranks)] + 1 + pair_deficits(ranks, wins) %*% !is.na(ranks)) / 2
}

rank_shifts <- function(ranks, wins) {
  residual_ranks(ranks, wins) * (nrow(ranks) - 1) / (colSums(!is.na(ranks))[col(ranks)] - 1)
}

typicality <- function(x, wins) {
  ranks <- within_ranks(x)
  shifts <- rank_shifts(ranks, wins)
  shifts[, colSums(!is.na(ranks)) < 2] <- NA
  overall <- weighted_mean_ranks(x, rep(1, ncol(x)))
  others <- rowSums(!is.na(shifts)) - 1
  elsewhere <- round(overall - shifts / ifelse(others > 0, others, NA), 7)
  sapply(seq_len(ncol(ranks)), function(d) {
    kept <- !is.na(elsewhere[, d])
    if (sum(kept) < 3) return(NA)
    suppressWarnings(cor(ranks[kept, d], elsewhere[kept, d], method = "spearman"))
  })
}

# The sum of squares of the scaled residual ranks that a regression on `term` explains.
explained_squares <- function(ranks, wins, term) {
  scaled <- residual_ranks(ranks, wins) / sqrt(colSums(!is.na(ranks))[col(ranks)]^2 - 1)
  sum(apply(scaled, 1, function(e) {
    if (length(unique(term[!is.na(e)])) < 2) return(0)
    fitted <- fitted(lm(e ~ term))
    sum((fitted - mean(fitted))^2)
  }))
}

count_triangles <- function(edges) sum(diag(edges %*% edges %*% edges)) / 3

check_variances <- function(runs, variance) {
  total <- sum(unlist(variance), na.rm = TRUE)
  if (!isTRUE(variance$residual > 1e-7 * total)) {
    return(skip("the variance components, since lme4 needs a residual variance that is not tiny."))
  }
  found <- reml_variances(runs[!is.na(runs$value), ], !is.na(variance$interaction))
  check("variance", unlist(variance), found, 1e-4, 1e-6 * total, names(variance))
}

check_group_variances <- function(runs, beam) {
  cells <- aggregate(value ~ tool + dataset, runs, mean)
  cells$group <- beam$values[match(cells$dataset, beam$datasets)]
  control <- lme4::lmerControl(optimizer = "bobyqa", optCtrl = list(rhoend = 1e-10),
                               calc.derivs = FALSE, check.conv.singular = "ignore")
  fit <- lme4::lmer(value ~ dataset + (1 | tool) + (1 | tool:group), cells, control = control)
  found <- as.data.frame(lme4::VarCorr(fit))
  found <- found$vcov[match(c("tool", "tool:group", "Residual"), found$grp)]
  check("variance within datasets", unlist(beam$variance), found, 1e-4, 1e-5 * sum(found), names(beam$variance))
}

check_reversals <- function(x, used, feature, beam) {
  wins <- sapply(unique(feature), function(g) head_to_head(x, used[feature == g]), simplify = FALSE)
  met <- Reduce(`+`, lapply(wins, function(w) w + t(w) > 0))
  found <- mapply(function(a, b, first, second) {
    pair <- match(c(a, b), rownames(x))
    counts <- sapply(wins[c(first, second)], function(w) w[cbind(pair, rev(pair))])
    c(counts, min(fisher.test(counts, alternative = "greater")$p.value * sum(met * (met - 1)) / 2, 1))
  }, beam$tool_a, beam$tool_b, beam$group_a, beam$group_b)
  given <- do.call(rbind, beam[c("wins_a", "losses_a", "wins_b", "losses_b", "p_value")])
  check("wins, losses and p-value of a reversal", c(given), c(found), 1e-9)
}

check_feature <- function(x, beam) {
  used <- match(beam$datasets, colnames(x))
  ranks <- within_ranks(x)[, used]
  wins <- head_to_head(x, used)
  feature <- beam$values
  found <- explained_squares(ranks, wins, if (is.numeric(feature)) rank(feature) else feature)
  if (beam$same_tools) {
    check("statistic of the feature", beam$statistic, found, 1e-9, 1e-12)
  } else {
    skip("the statistic of the feature, whose categories have different tools.")
  }
  if (length(beam$reversals$p_value)) check_reversals(x, used, feature, beam$reversals)
  if (beam$has_loops) skip("the comparisons of direct with indirect leads.")
  groups <- beam$groups
  if (!is.null(beam$threshold)) {
    feature <- feature > beam$threshold
    groups <- c(FALSE, TRUE)
    found <- explained_squares(ranks, wins, feature)
    check("statistic of the split", beam$split_statistic, found, 1e-9, 1e-12)
  }
  shifts <- lapply(groups, function(g) {
    rowMeans(rank_shifts(ranks, wins)[, feature == g, drop = FALSE], na.rm = TRUE)
  })
  check("shift of mean rank", beam$shifts, unlist(shifts), absolute = 1e-10)
  skip("the p-values of the feature, which rest on beam's random draws.")
}

check_heterogeneity <- function(data, beam) {
  metric <- data$metrics[[1]]
  runs <- if (beam$on_logs) transform(metric$runs, value = log(value)) else metric$runs
  check_variances(runs, beam$variance)
  variance <- unlist(beam$feature$variance)
  if (length(variance) && variance[3] > 1e-6 * sum(variance)) check_group_variances(runs, beam$feature)
  x <- kept_table(metric, beam$kept)
  wins <- head_to_head(x)
  if (!beam$is_ordered) skip(paste("the typicality,", ARBITRARY))
  else check("typicality", beam$typicality, typicality(x, wins), 1e-10, 1e-12, colnames(x))
  check("decided triples", beam$n_triples, count_triangles(wins != t(wins)) / 2, 0)
  check("cyclic triples", beam$n_cycles, count_triangles(wins > t(wins)), 0)
  if (beam$n_cycles > 0) skip("the sign tests of the cycles.")
  if (!is.null(beam$feature)) check_feature(kept_table(metric, beam$feature$kept), beam$feature)
}
