# Each choice's mean gain in explained variance, over all sets of the other choices.
shapley_shares <- function(positions, picks) {
  always <- positions[, !is.na(colSums(positions)), drop = FALSE]
  if (ncol(always) < 2) return(rep(0, length(picks)))
  centred <- scale(t(apply(always, 1, rank, ties.method = "min")), scale = FALSE)
  n <- length(picks)
  sets <- as.matrix(expand.grid(rep(list(c(FALSE, TRUE)), n)))
  explained <- apply(sets, 1, function(set) {
    if (!any(set)) return(0)
    cell <- do.call(paste, picks[set])
    sum(rowsum(centred, cell)^2 / c(rowsum(rep(1, length(cell)), cell)))
  })
  sapply(seq_len(n), function(j) {
    without <- which(!sets[, j])
    gains <- explained[without + 2^(j - 1)] - explained[without]
    sum(gains / choose(n - 1, rowSums(sets)[without])) / n / max(sum(centred^2), 1e-300)
  })
}

check_robustness <- function(data, beam) {
  skip("the positions in each combination; the scripts of leaderboard and rank check those.")
  positions <- matrix(beam$positions, ncol = length(beam$tools), byrow = TRUE)
  found <- colSums(positions == 1, na.rm = TRUE) / nrow(positions)
  check("share first", beam$share_first, found, labels = beam$tools)
  if (length(beam$picks)) check("influence", beam$influence, shapley_shares(positions, beam$picks), 0, 1e-10)
}
