"""The result of `results`."""

import math
from collections.abc import Container, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from beam._core.result import describe, record
from beam._core.table import Score, Table, fixed
from beam._core.text import listed, plural
from beam._core.types import Floats, Ints, Mask, Names
from beam.analysis._cautions import Lead, fair_lead, lead_of
from beam.analysis._results.scores import (
    CAUSES,
    ShownScores,
    choose_decimals,
    mark,
    own_decimals,
    ranked_part,
    without_score,
)
from beam.data._labels import indices_of
from beam.data._wording import data_facts, data_sentences
from beam.data._workflow import Workflow
from beam.r._checks import kept_for_ranks, mean_ranks_check, r_check, taken
from beam.r._source import Check
from beam.stats import _sentences as stats_text
from beam.stats._ties import competition_ranks

if TYPE_CHECKING:
    import pandas as pd


def _lacking(result: "ResultsTable") -> dict[tuple[int, int], dict[str, int]]:
    """For each cell that has any, the numbers of runs without a score, by cause."""
    counts = {cause: getattr(result.cells.counts, cause) for cause in CAUSES}
    return {
        (i, d): {cause: int(x[i, d]) for cause, x in counts.items()}
        for i, d in np.argwhere(sum(counts.values())).tolist()
    }


def _scores(result: "ResultsTable", decimals: Sequence[int | None], spreads: Floats) -> np.ndarray:
    """Tool by dataset: the cells, with a mark or a word wherever runs have no score."""
    cells, lacking = np.empty(result.means.shape, object), _lacking(result)
    for (i, d), mean in np.ndenumerate(result.means):
        causes = lacking.get((i, d), {})
        if math.isnan(mean):
            cells[i, d] = without_score(causes)
        else:
            cells[i, d] = Score(float(mean), decimals[d], float(spreads[i, d]), mark=mark(causes))
    return cells


def _decimals(result: "ResultsTable") -> list[int]:
    if result.options.digits is not None:
        return [result.options.digits] * len(result.dataset_names)
    # Means that happen to be round must not cut the digits of their standard deviations.
    varies = np.count_nonzero(result.sds > 0, axis=0) > 0
    chosen = list(map(choose_decimals, result.means.T, result.best.T, varies))
    if (abs(result.means) > 1).any() or not result.prepared.metric.card.comparable:
        return chosen
    # On a common scale from 0 to 1, a score near 0 needs no more decimals than the others.
    common = 3 if varies.any() else own_decimals(result.means, 3)
    tiny = np.count_nonzero(abs(result.means) >= 1e-3, axis=0) == 0
    return [x if own else min(max(x, common), 4) for x, own in zip(chosen, tiny, strict=True)]


def _bold(result: "ResultsTable", decimals: Sequence[int]) -> Mask:
    """The scores that are the best, or are printed like it."""
    bold, whole = result.best.copy(), result.cells.counts.finished == result.cells.counts.total
    for d, places in enumerate(decimals):
        means = [fixed(x, places) for x in result.means[:, d].tolist()]
        leading = {means[i] for i in np.flatnonzero(result.best[:, d] & whole[:, d])}
        bold[:, d] |= np.array([text in leading for text in means]) & whole[:, d]
    return bold


def _summaries(result: "ResultsTable") -> dict[str, list[Score]]:
    ranks = [Score(x, 2) if x > 0 else Score(word="–") for x in result.mean_ranks.tolist()]
    counts = {"Wins": result.wins} | (
        {"Failures": result.failures} if result.failures.any() else {}
    )
    rows = {name: [Score(float(x), 0) for x in row] for name, row in counts.items()}
    return {result.rank_name.capitalize(): ranks} | rows


def _mark_legend(result: "ResultsTable") -> list[str]:
    whole, partly = set(), set()
    for (i, d), lacking in _lacking(result).items():
        causes = {cause for cause, count in lacking.items() if count}
        if np.isnan(result.means[i, d]) and not (cell := without_score(lacking)).mark:
            whole.add(cell.word)
        else:
            partly |= causes
    lines = []
    words = [
        f"{'a dash' if text == '–' else text} ({meaning})" if text != meaning else text
        for _, text, meaning in CAUSES.values()
        if text in whole
    ]
    if words:
        lines.append(f"A cell without a score gives the cause: {listed(words, word='or')}.")
    if letters := [f"{x[0]}, {x[2]}" for cause, x in CAUSES.items() if cause in partly]:
        replaced = (result.cells.n_scored > result.cells.counts.finished).any()
        basis = "includes the numbers that stand in for failures" if replaced else "leaves them out"
        lines.append(
            f"Parentheses count the runs that have no score of their own ({'; '.join(letters)}); "
            f"a mean {basis}."
        )
    return lines


def _legend(result: "ResultsTable", bold: Mask, ranked: bool) -> tuple[str, ...]:
    lines, counts = [], result.cells.n_scored
    if counts.max() > 1 and result.options.scale != "rank":
        runs = listed(dict.fromkeys((counts[counts > 0].min(), counts.max())), word="to")
        spread = " ± standard deviation" if result.options.sd else ""
        lines.append(f"Cells give the mean{spread} of {runs} runs.")
    lines += _mark_legend(result)
    if not ranked:
        return tuple(lines)
    if (result.cells.all_runs.last & result.cells.all_runs.failed).any():
        within = " within its time limit" * result.cells.table.is_censored
        lines.append(f"A failed run counts as worse than any score{within}.")
    unrounded = " before rounding" if (bold != result.best).any() else ""
    lines.append(f"Wins counts the datasets on which a tool is best{unrounded}, alone or tied.")
    if result.cells.undecided.any():
        lines.append("No tool wins where a time is 0, or a time-out could have been the best.")
    if result.failures.any():
        lines.append("Failures counts failed runs.")
    return (*lines, *result.rank_legend())


def _unused(name: str, taken: Container[str]) -> str:
    while name in taken:
        name += "_"
    return name


def _arranged(
    result: "ResultsTable", cells: np.ndarray, summaries: Mapping[str, list[Score]]
) -> tuple[dict[str, Sequence[object]], dict[str, str]]:
    """The columns and their headings, for an array that is tool by dataset."""
    order = result.order
    tools = [result.tool_names[i] for i in order]
    datasets = [*result.dataset_names, *summaries]
    grid = np.column_stack([cells, *(np.fromiter(x, object) for x in summaries.values())])[order]
    turned = result.options.turned
    noun, down, across = ("tool", tools, datasets) if turned else ("dataset", datasets, tools)
    headings = {_unused(noun, across): noun.capitalize()}
    for name in across:
        headings[_unused(name, headings)] = name
    lines = [down, *(grid.T if turned else grid).tolist()]
    return dict(zip(headings, lines, strict=True)), headings


def plain_table(result: "ResultsTable") -> Table:
    """The means with every digit, and their marks."""
    cells = _scores(result, [None] * len(result.dataset_names), np.full(result.means.shape, np.nan))
    return Table(result.title(), *_arranged(result, cells, {}), scores=True)


def mean_columns(result: "ResultsTable") -> dict[str, Sequence[object]]:
    return _arranged(result, result.means, {})[0]


def printed_table(result: "ResultsTable", ranked: bool = True) -> Table:
    """Unless it is `ranked`, the table says nothing that depends on a rule for failures."""
    decimals, summaries = _decimals(result), _summaries(result) if ranked else {}
    cells = _scores(result, decimals, np.where(result.options.sd, result.sds, np.nan))
    bold = _bold(result, decimals)
    for i, d in np.argwhere(bold):
        cells[i, d] = cells[i, d]._replace(bold=True)
    return Table(
        result.caption(),
        *_arranged(result, cells, summaries),
        scores=True,
        n_summaries=0 if result.options.turned else len(summaries),
        notes=_legend(result, bold, ranked),
        stands_alone=True,
    )


@record
class ResultsTable(Workflow):
    """The result of `results`.

    Attributes
    ----------
    metric : str
        The metric that the table shows.
    tool_names, dataset_names : tuple of str
        The labels of the arrays, in the order of the input.
    means, sds : ndarray of shape (n_tools, n_datasets)
        The mean and the sample standard deviation of the runs that have a score. They are NaN
        where there are too few runs.
    best : ndarray of bool, of shape (n_tools, n_datasets)
        Whether a tool is best on a dataset, alone or tied.
    mean_ranks : ndarray of shape (n_tools,)
        The mean ranks, or NaN for a tool that could not be ranked. 1 is best.
    adjusted : bool
        Whether the mean ranks were adjusted for gaps.
    n_ranked : int
        The number of datasets behind the mean ranks.
    wins : ndarray of int
        The number of datasets on which each tool is best.
    failures : ndarray of int
        The number of each tool's runs that timed out, ran out of memory or crashed.
    """

    metric: str
    tool_names: Names
    dataset_names: Names
    means: Floats
    sds: Floats
    best: Mask
    mean_ranks: Floats
    adjusted: bool
    n_ranked: int
    wins: Ints
    failures: Ints

    kind = "results"

    @cached_property
    def cells(self) -> ShownScores:
        """The runs behind the table."""
        return ShownScores(self.prepared)

    @property
    def rank_name(self) -> str:
        """What the mean ranks are called."""
        return "adjusted mean rank" if self.adjusted else "mean rank"

    @cached_property
    def order(self) -> Ints:
        """The indices of the tools, in the order of the table."""
        if not self.options.sort:
            return np.arange(len(self.tool_names))
        return self.cells.blocks.best_first(np.nan_to_num(self.mean_ranks, nan=np.inf))

    @cached_property
    def lead(self) -> Lead:
        part = ranked_part(self.cells, self.options.missing)
        ranks = competition_ranks(-self.mean_ranks[indices_of(part.tools, self.tool_names)])
        return fair_lead(
            lead_of(part.tools, ranks, [part], "dataset"), self.cells.table, part.tools
        )

    @property
    def withholds_winner(self) -> bool:
        return bool(self.n_ranked and self.lead.doubt)

    def title(self) -> str:
        return f"Results on {self.cells.name()} ({self.cells.direction_text()})"

    def caption(self) -> str:
        """The heading of the table itself."""
        text = f"Scores of each tool on each dataset: {self.cells.name()}"
        return f"{text} ({self.cells.direction_text()})"

    def rank_legend(self) -> list[str]:
        """The sentences of the legend on how the datasets and the gaps enter the ranks."""
        lines = []
        if (chosen := self.prepared.metric_of_dataset) is not None:
            usual, ids = np.bincount(chosen).argmax(), self.scores.metric_ids
            parts = [
                f"{ids[j]} on {listed(np.array(self.dataset_names)[chosen == j], 60)}"
                for j in np.unique(chosen[chosen != usual])
            ]
            if parts:
                lines.append(f"The metric is {'; '.join(parts)}; and {ids[usual]} elsewhere.")
        if self.adjusted:
            lines.append("Mean ranks are adjusted for the rivals that each tool met.")
        elif self.cells.blocks.has_gaps and self.options.missing == "worst":
            lines.append("In the mean ranks, a gap counts as last place.")
        if 0 < self.n_ranked < len(self.dataset_names):
            lines.append(f"Mean ranks rest on {plural(self.n_ranked, 'dataset')}.")
        return lines

    def findings(self) -> list[str]:
        """Who has the best mean rank, and who has the most wins."""
        lines, names = [], np.array(self.tool_names, object)
        if self.n_ranked:
            lowest = np.nanmin(self.mean_ranks)
            first = sorted(names[self.mean_ranks <= lowest + 1e-9])
            verb = "has" if len(first) == 1 else "share"
            claim = f"{listed(first)} {verb} the best {self.rank_name}, {lowest:.2f}."
            lines.append(self.lead.headline(claim))
        if most := int(self.wins.max()):
            first = sorted(names[self.wins == most])
            contested = plural(count := int(self.best.any(axis=0).sum()), "dataset")
            if count < len(self.dataset_names):
                contested = f"the {contested} with a winner"
            lines.append(
                f"{listed(first)} {'is' if len(first) == 1 else 'are each'} best, alone or tied, "
                f"on {most:,} of {contested}, and no tool is best on more."
            )
        return lines

    def facts(self) -> list[str]:
        return data_facts(self.prepared)

    def figures(self) -> list[str]:
        several = len(self.tool_names) > 1 and len(self.dataset_names) > 1
        return ["scores", *(["performance_profile"] if several else []), *self.prepared.gap_figures]

    def main_table(self) -> Table:
        return plain_table(self)

    @cached_property
    def _printed(self) -> Table:
        return printed_table(self)

    def tables(self) -> list[Table]:
        return [self._printed]

    def to_frame(self) -> "pd.DataFrame":
        """Return the means, laid out as in the table.

        Returns
        -------
        pandas.DataFrame
            One row per dataset and one column per tool, or the reverse if the table is turned. A
            cell in which no run has a score is NaN. `cell_frame` says why.

        Examples
        --------
        >>> import beam
        >>> beam.results([[0.9, 0.7], [0.8, None]], "accuracy").to_frame().shape
        (2, 3)
        """
        import pandas as pd

        return pd.DataFrame(mean_columns(self))

    def cell_frame(self) -> "pd.DataFrame":
        """Return everything that the table says about each cell.

        Returns
        -------
        pandas.DataFrame
            One row per tool and dataset, with ``mean``, ``sd`` and ``best``, and the numbers of
            runs by how they ended: ``finished``, ``timeout``, ``memory``, ``crash``, ``missing``
            and ``not_applicable``.

        Examples
        --------
        >>> import beam
        >>> beam.results([[0.9, 0.7], [0.8, None]], "accuracy").cell_frame()["missing"].tolist()
        [0, 0, 0, 1]
        """
        import pandas as pd

        arrays = {"mean": self.means, "sd": self.sds, "best": self.best}
        arrays |= self.cells.counts.by_cause()
        labels = self.tool_names, self.dataset_names
        index = pd.MultiIndex.from_product(labels, names=["tool", "dataset"])
        return pd.DataFrame({name: x.ravel() for name, x in arrays.items()}, index).reset_index()

    def standings(self) -> dict[str, float]:
        ranks = self.mean_ranks
        return {
            name: 1 + int((ranks < rank - 1e-9).sum())
            for name, rank in zip(self.tool_names, ranks, strict=True)
            if rank > 0
        }

    def _exported(self) -> dict[str, Any]:
        columns = {"tool": self.tool_names, "mean_rank": self.mean_ranks, "wins": self.wins}
        ranking = Table("", columns | {"failures": self.failures}).take(self.order)
        return {"ranking": ranking.records(), **super()._exported()}


@r_check.register
def _(result: ResultsTable) -> Check:
    metric, cells = result.prepared.metric, result.cells
    mixed = (
        metric.merged and not metric.scale and any(part.takes_distances for part in metric.parts)
    )
    values = {
        **taken(result, "wins failures"),
        "means": None if mixed else result.means,
        "sds": result.sds if (result.sds >= 0).any() else None,
        "sign": np.where(cells.higher == metric.higher_is_better, 1, -1),
        "mean_ranks": None,
        "unsolved": int(not metric.higher_is_better) if metric.is_binary else None,
        "is_time": metric.card.is_time,
    }
    if result.n_ranked:
        part, ranks = ranked_part(cells, result.options.missing), result.mean_ranks
        values["mean_ranks"] = mean_ranks_check(part, ranks[~np.isnan(ranks)]).beam
        values |= {"whole": kept_for_ranks(metric), "kept": kept_for_ranks(metric, part)}
    return Check("check_results", values)


@describe.register
def _(result: ResultsTable) -> list[str]:
    lines, cells = data_sentences(result), result.cells
    if result.options.sd and (result.sds >= 0).any():
        lines.append(
            f"The table of {cells.name()} gives the mean and the sample standard deviation of the "
            "runs that had a score."
        )
    if result.n_ranked:
        lines.append(stats_text.RANKED)
    if result.adjusted:
        lines.append(f"The {stats_text.ADJUSTED}.")
    elif cells.blocks.has_gaps and result.options.missing == "worst":
        lines.append("In the mean ranks, a missing score was counted as a tie for last place.")
    elif cells.blocks.has_gaps and result.n_ranked and result.options.missing == "complete":
        lines.append("The mean ranks were taken over the largest block of scores without gaps.")
    if 0 < result.n_ranked < len(result.dataset_names):
        lines.append(
            f"The mean ranks rested on {result.n_ranked:,} of the {len(result.dataset_names):,} "
            "datasets."
        )
    return [*lines, "A win was a dataset on which a tool ranked first, alone or tied."]
