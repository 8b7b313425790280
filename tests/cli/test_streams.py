"""Names with commas, and standard streams and paths that cannot be used."""

import os
import subprocess
import sys

import pytest
from click.testing import CliRunner

from beam._core.options import split_items
from beam.cli import main

TABLE = 'tool,ari,nmi\n"SVM(C=1,rbf)",0.9,0.8\nB,0.5,0.6\nC,0.4,0.1\n'
posix = pytest.mark.skipif(not os.path.exists("/dev/full"), reason="this needs a Linux shell")


@pytest.fixture
def table(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "t.csv").write_text(TABLE)
    return tmp_path / "t.csv"


@pytest.mark.parametrize(
    ("typed", "items"),
    [
        (["a, b", "c"], ["a", "b", "c"]),
        (["SVM(C=1,rbf),k[1,2]"], ["SVM(C=1,rbf)", "k[1,2]"]),
        (['"a,b", "say ""x""",c'], ["a,b", 'say "x"', "c"]),
        (["a(,b"], ["a(", "b"]),
    ],
)
def test_quotes_and_brackets_protect_a_comma(typed, items):
    assert split_items(typed) == items


def test_a_tool_with_a_comma_is_dropped(table):
    arguments = ["rank", "t.csv", "--drop-tools", "SVM(C=1,rbf)", "--format", "csv"]
    assert CliRunner().invoke(main, arguments).stdout.splitlines()[1:] == ["1,B,1.0", "2,C,0.0"]


@posix
@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("rank - --out t.csv < t.csv", "is an input"),
        ("rank t.csv > /dev/full", "No space left"),
        ("rank - <&-", "standard input"),
    ],
)
def test_a_stream_that_cannot_be_used_gives_one_message(table, command, message):
    shell = f"{sys.executable} -m beam {command}"
    done = subprocess.run(shell, shell=True, capture_output=True, text=True)
    assert (done.returncode, done.stderr.count("\n")) == (2, 1), done.stderr
    assert message in done.stderr
    assert table.read_text() == TABLE


@posix
@pytest.mark.parametrize("arguments", [["loop"], ["t.csv", "--out", "loop"]])
def test_a_loop_of_links_gives_one_message(table, arguments):
    os.symlink("loop", "loop")
    done = CliRunner().invoke(main, ["rank", *arguments], catch_exceptions=False)
    assert (done.exit_code, "symbolic links" in done.stderr) == (2, True)
