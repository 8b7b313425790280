"""What describes the tools and the datasets: columns of the table, or tables of their own."""

import math
import os
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from beam._core import checks
from beam._core.errors import BeamError, Fact, Note, option, warn
from beam._core.text import listed, plural
from beam.cards import Registry
from beam.io._formats.sheet import Labels, Sheet, read_labels
from beam.io._layouts import columns_of
from beam.io._notation import StatusWords, header_key, is_number, read_cell, usual_role
from beam.io._options import ReadOptions, Request
from beam.io._runs.reading import Reading, holds_numbers, some_cells
from beam.io._sources import Opener

Info = dict[str, dict[str, Any]]  # for each column, its entries by label
NOUNS = ("tool", "dataset")
_FAMILY_NAMES = ("family", "families", "group", "class", "category", "type")
_MISSING = ("", "NA", "NaN", "nan", "N/A", "#N/A")


def sort_sources(sheet: Sheet, given: Any, noun: str) -> tuple[list[int], list[Any]]:
    """The columns of the table that an option names, and the other tables that it names."""
    columns, tables = [], []
    for item in given if isinstance(given, list | tuple) else [] if given is None else [given]:
        is_path = isinstance(item, str | os.PathLike)
        if isinstance(item, str) and (j := sheet.find(item)) is not None:
            columns.append(j)
        elif not is_path or os.path.exists(os.path.expanduser(item)) or "." in str(item):
            tables.append(item)
        else:
            columns.append(sheet.named(os.path.basename(item), option(f"{noun}_info")))
    return columns, tables


def _typed(entries: dict[str, str], decimal: str | None) -> dict[str, Any]:
    """The entries as numbers if all of them are numbers. A code such as 007 stays text."""
    texts = set(entries.values())
    if not all(
        is_number(x) and x[-1].isdigit() and not (x[0] == "0" and x[1:2].isdigit()) for x in texts
    ):
        return entries
    words = StatusWords({}, ())
    numbers = {text: read_cell(text, words, decimal, ".").value for text in texts}
    # A float cannot tell long identifiers apart.
    if not all(
        math.isfinite(x) and (abs(x) < 2**53 or not text.isdecimal()) for text, x in numbers.items()
    ):
        return entries
    if len(set(numbers.values())) < len({text.removesuffix(".0") for text in texts}):
        return entries  # 1.1 and 1.10 are two versions.
    kind = int if all(x.is_integer() and abs(x) < 2**53 for x in numbers.values()) else float
    return {label: kind(numbers[text]) for label, text in entries.items()}


def _entries(labels: Labels, column: pd.Series) -> tuple[dict[str, str], str | None]:
    """The entry of each label, and what is wrong if a label has several."""
    names, codes = read_labels(column, "annotation")
    pairs = pd.unique(labels.codes.astype(np.int64) * len(names) + codes)
    entries: dict[str, str] = {}
    for pair in pairs.tolist():
        label, entry = labels.names[pair // len(names)], names[pair % len(names)]
        if not label or entry in _MISSING:
            continue
        if entries.setdefault(label, entry).removesuffix(".0") != entry.removesuffix(".0"):
            return {}, f"{label} has both {entries[label]!r} and {entry!r}"
    return entries, None


def _described(labels: Labels, column: pd.Series, name: str, noun: str) -> dict[str, str]:
    entries, conflict = _entries(labels, column)
    if conflict:
        raise BeamError(f"The column {name} must have one entry for each {noun}, but {conflict}.")
    return entries


def read_info_table(
    source: Any, noun: str, options: ReadOptions, opener: Opener, key_names: Sequence[str] = ()
) -> dict[str, dict[str, str]]:
    """The columns of a table that has one row per label. They are text."""
    if isinstance(source, pd.Series):
        source = source.to_frame("group" if source.name is None else source.name)
    elif isinstance(source, Mapping):
        source = pd.DataFrame({name: pd.Series(column) for name, column in source.items()})
    plain = ReadOptions(encoding=options.encoding, metric="family")
    sheet = opener.open(source, Request(plain, Registry()))
    used = [j for j, name in enumerate(sheet.header) if name or sheet.column(j)]
    keys = [j for j in used if header_key(sheet.header[j]) in map(header_key, key_names)]
    keys = keys or [j for j in used if usual_role(sheet.header[j], weak=True) == noun]
    keys = keys or [j for j in used if header_key(sheet.header[j]) not in _FAMILY_NAMES]
    if len(used) < 2 or not keys:
        raise BeamError(
            f"The table that describes the {noun}s needs a header, a column of {noun}s and at "
            f"least one other column, but has {sheet.listed() or 'none'}."
        )
    body = sheet.read(range(len(sheet.header)), ".")
    names, codes = read_labels(body[keys[0]], noun)
    labels = Labels([(options.rename or {}).get(name, name) for name in names], codes)
    others = {sheet.header[j]: j for j in used if j != keys[0] and sheet.header[j]}
    return {name: _described(labels, body[j], name, noun) for name, j in others.items()}


def read_families(source: Any, encoding: str | None = None) -> dict[str, str]:
    """The family of each tool, from a table with a column of tools and one of families."""
    opener = Opener()
    info = read_info_table(source, "tool", ReadOptions(encoding=encoding), opener)
    found = [name for key in _FAMILY_NAMES for name in info if header_key(name) == key]
    if not found and len(info) == 1 and "tool" in map(usual_role, opener.header):
        found = list(info)
    if not found:
        raise BeamError("The table of families needs a header with the columns tool and family.")
    return info[found[0]]


def _matched(info: Info, labels: Sequence[str], noun: str) -> Info:
    """The annotations under the labels as the scores spell them."""
    known, given = set(labels), {label for entries in info.values() for label in entries}
    loose = {label: label for label in given & known}
    if len(given) < 10_000:
        found = {x: checks.find(x, labels) for x in sorted(given - known)}
        loose |= {
            x: labels[i] for x, i in found.items() if i is not None and labels[i] not in given
        }
    if not loose:
        raise BeamError(
            f"The table that describes the {noun}s names {listed(sorted(given), 3) or 'none'}, but "
            f"the {noun}s are {listed(labels, 3)}."
        )
    matched = set(loose.values())
    if lacking := [label for label in labels if label not in matched]:
        text = f"{option(f'{noun}_info')} lacks {plural(len(lacking), noun)}: {listed(lacking, 5)}."
        warn([Note("not_annotated", text, noun=noun, labels=lacking[:100])])
    return {name: {loose[x]: each[x] for x in each if x in loose} for name, each in info.items()}


def _found_in_table(reading: Reading, info: dict[str, Info]) -> list[int]:
    """Keep each spare column that varies with the tools alone, or with the datasets alone."""
    nouns = [noun for noun in NOUNS if noun in reading.keys]
    kept = []
    for j in reading.spare_columns[:100]:
        name = reading.header[j]
        if reading.request.is_metric(name) or (
            j in reading.passed_over and holds_numbers(reading, j)
        ):
            continue
        fits = {}
        if 2 * len(reading.sheet.column(j)) < len(reading.sheet.sample):
            continue  # Remarks on a few runs describe neither.
        for noun in nouns:
            (names, codes), column = reading.keys[noun], reading.body[j]
            if not _entries(Labels(names, codes[:2000]), column.head(2000))[1]:
                fits[noun] = _entries(reading.keys[noun], column)[0]
        fits = {noun: each for noun, each in fits.items() if len(set(each.values())) > 1}
        if len(fits) == 1 and getattr(reading.options, f"{(noun := min(fits))}_info") is None:
            info[noun][name] = fits[noun]
            # With one row per label, any column fits, even one of scores that look like text.
            if len(reading.body) > len(reading.keys[noun].names):
                kept.append(j)
    return kept


def _note_left_out(reading: Reading, columns: Sequence[int]) -> None:
    numbers, texts = [], []
    for j in columns:
        name = reading.header[j]
        counts_rows = j == 0 and (name in ("X", "...1") or name.startswith(("Unnamed", "index")))
        if holds_numbers(reading, j):
            numbers += [] if counts_rows or j in reading.passed_over else [name]
        elif j not in reading.passed_over and some_cells(reading, j):
            could_matter = j in reading.layout.values or usual_role(name) == "status"
            texts += [name] if could_matter or name in reading.sheet.added else []
    if numbers:
        text = f"Columns of numbers were left out: {listed(numbers)}."
        warn([Fact("numbers_left_out", text, columns=numbers)])
    if texts:
        text = f"Columns of text were left out of the scores: {listed(texts)}."
        warn([Fact("text_left_out", text, columns=texts)])


def annotations(
    reading: Reading, labels: Mapping[str, Labels], tables: Mapping[str, list[Any]], opener: Opener
) -> dict[str, Info]:
    """The annotations by axis. A note names the columns that have no use at all."""
    info: dict[str, Info] = {noun: {} for noun in NOUNS}
    for noun in NOUNS:
        for j in reading.layout.info[noun]:
            name = reading.header[j]
            if noun not in reading.keys:
                raise BeamError(
                    f"The rows are not {noun}s, so the column {name} cannot describe them."
                )
            info[noun][name] = _described(reading.keys[noun], reading.body[j], name, noun)
        for source in tables[noun]:
            key_names = [reading.header[j] for j in reading.layout.keys.get(noun, ())]
            found = read_info_table(source, noun, reading.options, opener, key_names)
            info[noun] |= _matched(found, labels[noun].names, noun)
    used = {*_found_in_table(reading, info), *columns_of(reading.layout.info)}
    if not reading.sheet.producer:
        _note_left_out(reading, [j for j in reading.spare_columns if j not in used])
    decimal = reading.options.decimal
    return {x: {name: _typed(each, decimal) for name, each in info[x].items()} for x in NOUNS}
