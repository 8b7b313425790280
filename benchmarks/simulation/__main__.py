"""Run the simulations, and print their designs and figures as Markdown."""

import argparse
import importlib
import warnings
from pathlib import Path

import beam
from benchmarks.simulation._tools import Study

NAMES = sorted(path.stem for path in Path(__file__).parent.glob("[a-z]*.py"))


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks.simulation", description=__doc__)
    parser.add_argument("names", nargs="*", help=f"any of {', '.join(NAMES)}; by default all")
    parser.add_argument("--data", type=Path, help="the folder of real benchmark tables")
    parser.add_argument("--runs", type=int, help="the number of tables for each figure")
    arguments = parser.parse_args()
    if unknown := set(arguments.names) - set(NAMES):
        parser.error(f"there is no simulation {', '.join(sorted(unknown))}")
    warnings.simplefilter("ignore", beam.BeamWarning)
    study = Study(arguments.data, arguments.runs)
    for name in arguments.names or NAMES:
        module = importlib.import_module(f"benchmarks.simulation.{name}")
        print(f"# {module.TITLE}\n\n{module.section(study).strip()}\n", flush=True)


if __name__ == "__main__":
    main()
