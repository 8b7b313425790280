"""What the analyses that order or resample the tools warn of, and what they resample."""

from collections.abc import Sequence

import numpy as np

from beam._core.errors import Note, find_note, option
from beam._core.text import listed, number, percent
from beam._core.types import Ints, Mask, Names
from beam.data._options import annotation
from beam.data._table import Prepared
from beam.stats._bootstrap import Design, fewest_resamples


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


_RARELY = 0.005  # a share of the resamples that cannot move an interval


def unit_labels(data: Prepared, column: str | None) -> tuple[str, ...]:
    """For each dataset, the name of its group, or else its own."""
    if column is not None:
        return tuple(annotation(data.scores, "dataset", column, "dataset_groups"))
    if data.groups is not None:
        return tuple(data.group_names[g] for g in data.groups)
    return data.scores.dataset_names


def unit_noun(design: Design) -> str:
    """What is resampled, in the plural."""
    return "groups of datasets" if design.n_units < (design.weights > 0).sum() else "datasets"


def few_units(size: float, fewest: int, design: Design) -> list[Note]:
    """A note if an interval rests on fewer units than the simulations found to be enough."""
    if size >= fewest:
        return []
    count = f"{size:.0f}" if size == round(size) else f"the equivalent of {number(size, 2)}"
    noun = unit_noun(design) if size != 1 else "dataset or group"
    text = (
        f"Some intervals rest on only {count} {noun}. With fewer than {fewest}, such an interval "
        "may cover the true value less often than stated."
    )
    methods = f"As some intervals rested on only {count} {noun}, they may be too narrow."
    return [Note("few_datasets_for_intervals", text, methods=methods, size=float(size))]


def few_resamples(draws: int, level: float) -> list[Note]:
    if draws >= (needed := fewest_resamples(level)):
        return []
    text = (
        f"{draws:,} resamples are too few for this level. Use {option('n_resamples', needed)} or "
        "more."
    )
    return [Note("few_resamples", text, n_resamples=draws, needed=needed)]


def absent_tools(absent: Mask, names: Names) -> list[Note]:
    """`absent` is resample by tool, and says where a resample left a tool without a value."""
    shares = absent.mean(axis=0)
    if not (tools := [names[i] for i in np.flatnonzero(shares > _RARELY)]):
        return []
    text = (
        f"Up to {percent(shares.max())} of the resamples held too few scores of "
        f"{listed(tools, 5, 'or')}. The intervals of such a tool come from the other resamples."
    )
    return [Note("absent_from_resamples", text, methods=text, tools=tools)]
