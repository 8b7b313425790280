"""What tells the runs of one cell apart, and pairs them across tools."""

import math
import re
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from beam.io._columns import Labels
from beam.io._names import header_key

# A tool may have a seed or a run number of its own beside the fold that all tools share.
_PRIVATE = re.compile(r"(random_)?(seed|state|run|trial)(_?id)?")


def first_repeat(columns: Sequence[Labels], n_rows: int) -> tuple[int, int] | None:
    """The first two rows that agree in all these columns."""
    small = math.prod(len(names) for names, _ in columns) < 2**31
    key: Any = np.zeros(n_rows, np.int32 if small else np.int64)
    size = 1
    for names, codes in columns:
        key *= len(names)
        key += codes
        size *= len(names)
        if size > 8 * n_rows:
            key, distinct = pd.factorize(key)
            size = len(distinct)
    if (key[1:] > key[:-1]).all():  # as in a table that nested loops have written
        return None
    seen = np.zeros(size, bool)
    seen[key] = True
    if np.count_nonzero(seen) == n_rows:
        return None
    second = int(pd.Series(key).duplicated().to_numpy().argmax())
    return int((key == key[second]).argmax()), second


def pairing_columns(replicates: Mapping[str, Labels], keys: Sequence[Labels]) -> list[str]:
    """The replicate columns without the seeds and run numbers that tell no more runs apart."""
    kept = dict(replicates)
    for name in sorted(kept, key=lambda name: -len(kept[name].names)):
        others = [labels for other, labels in kept.items() if other != name]
        spare = _PRIVATE.fullmatch(header_key(name)) or len(kept[name].names) == 1
        if others and spare and not first_repeat([*keys, *others], len(others[0].codes)):
            del kept[name]
    return list(kept)
