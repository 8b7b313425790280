"""Intervals for a ranking, from a bootstrap of the datasets through all its steps."""

from dataclasses import dataclass

import numpy as np

from beam._core.errors import BeamError, collecting, option, warn
from beam._core.parallel import batches
from beam._core.types import Floats, Ints, Mask
from beam.analysis._common.resampling import absent_tools, few_resamples, few_units
from beam.analysis._rank.options import Options
from beam.mcda._pipeline import Pipeline
from beam.mcda._run import Result
from beam.stats._bootstrap import Design, expanded_tail, percentiles
from beam.stats._ties import competition_ranks

# With fewer datasets, a 95% interval covered less than 92% of the time in some simulation.
FEWEST_UNITS = 100
FEWEST_UNITS_PER_DATASET = 20


@dataclass(frozen=True, eq=False)
class Intervals:
    """Bootstrap intervals for a ranking. Each holds for one tool, and not for all at once.

    Attributes
    ----------
    lower, upper : ndarray of shape (n_tools,)
        The ends of the interval for the composite score.
    best_rank, worst_rank : ndarray of shape (n_tools,)
        The ends of the interval for the rank.
    share_first : ndarray of shape (n_tools,)
        The share of the resamples in which the tool ranks first. It describes stability, and is not
        the probability that the tool is the best.
    level : float
        The confidence level.
    n_resamples, n_units : int
        The number of resamples, and that of the datasets or groups that each of them draws.
    """

    lower: Floats
    upper: Floats
    best_rank: Ints
    worst_rank: Ints
    share_first: Floats
    level: float
    n_resamples: int
    n_units: int


def _to_ranks(composites: Floats, base: Result) -> Floats:
    """Replace each row by its ranks, in place. A tool that a resample cannot score stays NaN."""
    for part in batches(len(composites), 2**21 // composites.shape[1], "Ranking resamples"):
        for row in composites[part]:
            # Such a tool keeps its place, so that it lifts no other tool.
            ranks = competition_ranks(np.where(absent := np.isnan(row), base.composite, row))
            row[:] = np.where(absent, np.nan, base.plan.break_ties(ranks))
    return composites


def bootstrap(pipeline: Pipeline, design: Design, scored: Mask, options: Options) -> Intervals:
    """`scored` is tool by dataset, and says where each tool has any score."""
    if design.n_units < 2:
        raise BeamError(
            f"{option('intervals', True)} resamples the datasets, or their groups, so it needs at "
            "least 2 of them."
        )
    base, draws, level = pipeline.result, options.n_resamples, options.level
    with collecting():
        cells = 8 * base.normalized.size + 2000
        # Most of this work holds Python's lock, so threads would only slow it.
        composites = design.bootstrap(pipeline.resampled, draws, options.seed, cells, n_threads=1)
    tail = expanded_tail(level, design.effective_sizes(np.ones_like(scored)))
    lower, upper = percentiles(composites, tail)
    ranks = _to_ranks(composites, base)
    best, worst = percentiles(ranks, tail)
    own = design.effective_sizes(scored)
    fewest = FEWEST_UNITS_PER_DATASET if options.per_dataset else FEWEST_UNITS
    warn(few_units(own[own > 0].min(), fewest, design) + few_resamples(draws, level))
    warn(absent_tools(np.isnan(ranks), base.tool_names))
    return Intervals(
        lower,
        upper,
        np.fmin(np.floor(best), base.ranks).astype(np.int64),
        np.fmax(np.ceil(worst), base.ranks).astype(np.int64),
        (ranks == 1).mean(axis=0),
        level,
        draws,
        design.n_units,
    )
