"""How a table was read, in words and as the options that would read it so again."""

from typing import Any

import msgspec

from beam._core.text import listed
from beam.io._assemble import Account
from beam.io._patterns import SPLIT


def column_roles(account: Account) -> list[tuple[str, str]]:
    """Each column that holds anything, with what it was taken for."""
    reading, scores = account.reading, account.scores
    roles = dict.fromkeys(reading.passed_over, "not asked for")
    roles |= {j: "split into keys" for j, x in enumerate(reading.header) if x.endswith(SPLIT)}
    for noun, info in (("tool", scores._tool_info), ("dataset", scores._dataset_info)):
        roles |= {j: f"describes the {noun}s" for j, x in enumerate(reading.header) if x in info}
    scored = [j for j in reading.columns if j not in reading.passed_over]
    roles |= dict.fromkeys(scored, f"scores by {listed(reading.across)}".removesuffix(" by "))
    roles |= dict.fromkeys(reading.replicates, "replicates")
    for axis, columns in zip(reading.keys, reading.layout.keys.values(), strict=True):
        roles |= dict.fromkeys(columns, f"{axis}s")
    special = {reading.status: "statuses", reading.layout.limit: "time limits"}
    return [
        (name or f"(column {j + 1})", special.get(j) or roles.get(j, "left out"))
        for j, name in enumerate(reading.header)
        if name or reading.sheet.column(j)
    ]


def pinned_options(account: Account) -> dict[str, Any]:
    """The options that were given, and those that state what beam found out."""
    reading = account.reading
    header, layout = reading.header, reading.layout
    columns = {axis: each for axis, each in layout.keys.items() if axis != "wide"}
    columns |= {"replicate": tuple(reading.replicates)}
    if reading.status is not None:
        columns["status"] = (reading.status,)
    if "metric" in layout.keys and not layout.across:
        columns["score"] = tuple(reading.columns)
    found: dict[str, Any] = {
        role: names[0] if len(names) == 1 else names
        for role, each in columns.items()
        if (names := [header[j] for j in each]) and all(names)
    }
    if account.scores._origin.assumed_tools:
        found.pop("tool", None)  # so that changing tools_in is enough to turn the table
    if "tool" in layout.across or layout.assumed:
        found["tools_in"] = "columns" if "tool" in layout.across else reading.options.tools_in
    found |= reading.sheet.pins
    if len(account.notation.marks) == 1 and "sep" in found:
        found["decimal"] = account.notation.mark
    return found | dict(msgspec.to_builtins(reading.options))
