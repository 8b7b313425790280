"""Clauses on the preparation, which the headline and the methods paragraph share."""

import numpy as np

from beam._core.text import listed, number, plural
from beam.data._caveats import causes_text
from beam.data._failures import PENALTIES, known_limits
from beam.data._table import Prepared, Treatment

_STAND_INS = {
    "limit": "the time limit",
    "zero": "0 on the scaled score",
    "worst": "the worst finished score of its dataset",
}


def capitalised(clause: str) -> str:
    return clause[0].upper() + clause[1:]


def _by_metric(clauses: dict[str, list[str]]) -> list[str]:
    """The clauses, each with its metrics unless one clause holds for all."""
    if len(clauses) == 1:
        return list(clauses)
    return [f"{clause} for {listed(metrics, 6)}" for clause, metrics in clauses.items()]


def run_counts(data: Prepared) -> str:
    """'Of the 48 runs, 6 failed (6 crashes) and 8 were missing'."""
    counts, parts = data.run_counts.sums(), []
    if counts["failed"]:
        parts.append(f"{counts['failed']:,} failed ({causes_text(counts)})")
    if counts["missing"]:
        missing = plural(counts["missing"], "was missing", "were missing")
        parts.append(f"{missing} for at least one metric" if data.metrics[1:] else missing)
    if counts["not_applicable"]:
        parts.append(plural(counts["not_applicable"], "was not applicable", "were not applicable"))
    return f"Of the {counts['total']:,} runs, {listed(parts) or 'some lacked a metric'}"


def _failure_rule(part: Treatment) -> str:
    how = part.rule.how
    if not isinstance(how, str):
        return f"given {'a scaled score' if part.zero_is_scaled else 'a score'} of {how:g}"
    if how in PENALTIES:
        limits = np.unique(known_limits(part.treated)[part.recorded.failed])
        limit = f" of {number(limits[0], 6)}" if len(limits) == 1 else ""
        return f"counted as {PENALTIES[how]} times the time limit{limit} ({how.upper()})"
    if how == "fallback":
        replicate = " and replicate" if len(part.recorded.replicate_names) > 1 else ""
        return f"given the score of {part.options.fallback} on the same dataset{replicate}"
    return "treated as gaps" if how == "gap" else "ranked last"


def has_last_runs(data: Prepared) -> bool:
    return any(part.prepared.last.any() for part in data.parts)


def run_rules(data: Prepared) -> list[str]:
    """How the failed and the missing runs were counted."""
    ways: dict[str, list[str]] = {}
    for part in data.parts:
        if part.recorded.failed.any() and part.card is not None:
            ways.setdefault(_failure_rule(part), []).append(part.card.id)
    rules = [f"failed runs were {listed(_by_metric(ways))}"] if ways else []
    if data.missing_last and any(
        part.treated.last[~part.recorded.failed].any() for part in data.parts
    ):
        rules.append("missing runs were ranked last")
    return rules


def lacks_runs(part: Treatment) -> bool:
    """Whether the tools are compared on a metric of which some cells lack replicates."""
    return part.card is not None and bool(part.prepared.lacking.any())


def shared_replicates(data: Prepared) -> list[str]:
    if not any(map(lacks_runs, data.parts)):
        return []
    return ["for ranks and tests, each pair was compared on the replicates that both had"]


def last_kind(data: Prepared) -> str:
    """What the runs are that count as worse than any score."""
    if not (data.missing_last and data.lacking_runs.any()):
        return "failed"
    return "failed or missing" if data.has_failures else "missing"


def stand_ins(data: Prepared, averaged: bool) -> list[str]:
    """How the failed and the missing runs entered a summary of the scores."""
    ways: dict[str, list[str]] = {}
    for j, metric in enumerate(data.metric_ids):
        if kinds := data.metrics[j].stand_ins:
            texts = (text for kind, text in _STAND_INS.items() if kind in kinds)
            ways.setdefault(" or, without one, ".join(texts), []).append(metric)
    clauses = []
    if ways:
        numbers = listed(_by_metric(ways))
        clauses.append(f"where a number was needed, a {last_kind(data)} run counted as {numbers}")
    if averaged and any(part.prepared.lacking.any() for part in data.parts):
        clauses.append("a tool's score on a dataset was the mean of the runs that it had there")
    return clauses


def _direction(data: Prepared) -> str:
    ways = {x.card.polarity.partition("_")[0] for x in data.metrics if x.has_direction}
    return f"{ways.pop()} is better" if len(ways) == 1 else "each metric keeps its direction"


def metric_heading(data: Prepared) -> str:
    """'runtime (lower is better)', for the title of an analysis of one metric."""
    scaled = "scaled " if data.options.scale else ""
    return f"{scaled}{data.metric.id} ({data.metric.direction_text()})"


def merging(data: Prepared) -> str:
    """Which metric the datasets used, if several were merged."""
    if (chosen := data.metric_of_dataset) is None:
        return ""
    counts = zip(data.scores.metric_ids, np.bincount(chosen), strict=False)
    text = listed(f"{metric} on {plural(int(n), 'dataset')}" for metric, n in counts if n)
    if not data.metric.has_mixed_directions or data.options.scale == "rank":
        return text
    turned = listed(data.scores.metric_ids[x.j] for x in data.parts if not x.higher_is_better)
    how = {"ratio": "the ratio of {} inverted", "log": "the logarithm of {} negated"}
    return f"{text}, with {how.get(data.options.scale or '', '{} negated').format(turned)}"


def scaling(data: Prepared) -> str:
    """What was done to the scores of each dataset, and their direction afterwards."""
    if (scale := data.options.scale) is None:
        return ""
    tools = [data.scores.tool_names[i] for i in data.parts[0].references]
    text = {
        "min_max": "scaled from 0 for the worst tool to 1 for the best",
        "rank": "replaced by their ranks",
        "log": "replaced by their natural logarithms",
        "ratio": "divided by that of {}",
        "between": "scaled so that {} was 0 and {} was 1",
    }[scale].format(*tools)
    if data.options.clip:
        text += ", and clipped to that range"
    if any(card and card.polarity == "target_value" for card in data.cards):
        text = f"taken as distances from the target, where there is one, and {text}"
    return f"{text}; after this, {_direction(data)}"


def weighting(data: Prepared) -> str:
    """How the datasets were weighted, if weights were given."""
    column = data.options.dataset_weights
    if data.groups is not None:
        return (
            f"each group of datasets by {column} ({listed(data.group_names, 8)}) had the same "
            "weight, which its datasets shared equally"
        )
    if data.weights is None:
        return ""
    low, high = (f"{number(100 * x, 3)}%" for x in (data.weights.min(), data.weights.max()))
    return f"the datasets had the given weights, from {low} to {high} of the total"
