"""Placing rows in the tensor: refusing repeated keys, and averaging replicates."""

import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pandas as pd

from beam._core.arrays import Floats, Ints
from beam._core.errors import BeamError, warn
from beam._core.text import plural
from beam._ext.cells import sum_by_cell
from beam.io._columns import Labels


def first_repeat(columns: Sequence[Labels], n_rows: int) -> tuple[int, int] | None:
    """The first two rows that agree in all these columns."""
    small = math.prod(len(names) for names, _ in columns) < 2**31
    key: Any = np.zeros(n_rows, np.int32 if small else np.int64)
    size = 1
    for names, codes in columns:
        key *= len(names)
        key += codes
        size *= len(names)
        if size > 8 * n_rows:
            key, distinct = pd.factorize(key)
            size = len(distinct)
    seen = np.zeros(size, bool)
    seen[key] = True
    if np.count_nonzero(seen) == n_rows:
        return None
    second = int(pd.Series(key).duplicated().to_numpy().argmax())
    return int((key == key[second]).argmax()), second


def round_significant(values: Floats) -> Floats:
    """Round to 12 significant digits, so that float noise cannot split a tie."""
    with np.errstate(divide="ignore", invalid="ignore"):
        decimals = 11 - np.floor(np.log10(abs(values)))
    exact = (decimals >= 0) & (decimals <= 22)  # these powers of ten are exact
    scale = np.array([float(10**n) for n in range(23)])[np.where(exact, decimals, 0).astype(int)]
    rounded = np.where(exact, np.rint(values * scale) / scale, values)
    others = ~exact & np.isfinite(decimals)
    rounded[others] = [float(f"{value:.11e}") for value in values[others]]
    return rounded


def average(
    cells: Ints, values: Floats, size: int, describe: Callable[[int], str]
) -> tuple[Floats, tuple[int, int] | None]:
    """Each cell's mean, and the fewest and most replicates behind one if any has several."""
    sums, errors, counts = np.zeros(size), np.zeros(size), np.zeros(size, np.int64)
    sum_by_cell(cells, values, sums, errors, counts)
    sums[counts == 0] = np.nan
    most = int(counts.max())
    if most <= 1:
        return sums, None
    if (unbounded := ~np.isfinite(sums) & (counts > 1)).any():
        raise BeamError(
            f"The replicates of {describe(int(unbounded.argmax()))} include an infinite or huge "
            "score, which cannot be averaged. Make it a gap."
        )
    fewest = int(counts[counts > 0].min())
    if fewest < most:
        short = (counts > 0) & (counts < most)
        warn(
            [
                f"{plural(int(short.sum()), 'score is a mean', 'scores are means')} of fewer than "
                f"{most} replicates; {describe(int((counts == fewest).argmax()))} has {fewest}. If "
                "the others failed, those means flatter their tools."
            ]
        )
    means = (sums + np.where(counts > 1, errors, 0)) / np.maximum(counts, 1)
    return round_significant(means), (fewest, most)
