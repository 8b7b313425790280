drawn <- function(figure, layer) ggplot2::layer_data(figure, layer)
whole <- beam_compare(clustering, "ari")

test_that("the critical-difference diagram has the mean ranks, and one bar for each group", {
  figure <- ggplot2::autoplot(whole)
  expect_s3_class(figure + ggplot2::theme_minimal(), "ggplot")
  ranks <- tidy(whole)
  expect_equal(drawn(figure, 2)$x, ranks$mean_rank)
  bars <- drawn(figure, 3)
  expected <- lapply(whole$groups, function(group) ranks$mean_rank[ranks$tool %in% group])
  expect_equal(unname(split(bars$x, bars$group)), expected)
  expect_equal(nrow(drawn(ggplot2::autoplot(whole, top = 3), 2)), 3)
})

test_that("positions and leaderboards have the intervals of the tidy data", {
  points <- drawn(ggplot2::autoplot(whole, "rank_intervals"), 1)
  expect_equal(cbind(points$xmin, points$xmax), cbind(tidy(whole)$position_from, tidy(whole)$position_to))
  board <- beam_leaderboard(clustering, "ari")
  lines <- drawn(ggplot2::autoplot(board), 1)
  expect_equal(cbind(lines$xmin, lines$xmax), unname(confint(board)))
  expect_equal(as.numeric(lines$y), 12:1)
})

test_that("the forest plot is each tool less the control, on either side of the table", {
  x <- random_table(1)
  figure <- ggplot2::autoplot(beam_compare(t(x), "r2", higher_is_better = TRUE), "forest", control = "C")
  for (row in seq_len(4)) {
    test <- wilcox.test(x[, figure$data$tool[row]], x[, "C"], paired = TRUE, conf.int = TRUE)
    found <- unlist(figure$data[row, c("estimate", "conf.low", "conf.high")])
    expect_equal(unname(found), unname(c(test$estimate, test$conf.int)))
  }
})

test_that("scores and coverage show every cell, and name the failures", {
  cells <- ggplot2::autoplot(whole, "scores")$data
  expect_equal(cells$mean, ari[cbind(cells$dataset, cells$tool)])
  labels <- ggplot2::get_guide_data(ggplot2::autoplot(whole, "scores"), "y")$.label
  expect_true("spectral (2 failed)" %in% labels)
  cells <- ggplot2::autoplot(whole, "coverage")$data
  expect_equal(cells$runs == "some failed", is.na(ari[cbind(cells$dataset, cells$tool)]))
})

test_that("the heat map has the normalized scores in the order of the ranking", {
  ranking <- beam_rank(data.frame(tool = c("A", "B", "C"), f1 = c(0.5, 0.9, 0.6), auc = c(0.6, 1, 0.8)))
  cells <- ggplot2::autoplot(ranking)$data
  expect_equal(as.character(cells$tool[1:3]), c("B", "C", "A"))
  expect_equal(cells$score, c(1, 0.25, 0, 1, 0.5, 0))
})

test_that("the specification curve puts each position above its own choices", {
  result <- beam_robustness(clustering, "ari")
  figure <- ggplot2::autoplot(result)
  firsts <- subset(figure$data, row == "1" & tool == "spectral")$combination
  marks <- figure$layers[[2]]$data
  expect_length(firsts, sum(result$specifications$first == "spectral"))
  expect_equal(unique(subset(marks, part == "on_failure" & combination %in% firsts)$row), "failures left out")
})

test_that("plot() draws a ggplot where there is one, and an image elsewhere", {
  grDevices::pdf(NULL)
  on.exit(grDevices::dev.off())
  expect_match(plot(whole), "^Mean ranks. A bar joins")
  expect_match(plot(whole, "pairwise"), "Max-T")
  expect_error(ggplot2::autoplot(whole, "pairwise"), "plot\\(\\) draws", class = "beam_error")
  expect_error(ggplot2::autoplot(whole, to = 3), "no option `to`", class = "beam_error")
})

test_that("with a control, the bar holds the tools that do not differ from it", {
  against <- beam_compare(clustering, "ari", control = "kmeans")
  pairs <- as.data.frame(against$pairwise)
  alike <- setdiff(against$tool_names, setdiff(unlist(pairs[pairs$significant, c("tool_a", "tool_b")]), "kmeans"))
  ranks <- tidy(against)
  expect_lt(length(alike), 12)
  expect_setequal(drawn(ggplot2::autoplot(against), 3)$x, ranks$mean_rank[ranks$tool %in% alike])
})

test_that("a forest plot names the scaling and the direction of its values", {
  label <- function(...) ggplot2::autoplot(beam_compare(clustering, "runtime", ...), "forest")$labels$x
  expect_match(label(scale = "min_max"), "^min-max scaled running time minus .*higher is better")
  expect_match(label(), "^running time minus .*lower is better")
})
