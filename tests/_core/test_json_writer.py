import json
import tracemalloc

import numpy as np
import pytest

import beam
from beam._core import codec
from beam._core.codec import Records, jsonable
from beam._core.files import write_files
from beam._core.json_writer import json_pieces
from beam.stats import PairwiseResult

NUMBERS = np.array([0.5, np.nan, np.inf, -np.inf, -2.0, 0.25, 3.0])
STORED = [0.5, None, "Inf", "-Inf", -2.0, 0.25, 3.0]
NAMES = ("a", 'b"\n', "ł", " c", "[", "]", ",")


def document():
    flags = np.array([True, None, np.False_, 1.5, np.nan, "x", 2], object)
    pairs = Records({"name": NAMES, "p": NUMBERS, "n": np.arange(7), "flag": flags})
    return {"pairs": pairs, "deep": [{"matrix": np.tile(NUMBERS, (3, 1))}, NUMBERS], "none": []}


def expected():
    rows = zip(NAMES, STORED, range(7), [True, None, False, 1.5, None, "x", 2], strict=True)
    pairs = [dict(zip(("name", "p", "n", "flag"), row, strict=True)) for row in rows]
    return {"pairs": pairs, "deep": [{"matrix": [STORED] * 3}, STORED], "none": []}


@pytest.mark.parametrize("batch", [1, 5, 12, 2**16])
def test_the_text_is_that_of_the_standard_library_whatever_the_batch(batch, monkeypatch):
    monkeypatch.setattr(codec, "_BATCH_VALUES", batch)
    pieces = list(json_pieces(lambda: jsonable(document())))
    assert b"".join(pieces).decode() == json.dumps(expected(), indent=1, ensure_ascii=False) + "\n"
    assert (len(pieces) > 1) == (batch < 28)
    assert jsonable(document()) == expected()


def test_a_long_list_is_never_held_whole(monkeypatch):
    monkeypatch.setattr(codec, "_BATCH_VALUES", 200)
    rows = Records({"first": np.arange(20_000), "p": np.linspace(0, 1, 20_000)})
    tracemalloc.start()
    try:
        size = sum(map(len, json_pieces(lambda: jsonable({"pairs": rows}))))
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < size / 5


@pytest.mark.parametrize("error", [KeyboardInterrupt, MemoryError])
def test_an_interrupted_stream_leaves_every_file_as_it_was(error, tmp_path):
    def pieces():
        yield b"{"
        raise error

    (old := tmp_path / "result.json").write_text("old")
    with pytest.raises(error):
        write_files({tmp_path / "other.txt": "whole", old: pieces()})
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_the_pairs_of_a_comparison_are_worked_out_a_part_at_a_time(monkeypatch):
    scores = np.random.default_rng(0).normal(size=(12, 8)) + np.arange(12)[:, None]
    whole = jsonable(beam.compare(scores, higher_is_better=True).pairwise.main_table().records())
    result, lengths = beam.compare(scores, higher_is_better=True), []
    main_table = PairwiseResult.main_table

    def counted(self, rows=None):
        lengths.append(len(table := main_table(self, rows)))
        return table

    monkeypatch.setattr(codec, "_BATCH_VALUES", 10 * len(whole[0]))
    monkeypatch.setattr(PairwiseResult, "main_table", counted)
    assert json.loads(b"".join(json_pieces(result.to_dict)))["pairwise"] == whole
    assert (max(lengths), sum(lengths)) == (10, 66)
