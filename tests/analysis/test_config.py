import shutil

import numpy as np
import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

import beam
from tests.support.tables import EXAMPLE

INPUTS = "inputs: {scores: clustering.csv}\n"


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("config")
    shutil.copy(EXAMPLE / "clustering.csv", folder)

    def run(text):
        (folder / "beam.yaml").write_text(text)
        return beam.run(folder / "beam.yaml")

    run.folder = folder
    return run


@pytest.mark.parametrize(
    ("text", "arguments"),
    [
        (
            "Weighting: {Method: CRITIC}\naggregation: TOPSIS\nmissing:",
            {"weights": "critic", "method": "topsis"},
        ),
        (
            "metrics: [nmi, Time]\nweighting: {values: {time: 1e-1, NMI: 3}}",
            {"metrics": ["nmi", "runtime"], "weights": [3, 0.1]},
        ),
        (
            "metrics: [ari, nmi]\nweighting: {method: ahp, comparisons: [[1, 3], [1/3, 1]]}",
            {"metrics": ["ari", "nmi"], "weights": [3, 1]},
        ),
        (
            "aggregation: {method: promethee_ii, preference: linear, q: 0.1, p: 0.4}",
            {
                "method": "promethee_ii",
                "method_options": {"preference": "linear", "q": 0.1, "p": 0.4},
            },
        ),
        ("aggregation: {method: vikor, v: 1}", {"method": "vikor", "method_options": {"v": 1}}),
        (
            "aggregation: {method: comet, n_values: 2}",
            {"method": "comet", "method_options": {"n_values": 2}},
        ),
        (
            "metrics: [{id: ari, normalization: baseline_relative, baseline: 0.5}, {id: "
            "runtime, polarity: higher_is_better}]",
            {
                "metrics": ["ari", "runtime"],
                "normalization": {"ari": "baseline_relative"},
                "baselines": {"ari": 0.5},
                "polarity": {"runtime": "higher_is_better"},
            },
        ),
        (
            "metrics: [nmi]\ncards: [{id: nmi, polarity: target_value, target: 0.5}]",
            {"metrics": "nmi", "polarity": "target_value", "targets": 0.5},
        ),
        (
            "across_datasets: {ari: median}\nbounds: {nmi: [0, 1]}\ndrop_tools: ward",
            {"across_datasets": {"ari": "median"}, "bounds": {"nmi": (0, 1)}, "drop_tools": "ward"},
        ),
    ],
)
def test_a_file_equals_the_call(run, text, arguments):
    expected = beam.rank(EXAMPLE / "clustering.csv", sensitivity=False, **arguments)
    found = run(f"{INPUTS}sensitivity: false\n{text}")
    np.testing.assert_allclose(found.result.composite, expected.result.composite, atol=1e-14)


def test_outputs_go_beside_the_file_and_repeat_exactly(run):
    text = (
        INPUTS + "sensitivity: {n_samples: 20}\nseed: 4\noutputs: {result: r.json, methods: m.tex}"
    )
    result = run(text)
    first = (run.folder / "r.json").read_bytes()
    run(text)
    assert (run.folder / "r.json").read_bytes() == first
    assert beam.load_result(run.folder / "r.json") == result.to_dict()
    assert (result.manifest["seed"], result.sensitivity.smaa.n_samples) == (4, 20)
    assert r"\cite{" in (run.folder / "m.tex").read_text()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (INPUTS + "wieghting: equal", "unknown key `wieghting`. Did you mean weighting"),
        (INPUTS + "aggregation: {metod: saw}", "`metod` in aggregation"),
        (INPUTS + "seed: many", "Expected `int`, got `str` - at `seed`"),
        (INPUTS + "weighting: {values: {ari: x}}", "weighting.values"),
        (INPUTS + "weighting: {method: std, values: [1, 1, 1, 1]}", "not both"),
        (INPUTS + "metrics: [{id: mine}]", r"metrics\[0\].*polarity"),
        (INPUTS + "outputs: {result: clustering.csv}", "is an input"),
        (INPUTS + "outputs: {report: beam.yaml}", "is an input"),
        (INPUTS + "outputs: {report: a, result: a}", "two outputs"),
        (INPUTS + "format_version: 2\nnew_key: 1", "Upgrade beam"),
        ("inputs: {scores: nowhere.csv}", "Cannot read .*nowhere.csv"),
        ("seed: 1", "inputs"),
        ("", "must hold keys"),
    ],
)
def test_bad_files(run, text, message):
    with pytest.raises(beam.BeamError, match=message):
        run(text)


KEYS = st.sampled_from(
    [
        "metrics",
        "cards",
        "drop_tools",
        "missing",
        "across_datasets",
        "normalization",
        "bounds",
        "weighting",
        "aggregation",
        "sensitivity",
        "seed",
        "method",
        "values",
        "comparisons",
        "v",
        "q",
        "p",
        "preference",
        "id",
        "polarity",
        "range",
        "ari",
        "target",
    ]
)
VALUES = st.recursive(
    KEYS
    | st.sampled_from(["", "rank", "ahp", "vikor", "card", "1/0", "target_value"])
    | st.floats()
    | st.integers(-2, 3)
    | st.booleans()
    | st.none(),
    lambda inner: st.lists(inner, max_size=4) | st.dictionaries(KEYS, inner, max_size=2),
    max_leaves=6,
)


@given(st.dictionaries(KEYS, VALUES, min_size=1, max_size=2))
def test_any_config_gives_a_ranking_or_a_beam_error(run, config):
    try:
        result = run(INPUTS + yaml.safe_dump(config))
    except beam.BeamError:
        return
    assert np.isfinite(result.result.composite).all()
