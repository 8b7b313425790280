# The check of `rank`. `w` has one weight per dataset.

summarise_weighted <- function(table, rule, w) {
  average <- switch(rule, arithmetic_mean = weighted.mean, median = weighted_median,
                    geometric_mean = function(x, w) exp(weighted.mean(log(x), w)))
  apply(table, 1, function(x) {
    used <- !is.na(x) & w > 0
    if (any(used)) average(x[used], w[used]) else NA_real_
  })
}

# Tool by dataset. On each dataset, the recipe ranks the tools and metrics that have any score.
dataset_composites <- function(scores, recipe, metrics) {
  counts <- recipe$weights[recipe$part] > 0
  out <- matrix(NA_real_, nrow(scores), ncol(scores), dimnames = dimnames(scores)[1:2])
  for (d in seq_len(ncol(scores))) {
    table <- matrix(scores[, d, ], nrow(scores))
    kept <- metrics[colSums(!is.na(table))[metrics] > 0]
    ran <- rowSums(!is.na(table[, kept, drop = FALSE])) > 0
    if (!any(counts[kept])) next
    out[ran, d] <- rank_matrix(table[ran, , drop = FALSE], recipe, kept)$composite
  }
  out
}

# One composite per tool. The policy fills the gaps of a tool that is absent from a dataset.
combine_datasets <- function(composites, rule, w, policy, lowest) {
  means <- colMeans(composites, na.rm = TRUE)[col(composites)]
  filling <- switch(policy, worst = lowest + 0 * means, impute = means, NA_real_)
  composites[] <- ifelse(is.na(composites), filling, composites)
  k <- nrow(composites)
  if (rule != "rank") return(summarise_weighted(composites, rule, w))
  (k - weighted_mean_ranks(round(composites + 3.18e-13, 12), w)) / max(k - 1, 1)
}

# Whether no other row has a score wherever this one has, none lower and at least one higher.
on_pareto_front <- function(x) {
  apply(x, 1, function(own) {
    others <- t(x[, !is.na(own), drop = FALSE]) - own[!is.na(own)]
    any(!is.na(own)) && !any((colSums(others < 0) == 0 & colSums(others > 0) > 0) %in% TRUE)
  })
}

# Returns the functions that give the ranks without one part, and without one dataset.
check_summarised <- function(data, beam) {
  # A table of ranks that R cannot fit is taken from beam.
  tables <- Map(function(metric, rule, kept, ends) {
    if (!is.null(ends)) return(cell_means(adjusted_runs(metric, rule == "geometric_mean")))
    if (rule != "rank") return(if (is.null(metric$target)) metric$values else -metric$merit(metric$values))
    if (!is.null(kept)) return(kept_table(metric, kept))
    skip("the adjusted ranks of ", metric$id, ", ", ARBITRARY)
    NULL
  }, data$metrics, beam$rules, beam$kept, beam$fitted)
  summarise <- function(datasets) {
    w <- beam$dataset_weights[datasets]
    found <- sapply(seq_along(tables), function(j) {
      if (is.null(tables[[j]])) return(beam$matrix[, j])
      x <- tables[[j]][, datasets, drop = FALSE]
      if (beam$rules[j] == "rank") return(weighted_mean_ranks(x, w))
      if (is.null(ends <- beam$fitted[[j]])) return(summarise_weighted(x, beam$rules[j], w))
      filled <- with_fitted_gaps(x, w, beam$rules[j] == "geometric_mean")
      pmin(pmax(summarise_weighted(filled, beam$rules[j], w), ends[1]), ends[2])
    })
    matrix(found, nrow(data$values), dimnames = dimnames(data$values)[c(1, 3)])
  }
  summaries <- summarise(TRUE)
  noise <- if (beam$signed) 1e-13 * largest(data$values) else 0
  check("summary", beam$matrix, summaries, 1e-10, if (beam$adjusted) 1e-6 else noise,
        cell_names(summaries))
  # glm is accurate to 1e-6, too little to tell ties, so the ranking starts from beam's values.
  if (beam$adjusted) summaries[] <- beam$matrix
  check_ranking(summaries, beam$ranking)
  if (!is.null(beam$on_front)) {  # This takes beam's parts, since a last digit can decide.
    found <- on_pareto_front(beam$weighted_parts)
    check("on the Pareto front", beam$on_front, found, 0, labels = rownames(summaries))
  }
  recipe <- beam$ranking$recipe
  list(without_part(summaries, recipe),
       if (!beam$adjusted) function(d) rank_matrix(summarise(-d), recipe)$ranks)
}

check_within_datasets <- function(data, beam) {
  recipe <- beam$ranking$recipe
  combine <- function(composites, datasets = TRUE) {
    combine_datasets(composites[, datasets, drop = FALSE], beam$rules,
                     beam$dataset_weights[datasets], recipe$missing, beam$lowest)
  }
  composites <- dataset_composites(data$values, recipe, seq_along(recipe$part))
  tools <- rownames(composites)
  check("composite", beam$composites, composites, 0, 1e-10, cell_names(composites))
  skip("the means of the scaled scores over the datasets, and the Pareto front.")
  if (beam$has_one_fit) {
    error <- if (beam$adjusted) 1e-6 else 1e-10
    check("overall composite", beam$ranking$composite, combine(composites), 0, error, tools)
  } else {
    skip("the overall composites, ", ARBITRARY)
  }
  if (beam$adjusted) return(list(NULL, NULL))
  ranks <- function(...) competition_ranks(combine(...))
  check("rank", beam$ranking$ranks, by_failures(ranks(composites), recipe), 0, labels = tools)
  list(function(j) ranks(dataset_composites(data$values, recipe, which(recipe$part != j))),
       function(d) ranks(composites, -d))
}

check_rank <- function(data, beam) {
  reruns <- if (beam$per_dataset) check_within_datasets(data, beam) else check_summarised(data, beam)
  quick <- length(data$values) * ncol(data$values) <= 2e6
  check_left_out(beam$without_parts, beam$ranking$recipe, reruns[[1]])
  check_left_out(beam$without_datasets, beam$ranking$recipe, if (quick) reruns[[2]])
  for (what in beam$unchecked) skip(what)
}
