"""Whatever a workflow is given, as Scores with a checked card for each metric."""

import os
import re
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import msgspec
import numpy as np

from beam._core import checks, foreign, limits
from beam._core.arrays import as_floats, refuse_cells
from beam._core.errors import BeamError, Fact, Note, option, warn
from beam._core.text import listed
from beam._core.types import Floats
from beam.analysis._options import Common
from beam.cards import Card, Registry
from beam.cards._card import label_for, name_key
from beam.cards._registry import by_metric, find_metric, metric_positions, refuse_tuned
from beam.data._labels import NO_DATASET, NO_METRIC
from beam.data._scores import Scores, resolve_wide_axis, with_polarity
from beam.io._notation import ASIDE, usual_role
from beam.io._options import ReadOptions
from beam.stats._runs import Runs

if TYPE_CHECKING:
    import pandas as pd


def _listed(value: Any, name: str) -> list[Any]:
    if value is None or isinstance(value, int | np.integer):
        return [] if value is None else [value]
    return checks.items(value, name)


def dropped_labels(options: Common) -> list[str]:
    """The tools and datasets that are left out, about which the reader need have no doubts."""
    return [
        str(x)
        for name in ("drop_tools", "drop_datasets")
        for x in _listed(getattr(options, name), name)
    ]


def _is_table(source: Any) -> bool:
    """Whether the source is for the reader: paths, an open file, a frame or records."""
    several = source if isinstance(source, list | tuple) and source else [source]
    readable = all(isinstance(each, str | os.PathLike | Mapping) for each in several)
    return readable or hasattr(source, "read") or foreign.as_frame(source) is not None


def long_table(
    values: Floats, dimnames: Sequence[Sequence[str] | None], dimensions: Sequence[str]
) -> "pd.DataFrame":
    """An R array with one row per cell, so that the reader goes by the names of its dimensions."""
    import pandas as pd

    axes = zip(dimnames, dimensions, values.shape, strict=True)
    labels = [given or checks.numbered(name, n) for given, name, n in axes]
    index = pd.MultiIndex.from_product(labels, names=list(dimensions))
    return pd.DataFrame({NO_METRIC: values.ravel()}, index).reset_index()


def _from_array(data: Any, wanted: list[Any], wide: str, tools_in: str | None) -> Scores:
    """Only an array from R has labels. Otherwise the metrics that are asked for name its own."""
    values = as_floats(data, "scores", None)
    if values.ndim not in (2, 3):
        raise BeamError(
            "scores must be loaded scores, a path, a data frame, or an array that is tool by "
            f"{wide} or tool by dataset by metric, but has shape {values.shape}."
        )
    if values.size and np.isnan(values).all():
        raise BeamError("The table holds no scores, only gaps.")
    names = foreign.r_dimnames(data) or [None] * values.ndim
    if tools_in == "columns":
        values, names[:2] = values.swapaxes(0, 1), names[1::-1]
    else:
        foreign.note_lost_names(data)
    # One name for several columns without names is that of their metric.
    columns = names[1] or checks.numbered("metric", values.shape[1])
    if len(wanted) == 1 < len(columns) and not names[1] and isinstance(wanted[0], str):
        wide = wide if wanted[0] in columns else "dataset"
    if values.ndim == 2 and wide == "metric":
        values, names = values[:, None], [names[0], [NO_DATASET], names[1]]
    elif values.ndim == 2:
        values, names = values[:, :, None], [*names, [str(wanted[0]) if wanted else NO_METRIC]]
    if names[2] is None and len(wanted) == values.shape[2] and isinstance(wanted[0], str):
        names[2] = wanted
    axes = zip(names, ("tool", "dataset", "metric"), values.shape, strict=True)
    tools, datasets, metrics = (tuple(given or checks.numbered(x, n)) for given, x, n in axes)
    return Scores(values, tools, datasets, metrics)


def _as_scores(source: Any, options: Common, wanted: list[Any], registry: Registry) -> Scores:
    tools_in = getattr(options, "tools_in", None)
    if isinstance(source, Scores):
        if tools_in not in (None, "rows", source._origin.options.get("tools_in")):
            raise BeamError(
                f"These scores are read already, so {option('tools_in', tools_in)} comes too late. "
                "Give it where the table is read."
            )
        return source
    if foreign.is_pandas(source, "Series"):
        source = source.to_frame(NO_METRIC if source.name is None else source.name)
    dimensions = foreign.r_dimension_names(source)
    if len(dimensions) > 2 and any(map(usual_role, dimensions)):
        values = as_floats(source, "scores", None)
        source = long_table(values, foreign.r_dimnames(source), dimensions)
    if not _is_table(source):
        return _from_array(source, wanted, options.wide, tools_in)
    from beam.io._runs.scores import read_table

    named = wanted if all(isinstance(name, str) for name in wanted) else None
    reading = ReadOptions(tools_in=tools_in)
    wide = options.wide if options.needs_datasets else None
    return read_table(source, reading, named, wide, None, registry, dropped_labels(options))


_RAW_TOO = ("kbet", "pcr")  # scIB gives these names to scores that it has turned round


def card_for(
    scores: Scores, metric: str, registry: Registry, target: Any = None, spelled: str = "direction"
) -> Card | None:
    """The metric's card under the table's name for it, with the user's direction and target."""
    card, direction = registry.find(metric), scores.polarity.get(metric)
    if direction is None and name_key(metric) in _RAW_TOO and card not in registry._own:
        names = (*scores.metric_ids, *scores._origin.left_out.get("metric", ()))
        others = {x.id: x.citation for x in map(registry.find, names) if x and x.id not in _RAW_TOO}
        if not ({"ari", "nmi"} <= others.keys() or (card and card.citation in others.values())):
            raise BeamError(
                f"Lower is better for the raw {metric}, and higher for that of scIB, of whose "
                f"other metrics the table has none. Say which with {option(spelled, metric)}."
            )
    if card is None and direction is None:
        return None
    fields: dict[str, Any] = {} if card is None else msgspec.structs.asdict(card)
    fields |= {"id": metric, "aliases": (), "polarity": direction or fields["polarity"]}
    fields["label"] = label_for(metric, card) if card else ""
    if fields.get("normalization") == "target_relative" and fields["polarity"] != "target_value":
        del fields["normalization"]
    return Card(**fields | ({} if target is None else {"target": target}))


def _check_datasets(scores: Scores, registry: Registry, dropped: Sequence[str]) -> None:
    """The columns of a wide table were taken as datasets. Check that they are not metrics."""
    if find_metric(scores.metric_ids[0], scores.dataset_names, registry) is not None:
        raise BeamError(
            f"The table has one value of {scores.metric_ids[0]} per tool, and no datasets to "
            "compare them on."
        )
    kept = scores._origin.options.get("keep") or ()
    settled = {*dropped, *_listed(kept, "keep")}
    names = [x for x in scores.dataset_names if x not in settled]
    if found := list(filter(ASIDE.fullmatch, names)):
        raise BeamError(
            f"The dataset {found[0]!r} is named like a size or a comparison. If it is one, pass "
            f"{option('drop_datasets', found)}. Otherwise read the table with "
            f"{option('keep', found)}."
        )
    heads = {re.split("[_.]", x)[0] for x in names}
    if not kept and 1 < len(heads) <= len(names) // 2 and all(map(registry.find, heads)):
        raise BeamError(
            f"The columns {listed(names, 3)} would be averaged, but seem to hold several metrics "
            f"({listed(sorted(heads))}). Give the table one row per tool and dataset or, if these "
            f"are datasets, read it with {option('keep', names[0])}."
        )
    known = list(filter(registry.find, scores.dataset_names))
    unnamed = scores.metric_ids == (NO_METRIC,) and len(known) == len(scores.dataset_names)
    if len(known) > 1 and (unnamed or scores._origin.undecided):
        raise BeamError(
            f"{listed(known)} are metrics, and the table has no datasets to compare the tools on. "
            f"To combine them, use rank. For one of them, use leaderboard with {option('metric')}."
        )


def _with_directions(scores: Scores, options: Common, registry: Registry) -> Scores:
    scores = with_polarity(scores, getattr(options, "polarity", None), registry)
    if (higher := getattr(options, "higher_is_better", None)) is None:
        return scores
    if len(scores.metric_ids) > 1:
        raise BeamError(
            "higher_is_better is for one metric. For several, give their polarity or their cards."
        )
    way = "higher_is_better" if higher else "lower_is_better"
    return replace(scores, polarity=dict.fromkeys(scores.metric_ids, way))


def _as_shares(scores: Scores, registry: Registry) -> Scores:
    """Scores of 0 or 100 percent are scores of 0 or 1."""
    if not (scores._runs.value == 100).any():
        return scores
    parts = list(map(scores._runs.of_metric, range(len(scores.metric_ids))))
    for j, (name, runs) in enumerate(zip(scores.metric_ids, parts, strict=True)):
        shares = (card := registry.find(name)) and card.ends == (0, 1)
        if shares and np.unique(runs.scored().value).tolist() in ([0, 100], [100]):
            parts[j] = replace(runs, value=runs.value / 100)
            warn(
                [
                    Fact(
                        "percent",
                        f"The {name} of 0 or 100 percent was read as 0 or 1.",
                        subject=name,
                    )
                ]
            )
    runs = Runs.stacked(parts)
    return replace(scores, values=runs.table, _runs=runs)


def gather(source: Any, options: Common, registry: Registry) -> Scores:
    """The scores to analyse: read, cut down to what the options select, and given directions."""
    metrics, wide = options.wanted_metrics(), options.wide
    wanted = _listed(metrics, "metrics")
    only = wanted[0] if len(wanted) == 1 and isinstance(wanted[0], str) else None
    scores = _as_scores(source, options, wanted, registry)
    columns = (*scores.metric_ids, *scores.dataset_names) if scores._origin.undecided else ()
    if only and not options.needs_datasets and find_metric(only, columns, registry) is not None:
        scores, wide = resolve_wide_axis(scores, "metric", None, registry), "metric"
    scores = resolve_wide_axis(scores, wide, only, registry)
    if len(scores.metric_ids) == 1 and wide == "dataset":
        _check_datasets(scores, registry, dropped_labels(options))
    if (tuned := scores._origin.options.get("tune_on")) and name_key(tuned) in map(
        name_key, map(str, wanted)
    ):
        raise refuse_tuned(tuned)
    if metrics is not None:
        scores = scores.select(metrics=metric_positions(wanted, scores.metric_ids, registry))
    if dropped_labels(options):
        scores = scores.drop(tools=options.drop_tools, datasets=options.drop_datasets)  # type: ignore[arg-type]
    scores = _with_directions(scores, options, registry)
    warn(scores.warnings)
    return _as_shares(scores, registry)


def _in_percent(table: Floats, card: Card, cell: Callable[[int, int], str]) -> bool:
    """Whether a share is in percent throughout. Fractions among percentages are refused."""
    top, small = np.fmax.reduce(table, axis=None), (table > 0) & (table <= 1)
    cardless = card.range == (None, None) and card.polarity == "higher_is_better"
    if not (10 < top <= 100 and (card.ends[1] == 1 or cardless)):
        return False
    lowest, highest = np.fmin.reduce(table, axis=1), np.fmax.reduce(table, axis=1)
    doubtful = small & (highest <= 1)[:, None]
    if not cardless:  # A score of 0.8 is a percentage only beside others that are low too.
        doubtful |= small & ~((table > 1) & (table <= 10)).any(axis=0)
    elif ((highest > 1) & (lowest <= 10)).any() or not (table[doubtful] < 1).any():
        return False
    advice = (
        f"Others reach {top:g}, like percentages. Write them all on one scale. If they are on one "
        f"already, give the metric a card with its range, with {option('cards')}."
    )
    refuse_cells(doubtful, table, cell, f"Some scores of {card.id} look like fractions", advice)
    return not cardless


def _fitted(scores: Scores, j: int, card: Card, spelled: str) -> Card:
    """The card on the scale of the scores. Scores outside its range need the user's direction."""
    table = scores.values[:, :, j]

    def cell(i: int, b: int) -> str:
        on = "" if scores.dataset_names == (NO_DATASET,) else f" on {scores.dataset_names[b]}"
        return scores.tool_names[i] + on

    # Raw LISI has a range of its own, and not that of a percentage.
    if "lisi" not in name_key(card.id) and _in_percent(table, card, cell):
        low, baseline = (None if x is None else 100 * x for x in (card.range[0], card.baseline))
        card = msgspec.structs.replace(card, range=(low, 100.0), baseline=baseline)
        warn([Fact("percent", f"The scores of {card.id} are in percent.", subject=card.id)])
    low, high = card.ends
    outside = np.isfinite(table) & ((table < low - 1e-9) | (table > high + 1e-9))
    problem = f"Scores of {card.id} are outside its card's range, {low:g} to {high:g}"
    if card.id not in scores.polarity:
        advice = (
            f"So they are on another scale than the card's, or they are not {card.id} at all and "
            "may run the other way. Check what they are, and then state their direction with "
            f"{option(spelled, card.id)}."
        )
        if len(marks := np.unique(table[outside])) == 1 and marks[0] in (-1, -99, -999):
            way = option("statuses", {f"{marks[0]:g}": "crash"})
            advice = f"If this number marks a failed run, read the table with {way}."
        refuse_cells(outside, table, cell, problem, advice)
    elif outside.any():
        text = f"{problem}, and are used as they are."
        warn([Fact("outside_range", text, subject=card.id, n_cells=int(outside.sum()))])
    return card


def cards_for(
    scores: Scores,
    registry: Registry,
    targets: Any = None,
    spelled: str = "direction",
    required: bool = True,
) -> tuple[Card | None, ...]:
    """A card for every metric, with the scores checked against it.

    `spelled` is the option by which the caller takes a direction. Unless cards are `required`, a
    metric without one gets None and a warning.
    """
    ids = scores.metric_ids
    given = checks.per_label(by_metric(targets, ids, registry), ids, "targets")
    cards = tuple(
        card_for(scores, m, registry, t, spelled) for m, t in zip(ids, given, strict=True)
    )
    unknown = [m for m, card in zip(ids, cards, strict=True) if card is None]
    if unknown and required:
        advice = f" To leave metrics out, name the others with {option('metrics')}."
        if len(unknown) == len(ids) and scores.dataset_names == (NO_DATASET,):
            advice = (
                " If the columns are datasets, name their metric, as in "
                f"{option('metrics', 'accuracy')}. If they are tools, also read the table with "
                f"{option('tools_in', 'columns')}."
            )
        raise registry._unknown(unknown, spelled, advice if len(ids) > 1 else "")
    if unknown:
        text = f"{registry._unknown(unknown)} Until then only the coverage is reported."
        warn([Note("no_direction", text, metrics=unknown)])
    # Columns that would get one name in a paper keep their own.
    names = (*ids, *scores._origin.left_out.get("metric", ())[: limits.METRICS])
    labels = Counter(label_for(x, card) for x in names if (card := registry.find(x)))
    cards = tuple(
        msgspec.structs.replace(x, label="") if x and labels[x.label] > 1 else x for x in cards
    )
    return tuple(card and _fitted(scores, j, card, spelled) for j, card in enumerate(cards))
