"""The results of tsml and tsml-eval: one file per estimator, with one column per resample."""

from dataclasses import replace
from pathlib import Path

from beam._core.errors import BeamError
from beam.io._formats.sheet import Sheet, with_keys
from beam.io._producers.source import Source


def resamples(sheet: Sheet, source: Source) -> Sheet | None:
    """The file is named ESTIMATOR_METRIC.csv, or ESTIMATOR_TESTFOLDS.csv by the Java package."""
    corner, *columns = sheet.header or [""]
    if corner.casefold() not in ("folds:", "resamples:") or not all(map(str.isdecimal, columns)):
        return None
    tool, _, metric = Path(source.name.removesuffix(".gz")).stem.rpartition("_")
    if not (tool and source.path) and "tool" not in source.given:
        raise BeamError(
            f"{source.name} holds the resamples of one estimator, but does not say which. Name the "
            "file as in HC2_accuracy.csv, or use a path with the wildcard {tool}."
        )
    keys = {"tool": tool} | ({"metric": metric} if tool and "FOLDS" not in metric else {})
    sheet = replace(sheet, header=["dataset", *(f"resample{x}" for x in columns)], producer="tsml")
    return with_keys(sheet, {role: x for role, x in keys.items() if role not in source.given})
