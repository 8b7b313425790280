"""What becomes of the gaps in a normalized tool-by-metric matrix."""

import numpy as np

from beam._core.arrays import mean_present
from beam._core.errors import IncompleteMatrixError, option
from beam._core.notes import Note
from beam._core.text import listed, plural
from beam._core.types import Floats, Mask, Names
from beam.stats._ties import TIE

POLICIES = ("error", "available", "worst", "impute")


def refuse_gaps(matrix: Floats, tools: Names, metrics: Names, problem: str, advice: str) -> None:
    if np.isnan(matrix).any():
        raise IncompleteMatrixError(
            f"The tool-by-metric matrix has {_gap_text(matrix, tools, metrics)}, and {problem}.\n"
            f"{advice}"
        )


def _gap_text(matrix: Floats, tools: Names, metrics: Names) -> str:
    """The gaps, with tools that lack the same metrics named together."""
    gaps = np.isnan(matrix)
    by_pattern: dict[bytes, list[int]] = {}
    for i in np.flatnonzero(gaps.any(axis=1)):
        by_pattern.setdefault(gaps[i].tobytes(), []).append(int(i))
    parts = []
    for rows in list(by_pattern.values())[:10]:
        lacking = (
            "every metric"
            if gaps[rows[0]].all()
            else listed((metrics[j] for j in np.flatnonzero(gaps[rows[0]])), 6)
        )
        verb = "lacks" if len(rows) == 1 else "lack"
        parts.append(f"{listed((tools[i] for i in rows), 12)} {verb} {lacking}")
    if rest := sum(map(len, list(by_pattern.values())[10:])):
        parts.append(f"and {plural(rest, 'more tool')} with gaps")
    return f"{plural(int(gaps.sum()), 'gap')} ({'; '.join(parts)})"


def _metric_means(normalized: Floats) -> Floats:
    """Each metric's mean; 0.5 if it has no score."""
    means = np.nan_to_num(mean_present(np.sort(normalized, axis=0), axis=0), nan=0.5)
    # A mean that equals a score up to rounding must tie with it, or PROMETHEE counts a full win.
    distances = np.nan_to_num(abs(normalized - means), nan=np.inf)
    nearest = normalized[distances.argmin(axis=0), np.arange(len(means))]
    return np.where(abs(nearest - means) <= TIE, nearest, means)


def apply_policy(
    normalized: Floats, policy: str, tools: Names, metrics: Names, needs_complete: str | None
) -> tuple[Floats, list[Note]]:
    """The matrix to aggregate, and the warning that goes with it.

    `needs_complete` names the step of the ranking, if any, that cannot work around a gap.
    """
    gaps = np.isnan(normalized)
    if not gaps.any():
        return normalized, []
    worst, impute = option("missing", "worst"), option("missing", "impute")
    if policy == "error":
        refuse_gaps(
            normalized,
            tools,
            metrics,
            "beam does not fill gaps unless you ask it to",
            "Choose how to treat them, or leave out those metrics or tools:\n"
            f"  {option('missing', 'available')}: score each tool on the metrics that it has\n"
            f"  {worst}: count a gap as the worst score\n"
            f"  {impute}: fill a gap with the metric's mean",
        )
    where = _gap_text(normalized, tools, metrics)

    def note(text: str) -> list[Note]:
        lacking = [tools[i] for i in np.flatnonzero(gaps.any(axis=1))]
        return [Note("metric_gaps", text, policy=policy, n_gaps=int(gaps.sum()), tools=lacking)]

    if policy == "worst":
        text = f"The worst normalized score, 0, stands in for {where}."
        return np.where(gaps, 0.0, normalized), note(text)
    if policy == "impute":
        return np.where(gaps, _metric_means(normalized), normalized), note(
            f"The metric's mean was imputed for {where}. This invents values, and pulls those "
            "tools towards the mean."
        )
    if needs_complete:
        refuse_gaps(
            normalized,
            tools,
            metrics,
            f"{needs_complete} cannot work on the available scores alone",
            f"Use {worst}, {impute}, or a subset of the tools or metrics that is complete.",
        )
    refuse_unscored(np.asarray(gaps.all(axis=1)), tools, "no score at all")
    return normalized, note(
        f"The composites rest on different metrics, because of {where}. Each tool's weights are "
        "rescaled over the metrics that it has."
    )


def refuse_unscored(unscored: Mask, tools: Names, reason: str) -> None:
    if unscored.any():
        names = [tools[i] for i in np.flatnonzero(unscored)]
        raise IncompleteMatrixError(
            f"{listed(names)} {'has' if len(names) == 1 else 'have'} {reason}, and cannot be "
            f"ranked on the available scores. Leave {'it' if len(names) == 1 else 'them'} out "
            f"({option('drop_tools')} of rank), or use {option('missing', 'worst')}."
        )
