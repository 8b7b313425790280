"""Columns that are labelled along several axes: by a header of several rows, or as in fold1."""

import re
from collections.abc import Collection, Sequence
from dataclasses import replace

from beam._core.errors import BeamError, option, warn
from beam._core.notes import Note
from beam._core.text import listed
from beam.data._labels import NO_METRIC, REPLICATE, is_replicate
from beam.io._header import Levels
from beam.io._names import KEY_ROLES, header_key, usual_role
from beam.io._request import Request
from beam.io._sheet import Sheet

# For each axis, the label of each column of scores along it.
Across = dict[str, dict[int, str]]

_CENTRES = ("mean", "avg", "average", "median")
_STATISTICS = {*_CENTRES, "std", "sd", "stdev", "se", "sem", "var", "min", "max", "count", "n"}
_FOLD = re.compile(rf"(?:(.+?)[ _.-])??({REPLICATE})(?:[ _.-](.+))?", re.I)
_SEARCH_FOLD = re.compile(r"split\d+_test_.+")


def _centres(sheet: Sheet, parts: dict[str, tuple[str, ...]]) -> Sheet:
    """Of a level such as mean and std, keep the columns of the mean."""
    for n, labels in enumerate(zip(*parts.values(), strict=True)):
        keys = set(map(header_key, labels))
        if len(keys) > 1 and keys <= _STATISTICS and keys & set(_CENTRES):
            centre = min(keys & set(_CENTRES), key=_CENTRES.index)
            others = [name for name, each in parts.items() if header_key(each[n]) != centre]
            text = f"The columns under {centre!r} were read, not {listed(others, 3, 'or')}."
            warn([Note("statistics_left_out", text, columns=others)])
            for name in others:
                del parts[name]
            return replace(sheet, unused=sheet.unused | set(others))
    return sheet


def with_needed_levels(sheet: Sheet, request: Request) -> Sheet:
    """The sheet without the rows of its header that tell nothing apart, such as a title."""
    if not sheet.levels or not sheet.levels.parts:
        return replace(sheet, levels=None)
    names, parts = sheet.levels.names, dict(sheet.levels.parts)
    sheet = _centres(sheet, parts)
    levels = dict(enumerate(zip(*parts.values(), strict=True)))
    named = {n for n, name in enumerate(names) if usual_role(name, True) in ("tool", "dataset")}

    def worth(n: int) -> tuple[bool, int, int]:
        labels = set(levels[n])
        metrics = all(map(request.is_metric, labels)) and bool(len(labels) > 1 or named)
        keyed = metrics or n in named
        # Of rows that all tell the columns apart, one of units or of "mean" comes last.
        plain = not any(x[:1] in "([" or header_key(x) in _STATISTICS for x in labels)
        return keyed, plain, n

    for n in sorted(levels, key=worth):
        others = [labels for k, labels in levels.items() if k != n]
        if others and not worth(n)[0] and len(set(zip(*others, strict=True))) == len(parts):
            del levels[n]
    kept = dict(zip(parts, zip(*levels.values(), strict=True), strict=True))
    if len(levels) == 1 and not named & set(levels):
        header = [kept[name][0] if name in kept else name for name in sheet.header]
        return replace(sheet, header=header, levels=None)
    return replace(sheet, levels=Levels(tuple(names[n] if names else "" for n in levels), kept))


def level_axes(sheet: Sheet, keys: Collection[str], request: Request) -> Across:
    """Which axis each row of the header labels, given the axes that the rows of scores have."""
    assert sheet.levels is not None
    names, parts = sheet.levels
    columns = [j for j, name in enumerate(sheet.header) if name in parts]
    levels = list(zip(*(parts[sheet.header[j]] for j in columns), strict=True))
    for name, labels in zip(sheet.header, map(parts.get, sheet.header), strict=True):
        if (labels and not all(labels)) or (not labels and name in levels[-1]):
            raise BeamError(
                f"The column {name} lacks a label in one row of the header. Write each upper "
                "label above the first of its columns, or above all of them."
            )
    roles: list[str | None] = []
    for name, labels in zip(names, levels, strict=True):
        role = usual_role(name, weak=True)
        if any(map(request.is_metric, set(labels))):
            role = "metric"
        elif all(map(is_replicate, labels)):
            role = "replicate"
        roles.append(role if role in KEY_ROLES and role not in (*keys, *roles) else None)
    lacking = [axis for axis in KEY_ROLES[:3] if axis not in (*keys, *roles)]
    unnamed = [n for n, role in enumerate(roles) if role is None]
    if len(unnamed) > 1 or (unnamed and not lacking):
        shown = "; ".join(listed(dict.fromkeys(levels[n]), 3) for n in unnamed)
        advice = f"If they include metrics, name one with {option('metrics')}. Otherwise give"
        raise BeamError(
            f"beam cannot tell what these rows of the header hold: {shown}. "
            f"{advice if 'metric' in lacking else 'Give'} the table one row per score."
        )
    pairs = zip(roles, levels, strict=True)
    return {x or lacking[0]: dict(zip(columns, labels, strict=True)) for x, labels in pairs}


def is_search(header: Sequence[str]) -> bool:
    """Whether the table is the cv_results_ of scikit-learn."""
    return sum(bool(_SEARCH_FOLD.fullmatch(name)) for name in header[:1000]) > 1


def fold_axes(sheet: Sheet, columns: Sequence[int]) -> Across | None:
    """Columns such as fold1, acc_seed2 or split0_test_score hold the replicates of a metric."""
    found = {j: match for j in columns if (match := _FOLD.fullmatch(sheet.header[j]))}
    metrics = {j: "_".join(filter(None, match.group(1, 3))) for j, match in found.items()}
    if is_search(sheet.header):
        metrics = {j: name[5:] for j, name in metrics.items() if name.startswith("test_")}
    if len(set(metrics.values())) == len(metrics):
        return None
    return {
        "metric": {j: name or NO_METRIC for j, name in metrics.items()},
        "replicate": {j: found[j][2] for j in metrics},
    }
