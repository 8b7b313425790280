"""Measure beam beside its peers, and write docs/performance.md."""

import argparse
import os
import sys
import time

from benchmarks.speed import machine, measure, page
from benchmarks.speed.peers import ROOT, Interpreters
from benchmarks.speed.rows import ROWS


def _options(known: list[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.speed", description=__doc__)
    parser.add_argument(
        "rows", nargs="*", help=f"print only these, and leave the page alone: {', '.join(known)}"
    )
    parser.add_argument(
        "--threads", type=int, default=1, help="for beam and for BLAS; each needs an idle core"
    )
    parser.add_argument(
        "--older-pandas",
        default=str(ROOT / ".venv-peers/bin/python"),
        help="a Python with rliable and bencheval, which need pandas below 3",
    )
    parser.add_argument(
        "--rscript", default=str(ROOT / ".r-env/bin/Rscript"), help="an Rscript with PMCMRplus"
    )
    options = parser.parse_args()
    if unknown := [name for name in options.rows if name not in known]:
        parser.error(f"there is no row {unknown[0]!r}; the rows are {', '.join(known)}")

    return options


def main() -> None:
    known = list(ROWS)
    options, start = _options(known), time.monotonic()
    os.environ["OMP_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = str(options.threads)
    interpreters = Interpreters(options.older_pandas, options.rscript)
    versions = "" if options.rows else machine.versions(interpreters)  # It fails if one is absent.

    found = {}
    for name in options.rows or known:
        print(f"{time.monotonic() - start:4.0f} s  {name}", file=sys.stderr)
        found[name] = measure.in_process(measure.compare, name, interpreters)

    print(table := page.table(found))
    if not options.rows:
        hardware = f"{machine.hardware()}, `--threads {options.threads}`"
        page.write(table=table, hardware=hardware, versions=versions)


if __name__ == "__main__":
    main()
