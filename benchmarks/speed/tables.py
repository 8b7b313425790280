"""The seeded arrays that beam and its peers both receive."""

import json
import tempfile
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

import numpy as np
from numpy.typing import NDArray

if TYPE_CHECKING:
    import pandas as pd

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


def answers(tools: int, items: int) -> Table:
    """Tool by item: 1 for a right answer and 0 for a wrong one. The items vary in difficulty."""
    return (scores(tools, items, effect=8) > np.random.default_rng(1).normal(size=items)) * 1.0


def criteria(tools: int, metrics: int) -> Table:
    """Tool by metric, between 0 and 1."""
    return np.random.default_rng(0).random((tools, metrics))


def leaderboard(tools: int, datasets: int, gaps: float = 0.0, spread: float = 1.0) -> Table:
    """Accuracies to six decimals. The tools' means vary by `spread` times the noise of a score."""
    rng = np.random.default_rng(0)
    merits = rng.normal(size=(tools, datasets)) + spread * rng.normal(size=(tools, 1))
    return _with_gaps(np.round(1 / (1 + np.exp(-merits / 2)), 6), gaps, rng)


def runs(tools: int, datasets: int, replicates: int) -> Table:
    """Tool by dataset by replicate."""
    noise = np.random.default_rng(1).random((tools, datasets, replicates))
    return np.round(0.8 * leaderboard(tools, datasets)[:, :, None] + 0.2 * noise, 6)


def long_form(x: Table, metric: str = "score") -> "pd.DataFrame":
    """One row per score that is present, with labels that sort as the array does."""
    import pandas as pd

    present = ~np.isnan(x)
    columns = {
        axis: np.array([f"{axis[0]}{i:06}" for i in range(size)])[index]
        for axis, size, index in zip(
            ("tool", "dataset", "replicate"), x.shape, np.nonzero(present), strict=False
        )
    }
    return pd.DataFrame(columns | {metric: x[present]})


def json_files(x: Table) -> tempfile.TemporaryDirectory[str]:
    """A folder with one small file for each run. It goes when nothing refers to it."""
    folder = tempfile.TemporaryDirectory()
    for (i, j), score in np.ndenumerate(x):
        run = {"tool": f"t{i}", "dataset": f"d{j}", "r2": score, "runtime": 1.5, "memory": 200}
        Path(folder.name, f"{i:03}_{j:03}.json").write_text(json.dumps(run))
    return folder
