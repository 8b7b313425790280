"""The main table of a paper."""

from collections.abc import Sequence
from typing import Annotated, ClassVar

from beam._core import checks
from beam._core.errors import Fact, IncompleteMatrixError, collecting, warn
from beam._core.options import About
from beam._core.table import Table
from beam._core.types import Labels
from beam.analysis._options import (
    CardsLike,
    DatasetWeights,
    OneMetric,
    OnFailure,
    ScoresLike,
    documented,
)
from beam.analysis._results.result import ResultsTable, plain_table, printed_table
from beam.analysis._results.scores import ShownScores, mean_ranks
from beam.analysis._runner import analyse
from beam.cards import Card
from beam.data._labels import NO_DATASET
from beam.data._prepare import prepare
from beam.data._scores import Scores
from beam.data._table import Prepared


def _digits(value: object, name: str) -> int:
    if not 0 <= (digits := checks.whole(value, name)) <= 12:
        raise checks.refuse(name, "between 0 and 12", value)
    return digits


class Options(OneMetric, frozen=True, kw_only=True):
    over_items: ClassVar[str] = "never"
    missing: Annotated[
        str,
        About(
            "How the mean ranks treat gaps, as in `compare`. The cells show a gap as a gap under "
            "every policy.",
            among=("available", "complete", "worst", "error"),
            flags=("--on-missing",),
        ),
    ] = "available"
    turned: Annotated[
        bool, About("Whether to put the tools in rows and the datasets in columns.")
    ] = False
    digits: Annotated[
        int | None,
        About(
            "The number of decimals. By default, each dataset gets as many as its scores need.",
            check=_digits,
        ),
    ] = None
    sd: Annotated[bool, About("Whether to show the standard deviation of the runs.")] = True
    sort: Annotated[
        bool, About("Whether to order the tools by mean rank, rather than as in the input.")
    ] = True


def compute(data: Prepared, options: Options) -> ResultsTable:
    data.refuse_weights("results")
    cells = ShownScores(data)
    ranks, part = mean_ranks(cells, options.missing)
    if cells.blocks.has_gaps:
        text = "A tool cannot win where it has no score, so wins favour tools with fewer gaps."
        warn([Fact("wins_with_gaps", text, methods=text)])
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


def score_tables(scores: Scores, cards: Sequence[Card | None]) -> list[tuple[Table, Table]]:
    """For each metric that has a card: its table for people, and the same with every digit."""
    if scores.dataset_names == (NO_DATASET,):
        return []
    options, tables = Options(turned=len(scores.tool_names) > len(scores.dataset_names)), []
    for metric, card in zip(scores.metric_ids, cards, strict=True):
        if card is not None:
            try:
                with collecting():
                    result = compute(
                        prepare(scores.select(metrics=metric), (card,), options), options
                    )
            except IncompleteMatrixError:  # The metric has no score at all.
                continue
            tables.append((printed_table(result, False), plain_table(result)))
    return tables
