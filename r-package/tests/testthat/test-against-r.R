expect_same_test <- function(ours, theirs, fields = c("statistic", "parameter", "p.value")) {
  expect_s3_class(ours, "htest")
  for (field in fields) {
    expect_equal(as.vector(ours[[field]] / theirs[[field]]), 1, tolerance = 1e-10, label = field)
  }
}

expect_same_pairs <- function(ours, theirs, tolerance = 1e-10) {
  expect_s3_class(ours, "pairwise.htest")
  expect_identical(dimnames(ours$p.value), dimnames(theirs$p.value))
  expect_identical(is.na(ours$p.value), is.na(theirs$p.value))
  expect_lt(max(abs(ours$p.value / theirs$p.value - 1), na.rm = TRUE), tolerance)
}

test_that("Friedman's test equals friedman.test for every form of input", {
  for (seed in 1:6) {
    y <- random_table(seed, digits = if (seed %% 2) 0 else 8)
    long <- as_long(y)[sample(length(y)), ]
    theirs <- friedman.test(y)
    expect_same_test(beam_friedman(y), theirs)
    expect_same_test(beam_friedman(unname(y)), theirs)
    expect_same_test(beam_friedman(as.data.frame(y)), theirs)
    expect_same_test(beam_friedman(data.frame(set = rownames(y), y, row.names = NULL)), theirs)
    expect_same_test(beam_friedman(data.frame(dataset = 1:14, y, row.names = NULL)), theirs)
    expect_same_test(beam_friedman(data.frame(tool = colnames(y), t(y), row.names = NULL)), theirs)
    expect_same_test(beam_friedman(xtabs(value ~ algorithm + set, long)), theirs)
    expect_same_test(beam_friedman(value ~ algorithm | set, long), theirs)
    expect_same_test(with(long, beam_friedman(exp(value) ~ algorithm | set)), theirs)
  }
})

test_that("the Skillings-Mack test equals that of PMCMRplus, and keeps datasets with gaps", {
  skip_if_not_installed("PMCMRplus")
  for (seed in 1:4) {
    y <- random_table(seed)
    y[cbind(1:6, sample(5, 6, replace = TRUE))] <- NA
    theirs <- PMCMRplus::skillingsMackTest(y)
    expect_same_test(quietly(beam_skillings_mack(y)), theirs)
    expect_same_test(
      quietly(beam_skillings_mack(value ~ algorithm | set, na.omit(as_long(y)))), theirs
    )
  }
})

test_that("the post-hoc tests equal those of PMCMRplus and of R", {
  skip_if_not_installed("PMCMRplus")
  for (seed in 1:3) {
    y <- random_table(seed)
    long <- as_long(y)
    # PMCMRplus takes the tail from ptukey, which is less accurate than beam's.
    expect_same_pairs(quietly(beam_nemenyi(y)), PMCMRplus::frdAllPairsNemenyiTest(y), 1e-9)
    expect_same_pairs(beam_dunn(y), PMCMRplus::frdAllPairsSiegelTest(y, p.adjust.method = "holm"))
    expect_same_pairs(
      quietly(beam_conover(y, adjust = "BH")),
      PMCMRplus::frdAllPairsConoverTest(y, p.adjust.method = "BH")
    )
    expect_same_pairs(
      beam_dunn(y, control = 1, adjust = "holm"),
      PMCMRplus::frdManyOneDemsarTest(y, p.adjust.method = "holm")
    )
    expect_same_pairs(
      beam_wilcoxon(value ~ algorithm | set, long),
      pairwise.wilcox.test(long$value, long$algorithm, paired = TRUE)
    )
  }
})

test_that("a one-sided p-value is that of the row against the column", {
  y <- random_table(1)
  for (tools in list(c("A", "E"), c("E", "C", "A"))) {
    p <- beam_wilcoxon(y[, tools], alternative = "greater", adjust = "none")$p.value
    cells <- which(!is.na(p), arr.ind = TRUE)
    expect_identical(nrow(cells), if (length(tools) == 2) 1L else 6L)
    theirs <- mapply(function(a, b) {
      wilcox.test(y[, a], y[, b], paired = TRUE, alternative = "greater")$p.value
    }, rownames(p)[cells[, 1]], colnames(p)[cells[, 2]], USE.NAMES = FALSE)
    expect_equal(p[cells], theirs, tolerance = 1e-10)
  }
})

test_that("Quade's and Kendall's tests equal quade.test and cor.test", {
  y <- random_table(4)
  ours <- beam_quade(y)
  theirs <- quade.test(y)
  expect_same_test(ours, theirs, c("statistic", "p.value"))
  expect_identical(ours$parameter, theirs$parameter)
  expect_same_test(
    beam_kendall(y[, 1], y[, 2]), cor.test(y[, 1], y[, 2], method = "kendall"),
    c("estimate", "p.value")
  )
})

test_that("the levels of a factor order the tools, as they do in R", {
  long <- as_long(random_table(1))
  long$algorithm <- factor(long$algorithm, c("D", "unused", "A", "E", "C", "B"))
  expect_same_pairs(
    beam_wilcoxon(value ~ algorithm | set, long),
    pairwise.wilcox.test(long$value, long$algorithm, paired = TRUE)
  )
})

test_that("Spearman's test equals cor.test", {
  fields <- c("statistic", "estimate", "p.value")
  for (alternative in c("two.sided", "less", "greater")) {
    y <- as.data.frame(random_table(2, n = 9))
    y$A[3] <- NA
    theirs <- cor.test(y$A, y$B, method = "spearman", alternative = alternative)
    ours <- beam_spearman(y$A, y$B, alternative = alternative)
    expect_same_test(ours, theirs, fields)
    expect_identical(ours[c("alternative", "null.value")], theirs[c("alternative", "null.value")])
    tied <- as.data.frame(random_table(3, digits = 0, n = 40))
    expect_same_test(
      beam_spearman(~ A + B, tied, alternative = alternative),
      cor.test(~ A + B, tied, method = "spearman", alternative = alternative, exact = FALSE),
      fields
    )
  }
})

test_that("variables with names are matched by name", {
  x <- c(a = 1, b = 2, c = 3, d = 4, e = 5)
  expect_equal(quietly(beam_spearman(x, rev(x)))$estimate, c(rho = 1))
  expect_equal(quietly(beam_spearman(x, unname(rev(x))))$estimate, c(rho = -1))
  expect_equal(quietly(beam_spearman(x, setNames(5:1, LETTERS[1:5])))$estimate, c(rho = -1))
})

test_that("tests print and tidy as R's own do", {
  skip_if_not_installed("broom")
  y <- random_table(1)
  expect_output(print(beam_friedman(y)), "data:  y: 5 tools on 14 datasets")
  expect_equal(tidy(beam_friedman(y))$p.value, broom::tidy(friedman.test(y))$p.value)
  expect_identical(glance(beam_friedman(y)), broom::tidy(beam_friedman(y)))
  long <- as_long(y)
  expect_equal(
    tidy(beam_wilcoxon(y))[1:3],
    broom::tidy(pairwise.wilcox.test(long$value, long$algorithm, paired = TRUE)),
    ignore_attr = "na.action" # broom leaves a record of the empty cells of the matrix.
  )
  expect_output(print(quietly(beam_wilcoxon(y[1:3, ]))), "1 warning")
})

test_that("a formula of another form is refused", {
  long <- as_long(random_table(1))
  others <- c(value ~ algorithm, value ~ algorithm + set, ~ algorithm | set, value ~ a + b | set)
  for (formula in others) {
    expect_error(
      beam_friedman(formula, long), "y ~ tool | dataset", fixed = TRUE, class = "beam_error"
    )
  }
  expect_error(beam_spearman(value ~ set, long), "~x + y", fixed = TRUE, class = "beam_error")
  expect_error(beam_friedman(random_table(1), long), "only with a formula", class = "beam_error")
})
