"""The points that each tool takes from each other: 2 for a win, and 1 for a tie.

Block b is counted counts[d, b] times in resample d. Each kernel adds to a part of its output.
"""

from libc.stdint cimport int8_t, int16_t, int32_t
from libc.string cimport memset

from simd cimport have_avx2


cdef extern from "points.h" nogil:
    enum: POINTS_TILE
    void add_leads(bint vector, const int8_t *outcomes, int16_t count, int16_t *sums, Py_ssize_t n)
    void add_points_avx2(int width, const void *ranks, const void *counts, bint ties,
                         const void *rows, Py_ssize_t k, Py_ssize_t stride, Py_ssize_t n,
                         int32_t *out)

ctypedef fused narrow:
    int8_t
    int16_t


cdef inline void add_points(const narrow *ranks, const narrow *counts, bint ties,
                            const narrow *rows, Py_ssize_t k, Py_ssize_t stride, Py_ssize_t n,
                            int32_t *out) noexcept nogil:
    cdef narrow gap = <narrow>-(1 << (8 * sizeof(narrow) - 1)), other
    cdef narrow better[POINTS_TILE]
    cdef narrow weights[POINTS_TILE]
    cdef Py_ssize_t j, b
    cdef int32_t total
    for b in range(n):
        better[b] = <narrow>(ranks[b] - ties)
        weights[b] = counts[b] & -(ranks[b] > gap)
    for j in range(k):
        total = 0
        for b in range(n):
            other = rows[j * stride + b]
            total += weights[b] * <narrow>((ranks[b] < other) + (better[b] < other))
        out[j] += total


def from_ranks(const narrow[:, ::1] ranks, const narrow[:, ::1] counts, bint ties,
               Py_ssize_t start, Py_ssize_t stop, int32_t[:, :, ::1] out, bint vector):
    """out[d, i, j] += the points of i against j, those for ties only with `ties`.

    Lower ranks are better, and the lowest value of their type is a gap. Both inputs are padded to a
    multiple of 32 blocks. start:stop runs over (d, i).
    """
    cdef Py_ssize_t k = ranks.shape[0], n = ranks.shape[1], left = 0, width, row, d, i
    vector = vector and have_avx2()
    with nogil:
        while left < n:  # The ranks of these blocks stay in the cache.
            width = min(<Py_ssize_t>(POINTS_TILE // sizeof(narrow)), n - left)
            for row in range(start, stop):
                d = row // k
                i = row % k
                if vector:
                    add_points_avx2(sizeof(narrow), &ranks[i, left], &counts[d, left], ties,
                                    &ranks[0, left], k, n, width, &out[d, i, 0])
                else:
                    add_points(&ranks[i, left], &counts[d, left], ties, &ranks[0, left], k, n,
                               width, &out[d, i, 0])
            left += width


def from_outcomes(const int8_t[:, ::1] outcomes, const int32_t[:, ::1] counts, Py_ssize_t start,
                  Py_ssize_t stop, int32_t[:, ::1] out, bint vector):
    """out[d, c] += the points of pair c, where outcomes[b, c] is 1 for a win and 0 for a tie.

    start:stop runs over c. No count may be above 32,767.
    """
    cdef Py_ssize_t n = outcomes.shape[0], width, d, b, j
    cdef int32_t games
    cdef int16_t leads[POINTS_TILE]
    vector = vector and have_avx2()
    with nogil:
        while start < stop:
            width = min(<Py_ssize_t>POINTS_TILE, stop - start)
            for d in range(counts.shape[0]):
                b = 0
                while b < n:
                    memset(leads, 0, width * sizeof(int16_t))
                    games = 0
                    while b < n and games + min(counts[d, b], 32767) <= 32767:
                        if counts[d, b]:
                            add_leads(vector, &outcomes[b, start], <int16_t>counts[d, b], leads,
                                      width)
                            games += counts[d, b]
                        b += 1
                    for j in range(width):
                        out[d, start + j] += games + leads[j]
            start += width
