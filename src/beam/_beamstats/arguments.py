"""The arguments of an R call, which `describe` in r-package/R/convert.R has described."""

import inspect
import json
import typing
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from beam._core import checks, foreign
from beam._core.errors import BeamError, collecting, option
from beam._core.options import Declared, declared
from beam._core.registry import ANALYSES
from beam._core.text import listed, plural
from beam.analysis._inputs import gather, long_table
from beam.analysis._stored import restore
from beam.cards import Registry
from beam.data._scores import Scores
from beam.data._stored import scores_reader
from beam.io._notation import usual_role
from beam.io._options import ReadOptions
from beam.stats._blocks import read_blocks

_NOUNS = ("tool", "dataset", "metric")


def _replace_numbers(value: Any, label: Callable[[float], str]) -> Any:
    if isinstance(value, dict):
        return {key: _replace_numbers(item, label) for key, item in value.items()}
    if isinstance(value, list):
        return [_replace_numbers(item, label) for item in value]
    return label(value) if type(value) in (int, float) else value


def _has_numbers(value: Any) -> bool:
    items = value.values() if isinstance(value, dict) else value
    return (
        any(map(_has_numbers, items))
        if isinstance(value, dict | list)
        else type(value) in (int, float)
    )


def _labelled(value: Any, labels: Sequence[str], noun: str) -> Any:
    """The value with a label in place of each number. A label wins over a position."""

    def label(number: float) -> str:
        if checks.find(number, labels) is not None:
            return str(number)
        if isinstance(number, int) and 1 <= number <= len(labels):
            return labels[number - 1]
        raise BeamError(
            f"There is no {noun} {number}. Positions count from 1, and the scores have "
            f"{plural(len(labels), noun)}: {listed(labels, 15)}."
        )

    return _replace_numbers(value, label)


def _noun(option: Declared) -> str | None:
    """The axis whose labels an option takes: drop_tools takes tools, as does the metavar TOOL."""
    words = (option.name.removeprefix("drop_"), str(option.about.metavar).lower())
    return next((noun for noun in _NOUNS if {noun, f"{noun}s"} & {*words}), None)


def _in_analysis(name: str, arguments: Mapping[str, Any], numbered: list[str]) -> dict[str, Any]:
    options = ANALYSES[name].options
    reading = {
        key: arguments[key]
        for key in ("metric", "metrics", "tools_in")
        if key in arguments and key not in numbered
    }
    with collecting():
        scores = gather(arguments["scores"], options(**reading), Registry(arguments.get("cards")))
    axes = dict(
        zip(_NOUNS, (scores.tool_names, scores.dataset_names, scores.metric_ids), strict=True)
    )
    found = {}
    for each in declared(options):
        if each.name in numbered:
            value, noun = arguments[each.name], _noun(each)
            found[each.name] = (
                _labelled(value, axes[noun], noun) if noun else _replace_numbers(value, str)
            )
    return found


def _in_test(arguments: Mapping[str, Any], numbered: list[str]) -> dict[str, Any]:
    columns = arguments.get("tool"), arguments.get("dataset"), arguments.get("score")
    with collecting():
        tools = read_blocks(
            arguments["scores"], tools_in=arguments.get("tools_in", "rows"), columns=columns
        ).tools
    return {key: _labelled(arguments[key], tools, "tool") for key in numbered}


def resolved(
    name: str, arguments: Mapping[str, Any], types: Mapping[str, set[Any]]
) -> dict[str, Any]:
    """New values for the arguments that give a position."""
    if type(sheet := arguments.get("sheet")) is int:
        return {"sheet": checks.whole(sheet, "sheet", 1) - 1}
    if isinstance(scores := getattr(arguments.get("result"), "scores", None), Scores):
        axes = {"control": "tool", "metric": "metric"}  # the options of figures
        named = axes.keys() & arguments.keys()
        return {x: _labelled(arguments[x], scores._axes[axes[x]], axes[x]) for x in named}
    if "scores" not in arguments or name == "paper":
        return {}
    numbered = [
        key
        for key, value in arguments.items()
        if key != "scores" and str in types[key] and _has_numbers(value)
    ]
    if name in ANALYSES:
        numbered = [key for key in numbered if not types[key] & {int, float, Any}]
        return _in_analysis(name, arguments, numbered) if numbered else {}
    numbered = [key for key in numbered if key not in ("groups", "weights")]  # of the datasets
    return _in_test(arguments, numbered) if numbered else {}


Node = Mapping[str, Any]
Run = Callable[[str, Mapping[str, Any]], Any]
_AXES = ("tool", "dataset")
# The parameters that hold the data, as opposed to options.
_DATA = ("scores", "source", "x", "y")


def _values(node: Node) -> Any:
    """The elements of an atomic vector as a flat array, in which NA is NaN or None."""
    mode, numbers = node["mode"], np.array(node["values"], float).ravel()
    gaps = np.isnan(numbers)
    if mode in ("character", "integer64"):
        levels = map(int if mode == "integer64" else str, node["levels"])
        return np.array([None, *levels], object)[np.where(gaps, 0, numbers).astype(np.int64)]
    if mode == "double" or gaps.any():
        return np.where(gaps, np.nan, numbers)
    return numbers.astype(bool if mode == "logical" else np.int64)


def _column(node: Node) -> Any:
    values = _values(node)
    if node["mode"] == "integer64":
        return pd.array(values, "Int64")
    if node["mode"] == "logical" and not np.isnan(values).all():
        return pd.array(values, "boolean") if np.isnan(values).any() else values
    return values


def _frame(node: Node) -> pd.DataFrame:
    columns = {j: _column(column) for j, column in enumerate(node["items"])}
    frame = pd.DataFrame(columns).set_axis(node["names"], axis="columns")
    if derived := node["derived"]:  # A function of the scores is another metric than theirs.
        for name in (x for x in frame if usual_role(str(x)) == "metric" or x in derived[1:]):
            frame[name] = derived[0] + " of " + frame[name].astype(str)
    return frame.set_axis(node["rows"]) if node["rows"] else frame


def _array(node: Node) -> Any:
    """A matrix or an array, with its labels."""
    values = np.asarray(_values(node)).reshape(node["dim"], order="F")
    labels = [axis or None for axis in node["dimnames"]]
    if not any(labels):
        return values
    if values.ndim == 2:
        return foreign.labelled_matrix(values, labels, node["axes"])
    if any(map(usual_role, node["axes"])):
        return long_table(values, labels, node["axes"])
    return long_table(values, labels, ("tool", "dataset", "metric")) if values.ndim == 3 else values


def _blocks(scores: Any) -> dict[str, Any]:
    """R has the tools in columns, unless the name of an axis or a first column says otherwise."""
    if not isinstance(scores, pd.DataFrame) or not scores.size:
        return {}
    if scores.index.dtype.kind == "i" and usual_role(str(first := scores.columns[0])) in _AXES:
        scores = scores.iloc[:, 1:].set_axis(pd.Index(scores.iloc[:, 0], name=first))
    down, across = (usual_role(str(axis.name)) for axis in scores.axes)
    turned = down == "tool" or across == "dataset"
    return {"scores": scores, "tools_in": "rows" if turned else "columns"}


def _result(node: Node, run: Run) -> Any:
    """The Python object of a result: from its JSON or, for a single test, by repeating the call."""
    with collecting():
        if node["call"]:
            found = run(node["call"]["name"], node["call"]["arguments"])
        elif not node["json"]:
            raise BeamError("This part has lost its result. Take it from the result with $ or [[.")
        elif (data := json.loads(node["json"]))["kind"] == "scores":
            found = scores_reader(data["run_tables"])(data["scores"])
        else:
            found = restore(data)
    for step in node["path"]:
        if isinstance(found, list | tuple):
            found = found[int(step)]
        else:
            found = found[step] if isinstance(found, Mapping) else getattr(found, step)
    return found


def _scalars(node: Node) -> list[Any]:
    """The elements of a vector as Python's own scalars. A whole number becomes an int."""

    def scalar(item: Any) -> Any:
        if not isinstance(item, float):
            return item
        if node["mode"] == "logical" or item != item:
            return None if item != item else bool(item)
        return int(item) if item.is_integer() and abs(item) <= 2**53 else item

    return [scalar(item) for item in _values(node).tolist()]


def _plain(node: Node | None, name: str, run: Run, keep_names: bool = True) -> Any:
    """An option. A vector of one element is a scalar, and whatever has names is a mapping."""
    if node is None:
        return None
    if node["mode"] == "result":
        return _result(node, run)
    if node["mode"] == "frame":  # Row numbers that sorting has left are no labels of annotations.
        numbered = node["rows"] and not isinstance(node["rows"][0], str)
        return _frame({**node, "rows": None} if numbered and name not in _DATA else node)
    if node.get("dim"):
        array = _array(node)
        return array.tolist() if isinstance(array, np.ndarray) else array
    is_list = node["mode"] == "list"
    items = [_plain(item, name, run) for item in node["items"]] if is_list else _scalars(node)
    if not (names := keep_names and node["names"]):
        return items[0] if len(items) == 1 and not is_list else items
    if "" in names or len(set(names)) < len(names):
        raise BeamError(
            f"Each element of {option(name)} needs a name of its own, or none may have one."
        )
    return dict(zip(names, items, strict=True))


def _data(node: Node | None, name: str, run: Run) -> Any:
    """Scores or a variable. Text is a path, and a named vector is a Series."""
    if node is not None and node["mode"] == "python":
        return node["value"]
    if node is not None and node.get("dim"):
        return _array(node)
    items = node["items"] if node and node["mode"] == "list" and node["names"] else ()
    if items and all(x and x["mode"] in ("double", "integer") for x in items):
        raise BeamError(
            "The names of a list could be tools or datasets. For one row per name, pass "
            "do.call(rbind, x)."
        )
    if node is None or node["mode"] in ("result", "frame", "list", "character"):
        return _plain(node, name, run, keep_names=False)
    values = np.array(_values(node), float)
    return pd.Series(values, node["names"]) if node["names"] else values


def _paired(x: Any, y: Any) -> tuple[Any, Any]:
    """Two variables are joined by name only if their names are distinct and some are shared."""
    both = (x, y)
    named = all(isinstance(v, pd.Series) and v.index.is_unique for v in both)
    if named and x.index.isin(y.index).any():
        return both
    x, y = (v.to_numpy() if isinstance(v, pd.Series) else v for v in both)
    return x, y


def _leaves(kind: Any) -> Iterator[Any]:
    """A type and all the types inside it."""
    yield typing.get_origin(kind) or kind
    for argument in typing.get_args(kind):
        yield from _leaves(argument)


def reader_options(analysis: str) -> dict[str, str]:
    """The options of `load_scores` that an analysis takes in R, each with its name there."""
    own = ANALYSES[analysis].options.__struct_fields__
    names = {
        x.name: "metric_column" if x.name == "metric" else x.name for x in declared(ReadOptions)
    }
    return {name: spelled for name, spelled in names.items() if spelled not in own}


def reader_arguments(analysis: str, given: Mapping[str, Any]) -> dict[str, str]:
    """Those of them that were given. Where a table is read, the reader is told of its tools."""
    found = {
        name: key for name, key in reader_options(analysis).items() if given.get(key) is not None
    }
    return found | {"tools_in": "tools_in"} if found and given.get("tools_in") else found


def accepted_types(name: str, function: Callable[..., Any]) -> dict[str, set[Any]]:
    """For each parameter of a function, the types that occur in its declaration."""
    parameters = inspect.signature(function).parameters
    kinds = {key: [parameter.annotation] for key, parameter in parameters.items()}
    if name in ANALYSES:
        kinds |= {each.name: list(each.types) for each in declared(ANALYSES[name].options)}
    return {
        key: {leaf for kind in members for leaf in _leaves(kind) if isinstance(leaf, type)}
        for key, members in kinds.items()
    }


def python_arguments(
    name: str, function: Callable[..., Any], given: Mapping[str, Node | None], run: Run
) -> dict[str, Any]:
    """The keyword arguments for the function `beam.NAME`."""
    types, arguments = accepted_types(name, function), {}
    takes_any = inspect.getfullargspec(function).varkw
    for key, node in given.items():
        if key not in types and not takes_any:
            raise BeamError(
                f"This version of beam has no option {option(key)}. Install beam and beamstats "
                "from the same clone, with Rscript r-package/tools/install.R."
            )
        if key in _DATA:
            arguments[key] = _data(node, key, run)
        else:
            keep_names = bool(types.get(key, {Any}) & {dict, Mapping, Any})
            arguments[key] = _plain(node, key, run, keep_names)
    if name.startswith("stats.") and "tools_in" in arguments:
        arguments |= _blocks(arguments["scores"])
    if "y" in arguments:
        arguments["x"], arguments["y"] = _paired(arguments["x"], arguments["y"])
    if name == "paper" and "metric_column" in arguments:
        arguments["metric"] = arguments.pop("metric_column")
    if arguments.get("alternative") == "two.sided":
        arguments["alternative"] = "two-sided"
    return arguments | resolved(name, arguments, types)
