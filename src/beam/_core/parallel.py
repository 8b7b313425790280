"""Running a kernel over chunks, in threads.

Results come back in order, and none may depend on where the chunks end or on the number of
threads; random draws therefore go through `streams`. Chunks are short, so Python sees Ctrl-C.
"""

import os
from collections.abc import Callable, Iterator
from contextlib import suppress
from contextvars import ContextVar, copy_context
from threading import Thread
from typing import TypeVar

from beam._core import checks
from beam._core.progress import progress
from beam._ext.cells import vector_supported

_T = TypeVar("_T")

# Work is estimated in nanoseconds.
_SHORTEST_CHUNK = 3e5
_LONGEST_CHUNK = 4e7
_WORTH_A_THREAD = 1.5e6  # Starting and joining one takes about half a millisecond.
# About how many numbers a batch of resamples holds. Larger arrays are paged in afresh each time.
BATCH_CELLS = 2**19

_threads_busy: ContextVar[bool] = ContextVar("threads_busy", default=False)


def use_vector() -> bool:
    """Whether to run the vector kernels. BEAM_PORTABLE=1 turns them off."""
    return vector_supported() and os.environ.get("BEAM_PORTABLE") != "1"


def thread_count(n_threads: int | None) -> int:
    """The threads to use: as asked, else the usable cores, capped by OMP_NUM_THREADS."""
    if n_threads is not None:
        return min(checks.whole(n_threads, "n_threads", 1), 256)
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    cap = os.environ.get("OMP_NUM_THREADS", "").split(",")[0].strip()
    return min(cores or 1, int(cap)) if cap.isdecimal() and int(cap) else cores or 1


def map_chunks(
    work: Callable[[int, int], _T], count: int, cost: float, label: str, n_threads: int | None
) -> list[_T]:
    """Call work(start, stop) over range(count), where one item costs about `cost` nanoseconds.

    Work that is already shared among threads starts no further ones.
    """
    if n_threads is not None:
        thread_count(n_threads)  # A bad value is refused whatever the size of the work.
    total = count * cost
    if total < 3 * _SHORTEST_CHUNK:
        return [work(0, count)]
    size = max(1, int(min(max(total / 12, _SHORTEST_CHUNK), _LONGEST_CHUNK) / cost))
    starts = range(0, count, size)
    alone = total < _WORTH_A_THREAD or _threads_busy.get()
    threads = 1 if alone else min(thread_count(n_threads), len(starts))
    results: dict[int, _T] = {}
    pending = iter(starts)
    failures: list[BaseException] = []

    def drain(report: Callable[[int], None]) -> None:
        try:
            _threads_busy.set(threads > 1 or _threads_busy.get())
            for start in pending:
                if failures:
                    return
                results[start] = work(start, min(start + size, count))
                report(len(results))
        except BaseException as error:
            failures.append(error)

    # Threads that end with the call keep forking safe.
    helpers = []
    with progress(label, len(starts)) as report:
        try:
            with suppress(RuntimeError):  # There is no room for a thread, so fewer do the work.
                for _ in range(threads - 1):
                    helper = Thread(target=copy_context().run, args=[drain, lambda done: None])
                    helper.start()
                    helpers.append(helper)
            copy_context().run(drain, report)
        except BaseException as error:
            failures.append(error)
        for helper in helpers:
            helper.join()
    if failures:
        raise failures[0]
    return [results[start] for start in starts]


def batches(count: int, size: int, label: str) -> Iterator[slice]:
    """Slices of range(count), for NumPy work that is done a part at a time."""
    size = max(1, size)
    if 0 < count <= size:  # With one batch, the work inside shows its own progress.
        yield slice(0, count)
        return
    with progress(label, count) as report:
        for start in range(0, count, size):
            yield slice(start, min(start + size, count))
            report(start + size)
