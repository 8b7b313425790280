"""The random streams behind seeded results.

What is written here fixes the numbers that a seed gives, so it must stay the same from release to
release. How the work is cut into chunks and threads is decided in `parallel`, and changes nothing.
"""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import chain
from threading import Lock
from typing import TypeVar

import numpy as np

from beam._core import parallel
from beam._core.arrays import Ints
from beam._ext.permutation import Resampler

_T = TypeVar("_T")

_CELLS_AT_ONCE = 2**24  # the most numbers in the batches that threads share
_ARRAYS = 6  # Work on a batch makes about this many arrays, which should fit in the cache together.


def stream_length(draws: int, size: float) -> int:
    """The number of draws of this size that one generator makes."""
    total = draws * size
    if total < 9e5:
        return draws
    return max(1, int(min(max(total / 12, 3e5), 4e7) / size))


def map_streams(
    work: Callable[[int, "np.random.BitGenerator"], _T],
    draws: int,
    size: float,
    seed: int,
    label: str,
    n_threads: int | None,
) -> list[_T]:
    """Call work(number of draws, generator) for each stream, and return the results in order.

    `size` measures one draw, in units of very roughly a nanosecond. It decides where the streams
    begin, so it is part of the result: leave its formula alone when the work becomes faster.
    """
    length = stream_length(draws, size)
    starts = range(0, draws, length)

    def run(first: int, last: int) -> list[_T]:
        return [
            work(min(length, draws - start), np.random.SFC64([start, seed]))
            for start in starts[first:last]
        ]

    chunks = parallel.map_chunks(run, len(starts), length * size, label, n_threads)
    return [result for chunk in chunks for result in chunk]


def map_resamples(
    work: Callable[[Ints], _T],
    n: int,
    draws: int,
    seed: int,
    cells: int,
    n_threads: int | None,
) -> Iterator[_T]:
    """Call work(counts) for each batch of bootstrap resamples, and yield the results in order.

    A row of `counts` says how often one resample draws each of n items, as
    ``default_rng(seed).integers(n, size=(draws, n))`` would. `cells` is how many numbers an array
    of the work has for each resample, which sets only the size of a batch. The threads take turns
    to draw.
    """
    size = max(1, parallel.BATCH_CELLS // max(n, _ARRAYS * cells))
    resampler, turn, cells = Resampler(seed), Lock(), max(n, cells)

    def run(pending: Iterator[int], first: int, last: int) -> list[tuple[int, _T]]:
        results = []
        for _ in range(first, last):
            with turn:
                start = next(pending)
                counts = np.empty((min(size, draws - start), n), np.int32)
                resampler.fill(counts)
            results.append((start, work(counts)))
        return results

    for part in parallel.batches(draws, size * (_CELLS_AT_ONCE // (size * cells)), "Resampling"):
        starts = range(part.start, part.stop, size)
        some, cost = partial(run, iter(starts)), 10 * min(size, draws) * cells
        chunks = parallel.map_chunks(some, len(starts), cost, "Resampling", n_threads)
        yield from map(dict(chain(*chunks)).__getitem__, starts)
