"""Rows and columns that are no tool's or dataset's, going by their numbers."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from beam._core.arrays import mean_present
from beam._core.types import Floats, Ints

_SAMPLED_CELLS = 10_000
_LAST = 4  # how many of the last rows may be summaries
_CHANCE = 1e-3  # how unlikely an agreement must be before it counts


def _step(values: Floats) -> float:
    """The unit of the last digit that the values were written with."""
    values = values[np.isfinite(values)][:500, None]
    steps = 10.0 ** -np.arange(11)
    fits = (abs(np.rint(values / steps) * steps - values) <= 1e-13 * abs(values)).all(axis=0)
    return float(steps[fits.argmax()] if fits.any() else steps[-1])


def _summaries(others: Floats, whole: bool) -> Iterator[tuple[str, Floats]]:
    """Ranks are within the rows, so they need the `whole` of each."""
    ordered, counts = np.sort(others, axis=0), np.count_nonzero(~np.isnan(others), axis=0)

    def at(places: Ints) -> Floats:
        return ordered[places.clip(max=len(others) - 1), np.arange(len(counts))]

    yield "the mean of the others", mean_present(others, 0)
    yield "the sum of the others", np.nansum(others, axis=0)
    yield "the geometric mean of the others", np.exp(mean_present(np.log(others), 0))
    yield "the median of the others", (at((counts - 1) // 2) + at(counts // 2)) / 2
    yield "the largest of the others", at(counts - 1)
    yield "the smallest of the others", ordered[0]
    if whole:
        ranks = pd.DataFrame(others).rank(axis=1).to_numpy()
        yield "the mean rank", mean_present(ranks, 0)
        yield "the mean rank", mean_present((ranks > 0).sum(axis=1)[:, None] + 1 - ranks, 0)


def _what_it_equals(row: Floats, others: Floats, whole: bool) -> str | None:
    present = np.isfinite(row) & np.isfinite(others).any(axis=0)
    if present.sum() < 2 or (others[:, present] == row[present]).all(axis=1).any():
        return None
    row, spread = row[present], np.fmax.reduce(others) - np.fmin.reduce(others)
    own, theirs = _step(row), _step(others[:200])
    distinct = np.unique(row, return_index=True)[1]
    could_be_ranks = whole and row.min() >= 1 and row.max() <= len(present)
    for name, summary in _summaries(others, could_be_ranks):
        error = np.max(abs(summary[present] - row) - 1e-9 * abs(row))
        if not error <= (own + theirs) / 2:
            continue
        # The row was rounded, and so may the others have been after it was computed.
        width = own if error <= own / 2 else own + theirs
        room = len(present) - 1 if name == "the mean rank" else spread[present][distinct]
        chance = np.prod(np.broadcast_to(np.minimum(width / room, 1), distinct.shape))
        if chance < _CHANCE:
            return name
    return None


def find_summaries(table: Floats, names: Sequence[str]) -> dict[str, str]:
    """For the first and last rows that summarise the others or count the columns, what they are."""
    n, found = len(table), dict[str, str]()
    sample = table[:, : max(3, _SAMPLED_CELLS // n)]
    if n < 3 and sample.shape[1] < 3:
        return found
    with np.errstate(all="ignore"):
        for i in dict.fromkeys([0, *range(max(n - _LAST, 1), n)]):
            row, others = sample[i], sample[:i] if i else sample[1:]
            counts = len(row) > 2 and row[0] in (0, 1) and (np.diff(row) == 1).all()
            if counts and _step(np.delete(sample, i, 0)[:200]) < 1:
                found[names[i]] = "a count of the rows"
            elif len(others) > 1 and (
                name := _what_it_equals(row, others, sample.size == table.size)
            ):
                found[names[i]] = name
    return found
