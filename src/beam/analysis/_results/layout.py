"""The table as people see it, and as programs do."""

from collections.abc import Container, Mapping, Sequence
from typing import TYPE_CHECKING

import numpy as np

from beam._core.table import Table
from beam._core.text import listed, number
from beam._core.types import Mask
from beam.analysis._results.digits import CAUSES, choose_decimals, fixed, mark, own_decimals, word

if TYPE_CHECKING:
    from beam.analysis._results.result import ResultsTable


def _lacking(result: "ResultsTable") -> dict[tuple[int, int], dict[str, int]]:
    """For each cell that has any, the numbers of runs without a score, by cause."""
    counts = {cause: getattr(result.cells.counts, cause) for cause in CAUSES}
    return {
        (i, d): {cause: int(x[i, d]) for cause, x in counts.items()}
        for i, d in np.argwhere(sum(counts.values())).tolist()
    }


def _marked(result: "ResultsTable", numbers: np.ndarray) -> np.ndarray:
    """The numbers, with a mark or a word wherever runs have no score."""
    cells = np.where(np.isnan(result.means), CAUSES["missing"][1], numbers)
    for (i, d), lacking in _lacking(result).items():
        empty = np.isnan(result.means[i, d])
        cells[i, d] = word(lacking) if empty else f"{numbers[i, d]}{mark(lacking)}"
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
    return [min(max(places, common), 4) for places in chosen]


def _rounded(result: "ResultsTable") -> tuple[np.ndarray, Mask]:
    """The text of each score, and whether it is bold: it is the best, or is printed like it."""
    texts = np.empty(result.means.shape, object)
    bold, whole = result.best.copy(), result.cells.counts.finished == result.cells.counts.total
    for d, places in enumerate(_decimals(result)):
        means = [fixed(x, places) for x in result.means[:, d].tolist()]
        leading = {means[i] for i in np.flatnonzero(result.best[:, d] & whole[:, d])}
        bold[:, d] |= np.array([text in leading for text in means]) & whole[:, d]
        texts[:, d] = [
            f"{text} ± {fixed(sd, places)}" if result.options.sd and sd >= 0 else text
            for text, sd in zip(means, result.sds[:, d].tolist(), strict=True)
        ]
    return texts, bold


def _summaries(result: "ResultsTable") -> dict[str, list[str]]:
    ranks = [fixed(x, 2) if x > 0 else "–" for x in result.mean_ranks.tolist()]
    rows = {result.rank_name.capitalize(): ranks, "Wins": list(map(str, result.wins))}
    if result.failures.any():
        rows["Failures"] = list(map(str, result.failures))
    return rows


def _mark_legend(result: "ResultsTable") -> list[str]:
    whole, partly = set(), set()
    for (i, d), lacking in _lacking(result).items():
        causes = {cause for cause, count in lacking.items() if count}
        if np.isnan(result.means[i, d]) and "(" not in word(lacking):
            whole.add(word(lacking))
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


def _legend(result: "ResultsTable", bold: Mask) -> tuple[str, ...]:
    lines, counts = [], result.cells.n_scored
    if counts.max() > 1 and result.options.scale != "rank":
        runs = listed(dict.fromkeys((counts[counts > 0].min(), counts.max())), word="to")
        spread = " ± standard deviation" if result.options.sd else ""
        lines.append(f"Cells give the mean{spread} of {runs} runs.")
    lines += _mark_legend(result)
    if (result.cells.all_runs.last & result.cells.all_runs.failed).any():
        lines.append("A failed run counts as worse than any score.")
    unrounded = " before rounding" if (bold != result.best).any() else ""
    lines.append(f"Wins counts the datasets on which a tool is best{unrounded}, alone or tied.")
    if result.failures.any():
        lines.append("Failures counts failed runs.")
    return (*lines, *result.rank_legend())


def _unused(name: str, taken: Container[str]) -> str:
    while name in taken:
        name += "_"
    return name


def _arranged(
    result: "ResultsTable", cells: np.ndarray, summaries: Mapping[str, list[str]]
) -> tuple[dict[str, Sequence[object]], dict[str, str]]:
    """The columns and their headings, for an array that is tool by dataset."""
    order = result.order
    tools = [result.tool_names[i] for i in order]
    datasets = [*result.dataset_names, *summaries]
    grid = np.column_stack([cells, *(np.array(x, object) for x in summaries.values())])[order]
    turned = result.options.turned
    noun, down, across = ("tool", tools, datasets) if turned else ("dataset", datasets, tools)
    headings = {_unused(noun, across): noun.capitalize()}
    for name in across:
        headings[_unused(name, headings)] = name
    lines = [down, *(grid.T if turned else grid).tolist()]
    return dict(zip(headings, lines, strict=True)), headings


def plain_table(result: "ResultsTable") -> Table:
    """The means with every digit, and their marks."""
    rows = result.means.tolist()
    texts = np.array([[number(x) if np.isinf(x) else repr(x) for x in row] for row in rows], object)
    return Table(result.title(), *_arranged(result, _marked(result, texts), {}), scores=True)


def mean_columns(result: "ResultsTable") -> dict[str, Sequence[object]]:
    return _arranged(result, result.means, {})[0]


def printed_table(result: "ResultsTable") -> Table:
    texts, bold = _rounded(result)
    summaries = _summaries(result)
    columns, headings = _arranged(result, _marked(result, texts), summaries)
    places = np.argwhere(bold[result.order] if result.options.turned else bold[result.order].T)
    return Table(
        result.caption(),
        columns,
        headings,
        scores=True,
        bold=tuple((row, column + 1) for row, column in places.tolist()),
        n_summaries=0 if result.options.turned else len(summaries),
        notes=_legend(result, bold),
    )
