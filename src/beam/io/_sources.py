"""Opening whatever holds a table: files by name or pattern, a stream, a frame or a dictionary."""

import bisect
import gzip
import io
import itertools
import os
import re
import sys
import zlib
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from beam._core import checks, foreign, limits
from beam._core.errors import BeamError, Note, option, warn
from beam._core.files import as_path, read_bytes
from beam._core.text import listed
from beam.io._formats.header import Levels
from beam.io._formats.markup import from_markup
from beam.io._formats.records import (
    Run,
    field_names,
    from_data,
    from_records,
    one_run,
    parse_json,
    without_curves,
)
from beam.io._formats.sheet import (
    SAMPLED_ROWS,
    Sheet,
    displaced,
    from_frame,
    with_keys,
    with_needed_levels,
)
from beam.io._formats.text import from_arff, from_text, text_errors
from beam.io._formats.workbook import from_excel, from_parquet
from beam.io._notation import header_key, usual_role
from beam.io._options import Request
from beam.io._patterns import find_files, with_split_labels
from beam.io._producers import JSON_READERS, TABLE_READERS
from beam.io._producers.lm_eval import RESULTS, SAMPLES
from beam.io._producers.source import Source


class Part(NamedTuple):
    names: Sequence[str]  # of one source, or of the source of each row
    sheet: Sheet

    def row_name(self, i: int) -> str:
        own = self.names[1:]
        return f"1 of {self.names[i]}" if own else f"{self.sheet.row_name(i)} of {self.names[0]}"


class Opened(NamedTuple):
    """A table or a single run, with the keys that its path spells."""

    name: str
    content: Sheet | Run
    keys: Mapping[str, str] = {}


def _places(headers: Sequence[Sequence[str]]) -> tuple[list[str], list[list[int]]]:
    """The header of the whole, and where each column of each part goes in it."""
    header = [""] * any(names[:1] == [""] for names in headers)  # Row numbers stay in front.
    index = {("", 1): 0} if header else {}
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
    lacking = {
        x: named - set(own) for part, own in zip(parts, places, strict=True) for x in part.names
    }
    if lacking := {name: columns for name, columns in lacking.items() if columns}:
        name, columns = next(iter(lacking.items()))
        shown = listed((header[j] for j in sorted(columns)), 5)
        text = f"The files do not all have the same columns: {name} lacks {shown}."
        warn([Note("columns_differ", text, files=list(lacking))])


def _matched_by_name(parts: Sequence[Part]) -> Sheet:
    """The rows of all parts, whose columns are matched by name."""
    header, places = _places([part.sheet.header for part in parts])
    if not parts[0].sheet.producer:
        _note_lacking(parts, header, places)
    starts: list[int] = []

    def read(texts: Collection[int], decimal: str) -> pd.DataFrame:
        frames, n_rows = [], 0
        for (_, sheet), place in zip(parts, places, strict=True):
            mine = [j for j, at in enumerate(place) if at in texts]
            frames.append(sheet.read(mine, decimal).set_axis(place, axis=1))
            n_rows += len(frames[-1])
            limits.within(n_rows * len(header), 4 * limits.CELLS, "cells")
        starts[:] = itertools.accumulate(map(len, frames), initial=0)
        return pd.concat(frames, ignore_index=True).sort_index(axis=1)

    def row_name(i: int) -> str:
        n = bisect.bisect_right(starts, i) - 1
        return parts[n].row_name(i - starts[n])

    sample = []
    for (_, sheet), place in zip(parts[:SAMPLED_ROWS], places, strict=False):
        for row in sheet.sample[: max(SAMPLED_ROWS // len(parts), 5)]:
            cells = dict(zip(place, row, strict=False))
            sample.append([cells.get(j, "") for j in range(len(header))])
    if all(part.sheet.records is not None for part in parts):  # One frame is much quicker.
        records = [part.sheet.records or () for part in parts]
        if (whole := from_records(list(itertools.chain(*records)))).header == header:
            starts[:], read = itertools.accumulate(map(len, records), initial=0), whole.read  # type: ignore[assignment]
    return replace(parts[0].sheet, header=header, sample=sample, read=read, row_name=row_name)


def stacked(parts: Sequence[Part]) -> Sheet:
    sheets, filled = [part.sheet for part in parts], [part for part in parts if part.sheet.sample]
    if not filled:
        raise BeamError("The table has a header but no rows of scores.")
    if len(parts) == 1 == len(parts[0].names):
        return sheets[0]
    if empty := [
        x.names[0] for x in parts if not (x.sheet.sample or x.sheet.absent or x.sheet.producer)
    ]:
        warn([Note("empty_files", f"These files have no rows: {listed(empty)}.", files=empty)])
    return replace(
        _matched_by_name(filled),
        records=None,
        levels=_levels(filled),
        skipped=tuple(f"{row} of {part.names[0]}" for part in parts for row in part.sheet.skipped),
        absent=tuple(keys for sheet in sheets for keys in sheet.absent),
        polarity={name: way for sheet in sheets for name, way in sheet.polarity.items()},
        pins={k: v for k, v in sheets[0].pins.items() if all(s.pins.get(k) == v for s in sheets)},
        **{
            name: frozenset().union(*(getattr(sheet, name) for sheet in sheets))  # type: ignore[arg-type]
            for name in ("added", "unused", "settings")
        },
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
    ".eval .ipynb .zip .tar .tgz .bz2 .xz .zst .7z .png .jpg",
}
_BY_SUFFIX = {suffix: kind for kind, suffixes in _SUFFIXES.items() for suffix in suffixes.split()}
_BINARY = ("xlsx", "parquet", "unsupported")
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

    path: str | None
    name: str
    kind: str
    content: bytes


def _unzipped(raw: bytes, name: str) -> bytes:
    try:
        with gzip.open(io.BytesIO(raw)) as stream:
            size = stream.seek(limits.FILE_BYTES + 1)  # This counts the bytes without keeping them.
            limits.within(size, limits.FILE_BYTES, f"unpacked bytes in {name}", "Split the file.")
            stream.seek(0)
            return stream.read()
    except (OSError, EOFError, zlib.error) as error:
        raise BeamError(f"{name} is a damaged gzip file: {error}") from error


def _suffix(name: str) -> str:
    return "." + name.lower().rpartition(".")[2] if "." in name else ""


def _kind(raw: bytes, name: str, request: Request) -> str:
    suffix = _suffix(name.lower().removesuffix(".gz"))
    kind = _BY_SUFFIX.get(suffix) or next(
        (x for x, mark in _SIGNATURES.items() if re.search(mark, raw[: 2**16])), "delimited text"
    )
    if suffix == ".eval":
        raise BeamError(
            f"beam reads the logs of Inspect as JSON. Convert {name} with `inspect log convert "
            "--to json --output-dir FOLDER`, and pass that folder."
        )
    if kind == "unsupported":
        raise BeamError(
            f"beam does not read {suffix} files. Save the table in {name} as CSV, xlsx, parquet "
            "or JSON, or read it yourself and pass the data frame."
        )
    if request.options.sheet is not None and kind not in ("xlsx", "Markdown", "LaTeX", "HTML"):
        raise BeamError(f"{option('sheet')} is for workbooks and documents, and {name} is {kind}.")
    return "delimited text" if kind == "Markdown" and request.options.sep else kind


def _recognised(readers: Sequence[Any], content: Any, source: Source) -> Sheet | None:
    """The runs in a file of a known program."""
    try:
        for read in readers:
            if sheet := read(content, source):
                return sheet
        return None
    except BeamError:
        raise
    except (LookupError, TypeError, AttributeError, ValueError) as error:
        raise BeamError(
            f"{source.name} has the keys of a program that beam knows, but not the entries that it "
            f"writes ({error!r}). Save the scores as a table."
        ) from error


def _from_json(data: Any, source: Source) -> Sheet | Run:
    name, _, given, request, stem = source
    nested = type(data) is not dict or not {dict, list}.isdisjoint(map(type, data.values()))
    if nested and (known := _recognised(JSON_READERS, data, source)):
        return known
    if nested and isinstance(data, Mapping):
        data = without_curves(data, request)
    return one_run(data, given, request) or from_data(data, name, given, request, stem)


def _parsed(raw: bytes, kind: str, source: Source) -> Sheet | Run:
    name, options = source.name, source.request.options
    if kind == "delimited text":
        return from_text(raw, name, options)
    if kind in ("xlsx", "parquet"):
        return from_excel(raw, name, options) if kind == "xlsx" else from_parquet(raw, name)
    with text_errors(name, options):
        text = raw.decode(options.encoding or "utf-8").removeprefix("\ufeff")
    if kind == "JSON":
        return _from_json(parse_json(text, name), source)
    if kind == "ARFF":
        return from_arff(text, name)
    if sheet := from_markup(text, kind, name, options):
        return sheet
    if kind != "Markdown":
        raise BeamError(f"{name} holds no {kind} table.")
    return from_text(raw, name, options)  # cells between bars, with no rule under the header


def _as_parts(opened: Sequence[Opened], request: Request) -> Iterator[Part]:
    """Neighbours that hold one run each, with the same fields, make one part. That is quicker."""

    def fields(each: Opened) -> object:
        return (*each.content, None, *each.keys) if isinstance(each.content, dict) else object()

    short = field_names([each.content for each in opened if isinstance(each.content, dict)])
    for _, group in itertools.groupby(opened, fields):
        names, contents, keys = zip(*group, strict=True)
        if isinstance(contents[0], Sheet):
            yield Part(names, with_keys(contents[0], keys[0]))
            continue
        paths = [path for path in contents[0] if path in short]
        header = [*displaced([short[path] for path in paths], keys[0]), *keys[0]]
        rows = (
            (*map(run.get, paths), *own.values()) for run, own in zip(contents, keys, strict=True)
        )
        sheet = from_records([dict(zip(header, row, strict=True)) for row in rows])
        known = _recognised(TABLE_READERS, sheet, Source(names[0], None, set(), request))
        yield Part(names, replace(known or sheet, added=(known or sheet).added.union(keys[0])))


def _table(content: Sheet | Run, source: Source) -> Sheet | Run:
    known = isinstance(content, Sheet) and _recognised(TABLE_READERS, content, source)
    return known or content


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
    loose = {header_key(old): old for old in names if old not in used}
    used |= {loose[key] for key in map(header_key, sheet.header) if key in loose}
    new = {x: x if x in levels else names.get(loose.get(header_key(x), x), x) for x in sheet.header}
    return replace(
        sheet,
        header=[new[name] for name in sheet.header],
        records=None,
        settings=frozenset(new.get(name, name) for name in sheet.settings),
    )


class Opener:
    """Opens sources, and keeps the files that it has read."""

    def __init__(self) -> None:
        self.files: list[File] = []
        self.header: list[str] = []  # that of the last table
        self._size = 0
        self.names_seen: set[str] = set()  # those that `rename` could have meant

    def _file(
        self, raw: bytes, path: str | None, name: str, keys: Mapping[str, str], request: Request
    ) -> Opened:
        limits.within(len(raw) + self._size, limits.FILE_BYTES, "bytes in all files")
        packed = raw[:2] == b"\x1f\x8b" and _BY_SUFFIX.get(_suffix(name)) not in _BINARY
        plain = _unzipped(raw, name) if packed else raw
        self._size += len(plain)
        kind = _kind(plain, name, request)
        name = os.fsencode(name).decode(errors="replace")  # JSON cannot hold a stray byte.
        self.files.append(File(path, name, kind, raw))
        given = {role for key in keys if (role := usual_role(key))}
        stem = name.removesuffix(".gz").rpartition(".")[0] or name
        source = Source(name, path, given, request, "" if stem in keys.values() else stem)
        return Opened(name, _table(_parsed(plain, kind, source), source), keys)

    def _of_producers(self, parts: list[Part], folder: Path, request: Request) -> list[Part]:
        """The files of a folder that one known program wrote."""
        found = {part.sheet.producer for part in parts} - {None}
        if found == {RESULTS, SAMPLES}:
            found = {SAMPLES if request.options.item else RESULTS}
        if len(found) != 1:
            holds = listed(sorted(map(str, found))) if found else "no program that beam knows"
            raise BeamError(
                f"{folder} is a folder with the files of {holds}. Name a file, or several as in "
                f"{folder / ('*' + (_suffix(parts[0].names[0]) if parts else '.csv'))}."
            )
        if others := [x for part in parts if not part.sheet.producer for x in part.names]:
            text = f"Left out files that {min(map(str, found))} did not write: {listed(others, 5)}."
            warn([Note("files_left_out", text, files=others)])
        return [part for part in parts if part.sheet.producer in found]

    def _paths(self, sources: list[Any], request: Request) -> list[Part]:
        files = {path: keys for each in sources for path, keys in find_files(each).items()}
        folders = [
            as_path(each, "source") for each in sources if os.path.isdir(as_path(each, "source"))
        ]
        here = "" if all(map(os.path.isabs, files)) else os.getcwd()
        whole = {path: os.path.join(here, path) for path in files}
        normal = {path: os.path.normpath(x) for path, x in whole.items()}
        above = {x.rpartition(os.sep)[0] + os.sep for x in normal.values()}
        start = len(os.path.join(os.path.commonpath(above or {"."}), ""))
        try:
            opened = [
                self._file(
                    read_bytes(path),
                    whole[path],
                    normal[path][start:].replace(os.sep, "/"),
                    keys,
                    request,
                )
                for path, keys in files.items()
            ]
        except BeamError as error:
            if not folders:
                raise
            raise BeamError(f"In the folder {folders[0]}: {error}") from error
        parts = list(_as_parts(opened, request))
        return self._of_producers(parts, folders[0], request) if folders else parts

    def _opened(self, source: Any, name: str, request: Request) -> Opened:
        unnamed = Source(name, None, set(), request, name)
        if (frame := foreign.as_frame(source)) is not None:
            limits.within(frame.shape[1], limits.COLUMNS, "columns")
            return Opened(name, _table(from_frame(frame), unnamed))
        if isinstance(source, Mapping | list):
            return Opened(name, _from_json(source, unnamed))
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
            opened = [
                self._opened(x, name, request) for x, name in zip(sources, names, strict=True)
            ]
            parts = list(_as_parts(opened, request))
        options = request.options
        for i, part in enumerate(parts):
            sheet = with_needed_levels(part.sheet, request)
            if options.rename:
                sheet = _renamed(sheet, options.rename, self.names_seen)
            parts[i] = part._replace(sheet=sheet)
        sheet = stacked(parts)
        self.header = sheet.header
        return with_split_labels(sheet, options.label_pattern) if options.label_pattern else sheet
