"""Running Python in a process of its own, with a cap on its memory and on its time.

A child's peak memory counts that of its parent, so a small launcher stands between the two.
"""

import json
import os
import resource
import signal
import subprocess
import sys
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

MEMORY_CAP = 4 * 2**30  # of address space


class Outcome(NamedTuple):
    """How a process ended. If it was `stopped` for its time, then it was by Ctrl-C."""

    seconds: float
    peak_bytes: int
    status: int
    stopped: bool
    cpu_seconds: float


def _launch(output: str, limit: float, arguments: Sequence[str]) -> Outcome:
    resource.setrlimit(resource.RLIMIT_AS, (MEMORY_CAP, MEMORY_CAP))
    signal.signal(signal.SIGINT, signal.default_int_handler)  # A shell may have it ignored.
    start = time.perf_counter()
    with open(output, "wb") as stream:
        child = subprocess.Popen([sys.executable, *arguments], stdout=stream)

        def stop(*_: object) -> None:
            first = time.perf_counter() < start + limit + 1
            child.send_signal(signal.SIGINT if first else signal.SIGKILL)

        signal.signal(signal.SIGALRM, stop)
        signal.setitimer(signal.ITIMER_REAL, limit, 3)
        status = child.wait()
    seconds, unit = time.perf_counter() - start, 1 if sys.platform == "darwin" else 1024
    used = resource.getrusage(resource.RUSAGE_CHILDREN)
    cpu = used.ru_utime + used.ru_stime
    return Outcome(seconds, used.ru_maxrss * unit, status, seconds >= limit, cpu)


def run(arguments: Sequence[object], output: Path, limit: float, errors: int) -> Outcome:
    """Run Python with its output in a file, and its errors in a file descriptor.

    Bytecode is cached, as that of an installed package would be.
    """
    cache = str(Path(__file__).parents[2] / "build" / "bytecode")
    environment = {**os.environ, "PYTHONDONTWRITEBYTECODE": "", "PYTHONPYCACHEPREFIX": cache}
    command = [sys.executable, "-P", __file__, *map(str, (output, limit, *arguments))]
    line = subprocess.check_output(command, stderr=errors, env=environment)
    return Outcome(*json.loads(line))


def profile(
    arguments: Sequence[object], output: Path, limit: float, errors: int = subprocess.DEVNULL
) -> tuple[Outcome, dict[str, Any]]:
    """Run Python's -m or -c arguments under the sampler, and return what that found too."""
    found = output.with_name("profile")
    found.write_text(json.dumps({"text": "", "longest": [0, ""]}))
    outcome = run(["-m", "benchmarks.speed.sampler", found, *arguments], output, limit, errors)
    return outcome, json.loads(found.read_text())


if __name__ == "__main__":
    print(json.dumps(_launch(sys.argv[1], float(sys.argv[2]), sys.argv[3:])))
