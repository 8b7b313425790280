"""Each piece of work, and its peers."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np

import beam
from beam import mcda, stats
from benchmarks.speed import by_hand, packages, peers, tables
from benchmarks.speed.agreement import Check, intervals, sampled, within
from benchmarks.speed.peers import Call, Peer
from benchmarks.speed.tables import Table


class Row(NamedTuple):
    """One comparison.

    Attributes
    ----------
    ours : callable
        From the array to beam's call, which returns the part of the result that the peers do.
    package : Peer or None
        The package that people use, if there is one.
    by_hand : Peer
        A few lines of vectorised code.
    """

    title: str
    shape: tuple[int, ...]
    table: Callable[..., Table]
    ours: Callable[[Table], Call]
    check: Check
    package: Peer | None
    by_hand: Peer


_calling = by_hand.as_peer


def _numpy(function: Callable[..., Any], **options: Any) -> Peer:
    return Peer("NumPy", _calling(function, **options))


def _omnibus(test: Callable[..., Any]) -> Callable[[Table], Call]:
    return _calling(lambda x: ((result := test(x)).statistic, result.p_value))


def _spearman_with_gaps(detail: str, levels: int | None) -> Row:
    return Row(
        f"`spearman_matrix`, 20% gaps{detail}",
        (2000, 200),
        partial(tables.variables, gaps=0.2, levels=levels),
        _calling(lambda x: stats.spearman_matrix(x).rho),
        within(absolute=1e-12),
        Peer("pandas", packages.pandas_corr),
        _numpy(by_hand.spearman_with_gaps),
    )


def _kendall(detail: str, levels: int | None) -> Row:
    return Row(
        f"`kendall_matrix`, 20% gaps{detail}",
        (1000, 50),
        partial(tables.variables, gaps=0.2, levels=levels),
        _calling(lambda x: stats.kendall_matrix(x).tau),
        within(absolute=1e-12),
        Peer("pandas", partial(packages.pandas_corr, method="kendall")),
        _numpy(by_hand.kendall),
    )


def _friedman(shape: tuple[int, int]) -> Row:
    return Row(
        "`friedman`",
        shape,
        tables.scores,
        _omnibus(stats.friedman),
        # SciPy subtracts two terms of about 3 n k, and a p-value magnifies what that loses.
        within(relative=1e-8),
        Peer("SciPy", packages.friedmanchisquare),
        _numpy(by_hand.friedman),
    )


def _max_t(detail: str, shape: tuple[int, int], table: Callable[..., Table], plain: Peer) -> Row:
    def p_values(x: Table) -> Table:
        result = stats.max_t(x, n_resamples=peers.FLIPS)
        return result.p_value[result.pairs]

    check = sampled(peers.FLIPS)
    return Row(f"`max_t`{detail}", shape, table, _calling(p_values), check, None, plain)


def _permutation(x: Table) -> float:
    return stats.friedman(x, method="permutation", n_resamples=peers.PERMUTATIONS).p_value


def _smaa(x: Table) -> Table:
    return mcda.smaa(x, "higher_is_better", peers.WEIGHT_DRAWS, "topsis").rank_acceptability_index


def _bayes(x: Table) -> Table:
    result = beam.bayes(x, higher_is_better=True, rope=peers.ROPE, n_samples=peers.POSTERIOR_DRAWS)
    return np.array([result.p_better[0, 1], result.p_equivalent[0, 1], result.p_better[1, 0]])


def _leaderboard(x: Table, **options: Any) -> Call:
    scores = beam.load_scores(tables.long_form(x, "accuracy"))

    def estimates() -> Table:
        board = beam.leaderboard(scores, **options)
        return np.array([board.estimates, board.upper - board.lower])

    return estimates


def _json_files(x: Table) -> Call:
    folder = tables.json_files(x)
    return lambda: beam.load_scores(f"{folder.name}/*.json").values[:, :, 0]


def _promethee(title: str, options: dict[str, Any], plain: Callable[[Table], Table]) -> Row:
    run = partial(mcda.run, method="promethee_ii", method_options=options)
    return Row(
        f"PROMETHEE II, {title}",
        (2000, 10),
        tables.criteria,
        _calling(lambda x: run(x, "higher_is_better").composite),
        within(absolute=1e-12),
        Peer("pymcdm", partial(packages.promethee, linear=bool(options))),
        _numpy(plain),
    )


ROWS = {
    "max-t": _max_t("", (40, 112), tables.scores, _numpy(by_hand.max_t)),
    "max-t-gaps": _max_t(
        ", 20% gaps", (40, 112), partial(tables.scores, gaps=0.2), _numpy(by_hand.max_t_with_gaps)
    ),
    "max-t-binary": _max_t(
        ", binary scores", (100, 14_000), tables.answers, _numpy(by_hand.max_t, binary=True)
    ),
    "friedman-small": _friedman((10, 30)),
    "friedman-long": _friedman((20, 100_000)),
    "friedman-wide": _friedman((200, 5000)),
    "friedman-large": _friedman((200, 100_000)),
    "permutation": Row(
        f"`friedman`, {peers.PERMUTATIONS:,} permutations",
        (10, 30),
        partial(tables.scores, effect=1),
        _calling(_permutation),
        sampled(peers.PERMUTATIONS),
        Peer("SciPy", packages.permutation_test),
        _numpy(by_hand.permutation),
    ),
    "skillings-mack": Row(
        "`skillings_mack`, 20% gaps",
        (50, 2000),
        partial(tables.scores, gaps=0.2),
        _omnibus(stats.skillings_mack),
        within(relative=1e-9),
        Peer("PMCMRplus", packages.SKILLINGS_MACK, "R"),
        _numpy(by_hand.skillings_mack),
    ),
    "nemenyi": Row(
        "`nemenyi`",
        (200, 100),
        tables.scores,
        _calling(lambda x: stats.nemenyi(x).p_value),
        # SciPy, under scikit-posthocs, integrates the distribution function to 1e-11.
        within(absolute=1e-10),
        Peer("scikit-posthocs", packages.nemenyi),
        _numpy(by_hand.nemenyi),
    ),
    "wilcoxon": Row(
        "`wilcoxon`, Holm",
        (40, 112),
        partial(tables.scores, effect=10),
        _calling(lambda x: stats.wilcoxon(x).p_value),
        within(relative=1e-10),
        Peer("scikit-posthocs", packages.wilcoxon),
        Peer("SciPy", _calling(by_hand.wilcoxon)),
    ),
    "bayes": Row(
        f"`bayes`, signed-rank, {peers.POSTERIOR_DRAWS:,} draws",
        (2, 128),
        partial(tables.scores, effect=0),
        _calling(_bayes),
        sampled(peers.POSTERIOR_DRAWS),
        Peer("baycomp", packages.signed_rank),
        _numpy(by_hand.signed_rank),
    ),
    "bradley-terry": Row(
        "`bradley_terry`, 10% gaps",
        (80, 50),
        partial(tables.leaderboard, gaps=0.1),
        _calling(lambda x: stats.bradley_terry(x).strengths),
        within(absolute=1e-4),  # evalica stops at changes of 1e-6
        Peer("evalica", packages.bradley_terry),
        _numpy(by_hand.bradley_terry),
    ),
    "elo": Row(
        f"`leaderboard`, Elo, {peers.ELO_RESAMPLES} resamples",
        (80, 50),
        tables.leaderboard,
        partial(_leaderboard, summary="elo", n_resamples=peers.ELO_RESAMPLES),
        intervals(absolute=0.01),
        Peer("bencheval", packages.elo, "older pandas"),
        _numpy(by_hand.elo),
    ),
    "iqm": Row(
        f"`leaderboard`, IQM, {peers.IQM_RESAMPLES:,} resamples",
        (6, 26, 10),
        tables.runs,
        partial(_leaderboard, summary="iqm", over="runs", n_resamples=peers.IQM_RESAMPLES),
        intervals(absolute=1e-12),
        Peer("rliable", packages.iqm, "older pandas"),
        _numpy(by_hand.iqm),
    ),
    "spearman-gaps": _spearman_with_gaps("", None),
    "spearman-ties": _spearman_with_gaps(", 5 levels", 5),
    "spearman-some-ties": _spearman_with_gaps(", 500 levels", 500),
    "spearman-complete": Row(
        "`spearman_matrix`, p-values",
        (2000, 200),
        tables.variables,
        _calling(lambda x: stats.spearman_matrix(x).p_value),
        within(relative=1e-9),
        Peer("SciPy", partial(packages.spearmanr, field="pvalue")),
        _numpy(by_hand.spearman, p_value=True),
    ),
    "kendall": _kendall("", None),
    "kendall-ties": _kendall(", 500 levels", 500),
    "smaa": Row(
        f"`smaa`, TOPSIS, {peers.WEIGHT_DRAWS:,} draws",
        (30, 8),
        tables.criteria,
        _calling(_smaa),
        sampled(peers.WEIGHT_DRAWS),
        Peer("pymcdm", packages.topsis_loop),
        _numpy(by_hand.smaa),
    ),
    "promethee": _promethee("usual", {}, by_hand.promethee),
    "promethee-linear": _promethee(
        "linear",
        {"preference": "linear", "q": peers.INDIFFERENCE, "p": peers.PREFERENCE},
        by_hand.promethee_linear,
    ),
    "json": Row(
        "`load_scores`, a JSON file for each run",
        (50, 100),
        tables.scores,
        _json_files,
        within(absolute=0),
        None,
        Peer("json", by_hand.json_loop),
    ),
}
