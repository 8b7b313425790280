"""Rank statistics on arrays. `scores` is tool by dataset, a gap is NaN, and rank 1 is best."""

from beam.stats import _sentences  # noqa: F401 (It registers the methods paragraphs.)
from beam.stats._adjust import p_adjust
from beam.stats._bounds import RankBounds, rank_bounds
from beam.stats._bradley_terry import BradleyTerryResult, adjusted_ranks, bradley_terry
from beam.stats._complete_block import CompleteBlock, complete_block
from beam.stats._conover import conover
from beam.stats._dunn import dunn
from beam.stats._exact_rank_sums import exact_rank_sums
from beam.stats._friedman import FriedmanResult, friedman
from beam.stats._intervals import RankIntervals, rank_intervals
from beam.stats._kendall import KendallMatrixResult, KendallResult, kendall, kendall_matrix
from beam.stats._max_t import max_t
from beam.stats._nemenyi import nemenyi
from beam.stats._page import PageResult, page
from beam.stats._pairs import PairwiseResult
from beam.stats._posterior import PosteriorRanks, posterior_ranks
from beam.stats._quade import QuadeResult, quade
from beam.stats._sign_flip import SignFlipResult, sign_flip
from beam.stats._sign_test import sign_test
from beam.stats._skillings_mack import SkillingsMackResult, skillings_mack
from beam.stats._spearman import SpearmanResult, spearman
from beam.stats._spearman_matrix import SpearmanMatrixResult, spearman_matrix
from beam.stats._wilcoxon import wilcoxon

__all__ = [
    "BradleyTerryResult",
    "CompleteBlock",
    "FriedmanResult",
    "KendallMatrixResult",
    "KendallResult",
    "PageResult",
    "PairwiseResult",
    "PosteriorRanks",
    "QuadeResult",
    "RankBounds",
    "RankIntervals",
    "SignFlipResult",
    "SkillingsMackResult",
    "SpearmanMatrixResult",
    "SpearmanResult",
    "adjusted_ranks",
    "bradley_terry",
    "complete_block",
    "conover",
    "dunn",
    "exact_rank_sums",
    "friedman",
    "kendall",
    "kendall_matrix",
    "max_t",
    "nemenyi",
    "p_adjust",
    "page",
    "posterior_ranks",
    "quade",
    "rank_bounds",
    "rank_intervals",
    "sign_flip",
    "sign_test",
    "skillings_mack",
    "spearman",
    "spearman_matrix",
    "wilcoxon",
]
