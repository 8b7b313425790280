"""beam.yaml: one input, and the analyses to run on it. docs/command-line.md describes the keys."""

import hashlib
import os
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from beam._core import checks, limits
from beam._core.errors import BeamError
from beam._core.files import as_path, read_bytes
from beam._core.options import declared
from beam._core.registry import ANALYSES
from beam._core.text import listed
from beam._core.yaml_files import check_version, convert, read_yaml, tidy_mapping
from beam.analysis._inputs import dropped_labels
from beam.analysis._options import Common, ManyMetrics, OneMetric
from beam.analysis._rank.options import MethodOptions, Options
from beam.cards import Card, Registry
from beam.cards._card import name_key
from beam.data._scores import Scores
from beam.data._workflow import Workflow
from beam.io._options import ReadOptions


class _Weighting(msgspec.Struct):
    method: str | None = None
    values: list[float] | dict[str, float] | None = None
    comparisons: list[list[float | str]] | None = None


class _Aggregation(MethodOptions, frozen=True, kw_only=True):
    method: str = "saw"


class _Sensitivity(msgspec.Struct):
    n_samples: int = 1000
    choice_grid: bool = False


class _Nested(msgspec.Struct):
    weighting: str | _Weighting | None = None
    aggregation: str | _Aggregation | None = None
    sensitivity: bool | _Sensitivity = True


_SHORT_KEYS = (*_Nested.__struct_fields__, *Options.__struct_fields__)


def _weights(weighting: str | _Weighting) -> dict[str, Any]:
    if isinstance(weighting, str):
        return {"weights": weighting}
    method, judged = weighting.method and name_key(weighting.method), weighting.comparisons
    if weighting.values is None:
        return {"weights": method or ("ahp" if judged else "equal"), "comparisons": judged or None}
    if method not in (None, "given") or judged:
        raise BeamError("Under `weighting`, give `values` or a `method`, not both.")
    return {"weights": weighting.values}


def _method(aggregation: str | _Aggregation) -> dict[str, Any]:
    if isinstance(aggregation, str):
        return {"method": aggregation}
    given = {k: v for k, v in msgspec.structs.asdict(aggregation).items() if v is not None}
    return {"method": given.pop("method"), "method_options": given}


def _short_form(keys: Mapping[str, Any], where: str) -> dict[str, Any]:
    nested = convert({name: keys.get(name) for name in _Nested.__struct_fields__}, _Nested, where)
    plain = {k: v for k, v in keys.items() if k not in _Nested.__struct_fields__}
    found = _weights(nested.weighting) if nested.weighting else {}
    found |= _method(nested.aggregation) if nested.aggregation else {}
    if isinstance(nested.sensitivity, _Sensitivity):
        found |= msgspec.structs.asdict(nested.sensitivity)
    if twice := set(found) & set(plain):
        raise BeamError(f"{where} gives `{twice.pop()}` in two places. Keep one.")
    return {**plain, **found, "sensitivity": bool(nested.sensitivity)}


_S = TypeVar("_S", bound=msgspec.Struct)
_OWN_KEYS = ("format_version", "inputs", "metrics", "cards", "analyses", "outputs")
# At the top of the file, these are the defaults of each analysis that has them.
_DEFAULT_KEYS = (*Common.__struct_fields__, "seed", "missing")


class _Inputs(ReadOptions, frozen=True, kw_only=True):
    scores: str | list[str]


class _Metrics(msgspec.Struct):
    metrics: str | list[str | dict[str, Any]] | None = None
    cards: str | list[str | dict[str, Any]] = []


@dataclass(frozen=True)
class Step:
    """One analysis of a project."""

    kind: str
    options: Common
    outputs: Any  # as typed; the publish layer reads them


@dataclass(frozen=True)
class Project:
    """A checked beam.yaml. Its paths are resolved."""

    path: Path
    source: Path | list[Path]
    reading: ReadOptions
    cards: list[Card]
    card_files: list[Path]
    steps: dict[str, Step]
    outputs: Any
    single: bool  # whether the file describes one ranking, without `analyses`
    sha256: str


def beside(project: Path, value: Any) -> Any:
    """Text, or each text in a list, as a path relative to the file."""
    if isinstance(value, list):
        return [beside(project, item) for item in value]
    if not isinstance(value, str):
        return value
    return project.parent / as_path(value, "A path in beam.yaml")


def _with_paths(options: _S, project: Path) -> _S:
    """The options with their paths resolved. Text that names no file may name a column."""

    def resolve(value: Any) -> Any:
        if isinstance(value, list | tuple):
            return type(value)(map(resolve, value))
        path = beside(project, value)
        return path if isinstance(value, str) and any(map(os.path.exists, (path, value))) else value

    names = (each.name for each in declared(type(options)) if each.about.path)
    return msgspec.structs.replace(options, **{x: resolve(getattr(options, x)) for x in names})


def _amended(entry: Mapping[str, Any], registry: Registry, where: str) -> Card:
    fields = {name_key(key): value for key, value in entry.items()}
    if known := registry.find(fields.get("id", "")):
        inherited = {**known.to_dict(), "aliases": ()}
        if known.normalization == "target_relative":
            del inherited["normalization"]
        fields = inherited | fields
    return convert(fields, Card, where)


def _cards(given: _Metrics, path: Path) -> tuple[list[str] | None, list[Card], list[Path]]:
    """The metrics, the cards and the card files. An entry under `metrics` amends a known card."""
    registry = Registry(beside(path, given.cards))
    names, amended = [], []
    for i, entry in enumerate(checks.items(given.metrics or (), "metrics")):
        if isinstance(entry, dict):
            amended.append(_amended(entry, registry, f"{path}, metrics[{i}]"))
        names.append(entry if isinstance(entry, str) else amended[-1].id)
    taken = {name_key(card.id) for card in amended}
    others = [
        msgspec.structs.replace(
            card, aliases=tuple(a for a in card.aliases if name_key(a) not in taken)
        )
        for card in registry._own
        if name_key(card.id) not in taken
    ]
    return None if given.metrics is None else names, amended + others, registry._files


def _step(entry: Any, defaults: Mapping[str, Any], where: str, path: Path) -> Step:
    if not isinstance(entry, Mapping):
        raise BeamError(f"{where} must hold keys with values, such as `kind: compare`.")
    fields = {name_key(str(key)): value for key, value in entry.items()}
    if "kind" not in fields:
        raise BeamError(f"{where} needs a `kind`: {listed(ANALYSES, 20, 'or')}.")
    kind = checks.choice(name_key(str(fields.pop("kind"))), ANALYSES, f"The kind in {where}")
    struct, outputs = ANALYSES[kind].options, fields.pop("outputs", None)
    inherited = {k: v for k, v in defaults.items() if k in struct.__struct_fields__}
    if issubclass(struct, OneMetric) and len(defaults["metrics"] or ()) == 1:
        inherited["metric"] = defaults["metrics"][0]
    if fields.get("metric") is not None or not issubclass(struct, ManyMetrics):
        inherited.pop("metrics", None)
    return Step(kind, _with_paths(convert(inherited | fields, struct, where), path), outputs)


def _steps(data: dict[str, Any], metrics: list[str] | None, path: Path) -> dict[str, Step]:
    rest = {key: value for key, value in data.items() if key not in _OWN_KEYS}
    if "analyses" not in data:
        entry = {"kind": "rank", **_short_form(rest, str(path))}
        return {"rank": _step(entry, {"metrics": metrics}, str(path), path)}
    if stray := [f"`{key}`" for key in rest if key not in _DEFAULT_KEYS]:
        raise BeamError(
            f"{path} has `analyses`, so {listed(stray)} cannot stand at its top. Give each "
            "analysis its own options, under the names of its Python arguments."
        )
    if not isinstance(data["analyses"], Mapping) or not data["analyses"]:
        raise BeamError(f"In {path}, `analyses` must give each analysis a name and its options.")
    return {
        str(name): _step(entry, rest | {"metrics": metrics}, f"{path}, analysis {name}", path)
        for name, entry in data["analyses"].items()
    }


def read_project(path: Path, content: bytes | None = None) -> Project:
    """`content` is that of a file that is not yet written."""
    content = content or read_bytes(path, limits.YAML_BYTES)
    raw, where = read_yaml(path, content), str(path)
    if isinstance(raw, dict):  # This comes before the keys, which a later format may add to.
        check_version(raw.get("format_version", 1), where)
    data = tidy_mapping(raw, dict.fromkeys([*_OWN_KEYS, *_SHORT_KEYS]), where)
    if "inputs" not in data:
        raise BeamError(f"{path} needs `inputs`, such as `inputs: {{scores: results.csv}}`.")
    reading = msgspec.structs.asdict(convert(data["inputs"], _Inputs, f"{path}, inputs"))
    source = beside(path, reading.pop("scores"))
    given = convert({key: data.get(key) for key in _Metrics.__struct_fields__}, _Metrics, where)
    metrics, cards, files = _cards(given, path)
    return Project(
        path,
        source,
        _with_paths(ReadOptions(**reading), path),
        cards,
        files,
        _steps(data, metrics, path),
        data.get("outputs"),
        single="analyses" not in data,
        sha256=hashlib.sha256(content).hexdigest(),
    )


def _read_once(project: Project) -> Scores:
    """The input, with the metrics that any of the analyses needs."""
    from beam.io._runs.scores import read_table

    options = [step.options for step in project.steps.values()]
    asked = [each.wanted_metrics() for each in options]
    wanted = None
    if None not in asked:
        wanted = list(dict.fromkeys(x for names in asked for x in checks.items(names, "metrics")))
    wides = {each.wide if each.needs_datasets else None for each in options}
    wide = wides.pop() if len(wides) == 1 else None
    dropped = set.intersection(*(set(dropped_labels(each)) for each in options))
    cards = Registry(project.cards)
    return read_table(project.source, project.reading, wanted, wide, None, cards, [*dropped])


def _run_step(step: Step, scores: Scores, project: Project) -> Workflow:
    arguments = msgspec.structs.asdict(step.options)
    own = Registry(arguments["cards"])
    taken = {name_key(card.id) for card in own._own}
    arguments["cards"] = [*own._own, *(c for c in project.cards if name_key(c.id) not in taken)]
    result = ANALYSES[step.kind].function(scores, **arguments)

    files = (file.absolute() for file in (project.path, *project.card_files, *own._files))
    return replace(
        result,
        manifest=result.manifest
        | {"config": {"name": project.path.name, "sha256": project.sha256}},
        input_files=(*result.input_files, *files),
    )


def run_project(
    project: Project, refused: dict[str, BeamError] | None = None
) -> dict[str, Workflow]:
    """With `refused`, an analysis that fails is noted there, and the others go on."""
    scores, results = _read_once(project), {}
    for name, step in project.steps.items():
        try:
            results[name] = _run_step(step, scores, project)
        except BeamError as error:
            if project.single:
                raise
            if refused is None:
                raise type(error)(f"In the analysis {name}: {error}") from error
            refused[name] = error
    # No output may replace the input of any analysis.
    files = tuple({file: None for result in results.values() for file in result.input_files})
    return {name: replace(result, input_files=files) for name, result in results.items()}
