"""`difficulty`: the two dataset analyses, on a labelled table."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path

import msgspec

from beam._core import checks, foreign
from beam._core.errors import option, warn
from beam._core.notes import Note
from beam._core.types import Labels, PerLabel, TableSource
from beam.analysis._common.caveats import warn_of_numbers
from beam.analysis._difficulty.options import Options
from beam.analysis._difficulty.result import DifficultyReport, pool_prepared
from beam.analysis._options import (
    CardsLike,
    DatasetWeights,
    OnFailure,
    ScoresLike,
    documented,
)
from beam.analysis._runner import analyse
from beam.data._scores import Scores
from beam.data._table import Prepared
from beam.data._weights import annotation
from beam.mcda._concordance import concordance_of
from beam.mcda._discrimination import discrimination_of


def _families(table: Scores, given: object) -> object:
    """The families by tool, if a column or a table was named."""
    if isinstance(given, str | os.PathLike):
        path = Path(given).expanduser()
        # In beam.yaml, the name of a column has been taken for a path in that file's folder.
        column = str(given) if path.exists() else path.name
        if column in table._tool_info or not (path.exists() or path.suffix):
            return annotation(table, "tool", column, "families")
    elif foreign.as_frame(given) is None:
        return given
    from beam.io._annotations import read_families

    return read_families(given, table._origin.options.get("encoding"))


def compute(data: Prepared, options: Options) -> DifficultyReport:
    data.refuse_weights("difficulty")
    min_methods = checks.whole(options.min_methods, "min_methods", 2)
    pooled = pool_prepared(data, options.shared_metrics)
    for metric in pooled.metrics:
        warn_of_numbers(data, data.metric_ids.index(metric))
    if options.scale in ("min_max", "rank"):
        fact = "Scaling within each dataset removed the differences of level and range between them"
        text = f"{fact}, which this analysis is about. Leave out {option('scale')}."
        warn([Note("scale_hides_difficulty", text, methods=f"{fact}.")])
    spread, agreement = discrimination_of(pooled, min_methods, options.alpha), None
    if options.families is not None:
        families = _families(data.scores, options.families)
        agreement = concordance_of(pooled, families, options.min_pairwise)
        by_tool = dict(zip(pooled.tools, agreement.families, strict=True))
        options = msgspec.structs.replace(options, families=by_tool)
    return DifficultyReport(spread, agreement, prepared=data, options=options)


@documented(Options)
def difficulty(
    scores: ScoresLike,
    families: Mapping[str, str] | Sequence[str] | TableSource | None = None,
    *,
    metrics: Labels | None = None,
    polarity: PerLabel[str] | None = None,
    min_pairwise: int = 3,
    min_methods: int = 3,
    shared_metrics: bool = False,
    alpha: float = 0.05,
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
) -> DifficultyReport:
    """Show which datasets separate the tools, and whether families find the same ones hard.

    This runs `beam.mcda.dataset_discrimination` and `beam.mcda.difficulty_concordance`, with the
    directions of the metric cards.

    Parameters
    ----------
    {parameters}

    Returns
    -------
    DifficultyReport
        The discrimination of each dataset and, given families, their concordance.

    Examples
    --------
    >>> table = [[0.9, 0.60], [0.5, 0.61], [0.1, 0.62]]
    >>> difficulty(table, metrics="ari").discrimination.most_discriminating
    'dataset_1'
    """
    return analyse("difficulty", **locals())
