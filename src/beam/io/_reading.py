"""One table on its way to a list of runs."""

import re
from collections.abc import Mapping

import numpy as np
import pandas as pd

from beam._core import checks
from beam._core.errors import warn
from beam._core.notes import Note
from beam._core.types import Ints, Mask
from beam.data._labels import NO_DATASET, NO_METRIC
from beam.io._columns import Labels, combined, merged, read_labels
from beam.io._layout import AXES, Layout
from beam.io._replicates import pairing_columns
from beam.io._request import Request
from beam.io._sheet import Sheet
from beam.io._statuses import StatusWords

# What stands in a column of labels between the rows of scores: a comment, or a rule.
NOT_A_LABEL = re.compile(r"|#.*|```.*|:?-{3,}:?", re.S)


class Reading:
    """The rows and columns that hold scores, with their labels. The others drop out in turn."""

    def __init__(self, sheet: Sheet, layout: Layout, request: Request, body: pd.DataFrame) -> None:
        self.sheet, self.header, self.layout, self.body = sheet, sheet.header, layout, body
        self.request, self.options = request, request.options
        self.words = StatusWords(self.options.statuses or {}, self.options.gap_words)
        self.rows: Ints | None = None  # the rows of the body that are kept, if not all
        self.columns, self.across = layout.values, dict(layout.across)
        self.status, self.only_metric = layout.status, NO_METRIC
        self.renamed: set[str] = set()
        self.keys = {axis: self._key(axis, columns) for axis, columns in layout.keys.items()}
        self.replicates = {j: read_labels(body[j], "replicate") for j in layout.replicates}
        self.other_metrics: list[str] = []
        self.unwanted: set[str] = set()  # metrics that are read only for how their runs ended
        self.passed_over: set[int] = set()  # the columns of metrics that are not wanted

    def _key(self, axis: str, columns: tuple[int, ...]) -> Labels:
        if not columns:
            if not self.sheet.typed:
                text = "The table has no column of labels, so its rows are numbered."
                warn([Note("rows_numbered", text)])
            return Labels(list(checks.numbered(axis, len(self.body))), np.arange(len(self.body)))
        noun = "row" if axis == "wide" else axis
        labels = combined([read_labels(self.body[j], noun) for j in columns], noun)
        names: Mapping[str, str] = self.options.rename or {}
        self.renamed |= names.keys() & labels.names
        return merged([names.get(x, x) for x in labels.names], labels.codes) if names else labels

    @property
    def label_columns(self) -> list[int]:
        return [j for columns in self.layout.keys.values() for j in columns] + list(self.replicates)

    @property
    def spare_columns(self) -> list[int]:
        """The named columns that have no role."""
        scored = set(self.columns) - self.passed_over
        used = {*self.label_columns, *scored, self.status, self.layout.limit}
        return [
            j
            for j, name in enumerate(self.header)
            if j not in used and name and name not in self.sheet.unused
        ]

    def row_name(self, i: int | np.integer) -> str:
        return self.sheet.row_name(int(i if self.rows is None else self.rows[i]))

    def where(self, i: int, j: int) -> str:
        return f"Row {self.row_name(i)}, column {self.header[self.columns[j]]}"

    def keep_rows(self, keep: Mask) -> None:
        if not keep.all():
            self.rows = np.flatnonzero(keep) if self.rows is None else self.rows[keep]
            self.keys = {axis: labels.kept(keep) for axis, labels in self.keys.items()}
            self.replicates = {j: labels.kept(keep) for j, labels in self.replicates.items()}
            self.body = self.body[keep]

    def labels_across(self, axis: str) -> Labels:
        """The label of each column of scores. A column without replicates holds one run."""
        names = [self.across[axis].get(j, "all") for j in self.columns]
        return merged(names, np.arange(len(names)))

    def axes(self) -> dict[str, Labels]:
        """The labels of each axis, with codes that broadcast to the block of scores."""
        single = np.zeros((1, 1), np.int8)
        axes = {
            "dataset": Labels([NO_DATASET], single),
            "metric": Labels([self.only_metric], single),
        }
        axes |= {axis: Labels(names, codes[:, None]) for axis, (names, codes) in self.keys.items()}
        for axis in self.across:
            names, codes = self.labels_across(axis)
            axes[axis] = Labels(names, codes[None])
        return {axis: axes[axis] for axis in AXES}

    def wanted(self) -> Mask:
        """Which cells of the block hold a metric that is asked for. It broadcasts to the block."""
        names, codes = self.axes()["metric"]
        return np.array([name not in self.unwanted for name in names], bool)[codes]

    def replicate_labels(self) -> Labels:
        """The labels that pair the runs, with codes that broadcast to the block of scores."""
        columns = {self.header[j]: labels for j, labels in self.replicates.items()}
        paired = [columns[name] for name in pairing_columns(columns, list(self.keys.values()))]
        names, codes = combined(paired, "replicate") if paired else (["1"], np.zeros(1, np.int8))
        if "replicate" not in self.across:
            return Labels(names, codes[:, None])
        folds, places = self.labels_across("replicate")
        names = [f"{name}/{fold}" for name in names for fold in folds] if paired else folds
        return Labels(names, codes[:, None].astype(np.int64) * len(folds) + places)
