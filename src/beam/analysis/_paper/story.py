"""The main text of a paper: one short account of several analyses, and its methods."""

from collections.abc import Mapping
from functools import cached_property
from itertools import compress
from typing import TypeVar

import numpy as np

from beam._core import checks
from beam._core.errors import BeamError, as_note, merged, methods_of
from beam._core.references import SOFTWARE, key_of
from beam._core.result import BaseResult, Results, describe, named, record
from beam._core.table import Table
from beam._core.text import cite, listed, number, p_marked, percent, plural, see
from beam._core.types import Floats, Ints, Names
from beam.analysis._compare.result import Comparison
from beam.analysis._gaps.result import GapsReport
from beam.analysis._leaderboard.result import Leaderboard, interval_name
from beam.analysis._paper.quantities import (
    Contrast,
    Quantity,
    contrast_table,
    summary_table,
    tested_order,
)
from beam.analysis._rank.result import RunResult
from beam.analysis._robustness.result import Robustness, combinations_text
from beam.analysis._verdicts import lead_text
from beam.cards._card import is_cost
from beam.data import _wording
from beam.data._items import datasets_of
from beam.data._labels import NO_DATASET
from beam.data._wording import capitalised
from beam.mcda._recipe import AGGREGATIONS
from beam.mcda._run import pareto_front

_R = TypeVar("_R")
_OF_TEST = ("critical_difference", "rank_intervals", "scatter")
_OF_SCORES = ("scores", "leaderboard", "by_dataset")


def _whose(counts: Ints, tools: Names) -> str:
    """The end of a sentence that says how some count is spread over the tools."""
    most, n = sorted(compress(tools, counts == counts.max())), np.count_nonzero(counts)
    if n == 1:
        return f"{', all' if counts.max() > 1 else ','} for {most[0]}"
    if len(most) == n:
        return f", {counts.max():,} for each of {listed(most) if n < 4 else f'{n:,} tools'}"
    each = " each" if most[1:] else ""
    return f", across {n:,} tools; {listed(most, 3)} had the most ({counts.max():,}{each})"


@record
class Story(BaseResult):
    """The first comparison leads, and the leaderboards give the scores. Any part may be absent."""

    results: Mapping[str, BaseResult]
    control: str | None = None
    warnings: tuple[str, ...] = ()

    kind = "paper"

    def _all(self, kind: type[_R]) -> list[_R]:
        return [each for each in self.results.values() if isinstance(each, kind)]

    @cached_property
    def comparison(self) -> Comparison | None:
        return next(iter(self._all(Comparison)), None)

    @cached_property
    def quantities(self) -> list[Quantity]:
        """One for each metric, the main one first."""
        boards = {x.metric: x for x in reversed(self._all(Leaderboard))}
        order = [
            *([self.comparison.metric] if self.comparison else []),
            *(x.metric for x in self._all(Leaderboard)),
        ]
        return [Quantity(boards[x]) for x in dict.fromkeys(order) if x in boards]

    @cached_property
    def main(self) -> Comparison | Leaderboard:
        return self.comparison or self.quantities[0].board

    @cached_property
    def own(self) -> Quantity | None:
        """The quantity of the main metric."""
        return next((x for x in self.quantities if x.board.metric == self.main.metric), None)

    @property
    def others(self) -> list[Quantity]:
        return [x for x in self.quantities if x is not self.own]

    @property
    def unit(self) -> str:
        return self.main.unit_word

    @property
    def n_datasets(self) -> int:
        main = self.main
        return main.n_datasets if isinstance(main, Comparison) else len(main.dataset_names)

    def _robustness(self, analysis: str) -> Robustness | None:
        wanted = (x for x in self._all(Robustness) if x.analysis == analysis and x.grid.varied)
        ids = (self.main.metric,)
        return next((x for x in wanted if analysis == "rank" or x.prepared.metric_ids == ids), None)

    @cached_property
    def contrast(self) -> Contrast | None:
        if not (comparison := self.comparison):
            return None
        name = comparison.pairwise.control or self.control
        if name is None:
            return Contrast(comparison, self.own, tested_order(comparison)[0])
        if name in comparison.left_out_tools:
            raise BeamError(f"The control, {name}, was left out of the comparison for its gaps.")
        return Contrast(comparison, self.own, checks.position(name, comparison.tool_names, "tool"))

    @cached_property
    def trade_off(self) -> tuple[Quantity, Quantity] | None:
        """The main metric and a cost, or the only other metric, if each tool has both."""
        costs = [x for x in self.others if is_cost(x.board.prepared.metric.unscaled_card)]
        other = next(iter(costs or (self.others if len(self.others) == 1 else [])), None)
        return (self.own, other) if self.own and other and self.main.tool_names[1:] else None

    def points(self) -> tuple[Names, Floats]:
        """The tools of the main metric, and their two estimates in the trade-off."""
        assert self.trade_off
        first, second = (x.board for x in self.trade_off)
        other = dict(zip(second.tool_names, second.estimates, strict=True))
        tools = tuple(first.tool_names[i] for i in first.order)
        return tools, np.column_stack(
            [first.estimates[first.order], [other.get(x, np.nan) for x in tools]]
        )

    def title(self) -> str:
        return "Results"

    def figures(self) -> list[str]:
        return ["pareto"] if self.trade_off else []

    def shown_figures(self) -> dict[str, tuple[BaseResult | None, Names]]:
        """For each of three places, a result and those of its figures that can stand there."""
        found: dict[str, tuple[BaseResult | None, Names]] = {
            "test": (self.comparison, _OF_TEST),
            "scores": (self.own.board if self.own else None, _OF_SCORES),
        }
        if self.trade_off:
            return found | {"trade_off": (self, ("pareto",))}
        return found | {"choices": (self._robustness("leaderboard"), ("specification_curve",))}

    def shown_tables(self) -> dict[str, Table]:
        if not self.contrast:
            return {"summary": summary_table(None, self.quantities)}
        summary = summary_table(self.comparison, [self.own] if self.own else [])
        if self.main.withholds_winner and not (
            self.control or self.contrast.comparison.pairwise.control
        ):
            return {"summary": summary}
        return {"summary": summary, "contrast": contrast_table(self.contrast, self.unit)}

    def long_tables(self) -> list[Table]:
        """The whole of the contrast, if the main text cuts it short."""
        shown = self.shown_tables().get("contrast")
        if not self.contrast or shown is None or len(shown) == len(self.contrast.rivals):
            return []
        return [contrast_table(self.contrast, self.unit, len(self.contrast.rivals))]

    def main_table(self) -> Table:
        return self.shown_tables()["summary"]

    def _best_score(self, each: Quantity, opening: str = "") -> str:
        board = each.board
        if board.lead.doubt:
            return f"The {each.name} singled out no tool, since {board.lead.doubt}"
        way = "highest" if board.higher_is_better else "lowest"
        value = (
            each.values(opening)[board.leaders[0]] if opening else each.estimate(board.leaders[0])
        )
        if len(board.tool_names) == 1:
            return f"For {board.leaders[0]}, the {each.name} was {value}"
        return f"{listed(board.leaders, 4)} had the {way} {each.name}, {value}"

    def _lead(self, comparison: Comparison) -> list[str]:
        test, names, (best, *rest) = comparison.pairwise, comparison.tool_names, comparison.order
        rank, label = comparison.mean_ranks[best], comparison.prepared.metric.label
        tied = [names[i] for i in comparison.order if comparison.mean_ranks[i] == rank]
        quantity = f"best {comparison.rank_name} by {label}, {rank:.2f}"
        if test.shares is not None:
            way = "highest" if comparison.higher_is_better else "lowest"
            quantity = f"{way} {self.own.name if self.own else f'share of {label}'}"
        line = f"{listed(tied, 4)} {'shared' if tied[1:] else 'had'} the {quantity}"
        if doubt := comparison.lead.doubt:
            return [f"We name no best tool by {label}, since {doubt}{see('summary', 'test')}."]
        lines = [f"{line}{see('summary', 'test')}."]
        if comparison.are_strangers(tied):
            lines.append("They share no dataset, so the data do not order them.")
        if test.n_hopeless == np.isfinite(test.p_value[test.pairs]).sum() > 0:
            return [
                *lines,
                f"With so few independent {self.unit}s, no difference could be significant, "
                "whatever the scores.",
            ]
        if test.control is not None or test.alternative != "two-sided":
            return lines
        subject, level = (
            names[best] if tied[1:] else "It",
            [names[i] for i in rest if not test.better[best, i]],
        )
        if len(rest) == 1:
            p = p_marked(float(test.p_value[best, rest[0]]), 2)
            if test.better[rest[0], best]:
                return [
                    f"{names[rest[0]]} was significantly better than {names[best]} in {label} "
                    f"({p}), although it won on fewer {self.unit}s{see('summary', 'test')}."
                ]
            lines.append(
                f"{subject} was {'not ' * bool(level)}significantly better than {names[rest[0]]} "
                f"({p})."
            )
        elif len(level) == len(rest):
            lines.append(
                f"{subject} was not significantly better than any other tool, so the data single "
                "out no winner."
            )
        elif level:
            lines.append(
                f"{subject} was significantly better than {len(rest) - len(level):,} of the "
                f"{len(rest):,} other tools, but the data do not separate it from "
                f"{listed(level, 7, 'or')}."
            )
        else:
            lines.append(
                f"{subject} was significantly better than each of the {len(rest):,} other tools."
            )
        return lines

    def _against_control(self, contrast: Contrast) -> list[str]:
        test, b = contrast.comparison.pairwise, contrast.baseline
        if len(contrast.rivals) == 1 or (
            b == contrast.comparison.order[0] and test.control is None
        ):
            return []
        better, worse = (
            [test.tool_names[i] for i in contrast.rivals if side[i]]
            for side in (test.better[:, b], test.better[b])
        )
        verbs = ["were" if tools[1:] else "was" for tools in (better, worse)]
        return [
            f"{listed(better, 6) or 'No tool'} {verbs[0]} significantly better than "
            f"{test.tool_names[b]}, and {listed(worse, 6) or 'no tool'} {verbs[1]} significantly "
            f"worse than {test.tool_names[b]}."
        ]

    def _size(self, contrast: Contrast, own: Quantity) -> list[str]:
        """The baseline's score, and how far that is from the rival that ranks best."""
        comparison, board, kind = contrast.comparison, own.board, str(contrast.kind)
        tool, rival = (comparison.tool_names[i] for i in (contrast.baseline, contrast.rivals[0]))
        unordered = comparison.withholds_winner or comparison.are_strangers([tool, rival])
        if unordered or not {tool, rival} <= set(board.tool_names):
            return []
        if board.lead.doubt:
            return [f"{self._best_score(own)}."]
        best = comparison.tool_names[tested_order(comparison)[0]]
        level = len({*comparison.mean_ranks[[contrast.baseline, contrast.rivals[0]]]}) == 1
        place = "level with it" if level else "next" if tool == best else "first"
        if not level and list(ranks := comparison.mean_ranks).count(ranks[contrast.rivals[0]]) > 1:
            place = f"joint {place}"
        named = f"{rival}, which ranked {place}" if contrast.rivals[1:] else rival
        size = contrast.sizes(" percentage points" * (kind == "points")).get(
            contrast.rivals[0], "–"
        )
        lines, shown = [], see("contrast", "scores")
        if board.uses_numbers:
            value = own.values(f"{board.level_text} interval ")[tool]
            gap = f", a {'ratio' if kind == 'ratio' else 'difference'} of {size}" * (size != "–")
            lines.append(
                f"For {tool}, the {own.name} was {value}, against {own.estimate(rival)} for "
                f"{named}{shown}{gap}."
            )
        elif size != "–":
            lines.append(
                f"Against {named}{',' * (named != rival)} the {kind} in {own.label} of {tool} was "
                f"{size}{shown}."
            )
        nearest = board.tool_names[board.order[1]]
        if board.uses_numbers and best not in board.leaders:
            lines.append(f"{self._best_score(own)}, although it did not rank best.")
        elif board.uses_numbers and nearest not in (tool, rival, *board.leaders):
            lines.append(
                f"The second-best {own.name} was that of {nearest}, {own.estimate(nearest)}."
            )
        if (found := comparison.detectable) is not None:
            size = (
                f"{number(100 * found, 2)} percentage points"
                if kind == "points"
                else number(found, 2)
            )
            lines.append(
                "A test of the two leading tools alone would have had 80% power for a mean "
                f"difference of about {size}."
            )
        return lines

    def _losses(self) -> list[str]:
        """What failed or is missing, for the main metric."""
        metric, tools = self.main.prepared.metric, self.main.scores.tool_names
        of = f" of {metric.label}" if self.others else ""
        counts, lines = metric.counts, []
        total, absent = (
            int(counts.total.sum()),
            (counts.missing + counts.not_applicable).sum(axis=1),
        )
        if (failed := counts.failed.sum(axis=1)).any():
            causes = [x for x in ("timeout", "memory", "crash") if counts.sums()[x]]
            words = {
                "timeout": "timed out",
                "memory": "ran out of memory",
                "crash": "crashed" if causes[1:] else "failed",
            }
            ways = listed(f"{counts.sums()[x]:,} {words[x]}" for x in causes)
            lines.append(f"Of the {total:,} runs, {ways}{_whose(failed, tools)}.")
        if absent.any():
            whole = (absent == (counts.total * metric.gaps).sum(axis=1)).all() and not lines
            absent, total = (
                (metric.gaps.sum(axis=1), metric.gaps.size) if whole else (absent, total)
            )
            count = f"{absent.sum():,} of the {total:,} {'scores' if whole else 'runs'}{of}"
            lines.append(f"The table lacked {count}{_whose(absent, tools)}.")
        for report in self._all(GapsReport):
            if (part := report.by_metric.get(metric.id)) and not self.main.is_over_items:
                lines += [
                    f"The gaps of {listed(flagged, 4)} fell on the {kind} datasets."
                    for kind in ("harder", "easier")
                    if (flagged := part.flagged(kind == "harder"))
                ]
        if late := sum(x.n_late for x in metric.parts if x.is_censored):
            lines.append(f"Censoring made time-outs of {plural(late, 'finished run')} too.")
        if left := [x for x in tools if x not in self.main.tool_names]:
            lines.append(f"For lack of scores, the analysis{of} left out {listed(left, 8)}.")
        if self.own and (n := len(self.own.board.dataset_names)) != self.n_datasets:
            lines.append(
                f"For lack of scores, the tests{of} rest on {plural(self.n_datasets, self.unit)}, "
                f"and the estimates on {n:,}."
            )
        if self.own and (thin := self.own.board.lead).basis and not thin.doubt:
            lines.append(f"The score of {thin.tool} rests on {thin.basis}.")
        scope = f"For {metric.label}, all" if self.others else "All"
        return lines or [f"{scope} {total:,} runs had a score."]

    def _caveats(self) -> list[str]:
        """What the warnings of the analyses in the main text mean for its numbers."""
        told = [self.main, *(x.board for x in self.quantities), *self._all(RunResult)[:1]]
        notes = (as_note(x) for each in told for x in each.warnings)
        return methods_of(merged(x for x in notes if x.code != "cannot_reach_alpha"))

    def _choices(self, analysis: str, leader: str) -> list[str]:
        if not (found := self._robustness(analysis)) or found.doubt():
            return []
        withheld = (self._all(RunResult)[0] if analysis == "rank" else self.main).withholds_winner
        first, *others = found.grid.first_place(
            subject=leader if leader in found.tool_names and not withheld else None
        )
        return [first[:-1] + see("choices") * (analysis != "rank") + ".", *others]

    def _basis(self, each: Quantity) -> str:
        """The end of a sentence about a leader that had few rivals, or lacked datasets."""
        board, parts = each.board, []
        if len(board.tool_names) < len(self.main.tool_names):
            parts.append(f", among the {plural(len(board.tool_names), 'tool')} with such a score")
        most = max(len(board.dataset_names), self.n_datasets)
        if (n := board.n_datasets[board.order[0]]) < most:
            parts.append(f", judged from {n:,} of the {most:,} {self.unit}s")
        return "".join(parts)

    def _leaders(self) -> list[str]:
        """Who has the best score on which metrics, where none of them has a test."""
        led: dict[str, list[str]] = {}
        void: dict[str, list[str]] = {}
        for each in self.quantities:
            if (lead := each.board.lead).doubt:
                void.setdefault(lead.doubt, []).append(each.label)
            else:
                basis = f" (from {lead.basis})" * bool(lead.basis)
                led.setdefault(listed(each.board.leaders, 3), []).append(each.label + basis)
        parts = "; ".join(
            f"{tools} on {listed(labels, 20)}"
            for tools, labels in sorted(led.items(), key=lambda x: -len(x[1]))
        )
        lines = [f"The best scores were those of {parts}{see('summary', 'scores')}."] * bool(led)
        lines += [
            f"We name no best tool for {listed(y, 20, 'or')}, since {x}." for x, y in void.items()
        ]
        if len(counts := {len(x.board.tool_names) for x in self.quantities}) > 1:
            lines.append(
                f"Depending on the metric, {min(counts):,} to {max(counts):,} tools had a score."
            )
        return lines

    def _other_metric(self, each: Quantity) -> str:
        """Who leads on it. A metric that has a test is told by that test."""
        test = next((x for x in self._all(Comparison) if x.metric == each.board.metric), None)
        if (
            not test
            or test.pairwise.control is not None
            or test.pairwise.alternative != "two-sided"
        ):
            if each.board.lead.doubt:
                return f"{self._best_score(each)}."
            if each.board.statistic == "win_rate":
                return (
                    f"By {each.label}, {listed(each.board.leaders, 4)} had the best mean "
                    f"rank{self._basis(each)}."
                )
            return f"{self._best_score(each)}{self._basis(each)}."
        if test.lead.doubt:
            return f"We name no best tool by {each.label}, since {test.lead.doubt}."
        ranks, best = test.mean_ranks, test.order[0]
        tied = [test.tool_names[i] for i in test.order if ranks[i] == ranks[best]]
        by = f"By {each.label}"
        if len(ranks) < len(self.main.tool_names) or test.n_datasets < self.n_datasets:
            by += (
                f", which {plural(len(ranks), 'tool')} had on {plural(test.n_datasets, self.unit)}"
            )
        if test.options.missing == "worst" and (gaps := int(test.prepared.gaps.sum())):
            by += f", with {plural(gaps, 'missing score')} counted as last"
        if tied[1:]:
            return f"{by}, {listed(tied, 4)} shared the best mean rank."
        lead = lead_text(int(test.significant_wins[best]), len(ranks) - 1, "was")
        return f"{by}, {tied[0]} had the best mean rank, {lead}."

    def _front(self) -> list[str]:
        if not self.trade_off:
            return []
        (first, second), (tools, points) = self.trade_off, self.points()
        merit = points * [1 if x.board.higher_is_better else -1 for x in self.trade_off]
        whole = np.isfinite(merit).all(axis=1, keepdims=True)
        front = list(compress(tools, pareto_front(np.where(whole, merit, np.nan))))
        if not front:
            return []
        both, figure = f"both {first.label} and {second.label}", see("trade_off")
        lacking = list(compress(tools, ~np.ravel(whole)))
        rest = [f"This leaves out {listed(lacking, 4)}, for lack of a score."] * bool(lacking)
        if len(front) == 1:
            among = f"Among the {whole.sum():,} tools with both scores, " * bool(lacking)
            tied = ", alone or tied" * any(x.board.leaders[1:] for x in self.trade_off)
            best = f"the best {first.name} and the best {second.name}{tied}"
            return [f"{among}{front[0]} had {best}{figure}."]
        ends = [
            f"{x.name} went from {x.estimate(front[0])} to {x.estimate(front[-1])}"
            for x in self.trade_off
        ]
        if len({x.estimate(tool) for x in self.trade_off[:1] for tool in front}) == 1:
            return [f"No tool beat {listed(front, 6, 'or')} in {both}{figure}.", *rest]
        return [
            f"No tool was best in {both}{figure}. The Pareto front held {listed(front, 6)}: from "
            f"{front[0]} to {front[-1]}, the {ends[0]}, and the {ends[1]}.",
            *rest,
        ]

    def _ranking(self) -> list[str]:
        if not (ranking := next(iter(self._all(RunResult)), None)):
            return []
        labels, run = (x.label for x in ranking.prepared.metrics), ranking.result
        weights = listed(f"{percent(w)} for {x}" for x, w in zip(labels, run.weights, strict=True))
        outcome = f"{listed(run.leaders, 4)} ranked first"
        if ranking.top_tool is None:
            outcome = f"no tool is named first, since {ranking.lead.doubt}"
        lines, lacking = [f"With the weights {weights}, {outcome}."], np.isnan(ranking.matrix)
        if lacking.any():
            ways = {
                "available": "the other weights were rescaled",
                "worst": "it counted as the worst",
            }
            metrics = listed(
                (x.label for x in compress(ranking.prepared.metrics, lacking.sum(axis=0))),
                word="or",
            )
            tools = list(compress(run.tool_names, lacking.sum(axis=1)))
            among = f", among them {run.leaders[0]}," * bool(lacking[run.order[0]].any())
            who = f"the {len(tools):,} tools{among}" if tools[1:] else f"{tools[0]}, which was"
            lines.append(
                f"For {who} without a score of {metrics}, "
                f"{ways.get(run.missing, 'it was imputed')}."
            )
        choices = self._choices("rank", run.leaders[0])
        return [*lines, *(f"Under these weights, {x}" for x in choices[:1]), *choices[1:]]

    def findings(self) -> list[str]:
        """The paragraphs."""
        if self.comparison and self.contrast:
            answer = self._lead(self.comparison) + self._against_control(self.contrast)
            answer += self._size(self.contrast, self.own) if self.own else []
            others = [*map(self._other_metric, self.others), *self._front()]
        else:
            answer, others = [*self._leaders(), *self._front()], []
            if self.own and not self.others:
                best = self._best_score(self.own, f"{self.own.board.level_text} interval ")
                answer = [f"{best}{see('summary', 'scores')}."]
            answer += ["The differences were not tested."] * (len(self.main.tool_names) > 1)
        losses = self._losses() if self.main.scores.dataset_names != (NO_DATASET,) else []
        paragraphs = (
            answer,
            [
                *losses,
                *self._choices(
                    "leaderboard",
                    self.main.tool_names[
                        tested_order(self.comparison)[0] if self.comparison else self.main.order[0]
                    ],
                ),
            ],
            others,
            self._ranking(),
            self._caveats(),
        )
        return [" ".join(lines) for lines in paragraphs if lines]


def story_of(results: Results, control: str | None = None) -> Story | None:
    """The story of several results, if they hold a comparison or a leaderboard."""
    by_name = named(results)
    told = any(isinstance(each, Comparison | Leaderboard) for each in by_name.values())
    return Story(by_name, control) if told else None


def _design(story: Story) -> list[str]:
    main, metric = story.main, story.main.prepared.metric
    datasets = main.blocks.datasets if isinstance(main, Comparison) else main.dataset_names
    where = "" if datasets == (NO_DATASET,) else f" on {plural(len(datasets), story.unit)}"
    if main.is_over_items and (tasks := len(datasets_of(main.scores)[0].dataset_names)) > 1:
        where += f" in {tasks:,} tasks"
    key = key_of(metric.unscaled_card.citation)
    lines = [
        f"We compared {plural(len(main.tool_names), 'tool')}{where} by {metric.label}"
        f"{cite(key) if key else ''}, for which {metric.direction_text()}."
    ]
    if story.others:
        lines.append(f"We also report {listed((x.label for x in story.others), 20)}.")
    if (runs := main.prepared.metric.counts.total.max()) > 1:
        exact = "" if (metric.counts.finished == runs).all() else "up to "
        lines.append(
            f"The score of a tool on one {story.unit} is the mean of {exact}{runs:,} runs."
        )
    clauses = [*_wording.run_rules(main.prepared), _wording.weighting_text(main.prepared)]
    if any(
        y.is_censored for x in (main, *(z.board for z in story.others)) for y in x.prepared.parts
    ):
        clauses.append(
            f"as time limits differed, times were censored at the smallest on each {story.unit}"
        )
    if metric.unbounded.any() and runs > 1:
        clauses.append(
            f"on each {story.unit}, the tools were thus ordered by their share of failed runs first"
        )
    if scaling := _wording.scaling_text(story.own.board.prepared if story.own else main.prepared):
        clauses.append(f"within each {story.unit}, scores were {scaling}")
    if metric.gaps.any():
        clauses.append(
            {
                "available": (
                    "we adjusted for where each tool had run, by a Bradley-Terry "
                    f"model{cite('bradley1952')} for ranks and an additive fit for scores, which "
                    "assumes that the gaps do not hide poor results"
                ),
                "complete": "we used the largest block of scores without gaps",
                "worst": (
                    "a tool without a score was ranked last, and given the worst possible score "
                    f"or, without one, the worst on that {story.unit}"
                ),
            }[main.options.missing]
        )
    if main.is_over_items:
        sample = "clusters of related items" if main.prepared.groups is not None else "items"
        clauses.append(f"the {sample} were taken as the sample")
    return lines + [f"{capitalised(clause)}." for clause in clauses if clause]


def _test(story: Story, comparison: Comparison) -> list[str]:
    test, unit = comparison.pairwise, story.unit
    lines = [f"Tools were ranked within each {unit}."] * (test.shares is None)
    level = f"{100 * test.alpha:g}%"
    if not test.flips or test.flips.is_mcnemar:
        logs = " on the logarithms" if comparison.on_logs else ""
        return [
            *lines,
            f"Differences were tested by {test.name_in_prose()}{logs}, at the {level} level.",
        ]
    flipped = f"groups of {unit}s" if test.flips.units is not None else f"{unit}s"
    how = f"{test.flips.n_resamples:,} times" if test.flips.n_resamples else "in all possible ways"
    pairs = (
        "All pairs were compared"
        if test.control is None
        else f"Each tool was compared with {test.control}"
    )
    lines.append(
        f"{pairs} by a single-step max-T test{cite('westfall1993')} on their differences in "
        f"{'rank' if test.shares is None else 'score'}, standardized with a partly pooled "
        f"variance. The signs of whole {flipped} were flipped {how}, and the chance of any false "
        f"claim was held at {level}."
    )
    if "Possible positions" in story.main_table().columns:
        lines.append(
            "A tool's possible positions are those that its significant differences leave open."
        )
    if len({x.metric for x in story._all(Comparison)}) > 1:
        lines.append("Each metric was tested by itself.")
    return lines


def _summaries(story: Story) -> list[str]:
    lines, board, kind = [], story.own and story.own.board, story.contrast and story.contrast.kind
    if board and not np.isnan(board.lower).all() and (story.comparison or not story.quantities[2:]):
        lines.append(f"For the {board.name}, we give {board.level_text} {interval_name(board)}.")
    if not (story.contrast and "contrast" in story.shown_tables() and story.contrast.has_intervals):
        kind = None
    if kind == "points":
        lines.append("Differences have the simultaneous intervals of the test.")
    elif kind:
        logs = " on the logarithms" * ("ratio" in kind)
        lines += [f"A {kind} is the Hodges-Lehmann estimate{cite('hodges1963')}{logs}."] * (
            "typical" in kind
        )
        lines.append(
            f"Intervals, also those of {kind}s, are not adjusted for the number of tools, and "
            "describe rather than test."
        )
    shown = (story.trade_off or [story.own]) if story.comparison else story.quantities
    if any(x and x.board.statistic == "win_rate" for x in shown):
        lines.append(
            f"A win rate is the share of the other tools that a tool beat on one {story.unit}, on "
            "average."
        )
    adjusted = [x.label for x in story.others if x.board.is_adjusted]
    if adjusted and not (board and board.is_adjusted):
        lines.append(f"Summaries of {listed(adjusted)} were adjusted for where each tool had run.")
    gapped = [x for x in story.others if x.board.prepared.gaps.any()]
    if worst := [x.label for x in gapped if x.board.options.missing == "worst"]:
        lines.append(f"For {listed(worst)}, a missing score counted as the worst.")
    if story.main.options.missing == "complete" and story.others:
        lines.append("The other metrics, and any ranking over them, used all available scores.")
    failed = [x for x in story.others if x.board.prepared.has_failures]
    last = [x for x in failed if x.board.prepared.parts[0].rule.how == "last"]
    if last:
        lines.append(f"For {listed(x.label for x in last)}, a failed run counted as the worst.")
    for each in (x for x in failed if x not in last):
        lines += [
            f"For {each.label}, {rule}." for rule in _wording.run_rules(each.board.prepared)[:1]
        ]
    return lines


@describe.register
def _(story: Story) -> list[str]:
    lines = _design(story) + (_test(story, story.comparison) if story.comparison else [])
    lines += _summaries(story)
    if found := story._robustness("leaderboard"):
        lines.append(combinations_text(found))
    for ranking in story._all(RunResult)[:1]:
        name = AGGREGATIONS[ranking.result.method].name.replace("SAW", "a weighted sum")
        lines.append(
            "For the overall ranking, the summaries of the metrics were normalized and combined "
            f"by {name}."
        )
    return [
        *lines,
        f"We used beam {story.main.manifest['versions']['beam']}{cite(SOFTWARE)}; the supplement "
        "has the details.",
    ]
