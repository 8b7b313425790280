"""R code that recomputes the result of `heterogeneity`."""

import math

import numpy as np

from beam.analysis._common.r_check import write_blocks, write_scores
from beam.analysis._heterogeneity.effect import FeatureEffect
from beam.analysis._heterogeneity.result import Heterogeneity
from beam.analysis._present import check_in_r
from beam.data._scores import entry_text
from beam.r._literals import literal
from beam.r._source import Source

_SMALLEST_SHARE_FOR_LME4 = 1e-7


def _variances(result: Heterogeneity, source: Source) -> None:
    variances = np.array(list(result.variance.values()))
    total = np.nansum(variances)
    if not result.variance["residual"] > _SMALLEST_SHARE_FOR_LME4 * total:
        source.skip(
            "the variance components, since lme4 needs a residual variance that is not tiny."
        )
        return
    replicated = literal(not math.isnan(result.variance["interaction"]))
    found = f"reml_variances(subset(runs_of(1), !is.na(value)), {replicated})"
    noise = float(f"{1e-6 * total:.0e}")
    source.check("variance", variances, found, 1e-4, noise, literal(list(result.variance)))


def _feature(result: Heterogeneity, effect: FeatureEffect, source: Source) -> None:
    write_blocks(result, result.prepared.metric.tested, source)
    values = list(effect.values.values())
    if effect.trend is None:
        values = list(map(entry_text, values))
    source.add(
        f"used <- match({literal(list(effect.values))}, colnames(x))",
        f"feature <- {literal(values)}",
        "ranks <- given_ranks(x)[, used]",
        "wins <- head_to_head(x, used)",
    )
    term = "feature" if effect.trend is None else "rank(feature)"
    explained = "explained_squares(ranks, wins, {})".format
    source.check("statistic of the feature", effect.statistic, explained(term), 1e-9, 1e-12)
    if split := effect.split:
        source.add(f"feature <- feature > {literal(split.threshold)}")
        source.check("statistic of the split", split.statistic, explained("feature"), 1e-9, 1e-12)
    if effect.groups:
        groups = "c(FALSE, TRUE)" if split else literal(effect.groups)
        means = "rowMeans(rank_shifts(ranks, wins)[, feature == g, drop = FALSE], na.rm = TRUE)"
        found = f"sapply({groups}, function(g) {means})"
        source.check("shift of mean rank", effect.shifts.T, found, absolute=1e-10)
    source.skip("the p-values of the feature, which rest on beam's random draws.")


@check_in_r.register
def _(result: Heterogeneity, source: Source) -> None:
    write_scores(result, source)
    _variances(result, source)
    write_blocks(result, result.prepared.metric.ranked, source, for_tests=False)
    source.add("wins <- head_to_head(x)")
    found = "typicality(given_ranks(x), wins)"
    source.check("typicality", result.typicality, found, absolute=1e-12, labels="colnames(x)")
    source.check("decided triples", result.n_triples, "count_triangles(wins != t(wins)) / 2", 0)
    source.check("cyclic triples", result.n_cycles, "count_triangles(wins > t(wins))", 0)
    if result.n_cycles:
        source.skip("the sign tests of the cycles.")
    if result.feature:
        _feature(result, result.feature, source)
