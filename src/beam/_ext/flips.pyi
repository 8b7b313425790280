from ._types import Array

def compact(rows: Array, vector: bool) -> Array: ...
def squares(rows: Array, first: Array, second: Array, vector: bool) -> Array: ...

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
        vector: bool,
    ) -> None: ...
    def largest(self, bits: Array) -> Array: ...
