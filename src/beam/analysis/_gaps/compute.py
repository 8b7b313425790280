"""`gaps`: where the gaps are, and whether they could change the answer."""

from collections.abc import Sequence
from typing import Annotated, Any, ClassVar

from beam import stats
from beam._core.errors import BeamError, option
from beam._core.options import About
from beam._core.types import Labels, PerLabel
from beam.analysis._gaps.policies import applicable_part, for_one_metric, for_several_metrics
from beam.analysis._gaps.result import GapsReport, MetricGaps
from beam.analysis._options import (
    CardsLike,
    DatasetWeights,
    ManyMetrics,
    OnFailure,
    ScoresLike,
    Seed,
    SeedOption,
    documented,
)
from beam.analysis._runner import analyse
from beam.data._table import Prepared
from beam.stats._blocks import read_blocks
from beam.stats._gap_difficulty import gap_difficulty
from beam.stats._posterior import posterior_ranks
from beam.stats._ties import competition_ranks


class Options(ManyMetrics, frozen=True, kw_only=True):
    needs_directions: ClassVar[bool] = False

    metric: Annotated[
        str | None, About("One metric to look at; for a wide table, its name.", flags=())
    ] = None
    higher_is_better: Annotated[
        bool | None, About("The direction of that one metric, in place of its card's.", flags=())
    ] = None
    posterior: Annotated[
        bool,
        About(
            "Whether to add the mean ranks that a model predicts for the completed table. This "
            "needs a single metric; see `beam.stats.posterior_ranks`."
        ),
    ] = False
    seed: SeedOption = 0

    def wanted_metrics(self) -> Any:
        if self.metric is not None and self.metrics is not None:
            raise BeamError(f"Give {option('metric')} or {option('metrics')}, not both.")
        return self.metrics if self.metric is None else self.metric


def analyse_metric(data: Prepared, j: int, seed: int | None) -> MetricGaps:
    """With a `seed`, the posterior is drawn too."""
    blocks, posterior = read_blocks(data.metrics[j].bounded), None
    bounded = applicable_part(data.metrics[j])
    positions, skipped = for_one_metric(data, j)
    if seed is not None:
        posterior = posterior_ranks(bounded, seed=seed)
        positions["posterior"] = competition_ranks(-posterior.mean_ranks).astype(float)
    components = tuple(tuple(blocks.tools[i] for i in group) for group in blocks.components)
    return MetricGaps(
        data.metric_ids[j],
        blocks.tools,
        blocks.datasets,
        components,
        *gap_difficulty(blocks),
        positions,
        posterior.bounds if posterior else stats.rank_bounds(bounded),
        skipped,
        (),
        posterior,
        blocks=blocks,
    )


def compute(data: Prepared, options: Options) -> GapsReport:
    data.refuse_weights("gaps")
    table, present = data.scores, ~data.gaps
    if options.posterior and (len(data.cards) > 1 or None in data.cards):
        raise BeamError(
            f"{option('posterior', True)} needs one metric whose direction is known. Choose it "
            f"with {option('metric')}."
        )
    parts = {
        card.id: analyse_metric(data, j, options.seed if options.posterior else None)
        for j, card in enumerate(data.cards)
        if card is not None and present[:, :, j].any()
    }
    if len(table.metric_ids) == 1:
        positions, skipped = next(((p.positions, p.skipped) for p in parts.values()), ({}, {}))
    elif None in data.cards:
        positions, skipped = {}, {}
    else:
        positions, skipped = for_several_metrics(data)
    return GapsReport(
        table.tool_names,
        table.dataset_names,
        table.metric_ids,
        int((~present).sum()),
        present.mean(axis=(1, 2)),
        present.mean(axis=(0, 2)),
        present.mean(axis=(0, 1)),
        parts,
        positions,
        skipped,
        {cause: counts.sum(axis=1) for cause, counts in data.run_counts.by_cause().items()},
        prepared=data,
        options=options,
        manifest={} if options.posterior else {"seed": None},
    )


@documented(Options)
def gaps(
    scores: ScoresLike,
    metric: str | None = None,
    *,
    higher_is_better: bool | None = None,
    metrics: Labels | None = None,
    polarity: PerLabel[str] | None = None,
    posterior: bool = False,
    seed: Seed = 0,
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
) -> GapsReport:
    """Show which runs have no score and why, and what they could change.

    The report counts the runs by tool and cause, tests whether a tool's gaps fall on hard
    datasets, puts the rankings under the different policies side by side, and bounds each tool's
    mean rank over all the results that the missing runs could have had.

    Parameters
    ----------
    {parameters}

    Returns
    -------
    GapsReport
        The coverage, the positions under each policy, and the bounds that assume nothing.

    Examples
    --------
    >>> report = gaps([[0.90, None], [0.95, 0.50]], "accuracy")
    >>> report.positions["mean"].tolist(), report.positions["available"].tolist()
    ([1.0, 2.0], [2.0, 1.0])
    """
    return analyse("gaps", **locals())
