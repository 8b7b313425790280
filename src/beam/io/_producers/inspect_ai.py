"""The logs of Inspect, in their JSON format. Each epoch of a sample is a replicate of an item."""

from collections.abc import Iterator, Mapping
from typing import Any

from beam._core.errors import BeamError
from beam.io._formats.sheet import Sheet
from beam.io._producers.source import Source, has_keys, produced

# As Inspect's value_to_float counts them: correct, partial, incorrect and no answer.
_GRADES = {"C": 1.0, "P": 0.5, "I": 0.0, "N": 0.0, "yes": 1.0, "no": 0.0}


def _scores(sample: Mapping[str, Any], shares: set[str]) -> Iterator[tuple[str, Any]]:
    for scorer, score in (sample.get("scores") or {}).items():
        value = score["value"]
        named = {f"{scorer}/{k}": v for k, v in value.items()} if isinstance(value, dict) else {}
        for name, each in (named or {"accuracy" if shares == {scorer} else scorer: value}).items():
            yield name, _GRADES.get(each, each) if isinstance(each, str) else each


def log(data: Any, source: Source) -> Sheet | None:
    """The only scorer whose mean Inspect reports as accuracy gives that metric."""
    if not has_keys(data, "version", "status", "eval") or not has_keys(data["eval"], "task"):
        return None
    if not data.get("samples"):
        raise BeamError(
            f"{source.name} is a log of Inspect without samples (its status is {data['status']}). "
            "Leave the file out, or run the evaluation again with its samples logged."
        )
    shares = {
        scorer["name"]
        for scorer in data["eval"].get("scorers") or ()
        if any("accuracy" in str(metric) for metric in scorer.get("metrics") or ())
    }
    rows = []
    for sample in data["samples"]:
        labels = {"tool": data["eval"]["model"], "dataset": data["eval"]["task"]}
        labels |= {"item": sample["id"], "replicate": sample["epoch"]}
        scores = dict(_scores(sample, shares))
        status = "ok" if scores else "crash" if sample.get("error") else "not_run"
        rows.append(labels | {"status": status} | scores)
    graded = shares if len(shares) > 1 else ()
    return produced("Inspect", rows, source, dict.fromkeys(graded, "higher_is_better"))
