"""The table that assigns tools to families."""

from typing import Any

from beam._core.errors import BeamError
from beam.io._header import header_key, usual_role
from beam.io._options import ReadOptions
from beam.io._sheet import cell_text
from beam.io._sources import open_sheet

_FAMILY_NAMES = ("family", "families", "group", "class", "category", "type")


def read_families(source: Any, encoding: str | None = None) -> dict[str, str]:
    """Each tool's family, from a table with a column of tools and one of families."""
    sheet = open_sheet(source, ReadOptions(encoding=encoding, dataset="family"))
    used = [j for j, name in enumerate(sheet.header) if name.strip()]
    tools = [j for j in used if usual_role(sheet.header[j]) == "tool"]
    groups = [j for name in _FAMILY_NAMES for j in used if header_key(sheet.header[j]) == name]
    if len(used) == 2 and (tools or groups):
        tools, groups = (
            found or [j for j in used if j not in tools + groups] for found in (tools, groups)
        )
    if not (tools and groups):
        raise BeamError("The table of families needs a header with the columns tool and family.")
    body = sheet.read(range(len(sheet.header)), ".")
    families: dict[str, str] = {}
    for cells in zip(body[tools[0]], body[groups[0]], strict=True):
        tool, family = (cell_text(cell).strip() for cell in cells)
        if tool and family and families.setdefault(tool, family) != family:
            raise BeamError(f"{tool} is in two families, {families[tool]} and {family}. Keep one.")
    return families
