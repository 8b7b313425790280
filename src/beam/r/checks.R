# Each quantity agrees if |beam - R| <= absolute + relative * |R|, or if both are NA.
results <- NULL
check <- function(quantity, beam, r, relative = 1e-10, absolute = 0, labels = "") {
  beam <- as.numeric(beam)
  r <- as.numeric(r)
  stopifnot(length(beam) == length(r))
  close <- beam == r | (is.finite(r) & abs(beam - r) <= absolute + relative * abs(r))
  agrees <- ifelse(is.na(beam) | is.na(r), is.na(beam) & is.na(r), close)
  if (length(r)) results <<- rbind(results, data.frame(
    quantity, label = as.vector(labels), beam, r, relative, absolute, agrees))
}

# Changes if any score does, even by too little to move a rank.
checksum <- function(x) {
  finite <- x[is.finite(x)]
  sum(asinh(finite) * (1 + seq_along(finite) / length(finite)))
}

cell_names <- function(x) outer(rownames(x), colnames(x), paste, sep = " / ")

pair_names <- function(x, pairs) paste(rownames(x)[pairs[, 1]], "vs", rownames(x)[pairs[, 2]])

report <- function() {
  digits <- function(x) formatC(x, digits = 12, format = "g", width = 19)
  cat(sprintf("%-8s%19s %19s  %s\n", "", "beam", "R", "quantity"))
  cat(sprintf("%-8s%s %s  %s  %s\n", ifelse(results$agrees, "ok", "DIFFERS"), digits(results$beam),
              digits(results$r), results$quantity, results$label), sep = "")
  cat(sprintf("Not checked: %s\n", unchecked), sep = "")
  cat(sprintf("%d of %d values agree with %s.\n", sum(results$agrees), nrow(results),
              R.version.string))
  if (!all(results$agrees)) stop("beam and R differ beyond the tolerance.", call. = FALSE)
}
