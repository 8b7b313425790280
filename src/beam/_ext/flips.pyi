from ._types import Array

def compact(rows: Array, vector: int) -> Array: ...
def squares(rows: Array, first: Array, second: Array, vector: int) -> Array: ...

class Pairs:
    cost: float
    def __init__(
        self,
        rows: Array,
        first: Array,
        second: Array,
        scale: Array,
        two_sided: bool,
        by_row: bool,
        vector: int,
    ) -> None: ...
    def largest(self, bits: Array) -> Array: ...
