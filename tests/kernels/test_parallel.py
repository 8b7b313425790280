"""Threads, Ctrl-C and the progress display."""

import io
import itertools
import os
import signal
import threading
from types import SimpleNamespace

import pytest

from beam import stats
from beam._core import parallel
from beam._core import parallel as progress
from tests.support.arrays import noisy

LONG = 1e9  # a cost that makes each item a chunk


@pytest.fixture
def started(monkeypatch):
    """The threads started so far, on a machine of four usable cores."""
    threads, start = [], threading.Thread.start
    monkeypatch.setattr(threading.Thread, "start", lambda self: (threads.append(self), start(self)))
    monkeypatch.setattr(os, "sched_getaffinity", lambda pid: {0, 2, 4, 6}, raising=False)
    monkeypatch.delenv("OMP_NUM_THREADS", raising=False)
    return threads


@pytest.mark.parametrize(
    ("cap", "expected"), [("1", 1), ("3", 3), ("9", 4), ("2,1", 2), ("0", 4), ("", 4), ("x", 4)]
)
def test_omp_num_threads_caps_the_usable_cores(cap, expected, started, monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", cap)
    together = threading.Barrier(expected, timeout=60)
    parallel.map_chunks(lambda start, stop: together.wait(), 4 * expected, LONG, "", None)
    assert len(started) == (expected if expected > 1 else 0)
    assert not any(thread.is_alive() for thread in started)
    assert parallel.thread_count(7) == 7


@pytest.mark.skipif(not hasattr(os, "sched_setaffinity"), reason="this system has no affinity")
def test_affinity_is_respected(monkeypatch):
    monkeypatch.delenv("OMP_NUM_THREADS", raising=False)
    cores = os.sched_getaffinity(0)
    assert parallel.thread_count(None) == len(cores)
    os.sched_setaffinity(0, {min(cores)})
    try:
        assert parallel.thread_count(None) == 1
    finally:
        os.sched_setaffinity(0, cores)


def test_small_inputs_start_no_threads(started):
    for test in (stats.friedman, stats.nemenyi, stats.wilcoxon, stats.skillings_mack):
        test(noisy(10, 30), n_threads=4)
    assert stats.spearman_matrix(noisy(100, 10, 0.2)).p_value.shape == (10, 10)
    assert not started
    stats.friedman(noisy(20, 50_000))
    assert started


@pytest.mark.parametrize("outer", [3, 1])
def test_shared_work_starts_no_further_threads(outer):
    def inner(start, stop):
        used = parallel.map_chunks(lambda a, b: threading.get_ident(), 4, LONG, "", 4)
        return set(used) == {threading.get_ident()}

    assert parallel.map_chunks(inner, 6, LONG, "", outer) == [outer > 1] * 6
    assert not inner(0, 1)


@pytest.mark.parametrize("n_threads", [1, 3])
def test_chunks_cover_the_work_in_order(n_threads):
    chunks = parallel.map_chunks(range, 1001, 1e5, "", n_threads)
    assert len(chunks) > n_threads
    assert list(itertools.chain(*chunks)) == list(range(1001))


@pytest.mark.parametrize("n_threads", [1, 3])
def test_ctrl_c_abandons_the_remaining_chunks(n_threads, started, ctrl_c):
    done = []

    def work(start, stop):
        if start == 20:
            signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)
        done.append(threading.Event().wait(0.01))

    with pytest.raises(KeyboardInterrupt):
        parallel.map_chunks(work, 1000, LONG, "", n_threads)
    assert len(done) < 999
    assert not any(thread.is_alive() for thread in started)


@pytest.mark.parametrize(("terminal", "seconds"), [(True, 1), (True, 0), (False, 1)])
def test_only_lasting_work_on_a_terminal_shows_a_bar(terminal, seconds, monkeypatch):
    screen, clock = io.StringIO(), itertools.count(0, seconds)
    screen.isatty = lambda: terminal
    monkeypatch.setattr("sys.stderr", screen)
    monkeypatch.setattr(progress, "time", SimpleNamespace(monotonic=lambda: next(clock)))
    monkeypatch.setenv("TERM", "xterm")
    parallel.map_chunks(range, 5, LONG, "Working", 1)
    assert ("Working" in screen.getvalue()) == bool(terminal and seconds)


def test_work_of_unknown_length_shows_itself_and_the_bars_within_it(monkeypatch):
    drawn = threading.Event()

    class Screen(io.StringIO):
        def isatty(self):
            return True

        def write(self, text):
            if "Analysing" in text:
                drawn.set()
            return super().write(text)

    monkeypatch.setattr("sys.stderr", screen := Screen())
    monkeypatch.setattr(progress, "_SECONDS_BEFORE_BAR", 0)
    monkeypatch.setenv("TERM", "xterm")
    with progress.working("Analysing"):
        assert drawn.wait(60)
        for _ in parallel.batches(3, 1, "Out"):
            parallel.map_chunks(range, 3, LONG, "In", 1)
    assert "Out " in screen.getvalue()
    assert "In " not in screen.getvalue()


def test_an_error_in_another_thread_is_raised_and_ends_the_work():
    done = []

    def work(start, stop):
        if start == 3:
            raise MemoryError
        done.append(threading.Event().wait(0.01))

    with pytest.raises(MemoryError):
        parallel.map_chunks(work, 1000, LONG, "", 2)
    assert len(done) < 999
