"""MTEB's results: MODEL/REVISION/TASK.json, beside a model_meta.json."""

from dataclasses import replace
from pathlib import Path
from statistics import fmean
from typing import Any

from beam._core.errors import BeamError, Fact, warn
from beam.io._formats.sheet import Sheet
from beam.io._producers.source import Source, has_keys, produced


def task_result(data: Any, source: Source) -> Sheet | None:
    if source.name.endswith("model_meta.json") and has_keys(data, "name", "revision"):
        return produced("MTEB", [], source)
    if not has_keys(data, "task_name", "mteb_version", "scores"):
        return None
    folders = Path(source.path).parent.parts[-2:] if source.path else ()
    if len(folders) < 2 and "tool" not in source.given:
        raise BeamError(f"{source.name} does not name its model. Pass the folder that MTEB wrote.")
    labels = dict(zip(("tool", "revision"), folders, strict=False)) | {"dataset": data["task_name"]}
    # `where` may choose splits and subsets. The others are averaged, as MTEB does.
    apart = {"split", "hf_subset"} & set(source.request.options.where or ())
    parts: dict[tuple[tuple[str, str], ...], list[tuple[str, float]]] = {}
    for split, subsets in data["scores"].items():
        for subset in subsets:
            key = tuple((x, {"split": split, **subset}[x]) for x in apart)
            score = subset["main_score"]
            name = f"{split}/{subset.get('hf_subset')}"
            parts.setdefault(key, []).append((name, float("nan") if score is None else score))
    if any(len(scores) > 1 for scores in parts.values()):
        text = "The main score of a task is its mean over the splits and subsets."
        warn([Fact("subsets_averaged", text, methods=text)])
    rows = [
        labels | dict(key) | {"subsets": " ".join(names), "main_score": fmean(scores)}
        for key, found in parts.items()
        for names, scores in [zip(*sorted(found), strict=True)]
    ]
    return replace(produced("MTEB", rows, source), settings=frozenset({"revision"}))
