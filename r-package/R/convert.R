# R objects to and from the plain descriptions that beam._beamstats reads and writes.

texts <- function(x) {
  x <- enc2utf8(as.character(x))
  for (text in utils::head(x[!validUTF8(x)], 1)) {
    refuse(sprintf(
      'The text "%s" is not UTF-8. Read its file again, as with fileEncoding = "latin1".',
      iconv(text, "UTF-8", "UTF-8", sub = "byte")
    ))
  }
  as.list(replace(x, is.na(x), ""))
}

# Every vector travels as doubles, which reticulate converts without loss.
describe_values <- function(x, name) {
  coded <- function(mode) {
    levels <- unique(x[!is.na(x)])
    list(mode = mode, levels = texts(levels), values = as.double(match(x, levels)))
  }
  if (inherits(x, "integer64")) {
    loadNamespace("bit64")
    x <- as.character(x)
    return(coded("integer64"))
  }
  if (is.character(x) || inherits(x, c("factor", "POSIXt", "Date"))) {
    x <- as.character(x)
    return(coded("character"))
  }
  if (inherits(x, "difftime")) x <- as.double(x, units = "secs")
  if (!typeof(x) %in% c("logical", "integer", "double")) {
    what <- if (inherits(x, "formula")) "a formula" else paste("of type", typeof(x))
    refuse(sprintf("%s is %s, but must hold numbers or text.", name, what))
  }
  list(mode = typeof(x), values = as.double(x))
}

describe_vector <- function(x, name) {
  node <- describe_values(x, name)
  node$values <- array(node$values)
  if (length(dim(x)) < 2) {
    return(c(node, list(names = texts(names(x)))))
  }
  labels <- if (is.null(dimnames(x))) vector("list", length(dim(x))) else dimnames(x)
  c(node, list(
    dim = as.list(dim(x)), dimnames = unname(lapply(labels, texts)), axes = texts(names(labels))
  ))
}

describe_frame <- function(x, name) {
  columns <- Map(function(column, heading) {
    heading <- sprintf("Column %s of %s", heading, name)
    if (NCOL(column) > 1) {
      refuse(paste(heading, "is itself a table. Flatten it with do.call(data.frame, x)."))
    }
    describe_vector(unname(drop(column)), heading)
  }, as.list(x), names(x))
  rows <- attr(x, "row.names")
  list(
    mode = "frame", items = unname(columns), names = texts(names(x)),
    rows = if (is.character(rows)) texts(rows) else as.list(if (.row_names_info(x) > 0) rows),
    derived = texts(attr(x, "derived"))
  )
}

describe <- function(x, name) {
  if (is.null(x)) {
    NULL
  } else if (inherits(x, c("beam_result", "beam_test"))) {
    about <- about(x)
    list(mode = "result", json = about$json, path = texts(about$path), call = about$call)
  } else if (is.data.frame(x)) {
    describe_frame(x, name)
  } else if (is.list(x) && !inherits(x, "POSIXlt")) {
    list(mode = "list", items = unname(lapply(x, describe, name)), names = texts(names(x)))
  } else {
    describe_vector(x, name)
  }
}

rebuild <- function(node) {
  values <- node$values
  x <- switch(node$mode,
    "NULL" = return(NULL),
    list = lapply(values, rebuild),
    raw = values,
    character = as.character(node$levels)[as.integer(values)],
    as.vector(replace(values, is.na(values), NA), node$mode)
  )
  attributes(x) <- lapply(node$attributes, rebuild)
  x
}
