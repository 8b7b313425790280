import io

import numpy as np
import pytest

import beam
from beam.io._runs.annotations import read_families
from tests.support.tables import benchmark


def test_select_and_drop_keep_labels_attached():
    scores = benchmark(tuple("ABCD"))
    part = scores.select(tools=["c", 0], metrics="runtime").drop(datasets=["d0"])
    assert (part.tool_names, part.metric_ids, part.dataset_names[0]) == (
        ("C", "A"),
        ("runtime",),
        "d1",
    )
    np.testing.assert_array_equal(part.table(), scores.values[[2, 0], 1:, 1])
    with pytest.raises(beam.BeamError, match="no tool 'E'"):
        scores.drop(tools="E")
    with pytest.raises(beam.BeamError, match="No metric is left"):
        part.drop(metrics="runtime")


def test_to_frame_reads_back():
    scores = benchmark()
    assert beam.load_scores(scores.to_frame()).to_dict() == scores.to_dict()


def test_the_values_are_a_frozen_copy():
    values = np.ones((1, 1, 1))
    scores = beam.Scores(values, ["A"], ["x"], ["m"])
    values[:] = 2
    assert scores.values[0, 0, 0] == 1
    assert not scores.values.flags.writeable
    with pytest.raises(beam.BeamError, match="tool_names has 2 entries"):
        beam.Scores(values, ["A", "B"], ["x"], ["m"])


@pytest.mark.parametrize(
    "text",
    [
        "tool,family\nA,1\nNA,y\n",
        "Groups\n\nFamily;Method\r\n1;A\r\n;\r\ny;NA\r\n",
        "name\tfamily\nA\t1\nNA\ty",
    ],
)
def test_families(text):
    assert read_families(io.StringIO(text)) == {"A": "1", "NA": "y"}


@pytest.mark.parametrize(
    ("text", "message"), [("A,x\nB,y\n", "header"), ("tool,family\nA,x\nA,y\n", "A has both")]
)
def test_bad_families(text, message):
    with pytest.raises(beam.BeamError, match=message):
        read_families(io.StringIO(text))
