from ._types import Array

def from_ranks(
    ranks: Array, counts: Array, ties: bool, start: int, stop: int, out: Array, vector: int
) -> None: ...
def from_outcomes(
    outcomes: Array, counts: Array, start: int, stop: int, out: Array, vector: int
) -> None: ...
