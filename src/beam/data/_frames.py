"""The runs and the annotations of a table of scores, as data frames."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, TypeAlias

import numpy as np

from beam._core.types import Ints, Names
from beam.data._runs import STATUSES, UNKNOWN, Runs

if TYPE_CHECKING:
    import pandas as pd

    from beam.data._scores import Scores


# For each descriptive column, its entries by label.
Annotations: TypeAlias = Mapping[str, Mapping[str, str | float]]


def info_frame(info: Annotations, labels: Names, noun: str) -> "pd.DataFrame":
    import pandas as pd

    columns = {name: [entries.get(label) for label in labels] for name, entries in info.items()}
    return pd.DataFrame(columns, pd.Index(labels, name=noun))


def runs_frame(scores: "Scores") -> "pd.DataFrame":
    import pandas as pd

    flat = scores.values.ravel()
    status = np.where(np.isnan(flat), UNKNOWN, 0).astype(np.int8)
    runs = scores._runs or Runs(np.arange(flat.size), np.zeros_like(status), flat, status)
    tool, dataset, metric = np.unravel_index(runs.cell, scores.values.shape)

    def named(names: Names, codes: Ints) -> "pd.Index":
        return pd.Index(names).take(codes)

    columns = {
        "tool": named(scores.tool_names, tool),
        "dataset": named(scores.dataset_names, dataset),
        "replicate": named(runs.replicate_names, runs.replicate),
        "metric": named(scores.metric_ids, metric),
        "value": runs.value,
        "status": named(STATUSES, runs.status),
    }
    return pd.DataFrame(columns if runs.limit is None else columns | {"limit": runs.limit})
