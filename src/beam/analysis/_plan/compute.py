"""`plan`: the ranking that the full table would give, and the runs that would settle it."""

import math
import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Annotated, Any, ClassVar

import msgspec
import numpy as np

from beam._core import checks, foreign
from beam._core.arrays import as_floats
from beam._core.errors import BeamError, Fact, option, warn
from beam._core.options import About, number_or_word, per_label, split_items
from beam._core.text import plural
from beam._core.types import Floats, Ints, Labels, Mask, Numbers, TableSource
from beam.analysis._options import (
    CardsLike,
    DatasetWeights,
    OneMetric,
    OnFailure,
    ScoresLike,
    Seed,
    SeedOption,
    documented,
)
from beam.analysis._plan.result import RunPlan
from beam.analysis._runner import analyse
from beam.data._table import Prepared
from beam.stats._blocks import Blocks, describe_gaps, read_blocks
from beam.stats._posterior import (
    chance_of_order,
    fit_posterior,
    log_priorities,
    needed_pairs,
    sample_count,
)
from beam.stats._runs import NOT_APPLICABLE


def _positive(value: object, name: str) -> int:
    return checks.whole(value, name, 1)


def typed_costs(values: Sequence[str]) -> Any:
    """The name of a file, or NAME=COST items."""
    if "=" not in values[-1] or Path(values[-1]).is_file():
        return values[-1]
    return per_label(split_items(values), "--costs", number_or_word)


class Options(OneMetric, frozen=True, kw_only=True):
    views: ClassVar[Mapping[str, str]] = {
        "posterior": "Print only the predicted ranking, also as CSV."
    }

    n_runs: Annotated[
        int, About("The number of cells to propose, each being one tool on one dataset.")
    ] = 20
    top: Annotated[
        int | None,
        About(
            "How many of the leading tools matter. By default, the whole order does.",
            check=_positive,
        ),
    ] = None
    costs: Annotated[
        str | list[float] | dict[str, float | dict[str, float]] | None,
        About(
            "The cost of a run in any unit, such as A=1,B=30 or a file. Give one cost per tool, "
            "per dataset or per cell, as a mapping, a table or an array. Cells are then chosen by "
            "their benefit per unit of cost.",
            parse=typed_costs,
            metavar="COSTS",
            path=True,
        ),
    ] = None
    level: Annotated[
        float,
        About(
            "The level of the intervals, and the probability at which an order counts as settled.",
            check=checks.probability,
        ),
    ] = 0.95
    n_samples: Annotated[int, About("The number of posterior draws.", check=sample_count)] = 1000
    seed: SeedOption = 0


def _from_table(source: Any, blocks: Blocks) -> dict[str, Any]:
    """Read a table in any layout that scores may have, or one column of costs beside the names."""
    from beam.io._load import load_scores

    table = load_scores(source)
    j = checks.position("cost", table.metric_ids, "column") if table.metric_ids[1:] else 0
    tools, datasets, values = table.tool_names, table.dataset_names, table.values[:, :, j].tolist()
    if len(datasets) == 1 and datasets[0] not in blocks.datasets:
        return {tool: row[0] for tool, row in zip(tools, values, strict=True)}
    rows = [dict(zip(datasets, row, strict=True)) for row in values]
    if len(tools) == 1 and tools[0] not in blocks.tools:
        return rows[0]
    return dict(zip(tools, rows, strict=True))


def _from_mapping(given: Mapping[Any, Any], blocks: Blocks) -> Floats:
    """Look each cell up by tool, by dataset or by both. Other names are passed over."""
    found: dict[tuple[str, ...], Any] = {}
    for key, entry in given.items():
        if isinstance(entry, Mapping):
            found |= {(str(key), str(dataset)): cost for dataset, cost in entry.items()}
        else:
            found[tuple(map(str, key)) if isinstance(key, tuple) else (str(key),)] = entry
    by_tool = any((tool,) in found for tool in blocks.tools)
    cells = [
        [found.get((t, d), found.get((t if by_tool else d,))) for d in blocks.datasets]
        for t in blocks.tools
    ]
    return as_floats(cells, "costs", 2)


def _from_array(given: Any, blocks: Blocks) -> Floats:
    values, shape = as_floats(given, "costs", None), (blocks.k, blocks.n)
    if values.shape not in (shape, shape[:1]):
        raise BeamError(
            f"{option('costs')} has the shape {values.shape}, but needs {shape[:1]} for one cost "
            f"per tool, or {shape} for one per cell."
        )
    return np.broadcast_to(values.reshape(blocks.k, -1), shape)


def cell_costs(given: Any, blocks: Blocks, wanted: Mask) -> Floats:
    """Tool by dataset: the costs, which must be positive in the wanted cells."""
    if foreign.is_pandas(given, "Series"):
        given = given.to_dict()
    elif isinstance(given, str | os.PathLike) or foreign.as_frame(given) is not None:
        given = _from_table(given, blocks)
    costs = (_from_mapping if isinstance(given, Mapping) else _from_array)(given, blocks)
    if (bad := wanted & ~((costs > 0) & np.isfinite(costs))).any():
        raise BeamError(
            f"{option('costs')} needs a positive cost for every cell that could be run, but "
            f"{describe_gaps(~bad, blocks.tools, blocks.datasets)}."
        )
    return costs


def recorded_costs(costs: Floats, blocks: Blocks, wanted: Mask) -> dict[str, Any]:
    """The costs of the wanted cells as plain data, with one number for a tool if that will do."""
    found: dict[str, Any] = {}
    for i in np.flatnonzero(wanted.any(axis=1)):
        row = {blocks.datasets[d]: float(costs[i, d]) for d in np.flatnonzero(wanted[i])}
        found[blocks.tools[i]] = row if len(set(row.values())) > 1 else max(row.values())
    return found


_TIE_BREAK = 1e-12


def _empty_cells(data: Prepared, blocks: Blocks) -> Mask:
    """The gaps, apart from those that do not apply."""
    barred = ~blocks.present & (data.metric.counts.not_applicable > 0)
    if count := int(barred.sum()):
        text = (
            f"Runs do not apply in {plural(count, 'cell')} "
            f"({describe_gaps(~barred, blocks.tools, blocks.datasets)}). Ranks there are predicted "
            "as for any other gap, so that all tools are ranked on the same datasets, but these "
            "cells are never proposed."
        )
        methods = f"Ranks were also predicted for {plural(count, 'cell')} that did not apply."
        warn([Fact("cells_do_not_apply", text, methods=methods, n_cells=count)])
    return ~blocks.present & ~barred


def _missing_shares(data: Prepared) -> Floats:
    """Tool by dataset: the share of runs that are still to do in a cell that has others."""
    runs = data.metric.runs
    shares = runs.count(runs.lacking & (runs.status != NOT_APPLICABLE)) / np.maximum(runs.counts, 1)
    if count := int(np.count_nonzero(shares)):
        cells = plural(count, "cell")
        text = (
            f"Some replicates are missing in {cells} with other results. The prediction takes such "
            "cells as they are, and they are proposed once no empty cell is left to run."
        )
        methods = f"The ranks in {cells} that lacked some replicates were taken as known."
        warn([Fact("partial_cells_kept", text, methods=methods, n_cells=count)])
    return shares


def _noise(blocks: Blocks, seed: int) -> Floats:
    """Tool by dataset: Gumbel variates that do not depend on the order of a labelled table."""
    _, tools, datasets = blocks.canonical()
    noise = np.empty((blocks.k, blocks.n))
    noise[np.ix_(tools, datasets)] = np.random.default_rng(seed).gumbel(size=noise.shape)
    return noise


def _choose(scores: Floats, wanted: Mask, costs: Floats | None, n_runs: int) -> tuple[Ints, Floats]:
    """The wanted cells with the highest log scores per unit of cost, and their priorities."""
    scores = scores[wanted] - (0 if costs is None else np.log(costs[wanted]))
    chosen = np.argsort(-scores, kind="stable")[:n_runs]
    return np.argwhere(wanted)[chosen], np.exp(scores[chosen] - scores.max(initial=-np.inf))


def compute(data: Prepared, options: Options) -> RunPlan:
    data.refuse_weights("plan")
    blocks = read_blocks(data.metric.bounded)
    if options.top is not None and options.top > blocks.k:
        raise BeamError(f"{option('top', options.top)} is more than the {blocks.k} tools.")
    empty, shares, costs = _empty_cells(data, blocks), _missing_shares(data), None
    runnable = empty if empty.any() else shares > 0
    if options.costs is not None:
        costs = cell_costs(options.costs, blocks, runnable)
        options = msgspec.structs.replace(options, costs=recorded_costs(costs, blocks, runnable))
    posterior, draws = fit_posterior(blocks, options.level, options.n_samples, options.seed)

    needed = needed_pairs(posterior.order, options.top)
    complete = not blocks.has_gaps and not shares.any()
    certain = complete or bool(posterior.bounds.always_better[needed].all())
    p_order = 1.0 if certain else chance_of_order(draws, needed) if blocks.has_gaps else math.nan
    noise = _noise(blocks, options.seed)
    if empty.any():
        scores = log_priorities(draws, options.top, noise)
    else:
        scores = np.log(np.where(runnable, shares, 1)) + _TIE_BREAK * noise
    cells, priority = _choose(scores, runnable & (not certain), costs, options.n_runs)
    return RunPlan(
        posterior,
        cells,
        priority,
        None if costs is None else costs[tuple(cells.T)],
        int(runnable.sum()),
        p_order,
        certain,
        certain
        or (
            p_order >= options.level
            and not shares.any()
            and posterior.claims is not None
            and bool(posterior.claims[needed].all())
        ),
        prepared=data,
        options=options,
    )


@documented(Options)
def plan(
    scores: ScoresLike,
    metric: str | Sequence[str] | None = None,
    *,
    n_runs: int = 20,
    top: int | None = None,
    costs: Mapping[str, float | Mapping[str, float]] | TableSource | Numbers | None = None,
    level: float = 0.95,
    n_samples: int = 1000,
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
) -> RunPlan:
    """Predict the ranking of the full table, and choose the runs that would settle it soonest.

    Parameters
    ----------
    {parameters}

    Returns
    -------
    RunPlan
        The predicted ranking, whether it is settled, and the cells to run next.

    See Also
    --------
    beam.stats.posterior_ranks : The prediction, and the model behind it.

    Notes
    -----
    The priority of the gap of tool i on dataset d is Var(R_id) times the sum over the other tools j
    of phi(D_ij / s_ij) / s_ij. Here R_id is the rank of that cell, D_ij and s_ij are the posterior
    mean and standard deviation of the difference of the two mean ranks, and phi is the normal
    density. So a cell comes early if its rank is uncertain and its tool has close rivals. A little
    noise spreads the batch over the table.

    Examples
    --------
    >>> scores = [[0.9, 0.7] * 14 + [None] * 2, [0.8] * 30, [0.1] * 29 + [None]]
    >>> result = plan(scores, "accuracy", n_runs=2)
    >>> result.settled, result.next_runs["tool"].tolist()
    (False, ['tool_1', 'tool_1'])
    """
    return analyse("plan", **locals())
