"""How firm a ranking is: under other weights, metrics and datasets, and in a bootstrap."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeVar

import numpy as np

from beam import mcda
from beam._core.errors import BeamError, collecting, warn
from beam._core.parallel import batches
from beam._core.result import BaseResult, record, source
from beam._core.table import Table
from beam._core.text import listed, percent
from beam._core.types import Floats, Ints, Mask, Names
from beam.analysis._cautions import absent_tools, few_resamples
from beam.analysis._rank.options import Options
from beam.mcda._combinations import Combinations
from beam.mcda._pipeline import PerDataset, Pipeline, cells_per_draw
from beam.mcda._recipe import AGGREGATIONS
from beam.mcda._reduction import Reduction
from beam.mcda._smaa import sample_weights
from beam.mcda._variations import over_grid, vary_datasets, vary_metrics
from beam.stats import spearman
from beam.stats._bootstrap import Design, expanded_tail, percentiles
from beam.stats._mean_intervals import student
from beam.stats._ties import TIE, competition_ranks

_T = TypeVar("_T")
# The cells that an analysis may work through by default, which takes a few seconds.
_BUDGET = 100_000_000
_HEADINGS = {
    "without_a_metric": "Without a metric",
    "without_a_group": "Without a group",
    "without_a_dataset": "Without a dataset",
    "other_methods": "By other choices",
}


@record
class Sensitivity(BaseResult):
    """The sensitivity analyses of a ranking. One that did not run is None, and is in `skipped`.

    In a ranking with groups of metrics, the groups take the place of the metrics throughout.

    Attributes
    ----------
    smaa : beam.mcda.SmaaResult or None
        The ranks under random weights.
    leave_one_metric_out, leave_one_dataset_out : beam.mcda.Variations or None
        The ranks without each metric, and without each dataset.
    choice_grid : beam.mcda.Variations or None
        The ranks under other methods, if that was asked for.
    influence : ndarray of shape (n_metrics,) or None
        Each metric's share in moving the composites. It is proportional to the standard deviation,
        across the tools, of the change when every tool is given the metric's mean.
    correlation : ndarray of shape (n_metrics,) or None
        Spearman's rho between each normalized metric and the composite.
    skipped : mapping
        The reason for each analysis that could not run.
    warnings : tuple of Note
        The caveats.
    """

    smaa: mcda.SmaaResult | None
    leave_one_metric_out: mcda.Variations | None
    leave_one_dataset_out: mcda.Variations | None
    choice_grid: mcda.Variations | None
    influence: Floats | None
    correlation: Floats | None
    skipped: Mapping[str, str]
    warnings: tuple[str, ...]
    base: mcda.Result = source()

    kind = "sensitivity"

    @property
    def sentences(self) -> Names:
        """The findings in plain words."""
        base, lines = self.base, []
        if self.smaa is not None:
            first = self.smaa.rank_acceptability_index[:, 0]
            leader = base.order[0]
            rival = max(base.order[1:], key=lambda i: first[i])
            also = (
                f" and {base.tool_names[rival]} in {percent(first[rival])}" if first[rival] else ""
            )
            lines.append(
                f"Under random weights, {base.tool_names[leader]} is first in "
                f"{percent(first[leader])} of {self.smaa.n_samples:,} draws{also}."
            )
        if runs := [variations.holding_text() for variations in self.variations().values()]:
            lines.append(f"First place holds {listed(runs)}.")
        if self.influence is not None:
            j = int(self.influence.argmax())
            lines.append(
                f"The composite is moved most by {base.part_names[j]}, with "
                f"{percent(self.influence[j], 1)} of the influence for "
                f"{percent(base.part_weights[j], 1)} of the weight."
            )
        return tuple(lines)

    def variations(self) -> dict[str, mcda.Variations]:
        """The analyses that rank the tools again, by the name of their column."""
        named = {
            f"without_a_{self.base.recipe.part_noun}": self.leave_one_metric_out,
            "without_a_dataset": self.leave_one_dataset_out,
            "other_methods": self.choice_grid,
        }
        return {name: runs for name, runs in named.items() if runs is not None}

    def title(self) -> str:
        return "Sensitivity of the ranking"

    def findings(self) -> list[str]:
        reasons: dict[str, list[str]] = {}
        for name, reason in self.skipped.items():
            reasons.setdefault(reason, []).append(name.replace("_", " ").replace("smaa", "SMAA"))
        return [*self.sentences, *(f"Not run: {listed(n)}. {why}" for why, n in reasons.items())]

    def figures(self) -> list[str]:
        return ["smaa"] if self.smaa else []

    def main_table(self) -> Table:
        columns: dict[str, Any] = {"tool": self.base.tool_names, "rank": self.base.ranks}
        if self.smaa is not None:
            columns["first_in_smaa"] = self.smaa.rank_acceptability_index[:, 0]
        for name, runs in self.variations().items():
            ends = zip(runs.best_rank, runs.worst_rank, strict=True)
            columns[name] = [listed(dict.fromkeys(pair), word="to") for pair in ends]
        return Table("Ranks under changes", columns, _HEADINGS).take(self.base.order)

    def _exported(self) -> dict[str, Any]:
        return {"sentences": self.sentences, **super()._exported()}


def _influence(pipeline: Pipeline) -> tuple[Floats, Floats]:
    base = pipeline.result
    with collecting():
        effects = [
            (base.composite - pipeline.levelled(p)).std() for p in range(len(base.part_names))
        ]
        if sum(effects) < 1e-12:
            raise BeamError(f"No {base.recipe.part_noun} moves the composites.")
        rounded = np.round(base.composite, 12)
        rho = [spearman(column, rounded, method="t").rho for column in base.parts.T]
    return np.array(effects) / sum(effects), np.array(rho)


def _costs(pipeline: Pipeline, reduction: Reduction, n_samples: int) -> dict[str, float]:
    """The work of each analysis, in cells."""
    (k, n, m), recipe = reduction.tensor.shape, pipeline.recipe
    per_draw = sum(map(cells_per_draw, pipeline.rankings))
    per_run = per_draw + sum(
        10 * x.normalized.size + 2000 * len(x.weights) for x in pipeline.rankings
    )
    if set(recipe.options.get("preference", ())) - {"usual"}:
        per_run += k * k * len(recipe.part_names) * len(pipeline.rankings) // 5
    fits = reduction.rules.count("rank") * (k**3 // 10 + k * k * n // 50 + 20_000)
    last_step = fits if isinstance(pipeline, PerDataset) else 0
    without_parts = len(recipe.part_names) * (per_run + last_step)
    return {
        # More draws than the default were asked for, so only their size counts against the budget.
        "smaa": min(n_samples, 1000) * (per_draw + last_step),
        "leave_one_metric_out": without_parts,
        "leave_one_dataset_out": n
        * ((0 if isinstance(pipeline, PerDataset) else per_run) + k * n * m // 3 + fits),
        "influence": without_parts,
        "choice_grid": 0,
    }


def analyse(
    pipeline: Pipeline,
    reduction: Reduction,
    n_samples: int,
    seed: int,
    grid: Callable[[], Combinations] | None,
) -> Sensitivity:
    recipe, costs, skipped = pipeline.recipe, _costs(pipeline, reduction, n_samples), {}
    k, parts = len(recipe.tools), (len(recipe.part_names), recipe.part_noun)
    plain = recipe.groups is None and not isinstance(pipeline, PerDataset)

    def attempt(name: str, several: int, noun: str, run: Callable[[Pipeline], _T]) -> _T | None:
        try:
            if min(k, several) < 2:
                raise BeamError(f"There is only one {noun if k > 1 else 'tool'}.")
            if costs[name] > _BUDGET:
                way = (
                    f"; beam.mcda.{name} runs it regardless"
                    if plain and hasattr(mcda, name)
                    else ""
                )
                raise BeamError(f"It would take long at this size{way}.")
            with collecting():
                return run(pipeline)
        except BeamError as error:
            skipped[name] = str(error).splitlines()[0]
            return None

    smaa = attempt("smaa", *parts, partial(sample_weights, n_samples=n_samples, seed=seed))
    metrics = attempt("leave_one_metric_out", *parts, vary_metrics)
    datasets = attempt("leave_one_dataset_out", len(pipeline.datasets), "dataset", vary_datasets)
    shares, correlation = attempt("influence", *parts, _influence) or (None, None)
    choices = grid and attempt("choice_grid", k, "tool", lambda x: over_grid(x.result, grid()))
    notes = tuple(note for runs in (metrics, datasets, choices) if runs for note in runs.warnings)
    warn(notes)
    return Sensitivity(
        smaa, metrics, datasets, choices, shares, correlation, skipped, notes, base=pipeline.result
    )


# With fewer datasets, a 95% interval covered less than 92% of the time in some simulation.
FEWEST_UNITS = 10


@dataclass(frozen=True, eq=False)
class Intervals:
    """Bootstrap intervals for a ranking. Each holds for one tool, and not for all at once.

    Attributes
    ----------
    lower, upper : ndarray of shape (n_tools,)
        The ends of the interval for the composite score, or NaN if none can be given.
    best_rank, worst_rank : ndarray of shape (n_tools,)
        The range of the rank over the same share of the resamples. It describes stability.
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


def _to_ranks(composites: Floats, base: mcda.Result) -> Floats:
    """Replace each row by its ranks, in place. A tool that a resample cannot score stays NaN."""
    for part in batches(len(composites), 2**21 // composites.shape[1], "Ranking resamples"):
        for row in composites[part]:
            # Such a tool keeps its place, so that it lifts no other tool.
            ranks = competition_ranks(np.where(absent := np.isnan(row), base.composite, row))
            row[:] = np.where(absent, np.nan, base.recipe.break_ties(ranks))
    return composites


def resampled_composites(pipeline: Pipeline, design: Design, options: Options) -> Floats:
    if design.n_units < 2:
        raise BeamError("Resampling the datasets, or their groups, needs at least 2 of them.")
    with collecting():
        cells = 8 * pipeline.result.normalized.size + 2000
        # Most of this work holds Python's lock, so threads would only slow it.
        return design.bootstrap(pipeline.resampled, options.n_resamples, options.seed, cells, 1)


def bootstrap(pipeline: Pipeline, design: Design, scored: Mask, options: Options) -> Intervals:
    """`scored` is tool by dataset, and says where each tool has any score."""
    base, draws, level = pipeline.result, options.n_resamples, options.level
    composites = resampled_composites(pipeline, design, options)
    tail = expanded_tail(level, design.effective_sizes(np.ones_like(scored)))
    own = design.effective_sizes(scored)
    with collecting():
        wide = student(base.composite, *design.jackknife(pipeline.resampled), own, level)
    lower, upper = percentiles(composites, tail)
    lower, upper = np.minimum(lower, wide.lower), np.maximum(upper, wide.upper)
    lowest = AGGREGATIONS[base.method].lowest
    if np.nanmin(composites) >= lowest - TIE and np.nanmax(composites) <= 1 + TIE:
        lower, upper = lower.clip(lowest), upper.clip(max=0 if base.method == "vikor" else 1)
    lower, upper = np.where((own >= FEWEST_UNITS) & (upper - lower > TIE), [lower, upper], np.nan)
    ranks = _to_ranks(composites, base)
    best, worst = percentiles(ranks, tail)
    warn(few_resamples(draws, level))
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
