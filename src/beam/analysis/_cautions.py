"""What the analyses that order or resample the tools warn of, and what they resample."""

from typing import NamedTuple

import numpy as np

from beam._core.errors import Fact, Note, option
from beam._core.text import listed, percent
from beam._core.types import Ints, Mask, Names
from beam.stats._bootstrap import Design, fewest_resamples

_FEWEST_TESTED = 6  # On fewer datasets, no test of ranks can reach 5%.


class ThinLead(NamedTuple):
    """A first place that rests on at most half as many datasets as some other tool has."""

    tool: str
    basis: str  # such as "only 1 of the 6 datasets"
    is_void: bool  # It has under half, and too few for any test, so no winner is named.

    @classmethod
    def of(cls, tools: Names, ranks: Ints, counts: Ints, n: int, unit: str) -> "ThinLead | None":
        leaders = np.flatnonzero(ranks == 1)
        i = min(leaders, key=lambda i: (counts[i], tools[i]))
        if 2 * counts[i] > counts.max():
            return None
        most = counts[leaders].max()
        void = bool(most < _FEWEST_TESTED and 2 * most < counts.max())
        return cls(tools[i], f"only {counts[i]:,} of the {n:,} {unit}s", void)

    def caveat(self) -> str:
        """The sentence that follows the one that names the winner."""
        return f" For {self.tool}, this rests on {self.basis}."

    def reason(self) -> str:
        return f"the first place of {self.tool} rests on {self.basis}"

    def no_winner_text(self) -> str:
        return f"No winner is named, because {self.reason()}."

    def advice(self) -> str:
        return f" Run it on more of them, or leave it out with {option('drop_tools', self.tool)}."


def broken_ties(tools: Names, tied: Ints, ranks: Ints) -> list[Note]:
    """A note if failures moved some tools from their `tied` ranks down to `ranks`."""
    if not (moved := sorted(tools[i] for i in np.flatnonzero(ranks > tied))):
        return []
    text = (
        "Among tools with equal scores, those with fewer failed runs were put first, which moved "
        f"down {listed(moved, 5)}."
    )
    return [Fact("tie_broken_by_failures", text, methods=text)]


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
