"""The maximal sets of tools among which no pair differs."""

import numpy as np

from beam._core.types import Ints, Mask


def _members(bits: int) -> list[int]:
    """The places of the bits that are set."""
    raw = np.frombuffer(bits.to_bytes(bits.bit_length() // 8 + 1, "little"), np.uint8)
    return np.flatnonzero(np.unpackbits(raw, bitorder="little")).tolist()


def _runs(alike: Mask) -> list[tuple[int, ...]] | None:
    """The cliques, if they are runs of neighbours in the order, as they are for mean ranks."""
    positions = np.arange(len(alike))
    ends = positions + np.triu(alike, 1).sum(axis=1)
    if (np.diff(ends) < 0).any() or np.triu(alike != (positions <= ends[:, None]), 1).any():
        return None
    return [tuple(range(i, ends[i] + 1)) for i in np.flatnonzero(np.diff(ends, prepend=-1))]


def _cliques(alike: Mask, most: int) -> list[tuple[int, ...]]:
    """Bron and Kerbosch's search with a pivot, on bit sets."""
    rows = np.packbits(alike & ~np.eye(len(alike), dtype=bool), axis=1, bitorder="little")
    neighbours = [int.from_bytes(row.tobytes(), "little") for row in rows]
    found: list[tuple[int, ...]] = []
    stack = [(0, (1 << len(alike)) - 1, 0)]
    while stack and len(found) <= most:
        clique, candidates, excluded = stack.pop()
        reach = {
            v: (neighbours[v] & candidates).bit_count() for v in _members(candidates | excluded)
        }
        size = candidates.bit_count()
        if any(reach[v] == size for v in _members(excluded)):
            continue
        # A candidate that is linked to all the others is in every clique from here on.
        for v in [v for v in _members(candidates) if reach[v] == size - 1]:
            clique, candidates, excluded = (
                clique | 1 << v,
                candidates ^ 1 << v,
                excluded & neighbours[v],
            )
        if not candidates:
            found += [] if excluded else [tuple(_members(clique))]
            continue
        pivot = max(_members(candidates | excluded), key=reach.__getitem__)
        for v in _members(candidates & ~neighbours[pivot]):
            stack.append((clique | 1 << v, candidates & neighbours[v], excluded & neighbours[v]))
            candidates, excluded = candidates ^ 1 << v, excluded | 1 << v
    return sorted(found)


def maximal_groups(alike: Mask, order: Ints, most: int) -> list[tuple[int, ...]]:
    """The maximal cliques of the graph `alike`, in `order`. The search stops once past `most`."""
    ordered, tools = alike[order][:, order], order.tolist()
    cliques = _runs(ordered) or _cliques(ordered, most)
    return [tuple(map(tools.__getitem__, clique)) for clique in cliques]
