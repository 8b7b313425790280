"""From a table to `Scores`, with an account of how it was read."""

import hashlib
import itertools
import math
import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import msgspec
import numpy as np

from beam._core import limits
from beam._core.errors import BeamError, Note, collecting, option, sorted_notes, warn
from beam._core.text import listed, suggestion
from beam._core.types import Names
from beam.cards import Registry
from beam.cards._registry import metric_positions
from beam.data._labels import NO_METRIC
from beam.data._scores import Origin, Scores, with_polarity
from beam.io._formats.sheet import Labels
from beam.io._layouts import columns_of, find_layout
from beam.io._options import ReadOptions, Request
from beam.io._patterns import SPLIT
from beam.io._runs.annotations import NOUNS, annotations, sort_sources
from beam.io._runs.doubts import (
    check_replicates,
    refuse_repeats,
    refuse_unknown_corner,
    refuse_unlike_scores,
    split_replicates_off,
    without_summaries,
)
from beam.io._runs.outcomes import (
    DECLARED_GAP,
    Notation,
    ScoreBlock,
    apply_limits,
    apply_statuses,
    check_percentages,
    failed_rows,
    find_status_column,
    read_cells,
    refuse_bounds,
    settle_runs,
    text_columns,
)
from beam.io._runs.reading import (
    Reading,
    choose_scores,
    drop_repeated_headers,
    drop_summary_replicates,
    find_iterations,
    leave_out_labels,
    rows_with_labels,
    selected,
)
from beam.io._runs.tuning import configuration_numbers, tuned
from beam.io._sources import File, Opener
from beam.stats._runs import OK, UNKNOWN, Runs

# A tensor this large and this empty comes from a mistaken label column, not from a benchmark.
_SPARSE_CELLS, _SPARSE_SHARE = 5_000_000, 1e-3


class Account(NamedTuple):
    """Scores, and how they were read."""

    scores: Scores
    reading: Reading
    notation: Notation
    files: list[File]


def _check_size(sizes: Mapping[str, int], n_scores: int) -> None:
    size = math.prod(sizes.values())
    shape = " × ".join(f"{count:,} {axis}s" for axis, count in sizes.items())
    advice = f"The table has {shape}; check that each label column holds what it should."
    limits.within(size, limits.CELLS, "cells", advice)
    if size > _SPARSE_CELLS and n_scores < _SPARSE_SHARE * size:
        raise BeamError(f"Only {n_scores:,} of {size:,} cells would have a score. {advice}")


def _checked_cells(reading: Reading, notation: Notation) -> ScoreBlock:
    """The block of scores, once the rows and columns that hold none are gone."""
    drop_repeated_headers(reading)
    leave_out_labels(reading)
    drop_summary_replicates(reading)
    find_status_column(reading)
    find_iterations(reading)
    choose_scores(reading)
    if "dataset" in reading.across:
        refuse_unknown_corner(reading)
    block, wanted = reading.body[reading.columns], reading.wanted()
    cells = read_cells(block, notation, reading.words, reading.where, wanted)
    refuse_bounds(reading, cells)
    empty = (cells.status == UNKNOWN).all(axis=1)
    failed = failed_rows(reading, cells)
    if not (keep := rows_with_labels(reading, empty, failed)).all():
        reading.keep_rows(keep)
        cells = cells.rows(keep)
    if len(reading.body):
        refuse_unlike_scores(reading)
        refuse_repeats(reading)
        split_replicates_off(reading)
        apply_limits(reading, cells, notation, apply_statuses(reading, cells))
    if reading.replicates:
        check_replicates(reading)
    if cells.percent.any():
        check_percentages(cells, reading.axes()["metric"].codes, reading.where)
    return cells


def _runs(reading: Reading, cells: ScoreBlock, axes: Mapping[str, Labels]) -> tuple[Runs, Names]:
    """The runs of the wanted metrics, and the names of these metrics."""
    tools, datasets, metrics = (labels.names for labels in axes.values())
    kept = [j for j, name in enumerate(metrics) if name not in reading.unwanted]
    _check_size(
        {"tool": len(tools), "dataset": len(datasets), "metric": len(kept)}, cells.values.size
    )
    shape, replicates = (len(metrics), len(tools), len(datasets)), reading.replicate_labels()
    names = replicates.names
    if reading.config:  # Until one is chosen, each configuration has replicates of its own.
        numbers = configuration_numbers(reading)[:, None]
        replicates = Labels(names * (numbers.max() + 1), numbers * len(names) + replicates.codes)

    def flat(block: Any) -> Any:  # Column by column, which is metric by metric.
        return np.broadcast_to(block, cells.values.shape).flatten("F")

    index = tuple(axes[axis].codes for axis in ("metric", "tool", "dataset"))
    runs = Runs.of(
        shape,
        flat(np.ravel_multi_index(index, shape)),
        flat(cells.values),
        flat(np.where(cells.declared_gaps & (cells.status == UNKNOWN), DECLARED_GAP, cells.status)),
        flat(replicates.codes),
        tuple(replicates.names),
        np.nan if cells.limit is None else flat(cells.limit),
    )
    runs = settle_runs(reading, runs, metrics)
    if reading.config:
        runs = tuned(reading, runs, axes, names)
        kept = [j for j in kept if metrics[j] not in reading.unwanted]
    if len(kept) < len(metrics):
        runs = Runs.stacked([runs.of_metric(j) for j in kept]) if kept else runs.where(slice(0))
    if not (runs.status == OK).any():
        failed = " and failed runs" if (runs.status != UNKNOWN).any() else ""
        raise BeamError(f"The table holds no scores, only gaps{failed}.")
    return runs, tuple(metrics[j] for j in kept)


def _refuse_unbounded(scores: Scores) -> None:
    runs = scores._runs
    if runs.has_replicates:
        several = np.moveaxis(runs.count(runs.status == OK), 0, 2) > 1
        for i, b, j in np.argwhere(several & ~np.isfinite(scores.values))[:1]:
            raise BeamError(
                f"The replicates of {scores.metric_ids[j]} of {scores.tool_names[i]} on "
                f"{scores.dataset_names[b]} include an infinite or huge score, which cannot be "
                "averaged. Record that run as a failure or a gap."
            )


def _note_empty_rows(reading: Reading, cells: ScoreBlock) -> None:
    if len(reading.keys) != 1 or reading.replicates or len(reading.columns) < 2:
        return
    ((noun, labels),) = reading.keys.items()
    empty = map(labels.of_row, np.flatnonzero((cells.status == UNKNOWN).all(axis=1)).tolist())
    settled = {*reading.request.dropped, *reading.options.columns("keep")}
    if found := [name for name in empty if name not in settled]:
        text = (
            f"Rows without any score were taken as {noun}s with gaps: "
            f"{listed(map(repr, found), 3)}. Name any that is a heading or a footnote in "
            f"{option('leave_out')}."
        )
        warn([Note("empty_labels", text, noun=noun, labels=found[:100])])


def _recorded(options: ReadOptions) -> dict[str, Any]:
    """The options as plain data, with no folder in them."""

    def plain(item: Any) -> Any:
        if isinstance(item, list | tuple):
            return tuple(map(plain, item))
        if isinstance(item, os.PathLike) or (isinstance(item, str) and os.path.isfile(item)):
            return os.path.basename(item)
        return item if item is None or isinstance(item, str) else "a table in memory"

    info = {name: plain(getattr(options, name)) for name in ("tool_info", "dataset_info")}
    return dict(msgspec.to_builtins(msgspec.structs.replace(options, **info)))


def _origin(reading: Reading, files: list[File], n_tables: int) -> Origin:
    """The first `n_tables` files hold the scores, and the others annotations."""
    digests = [hashlib.sha256(file.content).hexdigest() for file in files]
    layout, several = reading.layout, hashlib.sha256("".join(digests[:n_tables]).encode())
    is_wide = "wide" in (*layout.across, *layout.keys) and reading.options.dataset_info is None
    # Known metrics in the header leave no doubt about which way the table lies.
    labels = reading.across.get("metric", {}).values() if is_wide else ()
    has_metrics = any(map(reading.request.registry.find, itertools.islice(labels, limits.METRICS)))
    is_wide &= not reading.replicates and "replicate" not in reading.across
    stated = reading.options.tool or reading.options.tools_in
    return Origin(
        path=Path(files[0].name) if n_tables == 1 and files[0].path else None,
        sha256=several.hexdigest() if n_tables > 1 else digests[0] if n_tables else None,
        options=_recorded(reading.options),
        left_out={"metric": tuple(reading.other_metrics)},
        undecided=is_wide and reading.request.wide is None and reading.only_metric == NO_METRIC,
        files=tuple(zip((file.name for file in files), digests, strict=True)),
        assumed_tools=None if stated or has_metrics else layout.assumed,
        n_folds=reading.n_folds(),
        items="within" if reading.items else None,
        _paths=tuple(file.path for file in files if file.path),
    )


def _check_renamed(options: ReadOptions, known: set[str]) -> None:
    if unused := [name for name in options.rename or () if name not in known]:
        raise BeamError(
            f"{option('rename')} names {unused[0]!r}, which is neither a column nor a label of the "
            f"table.{suggestion(unused[0], sorted(known)[:5000])}"
        )


def _read(source: Any, request: Request) -> Account:
    options, opener = request.options, Opener()
    sheet = selected(opener.open(source, request), options)
    columns, tables, n_tables = {}, {}, len(opener.files)
    for noun in NOUNS:
        given = getattr(options, f"{noun}_info")
        columns[noun], tables[noun] = sort_sources(sheet, given, noun)
    layout = find_layout(sheet, request, columns)
    notation = Notation.of(sheet, layout.values, options.decimal)
    body = sheet.read(text_columns(sheet, layout), notation.for_parser)
    reading = Reading(sheet, layout, request, body)
    labels = (name for each in reading.keys.values() for name in each.names)
    _check_renamed(
        options, opener.names_seen.union(reading.renamed, labels if options.rename else ())
    )
    cells = _checked_cells(reading, notation)
    axes = reading.axes()
    if not len(reading.body):
        raise BeamError("The table holds no scores, only gaps.")
    runs, metrics = _runs(reading, cells, axes)
    info = annotations(reading, axes, tables, opener)
    for j in layout.keys.get("dataset", ())[:1] if reading.items else ():  # for `by`
        own = dict(zip(axes["dataset"].names, axes["dataset"].names, strict=True))
        info["dataset"] |= {"dataset": own, reading.header[j] or "dataset": own}
    scores = Scores(
        runs.table, tuple(axes["tool"].names), tuple(axes["dataset"].names), metrics, _runs=runs
    )
    _refuse_unbounded(scores)
    _note_empty_rows(reading, cells)
    origin = _origin(reading, opener.files, n_tables)
    scores = replace(scores, _origin=origin, _tool_info=info["tool"], _dataset_info=info["dataset"])
    stated = {
        name: way
        for name, way in sheet.polarity.items()
        if name in metrics and way != getattr(request.registry.find(name), "polarity", None)
    }
    scores = without_summaries(reading, replace(scores, polarity=stated))
    return Account(scores, reading, notation, opener.files)


def account_of(source: Any, request: Request) -> Account:
    with collecting() as notes:
        account = _read(source, request)
    scores, registry = account.scores, request.registry
    warnings, remarks = sorted_notes(notes)
    scores = replace(scores, warnings=warnings, _origin=replace(scores._origin, remarks=remarks))
    if request.wanted and len(scores.metric_ids) > 1:
        chosen = metric_positions(request.wanted, scores.metric_ids, registry)
        scores = scores.select(metrics=chosen)
    return account._replace(scores=with_polarity(scores, request.polarity, registry))


def read_table(
    source: Any,
    options: ReadOptions,
    wanted: Sequence[str] | None = None,
    wide: str | None = None,
    polarity: Any = None,
    cards: Registry | None = None,
    dropped: Sequence[str] = (),
) -> Scores:
    """Read a table, gathering the warnings in the result.

    `wide` says whether each column of a wide table is a "metric" or a "dataset".
    """
    request = Request(options, cards or Registry(), wanted or (), wide, polarity, dropped)
    return account_of(source, request).scores


def column_roles(account: Account) -> list[tuple[str, str]]:
    """Each column that holds anything, with what it was taken for."""
    reading, scores = account.reading, account.scores
    roles = dict.fromkeys(reading.passed_over, "not asked for")
    roles |= {j: "split into keys" for j, x in enumerate(reading.header) if x.endswith(SPLIT)}
    for noun, info in (("tool", scores._tool_info), ("dataset", scores._dataset_info)):
        roles |= {j: f"describes the {noun}s" for j, x in enumerate(reading.header) if x in info}
    scored = [j for j in reading.columns if j not in reading.passed_over]
    roles |= dict.fromkeys(scored, f"scores by {listed(reading.across)}".removesuffix(" by "))
    roles |= dict.fromkeys(reading.replicates, "replicates")
    for axis, columns in zip(reading.keys, reading.layout.keys.values(), strict=True):
        roles |= dict.fromkeys(columns, f"{axis}s")
    roles |= dict(zip(reading.layout.items, ("items", "clusters"), strict=False))
    roles |= dict.fromkeys(reading.layout.config, "configurations")
    special = {
        reading.cause: "statuses",
        reading.status: "statuses",
        reading.layout.limit: "time limits",
    }
    return [
        (name or f"(column {j + 1})", special.get(j) or roles.get(j, "left out"))
        for j, name in enumerate(reading.header)
        if name or reading.sheet.column(j)
    ]


def pinned_options(account: Account) -> dict[str, Any]:
    """The options that were given, and those that state what beam found out."""
    reading = account.reading
    header, layout = reading.header, reading.layout
    columns = {axis: each for axis, each in layout.keys.items() if axis != "wide"}
    columns |= {
        "replicate": tuple(j for j in reading.replicates if j not in columns_of(layout.keys))
    }
    columns["item"] = layout.items[:1]
    if reading.status is not None:
        columns["status"] = (reading.status,)
    if "metric" in layout.keys and not layout.across:
        columns["score"] = tuple(reading.columns)
    found: dict[str, Any] = {
        role: names[0] if len(names) == 1 else names
        for role, each in columns.items()
        if (names := [header[j] for j in each]) and all(names)
    }
    if account.scores._origin.assumed_tools:
        found.pop("tool", None)  # so that changing tools_in is enough to turn the table
    if "tool" in layout.across or layout.assumed:
        found["tools_in"] = (
            "columns" if "tool" in layout.across else reading.options.tools_in or "rows"
        )
    found |= reading.sheet.pins
    if len(account.notation.marks) == 1 and "sep" in found:
        found["decimal"] = account.notation.mark
    return found | dict(msgspec.to_builtins(reading.options))
