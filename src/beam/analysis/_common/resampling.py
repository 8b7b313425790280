"""What the analyses that resample datasets have in common: their units, options and warnings."""

from typing import Annotated

import numpy as np

from beam._core import checks
from beam._core.errors import option
from beam._core.notes import Note
from beam._core.options import About
from beam._core.text import listed, number, percent
from beam._core.types import Mask, Names
from beam.data._table import Prepared
from beam.data._weights import annotation
from beam.stats._bootstrap import Design, fewest_resamples

_RARELY = 0.005  # a share of the resamples that cannot move an interval

ResamplesOption = Annotated[
    int, About("The number of bootstrap resamples.", check=checks.resamples)
]
DatasetGroupsOption = Annotated[
    str | None,
    About(
        "A column of the dataset annotations whose groups, and not the single datasets, are taken "
        "as independent by the intervals. The default is the column that `dataset_weights` names.",
        metavar="COLUMN",
    ),
]


def unit_labels(data: Prepared, column: str | None) -> tuple[str, ...]:
    """For each dataset, the name of its group, or else its own."""
    if column is not None:
        return tuple(annotation(data.scores, "dataset", column, "dataset_groups"))
    if data.groups is not None:
        return tuple(data.group_names[g] for g in data.groups)
    return data.scores.dataset_names


def unit_noun(design: Design) -> str:
    """What is resampled, in the plural."""
    return "groups of datasets" if design.n_units < (design.weights > 0).sum() else "datasets"


def few_units(size: float, fewest: int, design: Design) -> list[Note]:
    """A note if an interval rests on fewer units than the simulations found to be enough."""
    if size >= fewest:
        return []
    count = f"{size:.0f}" if size == round(size) else f"the equivalent of {number(size, 2)}"
    noun = unit_noun(design) if size != 1 else "dataset or group"
    text = (
        f"Some intervals rest on only {count} {noun}. With fewer than {fewest}, such an interval "
        "may cover the true value less often than stated."
    )
    methods = f"As some intervals rested on only {count} {noun}, they may be too narrow."
    return [Note("few_datasets_for_intervals", text, methods=methods, size=float(size))]


def few_resamples(draws: int, level: float) -> list[Note]:
    if draws >= (needed := fewest_resamples(level)):
        return []
    text = (
        f"{draws:,} resamples are too few for this level. Use {option('n_resamples', needed)} or "
        "more."
    )
    return [Note("few_resamples", text, n_resamples=draws, needed=needed)]


def absent_tools(absent: Mask, names: Names) -> list[Note]:
    """`absent` is resample by tool, and says where a resample left a tool without a value."""
    shares = absent.mean(axis=0)
    if not (tools := [names[i] for i in np.flatnonzero(shares > _RARELY)]):
        return []
    text = (
        f"Up to {percent(shares.max())} of the resamples held too few scores of "
        f"{listed(tools, 5, 'or')}. The intervals of such a tool come from the other resamples."
    )
    return [Note("absent_from_resamples", text, methods=text, tools=tools)]
