"""The options of the preparation, and the weights and groups of datasets that they name."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Annotated, Any

import msgspec
import numpy as np

from beam._core import checks, foreign
from beam._core.errors import BeamError, option
from beam._core.options import About
from beam._core.text import listed, suggestion
from beam._core.types import Floats, Ints, Names
from beam.data._items import CLUSTER, datasets_of
from beam.data._scores import Scores, entry_text

FAILURE_RULES = ("last", "gap", "fallback", "par2", "par10")


def _as_mapping(value: Any) -> Any:
    return value.to_dict() if foreign.is_pandas(value, "Series") else value


def _failure_rule(value: Any, name: str) -> str | float:
    if isinstance(value, str) and value.lower() in FAILURE_RULES:
        return value.lower()
    try:
        return checks.real(float(value) if isinstance(value, str) else value, name)
    except ValueError:
        words = ", ".join(f'"{word}"' for word in FAILURE_RULES)
        raise checks.refuse(name, f"{words} or a finite number", value) from None


def _on_failure(value: Any, name: str) -> str | float | dict[str, str | float]:
    if isinstance(value := _as_mapping(value), Mapping):
        return {str(key): _failure_rule(how, f"{name} of {key}") for key, how in value.items()}
    return _failure_rule(value, name)


def _reference(value: Any, name: str) -> str | tuple[str, ...]:
    names = tuple(map(str, [value] if isinstance(value, int) else checks.items(value, name)))
    return names[0] if len(names) == 1 else names


def _dataset_weights(value: Any, name: str) -> str | dict[str, float]:
    if isinstance(value := _as_mapping(value), str):
        return value
    if not isinstance(value, Mapping):
        raise checks.refuse(name, "a mapping by dataset, or the name of a column", value)
    return _weights_of(value.items())


def _weights_of(entries: Iterable[tuple[Any, Any]]) -> dict[str, float]:
    weights = {str(key): checks.real(x, f"The weight of {key}") for key, x in entries}
    for key, weight in weights.items():
        if weight < 0:
            raise checks.refuse(f"The weight of {key}", "at least 0", weight)
    return weights


class Preparation(msgspec.Struct, frozen=True, kw_only=True):
    """How failures are counted, how scores are scaled, and how datasets are weighted."""

    on_failure: Annotated[
        str | float | dict[str, str | float],
        About(
            'How a run that timed out, ran out of memory or crashed is counted: "last", "gap", '
            '"fallback", "par2", "par10" or a number. It may also be given for each metric.',
            words=FAILURE_RULES,
            check=_on_failure,
            metavar="HOW",
        ),
    ] = "last"
    fallback: Annotated[
        str | None,
        About('The tool whose score stands in for a failed run under "fallback".', metavar="TOOL"),
    ] = None
    scale: Annotated[
        str | None,
        About(
            "How scores are scaled within each dataset.",
            among=("min_max", "rank", "log", "ratio", "between"),
        ),
    ] = None
    reference: Annotated[
        str | tuple[str, ...] | None,
        About(
            'The tool to divide by under "ratio", or the two tools that mark 0 and 1 under '
            '"between".',
            check=_reference,
            metavar="TOOLS",
        ),
    ] = None
    clip: Annotated[bool, About('Whether to keep scores scaled "between" within 0 and 1.')] = False
    dataset_weights: Annotated[
        str | dict[str, float] | None,
        About(
            "A weight for each dataset, or a column of the dataset annotations. A column of "
            "numbers holds the weights, and the groups of a column of text get equal weight. Over "
            'items, "size" weights each dataset by its number of items.',
            check=_dataset_weights,
            metavar="HOW",
        ),
    ] = None

    def uses_fallback(self) -> bool:
        """Whether `fallback` has a meaning. An analysis may give it one of its own."""
        rules = self.on_failure
        return "fallback" in (rules.values() if isinstance(rules, Mapping) else [rules])

    def uses_reference(self) -> bool:
        """Whether `reference` has a meaning. An analysis may give it one of its own."""
        return self.scale in ("ratio", "between")


@dataclass(frozen=True, eq=False)
class Weighting:
    weights: Floats | None = None  # they sum to 1; None if they are equal
    groups: Ints | None = None  # the index of each dataset's group
    group_names: Names = ()


def annotation_name(scores: Scores, noun: str, name: str, argument: str) -> str:
    """A column of the annotations, as the table spells it. The option `argument` named it."""
    columns = list(scores._tool_info if noun == "tool" else scores._dataset_info)
    if (found := checks.find(name, columns)) is None:
        known = f" The {noun}s are described by {listed(columns)}." if columns else ""
        raise BeamError(
            f"{option(argument, name)} needs a column that describes the {noun}s."
            f"{suggestion(name, columns)}{known} Name the column, or a table that has it, with "
            f"{option(f'{noun}_info')} when the scores are read."
        )
    return columns[found]


def annotation(scores: Scores, noun: str, column: str, argument: str) -> list[str]:
    """The entries of a column of the tool or dataset annotations, one per label, as text."""
    info = scores._tool_info if noun == "tool" else scores._dataset_info
    column = annotation_name(scores, noun, column, argument)
    entries = [info[column].get(name) for name in scores._axes[noun]]
    blank = [x is None or x != x for x in entries]
    if any(blank):
        names = (name for name, lacks in zip(scores._axes[noun], blank, strict=True) if lacks)
        raise BeamError(f"The column {column} has no entry for {listed(names)}.")
    return [entry_text(x) for x in entries if x is not None]


def _given_weights(scores: Scores, given: Mapping[str, float]) -> Floats:
    names, others = scores.dataset_names, set(scores._origin.left_out.get("dataset", ()))
    for name in given.keys() - others - set(names):
        checks.position(name, names, "dataset")
    if lacking := [name for name in names if name not in given]:
        raise BeamError(f"{option('dataset_weights')} has no weight for {listed(lacking)}.")
    weights = np.array([given[name] for name in names], float)
    if not weights.any():
        raise BeamError(f"{option('dataset_weights')} gives every dataset a weight of 0.")
    return weights / weights.max()


def _holds_numbers(scores: Scores, name: str) -> bool:
    entries = scores._dataset_info[annotation_name(scores, "dataset", name, "dataset_weights")]
    return not any(isinstance(entry, str) for entry in entries.values())


def _item_weighting(scores: Scores, given: str | Mapping[str, float] | None) -> Weighting:
    """The items share the weight of their dataset, and their groups are their clusters."""
    datasets, home = datasets_of(scores)
    sizes, shares = np.bincount(home), None
    if given == "size" and given not in datasets._dataset_info:
        shares = sizes * 1.0
    elif given is not None:
        shares = weighting(datasets, given).weights
    weights = ((1.0 if shares is None else shares) / sizes)[home]
    equal = np.allclose(weights, weights[0], 1e-12, 0)
    groups, names = None, []
    if CLUSTER in scores._dataset_info:
        distinct, groups = np.unique(
            annotation(scores, "dataset", CLUSTER, "cluster"), return_inverse=True
        )
        names = distinct.tolist()
    return Weighting(None if equal else weights / weights.sum(), groups, tuple(names))


def weighting(scores: Scores, given: str | Mapping[str, float] | None) -> Weighting:
    """The weights that `dataset_weights` asks for."""
    if scores._origin.items == "across":
        return _item_weighting(scores, given)
    if given is None:
        return Weighting()
    groups, names = None, []
    if isinstance(given, str) and _holds_numbers(scores, given):
        entries = annotation(scores, "dataset", given, "dataset_weights")
        weights = _given_weights(
            scores, _weights_of(zip(scores.dataset_names, map(float, entries), strict=True))
        )
    elif isinstance(given, str):
        entries = annotation(scores, "dataset", given, "dataset_weights")
        distinct, groups = np.unique(entries, return_inverse=True)
        weights, names = 1 / np.bincount(groups)[groups], distinct.tolist()
    else:
        weights = _given_weights(scores, given)
    equal = (weights == weights[0]).all()
    return Weighting(None if equal else weights / weights.sum(), groups, tuple(names))
