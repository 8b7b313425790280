"""The names of the choices, for layers that must know them without importing the algorithms."""

POLARITIES = ("higher_is_better", "lower_is_better", "target_value")
NORMALIZATIONS = (
    "min_max",
    "log_min_max",
    "rank",
    "zscore",
    "baseline_relative",
    "target_relative",
)
RULES = ("arithmetic_mean", "geometric_mean", "median")
