"""What the tests have in common: their documented parameters, their caveats and their result."""

import inspect
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TYPE_CHECKING, Any, ClassVar, TypeVar

from beam._core.errors import Note, find_note, option
from beam._core.result import BaseResult
from beam._core.table import Table
from beam._core.text import number, p_text, plural

_F = TypeVar("_F", bound=Callable[..., object])

_ENTRIES = {
    "scores": """
    scores : array_like or DataFrame of shape (n_tools, n_datasets)
        The scores, with NaN for a gap.
    """,
    "complete_scores": """
    scores : array_like or DataFrame of shape (n_tools, n_datasets)
        The scores. Gaps are refused.
    """,
    "layout": """
    {tool_names}
    {tools_in}
    {columns}
    """,
    "pairwise_options": """
    {control}
    {alternative}
    {alpha}
    {higher_is_better}
    {layout}
    {n_threads}
    """,
    "n_threads": """
    n_threads : int, optional
        The number of threads. By default, the usable cores, capped by ``OMP_NUM_THREADS``.
    """,
    "tool_names": """
    tool_names : sequence of str, optional
        The names of the tools, if `scores` has no labels.
    """,
    "tools_in": """
    tools_in : {"rows", "columns"}, default "rows"
        Where the tools are. R's functions have them in columns.
    """,
    "columns": """
    tool, dataset, score : str, optional
        For a data frame with one row per score, the names of its three columns.
    """,
    "higher_is_better": """
    higher_is_better : bool, default True
        Whether the highest score is the best.
    """,
    "alpha": """
    alpha : float, default 0.05
        The significance level. The intervals of the estimates have the level 1 - alpha.
    """,
    "seed": """
    seed : int or numpy.random.Generator, default 0
        The seed of the random draws.
    """,
    "adjust": """
    adjust : str, default "holm"
        A method of `p_adjust`, applied over the pairs that can be tested.
    """,
    "control": """
    control : str or int, optional
        The name or index of a tool. Only its pairs are then tested and adjusted for.
    """,
    "alternative": """
    alternative : {"two-sided", "greater", "less"}, default "two-sided"
        ``"greater"`` asks whether ``tool_a`` has the higher scores, and ``"less"`` the lower.
        `PairwiseResult` says which pairs a one-sided family holds.
    """,
}


def _filled(text: str) -> str:
    lines = inspect.cleandoc(text)
    return re.sub(r"^\{(\w+)\}$", lambda line: _filled(_ENTRIES[line[1]]), lines, flags=re.M)


def shared_parameters(function: _F) -> _F:
    """Put the description of a parameter in place of each docstring line such as ``{alpha}``."""
    function.__doc__ = _filled(function.__doc__ or "")
    return function


# With two tools, an approximate test of ranks is a sign test without a continuity correction. Its
# true level at alpha = 0.05 is 6.5% on 50 datasets, and stays under 6% only from about 170.
FEWEST_FOR_TWO_TOOLS = 170
ROUGH = "With so few observations, the approximate p-value is rough."
ALL_TIED = Note(
    "all_tied",
    "All tools are tied on every dataset, so the statistic is undefined (0/0).",
    methods="All tools were tied on every dataset.",
)
_as_options: ContextVar[bool] = ContextVar("as_options", default=False)


@contextmanager
def advising_options() -> Iterator[None]:
    """Make advice name the options of `compare`, in place of the functions of `beam.stats`."""
    token = _as_options.set(True)
    try:
        yield
    finally:
        _as_options.reset(token)


def name_of_test(test: str) -> str:
    """A pairwise test, as the current caller would ask for it."""
    if _as_options.get():
        return option("posthoc", test)
    return f"beam.stats.{'sign_test' if test == 'sign' else test}"


def exact_advice() -> str:
    """The way to a p-value that works at any size. The exact method may be refused."""
    return f"Use {option('method', 'permutation')}, which needs no approximation."


def rough_approximation(k: int, fewest: int, advice: str | None = None) -> list[Note]:
    """A note if some tool has too few informative datasets, `fewest`, for a large-sample test."""
    if fewest >= (FEWEST_FOR_TWO_TOOLS if k == 2 else 10):
        return []
    text = (
        f"The approximation of the p-value is doubtful with {k} tools, of which one has only "
        f"{plural(fewest, 'informative dataset')}. {advice or exact_advice()}"
    )
    return [Note("rough_approximation", text, methods=ROUGH, n_tools=k, n_datasets=fewest)]


def approximation_notes(k: int, fewest: int, tie_share: float) -> list[Note]:
    """Reasons to doubt a chi-square or F p-value.

    `tie_share` is the part of the rank variance that ties remove without being corrected for.
    """
    notes = rough_approximation(k, fewest)
    if tie_share > 0.1:
        notes.append(
            Note(
                "uncorrected_ties",
                f"Ties remove {tie_share:.0%} of the rank variance, so without the tie correction "
                f"this p-value is too large. Turn {option('tie_correction')} on.",
                methods=f"Ties removed {tie_share:.0%} of the rank variance, so the uncorrected "
                "test is conservative.",
                share=float(tie_share),
            )
        )
    return notes


def artefact(reason: str, advice: str) -> Note:
    """The note for a p-value of 0 that an approximation gives. No text then quotes that value."""
    return Note(
        "p_value_artefact",
        f"{reason}, so the approximate p-value of 0 is an artefact. {advice}",
        methods=f"{reason}, so the approximation gives no usable p-value.",
    )


ALTERNATIVES = ("two-sided", "greater", "less")
P_VALUE_METHODS = {
    "chi2": "chi-square approximation",
    "f": "Iman-Davenport F approximation",
    "quade_f": "F approximation",
    "t": "t approximation",
    "as89": "Edgeworth series, AS 89",
    "exact": "exact",
    "permutation": "permutation",
    "normal": "normal approximation",
    "mixed": "exact below 50 non-zero differences, else normal approximation",
    "range": "studentized range",
}


def toward(statistic: Any, alternative: str) -> Any:
    """A statistic that is symmetric about 0, turned so that the alternative makes it large."""
    if alternative == "two-sided":
        return abs(statistic)
    return statistic if alternative == "greater" else -statistic


def _p_value_text(p: float) -> str:
    return p_text(p, "p-value", 4)


class HTest(BaseResult):
    """A test with one statistic and one p-value. It prints like R's htest."""

    _name: ClassVar[str]
    if TYPE_CHECKING:
        statistic: float
        df: Any
        p_value: float
        method: str

        @property
        def symbol(self) -> str: ...  # the name of the statistic

    def data_text(self) -> str:
        """A description of the data."""
        raise NotImplementedError

    def estimates(self) -> dict[str, float]:
        """The estimates that go with the test, by name."""
        return {}

    def title(self) -> str:
        return f"{self._name} ({P_VALUE_METHODS[self.method]})"

    @property
    def sampling_error(self) -> float | None:
        """The Monte Carlo standard error of the p-value, if it was sampled."""
        return getattr(self, "standard_error", None)

    @property
    def p_is_artefact(self) -> bool:
        """Whether the p-value is a 0 that comes from an approximation and should not be quoted."""
        return find_note(self.warnings, "p_value_artefact") is not None

    def outcome(self, write_p: Callable[[float], str] = _p_value_text) -> str:
        """The statistic, its degrees of freedom and the p-value, in one line."""
        parts = [f"{self.symbol} = {number(self.statistic, 5)}"]
        if isinstance(self.df, tuple):
            parts.append("df = {} and {}".format(*self.df))
        elif self.df is not None:
            parts.append(f"df = {self.df}")
        parts.append("no usable p-value" if self.p_is_artefact else write_p(self.p_value))
        if self.sampling_error is not None:
            parts[-1] += (
                f" ({vars(self)['n_resamples']:,} permutations, "
                f"Monte Carlo standard error {number(self.sampling_error, 2)})"
            )
        return ", ".join(parts)

    def facts(self) -> list[str]:
        return [f"data: {self.data_text()}"]

    def findings(self) -> list[str]:
        estimates = [f"{name} = {number(value)}" for name, value in self.estimates().items()]
        return [self.outcome(), *estimates]

    def main_table(self) -> Table:
        df, df2 = self.df if isinstance(self.df, tuple) else (self.df, None)
        row = {
            "test": self._name,
            "estimate": next(iter(self.estimates().values()), None),
            "statistic": self.statistic,
            "df": df,
            "df2": df2,
            "p_value": self.p_value,
            "standard_error": self.sampling_error,
            "method": self.method,
        }
        return Table("Test", {k: [float("nan") if v is None else v] for k, v in row.items()})
