"""A ranking under every combination of some choices, and what that says of first place."""

import itertools
import math
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any, NamedTuple, TypeAlias, TypeVar

import numpy as np

from beam._core import limits
from beam._core.arrays import best_first, mean_present
from beam._core.errors import BeamError, collecting
from beam._core.parallel import progress
from beam._core.text import listed, plural
from beam._core.types import Floats, Ints, Mask, Names

_K = TypeVar("_K")
_T = TypeVar("_T")
_Pick: TypeAlias = tuple[int, ...]
_MOST_COMBINATIONS = 20_000

# What a sentence calls the choice that an option makes.
_NOUNS = {
    "metric": "metric",
    "drop_datasets": "selection of datasets",
    "drop_tools": "selection of tools",
    "on_failure": "rule for failures",
    "missing": "treatment of gaps",
    "policy": "policy for runs without a score",
    "summary": "summary",
    "across_datasets": "summary",
    "normalization": "scaling",
    "weights": "weighting",
    "method": "aggregation",
    "dataset_weights": "weighting of datasets",
    "scale": "scaling within datasets",
    "metrics": "selection of metrics",
}


def choice_noun(name: str) -> str:
    return _NOUNS.get(name, f"value of {name}")


def varied_text(names: Sequence[str]) -> str:
    """'the summary and the scaling'."""
    return listed((f"the {choice_noun(name)}" for name in names), 20)


@dataclass(frozen=True)
class Alternative:
    """One way to make a choice: its name, which can follow "with", and the options that it sets."""

    label: str
    options: dict[str, Any]


Choices: TypeAlias = Mapping[str, tuple[Alternative, ...]]


class Order(NamedTuple):
    """The numbers that order the tools, and their positions. A tool that is left out has NaN."""

    numbers: Floats
    positions: Floats


def attempts(runs: Mapping[_K, Callable[[], _T]], doing: str) -> tuple[dict[_K, _T], dict[_K, str]]:
    """What each run gives, and the reason for each run that is refused."""
    found, skipped = {}, {}
    with collecting(), progress(doing, len(runs)) as report:
        for done, (key, run) in enumerate(runs.items(), 1):
            try:
                found[key] = run()
            except BeamError as error:
                skipped[key] = str(error).splitlines()[0]
            report(done)
    return found, skipped


@dataclass(frozen=True, eq=False)
class Combinations:
    """The positions of the tools under each combination that gave an order."""

    tool_names: Names
    choices: Mapping[str, tuple[Alternative, ...]]
    picks: Ints  # combination by choice: the index of the alternative
    positions: Floats  # combination by tool
    skipped: Mapping[str, str]
    # For each combination that was dropped as a repeat: its pick, and then the row that it repeats.
    repeats: Ints | None = None

    def chosen(self, pick: Sequence[int] | Ints) -> list[Alternative]:
        return [ways[i] for ways, i in zip(self.choices.values(), pick, strict=True)]

    def options(self, pick: Sequence[int] | Ints) -> dict[str, Any]:
        return {name: x for way in self.chosen(pick) for name, x in way.options.items()}

    def label(self, pick: Sequence[int] | Ints) -> str:
        ways = zip(self.choices.values(), self.chosen(pick), strict=True)
        return " / ".join(way.label for among, way in ways if among[1:]) or "as given"

    @cached_property
    def varied(self) -> Names:
        """The choices on which the combinations differ."""
        return tuple(x for x, own in zip(self.choices, self.picks.T, strict=True) if np.ptp(own))

    @cached_property
    def n_first(self) -> Ints:
        return (self.positions == 1).sum(axis=0)

    @cached_property
    def order(self) -> list[int]:
        """The tools by how often they are first, and then by their mean position."""
        means = np.nan_to_num(mean_present(self.positions, 0), nan=len(self.tool_names) + 1)
        return best_first(means - self.n_first * (len(means) + 1), self.tool_names)

    def influence(self) -> dict[str, float]:
        """Each choice's Shapley share of the variance of the positions, summed over the tools.

        It is the mean, over all orders of the choices, of the variance that a choice explains
        beyond those before it. So the shares add up to 1, unless no position varies. Leaving
        out a tool moves no other, since only the tools that are always placed count.
        """
        always = self.positions[:, ~np.isnan(self.positions).any(axis=0)]
        places = np.array([np.searchsorted(np.sort(row), row) for row in always])
        centred = places - places.mean(axis=0)
        columns = [list(self.choices).index(name) for name in self.varied]

        def explained(subset: Sequence[int]) -> float:
            cell = np.unique(self.picks[:, subset], axis=0, return_inverse=True)[1].ravel()
            sums = np.zeros((cell.max() + 1, centred.shape[1]))
            np.add.at(sums, cell, centred)
            return float((sums**2).sum(axis=1) @ (1 / np.bincount(cell)))

        n, shares = len(columns), dict.fromkeys(columns, 0.0)
        for size in range(1, n + 1):
            for subset in itertools.combinations(columns, size):
                value = explained(subset) / math.comb(n, size)
                for j in columns:
                    shares[j] += value / size if j in subset else -value / (n - size)
        total = (centred**2).sum() or 1
        return {
            x: round(shares[j] / total, 12) + 0.0 for x, j in zip(self.varied, columns, strict=True)
        }

    def _shared_by(self, rows: Mask) -> list[str]:
        """The alternatives that these combinations all have, and that set them apart."""
        picks = self.picks
        if self.repeats is not None:
            picks = np.vstack([picks, self.repeats[:, :-1]])
            rows = np.append(rows, rows[self.repeats[:, -1]])
        pick = picks[rows][0]
        same = picks == pick
        shared = [c for c in range(len(pick)) if same[rows, c].all()]
        for c in shared[::-1]:
            if same[same[:, [x for x in shared if x != c]].all(axis=1), c].all():
                shared.remove(c)
        return [self.chosen(pick)[c].label for c in shared]

    def first_place(self, preposition: str = "with", subject: str | None = None) -> list[str]:
        """How often a tool is first, by default the most often; who else is; and under what."""
        first, total, names = self.positions == 1, len(self.picks), self.tool_names
        best = self.order[0] if subject is None else names.index(subject)
        count = self.n_first[best]
        twins = [
            i for i in self.order if i == best or (count and (first[:, i] == first[:, best]).all())
        ]
        who, rivals = (
            listed((names[i] for i in twins), 4),
            [i for i in self.order if self.n_first[i] and i not in twins],
        )
        if not self.varied:
            return [f"{who} came first in the one way of analysing the table that was tried."]
        tied = ", alone or tied," if (first[first[:, best]].sum(axis=1) > len(twins)).any() else ""
        share = f"all {total:,}" if count == total else f"{count or 'none'} of the {total:,}"
        share = "both" if count == total == 2 else share
        lines = [
            f"{who} {'tied for' if twins[1:] else 'came'} first{tied} in {share} ways of "
            f"analysing the table, which varied {varied_text(self.varied)}."
        ]
        if rivals:
            counts = [
                f"{names[i]} {'came first ' * (i == rivals[0])}in {self.n_first[i]:,}"
                for i in rivals[:5]
            ]
            counts += [
                f"{plural(len(rivals) - 5, 'other tool')} in at most {self.n_first[i]:,}"
                for i in rivals[5:6]
            ]
            shared_places = (first[~first[:, best]].sum(axis=1) > 1).any()
            lines.append(f"{listed(counts)}{', alone or tied' * bool(shared_places)}.")
        if (
            count
            and (lost := self.positions[:, best] > 1).any()
            and (shared := self._shared_by(lost))
        ):
            lines.append(f"{who} lost first place only {preposition} {listed(shared)}.")
        absent = np.isnan(self.positions).sum(axis=0)
        if left := [f"{names[i]} in {absent[i]:,}" for i in (*twins, *rivals) if absent[i]]:
            lines.append(f"No position could be given to {listed(left, 4, 'or')}.")
        return lines


def _original(pick: _Pick, found: Mapping[_Pick, Order]) -> _Pick:
    """The earliest combination that gives the same numbers, by changing one choice at a time."""
    earlier = ((*pick[:c], a, *pick[c + 1 :]) for c in range(len(pick)) for a in range(pick[c]))
    same = (x for x in earlier if x in found and np.allclose(found[x], found[pick], 1e-12, 0, True))
    return pick if (twin := next(same, None)) is None else _original(twin, found)


def explore(
    tools: Names,
    choices: Choices,
    run: Callable[..., Order],
    prune: bool = True,
    required: Collection[Alternative] = (),
) -> Combinations:
    """Run every combination. With `prune`, an alternative is dropped where it changes no number.

    It is an error if no combination with one of the `required` alternatives gives an order.
    """
    sizes = [len(ways) for ways in choices.values()]
    limits.within(math.prod(sizes), _MOST_COMBINATIONS, "combinations", "Vary fewer choices.")
    grid = Combinations(
        tools, choices, np.empty((0, len(sizes)), int), np.empty((0, len(tools))), {}
    )
    runs = {pick: partial(run, **grid.options(pick)) for pick in np.ndindex(*sizes)}
    found, skipped = attempts(runs, "Trying the combinations")
    if not found:
        raise BeamError(f"No combination gives an order. {next(iter(skipped.values()))}")
    for way in required:
        if not any(way in grid.chosen(pick) for pick in found):
            reason = next(why for pick, why in skipped.items() if way in grid.chosen(pick))
            raise BeamError(f"No combination with {way.label} gives an order. {reason}")
    originals = {pick: _original(pick, found) if prune else pick for pick in found}
    picks = {pick: row for row, pick in enumerate(x for x, y in originals.items() if x == y)}
    repeats = [(*x, picks[y]) for x, y in originals.items() if x != y]
    return replace(
        grid,
        picks=np.array([*picks], int),
        repeats=np.array(repeats) if repeats else None,
        positions=np.array([found[pick].positions for pick in picks]),
        skipped={grid.label(pick): reason for pick, reason in skipped.items()},
    )
