"""The tables of the scores, which the report of every analysis shows."""

from collections.abc import Sequence

from beam._core.errors import IncompleteMatrixError, collecting
from beam._core.table import Table
from beam.analysis._hooks import score_tables
from beam.analysis._results.compute import compute
from beam.analysis._results.layout import plain_table, printed_table
from beam.analysis._results.options import Options
from beam.cards import Card
from beam.data._caveats import prepare
from beam.data._labels import NO_DATASET
from beam.data._scores import Scores


@score_tables.register
def _(scores: Scores, cards: Sequence[Card | None]) -> list[tuple[Table, Table]]:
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
            tables.append((printed_table(result), plain_table(result)))
    return tables
