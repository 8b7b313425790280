"""The sentences about the data, with which every methods paragraph starts."""

from beam._core.text import listed, percent, plural
from beam.analysis._citations import cite, key_of
from beam.analysis._common import wording
from beam.analysis._mcda.sentences import ALL
from beam.analysis._workflow import Workflow
from beam.cards import Card
from beam.data._labels import NO_DATASET
from beam.data._table import Prepared


def _metrics(cards: tuple[Card, ...]) -> list[str]:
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
    return [f"{text[0].upper()}{text[1:]}."] if text else []


def _size(data: Prepared) -> str:
    scores, gaps = data.scores, data.gaps
    k, n, m = scores.values.shape
    datasets = "" if scores.dataset_names == (NO_DATASET,) else f" on {plural(n, 'dataset')}"
    line = f"We analysed {plural(k, 'tool')}{datasets} with {plural(m, 'metric')}"
    if count := int(gaps.sum()):
        verb = "was" if count == 1 else "were"
        share = percent(gaps.mean())
        return f"{line}; {count:,} of the {gaps.size:,} scores ({share}) {verb} missing."
    return f"{line}; no score was missing." if data.all_finished else f"{line}."


def _replicates(data: Prepared) -> list[str]:
    if not (replicates := data.replicates):
        return []
    counts = listed(dict.fromkeys(replicates), word="to")
    mean, joint = f"Each score was the mean of {counts} replicates", ","
    if data.has_failures or wording.has_last_runs(data):
        mean = (
            f"The runs of a tool on a dataset, up to {data.run_counts.total.max():,}, were averaged"
        )
        joint = " and"
    return [
        f"{mean}{joint} rounded to 12 significant digits; replicates were not counted as datasets."
    ]


def _runs(data: Prepared, numbers: bool, averaged: bool) -> list[str]:
    if data.all_finished:
        return []
    lines = [f"{wording.run_counts(data)}."]
    lines += [f"{wording.capitalised(rule)}." for rule in wording.run_rules(data)]
    if averaged and wording.has_last_runs(data) and len(data.metric.recorded.replicate_names) > 1:
        lines.append(
            f"{'For ranks, the' if numbers else 'The'} tools on a dataset were ordered by their "
            f"share of {wording.last_kind(data)} runs, and then by the mean of their other runs."
        )
    clauses = wording.shared_replicates(data) + (
        wording.stand_ins(data, averaged) if numbers else []
    )
    return lines + [f"{wording.capitalised(clause)}." for clause in clauses]


def data_sentences(result: Workflow, numbers: bool = False, averaged: bool = True) -> list[str]:
    """What was analysed, and how it was prepared.

    `numbers` says that the analysis computes on the prepared values, and not only on ranks.
    `averaged` is False if it takes the replicates themselves as its observations.
    """
    data = result.prepared
    lines = [_size(data)]
    excluded = [
        f"{plural(len(names), f'further {noun}')} ({listed(names)})"
        for noun in ("tool", "dataset")
        if (names := data.left_out(noun))
    ]
    if excluded:
        lines.append(f"We had first excluded {listed(excluded)}.")
    lines += _replicates(data) if averaged else []
    lines += _metrics(tuple(filter(None, data.cards))) + _runs(data, numbers, averaged)
    if clause := wording.merging(data):
        lines.append(f"Each dataset used the metric that had the most scores there: {clause}.")
    if clause := wording.scaling(data):
        lines.append(f"Within each dataset, scores were {clause}.")
        if data.replicates and data.options.scale not in ("log", "rank"):
            lines.append("The scaling was fitted on the tools' means, and applied to each run.")
    if clause := wording.weighting(data):
        lines.append(f"{wording.capitalised(clause)}.")
    return lines
