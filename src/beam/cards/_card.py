"""One metric card."""

import math
import re
from functools import lru_cache
from typing import Any

import msgspec

from beam._core import checks
from beam._core.errors import BeamError
from beam._core.types import NORMALIZATIONS, POLARITIES, RULES
from beam._core.yaml_files import check_version

_CHOICES = {
    "polarity": POLARITIES,
    "scale": ("ordinal", "interval", "ratio"),
    "normalization": NORMALIZATIONS,
    "across_datasets": (*RULES, "rank"),
}

_SPACING = re.compile(r"[\s_-]+")
_UNIT = r"[(\[](%|m?s|sec|min|h|[kmg]i?b)[)\]]"
_ORNAMENTS = re.compile(rf"\.? ?({_UNIT})? ?([↑↓]|\([↑↓]\))?$", re.I)


@lru_cache(maxsize=4096)  # Each search for a metric takes the keys of all of them.
def name_key(name: str) -> str:
    """What is left of a metric's name when case and spacing are ignored."""
    return _SPACING.sub("_", name.strip().casefold())


def bare_name(heading: str) -> str:
    """The key of a heading such as 'Acc. (%) ↑', without its unit and its arrow."""
    return name_key(_ORNAMENTS.sub("", heading[:200]) or heading)


_PREFIX = re.compile(r"^((eval_)?metrics?|user_attrs|values|summary)[._/]")
_SPLIT = re.compile(r"^(mean_)?(val(id|idation)?|dev|test|eval)[._/]")
_SUFFIX = re.compile(r"(_at_|@)\d+$|,[^,]+$|\[(mean|0\.5)\]$")  # The last is GluonTS's.


def family_key(name: str) -> str:
    """The key without a prefix, a cut-off or a filter: 'ndcg' for 'test/nDCG@10'."""
    return _SUFFIX.sub("", _SPLIT.sub("", own_key(name)))


def own_key(name: str) -> str:
    """The key without the prefix that an experiment tracker adds, as in 'metrics.accuracy'."""
    return _PREFIX.sub("", name_key(name))


class Card(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """What beam knows about a metric. Only `id` and `polarity` are required.

    Attributes
    ----------
    id : str
        The name of the metric in a table.
    polarity : str
        ``"higher_is_better"``, ``"lower_is_better"`` or ``"target_value"``.
    aliases : tuple of str
        Other names for the metric.
    description : str
        What it measures.
    range : tuple of two floats or None
        The lowest and the highest possible score, with None for an open end. It is used to check
        the data, and it anchors the normalization only with ``bounds="card"``.
    scale : str or None
        ``"ordinal"``, ``"interval"`` or ``"ratio"``. Ordinal scores default to the median and to
        rank normalization.
    normalization : str
        A strategy of `beam.mcda.normalize`. The default is min-max scaling.
    across_datasets : str
        ``"arithmetic_mean"``, ``"geometric_mean"``, ``"median"`` or ``"rank"``. The default is the
        geometric mean if the metric is not comparable across datasets, and else the arithmetic one.
    baseline : float or None
        The score of chance, for ``"baseline_relative"``.
    target : float or None
        The ideal value of a ``"target_value"`` metric.
    citation : str or None
        Where the metric is defined.
    format_version : int
        The version of the card format.
    comparable : bool or None
        Whether scores on different datasets are on one scale, as accuracies are and as errors in
        the unit of the target and running times are not. None means that this is not known.
    label : str
        The name for the text and the figures of a paper, such as ``"running time"``.
    is_time : bool
        Whether the metric is a duration, so that the time limit applies to it.
    """

    id: str
    polarity: str
    aliases: tuple[str, ...] = ()
    description: str = ""
    range: tuple[float | None, float | None] = (None, None)
    scale: str | None = None
    normalization: str = ""
    across_datasets: str = ""
    baseline: float | None = None
    target: float | None = None
    citation: str | None = None
    format_version: int = 1
    comparable: bool | None = None
    is_time: bool = False
    label: str = ""

    def __post_init__(self) -> None:
        check_version(self.format_version, f"The card of {self.id}")
        if not isinstance(self.id, str) or not self.id.strip():
            raise checks.refuse("A card's id", "a name", self.id)
        for name, known in _CHOICES.items():
            if (value := getattr(self, name)) or name == "polarity":
                word = name_key(value) if isinstance(value, str) else value
                self._set(name, checks.choice(word, known, f"The {name} of {self.id}"))
        for name in ("baseline", "target"):
            if (value := getattr(self, name)) is not None:
                self._set(name, checks.real(value, f"The {name} of {self.id}"))
        self._set("is_time", checks.flag(self.is_time, f"is_time of {self.id}"))
        if self.comparable is not None:
            self._set("comparable", checks.flag(self.comparable, f"comparable of {self.id}"))
        self._set("aliases", tuple(map(str, checks.items(self.aliases, "aliases"))))
        self._set("range", checks.interval(self.range, f"The range of {self.id}"))
        ordinal, targeted = self.scale == "ordinal", self.polarity == "target_value"
        default = "rank" if ordinal else "target_relative" if targeted else "min_max"
        self._set("normalization", self.normalization or default)
        rule = "median" if ordinal else RULES[self.comparable is False]
        self._set("across_datasets", self.across_datasets or rule)
        if targeted and self.target is None:
            raise BeamError(f"{self.id} is a target_value metric, so it needs a target.")

    def _set(self, name: str, value: Any) -> None:
        msgspec.structs.force_setattr(self, name, value)

    @property
    def ends(self) -> tuple[float, float]:
        low, high = self.range
        return -math.inf if low is None else low, math.inf if high is None else high

    def to_dict(self) -> dict[str, Any]:
        """The card as plain data, as it would stand in a YAML file."""
        fields = msgspec.structs.asdict(self).items()
        return {name: list(v) if isinstance(v, tuple) else v for name, v in fields}


def label_for(name: str, card: Card) -> str:
    """The card's label for a table's column, with its cut-off; nothing if the column says more."""
    key = own_key(name)
    if not card.label or _SPLIT.match(key):
        return ""
    cut = re.search(r"(?:_at_|@)(\d+)$", key)
    return card.label.removesuffix(" rate") + f"@{cut[1]}" if cut else card.label


def is_cost(card: Card | None) -> bool:
    """Whether the metric is a resource that a run uses up."""
    return card is not None and (card.is_time or card.label in ("peak memory", "cost"))
