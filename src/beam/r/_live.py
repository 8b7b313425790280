"""Results in a running R, through rpy2."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from beam._core import foreign
from beam._core.errors import BeamError, Note, warn
from beam._core.result import BaseResult, Results
from beam._core.text import listed
from beam.r._objects import components_of_test, data_frame, r_object
from beam.r._script import computation
from beam.r._source import string

if TYPE_CHECKING:
    import pandas as pd
    from rpy2.robjects import ListVector

_GET_R = (
    "Get R with `conda install -c conda-forge r-base=4.5 rpy2 r-pmcmrplus r-coin`, or install it "
    "from r-project.org and `pip install rpy2`. beam.r.script writes a check that needs no rpy2."
)
# broom's method for plain data frames fails on a column of text. Ours are tidy as they stand.
_TIDY_METHOD = """if (requireNamespace("generics", quietly = TRUE)) registerS3method(
  "tidy", "beam_table", function(x, ...) as.data.frame(x), asNamespace("generics"))"""


@contextmanager
def _running_r() -> Iterator[None]:
    """Within this context R objects stay R objects, whichever converter the user has turned on."""
    try:
        from rpy2 import robjects
    except Exception as error:  # Without R, rpy2 raises anything from OSError to ValueError.
        raise BeamError(
            f"This needs R and rpy2, which did not start ({error}). {_GET_R}"
        ) from error
    with robjects.default_converter.context():
        yield


def _evaluate(code: str) -> Any:
    """The value of R source, run in an environment of its own."""
    from rpy2 import robjects

    # Only strings hold other characters than ASCII, and escapes read the same in every locale.
    code = re.sub(r"[^\x00-\x7f]", lambda match: f"\\U{{{ord(match[0]):x}}}", code)
    return robjects.r(f"local({{\n{code}\n}}, new.env(parent = parent.env(globalenv())))")


def cross_check(result: Results) -> "pd.DataFrame":
    """Recompute a result in R, and compare the two sets of values.

    The checks are those of `script`. They run in an environment of their own, so the variables of
    the R session are left alone. This function needs R and rpy2.

    Parameters
    ----------
    result : result, sequence of results, or mapping from name to result
        The result of an analysis or of a single test.

    Returns
    -------
    pandas.DataFrame
        One row per value, with the columns ``quantity``, ``label``, ``beam``, ``r``, ``relative``,
        ``absolute`` and ``agrees``. ``attrs["unchecked"]`` names the numbers that R cannot check.

    Warns
    -----
    BeamWarning
        If any value disagrees. The code of the note is ``"differs_from_r"``.

    Notes
    -----
    Two values agree if both are missing, or if ``abs(beam - r) <= absolute + relative * abs(r)``.

    Examples
    --------
    >>> import beam
    >>> result = beam.stats.friedman([[3, 3, 2, 3], [2, 1, 3, 2], [1, 2, 1, 1]])
    >>> bool(beam.r.cross_check(result)["agrees"].all())  # doctest: +SKIP
    True
    """
    code, packages = computation(result)
    with _running_r():
        for name in packages:
            if not _evaluate(f"(requireNamespace({string(name)}, quietly = TRUE))")[0]:
                raise BeamError(f'This check needs an R package: install.packages("{name}") in R.')
        results, unchecked = _evaluate(f"{code}\nlist(do.call(rbind, state$rows), state$unchecked)")
        table: Any = foreign.as_frame(results)
        table = table.reset_index(drop=True).astype({"agrees": bool})
        table.attrs["unchecked"] = list(unchecked)
    if differing := table["quantity"][~table["agrees"]].unique().tolist():
        text = f"beam and R disagree about these quantities: {listed(differing)}."
        warn([Note("differs_from_r", text, quantities=differing)])
    return table


def to_r(result: BaseResult) -> "ListVector":
    """Convert a result to an R object, which R's ``print`` and ``broom::tidy`` accept.

    This function needs R and rpy2.

    Parameters
    ----------
    result : result
        The result of an analysis or of a single test, or a part such as ``comparison.pairwise``.

    Returns
    -------
    rpy2.robjects.ListVector
        An ``htest`` for a single test, and a ``pairwise.htest`` for a test of pairs. A comparison
        gives its omnibus test. Any other result gives the ``data.frame`` of its ``to_frame()``.

    Examples
    --------
    >>> import beam
    >>> result = beam.stats.friedman([[3, 3, 2, 3], [2, 1, 3, 2], [1, 2, 1, 1]])
    >>> beam.r.to_r(result).rclass[0]  # doctest: +SKIP
    'htest'
    """
    if not isinstance(result, BaseResult):
        raise BeamError(f"to_r takes a result of beam, not a {type(result).__name__}.")
    if test := components_of_test(getattr(result, "main_test", result)):
        kind, components = test
        code = r_object(components).having({"class": kind}).source()
    else:
        frame = data_frame(result.to_frame()).having({"class": ["beam_table", "data.frame"]})
        code = f"{_TIDY_METHOD}\n{frame.source()}"
    with _running_r():
        return _evaluate(code)
