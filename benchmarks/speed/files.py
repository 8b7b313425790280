"""The command line and the reader, against pandas reading the same file."""

import json
import os
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.testing import assert_allclose
from numpy.typing import NDArray

import beam
from benchmarks.speed.measure import best_time
from benchmarks.speed.peers import Call

MOST_TIMES_PANDAS = 2


class Reading(NamedTuple):
    title: str
    peer: str
    seconds: float
    peer_seconds: float


def _replicated(tools: int, datasets: int, replicates: int, gaps: float) -> pd.DataFrame:
    """Accuracies in a long table, from which a share of the tool-dataset cells is absent."""
    rng = np.random.default_rng(0)
    tool, dataset = np.nonzero(rng.random((tools, datasets)) >= gaps)
    level = 0.5 + 0.1 * tool / tools + 0.3 * rng.random(len(tool))
    cases = rng.integers(50, 2000, datasets)[dataset].repeat(replicates)
    return pd.DataFrame(
        {
            "tool": _labels("tool", tool.repeat(replicates)),
            "dataset": _labels("dataset", dataset.repeat(replicates)),
            "replicate": np.tile(np.arange(replicates), len(tool)),
            "accuracy": rng.binomial(cases, level.repeat(replicates)) / cases,
        }
    )


def _labels(noun: str, codes: NDArray[np.intp]) -> "pd.Categorical[str]":
    names = pd.Index([f"{noun}_{i}" for i in range(codes.max() + 1)])
    return pd.Categorical.from_codes(codes, names)


def _means(table: pd.DataFrame) -> pd.DataFrame:
    return table.pivot_table("accuracy", "tool", "dataset", observed=True)


def _in_turns(ours: Call, theirs: Call, turns: int) -> tuple[float, float]:
    times = [(best_time(ours, 0), best_time(theirs, 0)) for _ in range(turns)]
    return min(time for time, _ in times), min(time for _, time in times)


def _python(cache: str, *arguments: str) -> bytes:
    """Run Python with its bytecode cached, as that of an installed package is."""
    environment = {**os.environ, "PYTHONDONTWRITEBYTECODE": "", "PYTHONPYCACHEPREFIX": cache}
    command = [sys.executable, *arguments]
    return subprocess.run(command, check=True, capture_output=True, env=environment).stdout


def command_line() -> Reading:
    """Whole processes, on a table with the shape and share of gaps of the UCR bake-off's."""
    table = _replicated(40, 142, 30, gaps=0.17)
    with tempfile.TemporaryDirectory() as folder:
        path = str(Path(folder, "scores.csv.gz"))
        table.to_csv(path, index=False)
        command = ("-m", "beam", "compare", path, "--on-missing", "available")
        script = ("-c", "import sys, pandas; pandas.read_csv(sys.argv[1])", path)
        python = partial(_python, folder)
        times = _in_turns(lambda: python(*command), lambda: python(*script), 4)
        found = json.loads(python(*command, "--format", "json"))["omnibus"]["statistic"]
    # beam rounds the means of replicates to 12 digits, so that equal ones tie.
    assert_allclose(found, beam.stats.skillings_mack(_means(table).round(12)).statistic, 1e-9)
    title = "`beam compare FILE --on-missing available`, 40 × 142 × 30 replicates, 17% gaps, gzip"
    return Reading(title, "a script that only reads the file", *times)


def reader() -> Reading:
    table = _replicated(100, 1000, 50, gaps=0)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "scores.csv")
        table.to_csv(path, index=False)
        times = _in_turns(lambda: beam.load_scores(path), lambda: pd.read_csv(path), 2)
        scores = beam.load_scores(path)
    expected = _means(table).loc[list(scores.tool_names), list(scores.dataset_names)]
    assert_allclose(scores.values[:, :, 0], expected, 1e-11)
    return Reading(f"`beam.load_scores`, {len(table):,} rows", "`pandas.read_csv`", *times)


READINGS = {"command-line": command_line, "reader": reader}
