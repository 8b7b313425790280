"""Google Benchmark's JSON and CSV. In the name sort/1000, sort is the tool and 1000 the dataset."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

from beam._core.errors import BeamError, Fact, warn
from beam.io._formats.sheet import Sheet, cell_text
from beam.io._producers.source import Source, has_keys, produced

_SECONDS = {"ns": 1e-9, "us": 1e-6, "ms": 1e-3, "s": 1.0}
_TIMES = ("real_time", "cpu_time")
_AGGREGATES = ("_mean", "_median", "_stddev", "_cv", "_BigO", "_RMS")


def _sheet(entries: Sequence[Mapping[str, Any]], source: Source) -> Sheet:
    rows, seen = [], Counter[str]()
    runs = [x for x in entries if not x["name"].endswith(_AGGREGATES)]
    listed = {x["name"] for x in runs}
    # Under --benchmark_report_aggregates_only, the mean is all that there is.
    runs += [x for x in entries if x["name"][-5:] == "_mean" and x["name"][:-5] not in listed]
    for entry in runs:
        name = entry["name"].removesuffix("_mean")
        tool, _, dataset = name.partition("/")
        seen[name] += 1
        row = {"tool": tool, "dataset": name if "tool" in source.given else dataset or "all"}
        row |= {"replicate": seen[name], "status": "ok"}
        if entry.get("error_occurred") in (True, "true", "True") or entry.get("skipped"):
            row["status"] = "not_run" if entry.get("skipped") else "crash"
        elif (unit := entry.get("time_unit")) in _SECONDS:
            row |= {time: float(entry[time]) * _SECONDS[unit] for time in _TIMES}
        else:
            raise BeamError(f"In {source.name}, {name} has the unknown time_unit {unit!r}.")
        rows.append(row)
    text = "The times of Google Benchmark were converted to seconds."
    warn([Fact("units_converted", text)])
    return produced("Google Benchmark", rows, source)


def report(data: Any, source: Source) -> Sheet | None:
    return _sheet(data["benchmarks"], source) if has_keys(data, "context", "benchmarks") else None


def table(sheet: Sheet, source: Source) -> Sheet | None:
    if sheet.header[:5] != ["name", "iterations", *_TIMES, "time_unit"]:
        return None
    rows = sheet.read(range(len(sheet.header)), ".").itertuples(index=False)
    entries = (dict(zip(sheet.header, map(cell_text, row), strict=True)) for row in rows)
    return _sheet([entry for entry in entries if entry["name"]], source)
