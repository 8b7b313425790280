"""What is measured: each piece of work, its peers, and the speed-up that it must reach."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from operator import attrgetter
from typing import Any

from beam import mcda, stats
from benchmarks.speed import peers, tables
from benchmarks.speed.agreement import Check, sampled, within
from benchmarks.speed.peers import Peer
from benchmarks.speed.tables import Table


@dataclass(frozen=True)
class Size:
    """The shape of the input, and the number of random draws if there are any."""

    rows: int
    columns: int
    draws: int = 0

    def __str__(self) -> str:
        return f"{self.rows:,} × {self.columns:,}" + f", {self.draws:,} draws" * (self.draws > 0)


@dataclass(frozen=True)
class Row:
    """One comparison.

    Attributes:
        run: beam's call, given the array and the number of draws.
        answer: The part of beam's result that the peers also return. Reading it is timed.
        rivals: The floor and the aim apply to the fastest of these.
        also: Peers that are only shown.
        steps: How the algorithm's work depends on the size, up to a factor. Rows that have it
            are also measured at larger sizes.
    """

    title: str
    size: Size
    table: Callable[[int, int], Table]
    run: Callable[[Table, int], Any]
    answer: Callable[[Any], Any]
    check: Check
    rivals: tuple[Peer, ...]
    floor: int | None = None
    aim: int | None = None
    also: tuple[Peer, ...] = ()
    steps: Callable[[Size], float] | None = None


def _spearman(title: str, gaps: float, levels: int | None, **targets: Any) -> Row:
    return Row(
        f"`spearman_matrix`, {title}",
        Size(2000, 200),
        partial(tables.variables, gaps=gaps, levels=levels),
        lambda x, _: stats.spearman_matrix(x),
        attrgetter("rho"),
        within(absolute=1e-12),
        also=(peers.R_COR,),
        steps=None if levels else lambda s: s.rows * s.columns**2,
        **targets,
    )


def _friedman(size: Size, floor: int, aim: int) -> Row:
    return Row(
        "`friedman`",
        size,
        tables.scores,
        lambda x, _: stats.friedman(x),
        attrgetter("statistic", "p_value"),
        # SciPy subtracts two terms of about 3 n k, and a p-value magnifies what that loses.
        within(relative=1e-8),
        (peers.FRIEDMAN,),
        floor,
        aim,
        steps=lambda s: s.columns * s.rows * math.log(s.rows),
    )


def _promethee(title: str, options: dict[str, Any], peer: Peer, **targets: Any) -> Row:
    return Row(
        f"PROMETHEE II, {title}",
        Size(2000, 10),
        tables.criteria,
        lambda x, _: mcda.run(x, "higher_is_better", method="promethee_ii", method_options=options),
        attrgetter("composite"),
        within(absolute=1e-12),
        (peer,),
        steps=lambda s: s.columns * s.rows * math.log(s.rows),
        **targets,
    )


ROWS = {
    "spearman-gaps": _spearman(
        "20% gaps", 0.2, None, rivals=(peers.PANDAS_CORR,), floor=100, aim=300
    ),
    "spearman-ties": _spearman(
        "20% gaps, 5 distinct values", 0.2, 5, rivals=(peers.PANDAS_CORR,), floor=60, aim=300
    ),
    "spearman-some-ties": _spearman(
        "20% gaps, 500 distinct values", 0.2, 500, rivals=(peers.PANDAS_CORR,), floor=60, aim=300
    ),
    "spearman-complete": _spearman(
        "complete", 0, None, rivals=(peers.PANDAS_CORR, peers.SPEARMANR), floor=4, aim=10
    ),
    "spearman-p": Row(
        "`spearman_matrix`, complete, with `p_value`",
        Size(2000, 200),
        tables.variables,
        lambda x, _: stats.spearman_matrix(x),
        attrgetter("p_value"),
        within(relative=1e-9),
        (peers.SPEARMANR_P,),
    ),
    "friedman-long": _friedman(Size(20, 100_000), 12, 30),
    "friedman-wide": _friedman(Size(200, 5000), 4, 10),
    "friedman-small": _friedman(Size(10, 30), 10, 30),
    "skillings-mack": Row(
        "`skillings_mack`, 20% gaps",
        Size(50, 2000),
        partial(tables.scores, gaps=0.2),
        lambda x, _: stats.skillings_mack(x),
        attrgetter("statistic", "p_value"),
        within(relative=1e-9),
        (peers.SKILLINGS_MACK,),
        300,
        1000,
        steps=lambda s: s.rows**2 * s.columns + s.rows**3,
    ),
    "nemenyi": Row(
        "`nemenyi`",
        Size(200, 100),
        tables.scores,
        lambda x, _: stats.nemenyi(x),
        attrgetter("p_value"),
        # SciPy, under scikit-posthocs, integrates the distribution function to 1e-11.
        within(absolute=1e-10),
        (peers.NEMENYI,),
        10,
        50,
        steps=lambda s: s.rows**2 * s.columns,
    ),
    "wilcoxon": Row(
        "`wilcoxon` with Holm",
        Size(40, 112),
        partial(tables.scores, effect=10),
        lambda x, _: stats.wilcoxon(x),
        attrgetter("p_value"),
        within(relative=1e-10),
        (peers.WILCOXON,),
        100,
        300,
        steps=lambda s: s.rows**2 * s.columns * math.log(s.columns),
    ),
    "permutation": Row(
        "`friedman` by permutation",
        Size(10, 30, peers.PERMUTATIONS),
        partial(tables.scores, effect=1),
        lambda x, draws: stats.friedman(x, method="permutation", n_resamples=draws),
        attrgetter("p_value"),
        sampled(peers.PERMUTATIONS),
        (peers.PERMUTATION_TEST,),
        25,
        60,
        steps=lambda s: s.rows * s.columns * s.draws,
    ),
    "smaa": Row(
        "`smaa` with TOPSIS",
        Size(30, 8, peers.WEIGHT_DRAWS),
        tables.criteria,
        lambda x, draws: mcda.smaa(x, "higher_is_better", draws, "topsis"),
        attrgetter("rank_acceptability_index"),
        sampled(peers.WEIGHT_DRAWS),
        (peers.TOPSIS_LOOP,),
        100,
        400,
        steps=lambda s: s.rows * s.columns * s.draws * math.log(s.rows),
    ),
    "promethee": _promethee("usual preference", {}, peers.PROMETHEE_USUAL, floor=100, aim=400),
    "promethee-linear": _promethee(
        "linear preference",
        {"preference": "linear", "q": peers.INDIFFERENCE, "p": peers.PREFERENCE},
        peers.PROMETHEE_LINEAR,
        floor=100,
        aim=400,
    ),
}
