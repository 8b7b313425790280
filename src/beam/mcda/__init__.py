"""Multi-criteria ranking on arrays, its sensitivity, and analyses of the datasets."""

from beam._core.errors import IncompleteMatrixError
from beam.mcda import _sentences  # noqa: F401 (It registers the methods paragraphs.)
from beam.mcda._aggregate import comet, promethee_ii, topsis, vikor, weighted_sum
from beam.mcda._critical_difference import CriticalDifferenceReport, critical_difference
from beam.mcda._datasets import (
    DatasetDiscriminationReport,
    DifficultyConcordanceReport,
    dataset_discrimination,
    difficulty_concordance,
)
from beam.mcda._normalize import normalize
from beam.mcda._reduce import reduce_tensor
from beam.mcda._run import Result, run
from beam.mcda._smaa import SmaaResult, smaa
from beam.mcda._variations import (
    Variations,
    choice_grid,
    leave_one_dataset_out,
    leave_one_metric_out,
)
from beam.mcda._weights import (
    AhpWeights,
    ahp_weights,
    critic_weights,
    entropy_weights,
    equal_weights,
    merec_weights,
    standard_deviation_weights,
)
from beam.stats import skillings_mack

__all__ = [
    "AhpWeights",
    "CriticalDifferenceReport",
    "DatasetDiscriminationReport",
    "DifficultyConcordanceReport",
    "IncompleteMatrixError",
    "Result",
    "SmaaResult",
    "Variations",
    "ahp_weights",
    "choice_grid",
    "comet",
    "critic_weights",
    "critical_difference",
    "dataset_discrimination",
    "difficulty_concordance",
    "entropy_weights",
    "equal_weights",
    "leave_one_dataset_out",
    "leave_one_metric_out",
    "merec_weights",
    "normalize",
    "promethee_ii",
    "reduce_tensor",
    "run",
    "skillings_mack",
    "smaa",
    "standard_deviation_weights",
    "topsis",
    "vikor",
    "weighted_sum",
]
