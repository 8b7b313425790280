from beam.analysis._common.r_check import oriented_values, write_scores
from beam.analysis._present import check_in_r
from tests.support.toy.result import Firsts


@check_in_r.register
def _(result: Firsts, source):
    write_scores(result, source)
    source.add(f"x <- {oriented_values(result.prepared.metric.card, 0)}")
    best = f"apply(x, 2, max, na.rm = TRUE)[col(x)] - {result.options.margin}"
    source.check("first places", result.counts, f"rowSums(x >= {best}, na.rm = TRUE)", 0)
