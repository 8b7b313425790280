"""The ways to treat the gaps of one metric's table, under the names that `missing` takes."""

from dataclasses import replace
from typing import Literal, TypeAlias

import numpy as np

from beam import stats
from beam._core import limits
from beam._core.errors import Fact, IncompleteMatrixError, option, warn
from beam._core.text import listed, plural
from beam._core.types import Floats
from beam.data._outcomes import RunBlocks
from beam.stats._blocks import Blocks, describe_groups
from beam.stats._complete_block import block_advice

# What an analysis takes from a table: one order of all tools, each pair by itself, or the numbers.
# On a scale from 0 to 1, which "shares" have, the worst number is 0.
Need: TypeAlias = Literal["ranks", "pairs", "numbers"]


def _refuse(blocks: Blocks, need: Need) -> IncompleteMatrixError:

    available = {
        "ranks": "use every score, and adjust the ranks for the gaps",
        "pairs": "compare each pair of tools on what both have",
    }.get(need, "use every score, and adjust the summaries for the gaps")
    worst = "last place" if need in ("ranks", "pairs") else "a failed run"
    return IncompleteMatrixError(
        f"The table has {blocks.gap_text()}, and beam does not drop datasets unless you ask it "
        "to.\n"
        "Choose how to treat them:\n"
        f"  {option('missing', 'available')}: {available}\n"
        f"  {option('missing', 'complete')}: use a block without gaps; {block_advice(blocks)}\n"
        f"  {option('missing', 'worst')}: count a gap as {worst}"
    )


def available_part(blocks: Blocks) -> Blocks:
    """The table without the tools that never ran beside another."""
    compared = blocks.sizes > 1
    met = blocks.present[:, compared].sum(axis=1) > 0
    if not met.any():
        raise IncompleteMatrixError("No dataset has scores of two tools, so none can be compared.")
    for noun, names, kept, reason in (
        ("tool", blocks.tools, met, "no score to compare with another tool's"),
        ("dataset", blocks.datasets, compared, "only one score"),
    ):
        if left := [name for name, stays in zip(names, kept, strict=True) if not stays]:
            text = f"Left out {plural(len(left), noun)} with {reason}: {listed(left)}."
            warn([Fact(f"{noun}s_left_out", text, names=left)])

    return _linked(blocks.take(np.flatnonzero(met), np.flatnonzero(compared)))


def _linked(part: Blocks) -> Blocks:
    limits.within(part.k, limits.PAIRED_TOOLS, "tools for an analysis with gaps")
    if len(part.components) > 1:
        raise IncompleteMatrixError(
            "These groups of tools share no dataset, so they cannot be put in one order: "
            f"{describe_groups(part.components, part.tools)}. Compare one group at a time, with "
            f"{option('drop_tools')}."
        )
    return part


def complete_part(blocks: Blocks, keep: str | None) -> Blocks:
    """The largest block without gaps, which holds the tool `keep` if one is named."""
    block = stats.complete_block(blocks, keep=keep)
    text = f"Only a complete block is compared: {block.description()}."
    warn([Fact("complete_block", text, n_tools=len(block.tools), n_datasets=len(block.datasets))])
    return blocks.take(block.tools, block.datasets)


def gaps_last(blocks: Blocks) -> Blocks:
    """The table in which the gaps of a dataset tie for its last place."""
    text = f"Last place, tied, stands in for {blocks.gap_text()}."
    warn([Fact("gaps_last", text, n_gaps=int((~blocks.present).sum()))])
    if isinstance(blocks, RunBlocks):
        return blocks.with_gaps_last()
    last = -np.inf if blocks.higher_is_better else np.inf
    return replace(blocks, values=np.where(blocks.present, blocks.values, last), has_gaps=False)


def _scored_tools(blocks: Blocks) -> Blocks:
    scored = blocks.present.sum(axis=1) > 0
    if left := [name for name, stays in zip(blocks.tools, scored, strict=True) if not stays]:
        text = f"Left out {plural(len(left), 'tool')} with no result: {listed(left)}."
        warn([Fact("tools_left_out", text, methods=text, names=left)])
    return blocks.take(np.flatnonzero(scored), np.arange(blocks.n))


def _gaps_worst(blocks: Blocks, possible: Floats) -> Blocks:
    """The table with the worst `possible` score, or else the dataset's worst, in place of a gap."""
    lower, count = np.fmin if blocks.higher_is_better else np.fmax, int((~blocks.present).sum())
    worst, known = lower(lower.reduce(blocks.values), possible), ~np.isnan(possible)
    number = "the worst possible score" if known.any() else "the worst score of the dataset"
    number += ", or without one the worst of the dataset" * bool(known.any() > known.all())
    text = f"For {blocks.gap_text()}, {number} stands in."
    methods = (
        f"Where a tool had no result on a dataset ({plural(count, 'case')}), it was given {number}."
    )
    warn([Fact("gaps_last", text, methods=methods, n_gaps=count)])
    return replace(blocks, values=np.where(blocks.present, blocks.values, worst), has_gaps=False)


def without_empty_datasets(blocks: Blocks, metric: str) -> Blocks:
    """A dataset on which no tool has a score is the same as one that is not in the table."""
    empty = blocks.sizes == 0
    if empty.all():
        raise IncompleteMatrixError(f"There is no score at all for {metric}.")
    if not empty.any():
        return blocks
    names = [blocks.datasets[b] for b in np.flatnonzero(empty)]
    text = f"Left out {plural(len(names), 'dataset')} with no score for {metric}: {listed(names)}."
    warn([Fact("empty_datasets", text, subject=metric, names=names)])
    return blocks.take(range(blocks.k), np.flatnonzero(~empty))


def treat_gaps(
    blocks: Blocks,
    policy: str,
    need: Need = "ranks",
    keep: str | None = None,
    possible: Floats | None = None,
) -> Blocks:
    """The table after a policy for its gaps. A complete block holds the tool `keep`.

    Where numbers are needed, `possible` holds each dataset's worst possible score, or NaN.
    """
    if not blocks.has_gaps or (policy, need) == ("available", "pairs"):
        return blocks
    if policy == "error":
        raise _refuse(blocks, need)
    if policy == "complete":
        return complete_part(blocks, keep)
    if policy == "available":
        return available_part(blocks) if need == "ranks" else _linked(_scored_tools(blocks))
    return gaps_last(blocks) if possible is None else _gaps_worst(blocks, possible)
