"""From a table to Scores."""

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
from beam._core.errors import BeamError, collecting, option
from beam._core.text import suggestion
from beam._core.types import Names
from beam.cards import Registry
from beam.cards._registry import metric_positions
from beam.data._labels import EMPTY, NO_METRIC
from beam.data._scores import Origin, Scores, with_polarity
from beam.io import _annotations, _outcomes, _rows
from beam.io._cells import Notation, ScoreBlock, check_percentages, read_cells
from beam.io._choice import choose_scores
from beam.io._columns import Labels
from beam.io._layout import find_layout
from beam.io._options import ReadOptions
from beam.io._outcomes import DECLARED_GAP
from beam.io._reading import Reading
from beam.io._request import Request
from beam.io._sources import File, Opener
from beam.io._summaries import find_summaries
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
    _rows.drop_repeated_headers(reading)
    _rows.drop_summary_replicates(reading)
    _outcomes.find_status_column(reading)
    _rows.find_iterations(reading)
    choose_scores(reading)
    block, wanted = reading.body[reading.columns], reading.wanted()
    cells = read_cells(block, notation, reading.words, reading.where, wanted)
    _outcomes.refuse_bounds(reading, cells)
    empty = (cells.status == UNKNOWN).all(axis=1)
    failed = _outcomes.failed_rows(reading, cells)
    if not (keep := _rows.rows_with_labels(reading, empty, failed)).all():
        reading.keep_rows(keep)
        cells = cells.rows(keep)
    if len(reading.body):
        _rows.refuse_repeats(reading)
        _outcomes.apply_limits(reading, cells, notation, _outcomes.apply_statuses(reading, cells))
    if reading.replicates:
        _rows.check_replicates(reading)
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
    runs = _outcomes.settle_runs(reading, runs, metrics)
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


def _suspects(reading: Reading, cells: ScoreBlock, scores: Scores) -> dict[str, dict[str, str]]:
    """The labels whose numbers say that they are summaries or headings."""
    found: dict[str, dict[str, str]] = {}
    for axis, (noun, names) in enumerate(scores._axes.items()):
        table = np.moveaxis(scores.values, axis, 0).reshape(len(names), -1)
        if noun != "metric" or len(scores.dataset_names) == 1:
            summaries = find_summaries(table, names).items()
            found[noun] = {x: what for x, what in summaries if not reading.request.is_metric(x)}
    if len(reading.keys) == 1 and not reading.replicates and len(reading.columns) > 1:
        ((noun, labels),) = reading.keys.items()
        empty = np.flatnonzero((cells.status == UNKNOWN).all(axis=1)).tolist()
        found.setdefault(noun, {}).update(dict.fromkeys(map(labels.of_row, empty), EMPTY))
    return {noun: labels for noun, labels in found.items() if labels}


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
    is_wide &= not (has_metrics and reading.replicates)
    return Origin(
        path=Path(files[0].name) if n_tables == 1 and files[0].path else None,
        sha256=several.hexdigest() if n_tables > 1 else digests[0] if n_tables else None,
        options=_recorded(reading.options),
        left_out={"metric": tuple(reading.other_metrics)},
        undecided=is_wide and reading.request.wide is None and reading.only_metric == NO_METRIC,
        files=tuple(zip((file.name for file in files), digests, strict=True)),
        assumed_tools=None if reading.options.tool or has_metrics else layout.assumed,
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
    sheet = opener.open(source, request)
    columns, tables, n_tables = {}, {}, len(opener.files)
    for noun in _annotations.NOUNS:
        given = getattr(options, f"{noun}_info")
        columns[noun], tables[noun] = _annotations.sort_sources(sheet, given, noun)
    layout = find_layout(sheet, request, columns)
    notation = Notation.of(sheet, layout.values, options.decimal)
    body = sheet.read(_outcomes.text_columns(sheet, layout), notation.for_parser)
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
    info = _annotations.annotations(reading, axes, tables, opener)
    scores = Scores(
        runs.table, tuple(axes["tool"].names), tuple(axes["dataset"].names), metrics, _runs=runs
    )
    _refuse_unbounded(scores)
    suspects = _suspects(reading, cells, scores)
    origin = _origin(reading, opener.files, n_tables)
    origin = replace(origin, suspects=suspects)
    scores = replace(scores, _origin=origin, _tool_info=info["tool"], _dataset_info=info["dataset"])
    return Account(scores, reading, notation, opener.files)


def account_of(source: Any, request: Request) -> Account:
    with collecting() as notes:
        account = _read(source, request)
    scores, registry = account.scores, request.registry
    scores = replace(scores, warnings=(*notes, *scores._remarks))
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
) -> Scores:
    """Read a table, gathering the warnings in the result.

    `wide` says whether each column of a wide table is a "metric" or a "dataset".
    """
    request = Request(options, cards or Registry(), wanted or (), wide, polarity)
    return account_of(source, request).scores
