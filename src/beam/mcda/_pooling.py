"""One pooled score per tool and dataset, for the dataset analyses."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from beam._core import checks
from beam._core.arrays import Floats, Names, mean_present, refuse_cells
from beam._core.errors import BeamError
from beam._core.text import listed, plural
from beam._core.vocabulary import POLARITIES
from beam.mcda._normalize import min_max
from beam.mcda._reduce import read_tensor
from beam.mcda._ties import TIE, merge_noise


@dataclass(frozen=True, eq=False)
class Pooled:
    """A tensor, and its metrics oriented, min-max scaled over all their cells, and averaged."""

    tensor: Floats
    higher_is_better: tuple[bool, ...]
    tools: Names
    datasets: Names
    metrics: Names
    used: tuple[int, ...]  # the metrics that are not constant
    scores: Floats  # tool by dataset
    notes: tuple[str, ...]

    def size_text(self) -> str:
        gaps = int(np.isnan(self.tensor).sum())
        return (
            f"{plural(len(self.tools), 'tool')}, {plural(len(self.datasets), 'dataset')} and "
            f"{plural(len(self.metrics), 'metric')}; "
            f"{gaps:,} of {self.tensor.size:,} cells are gaps"
        )


def pool(scores: Any, polarity: Any, dataset_ids: Any, tool_names: Any, metric_ids: Any) -> Pooled:
    tensor, tools, datasets, metrics = read_tensor(scores, tool_names, dataset_ids, metric_ids)
    directions = checks.per_label(polarity, metrics, "polarity")
    for direction, metric in zip(directions, metrics, strict=True):
        if checks.choice(direction, POLARITIES, f"The polarity of {metric}") == "target_value":
            raise BeamError(
                f"{metric} is a target_value metric, which cannot be pooled. "
                "Drop it from this analysis."
            )
    refuse_cells(
        np.isinf(tensor),
        tensor,
        lambda i, b, j: f"{metrics[j]} of {tools[i]} on {datasets[b]}",
        "An infinite score cannot be scaled",
        "Make it a gap.",
    )
    higher = tuple(direction == "higher_is_better" for direction in directions)
    scaled, used = np.full(tensor.shape, np.nan), []
    for j in range(len(metrics)):
        tensor[:, :, j] = merge_noise(tensor[:, :, j])
        present = ~np.isnan(tensor[:, :, j])
        values = tensor[present, j]
        if len(values) and values.min() < values.max():
            scaled[present, j] = min_max(values if higher[j] else -values)
            used.append(j)
    dropped = [metric for j, metric in enumerate(metrics) if j not in used]
    pooled = mean_present(np.sort(scaled, axis=2), axis=2)
    unscored = [tools[i] for i in np.flatnonzero(np.isnan(pooled).all(axis=1))]
    notes = []
    if dropped:
        notes.append(f"Left out as constant or empty: {listed(dropped)}.")
    if unscored and used:
        notes.append(f"Left out for having no score: {listed(unscored)}.")
    return Pooled(tensor, higher, tools, datasets, metrics, tuple(used), pooled, tuple(notes))


def largest(values: Floats, names: Names | None) -> str | None:
    """The name with the largest finite value; among equal ones, the first in the alphabet."""
    if names is None or np.isnan(values).all():
        return None
    return min(names[i] for i in np.flatnonzero(values >= np.nanmax(values) - TIE))
