"""From a sheet and its layout to Scores."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import msgspec
import numpy as np
import pandas as pd

from beam._core import checks, limits
from beam._core.arrays import Floats, Ints, Mask
from beam._core.errors import BeamError, collecting, option
from beam._core.text import listed
from beam.cards import Registry
from beam.io import _columns
from beam.io._columns import Labels
from beam.io._layout import AXES, Layout, find_layout
from beam.io._metrics import find_metric, metric_ids, metric_positions, with_polarity
from beam.io._numbers import is_gap
from beam.io._options import ReadOptions
from beam.io._replicates import average, first_repeat
from beam.io._scores import NO_DATASET, NO_METRIC, Scores
from beam.io._sheet import Sheet, cell_text, open_sheet

# A tensor this large and this empty comes from a mistaken label column, not from a benchmark.
_SPARSE_CELLS, _SPARSE_SHARE = 5_000_000, 1e-3
_COMMENT_OR_RULE = re.compile(r"#.*|:?-{3,}:?")


class _Reading:
    """One table on its way to a tensor. Rows and columns that hold no scores drop out in turn."""

    def __init__(self, sheet: Sheet, layout: Layout, options: ReadOptions) -> None:
        self.sheet, self.layout, self.options = sheet, layout, options
        self.header = [name.strip() for name in sheet.header]
        self.columns = layout.values
        self.marks = _columns.sampled_marks(sheet, layout.values)
        decimal = options.decimal or ("," if self.marks == {","} else ".")
        self.body = sheet.read(layout.labels, decimal)
        self.rows: Ints | None = None  # the rows of the body that are kept, if not all
        self.ignored: list[str] = []
        self.keys = {
            axis: Labels(list(checks.numbered(axis, len(self.body))), np.arange(len(self.body)))
            if j is None
            else _columns.read_labels(self.body[j], "row" if axis == "wide" else axis)
            for axis, j in layout.keys.items()
        }
        self.replicates = [
            _columns.read_labels(self.body[j], "replicate") for j in layout.replicates
        ]

    def row_number(self, i: int) -> int:
        return self.sheet.first_row + int(i if self.rows is None else self.rows[i])

    def where(self, i: int, j: int) -> str:
        return f"Row {self.row_number(i)}, column {self.header[self.columns[j]]}"

    def keep_rows(self, keep: Mask) -> None:
        if keep.all():
            return

        def kept(labels: Labels) -> Labels:
            codes, used = pd.factorize(labels.codes[keep])
            return Labels([labels.names[i] for i in used], codes)

        self.rows = np.flatnonzero(keep) if self.rows is None else self.rows[keep]
        self.keys = {axis: kept(labels) for axis, labels in self.keys.items()}
        self.replicates = [kept(labels) for labels in self.replicates]
        self.body = self.body[keep]

    def drop_repeated_headers(self) -> None:
        """Tables that were pasted together repeat their header."""
        (names, codes), j = next(iter(self.keys.values())), self.layout.labels[:1]
        if j and self.header[j[0]] in names and (last := self.columns[-1:]):
            again = codes == names.index(self.header[j[0]])
            cells = self.body[last[0]][again].map(cell_text).astype(str).str.strip()
            again[again] = cells.to_numpy() == self.header[last[0]]
            self.keep_rows(~again)

    def choose_columns(self, registry: Registry) -> None:
        """Leave out the empty columns, and those of text that no card claims."""
        if self.layout.across is None or self.options.score is not None:
            return
        kept, kinds = [], self.body.dtypes.to_list()
        for j in self.columns:
            name = self.header[j]
            if not name:
                filled = self.body[j].map(lambda cell: not is_gap(cell_text(cell))).to_numpy(bool)
                if filled.any() and _columns.holds_scores(self.body[j], 0):
                    raise BeamError(
                        f"Column {j + 1} has no header, but row {self.row_number(filled.argmax())} "
                        "has a score in it. Name the column, or put quotes around any cell that "
                        "holds the separator."
                    )
            elif (
                kinds[j].kind in "biuf"
                or registry.find(name)
                or _columns.holds_scores(self.body[j], 0.5 * (self.layout.across == "metric"))
            ):
                kept.append(j)
            else:
                self.ignored.append(name)
        if not kept:
            raise BeamError(f"No column holds scores. The columns are {listed(self.header, 25)}.")
        self.columns = kept

    def drop_rows_without_scores(self, values: Floats) -> Mask:
        """Empty rows and notes go. A row that has scores must have its labels."""
        keep = np.ones(len(values), bool)
        for axis, (names, codes) in self.keys.items():
            odd = [
                i for i, name in enumerate(names) if not name or _COMMENT_OR_RULE.fullmatch(name)
            ]
            if odd:
                rows = np.flatnonzero(np.isin(codes, odd))
                empty = np.isnan(values[rows]).all(axis=1)
                keep[rows[empty]] = False
                if unnamed := [i for i in rows[~empty][:1000] if not names[codes[i]]]:
                    raise BeamError(
                        f"Row {self.row_number(unnamed[0])} has a score but no "
                        f"{'label' if axis == 'wide' else axis}. Fill in every label, also under "
                        "merged cells, or remove the row if it is a total."
                    )
        self.keep_rows(keep)
        return keep

    def refuse_repeats(self) -> None:
        columns = [*self.keys.values(), *self.replicates]
        if pair := first_repeat(columns, len(self.body)):
            spare = [
                name
                for j, name in enumerate(self.header)
                if name
                and j not in (*self.layout.labels, *self.columns)
                and len({cell_text(self.body[j].iloc[i]) for i in pair}) > 1
            ]
            hint = f" ({listed(spare, 5, 'or')})" * bool(spare)
            raise BeamError(
                f"Rows {listed(map(self.row_number, pair))} are both for "
                f"{', '.join(names[codes[pair[0]]] for names, codes in columns)}. Remove one or, if "
                f"a column tells them apart{hint}, name it "
                f"with {option('replicate')} or {option('dataset')}."
            )


def _wide_axis(names: Sequence[str], wanted: Sequence[str], polarity: Any, cards: Registry) -> str:
    """What the columns of a wide table seem to be. The analysis has the last word."""
    claimed = [*wanted, *(polarity if isinstance(polarity, Mapping) else ())]
    known = any(cards.find(name) for name in names[: limits.METRICS])
    known = known or any(find_metric(name, names, cards) is not None for name in claimed)
    return "metric" if known or isinstance(polarity, list | tuple) else "dataset"


def _check_size(axes: Mapping[str, Labels], n_scores: int) -> int:
    size = math.prod(len(labels.names) for labels in axes.values())
    shape = " × ".join(f"{len(labels.names):,} {axis}s" for axis, labels in axes.items())
    advice = f"The table has {shape}; check that each label column holds what it should."
    limits.within(size, limits.CELLS, "cells", advice)
    if size > _SPARSE_CELLS and n_scores < _SPARSE_SHARE * size:
        raise BeamError(f"Only {n_scores:,} of {size:,} cells would have a score. {advice}")
    return size


def _read(
    source: Any,
    options: ReadOptions,
    wanted: Sequence[str],
    wide: str | None,
    polarity: Any,
    cards: Registry,
) -> Scores:
    sheet = open_sheet(source, options)
    if not sheet.sample:
        raise BeamError(f"{sheet.origin.name or 'The table'} has a header but no rows of scores.")
    layout = find_layout(sheet, options)
    reading = _Reading(sheet, layout, options)
    reading.drop_repeated_headers()
    across, undecided = layout.across, wide is None and "wide" in (layout.across, *layout.keys)
    if across == "wide":
        names = [reading.header[j] for j in layout.values]
        across = wide or _wide_axis(names, wanted, polarity, cards)
    elif "wide" in reading.keys:
        rows = reading.keys.pop("wide")
        axis = wide or _wide_axis(rows.names, wanted, polarity, cards)
        numbered = list(checks.numbered(axis, len(rows.names)))
        reading.keys[axis] = (
            rows if layout.keys["wide"] is not None else rows._replace(names=numbered)
        )

    # Metrics that are not wanted go before their scores are checked.
    only_metric = NO_METRIC
    if wanted and across == "metric":
        names = [reading.header[j] for j in layout.values]
        reading.columns = [layout.values[j] for j in metric_positions(wanted, names, cards)]
    else:
        reading.choose_columns(cards)
        if wanted and "metric" in reading.keys:
            names, codes = reading.keys["metric"]
            reading.keep_rows(np.isin(codes, metric_positions(wanted, names, cards)))
        elif len(wanted) > 1:
            raise BeamError(f"The table holds one metric, by dataset, not {listed(wanted)}.")
        elif wanted:
            only_metric, undecided = wanted[0], False

    values, percent = _columns.read_scores(
        reading.body[reading.columns], reading.marks, options, reading.where
    )
    if not (keep := reading.drop_rows_without_scores(values)).all():
        values, percent = values[keep], None if percent is None else percent[keep]
    if np.isnan(values).all():
        raise BeamError(f"{sheet.origin.name or 'The table'} holds no scores, only gaps.")
    reading.refuse_repeats()
    _columns.warn_of_ignored(reading.ignored)

    axes = {"dataset": Labels([NO_DATASET], np.zeros((1, 1), np.int64))}
    axes["metric"] = axes["dataset"]._replace(names=[only_metric])
    axes |= {axis: Labels(names, codes[:, None]) for axis, (names, codes) in reading.keys.items()}
    if across is not None:
        names = [reading.header[j] for j in reading.columns]
        axes[across] = Labels(names, np.arange(len(names))[None])
    axes = {axis: axes[axis] for axis in AXES}
    size = _check_size(axes, values.size)
    for axis, labels in axes.items():
        if len(labels.names) > 1:
            _columns.warn_of_labels(labels.names, axis)
    if percent is not None:
        metric_of = np.broadcast_to(axes["metric"].codes, values.shape)
        _columns.check_percentages(values, percent, metric_of, reading.where)

    tools, datasets, metrics = (labels.names for labels in axes.values())
    shape = len(tools), len(datasets), len(metrics)
    cells = np.zeros(values.shape, np.int64)
    for labels in axes.values():
        cells *= len(labels.names)
        cells += labels.codes

    def describe(cell: int) -> str:
        i, b, j = np.unravel_index(cell, shape)
        return f"{metrics[j]} of {tools[i]} on {datasets[b]}"

    if reading.replicates:
        tensor, replicates = average(cells.ravel(), values.ravel(), size, describe)
    else:
        tensor, replicates = np.full(size, np.nan), None
        tensor[cells.ravel()] = values.ravel()
    origin = replace(
        sheet.origin,
        options=msgspec.to_builtins(options),
        replicates=replicates,
        undecided=undecided,
    )
    scores = Scores(
        tensor.reshape(shape),
        tuple(tools),
        tuple(datasets),
        tuple(metric_ids(metrics)),
        _origin=origin,
    )
    if wanted and len(metrics) > 1:
        scores = scores.select(metrics=metric_positions(wanted, scores.metric_ids, cards))
    return scores


def read_table(
    source: Any,
    options: ReadOptions,
    wanted: Sequence[str] | None = None,
    wide: str | None = None,
    polarity: Any = None,
    cards: Registry | None = None,
) -> Scores:
    """Read a table, gathering the warnings in the result.

    `wide` says whether a wide table's columns are each a "metric" or a "dataset".
    """
    cards = cards or Registry()
    with collecting() as notes:
        scores = _read(source, options, wanted or (), wide, polarity, cards)
    return replace(with_polarity(scores, polarity, cards), warnings=tuple(notes))
