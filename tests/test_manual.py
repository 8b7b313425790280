import doctest
import importlib
import pkgutil
import re

import pytest
import yaml

import beam
from beam._core import limits
from beam._core.references import works
from beam.cli import main
from beam.publish._outputs import Outputs
from tests.support.manual import ROOT, blocks, run_page

MANUAL = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
# The examples of r.md need R, so r_validation runs them.
PAGES = [
    page.relative_to(ROOT).as_posix()
    for page in MANUAL
    if page.name != "r.md" and {"console", "pycon"} & {language for language, _, _ in blocks(page)}
]


@pytest.mark.parametrize("page", PAGES)
def test_the_examples_run_and_print_what_is_shown(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert run_page(ROOT / page) > 0


def test_the_examples_in_docstrings():
    modules = pkgutil.walk_packages(beam.__path__, "beam.")
    results = [doctest.testmod(importlib.import_module(module.name)) for module in modules]
    assert sum(result.failed for result in results) == 0
    assert sum(result.attempted for result in results) > 40


def test_every_flag_and_key_is_in_the_manual():
    """An option counts as described under its flag, or under its name in Python and beam.yaml."""
    text = " ".join(page.read_text(encoding="utf-8") for page in MANUAL)
    flags = {
        option.opts[0].removeprefix("--")
        for command in main.commands.values()
        for option in command.params
        if option.opts[0].startswith("--")
    }
    assert len(flags) > 80
    lacking = [
        name
        for name in sorted(flags | set(Outputs.__struct_fields__))
        if not re.search(rf"(--|`|^ *){re.sub('[-_]', '[-_]', name)}\b", text, re.M)
    ]
    assert lacking == []


def test_every_page_is_in_the_navigation():
    navigation = (ROOT / "mkdocs.yml").read_text(encoding="utf-8")
    entries = "".join(x.read_text(encoding="utf-8") for x in (MANUAL[0], ROOT / "docs/index.md"))
    pages = [page.name for page in MANUAL[1:]]
    assert [name for name in pages if f" {name}" not in navigation] == []
    assert [name for name in pages if not re.search(rf"[(/]{name}", entries)] == []


def test_the_stated_limits_are_the_real_ones():
    page = (ROOT / "docs/input.md").read_text(encoding="utf-8")
    counts = [
        value for name, value in vars(limits).items() if name.isupper() and "BYTES" not in name
    ]
    assert [count for count in counts if f" {count:,} " not in page] == []


def test_the_citation_file_matches():
    citation = yaml.safe_load((ROOT / "CITATION.cff").read_text(encoding="utf-8"))
    assert (citation["title"], citation["version"]) == (works()["beam"]["title"], beam.__version__)
