"""Repeating an analysis for each group, and the order on which the groups agree."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

import msgspec
import numpy as np

from beam import stats
from beam._core import checks
from beam._core.errors import BeamError, Fact, Note, as_note, collecting, warn
from beam._core.parallel import progress
from beam._core.text import listed, plural
from beam._core.types import Floats, Names
from beam.analysis._by_group.result import ByGroup
from beam.analysis._options import Common
from beam.data._options import annotation_name
from beam.data._scores import Scores, entry_text
from beam.data._table import Prepared
from beam.data._workflow import Workflow


def split(scores: Scores, column: str, where_run: bool) -> dict[str, Scores]:
    """The scores of each group, in the order of the annotation's values.

    With `where_run`, a group lacks the tools that have neither a score nor a failure in it.
    """
    entries, members = scores._dataset_info[column], dict[str | float, list[str]]()
    for dataset in scores.dataset_names:
        members.setdefault(entries.get(dataset, ""), []).append(dataset)
    if lacking := members.pop("", None):
        clause = f"{plural(len(lacking), 'dataset')} with no {column} ({listed(lacking)})"
        methods = f"We left out {clause}."
        warn([Note("no_group", f"Left out {clause}.", methods=methods, datasets=lacking)])

    def part(group: str, datasets: list[str]) -> Scores:
        chosen = scores.select(datasets=datasets)
        runs = chosen._runs
        ran = np.unique(runs.tool[runs.failed | ~np.isnan(runs.value)])
        if where_run and 0 < len(ran) < len(scores.tool_names):
            text = (
                f"Without a result in {group}, and so not placed there: "
                f"{listed(np.delete(scores.tool_names, ran))}."
            )
            methods = "Each tool was analysed only in the groups in which it had a result."
            warn([Fact("absent_from_group", text, methods=methods)])
            chosen = chosen.select(tools=[scores.tool_names[i] for i in ran])
        # The other groups were not excluded by the user, and the reader's notes are given once.
        left_out = {"metric": scores._origin.left_out.get("metric", ())}
        return replace(chosen, warnings=(), _origin=replace(chosen._origin, left_out=left_out))

    return {
        entry_text(value): part(entry_text(value), members[value])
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


def _consensus(positions: Floats, tools: Names) -> Floats:
    """Each tool's mean rank over the groups, adjusted where it has no position in some."""
    consensus, placed = np.full(len(tools), np.nan), ~np.isnan(positions).all(axis=1)
    if placed.sum() < 2:
        return np.where(placed, 1.0, consensus)
    try:
        with collecting():
            consensus[placed] = stats.adjusted_ranks(positions[placed], higher_is_better=False)
    except BeamError:
        text = "Some tools share no group with the others, so there is no consensus order."
        warn([Note("no_consensus", text, methods=text)])
    return consensus


def _warn_of_groups(results: Mapping[str, Workflow], skipped: Mapping[str, str]) -> None:
    """The methods sentences of these notes stand in each group's own part of the paragraph."""
    found: dict[str, dict[str, Note]] = {}
    for group, result in results.items():
        for note in map(as_note, result.warnings):
            found.setdefault(note.code, {}).setdefault(group, note)
    for code, notes in found.items():
        (first, note), *others = notes.items()
        also = f" The same kind of problem arose in {listed(dict(others))}." if others else ""
        warn([Note(code, f"In {first}: {note}{also}", groups=list(notes))])
    for group, reason in skipped.items():
        text, methods = (f"The group {group} {x} be analysed." for x in ("cannot", "could not"))
        warn([Note("group_skipped", f"{text} {reason}", methods=methods, subject=group)])


def repeat_by_group(
    whole: Prepared, options: Common, run: Callable[[Scores, Common], Workflow]
) -> ByGroup:
    """Call `run` for each group. A group for which it raises is reported, unless all do."""
    column = annotation_name(whole.scores, "dataset", str(options.by), "by")
    where_run = getattr(options, "missing", None) in ("error", "available", "complete")
    groups, results, errors = split(whole.scores, column, where_run), {}, {}
    with progress("Analysing the groups", len(groups)) as report:
        for done, (name, scores) in enumerate(groups.items(), 1):
            try:
                results[name] = run(scores, options_within(options, scores))
            except BeamError as error:
                errors[name] = error
            report(done)
    if not groups:
        raise BeamError(f"No dataset has a {column}, so there are no groups.")
    if not results:
        name, first = next(iter(errors.items()))
        raise type(first)(f"No group of {column} can be analysed. In {name}: {first}")
    skipped = {name: " ".join(str(error).split()) for name, error in errors.items()}
    _warn_of_groups(results, skipped)
    tools, standings = whole.scores.tool_names, [each.standings() for each in results.values()]
    positions = np.array([[each.get(tool, np.nan) for each in standings] for tool in tools], float)
    return ByGroup(
        column,
        results,
        skipped,
        tools,
        positions,
        _consensus(positions, tools),
        prepared=whole,
        options=msgspec.structs.replace(options, by=column),
    )
