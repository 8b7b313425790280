"""What the R checks are given: the data, the options and beam's values.

The R functions that are named here stand in the .R files of this folder. In them, `x` is the table
with higher being better.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import singledispatch
from typing import Any, NoReturn

import numpy as np

from beam import mcda, stats
from beam._core import checks
from beam._core.errors import BeamError
from beam._core.result import not_a_result
from beam._core.types import Floats, Names
from beam.data._failures import worst_end
from beam.data._outcomes import RunBlocks
from beam.data._stored import RunStore
from beam.data._table import MetricTable, Prepared, Treatment
from beam.mcda._datasets import Pooled
from beam.mcda._recipe import OBJECTIVE, Recipe
from beam.r._source import Check, Code, Items
from beam.stats._blocks import Blocks
from beam.stats._bradley_terry import fit_resamples
from beam.stats._pairs import EFFECTS, RANK_COLUMNS

_MOST_WALSH_AVERAGES = 100_000_000  # R lists and sorts them all
_MOST_PAIRS = 1_000_000  # The script lists several numbers for each, and R tests them one by one.


@singledispatch
def r_check(result: object) -> Check:
    """The check of a result. Each class of result registers its own."""
    raise not_a_result(result)


def taken(source: object, names: str) -> dict[str, Any]:
    """These attributes, by name."""
    return {name: getattr(source, name) for name in names.split()}


def unchecked(what: str) -> Check:
    return Check("check_nothing", {"what": what})


def checks_of(*parts: Check | None, data: Code | None = None) -> Check:
    return Check("check_each", {"parts": Items(parts)}, data)


def checksum(values: Floats) -> float:
    """It shows that R has read the data as they were written."""
    finite = values.ravel("F")[np.isfinite(values.ravel("F"))]
    return float(np.arcsinh(finite) @ (1 + np.arange(1, len(finite) + 1) / max(len(finite), 1)))


def labelled(values: Floats, *labels: Sequence[str]) -> Code:
    return Code("labelled", (values.ravel("F"), checksum(values), Items(labels)))


def merits(blocks: Blocks) -> Code:
    """The table `x`, for a result that does not have the runs behind it."""
    sign = 1 if blocks.higher_is_better else -1
    if not isinstance(blocks, RunBlocks):
        table = labelled(blocks.values, blocks.tools, blocks.datasets)
        return table if sign > 0 else Code("`-`", (table,))
    views = blocks.views
    columns = checks.numbered("view", views.share.shape[1])
    parts = (
        labelled(x, blocks.tools, columns) for x in (views.failed, views.share, sign * views.mean)
    )
    column = labelled((views.column + 1).astype(float), blocks.tools, blocks.datasets)
    scores = labelled(sign * blocks.values, blocks.tools, blocks.datasets)
    return Code("outcomes_of_views", (*parts, column, views.whole + 1, scores))


# The preparation of an analysis.


def _treatment(part: Treatment, turned: bool) -> dict[str, Any]:
    card, rule = part.card, part.rule
    return {
        "index": part.j + 1,
        "polarity": card and card.polarity,
        "target": card and card.target,
        "end": worst_end(part.treated, card) if card and not part.failures_first else None,
        "takes_distances": part.takes_distances,
        "turned": turned and not part.higher_is_better,
        "zero_is_scaled": part.zero_is_scaled,
        "fallback": None if rule.fallback is None else rule.fallback + 1,
        **taken(rule, "how is_time censors"),
    }


def _metric(metric: MetricTable) -> dict[str, Any]:
    cards = (metric.card, metric.unscaled_card) if metric.has_direction else (None, None)
    as_read = metric.scores.values[:, :, metric.parts[0].j]
    changed = metric.recorded.has_replicates or not np.array_equal(metric.values, as_read, True)
    return {
        "id": metric.id,
        "polarity": cards[0] and cards[0].polarity,
        "target": metric.card.target if metric.has_direction and metric.has_target else None,
        "unscaled_polarity": cards[1] and cards[1].polarity,
        "unscaled_target": cards[1] and cards[1].target,
        "censored": metric.is_censored,
        "parts": Items(_treatment(part, metric.has_mixed_directions) for part in metric.parts),
        "expected": metric.values if changed else None,
    }


def preparation(data: Prepared, store: RunStore) -> dict[str, Any]:
    """The options of R's `prepare`."""
    reference = store.reference(data.scores)
    return {
        "tools": reference["tool_names"],
        "datasets": reference["dataset_names"],
        "metric_ids": reference["metric_ids"],
        "tables": np.add(reference["tables"], 1),
        "merged": data.metric_of_dataset is not None,
        "scale": data.options.scale or "none",
        "references": [i + 1 for i in data.parts[0].references],
        "clip": data.options.clip,
        **taken(data, "missing_last failures_first"),
        "metrics": Items(map(_metric, data.metrics)),
    }


def kept(whole: Blocks, part: Blocks | None = None, own_limits: bool = False) -> dict[str, Any]:
    """The options of R's `kept_table`: the part of a table that a policy for gaps has left."""
    part = part or whole
    tools, datasets = np.isin(whole.tools, part.tools), np.isin(whole.datasets, part.datasets)
    return {
        "tools": True if tools.all() else np.flatnonzero(tools) + 1,
        "datasets": True if datasets.all() else np.flatnonzero(datasets) + 1,
        "gaps_last": not part.has_gaps and not whole.present[np.ix_(tools, datasets)].all(),
        "from_outcomes": isinstance(whole, RunBlocks),
        "own_limits": own_limits,
        "logs": False,
    }


def kept_for_ranks(metric: MetricTable, part: Blocks | None = None) -> dict[str, Any]:
    return kept(metric.ranked, part, metric.is_censored)


def on_table(table: Mapping[str, Any], *parts: Check | None) -> Check:
    """Checks on what was kept of the one metric of an analysis."""
    return Check("check_on_table", {"kept": table, "parts": Items(parts)})


# The results of beam.stats.


def has_one_fit(blocks: Blocks) -> bool:
    """Whether glm's answer is determined: it is arbitrary for a pair that no wins order."""
    return not (blocks.has_gaps and blocks.k > 1 and fit_resamples(blocks).open.any())


def mean_ranks_check(blocks: Blocks, ranks: Floats) -> Check:
    return Check("check_mean_ranks", {"ranks": ranks, "has_one_fit": has_one_fit(blocks)})


def bounds_values(bounds: stats.RankBounds) -> dict[str, Any]:
    return taken(bounds, "best worst") | {"always_ahead_of": bounds.always_better.sum(axis=1)}


def _r_alternative(test: Any) -> dict[str, str]:
    return {"alternative": test.alternative.replace("-", ".")}


@r_check.register
def _(test: stats.FriedmanResult) -> Check:
    own = Check(
        "check_friedman", taken(test, "method tie_correction kendall_w statistic df p_value")
    )
    return checks_of(own, mean_ranks_check(test.blocks, test.mean_ranks), data=merits(test.blocks))


@r_check.register
def _(test: stats.SkillingsMackResult) -> Check:
    values = taken(test, "method tie_correction adjusted_rank_sums statistic df p_value")
    return Check("check_skillings_mack", values, merits(test.blocks))


@r_check.register
def _(test: stats.SignFlipResult) -> Check:
    values = taken(test, "method n_datasets statistic p_value")
    return Check("check_sign_flip", values, merits(test.blocks))


@r_check.register
def _(test: stats.QuadeResult) -> Check:
    return Check("check_quade", taken(test, "statistic df p_value"), merits(test.blocks))


@r_check.register
def _(test: stats.PageResult) -> Check:
    values = taken(test, "method statistic p_value") | _r_alternative(test)
    scores = labelled(test.blocks.values, test.blocks.tools, test.blocks.datasets)
    order = [test.blocks.tools.index(tool) + 1 for tool in test.order]
    return Check("check_page", values | {"order": order}, scores)


@r_check.register
def _(fit: stats.BradleyTerryResult) -> Check:
    own = Check("check_strengths", taken(fit, "reference robust strengths standard_errors"))
    return checks_of(mean_ranks_check(fit.blocks, fit.mean_ranks), own, data=merits(fit.blocks))


@r_check.register
def _(test: stats.PairwiseResult) -> Check:
    at, blocks = test.pairs, test.blocks
    if len(at[0]) > _MOST_PAIRS:
        what = f"the tests of the pairs, since there are more than {_MOST_PAIRS:,}."
        return checks_of(unchecked(what), data=merits(blocks))
    effects = None
    if (
        test.shares is not None
        or test.design
        or len(at[0]) * blocks.n**2 / 2 <= _MOST_WALSH_AVERAGES
    ):
        columns = test.main_table().columns
        effects = {name: columns[name] for name in EFFECTS}
    values = {
        "p_values": Code(f"check_{test.test}"),
        **taken(
            test, "test control alternative alpha adjust most_exact ratios critical_difference"
        ),
        "pratt": test.zero_method == "pratt",
        "test_drops_zeros": test.test_drops_zeros,
        "flips": _flips(test),
        "averaged": test.design is not None,
        "higher_is_better": blocks.higher_is_better,
        "largest_score": abs(blocks.values[np.isfinite(blocks.values)]).max(initial=0),
        **{name: x[at] for name, x in taken(test, "n wins ties p_unadjusted p_value").items()},
        "effects": effects,
    }
    return Check("check_pairwise", values, merits(blocks))


@r_check.register
def _(bounds: stats.RankBounds) -> Check:
    own = Check("check_bounds", bounds_values(bounds))
    if isinstance(bounds.blocks, RunBlocks):
        own = unchecked("the bounds, which need the runs; the script of gaps checks them.")
    return replace(own, data=merits(bounds.blocks))


@r_check.register
def _(sets: stats.RankIntervals) -> Check:
    rest = unchecked(
        "the confidence sets, which the script of max_t checks, and the frequencies of the "
        "positions."
    )
    return checks_of(mean_ranks_check(sets.blocks, sets.mean_ranks), rest, data=merits(sets.blocks))


@r_check.register
def _(block: stats.CompleteBlock) -> Check:
    values = {"tools": block.tools + 1, "datasets": block.datasets + 1}
    return Check("check_complete_block", values, merits(block.blocks))


@r_check.register
def _(posterior: stats.PosteriorRanks) -> Check:
    blocks = posterior.blocks
    if not blocks.has_gaps:
        return replace(mean_ranks_check(blocks, posterior.mean_ranks), data=merits(blocks))
    own = Check("check_predicted_ranks", taken(posterior, "mean_ranks"))
    return checks_of(r_check(posterior.bounds), own, data=merits(blocks))


def _flips(test: stats.PairwiseResult) -> dict[str, Any] | None:
    if (flips := test.flips) is None:
        return None
    n = test.blocks.n
    return {
        **taken(flips, "mean_ranks shares critical_value n_resamples is_mcnemar"),
        **taken(test, "position_from position_to"),
        **dict(zip(RANK_COLUMNS, test.rank_columns(*test.pairs), strict=True)),
        "statistic": test.statistic[test.pairs],
        "has_one_fit": flips.shares is not None or has_one_fit(test.blocks),
        "weights": np.ones(n) if flips.weights is None else flips.weights,
        "units": 1 + (np.arange(n) if flips.units is None else flips.units),
    }


def _variables(variables: Floats, names: Sequence[str] = ("x", "y")) -> Code:
    return labelled(variables, names, [str(i + 1) for i in range(variables.shape[1])])


@r_check.register
def _(test: stats.SpearmanResult) -> Check:
    values = taken(test, "method n rho statistic p_value interval level lower upper")
    return Check("check_spearman", values | _r_alternative(test), _variables(test.variables))


@r_check.register
def _(test: stats.KendallResult) -> Check:
    values = taken(test, "method n tau symbol statistic p_value") | _r_alternative(test)
    return Check("check_kendall", values, _variables(test.variables))


@r_check.register
def _(result: stats.SpearmanMatrixResult | stats.KendallMatrixResult) -> Check:
    at = np.tril_indices(len(result.names), -1)
    values = {
        "method": "spearman" if isinstance(result, stats.SpearmanMatrixResult) else "kendall",
        **taken(result, "min_pairwise coefficient"),
        "n": result.n[at],
        "estimates": getattr(result, result.coefficient)[at],
        "p_value": result.p_value[at],
    }
    return Check("check_correlation_matrix", values, _variables(result.variables, result.names))


# The results of beam.mcda.


def _recipe(recipe: Recipe) -> dict[str, Any]:
    criteria = {
        "polarity": [c.polarity for c in recipe.criteria],
        "strategy": [c.normalization for c in recipe.criteria],
        "lower": [c.bounds[0] for c in recipe.criteria],
        "upper": [c.bounds[1] for c in recipe.criteria],
        "baseline": [c.baseline for c in recipe.criteria],
        "target": [c.target for c in recipe.criteria],
    }
    given = recipe.given_weights
    return {
        **taken(recipe, "method missing comparisons"),
        "criteria": criteria,
        "grouped": recipe.groups is not None,
        "part": recipe.part_of_metric + 1,
        "within": recipe.groups.weights if recipe.groups else np.ones(len(recipe.metrics)),
        "objective": recipe.weighting if recipe.weighting in OBJECTIVE else None,
        "weights": np.ones(len(recipe.part_names)) if given is None else given,
        "options": {k: v for k, v in recipe.options.items() if not isinstance(v, list)},
        "options_by_part": {k: v for k, v in recipe.options.items() if isinstance(v, list)},
        "failed": list(recipe.failed.values()) if recipe.failed else 0,
    }


def ranking_values(result: mcda.Result) -> dict[str, Any]:
    names = "part_names normalized weights composite ranks consistency_ratio compromise_set"
    groups = result.parts if result.groups else None
    return {"recipe": _recipe(result.recipe), **taken(result, names), "group_scores": groups}


def left_out_values(runs: mcda.Variations | None, names: Names) -> dict[str, Any] | None:
    """`names` are those of all the items, of which each run left out one."""
    if runs is None:
        return None
    items = [names.index(label) + 1 for label in runs.labels]
    return taken(runs, "varied tool_names best_rank worst_rank") | {"items": items}


def discrimination_values(report: mcda.DatasetDiscriminationReport) -> dict[str, Any]:
    values = taken(report, "min_methods spread kendall_w p_value")
    return values | taken(report.pooled, "higher_is_better")


def concordance_values(report: mcda.DifficultyConcordanceReport) -> dict[str, Any]:
    values = taken(report, "families min_pairwise family_score coverage concordance")
    return values | taken(report.pooled, "higher_is_better")


def _matrix(result: mcda.Result) -> Code:
    return labelled(result.matrix, result.tool_names, result.metric_ids)


def _tensor(pooled: Pooled) -> Code:
    return labelled(pooled.tensor, pooled.tools, pooled.datasets, pooled.metrics)


@r_check.register
def _(result: mcda.Result) -> Check:
    return Check("check_ranking", ranking_values(result), _matrix(result))


@r_check.register
def _(runs: mcda.Variations) -> Check:
    left_out = left_out_values(runs, runs.base.part_names) if runs.varied == "metric" else None
    values = {"base": ranking_values(runs.base), "varied": runs.varied, "left_out": left_out}
    return Check("check_variations", values, _matrix(runs.base))


@r_check.register
def _(report: mcda.DatasetDiscriminationReport) -> Check:
    return Check("check_discrimination", discrimination_values(report), _tensor(report.pooled))


@r_check.register
def _(report: mcda.DifficultyConcordanceReport) -> Check:
    assert report.pooled
    return Check("check_concordance", concordance_values(report), _tensor(report.pooled))


@r_check.register
def _(report: mcda.CriticalDifferenceReport) -> Check:
    omnibus = r_check(report.omnibus)
    return checks_of(omnibus, r_check(report.pairwise), data=omnibus.data)


@r_check.register
def _(result: mcda.SmaaResult) -> NoReturn:
    raise BeamError(
        "SMAA rests on beam's random draws, so R cannot recompute it. Check the ranking itself."
    )
