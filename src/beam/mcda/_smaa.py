"""Stochastic multicriteria acceptability analysis: the ranking under all weights at once."""

import numpy as np

from beam._core import checks, limits
from beam._core.errors import announce, as_note
from beam._core.parallel import batches
from beam._core.result import BaseResult, record, source
from beam._core.table import Table
from beam._core.text import listed, percent
from beam._core.types import Floats, Ints, Labels, Names, Numbers, PerLabel
from beam._ext.ranks import tally_positions
from beam.mcda._normalize import Ends, read_criteria, read_matrix
from beam.mcda._pipeline import Pipeline, Summarised, cells_per_draw
from beam.mcda._recipe import AGGREGATIONS, Recipe, make_recipe
from beam.mcda._run import MethodOptions
from beam.stats._blocks import centred_ranks
from beam.stats._ties import TIE

_BATCH_CELLS = 2**14


@record
class SmaaResult(BaseResult):
    """The result of `smaa`.

    Attributes
    ----------
    rank_acceptability_index : ndarray of shape (n_tools, n_tools)
        Entry ``[i, r]`` is the share of the weight vectors that put tool i in position r + 1. Tied
        tools share their positions, so every row and every column sums to 1.
    central_weights : ndarray of shape (n_tools, n_metrics)
        The mean of the weight vectors that put the tool first, or NaN if none did.
    n_samples, seed : int
        The number of weight vectors, and the seed from which they were drawn.
    method : str
        The aggregation.
    tool_names, metric_ids : tuple of str
        The labels of the rows and of the columns of `central_weights`. In a ranking with groups of
        metrics, the columns are the groups.
    warnings : tuple of Note
        The caveats.
    """

    rank_acceptability_index: Floats
    central_weights: Floats
    n_samples: int
    seed: int
    method: str
    tool_names: Names
    metric_ids: Names
    warnings: tuple[str, ...]
    recipe: Recipe = source()

    kind = "smaa"

    @property
    def mean_ranks(self) -> Floats:
        """The mean position of each tool over the draws."""
        return self.rank_acceptability_index @ np.arange(1, len(self.tool_names) + 1)

    def title(self) -> str:
        return f"SMAA with {AGGREGATIONS[self.method].name}"

    def findings(self) -> list[str]:
        first = self.rank_acceptability_index[:, 0]
        top = [
            f"{self.tool_names[i]} ({percent(first[i])})"
            for i in np.argsort(-first)[:3]
            if first[i]
        ]
        return [
            f"{self.n_samples:,} uniformly random weight vectors, seed {self.seed}",
            f"Most often first: {listed(top)}.",
        ]

    def figures(self) -> list[str]:
        return ["smaa"]

    def main_table(self) -> Table:
        columns = {
            "tool": self.tool_names,
            "first": self.rank_acceptability_index[:, 0],
            "top_3": self.rank_acceptability_index[:, :3].sum(axis=1),
            "mean_rank": self.mean_ranks,
        }
        return Table("Share of random weights", columns).take(
            np.argsort(self.mean_ranks, kind="stable")
        )


def _dealing_order(parts: Floats, names: Names) -> Ints:
    """Draws are dealt to the parts by their contents, so reordering the table changes nothing."""
    dealt = np.empty(len(names), np.int64)
    contents = np.round(np.sort(np.nan_to_num(parts, nan=-1), axis=0), 9)
    dealt[np.lexsort([np.argsort(np.argsort(names)), *contents])] = np.arange(len(names))
    return dealt


def sample_weights(pipeline: Pipeline, n_samples: int, seed: int) -> SmaaResult:
    """The draws come from one generator and are added in order, whatever the size of a batch."""
    base, recipe = pipeline.result, pipeline.recipe
    k, m = len(recipe.tools), len(recipe.part_names)
    limits.within(k, limits.PAIRED_TOOLS, "tools for SMAA")
    score, dealt = pipeline.scorer(), _dealing_order(base.parts, recipe.part_names)
    generator = np.random.default_rng(seed)
    unused = (base.part_weights == 0) & (recipe.weighting == "given")  # The user left these out.
    tally, central = np.zeros((k, k)), np.zeros((k, m))
    cells = [cells_per_draw(ranking) for ranking in pipeline.rankings]
    batch = min(_BATCH_CELLS // max(cells), 64 * _BATCH_CELLS // sum(cells))
    for part in batches(n_samples, batch, "Sampling weights"):
        draws = generator.standard_exponential((part.stop - part.start, m))
        draws[:, dealt[unused]] = 0
        weights = (draws / draws.sum(axis=1, keepdims=True)).T[dealt]
        # Composites tie within a step of TIE, which lets the compiled kernel rank them.
        # The offset keeps simple fractions, where ties happen, away from the edges of the steps.
        steps = np.floor(score(weights) / TIE + 0.318)
        first = np.empty(steps.shape)
        tally_positions(centred_ranks(steps, 1), tally, first)
        tools, draw = np.divmod(np.flatnonzero(first), len(draws))
        cell = tools[:, None] * m + np.arange(m)
        np.add.at(central.ravel(), cell.ravel(), (weights[:, draw] * first[tools, draw]).T.ravel())
    with np.errstate(invalid="ignore"):
        central /= tally[:, :1]
    return SmaaResult(
        tally / n_samples,
        central,
        n_samples,
        seed,
        recipe.method,
        recipe.tools,
        recipe.part_names,
        tuple(note for note in base.warnings if as_note(note).code == "metric_gaps"),
        recipe=recipe,
    )


def smaa(
    scores: Numbers,
    polarity: PerLabel[str],
    n_samples: int = 1000,
    method: str = "saw",
    *,
    seed: checks.Seed = 0,
    missing: str = "error",
    normalization: PerLabel[str] | None = None,
    bounds: PerLabel[Ends] | None = None,
    baselines: PerLabel[float] | None = None,
    targets: PerLabel[float] | None = None,
    metric_ids: Labels | None = None,
    tool_names: Labels | None = None,
    method_options: MethodOptions | None = None,
) -> SmaaResult:
    """Find how often each tool takes each position when the weights are drawn at random.

    Parameters
    ----------
    scores : array_like of shape (n_tools, n_metrics)
        The scores, with NaN for a gap.
    polarity : str, sequence or mapping
        The direction of each metric. See `normalize`.
    n_samples : int, default 1000
        The number of weight vectors.
    method : {"saw", "topsis", "vikor", "promethee_ii", "comet"}, default "saw"
        The aggregation.
    seed : int or numpy.random.Generator, default 0
        The seed of the draws.
    missing : {"error", "available", "worst", "impute"}, default "error"
        ``"error"`` refuses gaps. ``"available"`` scores each tool on the metrics that it has, which
        only SAW with equal, given or AHP weights can do. ``"worst"`` gives a gap the normalized
        score 0, and ``"impute"`` gives it the mean of the metric.
    normalization : str, sequence or mapping, optional
        The `strategies` of `normalize`. The default is min-max scaling.
    bounds, baselines, targets : scalar, sequence or mapping, optional
        See `normalize`.
    metric_ids, tool_names : sequence of str, optional
        The names of the metrics and of the tools, if `scores` has none.
    method_options : mapping, optional
        The keyword arguments of `vikor`, `promethee_ii` or `comet`.

    Returns
    -------
    SmaaResult
        The rank acceptability indices and the central weights.

    Notes
    -----
    This is stochastic multicriteria acceptability analysis (SMAA-2) with fixed scores [1]_. The
    weight vectors are uniform on the simplex: each is a vector of independent exponential
    variables, divided by its sum.

    References
    ----------
    .. [1] Lahdelma, R. and Salminen, P. (2001). SMAA-2: stochastic multicriteria acceptability
       analysis for group decision making. Operations Research, 49(3), 444-454.

    Examples
    --------
    >>> result = smaa([[1, 1], [0, 0.5], [0.5, 0]], "higher_is_better")
    >>> result.rank_acceptability_index[:, 0].tolist()
    [1.0, 0.0, 0.0]
    """
    matrix, tools, metrics = read_matrix(scores, metric_ids, tool_names)
    criteria = read_criteria(metrics, polarity, normalization, bounds, baselines, targets)
    recipe = make_recipe(tools, criteria, "equal", method, missing, method_options=method_options)
    draws = checks.resamples(n_samples, "n_samples")
    return announce(sample_weights(Summarised(recipe, matrix), draws, checks.seed(seed)))
