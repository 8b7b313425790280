"""Several tables as one, with their columns matched by name."""

import bisect
import itertools
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import pandas as pd

from beam._core import limits
from beam._core.errors import BeamError, warn
from beam._core.notes import Note
from beam._core.text import listed
from beam.io._header import Levels
from beam.io._names import header_key
from beam.io._patterns import displaced
from beam.io._sheet import SAMPLED_ROWS, Sheet


class Part(NamedTuple):
    name: str
    sheet: Sheet
    keys: Mapping[str, str]  # what the wildcards of its path stand for


def _places(headers: Sequence[Sequence[str]]) -> tuple[list[str], list[list[int]]]:
    """The header of the whole, and where each column of each part goes in it."""
    index: dict[tuple[str, int], int] = {}
    header: list[str] = []
    places: list[list[int]] = []
    for names in headers:
        keys = list(map(header_key, names))
        counts, seen = Counter(keys), Counter[str]()
        places.append([])
        for name, key in zip(names, keys, strict=True):
            key = key if counts[key] == 1 else name
            seen[key] += 1
            if index.setdefault((key, seen[key]), len(header)) == len(header):
                header.append(name)
            places[-1].append(index[key, seen[key]])
    limits.within(len(header), limits.COLUMNS, "columns")
    return header, places


def _levels(parts: Sequence[Part]) -> Levels | None:
    found = [part.sheet.levels for part in parts if part.sheet.levels]
    labels = {name: each for levels in found for name, each in levels.parts.items()}
    if len(set(map(len, labels.values()))) > 1 or 0 < len(found) < len(parts):
        raise BeamError("The headers of the files have different numbers of rows.")
    return Levels(found[0].names, labels) if found else None


def _note_lacking(parts: Sequence[Part], header: list[str], places: list[list[int]]) -> None:
    named = {j for j, name in enumerate(header) if name}
    lacking = {part.name: named - set(own) for part, own in zip(parts, places, strict=True)}
    if lacking := {name: columns for name, columns in lacking.items() if columns}:
        name, columns = next(iter(lacking.items()))
        shown = listed((header[j] for j in sorted(columns)), 5)
        text = f"The files do not all have the same columns: {name} lacks {shown}."
        warn([Note("columns_differ", text, files=list(lacking))])


def stacked(parts: Sequence[Part]) -> Sheet:
    keys = list(dict.fromkeys(key for part in parts for key in part.keys))
    if len(parts) == 1 and not keys:
        return parts[0].sheet
    own = [[*displaced(part.sheet.header, part.keys), *part.keys] for part in parts]
    header, places = _places(own)
    _note_lacking(parts, header, places)
    starts: list[int] = []

    def read(texts: Collection[int], decimal: str) -> pd.DataFrame:
        frames, n_rows = [], 0
        for (_, sheet, spelled), place in zip(parts, places, strict=True):
            mine = [j for j in range(len(sheet.header)) if place[j] in texts]
            body = sheet.read(mine, decimal).set_axis(place[: len(sheet.header)], axis=1)
            for j, label in zip(place[len(sheet.header) :], spelled.values(), strict=True):
                body[j] = pd.Categorical([label]).repeat(len(body))
            limits.within((n_rows := n_rows + len(body)) * len(header), 4 * limits.CELLS, "cells")
            frames.append(body)
        starts[:] = itertools.accumulate(map(len, frames), initial=0)
        return pd.concat(frames, ignore_index=True).sort_index(axis=1)

    def row_name(i: int) -> str:
        n = bisect.bisect_right(starts, i) - 1
        return f"{parts[n].sheet.row_name(i - starts[n])} of {parts[n].name}"

    sample = []
    for (_, sheet, spelled), place in zip(parts[:SAMPLED_ROWS], places, strict=False):
        for row in sheet.sample[: max(SAMPLED_ROWS // len(parts), 5)]:
            cells = dict(zip(place, row, strict=False))
            cells |= zip(place[len(sheet.header) :], spelled.values(), strict=True)
            sample.append([cells.get(j, "") for j in range(len(header))])
    sheets = [part.sheet for part in parts]
    return replace(
        sheets[0],
        header=header,
        sample=sample,
        read=read,
        row_name=row_name,
        levels=_levels(parts),
        skipped=tuple(f"{row} of {part.name}" for part in parts for row in part.sheet.skipped),
        added=frozenset(keys).union(*(sheet.added for sheet in sheets)),
        unused=frozenset().union(*(sheet.unused for sheet in sheets)),
        pins={k: v for k, v in sheets[0].pins.items() if all(s.pins.get(k) == v for s in sheets)},
    )
