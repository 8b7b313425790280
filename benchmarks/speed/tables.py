"""The seeded arrays that beam and its peers both receive."""

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

Table: TypeAlias = NDArray[np.float64]


def _with_gaps(values: Table, share: float, rng: np.random.Generator) -> Table:
    values[rng.random(values.shape) < share] = np.nan
    return values


def variables(rows: int, columns: int, gaps: float = 0.0, levels: int | None = None) -> Table:
    """Correlated normal variables in columns. `levels` cuts them to that many distinct values."""
    rng = np.random.default_rng(0)
    values = rng.normal(size=(rows, columns)) + 0.5 * rng.normal(size=(rows, 1))
    if levels:
        values = np.clip(np.floor((values + 2.5) * levels / 5), 0, levels - 1)
    return _with_gaps(values, gaps, rng)


def scores(tools: int, datasets: int, gaps: float = 0.0, effect: float = 3.0) -> Table:
    """Tool by dataset. The best tool leads the worst by `effect` standard errors.

    A lead of a few standard errors keeps p-values away from 0 and 1, where any two would agree.
    """
    rng = np.random.default_rng(0)
    leads = np.linspace(0, effect / np.sqrt(datasets), tools)
    return _with_gaps(rng.normal(size=(tools, datasets)) + leads[:, None], gaps, rng)


def criteria(tools: int, metrics: int) -> Table:
    """Tool by metric, between 0 and 1."""
    return np.random.default_rng(0).random((tools, metrics))
