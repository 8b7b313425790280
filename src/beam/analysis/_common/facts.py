"""The lines about the data with which every printout starts."""

from beam._core.result import Fact
from beam._core.text import listed, percent, plural
from beam.analysis._common import wording
from beam.analysis._common.caveats import reversals
from beam.data._labels import NO_DATASET
from beam.data._table import Prepared


def _size(data: Prepared) -> str:
    sizes = dict(zip(("tool", "dataset", "metric"), data.scores.values.shape, strict=True))
    if data.scores.dataset_names == (NO_DATASET,):
        del sizes["dataset"]
    text = listed(plural(size, noun) for noun, size in sizes.items())
    if count := int(data.gaps.sum()):
        return f"{text}; {plural(count, 'gap')} ({percent(data.gaps.mean())})"
    return f"{text}; no gaps" if data.all_finished else text


def _runs(data: Prepared, numbers: bool, averaged: bool) -> str:
    if data.all_finished:
        return ""
    counts = wording.run_counts(data)
    lacking = [j for j, x in enumerate(data.metrics) if any(map(wording.lacks_runs, x.parts))]
    rules = (
        wording.run_rules(data)
        + wording.shared_replicates(data)
        + (wording.stand_ins(data, averaged) if numbers else [])
    )
    if numbers and averaged and (count := sum(reversals(data, j)[0] for j in lacking)):
        rules[-1] += f", which reversed {plural(count, 'result')} of a pair on its shared runs"
    return "; ".join([counts[0].lower() + counts[1:], *rules])


def data_facts(
    data: Prepared, size: str | None = None, numbers: bool = False, averaged: bool = True
) -> list[str]:
    """What was read and how it was prepared.

    `size` describes the part of the table that was used, if that was not all of it. `numbers` says
    that the analysis computes on the prepared values, and not only on ranks. `averaged` is False
    if it takes the replicates themselves as its observations.
    """
    size = size or _size(data)
    if (replicates := data.replicates) and data.all_finished and averaged:
        counts = listed(dict.fromkeys(replicates), word="to")
        size += f"; each score is the mean of {counts} replicates"
    facts = {
        "data": size,
        "runs": _runs(data, numbers, averaged),
        "metrics": wording.merging(data),
        "scores": wording.scaling(data) and f"within each dataset, {wording.scaling(data)}",
        "dataset weights": wording.weighting(data),
    }
    lines = (f"{name}: {text}" for name, text in facts.items() if text)
    return [Fact(line) for line in (data.reading_text(), *lines)]
