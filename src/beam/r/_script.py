"""`script`: R source that recomputes a result."""

from beam._core.errors import collecting
from beam._core.result import Results, named
from beam._core.text import listed
from beam._core.version import VERSION
from beam.analysis._present import check_in_r
from beam.r._literals import literal
from beam.r._source import Source, words_in

_BASE_R = {"base", "stats", "utils", "methods", "tools"}


def computation(result: Results) -> tuple[str, list[str]]:
    """R source that leaves the data frame `results`, and the packages that it may call."""
    source = Source()
    with collecting():
        results = named(result)
        for name, each in results.items():
            source.prefix = f"{name}: " if len(results) > 1 else ""
            check_in_r(each, source)
    functions = source.functions()
    code = "\n\n".join(
        [
            f"unchecked <- {literal(source.unchecked)}",
            "# ---- Functions ----",
            *functions,
            "# ---- Data and checks ----",
            "\n".join(source.lines),
        ]
    )
    called = {word[:-2] for word in words_in([*functions, *source.lines]) if word.endswith("::")}
    return code, sorted(called - _BASE_R)


def script(result: Results) -> str:
    """Write an R script that recomputes a result, with the data inside.

    When ``Rscript`` runs it, the script prints beam's and R's values side by side, and names the
    numbers that it cannot check. It exits with an error if any pair differs by more than the
    tolerance that is stated beside it. Writing the script does not need R.

    Parameters
    ----------
    result : result, sequence of results, or mapping from name to result
        The result of an analysis or of a single test.

    Returns
    -------
    str
        R source, to be saved as UTF-8. Its second line names the R packages that it needs.

    Examples
    --------
    >>> import beam
    >>> result = beam.stats.friedman([[3, 3, 2, 3], [2, 1, 3, 2], [1, 2, 1, 1]])
    >>> print(beam.r.script(result).splitlines()[1])
    # Run it with Rscript. It needs base R alone.
    """
    code, packages = computation(result)
    needs = (
        f"It needs the R {'packages' if len(packages) > 1 else 'package'} {listed(packages)}."
        if packages
        else "It needs base R alone."
    )
    return (
        f"# Recomputes a result of beam {VERSION} in R, and fails if the two differ.\n"
        f"# Run it with Rscript. {needs}\n\n{code}\n\nreport()\n"
    )
