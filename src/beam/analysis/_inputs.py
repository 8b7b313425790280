"""Whatever a workflow is given, as Scores with a checked card for each metric."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

import msgspec
import numpy as np

from beam._core import checks, foreign
from beam._core.arrays import Floats, as_floats, refuse_cells
from beam._core.errors import BeamError, collecting, option, warn
from beam._core.text import listed
from beam.cards import Card, Registry
from beam.io import Scores
from beam.io._metrics import (
    about,
    as_datasets,
    as_metrics,
    by_metric,
    metric_ids,
    metric_positions,
    with_polarity,
)
from beam.io._options import ReadOptions
from beam.io._scores import ALIKE, NO_DATASET, NO_METRIC, TOTAL
from beam.mcda._ties import target_distance
from beam.stats._blocks import Blocks


@contextmanager
def workflow_notes() -> Iterator[list[str]]:
    """Collect a workflow's warnings. An error names any doubtful labels, as they may cause it."""
    with collecting() as notes:
        try:
            yield notes
        except BeamError as error:
            if doubts := [note for note in notes if ALIKE in note or TOTAL in note]:
                raise type(error)("\n".join([str(error), *doubts])) from error
            raise


def _from_array(data: Any, wanted: list[Any] | None, wide: str) -> Scores:
    """An array has no labels, so the metrics that are asked for name its own."""
    values = as_floats(data, "scores", None)
    if values.ndim not in (2, 3):
        raise BeamError(
            f"scores must be a Scores, a path, a data frame, or an array that is tool by {wide} or "
            f"tool by dataset by metric, but has shape {values.shape}."
        )
    names = foreign.r_dimnames(data) or [None] * 3
    if values.ndim == 2 and wide == "metric":
        values, names = values[:, None], [None, [NO_DATASET], None]
    elif values.ndim == 2:
        values, names = values[:, :, None], [None, None, [str(wanted[0]) if wanted else NO_METRIC]]
    if (
        names[2] is None
        and wanted
        and len(wanted) == values.shape[2]
        and isinstance(wanted[0], str)
    ):
        names[2] = wanted
    tools, datasets, metrics = (
        tuple(given or checks.numbered(noun, size))
        for given, noun, size in zip(
            names, ("tool", "dataset", "metric"), values.shape, strict=True
        )
    )
    return Scores(values, tools, datasets, metrics)


def gather(
    source: Any, wide: str, metrics: Any, polarity: Any, drop_tools: Any, registry: Registry
) -> Scores:
    """The scores to analyse. `wide` says if a 2-D table has a column a "metric" or a "dataset"."""
    wanted: list[Any] | None = (
        None
        if metrics is None
        else [metrics]
        if isinstance(metrics, int)
        else checks.items(metrics, "metrics")
    )
    is_file = isinstance(source, str | os.PathLike) or hasattr(source, "read")
    frame = None if is_file or isinstance(source, Scores) else foreign.as_frame(source)
    if is_file or frame is not None:
        from beam.io._assemble import read_table

        named = wanted if wanted and all(isinstance(name, str) for name in wanted) else None
        scores = read_table(
            source if is_file else frame, ReadOptions(), named, wide, None, registry
        )
    else:
        scores = source if isinstance(source, Scores) else _from_array(source, wanted, wide)
    warn(scores.warnings)
    if wide == "metric":
        scores = as_metrics(scores)
    else:
        scores = as_datasets(scores, wanted[0] if wanted and isinstance(wanted[0], str) else None)
        known = metric_ids([name for name in scores.dataset_names if registry.find(name)])
        if scores.metric_ids[0] in known:
            raise BeamError(
                f"The table has one {scores.metric_ids[0]} a tool, and no datasets to compare "
                "them on."
            )
        if len(known) > 1:
            warn(
                [
                    f"{listed(known)} are taken as datasets, but look like metrics. For those, "
                    "use rank."
                ]
            )
    if wanted is not None:
        scores = scores.select(metrics=metric_positions(wanted, scores.metric_ids, registry))
        polarity = about(polarity, scores.metric_ids, registry)
    scores = with_polarity(scores, polarity, registry)
    return scores if drop_tools is None else scores.drop(tools=drop_tools)


def dropped(drop_tools: Any) -> list[Any]:
    """The argument as a list, for the manifest."""
    if drop_tools is None or isinstance(drop_tools, int | np.integer):
        return [] if drop_tools is None else [drop_tools]
    return checks.items(drop_tools, "drop_tools")


def card_for(scores: Scores, metric: str, registry: Registry, target: Any = None) -> Card | None:
    """The metric's card under the table's name for it, with the user's direction and target."""
    card, direction = registry.find(metric), scores.polarity.get(metric)
    if card is None and direction is None:
        return None
    fields: dict[str, Any] = {} if card is None else msgspec.structs.asdict(card)
    fields |= {"id": metric, "aliases": (), "polarity": direction or fields["polarity"]}
    if fields.get("normalization") == "target_relative" and fields["polarity"] != "target_value":
        del fields["normalization"]
    return Card(**fields | ({} if target is None else {"target": target}))


def check_range(scores: Scores, j: int, card: Card, spelled: str = "direction") -> None:
    """Refuse scores outside the card's range; only warn if the user gave the direction."""
    table, (low, high) = scores.values[:, :, j], card._ends
    outside = np.isfinite(table) & ((table < low - 1e-9) | (table > high + 1e-9))
    if not outside.any():
        return
    hint = ""
    if high == 1 and (table[outside] <= 100).all() and (table[outside] >= 100 * low).all():
        hint = "They look like percentages: divide them by 100, or write them with a % sign. "
    stated = card.id in scores.polarity
    advice = (
        "They are used as they are."
        if stated
        else f"To use them as they are, state the direction with {option(spelled, card.id)}."
    )
    try:
        refuse_cells(
            outside,
            table,
            lambda i, b: (
                f"{scores.tool_names[i]}"
                + f" on {scores.dataset_names[b]}" * (scores.dataset_names != (NO_DATASET,))
            ),
            f"Scores of {card.id} are outside its card's range, {low:g} to {high:g}",
            hint + advice,
        )
    except BeamError as error:
        if not stated:
            raise
        warn([str(error)])


def cards_for(
    scores: Scores, registry: Registry, targets: Any = None, spelled: str = "direction"
) -> list[Card]:
    """A card for every metric, with the scores checked against it.

    `spelled` is the option by which the caller takes a direction.
    """
    ids = scores.metric_ids
    given = checks.per_label(by_metric(targets, ids, registry), ids, "targets")
    cards = [card_for(scores, m, registry, t) for m, t in zip(ids, given, strict=True)]
    if unknown := [m for m, card in zip(ids, cards, strict=True) if card is None]:
        advice = f" To leave metrics out, name the others with {option('metrics')}."
        raise registry._unknown(unknown, spelled, advice * (len(ids) > 1))
    found = [card for card in cards if card is not None]
    for j, card in enumerate(found):
        check_range(scores, j, card, spelled)
    return found


def with_direction(scores: Scores, higher_is_better: object) -> Scores:
    if higher_is_better is None:
        return scores
    way = "higher" if checks.flag(higher_is_better, "higher_is_better") else "lower"
    return replace(scores, polarity=dict.fromkeys(scores.metric_ids, f"{way}_is_better"))


def metric_blocks(scores: Scores, j: int, card: Card) -> Blocks:
    """One metric's table. For a target_value metric it holds the distances from the target."""
    values: Floats = np.ascontiguousarray(scores.values[:, :, j]).copy()
    if card.polarity == "target_value":
        values = target_distance(values, card.target or 0.0)
    higher = card.polarity == "higher_is_better"
    return Blocks(
        values, higher, scores.tool_names, scores.dataset_names, bool(np.isnan(values).any())
    )
