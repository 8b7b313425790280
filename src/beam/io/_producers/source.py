"""What the reader of a known program is given, and how it returns its runs."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from beam.io._formats.records import from_records
from beam.io._formats.sheet import Sheet
from beam.io._options import Request


class Source(NamedTuple):
    name: str
    path: str | None  # absolute
    given: set[str]  # the roles that the wildcards of the path supply
    request: Request
    stem: str = ""  # the name without its suffix, unless a wildcard has taken that


def has_keys(data: Any, *keys: str) -> bool:
    return isinstance(data, dict | Mapping) and keys[0] in data and data.keys() >= set(keys)


def produced(
    producer: str,
    rows: Sequence[Mapping[str, Any]],
    source: Source,
    polarity: Mapping[str, str] | None = None,
) -> Sheet:
    """The sheet of these rows. A wildcard wins over the name that the file gives."""
    rows = [{key: x for key, x in row.items() if key not in source.given} for row in rows]
    return replace(from_records(rows), producer=producer, polarity=polarity or {})
