from ._types import Array

def fit(
    wins: Array,
    strength: Array,
    beats: Array,
    bound: Array,
    unordered: Array,
    *,
    warm: bool,
    tolerance: float,
    vector: int,
) -> bool: ...
