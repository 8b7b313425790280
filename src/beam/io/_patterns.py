"""Patterns with wildcards, which find files and split labels into keys."""

import fnmatch
import functools
import glob
import itertools
import os
import re
from collections.abc import Collection, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from beam._core import limits
from beam._core.errors import BeamError, Note, option, warn
from beam._core.files import as_path
from beam.io._formats.sheet import (
    Sheet,
    displaced,
    read_labels,
)

_WILDCARD = re.compile(r"\{([^\W\d]\w*)\}|(\*\*/|\*+|\?)")
_MOST_WILDCARDS = 6
_PRODUCED = re.compile(r"^[^.].*\.(jsonl?|csv|eval)(\.gz)?$", re.I)  # the files to try in a folder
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


@functools.cache
def _outline(pattern: str) -> re.Pattern[str]:
    """This rules a label out in linear time, where `_expression` would try every split."""
    outline = _WILDCARD.sub(lambda found: "?*" if found[1] else found[2][0], pattern)
    return re.compile(fnmatch.translate(outline.replace("[", "[[]")))


def _match(pattern: str, label: str, letter: str = ".") -> re.Match[str] | None:
    return _outline(pattern).match(label) and _expression(pattern, letter, False).fullmatch(label)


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


def find_files(source: "str | os.PathLike[str]") -> dict[str, dict[str, str]]:
    """The files that a path stands for, in order of name, each with the keys that it spells."""
    path = as_path(source, "source")
    if os.path.isdir(path):
        found = (x for x in path.rglob("*") if _PRODUCED.search(x.name) and x.is_file())
        inside = sorted(itertools.islice(found, limits.FILES + 1))
        limits.within(len(inside), limits.FILES, f"files in {path}")
        return {str(file): {} for file in inside}
    if os.path.lexists(path) or not _WILDCARD.search(str(path)):
        return {str(path): {}}
    pattern = path.as_posix()
    starred = _WILDCARD.sub(lambda found: found[2] or "\0", pattern).replace("[", "[[]")
    names = glob.glob(re.sub(r"\**\0[\0*]*", "*", starred), recursive=True)
    names = sorted(name.replace(os.sep, "/") for name in names if os.path.isfile(name))
    limits.within(len(names), limits.FILES, f"files that match {path}")
    if not any(name for name, _ in _WILDCARD.findall(pattern)):
        files: dict[str, dict[str, str]] = {name: {} for name in names}
    else:
        pairs = zip(names, split_labels(pattern, names, "[^/]"), strict=True)
        files = {name: keys for name, keys in pairs if keys}
    if files:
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
