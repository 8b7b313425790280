"""Every run is kept, with how it ended. In these tables, | ends a row."""

import dataclasses
import io
import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import beam
from beam._core.arrays import shortest_decimals
from beam._core.errors import find_note
from tests.support.stored import restore_scores, store_scores

NAN = np.nan
RAGGED = (
    "tool,dataset,fold,time,acc,status,cap|A,x,1,5,.5,ok,60|A,x,2,60.3,.1,TimeOut,60|A,y,1,7,,ok,90"
    "|B,x,2,1,.25,ok,60|B,x,1,3,.75,ok,60|B,y,3,,,skipped,"
)


def load(text, **options):
    return beam.load_scores(io.StringIO(text.replace("|", "\n")), **options)


def statuses(text, **options):
    return load(text, **options).runs()["status"].tolist()


@pytest.mark.parametrize(
    ("words", "status"),
    [
        ("timeout,T/O,TLE,>3600,Timed out,TIMEOUT", "timeout"),
        ("OOM,memout,M/O,OUT_OF_MEMORY", "memory"),
        ("crash,Error,failed,DNF", "crash"),
        ("skipped,not run", "not_run"),
        ("not applicable,not_applicable", "not_applicable"),
    ],
)
def test_the_usual_words_in_a_cell_or_a_column(words, status):
    for word in words.split(","):
        for text in (
            f"tool,dataset,runtime|A,x,{word}|B,x,2",
            f"tool,dataset,runtime,Status|A,x,0.1,{word}|B,x,2,Success",
            f",x|A,{word}|B,2",
        ):
            scores = load(text)
            assert scores.runs()["status"].tolist() == [status, "ok"]
            np.testing.assert_array_equal(scores.values.ravel(), [NAN, 2])
            assert f"{word!r} as a" in " ".join(str(scores).split())


def test_an_unknown_status_is_refused_until_it_is_declared():
    for text in ("tool,dataset,t,status|A,x,1,ok|B,x,2,KILLED", "tool,dataset,t|A,x,1|B,x,KILLED"):
        with pytest.raises(beam.BeamError, match="Row 3.*'KILLED'.*statuses"):
            load(text)
        assert statuses(text, statuses={"killed": "memory"}) == ["ok", "memory"]
    with pytest.raises(beam.BeamError, match="status of 'x' must be"):
        load(text, statuses={"x": "dead"})


def test_codes_and_answers_as_statuses():
    text = "tool,dataset,t,{}|A,x,1,1|B,x,2,0"
    assert statuses(text.format("succeeded")) == ["ok", "crash"]
    assert load(text.format("succeeded"), metrics="succeeded").values.ravel().tolist() == [1, 0]
    with pytest.raises(beam.BeamError, match="'1' is not a status"):
        load(text.format("exit"), status="exit")
    codes = {0: "ok", 1: "crash"}
    assert statuses(text.format("exit"), status="exit", statuses=codes) == ["crash", "ok"]
    assert statuses("tool,x|A,-1|B,2", statuses={-1: "timeout"}) == ["timeout", "ok"]


@pytest.mark.parametrize("states", [("TX", "CA"), ("OK", "MO"), ("OK", "TX"), ("solid", "gas")])
def test_a_state_need_not_be_a_status(states):
    assert statuses("tool,dataset,t,state|A,x,1,{}|A,y,2,{}".format(*states)) == ["ok", "ok"]


def test_na_values_keep_making_gaps():
    scores = load("tool,x|A,timeout|B,2", na_values="timeout")
    assert (scores.runs()["status"].tolist(), scores.warnings) == (["unknown", "ok"], ())


def test_limits():
    runs = load(RAGGED, limit="cap", metrics="time").runs()
    np.testing.assert_array_equal(runs["limit"], [60, 60, 90, 60, 60, NAN])
    runs = load("tool,dataset,time|A,x,>600|B,x,3600|C,x,5", limit=3600).runs()
    assert runs["limit"].tolist() == [600, 3600, 3600]
    assert runs["status"].tolist() == ["timeout", "timeout", "ok"]
    late = "tool,dataset,time,nodes,status|A,x,60,99,ok|B,x,61,99,ok"
    assert statuses(late, limit=60) == ["ok", "ok", "timeout", "timeout"]


def test_runs_without_a_score():
    text = "tool,dataset,acc,time|A,x,,|B,x,,2|C,x,,OOM|D,x,.5,"
    rest = ["memory", "memory", "ok", "unknown"]
    assert statuses(text) == ["unknown", "unknown", "unknown", "ok", *rest]
    assert statuses(text, empty_runs="failed") == ["crash"] * 4 + rest


def test_the_fold_pairs_the_runs_and_a_private_seed_does_not():
    text = "tool,dataset,seed,fold,m|A,x,11,1,1|A,x,12,2,2|B,x,13,1,3|B,x,13,2,4"
    assert load(text).runs()["replicate"].tolist() == ["1", "2", "1", "2"]
    assert load(text + "|B,x,14,2,5").runs()["replicate"].tolist()[-2:] == ["13/2", "14/2"]


def test_select_and_drop_keep_the_runs_in_step():
    scores = load(RAGGED, limit="cap")
    part = scores.select(tools=["B", "A"], metrics="time").drop(datasets="y")
    runs = scores.runs().query("metric == 'time' and dataset == 'x'")
    runs = runs.sort_values("tool", ascending=False, kind="stable").reset_index(drop=True)
    pd.testing.assert_frame_equal(part.runs(), runs)
    assert part.values.ravel().tolist() == [2, 5]
    assert find_note(part.drop(tools="A").warnings, "uneven_replicates") is None


def test_other_values_do_not_keep_the_runs():
    scores = load(RAGGED, metrics="time")
    renamed = dataclasses.replace(scores, tool_names=("P", "Q"))
    assert renamed.runs()["status"].tolist() == scores.runs()["status"].tolist()
    doubled = dataclasses.replace(scores, values=2 * scores.values)
    np.testing.assert_array_equal(doubled.runs()["value"], [10, 14, 4, NAN])
    assert doubled._replicates is None


def test_a_tool_with_rows_only_for_other_metrics_has_gaps():
    text = "tool,dataset,metric,score|C,x,runtime,3|A,x,acc,.5|B,x,acc,.25|A,y,runtime,1"
    assert load(text, metrics="acc").to_dict() == load(text).select(metrics="acc").to_dict()


def test_runs_are_stored_and_read_back():
    scores = load(RAGGED, limit="cap")
    data = json.loads(json.dumps(store_scores(scores), allow_nan=False))
    pd.testing.assert_frame_equal(restore_scores(data).runs(), scores.runs())
    pd.testing.assert_frame_equal(
        beam.load_scores(scores.runs(), limit="limit").runs(), scores.runs()
    )
    data["run_tables"][0]["value"].pop()
    with pytest.raises(beam.BeamError, match="do not fit"):
        restore_scores(data)


@given(st.lists(st.floats(width=32, allow_nan=False), min_size=1))
def test_a_float32_is_its_shortest_decimal(values):
    narrow = np.array(values, np.float32)
    assert shortest_decimals(narrow).tolist() == [float(str(x)) for x in narrow]


@pytest.mark.parametrize("kind", ["float32", "Float32", "float[pyarrow]"])
def test_narrow_columns(kind):
    frame = pd.DataFrame({"tool": ["A", "B"], "x": [0.1, None], "y": [0.7, 0.3]})
    scores = beam.load_scores(frame.astype({"x": kind}))
    np.testing.assert_array_equal(scores.values.ravel(), [0.1, 0.7, NAN, 0.3])


def test_the_folds_of_the_automl_benchmark(shared):
    path = shared / "data/as_saved/automl_folds.csv"
    runs = beam.load_scores(path, metrics="score", empty_runs="failed").runs()
    assert runs["status"].value_counts().to_dict() == {"ok": 2683, "crash": 47}
    assert set(runs["replicate"]) == set("0123456789")
