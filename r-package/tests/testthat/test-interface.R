set.seed(1)
cases <- expand.grid(case = 1:12, task = c("liver", "lung"), alg_name = c("A", "B", "C"))
cases$dice <- plogis(rnorm(nrow(cases), 2 - as.integer(cases$alg_name) / 2))
scores <- beam_load_scores(cases, tool = "alg_name", dataset = "task", item = "case")

test_that("the reader's options and a formula give what loaded scores give", {
  for (analysis in c(beam_compare, beam_leaderboard, beam_power, beam_robustness, beam_results)) {
    expected <- tidy(analysis(scores, "dice"))
    expect_equal(tidy(analysis(cases, "dice", tool = "alg_name", dataset = "task", item = "case")), expected)
    expect_equal(tidy(analysis(dice ~ alg_name | task / case, cases)), expected)
    expect_equal(tidy(analysis(cases, dice ~ alg_name | task)), expected)
  }
  expect_equal(tidy(beam_rank(dice ~ alg_name | task, data = cases)), tidy(beam_rank(scores)))
  expect_error(beam_compare(dice ~ alg_name, cases), "must have the form", class = "beam_error")
  expect_error(beam_compare(dice ~ alg_name | task, cases, tool = "x"), "already", class = "beam_error")
})

test_that("no argument is matched in part", {
  expect_error(beam_compare(scores, alph = 0.1), "Did you mean `alpha`", class = "beam_error")
  expect_error(lapply(list(scores), beam_leaderboard, lev = 0.9), "`level`", class = "beam_error")
  expect_error(beam_friedman(random_table(1), meth = "f"), "`method`", class = "beam_error")
  expect_error(beam_compare(cases, tool = "alg"), "names the column 'alg'", class = "beam_error")
})

test_that("tidy() and confint() follow broom, also for pairs and groups", {
  board <- beam_leaderboard(scores)
  expect_equal(tidy(board)$conf.low, as.data.frame(board)$lower)
  expect_equal(tidy(board, pairs = TRUE)$estimate, board$differences$difference)
  expect_equal(dimnames(confint(board, "B")), list("B", c("2.5 %", "97.5 %")))
  expect_error(confint(board, level = 0.9), "level 0.95", class = "beam_error")

  comparison <- beam_compare(scores)
  pairs <- tidy(comparison, pairs = TRUE)
  expect_equal(unname(confint(comparison)), cbind(pairs$conf.low, pairs$conf.high))
  turned <- tidy(comparison$pairwise)
  expect_equal(turned[c("estimate", "conf.low", "p.value")],
               with(pairs, tibble::tibble(estimate = -estimate, conf.low = -conf.high, p.value)))

  groups <- beam_leaderboard(scores, by = "task")
  alone <- beam_leaderboard(dice ~ alg_name | task / case, subset(cases, task == "lung"))
  expect_equal(subset(tidy(groups), group == "lung", -group), tidy(alone))
  expect_equal(rownames(confint(groups))[4], paste("lung:", tidy(alone)$tool[1]))
})

test_that("a warning is raised once, and in R's terms", {
  raised <- capture_warnings(result <- beam_results(clustering, "ari", on_failure = "gap"))
  expect_length(raised, 1)
  printed <- capture.output(print(result))
  expect_false(any(grepl("may gain", printed)))
  expect_match(printed[length(printed)], "1 warning; see beam_notes")
  expect_error(beam_compare(scores, intervals = "yes"), "TRUE or FALSE", class = "beam_error")
  expect_false(grepl("?", format(citation("beamstats"))[2], fixed = TRUE))
})

test_that("a result becomes a table in HTML, LaTeX and Word, and names stay text", {
  folder <- tempfile()
  dir.create(folder)
  named <- transform(cases, alg_name = sub("A", "<b>a_1 & $x$", alg_name))
  board <- beam_leaderboard(dice ~ alg_name | task / case, named)
  writeLines(c("---", "title: T", "---", "```{r, echo = FALSE}", "board", "```"), input <- file.path(folder, "a.Rmd"))
  knitted <- function(format) rmarkdown::render(input, format, quiet = TRUE, envir = environment())
  text <- function(path) paste(readLines(path, warn = FALSE), collapse = " ")
  expect_match(text(knitted("html_fragment")), "<td[^>]*>&lt;b&gt;a_1 &amp; \\$x\\$</td>")
  expect_match(text(knitted("latex_fragment")), "longtable.*a\\\\_1 \\\\& \\\\\\$x")
  word <- utils::unzip(knitted("word_document"), "word/document.xml", exdir = folder)
  expect_match(text(word), "<w:tbl>")
})

test_that("beam_paper() writes a folder that can be run again", {
  folder <- tempfile()
  results <- beam_paper(dice ~ alg_name | task / case, folder, data = cases, tool_noun = "algorithm")
  expect_equal(tidy(results$compare_dice), tidy(beam_compare(scores)))
  expect_match(readLines(file.path(folder, "methods.tex"))[2], "3 algorithms on 24 items in 2 tasks")
  expect_equal(tidy(beam_run(file.path(folder, "beam.yaml"))$compare_dice), tidy(results$compare_dice))
})

test_that("intervals are labelled by their true tails and level", {
  one_sided <- beam_compare(clustering, "ari", control = "kmeans", alternative = "greater")
  expect_identical(colnames(confint(one_sided)), c("5 %", "100 %"))
  expect_identical(confint(one_sided$pairwise), confint(one_sided))
  expect_error(tidy(beam_leaderboard(clustering, "ari"), conf.level = 0.5), "level 0.95", class = "beam_error")
  expect_identical(tidy(one_sided, conf.level = 0.95), tidy(one_sided))
})

test_that("a formula finds its response beside a column named metric", {
  extra <- transform(cases, metric = "euclidean")
  formula <- dice ~ alg_name | task / case
  expect_identical(tidy(beam_leaderboard(formula, extra)), tidy(beam_leaderboard(formula, cases)))
  expect_error(beam_leaderboard(dise ~ alg_name | task, cases), "dise", class = "beam_error")
})

test_that("a paper takes a formula and its data in either order", {
  small <- data.frame(name = c("A", "B"), set = "s", ari = c(0.9, 0.8))
  beam_paper(ari ~ name | set, small, out = first <- tempfile())
  beam_paper(small, ari ~ name | set, second <- tempfile())
  expect_identical(readLines(file.path(first, "paper.md")), readLines(file.path(second, "paper.md")))
})

test_that("tables in LaTeX and HTML are knitted as they are, or refused", {
  dir.create(folder <- tempfile())
  board <- beam_leaderboard(dice ~ alg_name | task / case, transform(cases, alg_name = sub("A", "x*z*", alg_name)))
  knitted <- function(table, format) {
    chunk <- sprintf('beam_table(board, "%s")', table)
    writeLines(c("---", "title: T", "---", "```{r, echo = FALSE}", chunk, "```"), input <- file.path(folder, "a.Rmd"))
    paste(readLines(rmarkdown::render(input, format, quiet = TRUE, envir = environment())), collapse = "\n")
  }
  expect_match(html <- knitted("html", "html_fragment"), "x*z*", fixed = TRUE)
  expect_no_match(html, "DOCTYPE")
  expect_match(knitted("latex", "latex_fragment"), "(^|\n)% ")
  expect_error(suppressMessages(knitted("latex", "word_document")), "markdown")
})
