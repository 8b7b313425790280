"""Bad input gets a BeamError that names the cell or the argument."""

import numpy as np
import pandas as pd
import pytest

from beam import BeamError, mcda
from tests.mcda.tables import HIGHER, NAN, TARGET

FRAME = pd.DataFrame({"ari": [0.5, 0.7], "time": [0.0, 20]}, index=["A", "B"])
TENSOR = np.arange(8.0).reshape(2, 2, 2)
LABELS = {"tool_names": ["A", "B"], "dataset_ids": ["x", "y"], "metric_ids": ["ari", "time"]}


def promethee(**options):
    return {"method": "promethee_ii", "method_options": options}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"scores": [1, 2]}, r"scores must be 2-D \(tool by metric\)"),
        ({"scores": np.empty((0, 2))}, "at least one tool"),
        ({"scores": [[1, 2], [3]]}, "not a rectangular array"),
        ({"scores": [[1, "timeout"]]}, r"scores\[0, 1\] is 'timeout'"),
        ({"scores": FRAME.replace(20, np.inf)}, "infinite.*time of B is inf"),
        ({"polarity": "higher"}, "polarity of ari must be"),
        ({"polarity": {"ari": HIGHER}}, "polarity of time must be"),
        ({"polarity": [HIGHER]}, "polarity has 1 entries.*ari and time"),
        ({"polarity": TARGET}, "ari is a target_value metric, so it needs a target"),
        ({"normalization": "minmax"}, "normalization of ari.*Did you mean min_max"),
        ({"normalization": "log_min_max"}, "positive scores: time of A is 0"),
        ({"normalization": "baseline_relative"}, "needs a baseline for ari"),
        ({"normalization": "target_relative"}, "ari is not one"),
        ({"bounds": (0, 1)}, "outside its bounds.*time of B is 20"),
        ({"bounds": {"ari": (1, 0)}}, "bounds of ari must be a pair with low below high"),
        ({"bounds": {"ari": (np.inf, None)}}, "bounds of ari must be a finite number"),
        ({"weights": [1, -1]}, "weight of time is negative"),
        ({"weights": [1, NAN]}, "weight of time must be a finite number"),
        ({"weights": [0, 0]}, "weights are all 0"),
        ({"weights": {"ari": 1}}, "no value for time"),
        ({"weights": {"ari": 1, "tim": 1}}, "no metric 'tim'. Did you mean time"),
        ({"weights": "critics"}, "weights must be.*Did you mean critic"),
        ({"weights": "ahp"}, "comparisons"),
        ({"weights": "ahp", "comparisons": [[1]]}, "row and a column for each of ari and time"),
        ({"weights": "ahp", "comparisons": [[1, 3], [3, 1]]}, "reciprocal.*row 1, column 2 is 3"),
        ({"weights": "ahp", "comparisons": [[1, 0], [3, 1]]}, "positive.*row 1, column 2 is 0"),
        ({"method": "promethee"}, "method must be.*Did you mean promethee_ii"),
        ({"missing": "drop"}, "missing must be"),
        ({"tool_names": ["A", "A"]}, "'A' appears more than once in tool_names"),
        ({"method_options": {"v": 1}}, "SAW has no option 'v'"),
        ({"method": "vikor", "method_options": {"v": 2}}, "v must be between 0 and 1"),
        ({"method": "comet", "method_options": {"n_values": 1}}, "n_values must be"),
        (promethee(preference="linear", q=0.1), "linear preference of ari needs p"),
        (promethee(preference="level", q=0.2, p=[0.3, 0.2]), "q of time must be below"),
        (promethee(preference="gaussian", s=0), "s must be positive"),
        (promethee(q=0.1), "usual preference has no threshold q"),
    ],
)
def test_run(arguments, message):
    with pytest.raises(BeamError, match=message):
        mcda.run(**{"scores": FRAME, "polarity": HIGHER, **arguments})


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: mcda.reduce_tensor(FRAME, "median"), "must be 3-D"),
        (lambda: mcda.reduce_tensor(TENSOR, "mean", **LABELS), "rule of ari must be"),
        (lambda: mcda.reduce_tensor(TENSOR, "geometric_mean", **LABELS), "ari of A on x is 0"),
        (lambda: mcda.reduce_tensor(TENSOR + np.inf, "median", **LABELS), "ari of A on x is inf"),
        (lambda: mcda.reduce_tensor(TENSOR, "median", None, "zero"), "on_zero_coverage must be"),
        (lambda: mcda.topsis(FRAME, [1, 1]), "between 0 and 1: time of B is 20"),
        (lambda: mcda.weighted_sum(FRAME.replace(20, NAN), [1, 1]), "B lacks time"),
        (lambda: mcda.entropy_weights(-FRAME), "not negative: ari of A is -0.5"),
        (lambda: mcda.merec_weights(FRAME), "positive values: time in row 1 is 0"),
        (lambda: mcda.equal_weights(0), "n must be"),
        (lambda: mcda.ahp_weights([[1, 2]]), "square"),
        (lambda: mcda.smaa(FRAME, HIGHER, 0), "n_samples must be"),
        (lambda: mcda.smaa(FRAME, HIGHER, seed=-1), "seed"),
        (lambda: mcda.critical_difference(FRAME, alpha=5), "alpha must be"),
        (lambda: mcda.dataset_discrimination(TENSOR, [HIGHER, TARGET], **LABELS), "time is.*Drop"),
        (lambda: mcda.dataset_discrimination(TENSOR, HIGHER, ["x"]), "dataset_ids has 1 entries"),
        (lambda: mcda.dataset_discrimination(TENSOR - np.inf, HIGHER, **LABELS), "ari of A on x"),
        (lambda: mcda.difficulty_concordance(FRAME, HIGHER, ["a", "b"]), "must be 3-D"),
        (lambda: mcda.difficulty_concordance(TENSOR, HIGHER, ["a"]), "families has 1 entries"),
        (lambda: mcda.difficulty_concordance(TENSOR, HIGHER, ["a", "a"]), "at least two families"),
        (lambda: mcda.difficulty_concordance(TENSOR, HIGHER, ["a", NAN]), "no family for tool_2"),
        (lambda: mcda.difficulty_concordance(TENSOR, HIGHER, ["a", " "]), "no family for tool_2"),
    ],
)
def test_other_functions(call, message):
    with pytest.raises(BeamError, match=message):
        call()
