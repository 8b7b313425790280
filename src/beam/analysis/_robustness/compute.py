"""`robustness`: the order of the tools under every combination of the open choices."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import compress
from typing import Annotated, Any, ClassVar

import msgspec
import numpy as np

from beam._core import checks
from beam._core.codec import jsonable
from beam._core.errors import BeamError, Fact, option, warn
from beam._core.options import About, checked, declared, number_or_word
from beam._core.text import listed, plural, suggestion
from beam._core.types import Labels, Numbers, PerLabel
from beam.analysis._leaderboard.summaries import Options as LeaderboardOptions
from beam.analysis._options import (
    CardsLike,
    Common,
    DatasetWeights,
    ManyMetrics,
    OnFailure,
    OverOption,
    ScoresLike,
    documented,
    typed_groups,
)
from beam.analysis._rank.options import Options as RankOptions
from beam.analysis._reruns import Reruns, alternatives, leaderboard_choices, rank_choices
from beam.analysis._robustness.result import Robustness
from beam.analysis._runner import analyse
from beam.data._options import annotation
from beam.data._prepare import failures_as_gaps
from beam.data._table import Prepared
from beam.mcda._combinations import Alternative, Choices, explore

_NO_CHOICES = ("by", "cards", "higher_is_better", "polarity", "targets")


def _typed_choices(values: Sequence[str]) -> dict[str, list[Any]]:
    return {
        name.replace("-", "_"): [None if x.lower() == "none" else number_or_word(x) for x in words]
        for name, words in typed_groups(values, "--choices", "summary=mean,median").items()
    }


def _checked_choices(value: object, name: str) -> dict[str, list[Any]]:
    if not isinstance(value, Mapping):
        raise checks.refuse(name, "a mapping from an option to its alternatives", value)
    found = {str(k): list(x) if isinstance(x, list | tuple) else [x] for k, x in value.items()}
    if empty := [key for key, ways in found.items() if not ways]:
        raise BeamError(f"{option(name)} gives no alternative for {listed(empty)}.")
    return jsonable(found)


class Options(ManyMetrics, frozen=True, kw_only=True):
    over_items: ClassVar[str] = "never"  # Each combination takes its own sample.

    metric: Annotated[
        str | list[str] | None,
        About(
            "The metric that orders the tools. Several are taken in turn, as alternatives, unless "
            "they have `weights`.",
            metavar="ID",
        ),
    ] = None
    weights: Annotated[
        str | list[float] | dict[str, float] | None,
        About(
            "The weights with which several metrics are combined, as in `rank`. Equal and "
            "objective weights are tried too.",
            words=("equal", "entropy", "std", "critic", "merec"),
            metavar="HOW",
        ),
    ] = None
    choices: Annotated[
        dict[str, Any] | None,
        About(
            "The alternatives for an option, such as summary=mean,iqm, in place of the usual ones. "
            "For one metric, the options are those of `leaderboard`, and for several those of "
            "`rank`. A single alternative fixes an option.",
            check=_checked_choices,
            parse=_typed_choices,
            metavar="OPTION=A,B",
        ),
    ] = None
    dataset_groups: Annotated[
        str | None,
        About(
            "A column of the dataset annotations, each of whose groups is left out in turn. The "
            "default is the column that `dataset_weights` names.",
            metavar="COLUMN",
        ),
    ] = None
    over: OverOption = None
    metrics: Annotated[
        str | list[str] | None,
        About("The metrics to combine; by default all, or those that `weights` names."),
    ] = None
    higher_is_better: Annotated[
        bool | None, About("The direction of a single metric, in place of its card's.", flags=())
    ] = None

    @property
    def wide(self) -> str:  # type: ignore[override]
        return "dataset" if isinstance(self.metric, str) else "metric"

    def wanted_metrics(self) -> Any:
        if self.metric is not None and self.metrics is not None:
            raise BeamError(f"Give {option('metric')} or {option('metrics')}, not both.")
        weighted = list(self.weights) if isinstance(self.weights, Mapping) else None
        candidates = (self.choices or {}).get("metric"), self.metric, self.metrics, weighted
        return next((x for x in candidates if x is not None), None)

    def uses_fallback(self) -> bool:
        return True


def _without_groups(data: Prepared, options: Options) -> Choices:
    datasets = data.scores.dataset_names
    if options.dataset_groups is not None:
        homes = annotation(data.scores, "dataset", options.dataset_groups, "dataset_groups")
    elif data.groups is not None:
        homes = [data.group_names[g] for g in data.groups]
    else:
        return {}
    members = {
        x: [d for d, home in zip(datasets, homes, strict=True) if home == x]
        for x in sorted(set(homes))
    }
    ways = [
        Alternative(f"no {x} datasets", {"drop_datasets": [*data.left_out("dataset"), *own]})
        for x, own in members.items()
    ]
    return {
        "drop_datasets": (
            Alternative("all datasets", {"drop_datasets": [*data.left_out("dataset")] or None}),
            *ways,
        )
    }


def _given_choices(options: Options, analysis: Common) -> Choices:
    """The user's alternatives, each of which must be a valid option of the analysis."""
    known = {each.name: each for each in declared(type(analysis)) if each.name not in _NO_CHOICES}
    found = {}
    for name, values in (options.choices or {}).items():
        if name not in known:
            whose = (
                "rank, which combines several metrics"
                if isinstance(analysis, RankOptions)
                else "leaderboard, which summarises one metric"
            )
            raise BeamError(
                f"{option('choices')} names {name}, which cannot be varied in {whose}."
                f"{suggestion(name, known)}"
            )
        spelled = list(map(known[name].spelled, values))
        for value in spelled:
            checked(msgspec.structs.replace(analysis, **{name: value}))
        found[name] = alternatives(name, spelled, analysis)
    return found


def _with_results(data: Prepared) -> Prepared:
    """Without the tools that have neither a score nor a failure."""
    ended = data.run_counts.failed.sum(axis=1) + (~data.gaps).sum(axis=(1, 2))
    if np.count_nonzero(ended) < 2:
        raise BeamError("robustness needs at least 2 tools that have results.")
    if not (empty := list(compress(data.scores.tool_names, ended == 0))):
        return data
    text = f"Left out {plural(len(empty), 'tool')} with no result: {listed(empty)}."
    warn([Fact("tools_left_out", text, methods=text, names=empty)])
    return replace(data, scores=data.scores.drop(tools=empty))


def compute(whole: Prepared, options: Options) -> Robustness:
    data = _with_results(whole)
    if "missing" not in (options.choices or {}):
        ran = np.where(data.gaps.all(axis=2), np.nan, 0)
        data.metric.as_blocks(ran, True).require_connected("The orders of robustness")
    combines = len(data.cards) > 1 and "metric" not in (options.choices or {})
    if options.weights is not None and not combines:
        raise BeamError(f"{option('weights')} is for several metrics that are combined.")
    base: dict[str, Any] = {"fallback": options.fallback, "cards": options.cards}
    if combines:
        weights = "equal" if options.weights is None else options.weights
        analysis: Any = RankOptions(weights=weights, **base)
        usual, run = rank_choices(data, analysis), Reruns(data, **base).rank
    else:
        over_items = data.scores._origin.items == "within" and options.over != "datasets"
        analysis, usual = LeaderboardOptions(**base), leaderboard_choices(data, over_items)
        run = Reruns(data, metric=data.metric_ids[0], over=options.over, **base).leaderboard
    given = _given_choices(options, analysis)
    # The choices that need the scores to be prepared again come first, and so vary slowest.
    slow = {x: y for x, y in given.items() if x in Common.__struct_fields__ or x == "metric"}
    choices = {**slow, **_without_groups(data, options), **usual, **given}
    asked = [way for ways in given.values() for way in ways]
    asked += choices["weights"][:1] if options.weights is not None else ()
    grid = explore(data.scores.tool_names, choices, run, required=asked)
    if data.has_failures and all(grid.options(pick)["on_failure"] == "gap" for pick in grid.picks):
        warn([failures_as_gaps(data)])
    analysed = "rank" if combines else "leaderboard"
    return Robustness(grid, grid.influence(), analysed, prepared=whole, options=options)


@documented(Options)
def robustness(
    scores: ScoresLike,
    metric: str | Sequence[str] | None = None,
    *,
    weights: str | Mapping[str, float] | Numbers | None = None,
    choices: Mapping[str, Any] | None = None,
    dataset_groups: str | None = None,
    over: str | None = None,
    metrics: Labels | None = None,
    higher_is_better: bool | None = None,
    polarity: PerLabel[str] | None = None,
    drop_tools: Labels | None = None,
    drop_datasets: Labels | None = None,
    cards: CardsLike | None = None,
    on_failure: OnFailure = "last",
    fallback: str | None = None,
    scale: str | None = None,
    reference: str | Sequence[str] | None = None,
    clip: bool = False,
    dataset_weights: DatasetWeights | None = None,
    by: str | None = None,
) -> Robustness:
    """Order the tools under every combination of the choices that the table leaves open.

    One metric is summarised as by `leaderboard`, and several are combined as by `rank`. The choices
    are the rule for failures, the policy for gaps, the summary over the datasets and, for several
    metrics, their scaling, weights and aggregation. An alternative that changes no number is
    dropped.

    Parameters
    ----------
    {parameters}

    Returns
    -------
    Robustness
        How often each tool is first, its range of positions, and the influence of each choice.

    Notes
    -----
    The shares describe these combinations, and are not probabilities [1]_. Every combination uses
    the same data, so they say nothing about chance; `compare` does that.

    References
    ----------
    .. [1] Niessl, C., Herrmann, M., Wiedemann, C., Casalicchio, G. and Boulesteix, A.-L. (2022).
       Over-optimism in benchmark studies and the multiplicity of design and analysis options when
       interpreting their results. WIREs Data Mining and Knowledge Discovery, 12(2), e1441.

    Examples
    --------
    >>> result = robustness([[0.9, 0.9, 0.1], [0.8, 0.8, 0.8]], "accuracy")
    >>> result.specifications.values.tolist()
    [['mean', 'tool_2'], ['win_rate', 'tool_1'], ['median', 'tool_1']]
    """
    if isinstance(metric, list | tuple) and len(metric) > 1 and weights is None:
        choices = {"metric": metric, **_checked_choices(choices or {}, "choices")}
    return analyse("robustness", **locals())
