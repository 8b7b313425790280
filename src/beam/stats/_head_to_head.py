"""What the head-to-head records say about single datasets, and whether they contain cycles."""

from typing import NamedTuple

import numpy as np
from scipy import special

from beam._core.types import Floats, Ints, Mask
from beam.stats._adjust import p_adjust
from beam.stats._blocks import Blocks, centred_ranks

_LISTED_CYCLES = 10


def _deficits(blocks: Blocks) -> Floats:
    """[i, j]: the losses minus the wins of i against j, per dataset that they share."""
    wins = blocks.wins()
    return (wins.T - wins) / np.maximum(blocks.shared, 1)


def residual_ranks(blocks: Blocks) -> Floats:
    """Tool by dataset: the rank, minus the rank expected against the tools that are present.

    The expectation comes from each pair's record over all its shared datasets. So the absence of a
    strong rival does not pass for a good result. A gap has 0.
    """
    expected = np.einsum("ij,jd->id", _deficits(blocks), blocks.present)
    return (blocks.centred - expected) * blocks.present / 2


def rank_shifts(blocks: Blocks) -> Floats:
    """The residual ranks on the scale of a dataset that has all tools; NaN without a rival."""
    rivals = np.where(blocks.sizes > 1, blocks.sizes - 1, np.nan)
    return np.where(blocks.present, residual_ranks(blocks) * (blocks.k - 1) / rivals, np.nan)


def typicality(blocks: Blocks) -> Floats:
    """For each dataset, Spearman's rho between its order of the tools and that of the others.

    The order of the others is that of the tools' mean records against their rivals, less the part
    that is due to this dataset. Without gaps, these are the mean ranks on the other datasets.
    """
    shifts, rivals = rank_shifts(blocks), (blocks.shared > 0).sum(axis=1) - 1
    overall = _deficits(blocks).sum(axis=1) / np.maximum(rivals, 1) * (blocks.k - 1) / 2
    others = (~np.isnan(shifts)).sum(axis=1, keepdims=True) - 1.0
    elsewhere = np.round(overall[:, None] - shifts / np.where(others > 0, others, np.nan), 9)
    here = np.where(np.isnan(elsewhere), np.nan, blocks.centred)
    x, y = (centred_ranks(side).astype(float) for side in (here, elsewhere))
    scale = np.sqrt((x**2).sum(axis=0) * (y**2).sum(axis=0))
    defined = (scale > 0) & ((~np.isnan(here)).sum(axis=0) >= 3)
    return (x * y).sum(axis=0) / np.where(defined, scale, np.nan)


class Cycles(NamedTuple):
    """A tool beats another if it wins more of their shared datasets than it loses."""

    n_triples: int  # triples of tools in which each pair has a winner
    n_cyclic: int  # those in which A beats B, B beats C and C beats A
    n_significant: int  # those in which all three sign tests are significant
    groups: list[Ints]  # the sets of tools within which cycles of any length link all
    strongest: Ints  # some cyclic triples, by the largest p-value of their three pairs
    p_values: Floats  # that p-value, Holm-adjusted over all pairs


def _triangles(edges: Mask) -> int:
    steps = edges.astype(float)
    return round(((steps @ steps) * steps.T).sum() / 3)


def _strongest(beats: Mask, p: Floats, by_name: Ints) -> Ints:
    """Each cycle is found once, from the tool whose name comes first."""
    found = []
    for place, a in enumerate(by_name):
        later = by_name[place + 1 :]
        second, third = later[beats[a, later]], later[beats[later, a]]
        b, c = np.nonzero(beats[np.ix_(second, third)])
        b, c = second[b], third[c]
        weakest = np.maximum.reduce([p[a, b], p[b, c], p[c, a]])
        found += [
            (weakest[i], a, b[i], c[i]) for i in weakest.argsort(kind="stable")[:_LISTED_CYCLES]
        ]
    found.sort(key=lambda cycle: cycle[0])
    return np.array([cycle[1:] for cycle in found[:_LISTED_CYCLES]], np.int64).reshape(-1, 3)


def find_cycles(blocks: Blocks, alpha: float) -> Cycles:
    from scipy.sparse.csgraph import connected_components

    wins = blocks.wins().astype(np.int64)
    beats, games = wins > wins.T, wins + wins.T
    p = np.minimum(2 * special.bdtr(np.minimum(wins, wins.T), games, 0.5), 1)
    adjusted, tested = np.zeros(p.shape), np.triu(games > 0, 1)
    adjusted[tested] = p_adjust(p[tested])
    adjusted += adjusted.T
    labels = connected_components(beats, connection="strong")[1]
    triples = _strongest(beats, p, blocks.best_first(np.zeros(blocks.k)))
    return Cycles(
        _triangles(beats | beats.T) // 2,
        _triangles(beats),
        _triangles(beats & (adjusted <= alpha)),
        [np.flatnonzero(labels == x) for x in np.flatnonzero(np.bincount(labels) > 1)],
        triples,
        adjusted[triples, np.roll(triples, -1, axis=1)].max(axis=1, initial=0),
    )
