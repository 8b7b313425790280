check_proposed_runs <- function(x, beam) {
  check("proposed cells that are gaps", nrow(beam$cells), sum(is.na(x)[beam$cells]), 0)
  skip("the priorities of the next runs, which rest on random draws.")
}
