"""Noticing when means over unlike sets of datasets put tools in the wrong order."""

import numpy as np

from beam._core.errors import collecting, option
from beam._core.notes import Note
from beam._core.text import plural
from beam._core.types import Floats, Mask
from beam.mcda._reduce import summarise, summarise_weighted
from beam.mcda._reduction import Reduction
from beam.stats import adjusted_ranks
from beam.stats._blocks import Blocks, describe_groups

_MOST_TOOLS = 1000
_MOST_PAIRS = 2000


def _summaries(table: Floats, rule: str, weights: Floats | None, shared: Mask) -> Floats:
    if weights is None:
        return summarise(table, rule)
    return summarise_weighted(table, rule, weights[None, shared])[0]


def _reversals(
    blocks: Blocks, summary: Floats, rule: str, weights: Floats | None
) -> list[tuple[int, int, int]]:
    """(i, j, shared datasets) where only the gaps put i ahead of j, the starkest first.

    Adjusted ranks must put j ahead by a margin, and so must the same summary on the datasets that
    both have. Without that, a difference between means and ranks would be blamed on the gaps.
    """
    with collecting():
        ranks = adjusted_ranks(blocks)
    sign = 1 if blocks.higher_is_better else -1
    behind = np.subtract.outer(ranks, ranks)
    uneven = blocks.shared < np.maximum.outer(blocks.shared.diagonal(), blocks.shared.diagonal())
    margin = min(0.5, 0.1 * (blocks.k - 1))
    pairs = np.argwhere(
        uneven & np.greater.outer(sign * summary, sign * summary) & (behind >= margin)
    )
    found = []
    for i, j in pairs[np.argsort(-behind[tuple(pairs.T)], kind="stable")[:_MOST_PAIRS]].tolist():
        shared = blocks.present[i] & blocks.present[j]
        both = blocks.values[[i, j]][:, shared]
        if not both.size:
            found.append((i, j, 0))
        elif sign * np.diff(_summaries(both, rule, weights, shared))[0] > 0:
            found.append((i, j, both.shape[1]))
    return found


def _distortion(blocks: Blocks, found: list[tuple[int, int, int]], metric: str, rule: str) -> Note:
    i, j, shared = found[0]
    a, b = blocks.tools[i], blocks.tools[j]
    evidence = (
        f"{b} wins where both ran ({plural(shared, 'dataset')})"
        if shared
        else f"{b} does better against the other tools"
    )
    others = f" It also reverses {plural(len(found) - 1, 'other pair')}." if found[1:] else ""
    return Note(
        "uneven_coverage",
        f"Uneven coverage distorts {metric}: its {rule.replace('_', ' ')} over the available "
        f"datasets puts {a} ahead of {b}, but {evidence}.{others} "
        f"{option('across_datasets', 'rank')} adjusts for this.",
        methods=f"For {metric}, the order of some tools differed from that on the datasets that "
        "they shared.",
        subject=metric,
        pair=[a, b],
        pairs=[[blocks.tools[i], blocks.tools[j]] for i, j, _ in found],
    )


def coverage_warnings(reduction: Reduction, matrix: Floats) -> list[Note]:
    notes = []
    for m, (metric, rule) in enumerate(zip(reduction.metrics, reduction.rules, strict=True)):
        blocks, rows = reduction.blocks(m)
        if rule == "rank" or (blocks.present == blocks.present[:1]).all():
            continue
        if blocks.k > _MOST_TOOLS:
            text = f"There are too many tools to check whether uneven coverage distorts {metric}."
            notes.append(Note("coverage_unchecked", text, subject=metric))
        elif len(blocks.components) > 1:
            text = (
                f"For {metric}, these groups of tools share no dataset, so their summaries cannot "
                f"be compared fairly: {describe_groups(blocks.components, blocks.tools)}."
            )
            methods = f"For {metric}, some groups of tools had no dataset in common."
            notes.append(Note("no_shared_datasets", text, methods=methods, subject=metric))
        elif found := _reversals(blocks, matrix[rows, m], rule, reduction.weights):
            notes.append(_distortion(blocks, found, metric, rule))
    return notes
