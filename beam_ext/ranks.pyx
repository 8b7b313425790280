"""Mid-ranks with gaps and ties.

Kernels work with the *centred rank*, 2 (rank - (s + 1) / 2) among the s scores present. It is the
number of scores below minus the number above: an integer, and 0 for a gap.
"""

import numpy as np

from libc.stdint cimport int32_t, int64_t, uint64_t
from libc.string cimport memcpy, memset

from simd cimport count_tile_avx2, have_avx2, sum_tile_avx2
from sorting cimport rank_by_sorting

cdef enum:
    LANES = 8
    # Counting is quadratic in k but has no branches; sorting wins above these sizes.
    MOST_COUNTED_VECTOR = 120
    MOST_COUNTED_PORTABLE = 32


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
                int32_t[:, ::1] ranks, bint vector):
    """Rank columns start:stop; return each row's sum of centred ranks, and the sum of squares.

    The centred ranks themselves go to `ranks` unless it is None.
    """
    cdef Py_ssize_t k = scores.shape[0], i, lane, width
    cdef double[:, ::1] tile = np.zeros((k, LANES))
    cdef int32_t[:, ::1] centred = np.empty((k, LANES), np.int32)
    cdef uint64_t[::1] scratch = np.empty(3 * k, np.uint64)
    totals = np.zeros(k, np.int64)
    cdef int64_t[::1] sums = totals
    cdef int64_t squares = 0
    cdef bint keep = ranks is not None
    vector = vector and have_avx2()
    with nogil:
        while start < stop:
            width = min(LANES, stop - start)
            for i in range(k):
                if width == LANES:
                    memcpy(&tile[i, 0], &scores[i, start], LANES * sizeof(double))
                else:
                    for lane in range(LANES):
                        tile[i, lane] = scores[i, start + lane] if lane < width else 0.0
            memset(&centred[0, 0], 0, k * LANES * sizeof(int32_t))
            if vector and k <= MOST_COUNTED_VECTOR:
                count_tile_avx2(&tile[0, 0], k, &centred[0, 0])
            elif k <= MOST_COUNTED_PORTABLE:
                count_tile(&tile[0, 0], k, &centred[0, 0])
            else:
                for lane in range(width):
                    rank_by_sorting(&tile[0, lane], LANES, k, &centred[0, lane], &scratch[0])
            # Padding lanes are all tied, so they add nothing.
            if vector:
                squares += sum_tile_avx2(&centred[0, 0], k, &sums[0])
            else:
                squares += sum_tile(&centred[0, 0], k, &sums[0])
            if keep:
                for i in range(k):
                    if width == LANES:
                        memcpy(&ranks[i, start], &centred[i, 0], LANES * sizeof(int32_t))
                    else:
                        memcpy(&ranks[i, start], &centred[i, 0], width * sizeof(int32_t))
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
