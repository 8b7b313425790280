"""`heterogeneity`: where the variance lies, and how the order of the tools varies."""

import math
from collections.abc import Mapping, Sequence

import msgspec
import numpy as np

from beam._core import limits
from beam._core.errors import BeamError, option, warn
from beam._core.notes import Note
from beam._core.text import percent
from beam._core.types import Frame, Labels
from beam.analysis._common.caveats import warn_if_units_decide, warn_of_numbers
from beam.analysis._heterogeneity.feature import analyse_feature, read_feature
from beam.analysis._heterogeneity.options import Options
from beam.analysis._heterogeneity.result import Heterogeneity
from beam.analysis._options import (
    CardsLike,
    DatasetWeights,
    OnFailure,
    ScoresLike,
    Seed,
    documented,
)
from beam.analysis._runner import analyse
from beam.data._table import Prepared
from beam.stats._blocks import read_blocks
from beam.stats._head_to_head import find_cycles, typicality
from beam.stats._reml import Components, variance_components
from beam.stats._runs import Runs

_MOST_TOOLS = 1000
_LARGEST_SCORE = 1e150
_FEWEST_CELLS_FOR_OUTLIERS = 20


def _outlier_notes(data: Prepared, runs: Runs) -> list[Note]:
    """Warn if a hundredth of the cells hold most of the squared distances from the median."""
    distances = abs(runs.value - np.median(runs.value))
    squares = np.bincount(runs.cell, (distances / (distances.max() or 1)) ** 2)
    n_cells = len(np.unique(runs.cell))
    top = np.argsort(-squares, kind="stable")[: -(-n_cells // 100)]
    if n_cells < _FEWEST_CELLS_FOR_OUTLIERS or squares[top].sum() <= squares.sum() / 2:
        return []
    tool, dataset = divmod(int(top[0]), runs.shape[1])
    fact = (
        f"The variance components rest mainly on {len(top):,} of the {n_cells:,} cells, with "
        f"{percent(squares[top].sum() / squares.sum())} of the squared distances from the median; "
        f"the farthest is {data.scores.tool_names[tool]} on {data.scores.dataset_names[dataset]}."
    )
    cure = option("scale", "log" if runs.value.min() > 0 else "rank")
    return [Note("outliers_decide", f"{fact} Consider {cure}.", methods=fact, n_cells=len(top))]


def _variances(data: Prepared) -> tuple[Components, int]:
    """The components, and the number of runs behind them."""
    runs = data.metric.runs.scored()
    warn_of_numbers(data)
    warn_if_units_decide(data, 0, "variance")
    if (abs(runs.value) > _LARGEST_SCORE).any():
        reason = "some scores are infinite, or too large to square"
        found = Components(*[math.nan] * 4)
    else:
        reason = "the tools share too few datasets to tell an interaction from the main effects"
        found = variance_components(runs.tool, runs.dataset, runs.value)
        warn([] if math.isnan(found.tool) else _outlier_notes(data, runs))
    if math.isnan(found.tool):
        text = f"The variance components are undefined, because {reason}."
        warn([Note("variances_undefined", text, methods=text)])
    elif math.isnan(found.interaction):
        text = (
            "Without replicates, the interaction of tools and datasets cannot be told apart from "
            "the noise between runs, so only their sum is given."
        )
        warn([Note("no_replicates", text, methods=text)])
    return found, len(runs.value)


def compute(data: Prepared, options: Options) -> Heterogeneity:
    data.refuse_weights("heterogeneity")
    blocks = read_blocks(data.metric.ranked)
    limits.within(blocks.k, _MOST_TOOLS, "tools for heterogeneity")
    if blocks.n < 2:
        raise BeamError(f"heterogeneity needs at least 2 datasets, but got {blocks.size_text()}.")
    effect, p_value = None, None
    if options.feature is not None:
        column, values = read_feature(data.scores, options.feature)
        name = column or getattr(options.feature, "name", None) or "the feature"
        options = msgspec.structs.replace(options, feature=column or values)
        effect = analyse_feature(data.metric.tested, str(name), values, options)
        p_value = effect.p_value if effect else math.nan
    variances, n_runs = _variances(data)
    cycles = find_cycles(blocks, options.alpha)
    return Heterogeneity(
        variance=variances._asdict(),
        n_runs=n_runs,
        p_value=p_value,
        feature=effect,
        typicality=typicality(blocks),
        n_triples=cycles.n_triples,
        n_cycles=cycles.n_cyclic,
        n_significant_cycles=cycles.n_significant,
        cycles=tuple(tuple(blocks.tools[i] for i in cycle) for cycle in cycles.strongest),
        cycle_p_values=cycles.p_values,
        cycle_groups=tuple(
            sorted(tuple(sorted(blocks.tools[i] for i in group)) for group in cycles.groups)
        ),
        prepared=data,
        options=options,
    )


@documented(Options)
def heterogeneity(
    scores: ScoresLike,
    metric: str | Sequence[str] | None = None,
    *,
    feature: str | Mapping[str, str | float] | Sequence[str | float] | Frame | None = None,
    alpha: float = 0.05,
    n_resamples: int = 9999,
    seed: Seed = 0,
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
) -> Heterogeneity:
    """Find where the variance of the scores lies, and which tool suits which kind of data.

    Parameters
    ----------
    {parameters}

    Returns
    -------
    Heterogeneity
        The variance components, the test of the feature, the datasets that order the tools unlike
        the others, and the cycles among the head-to-head results.

    Notes
    -----
    The score of a run is modelled as mean + tool + dataset + interaction + residual, with
    independent normal effects. Their variances are estimated by restricted maximum likelihood
    (Patterson and Thompson 1971), as by ``lme4::lmer``. Gaps and unequal numbers of replicates are
    allowed. Everything else uses only the ranks within datasets. The feature is tested by permuting
    it over the datasets.

    References
    ----------
    Patterson, H. D. and Thompson, R. (1971). Recovery of inter-block information when block sizes
    are unequal. Biometrika, 58, 545-554.

    Examples
    --------
    >>> scores = [[0.9] * 6 + [0.6] * 6, [0.7] * 12, [0.5] * 12]
    >>> result = heterogeneity(scores, "accuracy", feature=range(12))
    >>> result.movers, result.feature.split.threshold
    (('tool_1', 'tool_2'), 5.5)
    """
    return analyse("heterogeneity", **locals())
