"""The feature of the datasets, and what it does to the order of the tools."""

import math
import numbers
from collections.abc import Mapping
from typing import Any

import numpy as np

from beam._core import checks, foreign
from beam._core.arrays import mean_present
from beam._core.errors import BeamError, option, warn
from beam._core.notes import Note
from beam._core.text import listed, number, plural
from beam._core.types import Floats, Ints, Names
from beam.analysis._common.annotations import annotation_name
from beam.analysis._heterogeneity.effect import FeatureEffect, Split
from beam.analysis._heterogeneity.options import Options
from beam.data._scores import Scores, entry_text
from beam.stats._blocks import Blocks
from beam.stats._bradley_terry import fit_blocks
from beam.stats._feature_test import FeatureTest, feature_test, smallest_side
from beam.stats._head_to_head import rank_shifts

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
    if foreign.is_pandas(given, "Series"):
        by_label = not set(names).isdisjoint(map(str, given.index))
        given = given.to_dict() if by_label else given.to_list()
    if isinstance(given, str):
        column = annotation_name(scores, given, "feature")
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
        warn([Note("mixed_feature", text, methods=text)])
    groups, codes = np.unique(list(map(entry_text, entries)), return_inverse=True)
    return codes.astype(float), tuple(groups.tolist())


def _leaders(blocks: Blocks, datasets: Ints) -> Names:
    """The best tools by adjusted rank, among those that ran there and if all of them are linked."""
    part = blocks.take(np.flatnonzero(blocks.present[:, datasets].any(axis=1)), datasets)
    if len(part.components) > 1:
        return ()
    ranks = fit_blocks(part)[0].ranks[0] if part.has_gaps else part.mean_ranks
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
        warn([Note("no_split", text, methods=text)])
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


def analyse_feature(
    whole: Blocks, name: str, given: Values, options: Options
) -> FeatureEffect | None:
    blocks = _usable(name, whole, given)
    values, groups = _coded(name, [given[dataset] for dataset in blocks.datasets])
    if len(set(values)) < 2 or len(groups) == blocks.n:
        why = "does not vary" if len(set(values)) < 2 else "has a different category for each"
        over = "over the" if len(set(values)) < 2 else "of the"
        text = f"No test of {name} was possible, because it {why} {over} datasets."
        warn([Note("feature_untestable", text, methods=text)])
        return None
    numeric = not groups
    warn(_power_notes(name, values, numeric, options))
    test = feature_test(blocks, values, numeric, options.n_resamples, options.seed)
    split = _split(test, values)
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
    )
