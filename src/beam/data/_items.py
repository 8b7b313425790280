"""Items as the sample: each takes the place of a dataset, with a share of that dataset's weight."""

import math
from collections import Counter
from dataclasses import replace

import numpy as np

from beam._core import limits
from beam._core.errors import BeamError, Fact, collecting, warn
from beam._core.types import Ints
from beam.data._labels import NO_DATASET, indices_of, run_keys
from beam.data._scores import Scores
from beam.stats._runs import Runs

# The columns of the annotations that say where an item belongs.
DATASET, CLUSTER = "dataset", "cluster of items"


def across_items(scores: Scores) -> Scores:
    """The scores with one column for each item of each dataset. An absent item is a gap."""
    runs, datasets = scores._runs, scores.dataset_names
    (clusters, cluster), (items, item), (replicates, replicate) = run_keys(runs.replicate_names)
    key = (runs.dataset * len(clusters) + cluster[runs.replicate]) * len(items) + item[
        runs.replicate
    ]
    used, column = np.unique(key, return_inverse=True)
    places = np.unravel_index(used, (len(datasets), len(clusters), len(items)))
    homes, related, own = (
        [names[i] for i in at]
        for names, at in zip((datasets, clusters, items), places, strict=True)
    )
    labels = [f"{home}/{x}" for home, x in zip(homes, own, strict=True)] if datasets[1:] else own
    if len(set(labels)) < len(labels):  # Items are numbered within their clusters.
        labels = [f"{home}/{c}/{x}" for home, c, x in zip(homes, related, own, strict=True)]
    shape = (*runs.shape[:2], len(used))
    limits.within(math.prod(shape), limits.CELLS, "cells")
    cell = runs.cell // len(datasets) * len(used) + column
    runs = Runs.of(
        shape, cell, runs.value, runs.status, replicate[runs.replicate], replicates, runs.limit
    )
    info = {
        name: {x: entries[home] for x, home in zip(labels, homes, strict=True) if home in entries}
        for name, entries in scores._dataset_info.items()
    } | {DATASET: dict(zip(labels, homes, strict=True))}
    if any(clusters):
        info[CLUSTER] = dict(zip(labels, related, strict=True))
    if len(set(labels)) < len(labels):
        raise BeamError("Two items have the same label once their dataset is put before it.")

    sample = "clusters of related items" if any(clusters) else "items"
    text = f"The {sample} were taken as the sample"
    text += "." if datasets == (NO_DATASET,) else ", so the results say nothing about other tasks."
    warn([Fact("over_items", text, methods=text)])
    origin = replace(scores._origin, items="across")
    return replace(
        scores,
        values=runs.table,
        dataset_names=tuple(labels),
        _runs=runs,
        _dataset_info=info,
        _origin=origin,
    )


def with_sizes(scores: Scores) -> Scores:
    """The scores, with each dataset's number of items as the annotation `size`."""
    with collecting():
        homes = across_items(scores)._dataset_info[DATASET].values()
    sizes = {str(name): float(n) for name, n in Counter(homes).items()}
    return replace(scores, _dataset_info={"size": sizes, **scores._dataset_info})


def as_items(scores: Scores) -> Scores:
    """The scores of a table whose datasets are the items of one benchmark."""
    info = {**scores._dataset_info, DATASET: dict.fromkeys(scores.dataset_names, NO_DATASET)}
    return replace(scores, _dataset_info=info, _origin=replace(scores._origin, items="across"))


def datasets_of(scores: Scores) -> tuple[Scores, Ints]:
    """The datasets of scores across items, and the index of each item's dataset."""
    homes = [str(scores._dataset_info[DATASET][x]) for x in scores.dataset_names]
    firsts = dict(zip(homes, scores.dataset_names, strict=True))
    info = {
        name: {home: entries[x] for home, x in firsts.items() if x in entries}
        for name, entries in scores._dataset_info.items()
    }
    blank = np.full((1, len(firsts), 1), np.nan)
    origin = replace(scores._origin, items=None)
    whole = Scores(blank, ("tool",), tuple(firsts), ("score",), _dataset_info=info, _origin=origin)
    return whole, indices_of(tuple(homes), whole.dataset_names)
