"""Exact and permutation p-values for statistics of the form A' Q A.

A holds each tool's sum of weighted centred ranks. Under the null hypothesis, every arrangement of
a dataset's ranks among the tools that ran on it is equally likely.
"""

import math
from collections import Counter
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from beam._core import checks
from beam._core.errors import BeamError, option
from beam._core.parallel import map_streams, use_vector
from beam._core.types import Floats, Ints
from beam._ext.exact import SumTable
from beam._ext.permutation import count_packed, count_quadratic
from beam.stats._blocks import Blocks

# Statistics this close to the observed one, relatively, count as equal to it.
_ROUNDING = 1e-10
# The exact method's limits: additions of one rank (about a second's worth), and sums held at once.
_EXACT_WORK = 150_000_000
_EXACT_CELLS = 8_000_000
_MOST_PACKED_TOOLS = 16


class PValue(NamedTuple):
    """A p-value, with how it was sampled if it was."""

    p_value: float
    standard_error: float | None = None
    n_resamples: int | None = None
    seed: int | None = None


def sampled_p(
    count: Callable[[int, "np.random.BitGenerator"], int],
    size: float,
    n_resamples: object,
    seed: object,
    n_threads: int | None,
) -> PValue:
    """(extreme draws + 1) / (draws + 1), where count(draws, generator) runs some of the draws.

    `size` is about how many numbers one draw touches.
    """
    draws, entropy = checks.resamples(n_resamples), checks.seed(seed)
    counts = map_streams(count, draws, size, entropy, "Permuting", n_threads)
    p = (sum(counts) + 1) / (draws + 1)
    return PValue(p, math.sqrt(p * (1 - p) / draws), draws, entropy)


def _threshold(sums: Floats, form: Floats | None) -> float:
    observed = float(sums @ sums if form is None else sums @ form @ sums)
    return observed - _ROUNDING * max(observed, 1.0)


def permutation_p(
    blocks: Blocks, weight_of_size: Floats, form: Floats | None, n_resamples: object, seed: object
) -> PValue:
    """`form` is Q, or None for the identity."""
    blocks, order, _ = blocks.canonical()
    form = None if form is None else np.ascontiguousarray(form[np.ix_(order, order)])
    used = (blocks.present & blocks.centred.any(axis=0)).T
    tools = np.ascontiguousarray(np.nonzero(used)[1], np.int64)
    sizes = used.sum(axis=1)
    sizes = sizes[sizes > 0]
    # Ascending ranks, so that the draws are the same whichever end is better.
    centred = -blocks.centred if blocks.higher_is_better else blocks.centred
    ranks, weights = centred.T[used], weight_of_size[sizes]
    scores = ranks * np.repeat(weights, sizes)
    offsets = np.concatenate([[0], np.cumsum(sizes)]).astype(np.int64)
    threshold = _threshold(np.bincount(tools, scores, blocks.k).astype(float), form)
    if use_vector() and blocks.k <= _MOST_PACKED_TOOLS:
        count = partial(count_packed, ranks, weights)
    else:
        count = partial(count_quadratic, scores)
    return sampled_p(
        partial(count, tools, offsets, blocks.k, form, threshold),
        2 * len(scores) + (blocks.k if form is None else form.size / 2),
        n_resamples,
        seed,
        blocks.n_threads,
    )


def _count_arrangements(values: Ints) -> int:
    """The multinomial coefficient, or any number above the work limit if it is that large."""
    count, placed = 1, 0
    for size in Counter(values.tolist()).values():
        placed += size
        count *= math.comb(placed, size)
        if count > _EXACT_WORK:
            return _EXACT_WORK + 1
    return count


def _arrangements(values: Ints) -> Ints:
    """Every distinct order of the values, one per row."""
    distinct, left = np.unique(values, return_counts=True)
    rows, left = np.empty((1, 0), np.int64), left[None].astype(np.int32)
    for _ in values:
        row, pick = np.nonzero(left)
        rows, left = np.column_stack([rows[row], distinct[pick]]), left[row]
        left[np.arange(len(row)), pick] -= 1
    return rows


def _too_large(blocks: Blocks) -> BeamError:
    return BeamError(
        f"The exact distribution for {blocks.size_text()} is too large to enumerate. "
        f"Use {option('method', 'permutation')}, which samples the same distribution."
    )


def _affordable_additions(k: int) -> int:
    """Listing, adding and sorting a vector of many tools takes about k^2 / 16 steps."""
    return _EXACT_WORK // max(k, k * k // 16)


def require_enumerable(blocks: Blocks) -> None:
    """Refuse, before any costly work, a table that is plainly too large for `exact_p`."""
    informative = np.flatnonzero(blocks.centred.any(axis=0))
    if len(informative) * blocks.k > 20_000:
        raise _too_large(blocks)
    counts = [_count_arrangements(blocks.centred[blocks.present[:, b], b]) for b in informative]
    if sum(counts) - max(counts, default=0) > _affordable_additions(blocks.k):
        raise _too_large(blocks)


def exact_p(blocks: Blocks, weight_of_size: Floats, form: Floats | None) -> PValue:
    """Convolve the datasets' distributions, merging equal vectors of sums as they arise."""
    require_enumerable(blocks)
    k = blocks.k
    # Without gaps the statistic treats all tools alike, so sorted vectors are enough.
    symmetric = not blocks.has_gaps
    # Fixed-point weights keep the sums integers, so that equal ones merge exactly.
    unit = 2.0**-40
    weights = np.rint(weight_of_size / unit).astype(np.int64)
    steps = []
    for b in np.flatnonzero(blocks.centred.any(axis=0)):
        tools = np.flatnonzero(blocks.present[:, b])
        values = blocks.centred[tools, b] * weights[len(tools)]
        steps.append((_count_arrangements(values), tools, values))
    steps.sort(key=lambda step: (-len(step[1]), -step[0]))

    states, mass = np.zeros((1, k), np.int64), np.ones(1)
    if symmetric and steps:
        states[0] = np.sort(steps.pop(0)[2])
    budget, moves_left = _affordable_additions(k), sum(step[0] for step in steps)
    for n_moves, tools, values in steps:
        # The number of vectors never shrinks, so this is the least work that remains.
        if len(states) * moves_left > budget or n_moves * k > _EXACT_CELLS:
            raise _too_large(blocks)
        budget -= len(states) * n_moves
        moves_left -= n_moves
        moves = np.zeros((n_moves, k), np.int64)
        moves[:, tools] = _arrangements(values)
        affordable = budget // moves_left + 1 if moves_left else _EXACT_CELLS
        table = SumTable(min(len(states) * n_moves, _EXACT_CELLS // k, affordable), k, symmetric)
        size = max(1, 1_000_000 // n_moves)
        for start in range(0, len(states), size):
            if not table.add(states[start : start + size], mass[start : start + size], moves):
                raise _too_large(blocks)
        states, mass = table.contents()

    sums = states * unit
    statistics = np.einsum("ij,ij->i", sums if form is None else sums @ form, sums)
    observed = (blocks.centred @ weights[blocks.sizes]) * unit
    return PValue(min(1.0, float(mass[statistics >= _threshold(observed, form)].sum())))
