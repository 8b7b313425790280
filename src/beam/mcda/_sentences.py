"""Methods sentences for multi-criteria rankings and the dataset analyses."""

from collections.abc import Iterable

import numpy as np

from beam._core.errors import find_note
from beam._core.result import describe
from beam._core.text import cite, listed, plural
from beam._core.types import Floats, Names
from beam.mcda._critical_difference import CriticalDifferenceReport
from beam.mcda._datasets import DatasetDiscriminationReport, DifficultyConcordanceReport, Pooled
from beam.mcda._normalize import Criterion
from beam.mcda._recipe import OBJECTIVE, Recipe
from beam.mcda._run import Result
from beam.mcda._smaa import SmaaResult
from beam.mcda._variations import Variations
from beam.stats import _sentences as stats_text

ALL = 1000  # a methods paragraph cuts no list of choices short
_AGGREGATIONS = {
    "saw": "simple additive weighting" + cite("fishburn1967"),
    "topsis": "TOPSIS" + cite("hwang1981"),
    "vikor": "VIKOR" + cite("opricovic2004"),
    "promethee_ii": "PROMETHEE II" + cite("brans1985"),
    "comet": "COMET" + cite("salabun2015"),
}
_WEIGHTINGS = {
    "equal": "equal weights",
    "given": "weights that were set by the authors",
    "ahp": "weights from the analytic hierarchy process" + cite("saaty1980"),
    "entropy": "entropy weights" + cite("shannon1948"),
    "std": "weights proportional to the standard deviations",
    "critic": "CRITIC weights" + cite("diakoulaki1995"),
    "merec": "MEREC weights" + cite("keshavarz2021") + " of 1 plus the scaled scores",
}
_SCALINGS = {
    "min_max": "min-max scaling",
    "log_min_max": "min-max scaling of the logarithms",
    "rank": "their ranks",
    "zscore": "the logistic function of their z-scores",
    "baseline_relative": "their lead over a baseline",
    "target_relative": "min-max scaling of the distance from the target",
}
_POLICIES = {
    "available": "each tool was scored on the metrics that it had, with the weights rescaled over "
    "them{within}, so the composite scores rest on different metrics",
    "worst": "these were given the worst scaled score, 0",
    "impute": "these were imputed by the metric's mean scaled score, which pulls the tools "
    "concerned towards the mean",
}


def per_metric(phrases: Iterable[str], metrics: Names) -> str:
    """'x' if all metrics share it, else 'x (a and b) or y (c)'."""
    groups: dict[str, list[str]] = {}
    for phrase, metric in zip(phrases, metrics, strict=True):
        groups.setdefault(phrase, []).append(metric)
    if len(groups) == 1:
        return next(iter(groups))
    return listed(
        (f"{phrase} ({listed(names, ALL)})" for phrase, names in groups.items()), ALL, "or"
    )


def _scaling(criterion: Criterion) -> str:
    text = _SCALINGS[criterion.normalization]
    if criterion.normalization == "baseline_relative":
        text += f" of {criterion.baseline:g}"
    if criterion.bounds != (None, None) and criterion.normalization not in ("rank", "zscore"):
        ends = (
            f"the observed {end}" if b is None else f"{b:g}"
            for b, end in zip(criterion.bounds, ("minimum", "maximum"), strict=True)
        )
        text += f" between {listed(ends)}"
    return text


def _method(recipe: Recipe) -> str:
    options, detail = recipe.options, ""
    if recipe.method == "vikor":
        detail = f" (v = {options['v']:g})"
    elif recipe.method == "comet":
        detail = f" ({options['n_values']} characteristic values per metric, judged by TOPSIS)"
    elif recipe.method == "promethee_ii":
        kinds = (
            f"the {kind.replace('_', '-')} preference function"
            + "".join(
                f", {t} = {options[t][j]:g}"
                for t in "qps"
                if t in options and options[t][j] is not None
            )
            for j, kind in enumerate(options["preference"])
        )
        detail = f" ({per_metric(kinds, recipe.part_names)})"
    return _AGGREGATIONS[recipe.method] + detail


def _scaled(recipe: Recipe) -> str:
    return (
        "Scores were oriented and brought to the range 0 to 1 by "
        f"{per_metric(map(_scaling, recipe.criteria), recipe.metrics)}."
    )


def _matrix(recipe: Recipe) -> list[str]:
    return [
        f"{plural(len(recipe.tools), 'tool')} were ranked on "
        f"{plural(len(recipe.metrics), 'metric')}: {listed(recipe.metrics, ALL)}."
    ]


def _groups(result: Result) -> list[str]:
    if not (groups := result.recipe.groups):
        return []
    members = groups.members(result.metric_ids).items()
    named = (f"{name} ({listed(metrics, ALL)})" for name, metrics in members)
    mean = "mean"
    if (groups.weights != groups.weights[0]).any():
        shares = groups.shares(np.ones(len(result.metric_ids), bool))
        mean = f"weighted mean ({_weights_text(result.metric_ids, shares)})"
    return [
        f"The metrics formed the groups {listed(named, ALL)}, and a group's score was the {mean} "
        "of its scaled scores."
    ]


def _weights_text(names: Names, weights: Floats) -> str:
    return listed((f"{w:.3f} for {name}" for name, w in zip(names, weights, strict=True)), ALL)


def _gaps(result: Result) -> list[str]:
    if not (gaps := np.isnan(result.matrix)).any():
        return []
    within = " within each group" if result.groups and result.missing == "available" else ""
    return [
        f"For {int(gaps.sum()):,} of the {gaps.size:,} combinations of tool and metric there was "
        f"no score; {_POLICIES[result.missing].format(within=within)}."
    ]


def steps(result: Result, per_dataset: bool = False) -> list[str]:
    """How the scores were scaled, weighted and aggregated."""
    recipe, weights = result.recipe, _WEIGHTINGS[result.weighting]
    if result.weighting != "equal":
        varying = per_dataset and result.weighting in OBJECTIVE
        weights += ", on average " if varying else ", namely "
        weights += _weights_text(result.part_names, result.part_weights)
    return [
        _scaled(recipe),
        *([] if per_dataset else _gaps(result)),
        *_groups(result),
        f"The {recipe.part_noun}s were aggregated by {_method(recipe)} with {weights}.",
    ]


def smaa(result: SmaaResult) -> list[str]:
    return [
        f"A stochastic multicriteria acceptability analysis{cite('lahdelma2001')} used "
        f"{result.n_samples:,} weight vectors drawn uniformly from the simplex (seed "
        f"{result.seed})."
    ]


@describe.register
def _(result: SmaaResult) -> list[str]:
    recipe, gaps = result.recipe, []
    if find_note(result.warnings, "metric_gaps"):
        policy = _POLICIES[recipe.missing].format(within="")
        gaps = [f"For some combinations of tool and metric there was no score; {policy}."]
    return [
        *_matrix(recipe),
        _scaled(recipe),
        *gaps,
        f"The {recipe.part_noun}s were aggregated by {_method(recipe)}.",
        *smaa(result),
    ]


def variations(*results: Variations) -> list[str]:
    def clause(result: Variations) -> str:
        runs, what = len(result.labels), f"without one {result.varied}"
        if result.varied == "choice":
            what = "with different choices of aggregation, weighting, scaling and treatment of gaps"
        more = f" ({len(result.skipped):,} more could not be computed)" if result.skipped else ""
        return f"{plural(runs, 'time')} {what}{more}"

    return [f"The ranking was repeated {listed(map(clause, results))}."] if results else []


def pooling(pooled: Pooled) -> list[str]:
    dropped = [metric for j, metric in enumerate(pooled.metrics) if j not in pooled.used]
    return [
        "Each metric was oriented and min-max scaled over all its scores, and the available "
        "metrics were averaged into one pooled score for each tool and dataset"
        + (f", leaving out {listed(dropped)} as constant" if dropped else "")
        + "."
    ]


def _pooled_data(pooled: Pooled) -> list[str]:
    return [
        f"The data comprised {pooled.size_text().replace(' are gaps', ' had no score')}.",
        *pooling(pooled),
    ]


def discrimination(result: DatasetDiscriminationReport) -> list[str]:
    lines = [
        "A dataset's discrimination was measured by the standard deviation of the pooled scores "
        "across tools."
    ]
    if (defined := ~np.isnan(result.kendall_w)).any():
        used = result.n_methods_used[defined]
        counts = listed(dict.fromkeys([used.min(), used.max()]), word="to")
        lines.append(
            "The metrics' agreement on the order of the tools was measured by Kendall's "
            f"W{cite('kendall1939')}, corrected for ties, on the {counts} tools that had every "
            "metric of a dataset."
        )
    return lines


def concordance(result: DifficultyConcordanceReport) -> list[str]:
    sizes = (f"{name}, {result.families.count(name)}" for name in result.family_names)
    return [
        f"Pooled scores were averaged within {len(result.family_names)} families of tools "
        f"({'; '.join(sizes)}), and the families' profiles were compared by Spearman's "
        f"correlation{cite('spearman1904')} over the datasets that they shared, of which at least "
        f"{max(result.min_pairwise, 2)} were required."
    ]


@describe.register
def _(result: Result) -> list[str]:
    return _matrix(result.recipe) + steps(result)


@describe.register
def _(result: Variations) -> list[str]:
    return describe(result.base) + variations(result)


@describe.register
def _(result: CriticalDifferenceReport) -> list[str]:
    return describe(result.omnibus) + stats_text.pairwise(result.pairwise)


@describe.register
def _(result: DatasetDiscriminationReport) -> list[str]:
    return _pooled_data(result.pooled) + discrimination(result)


@describe.register
def _(result: DifficultyConcordanceReport) -> list[str]:
    assert result.pooled
    return _pooled_data(result.pooled) + concordance(result)
