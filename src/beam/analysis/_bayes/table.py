"""The table whose columns a Bayesian test takes as its observations, and its differences."""

import numpy as np

from beam._core.errors import BeamError, option, warn
from beam._core.notes import Note
from beam._core.text import plural
from beam._core.types import Floats, Ints
from beam.analysis._bayes.options import Options
from beam.data._gaps import treat_gaps, without_empty_datasets
from beam.data._table import Prepared
from beam.stats._blocks import Blocks, read_blocks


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
            f"{plural(len(names), 'dataset')}. Keep one of them, with {option('drop_datasets')} or "
            f"Scores.select, or compare over all of them with {option('test', 'signed_rank')}."
        )
    values = metric.directed(values)
    higher, tools = metric.higher_is_better, data.scores.tool_names
    return Blocks(np.ascontiguousarray(values), higher, tools, labels, bool(np.isnan(values).any()))


def whole_table(data: Prepared, options: Options) -> Blocks:
    """The table before the policy for gaps. Its columns are datasets, or else folds."""
    return read_blocks(_folds(data) if options.test == "correlated_t" else data.metric.tested)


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
    return blocks


def leads(blocks: Blocks, first: Ints, second: Ints) -> Floats:
    """Pair by column: how much better the first tool is; NaN where they cannot be compared."""
    table, rows, other_rows = blocks.paired(first, second)
    a, b = table[rows], table[other_rows]
    with np.errstate(invalid="ignore", over="ignore"):
        return np.where(a == b, 0.0, a - b if blocks.higher_is_better else b - a)
