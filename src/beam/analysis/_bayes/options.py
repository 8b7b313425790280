"""The options of `bayes`, and the observations that they choose."""

from typing import Annotated, ClassVar

import numpy as np

from beam._core import checks
from beam._core.errors import BeamError, Note, option, warn
from beam._core.options import About
from beam._core.text import plural
from beam._core.types import Floats, Ints
from beam.analysis._options import OneMetric, OverOption, SeedOption
from beam.analysis._verdicts import design_for
from beam.data._gaps import treat_gaps, without_empty_datasets
from beam.data._table import Prepared
from beam.stats._bayesian import share_draws
from beam.stats._blocks import Blocks, read_blocks

TEST_NAMES = {
    "signed_rank": "Bayesian signed-rank test",
    "sign": "Bayesian sign test",
    "correlated_t": "Bayesian correlated t test",
    "shares": "Bayesian test of shares",
}


def _rope(value: object, name: str) -> float:
    if (width := checks.real(value, name)) < 0 or width > 1e280:
        raise checks.refuse(name, "0 or a positive number, the half-width of the region", value)
    return width


def _prior(value: object, name: str) -> float:
    if not 0 < (weight := checks.real(value, name)) <= 1e6:
        raise checks.refuse(name, "a positive number of at most a million", value)
    return weight


def _level(value: object, name: str) -> float:
    if (level := checks.probability(value, name)) <= 0.5:
        raise checks.refuse(name, "above 0.5, so that only one decision can reach it", value)
    return level


class Options(OneMetric, frozen=True, kw_only=True):
    over_items: ClassVar[str] = "always"
    rope: Annotated[
        float,
        About(
            "The largest difference that does not matter in practice. The region of practical "
            "equivalence runs from -rope to rope, in the units of the scores after any scaling.",
            check=_rope,
        ),
    ] = 0.0
    test: Annotated[
        str | None,
        About(
            'The test. "signed_rank" and "sign" compare tools over datasets, and "correlated_t" '
            'over the cross-validation folds of one dataset. The default is "shares" for scores '
            'of 0 or 1, and otherwise "signed_rank".',
            among=tuple(TEST_NAMES),
        ),
    ] = None
    missing: Annotated[
        str,
        About(
            'How to treat gaps. "available" compares each pair on the datasets that both have. '
            '"complete" uses the largest complete block. "worst" ties the gaps for last place. '
            '"error" refuses them.',
            among=("available", "complete", "worst", "error"),
            flags=("--on-missing",),
        ),
    ] = "available"
    control: Annotated[
        str | None,
        About("A tool to compare each of the others with, in place of all pairs.", metavar="TOOL"),
    ] = None
    level: Annotated[float, About("The probability that a decision needs.", check=_level)] = 0.95
    prior: Annotated[
        float | None,
        About(
            "The weight of the prior, in datasets with a difference of 0. By default it is 0.5 for "
            "the signed-rank test and 1 for the sign test.",
            check=_prior,
        ),
    ] = None
    test_fraction: Annotated[
        float | None,
        About(
            'For "correlated_t", the share of the data in each test set. By default it is 1 over '
            "the number of distinct folds, or 0 if the replicates are not named as folds.",
            check=checks.fraction,
        ),
    ] = None
    n_samples: Annotated[
        int,
        About("The number of posterior draws of the signed-rank test.", check=checks.resamples),
    ] = 50_000
    seed: SeedOption = 0
    over: OverOption = None
    tools_in: Annotated[
        str | None,
        About(
            "Where a wide table or an array has its tools. Arrays and data frames have them in "
            "rows.",
            among=("rows", "columns"),
            flags=(),
        ),
    ] = None


def _folds(data: Prepared) -> Blocks:
    """Tool by fold. A failed run has the number that stands in for it."""
    metric, runs, names = data.metric, data.metric.runs, data.scores.dataset_names
    values, labels = runs.dense(), names
    if len(names) == 1:
        values, labels = values[:, 0], tuple(runs.replicate_names[i] for i in runs.slots()[2])
    elif values.shape[2] == 1:
        values = values[:, :, 0]
        text = (
            f"The table has no replicates, so its {len(names):,} datasets are taken as the folds "
            f"of one cross-validation. For real datasets, use {option('test', 'signed_rank')}."
        )
        methods = "The columns of the table were taken as the folds of one cross-validation."
        warn([Note("datasets_as_folds", text, methods=methods)])
    else:
        raise BeamError(
            "The correlated t test is for the folds of one dataset, but the table has "
            f"{plural(len(names), 'dataset')}. Keep one of them, with {option('drop_datasets')}, "
            f"or compare over all of them with {option('test', 'signed_rank')}."
        )
    values = metric.directed(values)
    higher, tools = metric.higher_is_better, data.scores.tool_names
    return Blocks(np.ascontiguousarray(values), higher, tools, labels, bool(np.isnan(values).any()))


def whole_table(data: Prepared, options: Options) -> Blocks:
    """The table before the policy for gaps. Its columns are datasets, or else folds."""
    return read_blocks(_folds(data) if options.test == "correlated_t" else data.metric.tested)


def on_logs(data: Prepared, options: Options) -> bool:
    """Whether logarithms are compared, since units would decide and no rope is in those units."""
    sized = options.test == "signed_rank" and not options.rope
    return sized and data.metric.units_decide and not data.failures_first


def observations(data: Prepared, options: Options) -> Blocks:
    """The table after the policy for gaps."""
    by_fold = options.test == "correlated_t"
    blocks = without_empty_datasets(whole_table(data, options), data.metric.id)
    if blocks.has_gaps and by_fold and options.missing == "worst":
        raise BeamError(
            "The correlated t test needs a number for each fold, so a gap cannot be last. Use "
            f"{option('missing', 'available')}."
        )
    blocks = treat_gaps(blocks, options.missing, "pairs", options.control)
    if blocks.n < 2 and by_fold:
        raise BeamError("The correlated t test needs at least 2 folds, but the table has 1.")
    if blocks.n < 2:
        raise BeamError(
            "This test needs at least 2 datasets, but the table has 1. For the folds of one "
            f"dataset, use {option('test', 'correlated_t')}."
        )
    return blocks.with_logs() if on_logs(data, options) else blocks


def leads(blocks: Blocks, first: Ints, second: Ints) -> Floats:
    """Pair by column: how much better the first tool is; NaN where they cannot be compared."""
    table, rows, other_rows = blocks.paired(first, second)
    a, b = table[rows], table[other_rows]
    with np.errstate(invalid="ignore", over="ignore"):
        return np.where(a == b, 0.0, a - b if blocks.higher_is_better else b - a)


def lead_draws(
    data: Prepared, blocks: Blocks, options: Options, lead: Floats, draws: int
) -> Floats:
    """Posterior draws of the difference of two tools' shares, given their `leads`."""
    design, prior = design_for(data, blocks.datasets, None), options.prior or 0.0
    # Where a gap is last, it loses the whole item.
    return share_draws(lead.clip(-1, 1), design.weights, design.units, prior, draws, options.seed)
