"""What the analyses that order or resample the tools warn of, and what they resample."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from beam._core.arrays import mean_present
from beam._core.errors import Fact, Note, option
from beam._core.text import aside, listed, percent
from beam._core.types import Floats, Ints, Mask, Names
from beam.data._labels import indices_of
from beam.data._table import MetricTable, Prepared
from beam.stats._blocks import Blocks
from beam.stats._bootstrap import Design, fewest_resamples
from beam.stats._runs import TIMEOUT

FEWEST_TESTED = 6  # On fewer datasets, no test of ranks can reach 5%.


class Lead(NamedTuple):
    """What the gaps leave of a first place."""

    tool: str
    basis: str = ""  # such as "only 1 of the 6 datasets", if another tool has twice as many
    doubt: str = ""  # why no winner is named, as a clause
    advice: str = ""

    def headline(self, claim: str, advises: bool = True) -> str:
        """The claim of first place with its basis, or the reason for making none."""
        if self.doubt:
            return f"No winner is named, because {self.doubt}." + aside(self.advice) * advises
        return claim + f" For {self.tool}, this rests on {self.basis}." * bool(self.basis)


def lead_of(tools: Names, ranks: Ints, tables: Sequence[Blocks], unit: str) -> Lead:
    """`tables` hold the order of the tools within each dataset, for each metric that counts."""
    counts = np.logical_or.reduce([x.present for x in tables]).sum(axis=1)
    leaders = np.flatnonzero(ranks == 1)
    i, most = min(leaders, key=lambda i: (counts[i], tools[i])), counts[leaders].max()
    basis = f"only {counts[i]:,} of the {tables[0].n:,} {unit}s"
    lead = Lead(tools[i], basis * bool(2 * counts[i] <= counts.max()))
    advice = f"Complete its scores, or leave it out with {option('drop_tools', tools[i])}."
    if most < FEWEST_TESTED and 2 * most < counts.max():
        return lead._replace(doubt=f"the first place of {tools[i]} rests on {basis}", advice=advice)
    if leaders[1:].size or all(x.present.all() for x in tables):
        return lead
    places = np.hstack([x.doubled for x in tables])
    has, own = places > 0, places[i] > 0
    wins, losses = ((has & own & x).sum(axis=1) for x in (places < places[i], places > places[i]))
    # A rival that lacks some of the leader's scores needs wins enough for a test.
    enough = np.where((has | ~own).all(axis=1), 1, FEWEST_TESTED)
    ahead = np.flatnonzero((has != own).any(axis=1) & (losses == 0) & (wins >= enough))
    if not len(ahead):
        return lead
    rival = tools[min(ahead, key=lambda j: (ranks[j], tools[j]))]
    doubt = (
        f"{tools[i]} leads only through the gaps: {rival} equals or beats it wherever both have a "
        "score"
    )
    return lead._replace(
        doubt=doubt, advice="Complete the scores of these two, or compare them alone."
    )


def _unfair_cells(metric: MetricTable, leader: int) -> Iterator[tuple[Mask, str, str]]:
    """Cells whose loss to the leader may say nothing, with the cause and the cure."""
    if metric.card.is_time and metric.has_zeros:
        advice = "Record those runs as failures, or leave out their datasets."
        yield (metric.values[leader] <= 0) & (metric.values > 0), "times of 0", advice
    for part in metric.parts:
        if part.rule.how == "last" and not part.rule.censors and part.unequal.any():
            runs = part.recorded
            longest = runs.by_dataset(np.fmax, runs.limit)[runs.dataset]
            short = runs.count((runs.status == TIMEOUT) & (runs.limit < longest)) > 0
            advice = f"Give all tools one limit, or choose a number for {option('on_failure')}."
            yield short, "time-outs under shorter limits", advice


def fair_lead(
    lead: Lead, metric: MetricTable, tools: Names, without: Callable[[Mask], Floats] | None = None
) -> Lead:
    """No winner is named if a rival is ahead of it but for the datasets that were unfair.

    `without` gives the tools' merits without some datasets, if mean ranks do not order them.
    """
    at, i = indices_of(tools, metric.tested.tools), tools.index(lead.tool)
    for cells, cause, advice in () if lead.doubt else _unfair_cells(metric, at[i]):
        unfair, wronged = (cells[at].sum(axis=axis) > 0 for axis in (0, 1))
        table = metric.tested.take(at, range(len(unfair)))
        places = np.where(table.present, table.centred, np.nan)
        whole, rest = (mean_present(x, 1) for x in (places, places[:, ~unfair]))
        gains = whole[i] < rest[i] if without else not (whole < whole[i]).any()
        merits = without(unfair) if without and gains else -rest
        only_zeros = cause == "times of 0" and unfair.all()
        if only_zeros or (gains and (merits > merits[i])[wronged].any()):
            return lead._replace(doubt=f"{lead.tool} leads only through {cause}", advice=advice)
    return lead


def withheld(data: Prepared, tools: Names, leader: int) -> list[str]:
    """The reason, if there is one, not to name this leader by the only metric."""
    if data.metrics[1:] or not data.metric.has_direction:
        return []
    lead = fair_lead(Lead(tools[leader]), data.metric, tools)
    return [lead.headline("")] * bool(lead.doubt)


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
