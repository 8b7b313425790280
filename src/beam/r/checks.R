# Each quantity agrees if |beam - R| <= absolute + relative * |R|, or if both are NA.
state <- list2env(list(rows = list(), unchecked = character(), prefix = ""))

check <- function(quantity, beam, r, relative = 1e-10, absolute = 0, labels = "") {
  beam <- as.numeric(beam)
  r <- as.numeric(r)
  stopifnot(length(beam) == length(r))
  close <- beam == r | (is.finite(r) & abs(beam - r) <= absolute + relative * abs(r))
  agrees <- ifelse(is.na(beam) | is.na(r), is.na(beam) & is.na(r), close)
  if (length(r)) state$rows <- c(state$rows, list(data.frame(
    quantity = paste0(state$prefix, quantity), label = as.vector(labels), beam, r, relative,
    absolute, agrees)))
}

# Records numbers that R cannot check.
skip <- function(...) state$unchecked <- c(state$unchecked, paste0(state$prefix, ...))

# Makes some checks with this name before their quantities.
under <- function(name, checks) {
  before <- state$prefix
  state$prefix <- paste0(before, name, ": ")
  on.exit(state$prefix <- before)
  invisible(checks)
}

# Checks each part of a result by its own function.
check_each <- function(x, beam) {
  for (part in beam$parts) if (!is.null(part)) part$check(x, part)
}

check_nothing <- function(x, beam) skip(beam$what)

# The checksum changes if any score does, even by too little to move a rank.
checked <- function(values, checksum) {
  finite <- values[is.finite(values)]
  terms <- asinh(finite) * (1 + seq_along(finite) / length(finite))
  check("checksum of the data", checksum, sum(terms), 0, 1e-13 * sum(abs(terms)))
  values + 0
}

labelled <- function(values, checksum, labels) {
  array(checked(values, checksum), lengths(labels), labels)
}

largest <- function(x) max(0, abs(x[is.finite(x)]))
cell_names <- function(x) outer(rownames(x), colnames(x), paste, sep = " / ")
pair_names <- function(x, pairs) paste(rownames(x)[pairs[, 1]], "vs", rownames(x)[pairs[, 2]])
UNDERFLOW <- 1e-300  # R underflows a little before beam.

report <- function() {
  results <- do.call(rbind, state$rows)
  digits <- function(x) formatC(x, digits = 12, format = "g", width = 19)
  cat(sprintf("%-8s%19s %19s  %s\n", "", "beam", "R", "quantity"))
  cat(sprintf("%-8s%s %s  %s  %s\n", ifelse(results$agrees, "ok", "DIFFERS"), digits(results$beam),
              digits(results$r), results$quantity, results$label), sep = "")
  cat(sprintf("Not checked: %s\n", state$unchecked), sep = "")
  cat(sprintf("%d of %d values agree with %s.\n", sum(results$agrees), nrow(results),
              R.version.string))
  if (!all(results$agrees)) stop("beam and R differ beyond the tolerance.", call. = FALSE)
}
