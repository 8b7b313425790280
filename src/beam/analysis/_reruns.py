"""Ordering the same tools again under other options, and the choices that a table leaves open.

`robustness`, the policies of `gaps` and the checks of `rank` all go through this.
"""

from collections.abc import Iterable, Mapping
from typing import Any

import msgspec
import numpy as np

from beam._core.codec import jsonable
from beam._core.options import checked
from beam._core.text import listed
from beam._core.types import Floats, Ints, Names
from beam.analysis._leaderboard import compute as leaderboard
from beam.analysis._leaderboard.summaries import SUMMARIES, default_summary, make_sample
from beam.analysis._options import Common
from beam.analysis._rank.options import Options as RankOptions
from beam.analysis._rank.options import ranking_pipeline
from beam.analysis._runner import sampled
from beam.data._options import Preparation
from beam.data._table import Prepared
from beam.mcda._combinations import Alternative, Choices, Order

_SELECTION = ("metric", "metrics", "drop_tools", "drop_datasets", "over")


class Reruns:
    """The order that `leaderboard` or `rank` gives, without their intervals and tests.

    The options are those of the preparation of `data`, then `base`, and then those of the call. The
    last preparation is kept, so options that change it should vary slowest.
    """

    def __init__(self, data: Prepared, **base: Any) -> None:
        self.data = self._last = data
        self.base = {name: getattr(data.options, name) for name in Preparation.__struct_fields__}
        self._key = None if data.one_metric else self._key_of(self.base, data.missing_last)
        self.base |= base
        self._matrices: dict[str, Floats] = {}

    @staticmethod
    def _key_of(options: Mapping[str, Any], missing_last: bool) -> list[Any]:
        return [missing_last, *map(options.get, (*_SELECTION, *Preparation.__struct_fields__))]

    def _prepared(self, options: Common, one_metric: bool) -> Prepared:
        given = msgspec.structs.asdict(options)
        if (key := self._key_of(given, last := given["missing"] == "worst")) != self._key:
            whole = self.data.scores
            scores = whole.select(metrics=options.wanted_metrics())
            scores = scores.drop(tools=given["drop_tools"], datasets=given["drop_datasets"])
            cards = tuple(self.data.cards[whole.metric_ids.index(x)] for x in scores.metric_ids)
            self._last = Prepared(sampled(scores, options), cards, options, one_metric, last)
            self._key, self._matrices = key, {}
        return self._last

    def _order(self, tools: Names, numbers: Floats, ranks: Ints) -> Order:
        index = {name: i for i, name in enumerate(self.data.scores.tool_names)}
        out = np.full((2, len(index)), np.nan)
        out[:, [index[name] for name in tools]] = numbers, ranks
        return Order(*out)

    def leaderboard(self, **changes: Any) -> Order:
        options = checked(leaderboard.Options(**self.base | changes))
        data = self._prepared(options, True)
        options = leaderboard.settled(options, data)
        summary = SUMMARIES[options.summary](make_sample(data, options), options)
        return self._order(
            summary.sample.blocks.tools, summary.estimates, leaderboard.ranks_of(summary)
        )

    def rank(self, **changes: Any) -> Order:
        """Under "available", a tool without any score is left out, where `rank` would refuse."""
        options = checked(RankOptions(**self.base | changes))
        data = self._prepared(options, False)
        unscored = [data.scores.tool_names[i] for i in np.flatnonzero(data.gaps.all(axis=(1, 2)))]
        if unscored and options.missing == "available":
            return self.rank(**changes | {"drop_tools": [*(options.drop_tools or ()), *unscored]})
        result = ranking_pipeline(data, options, self._matrices)[0].result
        return self._order(result.tool_names, result.composite, result.ranks)


_LABELS: dict[str, dict[Any, str]] = {
    "on_failure": {
        "last": "failures last",
        "gap": "failures left out",
        "fallback": "the fallback for failures",
        "par2": "PAR2",
        "par10": "PAR10",
    },
    "missing": {
        "error": "no gaps",
        "available": "all available scores",
        "complete": "the complete block",
        "worst": "gaps last",
        "impute": "gaps imputed",
    },
    "summary": {
        None: "the usual mean",
        "win_rate": "the mean rank",
        "mean": "the mean",
        "geometric_mean": "the geometric mean",
        "median": "the median",
        "iqm": "the interquartile mean",
        "elo": "the Elo rating",
    },
    "across_datasets": {
        "card": "means",
        "adjusted": "adjusted means",
        "rank": "mean ranks",
        "median": "medians",
    },
    "normalization": {None: "scaling to the observed range", "rank": "scaling by ranks"},
    "weights": {"equal": "equal weights", "entropy": "entropy weights", "critic": "CRITIC weights"},
    "method": {"saw": "SAW", "topsis": "TOPSIS", "vikor": "VIKOR", "promethee_ii": "PROMETHEE II"},
    "drop_datasets": {None: "all datasets"},
    "drop_tools": {None: "all tools"},
    "dataset_weights": {None: "equal dataset weights"},
}
# The option that has a meaning only beside the given value of another.
_COMPANIONS = {"weights": "comparisons", "method": "method_options", "normalization": "bounds"}


def _label(name: str, value: Any) -> str:
    words = name.replace("_", " ")
    if value is not None and name in ("drop_tools", "drop_datasets", "metrics"):
        labels = listed([value] if isinstance(value, str) else value, 3)
        return labels if name == "metrics" else f"{labels} left out"
    if isinstance(value, Mapping | list):
        return "the given rules for failures" if name == "on_failure" else f"the given {words}"
    if name == "on_failure" and not isinstance(value, str):
        return f"failures scored {value:g}"
    plain = f"no {words}" if value is None else value if name == "metric" else f"{words} {value}"
    return _LABELS.get(name, {}).get(value, plain)


def alternatives(name: str, values: Iterable[Any], options: object) -> tuple[Alternative, ...]:
    """One alternative for each distinct value of an option, beside the user's other `options`."""
    found: list[Alternative] = []
    for value in map(jsonable, values):
        own = {name: value}
        if name == "on_failure" and (tool := getattr(options, "fallback", None)):
            rules = value.values() if isinstance(value, Mapping) else [value]
            own["fallback"] = tool if "fallback" in rules else None
        if getattr(options, other := _COMPANIONS.get(name, ""), None) is not None:
            own[other] = (
                jsonable(getattr(options, other))
                if value == jsonable(getattr(options, name))
                else None
            )
        if all(own != way.options for way in found):
            count = sum(way.label.startswith(_label(name, value)) for way in found)
            found.append(
                Alternative(
                    _label(name, value)
                    + f" ({count + 1})" * (count > 0 and isinstance(value, Mapping | list)),
                    own,
                )
            )
    return tuple(found)


def _failure_rules(data: Prepared) -> tuple[Alternative, ...]:
    options = data.options
    if not data.has_failures:
        return alternatives("on_failure", [options.on_failure], options)
    own = options.on_failure if data.cards[1:] else data.parts[0].rule.how
    rules = [own, "last", "gap", *["fallback"] * (options.fallback is not None)]
    ways = alternatives("on_failure", rules, options)
    chance = {x.id: x.baseline for x in data.cards if x and x.baseline is not None}
    if not chance:
        return ways
    (way,) = alternatives("on_failure", [chance] if data.cards[1:] else chance.values(), options)
    return (*ways, Alternative("failures at chance level", way.options))


def leaderboard_choices(data: Prepared, over_items: bool) -> Choices:
    """The first alternative of each choice is the nearest to what `leaderboard` does by default."""
    policies = ["available", "complete", "worst"]
    lacks = over_items or data.gaps.any() or not data.all_finished
    own = {default_summary(metric) for metric in data.metrics}
    usual = alternatives("summary", own if len(own) == 1 else [None], None)
    # The median of scores of 0 or 1 says nothing, and their mean rank orders them as their mean.
    samples = (x.recorded.scored().value if over_items else x.values[~x.gaps] for x in data.metrics)
    binary = all(np.isin(values, (0, 1)).all() for values in samples)
    others = [] if binary else ["win_rate", "median"]
    return {
        "on_failure": _failure_rules(data),
        "missing": alternatives("missing", policies if lacks else policies[:1], None),
        "summary": usual + alternatives("summary", (x for x in others if {x} != own), None),
    }


def _scalings(data: Prepared, options: RankOptions) -> tuple[Alternative, ...]:
    def way(label: str, normalization: Any, bounds: Any) -> Alternative:
        return Alternative(label, {"normalization": normalization, "bounds": bounds})

    closed = {x.id: "card" for x in data.metrics if np.isfinite(x.card.ends).all()}
    given = options.normalization is not None or options.bounds is not None
    return (
        *[way("the given scaling", options.normalization, options.bounds)] * given,
        way(_label("normalization", None), None, None),
        *[way("scaling to the possible range", None, closed)] * bool(closed),
        way(_label("normalization", "rank"), "rank", None),
    )


def rank_choices(data: Prepared, options: RankOptions) -> Choices:
    """The first alternative of each choice is that of `options`, with "available" for "error"."""
    lacks = data.gaps.any() or not data.all_finished
    summaries = ["rank", "median"] if options.per_dataset else ["adjusted", "rank", "median"]
    values: dict[str, list[Any]] = {
        "missing": ["available", "worst", "impute"] if lacks else [],
        "across_datasets": summaries * (len(data.scores.dataset_names) > 1),
        "weights": ["equal", "entropy", "critic"],
        "method": ["saw", "topsis", "vikor", "promethee_ii"],
    }
    options = msgspec.structs.replace(
        options, missing=options.missing.replace("error", "available")
    )
    ways = {x: alternatives(x, [getattr(options, x), *values[x]], options) for x in values}
    first = {x: ways.pop(x) for x in ("missing", "across_datasets")}
    return {
        "on_failure": _failure_rules(data),
        **first,
        "normalization": _scalings(data, options),
        **ways,
    }
