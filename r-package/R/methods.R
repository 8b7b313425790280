# The methods of results. Only the figures need Python.

about <- function(x) attr(x, "beam", exact = TRUE)

check_result <- function(x) {
  if (is.null(about(x))) {
    refuse(sprintf("This takes a result of beamstats, not a %s.", class(x)[1]))
  }
  x
}

paragraphs <- function(x) strwrap(x, width = getOption("width"), exdent = 2)

# The warnings were raised when the result was made, so a printout only points to them.
warning_lines <- function(x) {
  n <- nrow(about(x)$notes)
  sprintf("This result has %d %s; see beam_notes().", n, ngettext(n, "warning", "warnings"))[n > 0]
}

print.beam_result <- function(x, ...) {
  writeLines(c(about(x)$printout, warning_lines(x)))
  invisible(x)
}

# Through pandoc, the printout becomes text and tables of the document.
knit_print.beam_result <- function(x, inline = FALSE, ...) {
  if (inline || is.null(knitr::pandoc_to()) || is.null(about(x)$markdown)) return(print(x))
  as_document(paste(c("", about(x)$markdown, warning_lines(x), ""), collapse = "\n\n"))
}

print.beam_test <- function(x, ...) {
  NextMethod()
  writeLines(warning_lines(x))
  invisible(x)
}

summary.beam_result <- function(object, ...) {
  lines <- c(about(object)$title, "", paragraphs(about(object)$summary), warning_lines(object))
  as_text(paste(lines, collapse = "\n"))
}

as.data.frame.beam_result <- function(x, row.names = NULL, optional = FALSE, ...) {
  table <- about(x)$table
  if (!is.data.frame(table)) refuse(table)
  as.data.frame(table, row.names = row.names)
}

as_tidy <- function(table) {
  broom_names <- c(p_value = "p.value", standard_error = "std.error")
  if (all(c("lower", "upper") %in% names(table))) {
    broom_names <- c(broom_names, lower = "conf.low", upper = "conf.high", difference = "estimate")
  }
  known <- names(table) %in% names(broom_names)
  names(table)[known] <- broom_names[names(table)[known]]
  if (requireNamespace("tibble", quietly = TRUE)) tibble::as_tibble(table) else table
}

# The level of the intervals, which the analysis has fixed.
level_of <- function(x, asked) {
  options <- if (inherits(x, "beam_test")) x$details else x$manifest$options
  computed <- c(options[["level"]], 1 - options[["alpha"]], x[["level"]])[1]
  if (length(asked) && length(computed) && !isTRUE(all.equal(asked, computed))) {
    refuse(sprintf("The intervals have the level %g. For another, run the analysis again.", computed))
  }
  computed
}

tidy.beam_result <- function(x, pairs = FALSE, conf.level = NULL, ...) {
  level_of(x, conf.level)
  if (pairs) {
    found <- Filter(Negate(is.null), lapply(c("pairwise", "pairs"), function(name) about(x[[name]])))
    if (length(found)) return(as_tidy(found[[1]]$table))
    if (!"tool_a" %in% names(about(x)$table)) refuse("This result has no pairs of tools.")
  }
  as_tidy(as.data.frame(x))
}

tidy.beam_by_group <- function(x, ...) {
  tables <- Map(function(group) data.frame(group, tidy(x[[group]], ...), check.names = FALSE), names(x))
  columns <- unique(unlist(lapply(tables, names)))
  filled <- lapply(tables, function(table) replace(table, setdiff(columns, names(table)), NA)[columns])
  as_tidy(do.call(rbind, c(unname(filled), make.row.names = FALSE)))
}

confint.beam_result <- function(object, parm, level = NULL, pairs = inherits(object, "beam_compare"), ...) {
  whole <- if (inherits(object, "beam_by_group")) object[[1]] else object
  if (missing(pairs)) pairs <- inherits(whole, "beam_compare")
  table <- if (inherits(object, "beam_test")) as_tidy(as.data.frame(object)) else tidy(object, pairs = pairs)
  if (!"conf.low" %in% names(table)) refuse("This result has no confidence intervals.")
  computed <- level_of(whole, level)
  labels <- if ("tool_a" %in% names(table)) paste(table$tool_a, "vs", table$tool_b) else table[["tool"]]
  if (inherits(object, "beam_by_group")) labels <- paste0(table$group, ": ", labels)
  sides <- c(if (pairs) whole$pairwise$details$alternative, whole$details$alternative, "two.sided")[1]
  below <- (1 - computed) * switch(sides, greater = 1, less = 0, 0.5)
  tails <- paste(format(100 * (below + c(0, computed)), trim = TRUE), "%")
  ends <- matrix(c(table$conf.low, table$conf.high), ncol = 2, dimnames = list(labels, tails))
  if (missing(parm)) ends else ends[parm, , drop = FALSE]
}

glance.beam_result <- function(x, ...) as_tidy(about(x)$overview)

# A test is tidied as R's own tests are, by broom, which registers its methods when it is loaded.
tidy.beam_test <- function(x, conf.level = NULL, ...) {
  level_of(x, conf.level)
  loadNamespace("broom")
  table <- NextMethod()
  if (!inherits(x, "pairwise.htest")) return(table)
  as_tidy(cbind(table, effects_of(x, table$group1, table$group2)[1:3]))
}

# The estimates of a test of pairs for `a` against `b`, whichever way round its table has them.
effects_of <- function(test, a, b) {
  pairs <- about(test)$table
  key <- function(a, b) paste(match(a, test$details$tool_names), match(b, test$details$tool_names))
  rows <- match(key(a, b), key(pairs$tool_a, pairs$tool_b))
  turned <- is.na(rows)
  rows[turned] <- match(key(b, a), key(pairs$tool_a, pairs$tool_b))[turned]
  found <- pairs[rows, c("estimate", "lower", "upper", "significant")]
  mirrored <- found[turned, c(1, 3, 2)]
  found[turned, 1:3] <- if (test$details$ratios) 1 / mirrored else -mirrored
  data.frame(stats::setNames(found, c("estimate", "conf.low", "conf.high", "significant")), row.names = NULL)
}

glance.beam_test <- function(x, ...) {
  if (inherits(x, "htest")) tidy(x, ...) else as_tidy(about(x)$overview)
}

# The JSON is saved once, with the whole result. A part gets it when it is taken out.
linked <- function(part, whole) {
  if (is.null(about(part))) {
    if (is.list(part) && !is.object(part)) part[] <- lapply(part, linked, whole)
  } else if (is.null(about(part)$json)) {
    attr(part, "beam")[c("json", "call")] <- list(whole$json, whole$call)
  }
  part
}

`$.beam_result` <- function(x, name) linked(NextMethod(), about(x))

`[[.beam_result` <- function(x, ...) linked(NextMethod(), about(x))

# The printout, the figures and any later analysis would not follow a change.
refuse_change <- function(x, ..., value) {
  refuse(paste(
    "A result of beamstats cannot be changed. Change the data and run the function again,",
    "or work on a copy from as.data.frame() or beam_runs()."
  ))
}

beam_notes <- function(x) about(check_result(x))$notes

beam_runs <- function(x) invoke("runs", list(result = check_result(x)))
