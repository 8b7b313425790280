"""The options that analyses share, and the docstring that their declarations give."""

import inspect
import re
import textwrap
from collections.abc import Callable, Mapping, Sequence
from typing import Annotated, Any, ClassVar, TypeAlias, TypeVar

import numpy as np

from beam._core import checks
from beam._core.errors import BeamError
from beam._core.options import About, declared, split_items
from beam._core.text import listed
from beam._core.types import Frame, Names, Numbers, TableSource
from beam.cards import Registry
from beam.cards._registry import CardSource, by_metric
from beam.data._options import Preparation
from beam.data._scores import Scores

_F = TypeVar("_F", bound=Callable[..., Any])

# The types of the arguments of the Python functions.
ScoresLike: TypeAlias = Scores | TableSource | Numbers
CardsLike: TypeAlias = CardSource | Sequence[CardSource]
OnFailure: TypeAlias = str | float | Mapping[str, str | float]
DatasetWeights: TypeAlias = str | Mapping[str, float] | Frame
Seed: TypeAlias = int | np.random.Generator

# Declarations that several analyses use.
SeedOption = Annotated[
    int,
    About(
        "The seed of the random draws. Python also takes a NumPy Generator.",
        check=lambda value, name: checks.seed(value),
    ),
]
AlphaOption = Annotated[float, About("The significance level.", check=checks.probability)]
LevelOption = Annotated[float, About("The confidence level.", check=checks.probability)]

ResamplesOption = Annotated[
    int, About("The number of bootstrap resamples.", check=checks.resamples)
]


DatasetGroupsOption = Annotated[
    str | None,
    About(
        "A column of the dataset annotations whose groups, and not the single datasets, are taken "
        "as independent. The default is the column that `dataset_weights` names.",
        metavar="COLUMN",
    ),
]


OverOption = Annotated[
    str | None,
    About(
        "For a table with items, whether the sample is the items of these datasets, which is the "
        "default, or the datasets.",
        among=("items", "datasets"),
    ),
]

_SCORES = (
    "The runs or scores: a `Scores`, a path, a data frame, or an array that is tool by {wide} or "
    "tool by dataset by metric. See `load_scores` for the layouts of a table."
)


class Common(Preparation, frozen=True, kw_only=True):
    """The options of every analysis."""

    wide: ClassVar[str] = "dataset"  # what the columns of a wide table are taken to be
    needs_datasets: ClassVar[bool] = True  # whether a table of tools by metrics is refused
    needs_directions: ClassVar[bool] = True  # whether a metric without a direction is refused
    # Whether items take the place of the datasets: "always", "if_one" dataset, or "never".
    over_items: ClassVar[str] = "if_one"
    views: ClassVar[Mapping[str, str]] = {}  # parts of the result that a flag prints, with its help

    by: Annotated[
        str | None,
        About(
            "A column of the dataset annotations, within whose groups the analysis is repeated. "
            "The result is then a `ByGroup`, which maps each group to its result.",
            metavar="COLUMN",
        ),
    ] = None
    drop_tools: Annotated[str | list[str] | None, About("Tools to leave out.")] = None
    drop_datasets: Annotated[str | list[str] | None, About("Datasets to leave out.")] = None
    cards: Annotated[
        str | list[str | dict[str, Any]] | None,
        About(
            "A folder or file of your own metric cards. See `beam.cards.Registry`.",
            metavar="PATH",
            path=True,
        ),
    ] = None

    @classmethod
    def from_flags(cls, arguments: dict[str, Any]) -> dict[str, Any]:
        """The arguments, with whatever the given flags imply on the command line."""
        return arguments

    def wanted_metrics(self) -> Any:
        """The metrics that were asked for, or None for all."""
        return None


class OneMetric(Common, frozen=True, kw_only=True):
    """The options of an analysis of one metric."""

    metric: Annotated[
        str | list[str] | None,
        About(
            "The metric to analyse; for a wide table, its name. Given several, each dataset uses "
            "the one that has the most scores there.",
            metavar="ID",
        ),
    ] = None
    higher_is_better: Annotated[
        bool | None,
        About("The direction, for a metric without a card or to override it.", flags=()),
    ] = None

    def wanted_metrics(self) -> Any:
        return self.metric


class ManyMetrics(Common, frozen=True, kw_only=True):
    """The options of an analysis of several metrics."""

    metrics: Annotated[
        str | list[str] | None,
        About(
            "The metrics to use; by default all. For an array, these are their names.",
            flags=("--metrics", "--metric"),
        ),
    ] = None
    polarity: Annotated[
        str | list[str | None] | dict[str, str] | None,
        About(
            'The directions, "higher_is_better", "lower_is_better" or "target_value", for metrics '
            "without a card or to override one.",
            flags=(),
        ),
    ] = None

    def wanted_metrics(self) -> Any:
        return self.metrics


_TYPE_NAMES = {str: "str", int: "int", float: "float", bool: "bool", dict: "mapping"}


def _type_text(option: Any) -> str:
    if option.about.among:
        text = "{" + ", ".join(f'"{choice}"' for choice in option.about.among) + "}"
    else:
        kinds = (getattr(kind, "__origin__", kind) for kind in option.types)
        text = " or ".join(dict.fromkeys(_TYPE_NAMES.get(kind, "sequence") for kind in kinds))
    shown = f'"{option.default}"' if isinstance(option.default, str) else option.default
    return f"{text}, optional" if option.default is None else f"{text}, default {shown}"


def documented(options: type[Common]) -> Callable[[_F], _F]:
    """Put the declared options in place of ``{parameters}`` in the function's docstring."""
    entries = {"scores": ("Scores, path, data frame or array", _SCORES.format(wide=options().wide))}
    entries |= {each.name: (_type_text(each), each.about.text) for each in declared(options)}

    def entry(name: str) -> str:
        kind, text = entries[name]
        text = re.sub(r'"\w+"', r"``\g<0>``", text)
        return f"{name} : {kind}\n{textwrap.indent(textwrap.fill(text, 90), '    ')}"

    def decorate(function: _F) -> _F:
        parameters = "\n".join(map(entry, inspect.signature(function).parameters))
        function.__doc__ = (inspect.getdoc(function) or "").replace("{parameters}", parameters)
        return function

    return decorate


MetricGroups: TypeAlias = Mapping[str, str | Sequence[str]]


def typed_groups(
    values: Sequence[str], flag: str = "--metric-groups", example: str = "bio=ari,nmi"
) -> dict[str, list[str]]:
    """Read 'bio=ari,nmi;batch=kbet'. Each NAME= starts a group, so the flag may be repeated."""
    groups: dict[str, list[str]] = {}
    members = None
    for item in split_items([part for value in values for part in value.split(";")]):
        name, sign, metric = item.partition("=")
        if sign:
            members = groups.setdefault(name.strip(), [])
        if members is None:
            raise checks.refuse(flag, f"a name and its list, such as {example}", item)
        if word := (metric if sign else item).strip():
            members.append(word)
    return groups


def _checked_groups(value: object, name: str) -> dict[str, list[str]]:
    if not isinstance(value, Mapping) or not value:
        raise checks.refuse(name, "a mapping from the name of each group to its metrics", value)
    groups = {}
    for group, members in value.items():
        groups[str(group)] = list(map(str, checks.items(members, f"The group {group}")))
        if not groups[str(group)]:
            raise BeamError(f"The group {group} has no metric.")
    return groups


MetricGroupsOption = Annotated[
    dict[str, str | list[str]] | None,
    About(
        "The metrics of each group, such as bio=ari,nmi;batch=kbet,ilisi.",
        check=_checked_groups,
        parse=typed_groups,
        metavar="GROUP=A,B",
    ),
]


def read_groups(groups: MetricGroups, ids: Names, registry: Registry) -> dict[str, list[int]]:
    """The positions of each group's metrics among `ids`. No metric may be named twice."""
    found: dict[str, list[int]] = {group: [] for group in groups}
    homes: dict[int, str] = {}
    for group, members in groups.items():
        for member in checks.items(members, f"The group {group}"):
            (spelled,) = by_metric({member: group}, ids, registry)
            j = checks.position(spelled, ids, "metric")
            if j in homes:
                where = listed(dict.fromkeys([homes[j], group]))
                raise BeamError(f"{ids[j]} is named twice, under {where}. Keep one.")
            homes[j] = group
            found[group].append(j)
    return found
