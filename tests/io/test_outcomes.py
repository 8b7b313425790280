"""How a run ended does not depend on the metrics that are asked for."""

import io

import numpy as np
import pandas as pd
import pytest

import beam

WIDE = "tool,dataset,seed,accuracy,runtime", "A,{0},1,.9,5|B,{0},1,.8,5|B,{0},2,.8,5"
LONG = (
    "tool,dataset,seed,metric,value,status",
    "A,{0},1,accuracy,.9,ok|B,{0},1,accuracy,.8,ok|B,{0},2,accuracy,.8,ok|B,{0},1,runtime,5,ok",
)
FAILURES = [
    (WIDE, "A,{0},2,,timeout", {}),
    (WIDE, "A,{0},2,.9,timeout", {}),
    (WIDE, "A,{0},2,,100", {"limit": 100}),
    (WIDE, "A,{0},2,,5", {"empty_runs": "failed"}),
    (WIDE, "A,{0},2,,", {"empty_runs": "failed"}),
    (LONG, "A,{0},2,,,timeout", {}),
    (LONG, "A,{0},2,,timeout,", {}),
    (LONG, "A,{0},2,runtime,100,timeout", {}),
    (LONG, "A,{0},2,runtime,100,", {"limit": 100}),
    (LONG, "A,{0},2,runtime,100,timeout|A,{0},2,accuracy,.9,ok", {}),
]


def text_of(layout, row):
    rows = (f"{layout[1]}|{row}".format(dataset) for dataset in "xy")
    return "|".join([layout[0], *rows]).replace("|", "\n")


def winner(result):
    return result.to_frame()["tool"][0]


@pytest.mark.parametrize(("layout", "row", "options"), FAILURES)
def test_the_failure_counts_however_the_table_is_read(layout, row, options, tmp_path):
    (path := tmp_path / "x.csv").write_text(text_of(layout, row))
    whole, chosen = (beam.load_scores(path, metrics=x, **options) for x in (None, "accuracy"))
    pd.testing.assert_frame_equal(chosen.runs(), whole.select(metrics="accuracy").runs())
    sources = [whole, chosen] if options else [whole, chosen, path]
    assert {winner(beam.compare(source, "accuracy")) for source in sources} == {"B"}
    for other in ("", ", b: {kind: results, metric: runtime}"):
        inputs = {"scores": "x.csv", **options}
        text = f"inputs: {inputs}\nanalyses: {{a: {{kind: compare, metric: accuracy}}{other}}}"
        (tmp_path / "beam.yaml").write_text(text)
        assert winner(beam.run(tmp_path / "beam.yaml")["a"]) == "B"


def statuses(text, **options):
    runs = beam.load_scores(io.StringIO(text.replace("|", "\n")), **options).runs()
    return runs.set_index(["tool", "dataset", "metric"])["status"]


def test_beside_a_result_a_failure_concerns_only_its_metric():
    found = statuses("tool,dataset,ari,kbet,nmi|A,x,.5,crash,|B,x,.5,.5,.5")["A", "x"]
    assert found.to_dict() == {"ari": "ok", "kbet": "crash", "nmi": "unknown"}


def test_a_crash_is_not_the_fastest_run():
    text = "tool,dataset,accuracy,runtime|A,x,crash,0.1|B,x,.5,9"
    assert statuses(text, metrics="runtime")["A", "x", "runtime"] == "crash"


def test_a_failure_adds_no_metric_that_its_dataset_lacks():
    text = "tool,dataset,metric,value,status|A,x,,,crash|B,x,auc,.5,ok|A,y,rmse,2,ok|B,y,rmse,1,ok"
    assert statuses(text)["A", "x"].to_dict() == {"auc": "crash"}


def test_faults_in_other_metrics_are_passed_over():
    text = "tool,dataset,metric,value|A,x,auc,.5|A,x,note,good|A,x,note,bad|A,x,f1,>5"
    assert statuses(text, metrics="auc").tolist() == ["ok"]


@pytest.mark.parametrize("seed", range(20))
def test_any_metric_has_the_runs_that_it_has_among_all(seed):
    rng, metrics = np.random.default_rng(seed), ["accuracy", "f1", "runtime", "own"]
    keys = pd.MultiIndex.from_product([["A", "B"], ["x", "y"], [1, 2, 3]])
    cells = rng.choice(["0.5", "0.25", "1", "", "timeout", "OOM"], (12, 4), p=[0.2] * 4 + [0.1] * 2)
    cells[0] = "0.5"
    table = pd.DataFrame(cells, keys.set_names(["tool", "dataset", "seed"]), metrics)
    if seed % 2:
        table = (
            table.rename_axis(columns="metric")
            .stack()
            .rename("value")
            .sample(frac=1, random_state=0)
        )
    options = {"limit": 1, "empty_runs": "failed"} if seed % 4 > 1 else {}
    whole = beam.load_scores(io.StringIO(table.to_csv()), **options)
    for metric in metrics:
        chosen = beam.load_scores(io.StringIO(table.to_csv()), metrics=metric, **options)
        pd.testing.assert_frame_equal(chosen.runs(), whole.select(metrics=metric).runs())
