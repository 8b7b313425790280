"""How far apart one metric's scores lie, from one sort in place of all pairs. None may be NaN."""

import numpy as np

from libc.math cimport fabs
from libc.stdint cimport int64_t, uint32_t, uint64_t

from sorting cimport sort_present


def has_near_ties(const double[::1] values, double tolerance):
    """Whether two unequal values are within `tolerance` of each other, relative to the higher."""
    cdef Py_ssize_t n = values.shape[0], i
    cdef uint64_t[:, ::1] scratch = np.empty((3, n), np.uint64)
    cdef double low, high
    cdef bint found = False
    with nogil:
        n = sort_present(&values[0], 1, n, &scratch[0, 0], &scratch[1, 0], &scratch[2, 0])
        for i in range(1, n):
            low = values[<uint32_t>scratch[1, i - 1]]
            high = values[<uint32_t>scratch[1, i]]
            if high - low <= tolerance * fabs(high):
                found |= high != low
    return found


cdef void sum_ramps(double[::1] x, double q, double p, double[:, ::1] running,
                    double[::1] out) noexcept nogil:
    """For each of the ascending scores, the sum of its preferences over the others."""
    cdef Py_ssize_t i, full = 0, some = 0
    cdef double coarse, leads
    running[0, 0] = running[0, 1] = 0
    for i in range(x.shape[0]):
        # Running sums of the scores' leading 30 bits are exact, and those of the rest are tiny.
        coarse = <int64_t>(x[i] * 1073741824.0) / 1073741824.0
        running[i + 1, 0] = running[i, 0] + coarse
        running[i + 1, 1] = running[i, 1] + (x[i] - coarse)
        while full < i and x[i] - x[full] > p:
            full += 1
        while some < i and x[i] - x[some] > q:
            some += 1
        out[i] = full
        if some > full:
            leads = (some - full) * coarse - (running[some, 0] - running[full, 0])
            leads += (some - full) * (x[i] - coarse) - (running[some, 1] - running[full, 1])
            out[i] += (leads - (some - full) * q) / (p - q)


def ramp_flows(const double[::1] values, double q, double p):
    """Each score's preferences over the others, less theirs over it. Scores lie in [0, 1].

    A preference is 0 up to a lead of q and 1 above p, and rises evenly in between; q may equal p.
    """
    cdef Py_ssize_t n = values.shape[0], i
    cdef uint64_t[:, ::1] scratch = np.empty((3, n), np.uint64)
    cdef double[::1] rising = np.empty(n), mirrored = np.empty(n)
    cdef double[::1] wins = np.empty(n), losses = np.empty(n)
    cdef double[:, ::1] running = np.empty((n + 1, 2))
    result = np.empty(n)
    cdef double[::1] flows = result
    with nogil:
        if sort_present(&values[0], 1, n, &scratch[0, 0], &scratch[1, 0], &scratch[2, 0]) < n:
            raise ValueError("ramp_flows takes no NaN")
        for i in range(n):
            rising[i] = values[<uint32_t>scratch[1, i]]
            mirrored[n - 1 - i] = -rising[i]
        sum_ramps(rising, q, p, running, wins)
        sum_ramps(mirrored, q, p, running, losses)
        for i in range(n):
            flows[<uint32_t>scratch[1, i]] = wins[i] - losses[n - 1 - i]
    return result
