"""Running work in chunks and threads, with random draws and a display of progress.

Where the chunks end depends only on the size of the work, so no result depends on the number of
threads. Chunks are short, so Python sees Ctrl-C.
"""

import os
import sys
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar, copy_context
from functools import partial
from typing import TYPE_CHECKING, TypeVar

import numpy as np

from beam._core import checks
from beam._core.types import Ints
from beam._ext.cells import use_vector as use_vector

if TYPE_CHECKING:
    from rich.progress import Progress, TaskID

_SECONDS_BEFORE_BAR = 1.0


class _Display:
    """The lines on standard error. Nothing is imported or drawn until the first is added."""

    def __init__(self) -> None:
        self.lines: Progress | None = None
        self.lock = threading.Lock()

    def add(self, label: str, total: int | None) -> "TaskID":
        from rich import progress
        from rich.console import Console

        with self.lock:
            if self.lines is None:
                self.lines = progress.Progress(
                    *progress.Progress.get_default_columns(),
                    progress.TimeElapsedColumn(),
                    console=Console(stderr=True),
                    transient=True,
                    redirect_stdout=False,
                    refresh_per_second=4,
                )
                self.lines.start()
            return self.lines.add_task(label, total=total)

    def close(self) -> None:
        if self.lines is not None:
            self.lines.stop()


_display: ContextVar[_Display | None] = ContextVar("display", default=None)
_hidden: ContextVar[bool] = ContextVar("hidden", default=False)


def _visible() -> bool:
    # While a display is up, rich stands in for standard error, and need not say that it is a tty.
    on_terminal = _display.get() is not None or bool(sys.stderr and sys.stderr.isatty())
    return on_terminal and not _hidden.get()


def _shared_display(stack: ExitStack) -> _Display:
    if (display := _display.get()) is None:
        display = _Display()
        stack.callback(_display.reset, _display.set(display))
        stack.callback(display.close)
    return display


@contextmanager
def progress(label: str, total: int) -> Iterator[Callable[[int], None]]:
    """Yield a function that takes the amount done. Only the outermost such work shows a bar."""
    if not _visible():
        yield lambda done: None
        return
    due, task = time.monotonic() + _SECONDS_BEFORE_BAR, None

    def update(done: int) -> None:
        nonlocal task
        if task is None and time.monotonic() > due:
            task = display.add(label, total)
            assert display.lines
            stack.callback(display.lines.remove_task, task)
        if task is not None and display.lines:
            display.lines.update(task, completed=done)

    with ExitStack() as stack:
        display = _shared_display(stack)
        stack.callback(_hidden.reset, _hidden.set(True))
        yield update


@contextmanager
def working(label: str) -> Iterator[None]:
    """Show the time that work of unknown length has taken. Nothing may be printed inside."""

    with ExitStack() as stack:
        if _visible() and _display.get() is None:
            display = _shared_display(stack)
            timer = threading.Timer(_SECONDS_BEFORE_BAR, display.add, [label, None])
            timer.start()
            stack.callback(timer.join)
            stack.callback(timer.cancel)
        yield


_T = TypeVar("_T")

# About how many numbers one chunk of work touches. Larger arrays are paged in afresh each time.
BATCH_CELLS = 2**19
_MOST_CHUNKS = 2000
_CELLS_AT_ONCE = 2**22  # the most counts of resamples that are held at one time

_threads_busy: ContextVar[bool] = ContextVar("threads_busy", default=False)


def thread_count(n_threads: int | None) -> int:
    """The threads to use: as asked, else the usable cores, capped by OMP_NUM_THREADS."""
    if n_threads is not None:
        return min(checks.whole(n_threads, "n_threads", 1), 256)
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    cap = os.environ.get("OMP_NUM_THREADS", "").split(",")[0].strip()
    return min(cores or 1, int(cap)) if cap.isdecimal() and int(cap) else cores or 1


def map_chunks(
    work: Callable[[int, int], _T], count: int, cells: float, label: str, n_threads: int | None
) -> list[_T]:
    """Call work(start, stop) over range(count), where one item touches about `cells` numbers.

    Work that is already shared among threads starts no further ones.
    """
    if n_threads is not None:
        thread_count(n_threads)  # A bad value is refused whatever the size of the work.
    if count * cells <= 2 * BATCH_CELLS:
        return [work(0, count)]
    size = max(1, int(BATCH_CELLS / cells), count // _MOST_CHUNKS)
    starts = range(0, count, size)
    threads = 1 if _threads_busy.get() else min(thread_count(n_threads), len(starts))

    def chunk(start: int) -> _T:
        return work(start, min(start + size, count))

    def shared_chunk(start: int) -> _T:
        _threads_busy.set(True)
        return chunk(start)

    results = []
    # Threads that end with the call keep forking safe.
    with progress(label, len(starts)) as report, ThreadPoolExecutor(threads) as pool:
        context = copy_context()
        shared = partial(pool.map, lambda start: context.copy().run(shared_chunk, start))
        try:
            for result in shared(starts) if threads > 1 else map(chunk, starts):
                results.append(result)
                report(len(results))
        finally:
            pool.shutdown(cancel_futures=True)
    return results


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


def map_streams(
    work: Callable[[int, "np.random.BitGenerator"], _T],
    draws: int,
    cells: float,
    seed: int,
    label: str,
    n_threads: int | None,
) -> list[_T]:
    """Call work(number of draws, generator) for each chunk of draws, each with its own stream."""
    return map_chunks(
        lambda start, stop: work(stop - start, np.random.SFC64([start, seed])),
        draws,
        cells,
        label,
        n_threads,
    )


def map_resamples(
    work: Callable[[Ints], _T], n: int, draws: int, seed: int, cells: int, n_threads: int | None
) -> Iterator[_T]:
    """Call work(counts) for each chunk of bootstrap resamples, and yield the results in order.

    A row of `counts` says how often one resample draws each of n items. `cells` is how many numbers
    the work holds for each resample, which does not affect the draws.
    """
    generator, cells = np.random.default_rng(seed), max(n, cells)

    def of_part(size: int) -> list[_T]:
        picks = generator.integers(n, size=(size, n))
        picks += n * np.arange(size)[:, None]
        counts = np.bincount(picks.ravel(), minlength=size * n).astype(np.int32).reshape(size, n)
        return map_chunks(lambda a, b: work(counts[a:b]), size, 4 * cells, "Resampling", n_threads)

    for part in batches(draws, _CELLS_AT_ONCE // cells, "Resampling"):
        yield from of_part(part.stop - part.start)
