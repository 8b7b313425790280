"""What can be known about the R package without R. r-package/tools/check.sh runs it."""

import importlib
import re
from pathlib import Path

import pytest

import beam
from beam import _beamstats
from beam._beamstats.arguments import reader_options
from beam._beamstats.values import INDEX_FIELDS
from beam._core.registry import ANALYSES
from beam._core.result import BaseResult

PACKAGE = Path(__file__).resolve().parents[2] / "r-package"
pytestmark = pytest.mark.skipif(not PACKAGE.is_dir(), reason="r-package is only in a clone")


@pytest.fixture
def generate(monkeypatch):
    monkeypatch.syspath_prepend(PACKAGE / "tools")
    return importlib.import_module("generate")


def test_the_generated_files_are_up_to_date(generate):
    fresh, stored = generate.files(), generate.on_disk()
    stale = sorted(path.name for path in fresh | stored if fresh.get(path) != stored.get(path))
    assert stale == [], "Run python r-package/tools/generate.py"


def test_every_analysis_has_a_function_whose_arguments_are_all_described(generate):
    wrappers = {wrapper.name: wrapper for wrapper in generate.wrappers()}
    for name, analysis in ANALYSES.items():
        assert set(wrappers[f"beam_{name}"].formals) == {
            "scores",
            "data",
            *analysis.options.__struct_fields__,
            *reader_options(name).values(),
        }
    pages = generate.files().values()
    assert [found for page in pages for found in re.findall(r"\\item\{\w+\}\{\}", page)] == []


def test_fields_that_hold_indices_count_from_one_in_r(generate):
    def family(cls):
        return [cls, *(each for child in cls.__subclasses__() for each in family(child))]

    generate.wrappers()  # This imports every analysis.
    members = family(BaseResult)
    indices = {
        name
        for member in members
        for name, (kind, text) in generate.rd.entries(
            generate.rd.sections(member).get("Attributes", "")
        ).items()
        if re.search(r"\bindices\b|\b[Tt]he index of\b", text, re.I)
    }
    assert indices
    assert indices <= set(INDEX_FIELDS)


def test_the_two_halves_have_one_version():
    assert f"\nVersion: {beam.__version__}\n" in (PACKAGE / "DESCRIPTION").read_text()
    assert f"\nprotocol <- {_beamstats.PROTOCOL}L\n" in (PACKAGE / "R/python.R").read_text()


@pytest.mark.parametrize(
    ("docstring", "page"),
    [
        ("Up to 5% of {a}, or None.", r"Up to 5\% of \{a\}, or NULL."),
        ("See `beam.stats.friedman`.", r"See \code{\link{beam_friedman}}."),
        ('With ``clip=True`` or ``"two-sided"``', r'With \samp{clip = TRUE} or \samp{"two.sided"}'),
        ("such as 3,1 or a=3,b=1, or", r"such as \samp{c(3, 1)} or \samp{c(a = 3, b = 1)}, or"),
        ("such as ari=0:1.", r"such as \samp{list(ari = c(0, 1))}."),
        ("row by row: 1,3;1/3,1.", r"row by row: \samp{rbind(c(1, 3), c(1/3, 1))}."),
        (".. math::\n\n    a^2", r"\deqn{a^2}"),
    ],
)
def test_help_pages_speak_r(generate, docstring, page):
    assert generate.rd.text(docstring, ["beam_friedman"]) == page
