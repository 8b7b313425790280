"""Run every command with its report, at the usual size and at ten times each dimension.

Each run has 4 GB of address space and a terminal for its standard error. It must never be silent
for long, and never make Ctrl-C wait for long. Lasting runs then get a real Ctrl-C. A run must
finish. A full run writes docs/large-tables.md. --size also offers tables at beam's limits, which
may be refused.
"""

import argparse
import os
import re
import sys
import tempfile
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from string import Template
from typing import NamedTuple

import numpy as np
import pandas as pd

from beam._core import limits
from benchmarks.speed import machine, page, processes, tables

USUAL = {"tools": 40, "datasets": 112, "replicates": 10, "metrics": 3}
TENFOLD = {axis: USUAL | {axis: 10 * n} for axis, n in USUAL.items()}
_SMALL = {"tools": 10, "datasets": 6, "replicates": 1, "metrics": 2}
EDGES = {
    "most-pairs": _SMALL | {"tools": limits.PAIRED_TOOLS},
    "most-tools": _SMALL | {"tools": limits.TOOLS},
    "many-datasets": _SMALL | {"datasets": 100_000},
    "most-metrics": _SMALL | {"metrics": limits.METRICS},
}
SIZES = {"usual": USUAL, **TENFOLD, **EDGES}
MOST_SECONDS, MOST_SILENT, MOST_DEAF, WORTH_STOPPING = 900, 4, 2, 8
_ONE = "--metric m0"
_AVAILABLE = f"{_ONE} --on-missing available"
COMMANDS = {
    "rank": "rank",
    "rank-intervals": "rank --intervals",
    "compare": f"compare {_AVAILABLE}",
    "compare-intervals": f"compare {_AVAILABLE} --intervals",
    "gaps": "gaps",
    "difficulty": "difficulty",
    "leaderboard": f"leaderboard {_AVAILABLE} --on-failure 0",
    "elo": f"leaderboard {_AVAILABLE} --summary elo",
    "iqm": f"leaderboard {_AVAILABLE} --summary iqm --over runs --on-failure 0",
    "bayes": f"bayes {_ONE} --rope 0.01",
    "power": f"power {_ONE} --on-failure 0",
    "robustness": f"robustness {_ONE}",
    "robustness-metrics": "robustness",
    "results": f"results {_ONE}",
    "plan": f"plan {_ONE}",
    "heterogeneity": f"heterogeneity {_ONE}",
    "agreement": "agreement",
    "paper": f"paper {_AVAILABLE}",
    "inspect": "inspect",
}
# `plan` takes at most 200 tools, so it is run on that many.
MOST_TOOLS = {"plan": 200}
# At the limits, the default numbers of draws would take up to hours.
FEWER_DRAWS = {
    "rank-intervals": "--n-resamples 20",
    "elo": "--n-resamples 20",
    "bayes": "--n-samples 100",
    "plan": "--n-samples 100",
}
# `paper` has no such flag, so this run is stopped after these seconds.
CUT_SHORT = {("most-pairs", "paper"): 60}


def write_table(path: Path, tools: int, datasets: int, replicates: int, metrics: int) -> None:
    """Runs with 10% of the cells absent, 1% of the other runs absent, and 1% crashed."""
    rng = np.random.default_rng(2)
    values = tables.runs(tools, datasets, replicates)
    values[rng.random((tools, datasets)) < 0.1] = np.nan
    values[rng.random(values.shape) < 0.01] = np.nan
    table = tables.long_form(values, "m0")
    others = 0.7 * table[["m0"]].to_numpy() + 0.3 * rng.random((metrics - 1, len(table))).T
    table = table.join(pd.DataFrame(others.round(6), columns=[f"m{j}" for j in range(1, metrics)]))
    table["status"] = np.where(rng.random(len(table)) < 0.01, "crash", "ok")
    table.to_csv(path, index=False)


class Terminal:
    """What a process wrote to its standard error, and the longest that it wrote nothing."""

    def __init__(self) -> None:
        self.text, self.silence = b"", 0.0

    def _listen(self, screen: int) -> None:
        last = time.monotonic()
        with suppress(OSError):  # The other end has been closed.
            while piece := os.read(screen, 2**16):
                self.text += piece
                self.silence, last = max(self.silence, time.monotonic() - last), time.monotonic()
        self.silence = max(self.silence, time.monotonic() - last)

    @contextmanager
    def open(self) -> Iterator[int]:
        screen, end = os.openpty()
        listener = threading.Thread(target=self._listen, args=[screen])
        listener.start()
        try:
            yield end
        finally:
            os.close(end)
            listener.join()
            os.close(screen)


def _arguments(name: str, table: Path, size: str, out: Path) -> list[object]:
    fewer = FEWER_DRAWS.get(name, "") if size in EDGES else ""
    command, *flags = f"{COMMANDS[name]} {fewer}".split()
    directions = [word for j in range(SIZES[size]["metrics"]) for word in ("--higher", f"m{j}")]
    files = {"paper": ["--out", out / "paper"], "inspect": []}.get(
        command, ["--report", out / "report.html", "--out", out / "result.json"]
    )
    return ["-m", "beam", command, table, *flags, *directions, *files]


def _stopping_faults(name: str, table: Path, size: str, after: float) -> list[str]:
    terminal = Terminal()
    with tempfile.TemporaryDirectory() as out, terminal.open() as errors:
        arguments = _arguments(name, table, size, Path(out))
        outcome = processes.run(arguments, table.with_name("output"), after, errors)
        left = [path for path in Path(out).rglob("*") if path.is_file()]
    faults = {
        f"ran on for {outcome.seconds - after:.1f} s after Ctrl-C": (
            outcome.seconds > after + MOST_DEAF
        ),
        "traceback after Ctrl-C": b"Traceback" in terminal.text,
        "files left after Ctrl-C": outcome.status and left,
    }
    return [text for text, found in faults.items() if found]


class Checked(NamedTuple):
    figures: str
    profile: str
    faults: list[str]


def check(name: str, table: Path, size: str, seconds: float) -> Checked:
    terminal, limit = Terminal(), min(seconds, CUT_SHORT.get((size, name), seconds))
    with tempfile.TemporaryDirectory() as out, terminal.open() as errors:
        arguments = _arguments(name, table, size, Path(out))
        outcome, profile = processes.profile(arguments, table.with_name("output"), limit, errors)
    deaf, where = profile["longest"]
    # On a busy machine, only the time in which the process ran counts.
    silence = terminal.silence * min(1, outcome.cpu_seconds / outcome.seconds)
    text = terminal.text.decode(errors="replace")
    refused = size in EDGES and re.search(r"(?s)Error: .*limit of", text)
    said = " ".join(text.splitlines()[-2:])
    found = {
        f"not done in {limit:g} s": outcome.stopped and (size, name) not in CUT_SHORT,
        f"ran on for {outcome.seconds - limit:.1f} s after Ctrl-C": (
            outcome.seconds > limit + MOST_DEAF
        ),
        f"failed: {said[-300:]}": outcome.status and not (outcome.stopped or refused),
        "traceback": "Traceback" in text,
        f"silent for {silence:.1f} s": silence > MOST_SILENT,
        f"Ctrl-C would wait {deaf:.1f} s in {where}": deaf > MOST_DEAF,
    }
    faults = [text for text, wrong in found.items() if wrong]
    if refused:
        return Checked("refused", "", faults)
    if outcome.cpu_seconds >= WORTH_STOPPING and not outcome.status:
        faults += _stopping_faults(name, table, size, min(outcome.seconds / 3, 10))
    took = f"over {limit:g}" if outcome.stopped else f"{outcome.cpu_seconds:.0f}"
    return Checked(f"{took} / {outcome.peak_bytes / 1e9:.1f}", profile["text"], faults)


def _markdown(results: dict[tuple[str, str], Checked], sizes: Sequence[str]) -> str:
    def cell(size: str, name: str) -> str:
        found = results.get((size, name))
        return "" if found is None else f"**{found.faults[0]}**" if found.faults else found.figures

    titles = (" × ".join(f"{n:,}" for n in SIZES[size].values()) + ">" for size in sizes)
    rows = (
        [f"`{words if name == 'robustness' else re.sub(f' {_AVAILABLE}| {_ONE}', '', words)}`"]
        + [cell(size, name) for size in sizes]
        for name, words in COMMANDS.items()
    )
    return page.markdown("|".join(["Command", *titles]), rows)


def write_page(results: dict[tuple[str, str], Checked]) -> None:
    text = Template(Path(__file__).with_suffix(".md").read_text(encoding="utf-8")).substitute(
        tenfold=_markdown(results, ["usual", *TENFOLD]),
        hardware=machine.hardware(),
    )
    page.PAGE.with_name("large-tables.md").write_text(text, encoding="utf-8")


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.limits", description=__doc__)
    parser.add_argument("commands", nargs="*", help=f"only these of {', '.join(COMMANDS)}")
    parser.add_argument("--size", action="append", choices=SIZES, help="only this one")
    parser.add_argument("--seconds", type=float, default=MOST_SECONDS, help="a run's limit")
    options, results = parser.parse_args(), {}
    if unknown := set(options.commands) - set(COMMANDS):
        parser.error(f"there is no command {min(unknown)!r}")
    os.environ["TERM"] = "xterm"
    with tempfile.TemporaryDirectory() as folder:
        write_table(first := Path(folder, "first.csv"), **USUAL)
        check("rank", first, "usual", MOST_SECONDS)  # It caches the bytecode.
        for larger in options.size or ["usual", *TENFOLD]:
            size = SIZES[larger]
            print(" × ".join(f"{n:,} {axis}" for axis, n in size.items()) + ", s / GB", flush=True)
            for name in options.commands or COMMANDS:
                if name == "iqm" and size["replicates"] == 1:
                    continue  # It resamples the replicates.
                own = size | {"tools": min(size["tools"], MOST_TOOLS.get(name, size["tools"]))}
                if not (table := Path(folder, f"{larger}-{own['tools']}.csv")).exists():
                    write_table(table, **own)
                found = results[larger, name] = check(name, table, larger, options.seconds)
                line = f"  {name:19}{found.figures:15}{found.profile}"
                print("\n    FAULT: ".join([line, *found.faults]), flush=True)
    if not (options.commands or options.size):
        write_page(results)
    sys.exit(any(found.faults for found in results.values()))


if __name__ == "__main__":
    main()
