"""An omnibus test that reverses whole datasets, and so keeps the correlation between tools."""

import math
from collections.abc import Iterator

import numpy as np

from beam._core import checks
from beam._core.errors import BeamError, Note, announce
from beam._core.parallel import batches
from beam._core.result import record, source
from beam._core.table import Table
from beam._core.text import number, plural
from beam._core.types import Floats, Labels, Names, Numbers
from beam.stats._blocks import Blocks, read_blocks
from beam.stats._htest import ALL_TIED, HTest, shared_parameters
from beam.stats._null import PValue


@record
class SignFlipResult(HTest):
    """The result of `sign_flip`.

    Attributes
    ----------
    statistic : float
        The sum of the squares of `standardized_sums`.
    df : None
        The test has no degrees of freedom.
    p_value : float
        The share of the patterns of reversed datasets that give so large a statistic.
    method : str
        ``"exact"`` if all the patterns were counted, and else ``"permutation"``.
    standardized_sums : ndarray of shape (n_tools,)
        The weighted, centred and scaled rank sum of each tool. Negative is better than average.
    n_datasets : int
        The number of datasets on which some tools differ. The others add nothing.
    tool_names : tuple of str
        The names of the tools.
    standard_error : float or None
        The Monte Carlo standard error of a sampled p-value.
    n_resamples, seed : int or None
        The number of sampled patterns and their seed, if any were drawn.
    """

    statistic: float
    df: None
    p_value: float
    method: str
    standardized_sums: Floats
    n_datasets: int
    tool_names: Names
    standard_error: float | None
    n_resamples: int | None
    seed: int | None
    warnings: tuple[str, ...]
    blocks: Blocks = source()

    kind = "sign_flip"
    _name = "Sign-flip test of mean ranks"
    symbol = "T"

    def data_text(self) -> str:
        return f"{self.blocks.size_text()}; {self.blocks.direction_text()}"

    def tables(self) -> list[Table]:
        columns = {"tool": self.tool_names, "standardized_sum": self.standardized_sums}
        headings = {"standardized_sum": "Standardized sum"}
        return [Table("Rank sums (negative is better than average)", columns, headings)]


def _contributions(blocks: Blocks) -> Floats:
    """Tool by dataset: what each dataset adds to the tool's standardized sum."""
    rivals = (blocks.present * np.maximum(blocks.sizes - 1, 0)).sum(axis=1)
    weighted = blocks.centred * np.sqrt(3 / (blocks.sizes + 1))
    return weighted / np.sqrt(np.maximum(rivals, 1))[:, None]


def _patterns(n: int, count: int, seed: int | None, cells: int) -> Iterator[Floats]:
    """Rows of n signs: random ones or, without a seed, the first `count` in binary order."""
    generator = np.random.SFC64(seed or 0)
    for part in batches(count, 2**18 // cells, "Reversing datasets"):
        if seed is None:
            words = np.arange(part.start, part.stop)[:, None]
        else:
            words = generator.random_raw((part.stop - part.start, -(-n // 64)))
        bits = np.unpackbits(words.astype("<u8").view(np.uint8), 1, n, bitorder="little")
        yield 1.0 - 2.0 * bits


def _p_value(terms: Floats, draws: int, seed: int) -> PValue:
    k, n = terms.shape
    observed = float((terms.sum(axis=1) ** 2).sum())
    threshold = observed - 1e-10 * max(observed, 1.0)  # so that rounding decides nothing
    exact = n <= draws.bit_length()  # Reversing all datasets changes nothing, so half will do.
    count = 2 ** (n - 1) if exact else draws
    extreme = sum(
        int((((signs @ terms.T) ** 2).sum(axis=1) >= threshold).sum())
        for signs in _patterns(n, count, None if exact else seed, max(k, n))
    )
    if exact:
        return PValue(extreme / count)
    p = (extreme + 1) / (draws + 1)
    return PValue(p, math.sqrt(p * (1 - p) / draws), draws, seed)


def _few_patterns(n: int) -> Note:
    text = (
        f"With {plural(n, 'informative dataset')}, the p-value of the sign-flip test cannot be "
        f"below {number(2.0 ** (1 - n))}, whatever the scores."
    )
    return Note("few_sign_patterns", text, methods=text, n_datasets=n)


@shared_parameters
def sign_flip(
    scores: Numbers,
    *,
    higher_is_better: bool = True,
    n_resamples: int = 9999,
    seed: checks.Seed = 0,
    tool_names: Labels | None = None,
    tools_in: str = "rows",
    tool: str | None = None,
    dataset: str | None = None,
    score: str | None = None,
    n_threads: int | None = None,
) -> SignFlipResult:
    """Test whether the mean ranks of the tools are equal, allowing for families of similar tools.

    Parameters
    ----------
    {scores}
    {higher_is_better}
    n_resamples : int, default 9999
        The number of random patterns. If there are no more patterns than that, all are counted.
    {seed}
    {layout}
    {n_threads}

    Returns
    -------
    SignFlipResult
        The statistic and the p-value.

    Notes
    -----
    `friedman` and `skillings_mack` assume that the tools are exchangeable, and reject too often if
    similar tools succeed on the same datasets. This test keeps that correlation. On a dataset with
    s scores, tool i adds sqrt(12 / (s + 1)) * (rank - (s + 1) / 2) to its sum, which is divided by
    the square root of the sum of s - 1 over its datasets. T is the sum of the squares of these
    sums. Its null distribution comes from reversing the ranks of each dataset with probability 1/2.

    The test is exact if every order of the tools is as likely as its reverse, and otherwise holds
    its level approximately when the mean ranks are equal. Gaps must be by design or completely at
    random. With N datasets the p-value is at least 2^(1 - N). The test has no published name.

    Examples
    --------
    >>> result = sign_flip([[1, 1, 1, 2, 1, 1, 1], [2, 3, 2, 1, 2, 2, 2], [3, 2, 3, 3, 3, 3, 3]])
    >>> result.method, result.p_value
    ('exact', 0.015625)
    """
    draws, entropy = checks.resamples(n_resamples), checks.seed(seed)
    columns = tool, dataset, score
    blocks = read_blocks(
        scores, higher_is_better, tool_names, tools_in, n_threads, paired=False, columns=columns
    )
    if blocks.n < 2:
        raise BeamError("The sign-flip test needs at least 2 datasets, but scores has 1.")
    terms = _contributions(blocks)
    # In the order of the labels, so that reordering a labelled table changes nothing.
    order = np.argsort(blocks.dataset_labels) if blocks.dataset_labels else np.arange(blocks.n)
    used = order[np.any(terms[:, order], axis=0)]
    sums, n = terms.sum(axis=1), len(used)
    p = _p_value(terms[:, used], draws, entropy) if n else PValue(math.nan)
    return announce(
        SignFlipResult(
            statistic=float((sums**2).sum()) if n else math.nan,
            df=None,
            method="exact" if p.n_resamples is None else "permutation",
            standardized_sums=sums,
            n_datasets=n,
            tool_names=blocks.tools,
            warnings=(ALL_TIED,) if not n else (_few_patterns(n),) if n < 6 else (),
            blocks=blocks,
            **p._asdict(),
        )
    )
