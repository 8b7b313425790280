from ._types import Array

def signed_ranks(
    scores: Array,
    first: Array,
    second: Array,
    most_exact: int,
    pratt: bool,
    side: int,
    vector: int,
    out: Array,
) -> None: ...
def rank_difference_cdf(sizes: Array) -> Array: ...
