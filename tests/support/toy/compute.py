"""None"""

from typing import Annotated

import numpy as np

from beam._core.errors import Note, warn
from beam._core.options import About
from beam.analysis._options import OneMetric, documented
from beam.analysis._runner import analyse
from tests.support.toy.result import Firsts


class Options(OneMetric, frozen=True, kw_only=True):
    margin: Annotated[float, About("How far behind the best a score may lie and count.")] = 0.0


def compute(data, options):
    blocks = data.metric.tested
    merit = blocks.values if blocks.higher_is_better else -blocks.values
    if blocks.has_gaps:
        warn([Note("gaps_never_first", "A gap is never best.", methods="Gaps were never best.")])
    counts = (merit >= np.fmax.reduce(merit) - options.margin).sum(axis=1)
    return Firsts(blocks.tools, counts, prepared=data, options=options)


@documented(Options)
def firsts(
    scores,
    metric=None,
    *,
    margin=0.0,
    higher_is_better=None,
    drop_tools=None,
    drop_datasets=None,
    cards=None,
    on_failure="last",
    fallback=None,
    scale=None,
    reference=None,
    clip=False,
    dataset_weights=None,
    by=None,
):
    """Count the datasets on which each tool is best.

    Parameters
    ----------
    {parameters}
    """
    return analyse("firsts", **locals())
