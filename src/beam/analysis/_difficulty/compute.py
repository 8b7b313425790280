"""`difficulty`: the two dataset analyses, on a labelled table."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Annotated

import msgspec

from beam._core import checks, foreign
from beam._core.errors import Note, option, warn
from beam._core.options import About
from beam._core.types import Labels, PerLabel, TableSource
from beam.analysis._difficulty.result import DifficultyReport, pool_prepared
from beam.analysis._options import (
    AlphaOption,
    CardsLike,
    DatasetWeights,
    ManyMetrics,
    OnFailure,
    ScoresLike,
    documented,
)
from beam.analysis._runner import analyse
from beam.data._options import annotation
from beam.data._scores import Scores
from beam.data._table import Prepared
from beam.mcda._datasets import concordance_of, discrimination_of


class Options(ManyMetrics, frozen=True, kw_only=True):
    families: Annotated[
        str | list[str] | dict[str, str] | None,
        About(
            "A column of the tool annotations, or a table with the columns tool and family. A "
            "mapping from tool to family or a sequence with one family per tool will also do.",
            parse=lambda values: values[-1],
            metavar="COLUMN|FILE",
            path=True,
        ),
    ] = None
    min_pairwise: Annotated[
        int, About("The fewest datasets that two families must share to be compared.")
    ] = 3
    min_methods: Annotated[int, About("The fewest tools for which Kendall's W is given.")] = 3
    shared_metrics: Annotated[
        bool, About("Whether to pool only the metrics that have scores on every dataset.")
    ] = False
    alpha: AlphaOption = 0.05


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
    from beam.io._runs.annotations import read_families

    return read_families(given, table._origin.options.get("encoding"))


def compute(data: Prepared, options: Options) -> DifficultyReport:
    data.refuse_weights("difficulty")
    min_methods = checks.whole(options.min_methods, "min_methods", 2)
    pooled = pool_prepared(data, options.shared_metrics)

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
