# The weighted mean over the datasets of Spearman's rho. `ranks` has one table per metric.
mean_spearman <- function(ranks, weights, min_tools) {
  each <- sapply(seq_along(weights), function(d) {
    x <- matrix(sapply(ranks, function(table) table[, d]), ncol = length(ranks))
    rho <- suppressWarnings(cor(x, method = "spearman", use = "pairwise.complete.obs"))
    replace(rho, crossprod(!is.na(x)) < min_tools, NA)
  })
  matrix(apply(each, 1, weighted.mean, w = weights, na.rm = TRUE), length(ranks))
}

# Cronbach's formula, for items with a variance of 1.
standardized_alpha <- function(rho, items) {
  m <- length(items)
  total <- sum(replace(rho, row(rho) == col(rho), 1)[items, items])
  if (m < 2 || is.na(total) || total <= 1e-12 * m) NA else m / (m - 1) * (1 - m / total)
}

check_agreement <- function(data, beam) {
  ranks <- Map(function(metric, kept) within_ranks(kept_table(metric, kept)), data$metrics, beam$kept)
  rho <- mean_spearman(ranks, beam$weights, beam$min_tools)
  dimnames(rho) <- dimnames(data$values)[c(3, 3)]
  check("rho", beam$rho, rho, 1e-10, 1e-12, cell_names(rho))
  for (group in beam$groups) {
    items <- match(group$members, rownames(rho))
    without <- sapply(items, function(j) standardized_alpha(rho, setdiff(items, j)))
    check(paste("alpha of", group$name), group$alpha, standardized_alpha(rho, items), 1e-9, 1e-10)
    check(paste("alpha of", group$name, "without"), group$without, without, 1e-9, 1e-10, group$members)
  }
}
