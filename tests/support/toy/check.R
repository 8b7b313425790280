check_firsts <- function(data, beam) {
  x <- data$metrics[[1]]$merit(data$metrics[[1]]$values)
  best <- apply(x, 2, max, na.rm = TRUE)[col(x)] - beam$margin
  check("first places", beam$counts, rowSums(x >= best, na.rm = TRUE), 0)
}
