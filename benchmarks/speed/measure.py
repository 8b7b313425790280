"""Times and peak memory. Each measurement runs in a process of its own."""

import math
import multiprocessing
import os
import time
import tracemalloc
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from typing import Any, NamedTuple, TypeVar

import numpy as np

from benchmarks.speed.peers import Call
from benchmarks.speed.rows import ROWS, Size

_T = TypeVar("_T")

BEAM_SECONDS = 1.0
PEER_SECONDS = 2.0
LONG_CALL_SECONDS = 2.5
GROWTH_SECONDS = 0.5
FACTOR = 10


class Cost(NamedTuple):
    seconds: float
    peak_bytes: int | None


class Comparison(NamedTuple):
    """One row's figures. `beam` is with two threads, and `peers` are by name."""

    one_thread: float
    beam: Cost
    peers: dict[str, Cost]


class Scaled(NamedTuple):
    """beam's cost at one size, beside the bytes of its input and output."""

    size: Size
    seconds: float
    peak_bytes: int
    data_bytes: int


def best_time(call: Call, seconds: float) -> float:
    """The fastest of as many calls as fit in `seconds`, and of at least two."""
    best, calls, deadline = math.inf, 0, time.perf_counter() + seconds
    while calls < 2 or time.perf_counter() < deadline:
        start = time.perf_counter()
        call()
        best, calls = min(best, time.perf_counter() - start), calls + 1
    return best


def _time_peer(call: Call) -> tuple[float, Any]:
    """The best time and the answer. A call that lasts many seconds is not repeated."""
    start = time.perf_counter()
    answer = call()
    first = time.perf_counter() - start
    return first if first > LONG_CALL_SECONDS else min(first, best_time(call, PEER_SECONDS)), answer


def traced(call: Call) -> tuple[Any, int]:
    """The call's result, and the most bytes that Python and NumPy held for it at one time."""
    tracemalloc.start()
    try:
        return call(), tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def in_process(threads: int, function: Callable[..., _T], *arguments: Any) -> _T:
    """Call the function in a new process, where beam and BLAS have this many threads."""
    os.environ["OMP_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = str(threads)
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def _beam_alone(name: str) -> float:
    row = ROWS[name]
    x = row.table(row.size.rows, row.size.columns)
    return best_time(lambda: row.answer(row.run(x, row.size.draws)), 2 * BEAM_SECONDS)


def _side_by_side(name: str) -> tuple[Cost, dict[str, Cost]]:
    row = ROWS[name]
    x = row.table(row.size.rows, row.size.columns)

    def call() -> Any:
        return row.answer(row.run(x, row.size.draws))

    # beam runs before and after its peers, so that a busy spell cannot fall on it alone.
    before = best_time(call, BEAM_SECONDS)
    ours, peak = traced(call)
    costs = {}
    for peer in (*row.rivals, *row.also):
        their_call = peer.prepare(x)
        seconds, theirs = _time_peer(their_call)
        their_peak = None if peer.in_r else traced(their_call)[1]
        try:
            row.check(ours, theirs)
        except AssertionError as error:
            raise SystemExit(f"{name}: beam and {peer.name} disagree.{error}") from None
        costs[peer.name] = Cost(seconds, their_peak)
    return Cost(min(before, best_time(call, BEAM_SECONDS)), peak), costs


def compare(name: str) -> Comparison:
    """Measure a row, and exit if any peer's answer differs from beam's."""
    return Comparison(in_process(1, _beam_alone, name), *in_process(2, _side_by_side, name))


def _at_size(name: str, size: Size) -> Scaled:
    row = ROWS[name]
    x = row.table(size.rows, size.columns)
    seconds = best_time(lambda: row.run(x, size.draws), GROWTH_SECONDS)
    result, peak = traced(lambda: row.run(x, size.draws))
    public = (value for field, value in vars(result).items() if not field.startswith("_"))
    output = sum(value.nbytes for value in public if isinstance(value, np.ndarray))
    return Scaled(size, seconds, peak, x.nbytes + output)


def _at_sizes(name: str) -> list[Scaled]:
    size = ROWS[name].size
    larger = [replace(size, **{axis: FACTOR * n}) for axis, n in vars(size).items() if n]
    return [_at_size(name, each) for each in (size, *larger)]


def grow(name: str) -> list[Scaled]:
    """beam on one thread at a row's own size, and then with each dimension in turn enlarged."""
    return in_process(1, _at_sizes, name)
