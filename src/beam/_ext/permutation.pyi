from ._types import Array

def count_quadratic(
    scores: Array,
    tools: Array,
    offsets: Array,
    k: int,
    form: Array | None,
    threshold: float,
    draws: int,
    generator: object,
) -> int: ...
def count_packed(
    ranks: Array,
    weights: Array,
    tools: Array,
    offsets: Array,
    k: int,
    form: Array | None,
    threshold: float,
    draws: int,
    generator: object,
) -> int: ...
def count_linear(
    x: Array, y: Array, absolute: bool, threshold: float, draws: int, generator: object
) -> int: ...
