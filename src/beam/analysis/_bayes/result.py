"""The result of `bayes`."""

from functools import cached_property
from typing import Any

import numpy as np

from beam._core import checks
from beam._core.errors import BeamError, collecting, option
from beam._core.result import describe, record
from beam._core.table import Table
from beam._core.text import aside, cite, listed, number, plural
from beam._core.types import Floats, Ints, Label, Mask, Names
from beam.analysis._bayes.options import (
    TEST_NAMES,
    lead_draws,
    leads,
    observations,
    on_logs,
    whole_table,
)
from beam.analysis._cautions import withheld
from beam.analysis._verdicts import design_for
from beam.data._wording import data_facts, data_sentences, metric_heading
from beam.data._workflow import Workflow
from beam.r._checks import kept, r_check, taken
from beam.r._source import Check
from beam.stats._bayesian import sign_parameters, signed_rank_masses, student_posterior
from beam.stats._blocks import Blocks
from beam.stats._pairs import pairs_of
from beam.stats._sentences import GAPS_AT_RANDOM, gap_policy
from beam.stats._skillings_mack import GAP_ASSUMPTION

# If n differences have one sign, the probability is near 1 for any n. For equal tools that happens
# in a share 2^(1 - n) of tables, which is below 5% from here on.
FEWEST_TO_DECIDE = 6
_HEADINGS = {
    "p_a_better": "P(A is better)",
    "p_equivalent": "P(equivalent)",
    "p_b_better": "P(B is better)",
    "decision": "Decision",
}


@record
class BayesComparison(Workflow):
    """The result of `bayes`. Matrices are tool by tool, and NaN where a pair was not compared.

    Attributes
    ----------
    tool_names : tuple of str
        The tools that were compared.
    n : ndarray
        The number of datasets, or folds, on which each pair was compared.
    p_better : ndarray
        The posterior probability that the row's tool is better than the column's.
    p_equivalent : ndarray
        The posterior probability that the two are practically equivalent.
    metric : str
        The metric that was compared.
    higher_is_better : bool
        Its direction; False for the distances of a metric from its target.
    test : str
        ``"signed_rank"``, ``"sign"`` or ``"correlated_t"``.
    rope : float
        The half-width of the region of practical equivalence.
    level : float
        The probability that a decision needs.
    control : str or None
        The tool that each of the others was compared with.
    n_informative : ndarray or None
        The datasets that count towards a decision: without a rope, those that are no tie.
    """

    tool_names: Names
    n: Ints
    p_better: Floats
    p_equivalent: Floats
    metric: str
    higher_is_better: bool
    test: str
    rope: float
    level: float
    control: str | None
    n_informative: Ints | None = None

    kind = "bayes"

    @cached_property
    def blocks(self) -> Blocks:
        """The table that was tested. For the correlated t test, its columns are the folds."""
        with collecting():
            return observations(self.prepared, self.options)

    @property
    def unit(self) -> str:
        """What one observation is: "dataset" or "fold"."""
        return "fold" if self.test == "correlated_t" else "dataset"

    @cached_property
    def pairs(self) -> tuple[Ints, Ints]:
        """The indices of the first and of the second tool in each pair."""
        control = None if self.control is None else self.tool_names.index(self.control)
        return pairs_of(len(self.tool_names), control, False)

    @property
    def decides(self) -> bool:
        """Whether decisions are made. Among many pairs, some would be made by chance."""
        return len(self.tool_names) == 2 or self.control is not None or self.n_informative is None

    def _decided(self, probabilities: Floats) -> Mask:
        n = self.n if self.n_informative is None else self.n_informative
        enough = n >= (FEWEST_TO_DECIDE if self.unit == "dataset" else 2)
        return (probabilities >= self.level) & enough & self.decides

    @cached_property
    def better(self) -> Mask:
        """Whether the decision is that the row's tool is better than the column's."""
        better = self._decided(self.p_better)
        for i, j in self._doubts:
            better[i, j] = False
        return better

    @cached_property
    def _doubts(self) -> dict[tuple[int, int], str]:
        """The reason for each decision that times of 0, or unequal limits, alone would make."""
        names, leads = self.tool_names, np.argwhere(self._decided(self.p_better)).tolist()
        found = {(i, j): withheld(self.prepared, (names[i], names[j]), 0) for i, j in leads}
        return {pair: lines[0] for pair, lines in found.items() if lines}

    @cached_property
    def equivalent(self) -> Mask:
        """Whether the decision is that the two tools are practically equivalent."""
        return self._decided(self.p_equivalent)

    @cached_property
    def order(self) -> Ints:
        """The indices of the tools, by their mean probability of being better less of worse."""
        margin = self.p_better - self.p_better.T
        compared = (~np.isnan(margin)).sum(axis=1)
        mean = np.where(compared > 0, np.nansum(margin, axis=1) / np.maximum(compared, 1), -2)
        if self.control is not None:
            mean[self.tool_names.index(self.control)] = 0
        return self.blocks.best_first(-mean.round(9))

    def posterior(self, tool_a: Label, tool_b: Label, size: int | None = None) -> Floats:
        """Draw from the posterior of one pair.

        Parameters
        ----------
        tool_a, tool_b : str or int
            The names or indices of the two tools.
        size : int, optional
            The number of draws. By default it is `n_samples`.

        Returns
        -------
        ndarray
            One row per draw, with the chances that A is better, that the two are equivalent and
            that B is better. For the correlated t test, a vector with the mean lead of A.
        """
        i, j = (checks.position(tool, self.tool_names, "tool") for tool in (tool_a, tool_b))
        if np.isnan(self.p_better[i, j]):
            raise BeamError(f"{self.tool_names[i]} and {self.tool_names[j]} were not compared.")
        options, swap = self.options, self.tool_names[i] > self.tool_names[j]
        draws = options.n_samples if size is None else checks.resamples(size, "size")
        lead = leads(self.blocks, *np.array([[j], [i]] if swap else [[i], [j]], np.int64))
        generator = np.random.default_rng(options.seed)
        sign = -1 if swap else 1
        if self.test == "correlated_t":
            mean, scale, df = student_posterior(lead, options.test_fraction)
            return (mean + scale * generator.standard_t(df, draws)) * sign
        if self.test == "shares":
            return lead_draws(self.prepared, self.blocks, options, lead[0], draws) * sign
        if self.test == "sign":
            shapes = sign_parameters(lead[0], self.rope, options.prior)
            masses = generator.standard_gamma(shapes, (draws, 3))
            masses /= masses.sum(axis=1, keepdims=True)
        else:
            masses = signed_rank_masses(lead[0], self.rope, options.prior, draws, options.seed)
        return masses if swap else masses[:, ::-1]

    def rope_text(self) -> str:
        """The differences that count as practically equivalent, in words."""
        if self.options.scale == "log" and self.rope < 700:
            return f"ratios within a factor of {number(float(np.exp(self.rope)))}"
        scaled = " in the scaled scores" if self.options.scale else ""
        return f"differences within ±{number(self.rope)}{scaled}"

    def title(self) -> str:
        return f"{TEST_NAMES[self.test]} on {metric_heading(self.prepared)}"

    def _answer(self) -> str:
        decided, equivalent = int(self.better.sum()), int(self.equivalent.sum()) // 2
        rest = len(self.pairs[0]) - decided - equivalent
        at = f"With a probability of at least {self.level:g}"
        if not self.decides:
            return (
                f"The probabilities of the {len(self.pairs[0]):,} pairs come without decisions, "
                "since among so many some would be made by chance."
            ) + aside(f"Name a {option('control')} to get decisions, or use compare.")
        if len(self.pairs[0]) > 1:
            same = f"{equivalent:,} practically equivalent and " if self.rope or equivalent else ""
            return (
                f"{at}, one tool is better in {decided:,} of {len(self.pairs[0]):,} pairs, with "
                f"{same}{rest:,} undecided."
            )
        if decided:
            i, j = np.argwhere(self.better)[0]
            return f"{at}, {self.tool_names[i]} is better than {self.tool_names[j]}."
        if self._doubts:
            return min(self._doubts.values())
        both = " and ".join(self.tool_names)
        if equivalent:
            return f"{at}, {both} are practically equivalent."
        if (
            self.n_informative is not None
            and self.n_informative[0, 1] < FEWEST_TO_DECIDE
            and self.unit == "dataset"
        ):
            untied = "" if self.rope else " on which they do not tie"
            return f"A decision between {both} needs {FEWEST_TO_DECIDE} datasets{untied}."
        return f"The data allow no decision between {both} at a probability of {self.level:g}."

    def _method_facts(self) -> list[str]:
        options = self.options
        if self.test == "correlated_t":
            what = "where the mean difference lies"
            how = f"{self.blocks.n:,} folds, each {100 * options.test_fraction:.3g}% of the data"
            if not options.test_fraction:
                how = (
                    f"{self.blocks.n:,} runs, taken as independent; for folds, give "
                    f"{option('test_fraction')}"
                )
        else:
            what, how = "which outcome is the most likely one", f"prior weight {options.prior:g}"
        if self.test == "shares":
            what = "where the difference of the shares lies"
        if on_logs(self.prepared, options):
            how += "; on the logarithms, as the datasets have units of their own"
        if self.test in ("signed_rank", "shares"):
            how += f"; {plural(options.n_samples, 'draw')}, seed {options.seed}"
        rope = self.rope_text() if self.rope else f"no region was given; set {option('rope')}"
        return [(f"equivalence: {rope}"), (f"probabilities: of {what}; {how}")]

    def facts(self) -> list[str]:
        by_fold = self.unit == "fold"
        size = self.blocks.size_text()
        if by_fold:
            size = f"{plural(self.blocks.k, 'tool')} on {self.blocks.n:,} folds"
        return [
            *data_facts(self.prepared, size, by_fold, averaged=not by_fold),
            *self._method_facts(),
        ]

    def findings(self) -> list[str]:
        gaps = f"Each pair is compared on the {self.unit}s that both have. {GAP_ASSUMPTION}"
        return [self._answer(), gaps] if self.blocks.has_gaps else [self._answer()]

    def figures(self) -> list[str]:
        own = ["bayes_matrix", "simplex"] if len(self.tool_names) > 2 else ["simplex"]
        return [*([] if np.isnan(self.p_better).all() else own), *self.prepared.gap_figures]

    def contents(self) -> list[object]:
        return [self.blocks]

    def main_table(self) -> Table:
        pairs = i, j = self.pairs
        names = np.array(self.tool_names, dtype=object)
        winner = (names + " is better")[np.where(self.better[pairs], i, j)]
        other = np.where(self.equivalent[pairs], "equivalent", "undecided")
        columns = {
            "tool_a": names[i],
            "tool_b": names[j],
            "n": self.n[pairs],
            "p_a_better": self.p_better[pairs],
            "p_equivalent": self.p_equivalent[pairs],
            "p_b_better": self.p_better[j, i],
            "decision": np.where(self.better[pairs] | self.better[j, i], winner, other),
        }
        note = "No pair is decided, since among so many some decisions would be made by chance."
        notes = () if self.decides else (note,)
        return Table("Posterior probabilities", columns, _HEADINGS, notes=notes)

    def tables(self) -> list[Table]:
        """The main table without digits that the draws do not determine."""
        table = self.main_table()
        rounded = {name: x.round(3) for name, x in table.columns.items() if name.startswith("p_")}
        columns = {k: v for k, v in table.columns.items() if self.decides or k != "decision"}
        return [Table(table.title, columns | rounded, table.headings)]

    def _exported(self) -> dict[str, Any]:
        return {"pairs": self.main_table().columns, **super()._exported()}


_R_DRAWS = 4000
_MOST_SAMPLING = 2_000_000_000  # R's draws take n^2 steps each
_MOST_CHECKED_PAIRS = 2000


@r_check.register
def _(result: BayesComparison) -> Check:
    most = _MOST_CHECKED_PAIRS
    if result.test == "signed_rank":
        most = min(_MOST_SAMPLING // (_R_DRAWS * result.blocks.n**2), 100)
    units = {}
    if result.test == "shares":
        most, design = min(most, 100), design_for(result.prepared, result.blocks.datasets, None)
        units = {"weights": design.weights, "units": design.units + 1}
    met = np.flatnonzero(result.n[result.pairs] > 0)
    i, j = (side[met[:most]] for side in result.pairs)
    values = {
        **taken(result.options, "test rope prior test_fraction n_samples"),
        "r_draws": _R_DRAWS,
        **units,
        "kept": kept(whole_table(result.prepared, result.options), result.blocks)
        | {"logs": on_logs(result.prepared, result.options)},
        "n_left_out": len(met) - len(i),
        "first": i + 1,
        "second": j + 1,
        "n": result.n[i, j],
        "p_a_better": result.p_better[i, j],
        "p_equivalent": result.p_equivalent[i, j],
        "p_b_better": result.p_better[j, i],
    }
    return Check("check_bayes", values)


def _model(result: BayesComparison) -> list[str]:
    options = result.options
    if result.test == "correlated_t":
        return [
            "The correlation between folds was taken as the share of the data in a test set, "
            f"{number(options.test_fraction, 3)}, and the prior was non-informative.",
            "The probabilities are those of the mean difference lying in each region.",
        ]
    how = f"estimated from {plural(options.n_samples, 'posterior draw')} (seed {options.seed})"
    if result.test == "shares":
        sized = ", as large as the largest lead in any cluster" * (
            result.prepared.groups is not None
        )
        return [
            "The posterior was a Dirichlet distribution, whose prior was a win, a tie and a loss "
            f"with the weight of {options.prior:g} each{sized}.",
            "The probabilities are those of the difference of the shares lying in each region, "
            f"and were {how}.",
        ]
    if result.test == "sign":
        how = "computed by numerical integration"
    return [
        f"The prior was a difference of zero with the weight of {options.prior:g} "
        f"{'dataset' if options.prior == 1 else 'datasets'}.",
        f"The probabilities are those of each outcome being the most likely one, and were {how}.",
    ]


@describe.register
def _(result: BayesComparison) -> list[str]:
    by_fold, blocks = result.unit == "fold", result.blocks
    who = "Each pair of tools was compared" if blocks.k > 2 else "The two tools were compared"
    if result.control is not None and blocks.k > 2:
        who = f"Each tool was compared with {result.control}"
    sources = ("corani2015", "benavoli2017") if by_fold else ("benavoli2017",)
    cited, n = "" if result.test == "shares" else cite(*sources), result.n[result.pairs]
    counts = listed(dict.fromkeys([n.min(), n.max()]), word="to")
    shared = " that they shared" if blocks.has_gaps else ""
    rope = f"We took {result.rope_text()} as practically equivalent."
    with collecting():
        whole = whole_table(result.prepared, result.options)
    return [
        *data_sentences(result, by_fold, averaged=not by_fold),
        *gap_policy(result.options.missing, whole, blocks, result.unit),
        f"{who} by the {TEST_NAMES[result.test]}{cited} on the {counts} {result.unit}s{shared}.",
        *(
            ["The logarithms of the scores were compared."]
            * on_logs(result.prepared, result.options)
        ),
        *([GAPS_AT_RANDOM] if blocks.has_gaps else []),
        rope if result.rope else "No region of practical equivalence was set.",
        *_model(result),
        f"A decision needed a posterior probability of {result.level:g}."
        if result.decides
        else "The probabilities were not adjusted for the number of pairs, and decide nothing.",
    ]
