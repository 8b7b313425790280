"""The weights of the datasets, and the groups behind them."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from beam._core import checks
from beam._core.errors import BeamError, option
from beam._core.text import listed, suggestion
from beam._core.types import Floats, Ints, Names
from beam.data._scores import Scores, entry_text


@dataclass(frozen=True, eq=False)
class Weighting:
    weights: Floats | None = None  # they sum to 1; None if they are equal
    groups: Ints | None = None  # the index of each dataset's group
    group_names: Names = ()


def annotation(scores: Scores, noun: str, column: str, argument: str) -> list[str]:
    """The entries of a column of the tool or dataset annotations, one per label, as text."""
    info = scores._tool_info if noun == "tool" else scores._dataset_info
    if column not in info:
        known = f"The columns are {listed(info)}." if info else "The table has no such columns."
        raise BeamError(
            f"{option(argument, column)} must name a column that describes the {noun}s."
            f"{suggestion(column, info)} {known} Declare one with {option(f'{noun}_info')} when "
            "the table is read."
        )
    entries = [info[column].get(name) for name in scores._axes[noun]]
    blank = [x is None or x != x for x in entries]
    if any(blank):
        names = (name for name, lacks in zip(scores._axes[noun], blank, strict=True) if lacks)
        raise BeamError(f"The column {column} has no entry for {listed(names)}.")
    return [entry_text(x) for x in entries if x is not None]


def _given_weights(scores: Scores, given: Mapping[str, float]) -> Floats:
    names, others = scores.dataset_names, set(scores._origin.left_out.get("dataset", ()))
    for name in given.keys() - others - set(names):
        checks.position(name, names, "dataset")
    if lacking := [name for name in names if name not in given]:
        raise BeamError(f"{option('dataset_weights')} has no weight for {listed(lacking)}.")
    weights = np.array([given[name] for name in names], float)
    if not weights.any():
        raise BeamError(f"{option('dataset_weights')} gives every dataset a weight of 0.")
    return weights / weights.max()


def weighting(scores: Scores, given: str | Mapping[str, float] | None) -> Weighting:
    """The weights that `dataset_weights` asks for."""
    if given is None:
        return Weighting()
    groups, names = None, []
    if isinstance(given, str):
        entries = annotation(scores, "dataset", given, "dataset_weights")
        distinct, groups = np.unique(entries, return_inverse=True)
        weights, names = 1 / np.bincount(groups)[groups], distinct.tolist()
    else:
        weights = _given_weights(scores, given)
    equal = (weights == weights[0]).all()
    return Weighting(None if equal else weights / weights.sum(), groups, tuple(names))
