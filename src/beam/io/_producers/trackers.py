"""The tables of experiment trackers, in which parameters stand beside metrics."""

from collections.abc import Callable
from dataclasses import replace

import pandas as pd

from beam._core.errors import Fact, warn
from beam._core.text import plural
from beam._core.types import Mask
from beam.io._formats.sheet import Sheet, rows_where
from beam.io._notation import usual_role
from beam.io._producers.source import Source


def _tracked(
    sheet: Sheet, producer: str, is_metric: Callable[[str], bool], own: tuple[str, ...]
) -> Sheet:
    """`own` is how the names of the tracker's own bookkeeping start."""
    return replace(
        sheet,
        producer=producer,
        settings=frozenset(name for name in sheet.header if not is_metric(name)),
        unused=sheet.unused | {name for name in sheet.header if name.startswith(own)},
    )


def mlflow(sheet: Sheet, source: Source) -> Sheet | None:
    """The frame of mlflow.search_runs. A parent only holds other runs."""
    if not {"run_id", "experiment_id", "status", "artifact_uri"} <= set(sheet.header):
        return None
    if (parent := sheet.find("tags.mlflow.parentRunId")) is not None:
        run = sheet.header.index("run_id")

        def is_child(body: pd.DataFrame) -> Mask:
            parents = body[run].astype(str).isin(body[parent].astype(str)).to_numpy()
            if count := int(parents.sum()):
                warn([Fact("parents_left_out", f"Left out {plural(count, 'parent run')}.")])
            return ~parents

        sheet = rows_where(sheet, (run, parent), is_child)
    own = ("experiment_id", "artifact_uri", "start_time", "end_time", "tags.mlflow.")
    return _tracked(sheet, "MLflow", lambda name: name.startswith("metrics."), own)


def optuna(sheet: Sheet, source: Source) -> Sheet | None:
    """The frame of Study.trials_dataframe."""
    if not {"number", "datetime_start", "state"} <= set(sheet.header):
        return None

    def is_metric(name: str) -> bool:
        return name.startswith("value") or (name != "duration" and source.request.is_metric(name))

    return _tracked(sheet, "Optuna", is_metric, ("datetime_", "duration", "system_attrs_"))


def wandb(sheet: Sheet, source: Source) -> Sheet | None:
    """The table of runs that the web page exports.

    It does not mark its configuration, so only a column with a card or that is asked for is a
    metric.
    """
    if not {"Name", "State", "Created"} <= set(sheet.header):
        return None
    own: tuple[str, ...] = ("Notes", "User", "Tags", "Created", "Updated", "Sweep", "_")
    own += ("Name",) if "tool" in map(usual_role, sheet.header) else ()
    return _tracked(sheet, "Weights & Biases", source.request.is_metric, own)
