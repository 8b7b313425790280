# `beam$sign` is -1 on the datasets whose metric was turned when it was merged with the others.
check_cells <- function(metric, beam, scale) {
  runs <- metric$uncensored[!metric$uncensored$last, ]
  means <- by_cell(runs, runs$value)
  if (scale == "rank") means <- metric$values + 0 * means
  noise <- 1e-13 * largest(c(beam$means, beam$sds))
  check("mean", beam$means, sweep(means, 2, beam$sign, "*"), 1e-10, noise, cell_names(means))
  if (!is.null(beam$sds)) {
    check("sd", beam$sds, by_cell(runs, runs$value, sd), 1e-10, noise, cell_names(means))
  }
}

check_results <- function(data, beam) {
  metric <- data$metrics[[1]]
  tools <- rownames(data$values)
  if (is.null(beam$means)) {
    skip("the cells of the table, which mix scores and distances from a target.")
  } else {
    check_cells(metric, beam, data$scale)
  }
  failures <- rowSums(cell_counts(metric$recorded, has_failed(metric$recorded)))
  check("failures", beam$failures, failures, 0, labels = tools)
  if (is.null(beam$mean_ranks)) return()
  is_first <- function(p) p %in% min(p, Inf, na.rm = TRUE) & sum(!is.na(p)) > 1
  runs <- metric$uncensored
  scored <- cell_counts(runs, !runs$last & !is.na(runs$value)) > 0
  first <- apply(within_ranks(kept_table(metric, beam$whole)), 2, is_first)
  means <- by_cell(runs[!runs$last, ], runs$value[!runs$last])
  if (!is.null(beam$unsolved)) scored <- scored & means != beam$unsolved
  if (beam$is_time && data$scale != "rank") scored[, colSums(means == 0, na.rm = TRUE) > 0] <- FALSE
  check("wins", beam$wins, rowSums(first & scored), 0, labels = tools)
  check_mean_ranks(kept_table(metric, beam$kept), beam$mean_ranks)
}
