"""The option `metric_groups`: its declaration, its flag, and its match to the metrics."""

from collections.abc import Mapping, Sequence
from typing import Annotated, TypeAlias

from beam._core import checks
from beam._core.errors import BeamError
from beam._core.options import About
from beam._core.text import listed
from beam._core.typed_values import split_items
from beam._core.types import Names
from beam.cards import Registry
from beam.cards._registry import by_metric

MetricGroups: TypeAlias = Mapping[str, str | Sequence[str]]


def _typed_groups(values: Sequence[str]) -> dict[str, list[str]]:
    """Read 'bio=ari,nmi;batch=kbet'. Each NAME= starts a group, so the flag may be repeated."""
    groups: dict[str, list[str]] = {}
    members = None
    for item in split_items([part for value in values for part in value.split(";")]):
        name, sign, metric = item.partition("=")
        if sign:
            members = groups.setdefault(name.strip(), [])
        if members is None:
            rule = "GROUP=METRIC,METRIC for each group, such as bio=ari,nmi"
            raise checks.refuse("--metric-groups", rule, item)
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
        parse=_typed_groups,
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
