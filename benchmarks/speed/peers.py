"""What a peer is, and how one runs in another interpreter.

A peer takes the array and returns the call to time, so imports and conversions are not timed.
"""

import json
import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from benchmarks.speed.tables import Table

Call: TypeAlias = Callable[[], Any]
ROOT = Path(__file__).parents[2]

PERMUTATIONS = 100_000
FLIPS = 9999
WEIGHT_DRAWS = 10_000
POSTERIOR_DRAWS = 50_000
ELO_RESAMPLES = 200
IQM_RESAMPLES = 5000
ROPE = 0.1
INDIFFERENCE, PREFERENCE = 0.1, 0.5


class Peer(NamedTuple):
    """One way to get the same numbers.

    Attributes
    ----------
    prepare : callable or str
        The function from the array to the call, or for R an expression in the matrix `x`.
    runs_in : {"here", "older pandas", "R"}
        The interpreter that it needs.
    """

    name: str
    prepare: Callable[[Table], Call] | str
    runs_in: str = "here"


class Interpreters(NamedTuple):
    older_pandas: str
    rscript: str


def timed(call: Call) -> tuple[float, Any]:
    start = time.perf_counter()
    answer = call()
    return time.perf_counter() - start, answer


# Both kinds of server read the array, and then answer each line with the seconds and the result.
_R_SERVER = """input <- file("stdin", "r")
x <- do.call(rbind, lapply(seq_len(as.integer(readLines(input, 1))), function(i)
  scan(text = readLines(input, 1), sep = ",", na.strings = "nan", quiet = TRUE)))
while (length(readLines(input, 1))) {{
  start <- Sys.time(); answer <- {}; seconds <- as.numeric(Sys.time() - start, units = "secs")
  cat("[", seconds, ", [", toString(sprintf("%.17g", answer)), "]]\\n"); flush(stdout())
}}"""


def serve(prepare: Callable[[Table], Call]) -> None:
    call = prepare(np.array(json.loads(sys.stdin.readline())))
    for _ in sys.stdin:
        seconds, answer = timed(call)
        print(json.dumps([seconds, np.asarray(answer).tolist()]), flush=True)


def _server(peer: Peer, x: Table, interpreters: Interpreters) -> tuple[Sequence[str], str]:
    if isinstance(peer.prepare, str):
        rows = "\n".join(",".join(map(repr, row)) for row in x.tolist())
        return [interpreters.rscript, "-e", _R_SERVER.format(peer.prepare)], f"{len(x)}\n{rows}"
    code = (
        "from benchmarks.speed import packages, peers; "
        f"peers.serve(packages.{peer.prepare.__name__})"
    )
    return [interpreters.older_pandas, "-c", code], json.dumps(x.tolist())


@contextmanager
def started(peer: Peer, x: Table, interpreters: Interpreters) -> Iterator[Call]:
    """Yield a function that runs the peer once, and returns the seconds and the answer."""
    if peer.runs_in == "here":
        assert callable(peer.prepare)
        call = peer.prepare(x)
        yield lambda: timed(call)
        return
    command, table = _server(peer, x, interpreters)
    pipes: dict[str, Any] = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    alone = {**os.environ, "OPENBLAS_NUM_THREADS": "1"}  # Threads only slow their small matrices.
    with subprocess.Popen(command, text=True, cwd=ROOT, env=alone, **pipes) as server:
        assert server.stdout
        print(table, file=server.stdin)

        def ask() -> tuple[float, Any]:
            print("go", file=server.stdin, flush=True)
            if not (line := server.stdout.readline()):
                raise SystemExit(f"{peer.name} failed in {command[0]}.")
            seconds, answer = json.loads(line)
            return seconds, np.array(answer)

        yield ask
