"""Timing beam beside its peers. Each row runs in a process of its own."""

import math
import multiprocessing
import statistics
import time
import warnings
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack
from functools import partial
from typing import Any, NamedTuple, TypeVar

from beam import BeamWarning
from benchmarks.speed.peers import Call, Interpreters, started, timed
from benchmarks.speed.rows import ROWS

_T = TypeVar("_T")

ROUNDS = 5
TURN_SECONDS = 0.1
SETTLE_SECONDS = 0.2  # After a call, the threads of BLAS keep a core busy for a while.
PEER_SECONDS = 2.0  # A slow peer takes no further turn after this much, and at least two turns.


class Comparison(NamedTuple):
    """The seconds of each round. A slow peer has fewer rounds."""

    ours: list[float]
    by_hand: list[float]
    package: list[float]

    def ratio(self, theirs: list[float]) -> float:
        return statistics.median(a / b for a, b in zip(theirs, self.ours, strict=False))


def best_time(run: Call, seconds: float = TURN_SECONDS) -> float:
    """The least time of as many runs as fit in `seconds`, where a run returns its time first."""
    best, deadline = math.inf, time.perf_counter() + seconds
    while best == math.inf or time.perf_counter() < deadline:
        best = min(best, run()[0])
    return best


def in_process(function: Callable[..., _T], *arguments: Any) -> _T:
    """Call the function in a new process."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def compare(name: str, interpreters: Interpreters) -> Comparison:
    """Exit if a peer's answer differs from beam's. Then let them take turns."""
    warnings.simplefilter("ignore", BeamWarning)
    row = ROWS[name]
    x = row.table(*row.shape)
    call = row.ours(x)
    ours, answer = partial(timed, call), call()
    with ExitStack() as stack:
        sides, found = [], Comparison([], [], [])
        for peer, times in ((row.package, found.package), (row.by_hand, found.by_hand)):
            if peer is None:
                continue
            sides.append((run := stack.enter_context(started(peer, x, interpreters)), times))
            seconds, theirs = run()
            try:
                row.check(answer, theirs)
            except AssertionError as error:
                raise SystemExit(f"{name}: beam and {peer.name} disagree.{error}") from None
            if seconds > PEER_SECONDS:  # So long a call gains nothing from a warm start.
                times.append(seconds)
        for _ in range(ROUNDS):
            time.sleep(SETTLE_SECONDS)
            found.ours.append(best_time(ours))
            for run, times in sides:
                if len(times) < 2 or sum(times) < PEER_SECONDS:
                    times.append(best_time(run))
    return found
