"""Without R this import fails, and so does the suite: it never skips."""

import pytest

from r_validation.session import Session


@pytest.fixture(scope="session")
def r():
    """The R session, inside rpy2's default converter. ``r("1:3")`` evaluates R source."""
    with Session.converting():
        yield Session()
