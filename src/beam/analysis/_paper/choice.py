"""Choosing the analyses that suit a table, as the entries of a beam.yaml."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Annotated, Any, ClassVar

import msgspec
import numpy as np

from beam._core import checks
from beam._core.errors import BeamError, IncompleteMatrixError, option
from beam._core.options import About, checked
from beam._core.text import listed, plural
from beam.analysis import _inputs
from beam.analysis._options import ManyMetrics
from beam.cards._card import Card, is_cost
from beam.cards._registry import Registry, by_metric, metric_positions
from beam.data._failures import PENALTIES
from beam.data._items import across_items
from beam.data._labels import NO_DATASET
from beam.data._prepare import prepare
from beam.data._scores import Scores
from beam.data._table import Prepared
from beam.stats._blocks import describe_gaps

MOST_METRICS = 4  # that are reported, and tested, without being asked for
_MOST_LISTED = 200  # datasets in a table of every score
_SHOWN_TOOLS = 15  # in a figure of the main text


class PaperOptions(ManyMetrics, frozen=True, kw_only=True):
    wide: ClassVar[str] = "metric"

    primary: Annotated[
        str | list[str] | None,
        About(
            "The metrics on which to test the tools, the main one first. By default these are all, "
            f"if there are at most {MOST_METRICS}."
        ),
    ] = None
    missing: Annotated[
        str,
        About(
            "What to do about gaps.",
            among=("error", "available", "complete", "worst"),
            flags=("--on-missing",),
        ),
    ] = "error"
    control: Annotated[
        str | None,
        About("The tool to set against the others, in place of the leader.", metavar="TOOL"),
    ] = None
    weights: Annotated[
        str | list[float] | dict[str, float] | None,
        About(
            "Weights for one ranking over the metrics, such as ari=3,runtime=1. Without them, no "
            "overall winner is named.",
            words=("equal", "entropy", "std", "critic", "merec"),
            metavar="HOW",
        ),
    ] = None


@dataclass(frozen=True)
class Proposal:
    """An analysis, with the reason for it and its figures with their options."""

    kind: str
    metric: str | None
    reason: str
    options: dict[str, Any]
    plots: dict[str, dict[str, Any]] = field(default_factory=dict)


def _reported(
    scores: Scores, options: PaperOptions, registry: Registry
) -> tuple[list[int], list[int]]:
    """The positions of the primary metrics, and of all that are reported."""
    ids = scores.metric_ids
    primary, weighted = (
        metric_positions(checks.items(names or (), "primary"), ids, registry)
        for names in (
            options.primary,
            list(options.weights) if isinstance(options.weights, Mapping) else (),
        )
    )
    known = [j for j, x in enumerate(ids) if x in scores.polarity or registry.find(x)]
    if options.metrics is not None or not (known or primary):
        known = list(range(len(ids)))
    elif (primary or weighted) and len({*primary, *known}) > MOST_METRICS:
        costs = (j for j in known if is_cost(registry.find(ids[j])))
        known = [*costs, *(j for j in known if ids[j] in scores.polarity)]
    scored = np.count_nonzero(~np.isnan(scores.values), axis=(0, 1))
    known = [j for j in dict.fromkeys(known) if scored[j]] or known
    known.sort(key=lambda j: is_cost(registry.find(ids[j])))
    reported = list(dict.fromkeys([*primary, *weighted, *known]))
    return primary or (reported if len(reported) <= MOST_METRICS else []), reported


def _refuse_gaps(data: Prepared) -> None:
    scores, gaps = data.scores, data.gaps
    if scores.dataset_names == (NO_DATASET,):
        where = describe_gaps(~gaps[:, 0], scores.tool_names, scores.metric_ids)
    else:
        first, *others = np.flatnonzero(gaps.any(axis=(0, 1)))
        where = describe_gaps(~gaps[:, :, first], scores.tool_names, scores.dataset_names)
        where = f"for {scores.metric_ids[first]}, {where}"
        if others:
            where += f"; there are more for {listed(scores.metric_ids[j] for j in others)}"
    raise IncompleteMatrixError(
        f"The table has {plural(int(gaps.sum()), 'gap')} ({where}). beam does not drop or fill "
        "gaps unless you ask it to.\nChoose how to treat them:\n"
        f"  {option('missing', 'available')}: use every score that exists\n"
        f"  {option('missing', 'complete')}: use the largest block without gaps\n"
        f"  {option('missing', 'worst')}: count a gap as last place\n"
        f"  {option('metrics')}, {option('drop_tools')} or {option('drop_datasets')}: leave out "
        "what has gaps"
    )


def _failure_rules(options: PaperOptions, cards: Sequence[Card | None]) -> Any:
    """A penalty is for times, a fallback for all but costs, and a number for the main metric."""
    rule, known = options.on_failure, list(filter(None, cards))
    if isinstance(rule, Mapping) or rule in ("last", "gap") or len(known) == 1:
        return rule
    suits = [x for x in known if (x.is_time if rule in PENALTIES else not is_cost(x))]
    chosen = known[:1] if isinstance(rule, float) else suits
    return {card.id: rule for card in chosen} or rule


class Survey:
    """A first look at a table: its reported metrics, of which the primary ones come first."""

    def __init__(self, scores: Scores, options: PaperOptions) -> None:
        self.options, registry = checked(options), Registry(options.cards)
        whole = _inputs.gather(scores, self.options, registry)
        primary, reported = _reported(whole, self.options, registry)
        table = whole.select(metrics=[whole.metric_ids[j] for j in reported])
        self.unreported = [x for x in whole.metric_ids if x not in table.metric_ids]
        self.n_primary = len(primary)
        cards = _inputs.cards_for(table, registry)
        self.options = msgspec.structs.replace(
            self.options, on_failure=_failure_rules(self.options, cards)
        )
        self.data = prepare(table, cards, self.options)
        self.has_items = table._origin.items == "within"
        units = across_items(table) if self.has_items else table
        self.sample = Prepared(units, self.data.cards, self.options, False, self.data.missing_last)
        if self.options.missing == "error" and self.sample.gaps.any():
            _refuse_gaps(self.sample)
        if options.control is not None:
            checks.position(options.control, table.tool_names, "tool")
        # Single scores of 0 or 1 are results on items, whatever the table calls them.
        main = self.data.metric
        self.lists_items = main.is_binary and not self.data.replicates and main.values.shape[1] > 1

    def _common(self, j: int) -> dict[str, Any]:
        """The options of any analysis of metric j."""
        metric = self.data.metrics[j]
        found: dict[str, Any] = {"metric": metric.id}
        if way := self.data.scores.polarity.get(metric.id):
            found["higher_is_better"] = way == "higher_is_better"

        return found

    def _policy(self, j: int) -> dict[str, str]:
        """The other metrics keep all their scores, since their complete blocks would differ."""
        missing = self.options.missing
        if not (self.sample.metrics[j].gaps.any() or self.data.missing_last):
            return {}
        return {"missing": "available" if missing == "complete" and j else missing}

    def _of_metric(self, j: int) -> Iterator[Proposal]:
        metric, common, (k, n) = self.sample.metrics[j], self._common(j), self.sample.gaps.shape[:2]
        name, main, tested = (
            metric.id,
            j == 0 < self.n_primary,
            j < self.n_primary and min(k, n) > 1,
        )
        over = {"over": "items"} if self.lists_items else {}
        options = common | over | self._policy(j)
        top: dict[str, Any] = {"top": _SHOWN_TOOLS} if k > _SHOWN_TOOLS else {}
        has_mean = metric.has_summary(metric.summary) and not (metric.has_zeros and n > 1)
        if tested:
            # Where there is no mean to compare, the logarithms give each pair a typical ratio.
            logs = not has_mean and metric.units_decide and metric.is_positive and not metric.scale
            ranks = "critical_difference" if 2 < k <= _SHOWN_TOOLS else "rank_intervals"
            plots = (
                {"forest": top} if metric.is_binary else {ranks: top} if k > 2 else {"scatter": {}}
            )
            if self.options.control is not None and metric.is_binary:
                plots["forest"] = top | {"control": self.options.control}
            yield Proposal(
                "compare",
                name,
                f"Which tools differ in {name}.",
                options | ({"scale": "log"} if logs and main else {}),
                plots if main else {},
            )
        summary = {} if has_mean else {"summary": "win_rate"}
        plots = {"leaderboard" if metric.is_binary or n == 1 else "scores": top}
        if metric.is_binary and tested:
            plots["telling_items"] = {}
        if self.has_items and len(self.data.scores.dataset_names) > 1:
            plots = {"by_dataset": {}} | plots
        reason = (
            "Win rates, since failures or zeros leave no mean." if summary else "Each tool's score."
        )
        yield Proposal("leaderboard", name, reason, options | summary, plots if main else {})
        if main and tested:
            reason = "Whether first place survives other choices of analysis."
            yield Proposal("robustness", name, reason, common | over, {"specification_curve": {}})
        if main and n > 1 and (metric.gaps.any() or not self.data.all_finished):
            yield Proposal("gaps", name, "Which runs have no score.", common, {"coverage": {}})
        if 1 < n <= _MOST_LISTED and not (self.has_items or self.lists_items):
            turned = {"turned": True} if k > n else {}
            reason = "The score of every tool on every dataset."
            yield Proposal("results", name, reason, common | self._policy(j) | turned)

    def _of_all_metrics(self) -> Iterator[Proposal]:
        data, weights, missing = self.data, self.options.weights, self.options.missing
        polarity = {"polarity": dict(data.scores.polarity)} if data.scores.polarity else {}
        if weights is not None:
            given = by_metric(weights, data.metric_ids, Registry(self.options.cards))
            if isinstance(given, list):
                raise BeamError(
                    "Name the metric of each weight, as in "
                    f"{option('weights', {data.metric_ids[0]: 2})}."
                )
            ids = list(given if isinstance(given, Mapping) else data.metric_ids)
            options = {"metrics": ids, "weights": given, **polarity}
            rules = {
                x.id: "rank" if x.has_zeros else "adjusted" for x in data.metrics if x.id in ids
            }
            ranking = options | {"across_datasets": rules, "sensitivity": False}
            if data.gaps.any():
                ranking["missing"] = missing.replace("complete", "available")
            yield Proposal(
                "rank", None, "One ranking, with your weights.", ranking, {"funky_heatmap": {}}
            )
            yield Proposal(
                "robustness",
                "ranking",
                "Whether its winner survives other choices.",
                options | {"choices": {"weights": [given]}},
            )

    def proposals(self) -> list[Proposal]:
        """Those for the main metric come first."""
        each = (x for j in range(len(self.data.metrics)) for x in self._of_metric(j))
        return [*each, *self._of_all_metrics()]

    def remarks(self) -> list[str]:
        lines = []
        if self.unreported:
            lines.append(
                f"Not reported: {listed(self.unreported)}. To add a column, name the metrics with "
                f"{option('metrics')}, and give its direction if it has no card."
            )
        if not self.n_primary and len(self.data.scores.dataset_names) > 1:
            lines.append(
                f"No test was chosen, because there are more than {MOST_METRICS} metrics and "
                "testing each would invite false findings. Name the main ones with "
                f"{option('primary')}."
            )
        return lines
