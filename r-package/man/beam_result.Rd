\name{beam_result}
\alias{beam_result}
\alias{print.beam_result}
\alias{summary.beam_result}
\alias{as.data.frame.beam_result}
\alias{tidy.beam_result}
\alias{glance.beam_result}
\alias{confint.beam_result}
\alias{beam_notes}
\alias{beam_runs}
\title{Results and their methods}
\description{
A result is a read-only list of ordinary R values, so it survives \code{saveRDS} and knitr's
cache. A test is an \code{htest} or a \code{pairwise.htest}, and has the same methods. A part of
a result that is a test or an analysis in its own right has them too. With the option \code{by},
the result is a list with one result per group.
}
\usage{
\method{print}{beam_result}(x, ...)
\method{summary}{beam_result}(object, ...)
\method{as.data.frame}{beam_result}(x, row.names = NULL, optional = FALSE, ...)
\method{tidy}{beam_result}(x, pairs = FALSE, conf.level = NULL, ...)
\method{confint}{beam_result}(object, parm, level = NULL,
        pairs = inherits(object, "beam_compare"), ...)
\method{glance}{beam_result}(x, ...)
beam_notes(x)
beam_runs(x)
}
\arguments{
\item{x, object}{A result.}
\item{pairs}{Whether to give the pairs of tools, in place of the tools. Their intervals hold for one
pair at a time, whereas their p-values are adjusted. Only those of shares hold for all pairs at once.}
\item{parm}{The names or the numbers of the intervals to give; by default all.}
\item{level, conf.level}{If given, it must be the level at which the analysis was run.}
\item{row.names}{Row names for the data frame.}
\item{optional, ...}{Not used.}
}
\details{
The attribute \code{"beam"} holds the printout and the main table, so that all of these functions
but \code{beam_runs} work without Python. It also holds the JSON of the result, including the
scores that were analysed. Figures, methods text and reports are made from that JSON, and no
statistic is computed again. A function that is not an analysis, such as
\code{\link{beam_friedman}}, keeps its data and options instead, and is repeated for them.
}
\value{
\code{print} shows the answer and the tables, and \code{summary} gives the same text without the
tables. In R Markdown and Quarto, a result becomes text and tables of the document.

\code{as.data.frame} gives the main table, with the column names that it has in Python and in CSV
files. \code{tidy} gives it as a tibble, with broom's names \code{estimate}, \code{conf.low},
\code{conf.high}, \code{p.value} and \code{std.error}. With \code{by}, it stacks the tables of the
groups. A test is tidied by broom, as R's own tests are, and a test of pairs gains its estimates.
\code{confint} gives the intervals as a matrix.

\code{glance} gives one row with the single numbers and words of the result, or one row per group.

\code{beam_notes} gives a data frame with the \code{code}, the \code{message} and the
\code{methods} sentence of each warning.

\code{beam_runs} gives a data frame with one row per run and metric, including how the run ended.
}
\seealso{\code{\link{plot.beam_result}}, \code{\link{beam_methods_text}}, \code{\link{beam_report}}}
\examples{
result <- beam_compare(beam_example(), "ari")
summary(result)
glance(result)
head(as.data.frame(result$pairwise))
}
