two_metrics <- data.frame(tool = c("exact", "quick"), accuracy = c(0.9, 0.6), runtime = c(100, 1))
winner <- function(...) quietly(beam_rank(..., sensitivity = FALSE))$top_tool

test_that("named vectors are applied by name", {
  expect_identical(winner(two_metrics, weights = c(runtime = 1, accuracy = 9)), "exact")
  expect_identical(winner(two_metrics, weights = list(runtime = 9L, accuracy = 1L)), "quick")
  expect_identical(winner(two_metrics, weights = c(1, 9)), "quick")
  own <- setNames(two_metrics, c("tool", "u", "v"))
  expect_identical(
    winner(own, polarity = c(v = "higher_is_better", u = "higher_is_better")), "exact"
  )
  directions <- c(v = "lower_is_better", u = "higher_is_better")
  expect_identical(winner(own, c(u = 1, v = 9), polarity = directions), "quick")
  expect_error(
    winner(two_metrics, weights = c(runtime = 1, 9)), "name of its own", class = "beam_error"
  )
})

test_that("a labelled matrix of judgements is applied by name", {
  metrics <- c("runtime", "accuracy")
  judgements <- matrix(c(1, 9, 1 / 9, 1), 2, dimnames = list(metrics, metrics))
  expect_identical(winner(two_metrics, "ahp", comparisons = judgements), "exact")
  expect_identical(winner(two_metrics, "ahp", comparisons = unname(judgements)), "quick")
})

test_that("names are ignored where an option cannot have any", {
  expect_identical(winner(two_metrics, metrics = c(first = "runtime"), seed = c(s = 1)), "quick")
})

test_that("no warning speaks of what reticulate would have lost", {
  expect_no_warning(beam_rank(two_metrics, c(1, 9), sensitivity = FALSE), message = "reticulate")
  expect_no_warning(
    beam_compare(unname(t(random_table(1))), higher_is_better = TRUE), message = "reticulate"
  )
})

test_that("an empty column is a column of gaps", {
  table <- read.csv(text = "dataset,A,B,C\nd1,9,18,\nd2,7,16,")
  expect_error(quietly(beam_compare(table, "rmse")), class = "beam_incomplete_error")
  result <- quietly(beam_compare(table, "rmse", missing = "worst"))
  expect_identical(as.data.frame(result)$tool[1], "A")
})

test_that("every kind of column keeps its values and its NA", {
  skip_if_not_installed("bit64")
  table <- data.frame(
    tool = factor(c("B", "A", "C")), dataset = "d", a = c(0.1 + 0.2, NaN, -Inf), b = c(7L, NA, 0L),
    c = c(TRUE, NA, FALSE), d = bit64::as.integer64(c(2^40, NA, -3)),
    e = as.difftime(c(1, NA, 2), units = "mins"), when = as.POSIXct("2020-01-01") + 1:3
  )
  scores <- quietly(beam_load_scores(table))
  expect_identical(scores$tool_names, c("B", "A", "C"))
  expect_identical(scores$metric_ids, letters[1:5])
  expect_identical(
    scores$values[, 1, ], rbind(c(0.1 + 0.2, 7, 1, 2^40, 60), NA, c(-Inf, 0, 0, -3, 120))
  )
})

test_that("labels keep their spelling", {
  skip_if_not_installed("bit64")
  tools <- c("Sa\u0142abun", iconv("\u00e9t\u00e9", "UTF-8", "latin1"), 'a"b\\', "Inf")
  ids <- c("9007199254740993", "9007199254740992")
  table <- data.frame(
    tool = tools, dataset = rep(bit64::as.integer64(ids), each = 4), ari = 1:8 / 10
  )
  scores <- quietly(beam_load_scores(table))
  expect_identical(scores$tool_names, enc2utf8(tools))
  expect_identical(scores$dataset_names, ids)
  table$dataset <- rep(c(3, 100000), each = 4)
  expect_identical(quietly(beam_load_scores(table))$dataset_names, c("3", "100000"))
})

test_that("the container and its orientation change nothing", {
  skip_if_not_installed("tibble")
  ranks <- function(scores) {
    result <- quietly(beam_compare(scores, "ari", on_failure = "gap", missing = "available"))
    setNames(result$mean_ranks, result$tool_names)[colnames(ari)]
  }
  cube <- array(ari, c(dim(ari), 1), c(dimnames(ari), list(metric = "ari")))
  plain <- t(ari)
  names(dimnames(plain)) <- NULL
  containers <- list(
    tibble::as_tibble(clustering), read.csv(beam_example(), stringsAsFactors = TRUE),
    beam_example(), quietly(beam_load_scores(clustering)),
    ari, t(ari), plain, cube, aperm(cube, 3:1)
  )
  expected <- ranks(clustering)
  for (scores in containers) expect_equal(ranks(scores), expected)
  complete <- na.omit(ari)
  expect_identical(
    quietly(beam_friedman(t(complete)))$p.value, quietly(beam_friedman(complete))$p.value
  )
})

test_that("a named vector holds one score per tool", {
  expect_identical(winner(tapply(c(3, 1, 2), c("A", "B", "C"), mean), metrics = "runtime"), "B")
})

test_that("positions count from 1, and a label wins over a position", {
  table <- data.frame(
    tool = c("A", "B", "C"), dataset = rep(c(3, 6, 11, 12), each = 3), ari = 1:12 / 20, nmi = 0.5
  )
  used <- function(...) beam_runs(quietly(beam_compare(table, ...)))
  expect_identical(unique(used(1, drop_tools = 1)$tool), c("B", "C"))
  expect_identical(unique(used(2L)$metric), "nmi")
  expect_identical(unique(used("ari", drop_datasets = c(3, 2))$dataset), c("11", "12"))
  expect_identical(colnames(quietly(beam_compare(table, "ari", control = 3))$pairwise$p.value), "C")
  expect_identical(colnames(beam_dunn(random_table(1), control = 2)$p.value), "B")
  expect_error(used("ari", control = 0), "count from 1", class = "beam_error")
  expect_error(used("ari", drop_tools = 4), "no tool 4", class = "beam_error")
  gappy <- cbind(A = c(NA, NA, 1), B = 1:3, C = 3:1)
  block <- quietly(beam_complete_block(gappy, keep = c(2, 3)))
  expect_identical(colnames(gappy)[block$tools], c("B", "C"))
})

test_that("statuses and limits reach the reader", {
  table <- data.frame(
    tool = c("A", "B", "C"), dataset = "d", runtime = c(5, 0.1, 60), ended = c("ok", "KILLED", NA)
  )
  scores <- quietly(
    beam_load_scores(table, status = "ended", statuses = c(KILLED = "memory"), limit = 60)
  )
  expect_identical(beam_runs(scores)$status, c("ok", "memory", "timeout"))
  expect_identical(beam_runs(scores)$value, c(5, NA, NA))
  table <- data.frame(table[1:3], succeeded = c(TRUE, FALSE, NA))
  expect_identical(beam_runs(quietly(beam_load_scores(table)))$status[1:2], c("ok", "crash"))
})

test_that("what is not a table of scores is refused", {
  nested <- aggregate(ari ~ tool, clustering, range)
  listed <- data.frame(tool = c("A", "B"), ari = I(list(1, 2)))
  others <- list(NULL, mean, ari ~ tool, data.frame(), matrix(1i, 2, 2), character(), comparison)
  for (scores in c(list(nested, listed), others)) {
    expect_error(beam_rank(scores), class = "beam_error")
  }
  expect_error(beam_rank(), "scores")
})

test_that("a function of the scores of a long table is another metric", {
  long <- transform(as_long(exp(random_table(1))), metric = "runtime")
  expect_error(beam_compare(1 / value ~ algorithm | set, long), "direction", class = "beam_error")
  speeds <- beam_compare(1 / value ~ algorithm | set, long, higher_is_better = TRUE)
  times <- beam_compare(value ~ algorithm | set, long, metric = "runtime")
  expect_identical(tidy(speeds)$tool, tidy(times)$tool)
  expect_match(about(speeds)$title, "1/value of runtime", fixed = TRUE)
})

test_that("numbers that are groups, weights or row names are no positions", {
  x <- random_table(2)
  p <- function(...) quietly(beam_max_t(x, ...))$p.value
  expect_identical(p(groups = rep(1:7, 2)), p(groups = rep(letters[1:7], 2)))
  expect_equal(p(weights = rep(0.1, 14)), p())
  wide <- read.csv(text = "id,a,b,c\n3,1,1,1\n2,2,2,2\n1,3,3,3", row.names = 1)
  expect_identical(tidy(quietly(beam_compare(wide, higher_is_better = TRUE)))$tool, c("1", "2", "3"))
  expect_identical(glance(quietly(beam_leaderboard(
    as.data.frame(t(replace(x, 1, NA))), missing = "complete", higher_is_better = TRUE
  )))$n_datasets, 13L)
})

test_that("dates are the labels that R prints, and other surprises are refused", {
  long <- transform(as_long(random_table(3)), set = as.Date("2020-01-01") + 0:13, seen = as.Date(Inf))
  result <- beam_compare(value ~ algorithm | set, long, higher_is_better = TRUE, drop_datasets = long$set[1])
  expect_identical(beam_runs(result)$dataset[1], "2020-01-02")
  expect_error(beam_compare(split(long$value, long$algorithm)), "rbind", class = "beam_error")
  broken <- `Encoding<-`("M\xfcller", "UTF-8")
  expect_error(beam_compare(transform(long, note = broken)), "not UTF-8", class = "beam_error")
})

test_that("the control of a figure is a position from 1", {
  first <- comparison$tool_names[1]
  caption <- beam_save_figure(comparison, tempfile(fileext = ".pdf"), "forest", control = 1)
  expect_match(caption, paste0(" ", first, "\\b"))
  expect_match(ggplot2::autoplot(comparison, "forest", control = 1)$labels$alt, paste("against", first))
})

test_that("row numbers that sorting has left do not match annotations", {
  long <- data.frame(expand.grid(tool = c("A", "B"), dataset = 1:6), accuracy = 1:12 / 20, metric = "f1")
  info <- data.frame(id = 6:1, g = rep(c("b", "a"), each = 3))
  found <- quietly(beam_compare(long[1:3], dataset_info = info[6:1, ], by = "g"))
  expect_identical(unique(beam_runs(found[["a"]])$dataset), c("1", "2", "3"))
  logs <- quietly(beam_compare(log(accuracy) ~ tool | dataset, long, metric = "f1", higher_is_better = TRUE))
  expect_identical(tidy(logs)$tool[1], "B")
  wide <- data.frame(id = 3:1, x = c(1, 2, 3), y = c(1, 2, 4))[3:1, ]
  expect_identical(tidy(quietly(beam_compare(wide, higher_is_better = TRUE)))$tool[1], "1")
})
