#!/usr/bin/env bash
# Builds and checks the R package, and then uses the built tarball outside the checkout.
#   bash r-package/tools/check.sh PREFIX [FOLDER]
# PREFIX is an environment that has R and a Python with beam's dependencies, such as .r-env.
# The tarball, the log of the check and the knitted vignette are kept in FOLDER, if it is given.
set -euo pipefail

prefix=$(cd "${1:?Give the prefix of the R environment, such as .r-env.}" && pwd)
package=$(cd "$(dirname "$0")/.." && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
if [ $# -gt 1 ]; then
  mkdir -p "$2"
  kept=$(cd "$2" && pwd)
  trap 'cp -r "$work"/. "$kept"; rm -rf "$work"' EXIT
fi

unset R_HOME
export PATH="$prefix/bin:$PATH" RETICULATE_PYTHON="$prefix/bin/python" LC_ALL=C.UTF-8
export PYTHONPATH="$(dirname "$package")/src" OPENBLAS_NUM_THREADS=1
cd "$work"

# The check needs no network if the only repository is an empty one on disk.
mkdir -p repository/src/contrib library
touch repository/src/contrib/PACKAGES
echo "options(repos = c(CRAN = 'file://$work/repository'))" > profile.R
export R_PROFILE_USER="$work/profile.R" _R_CHECK_SYSTEM_CLOCK_=false _R_CHECK_TESTS_NLINES_=0

# Building knits the vignette, so the check need not do that again.
R CMD build "$package"
R CMD check --no-manual --no-vignettes beamstats_*.tar.gz
counts=$(grep -m 1 '^\[ FAIL' beamstats.Rcheck/tests/testthat.Rout)
echo "$counts"
[[ $counts == *"SKIP 0 "* ]] || { echo "Tests were skipped, so an R package is absent." >&2; exit 1; }
if grep -E '^Status:.*(WARNING|ERROR)' beamstats.Rcheck/00check.log; then exit 1; fi

R CMD INSTALL --library=library beamstats_*.tar.gz
R_LIBS="$work/library" Rscript - <<'R'
library(beamstats)
weights <- c(peak_memory = 1, runtime = 1, nmi = 3, ari = 3)
ranking <- suppressWarnings(beam_rank(read.csv(beam_example()), weights, across_datasets = "rank"))
page <- readLines(system.file("doc", "beamstats.html", package = "beamstats"))
stopifnot(
  ranking$top_tool == "gaussian_mixture",
  sum(grepl("<img .*data:image/png", page)) == 2,
  any(grepl("Runs: of the", page)),
  any(grepl("<table", page)),
  any(grepl("All computations used", gsub("\n", " ", paste(page, collapse = " "))))
)
cat("The installed package ranks", ranking$top_tool, "first, and its vignette is whole.\n")
R
