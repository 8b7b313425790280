"""Turning the columns of a sheet into label codes and scores."""

import unicodedata
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from beam._core import foreign
from beam._core.arrays import Floats, Ints, Mask, cell_number
from beam._core.errors import BeamError, option, warn
from beam._core.text import listed, plural
from beam._ext.labels import renumber
from beam.io._numbers import FAILURE, Cell, decimal_marks, is_gap, is_number, read_cell
from beam.io._options import ReadOptions
from beam.io._sheet import Sheet, cell_text


class Labels(NamedTuple):
    """A column of labels: the distinct ones in order of appearance, and each row's index."""

    names: list[str]
    codes: Ints


def read_labels(column: pd.Series, noun: str) -> Labels:
    """Labels as typed, less the spaces around them. A missing one is the empty string."""
    if isinstance(column.dtype, pd.CategoricalDtype):
        codes, distinct = column.cat.codes.to_numpy(), column.cat.categories
    else:
        try:
            codes, distinct = pd.factorize(column)
        except TypeError as error:
            raise BeamError(f"The {noun} column must hold names, not lists or the like.") from error
    labels, codes = [*distinct, None], np.ascontiguousarray(codes)  # -1 is a missing label
    order, numbered = np.empty(len(labels), np.int64), np.empty_like(codes)
    count = renumber(codes, np.full(len(labels), -1, codes.dtype), order, numbered)
    typed = [cell_text(labels[code]) for code in order[:count]]
    # An accent can be stored in two ways that look the same.
    keys = [unicodedata.normalize("NFC", text.strip()) for text in typed]
    index: dict[str, int] = {}
    merged = np.array([index.setdefault(key, len(index)) for key in keys], codes.dtype)
    names = [typed[i].strip() for i in np.unique(merged, return_index=True)[1]]
    if len(index) == count:
        return Labels(names, numbered)
    spellings = np.bincount(merged)[merged]
    padded = [
        repr(t) for t, n in zip(typed, spellings, strict=True) if n > 1 and t.strip() not in ("", t)
    ]
    if padded and noun != "replicate":
        warn([f"The spaces around the {noun} {listed(padded, 5)} were dropped."])
    return Labels(names, merged[numbered])


def holds_scores(column: pd.Series, share: float) -> bool:
    """Whether over this share of a column's entries are numbers, or say that a tool failed."""
    if column.dtype.kind in "biuf":
        return True
    texts = [text for text in map(cell_text, column.dropna().head(500)) if not is_gap(text)]
    failures = sum(bool(FAILURE.search(text)) and len(text) < 16 for text in texts)
    numbers = sum(map(is_number, texts))
    return failures == len(texts) or (numbers > 0 and numbers + failures > share * len(texts))


def sampled_marks(sheet: Sheet, columns: Sequence[int]) -> set[str]:
    """The decimal marks that the first rows prove."""
    return decimal_marks(cell for j in columns[:100] for cell in sheet.column(j)[:50])


def read_scores(
    body: pd.DataFrame, marks: set[str], options: ReadOptions, where: Callable[[int, int], str]
) -> tuple[Floats, Mask | None]:
    """The cells as numbers, and which were percentages, if any. `where` names a cell."""
    values, percent = np.empty(body.shape), None
    plain = np.array([isinstance(t, np.dtype) and t.kind in "biuf" for t in body.dtypes], bool)
    if plain.all():
        values = body.to_numpy(np.float64, copy=bool(options.gap_words))
    else:
        values[:, plain] = body.loc[:, plain].to_numpy(np.float64)
    columns = {}
    for j in np.flatnonzero(~plain).tolist():
        try:
            codes, distinct = pd.factorize(body.iloc[:, j])
        except TypeError:
            codes, distinct = pd.factorize(body.iloc[:, j].map(cell_text))
        columns[j] = codes, [str(x) if (n := cell_number(x)) is None else n for x in distinct]
    marks = marks | decimal_marks(
        x for _, items in columns.values() for x in items if isinstance(x, str)
    )
    words, spreads = {word.casefold() for word in options.gap_words}, []
    for j, (codes, items) in columns.items():
        cells = [
            read_cell(x, words, options.decimal, marks) if isinstance(x, str) else Cell(x)
            for x in items
        ]
        for code, cell in enumerate(cells):
            if cell.problem:
                shown = repr(str(items[code]).strip()[:60])
                raise BeamError(
                    f"{where(int((codes == code).argmax()), j)}: {shown} {cell.problem}"
                )
        spreads += [item for item, cell in zip(items, cells, strict=True) if cell.spread]
        cells.append(Cell(np.nan))  # for the code -1
        values[:, j] = np.array([cell.value for cell in cells])[codes]
        if any(cell.percent for cell in cells):
            percent = np.zeros(body.shape, bool) if percent is None else percent
            percent[:, j] = np.array([cell.percent for cell in cells])[codes]
    if spreads:
        warn(
            [
                f"Scores such as {str(spreads[0]).strip()!r} were read as their first number, "
                "the mean. The spread after it is not used."
            ]
        )
    codes_for_gaps = [read_cell(word, set(), None, set()).value for word in options.gap_words]
    if any(kind == np.int32 for kind in set(body.dtypes)):
        codes_for_gaps.append(foreign.R_NA_INTEGER)
    if codes_for_gaps:
        values[np.isin(values, codes_for_gaps)] = np.nan
    return values, percent


def check_percentages(
    values: Floats, percent: Mask, metrics: Ints, where: Callable[[int, int], str]
) -> None:
    """Within one metric, 83% beside 81 could be two scales or one."""
    beside = np.isin(metrics, metrics[percent]) & ~percent & (abs(values) > 0)
    if (large := beside & np.isfinite(values) & (abs(values) > 1)).any():
        i, j = np.argwhere(large)[0]
        raise BeamError(
            f"{where(i, j)}: {values[i, j]:g} has no % sign, but other scores of its metric do. "
            "Write them all alike."
        )
    if beside.any():
        count = plural(int(beside.sum()), "score")
        warn([f"Percentages were read as fractions (83% is 0.83), beside {count} with no % sign."])


def warn_of_ignored(names: Sequence[str]) -> None:
    if names:
        warn(
            [
                f"Columns of text were left out: {listed(names)}. If one holds labels, name it "
                f"with {option('tool')}, {option('dataset')} or {option('replicate')}."
            ]
        )
