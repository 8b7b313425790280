"""Running the examples of a page of the manual, top to bottom, in the current folder."""

import doctest
import re
import shlex
from pathlib import Path

from click.testing import CliRunner

from beam.cli import main

ROOT = Path(__file__).resolve().parents[2]
_FENCE = re.compile(r'^```(\w*)(?: title="(.*?)")?\n(.*?)^```', re.M | re.S)
_FLAGS = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE


def blocks(page):
    """(language, file name, text) of each fenced block."""
    return _FENCE.findall(page.read_text(encoding="utf-8"))


def _run_commands(text):
    """A line that starts with `$ beam` is run, and must print what stands below it."""
    for step in re.split(r"^\$ ", text.replace("\\\n", ""), flags=re.M)[1:]:
        command, _, shown = step.partition("\n")
        program, *arguments = shlex.split(command, comments=True)
        assert program == "beam"
        result = CliRunner().invoke(main, arguments, catch_exceptions=False)
        assert result.exit_code == (2 if shown.startswith("Error") else 0), result.output
        if shown.strip():
            assert doctest.OutputChecker().check_output(shown, result.output, _FLAGS), result.output


def run_page(page):
    """Run the examples, and return how many there were. A block with a title is a file."""
    CliRunner().invoke(main, ["example", "demo"])
    names, count = {}, 0
    for language, title, text in blocks(page):
        if title:
            Path(title).write_text(text, encoding="utf-8")
        elif language == "console":
            _run_commands(text)
        elif language == "python":
            exec(text, names)
        elif language == "pycon":
            test = doctest.DocTestParser().get_doctest(text, names, page.name, str(page), 0)
            assert (
                doctest.DocTestRunner(optionflags=_FLAGS).run(test, clear_globs=False).failed == 0
            )
            names = test.globs
        count += language in ("console", "python", "pycon")
    return count
