"""One table on its way to a list of runs: the rows and the columns that hold them."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from beam._core import checks, limits
from beam._core.errors import BeamError, Fact, option, warn
from beam._core.text import listed, suggestion
from beam._core.types import Ints, Mask
from beam.cards._registry import find_metric, metric_positions
from beam.data._labels import NO_DATASET, NO_METRIC, run_label
from beam.io._formats.sheet import (
    Labels,
    Sheet,
    cell_text,
    combined,
    merged,
    read_labels,
    rows_where,
)
from beam.io._layouts import AXES, Layout, columns_of
from beam.io._notation import (
    IDENTIFIER,
    SIZE,
    StatusWords,
    header_key,
    is_gap,
    is_number,
    is_search,
    is_summary,
    is_unfinished,
    resembles_score,
    usual_role,
)
from beam.io._options import ReadOptions, Request

# A tool may have a seed or a run number of its own beside the fold that all tools share.
_PRIVATE = re.compile(r"(random_)?(seed|state|run|trial)(_?id)?")


def first_repeat(columns: Sequence[Labels], n_rows: int) -> tuple[int, int] | None:
    """The first two rows that agree in all these columns."""
    key, size = np.zeros(n_rows, np.int64), 1
    for names, codes in columns:
        key, size = key * len(names) + codes, size * len(names)
        if size > 8 * n_rows:
            key, distinct = pd.factorize(key)
            size = len(distinct)
    if np.bincount(key).max(initial=0) < 2:
        return None
    second = int(pd.Series(key).duplicated().to_numpy().argmax())
    return int((key == key[second]).argmax()), second


def pairing_columns(replicates: Mapping[str, Labels], keys: Sequence[Labels]) -> list[str]:
    """The replicate columns without the seeds and run numbers that tell no more runs apart."""
    kept = dict(replicates)
    for name in sorted(kept, key=lambda name: -len(kept[name].names)):
        others = [labels for other, labels in kept.items() if other != name]
        spare = _PRIVATE.fullmatch(header_key(name)) or len(kept[name].names) == 1
        if others and spare and not first_repeat([*keys, *others], len(others[0].codes)):
            del kept[name]
    return list(kept)


# What stands in a column of labels between the rows of scores: a comment, or a rule.
NOT_A_LABEL = re.compile(r"|#.*|```.*|:?-{3,}:?", re.S)


_FOLD = re.compile(r"fold|^split\d+_test_|^cv(?![a-z])", re.I)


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
        self.config = self._config() if layout.config else None
        self.items = [read_labels(body[j], "item") for j in layout.items]  # and their clusters
        self.cause: int | None = None  # the column of statuses beside one such as `solved`
        self.other_metrics: list[str] = []
        self.unwanted: set[str] = set()  # metrics that are read only for how their runs ended
        self.passed_over: set[int] = set()  # the columns of metrics that are not wanted

    def _key(self, axis: str, columns: tuple[int, ...]) -> Labels:
        if not columns:
            if not self.sheet.typed:
                text = "The table has no column of labels, so its rows are numbered."
                warn([Fact("rows_numbered", text)])
            return Labels(list(checks.numbered(axis, len(self.body))), np.arange(len(self.body)))
        noun = "row" if axis == "wide" else axis
        labels = combined([read_labels(self.body[j], noun) for j in columns], noun)
        names: Mapping[str, str] = self.options.rename or {}
        self.renamed |= names.keys() & labels.names
        return merged([names.get(x, x) for x in labels.names], labels.codes) if names else labels

    def _config(self) -> Labels:
        columns = [read_labels(self.body[j], "configuration") for j in self.layout.config]
        codes = pd.MultiIndex.from_arrays([codes for _, codes in columns]).factorize()[0]
        firsts = np.unique(codes, return_index=True)[1]
        return Labels(["/".join(x.of_row(i) for x in columns) for i in firsts], codes)

    @property
    def cell_labels(self) -> list[Labels]:
        """The columns in which the replicates of one run agree."""
        return [*self.keys.values(), *filter(None, [self.config]), *self.items]

    @property
    def wanted_metrics(self) -> list[str]:
        """The metrics that are asked for, and the one that chooses a configuration."""
        wanted = self.request.wanted
        return [*wanted, *self.options.columns("tune_on")] if wanted else []

    def is_kept(self, j: int) -> bool:
        """Whether the user vouches for a column."""
        return j in map(self.sheet.find, self.options.columns("keep"))

    @property
    def label_columns(self) -> list[int]:
        keys = columns_of(self.layout.keys)
        return [*keys, *self.replicates, *self.layout.config, *self.layout.items]

    @property
    def spare_columns(self) -> list[int]:
        """The named columns that have no role."""
        scored = set(self.columns) - self.passed_over
        used = {*self.label_columns, *scored, self.status, self.cause, self.layout.limit}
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
            self.items = [labels.kept(keep) for labels in self.items]
            self.config = self.config and self.config.kept(keep)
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
        for axis, columns in self.layout.keys.items() if self.sheet.absent else ():
            # A tool whose file or list is empty has gaps.
            names = [
                "/".join(x.get(self.header[j], "") for j in columns) for x in self.sheet.absent
            ]
            names = [(self.options.rename or {}).get(x, x) for x in names if all(x.split("/"))]
            if axis in AXES[:2]:
                axes[axis] = axes[axis]._replace(
                    names=[*dict.fromkeys([*axes[axis].names, *names])]
                )
        return {axis: axes[axis] for axis in AXES}

    def wanted(self) -> Mask:
        """Which cells of the block hold a metric that is asked for. It broadcasts to the block."""
        names, codes = self.axes()["metric"]
        return np.array([name not in self.unwanted for name in names], bool)[codes]

    def n_folds(self) -> int | None:
        """The number of distinct folds, if some replicates are named as folds."""
        named = [x.names for j, x in self.replicates.items() if _FOLD.search(self.header[j])]
        if (across := self.across.get("replicate")) and all(
            _FOLD.search(self.header[j]) for j in across
        ):
            named.append(list(set(across.values())))
        named += [x.names for x in self.replicates.values() if all(map(_FOLD.match, x.names))]
        return len(named[0]) if named and len(named[0]) > 1 else None

    def replicate_labels(self) -> Labels:
        """The labels that pair the runs of a cell, with codes that broadcast to the scores."""
        names, codes = self._own_replicates()
        if not self.items:
            return Labels(names, codes)
        items, clusters = self.items[0], self.items[-1]
        if "" in items.names or "" in clusters.names:
            blank = items if "" in items.names else clusters
            row = self.row_name((blank.codes == blank.names.index("")).argmax())
            raise BeamError(
                f"Row {row} has no {'item' if blank is items else 'cluster'}. Fill it in."
            )
        sizes = len(clusters.names), len(items.names), len(names)
        key = np.ravel_multi_index((clusters.codes[:, None], items.codes[:, None], codes), sizes)
        found, distinct = pd.factorize(key.ravel())
        parts = zip(*(x.tolist() for x in np.unravel_index(distinct, sizes)), strict=True)
        related = clusters.names if self.items[1:] else [""] * sizes[0]
        labels = [run_label(related[c], items.names[i], names[r]) for c, i, r in parts]
        return Labels(labels, found.reshape(key.shape))

    def _own_replicates(self) -> Labels:
        columns = {self.header[j]: labels for j, labels in self.replicates.items()}
        names = pairing_columns(columns, self.cell_labels)
        # The number of a trial, or the id of a run, may tell only configurations apart.
        if (self.config or self.sheet.producer) and not first_repeat(
            self.cell_labels, len(self.body)
        ):
            names = [name for name in names if not _PRIVATE.fullmatch(header_key(name))]
        paired = [columns[name] for name in names]
        names, codes = combined(paired, "replicate") if paired else (["1"], np.zeros(1, np.int8))
        if "replicate" not in self.across:
            return Labels(names, codes[:, None])
        folds, places = self.labels_across("replicate")
        names = [f"{name}/{fold}" for name in names for fold in folds] if paired else folds
        return Labels(names, codes[:, None].astype(np.int64) * len(folds) + places)


def some_cells(reading: Reading, j: int) -> list[str]:
    """Some of the cells of a column that are not gaps."""
    cells = [cell for cell in reading.sheet.column(j) if not is_gap(cell)]
    if not any(map(is_number, cells)) and len(reading.body) > len(reading.sheet.sample):
        column = reading.body[j].dropna()
        later = map(cell_text, column.iloc[:: len(column) // 500 + 1])
        cells += [cell for cell in later if not is_gap(cell)]
    return cells


def holds_numbers(reading: Reading, j: int, share: float = 0.5) -> bool:
    """Whether a column has numbers that, with the words for failed runs, make up this share."""
    cells = some_cells(reading, j)
    numbers = sum(map(is_number, cells))
    words = sum(is_unfinished(cell) or bool(reading.words.find(cell)) for cell in cells)
    return bool(numbers and numbers + words >= share * len(cells))


def _holds_scores(reading: Reading, j: int, axis: str) -> bool:
    sheet, key = reading.sheet, header_key(reading.header[j])
    # Whole numbers under a name such as id or n_samples are about the row, and are no tool's.
    is_size = SIZE.fullmatch(key) or (reading.header[j] in ("d", "p") and "n" in reading.header)
    describes = IDENTIFIER.fullmatch(key) or (axis == "tool" and is_size)
    if describes and reading.options.layout != "wide" and not reading.request.is_metric(key):
        cells = sheet.column(j)
        if cells and all(cell.replace(",", "").isdecimal() for cell in cells):
            return False
    if axis != "metric" and any(is_number(row[j]) for row in sheet.sample if j < len(row)):
        return True
    if reading.request.is_metric(key) or holds_numbers(reading, j, 0.5 if axis == "metric" else 0):
        return True
    cells = some_cells(reading, j)
    if axis == "tool" and any(map(resembles_score, cells)):
        return True  # It is refused by its cell, where leaving it out would lose a tool.
    failed = all(is_unfinished(cell) or reading.words.find(cell) for cell in cells)
    return (failed and axis != "metric") if cells else usual_role(key) != "status"


def _leave_out_other_columns(reading: Reading) -> None:
    """Leave out the columns that are empty or hold text, unless a metric has their name."""
    axis, kept = next(iter(reading.across)), []
    for j in reading.columns:
        if not reading.header[j]:
            column = reading.body[j].dropna()
            column = column[column.astype(bool)] if column.dtype == object else column
            if found := next(
                (x for x in map(cell_text, column.head(10_000)) if is_number(x)), None
            ):
                row = reading.row_name((reading.body[j].map(cell_text) == found).argmax())
                raise BeamError(
                    f"Column {j + 1} has no header, but row {row} has a score in it. Name the "
                    "column, or put quotes around any cell that holds the separator."
                )
        elif len(reading.columns) == 1 or _holds_scores(reading, j, axis):
            kept.append(j)
    if not kept:
        raise BeamError(f"No column holds scores. The columns are {reading.sheet.listed()}.")
    reading.columns = kept


def _settle_wide(reading: Reading) -> None:
    """Decide from their names whether a wide table has metrics or datasets."""
    if labels := reading.across.pop("wide", None):
        names, request = [labels[j] for j in reading.columns], reading.request
        # Replicates of metrics alone, as in tool, fold and accuracy, are the runs on one dataset.
        one_dataset = reading.replicates and all(map(request.is_metric, names))
        reading.across["metric" if one_dataset else request.wide_axis(names)] = labels
    elif "wide" in reading.keys:
        names, codes = reading.keys.pop("wide")
        axis = reading.request.wide_axis(names)
        numbered = not reading.layout.keys["wide"]
        reading.keys[axis] = Labels(
            [*checks.numbered(axis, len(names))] if numbered else names, codes
        )


def _keep_metric_columns(reading: Reading) -> None:
    wanted, registry = reading.wanted_metrics, reading.request.registry
    labels, folds = reading.across["metric"], reading.across.get("replicate")
    names = list(dict.fromkeys(labels[j] for j in reading.columns))
    # Scores that the table does not name take the one wanted name that it lacks.
    lacking = [name for name in wanted if find_metric(name, names, registry) is None]
    nameless = [x for x in names if usual_role(x) == "score" and (folds or len(names) == 1)]
    if len(lacking) == len(nameless) == 1:
        names[names.index(nameless[0])] = lacking[0]
        labels = {j: lacking[0] if x == nameless[0] else x for j, x in labels.items()}
        reading.across["metric"] = labels
    if wanted:
        chosen = {names[i] for i in metric_positions(wanted, names, registry)}
        reading.other_metrics, reading.unwanted = names, set(names) - chosen
        reading.passed_over = {j for j in reading.columns if labels[j] not in chosen}
        # The others are those that would hold scores if no metric had been asked for.
        if folds:
            others = set(folds) if set(folds) - reading.passed_over else set()
        else:
            others = {
                j for j in reading.passed_over if labels[j] and _holds_scores(reading, j, "metric")
            }
        reading.columns = [j for j in reading.columns if labels[j] in chosen or j in others]
    elif folds:
        if is_search(reading.header):
            reading.passed_over = set(reading.columns) - set(folds)
        reading.columns = [j for j in reading.columns if j in folds]
    elif reading.options.score is None:
        _leave_out_other_columns(reading)
    if folds and not reading.sheet.levels and not reading.sheet.producer:
        if shown := [
            reading.header[j]
            for j in reading.columns
            if j in folds and labels[j] not in reading.unwanted
        ]:
            text = f"The columns {listed(shown, 4)} were read as replicates."
            warn([Fact("replicate_columns", text, columns=shown[: limits.METRICS])])
        else:
            del reading.across["replicate"]


def _has_values(j: int, name: str, values: Sequence[str], body: pd.DataFrame) -> Mask:
    labels, codes = read_labels(body[j], "value")
    keys, wanted = list(map(_value_key, labels)), {_value_key(x): x for x in values}
    if lacking := [x for key, x in wanted.items() if key not in keys]:
        raise BeamError(
            f"No row has {lacking[0]!r} in the column {name}, whose values are "
            f"{listed(map(repr, filter(None, labels)))}."
        )
    return np.array([key in wanted for key in keys])[codes]


def selected(sheet: Sheet, options: ReadOptions) -> Sheet:
    """The rows that `where` keeps, without the columns that are left out or only select."""
    unused = {
        sheet.header[j] for j in map(sheet.find, options.columns("leave_out")) if j is not None
    }
    named = {sheet.find(x) for role in (*AXES, "replicate", "item") for x in options.columns(role)}
    for name, given in (options.where or {}).items():
        j, values = sheet.named(name, option("where")), [given] if isinstance(given, str) else given

        sheet = rows_where(sheet, [j], partial(_has_values, j, name, values))
        if len(values) == 1 and j not in named and not usual_role(sheet.header[j], weak=True):
            unused.add(sheet.header[j])
    return replace(sheet, unused=sheet.unused | unused)


def _value_key(text: str) -> str | float:
    """A value of a column, in which 0.10 equals 1e-1, and Test equals test."""
    fraction = re.fullmatch(
        r"[-+]?(\d+\.\d*|\.\d+|\d{1,15})(e[-+]?\d+)?", text := text.strip().casefold()
    )
    return float(text) if fraction else text


def leave_out_labels(reading: Reading) -> None:
    """Leave out the rows and columns whose labels the user named."""
    names = set(reading.options.columns("leave_out"))
    known = {x for x in names if reading.sheet.find(x) is not None}
    for axis in list(reading.keys) if names else ():
        labels, codes = reading.keys[axis]
        known.update(labels)
        reading.keep_rows(np.array([x not in names for x in labels], bool)[codes])
    for across in reading.across.values() if names else ():
        known.update(across.values())
        reading.columns = [j for j in reading.columns if across.get(j) not in names]
    if unknown := sorted(names - known):
        raise BeamError(
            f"{option('leave_out')} names {unknown[0]!r}, which is neither a column nor a label of "
            f"the table.{suggestion(unknown[0], [*reading.header, *sorted(known)][:5000])}"
        )


def choose_scores(reading: Reading) -> None:
    """Find the columns of scores, and the metrics among them that are not wanted."""
    wanted = reading.wanted_metrics
    _settle_wide(reading)
    if reading.across and "metric" not in reading.across and not reading.sheet.levels:
        _leave_out_other_columns(reading)
    if "metric" in reading.keys:
        names = reading.keys["metric"].names
        reading.unwanted = {""}  # A row without a metric can still say that its run failed.
        if wanted:
            chosen = metric_positions(wanted, names, reading.request.registry)
            reading.other_metrics = list(filter(None, names))
            reading.unwanted |= set(names) - {names[i] for i in chosen}
    elif "metric" in reading.across:
        _keep_metric_columns(reading)
    elif len(wanted) > 1:
        raise BeamError(
            f"The table holds one metric on several datasets, not {listed(wanted)}. Name only that "
            f"one with {option('metrics')}."
        )
    else:
        reading.only_metric = wanted[0] if wanted else NO_METRIC


_CHECKED_ROWS = 5000  # rows


def drop_repeated_headers(reading: Reading) -> None:
    """Tables that were pasted together repeat their header. It must be the same each time."""
    if not (columns := reading.label_columns):
        return
    first, keys = columns[0], list(map(header_key, reading.header))
    key = next(iter(reading.layout.keys.values()), ())
    as_read = key == (first,) and not reading.options.rename
    names, codes = (
        next(iter(reading.keys.values())) if as_read else read_labels(reading.body[first], "label")
    )
    if not (like := [i for i, name in enumerate(names) if header_key(name) == keys[first]]):
        return
    keep, known = np.ones(len(codes), bool), set(keys)
    own = [j for j, name in enumerate(reading.header) if name not in reading.sheet.added]
    for i in np.flatnonzero(np.isin(codes, like))[:_CHECKED_ROWS]:
        cells = [header_key(cell_text(cell)) for cell in reading.body.iloc[i]]
        others = [j for j in own if j != first and cells[j]]
        if all(cells[j] == keys[j] for j in others):
            keep[i] = False
        elif any(cells[j] in known and not cells[j][0].isdigit() for j in others):
            raise BeamError(
                f"Row {reading.row_name(i)} is a second header, with other columns or another "
                "order than the first. Give each table a file of its own, and pass all the files."
            )
    reading.keep_rows(keep)


def drop_summary_replicates(reading: Reading) -> None:
    for j in reading.replicates:
        names, codes = reading.replicates[j]
        found = [x for x in names if not x.isdecimal() and is_summary(x, "replicate")]
        if 0 < len(found) < len(names):
            shown = listed(map(repr, found))
            text = f"Rows with {shown} as their replicate are summaries, and were left out."
            warn([Fact("summaries_left_out", text, names=found)])
            reading.keep_rows(~np.isin(codes, list(map(names.index, found))))


def rows_with_labels(reading: Reading, empty: Mask, failed: Mask) -> Mask:
    """Empty rows and comments go. A row that has scores must have its labels.

    A run that failed has no scores, so its row needs no metric.
    """
    keep = np.ones(len(empty), bool)
    for axis, (names, codes) in reading.keys.items():
        if not (odd := [i for i, name in enumerate(names) if NOT_A_LABEL.fullmatch(name)]):
            continue
        rows = np.flatnonzero(np.isin(codes, odd) & ~(failed & (axis == "metric")))
        keep[rows[empty[rows]]] = False
        unnamed = [i for i in rows[~empty[rows]] if not names[codes[i]]]
        for i in unnamed:
            if not any(is_summary(labels.of_row(i), x) for x, labels in reading.keys.items()):
                raise BeamError(
                    f"Row {reading.row_name(i)} has a score but no {axis}. Fill in every label, "
                    "also where it is the same as in the row above."
                )
        if unnamed:
            keep[unnamed] = False
            shown = listed(map(reading.row_name, unnamed))
            text = f"Left out for having no {axis}: row {shown}, which looks like a total."
            warn([Fact("summaries_left_out", text, n_rows=len(unnamed))])
    return keep


def find_iterations(reading: Reading) -> None:
    """A column named iteration holds replicates only if nothing else tells the rows apart."""
    for j, name in enumerate(() if reading.replicates else reading.header[:1000]):
        is_weak = usual_role(name, weak=True) == "replicate" != usual_role(name)
        if is_weak and not reading.request.claims(name) and j not in reading.label_columns:
            keys, iterations = reading.cell_labels, read_labels(reading.body[j], "replicate")
            if first_repeat(keys, len(reading.body)) and reading.columns != [j]:
                reading.replicates[j] = iterations
                reading.columns = [k for k in reading.columns if k != j]
                text = f"Rows that differ only in the column {name} were read as replicates."
                warn([Fact("replicate_columns", text, columns=[name])])
            return
