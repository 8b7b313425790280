"""`bayes`: whether one tool is better than another, or practically equivalent to it."""

from collections.abc import Sequence

import msgspec
import numpy as np

from beam._core import checks
from beam._core.errors import BeamError, Fact, Note, option, warn
from beam._core.parallel import batches
from beam._core.text import listed, plural
from beam._core.types import Floats, Ints, Label, Labels
from beam.analysis._bayes.options import (
    TEST_NAMES,
    Options,
    lead_draws,
    leads,
    observations,
    on_logs,
)
from beam.analysis._bayes.result import BayesComparison
from beam.analysis._options import (
    CardsLike,
    DatasetWeights,
    OnFailure,
    ScoresLike,
    Seed,
    documented,
)
from beam.analysis._runner import analyse
from beam.data._prepare import warn_if_units_decide
from beam.data._table import Prepared
from beam.stats._bayesian import (
    correlated_t_probabilities,
    sign_probabilities,
    signed_rank_probabilities,
)
from beam.stats._blocks import Blocks
from beam.stats._pairs import pairs_of

_PRIORS = {"signed_rank": 0.5, "sign": 1.0, "shares": 0.5}


def _resolved(options: Options, blocks: Blocks, data: Prepared) -> Options:
    """The options with the defaults that depend on the test, and without those that it lacks."""
    by_fold = options.test == "correlated_t"
    unused = "prior" if by_fold else "test_fraction"
    if getattr(options, unused) is not None:
        text = f"The {TEST_NAMES[str(options.test)]} does not use {option(unused)}."
        warn([Note("option_not_used", text, options=[unused])])
    if not by_fold:
        prior = options.prior or _PRIORS[str(options.test)]
        return msgspec.structs.replace(options, prior=prior, test_fraction=None)
    fraction, n_folds = options.test_fraction, data.scores._origin.n_folds
    if fraction is None:  # The columns of a wide table are folds, and other replicates are not.
        fraction = 1 / n_folds if n_folds else 0.0 if data.replicates else 1 / blocks.n
    return msgspec.structs.replace(options, prior=None, test_fraction=fraction)


def _probabilities(differences: Floats, options: Options) -> Floats:
    """One row per pair: the probabilities that its first tool is worse, equivalent and better."""
    if options.test_fraction is not None:
        return correlated_t_probabilities(differences, options.rope, options.test_fraction)
    assert options.prior is not None
    if options.test == "sign":
        return sign_probabilities(differences, options.rope, options.prior)
    return signed_rank_probabilities(
        differences, options.rope, options.prior, options.n_samples, options.seed
    )


def _of_shares(data: Prepared, blocks: Blocks, options: Options, lead: Floats) -> Floats:
    if np.isnan(lead).all():
        return np.full(3, np.nan)
    draws = lead_draws(data, blocks, options, lead, options.n_samples)
    return np.bincount(1 + (draws > options.rope) - (draws < -options.rope), minlength=3) / len(
        draws
    )


def _matrices(
    data: Prepared, blocks: Blocks, options: Options, control: int | None
) -> tuple[Ints, Ints, Floats, Floats]:
    """The pairs' sizes, with and without ties, and the probabilities of better and of equal."""
    first, second = pairs_of(blocks.k, control, False)
    # Each pair is sampled in the order of its names, so that the order of the table has no effect.
    place = np.argsort(np.argsort(blocks.tools))
    swap = place[first] > place[second]
    first, second = np.where(swap, second, first), np.where(swap, first, second)
    n, untied = np.zeros((2, blocks.k, blocks.k), np.int64)
    better, equivalent = np.full((2, blocks.k, blocks.k), np.nan)
    for part in batches(len(first), min(2**15 // min(blocks.n, 128), 2**21 // blocks.n), "Pairs"):
        i, j = first[part], second[part]
        differences = leads(blocks, i, j)
        n[i, j] = n[j, i] = sizes = (~np.isnan(differences)).sum(axis=1)
        untied[i, j] = untied[j, i] = (abs(differences) > 0).sum(axis=1)
        if options.test == "shares":
            found = np.array([_of_shares(data, blocks, options, lead) for lead in differences])
        else:
            found = np.where(sizes[:, None] > 0, _probabilities(differences, options), np.nan)
        better[j, i], equivalent[i, j], better[i, j] = found.T
        equivalent[j, i] = equivalent[i, j]
    return n, n if options.rope else untied, better, equivalent


def _cautions(result: BayesComparison) -> list[Note]:
    (first, second), names, notes = result.pairs, result.tool_names, []
    n, undefined = result.n[first, second], np.isnan(result.p_better[first, second])
    cases = {
        "pairs_share_no_dataset": (n == 0, f"nothing is known, as they share no {result.unit}"),
        "no_residual_variance": (
            undefined & (n > 0),
            "the test is undefined, as their differences do not vary or are not finite",
        ),
    }
    for code, (chosen, verdict) in cases.items():
        if count := int(chosen.sum()):
            rows = np.flatnonzero(chosen)[:3]
            shown = listed(f"{names[first[row]]} vs {names[second[row]]}" for row in rows)
            such = "such as " if count > 3 else ""
            text = f"For {plural(count, 'pair')} of tools ({such}{shown}), {verdict}."
            notes.append(Note(code, text, methods=text, n_pairs=count))
    return notes


def compute(data: Prepared, options: Options) -> BayesComparison:
    binary = data.metric.is_binary and not data.metric.unbounded.any()
    options = msgspec.structs.replace(
        options, test=options.test or ("shares" if binary else "signed_rank")
    )
    if options.test == "shares" and not binary:
        raise BeamError(f"{option('test', 'shares')} needs a score of 0 or 1 for every run.")
    if options.test != "shares":
        data.refuse_weights("bayes")
        if data.weights is not None or data.groups is not None:
            raise BeamError(
                f"The {TEST_NAMES[str(options.test)]} takes every item as independent and of equal "
                f"weight, which these are not. Use compare, or {option('over', 'datasets')}."
            )
    if options.control is not None:
        tools = data.scores.tool_names
        name = tools[checks.position(options.control, tools, "tool")]
        options = msgspec.structs.replace(options, control=name)
    if on_logs(data, options) and not data.metric.is_positive:
        text = "The sign test is used, since the scores have unlike units and no logarithms."
        warn([Fact("sign_test_used", text)])
        options = msgspec.structs.replace(options, test="sign")
    blocks = observations(data, options)
    if options.test == "correlated_t":
        data.metric.require_summary("mean", option("test", "sign"))
    elif options.rope:
        warn_if_units_decide(data.metric, "A region of equivalence in the units")
    options = _resolved(options, blocks, data)
    control = None if options.control is None else blocks.tools.index(options.control)
    n, informative, better, equivalent = _matrices(data, blocks, options, control)
    result = BayesComparison(
        tool_names=blocks.tools,
        n=n,
        p_better=better,
        p_equivalent=equivalent,
        metric=data.metric.id,
        higher_is_better=blocks.higher_is_better,
        test=str(options.test),
        rope=options.rope,
        level=options.level,
        control=options.control,
        n_informative=informative,
        prepared=data,
        options=options,
    )
    warn(_cautions(result))
    return result


@documented(Options)
def bayes(
    scores: ScoresLike,
    metric: str | Sequence[str] | None = None,
    *,
    rope: float = 0.0,
    test: str | None = None,
    higher_is_better: bool | None = None,
    missing: str = "available",
    control: Label | None = None,
    level: float = 0.95,
    prior: float | None = None,
    test_fraction: float | None = None,
    n_samples: int = 50_000,
    seed: Seed = 0,
    over: str | None = None,
    tools_in: str | None = None,
    drop_tools: Labels | None = None,
    drop_datasets: Labels | None = None,
    cards: CardsLike | None = None,
    on_failure: OnFailure = "last",
    fallback: str | None = None,
    scale: str | None = None,
    reference: str | Sequence[str] | None = None,
    clip: bool = False,
    dataset_weights: DatasetWeights | None = None,
    by: str | None = None,
) -> BayesComparison:
    """Give the probabilities that one tool is better than another, or practically equivalent.

    Parameters
    ----------
    {parameters}

    Returns
    -------
    BayesComparison
        Three posterior probabilities for each pair of tools. Two tools, or tools that are compared
        with a control, also get the decision that these allow.

    Notes
    -----
    The differences of a pair fall into three regions: below -rope, within it, and above rope.

    The sign test gives the chances of the three regions a Dirichlet posterior. The signed-rank
    test does the same for the averages of two differences, through a Dirichlet process. Both
    report the posterior probability that each region is the most likely of the three. That is not
    the chance of a win on a new dataset. The prior is a dataset with a difference of 0.

    The correlated t test reports the posterior probabilities that the mean difference lies in each
    region. With n folds whose test sets are the share f of the data, the posterior is Student's
    distribution with the squared scale (1 / n + f / (1 - f)) s^2.

    References
    ----------
    Benavoli, A., Corani, G., Demšar, J. and Zaffalon, M. (2017). Time for a change: a tutorial for
    comparing multiple classifiers through Bayesian analysis. Journal of Machine Learning Research,
    18(77), 1-36.

    Corani, G. and Benavoli, A. (2015). A Bayesian approach for comparing cross-validated algorithms
    on multiple data sets. Machine Learning, 100, 285-304.

    Examples
    --------
    >>> a = np.linspace(0.6, 0.9, 20)
    >>> result = bayes([a, a + 0.002, a - 0.05], "accuracy", rope=0.01, control="tool_1")
    >>> result.to_frame()["decision"].tolist()
    ['equivalent', 'tool_1 is better']
    """
    return analyse("bayes", **locals())
