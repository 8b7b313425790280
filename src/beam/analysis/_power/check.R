check_power <- function(data, beam) {
  x <- data$metrics[[1]]$merit(data$metrics[[1]]$values)
  if (beam$n_pairs > length(beam$first)) skip("all but the first ", length(beam$first), " pairs.")
  found <- mapply(function(i, j) {
    d <- x[i, ] - x[j, ]
    w <- rowsum(beam$weights * !is.na(d), beam$units)
    error <- clustered_error(d, beam$weights, beam$units, if (beam$binary) 10 else 6)
    c(sum(!is.na(d) & beam$weights > 0), error, round(sum(w)^2 / max(sum(w^2), 1e-300), 9))
  }, beam$first, beam$second)
  units <- found[3, ]
  df <- ifelse(units < 50, pmax(units - 1, 1), Inf)
  smallest <- (qt(1 - beam$alpha / 2, df) + qt(beam$power, df)) * found[2, ]
  check("standard errors", beam$standard_error, found[2, ], 1e-9)
  check("detectable differences", beam$detectable, smallest, 1e-9)
  if (!is.na(beam$difference)) {
    fewest <- if (beam$binary) qgamma(beam$power, ceiling(1 - log2(beam$alpha))) / beam$difference else 6
    z <- qnorm(1 - beam$alpha / 2)
    normal <- units * ((z + qnorm(beam$power)) * found[2, ] / beam$difference)^2
    wanted <- (normal + z^2 / 2 * (normal < 50)) * found[1, ] / pmax(units, 1)
    check("sizes needed", beam$needed, ceiling(pmax(wanted, fewest)), 0)
  }
}
