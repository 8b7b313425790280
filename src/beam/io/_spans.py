"""ScoreBlock that span several columns or rows, as LaTeX and HTML tables have them."""

from collections.abc import Sequence
from typing import NamedTuple

from beam._core import limits


class Span(NamedTuple):
    text: str
    columns: int = 1
    rows: int = 1  # LaTeX counts upwards with a negative number


class SpannedRow(NamedTuple):
    line: int
    cells: list[Span]


def spread_out(rows: Sequence[SpannedRow], placeholders: bool) -> dict[int, list[str]]:
    """The rows by index, with the text of a cell in each place that the cell covers.

    LaTeX has `placeholders` under a tall cell, and HTML has none.
    """
    size = sum(abs(cell.columns * cell.rows) for row in rows for cell in row.cells)
    limits.within(size, limits.MARKUP_BYTES, "cells")
    grid: dict[int, dict[int, str]] = {i: {} for i in range(len(rows))}
    for i, (_, cells) in enumerate(rows):
        if len(cells) == 1 and cells[0].columns > 1 and not grid[i]:
            continue  # a heading or a footnote across the table
        j = 0
        for text, width, height in cells:
            while not placeholders and j in grid[i]:
                j += 1
            covered = range(i, i + height) if height > 0 else range(i + height + 1, i + 1)
            for place in (grid[k] for k in covered if k in grid):
                place |= {n: place.get(n) or text for n in range(j, j + width)}
            j += max(width, 1)
    return {
        i: [cells.get(j, "") for j in range(max(cells) + 1)]
        for i, cells in grid.items()
        if any(cells.values())
    }
