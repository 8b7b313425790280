"""Whether orders that rest on the Bradley-Terry model hold where the two tools met.

With gaps, the model compares two tools through their rivals. That misleads if they met different
kinds of rivals: against erratic rivals, a good tool wins less often than against steady ones.
"""

import numpy as np
from scipy import special

from beam._core.notes import Note
from beam._core.text import listed, plural
from beam._core.types import Floats, Mask
from beam.stats._blocks import Blocks
from beam.stats._bradley_terry import Fit, excess_wins


def _shortfall(blocks: Blocks, fit: Fit) -> Floats:
    """[i, j]: a z score of how far i's lead over j, on their shared datasets, is below the model's.

    The residuals of a tool sum to 0 over its datasets. So this contrasts the shared datasets with
    the others, and is 0 for two tools that have the same gaps. The datasets are the units.
    """
    residuals, present = excess_wins(blocks, fit), blocks.present.astype(float)
    both = present @ present.T
    share = both / np.maximum(both.diagonal(), 1)[:, None]
    sums, squares = residuals @ present.T, residuals**2 @ present.T
    own = (1 - share) ** 2 * squares + share**2 * (squares.diagonal()[:, None] - squares)
    variance = own + own.T - 2 * (1 - share) * (1 - share.T) * (residuals @ residuals.T)
    return np.where(variance > 1e-9, (sums.T - sums) / np.sqrt(np.maximum(variance, 1e-9)), 0)


def _contradicted(blocks: Blocks, fit: Fit, ahead: Mask, alpha: float) -> list[Note]:
    level, z = alpha / ahead.sum(), _shortfall(blocks, fit)
    misfit = ahead & (special.ndtr(-z) <= level)
    if not misfit.any():
        return []
    wins = blocks.wins()
    # A pair whose own results settle its order does not need the model.
    settled = special.bdtr(wins.T, wins + wins.T, 0.5) <= level
    pairs = sorted(np.argwhere(misfit & ~settled).tolist(), key=lambda pair: -z[tuple(pair)])
    if not pairs:
        return []
    names = blocks.tools
    records = [
        f"{names[i]} over {names[j]} ({wins[i, j]:,} won, {wins[j, i]:,} lost)" for i, j in pairs
    ]
    return [
        Note(
            "model_contradicted",
            "The confidence sets assume a Bradley-Terry model, but the head-to-head results "
            f"disagree with it and do not establish the order of {listed(records, 3)}. The tools "
            "may have met different kinds of rivals. Rely on the pairwise tests for these pairs.",
            methods="The confidence sets assume a Bradley-Terry model, which overstated the lead "
            f"of {listed(records, 3)} on the datasets that both tools ran; the head-to-head "
            "results do not establish that order.",
            pairs=[[names[i], names[j]] for i, j in pairs],
        )
    ]


def model_notes(blocks: Blocks, fit: Fit, ahead: Mask, alpha: float) -> list[Note]:
    """Check each claim ``ahead[i, j]``, at the level alpha for all the claims together."""
    notes = _contradicted(blocks, fit, ahead, alpha) if ahead.any() else []
    if unmet := np.argwhere(ahead & (blocks.shared == 0)).tolist():
        names = [[blocks.tools[i], blocks.tools[j]] for i, j in unmet]
        text = (
            f"The order of {plural(len(unmet), 'pair')} of tools that share no dataset rests on "
            f"the Bradley-Terry model alone: {listed((f'{a} over {b}' for a, b in names), 3)}."
        )
        notes.append(Note("model_unchecked", text, methods=text, n_pairs=len(unmet)))
    return notes
