# Calling beam, and turning its notes and errors into conditions.

refuse <- function(message, call = NULL, class = NULL) {
  stop(errorCondition(message, class = c(class, "beam_error"), call = call))
}

# Calls the Python function beam.NAME. `call` is the call that the conditions will show.
invoke <- function(name, arguments, call = sys.call(sys.parent())) {
  force(call)
  described <- Map(describe, arguments, sprintf("`%s`", names(arguments)))
  answer <- rebuild(bridge()$call(name, described))
  # The whole call may hold the data, as it does after do.call().
  call <- if (!is.function(call[[1]])) call[1]
  # Scores and results that were passed in have raised their warnings already.
  raised <- unlist(lapply(arguments, function(x) about(x)$notes$message))
  for (note in Filter(function(note) !note$message %in% raised, answer$notes)) {
    warning(warningCondition(
      with_r_names(note$message), code = note$code, data = note$data, methods = note$methods,
      class = c(paste0("beam_warning_", note$code), "beam_warning"), call = call
    ))
  }
  if (!is.null(error <- answer$error)) {
    class <- if (error$type == "IncompleteMatrixError") "beam_incomplete_error"
    refuse(with_r_names(error$message), call, class)
  }
  value <- answer$value
  # A single test cannot be rebuilt from JSON, so it keeps its data and options.
  if (!is.null(about(value)) && is.null(about(value)$json)) {
    attr(value, "beam")$call <- list(name = name, arguments = described)
  }
  value
}

# A message may point to a function, such as beam.compare, that has another name in R.
with_r_names <- function(message) {
  names <- sub("^beam_", "", grep("^beam_", getNamespaceExports("beamstats"), value = TRUE))
  pattern <- sprintf("\\bbeam[.](stats[.])?(%s)\\b", paste(names, collapse = "|"))
  gsub(pattern, "beam_\\2", message, perl = TRUE)
}

# The arguments that the user gave, and the required ones. Python has the other defaults.
supplied <- function(call, frame, required) {
  names <- union(required, names(call)[-1])
  sapply(names, get, envir = frame, inherits = FALSE, simplify = FALSE)
}

# R would take `met` for `metric`, and a misspelled option for another one. This refuses both.
exact_names <- function() {
  call <- match.call(function(...) NULL, sys.call(sys.parent()), envir = parent.frame(2))
  known <- setdiff(names(formals(sys.function(sys.parent()))), "...")
  given <- setdiff(names(call), c("", known))
  for (name in given) {
    whole <- setdiff(known[startsWith(known, name)], names(call))
    matched <- names(match.call(sys.function(sys.parent()), call))
    if (length(whole) && !name %in% matched) {
      refuse(sprintf("There is no argument `%s`. Did you mean `%s`?", name, whole[1]),
             if (!is.function(call[[1]])) call[1])
    }
  }
}

# The generated functions have one of the next four as their body.

run_analysis <- function(name, call, frame) {
  invoke(name, without_formula(supplied(call, frame, "scores"), call), call)
}

# A formula, before or after its data frame, becomes the options of the reader.
without_formula <- function(arguments, call) {
  is_formula <- vapply(arguments, inherits, NA, "formula")
  if (!any(is_formula)) {
    if (!is.null(arguments[["data"]])) refuse("`data` is used only with a formula.", call[1])
    return(arguments[names(arguments) != "data"])
  }
  formula <- arguments[[which(is_formula)[1]]]
  # If the second argument was given by name, the data frame is in the next free place.
  frames <- Filter(is.data.frame, arguments)
  fits <- Filter(function(x) any(all.vars(formula[[2]]) %in% names(x)), frames)
  table <- intersect(c("data", names(arguments)[1:2], names(fits)), names(frames))[1]
  data <- if (!is.na(table)) arguments[[table]]
  blocks <- utils::tail(as.list(formula[[length(formula)]]), 1)[[1]]
  nested <- is.call(blocks) && identical(blocks[[1]], quote(`/`))
  pattern <- if (nested) quote(score ~ tool | dataset / item) else quote(score ~ tool | dataset)
  variables <- formula_variables(formula, data, pattern, call)
  roles <- stats::setNames(as.list(names(variables)), all.vars(pattern))
  for (twice in intersect(names(roles), names(arguments))) {
    if (!roles[[twice]] %in% arguments[[twice]]) {
      refuse(sprintf("The formula names the %s already, so leave out `%s`.", twice, twice), call[1])
    }
    roles[[twice]] <- NULL
  }
  # The other columns stay, since they may hold the replicates, the statuses or the groups.
  columns <- c(variables, as.list(data)[!names(data) %in% c(names(variables), all.vars(formula))])
  computed <- length(setdiff(all.names(formula[[2]]), c(all.vars(formula[[2]]), "$", "[[", "(", "I")))
  derived <- if (computed) c(names(variables)[1], arguments[["metric_column"]])
  for (name in intersect(c("metric", "metrics"), if (computed) names(arguments))) {
    listed <- all(arguments[[name]] %in% unlist(lapply(Filter(Negate(is.numeric), data), as.character)))
    if (listed) arguments[[name]] <- paste(derived[1], "of", arguments[[name]])
  }
  scores <- structure(list2DF(columns), derived = derived)
  c(list(scores = scores), roles, arguments[!is_formula & !names(arguments) %in% table])
}

run_function <- function(name, call, frame, required) {
  invoke(name, supplied(call, frame, required), call)
}

run_block_test <- function(name, call, frame) {
  arguments <- supplied(call, frame, "y")
  y <- arguments[["y"]]
  if (inherits(y, "formula")) {
    runs <- formula_variables(y, arguments[["data"]], quote(y ~ tool | dataset), call)
    # R's tests take the tools in the order of their levels.
    runs <- runs[order(factor(runs[[2]]), factor(runs[[3]])), ]
    columns <- names(runs)
    layout <- list(scores = runs, score = columns[1], tool = columns[2], dataset = columns[3])
    label <- paste(columns, collapse = " and ")
  } else {
    if (length(dim(y)) != 2) {
      refuse("`y` must be a matrix, a data frame, or a formula y ~ tool | dataset.", call[1])
    }
    if (!is.null(arguments[["data"]])) refuse("`data` is used only with a formula.", call[1])
    layout <- list(scores = y, tools_in = "columns")
    label <- short_label(call, "y")
  }
  options <- arguments[setdiff(names(arguments), c("y", "data"))]
  with_data_name(invoke(name, c(layout, options), call), label)
}

run_paired_test <- function(name, call, frame) {
  arguments <- supplied(call, frame, "x")
  if (inherits(arguments[["x"]], "formula")) {
    # In f(~ a + b, table), the table is in the place of y.
    data <- if (is.null(arguments[["data"]])) arguments[["y"]] else arguments[["data"]]
    variables <- formula_variables(arguments[["x"]], data, quote(~ x + y), call)
    arguments[c("x", "y")] <- variables
    labels <- names(variables)
  } else {
    if (is.null(arguments[["y"]])) refuse("Give both `x` and `y`, or a formula ~ x + y.", call[1])
    if (!is.null(arguments[["data"]])) refuse("`data` is used only with a formula.", call[1])
    labels <- c(short_label(call, "x"), short_label(call, "y"))
  }
  arguments$data <- NULL
  with_data_name(invoke(name, arguments, call), paste(labels, collapse = " and "))
}

# The variables of a formula that has the same operators as the pattern, as a data frame.
formula_variables <- function(formula, data, pattern, call) {
  terms_of <- function(x, pattern) {
    operator <- if (is.call(x)) deparse(x[[1]])
    if (is.name(pattern) && !any(operator %in% c("|", "+"))) return(list(x))
    if (is.name(pattern) || length(x) != length(pattern) || !identical(x[[1]], pattern[[1]])) {
      refuse(sprintf("The formula must have the form %s.", deparse(whole)), call[1])
    }
    do.call(c, Map(terms_of, as.list(x)[-1], as.list(pattern)[-1]))
  }
  whole <- pattern
  terms <- terms_of(formula, pattern)
  if (is.matrix(data)) data <- as.data.frame(data)
  variables <- tryCatch(
    lapply(terms, eval, data, environment(formula)),
    error = function(error) refuse(sprintf("In the formula: %s.", conditionMessage(error)), call[1])
  )
  if (length(unique(lengths(variables))) > 1) {
    refuse("The variables of the formula must have the same length.", call[1])
  }
  list2DF(stats::setNames(lapply(variables, unname), make.unique(vapply(terms, deparse1, ""))))
}

short_label <- function(call, name) if (is.language(call[[name]])) deparse1(call[[name]]) else name

with_data_name <- function(result, label) {
  if (inherits(result, "beam_test")) result$data.name <- paste0(label, ": ", result$data.name)
  result
}
