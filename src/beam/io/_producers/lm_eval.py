"""EleutherAI's lm-evaluation-harness: results_DATE.json, and samples_TASK_DATE.jsonl beside it."""

import functools
import re
from collections import Counter
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from beam._core.errors import BeamError, Fact, warn
from beam._core.files import read_bytes
from beam._core.text import listed
from beam.io._formats.records import parse_json
from beam.io._formats.sheet import Sheet
from beam.io._producers.source import Source, has_keys, produced

RESULTS, SAMPLES = "lm-evaluation-harness", "lm-evaluation-harness samples"
_SAMPLES_FILE = re.compile(r"samples_(.+)_(\d{4}-\d\d-\d\dT[\d.-]+)\.jsonl(?:\.gz)?")


def _model(data: Mapping[str, Any], source: Source) -> str:
    """Older versions do not write `model_name`."""
    arguments = str(data["config"].get("model_args"))
    found = re.search(r"\bpeft=([^,]+)", arguments) or re.search(r"pretrained=([^,]+)", arguments)
    return data.get("model_name") or (found[1] if found else source.name)


def _metric_names(keys: Iterable[tuple[str, str]], source: Source) -> dict[tuple[str, str], str]:
    """A metric keeps the name of its filter, as in exact_match,strict-match, if it has several."""
    keys = list(dict.fromkeys(keys))
    chosen = "filter" in (source.request.options.where or {})
    counts = Counter(metric for metric, _ in keys)
    return {
        key: full if (counts[key[0]] > 1 and not chosen) or source.request.claims(full) else key[0]
        for key in keys
        for full in [",".join(key)]
    }


def results(data: Any, source: Source) -> Sheet | None:
    if not has_keys(data, "results", "versions", "config"):
        return None
    groups = {*data.get("groups", ()), *(k for k, v in data.get("group_subtasks", {}).items() if v)}
    if totals := [task for task in data["results"] if task in groups]:
        text = (
            f"The totals of groups of tasks are no datasets, and were left out: {listed(totals)}."
        )
        warn([Fact("summaries_left_out", text)])
    parents = {x: group for group, tasks in data.get("group_subtasks", {}).items() for x in tasks}
    rows, polarity, tool = [], {}, _model(data, source)
    for task, entries in data["results"].items():
        scores = {
            (metric, name or "none"): score
            for key, score in entries.items()
            for metric, _, name in [key.partition(",")]
            if not metric.endswith("_stderr") and (name or "configs" not in data)
        }
        for key, metric in _metric_names(scores if task not in groups else (), source).items():
            labels = {"tool": tool, "dataset": task, "group": parents.get(task), "filter": key[1]}
            labels["n_shot"] = data.get("n-shot", {}).get(task)
            labels["n_samples"] = data.get("n-samples", {}).get(task, {}).get("effective")
            rows.append(labels | {"metric": metric, "score": scores[key]})
            higher = data.get("higher_is_better", {}).get(task, {}).get(key[0])
            if higher is not None:
                polarity[metric] = "higher_is_better" if higher else "lower_is_better"
    return produced(RESULTS, rows, source, polarity)


@functools.lru_cache(8)
def _model_of_results(raw: bytes, name: str) -> Any:
    return parse_json(raw.decode(errors="replace"), name).get("model_name")


def samples(data: Any, source: Source) -> Sheet | None:
    """The task stands only in the name of the file, and the model in the results beside it."""
    records = data if isinstance(data, list) else [data]
    if not records or not all(has_keys(x, "doc_id", "filtered_resps") for x in records):
        return None
    found = _SAMPLES_FILE.fullmatch(Path(source.name).name)
    if not (found and source.path) and "tool" not in source.given:
        raise BeamError(
            f"{source.name} holds samples of lm-evaluation-harness, which do not name their model "
            "or task. Keep the name that it gave the file, or use a path with wildcards, such as "
            "{tool}/{dataset}.jsonl."
        )
    labels = {"dataset": found[1]} if found else {}
    if found and source.path:
        beside = Path(source.path).with_name(f"results_{found[2]}.json")
        model = beside.is_file() and _model_of_results(read_bytes(beside), beside.name)
        labels["tool"] = model or beside.parent.name
    scores = [
        (record["doc_id"], (metric, record.get("filter", "none")), record[metric])
        for record in records
        for metric in record.get("metrics") or filter(source.request.is_metric, record)
        # A metric of the whole corpus, such as BLEU, has its ingredients here and no score.
        if isinstance(record.get(metric), int | float)
    ]
    names = _metric_names((key for _, key, _ in scores), source)
    rows = [
        labels | {"doc_id": item, "filter": key[1], "metric": names[key], "score": score}
        for item, key, score in scores
    ]
    return produced(SAMPLES, rows, source)
