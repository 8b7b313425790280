"""The same ranking run again with one thing changed: a metric, a dataset, or a choice of method."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from typing import Any, TypedDict, Unpack

import numpy as np

from beam._core.errors import BeamError, Note, announce, collecting
from beam._core.result import BaseResult, record, source
from beam._core.table import Table
from beam._core.text import listed, plural
from beam._core.types import Floats, Ints, Labels, Names, Numbers, PerLabel
from beam.mcda import _run
from beam.mcda._combinations import Alternative, Combinations, Order, attempts, explore, varied_text
from beam.mcda._normalize import Ends
from beam.mcda._pipeline import Pipeline, Summarised
from beam.mcda._recipe import AGGREGATIONS, OBJECTIVE, Recipe, plan_for
from beam.mcda._reduce import read_rules, read_tensor
from beam.mcda._reduction import make_reduction
from beam.mcda._run import MethodOptions, run
from beam.mcda._weights import Weights


@record
class Variations(BaseResult):
    """Rankings under a set of changes, from `leave_one_metric_out` and its siblings.

    Attributes
    ----------
    varied : str
        ``"metric"``, ``"group"``, ``"dataset"`` or ``"choice"``.
    labels : tuple of str
        What was left out, or chosen, in each run.
    ranks : ndarray of shape (n_runs, n_tools)
        The ranks in each run.
    base_ranks : ndarray of shape (n_tools,)
        The ranks with nothing changed.
    skipped : mapping
        The reason for each run that could not be made.
    tool_names : tuple of str
        The names of the tools.
    warnings : tuple of Note
        The caveats.
    choices : tuple of str
        For a grid of choices, the options that were varied.
    """

    varied: str
    labels: Names
    ranks: Ints
    base_ranks: Ints
    skipped: Mapping[str, str]
    tool_names: Names
    warnings: tuple[str, ...]
    base: _run.Result = source()
    choices: Names = ("method", "weights", "normalization")

    kind = "variations"

    @property
    def best_rank(self) -> Ints:
        """Each tool's best rank over the runs."""
        return self.ranks.min(axis=0)

    @property
    def worst_rank(self) -> Ints:
        """Each tool's worst rank over the runs."""
        return self.ranks.max(axis=0)

    @property
    def changes_winner(self) -> Names:
        """The labels of the runs in which a tool loses its first place."""
        lost = (self.ranks[:, self.base_ranks == 1] > 1).any(axis=1)
        return tuple(self.labels[i] for i in np.flatnonzero(lost))

    def title(self) -> str:
        return (
            "Ranks over the grid of choices"
            if self.varied == "choice"
            else f"Ranks with one {self.varied} left out"
        )

    def holding_text(self) -> str:
        """The end of a sentence that says in how many of the runs first place holds."""
        changed, runs = self.changes_winner, len(self.labels)
        share = f"in {runs - len(changed)} of"
        if self.varied == "choice":
            return (
                f"{share} {plural(runs, 'combination')} of {varied_text(self.choices) or 'choices'}"
            )
        text = f"{share} {plural(runs, 'run')} with one {self.varied} left out"
        return f"{text} (not without {listed(changed, 4, 'or')})" if changed else text

    def findings(self) -> list[str]:
        return [f"First place holds {self.holding_text()}."]

    def main_table(self) -> Table:
        columns = {
            "tool": self.tool_names,
            "rank": self.base_ranks,
            "best_rank": self.best_rank,
            "worst_rank": self.worst_rank,
            "share_first": (self.ranks == 1).mean(axis=0),
        }
        return Table(self.title(), columns).take(self.base.order)

    def _exported(self) -> dict[str, Any]:
        return {**super()._exported(), "best_rank": self.best_rank, "worst_rank": self.worst_rank}


def _vary(base: _run.Result, varied: str, runs: Mapping[str, Callable[[], Ints]]) -> Variations:
    ranks, skipped = attempts(runs, f"Varying the {varied}s")
    if not ranks:
        raise BeamError(f"No run could be made. {next(iter(skipped.values()))}")
    notes = []
    if skipped:
        text = (
            f"{len(skipped)} of {len(runs)} runs could not be made: "
            f"without the {varied} {listed(skipped, 3, 'or')}. "
            f"The first reason: {next(iter(skipped.values()))}"
        )
        notes.append(Note("runs_skipped", text, varied=varied, labels=list(skipped)))
    return Variations(
        varied,
        tuple(ranks),
        np.array(list(ranks.values())),
        base.ranks,
        skipped,
        base.tool_names,
        tuple(notes),
        choices=(),
        base=base,
    )


def _announced(variations: Variations, notes: tuple[str, ...]) -> Variations:
    """Add the warnings of the base ranking, and issue them all."""
    base = replace(variations.base, warnings=notes)
    return announce(replace(variations, warnings=notes + variations.warnings, base=base))


def vary_metrics(pipeline: Pipeline) -> Variations:
    """Leave out each metric or, if there are groups of metrics, each group."""
    recipe = pipeline.recipe
    weights, noun = recipe.given_weights, recipe.part_noun
    parts = range(len(recipe.part_names)) if weights is None else np.flatnonzero(weights).tolist()
    if len(parts) < 2:
        raise BeamError(f"Leaving a {noun} out needs at least 2 {noun}s that have a weight.")

    def without(part: int) -> Ints:
        kept = np.flatnonzero(recipe.part_of_metric != part)
        return pipeline.under(recipe.take(kept), kept).ranks

    return _vary(pipeline.result, noun, {recipe.part_names[x]: partial(without, x) for x in parts})


def vary_datasets(pipeline: Pipeline) -> Variations:
    if len(pipeline.datasets) < 2:
        raise BeamError("Leaving a dataset out needs at least 2 datasets.")
    runs = {name: partial(pipeline.ranks_without, b) for b, name in enumerate(pipeline.datasets)}
    return _vary(pipeline.result, "dataset", runs)


def over_grid(base: _run.Result, grid: Combinations) -> Variations:
    """A tool that some combination cannot score is last in it."""
    ranks = np.nan_to_num(grid.positions, nan=len(base.ranks)).astype(np.int64)
    labels, tools = tuple(map(grid.label, grid.picks)), base.tool_names
    return Variations(
        "choice", labels, ranks, base.ranks, grid.skipped, tools, (), choices=grid.varied, base=base
    )


def _recipe_grid(recipe: Recipe, matrix: Floats) -> Combinations:
    def order(method: str, weights: str, normalization: str, missing: str) -> Order:
        scaled = (replace(x, normalization=normalization) for x in recipe.criteria)
        variant = replace(
            recipe,
            method=method,
            weighting=weights,
            criteria=recipe.criteria if normalization == "as run" else tuple(scaled),
            missing=missing,
            given_weights=recipe.given_weights if weights == recipe.weighting else None,
        )
        if method != recipe.method:
            variant = replace(variant, options=AGGREGATIONS[method].read_options(recipe.part_names))
        result = _run.evaluate(variant, matrix)
        return Order(result.composite, result.ranks.astype(float))

    scalings, own = ["min_max", "rank", "zscore"], {x.normalization for x in recipe.criteria}
    values = {
        "method": list(AGGREGATIONS),
        "weights": list(dict.fromkeys([recipe.weighting, "equal", *OBJECTIVE])),
        "normalization": scalings
        if len(own) == 1 and own < set(scalings)
        else ["as run", *scalings],
        "missing": ["available", "worst", "impute"] if np.isnan(matrix).any() else [recipe.missing],
    }
    choices = {name: tuple(Alternative(x, {name: x}) for x in xs) for name, xs in values.items()}
    return explore(recipe.tools, choices, order, prune=False)


class _Options(TypedDict, total=False):
    missing: str
    normalization: PerLabel[str] | None
    bounds: PerLabel[Ends] | None
    baselines: PerLabel[float] | None
    targets: PerLabel[float] | None
    comparisons: Numbers | None
    method_options: MethodOptions | None


class _LabelledOptions(_Options, total=False):
    metric_ids: Labels | None
    tool_names: Labels | None


def leave_one_metric_out(
    scores: Numbers,
    polarity: PerLabel[str],
    weights: str | Weights = "equal",
    method: str = "saw",
    **options: Unpack[_LabelledOptions],
) -> Variations:
    """Rank the tools again without each metric in turn.

    Weights that come from the data are computed again in each run. Other weights are rescaled,
    and a metric of weight 0 gets no run.

    Parameters
    ----------
    scores : array_like of shape (n_tools, n_metrics)
        The scores, with NaN for a gap.
    polarity : str, sequence or mapping
        The direction of each metric. See `normalize`.
    weights : str, array_like or mapping, default "equal"
        See `run`.
    method : str, default "saw"
        See `run`.
    **options
        The other keyword arguments of `run`.

    Returns
    -------
    Variations
        The ranks in each run.

    Examples
    --------
    >>> scores = [[1, 0.9, 0], [0, 0, 1]]
    >>> leave_one_metric_out(scores, "higher_is_better").ranks.tolist()
    [[1, 1], [1, 1], [1, 2]]
    """
    with collecting():
        base = run(scores, polarity, weights, method, **options)
    return _announced(vary_metrics(Summarised(base.recipe, base.matrix)), base.warnings)


def leave_one_dataset_out(
    tensor: Numbers,
    polarity: PerLabel[str],
    rules: PerLabel[str] = "arithmetic_mean",
    weights: str | Weights = "equal",
    method: str = "saw",
    *,
    dataset_ids: Labels | None = None,
    metric_ids: Labels | None = None,
    tool_names: Labels | None = None,
    **options: Unpack[_Options],
) -> Variations:
    """Summarise the scores and rank the tools again without each dataset in turn.

    Parameters
    ----------
    tensor : array_like of shape (n_tools, n_datasets, n_metrics)
        The scores, with NaN for a gap.
    polarity : str, sequence or mapping
        The direction of each metric. See `normalize`.
    rules : str, sequence or mapping, default "arithmetic_mean"
        See `reduce_tensor`.
    weights : str, array_like or mapping, default "equal"
        See `run`.
    method : str, default "saw"
        See `run`.
    dataset_ids, metric_ids, tool_names : sequence of str, optional
        The labels of the axes.
    **options
        The other keyword arguments of `run`.

    Returns
    -------
    Variations
        The ranks in each run.

    Examples
    --------
    >>> tensor = [[[0.9], [0.5]], [[0.6], [0.6]]]
    >>> leave_one_dataset_out(tensor, "higher_is_better").changes_winner
    ('dataset_1',)
    """
    values, tools, datasets, metrics = read_tensor(tensor, tool_names, dataset_ids, metric_ids)
    with collecting() as notes:
        recipe = plan_for(tools, metrics, polarity, weights, method, **options)
    reduction, recipe = make_reduction(values, datasets, recipe, read_rules(rules, metrics))
    pipeline = Summarised(recipe, reduction.matrix(), reduction)
    return _announced(vary_datasets(pipeline), (*notes, *pipeline.result.warnings))


def choice_grid(
    scores: Numbers,
    polarity: PerLabel[str],
    weights: str | Weights = "equal",
    method: str = "saw",
    **options: Unpack[_LabelledOptions],
) -> Variations:
    """Rank the tools under every combination of aggregation, weighting, scaling and policy.

    The arguments give the base ranking. The scalings are its own and the three that suit any
    metric: min-max, rank and z-score. The missing policy is varied only if there are gaps. A matrix
    knows no failures and no datasets, so use `beam.robustness` to vary their treatment too.

    Parameters
    ----------
    scores : array_like of shape (n_tools, n_metrics)
        The scores, with NaN for a gap.
    polarity : str, sequence or mapping
        The direction of each metric. See `normalize`.
    weights : str, array_like or mapping, default "equal"
        See `run`.
    method : str, default "saw"
        See `run`.
    **options
        The other keyword arguments of `run`.

    Returns
    -------
    Variations
        The ranks under each combination.

    Examples
    --------
    >>> grid = choice_grid([[1, 1], [0, 0.5], [0.5, 0]], "higher_is_better")
    >>> len(grid.labels), grid.changes_winner
    (75, ())
    """
    with collecting():
        base = run(scores, polarity, weights, method, **options)
    return _announced(over_grid(base, _recipe_grid(base.recipe, base.matrix)), base.warnings)
