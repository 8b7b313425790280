"""The part of the result that concerns a feature of the datasets."""

from collections.abc import Mapping

from beam._core.result import record
from beam._core.types import Floats, Names


@record
class Split:
    """The threshold of a numeric feature at which the order of the tools changes most.

    Attributes
    ----------
    below, above : float
        The nearest values of the feature on each side.
    statistic : float
        The sum of squares between the two sides.
    p_value : float
        Its p-value, for which the search was repeated in every permutation.
    """

    below: float
    above: float
    statistic: float
    p_value: float

    @property
    def threshold(self) -> float:
        """The midpoint between the two sides."""
        return (self.below + self.above) / 2


@record
class FeatureEffect:
    """How the order of the tools depends on a feature of the datasets.

    Attributes
    ----------
    name : str
        The name of the feature.
    values : mapping
        Its value for each dataset that entered the test.
    statistic, p_value : float
        The test of all tools together. For a numeric feature, it tests for a trend.
    tool_statistics, tool_p_values : ndarray of shape (n_tools,)
        The test of each tool. The p-values are adjusted for the number of tools.
    trend : ndarray of shape (n_tools,) or None
        For a numeric feature, the correlation of its ranks with each tool's residual ranks. It is
        negative for a tool that ranks better where the feature is large.
    split : Split or None
        For a numeric feature, the best split.
    groups, group_sizes : tuple
        The categories, or the two sides of the split, and their numbers of datasets.
    shifts : ndarray of shape (n_groups, n_tools)
        Each tool's mean rank in the group minus its usual one. Negative is better.
    leaders : tuple of tuple of str
        The tools with the best mean rank in each group, which is adjusted if there are gaps.
    """

    name: str
    values: Mapping[str, str | float]
    statistic: float
    p_value: float
    tool_statistics: Floats
    tool_p_values: Floats
    trend: Floats | None
    split: Split | None
    groups: Names
    group_sizes: tuple[int, ...]
    shifts: Floats
    leaders: tuple[Names, ...]
