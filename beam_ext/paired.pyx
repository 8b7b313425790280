"""Tests of two tools on the blocks that they share."""

import numpy as np

from libc.math cimport INFINITY, NAN, fabs, ldexp
from libc.stdint cimport int32_t, int64_t, uint32_t, uint64_t
from libc.string cimport memcpy, memset

from sorting cimport sort_items


cdef extern from "counting.h" nogil:
    void count_smaller_avx2(const int32_t *keys, Py_ssize_t n, int32_t *out)

cdef enum:
    DECADES = 308
    MOST_COUNTED = 256  # Up to here, comparing all differences is faster than sorting them.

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


cdef double signed_rank_cdf(const int64_t *ranks, Py_ssize_t n, int64_t bound,
                            double *mass) noexcept nogil:
    """P(the ranks that get a plus sign add up to at most `bound`)."""
    cdef Py_ssize_t i, total, reach = 0
    cdef double tail = 0
    if bound < 0:
        return 0
    memset(mass, 0, (bound + 1) * sizeof(double))
    mass[0] = 1
    for i in range(n):  # Counts stay below 2^1000, which a double holds.
        reach = min(reach + ranks[i], bound)
        for total in range(reach, ranks[i] - 1, -1):
            mass[total] += mass[total - ranks[i]]
    for total in range(bound + 1):
        tail += mass[total]
    return ldexp(tail, -<int>n)


cdef double exact_tail(int64_t *doubled, Py_ssize_t n, int64_t positive, int64_t negative,
                       int side, double *mass) noexcept nogil:
    """The tail of V on the given side, or the smaller one. It may halve the doubled ranks."""
    cdef int64_t odd = 0, total = positive + negative
    cdef int64_t bound = negative if side > 0 else positive if side < 0 else min(positive, negative)
    cdef Py_ssize_t i
    for i in range(n):
        odd |= doubled[i] & 1
    if not odd:
        for i in range(n):
            doubled[i] >>= 1
        bound, total = bound >> 1, total >> 1
    if 2 * bound <= total:
        return signed_rank_cdf(doubled, n, bound, mass)
    return 1 - signed_rank_cdf(doubled, n, total - bound - 1, mass)


cdef inline int32_t coarse_key(double size) noexcept nogil:
    """The leading bits. Those of two sizes that tie to 10 digits differ by at most 1."""
    cdef uint64_t bits
    memcpy(&bits, &size, 8)
    return <int32_t>(bits >> 32 & 0x7FFFFFFF)


cdef class Ranker:
    """Mid-ranks of the sizes of differences."""

    cdef double[::1] differences, in_order
    cdef uint64_t[:, ::1] scratch
    cdef int64_t[::1] doubled  # twice the ranks, in ascending order
    cdef int32_t coarse[MOST_COUNTED + 32]
    cdef int32_t smaller[MOST_COUNTED + 32]
    cdef int64_t positive  # the sum of `doubled` over the positive differences
    cdef double ties  # the sum of t^3 - t over the groups of t tied sizes

    def __cinit__(self, Py_ssize_t most):
        self.differences, self.in_order = np.empty((2, most + 1))
        self.scratch = np.empty((3, most + 1), np.uint64)
        self.doubled = np.empty(most + 1, np.int64)

    cdef void rank_part(self, const double *values, Py_ssize_t n, int64_t below) noexcept nogil:
        """Rank n differences that all lie above `below` others."""
        cdef uint64_t *keys = &self.scratch[0, 0]
        cdef uint64_t *items = &self.scratch[1, 0]
        cdef Py_ssize_t i, at = 0, stop
        cdef int64_t rank
        for i in range(n):
            keys[i], items[i] = ten_digit_key(fabs(values[i])), i
        sort_items(keys, items, &self.scratch[2, 0], n)
        while at < n:
            stop = at + 1
            while stop < n and keys[<uint32_t>items[stop]] == keys[<uint32_t>items[at]]:
                stop += 1
            rank = 2 * below + at + stop + 1
            self.ties += (stop - at - 1.0) * (stop - at) * (stop - at + 1)
            while at < stop:
                self.positive += rank * (values[<uint32_t>items[at]] > 0)
                self.doubled[below + at] = rank
                at += 1

    cdef bint rank_distinct(self, Py_ssize_t n) noexcept nogil:
        """Take the counts of smaller sizes as the ranks, unless two sizes are close."""
        cdef const double *values = &self.differences[0]
        cdef int64_t *doubled = &self.doubled[0]
        cdef int32_t ordered[MOST_COUNTED]
        cdef int32_t total = 0, positive = 0, close = 0
        cdef Py_ssize_t i
        for i in range(n):
            total += self.smaller[i]
        if 2 * total != n * (n - 1):  # Equal keys make it smaller.
            return False
        for i in range(n):
            ordered[self.smaller[i]] = self.coarse[i]
            positive += (self.smaller[i] + 1) * (values[i] > 0)
        for i in range(1, n):
            close |= ordered[i] - ordered[i - 1] == 1
        if close:
            return False
        for i in range(n):
            doubled[i] = 2 * i + 2
        self.positive = 2 * positive
        return True

    cdef void rank_by_counting(self, Py_ssize_t n) noexcept nogil:
        """Order the sizes by their leading bits, and round only the few that are close."""
        cdef const double *values = &self.differences[0]
        cdef double *in_order = &self.in_order[0]
        cdef int64_t *doubled = &self.doubled[0]
        cdef int32_t taken[MOST_COUNTED]
        cdef Py_ssize_t i, at = 0, stop
        cdef int64_t positive = 0
        for i in range(n):
            self.coarse[i] = coarse_key(values[i])
        count_smaller_avx2(self.coarse, n, self.smaller)
        if self.rank_distinct(n):
            return
        for i in range(n):
            taken[i] = <int32_t>i
        for i in range(n):
            in_order[taken[self.smaller[i]]] = values[i]
            taken[self.smaller[i]] += 1
        while at < n:
            stop = at + 1
            while stop < n and coarse_key(in_order[stop]) - coarse_key(in_order[stop - 1]) <= 1:
                stop += 1
            if stop == at + 1:
                doubled[at] = 2 * stop
                positive += 2 * stop * (in_order[at] > 0)
            else:
                self.rank_part(in_order + at, stop - at, at)
            at = stop
        self.positive += positive


def signed_ranks(const double[:, ::1] scores, const int64_t[::1] first, const int64_t[::1] second,
                 Py_ssize_t most_exact, bint pratt, int side, bint vector, double[:, ::1] out):
    """Wilcoxon's test of each pair of rows. With `pratt`, zeros take up the lowest ranks.

    A row of `out` receives V (the rank sum where `first` is larger), the sum of the other ranks,
    the sum of squared ranks, the exact tail (NaN if n > most_exact), and n, the number of non-zero
    differences. The tail is the upper one if `side` is 1, the lower if -1, and else the smaller.
    """
    cdef Py_ssize_t blocks = scores.shape[1], pair, b, n, zeros, plus
    cdef Ranker ranker = Ranker(blocks)
    cdef double *differences = &ranker.differences[0]
    cdef Py_ssize_t longest = blocks if pratt else min(blocks, most_exact)  # the highest rank
    cdef double[::1] mass = np.empty(min(blocks, most_exact) * (longest + 1) + 2)
    cdef const double *x
    cdef const double *y
    cdef double difference
    cdef int64_t positive, negative
    with nogil:
        for pair in range(first.shape[0] if blocks else 0):
            x, y = &scores[first[pair], 0], &scores[second[pair], 0]
            n = zeros = plus = 0
            for b in range(blocks):
                differences[n] = difference = x[b] - y[b]
                n += fabs(difference) > 0  # neither a gap, a zero, nor two equal infinities
            for b in range(blocks if pratt else 0):
                zeros += x[b] == y[b]
                plus += x[b] > y[b]
            ranker.positive, ranker.ties = 0, 0
            if vector and n <= MOST_COUNTED:
                ranker.rank_by_counting(n)
            else:
                ranker.rank_part(differences, n, 0)
            positive = ranker.positive + 2 * zeros * plus
            negative = n * (n + 1 + 2 * zeros) - positive
            out[pair, 0] = positive / 2.0
            out[pair, 1] = negative / 2.0
            out[pair, 2] = (n * (n + 1.0) * (2 * n + 1) / 6 - ranker.ties / 12
                            + <double>zeros * n * (n + 1 + zeros))
            out[pair, 3] = NAN
            out[pair, 4] = n
            if n <= most_exact:
                for b in range(n):
                    ranker.doubled[b] += 2 * zeros
                out[pair, 3] = exact_tail(&ranker.doubled[0], n, positive, negative, side, &mass[0])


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
