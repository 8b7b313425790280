from ._types import Array

def by_pair(
    rows: Array, first: Array, second: Array, scale: Array, bits: Array, vector: bool
) -> tuple[Array, Array]: ...
def by_row(
    rows: Array, first: Array, second: Array, scale: Array, bits: Array, vector: bool
) -> tuple[Array, Array]: ...
