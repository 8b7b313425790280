import numpy as np
import pandas as pd
import pytest

import beam

# A is best on text, and C on images, where B was never run. There is one audio dataset.
ORDERS = {"text": "ABC", "image": "CA", "audio": "BAC", "": "CBA"}
SIZES = {"text": 4, "image": 3, "audio": 1, "": 1}


@pytest.fixture(scope="module")
def scores():
    rows = [
        (tool, f"{domain}{i}", domain, 0.9 - 0.1 * place - 0.01 * i)
        for domain, order in ORDERS.items()
        for i in range(SIZES[domain])
        for place, tool in enumerate(order)
    ]
    frame = pd.DataFrame(rows, columns=["tool", "dataset", "domain", "accuracy"])
    return beam.load_scores(frame, dataset_info="domain")


def test_positions_and_the_groups_that_fail(scores):
    result = beam.compare(scores, by="Domain", missing="available")
    assert list(result) == ["image", "text"]
    np.testing.assert_array_equal(result.positions, [[2, 1], [np.nan, 2], [1, 3]])
    assert "at least 2 datasets" in result.skipped["audio"]
    assert {"group_skipped", "no_group"} <= {note.code for note in result.warnings}
    text = beam.methods_text(result)
    assert "The group audio could not be analysed." in text
    assert "We left out 1 dataset with no domain" in text
    assert "excluded" not in text


def test_the_consensus_is_the_mean_rank_over_groups(scores):
    result = beam.rank(scores, by="domain", missing="worst", sensitivity=False)
    assert list(result) == ["audio", "image", "text"]
    assert result.to_frame().columns.to_list() == ["rank", "tool", "mean_rank", *result]
    by_hand = pd.DataFrame(result.positions).rank().mean(axis=1)
    np.testing.assert_allclose(result.mean_ranks, by_hand)
    assert result.consensus[0] == "A"


def test_weights_of_other_groups_are_left_out(scores):
    weights = dict.fromkeys(scores.dataset_names, 1.0) | {"text0": 3.0}
    result = beam.rank(scores, by="domain", missing="worst", dataset_weights=weights)
    assert result["text"].matrix[0, 0] == pytest.approx((3 * 0.9 + 0.89 + 0.88 + 0.87) / 6)


def test_the_csv_of_a_plan_lists_the_runs_of_every_group():
    rows = [
        (t, f"{g}{d}", g, 0.5 + 0.1 * ((i + d) % 3))
        for g in "xy"
        for d in range(4)
        for i, t in enumerate("ABC")
    ]
    frame = pd.DataFrame(rows, columns=["tool", "dataset", "domain", "accuracy"]).drop([0, 4, 13])
    lines = beam.table(beam.plan(frame, by="domain"), "csv").splitlines()
    assert lines[0] == "tool,dataset,priority,group"
    assert sorted(line[:4] + line[-2:] for line in lines[1:]) == ["A,x0,x", "B,x1,x", "B,y0,y"]


def test_refusals(scores):
    with pytest.raises(beam.BeamError, match="Did you mean domain.*dataset_info"):
        beam.compare(scores, by="domian")
    with pytest.raises(beam.BeamError, match="No group of domain.*In image"):
        beam.compare(scores.select(datasets=["image0"]), by="domain")


@pytest.mark.parametrize("first", [1700000000001, 10**18 + 1])
def test_groups_with_long_numbers_stay_apart(first, tmp_path):
    rows = [f"{t},d{d},{first + d // 2},.{5 + i}" for d in range(6) for i, t in enumerate("AB")]
    (path := tmp_path / "x.csv").write_text("\n".join(["tool,dataset,batch,ari", *rows]))
    result = beam.rank(beam.load_scores(path, dataset_info="batch"), by="batch")
    assert list(result) == [str(first + i) for i in range(3)]
    assert [len(each.scores.dataset_names) for each in result.values()] == [2, 2, 2]
