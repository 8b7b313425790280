"""The works that beam cites."""

import functools
import re
import secrets
from pathlib import Path
from typing import Any

from beam._core.documents import read_bundled
from beam._core.version import VERSION
from beam.publish import _escape

# Citations travel inside sentences between two of these marks, which no label can hold.
_MARK = secrets.token_hex(16)
SOFTWARE = "beam"


@functools.cache
def works() -> dict[str, dict[str, Any]]:
    software = {
        "type": "misc",
        "author": ["The beam developers"],
        "title": "beam: ranking and testing benchmarked tools when the score table has gaps",
        "year": 2026,
        "note": f"Python package beam-stats, version {VERSION}",
    }
    return {SOFTWARE: software, **read_bundled(Path(__file__).with_name("references.yaml"))}


def cite(*keys: str) -> str:
    """A citation, with the space before it, to put into a sentence."""
    return f"{_MARK}{','.join(keys)}{_MARK}" if keys else ""


def pieces(text: str) -> list[str | list[str]]:
    """The text, cut into stretches of words and lists of citation keys."""
    return [part.split(",") if i % 2 else part for i, part in enumerate(text.split(_MARK))]


def cited(text: str) -> list[str]:
    keys = (key for piece in pieces(text) if isinstance(piece, list) for key in piece)
    return list(dict.fromkeys(keys))


def short(key: str) -> str:
    """'Skillings and Mack, 1981'."""
    names = [author.partition(",")[0] for author in works()[key]["author"]]
    return (
        f"{' and '.join(names) if len(names) < 3 else names[0] + ' et al.'}, {works()[key]['year']}"
    )


def key_of(citation: str | None) -> str | None:
    """The work that a card's citation, such as 'Brier (1950)', stands for, if beam has it."""
    wanted = re.sub(r" \((\d+)\)$", r", \1", citation or "")
    return next((key for key in works() if short(key) == wanted), None)


def full(key: str) -> str:
    work = works()[key]
    authors = "; ".join(work["author"]).replace("; others", " et al.")
    place = ", ".join(
        str(work[k])
        for k in ("journal", "publisher", "school", "note", "volume", "pages")
        if k in work
    )
    return f"{authors} ({work['year']}). {work['title'].rstrip('.')}. {place}." + (
        f" doi:{work['doi']}" if "doi" in work else ""
    )


def entry(key: str) -> str:
    """The BibTeX entry. Titles keep their capitals."""
    work = dict(works()[key])
    kind, authors = work.pop("type"), work.pop("author")
    fields = {
        "author": " and ".join(a if "," in a or a == "others" else f"{{{a}}}" for a in authors)
    }
    fields |= {k: str(v) if k == "doi" else _escape.latex(str(v)) for k, v in work.items()}
    fields["title"] = f"{{{fields['title']}}}"
    if "pages" in fields:
        fields["pages"] = fields["pages"].replace("-", "--")
    return f"@{kind}{{{key},\n" + "".join(f"  {k} = {{{v}}},\n" for k, v in fields.items()) + "}\n"
