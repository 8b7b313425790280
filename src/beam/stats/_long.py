"""A data frame with one row per score, turned into a tool-by-dataset table."""

from typing import TYPE_CHECKING, TypeAlias

import numpy as np

from beam._core import checks, foreign, limits
from beam._core.arrays import Matrix, as_floats
from beam._core.errors import BeamError
from beam._core.text import listed
from beam._core.types import Ints, Names

if TYPE_CHECKING:
    import pandas as pd

# The names of the columns that hold the tools, the datasets and the scores.
Columns: TypeAlias = tuple[str | None, str | None, str | None]


def _keys(column: "pd.Series", noun: str) -> tuple[Ints, Names]:
    """The position of each row's label among the labels, which are in order of appearance."""
    codes, labels = column.factorize()
    if (codes < 0).any():
        row = column.index[int(codes.argmin())]
        raise BeamError(f"Row {row} of scores names no {noun} in the column {column.name!r}.")
    return codes, checks.labels(labels, len(labels), f"the {noun} names")


def widen(scores: object, columns: Columns) -> Matrix:
    """The table with tools in rows. A combination that has no row is a gap."""
    arguments = ("tool", "dataset", "score")
    if absent := [name for name, given in zip(arguments, columns, strict=True) if given is None]:
        raise BeamError(f"Long data needs tool, dataset and score. Also give {listed(absent)}.")
    frame = foreign.as_frame(scores)
    if frame is None:
        raise BeamError("tool, dataset and score name columns, so scores must be a data frame.")
    if any(name is not None for name in frame.index.names):
        frame = frame.reset_index(allow_duplicates=True)
    names = [str(name) for name in frame.columns]
    places = [checks.position(str(name), names, "column") for name in columns]
    if len(set(places)) < 3:
        raise BeamError("tool, dataset and score must name three different columns.")
    rows, tools = _keys(frame.iloc[:, places[0]], "tool")
    blocks, datasets = _keys(frame.iloc[:, places[1]], "dataset")
    limits.within(len(tools) * len(datasets), limits.CELLS, "cells in scores")
    counts = np.bincount(rows * len(datasets) + blocks)
    if counts.max(initial=0) > 1:
        i, b = divmod(int(counts.argmax()), len(datasets))
        raise BeamError(
            f"{tools[i]} has {counts.max()} rows for {datasets[b]}, but the test takes one score "
            "per tool and dataset. Keep the rows of one metric and average the replicates, or "
            "use beam.compare, which does both."
        )
    values = np.full((len(tools), len(datasets)), np.nan)
    values[rows, blocks] = as_floats(frame.iloc[:, places[2:]], "scores", 2)[:, 0]
    return Matrix(values, tools, datasets, bool(np.isnan(values).any()))
