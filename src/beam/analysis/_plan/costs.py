"""The cost of each run, from the forms in which users give it."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from beam._core import checks, foreign
from beam._core.arrays import as_floats
from beam._core.errors import BeamError, option
from beam._core.typed_values import number_or_word, per_label, split_items
from beam._core.types import Floats, Mask
from beam.stats._blocks import Blocks, describe_gaps


def typed_costs(values: Sequence[str]) -> Any:
    """The name of a file, or NAME=COST items."""
    if "=" not in values[-1] or Path(values[-1]).is_file():
        return values[-1]
    return per_label(split_items(values), "--costs", number_or_word)


def _from_table(source: Any, blocks: Blocks) -> dict[str, Any]:
    """Read a table in any layout that scores may have, or one column of costs beside the names."""
    from beam.io._load import load_scores

    table = load_scores(source)
    j = checks.position("cost", table.metric_ids, "column") if table.metric_ids[1:] else 0
    tools, datasets, values = table.tool_names, table.dataset_names, table.values[:, :, j].tolist()
    if len(datasets) == 1 and datasets[0] not in blocks.datasets:
        return {tool: row[0] for tool, row in zip(tools, values, strict=True)}
    rows = [dict(zip(datasets, row, strict=True)) for row in values]
    if len(tools) == 1 and tools[0] not in blocks.tools:
        return rows[0]
    return dict(zip(tools, rows, strict=True))


def _from_mapping(given: Mapping[Any, Any], blocks: Blocks) -> Floats:
    """Look each cell up by tool, by dataset or by both. Other names are passed over."""
    found: dict[tuple[str, ...], Any] = {}
    for key, entry in given.items():
        if isinstance(entry, Mapping):
            found |= {(str(key), str(dataset)): cost for dataset, cost in entry.items()}
        else:
            found[tuple(map(str, key)) if isinstance(key, tuple) else (str(key),)] = entry
    by_tool = any((tool,) in found for tool in blocks.tools)
    cells = [
        [found.get((t, d), found.get((t if by_tool else d,))) for d in blocks.datasets]
        for t in blocks.tools
    ]
    return as_floats(cells, "costs", 2)


def _from_array(given: Any, blocks: Blocks) -> Floats:
    values, shape = as_floats(given, "costs", None), (blocks.k, blocks.n)
    if values.shape not in (shape, shape[:1]):
        raise BeamError(
            f"{option('costs')} has the shape {values.shape}, but needs {shape[:1]} for one cost "
            f"per tool, or {shape} for one per cell."
        )
    return np.broadcast_to(values.reshape(blocks.k, -1), shape)


def cell_costs(given: Any, blocks: Blocks, wanted: Mask) -> Floats:
    """Tool by dataset: the costs, which must be positive in the wanted cells."""
    if foreign.is_pandas(given, "Series"):
        given = given.to_dict()
    elif isinstance(given, str | os.PathLike) or foreign.as_frame(given) is not None:
        given = _from_table(given, blocks)
    costs = (_from_mapping if isinstance(given, Mapping) else _from_array)(given, blocks)
    if (bad := wanted & ~((costs > 0) & np.isfinite(costs))).any():
        raise BeamError(
            f"{option('costs')} needs a positive cost for every cell that could be run, but "
            f"{describe_gaps(~bad, blocks.tools, blocks.datasets)}."
        )
    return costs


def recorded_costs(costs: Floats, blocks: Blocks, wanted: Mask) -> dict[str, Any]:
    """The costs of the wanted cells as plain data, with one number for a tool if that will do."""
    found: dict[str, Any] = {}
    for i in np.flatnonzero(wanted.any(axis=1)):
        row = {blocks.datasets[d]: float(costs[i, d]) for d in np.flatnonzero(wanted[i])}
        found[blocks.tools[i]] = row if len(set(row.values())) > 1 else max(row.values())
    return found
