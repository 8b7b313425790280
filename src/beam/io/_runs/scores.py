"""From a table to `Scores`, with an account of how it was read."""

import hashlib
import itertools
import math
import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import msgspec
import numpy as np
import pandas as pd

from beam._core import limits
from beam._core.arrays import mean_present
from beam._core.errors import BeamError, collecting, option
from beam._core.text import listed, suggestion
from beam._core.types import Floats, Ints, Names
from beam.cards import Registry
from beam.cards._registry import metric_positions
from beam.data._labels import EMPTY, NO_METRIC
from beam.data._scores import Origin, Scores, with_polarity
from beam.io._formats.sheet import Labels
from beam.io._formats.sources import SPLIT, File, Opener
from beam.io._layouts import find_layout
from beam.io._options import ReadOptions, Request
from beam.io._runs.annotations import NOUNS, annotations, sort_sources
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
    check_replicates,
    choose_scores,
    drop_repeated_headers,
    drop_summary_replicates,
    find_iterations,
    refuse_repeats,
    rows_with_labels,
)
from beam.stats._runs import OK, UNKNOWN, Runs

_SAMPLED_CELLS = 10_000
_LAST = 4  # how many of the last rows may be summaries
_CHANCE = 1e-3  # how unlikely an agreement must be before it counts


def _step(values: Floats) -> float:
    """The unit of the last digit that the values were written with."""
    values = values[np.isfinite(values)][:500, None]
    steps = 10.0 ** -np.arange(11)
    fits = (abs(np.rint(values / steps) * steps - values) <= 1e-13 * abs(values)).all(axis=0)
    return float(steps[fits.argmax()] if fits.any() else steps[-1])


def _summaries(others: Floats, whole: bool) -> Iterator[tuple[str, Floats]]:
    """Ranks are within the rows, so they need the `whole` of each."""
    ordered, counts = np.sort(others, axis=0), np.count_nonzero(~np.isnan(others), axis=0)

    def at(places: Ints) -> Floats:
        return ordered[places.clip(max=len(others) - 1), np.arange(len(counts))]

    yield "the mean of the others", mean_present(others, 0)
    yield "the sum of the others", np.nansum(others, axis=0)
    yield "the geometric mean of the others", np.exp(mean_present(np.log(others), 0))
    yield "the median of the others", (at((counts - 1) // 2) + at(counts // 2)) / 2
    yield "the largest of the others", at(counts - 1)
    yield "the smallest of the others", ordered[0]
    if whole:
        ranks = pd.DataFrame(others).rank(axis=1).to_numpy()
        yield "the mean rank", mean_present(ranks, 0)
        yield "the mean rank", mean_present((ranks > 0).sum(axis=1)[:, None] + 1 - ranks, 0)


def _what_it_equals(row: Floats, others: Floats, whole: bool) -> str | None:
    present = np.isfinite(row) & np.isfinite(others).any(axis=0)
    if present.sum() < 2 or (others[:, present] == row[present]).all(axis=1).any():
        return None
    row, spread = row[present], np.fmax.reduce(others) - np.fmin.reduce(others)
    own, theirs = _step(row), _step(others[:200])
    distinct = np.unique(row, return_index=True)[1]
    could_be_ranks = whole and row.min() >= 1 and row.max() <= len(present)
    for name, summary in _summaries(others, could_be_ranks):
        error = np.max(abs(summary[present] - row) - 1e-9 * abs(row))
        if not error <= (own + theirs) / 2:
            continue
        # The row was rounded, and so may the others have been after it was computed.
        width = own if error <= own / 2 else own + theirs
        room = len(present) - 1 if name == "the mean rank" else spread[present][distinct]
        chance = np.prod(np.broadcast_to(np.minimum(width / room, 1), distinct.shape))
        if chance < _CHANCE:
            return name
    return None


def find_summaries(table: Floats, names: Sequence[str]) -> dict[str, str]:
    """For the first and last rows that summarise the others or count the columns, what they are."""
    n, found = len(table), dict[str, str]()
    sample = table[:, : max(3, _SAMPLED_CELLS // n)]
    if n < 3 and sample.shape[1] < 3:
        return found
    with np.errstate(all="ignore"):
        for i in dict.fromkeys([0, *range(max(n - _LAST, 1), n)]):
            row, others = sample[i], sample[:i] if i else sample[1:]
            counts = len(row) > 2 and row[0] in (0, 1) and (np.diff(row) == 1).all()
            if counts and _step(np.delete(sample, i, 0)[:200]) < 1:
                found[names[i]] = "a count of the rows"
            elif len(others) > 1 and (
                name := _what_it_equals(row, others, sample.size == table.size)
            ):
                found[names[i]] = name
    return found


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
    drop_summary_replicates(reading)
    find_status_column(reading)
    find_iterations(reading)
    choose_scores(reading)
    block, wanted = reading.body[reading.columns], reading.wanted()
    cells = read_cells(block, notation, reading.words, reading.where, wanted)
    refuse_bounds(reading, cells)
    empty = (cells.status == UNKNOWN).all(axis=1)
    failed = failed_rows(reading, cells)
    if not (keep := rows_with_labels(reading, empty, failed)).all():
        reading.keep_rows(keep)
        cells = cells.rows(keep)
    if len(reading.body):
        refuse_repeats(reading)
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
        n_folds=reading.n_folds(),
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
    special = {reading.status: "statuses", reading.layout.limit: "time limits"}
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
    columns |= {"replicate": tuple(reading.replicates)}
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
        found["tools_in"] = "columns" if "tool" in layout.across else reading.options.tools_in
    found |= reading.sheet.pins
    if len(account.notation.marks) == 1 and "sep" in found:
        found["decimal"] = account.notation.mark
    return found | dict(msgspec.to_builtins(reading.options))
