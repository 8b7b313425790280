"""`heterogeneity`: where the variance lies, and how the order of the tools varies."""

import math
import numbers
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Annotated, Any

import msgspec
import numpy as np

from beam._core import checks, limits
from beam._core.arrays import mean_present
from beam._core.errors import BeamError, Fact, Note, option, warn
from beam._core.options import About
from beam._core.text import listed, number, plural
from beam._core.types import Floats, Frame, Ints, Labels, Names
from beam.analysis._cautions import lead_of
from beam.analysis._heterogeneity.result import Conflicts, FeatureEffect, Heterogeneity, Split
from beam.analysis._options import (
    AlphaOption,
    CardsLike,
    DatasetWeights,
    OneMetric,
    OnFailure,
    ScoresLike,
    Seed,
    SeedOption,
    documented,
)
from beam.analysis._runner import analyse
from beam.data._options import annotation_name
from beam.data._scores import Scores, entry_text
from beam.data._table import MetricTable, Prepared
from beam.stats._blocks import Blocks, read_blocks
from beam.stats._bradley_terry import fit_blocks
from beam.stats._conflicts import Loops, Reversals, loops, reversals
from beam.stats._heterogeneity import (
    FeatureTest,
    feature_test,
    find_cycles,
    groups_seen,
    rank_shifts,
    smallest_side,
    typicality,
)
from beam.stats._reml import Components, group_variances, variance_components
from beam.stats._runs import Runs
from beam.stats._ties import competition_ranks


class Options(OneMetric, frozen=True, kw_only=True):
    feature: Annotated[
        str | list[str | float | None] | dict[str, str | float | None] | None,
        About(
            "A column of the dataset annotations, on which the order of the tools may depend. A "
            "mapping from dataset to value, or a sequence with one value per dataset, will also "
            "do. Text gives categories, and numbers give a numeric feature.",
            parse=lambda values: values[-1],
            metavar="COLUMN",
        ),
    ] = None
    alpha: AlphaOption = 0.05
    n_resamples: Annotated[
        int, About("The number of permutations of the feature.", check=checks.resamples)
    ] = 9999
    seed: SeedOption = 0


Values = dict[str, str | float]


def _plain(value: Any) -> str | float | None:
    if isinstance(value, numbers.Real) and not isinstance(value, bool):
        return None if math.isnan(value) else float(value)
    if value is None or type(value).__name__ in ("NAType", "NaTType"):
        return None
    return str(value).strip() or None


def read_feature(scores: Scores, given: Any) -> tuple[str | None, Values]:
    """The feature's column, if it is one, and its value for each dataset that has a value."""
    column, names = None, scores.dataset_names
    if isinstance(given := checks.unpacked(given, names), str):
        column = annotation_name(scores, "dataset", given, "feature")
        given = scores._dataset_info[column]
    if isinstance(given, Mapping):
        by_name = {str(key): value for key, value in given.items()}
        entries = [by_name.get(name) for name in names]
    else:
        entries = checks.per_label(checks.items(given, "feature"), names, "feature", "dataset")
    pairs = zip(names, map(_plain, entries), strict=True)
    values = {name: value for name, value in pairs if value is not None}
    if not values:
        raise BeamError(
            f"{option('feature')} has a value for none of the datasets {listed(names, 5)}."
        )
    return column, values


def _coded(name: str, entries: list[str | float]) -> tuple[Floats, Names]:
    """The numbers of a numeric feature, or else the codes and the names of the categories."""
    words = [entry for entry in entries if isinstance(entry, str)]
    if not words:
        return np.array(entries, float), ()
    if len(words) < len(entries):
        text = (
            f"{name} holds both numbers and text ({listed(dict.fromkeys(words), 3)}), so each "
            "value was taken as a category."
        )
        warn([Fact("mixed_feature", text, methods=text)])
    groups, codes = np.unique(list(map(entry_text, entries)), return_inverse=True)
    return codes.astype(float), tuple(groups.tolist())


def _leaders(blocks: Blocks, datasets: Ints) -> Names:
    """The best tools by adjusted rank among those that ran there, unless the gaps leave doubt."""
    part = blocks.take(np.flatnonzero(blocks.present[:, datasets].any(axis=1)), datasets)
    if len(part.components) > 1:
        return ()
    ranks = fit_blocks(part)[0].ranks[0] if part.has_gaps else part.mean_ranks
    if lead_of(part.tools, competition_ranks(-ranks), [part], "dataset").doubt:
        return ()
    return tuple(part.tools[i] for i in part.best_first(ranks) if ranks[i] == ranks.min())


def _split(test: FeatureTest, values: Floats) -> Split | None:
    if test.cut is None:
        return None
    above = float(values[values > test.cut].min())
    return Split(test.cut, above, test.split_statistic, test.split_p_value)


def _sides(name: str, split: Split | None, values: Floats) -> tuple[Floats, Names]:
    """The two groups of a numeric feature."""
    if split is None:
        text = (
            f"No split of {name} leaves {smallest_side(len(values))} datasets on each side, so "
            "only its trend was tested."
        )
        warn([Fact("no_split", text, methods=text)])
        return values, ()
    digits = next(x for x in range(6, 18) if number(split.below, x) != number(split.above, x))
    names = f"<= {number(split.below, digits)}", f">= {number(split.above, digits)}"
    return (values > split.below).astype(float), names


def _usable(name: str, blocks: Blocks, values: Values) -> Blocks:
    """The datasets that have a value and compare at least two tools."""
    if lacking := [dataset for dataset in blocks.datasets if dataset not in values]:
        text = (
            f"The test of {name} left out {plural(len(lacking), 'dataset')} without a value "
            f"({listed(lacking, 5)})."
        )
        warn([Note("feature_missing", text, methods=text, datasets=lacking)])
    kept = [
        d for d, dataset in enumerate(blocks.datasets) if dataset in values and blocks.sizes[d] > 1
    ]
    return blocks.take(np.arange(blocks.k), np.array(kept, int))


def _power_notes(name: str, values: Floats, numeric: bool, options: Options) -> list[Note]:
    """Warn if the datasets or the permutations are too few for any p-value to reach alpha."""
    sizes = np.unique(values, return_counts=True)[1]
    log_orders = math.lgamma(len(values) + 1) - sum(math.lgamma(size + 1) for size in sizes)
    # Swapping two categories of one size, or reversing a symmetric trend, changes no statistic.
    if numeric:
        log_orders -= math.log(2) if (sizes == sizes[::-1]).all() else 0
    else:
        log_orders -= sum(math.lgamma(count + 1) for count in np.bincount(sizes))
    least = max(math.exp(-log_orders), 1 / (options.n_resamples + 1))
    if least <= options.alpha * (1 + 1e-9):
        return []
    text = (
        f"With {plural(len(values), 'dataset')} and {plural(options.n_resamples, 'permutation')}, "
        f"the test of {name} cannot reach {options.alpha:g}: its smallest p-value is about "
        f"{number(least, 2)}."
    )
    return [Note("feature_cannot_reject", text, methods=text, smallest_p=least)]


def _conflicts(blocks: Blocks, codes: Ints, groups: Names) -> Conflicts:
    import pandas as pd

    blocks, _, datasets = blocks.canonical()
    opposed = reversals(blocks, codes := codes[datasets])
    indirect, tools = loops(blocks, groups_seen(blocks, codes)), np.array(blocks.tools, object)

    def frame(found: Reversals | Loops, names: str, *columns: Any) -> pd.DataFrame:
        values = [*tools[found.found[:, :2].T], *columns, found.p_values]
        return pd.DataFrame(
            dict(zip(f"tool_a tool_b {names} p_value".split(), values, strict=True))
        )

    (a, b), counts = np.array(groups, object)[opposed.found[:, 2:4].T], opposed.found[:, 4:].T
    records = frame(
        opposed, "group_a wins_a losses_a group_b wins_b losses_b", a, *counts[:2], b, *counts[2:]
    )
    return Conflicts(
        opposed.n_pairs,
        records,
        indirect.n_pairs,
        frame(indirect, "direct indirect", *indirect.leads.T),
    )


def _untestable(name: str, why: str) -> None:
    text = f"No test of {name} was possible, because {why}."
    warn([Note("feature_untestable", text, methods=text)])


def analyse_feature(
    whole: Blocks, name: str, given: Values, table: Floats | None, options: Options
) -> FeatureEffect | None:
    """`table` holds the numbers whose variance is decomposed, if it can be."""
    blocks = _usable(name, whole, given)
    values, groups = _coded(name, [given[dataset] for dataset in blocks.datasets])
    if len(set(values)) < 2 or len(groups) == blocks.n:
        why = (
            "does not vary over" if len(set(values)) < 2 else "has a different category for each of"
        )
        _untestable(name, f"it {why} the datasets")
        return None
    numeric = not groups
    warn(_power_notes(name, values, numeric, options))
    test = feature_test(blocks, values, numeric, options.n_resamples, options.seed)
    if test is None:
        _untestable(name, "no two tools were compared in more than one of its categories")
        return None
    split, categories, variance = (
        _split(test, values),
        np.unique(values, return_inverse=True)[1],
        {},
    )
    if not numeric and table is not None:
        found = group_variances(table[:, np.isin(whole.datasets, blocks.datasets)], categories)
        names = () if np.isnan(found).any() else ("tool", "tool_by_group", "residual")
        variance = dict(zip(names, found.tolist(), strict=False))
    codes, groups = _sides(name, split, values) if numeric else (values, groups)
    members, shifts = [np.flatnonzero(codes == g) for g in range(len(groups))], rank_shifts(blocks)
    return FeatureEffect(
        name=name,
        values={dataset: given[dataset] for dataset in blocks.datasets},
        statistic=test.statistic,
        p_value=test.p_value,
        tool_statistics=test.tool_statistics,
        tool_p_values=test.tool_p_values,
        trend=test.trend,
        split=split,
        groups=groups,
        group_sizes=tuple(map(len, members)),
        shifts=np.round([mean_present(shifts[:, each], 1) for each in members], 12) + 0.0,
        leaders=tuple(_leaders(blocks, each) for each in members),
        same_tools=numeric or bool(groups_seen(blocks, categories).all()),
        variance=variance,
        conflicts=None if numeric else _conflicts(blocks, categories, groups),
    )


_MOST_TOOLS = 1000
_LARGEST_SCORE = 1e150
_FEWEST_CELLS_FOR_OUTLIERS = 20


def _variances(data: Prepared) -> tuple[Components, int, bool]:
    """The components, the number of runs behind them, and whether they are of logarithms."""
    metric, runs = data.metric, data.metric.runs.scored()
    if on_logs := metric.units_decide and metric.is_positive:
        runs = replace(runs, value=np.log(runs.value))
    found, reason = (
        Components(*[math.nan] * 4),
        "" if metric.scale == "rank" else _obstacle(metric, runs, on_logs),
    )
    if not reason:
        found = variance_components(runs.tool, runs.dataset, runs.value)
    if math.isnan(found.tool):
        text = (
            "No variance components are given, because "
            f"{reason or 'the tools share too few datasets'}."
        )
        advice = f" {option('scale', 'rank')} gives those of the ranks." if reason else ""
        warn([Note("variances_undefined", text + advice, methods=text)])
        return found, len(runs.value), False
    if on_logs:
        text = "The variance is that of the logarithms, as the datasets have units of their own."
        warn([Fact("variance_of_logarithms", text, methods=text)])
    if math.isnan(found.interaction):
        text = (
            "Without replicates, the interaction of tools and datasets cannot be told apart from "
            "the noise between runs, so only their sum is given."
        )
        warn([Fact("no_replicates", text, methods=text)])
    return found, len(runs.value), on_logs


def _outliers_decide(runs: Runs) -> bool:
    """Whether a hundredth of the cells hold most of the squared distances from the median."""
    distances = abs(runs.value - np.median(runs.value))
    squares = np.bincount(runs.cell, (distances / (distances.max() or 1)) ** 2)
    n_cells = len(np.unique(runs.cell))
    top = np.sort(squares)[::-1][: -(-n_cells // 100)]
    return n_cells >= _FEWEST_CELLS_FOR_OUTLIERS and top.sum() > squares.sum() / 2


def _obstacle(metric: MetricTable, runs: Runs, on_logs: bool) -> str:
    """Why the variance of these runs should not be decomposed, if there is a reason."""
    if metric.unbounded.any():
        return "the failed runs have no number"
    if (abs(runs.value) > _LARGEST_SCORE).any():
        return "some scores are infinite, or too large to square"
    if metric.units_decide and not on_logs:
        return "the datasets have units of their own"
    return "a hundredth of the cells would decide them" if _outliers_decide(runs) else ""


def compute(data: Prepared, options: Options) -> Heterogeneity:
    data.refuse_weights("heterogeneity")
    blocks = read_blocks(data.metric.ranked)
    limits.within(blocks.k, _MOST_TOOLS, "tools for heterogeneity")
    if blocks.n < 2:
        raise BeamError(f"heterogeneity needs at least 2 datasets, but got {blocks.size_text()}.")
    effect, p_value = None, None
    variances, n_runs, on_logs = _variances(data)
    if options.feature is not None:
        column, values = read_feature(data.scores, options.feature)
        name = column or getattr(options.feature, "name", None) or "the feature"
        options = msgspec.structs.replace(options, feature=column or values)
        runs = data.metric.runs.scored()
        means = runs.mean_of(np.log(runs.value) if on_logs else runs.value)
        table = None if math.isnan(variances.tool) else means
        effect = analyse_feature(data.metric.tested, str(name), values, table, options)
        p_value = effect.p_value if effect else math.nan
    cycles = find_cycles(blocks, options.alpha)
    return Heterogeneity(
        variance=variances._asdict(),
        n_runs=n_runs,
        on_logs=on_logs,
        p_value=p_value,
        feature=effect,
        typicality=typicality(blocks),
        n_triples=cycles.n_triples,
        n_cycles=cycles.n_cyclic,
        n_significant_cycles=cycles.n_significant,
        cycles=tuple(tuple(blocks.tools[i] for i in cycle) for cycle in cycles.strongest),
        cycle_p_values=cycles.p_values,
        cycle_groups=tuple(
            sorted(tuple(sorted(blocks.tools[i] for i in group)) for group in cycles.groups)
        ),
        prepared=data,
        options=options,
    )


@documented(Options)
def heterogeneity(
    scores: ScoresLike,
    metric: str | Sequence[str] | None = None,
    *,
    feature: str | Mapping[str, str | float] | Sequence[str | float] | Frame | None = None,
    alpha: float = 0.05,
    n_resamples: int = 9999,
    seed: Seed = 0,
    higher_is_better: bool | None = None,
    drop_tools: Labels | None = None,
    drop_datasets: Labels | None = None,
    cards: CardsLike | None = None,
    on_failure: OnFailure = "last",
    fallback: str | None = None,
    scale: str | None = None,
    reference: str | Sequence[str] | None = None,
    clip: bool = False,
    dataset_weights: DatasetWeights | None = None,
    by: str | None = None,
) -> Heterogeneity:
    """Find where the variance of the scores lies, and which tool suits which kind of data.

    Parameters
    ----------
    {parameters}

    Returns
    -------
    Heterogeneity
        The variance components, the test of the feature, the datasets that order the tools unlike
        the others, and the cycles among the head-to-head results.

    Notes
    -----
    The score of a run is modelled as mean + tool + dataset + interaction + residual, with
    independent normal effects. Their variances are estimated by restricted maximum likelihood
    (Patterson and Thompson 1971), as by ``lme4::lmer``. Gaps and unequal numbers of replicates are
    allowed. Everything else uses only the ranks within datasets. The feature is tested by permuting
    it over the datasets. If its categories have different tools, as benchmarks do, each pair of
    tools is permuted only among the categories that have both.

    References
    ----------
    Patterson, H. D. and Thompson, R. (1971). Recovery of inter-block information when block sizes
    are unequal. Biometrika, 58, 545-554.

    Examples
    --------
    >>> scores = [[0.9] * 6 + [0.6] * 6, [0.7] * 12, [0.5] * 12]
    >>> result = heterogeneity(scores, "accuracy", feature=range(12))
    >>> result.movers, result.feature.split.threshold
    (('tool_1', 'tool_2'), 5.5)
    """
    return analyse("heterogeneity", **locals())
