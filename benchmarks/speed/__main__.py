"""Measure beam beside its peers, check that the answers agree, and write docs/performance.md."""

import argparse
import sys

from benchmarks.speed import measure, page
from benchmarks.speed.files import READINGS
from benchmarks.speed.rows import ROWS


def main() -> None:
    known = [*ROWS, *READINGS]
    parser = argparse.ArgumentParser(prog="python -m benchmarks.speed", description=__doc__)
    parser.add_argument(
        "rows", nargs="*", help=f"print only these, and leave the page alone: {', '.join(known)}"
    )
    chosen = parser.parse_args().rows
    if unknown := [name for name in chosen if name not in known]:
        parser.error(f"there is no row {unknown[0]!r}; the rows are {', '.join(known)}")

    comparisons, growth, readings = {}, {}, []
    for name in chosen or known:
        print(name, file=sys.stderr)
        if name in READINGS:
            readings.append(measure.in_process(2, READINGS[name]))
            continue
        comparisons[name] = measure.compare(name)
        if ROWS[name].steps:
            growth[name] = measure.grow(name)

    tables = {
        "speed": page.speed_table(comparisons),
        "peers": page.peer_table(comparisons),
        "growth": page.growth_table(growth),
        "files": page.file_table(readings),
    }
    print("\n\n".join(table for table in tables.values() if table))
    if not chosen:
        page.write(tables)


if __name__ == "__main__":
    main()
