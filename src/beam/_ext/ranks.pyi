from ._types import Array

def rank_blocks(
    scores: Array,
    start: int,
    stop: int,
    ranks: Array | None,
    vector: bool,
    descending: bool = False,
) -> tuple[Array, int]: ...
def rank_rows(values: Array, start: int, stop: int, ranks: Array) -> None: ...
def tally_positions(ranks: Array, tally: Array, first: Array) -> None: ...
