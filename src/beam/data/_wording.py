"""The data and their preparation in words: the facts of a printout, and methods sentences."""

import numpy as np

from beam._core.references import key_of
from beam._core.text import cite, listed, number, percent, plural
from beam.cards import Card
from beam.data._failures import (
    PENALTIES,
    known_limits,
)
from beam.data._labels import NO_DATASET
from beam.data._scaling import UNIT_SCALES
from beam.data._scores import reading_text
from beam.data._table import Prepared, Treatment
from beam.data._workflow import Workflow
from beam.mcda._sentences import ALL

_CAUSES = {
    "timeout": ("time-out", "time-outs"),
    "memory": ("out of memory", "out of memory"),
    "crash": ("crash", "crashes"),
}


def capitalised(clause: str) -> str:
    return clause[0].upper() + clause[1:]


def _by_metric(clauses: dict[str, list[str]]) -> list[str]:
    """The clauses, each with its metrics unless one clause holds for all."""
    if len(clauses) == 1:
        return list(clauses)
    return [f"{clause} for {listed(metrics, 6)}" for clause, metrics in clauses.items()]


def run_counts(data: Prepared) -> str:
    """'of the 48 runs, 6 failed (6 crashes) and 8 were missing'."""
    counts, parts = data.run_counts.sums(), []
    if counts["failed"]:
        causes = (plural(counts[key], *nouns) for key, nouns in _CAUSES.items() if counts[key])
        parts.append(f"{counts['failed']:,} failed ({listed(causes)})")
    if counts["missing"]:
        missing = plural(counts["missing"], "was missing", "were missing")
        parts.append(f"{missing} for at least one metric" if data.metrics[1:] else missing)
    if counts["not_applicable"]:
        parts.append(plural(counts["not_applicable"], "was not applicable", "were not applicable"))
    return f"of the {counts['total']:,} runs, {listed(parts) or 'some lacked a metric'}"


def _last_rule(part: Treatment) -> str:
    """What became of the runs that are last."""
    runs = part.prepared
    if part.unbounded[runs.dataset[runs.last]].all():
        return "ranked last"
    if part.options.scale in UNIT_SCALES:
        below = (runs.value[runs.last] < 0).any()
        return f"given a scaled score of 0{', or the lowest of the dataset' if below else ''}"
    worst = np.unique(part.worst[runs.dataset[runs.last]])
    value = f" ({number(worst[0], 6)})".replace("(-", "(−") if len(worst) == 1 else ""
    rule = "counted as the time limit" if part.rule.is_time else "given the worst possible score"
    return rule + (" or, without one, ranked last" if part.unbounded.any() else value)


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
    return "treated as gaps" if how == "gap" else _last_rule(part)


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
        rules.append("missing runs were counted as last")
    return rules


def shared_replicates(data: Prepared) -> list[str]:
    if not any(part.card is not None and part.prepared.lacking.any() for part in data.parts):
        return []
    if not any(np.bincount(part.prepared.slots()[0]).max() > 1 for part in data.parts):
        return [
            "no replicates were paired, so each score is the mean of the runs that the tool had"
        ]
    return ["for ranks and tests, each pair was compared on the replicates that both had"]


def last_kind(data: Prepared) -> str:
    """What the runs are that count as worse than any score."""
    if not (data.missing_last and data.lacking_runs.any()):
        return "failed"
    return "failed or missing" if data.has_failures else "missing"


def stand_ins(data: Prepared) -> list[str]:
    """How the runs that have no worst possible score entered an analysis of the numbers."""
    metrics = [x.id for x in data.metrics if x.unbounded.any() and x.scale != "rank"]
    clause = (
        f"where a number was needed, a {last_kind(data)} run had the worst finished "
        f"{listed(metrics, 6)} of its dataset, if any"
    )
    return [clause] if metrics else []


def _direction(data: Prepared) -> str:
    ways = {x.card.polarity.partition("_")[0] for x in data.metrics if x.has_direction}
    return f"{ways.pop()} is better" if len(ways) == 1 else "each metric keeps its direction"


def metric_heading(data: Prepared) -> str:
    """'runtime (lower is better)', for the title of an analysis of one metric."""
    scaled = "scaled " if data.options.scale else ""
    return f"{scaled}{data.metric.id} ({data.metric.direction_text()})"


def merging_text(data: Prepared) -> str:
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


def scaling_text(data: Prepared) -> str:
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


def weighting_text(data: Prepared) -> str:
    """How the datasets were weighted, if weights were given."""
    column = data.options.dataset_weights
    if data.scores._origin.items == "across":
        if len(set(data.scores._dataset_info["dataset"].values())) == 1:
            return ""
        if column == "size":
            return "every item had the same weight, whatever its task"
        weight = f"a weight by {column}" if isinstance(column, str) else "the given weight"
        return (
            f"each task had {weight if column else 'the same weight'}, which its items shared"
            + (" before any were left out for gaps" if data.gaps.any() else "")
        )
    if data.groups is not None:
        return (
            f"each group of datasets by {column} ({listed(data.group_names, 8)}) had the same "
            "weight, which its datasets shared equally"
        )
    if data.weights is None:
        return ""
    low, high = (f"{number(100 * x, 3)}%" for x in (data.weights.min(), data.weights.max()))
    return f"the datasets had the given weights, from {low} to {high} of the total"


def _runs_noun(data: Prepared) -> str:
    return "runs on items" if data.scores._origin.items == "within" else "replicates"


def _size_fact(data: Prepared) -> str:
    sizes = dict(zip(("tool", "dataset", "metric"), data.scores.values.shape, strict=True))
    if data.scores.dataset_names == (NO_DATASET,):
        del sizes["dataset"]
    text = listed(plural(size, noun) for noun, size in sizes.items())
    if count := int(data.gaps.sum()):
        return f"{text}; {plural(count, 'gap')} ({percent(data.gaps.mean())})"
    return f"{text}; no gaps" if data.all_finished else text


def runs_fact(data: Prepared, numbers: bool) -> str:
    if data.all_finished:
        return ""
    rules = run_rules(data) + (stand_ins(data) if numbers else shared_replicates(data))
    return "; ".join([run_counts(data), *rules])


def data_facts(
    data: Prepared,
    size: str | None = None,
    numbers: bool = False,
    averaged: bool = True,
    rules: bool = True,
) -> list[str]:
    """What was read and how it was prepared.

    `size` describes the part of the table that was used, if that was not all of it. `numbers` says
    that the analysis computes on the prepared values, and not only on ranks. `averaged` is False
    if it takes the replicates themselves as its observations, and `rules` if it varies how the runs
    without a score count.
    """
    size = size or _size_fact(data)
    if (replicates := data.replicates) and data.all_finished and averaged:
        counts = listed(dict.fromkeys(replicates), word="to")
        size += f"; each score is the mean of {counts} {_runs_noun(data)}"
    facts = {
        "data": size,
        "runs": runs_fact(data, numbers) if rules or data.all_finished else run_counts(data),
        "metrics": merging_text(data),
        "scores": scaling_text(data) and f"within each dataset, {scaling_text(data)}",
        "dataset weights": weighting_text(data),
    }
    lines = (f"{name}: {text}" for name, text in facts.items() if text)
    return [reading_text(data.scores), *lines]


def _metric_sentences(cards: tuple[Card, ...]) -> list[str]:
    ways: dict[str, list[str]] = {}
    for card in cards:
        way = (
            f"values nearer to {card.target or 0:g}"
            if card.polarity == "target_value"
            else f"{card.polarity.partition('_')[0]} values"
        )
        key = key_of(card.citation)
        source = cite(key) if key else f" ({card.citation})" if card.citation else ""
        ways.setdefault(way, []).append(card.id + source if len(cards) <= 6 else card.id)
    text = "; ".join(f"{way} are better for {listed(names, ALL)}" for way, names in ways.items())
    return [f"{capitalised(text)}."] if text else []


def _size_sentence(data: Prepared) -> str:
    scores, gaps = data.scores, data.gaps
    k, n, m = scores.values.shape
    datasets = "" if scores.dataset_names == (NO_DATASET,) else f" on {plural(n, 'dataset')}"
    line = f"We analysed {plural(k, 'tool')}{datasets} with {plural(m, 'metric')}"
    if count := int(gaps.sum()):
        verb = "was" if count == 1 else "were"
        share = percent(gaps.mean())
        return f"{line}; {count:,} of the {gaps.size:,} scores ({share}) {verb} missing."
    return f"{line}; no score was missing." if data.all_finished else f"{line}."


def _replicate_sentences(data: Prepared) -> list[str]:
    if not (replicates := data.replicates):
        return []
    counts = listed(dict.fromkeys(replicates), word="to")
    mean = f"Each score was the mean of {counts} {_runs_noun(data)}"
    if data.has_failures or has_last_runs(data):
        most = data.run_counts.total.max()
        mean = f"The runs of a tool on a dataset, up to {most:,}, were averaged"
    return [f"{mean}; {_runs_noun(data)} were not counted as datasets."]


def _run_sentences(data: Prepared, numbers: bool, averaged: bool) -> list[str]:
    if data.all_finished:
        return []
    lines = [f"{capitalised(run_counts(data))}."]
    lines += [f"{capitalised(rule)}." for rule in run_rules(data)]
    if averaged and has_last_runs(data):
        kind, several = last_kind(data), len(data.metric.recorded.replicate_names) > 1
        if any((x.runs.last & ~x.unbounded[x.runs.dataset]).any() for x in data.metrics):
            lines.append(f"The smaller share of {kind} runs broke a tie.")
        if several and any(x.unbounded.any() for x in data.metrics):
            lines.append(
                "Without a worst possible score, the tools on a dataset were ordered by their "
                f"share of {kind} runs, and then by the mean of their other runs."
            )
    clauses = shared_replicates(data) + (stand_ins(data) if numbers else [])
    return lines + [f"{capitalised(clause)}." for clause in clauses]


def data_sentences(
    result: Workflow, numbers: bool = False, averaged: bool = True, rules: bool = True
) -> list[str]:
    """What was analysed, and how it was prepared. The options are those of `data_facts`."""
    data = result.prepared
    lines = [_size_sentence(data)]
    excluded = [
        f"{plural(len(names), f'further {noun}')} ({listed(names)})"
        for noun in ("tool", "dataset")
        if (names := data.left_out(noun))
    ]
    if excluded:
        lines.append(f"We had first excluded {listed(excluded)}.")
    lines += _replicate_sentences(data) if averaged else []
    lines += _metric_sentences(tuple(filter(None, data.cards)))
    lines += _run_sentences(data, numbers, averaged) if rules else []
    if clause := merging_text(data):
        lines.append(f"Each dataset used the metric that had the most scores there: {clause}.")
    if clause := scaling_text(data):
        lines.append(f"Within each dataset, scores were {clause}.")
        if data.replicates and data.options.scale not in ("log", "rank"):
            lines.append("The scaling was fitted on the tools' means, and applied to each run.")
    if clause := weighting_text(data):
        lines.append(f"{capitalised(clause)}.")
    return lines
