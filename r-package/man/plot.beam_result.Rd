\name{plot.beam_result}
\alias{autoplot.beam_result}
\alias{plot.beam_result}
\alias{beam_figures}
\alias{beam_save_figure}
\title{Figures of a result}
\description{
\code{ggplot2::autoplot} returns a ggplot, which can be themed and saved like any other. It draws
\code{"critical_difference"}, \code{"rank_intervals"} and \code{"forest"} of a comparison,
\code{"leaderboard"}, \code{"funky_heatmap"} of a ranking, \code{"specification_curve"}, and
\code{"scores"} and \code{"coverage"} of any result.

\code{plot} prints that ggplot if ggplot2 is installed. It draws any other figure as an image of 300
dots per inch. \code{beam_save_figure} writes beam's own drawing of any figure, also as vector
graphics.
}
\usage{
\method{autoplot}{beam_result}(object, which = NULL, ...)
\method{plot}{beam_result}(x, which = 1, ...)
beam_figures(x)
beam_save_figure(x, path, which = 1, ...)
}
\arguments{
\item{x, object}{A result.}
\item{which}{The name of a figure, or its position among those that \code{beam_figures} gives.}
\item{path}{The file to write. Its suffix is \file{.pdf}, \file{.svg} or \file{.png}.}
\item{...}{Options of the figure. \code{top} is the number of leading tools to show, by default at
most 80. The forest plot takes a \code{control}, and scores and coverage a \code{metric}. beam's own
drawings also take \code{title} (\code{FALSE}, or other text) and \code{width} (1 or 2 columns of a
journal, or a larger number of inches).}
}
\value{
\code{autoplot} returns a ggplot, whose label \code{alt} describes it. \code{plot} and
\code{beam_save_figure} return the figure's caption, invisibly. \code{beam_figures} returns the names
of the figures that the result has.
}
\examples{
result <- beam_compare(beam_example(), "ari")
beam_figures(result)
if (requireNamespace("ggplot2")) ggplot2::autoplot(result, "forest") + ggplot2::theme_minimal()
beam_save_figure(result, tempfile(fileext = ".pdf"), "pairwise", title = FALSE)
}
