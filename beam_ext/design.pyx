"""Sums over the blocks that tools share. Each kernel fills rows start:stop of its output."""

import numpy as np

from libc.stdint cimport int16_t, int32_t, int64_t, uint8_t, uint64_t
from libc.string cimport memset

from simd cimport add_squares, common_bits, have_avx2

cdef enum:
    ROWS = 8  # summed side by side, so that no addition waits for the one before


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
    cdef Py_ssize_t last = stop - 1, b, size, r
    cdef int64_t[:, ::1] sums = np.zeros((weight_of_size.shape[0], ROWS), np.int64)
    cdef const int32_t *rows[ROWS]
    cdef int64_t *own
    with nogil:
        while start < stop:
            for r in range(ROWS):
                rows[r] = &ranks[min(start + r, last), 0]
            for b in range(ranks.shape[1]):
                own = &sums[sizes[b], 0]
                for r in range(ROWS):
                    own[r] += rows[r][b]
            for r in range(min(<Py_ssize_t>ROWS, stop - start)):
                out[start + r] = 0
                for size in range(sums.shape[0]):
                    out[start + r] += weight_of_size[size] * sums[size, r]
                    sums[size, r] = 0
            start += ROWS


def block_squares(const int32_t[:, ::1] ranks, bint vector):
    """Each block's sum of squared ranks."""
    cdef Py_ssize_t i
    squares = np.zeros(ranks.shape[1], np.int64)
    cdef int64_t[::1] out = squares
    vector = vector and have_avx2()
    with nogil:
        for i in range(ranks.shape[0]):
            add_squares(vector, &ranks[i, 0], &out[0], ranks.shape[1])
    return squares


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


cdef enum:
    LOW, HIGH, FIRST, LAST, BELOW, NOT_ABOVE, BY_HIGH


def range_deficits(const int64_t[:, :, ::1] cells, Py_ssize_t start, Py_ssize_t stop,
                   int64_t[:, ::1] out):
    """As `largest_deficits`, for cells that each lie in a range of keys. It adds to `out`.

    `cells` is block by fact by tool. The facts are the LOW and the HIGH key; the FIRST and the LAST
    doubled rank; how many HIGH keys are BELOW the LOW one, and how many are NOT_ABOVE it; and the
    LOW keys in the order of the HIGH ones.

    Where i is sure to be ahead of j, a third tool adds a place to its lead only if the third's
    whole range lies between theirs, and half a place if it touches one of them.
    """
    cdef Py_ssize_t k = cells.shape[2], b, i, j
    cdef int64_t[::1] not_before = np.zeros(k + 1, np.int64), after = np.zeros(k + 1, np.int64)
    cdef int64_t high, low, lead
    with nogil:
        for b in range(cells.shape[0]):
            for i in range(start, stop):
                high = cells[b, HIGH, i]
                for j in range(k):
                    not_before[j + 1] = not_before[j] + (cells[b, BY_HIGH, j] >= high)
                    after[j + 1] = after[j] + (cells[b, BY_HIGH, j] > high)
                for j in range(k):
                    low = cells[b, LOW, j]
                    lead = 2 + not_before[cells[b, NOT_ABOVE, j]] + after[cells[b, BELOW, j]]
                    lead -= (cells[b, LOW, i] == high) + (low == cells[b, HIGH, j])
                    out[i, j] += ((high > low) * (cells[b, LAST, i] - cells[b, FIRST, j])
                                  - (high < low) * lead)


def leads(const int32_t[:, ::1] doubled, const int64_t[::1] sets, Py_ssize_t start, Py_ssize_t stop,
          int16_t[:, :, ::1] out):
    """out[set, i, b] = the wins less the losses of tool i on block b against the tools of the set.

    `doubled` holds doubled mid-ranks, and 0 for a gap.
    """
    cdef Py_ssize_t k = doubled.shape[0], n = doubled.shape[1], each, i, b
    cdef int16_t[:, ::1] by_rank = np.empty((2 * k + 1, n), np.int16)
    cdef int16_t[::1] running = np.empty(n, np.int16)
    cdef int16_t tied
    with nogil:
        for each in range(start, stop):
            memset(&by_rank[0, 0], 0, (2 * k + 1) * n * sizeof(int16_t))
            memset(&running[0], 0, n * sizeof(int16_t))
            for i in range(k):
                if sets[i] == each:
                    for b in range(n):
                        by_rank[doubled[i, b], b] += doubled[i, b] > 0
                        running[b] += doubled[i, b] > 0
            for i in range(1, 2 * k + 1):
                for b in range(n):
                    tied = by_rank[i, b]
                    by_rank[i, b] = running[b] - tied
                    running[b] -= 2 * tied
            for i in range(k):
                for b in range(n):
                    out[each, i, b] = by_rank[doubled[i, b], b]
