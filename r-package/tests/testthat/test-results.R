test_that("the example has the ranking that Python and the command line give", {
  ranking <- quietly(beam_rank(
    clustering, c(ari = 3, nmi = 3, runtime = 1, peak_memory = 1), across_datasets = "rank",
    on_failure = "gap", n_samples = 100
  ))
  expect_identical(ranking$top_tool, "gaussian_mixture")
  expect_identical(as.data.frame(ranking)$tool[1], "gaussian_mixture")
  expect_identical(tidy(ranking)$rank, 1:12)
  expect_identical(dim(ranking$matrix), c(12L, 4L))
  expect_equal(ranking$coverage[, 1], unname(colSums(!is.na(ari))[ranking$tool_names]))
  expect_identical(glance(ranking)$top_tool, "gaussian_mixture")
})

test_that("the methods of a comparison agree with the single test", {
  test <- quietly(beam_skillings_mack(ari))
  expect_equal(glance(comparison)$p.value / test$p.value, 1)
  expect_identical(nrow(glance(comparison)), 1L)
  expect_identical(tidy(comparison)$mean_rank, sort(comparison$mean_ranks))
  expect_s3_class(comparison$pairwise, "pairwise.htest")
  expect_identical(nrow(as.data.frame(comparison$pairwise)), 66L)
  expect_type(as.data.frame(comparison$pairwise)$significant, "logical")
  expect_output(print(comparison), "Skillings-Mack.*kmeans")
  expect_lt(length(capture.output(summary(comparison))), length(capture.output(comparison)))
})

# Every analysis that the Python package has registered, now or later.
for (name in names(reticulate::import("beam.analysis")$ANALYSES)) {
  test_that(sprintf("beam_%s gives a result that survives saveRDS", name), {
    analysis <- get(paste0("beam_", name))
    quick <- list(metric = "ari", missing = "available", n_samples = 50, n_resamples = 200)
    table <- clustering[clustering$tool %in% unique(clustering$tool)[1:4], ]
    result <- quietly(
      do.call(analysis, c(list(table), quick[names(quick) %in% names(formals(analysis))]))
    )
    saveRDS(result, path <- tempfile())
    again <- readRDS(path)
    expect_identical(again, result)
    expect_false(any(rapply(unclass(again), is.environment, how = "unlist")))
    stored <- beam_write_result(again, tempfile(fileext = ".json"))
    in_python <- reticulate::import("beam")$read_result(stored)$to_frame()
    expect_gt(nrow(in_python), 1)
    expect_equal(as.list(as.data.frame(again)), lapply(in_python, unlist))
    expect_identical(dim(tidy(again)), dim(in_python))
    expect_match(beam_table(again, "latex"), "tabular")
    expect_identical(nrow(glance(again)), 1L)
    expect_match(beam_methods_text(again), "All computations used beam")
    expect_match(beam_bibtex(again), "@misc{beam", fixed = TRUE)
  })
}

test_that("by gives a result that is also a list of results", {
  table <- transform(clustering, half = ifelse(dataset < "d", "early", "warnings"))
  scores <- quietly(beam_load_scores(table, dataset_info = "half"))
  groups <- quietly(beam_compare(scores, "ari", by = "half"))
  expect_setequal(names(groups), c("early", "warnings"))
  alone <- quietly(beam_compare(clustering[table$half == "early", ], "ari"))
  expect_identical(tidy(groups$early), tidy(alone))
  expect_identical(beam_table(groups$early$pairwise), beam_table(alone$pairwise))
  expect_identical(glance(groups)$group, names(groups))
  expect_identical(glance(groups)$p.value, unname(sapply(groups, function(x) glance(x)$p.value)))
  expect_identical(nrow(tidy(groups)), 24L)
  expect_match(beam_methods_text(groups), "half")
})

test_that("a saved result prints without Python, and gives its text in a new session", {
  saveRDS(list(comparison, beam_friedman(random_table(1))), path <- tempfile())
  output <- in_new_r(c(
    "library(beamstats)", sprintf("saved <- readRDS(%s)", deparse(path)),
    "writeLines(c(capture.output(saved[[1]])[1], tidy(saved[[1]])$tool[1]))",
    "writeLines(format(reticulate::py_available()))",
    "writeLines(c(beam_methods_text(saved[[1]]), beam_methods_text(saved[[2]])))"
  ))
  expect_identical(output[1:3], c(capture.output(comparison)[1], tidy(comparison)$tool[1], "FALSE"))
  expect_identical(output[4], as.character(beam_methods_text(comparison)))
  expect_match(output[5], "Friedman")
})

test_that("the scores are saved once, and yet every part has its own table", {
  expect_length(
    grepRaw('"kind": "compare"', serialize(comparison, NULL), fixed = TRUE, all = TRUE), 1
  )
  expect_length(readLines(textConnection(trimws(beam_table(comparison[["pairwise"]], "csv")))), 67)
  expect_match(beam_methods_text(comparison$omnibus$test), "Skillings")
  expect_type(comparison$warnings, "character")
})

test_that("a result cannot be changed, since its JSON would not follow", {
  scores <- quietly(beam_load_scores(clustering))
  expect_error(scores$values[1] <- 0, "cannot be changed", class = "beam_error")
  expect_error(scores[["tool_names"]] <- NULL, class = "beam_error")
})

test_that("results go to JSON and back, with or without their scores", {
  path <- beam_write_result(comparison, tempfile(fileext = ".json"))
  expect_identical(beam_read_result(path)$mean_ranks, comparison$mean_ranks)
  bare <- beam_read_result(beam_write_result(comparison, path, store_scores = FALSE))
  expect_identical(as.data.frame(bare), as.data.frame(comparison))
  expect_error(plot(bare), "without its scores", class = "beam_error")
  both <- beam_read_result(beam_write_result(list(a = comparison, b = comparison), path))
  expect_identical(tidy(both$b), tidy(comparison))
})

test_that("the report and the R script are written, and never over a table", {
  small <- quietly(beam_compare(t(random_table(1)), "ari", higher_is_better = TRUE))
  html <- readLines(beam_report(list(first = small), tempfile(fileext = ".html")), warn = FALSE)
  expect_match(paste(html, collapse = ""), "Friedman.*image/svg")
  expect_error(beam_report(small, "scores.csv"), "html", class = "beam_error")
  expect_output(
    source(textConnection(beam_r_script(beam_friedman(random_table(1)))), new.env()), "values agree"
  )
  expect_identical(rawToChar(beam_table(small, "xlsx")[1:2]), "PK")
  expect_match(beam_methods_text(small, tool_noun = "solver"), "5 solvers")
  expect_error(beam_table(clustering), "not a data.frame", class = "beam_error")
})

test_that("figures reach the device and files", {
  grDevices::png(path <- tempfile(fileext = ".png"), 600, 400)
  margins <- par("mar")
  caption <- plot(comparison, title = FALSE)
  expect_identical(par("mar"), margins)
  grDevices::dev.off()
  expect_match(caption, "20 datasets")
  expect_gt(mean(png::readPNG(path)[, , 1] < 0.8), 0.01)
  expect_identical(beam_figures(comparison)[1], "critical_difference")
  beam_save_figure(comparison$pairwise, path <- tempfile(fileext = ".pdf"), "pairwise")
  expect_identical(readChar(path, 4, useBytes = TRUE), "%PDF")
  expect_error(plot(comparison, "other"), "critical_difference", class = "beam_error")
  expect_error(plot(comparison, 99), "a position among", class = "beam_error")
  expect_error(plot(comparison, main = "x"), "title", class = "beam_error")
})

test_that("figures, warnings and tables knit, also from the cache", {
  skip_if_not_installed("knitr")
  before <- setwd(tempdir())
  on.exit(setwd(before))
  source <- c(
    "```{r made, cache = TRUE}", "count <<- count + 1",
    "few <- beam_wilcoxon(random_table(1)[1:3, ])", "```",
    "```{r shown}", "plot(few)", "beam_table(few)", "```"
  )
  count <- 0
  first <- knitr::knit(text = source, quiet = TRUE, envir = new.env())
  expect_identical(knitr::knit(text = source, quiet = TRUE, envir = new.env()), first)
  expect_identical(count, 1)
  expect_match(first, "## Warning in beam_wilcoxon()", fixed = TRUE)
  expect_match(first, "\n| A | B |", fixed = TRUE)
  expect_true(file.exists("figure/shown-1.png"))
})
