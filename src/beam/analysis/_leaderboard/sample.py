"""What a leaderboard is computed from: the prepared runs, after the policy for gaps."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from beam._core.arrays import refuse_cells
from beam._core.errors import IncompleteMatrixError, option, warn
from beam._core.notes import Note
from beam._core.text import listed, plural
from beam._core.types import Floats, Ints, Names
from beam.analysis._common import policies
from beam.analysis._common.resampling import unit_labels
from beam.analysis._leaderboard.options import Options
from beam.data._prepared import Prepared
from beam.data._run_table import RunTable
from beam.data._runs import NOT_APPLICABLE, OK
from beam.data._scaling import UNIT_SCALES, as_distances
from beam.stats._blocks import Blocks
from beam.stats._bootstrap import Design
from beam.stats._cell_runs import CellRuns
from beam.stats._complete_block import block_advice

BY_RANKS = ("win_rate", "elo")


@dataclass(frozen=True, eq=False, repr=False)
class Sample:
    """Tools and datasets are in the order of their names, so that a seed gives one result."""

    blocks: Blocks  # for a summary of ranks the outcomes, and otherwise the means of the cells
    runs: CellRuns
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


def _source(data: Prepared, summary: str) -> tuple[RunTable, Blocks]:
    """The runs that count for this summary, and their table."""
    labels = data.scores.tool_names, data.scores.dataset_names
    if summary == "solved":
        runs = data.runs()
        unsolved = runs.failed | (data.missing_last & (runs.status != NOT_APPLICABLE))
        runs = runs.take((runs.status == OK) | unsolved)
        runs = replace(runs, value=(runs.status == OK) * 1.0, last=runs.last & False)
        table, higher = runs.means(rounded=False), True
    else:
        runs, card = as_distances(data.runs(), data.card())
        if summary in BY_RANKS:
            return runs.take(runs.observed), data.blocks()
        table = runs.means() if data.card().polarity == "target_value" else data.values[:, :, 0]
        runs, higher = runs.scored(), card.polarity == "higher_is_better"
    return runs, Blocks(np.array(table, order="C"), higher, *labels, bool(np.isnan(table).any()))


def _refuse(blocks: Blocks) -> IncompleteMatrixError:
    return IncompleteMatrixError(
        f"The table has {blocks.gap_text()}, and summaries over different datasets cannot be "
        "compared.\nChoose how to treat the gaps:\n"
        f"  {option('missing', 'available')}: use every score; only "
        f"{option('summary', 'win_rate')} and {option('summary', 'elo')} adjust for gaps\n"
        f"  {option('missing', 'complete')}: use a block without gaps; {block_advice(blocks)}\n"
        f"  {option('missing', 'worst')}: count a gap as the worst result of its dataset"
    )


def _scored_tools(blocks: Blocks) -> Blocks:
    scored = blocks.present.sum(axis=1) > 0
    if left := [name for name, stays in zip(blocks.tools, scored, strict=True) if not stays]:
        text = f"Left out {plural(len(left), 'tool')} with no result: {listed(left)}."
        warn([Note("tools_left_out", text, methods=text, names=left)])
    return blocks.take(np.flatnonzero(scored), np.arange(blocks.n))


def _gaps_worst(blocks: Blocks, zero: bool) -> Blocks:
    """The table with 0, or else the worst mean of the dataset, in place of each gap."""
    worst = (np.fmin if blocks.higher_is_better else np.fmax).reduce(blocks.values)
    number, count = "0" if zero else "the worst score of the dataset", int((~blocks.present).sum())
    text = (
        f"For {blocks.gap_text()}, {number} stands in. That punishes a tool that was simply not "
        "run."
    )
    methods = (
        f"Where a tool had no result on a dataset ({plural(count, 'case')}), it was given {number}."
    )
    warn([Note("gaps_last", text, methods=methods, n_gaps=count)])
    values = np.where(blocks.present, blocks.values, 0.0 if zero else worst)
    return replace(blocks, values=values, has_gaps=False)


def _apply_policy(blocks: Blocks, options: Options) -> Blocks:
    keep = options.reference if isinstance(options.reference, str) else None
    if not blocks.has_gaps:
        return blocks
    if options.missing == "error":
        raise _refuse(blocks)
    if options.summary in BY_RANKS or options.missing == "complete":
        return policies.POLICIES[options.missing](blocks, keep)
    if options.missing == "available":
        return _scored_tools(blocks)
    return _gaps_worst(blocks, options.summary == "solved" or options.scale in UNIT_SCALES)


def _cell_runs(runs: RunTable, blocks: Blocks, tools: Ints, datasets: Ints) -> CellRuns:
    """The runs of the chosen cells. A gap that the policy filled is one run, which is last."""
    moved = np.full(runs.shape, -1)
    moved[np.ix_(tools, datasets)] = np.arange(blocks.k * blocks.n).reshape(blocks.k, blocks.n)
    cell = moved.ravel()[runs.cell]
    kept = cell >= 0
    by_name = np.argsort(np.argsort(np.array(runs.replicate_names, object), kind="stable"))
    filled = np.flatnonzero(blocks.present & (runs.count()[np.ix_(tools, datasets)] == 0))
    return CellRuns.sorted(
        (blocks.k, blocks.n),
        np.append(cell[kept], filled),
        np.append(by_name[runs.replicate[kept]], np.zeros_like(filled)),
        np.append(runs.value[kept], blocks.values.ravel()[filled]),
        np.append(runs.last[kept], np.ones(len(filled), bool)),
    )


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
    blocks = policies.without_empty_datasets(blocks, data.metric_ids[0])
    blocks = _apply_policy(blocks, options).canonical()[0]
    tools = positions(blocks.tools, scores.tool_names)
    datasets = positions(blocks.datasets, scores.dataset_names)
    units = unit_labels(data, options.dataset_groups)
    weights = None if data.weights is None else data.weights[datasets]
    design = Design.of(tuple(units[d] for d in datasets), weights)
    sample = Sample(blocks, _cell_runs(runs, blocks, tools, datasets), design)
    if options.summary not in BY_RANKS:
        _check_numbers(sample, options, data.metric_ids[0])
    return sample
