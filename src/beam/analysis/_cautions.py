"""What the analyses that order or resample the tools warn of, and what they resample."""

import numpy as np

from beam._core.errors import Fact, Note, find_note, option
from beam._core.text import listed, percent
from beam._core.types import Ints, Mask, Names
from beam.data._workflow import Workflow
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
    return [Fact("tie_broken_by_failures", text, methods=text)]


def headline_caveats(result: Workflow) -> str:
    """The sentence that follows the one that names the winner."""
    if not (thin := find_note(result.warnings, "thin_leader")):
        return ""
    tool, count, n = (thin.data[key] for key in ("tool", "n_datasets", "of"))
    return f" For {tool}, this rests on only {count:,} of the {n:,} datasets."


_RARELY = 0.005  # a share of the resamples that cannot move an interval


def unit_noun(design: Design) -> str:
    """What is resampled, in the plural."""
    return "groups of datasets" if design.n_units < (design.weights > 0).sum() else "datasets"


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
    return [Fact("absent_from_resamples", text, methods=text, tools=tools)]
