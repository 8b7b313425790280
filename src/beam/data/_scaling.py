"""Scaling within each dataset. It is fitted on the means of the cells, and applied to the runs."""

from dataclasses import dataclass, replace

import msgspec
import numpy as np

from beam._core import checks
from beam._core.arrays import refuse_cells
from beam._core.errors import BeamError, option
from beam._core.types import Floats, Mask
from beam.cards import Card
from beam.data._failures import (
    name_cells,
)
from beam.data._labels import NO_DATASET
from beam.data._options import Preparation
from beam.data._scores import Scores
from beam.stats._runs import Runs
from beam.stats._ties import target_distance

UNIT_SCALES = ("min_max", "between")  # 1 is good, 0 is bad, and a failure is 0
_REFERENCES = {"ratio": ("one tool", "BASELINE"), "between": ("two tools", ("LOW", "HIGH"))}
SCALED_NAMES = {
    "min_max": "min-max scaled {}",
    "rank": "rank by {}",
    "log": "log {}",
    "ratio": "{} relative to the reference",
    "between": "{} scaled between the references",
}


def reference_tools(scores: Scores, options: Preparation) -> tuple[int, ...]:
    """The positions of the reference tools, once the options have been checked together."""
    scale, given = options.scale, options.reference
    names = () if given is None else (given,) if isinstance(given, str) else tuple(given)
    if options.clip and scale != "between":
        raise BeamError(f"{option('clip', True)} is only used with {option('scale', 'between')}.")
    if scale not in _REFERENCES:
        if names and not options.uses_reference():
            raise BeamError(
                f"{option('reference')} is only used with {option('scale', 'ratio')} or "
                f"{option('scale', 'between')}."
            )
        return ()
    if len(set(names)) != len(names) or len(names) != (1 if scale == "ratio" else 2):
        count, example = _REFERENCES[scale]
        raise BeamError(f"{option('scale', scale)} needs {count}: {option('reference', example)}.")
    for name in names:
        if name in scores._origin.left_out.get("tool", ()):
            raise BeamError(f"{name} is a reference of the scaling, so it cannot be left out.")
    return tuple(checks.position(name, scores.tool_names, "tool") for name in names)


def scaled_card(card: Card, options: Preparation) -> Card:
    """The card of the scaled values, with their direction."""
    scale = options.scale
    higher = scale in UNIT_SCALES or (scale != "rank" and card.polarity == "higher_is_better")
    return Card(
        card.id,
        "higher_is_better" if higher else "lower_is_better",
        description=card.description,
        range=(0, 1) if options.clip else (None, None),
        across_datasets="geometric_mean" if scale == "ratio" else "arithmetic_mean",
        normalization="log_min_max" if scale == "ratio" else "min_max",
        citation=card.citation,
        comparable=True,
    )


def as_distances(runs: Runs, card: Card, spread: bool = True) -> tuple[Runs, Card]:
    """Runs whose mean in each cell is the distance of that cell's mean from the target.

    With `spread`, they vary around it as they did. A metric without a target stays as it is.
    """
    if card.polarity != "target_value":
        return runs, card
    target = card.target or 0.0
    distances = target_distance(runs.means, target).ravel()[runs.cell]
    distances[np.isnan(runs.value)] = np.nan
    if spread and runs.has_replicates:
        means = runs.mean_of(runs.value).ravel()[runs.cell]
        with np.errstate(invalid="ignore"):
            distances += np.nan_to_num(runs.value - means) * np.where(means < target, -1, 1)
    fields = {"polarity": "lower_is_better", "target": None, "normalization": "min_max"}
    size = runs.size + abs(target)
    return replace(runs, value=distances, size=size), msgspec.structs.replace(card, **fields)


def _shifted(runs: Runs, zero: Floats, unit: Floats) -> Runs:
    """The runs on a scale that has this zero and this unit on each dataset."""
    zero, unit = zero[runs.dataset], unit[runs.dataset]
    size = np.nan_to_num((runs.size + abs(zero)) / abs(unit))
    return replace(runs, value=(runs.value - zero) / unit + 0.0, size=size)


@dataclass(frozen=True)
class Scaling:
    """The scaling of one metric."""

    scores: Scores
    card: Card
    options: Preparation
    references: tuple[int, ...]

    def _refuse(self, bad: Mask, values: Floats, problem: str, advice: str) -> None:
        def cell(i: int, d: int) -> str:
            dataset = self.scores.dataset_names[d]
            return self.scores.tool_names[i] + ("" if dataset == NO_DATASET else f" on {dataset}")

        scale = option("scale", self.options.scale)
        if self.scores._origin.items == "across":
            way = (
                f"scale the mean of each task, and not each item, with {option('over', 'datasets')}"
            )
            advice = advice.replace("leave those datasets out", way)
        refuse_cells(bad, values, cell, f"{scale} needs {problem}", advice)

    def _require(self, runs: Runs, bad: Mask, kind: str) -> None:
        """Refuse the cells that have a run of which the scaling cannot be taken."""
        if bad.any():
            shown = np.full(runs.shape, np.nan)
            shown[runs.tool[bad], runs.dataset[bad]] = runs.value[bad]
            advice = f"Use another {option('scale')}, or leave those datasets out."
            if runs.failed[bad].all():
                advice = f"These are failed runs, so give {option('on_failure')} another value."
            self._refuse(~np.isnan(shown), shown, f"{kind} values of {self.card.id}", advice)

    def _reference_means(self, runs: Runs) -> Floats:
        """Reference by dataset. A dataset on which no tool has a number needs no reference."""
        means = runs.mean_of(runs.value)
        needed = np.zeros(runs.shape, bool)
        needed[list(self.references)] = ~np.isnan(means).all(axis=0)
        scored = runs.count(~np.isnan(runs.value) & (~runs.last | (runs.value == runs.limit)))
        if (lacking := needed & (scored == 0)).any():
            raise BeamError(
                f"The scaling needs the reference's {self.card.id} on every dataset, but there is "
                f"none for {name_cells(self.scores, lacking)}. Choose another reference, or leave "
                f"those datasets out with {option('drop_datasets')}."
            )
        return means[list(self.references)]

    def min_max(self, runs: Runs) -> Runs:
        self._require(runs, np.isinf(runs.value), "finite")
        means = runs.mean_of(runs.value)
        low, high = np.fmin.reduce(means), np.fmax.reduce(means)
        worst, best = (low, high) if self.card.polarity == "higher_is_better" else (high, low)
        flat = np.fmin.reduce(runs.means) == np.fmax.reduce(runs.means)
        # Tools that tie are in the middle, unless they are ahead of tools that failed.
        level = np.where(runs.datasets_with(runs.last), 1.0, 0.5)
        runs = _shifted(runs, worst, np.where(flat, np.inf, best - worst))
        return replace(runs, value=runs.value + (level * flat)[runs.dataset])

    def between(self, runs: Runs) -> Runs:
        self._require(runs, np.isinf(runs.value), "finite")
        low, high = ends = self._reference_means(runs)
        sign = 1 if self.card.polarity == "higher_is_better" else -1
        bad, shown = np.zeros(runs.shape, bool), np.full(runs.shape, np.nan)
        tied = sign * runs.means[list(self.references)]
        bad[self.references[1]] = tied[1] <= tied[0]
        shown[list(self.references)] = ends
        poor = self.scores.tool_names[self.references[0]]
        self._refuse(
            bad,
            shown,
            f"the second reference to have a better {self.card.id} than the first, {poor}, but it "
            "is no better here",
            "Check the order of the references, or leave those datasets out.",
        )
        runs = _shifted(runs, low, high - low)
        return replace(runs, value=np.clip(runs.value, 0, 1)) if self.options.clip else runs

    def ratio(self, runs: Runs) -> Runs:
        self._require(runs, runs.value <= 0, "positive")
        self._require(runs, np.isinf(runs.value) & (runs.tool == self.references[0]), "finite")
        return _shifted(runs, np.zeros(runs.shape[1]), self._reference_means(runs)[0])

    def log(self, runs: Runs) -> Runs:
        self._require(runs, runs.value <= 0, "positive")
        return replace(runs, value=np.log(runs.value), size=np.ones_like(runs.value))

    def apply(self, runs: Runs) -> Runs:
        return getattr(self, str(self.options.scale))(runs)


def spread_ranks(runs: Runs, ranks: Floats) -> Floats:
    """A value for each run under ``scale="rank"``, such that a cell's mean is its rank.

    Runs vary around that rank as they would if each were placed among the means of the cells.
    """
    means, places = runs.means, np.zeros(len(runs.value))
    order = np.argsort(runs.dataset, kind="stable")
    if runs.counts.max() > 1:
        for part in np.split(order, np.flatnonzero(np.diff(runs.dataset[order])) + 1):
            d = runs.dataset[part[0]]
            if (known := np.isfinite(means[:, d])).any():
                levels, which = np.unique(means[known, d], return_inverse=True)
                at_level = np.bincount(which, ranks[known, d]) / np.bincount(which)
                places[part] = np.interp(runs.value[part], levels, at_level)
    places = np.where(runs.observed, np.nan_to_num(places), np.nan)
    centre = runs.mean_of(places)
    return places - centre.ravel()[runs.cell] + ranks.ravel()[runs.cell]


_FAR_LARGER = 10  # how many times the usual spread of scores a dataset must have to dominate


_FAR_APART = 100  # the ratio of the sizes of scores at which datasets are on different scales


def on_unequal_scales(values: Floats) -> bool:
    """Whether the datasets' scores differ widely in size, or one or two of them dominate."""
    values = np.where(np.isfinite(values), values, np.nan)
    spreads = np.nan_to_num(np.fmax.reduce(values) - np.fmin.reduce(values))
    ordered = np.sort(spreads[spreads > 0])[::-1]
    for top, rest in ((ordered[:count], ordered[count:]) for count in (1, 2)):
        if len(rest) and top.sum() > rest.sum() and top[-1] >= _FAR_LARGER * np.median(rest):
            return True
    sizes = np.fmin.reduce(abs(values))[(spreads > 0) | (len(values) == 1)]
    if not len(sizes := sizes[sizes > 0]):
        return False
    low, high = np.quantile(sizes, [0.1, 0.9], method="nearest")
    return bool(high >= _FAR_APART * low)
