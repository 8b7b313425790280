"""The text of the cells of the table: numbers to fitting digits, and marks for runs without one."""

import math
from collections.abc import Mapping

import numpy as np

from beam._core.text import number
from beam._core.types import Floats, Mask

# For each cause: its letter after a count, its word for a whole cell, and their meanings.
CAUSES = {
    "timeout": ("T", "T/O", "time-out"),
    "memory": ("M", "OOM", "out of memory"),
    "crash": ("C", "crash", "crash"),
    "missing": ("N", "–", "gap"),
    "not_applicable": ("A", "n/a", "not applicable"),
}
_MOST_DECIMALS = 7


def _decimals_for(size: float, significant: int) -> int:
    return significant - 1 - math.floor(math.log10(size)) if size > 0 else 0


def choose_decimals(means: Floats, best: Mask, varies: bool = False) -> int:
    """The decimals for the scores of one dataset.

    A typical score gets three significant digits, or two if it is below 0.01, and the best gets at
    least two. Up to two more decimals are added if they tell the best from the next. Unless the
    runs vary, scores get no more decimals than they have.
    """
    finite = np.isfinite(means)
    if not finite.any():
        return 0
    leaders, others = means[finite & best], means[finite & ~best]
    middle = float(np.median(abs(means[finite])))
    typical = _decimals_for(middle, 3 if middle >= 0.01 else 2)
    decimals = max(typical, 0, *(_decimals_for(abs(x), 2) for x in leaders))

    def confused(places: int) -> bool:
        return bool({f"{x:.{places}f}" for x in leaders} & {f"{x:.{places}f}" for x in others})

    decimals = next((d for d in range(decimals, decimals + 3) if not confused(d)), decimals)
    exact = (d for d in range(decimals) if all(round(x, d) == x for x in means[finite].tolist()))
    return decimals if varies else next(exact, decimals)


def own_decimals(values: Floats, most: int) -> int:
    """The decimals to which all these numbers are given, if that is at most `most`."""
    finite = values[np.isfinite(values) & (abs(values) < 1e15)]
    return next((d for d in range(most) if (finite.round(d) == finite).all()), most)


def fixed(value: float, decimals: int) -> str:
    """The number to these decimals, or in scientific notation if that is far shorter."""
    if not math.isfinite(value):
        return number(value)
    if value and (abs(value) >= 1e8 or (decimals > _MOST_DECIMALS and abs(value) < 1e-4)):
        return f"{value:.2e}"
    return f"{round(value, decimals) + 0.0:.{decimals}f}"


def mark(lacking: Mapping[str, int]) -> str:
    """' (2T,1C)' for the runs of a cell that have no score of their own."""
    parts = [f"{count}{CAUSES[cause][0]}" for cause, count in lacking.items() if count]
    return f" ({','.join(parts)})" if parts else ""


def word(lacking: Mapping[str, int]) -> str:
    """The text of a cell in which no run has a score."""
    causes = [cause for cause, count in lacking.items() if count] or ["missing"]
    if len(causes) == 1 or set(causes) == {"missing", "not_applicable"}:
        return CAUSES[causes[0]][1]
    return "failed" + mark(lacking)
