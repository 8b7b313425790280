import numpy as np

from ._types import Array

LANES: int

def stratified_counts(generator: np.random.BitGenerator, starts: Array, counts: Array) -> None: ...
def trimmed_means(
    values: Array,
    weights: Array,
    units: Array,
    starts: Array,
    shares: Array,
    counts: Array,
    totals: Array,
    out: Array,
    vector: int,
) -> None: ...
def cell_sums(
    values: Array, units: Array, starts: Array, counts: Array, out: Array, vector: int
) -> None: ...
def improvement(
    values: Array, starts: Array, weights: Array, first: Array, second: Array, out: Array
) -> None: ...
def paired_squares(
    values: Array, starts: Array, first: Array, second: Array, out: Array
) -> None: ...
