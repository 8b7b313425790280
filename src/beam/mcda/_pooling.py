"""One pooled score per tool and dataset, for the dataset analyses."""

from dataclasses import dataclass

import numpy as np

from beam._core import checks
from beam._core.arrays import mean_present, refuse_cells
from beam._core.errors import BeamError, option
from beam._core.notes import Note
from beam._core.text import listed, plural
from beam._core.types import Floats, Labels, Names, Numbers, PerLabel
from beam._core.vocabulary import POLARITIES
from beam.mcda._normalize import min_max
from beam.mcda._reduce import read_tensor
from beam.stats._ties import TIE, merge_noise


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
    notes: tuple[Note, ...]
    ranks: Floats | None = None  # within each dataset, if runs decide them; the lowest is best

    def size_text(self) -> str:
        gaps = int(np.isnan(self.tensor).sum())
        return (
            f"{plural(len(self.tools), 'tool')}, {plural(len(self.datasets), 'dataset')} and "
            f"{plural(len(self.metrics), 'metric')}; "
            f"{gaps:,} of {self.tensor.size:,} cells are gaps"
        )


def _uneven_metrics(scaled: Floats, datasets: Names, metrics: list[str]) -> list[Note]:
    """A note if the pooled scores of the datasets do not all rest on the same metrics."""
    scored = np.count_nonzero(~np.isnan(scaled), axis=0) > 0
    lacking = ~scored & scored.any(axis=1, keepdims=True)
    if not lacking.any():
        return []
    names = [datasets[b] for b in np.flatnonzero(lacking.any(axis=1))]
    some = [metrics[j] for j in np.flatnonzero(lacking.any(axis=0))]
    fact = (
        f"There was no score for {listed(some, 4, 'or')} on some datasets ({listed(names, 4)}), so "
        "the datasets were pooled over different metrics, which can make one look easier or harder."
    )
    text = (
        f"{fact} With {option('shared_metrics', True)}, difficulty pools only the shared metrics."
    )
    return [Note("uneven_metrics", text, methods=fact, datasets=names, metrics=some)]


def pool(
    scores: Numbers,
    polarity: PerLabel[str],
    dataset_ids: Labels | None,
    tool_names: Labels | None,
    metric_ids: Labels | None,
) -> Pooled:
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
        text = f"Left out as constant or empty: {listed(dropped)}."
        notes.append(Note("metrics_not_pooled", text, metrics=dropped))
    if unscored and used:
        text = f"Left out for having no score: {listed(unscored)}."
        notes.append(Note("tools_left_out", text, names=unscored))
    notes += _uneven_metrics(scaled[:, :, used], datasets, [metrics[j] for j in used])
    return Pooled(tensor, higher, tools, datasets, metrics, tuple(used), pooled, tuple(notes))


def largest(values: Floats, names: Names | None) -> str | None:
    """The name with the largest finite value; among equal ones, the first in the alphabet."""
    if names is None or np.isnan(values).all():
        return None
    return min(names[i] for i in np.flatnonzero(values >= np.nanmax(values) - TIE))
