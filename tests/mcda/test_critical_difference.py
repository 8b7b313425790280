import itertools

import numpy as np
import pandas as pd
import pytest

from beam import mcda, stats
from tests.mcda.tables import NAN, assert_close

TABLE = np.array([(1, 2, 3), (1, 3, 2), (1, 2, 3), (2, 1, 3), (1, 2, 3)]).T


def test_the_statistics_and_exactly_two_bars():
    report = mcda.critical_difference(TABLE, higher_is_better=False)
    assert_close(report.friedman_statistic, 6.4)
    assert_close(report.friedman_pvalue, 0.040762, 5e-7)
    assert_close(report.critical_difference, 1.4823, 5e-5)
    assert report.cliques == ((0, 1), (1, 2))


@pytest.mark.parametrize(
    ("higher", "ranks", "order"), [(False, [1.2, 2, 2.8], "ABC"), (True, [2.8, 2, 1.2], "CBA")]
)
def test_the_best_tool_comes_first_in_either_direction(higher, ranks, order):
    frame = pd.DataFrame(TABLE.T, columns=list("ABC"))
    report = mcda.critical_difference(frame, higher, tools_in="columns")
    assert_close(report.average_ranks, ranks)
    assert "".join(report.tool_names[i] for i in report.order) == order
    assert "".join(report.to_frame()["tool"]) == order


def test_one_clique_when_nothing_differs():
    report = mcda.critical_difference([(1, 2, 3), (2, 3, 1), (3, 1, 2)])
    assert (report.friedman_statistic, report.friedman_pvalue) == (0, 1)
    assert report.cliques == ((0, 1, 2),)


def test_no_clique_when_every_pair_differs():
    assert mcda.critical_difference(np.tile([[1], [2], [3]], 30)).cliques == ()


def test_cliques_are_the_maximal_sets_within_the_critical_difference():
    rng = np.random.default_rng(0)
    for _ in range(30):
        scores = (rng.normal(size=(6, 12)) + rng.normal(size=(6, 1))).round()
        report = mcda.critical_difference(scores, alpha=0.1)
        alike = [
            frozenset(members)
            for size in range(2, 7)
            for members in itertools.combinations(range(6), size)
            if np.ptp(report.average_ranks[list(members)]) < report.critical_difference
        ]
        maximal = {members for members in alike if not any(members < other for other in alike)}
        assert set(map(frozenset, report.cliques)) == maximal


def test_gaps_are_refused_in_favour_of_skillings_mack():
    scores = np.array([(1, 2, 3), (1, 2, NAN), (NAN, 1, 2), (1, NAN, 2), (2, 1, 3)]).T
    with pytest.raises(mcda.IncompleteMatrixError, match="(?s)skillings_mack.*complete_block"):
        mcda.critical_difference(scores)
    assert mcda.skillings_mack is stats.skillings_mack
    test = mcda.skillings_mack(scores)
    assert_close([test.statistic, test.df, test.p_value], [5.19829, 2, 0.074337], 5e-6)
