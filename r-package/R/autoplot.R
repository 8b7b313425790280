# The figures of a paper as ggplots. They draw numbers that the result has, and compute none.

utils::globalVariables(".data")

# The first tool is at the top.
as_rows <- function(tools, order = unique(tools)) factor(tools, rev(order))

leading <- function(x, top) utils::head(x, if (is.null(top)) 80 else top)

metric_label <- function(x) c(about(x)$label, "score")[1]

tested_tools <- function(x) {
  if (!inherits(x, "beam_compare")) refuse("This figure needs the result of beam_compare().")
  as.data.frame(x)
}

draw_critical_difference <- function(x, top = NULL) {
  tools <- tested_tools(x)
  control <- x$pairwise$details$control
  tools <- tools[tools$tool %in% c(leading(tools$tool, top), control), ]
  pairs <- as.data.frame(x$pairwise)
  alike <- pairs[!is.na(pairs$p_value) & !pairs$significant, c("tool_a", "tool_b")]
  groups <- unique(lapply(if (is.null(control)) x$groups else list(unlist(alike)), intersect, tools$tool))
  groups <- groups[lengths(groups) > 1]
  members <- data.frame(bar = rep(seq_along(groups), lengths(groups)), tool = as.character(unlist(groups)))
  members$mean_rank <- tools$mean_rank[match(members$tool, tools$tool)]
  members$row <- -0.5 * members$bar
  tools$row <- rev(seq_len(nrow(tools)))
  ggplot2::ggplot(tools, ggplot2::aes(.data$mean_rank, .data$row)) +
    ggplot2::geom_segment(ggplot2::aes(xend = .data$mean_rank), yend = -Inf, colour = "grey75", linewidth = 0.3) +
    ggplot2::geom_point() +
    ggplot2::geom_line(ggplot2::aes(group = .data$bar), members, linewidth = 1.2, colour = "#0072B2") +
    ggplot2::geom_point(data = members, size = 1) +
    ggplot2::scale_y_continuous(breaks = tools$row, labels = tools$tool, minor_breaks = NULL) +
    ggplot2::labs(
      x = sprintf("Mean rank by %s (1 is best)", metric_label(x)), y = NULL,
      alt = if (is.null(control)) {
        "Mean ranks. A bar joins tools, marked by dots, of which no two differ significantly."
      } else {
        sprintf("Mean ranks. Dots on the bar mark %s and the tools that do not differ significantly from it.", control)
      }
    )
}

draw_rank_intervals <- function(x, top = NULL) {
  tools <- leading(tested_tools(x), top)
  tools$position <- rank(tools$mean_rank, ties.method = "min")
  ggplot2::ggplot(tools, ggplot2::aes(.data$position, as_rows(.data$tool))) +
    ggplot2::geom_pointrange(ggplot2::aes(xmin = .data$position_from, xmax = .data$position_to)) +
    ggplot2::scale_x_continuous(breaks = function(ends) unique(pmax(round(pretty(ends)), 1))) +
    ggplot2::labs(
      x = "Position (1 is best)", y = NULL,
      alt = "Each tool's position by mean rank, with the positions that the test leaves open."
    )
}

with_intervals <- function(table, ...) {
  ggplot2::ggplot(table, ggplot2::aes(.data$estimate, as_rows(.data$tool))) +
    ggplot2::geom_linerange(ggplot2::aes(xmin = .data$conf.low, xmax = .data$conf.high), na.rm = TRUE) +
    ggplot2::geom_point(ggplot2::aes(...), size = 2, fill = "white", na.rm = TRUE)
}

draw_leaderboard <- function(x, top = NULL) {
  if (!inherits(x, "beam_leaderboard")) refuse("This figure needs a leaderboard.")
  with_intervals(leading(tidy(x), top)) +
    ggplot2::labs(
      x = sprintf("%s (%s is better)", x$name, if (x$higher_is_better) "higher" else "lower"), y = NULL,
      alt = sprintf("Each tool's %s, with its %g%% interval.", x$name, 100 * x$manifest$options$level)
    )
}

draw_forest <- function(x, top = NULL, control = NULL) {
  tools <- tested_tools(x)$tool
  test <- x$pairwise$details
  if (is.numeric(control) && !control %in% tools) control <- test$tool_names[control]
  control <- c(control, test$control, tools[1])[1]
  if (!control %in% if (is.null(test$control)) tools else test$control) {
    refuse(sprintf("The tools were not compared with %s.", control))
  }
  tools <- leading(setdiff(tools, control), top)
  table <- cbind(tool = tools, effects_of(x$pairwise, tools, control))
  table$significant <- factor(table$significant %in% TRUE, c(TRUE, FALSE), c("yes", "no"))
  with_intervals(table, shape = .data$significant) +
    ggplot2::geom_vline(xintercept = as.numeric(test$ratios), colour = "grey50") +
    ggplot2::scale_shape_manual(values = c(yes = 19, no = 21)) +
    (if (test$ratios) ggplot2::scale_x_log10()) +
    ggplot2::labs(
      x = sprintf(
        "%s %s that of %s (%s is better)", about(x)$value_label, if (test$ratios) "over" else "minus", control,
        if (about(x)$higher_is_better) "higher" else "lower"
      ),
      y = NULL,
      shape = "Significant",
      alt = sprintf(
        "Each tool against %s, with %s %g%% intervals. Significance is that of the test.", control,
        if (is.null(test$shares)) "pointwise" else "simultaneous", 100 - 100 * test$alpha
      )
    )
}

# One row for each tool and dataset, with the best tool first.
cells_of <- function(x, top, metric) {
  cells <- invoke("cells", list(result = x, metric = metric))
  cells$table <- cells$table[cells$table$tool %in% leading(unique(cells$table$tool), top), ]
  cells
}

draw_scores <- function(x, top = NULL, metric = NULL) {
  cells <- cells_of(x, top, metric)
  table <- cells$table
  failed <- tapply(table$failed, table$tool, sum)
  ggplot2::ggplot(table, ggplot2::aes(.data$mean, as_rows(.data$tool))) +
    ggplot2::geom_point(position = ggplot2::position_jitter(0, 0.2, seed = 1), alpha = 0.6, na.rm = TRUE) +
    ggplot2::scale_y_discrete(labels = function(x) ifelse(failed[x] > 0, sprintf("%s (%d failed)", x, failed[x]), x)) +
    ggplot2::labs(
      x = cells$label, y = NULL,
      alt = "A dot is the mean of a tool's finished runs on one dataset. The tools are ordered by mean rank."
    )
}

draw_coverage <- function(x, top = NULL, metric = NULL) {
  table <- cells_of(x, top, metric)$table
  states <- c("all finished" = "grey85", "some failed" = "#D55E00", "some missing" = "#0072B2")
  table$runs <- factor(names(states)[ifelse(table$failed > 0, 2, ifelse(table$missing > 0, 3, 1))], names(states))
  ggplot2::ggplot(table, ggplot2::aes(factor(.data$dataset, unique(.data$dataset)), as_rows(.data$tool))) +
    ggplot2::geom_tile(ggplot2::aes(fill = .data$runs), colour = "white") +
    ggplot2::scale_fill_manual(values = states) +
    ggplot2::guides(x = ggplot2::guide_axis(angle = 90, check.overlap = TRUE)) +
    ggplot2::labs(x = NULL, y = NULL, fill = "Runs", alt = "How the runs of each tool ended on each dataset.")
}

draw_funky_heatmap <- function(x, top = NULL) {
  if (!inherits(x, "beam_rank")) refuse("This figure needs a ranking.")
  rows <- match(leading(as.data.frame(x)$tool, top), x$tool_names)
  table <- expand.grid(tool = x$tool_names[rows], metric = x$metric_ids)
  table$score <- c(ifelse(is.na(x$matrix), NA, x$result$normalized)[rows, ])
  ggplot2::ggplot(table, ggplot2::aes(.data$metric, as_rows(.data$tool, x$tool_names[rows]))) +
    ggplot2::geom_tile(ggplot2::aes(fill = .data$score), colour = "white") +
    ggplot2::scale_fill_gradient(low = "#EAF3FA", high = "#0072B2", limits = 0:1, na.value = "grey60") +
    ggplot2::guides(x = ggplot2::guide_axis(angle = 45)) +
    ggplot2::labs(
      x = NULL, y = NULL, fill = "Normalized\nscore",
      alt = "The normalized score of each tool on each metric, in the order of the ranking. Grey is a gap."
    )
}

draw_specification_curve <- function(x, top = NULL) {
  if (!inherits(x, "beam_robustness")) refuse("This figure needs the result of beam_robustness().")
  ranking <- as.data.frame(x)
  tools <- leading(ranking$tool, c(top, min(max(sum(ranking$share_first > 0), 3), 8))[1])
  positions <- x$positions[, match(tools, x$tool_names), drop = FALSE]
  column <- order(do.call(order, as.data.frame(positions)))
  places <- data.frame(combination = column, part = "Position", row = as.character(positions), tool = rep(tools, each = length(column)))
  marks <- do.call(rbind, Map(function(part, row) data.frame(combination = column, part, row), names(x$labels), x$labels))
  rows <- c(sort(unique(c(positions))), unique(marks$row))
  panel <- function(part) factor(part, c("Position", names(x$labels)))
  ggplot2::ggplot(places[!is.na(places$row), ], ggplot2::aes(.data$combination, as_rows(.data$row, rows))) +
    ggplot2::geom_point(ggplot2::aes(colour = factor(.data$tool, tools), shape = factor(.data$tool, tools))) +
    (if (!is.null(marks)) ggplot2::geom_tile(data = marks, width = 0.8, height = 0.6)) +
    ggplot2::scale_shape_manual(values = rep_len(c(16, 15, 18, 17, 3, 4, 8, 1), length(tools))) +
    ggplot2::facet_grid(ggplot2::vars(panel(.data$part)), scales = "free_y", space = "free_y",
                        labeller = function(x) lapply(x, function(y) ifelse(y == "Position", "Position", ""))) +
    ggplot2::labs(
      x = "Combination", y = NULL, colour = NULL, shape = NULL,
      alt = "The positions of the leading tools in each combination, above the choices that were made."
    )
}

ggplots <- list(
  critical_difference = draw_critical_difference, rank_intervals = draw_rank_intervals,
  leaderboard = draw_leaderboard, forest = draw_forest, scores = draw_scores,
  funky_heatmap = draw_funky_heatmap, coverage = draw_coverage,
  specification_curve = draw_specification_curve
)

autoplot.beam_result <- function(object, which = NULL, ...) {
  if (inherits(object, "beam_by_group")) {
    refuse(sprintf('autoplot() draws one group, as in autoplot(x[["%s"]]). plot() draws all groups.', names(object)[1]))
  }
  if (inherits(object, "beam_test")) refuse("autoplot() draws analyses. plot() draws a single test.")
  own <- intersect(c(if (inherits(object, "beam_rank")) "funky_heatmap", beam_figures(object)), names(ggplots))
  which <- if (is.null(which)) own[1] else if (is.numeric(which)) beam_figures(object)[which] else which
  if (!isTRUE(which %in% names(ggplots))) {
    refuse(sprintf("autoplot() draws %s. plot() draws the other figures.", toString(names(ggplots))))
  }
  for (name in setdiff(...names(), c("", names(formals(ggplots[[which]]))))) {
    refuse(sprintf("The figure %s has no option `%s`.", which, name))
  }
  ggplots[[which]](object, ...)
}
