# With failed or missing runs, Kendall's W rests on the outcomes of the pairs.
outcome_ranks <- function(data, beam) {
  ranks <- Map(function(j, kept) {
    x <- kept_table(data$metrics[[j]], kept)
    # The offset by dataset keeps a table of ties from being dropped as constant.
    ifelse(is.na(data$metrics[[j]]$values), NA, rank(unclass(x)) + col(x) * length(x))
  }, beam$rated, beam$kept)
  array(as.numeric(unlist(ranks)), c(dim(data$values)[1:2], length(ranks)))
}

check_difficulty <- function(data, beam) {
  tensor <- data$values[, , beam$pooled, drop = FALSE]
  if (beam$from_outcomes) {
    check_discrimination(tensor, beam$discrimination, outcome_ranks(data, beam), TRUE)
  } else {
    check_discrimination(tensor, beam$discrimination)
  }
  if (!is.null(beam$concordance)) check_concordance(tensor, beam$concordance)
}
