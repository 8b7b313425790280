"""The methods paragraph of `compare`."""

from beam import stats
from beam._core.text import listed
from beam.analysis._common.sentences import data_sentences
from beam.analysis._compare.omnibus import Omnibus
from beam.analysis._compare.result import Comparison
from beam.analysis._present import describe
from beam.analysis._stats import sentences as stats_text


def _has_infinite_differences(result: Comparison) -> bool:
    filled = result.missing == "worst" and result.given.has_gaps
    return filled or (bool(result.prepared.metric.runs.last.any()))


@describe.register
def compare(result: Comparison) -> list[str]:
    lines, blocks = data_sentences(result), result.blocks
    lines += stats_text.gap_policy(result.missing, result.prepared.metric.tested, blocks)
    lines.append(stats_text.RANKED)
    if not isinstance(test := result.omnibus.test, stats.PairwiseResult):
        lines += stats_text.omnibus(test)
    if blocks.has_gaps:
        lines.append(f"The {stats_text.ADJUSTED}.")
    best = result.mean_ranks.min()
    first = [result.tool_names[i] for i in result.order if result.mean_ranks[i] == best]
    lines.append(f"{listed(first)} had the best {result.rank_name} ({best:.2f}).")
    lines += stats_text.pairwise(result.pairwise, with_effects=True)
    if _has_infinite_differences(result):
        lines.append(
            "A result that was counted as last differs infinitely from a score, so an estimate or "
            "a limit is infinite where the scores do not bound it."
        )
    if blocks.has_gaps and blocks.k == 2:
        lines.append(stats_text.GAPS_AT_RANDOM)
    return lines + (stats_text.intervals(result.intervals) if result.intervals else [])


@describe.register
def _(result: Omnibus) -> list[str]:
    return describe(result.test)
