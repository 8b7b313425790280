"""What a leaderboard is computed from: the prepared runs, after the policy for gaps."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from beam._core.arrays import refuse_cells
from beam._core.errors import option
from beam._core.types import Floats, Ints, Names
from beam.analysis._common.resampling import unit_labels
from beam.analysis._leaderboard.options import Options
from beam.data._gaps import Need, treat_gaps, without_empty_datasets
from beam.data._scaling import UNIT_SCALES
from beam.data._table import Prepared
from beam.stats._blocks import Blocks
from beam.stats._bootstrap import Design
from beam.stats._runs import NOT_APPLICABLE, NOT_RUN, OK, Runs

BY_RANKS = ("win_rate", "elo")


@dataclass(frozen=True, eq=False, repr=False)
class Sample:
    """Tools and datasets are in the order of their names, so that a seed gives one result."""

    blocks: Blocks  # for a summary of ranks the outcomes, and otherwise the means of the cells
    runs: Runs
    design: Design

    @property
    def table(self) -> Floats:
        return self.blocks.values

    @cached_property
    def sizes(self) -> Floats:
        """The effective number of independent units behind each tool."""
        return self.design.effective_sizes(self.blocks.present)

    def take(self, tools: Ints, datasets: Ints) -> "Sample":
        blocks, runs = self.blocks.take(tools, datasets), self.runs.take(tools, datasets)
        return Sample(blocks, runs, self.design.take(datasets))


def positions(names: Names, among: Names) -> Ints:
    index = {name: i for i, name in enumerate(among)}
    return np.array([index[name] for name in names], np.int64)


def _source(data: Prepared, summary: str) -> tuple[Runs, Blocks]:
    """The runs that count for this summary, and their table."""
    metric = data.metric
    if summary == "solved":
        runs = metric.runs
        unsolved = runs.failed | (data.missing_last & (runs.status != NOT_APPLICABLE))
        runs = runs.where((runs.status == OK) | unsolved)
        runs = replace(runs, value=(runs.status == OK) * 1.0, last=runs.last & False)
        return runs, metric.as_blocks(runs.mean_of(runs.value), True)
    runs = metric.directed_runs
    if summary in BY_RANKS:
        return runs.where(runs.observed), metric.tested
    table = runs.means if metric.has_target else metric.values
    return runs.scored(), metric.as_blocks(table, metric.higher_is_better)


def _need(options: Options) -> Need:
    if options.summary in BY_RANKS:
        return "ranks"
    return "shares" if options.summary == "solved" or options.scale in UNIT_SCALES else "numbers"


def _cell_runs(runs: Runs, blocks: Blocks) -> Runs:
    """The runs with their replicates by name. A gap that the policy filled is one last run."""
    names = tuple(sorted(runs.replicate_names))
    replicate = positions(runs.replicate_names, names)[runs.replicate]
    filled = np.flatnonzero(blocks.present & (runs.counts == 0))
    added = Runs.of(runs.shape, filled, blocks.values.ravel()[filled], NOT_RUN, last=True)
    return Runs.joined([replace(runs, replicate=replicate, replicate_names=names), added])


def _check_numbers(sample: Sample, options: Options, metric: str) -> None:
    def describe(i: int, b: int) -> str:
        return f"{metric} of {sample.blocks.tools[i]} on {sample.blocks.datasets[b]}"

    table = sample.table
    refuse_cells(
        np.isinf(table),
        table,
        describe,
        "An infinite score cannot be summarised",
        f"Record it as a failure, or use {option('summary', 'win_rate')}.",
    )
    if options.summary == "geometric_mean":
        shifted = f", after the shift of {options.shift:g}" if options.shift else ""
        refuse_cells(
            table + options.shift <= 0,
            table,
            describe,
            f"A geometric mean needs positive scores{shifted}",
            f"Give a {option('shift')} that makes every score positive, or use "
            f"{option('summary', 'median')}.",
        )


def make_sample(data: Prepared, options: Options) -> Sample:
    scores, (runs, blocks) = data.scores, _source(data, options.summary)
    if data.weights is not None and not data.weights.all():
        blocks = blocks.take(np.arange(blocks.k), np.flatnonzero(data.weights))
    blocks = without_empty_datasets(blocks, data.metric_ids[0])
    keep = options.reference if isinstance(options.reference, str) else None
    blocks = treat_gaps(blocks, options.missing, _need(options), keep).canonical()[0]
    tools = positions(blocks.tools, scores.tool_names)
    datasets = positions(blocks.datasets, scores.dataset_names)
    units = unit_labels(data, options.dataset_groups)
    weights = None if data.weights is None else data.weights[datasets]
    design = Design.of(tuple(units[d] for d in datasets), weights)
    sample = Sample(blocks, _cell_runs(runs.take(tools, datasets), blocks), design)
    if options.summary not in BY_RANKS:
        _check_numbers(sample, options, data.metric_ids[0])
    return sample
