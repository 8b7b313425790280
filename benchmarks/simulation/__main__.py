"""Run the simulations, and write their pages and the index docs/simulation.md."""

import argparse
import importlib
import warnings
from pathlib import Path

import beam
from benchmarks.simulation._tools import Study, markdown

DOCS = Path(__file__).parents[2] / "docs"
NAMES = sorted(path.stem for path in Path(__file__).parent.glob("[a-z]*.py"))
INDEX = """\
# Simulation

These pages measure how often beam's methods are wrong. Every simulation is seeded. A figure in
**bold** misses its target.

{pages}

`python -m benchmarks.simulation --data FOLDER` rewrites all the pages; with the name of a module,
it rewrites only that page. The folder holds `ucr_bakeoff.csv.gz`, the accuracies of the time-series
classifiers of Middlehurst, Schäfer and Bagnall (doi:10.1007/s10618-024-01022-1), with the columns
`tool`, `dataset` and `accuracy` and one row per replicate. It also holds TALENT's table of
regression results, as `as_saved/talent_regression.md`.
"""


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks.simulation", description=__doc__)
    parser.add_argument("names", nargs="*", help=f"any of {', '.join(NAMES)}; by default all")
    parser.add_argument("--data", type=Path, help="the folder of real benchmark tables")
    parser.add_argument("--runs", type=int, help="the number of tables for each figure")
    parser.add_argument("--out", type=Path, default=DOCS, help="the folder of the manual")
    parser.add_argument("--index", action="store_true", help="write only the index")
    arguments = parser.parse_args()
    if unknown := set(arguments.names) - set(NAMES):
        parser.error(f"there is no simulation {', '.join(sorted(unknown))}")
    warnings.simplefilter("ignore", beam.BeamWarning)
    study, rows = Study(arguments.data, arguments.runs), []
    (arguments.out / "simulation").mkdir(parents=True, exist_ok=True)
    for name in arguments.names or NAMES:
        module = importlib.import_module(f"benchmarks.simulation.{name}")
        rows.append([f"[{module.TITLE}](simulation/{name}.md)", f"`{name}`"])
        if not arguments.index:
            origin = f"`python -m benchmarks.simulation {name}` writes this page"
            head = f"# {module.TITLE}\n\n{origin}; see [Simulation](../simulation.md).\n\n"
            text = head + module.section(study).strip() + "\n"
            (arguments.out / "simulation" / f"{name}.md").write_text(text, encoding="utf-8")
    if not arguments.names:
        index = INDEX.format(pages=markdown(["Page", "Module"], rows))
        (arguments.out / "simulation.md").write_text(index, encoding="utf-8")


if __name__ == "__main__":
    main()
