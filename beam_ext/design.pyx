"""Sums over the blocks that tools share. Each kernel fills rows start:stop of its output."""

import numpy as np

from libc.stdint cimport int32_t, int64_t, uint8_t, uint64_t

from simd cimport common_bits, have_avx2


def shared_counts(const uint64_t[:, ::1] bits, Py_ssize_t start, Py_ssize_t stop,
                  int64_t[:, ::1] out, bint vector):
    """out[i, j] = the number of blocks that both have, from one bit mask a row."""
    cdef Py_ssize_t i, j
    vector = vector and have_avx2()
    with nogil:
        for i in range(start, stop):
            for j in range(i + 1):
                out[i, j] = common_bits(&bits[i, 0], &bits[j, 0], bits.shape[1], vector)
                out[j, i] = out[i, j]


def shared_weights(const uint8_t[:, ::1] by_block, const double[::1] weights, Py_ssize_t start,
                   Py_ssize_t stop, double[:, ::1] out):
    """out[i, j] += the weights of the blocks that both have; `by_block` is block x tool."""
    cdef Py_ssize_t i, j, b
    cdef double weight
    with nogil:
        for i in range(start, stop):
            for b in range(by_block.shape[0]):
                if by_block[b, i]:
                    weight = weights[b]
                    for j in range(by_block.shape[1]):
                        out[i, j] += weight * by_block[b, j]


def weighted_rank_sums(const int32_t[:, ::1] ranks, const int64_t[::1] sizes,
                       const double[::1] weight_of_size, Py_ssize_t start, Py_ssize_t stop,
                       double[::1] out):
    """out[i] = sum over blocks of weight_of_size[size] * rank.

    Ranks are added as integers within each size, so the order of the blocks does not matter.
    """
    cdef Py_ssize_t i, b, size
    cdef int64_t[::1] sums = np.zeros(weight_of_size.shape[0], np.int64)
    with nogil:
        for i in range(start, stop):
            for b in range(ranks.shape[1]):
                sums[sizes[b]] += ranks[i, b]
            out[i] = 0
            for size in range(sums.shape[0]):
                out[i] += weight_of_size[size] * sums[size]
                sums[size] = 0


def count_wins(const int32_t[:, ::1] ranks, const int32_t[:, ::1] counts, bint or_ties,
               Py_ssize_t start, Py_ssize_t stop, int32_t[:, :, ::1] out):
    """out[d, i, j] = the blocks on which i beats (or ties) j, block b counted counts[d, b] times.

    `ranks` is 0 for a gap and otherwise positive, lower being better. start:stop runs over (d, i).
    """
    cdef Py_ssize_t k = ranks.shape[0], n = ranks.shape[1], row, d, i, j, b
    cdef int32_t[::1] own = np.empty(n, np.int32)
    cdef int32_t total
    with nogil:
        for row in range(start, stop):
            d = row // k
            i = row % k
            for b in range(n):
                own[b] = counts[d, b] * (ranks[i, b] > 0)
            for j in range(k):
                total = 0
                for b in range(n):
                    total += own[b] & -<int32_t>(ranks[i, b] < ranks[j, b] + or_ties)
                out[d, i, j] = total


def largest_deficits(const int32_t[:, ::1] ranks, const int32_t[::1] gaps, Py_ssize_t start,
                     Py_ssize_t stop, int64_t[:, ::1] out):
    """out[i, j] = the largest sum of rank(i) - rank(j) over all fillings of the gaps.

    `ranks` holds doubled mid-ranks among the scores present, and 0 for a gap; `gaps` holds twice
    the number of gaps in each block. The output is doubled too.
    """
    cdef Py_ssize_t i, j, b
    cdef int32_t last = <int32_t>(2 * ranks.shape[0]), mine, theirs
    cdef int64_t total
    with nogil:
        for i in range(start, stop):
            for j in range(ranks.shape[0]):
                total = 0
                for b in range(ranks.shape[1]):
                    mine = ranks[i, b]
                    theirs = ranks[j, b]
                    if mine == 0:  # i goes last, and j first if it is missing too
                        mine = last
                    elif mine > theirs:  # every gap fits between them
                        mine += gaps[b]
                    total += mine - max(theirs, 2)
                out[i, j] = total
