"""What holds however the gaps are filled."""

from dataclasses import KW_ONLY
from typing import Protocol, runtime_checkable

import numpy as np

from beam._core.parallel import map_chunks
from beam._core.result import BaseResult, record, source
from beam._core.table import Table
from beam._core.text import plural
from beam._core.types import Floats, Ints, Labels, Mask, Names, Numbers
from beam._ext import design
from beam.stats._blocks import Blocks, read_blocks


@runtime_checkable
class _KnowsCauses(Protocol):
    """A table whose cells may be known only in part, as that of a time-out is."""

    def extremes(self) -> tuple[Ints, Ints]: ...


@record
class RankBounds(BaseResult):
    """The result of `rank_bounds`.

    Attributes
    ----------
    best : ndarray
        Each tool's lowest possible mean rank.
    worst : ndarray
        Each tool's highest possible mean rank.
    always_better : ndarray of bool
        Entry ``[i, j]`` is true if tool i has the strictly better mean rank in every filling.
    tool_names : tuple of str
        The labels of the tools.
    warnings : tuple of Note
        Always empty, since the bounds assume nothing.
    """

    best: Floats
    worst: Floats
    always_better: Mask
    tool_names: Names
    warnings: tuple[str, ...] = ()
    _: KW_ONLY
    blocks: Blocks = source()

    kind = "rank_bounds"

    def title(self) -> str:
        return "Mean ranks over every way to fill the gaps"

    def verdict(self, condition: str = "") -> str:
        """One sentence on how many pairs are in the same order in every filling."""
        k = len(self.best)
        ahead = self.always_better.sum(axis=1)
        unknown = "Whatever the missing scores are"
        if condition:
            unknown = f"As long as {condition}, and whatever any missing scores are"
        text = (
            f"{unknown}, the order of mean ranks holds for {ahead.sum():,} "
            f"of {plural(k * (k - 1) // 2, 'pair')}"
        )
        if ahead.max() == k - 1:
            return f"{text}, and {self.tool_names[ahead.argmax()]} is first."
        return f"{text}; no tool is sure to be first alone."

    def facts(self) -> list[str]:
        return [f"data: {self.blocks.size_text()}; {self.blocks.direction_text()}"]

    def findings(self) -> list[str]:
        return [self.verdict()]

    def figures(self) -> list[str]:
        return ["rank_intervals", *self.blocks.gap_figures]

    def main_table(self) -> Table:
        columns = {
            "tool": self.tool_names,
            "best": self.best,
            "worst": self.worst,
            "always_ahead_of": self.always_better.sum(axis=1),
            "always_behind": self.always_better.sum(axis=0),
        }
        return Table("Bounds (rank 1 is best)", columns).take(np.lexsort([self.best, self.worst]))


def _over_gaps(blocks: Blocks) -> tuple[Ints, Ints, Ints]:
    """The best and the worst rank sums and the largest deficit of each pair, all doubled."""
    k, doubled = blocks.k, blocks.doubled
    gaps = (2 * (k - blocks.sizes)).astype(np.int32)
    deficits = np.empty((k, k), np.int64)
    map_chunks(
        lambda start, stop: design.largest_deficits(doubled, gaps, start, stop, deficits),
        k,
        k * blocks.n,
        "Bounding",
        blocks.n_threads,
    )
    worst = np.where(blocks.present, doubled + gaps, 2 * k)
    return np.maximum(doubled, 2).sum(axis=1), worst.sum(axis=1), deficits


def _over_ranges(lows: Ints, highs: Ints, n_threads: int | None) -> tuple[Ints, Ints, Ints]:
    """The same for cells that each lie in a range of keys, the lowest key being best."""
    k, n = lows.shape
    # Each dataset gets its own stretch of keys, so that one sort and one search serve them all.
    levels, keys = np.unique([lows.T, highs.T], return_inverse=True)
    datasets = np.arange(n)[:, None]
    low, high = keys.reshape(2, n, k) + len(levels) * datasets

    def places(own: Ints, others: Ints) -> list[Ints]:
        """How many of the others on a dataset are below each key, and how many are not above."""
        ordered = np.sort(others, axis=1).ravel()
        return [ordered.searchsorted(own, side) - k * datasets for side in ("left", "right")]

    below, not_above = places(low, high)
    first = below + not_above + 2 - (low == high)
    last = np.add(*places(high, low)) + (low == high)
    by_high = np.take_along_axis(low, high.argsort(axis=1), axis=1)
    cells = np.stack([low, high, first, last, below, not_above, by_high], axis=1, dtype=np.int64)
    deficits = np.zeros((k, k), np.int64)
    map_chunks(
        lambda start, stop: design.range_deficits(cells, start, stop, deficits),
        k,
        3 * k * n,
        "Bounding",
        n_threads,
    )
    return first.sum(axis=0), last.sum(axis=0), deficits


def rank_bounds(
    scores: Numbers | Blocks,
    *,
    higher_is_better: bool = True,
    tool_names: Labels | None = None,
    tools_in: str = "rows",
    tool: str | None = None,
    dataset: str | None = None,
    score: str | None = None,
    n_threads: int | None = None,
) -> RankBounds:
    """Find the best and the worst mean rank of each tool, over every way to fill the gaps.

    Nothing is assumed about why scores are missing: each may take any place in its dataset's
    order. The bounds are sharp, and so is `always_better`, which can hold even where the bounds of
    two tools overlap.

    Parameters
    ----------
    scores : array_like or data frame
        The scores, tool by dataset, with NaN or None for a gap.
    higher_is_better : bool, default True
        The direction of the scores.
    tool_names : sequence of str, optional
        The labels of the tools, if the scores carry none.
    tools_in : {"rows", "columns"}, default "rows"
        Where the tools are.
    tool, dataset, score : str, optional
        For a long data frame, the columns that hold the tools, the datasets and the scores.
    n_threads : int, optional
        The number of threads. The result does not depend on it.

    Returns
    -------
    RankBounds
        The bounds, and the pairs whose order is the same in every filling.

    Notes
    -----
    On a dataset with g gaps, a tool with rank r among the scores present has a rank from r to
    r + g, and a tool with a gap has a rank from 1 to the number of tools. Datasets are filled
    independently, so the bounds are the means of these extremes.

    Examples
    --------
    >>> bounds = rank_bounds([[3, 3, 3], [2, 2, None], [1, 1, 1]])
    >>> bounds.worst.round(2).tolist(), bool(bounds.always_better[0, 1])
    ([1.33, 2.33, 3.0], True)
    """
    columns = tool, dataset, score
    blocks = read_blocks(scores, higher_is_better, tool_names, tools_in, n_threads, columns=columns)
    if isinstance(blocks, _KnowsCauses):
        best, worst, deficits = _over_ranges(*blocks.extremes(), blocks.n_threads)
    else:
        best, worst, deficits = _over_gaps(blocks)
    scale = 2 * blocks.n
    return RankBounds(best / scale, worst / scale, deficits < 0, blocks.tools, blocks=blocks)
