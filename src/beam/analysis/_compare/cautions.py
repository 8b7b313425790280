"""Warnings that come from reading the tests of a comparison together."""

import numpy as np

from beam import stats
from beam._core.errors import collecting, option
from beam._core.notes import Note
from beam._core.text import listed, p_in_prose, p_text, percent
from beam._core.types import Floats
from beam.analysis._compare.options import Options

# The check by the sign-flip test takes fewer draws if this many products would not do.
_MOST_WORK, _FEWEST_DRAWS = 500_000_000, 199
_MOST_TIES = 0.15


def reversed_pairs(pairwise: stats.PairwiseResult, ranks: Floats) -> str:
    """'A over B' for the significant pairs whose better tool has the worse mean rank."""
    against, names = pairwise.better & np.greater.outer(ranks, ranks), pairwise.tool_names
    return listed((f"{names[i]} over {names[j]}" for i, j in np.argwhere(against)), 5)


def conflicts(omnibus_p: float, pairwise: stats.PairwiseResult, ranks: Floats) -> list[Note]:
    """Where the pairwise tests disagree with the omnibus test or with the mean ranks."""
    notes = []
    if pairwise.better.any() and omnibus_p > pairwise.alpha:
        text = "Some pairs differ although the omnibus test is not significant. Report both."
        methods = "The pairs were tested although the overall test was not significant."
        notes.append(Note("pairs_without_omnibus", text, methods=methods))
    if pairs := reversed_pairs(pairwise, ranks):
        against = f"{pairs}, against the order of the mean ranks."
        methods = f"The pairwise tests favoured {against}" if len(ranks) > 2 else ""
        notes.append(
            Note("pairs_reversed", f"The pairwise test favours {against}", methods=methods)
        )
    return notes


def many_ties(pairwise: stats.PairwiseResult) -> list[Note]:
    """A note if leaving out ties can bias the estimates by more than their intervals allow for."""
    if pairwise.zero_method == "pratt" or pairwise.blocks.n < 10:
        return []
    pairs = i, j = pairwise.pairs
    decided = int(pairwise.wins[i, j].sum() + pairwise.wins[j, i].sum())
    share = 1 - decided / max(int(pairwise.n[pairs].sum()), 1)
    if not decided or share <= _MOST_TIES:
        return []
    fact = (
        f"Ties make up {percent(share)} of the comparisons of two tools on a dataset. The "
        "estimates leave them out, and so can overstate the typical difference."
    )
    text = f"{fact} {option('zero_method', 'pratt')} keeps them."
    return [Note("estimates_leave_out_ties", text, methods=fact, share=share)]


def second_opinion(
    test: stats.FriedmanResult | stats.SkillingsMackResult, options: Options
) -> list[Note]:
    """A note if the sign-flip test, which allows for families of tools, gives another verdict."""
    blocks, alpha = test.blocks, options.alpha
    draws = min(options.n_resamples, max(_FEWEST_DRAWS, _MOST_WORK // (blocks.k * blocks.n)))
    with collecting():
        other = stats.sign_flip(blocks, n_resamples=draws, seed=options.seed)
    can_reject = max(2.0 ** (1 - other.n_datasets), 1 / (draws + 1)) <= alpha
    rejected = other.p_value <= alpha
    if not can_reject or np.isnan(test.p_value) or rejected == (test.p_value <= alpha):
        return []
    verdict = "significant" if rejected else "not significant"
    return [
        Note(
            "sign_flip_disagrees",
            "The omnibus test assumes that the tools are exchangeable, which fails if similar "
            "tools succeed on the same datasets. The sign-flip test allows for that, and is "
            f"{verdict} ({p_text(other.p_value)}). Use it with {option('method', 'sign_flip')}.",
            methods="A test that reverses the ranks of whole datasets at random, and so allows "
            f"for correlated tools, was {verdict} ({p_in_prose(other.p_value)}), unlike the "
            "overall test above.",
            p_value=other.p_value,
        )
    ]
