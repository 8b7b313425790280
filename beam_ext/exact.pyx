"""The exact null distribution of a vector of rank sums, built one block at a time."""

import numpy as np

from libc.stdint cimport int32_t, int64_t, uint64_t


cdef class SumTable:
    """A hash table from vectors of k sums to their probability."""

    cdef int64_t[:, ::1] sums
    cdef double[::1] mass
    cdef int32_t[::1] slots  # 1 + a row of `sums`, or 0
    cdef Py_ssize_t size, capacity, k
    cdef bint symmetric

    def __cinit__(self, Py_ssize_t capacity, Py_ssize_t k, bint symmetric):
        """With `symmetric`, vectors that are permutations of each other are merged."""
        self.sums = np.empty((capacity + 1, k), np.int64)
        self.mass = np.zeros(capacity)
        self.slots = np.zeros(2 << int(capacity).bit_length(), np.int32)
        self.capacity = capacity
        self.k = k
        self.symmetric = symmetric

    cdef bint insert(self, const int64_t *state, const int64_t *move, double mass) noexcept nogil:
        cdef int64_t *new = &self.sums[self.size, 0]
        cdef uint64_t code = 0, last = self.slots.shape[0] - 1
        cdef Py_ssize_t i, j, row
        cdef int64_t value, differs
        for i in range(self.k):
            value = state[i] + move[i]
            if self.symmetric:
                for j in range(i):
                    new[j], value = min(new[j], value), max(new[j], value)
            new[i] = value
        for i in range(self.k):
            code = (code ^ <uint64_t>new[i]) * 0x9E3779B97F4A7C15ULL
            code ^= code >> 32
        while self.slots[code & last]:
            row = self.slots[code & last] - 1
            differs = 0
            for i in range(self.k):
                differs |= self.sums[row, i] ^ new[i]
            if not differs:
                self.mass[row] += mass
                return True
            code += 1
        if self.size == self.capacity:
            return False
        self.mass[self.size] = mass
        self.size += 1
        self.slots[code & last] = <int32_t>self.size
        return True

    def add(self, const int64_t[:, ::1] states, const double[::1] mass,
            const int64_t[:, ::1] moves):
        """Add each state plus each of the equally likely moves; False if the table is full."""
        cdef Py_ssize_t i, j
        cdef bint fits = True
        cdef double share
        with nogil:
            for i in range(states.shape[0]):
                share = mass[i] / moves.shape[0]
                for j in range(moves.shape[0]):
                    fits = fits and self.insert(&states[i, 0], &moves[j, 0], share)
        return fits

    def __len__(self):
        return self.size

    def contents(self):
        """The distinct vectors and their probabilities."""
        return np.asarray(self.sums)[:self.size], np.asarray(self.mass)[:self.size]
