"""The extremes of many paired statistics when the signs of whole units are flipped.

`bits` is word by pattern, and a set bit flips a unit. The statistic of a pair is the signed sum of
the difference of two rows, times the pair's scale.
"""

import numpy as np

from libc.stdint cimport int64_t, uint64_t
from libc.string cimport memset

from simd cimport have_avx2


cdef extern from "flips.h" nogil:
    enum: ROWS
    void add_word(bint vector, const double *table, int nibbles, const uint64_t *bits,
                  Py_ssize_t flips, double *sums)
    void widen(bint vector, const double *a, const double *b, double scale, Py_ssize_t n,
               double *low, double *high)


cdef void flip_rows(const double **a, const double **b, const double *scale, Py_ssize_t units,
                    const uint64_t[:, ::1] bits, double *sums, bint vector) noexcept nogil:
    """Pattern by row: the signed sums of (a - b) * scale, for ROWS rows."""
    cdef double table[16][16][ROWS]
    cdef double term[ROWS]
    cdef Py_ssize_t word, n, place, unit, signs, r, nibbles
    memset(sums, 0, bits.shape[1] * ROWS * sizeof(double))
    for word in range(bits.shape[0]):
        nibbles = min(16, (units - 64 * word + 3) // 4)
        for n in range(nibbles):
            memset(table[n][0], 0, ROWS * sizeof(double))
            for place in range(4):
                unit = 64 * word + 4 * n + place
                for r in range(ROWS):
                    term[r] = (a[r][unit] - b[r][unit]) * scale[r] if unit < units else 0
                for signs in range(1 << place):
                    for r in range(ROWS):
                        table[n][signs + (1 << place)][r] = table[n][signs][r] - term[r]
                        table[n][signs][r] += term[r]
        add_word(vector, &table[0][0][0], <int>nibbles, &bits[word, 0], bits.shape[1], sums)


def by_pair(const double[:, ::1] rows, const int64_t[::1] first, const int64_t[::1] second,
            const double[::1] scale, const uint64_t[:, ::1] bits, bint vector):
    """The lowest and the highest statistic of each pattern, by flipping each pair's differences."""
    cdef Py_ssize_t flips = bits.shape[1], start = 0, pair, r
    cdef const double *a[ROWS]
    cdef const double *b[ROWS]
    cdef double own[ROWS]
    ends = np.full((2, flips * ROWS), [[np.inf], [-np.inf]])
    cdef double[:, ::1] out = ends
    cdef double[::1] sums = np.empty(flips * ROWS), zeros = np.zeros(flips * ROWS)
    vector = vector and have_avx2()
    with nogil:
        while start < first.shape[0]:
            for r in range(ROWS):
                pair = min(start + r, first.shape[0] - 1)
                a[r], b[r], own[r] = &rows[first[pair], 0], &rows[second[pair], 0], scale[pair]
            flip_rows(a, b, own, rows.shape[1], bits, &sums[0], vector)
            widen(vector, &sums[0], &zeros[0], 1, flips * ROWS, &out[0, 0], &out[1, 0])
            start += ROWS
    return ends[0].reshape(flips, ROWS).min(axis=1), ends[1].reshape(flips, ROWS).max(axis=1)


def by_row(const double[:, ::1] rows, const int64_t[::1] first, const int64_t[::1] second,
           const double[::1] scale, const uint64_t[:, ::1] bits, bint vector):
    """The same, by flipping the rows, which is quicker if they are far fewer than the pairs."""
    cdef Py_ssize_t flips = bits.shape[1], count = rows.shape[0], start = 0, pair, r, f
    cdef const double *a[ROWS]
    cdef const double *b[ROWS]
    cdef double ones[ROWS]
    ends = np.full((2, flips), [[np.inf], [-np.inf]])
    cdef double[:, ::1] out = ends, flipped = np.empty((count, flips))
    cdef double[::1] sums = np.empty(flips * ROWS), zeros = np.zeros(rows.shape[1])
    vector = vector and have_avx2()
    with nogil:
        while start < count:
            for r in range(ROWS):
                a[r], b[r], ones[r] = &rows[min(start + r, count - 1), 0], &zeros[0], 1
            flip_rows(a, b, ones, rows.shape[1], bits, &sums[0], vector)
            for r in range(min(<Py_ssize_t>ROWS, count - start)):
                for f in range(flips):
                    flipped[start + r, f] = sums[ROWS * f + r]
            start += ROWS
        for pair in range(first.shape[0]):
            widen(vector, &flipped[first[pair], 0], &flipped[second[pair], 0], scale[pair], flips,
                  &out[0, 0], &out[1, 0])
    return ends[0], ends[1]
