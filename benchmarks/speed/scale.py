"""Work at the size of public leaderboards."""

import json
import statistics
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from benchmarks.speed import processes, tables
from benchmarks.speed.processes import Outcome
from benchmarks.speed.tables import Table

_OUR_SECONDS = 90
_IMPORT_SECONDS = 1
_LONG_SECONDS = 3  # Longer work is repeated twice, and shorter work three times.
_CALL = """import json, sys, time, numpy
from beam import stats
x, function = numpy.load(sys.argv[1]), stats.{}
start = time.perf_counter()
function(x, **{})
seconds = time.perf_counter() - start
print(json.dumps(dict(seconds=seconds)))"""


class Work(NamedTuple):
    """A command, or a function of `beam.stats` with its arguments.

    Attributes
    ----------
    seconds, gigabytes : float or None
        The goals. Work without any has only to finish under the cap on memory.
    """

    what: str | tuple[str, dict[str, int]]
    shape: tuple[int, int]
    seconds: float | None = None
    gigabytes: float | None = None
    table: Callable[[int, int], Table] = partial(tables.leaderboard, gaps=0.1)

    @property
    def title(self) -> str:
        if isinstance(self.what, str):
            return f"`beam {self.what.removesuffix(_AVAILABLE)}`"
        name, options = self.what
        return ", ".join([f"`{name}`", *(f"{n:,} resamples" for n in options.values())])


_AVAILABLE = " --on-missing available"
WORKS = {
    "compare-4000": Work("compare" + _AVAILABLE, (4000, 6), 10, 1),
    "compare-5000": Work("compare" + _AVAILABLE, (5000, 6)),
    "json-2000": Work("compare --format json" + _AVAILABLE, (2000, 6)),
    "gaps-4000": Work("gaps", (4000, 6), 10),
    "intervals-long": Work(
        "compare --intervals" + _AVAILABLE,
        (10, 100_000),
        10,
        table=lambda k, n: tables.leaderboard(k, n, 0.1, 3 / n**0.5),
    ),
    "intervals-200": Work(("rank_intervals", {"n_resamples": 500}), (200, 50)),
    "intervals-500": Work(("rank_intervals", {"n_resamples": 100}), (500, 6)),
    "exact-rank-sums": Work(("exact_rank_sums", {}), (20, 5000), 2),
}


class Scaled(NamedTuple):
    ours: list[Outcome]
    profile: str = ""

    @property
    def seconds(self) -> float:
        return statistics.median(outcome.seconds for outcome in self.ours)

    @property
    def gigabytes(self) -> float:
        return max(outcome.peak_bytes for outcome in self.ours) / 1e9

    def meets(self, work: Work) -> bool:
        return (
            all(outcome.status == 0 for outcome in self.ours)
            and (work.seconds is None or self.seconds <= work.seconds)
            and (work.gigabytes is None or self.gigabytes <= work.gigabytes)
        )


def _arguments(work: Work, shape: tuple[int, int], folder: Path) -> list[Any]:
    """Write the input, and return the arguments for Python."""
    if isinstance(work.what, str):
        tables.long_form(work.table(*shape), "accuracy").to_csv(folder / "x.csv", index=False)
        return ["-m", "beam", *work.what.split(), folder / "x.csv"]
    np.save(folder / "x.npy", work.table(*shape))
    return ["-c", _CALL.format(*work.what), folder / "x.npy"]


def _run(arguments: list[Any], folder: Path, limit: float) -> Outcome:
    """A command is timed as a whole process, and a function without its imports."""
    allowed = limit + (_IMPORT_SECONDS if arguments[0] == "-c" else 0)
    with open(folder / "errors", "w") as errors:
        outcome = processes.run(arguments, folder / "output", allowed, errors.fileno())
    said = (folder / "errors").read_text()
    if outcome.status and not outcome.stopped and "memory" not in said.lower():
        raise SystemExit(f"beam failed:\n{said}")
    if arguments[0] == "-c" and outcome.status == 0:
        return outcome._replace(seconds=json.loads((folder / "output").read_text())["seconds"])
    return outcome._replace(seconds=min(outcome.seconds, limit))


def measure(name: str, folder: Path) -> Scaled:
    work = WORKS[name]
    arguments = _arguments(work, work.shape, folder)
    ours = [_run(arguments, folder, _OUR_SECONDS)]
    found = Scaled(ours)
    for _ in range(1 if ours[0].seconds > _LONG_SECONDS else 2):
        ours.append(_run(arguments, folder, _OUR_SECONDS))
    if found.meets(work):
        return found
    profile = processes.profile(arguments, folder / "output", _OUR_SECONDS)[1]
    return found._replace(profile=profile["text"])
