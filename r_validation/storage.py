"""A subset of each check's cases with R's answers, one JSON line a case.

The inputs are stored too, so that a change of NumPy's random streams cannot break the replay.
"""

import json
import re
from pathlib import Path

import numpy as np

FOLDER = Path(__file__).parent / "stored"
_BYTES_A_CHECK = 16_000
_MOST_CASES = 25
FEWEST_CASES = 3


def path_of(check):
    return FOLDER / (re.sub(r"\W+", "_", check.name).strip("_").lower() + ".jsonl")


def _encode(value):
    if isinstance(value, np.generic):
        return value.item()
    return {"shape": value.shape, "kind": value.dtype.kind, "flat": value.ravel().tolist()}


def _decode(item):
    if set(item) != {"shape", "kind", "flat"}:
        return item
    dtype = {"b": bool, "i": int, "u": int, "f": float, "U": str}[item["kind"]]
    return np.array(item["flat"], dtype).reshape(item["shape"])


def select(answered):
    """The text of the first (case, expected) pairs that fit, none taking over half the room."""
    lines, too_long, room = [], [], _BYTES_A_CHECK
    for pair in answered:
        line = json.dumps(pair, default=_encode, separators=(",", ":")) + "\n"
        if len(line) < room / 2:
            lines.append(line)
            room -= len(line)
        else:
            too_long.append(line)
        if len(lines) == _MOST_CASES:
            break
    shortfall = max(0, FEWEST_CASES - len(lines))
    return "".join(lines + sorted(too_long, key=len)[:shortfall])


def load(check):
    lines = path_of(check).read_text(encoding="utf-8").splitlines()
    return [json.loads(line, object_hook=_decode) for line in lines]
