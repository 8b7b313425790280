"""Permutation tests. A kernel counts extreme draws as it goes, and stores none."""

import numpy as np

from cpython.pycapsule cimport PyCapsule_GetPointer
from libc.math cimport fabs
from libc.stdint cimport int64_t, uint32_t, uint64_t


cdef extern from "numpy/random/bitgen.h":
    ctypedef struct bitgen_t:
        void *state
        uint32_t (*next_uint32)(void *state) noexcept nogil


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


def count_quadratic(const double[::1] scores, const int64_t[::1] tools, const int64_t[::1] offsets,
                    Py_ssize_t k, const double[:, ::1] form, double threshold, Py_ssize_t draws,
                    generator):
    """How many draws have A' form A >= threshold, where A sums each tool's shuffled scores.

    Block b is scores[offsets[b]:offsets[b + 1]]; `form` is k x k, or None for the identity.
    """
    cdef Shuffler shuffler = Shuffler(generator, k)
    cdef const uint32_t *batches = &shuffler.batches[0, 0]
    cdef double[::1] values = np.array(scores), sums = np.empty(k)
    cdef bint identity = form is None
    cdef Py_ssize_t _, b, i, j, start, size, count = 0
    cdef double statistic, row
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
            statistic = 0
            for i in range(k):
                row = sums[i]
                if not identity:
                    row *= form[i, i]
                    for j in range(i):
                        row += 2 * form[i, j] * sums[j]
                statistic += row * sums[i]
            count += statistic >= threshold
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
