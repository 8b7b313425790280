"""Showing on a terminal that long work is going on."""

import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from typing import TYPE_CHECKING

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
def without_progress() -> Iterator[None]:
    """Show nothing for the work inside."""
    token = _hidden.set(True)
    try:
        yield
    finally:
        _hidden.reset(token)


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
        stack.enter_context(without_progress())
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
