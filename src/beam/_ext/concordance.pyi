from ._types import Array

def place_values(
    variables: Array, order: Array, places: Array, sizes: Array, tied: Array
) -> None: ...
def correlate(
    order: Array,
    places: Array,
    sizes: Array,
    tied: Array,
    start: int,
    stop: int,
    vector: int,
    tau: Array,
    z: Array,
    shared: Array,
) -> None: ...
