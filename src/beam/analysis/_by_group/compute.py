"""Repeating an analysis for each group, and the order on which the groups agree."""

from collections.abc import Callable, Mapping

import msgspec
import numpy as np

from beam import stats
from beam._core.errors import BeamError, collecting, warn
from beam._core.notes import Note, as_note
from beam._core.progress import progress
from beam._core.text import listed
from beam._core.types import Floats, Names
from beam.analysis._by_group.groups import options_within, split
from beam.analysis._by_group.result import ByGroup
from beam.analysis._common.annotations import annotation_name
from beam.analysis._options import Common
from beam.analysis._workflow import Workflow
from beam.data._scores import Scores
from beam.data._table import Prepared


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
    column = annotation_name(whole.scores, str(options.by), "by")
    groups, results, errors = split(whole.scores, column), {}, {}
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
