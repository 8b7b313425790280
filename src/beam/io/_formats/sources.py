"""Opening whatever holds a table: files by name or pattern, a stream, a frame or a dictionary."""

import bisect
import fnmatch
import functools
import glob
import gzip
import io
import itertools
import os
import re
import sys
import zlib
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from beam._core import checks, foreign, limits
from beam._core.errors import BeamError, Note, option, warn
from beam._core.files import as_path, read_bytes
from beam._core.text import listed
from beam.io._formats.header import Levels
from beam.io._formats.markup import from_markup
from beam.io._formats.records import from_data, parse_json
from beam.io._formats.sheet import SAMPLED_ROWS, Sheet, from_frame, read_labels, with_needed_levels
from beam.io._formats.text import from_arff, from_text, text_errors
from beam.io._formats.workbook import from_excel, from_parquet
from beam.io._notation import header_key, usual_role
from beam.io._options import Request

_WILDCARD = re.compile(r"\{([^\W\d]\w*)\}|(\*\*/|\*+|\?)")
_MOST_WILDCARDS = 6
SPLIT = " (split)"  # after the name of the column that a pattern has split


@functools.cache
def _expression(pattern: str, letter: str, greedy: bool) -> re.Pattern[str]:
    parts, names, lazy = [], set(), "" if greedy else "?"
    pieces = _WILDCARD.split(pattern)
    limits.within(len(pieces) // 3, _MOST_WILDCARDS, f"wildcards in {pattern}", "Use fewer.")
    for text, name, star in zip(pieces[::3], pieces[1::3], pieces[2::3], strict=False):
        if name:
            part = f"(?P={name})" if name in names else f"(?P<{name}>{letter}+{lazy})"
        else:
            part = {"?": letter, "**/": "(?:.*/)?"}.get(star, f"{letter}*{lazy}")
        parts += [re.escape(text), part]
        names.add(name)
    return re.compile("".join(parts) + re.escape(pieces[-1]), re.S)


def _match(pattern: str, label: str, letter: str = ".") -> re.Match[str] | None:
    # fnmatch rules a label out in linear time, where a regular expression would try every split.
    outline = _WILDCARD.sub(lambda found: "?*" if found[1] else found[2][0], pattern)
    fits = fnmatch.fnmatchcase(label, outline.replace("[", "[[]"))
    return _expression(pattern, letter, False).fullmatch(label) if fits else None


def split_labels(pattern: str, labels: Sequence[str], letter: str = ".") -> list[dict[str, str]]:
    """What the named wildcards stand for in each label; nothing if the label does not match."""
    greedy = _expression(pattern, letter, True)
    found = [match.groupdict() if (match := _match(pattern, x, letter)) else {} for x in labels]
    for label, keys in zip(labels, found, strict=True):
        if keys and (match := greedy.fullmatch(label)) and match.groupdict() != keys:
            shown = " and ".join(f"{name} {value!r}" for name, value in keys.items())
            text = f"{label!r} fits {pattern} in several ways, and was split into {shown}."
            warn([Note("ambiguous_pattern", text, label=label, keys=keys)])
            break
    return found


def is_pattern(path: Path) -> bool:
    return not os.path.lexists(path) and bool(_WILDCARD.search(str(path)))


def find_files(source: "str | os.PathLike[str]") -> dict[Path, dict[str, str]]:
    """The files that a path stands for, in order of name, each with the keys that it spells."""
    path = as_path(source, "source")
    if os.path.isdir(path):
        raise BeamError(f"{path} is a folder. Name a file, or several as in {path / '*.csv'}.")
    if not is_pattern(path):
        return {path: {}}
    pattern = path.as_posix()
    starred = _WILDCARD.sub(lambda found: found[2] or "\0", pattern).replace("[", "[[]")
    names = glob.glob(re.sub(r"\**\0[\0*]*", "*", starred), recursive=True)
    names = sorted(Path(name).as_posix() for name in names if os.path.isfile(name))
    limits.within(len(names), limits.FILES, f"files that match {path}")
    keyed = any(name for name, _ in _WILDCARD.findall(pattern))
    pairs = zip(names, split_labels(pattern, names, "[^/]"), strict=True)
    if files := {Path(name): keys for name, keys in pairs if keys or not keyed}:
        return files
    raise BeamError(f"No file matches {path}.")


def with_split_labels(sheet: Sheet, pattern: str) -> Sheet:
    """The sheet with a column for each wildcard, in place of the first column that fits."""
    names = list(_expression(pattern, ".", False).groupindex)
    if not names:
        raise BeamError(f"{option('label_pattern')} must name a key, as in {{dataset}}/{{tool}}.")
    fits = functools.partial(_match, pattern)
    columns = range(min(len(sheet.header), 20))
    counts = [sum(bool(fits(cell[:300])) for cell in sheet.column(j)) for j in columns]
    if not any(counts):
        raise BeamError(f"No column has labels that fit {pattern}. They are {sheet.listed()}.")
    source, width = counts.index(max(counts)), len(sheet.header)

    def read(texts: Collection[int], decimal: str) -> pd.DataFrame:
        body = sheet.read({j for j in texts if j < width} | {source}, decimal).copy(deep=False)
        labels, codes = read_labels(body[source], "label")
        limits.within(max(map(len, labels), default=0), 300, "characters in a label", "")
        keys = split_labels(pattern, labels)
        for code, label in enumerate(labels):
            if not keys[code] and label not in ("", sheet.header[source]):
                row = sheet.row_name(int((codes == code).argmax()))
                raise BeamError(f"Row {row}: the label {label!r} does not fit {pattern}.")
        for j, name in enumerate(names, width):
            parts = pd.Categorical([each.get(name, "") for each in keys])
            body[j] = parts.take(np.asarray(codes))
        return body

    sample = []
    for row in sheet.sample:
        row = row + [""] * (width - len(row))
        found = fits(row[source].strip()[:300])
        sample.append(row + [found[name] if found else "" for name in names])
    header = displaced(sheet.header, names)
    header[source] = f"{sheet.header[source] or 'label'}{SPLIT}"
    return replace(
        sheet,
        header=header + names,
        sample=sample,
        read=read,
        added=sheet.added | set(names),
        unused=sheet.unused | {header[source]},
    )


def displaced(header: Sequence[str], names: Collection[str]) -> list[str]:
    """A wildcard wins over a column of the same name."""
    return [f"{name} in the table" if name.casefold() in names else name for name in header]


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


_SUFFIXES = {
    "delimited text": ".csv .tsv",
    "xlsx": ".xlsx .xlsm",
    "parquet": ".parquet .pq",
    "JSON": ".json .jsonl .ndjson",
    "ARFF": ".arff",
    "Markdown": ".md .markdown",
    "LaTeX": ".tex",
    "HTML": ".html .htm",
    "unsupported": ".xls .xlsb .ods .numbers .pdf .doc .docx .rtf .xml .yaml .yml .toml .pkl "
    ".pickle .npy .npz .h5 .hdf5 .h5ad .mat .rds .rda .rdata .feather .arrow .sav .dta .db .sqlite "
    ".ipynb .zip .tar .tgz .bz2 .xz .zst .7z .png .jpg",
}
_BY_SUFFIX = {suffix: kind for kind, suffixes in _SUFFIXES.items() for suffix in suffixes.split()}
# Standard input and open files have no suffix, but each of these formats announces itself.
_SIGNATURES = {
    "xlsx": rb"\APK\x03\x04",
    "parquet": rb"\APAR1\x15",
    "JSON": rb'\A(\xef\xbb\xbf)?\s*+(\[\s*+)?\{\s*+"',
    "ARFF": rb"(?im)^@attribute\s",
    "LaTeX": rb"\\begin\{(tabular|longtable)",
    "HTML": rb"(?i)<table[ >]",
    "Markdown": rb"(?m)^(?=[^\n]*\|)(?=[^\n]*-)[-|: \t]+\r?$",
}


class File(NamedTuple):
    """What was read, for the manifest."""

    path: Path | None
    name: str
    kind: str
    content: bytes


def _unzipped(raw: bytes, name: str) -> bytes:
    try:
        with gzip.open(io.BytesIO(raw)) as stream:
            parts = iter(lambda: stream.read(2**24), b"")
            raw = b"".join(itertools.islice(parts, limits.FILE_BYTES // 2**24 + 1))
    except (OSError, EOFError, zlib.error) as error:
        raise BeamError(f"{name} is a damaged gzip file: {error}") from error
    limits.within(len(raw), limits.FILE_BYTES, f"unpacked bytes in {name}", "Split the file.")
    return raw


def _kind(raw: bytes, name: str, request: Request) -> str:
    suffix = Path(name.lower().removesuffix(".gz")).suffix
    signed = (kind for kind, mark in _SIGNATURES.items() if re.search(mark, raw[: 2**16]))
    kind = _BY_SUFFIX.get(suffix) or next(signed, "delimited text")
    if kind == "unsupported":
        raise BeamError(
            f"beam does not read {suffix} files. Save the table in {name} as CSV, xlsx, parquet "
            "or JSON, or read it yourself and pass the data frame."
        )
    if request.options.sheet is not None and kind not in ("xlsx", "Markdown", "LaTeX", "HTML"):
        raise BeamError(f"{option('sheet')} is for workbooks and documents, and {name} is {kind}.")
    return "delimited text" if kind == "Markdown" and request.options.sep else kind


def _parsed(raw: bytes, name: str, kind: str, given: set[str], request: Request) -> Sheet:
    options = request.options
    if kind == "delimited text":
        return from_text(raw, name, options)
    if kind in ("xlsx", "parquet"):
        return from_excel(raw, name, options) if kind == "xlsx" else from_parquet(raw, name)
    with text_errors(name, options):
        text = raw.decode(options.encoding or "utf-8").removeprefix("\ufeff")
    if kind == "JSON":
        return from_data(parse_json(text, name), name, given, request)
    if kind == "ARFF":
        return from_arff(text, name)
    if sheet := from_markup(text, kind, name, options):
        return sheet
    if kind != "Markdown":
        raise BeamError(f"{name} holds no {kind} table.")
    return from_text(raw, name, options)  # cells between bars, with no rule under the header


def _stream_bytes(source: Any, name: str, request: Request) -> bytes:
    with text_errors(name, request.options):
        raw = source.read(limits.FILE_BYTES + 1)
    limits.within(len(raw), limits.FILE_BYTES, f"bytes in {name}", "Split the file.")
    encoding = request.options.encoding or "utf-8"
    return raw.encode(encoding, "replace") if isinstance(raw, str) else raw


def _renamed(sheet: Sheet, names: Mapping[str, str], used: set[str]) -> Sheet:
    levels = sheet.levels.parts if sheet.levels else {}
    used |= {*sheet.header, *itertools.chain(*levels.values())}
    if sheet.levels:
        parts = {key: tuple(names.get(x, x) for x in each) for key, each in levels.items()}
        sheet = replace(sheet, levels=Levels(sheet.levels.names, parts))
    return replace(sheet, header=[x if x in levels else names.get(x, x) for x in sheet.header])


class Opener:
    """Opens sources, and keeps the files that it has read."""

    def __init__(self) -> None:
        self.files: list[File] = []
        self.header: list[str] = []  # that of the last table
        self._size = 0
        self.names_seen: set[str] = set()  # those that `rename` could have meant

    def _file(
        self, raw: bytes, path: Path | None, name: str, keys: Mapping[str, str], request: Request
    ) -> Part:
        limits.within(len(raw) + self._size, limits.FILE_BYTES, "bytes in all files")
        binary = _BY_SUFFIX.get(Path(name.lower()).suffix) in ("xlsx", "parquet", "unsupported")
        plain = _unzipped(raw, name) if raw[:2] == b"\x1f\x8b" and not binary else raw
        self._size += len(plain)
        kind = _kind(plain, name, request)
        name = os.fsencode(name).decode(errors="replace")  # JSON cannot hold a stray byte.
        self.files.append(File(path and path.absolute(), name, kind, raw))
        given = {role for key in keys if (role := usual_role(key))}
        return Part(name, _parsed(plain, name, kind, given, request), keys)

    def _paths(self, sources: list[Any], request: Request) -> list[Part]:
        files = {path: keys for each in sources for path, keys in find_files(each).items()}
        folder = os.path.commonpath([os.path.dirname(os.path.abspath(path)) for path in files])
        names = {path: Path(os.path.relpath(path, folder)).as_posix() for path in files}
        return [self._file(read_bytes(x), x, names[x], keys, request) for x, keys in files.items()]

    def _part(self, source: Any, name: str, request: Request) -> Part:
        if (frame := foreign.as_frame(source)) is not None:
            limits.within(frame.shape[1], limits.COLUMNS, "columns")
            return Part(name, from_frame(frame), {})
        if isinstance(source, Mapping | list):
            return Part(name, from_data(source, name, set(), request), {})
        if isinstance(source, str) and source == "-":
            if sys.stdin is None:
                raise BeamError("Cannot read standard input: it is closed.")
            source, name = sys.stdin.buffer, "standard input"
        if not hasattr(source, "read"):
            raise checks.refuse("source", "a path, an open file or a data frame", source)
        return self._file(_stream_bytes(source, name, request), None, name, {}, request)

    def open(self, source: Any, request: Request) -> Sheet:
        """One table from a source or a list of them."""
        several = isinstance(source, list | tuple) and not any(type(x) is dict for x in source)
        sources = list(source) if several else [source]
        if not sources:
            raise BeamError("The list of files is empty.")
        if all(isinstance(x, os.PathLike | str) and x != "-" for x in sources):
            parts = self._paths(sources, request)
        else:
            names = [f"table {i + 1}" if several else "the input" for i in range(len(sources))]
            parts = [self._part(x, name, request) for x, name in zip(sources, names, strict=True)]
        options = request.options
        for i, part in enumerate(parts):
            sheet = with_needed_levels(part.sheet, request)
            if options.rename:
                sheet = _renamed(sheet, options.rename, self.names_seen)
            parts[i] = part._replace(sheet=sheet)
        sheet = stacked(parts)
        self.header = sheet.header
        if not sheet.sample:
            raise BeamError("The table has a header but no rows of scores.")
        return with_split_labels(sheet, options.label_pattern) if options.label_pattern else sheet
