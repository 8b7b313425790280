"""The labels that have a meaning to beam."""

import re

import numpy as np

from beam._core.types import Ints, Names

# The labels of an axis that a table does not have.
NO_DATASET = "all"
NO_METRIC = "score"

REPLICATE = r"(?:fold|split|seed|run|rep|replicate|repeat|resample|trial)[ _.-]?\d+"

_REPLICATE = re.compile(REPLICATE, re.I)


def is_replicate(name: str) -> bool:
    return bool(_REPLICATE.fullmatch(name.strip()))


def indices_of(names: Names, among: Names) -> Ints:
    index = {name: i for i, name in enumerate(among)}
    return np.array([index[name] for name in names], np.int64)


# In a table with items, a cell's runs are told apart by their item and their replicate.
_JOINT = "\x1f"


def run_label(cluster: str, item: str, replicate: str) -> str:
    return _JOINT.join(x.replace(_JOINT, " ") for x in (cluster, item, replicate))


def run_keys(labels: Names) -> list[tuple[Names, Ints]]:
    """For the clusters, the items and the replicates: their names, and the index of each label."""
    found = []
    for parts in zip(*(label.split(_JOINT) for label in labels), strict=True):
        names = tuple(dict.fromkeys(parts))
        found.append((names, indices_of(parts, names)))
    return found
