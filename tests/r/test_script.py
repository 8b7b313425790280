"""What can be known without R. r_validation runs the scripts."""

import re
import sys

import numpy as np
import pytest

import beam
from beam.r import _checks
from beam.r._script import words_in
from beam.r._source import literal, string
from tests.support.tables import AWKWARD, KINDS, result

STRING = r'"(?:[^"\\]|\\.)*"'


@pytest.mark.parametrize("kind", KINDS)
def test_names_appear_only_inside_strings(kind):
    code = re.sub(f"{STRING}|#.*", "", beam.r.script(result(kind)))
    assert code.isascii()
    assert not any(name in code for name in AWKWARD)
    assert '"' not in code
    assert code.count("(") == code.count(")")


def test_strings_and_numbers():
    assert string('a"\\\n方') == '"a\\"\\\\\\U{a}方"'
    assert literal(np.array([1.0, np.nan, -np.inf, 0.1])) == "c(1, NA, -Inf, 0.1)"
    assert literal(np.array([0.3, 0.1 + 0.2])) == "c(0x1.3333333333333p-2, 0x1.3333333333334p-2)"


def test_the_script_names_its_packages_and_what_it_cannot_check():
    assert "It needs base R alone." in beam.r.script(result("rank"))
    script = beam.r.script(result("compare available"))
    assert "PMCMRplus" in script.splitlines()[1]
    assert "the frequencies of the positions" in script


@pytest.mark.parametrize("function", [beam.r.cross_check, beam.r.to_r])
def test_without_r_the_error_says_how_to_get_it(function, monkeypatch):
    monkeypatch.setitem(sys.modules, "rpy2", None)
    with pytest.raises(beam.BeamError, match="conda install"):
        function(result("friedman"))


def test_the_words_of_r_code_leave_out_its_text_and_the_names_of_items():
    found = words_in(['x <- coin::f(beam$strengths, "base::g") # stats::h', "NA_e(A, b)"])
    assert found == {"x", "coin::", "f", "beam", "NA_e", "A", "b"}


def test_too_many_pairs_are_named_as_unchecked(monkeypatch):
    found = result("compare available")
    assert "max-T statistic" in beam.r.script(found)
    monkeypatch.setattr(_checks, "_MOST_PAIRS", 2)
    script = beam.r.script(found)
    assert "the tests of the pairs, since there are more than 2." in script
    assert "max-T statistic" not in script
