# Text and files for a paper.

as_text <- function(text, format = "verbatim") structure(text, format = format, class = "beam_text")

print.beam_text <- function(x, ...) {
  text <- sub("\n$", "", as.character(x))
  writeLines(if (attr(x, "format") == "text") strwrap(text, getOption("width")) else text)
  invisible(x)
}

# pdflatex, which R Markdown uses by default, has no minus sign.
as_document <- function(text) knitr::asis_output(if (knitr::is_latex_output()) gsub("\u2212", "-", text) else text)

# Markdown, LaTeX and HTML become part of the document. Other text is shown as output.
knit_print.beam_text <- function(x, inline = FALSE, ...) {
  text <- as.character(x)
  format <- attr(x, "format")
  if (format %in% c("markdown", "latex", "html")) {
    # pandoc would read raw text as Markdown, and leaves it out of other kinds of documents.
    if (format != "markdown" && !is.null(knitr::pandoc_to())) {
      if (!if (format == "latex") knitr::is_latex_output() else knitr::is_html_output()) {
        refuse(sprintf('This document cannot hold %s. Use format = "markdown".', format))
      }
      text <- sub("^<!DOCTYPE.*?</style>", "", text)
      fence <- strrep("`", 8)
      text <- if (inline) sprintf("%s %s %s{=%s}", fence, text, fence, format) else sprintf("%s{=%s}\n%s\n%s", fence, format, text, fence)
    }
    as_document(if (inline) text else paste0("\n\n", text, "\n\n"))
  } else if (inline) {
    text
  } else {
    print(x)
  }
}

check_results <- function(x) {
  if (is.list(x) && !is.object(x)) lapply(x, check_result) else check_result(x)
}

# A result does not know its input file, so the suffix is what keeps that from being overwritten.
check_suffix <- function(path, suffixes) {
  pattern <- sprintf("[.](%s)$", paste(suffixes, collapse = "|"))
  if (!is.character(path) || length(path) != 1 || !grepl(pattern, path, ignore.case = TRUE)) {
    refuse(sprintf("`path` must be the name of a file that ends in .%s.", suffixes[1]))
  }
  path
}

beam_methods_text <- function(x, format = "text", tool_noun = "tool", dataset_noun = "dataset") {
  exact_names()
  nouns <- list(tool_noun = tool_noun, dataset_noun = dataset_noun)
  text <- invoke("methods_text", c(list(result = check_results(x), format = format), nouns))
  as_text(text, format)
}

beam_table <- function(x, format = "markdown") {
  exact_names()
  table <- invoke("table", list(result = check_result(x), format = format))
  if (is.raw(table)) table else as_text(table, format)
}

beam_bibtex <- function(x = NULL) {
  as_text(invoke("bibtex", list(result = if (!is.null(x)) check_results(x))))
}

beam_r_script <- function(x) as_text(invoke("r.script", list(result = check_results(x))))

beam_report <- function(x, path) {
  exact_names()
  invoke("report", list(result = check_results(x), path = check_suffix(path, c("html", "htm"))))
  invisible(path)
}

beam_paper <- function(scores, out = "paper", ..., data = NULL) {
  exact_names()
  given <- c(list(scores, out), list(...))
  # A formula and its data frame come first, in either order, as they do in the analyses.
  is_input <- vapply(given, function(x) is.data.frame(x) || inherits(x, "formula"), NA)
  unnamed <- if (is.null(names(given))) rep(TRUE, length(given)) else !nzchar(names(given))
  second <- setdiff(which(is_input & unnamed), 1)
  folder <- given[setdiff(which(unnamed), c(1, second))]
  if (length(folder) > 1 || length(second) > 1) refuse("The options of a paper need names.")
  arguments <- c(stats::setNames(given[c(1, second)], c("scores", "formula")[seq_along(c(1, second))]), given[!unnamed])
  arguments <- without_formula(c(arguments, if (!is.null(data)) list(data = data)), sys.call())
  invisible(invoke("paper", c(arguments, out = c(folder, "paper")[[1]])))
}

beam_write_result <- function(x, path, store_scores = TRUE) {
  exact_names()
  invoke("write_result", list(
    result = check_results(x), path = check_suffix(path, "json"), store_scores = store_scores
  ))
  invisible(path)
}

beam_read_result <- function(path) invoke("read_result", list(path = path))

beam_run <- function(path) invoke("run", list(path = path))

beam_example <- function(name = "clustering.csv") invoke("example_file", list(name = name))
