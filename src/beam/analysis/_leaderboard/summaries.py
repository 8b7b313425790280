"""The options of a leaderboard, the sample that it rests on, and the summaries of that sample."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Annotated, ClassVar

import numpy as np

from beam import stats
from beam._core import checks
from beam._core.arrays import refuse_cells
from beam._core.errors import BeamError, collecting, option
from beam._core.options import About
from beam._core.types import Floats, Ints, Names
from beam.analysis._options import (
    DatasetGroupsOption,
    LevelOption,
    OneMetric,
    ResamplesOption,
    SeedOption,
)
from beam.analysis._verdicts import N_FLIPS, default_verdicts, design_for
from beam.data._gaps import treat_gaps, without_empty_datasets
from beam.data._items import datasets_of
from beam.data._labels import indices_of
from beam.data._scaling import UNIT_SCALES, as_distances
from beam.data._table import MetricTable, Prepared
from beam.stats._blocks import Blocks
from beam.stats._bootstrap import Design, StratifiedBootstrap
from beam.stats._family import Family
from beam.stats._max_t import is_testable, max_t_test
from beam.stats._runs import NOT_APPLICABLE, NOT_RUN, OK, Runs
from beam.stats._summaries import (
    InterquartileMean,
    log_strengths,
    ratings,
    weighted_means,
    weighted_medians,
    weighted_ranks,
    with_fitted_gaps,
)

OF_K = ("pass_at_k", "pass_all_k")


class Options(OneMetric, frozen=True, kw_only=True):
    over_items: ClassVar[str] = "always"
    needs_datasets: ClassVar[bool] = False
    views: ClassVar[Mapping[str, str]] = {
        "pairs": "Print the differences between the tools in place of the leaderboard."
    }

    summary: Annotated[
        str | None,
        About(
            "How the scores of a tool are summarised. By default, as the metric's card says: by "
            "the mean, or by the geometric mean if the datasets have units of their own. "
            '"iqm" is the mean of the middle half of its '
            'runs, and "solved" is the share of its runs that finished. With "elo", a `reference` '
            "tool is put at 1,000 in place of the mean.",
            among=("mean", "median", "iqm", "geometric_mean", "win_rate", "elo", "solved", *OF_K),
        ),
    ] = None
    k: Annotated[
        int | None,
        About(
            'The number of tries, of which one is right under "pass_at_k" and all are under '
            '"pass_all_k".'
        ),
    ] = None
    over: Annotated[
        str | None,
        About(
            "Whether the intervals are for new datasets, or for new runs on these datasets. A "
            "table with one dataset has intervals over its runs, and one with items over its "
            "items.",
            among=("datasets", "items", "runs"),
        ),
    ] = None
    level: LevelOption = 0.95
    missing: Annotated[
        str,
        About(
            'What to do about a tool that has no result on a dataset. "available" uses every '
            'score, and adjusts for the gaps, "complete" uses a block without gaps, and "worst" '
            "counts a gap as the worst result of its dataset.",
            among=("error", "available", "complete", "worst"),
            flags=("--on-missing",),
        ),
    ] = "error"
    shift: Annotated[
        float,
        About(
            "The shift of the geometric mean. It is added to each score, and taken off the mean."
        ),
    ] = 0.0
    test_fraction: Annotated[
        float | None,
        About(
            "The share of the data in each test set, if the runs are the folds of a "
            "cross-validation. It corrects the t interval over runs. For replicates that are named "
            "as J folds it is 1/J by default; 0 declares the runs independent.",
            check=checks.fraction,
        ),
    ] = None
    dataset_groups: DatasetGroupsOption = None
    n_resamples: ResamplesOption = 2000
    seed: SeedOption = 0

    def uses_reference(self) -> bool:
        return self.summary == "elo" or super().uses_reference()


BY_RANKS = ("win_rate", "elo")


@dataclass(frozen=True, eq=False, repr=False)
class Sample:
    """Tools and datasets are in the order of their names, so that a seed gives one result."""

    blocks: Blocks  # for a summary of ranks the outcomes, and otherwise the means of the cells
    runs: Runs
    design: Design
    on_logs: bool  # whether gaps are fitted on the logarithms
    ends: tuple[float, float]  # the range of the scores
    listed: Blocks  # `blocks` in the order of the table
    tasks: Ints | None = None  # of the items, if those of several fixed datasets are the sample

    @property
    def table(self) -> Floats:
        return self.blocks.values

    def part(self, datasets: Ints) -> tuple[Ints, "Sample"]:
        """The tools that have some of these datasets, and their sample."""
        tools = np.flatnonzero(self.blocks.present[:, datasets].any(axis=1))
        blocks, runs = self.blocks.take(tools, datasets), self.runs.take(tools, datasets)
        return tools, replace(
            self,
            blocks=blocks,
            runs=runs,
            design=self.design.take(datasets),
            listed=blocks,
            tasks=None,
        )

    @cached_property
    def units_of_tasks(self) -> Ints | None:
        """For each item, the independent units of its task, if every task has enough of its own."""
        if self.tasks is None:
            return None
        pairs = np.unique([self.tasks, self.design.units], axis=1)
        counts = np.bincount(pairs[0])[self.tasks]
        return counts if pairs.shape[1] == self.design.n_units and counts.min() >= 5 else None

    def within_tasks(self, table: Floats) -> Floats:
        """The table without the spread between the tasks, which are fixed."""
        if self.tasks is None or (counts := self.units_of_tasks) is None:
            return table
        weights = self.design.weights
        sums = np.array([np.bincount(self.tasks, row * weights) for row in table])
        means = sums[:, self.tasks] / np.bincount(self.tasks, weights)[self.tasks]
        return weighted_means(table, weights[None]).T + (table - means) * np.sqrt(
            counts / (counts - 1)
        )

    @cached_property
    def sizes(self) -> Floats:
        """The effective number of independent units behind each tool."""
        return self.design.effective_sizes(self.blocks.present)


def worst_possible(metric: MetricTable, options: Options, datasets: Names, logs: bool) -> Floats:
    """The score of a failed run on each of these datasets, or NaN where the summary has none."""
    if options.summary == "solved" or options.scale in UNIT_SCALES:
        return np.zeros(len(datasets))
    worst = metric.parts[0].worst[indices_of(datasets, metric.scores.dataset_names)]
    usable = not (metric.merged or metric.scale) and (~(worst <= 0) | (not logs))
    return np.where(usable, worst, np.nan)


def _cell_runs(runs: Runs, blocks: Blocks) -> Runs:
    """The runs with their replicates by name. A gap that the policy filled is one last run."""
    names = tuple(sorted(runs.replicate_names))
    replicate = indices_of(runs.replicate_names, names)[runs.replicate]
    filled = np.flatnonzero(blocks.present & (runs.counts == 0))
    added = Runs.of(runs.shape, filled, blocks.values.ravel()[filled], NOT_RUN, last=True)
    return Runs.joined([replace(runs, replicate=replicate, replicate_names=names), added])


_CARD_RULES = {"arithmetic_mean": "mean", "rank": "win_rate"}


def default_summary(metric: MetricTable) -> str:
    """The summary that the card asks for. On one dataset, the scores need none."""
    rule = metric.summary if metric.values.shape[1] > 1 else "arithmetic_mean"
    return _CARD_RULES.get(rule, rule)


def _pass_runs(metric: MetricTable, options: Options) -> Runs:
    """For each item, the chance that one, or all, of k of its replicates are right."""
    runs, k = metric.runs.scored(), options.k or 0
    if metric.scores._origin.items == "within":
        raise BeamError(f"{option('summary', options.summary)} needs {option('over', 'items')}.")
    if not (metric.is_binary and metric.higher_is_better):
        raise BeamError(
            f"{option('summary', options.summary)} needs scores of 1 for right and 0 for wrong."
        )
    cells = np.flatnonzero(runs.counts)
    n, right = runs.counts.ravel()[cells], runs.count(runs.value == 1).ravel()[cells]
    if np.isin(runs.value, (0, 1), invert=True).any() or not 1 <= k <= n.min():
        raise BeamError(
            f"{option('summary', options.summary)} needs one row for each try, and {option('k')} "
            f"from 1 to the fewest tries of any item, which is {n.min()}."
        )
    alike = right if options.summary == "pass_all_k" else n - right
    chance = np.ones(len(cells))
    for drawn in range(k):
        chance *= np.maximum(alike - drawn, 0) / (n - drawn)
    chance = chance if options.summary == "pass_all_k" else 1 - chance
    return replace(runs, value=np.repeat(chance, n))


def _source(data: Prepared, options: Options, on_logs: bool) -> tuple[Runs, Blocks]:
    """The runs that count for this summary, and their table."""
    metric = data.metric
    if options.summary == "solved":
        runs = metric.runs
        unsolved = runs.failed | (data.missing_last & (runs.status != NOT_APPLICABLE))
        runs = runs.where((runs.status == OK) | unsolved)
        runs = replace(runs, value=(runs.status == OK) * 1.0, last=runs.last & False)
        return runs, metric.as_blocks(runs.mean_of(runs.value), True)
    if options.summary in BY_RANKS:
        runs = as_distances(metric.runs, metric.card)[0]
        return runs.where(runs.observed), metric.tested
    runs = _pass_runs(metric, options) if options.summary in OF_K else metric.adjusted_runs(on_logs)
    return runs, metric.as_blocks(runs.means, metric.higher_is_better)


def _range(metric: MetricTable, options: Options) -> tuple[float, float]:
    """The lowest and the highest value of the summary."""
    own = {"elo": (-math.inf, math.inf), "win_rate": (0.0, 1.0), "solved": (0.0, 1.0)}
    return own.get(str(options.summary), metric.ends)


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
            "If these runs failed, record them as failures. Otherwise give a "
            f"{option('shift')} that makes every score positive.",
        )


def make_sample(data: Prepared, options: Options) -> Sample:
    scores, metric = data.scores, data.metric
    logs = options.summary == "geometric_mean" or (
        options.summary in ("median", "iqm")
        and metric.summary == "geometric_mean"
        and metric.is_positive
    )
    runs, blocks = _source(data, options, logs)
    blocks = without_empty_datasets(data.weighted_part(blocks), metric.id)
    keep = options.reference if isinstance(options.reference, str) else None
    if options.summary in BY_RANKS:
        listed = treat_gaps(blocks, options.missing, "ranks", keep)
    else:
        possible = worst_possible(metric, options, blocks.datasets, logs)
        listed = treat_gaps(blocks, options.missing, "numbers", keep, possible)
    blocks = listed.canonical()[0]
    tools = indices_of(blocks.tools, scores.tool_names)
    datasets = indices_of(blocks.datasets, scores.dataset_names)
    runs = _cell_runs(runs.take(tools, datasets), blocks)
    design = design_for(data, blocks.datasets, options.dataset_groups)
    tasks = datasets_of(scores)[1][datasets] if scores._origin.items == "across" else None
    tasks = tasks if tasks is not None and np.ptp(tasks) else None
    sample = Sample(blocks, runs, design, logs, _range(metric, options), listed, tasks)
    if options.summary not in BY_RANKS:
        _check_numbers(sample, options, metric.id)
    return sample


@dataclass(frozen=True, eq=False, repr=False)
class Summary:
    """A summary of the means of the cells, with their gaps fitted. Subclasses define `of_table`."""

    sample: Sample
    options: Options

    @property
    def higher_is_better(self) -> bool:
        return self.sample.blocks.higher_is_better or self.options.summary in BY_RANKS

    def of_table(self, table: Floats, weights: Floats) -> Floats:
        """The summary of each row of the table under each row of dataset weights."""
        raise NotImplementedError

    def filled(self, weights: Floats) -> Floats:
        """The table with the fit of score = tool + dataset in its gaps."""
        table, shift = self.sample.table, self.options.shift
        if not self.sample.on_logs or not self.sample.blocks.has_gaps:
            return with_fitted_gaps(table, weights)
        fitted = np.exp(with_fitted_gaps(np.log(table + shift), weights)) - shift
        return np.where(np.isnan(table), fitted, table)

    def weighted(self, weights: Floats) -> Floats:
        """The summaries under each row of dataset weights; NaN for a tool that is cut off."""
        if not self.sample.blocks.has_gaps:
            return self.of_table(self.sample.table, weights)
        out = np.empty((len(weights), self.sample.blocks.k))
        for found, row in zip(out, weights, strict=True):
            table = self.filled(row)
            linked = ~np.isnan(table[:, row > 0]).any(axis=1)
            found[:] = np.where(linked, self.of_table(table, row[None])[0], np.nan)
        return out

    @cached_property
    def estimates(self) -> Floats:
        return self.weighted(self.sample.design.weights[None])[0].clip(*self.sample.ends)

    @property
    def cells(self) -> int:
        """The number of values that one resample of the datasets takes."""
        return self.sample.table.size if self.sample.blocks.has_gaps else self.sample.blocks.k

    def of_counts(self, bootstrap: StratifiedBootstrap) -> Callable[[Ints], Floats]:
        """The summaries of a complete table, as a function of the counts of resampled runs."""
        runs, weights = self.sample.runs, self.sample.design.weights[None]

        def statistic(counts: Ints) -> Floats:
            means = bootstrap.sums(runs.value, counts) / bootstrap.draws
            return self.of_table(means.reshape(-1, runs.shape[1]), weights).reshape(len(means), -1)

        return statistic


class Mean(Summary):
    def of_table(self, table: Floats, weights: Floats) -> Floats:
        return weighted_means(table, weights)


class Median(Summary):
    def of_table(self, table: Floats, weights: Floats) -> Floats:
        return weighted_medians(table, weights)


class GeometricMean(Summary):
    def of_table(self, table: Floats, weights: Floats) -> Floats:
        shift = self.options.shift
        means = np.exp(weighted_means(np.log(table + shift), weights)) - shift
        return np.clip(means, np.fmin.reduce(table, axis=1), np.fmax.reduce(table, axis=1))


class Interquartile(Summary):
    @cached_property
    def _means(self) -> InterquartileMean:
        return InterquartileMean(self.sample.runs)

    def of_table(self, table: Floats, weights: Floats) -> Floats:
        runs = self.sample.runs
        if not len(gaps := np.flatnonzero(runs.counts == 0)):
            return self._means.weighted(weights)
        fitted = Runs.of(runs.shape, gaps, np.nan_to_num(table.ravel()[gaps]))
        return InterquartileMean(Runs.joined([runs, fitted])).weighted(weights)

    def of_counts(self, bootstrap: StratifiedBootstrap) -> Callable[[Ints], Floats]:
        return self._means.of_counts(self.sample.design.weights, bootstrap)


class WinRate(Summary):
    def weighted(self, weights: Floats) -> Floats:
        blocks = self.sample.blocks
        return (blocks.k - weighted_ranks(blocks, weights)) / (blocks.k - 1)

    @property
    def cells(self) -> int:
        return self.sample.blocks.k ** (2 if self.sample.blocks.has_gaps else 1)


class Elo(Summary):
    @cached_property
    def _fit(self) -> tuple[Floats, bool]:
        strengths, unbounded = log_strengths(self.sample.blocks, self.sample.design.weights[None])
        return strengths[0], unbounded

    @property
    def unbounded(self) -> bool:
        """Whether the ratings are finite only because ties were added."""
        return self._fit[1]

    @cached_property
    def reference(self) -> int | None:
        name, tools = self.options.reference, self.sample.blocks.tools
        return checks.position(name, tools, "tool") if isinstance(name, str) else None

    @cached_property
    def estimates(self) -> Floats:
        return np.round(ratings(self._fit[0][None], self._fit[0], self.reference)[0], 7)

    def weighted(self, weights: Floats) -> Floats:
        strengths, _ = log_strengths(self.sample.blocks, weights, self._fit[0])
        return ratings(strengths, self._fit[0], self.reference)

    @property
    def cells(self) -> int:
        return self.sample.blocks.k**2


SUMMARIES: dict[str | None, type[Summary]] = {
    "mean": Mean,
    "median": Median,
    "iqm": Interquartile,
    "geometric_mean": GeometricMean,
    "win_rate": WinRate,
    "elo": Elo,
    "solved": Mean,
    **dict.fromkeys(OF_K, Mean),
}


def leaderboard_test(
    data: Prepared, sample: Sample, options: Options
) -> stats.PairwiseResult | None:
    """The test of the pairs, if the summary is what that test is about."""
    blocks, alpha, metric = sample.listed, round(1 - options.level, 15), data.metric
    tested = options.summary in ("solved", "mean" if metric.is_binary else "win_rate")
    if not tested or options.over == "runs" or blocks.n < 2 or not is_testable(blocks):
        return None
    design = design_for(data, blocks.datasets, options.dataset_groups)
    with collecting():  # The positions show what too few datasets leave open.
        if options.summary == "win_rate":
            return default_verdicts(metric, blocks, design, alpha, options.seed)
        return max_t_test(
            Family("max_t", blocks, "none", alpha), design, True, N_FLIPS, options.seed
        )
