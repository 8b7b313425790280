"""Caveats about the order of the tools: a winner that ran on few datasets, and broken ties."""

from collections.abc import Sequence

import numpy as np

from beam._core.notes import Note, find_note
from beam._core.text import listed
from beam._core.types import Ints, Mask, Names


def thin_leaders(tools: Names, ranks: Ints, scored: Mask) -> list[Note]:
    """A note if a winner ran on at most half as many datasets as some other tool."""
    counts, n = scored.sum(axis=1), scored.shape[1]
    thin = np.flatnonzero((ranks == 1) & (2 * counts <= counts.max()))
    if not len(thin):
        return []
    i = min(thin, key=lambda i: (counts[i], tools[i]))
    tool, count = tools[i], int(counts[i])
    text = (
        f"The first place of {tool} rests on {count:,} of the {n:,} datasets, so it may reflect "
        "where that tool ran more than how good it is."
    )
    methods = f"The first place of {tool} rested on only {count:,} of the {n:,} datasets."
    return [Note("thin_leader", text, methods=methods, tool=tool, n_datasets=count, of=n)]


def broken_ties(tools: Names, tied: Ints, ranks: Ints) -> list[Note]:
    """A note if failures moved some tools from their `tied` ranks down to `ranks`."""
    if not (moved := sorted(tools[i] for i in np.flatnonzero(ranks > tied))):
        return []
    text = (
        "Among tools with equal scores, those with fewer failed runs were put first, which moved "
        f"down {listed(moved, 5)}."
    )
    first = bool((ranks[tied == 1] > 1).any())
    return [Note("tie_broken_by_failures", text, methods=text, tools=moved, first_place=first)]


def headline_caveats(notes: Sequence[str]) -> str:
    """The sentences that follow the one that names the winner."""
    text = ""
    if thin := find_note(notes, "thin_leader"):
        tool, count, n = (thin.data[key] for key in ("tool", "n_datasets", "of"))
        text += f" For {tool}, this rests on only {count:,} of the {n:,} datasets."
    if (tie := find_note(notes, "tie_broken_by_failures")) and tie.data["first_place"]:
        text += " Fewer failed runs broke a tie for first place."
    return text
