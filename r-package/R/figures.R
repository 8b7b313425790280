# Drawing and saving figures. One that autoplot() lacks is an image that matplotlib has drawn.

figure_arguments <- function(x, which, ...) {
  options <- list(...)
  if (sum(nzchar(names(options))) < length(options)) refuse("The options of a figure need names.")
  c(list(result = check_result(x), which = which), options)
}

plot.beam_result <- function(x, which = 1, ...) {
  name <- if (is.numeric(which)) beam_figures(x)[which] else which
  # In Python, these figures take other kinds of results too.
  needs <- c(critical_difference = "beam_compare", rank_intervals = "beam_compare",
             forest = "beam_compare", funky_heatmap = "beam_rank")
  able <- !isTRUE(name %in% names(needs)) || inherits(x, needs[[name]])
  if (able && isTRUE(name %in% names(ggplots)) && all(...names() %in% c("top", "metric", "control")) &&
      ...length() == length(...names()) && requireNamespace("ggplot2", quietly = TRUE)) {
    figure <- autoplot.beam_result(x, name, ...)
    print(figure)
    return(invisible(figure$labels$alt))
  }
  figure <- invoke("figure_image", figure_arguments(x, which, ...))
  before <- graphics::par(mar = rep(0, 4))
  on.exit(graphics::par(before))
  graphics::plot.new()
  width <- figure$inches[1]
  height <- figure$inches[2]
  graphics::plot.window(c(0, width), c(0, height), xaxs = "i", yaxs = "i", asp = 1)
  graphics::rasterImage(png::readPNG(figure$png, native = TRUE), 0, 0, width, height)
  invisible(figure$caption)
}

beam_figures <- function(x) as.character(about(check_result(x))$figures)

beam_save_figure <- function(x, path, which = 1, ...) {
  exact_names()
  invisible(invoke("figure_file", c(figure_arguments(x, which, ...), list(path = path))))
}
