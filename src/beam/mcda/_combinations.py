"""A ranking under every combination of some choices, and what that says of first place."""

import itertools
import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any, NamedTuple, TypeAlias, TypeVar

import numpy as np

from beam._core import limits
from beam._core.arrays import best_first, mean_present
from beam._core.errors import BeamError, collecting
from beam._core.parallel import progress
from beam._core.text import listed, plural
from beam._core.types import Floats, Ints, Names

_K = TypeVar("_K")
_T = TypeVar("_T")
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
        beyond those before it. So the shares add up to 1, unless no position varies.
        """
        centred = np.nan_to_num(self.positions - mean_present(self.positions, 0))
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

    def first_place(self, preposition: str = "with") -> list[str]:
        """Who is first how often, and what the combinations with another winner have in common."""
        first, total = self.positions == 1, len(self.picks)
        best, *rivals = (i for i in self.order if self.n_first[i])
        if not self.varied:
            names = listed(self.tool_names[i] for i in (best, *rivals))
            return [f"{names} came first, and the table leaves no choice that changes a number."]
        tied = ", alone or tied," if (first[first[:, best]].sum(axis=1) > 1).any() else ""
        count = "all" if self.n_first[best] == total else f"{self.n_first[best]:,} of the"
        lines = [
            f"{self.tool_names[best]} came first{tied} in {count} {total:,} ways of analysing the "
            f"table, which varied {varied_text(self.varied)}."
        ]
        if rivals:
            counts = [f"{self.tool_names[i]} in {self.n_first[i]:,}" for i in rivals[1:5]]
            more = [f"{plural(len(rivals) - 5, 'further tool')} in no more"] * (len(rivals) > 5)
            opening = f"{self.tool_names[rivals[0]]} came first in {self.n_first[rivals[0]]:,}"
            lines.append(f"{listed([opening, *counts, *more])}.")
        if len(lost := self.picks[~first[:, best]]):
            ways = zip(self.choices, self.chosen(lost[0]), lost.T, strict=True)
            shared = [way.label for x, way, own in ways if x in self.varied and not np.ptp(own)]
            if shared:
                lines.append(
                    f"{self.tool_names[best]} lost first place only {preposition} {listed(shared)}."
                )
        return lines


def _distinct(choices: Choices, found: Mapping[tuple[int, ...], Order]) -> list[list[int]]:
    """For each choice, the alternatives that give other numbers than each one before them."""

    def same(c: int, a: int, b: int) -> bool:
        """Whether b gives nothing that a does not."""
        return all(
            (twin := found.get((*pick[:c], a, *pick[c + 1 :]))) is not None
            and np.allclose(twin, order, 1e-12, 0, equal_nan=True)
            for pick, order in found.items()
            if pick[c] == b
        )

    return [
        [b for b in range(len(ways)) if not any(same(c, a, b) for a in range(b))]
        for c, ways in enumerate(choices.values())
    ]


def explore(
    tools: Names, choices: Choices, run: Callable[..., Order], prune: bool = True
) -> Combinations:
    """Run every combination. With `prune`, an alternative that changes no number is dropped."""
    sizes = [len(ways) for ways in choices.values()]
    limits.within(math.prod(sizes), _MOST_COMBINATIONS, "combinations", "Vary fewer choices.")
    grid = Combinations(
        tools, choices, np.empty((0, len(sizes)), int), np.empty((0, len(tools))), {}
    )
    runs = {pick: partial(run, **grid.options(pick)) for pick in np.ndindex(*sizes)}
    found, skipped = attempts(runs, "Trying the combinations")
    if not found:
        raise BeamError(f"No combination gives an order. {next(iter(skipped.values()))}")
    kept = _distinct(choices, found) if prune else list(map(range, sizes))
    picks = [pick for pick in itertools.product(*kept) if pick in found]
    return replace(
        grid,
        picks=np.array(picks, int),
        positions=np.array([found[pick].positions for pick in picks]),
        skipped={grid.label(x): skipped[x] for x in itertools.product(*kept) if x in skipped},
    )
