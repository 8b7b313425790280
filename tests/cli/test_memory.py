"""Running out of memory is one message, and never the fault of a file."""

import os
import subprocess
import sys
import tracemalloc

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

import beam
from beam._core import files, limits, parallel
from beam.cli import main

MESSAGE = (
    "Error: beam ran out of memory. Analyse fewer tools or datasets, or give it more memory.\n"
)
CAPPED = """
import resource, sys
import pandas, scipy.special, beam.cli, beam.io, beam.publish
used = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
resource.setrlimit(resource.RLIMIT_AS, (used + int(sys.argv[1]) * 2**20,) * 2)
beam.cli.main(sys.argv[2:])
"""


def table(tools):
    scores = np.random.default_rng(0).random((tools, 6))
    long = pd.DataFrame(scores).add_prefix("d").add_prefix("t", axis=0).stack()
    return long.rename_axis(["tool", "dataset"]).reset_index(name="accuracy")


@pytest.mark.skipif(sys.platform != "linux", reason="the cap is set from /proc")
def test_a_real_cap_gives_one_line_and_no_file(tmp_path):
    if "libasan" in os.environ.get("LD_PRELOAD", ""):
        pytest.skip("AddressSanitizer cannot run under a cap")
    table(5000).to_csv(path := tmp_path / "x.csv", index=False)
    arguments = ["250", "compare", path, "--out", tmp_path / "result.json"]
    done = subprocess.run(
        [sys.executable, "-c", CAPPED, *arguments], capture_output=True, text=True
    )
    assert (done.returncode, done.stdout, done.stderr) == (2, "", MESSAGE)
    assert list(tmp_path.iterdir()) == [path]


@pytest.mark.parametrize(
    ("name", "reader", "error"),
    [
        ("x.csv", "pandas.read_csv", MemoryError()),
        ("x.xlsx", "zipfile.ZipFile.open", MemoryError("Unable to allocate output buffer.")),
    ],
)
def test_the_file_is_not_blamed(name, reader, error, tmp_path, monkeypatch):
    def fail(*arguments, **options):
        raise error

    path = tmp_path / name
    (table(3).to_csv if name == "x.csv" else table(3).to_excel)(path, index=False)
    assert CliRunner().invoke(main, ["compare", str(path)]).exit_code == 0
    with monkeypatch.context() as patch:
        patch.setattr(reader, fail)
        with pytest.raises(MemoryError):
            beam.load_scores(path)
        done = CliRunner().invoke(main, ["compare", str(path)])
    assert (done.exit_code, done.output) == (2, MESSAGE)


def test_a_result_opens_even_if_it_is_larger_than_any_table(tmp_path, monkeypatch):
    table(3).to_csv(path := tmp_path / "x.csv", index=False)
    CliRunner().invoke(main, ["compare", str(path), "--out", str(out := tmp_path / "r.json")])
    assert files.read_bytes.__defaults__ == (limits.FILE_BYTES,)
    monkeypatch.setattr(files.read_bytes, "__defaults__", (100,))
    with pytest.raises(beam.BeamError, match="limit of 100"):
        beam.load_scores(path)
    assert beam.read_result(out).tool_names == ("t0", "t1", "t2")


def test_ranks_with_gaps_are_refused_before_a_tool_by_tool_matrix_is_made():
    scores = table(limits.PAIRED_TOOLS + 1)
    with pytest.raises(beam.BeamError, match="5,001 tools for an analysis with gaps is above"):
        beam.results(scores[1:], "accuracy")


def test_too_many_tools_for_intervals_are_refused_before_any_test(monkeypatch):
    monkeypatch.delattr(beam.stats._friedman, "read_blocks")
    with pytest.raises(beam.BeamError, match="501 tools for rank intervals is above"):
        beam.compare(table(501), "accuracy", intervals=True)


@pytest.mark.parametrize(
    "analysis",
    [
        lambda scores, draws: beam.rank(scores, intervals=True, n_resamples=draws),
        lambda scores, draws: beam.leaderboard(scores, summary="median", n_resamples=draws),
    ],
    ids=["rank", "leaderboard"],
)
@pytest.mark.filterwarnings("ignore::beam.BeamWarning")
def test_a_bootstrap_holds_one_number_per_resample_and_tool(analysis, monkeypatch):
    monkeypatch.setattr(parallel, "BATCH_CELLS", 2**13)
    monkeypatch.setattr(parallel, "_CELLS_AT_ONCE", 2**14)
    scores, peaks = beam.load_scores(table(2000)), []
    for draws in (20, 20, 220):  # The first run fills the caches.
        tracemalloc.start()
        try:
            analysis(scores, draws)
            peaks.append(tracemalloc.get_traced_memory()[1])
        finally:
            tracemalloc.stop()
    assert peaks[2] - peaks[1] < 1.5 * 8 * 2000 * 200


def test_the_command_keeps_pyarrow_from_reserving_memory(tmp_path, monkeypatch):
    pytest.importorskip("pyarrow")
    monkeypatch.delenv("ARROW_DEFAULT_MEMORY_POOL", raising=False)
    table(3).to_csv(path := tmp_path / "x.csv", index=False)
    code = (
        "import atexit, beam.__main__\n"
        "atexit.register(lambda: print(__import__('pyarrow').default_memory_pool().backend_name))\n"
        "beam.__main__.run()"
    )
    printed = subprocess.check_output([sys.executable, "-c", code, "inspect", path], text=True)
    assert printed.endswith("\nsystem\n")
