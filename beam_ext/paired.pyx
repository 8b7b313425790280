"""Tests of two tools on the blocks that they share."""

import numpy as np

from libc.math cimport INFINITY, NAN, fabs, ldexp
from libc.stdint cimport int64_t, uint8_t, uint32_t, uint64_t
from libc.string cimport memcpy, memset

from sorting cimport sort_items, tie_end

cdef enum:
    DECADES = 308

cdef double POWERS[2 * DECADES + 2]


cdef void fill_powers():
    cdef int decade
    for decade in range(-DECADES, DECADES + 2):
        POWERS[decade + DECADES] = float(f"1e{decade}")


fill_powers()


cdef inline uint64_t ten_digit_key(double size) noexcept nogil:
    """An integer that orders positive doubles, and ties those equal to 10 significant digits."""
    cdef uint64_t bits
    cdef int64_t decade, offset = 400
    cdef double scaled
    if size == INFINITY:
        return 800 * 9000000000ULL
    if size < 1e-290:
        size *= 1e100
        offset -= 100
    memcpy(&bits, &size, 8)
    decade = ((<int64_t>(bits >> 52) - 1023) * 78913) >> 18  # floor(exponent * log10(2))
    decade += size >= POWERS[DECADES + decade + 1]
    if decade <= 9:
        scaled = size * POWERS[DECADES + 9 - decade]
    else:
        scaled = size / POWERS[DECADES + decade - 9]
    scaled = (scaled + 4503599627370496.0) - 4503599627370496.0  # round half to even
    # A decade has 9e9 values, so rounding up to 1e10 lands on the first key of the next one.
    return (decade + offset) * 9000000000LL + <int64_t>scaled


cdef double signed_rank_tail(const int64_t *ranks, Py_ssize_t n, int64_t bound,
                             double *mass) noexcept nogil:
    """P(the ranks that get a plus sign add up to at most `bound`)."""
    cdef Py_ssize_t i, total, reach = 0
    cdef double tail = 0
    memset(mass, 0, (bound + 1) * sizeof(double))
    mass[0] = 1
    for i in range(n):  # Counts stay below 2^1000, which a double holds.
        reach = min(reach + ranks[i], bound)
        for total in range(reach, ranks[i] - 1, -1):
            mass[total] += mass[total - ranks[i]]
    for total in range(bound + 1):
        tail += mass[total]
    return ldexp(tail, -<int>n)


def signed_ranks(const double[:, ::1] scores, const int64_t[::1] first, const int64_t[::1] second,
                 Py_ssize_t most_exact, double[:, ::1] out):
    """Wilcoxon's test of each pair of rows.

    A row of `out` receives V (the rank sum where `first` is larger), the sum of squared ranks,
    the exact two-sided p (NaN if n > most_exact), and n, the number of non-zero differences.
    """
    cdef Py_ssize_t blocks = scores.shape[1], pair, b, n, at, stop
    cdef uint64_t[::1] keys = np.empty(blocks, np.uint64)
    cdef uint64_t[::1] items = np.empty(blocks, np.uint64), spare = np.empty(blocks, np.uint64)
    cdef uint8_t[::1] positive = np.empty(blocks, np.uint8)
    cdef int64_t[::1] doubled = np.empty(blocks, np.int64)
    cdef double[::1] mass = np.empty(min(blocks, most_exact + 1) ** 2 + 2)
    cdef double difference, squares
    cdef int64_t v, rank
    with nogil:
        for pair in range(first.shape[0]):
            n = 0
            for b in range(blocks):
                difference = scores[first[pair], b] - scores[second[pair], b]
                if fabs(difference) > 0:  # neither a gap, a zero, nor two equal infinities
                    keys[n] = ten_digit_key(fabs(difference))
                    positive[n] = difference > 0
                    items[n] = n
                    n += 1
            sort_items(&keys[0], &items[0], &spare[0], n)
            v = at = 0
            squares = 0
            while at < n:
                stop = tie_end(&keys[0], &items[0], at, n)
                rank = at + stop + 1
                squares += <double>rank * rank * (stop - at)
                while at < stop:
                    v += rank * positive[<uint32_t>items[at]]
                    doubled[at] = rank
                    at += 1
            out[pair, 0] = v / 2.0
            out[pair, 1] = squares / 4
            out[pair, 2] = NAN
            out[pair, 3] = n
            if n <= most_exact:
                v = min(v, n * (n + 1) - v)
                out[pair, 2] = min(1.0, 2 * signed_rank_tail(&doubled[0], n, v, &mass[0]))


def rank_difference_cdf(const int64_t[::1] sizes):
    """P(D <= -m), ..., P(D <= 0), where m = sum(sizes - 1).

    D adds up one rank difference per block, with P(d) = (s - |d|) / (s (s - 1)) for 0 < |d| < s.
    That triangle is two running sums less its apex, so a block costs O(m). Only the lower half is
    kept, where the sums grow from left to right and small tails keep their relative accuracy.
    """
    cdef Py_ssize_t top = np.sum(sizes) - sizes.shape[0], m = 0, b, s, x
    result = np.ones(top + 1)
    cdef double[::1] cdf = result
    cdef double[::1] once = np.empty(top + 1), twice = np.empty(top + 1)
    cdef double running, window, scale
    with nogil:
        for b in range(sizes.shape[0]):
            s = sizes[b]
            for x in range(m + 1, m + s):  # F(d) = 1 - F(-d - 1)
                cdf[x] = 1.0 - cdf[2 * m - x - 1] if x < 2 * m else 1.0
            m += s - 1
            running = window = 0
            for x in range(m + 1):
                running += cdf[x] - cdf[x - s] if x >= s else cdf[x]
                once[x] = running
                window += running - once[x - s] if x >= s else running
                twice[x] = window
            scale = 1.0 / (<double>s * (s - 1))
            for x in range(m, -1, -1):
                cdf[x] = (twice[x] - s * cdf[x - s + 1] if x >= s - 1 else twice[x]) * scale
                if cdf[x] < 1e-305:  # Subnormal numbers are slow and inexact.
                    cdf[x] = 0
    return result
