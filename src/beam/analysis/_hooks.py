"""What the folder of an analysis can add to the report and to `beam paper`."""

from dataclasses import dataclass, field
from typing import Any

from beam._core.types import Floats, Names
from beam.analysis._present import Presentation
from beam.data._labels import NO_DATASET
from beam.data._table import Prepared


@dataclass(frozen=True)
class WeightedSum:
    """A ranking by ``sum(weights * parts) / sum(weights)``, over the parts that are not NaN."""

    tools: Names
    names: Names
    weights: Floats
    parts: Floats  # tool by part


@dataclass(frozen=True)
class Survey:
    """What `beam paper` knows of a table when it chooses the analyses."""

    data: Prepared  # with every metric
    primary: tuple[int, ...]  # the metrics that get analyses of their own
    missing: str  # the policy for gaps

    @property
    def has_datasets(self) -> bool:
        return self.data.scores.dataset_names != (NO_DATASET,)

    def policy(self, j: int) -> dict[str, str]:
        """The option `missing` for an analysis of metric j, if it has anything to act on."""
        acts = self.data.metrics[j].gaps.any() or self.data.missing_last
        return {"missing": self.missing} if acts else {}


@dataclass(frozen=True)
class Proposal:
    """An analysis that suits a table."""

    place: tuple[int, ...]  # its order in the paper
    name: str
    reason: str
    options: dict[str, Any]
    plots: dict[str, dict[str, Any]] = field(default_factory=dict)  # with their options
    trial: dict[str, Any] = field(default_factory=dict)  # options that make a trial run quick


# (result) -> the WeightedSum that sliders can recompute, or None
weighted_sum_of = Presentation("report", default=lambda result: None)
# (scores, cards) -> the tables of the scores, one per metric
score_tables = Presentation("report", default=lambda scores, cards: [])
# (the default options of an analysis, survey) -> its proposals
proposals_for = Presentation("paper", default=lambda options, survey: [])
