\name{beam_paper}
\alias{beam_paper}
\title{Write the methods and the results of a paper}
\description{
Chooses the analyses that suit a table, and writes a short main text as LaTeX and as Markdown, with
its tables, figures, references, supplement and report. The folder's \file{beam.yaml} holds the
analyses, and \code{\link{beam_run}} repeats them after you have edited it.
}
\usage{
beam_paper(scores, out = "paper", ..., data = NULL)
}
\arguments{
\item{scores}{The path of a file, a data frame, the result of \code{\link{beam_load_scores}}, or a
formula such as \code{score ~ tool | dataset}. A table that is not a file is copied into the folder,
with all its columns, as \file{scores.json}.}
\item{out}{The folder. beam replaces no file in it that you wrote or changed.}
\item{...}{\code{primary} names the metrics to test, the main one first. \code{missing} is
\code{"available"}, \code{"complete"} or \code{"worst"} if the table has gaps. \code{control} is the
tool to set against the others, and \code{weights} adds one ranking over the metrics.
\code{tool_noun} and \code{dataset_noun} replace these words. The options of
\code{\link{beam_load_scores}}, and \code{on_failure}, \code{scale} and \code{dataset_weights} of
\code{\link{beam_compare}}, are taken too.}
\item{data}{A data frame that holds the variables of the formula.}
}
\value{A named list of the results, invisibly.}
\examples{
\donttest{
results <- beam_paper(beam_example(), tempfile(), primary = "ari")
names(results)
}
}
