"""Mid-ranks with gaps and ties.

Kernels work with the *centred rank*, 2 (rank - (s + 1) / 2) among the s scores present. It is the
number of scores below minus the number above: an integer, and 0 for a gap.
"""

import functools

import numpy as np

from libc.stdint cimport int32_t, int64_t, uint16_t, uint32_t, uint64_t
from libc.string cimport memcpy, memset

from simd cimport PREFETCH, count_tile_avx2, have_avx2, sum_tile_avx2
from sorting cimport rank_by_sorting


cdef extern from "network.h" nogil:
    int network_tile_avx2(const double *tile, Py_ssize_t k, const uint16_t *pairs,
                          Py_ssize_t n_pairs, uint32_t *items, int32_t *out)

cdef enum:
    LANES = 8
    # Counting is quadratic in k but has no branches; sorting wins above these sizes.
    MOST_COUNTED_VECTOR = 40
    MOST_COUNTED_PORTABLE = 32
    # A sorting network has no branches either. Above this size, its keys are too coarse.
    MOST_NETWORKED = 1024


@functools.lru_cache(maxsize=8)
def network(Py_ssize_t k):
    """The comparisons of Batcher's merge exchange (Knuth 5.2.2 M), as offsets in a k x 8 tile."""
    cdef Py_ssize_t top = 1, p, q, r, d, i, count = 0
    while 2 * top < k:
        top *= 2
    cdef uint16_t[:, ::1] pairs = np.empty((28 * k, 2), np.uint16)  # 55 rounds, of up to k / 2
    p = top
    while p:
        q, r, d = top, 0, p
        while d:
            for i in range(k - d):
                if i & p == r:
                    pairs[count, 0] = <uint16_t>(LANES * i)
                    pairs[count, 1] = <uint16_t>(LANES * (i + d))
                    count += 1
            d, q, r = q - p, q // 2, p
        p //= 2
    return np.array(pairs[:count])


cdef void count_tile(const double *tile, Py_ssize_t k, int32_t *out) noexcept nogil:
    cdef Py_ssize_t i, j, lane
    cdef int32_t sign
    cdef double a, b
    for i in range(k):
        for j in range(i + 1, k):
            for lane in range(LANES):
                a = tile[i * LANES + lane]
                b = tile[j * LANES + lane]
                sign = <int32_t>(a > b) - <int32_t>(a < b)
                out[i * LANES + lane] += sign
                out[j * LANES + lane] -= sign


cdef int64_t sum_tile(const int32_t *ranks, Py_ssize_t k, int64_t *sums) noexcept nogil:
    cdef Py_ssize_t i, lane
    cdef int64_t squares = 0, rank, total
    for i in range(k):
        total = 0
        for lane in range(LANES):
            rank = ranks[i * LANES + lane]
            total += rank
            squares += rank * rank
        sums[i] += total
    return squares


def rank_blocks(const double[:, ::1] scores, Py_ssize_t start, Py_ssize_t stop,
                int32_t[:, ::1] ranks, bint vector, bint negate=False):
    """Rank columns start:stop; return each row's sum of centred ranks, and the sum of squares.

    The centred ranks themselves go to `ranks` unless it is None. `negate` turns their signs.
    """
    cdef Py_ssize_t k = scores.shape[0], i, lane, width
    # Four arrays in one, since a small table takes less time to rank than an array to make.
    cdef uint64_t[::1] room = np.empty((5 * LANES // 2 + 3) * k + 8, np.uint64)
    cdef double *tile = <double *>&room[-<size_t>&room[0] % 64 // 8]  # on whole cache lines
    cdef int32_t *centred = <int32_t *>(tile + LANES * k)
    cdef uint32_t *items = <uint32_t *>(centred + LANES * k)
    cdef uint64_t *scratch = <uint64_t *>(items + 2 * LANES * k)
    totals = np.zeros(k, np.int64)
    cdef int64_t[::1] sums = totals
    cdef int64_t squares = 0
    cdef bint keep = ranks is not None
    vector = vector and have_avx2()
    cdef bint networked = vector and MOST_COUNTED_VECTOR < k <= MOST_NETWORKED
    cdef const uint16_t[:, ::1] pairs = network(k) if networked else None
    cdef int unranked
    with nogil:
        while start < stop:
            width = min(LANES, stop - start)
            for i in range(k):
                if width == LANES:
                    memcpy(tile + LANES * i, &scores[i, start], LANES * sizeof(double))
                    # The processor does not foresee the reading of so many rows side by side.
                    PREFETCH(&scores[i, min(start + 3 * LANES, stop - 1)])
                else:
                    for lane in range(LANES):
                        tile[LANES * i + lane] = scores[i, start + lane] if lane < width else 0.0
            memset(centred, 0, k * LANES * sizeof(int32_t))
            if vector and k <= MOST_COUNTED_VECTOR:
                count_tile_avx2(tile, k, centred)
            elif k <= MOST_COUNTED_PORTABLE:
                count_tile(tile, k, centred)
            else:
                unranked = 0xFF
                if networked:
                    unranked = network_tile_avx2(tile, k, &pairs[0, 0], pairs.shape[0],
                                                 items, centred)
                for lane in range(width):
                    if unranked >> lane & 1:
                        rank_by_sorting(tile + lane, LANES, k, centred + lane, scratch)
            if negate:
                for i in range(k * LANES):
                    centred[i] = -centred[i]
            # Padding lanes are all tied, so they add nothing.
            if vector:
                squares += sum_tile_avx2(centred, k, &sums[0])
            else:
                squares += sum_tile(centred, k, &sums[0])
            if keep:
                for i in range(k):
                    if width == LANES:
                        memcpy(&ranks[i, start], centred + LANES * i, LANES * sizeof(int32_t))
                    else:
                        memcpy(&ranks[i, start], centred + LANES * i, width * sizeof(int32_t))
            start += LANES
    return totals, squares


def rank_rows(const double[:, ::1] values, Py_ssize_t start, Py_ssize_t stop,
              int32_t[:, ::1] ranks):
    """Write the centred ranks within rows start:stop; the cells of gaps are left as they are."""
    cdef Py_ssize_t n = values.shape[1], row
    cdef uint64_t[::1] scratch = np.empty(3 * n, np.uint64)
    with nogil:
        for row in range(start, stop):
            rank_by_sorting(&values[row, 0], 1, n, &ranks[row, 0], &scratch[0])


def tally_positions(const int32_t[:, ::1] ranks, double[:, ::1] tally, double[:, ::1] first):
    """Count how often each row takes each position, largest first, in columns without gaps.

    Tied rows share their positions equally. `first` receives each cell's share of position 1.
    """
    cdef Py_ssize_t k = ranks.shape[0], column, i, position, above
    cdef int32_t[::1] tied = np.empty(2 * k, np.int32)
    cdef int32_t size
    cdef int64_t squares
    with nogil:
        for column in range(ranks.shape[1]):
            squares = 0
            for i in range(k):
                squares += <int64_t>ranks[i, column] * ranks[i, column]
            if 3 * squares == k * k * k - k:  # Any tie would make it smaller.
                for i in range(k):
                    above = (k - 1 - ranks[i, column]) >> 1
                    first[i, column] = above == 0
                    tally[i, above] += 1.0
                continue
            memset(&tied[0], 0, 2 * k * sizeof(int32_t))
            for i in range(k):
                tied[ranks[i, column] + k] += 1
            for i in range(k):
                size = tied[ranks[i, column] + k]
                above = (k - size - ranks[i, column]) >> 1
                first[i, column] = 1.0 / size if above == 0 else 0.0
                for position in range(above, above + size):
                    tally[i, position] += 1.0 / size
