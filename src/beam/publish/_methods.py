"""The methods paragraph of a result, and its references."""

from collections.abc import Callable
from typing import Any

from beam import analysis, mcda, stats
from beam._core import checks
from beam._core.errors import BeamError
from beam.analysis._manifest import versions
from beam.publish import _describe_mcda as mcda_text
from beam.publish import _describe_stats as stats_text
from beam.publish import _describe_workflows as workflow_text
from beam.publish import _escape, _references
from beam.publish._references import SOFTWARE, cite

_Describe = Callable[[Any], list[str]]


def _on_table(describe: _Describe) -> _Describe:
    return lambda result: [*stats_text.data(result._blocks), stats_text.RANKED, *describe(result)]


def _on_matrix(result: mcda.Result) -> list[str]:
    return mcda_text.matrix(result._plan) + mcda_text.ranking(result)


_DESCRIPTIONS: dict[type, _Describe] = {
    stats.FriedmanResult: _on_table(stats_text.omnibus),
    stats.SkillingsMackResult: _on_table(stats_text.omnibus),
    stats.PairwiseResult: _on_table(stats_text.pairwise),
    stats.RankBounds: _on_table(stats_text.bounds),
    stats.RankIntervals: _on_table(
        lambda r: [f"The {stats_text.ADJUSTED}."] * r._blocks.has_gaps + stats_text.intervals(r)
    ),
    stats.CompleteBlock: lambda r: [
        f"The table had {r._blocks.size_text()}.",
        *stats_text.complete_block(r),
    ],
    stats.SpearmanResult: stats_text.spearman,
    stats.SpearmanMatrixResult: stats_text.spearman_matrix,
    mcda.Result: _on_matrix,
    mcda.SmaaResult: mcda_text.lone_smaa,
    mcda.Variations: lambda r: _on_matrix(r._base) + mcda_text.variations(r),
    mcda.CriticalDifferenceReport: lambda r: (
        _sentences(r._omnibus) + stats_text.pairwise(r._pairwise)
    ),
    mcda.DatasetDiscriminationReport: lambda r: (
        mcda_text.pooled_data(r._pooled) + mcda_text.discrimination(r)
    ),
    mcda.DifficultyConcordanceReport: lambda r: (
        mcda_text.pooled_data(r._pooled) + mcda_text.concordance(r)
    ),
    analysis.Omnibus: lambda r: _sentences(r.test),
    analysis.Sensitivity: lambda r: _on_matrix(r._base) + workflow_text.sensitivity(r),
    analysis.MetricGaps: lambda r: stats_text.data(r._blocks) + workflow_text.metric_gaps(r),
    analysis.RunResult: workflow_text.rank,
    analysis.Comparison: workflow_text.compare,
    analysis.GapsReport: workflow_text.gaps,
    analysis.DifficultyReport: workflow_text.difficulty,
}
_ESCAPES: dict[str, Callable[[str], str]] = {
    "text": str,
    "markdown": _escape.markdown,
    "latex": _escape.latex,
}


def _sentences(result: Any) -> list[str]:
    if type(result) not in _DESCRIPTIONS:
        raise BeamError(
            f"This takes the result of a test or a workflow, not a {type(result).__name__}."
        )
    return _DESCRIPTIONS[type(result)](result)


def _paragraph(result: Any) -> str:
    sentences = _sentences(result)
    used = getattr(result, "manifest", {}).get("versions") or versions()
    software = (
        f"All computations used beam {used['beam']}{cite(SOFTWARE)} with Python {used['python']}, "
        f"NumPy {used['numpy']} and SciPy {used['scipy']}."
    )
    return " ".join([*sentences, software])


def citations(result: Any) -> list[str]:
    return _references.cited(_paragraph(result))


def methods_text(result: Any, format: str = "text") -> str:
    """A paragraph for a methods section, built from what was really run.

    Args:
        result: The result of a workflow, a dataset analysis or a single test.
        format: ``"text"``, ``"markdown"``, or ``"latex"``, which cites the keys of `bibtex`.
    """
    escape = _ESCAPES[checks.choice(format, _ESCAPES, "format")]

    def citation(keys: list[str]) -> str:
        if format == "latex":
            return f"~\\cite{{{','.join(keys)}}}"
        return f" ({'; '.join(map(_references.short, keys))})"

    pieces = _references.pieces(_paragraph(result))
    return "".join(escape(piece) if isinstance(piece, str) else citation(piece) for piece in pieces)


def bibtex(result: Any = None) -> str:
    """BibTeX entries for just the works that `methods_text` cites; without a result, for beam."""
    return "\n".join(map(_references.entry, [SOFTWARE] if result is None else citations(result)))
