"""R code that recomputes the result of `compare`."""

from beam import stats
from beam.analysis._common.r_check import write_blocks, write_scores
from beam.analysis._compare.omnibus import Omnibus
from beam.analysis._compare.result import Comparison
from beam.analysis._present import check_in_r
from beam.analysis._stats import r_check as stats_check
from beam.r._source import Source


@check_in_r.register
def compare(result: Comparison, source: Source) -> None:
    write_scores(result, source)
    write_blocks(result, result.blocks, source)
    if isinstance(test := result.omnibus.test, stats.FriedmanResult):
        stats_check.friedman(test, source)
    elif isinstance(test, stats.SkillingsMackResult):
        stats_check.skillings_mack(test, source)
    elif isinstance(test, stats.SignFlipResult):
        stats_check.sign_flip(test, source)
    if result.intervals:
        stats_check.intervals(result.intervals, source)
    else:
        stats_check.mean_ranks(source, result.blocks, result.mean_ranks)
    stats_check.pairwise(result.pairwise, source)


@check_in_r.register
def _(result: Omnibus, source: Source) -> None:
    check_in_r(result.test, source)
