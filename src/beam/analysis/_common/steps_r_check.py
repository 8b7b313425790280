"""R code for the steps that prepare the runs of one metric, which it keeps in `r`."""

from beam.data._failures import PENALTIES
from beam.data._scaling import UNIT_SCALES
from beam.data._table import Prepared, Treatment
from beam.r._literals import literal


def rule_lines(part: Treatment, missing_last: bool) -> list[str]:
    how, lines = "last" if part.zero_is_scaled else part.rule.how, []
    if part.recorded.failed.any() and how == "last":
        lines.append("r$last <- has_failed(r)")
    elif part.recorded.failed.any() and how != "gap":
        if how == "fallback":
            number = f"fallback_scores(r, {(part.rule.fallback or 0) + 1})"
        else:
            number = f"{PENALTIES[how]} * known_limits(r)" if isinstance(how, str) else literal(how)
        lines.append(f"r$value <- ifelse(has_failed(r), {number}, r$value)")
    if missing_last:
        lines.append('r$last <- r$last | (is_lacking(r) & r$status != "not_applicable")')
    return lines


def _scaling_lines(part: Treatment, higher: bool) -> list[str]:
    scale, means = part.options.scale, [f"reference_means(r, {i + 1})" for i in part.references]
    if scale in (None, "rank"):
        return []
    formulas = {
        "min_max": f"min_max_runs(r, {literal(higher)})",
        "log": "log(r$value)",
        "ratio": "r$value / {0}",
        "between": "(r$value - {0}) /\n  ({1} - {0})",
    }
    lines = ["r$value <- cell_means(r)[cell_of(r)]"] if part.recorded.counts.max() == 1 else []
    lines.append(f"r$value <- {formulas[scale].format(*means)}")
    if part.options.clip:
        lines.append("r$value <- pmin(pmax(r$value, 0), 1)")
    if scale in UNIT_SCALES:
        lines.append("r$value[r$last] <- 0")
    if part.zero_is_scaled:
        lines.append("r$last <- r$last & !has_failed(r)")
    return lines


def part_lines(data: Prepared, part: Treatment) -> list[str]:
    """Leave the prepared runs of one metric of the table in `r`."""
    lines = [f"r <- recorded[[{part.j + 1}]]"]
    if part.datasets is not None:
        lines.append(f"r <- r[chosen[as.integer(r$dataset)] == {part.j + 1}, ]")
    if (card := part.card) is None:
        return lines
    if part.rule.censors and part.unequal.any():
        lines.append("r <- censor(r)")
    lines += rule_lines(part, data.missing_last)
    badness = "function(v) -v" if card.polarity == "higher_is_better" else "identity"
    if card.polarity == "target_value" and part.takes_distances:
        lines.append(f"r$value <- round_12(abs(r$value - {literal(card.target)}))")
    elif card.polarity == "target_value":
        badness = f"function(v) abs(v - {literal(card.target)})"
    if part.options.scale not in UNIT_SCALES and part.prepared.last.any():
        number = f"worst_scores(r, {badness})"
        if part.rule.is_time:
            number = f"pmax({number}, known_limits(r), na.rm = TRUE)"
        lines.append(f"r$value <- ifelse(r$last, {number}, r$value)")
    return lines + _scaling_lines(part, card.polarity == "higher_is_better")
