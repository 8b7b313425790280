from ._types import Array

DRAWS_PER_GROUP: int

def signed_rank_draws(
    weights: Array,
    prior: Array,
    cuts: Array,
    sizes: Array,
    no_rope: bool,
    vector: int,
    winners: Array,
    masses: Array,
) -> None: ...
