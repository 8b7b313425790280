"""The options of a leaderboard, the sample that it rests on, and the summaries of that sample."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Annotated, ClassVar

import numpy as np

from beam._core import checks
from beam._core.arrays import refuse_cells, round_significant
from beam._core.errors import option
from beam._core.options import About
from beam._core.types import Floats, Ints, Names
from beam.analysis._cautions import unit_labels
from beam.analysis._options import (
    DatasetGroupsOption,
    LevelOption,
    OneMetric,
    ResamplesOption,
    SeedOption,
)
from beam.data._gaps import Need, treat_gaps, without_empty_datasets
from beam.data._scaling import UNIT_SCALES
from beam.data._table import Prepared
from beam.stats._blocks import Blocks, centred_ranks
from beam.stats._bootstrap import Design, StratifiedBootstrap
from beam.stats._runs import NOT_APPLICABLE, NOT_RUN, OK, Runs
from beam.stats._summaries import (
    InterquartileMean,
    log_strengths,
    ratings,
    weighted_means,
    weighted_medians,
    weighted_ranks,
)


def _fraction(value: object, name: str) -> float:
    if not 0 <= (checked := checks.real(value, name)) < 1:
        raise checks.refuse(name, "at least 0 and below 1", value)
    return checked


class Options(OneMetric, frozen=True, kw_only=True):
    views: ClassVar[Mapping[str, str]] = {
        "pairs": "Print the differences between the tools in place of the leaderboard."
    }

    summary: Annotated[
        str,
        About(
            'How the scores of a tool are summarised. "iqm" is the mean of the middle half of its '
            'runs, and "solved" is the share of its runs that finished. With "elo", a `reference` '
            "tool is put at 1,000 in place of the mean.",
            among=("mean", "median", "iqm", "geometric_mean", "win_rate", "elo", "solved"),
        ),
    ] = "mean"
    over: Annotated[
        str,
        About(
            "Whether the intervals are for new datasets, or for new runs on these datasets. A "
            "table with one dataset has intervals over its runs.",
            among=("datasets", "runs"),
        ),
    ] = "datasets"
    level: LevelOption = 0.95
    missing: Annotated[
        str,
        About(
            'What to do about a tool that has no result on a dataset. "available" uses the '
            'datasets that each tool has, "complete" uses a block without gaps, and "worst" counts '
            "a gap as the worst result of its dataset.",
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
            "cross-validation. It corrects the t interval over runs. For J runs on one dataset it "
            "is 1/J by default; 0 declares the runs independent.",
            check=_fraction,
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


@dataclass(frozen=True, eq=False, repr=False)
class Summary:
    """A summary of the means of the cells. Subclasses define `of_table`."""

    sample: Sample
    options: Options

    # Whether the tools of a pair must be summarised again on the datasets that both have.
    needs_same_datasets: ClassVar[bool] = True

    def of_table(self, table: Floats, weights: Floats) -> Floats:
        """The summary of each row of the table under each row of dataset weights."""
        raise NotImplementedError

    def weighted(self, weights: Floats) -> Floats:
        return self.of_table(self.sample.table, weights)

    @cached_property
    def estimates(self) -> Floats:
        return self.weighted(self.sample.design.weights[None])[0]

    def over_datasets(self) -> Floats:
        """The summaries of each resample of the datasets."""
        design, options = self.sample.design, self.options
        return design.bootstrap(self.weighted, options.n_resamples, options.seed, self.cells)

    @property
    def cells(self) -> int:
        """The number of values that one resample of the datasets takes."""
        return self.sample.blocks.k

    def of_counts(self, bootstrap: StratifiedBootstrap) -> Callable[[Ints], Floats]:
        """The summaries as a function of the counts of resampled runs."""
        runs, weights = self.sample.runs, self.sample.design.weights[None]
        sizes = np.where(runs.counts, runs.counts, np.nan)

        def statistic(counts: Ints) -> Floats:
            means = bootstrap.sums(runs.value, counts) / sizes
            return self.of_table(means.reshape(-1, runs.shape[1]), weights).reshape(len(means), -1)

        return statistic

    def over_runs(self) -> Floats:
        """The summaries of each resample of the runs within the datasets."""
        bootstrap, options = StratifiedBootstrap(self.sample.runs), self.options
        cells = 0 if isinstance(self, Interquartile) else self.sample.table.size
        return bootstrap.map(self.of_counts(bootstrap), options.n_resamples, options.seed, cells)


class Mean(Summary):
    needs_same_datasets = False  # Differences are taken dataset by dataset.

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

    def weighted(self, weights: Floats) -> Floats:
        return self._means.weighted(weights)

    def of_counts(self, bootstrap: StratifiedBootstrap) -> Callable[[Ints], Floats]:
        return self._means.of_counts(self.sample.design.weights, bootstrap.units)


class OfRanks(Summary):
    """A summary of who beat whom on each dataset. Subclasses define `of_blocks`."""

    needs_same_datasets = False  # The Bradley-Terry model adjusts for gaps.

    def of_blocks(self, blocks: Blocks, weights: Floats) -> Floats:
        raise NotImplementedError

    def weighted(self, weights: Floats) -> Floats:
        return self.of_blocks(self.sample.blocks, weights)

    @property
    def cells(self) -> int:
        return self.sample.blocks.k**2

    def _merits(self, bootstrap: StratifiedBootstrap, counts: Ints) -> Floats:
        """Tool by resample by dataset: the order by the share of last runs, then by the mean."""
        runs, blocks = self.sample.runs, self.sample.blocks
        values = np.where(runs.last, 0, runs.value if blocks.higher_is_better else -runs.value)
        values = np.clip(values, -1e290, 1e290)
        lasts = bootstrap.sums(runs.last.astype(float), counts)
        means = round_significant(
            bootstrap.sums(values, counts) / np.maximum(runs.counts - lasts, 1)
        )
        shares = lasts / np.maximum(runs.counts, 1)
        by_mean, by_share = (
            centred_ranks(x.swapaxes(0, 1).reshape(blocks.k, -1), 1) for x in (means, shares)
        )
        merits = (by_mean - 2.0 * blocks.k * by_share).reshape(blocks.k, -1, blocks.n)
        return np.where(blocks.present[:, None], merits, np.nan)

    def of_counts(self, bootstrap: StratifiedBootstrap) -> Callable[[Ints], Floats]:
        weights, has_gaps = self.sample.design.weights[None], self.sample.blocks.has_gaps

        def statistic(counts: Ints) -> Floats:
            tables = np.ascontiguousarray(self._merits(bootstrap, counts).swapaxes(0, 1))
            resamples = (Blocks(table, True, None, None, has_gaps, 1) for table in tables)
            return np.concatenate([self.of_blocks(blocks, weights) for blocks in resamples])

        return statistic


class WinRate(OfRanks):
    def of_blocks(self, blocks: Blocks, weights: Floats) -> Floats:
        return (blocks.k - weighted_ranks(blocks, weights)) / (blocks.k - 1)

    @property
    def cells(self) -> int:
        return super().cells if self.sample.blocks.has_gaps else self.sample.blocks.k


class Elo(OfRanks):
    @cached_property
    def _fit(self) -> tuple[Floats, bool]:
        strengths, unbounded = log_strengths(self.sample.blocks, self.sample.design.weights[None])
        return strengths[0], bool(unbounded[0])

    @property
    def unbounded(self) -> bool:
        """Whether the ratings are finite only because ties were added."""
        return self._fit[1]

    @cached_property
    def reference(self) -> int | None:
        name = self.options.reference
        return (
            checks.position(name, self.sample.blocks.tools, "tool")
            if isinstance(name, str)
            else None
        )

    @cached_property
    def estimates(self) -> Floats:
        return np.round(ratings(self._fit[0][None], self._fit[0], self.reference)[0], 7)

    def of_blocks(self, blocks: Blocks, weights: Floats) -> Floats:
        strengths, _ = log_strengths(blocks, weights, self._fit[0])
        return ratings(strengths, self._fit[0], self.reference)


SUMMARIES: dict[str, type[Summary]] = {
    "mean": Mean,
    "median": Median,
    "iqm": Interquartile,
    "geometric_mean": GeometricMean,
    "win_rate": WinRate,
    "elo": Elo,
    "solved": Mean,
}
