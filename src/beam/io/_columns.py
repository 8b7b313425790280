"""Columns of labels, as their distinct names and a code for each row."""

import re
import unicodedata
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from beam._core.errors import BeamError, warn
from beam._core.notes import Note
from beam._core.text import listed
from beam._core.types import Ints, Mask
from beam.io._sheet import cell_text

# Spreadsheets keep a name such as -v2 from being a formula by an apostrophe before it.
_GUARD = re.compile(r"^'(?=\s*[-+=@])")


class Labels(NamedTuple):
    """A column of labels: the distinct ones in order of appearance, and each row's index."""

    names: list[str]
    codes: Ints

    def kept(self, rows: Mask) -> "Labels":
        codes, used = pd.factorize(self.codes[rows])
        return Labels([self.names[i] for i in used], codes)

    def of_row(self, i: int) -> str:
        return self.names[self.codes[i]]


def merged(names: Sequence[str], codes: Ints) -> Labels:
    """The labels with equal names as one. An accent can be stored in two ways that look alike."""
    index: dict[str, int] = {}
    keys = (unicodedata.normalize("NFC", name) for name in names)
    moved = np.array([index.setdefault(key, len(index)) for key in keys], codes.dtype)
    firsts = [_GUARD.sub("", names[i]) for i in np.unique(moved, return_index=True)[1]]
    return Labels(firsts, codes if len(index) == len(names) else moved[codes])


def read_labels(column: pd.Series, noun: str) -> Labels:
    """Labels as typed, less the spaces around them. A missing one is the empty string."""
    if isinstance(column.dtype, pd.CategoricalDtype):
        codes, distinct = column.cat.codes.to_numpy(), column.cat.categories
    else:
        try:
            codes, distinct = pd.factorize(column)
        except (TypeError, NotImplementedError) as error:
            if noun in ("tool", "dataset", "metric", "replicate") and not _are_settings(column):
                raise BeamError(f"The {noun} column must hold names, not lists.") from error
            codes, distinct = pd.factorize(column.astype(object).map(cell_text))
    labels = [*distinct.tolist(), None]  # The code -1 is a missing label.
    numbered, order = pd.factorize(codes)
    typed = [cell_text(labels[code]) for code in order]
    if noun == "replicate":  # pandas saves the folds as 1.0 and 2.0 if one is missing.
        typed = [text.strip().removesuffix(".0") for text in typed]
    found = merged([text.strip() for text in typed], numbered)
    if len(found.names) < len(order) and noun in ("tool", "dataset", "metric", "row"):
        twice = pd.Index([text.strip() for text in typed]).duplicated(keep=False)
        if padded := [
            x for x, n in zip(typed, twice, strict=True) if n and x.strip() not in ("", x)
        ]:
            text = f"The spaces around the {noun} {listed(map(repr, padded), 5)} were dropped."
            warn([Note("spaces_dropped", text, labels=padded)])
    return found


def _are_settings(column: pd.Series) -> bool:
    """Whether the column holds dictionaries, as the `params` of a search in scikit-learn does."""
    return all(isinstance(cell, dict) for cell in column.head(20))


def combined(columns: Sequence[Labels], noun: str) -> Labels:
    """One label for each combination that occurs, with slashes between its parts."""
    names, codes = columns[0]
    for more in columns[1:]:
        size = len(more.names)
        codes, pairs = pd.factorize(codes.astype(np.int64) * size + more.codes)
        names = [f"{names[pair // size]}/{more.names[pair % size]}" for pair in pairs.tolist()]
    if len(columns) > 1:
        names = [name.rstrip("/") for name in names]
        if (twice := pd.Index(names).duplicated()).any():
            name = names[twice.argmax()]
            raise BeamError(f"The columns of the {noun} combine to {name!r} in two ways.")
    return Labels(names, codes)
