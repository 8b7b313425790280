"""The main table of a paper."""

from collections.abc import Sequence

import numpy as np

from beam import stats
from beam._core.errors import IncompleteMatrixError, collecting, warn
from beam._core.notes import Note
from beam._core.text import listed
from beam._core.types import Floats, Labels
from beam.analysis._options import CardsLike, DatasetWeights, OnFailure, ScoresLike, documented
from beam.analysis._results.cells import Cells
from beam.analysis._results.options import Options
from beam.analysis._results.result import ResultsTable
from beam.analysis._runner import analyse
from beam.data._gaps import treat_gaps, without_empty_datasets
from beam.data._table import Prepared
from beam.stats._blocks import Blocks


def ranked_part(cells: Cells, missing: str) -> Blocks:
    """The part of the table on which the mean ranks rest."""
    with collecting():  # These would say that tools are left out, but the table shows them all.
        blocks = without_empty_datasets(cells.blocks, cells.metric)
        return treat_gaps(blocks, missing)


def mean_ranks(cells: Cells, missing: str) -> tuple[Floats, Blocks | None]:
    """The mean rank of each tool, and what they rest on. The table is worth having without them."""
    ranks = np.full(len(cells.tools), np.nan)
    if len(ranks) < 2:
        return ranks, None
    try:
        part = ranked_part(cells, missing)
    except IncompleteMatrixError as error:
        if missing == "error" or not cells.blocks.present.any():
            raise
        warn([Note("no_mean_ranks", f"The table has no mean ranks. {error}")])
        return ranks, None
    if unranked := [name for name in cells.tools if name not in part.tools]:
        names = listed(unranked, 4)
        text = f"For lack of scores, there is no mean rank by {cells.metric} for {names}."
        warn([Note("unranked_tools", text, methods=text, tools=unranked)])
    ranks[np.isin(cells.tools, part.tools)] = stats.adjusted_ranks(part)
    return ranks, part


def compute(data: Prepared, options: Options) -> ResultsTable:
    data.refuse_weights("results")
    cells = Cells(data)
    ranks, part = mean_ranks(cells, options.missing)
    if cells.blocks.has_gaps:
        text = "A tool cannot win where it has no score, so wins favour tools with fewer gaps."
        warn([Note("wins_with_gaps", text, methods=text)])
    return ResultsTable(
        metric=cells.metric,
        tool_names=cells.tools,
        dataset_names=cells.datasets,
        means=cells.means,
        sds=cells.sds,
        best=cells.best,
        mean_ranks=ranks,
        adjusted=part is not None and part.has_gaps,
        n_ranked=0 if part is None else part.n,
        wins=cells.best.sum(axis=1),
        failures=data.metric.counts.failed.sum(axis=1),
        prepared=data,
        options=options,
    )


@documented(Options)
def results(
    scores: ScoresLike,
    metric: str | Sequence[str] | None = None,
    *,
    missing: str = "available",
    turned: bool = False,
    digits: int | None = None,
    sd: bool = True,
    sort: bool = True,
    higher_is_better: bool | None = None,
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
) -> ResultsTable:
    """Make the main table of a paper: the score of every tool on every dataset.

    Each cell gives the mean and the standard deviation of its runs. The best score of a dataset is
    bold, and failures and gaps are marked by their cause. The last rows give each tool's mean
    rank, wins and failures. `table` writes it as LaTeX, Markdown, HTML, CSV or a workbook.

    Parameters
    ----------
    {parameters}

    Returns
    -------
    ResultsTable
        The table, and its numbers as arrays.

    Notes
    -----
    The best tool is the one that ranks first, so a tool whose runs fail does not win by the mean
    of its other runs. The table describes the scores and tests nothing; `compare` does that.

    Examples
    --------
    >>> import beam
    >>> result = beam.results([[0.91, 0.70, 0.55], [0.85, 0.70, 0.52]], "accuracy")
    >>> print(beam.table(result).split("\\n\\n")[0])
    | Dataset | tool_1 | tool_2 |
    | :--- | ---: | ---: |
    | dataset_1 | **0.91** | 0.85 |
    | dataset_2 | **0.70** | **0.70** |
    | dataset_3 | **0.55** | 0.52 |
    | Mean rank | 1.17 | 1.83 |
    | Wins | 3 | 1 |
    """
    return analyse("results", **locals())
