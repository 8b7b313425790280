"""`script`: R source that recomputes a result."""

import re
from typing import Any

from beam import analysis, mcda, stats
from beam._core.errors import BeamError, collecting
from beam._core.text import listed
from beam._core.version import VERSION
from beam.r import _check_mcda, _check_stats, _check_workflows
from beam.r._literals import literal
from beam.r._source import Source


def _friedman(source: Source, result: stats.FriedmanResult) -> None:
    _check_stats.friedman(source, result)
    _check_stats.mean_ranks(source, result._blocks, result.mean_ranks)


def _critical_difference(source: Source, result: mcda.CriticalDifferenceReport) -> None:
    _write(source, result._omnibus)
    _check_stats.pairwise(source, result._pairwise)


def _smaa(source: Source, result: mcda.SmaaResult) -> None:
    raise BeamError(
        "SMAA rests on beam's random draws, so R cannot recompute it. Check the ranking itself."
    )


# These work on the table that the result keeps, which is written first.
_ON_BLOCKS: dict[type, Any] = {
    stats.FriedmanResult: _friedman,
    stats.SkillingsMackResult: _check_stats.skillings_mack,
    stats.PairwiseResult: _check_stats.pairwise,
    stats.RankBounds: _check_stats.bounds,
    stats.RankIntervals: _check_stats.intervals,
    stats.CompleteBlock: _check_stats.complete_block,
    analysis.MetricGaps: _check_workflows.metric_gaps,
}
_ON_POOLED: dict[type, Any] = {
    mcda.DatasetDiscriminationReport: _check_mcda.discrimination,
    mcda.DifficultyConcordanceReport: _check_mcda.concordance,
}
_WRITERS: dict[type, Any] = {
    **_ON_BLOCKS,
    **_ON_POOLED,
    stats.SpearmanResult: _check_stats.spearman,
    stats.SpearmanMatrixResult: _check_stats.spearman_matrix,
    mcda.Result: _check_mcda.matrix_ranking,
    mcda.Variations: _check_mcda.variations,
    mcda.CriticalDifferenceReport: _critical_difference,
    mcda.SmaaResult: _smaa,
    analysis.Omnibus: lambda source, result: _write(source, result.test),
    analysis.RunResult: _check_workflows.rank,
    analysis.Comparison: _check_workflows.compare,
    analysis.GapsReport: _check_workflows.gaps,
    analysis.DifficultyReport: _check_workflows.difficulty,
}


def _write(source: Source, result: Any) -> None:
    if (kind := type(result)) not in _WRITERS:
        raise BeamError(f"R can check the result of a test or a workflow, not a {kind.__name__}.")
    if kind in _ON_BLOCKS:
        _check_stats.table(source, result._blocks)
    elif kind in _ON_POOLED:
        _check_mcda.tensor(source, result._pooled)
    _WRITERS[kind](source, result)


def computation(result: Any) -> tuple[str, list[str]]:
    """R source that leaves the data frame `results`, and the packages that it may call."""
    source = Source()
    with collecting():
        _write(source, result)
    code = "\n\n".join(
        [
            f"unchecked <- {literal(source.unchecked)}",
            "# ---- Functions ----",
            *source.functions(),
            "# ---- Data and checks ----",
            "\n".join(source.lines),
        ]
    )
    return code, [name for name in ("PMCMRplus", "coin") if re.search(rf"\b{name}::", code)]


def script(result: Any) -> str:
    """R source, with the data inside, that recomputes a result with R's own functions.

    Run by ``Rscript``, it prints beam's and R's values side by side, names the numbers that it
    cannot check, and exits with an error if any pair differs beyond the tolerance stated beside it.
    Save it as UTF-8. Writing it needs no R.
    """
    code, packages = computation(result)
    needs = (
        f"It needs the R package{'s' * (len(packages) > 1)} {listed(packages)}."
        if packages
        else "It needs base R alone."
    )
    return (
        f"# Recomputes a result of beam {VERSION} in R, and fails if the two differ.\n"
        f"# Run it with Rscript. {needs}\n\n{code}\n\nreport()\n"
    )
