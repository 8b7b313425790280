"""The groups of datasets that an annotation defines."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import msgspec

from beam._core import checks
from beam._core.errors import warn
from beam._core.notes import Note
from beam._core.text import listed, plural
from beam.analysis._options import Common
from beam.data._scores import Scores, entry_text


def split(scores: Scores, column: str) -> dict[str, Scores]:
    """The scores of each group, in the order of the annotation's values."""
    entries, members = scores._dataset_info[column], dict[str | float, list[str]]()
    for dataset in scores.dataset_names:
        members.setdefault(entries.get(dataset, ""), []).append(dataset)
    if lacking := members.pop("", None):
        clause = f"{plural(len(lacking), 'dataset')} with no {column} ({listed(lacking)})"
        methods = f"We left out {clause}."
        warn([Note("no_group", f"Left out {clause}.", methods=methods, datasets=lacking)])

    def part(datasets: list[str]) -> Scores:
        # The other groups were not excluded by the user, and the reader's notes are given once.
        chosen = scores.select(datasets=datasets)
        left_out = {"metric": scores._origin.left_out.get("metric", ())}
        return replace(chosen, warnings=(), _origin=replace(chosen._origin, left_out=left_out))

    return {
        entry_text(value): part(members[value])
        for value in sorted(members, key=lambda value: (isinstance(value, str), value))
    }


def options_within(options: Common, group: Scores) -> Common:
    """The options for one group, without the weights of the datasets outside it."""
    weights: Any = options.dataset_weights
    weights = weights.to_dict() if hasattr(weights, "to_dict") else weights
    if isinstance(weights, Mapping):
        weights = {
            k: v for k, v in weights.items() if checks.find(k, group.dataset_names) is not None
        }
    return msgspec.structs.replace(options, by=None, dataset_weights=weights)
