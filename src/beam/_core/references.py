"""The works that beam cites."""

import functools
import re
from pathlib import Path
from typing import Any

from beam._core.version import VERSION
from beam._core.yaml_files import read_bundled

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
    return {SOFTWARE: software} | read_bundled(Path(__file__).with_name("references.yaml"))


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
