"""Permutations and resamples. A test counts extreme draws as it goes, and stores none."""

import functools

import numpy as np

from cpython.pycapsule cimport PyCapsule_GetPointer
from libc.math cimport fabs
from libc.stdint cimport int8_t, int32_t, int64_t, uint8_t, uint32_t, uint64_t
from libc.string cimport memset

from simd cimport have_avx2


cdef extern from "numpy/random/bitgen.h":
    ctypedef struct bitgen_t:
        void *state
        uint64_t (*next_uint64)(void *state) noexcept nogil
        uint32_t (*next_uint32)(void *state) noexcept nogil


cdef extern from "shuffle.h" nogil:
    ctypedef struct packed_block:
        int8_t ranks[16]
        int8_t places[16]
        double weight
        int64_t size

    ctypedef struct packed_batch:
        const uint8_t *orders[4]
        uint64_t rows[4]
        uint32_t stop, product, threshold

    void shuffle_packed_avx2(bitgen_t *bits, const packed_batch *batches, packed_block *blocks,
                             Py_ssize_t n)
    void sum_packed_avx2(const packed_block *blocks, Py_ssize_t n, double *sums)
    void weigh_packed_avx2(const packed_block *blocks, Py_ssize_t n, double *sums)

cdef enum:
    PACKED = 16  # the bytes of one register
    TABLES = 4  # for one batch, which has at most 11 swaps


cdef class Shuffler:
    """Fisher-Yates shuffles that take several indices from each random word.

    Multiplying a word by the bounds i, i - 1, ... in turn yields one index each in the high half.
    Redrawing words whose last low half is under 2^32 mod (the product) makes them exactly uniform.
    """

    cdef object generator
    cdef bitgen_t *bits
    # For a batch that starts at bound i: the bound it stops above, its product, its threshold.
    cdef uint32_t[:, ::1] batches

    def __cinit__(self, generator, Py_ssize_t longest):
        cdef Py_ssize_t i, bound
        cdef uint64_t product
        self.generator = generator
        self.bits = <bitgen_t *>PyCapsule_GetPointer(generator.capsule, "BitGenerator")
        self.batches = np.empty((longest + 1, 3), np.uint32)
        for i in range(2, longest + 1):
            product = i
            bound = i - 1
            while bound > 1 and product * bound < 1 << 29:
                product *= bound
                bound -= 1
            self.batches[i, 0] = <uint32_t>bound
            self.batches[i, 1] = <uint32_t>product
            self.batches[i, 2] = <uint32_t>(0x100000000ULL % product)


cdef inline void shuffle(bitgen_t *bits, const uint32_t *batches, double *values,
                         uint32_t n) noexcept nogil:
    cdef uint64_t word
    cdef uint32_t stop
    while n > 1:
        word = bits.next_uint32(bits.state)
        while <uint32_t>(word * batches[3 * n + 1]) < batches[3 * n + 2]:
            word = bits.next_uint32(bits.state)
        stop = batches[3 * n]
        while n > stop:
            word = <uint64_t><uint32_t>word * n
            n -= 1
            values[n], values[word >> 32] = values[word >> 32], values[n]


cdef const double *first_cell(const double[:, ::1] form) except? NULL:
    if form is None:
        return NULL
    return &form[0, 0]


cdef inline double quadratic(const double *sums, Py_ssize_t k, const double *form) noexcept nogil:
    """sums' form sums, for a symmetric k x k form, or NULL for the identity."""
    cdef Py_ssize_t i, j
    cdef double total = 0, row
    for i in range(k):
        row = sums[i]
        if form:
            row *= form[i * k + i]
            for j in range(i):
                row += 2 * form[i * k + j] * sums[j]
        total += row * sums[i]
    return total


def count_quadratic(const double[::1] scores, const int64_t[::1] tools, const int64_t[::1] offsets,
                    Py_ssize_t k, const double[:, ::1] form, double threshold, Py_ssize_t draws,
                    generator):
    """How many draws have A' form A >= threshold, where A sums each tool's shuffled scores.

    Block b is scores[offsets[b]:offsets[b + 1]]; `form` is k x k, or None for the identity.
    """
    cdef Shuffler shuffler = Shuffler(generator, k)
    cdef const uint32_t *batches = &shuffler.batches[0, 0]
    cdef double[::1] values = np.array(scores), sums = np.empty(k)
    cdef const double *matrix = first_cell(form)
    cdef Py_ssize_t _, b, i, start, size, count = 0
    with nogil:
        for _ in range(draws):
            for i in range(k):
                sums[i] = 0
            for b in range(offsets.shape[0] - 1):
                start = offsets[b]
                size = offsets[b + 1] - start
                shuffle(shuffler.bits, batches, &values[start], <uint32_t>size)
            for b in range(offsets.shape[0] - 1):
                start = offsets[b]
                size = offsets[b + 1] - start
                if size == k:
                    for i in range(k):
                        sums[i] += values[start + i]
                else:
                    for i in range(start, start + size):
                        sums[tools[i]] += values[i]
            count += quadratic(&sums[0], k, matrix) >= threshold
    return count


@functools.cache
def swap_orders(bound, swaps):
    """What each choice of indices below bound, bound - 1, ... makes of 0, ..., 15; one a row."""
    orders = np.arange(PACKED, dtype=np.uint8)[None]
    for size in range(bound, bound - swaps, -1):
        orders = np.repeat(orders, size, axis=0)
        rows = np.arange(len(orders))
        picked = orders[rows, rows % size]
        orders[rows, rows % size] = orders[:, size - 1].copy()
        orders[:, size - 1] = picked
    return orders


cdef class SwapTables:
    """Each outcome of a few successive swaps of Fisher-Yates, as an order of 16 bytes."""

    cdef packed_batch batches[PACKED + 1]
    cdef list tables

    def __cinit__(self, Shuffler shuffler):
        cdef Py_ssize_t n, t, bound, swaps
        cdef packed_batch *batch
        cdef const uint8_t[:, ::1] table
        self.tables = []
        for n in range(2, shuffler.batches.shape[0]):
            batch = &self.batches[n]
            batch.stop = shuffler.batches[n, 0]
            batch.product = shuffler.batches[n, 1]
            batch.threshold = shuffler.batches[n, 2]
            bound = n
            for t in range(TABLES):
                swaps = (bound - batch.stop) // (TABLES - t)
                table = swap_orders(bound, swaps)
                self.tables.append(table)
                batch.orders[t] = &table[0, 0]
                batch.rows[t] = table.shape[0]
                bound -= swaps


def count_packed(const int32_t[::1] ranks, const double[::1] weights, const int64_t[::1] tools,
                 const int64_t[::1] offsets, Py_ssize_t k, const double[:, ::1] form,
                 double threshold, Py_ssize_t draws, generator):
    """`count_quadratic`, draw for draw, for scores that are centred ranks times a block's weight.

    A block is shuffled within one register. Needs AVX2 and at most 16 tools.
    """
    if not have_avx2() or k > PACKED:
        raise RuntimeError("count_packed needs AVX2 and at most 16 tools")
    cdef Shuffler shuffler = Shuffler(generator, k)
    cdef SwapTables swaps = SwapTables(shuffler)
    cdef Py_ssize_t n = weights.shape[0], _, b, i, count = 0
    cdef double[:, ::1] memory = np.zeros((n + 1, sizeof(packed_block) // sizeof(double)))
    cdef packed_block *blocks = <packed_block *>&memory[0, 0]
    cdef const double *matrix = first_cell(form)
    cdef bint weighted = False
    cdef double sums[PACKED]
    with nogil:
        for b in range(n):
            blocks[b].size = offsets[b + 1] - offsets[b]
            blocks[b].weight = weights[b]
            weighted |= weights[b] != 1
            memset(blocks[b].places, -1, PACKED)
            for i in range(blocks[b].size):
                blocks[b].ranks[i] = <int8_t>ranks[offsets[b] + i]
                blocks[b].places[tools[offsets[b] + i]] = <int8_t>i
        for _ in range(draws):
            shuffle_packed_avx2(shuffler.bits, swaps.batches, blocks, n)
            if weighted:
                weigh_packed_avx2(blocks, n, sums)
            else:
                sum_packed_avx2(blocks, n, sums)
            count += quadratic(sums, k, matrix) >= threshold
    return count


def count_linear(const double[::1] x, const double[::1] y, bint absolute, double threshold,
                 Py_ssize_t draws, generator):
    """How many shuffles of y have x . y, or its absolute value, at or above the threshold."""
    cdef Py_ssize_t n = x.shape[0], _, i, count = 0
    cdef Shuffler shuffler = Shuffler(generator, n)
    cdef const uint32_t *batches = &shuffler.batches[0, 0]
    cdef double[::1] values = np.array(y)
    cdef double total
    with nogil:
        for _ in range(draws):
            shuffle(shuffler.bits, batches, &values[0], <uint32_t>n)
            total = 0
            for i in range(n):
                total += x[i] * values[i]
            count += (fabs(total) if absolute else total) >= threshold
    return count
