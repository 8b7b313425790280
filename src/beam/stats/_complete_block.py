"""The largest block of a table that has no gap."""

import math
from functools import lru_cache

import numpy as np

from beam._core import checks
from beam._core.errors import IncompleteMatrixError, Note, announce, collecting
from beam._core.parallel import use_vector
from beam._core.result import BaseResult, record, source
from beam._core.table import Table
from beam._core.text import listed, plural
from beam._core.types import Ints, Labels, Mask, Names, Numbers
from beam._ext.biclique import BlockSearch
from beam.stats._blocks import Blocks, bit_rows, read_blocks
from beam.stats._htest import shared_parameters

# Steps of the search, about half a second's worth. Counting steps, not time, keeps it repeatable.
_BUDGET = 800_000_000
_CUT_SHORT = Note(
    "block_search_cut_short",
    "The search for the complete block was cut short, so a larger block may exist.",
    methods="The search for that block was limited, so a larger one may exist.",
)


@record
class CompleteBlock(BaseResult):
    """The result of `complete_block`.

    Attributes
    ----------
    tools, datasets : ndarray of int
        The indices of the tools and of the datasets in the block.
    optimal : bool
        Whether the search proved that no block has more cells.
    tool_names, dataset_names : tuple of str
        The names of the tools and of the datasets in the block.
    """

    tools: Ints
    datasets: Ints
    optimal: bool
    tool_names: Names
    dataset_names: Names
    warnings: tuple[str, ...]
    blocks: Blocks = source()

    kind = "complete_block"

    def title(self) -> str:
        return "Largest complete block" if self.optimal else "Largest complete block found"

    def description(self) -> str:
        """The size of the block, and what it leaves out."""
        parts = []
        for noun, kept, names in (
            ("tool", set(self.tool_names), self.blocks.tools),
            ("dataset", set(self.dataset_names), self.blocks.datasets),
        ):
            if left := [name for name in names if name not in kept]:
                parts.append(f"{plural(len(left), noun)} ({listed(left)})")
        size = f"{len(self.tools):,} tools × {len(self.datasets):,} datasets"
        return f"{size}, leaving out {listed(parts) or 'nothing'}"

    def facts(self) -> list[str]:
        return [f"data: {self.blocks.size_text()}"]

    def findings(self) -> list[str]:
        return [f"The block has {self.description()}."]

    def figures(self) -> list[str]:
        return self.blocks.gap_figures

    def main_table(self) -> Table:
        tools, datasets = self.blocks.tools, self.blocks.datasets
        kept = [
            np.isin(np.arange(len(tools)), self.tools),
            np.isin(np.arange(len(datasets)), self.datasets),
        ]
        columns = {
            "axis": ["tool"] * len(tools) + ["dataset"] * len(datasets),
            "name": tools + datasets,
            "kept": np.concatenate(kept),
        }
        return Table("Members", columns)

    def tables(self) -> list[Table]:
        return []


@lru_cache(maxsize=2)
def _remembered(bits: bytes, shape: tuple[int, ...], budget: int) -> tuple[Mask, Mask, bool]:
    """The metrics of a table mostly have the same gaps, so one search serves them all."""
    cells = np.unpackbits(np.frombuffer(bits, np.uint8), count=math.prod(shape))
    return _search(cells.view(bool).reshape(shape), budget)


def _search(present: Mask, budget: int) -> tuple[Mask, Mask, bool]:
    """The rows and columns of the best block, searching over the shorter side."""
    if present.shape[0] > present.shape[1]:
        columns, rows, optimal = _search(present.T, budget)
        return rows, columns, optimal
    widest_first = np.argsort(-present.sum(axis=1), kind="stable")
    search = BlockSearch(bit_rows(present[widest_first]), use_vector())
    mask, optimal = search.run(present.shape[1], budget)
    columns = np.unpackbits(mask.view(np.uint8), count=present.shape[1]).astype(bool)
    rows = np.all(present[:, columns], axis=1)
    return rows, np.all(present[rows], axis=0) & columns.any(), optimal


@shared_parameters
def complete_block(
    scores: Numbers,
    *,
    keep: Labels | None = None,
    tool_names: Labels | None = None,
    tools_in: str = "rows",
    tool: str | None = None,
    dataset: str | None = None,
    score: str | None = None,
) -> CompleteBlock:
    """Find the block of tools and datasets, at least 2 × 2, that has no gap and the most cells.

    Parameters
    ----------
    {scores}
    keep : str, int or sequence of these, optional
        The names or indices of tools that must be in the block.
    {layout}

    Returns
    -------
    CompleteBlock
        The tools and the datasets of the block.

    Notes
    -----
    The problem is NP-hard. A branch-and-bound search solves most real tables exactly. If it runs
    out of steps, after about a second, the best block found is returned with ``optimal=False``.

    Examples
    --------
    >>> block = complete_block([[1, 2, 3], [4, 5, 6], [7, None, None]])
    >>> block.tools.tolist(), block.datasets.tolist(), block.optimal
    ([0, 1], [0, 1, 2], True)
    """
    given = read_blocks(scores, True, tool_names, tools_in, columns=(tool, dataset, score))
    single = isinstance(keep, int | np.integer)
    wanted = [] if keep is None else [keep] if single else checks.items(keep, "keep")
    needed = [checks.position(label, given.tools, "tool") for label in wanted]
    _, tools, datasets = given.canonical()
    # On the datasets that all kept tools have, those tools belong to every maximal block.
    datasets = datasets[np.all(given.present[needed], axis=0)[datasets]]
    rows, columns, optimal = np.zeros(0, bool), np.zeros(0, bool), True
    if len(datasets) >= 2:
        part = given.present[np.ix_(tools, datasets)]
        rows, columns, optimal = _remembered(np.packbits(part).tobytes(), part.shape, _BUDGET)
    if not (rows.any() and columns.any()):
        holding = f" that holds {listed(given.tools[i] for i in needed)}" if needed else ""
        raise IncompleteMatrixError(
            f"There is no complete block of 2 tools and 2 datasets{holding}. "
            "skillings_mack and rank_bounds work with the gaps."
        )
    tools, datasets = np.sort(tools[rows]), np.sort(datasets[columns])
    return announce(
        CompleteBlock(
            tools,
            datasets,
            optimal,
            tuple(given.tools[i] for i in tools),
            tuple(given.datasets[j] for j in datasets),
            () if optimal else (_CUT_SHORT,),
            blocks=given,
        )
    )


def block_advice(blocks: Blocks) -> str:
    """A clause on the complete block, for a message that refuses gaps."""
    try:
        with collecting():
            block = complete_block(blocks)
    except IncompleteMatrixError:
        return "there is no complete block of 2 tools and 2 datasets"
    return f"the {block.title().lower()} has {block.description()}"
