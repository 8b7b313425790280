"""Summaries of runs, under many resamples at once and for many pairs of tools.

A stack of resamples is an array of counts that is group by unit by LANES. Each unit is something
that a bootstrap draws, and each lane of a group is one resample, so that loops over the lanes can
use vector instructions. The counts of a stratified bootstrap are bytes, so that more of them stay
in the cache: the chance that a unit is drawn 256 times is below 1e-500.
"""

from cpython.pycapsule cimport PyCapsule_GetPointer
from libc.math cimport NAN
from libc.stdint cimport int64_t, uint8_t, uint64_t
from libc.string cimport memcpy, memset

from simd cimport PREFETCH


cdef extern from "numpy/random/bitgen.h":
    ctypedef struct bitgen_t:
        void *state
        uint64_t (*next_uint64)(void *state) noexcept nogil


cdef extern from "summaries.h" nogil:
    enum: WIDTH
    void widen_counts(bint vector, const uint8_t *counts, const int64_t *units, Py_ssize_t n,
                      double *out)
    void add_between(
        bint vector, const double *values, const double *weights, const double *counts,
        Py_ssize_t n, const double *low, const double *high, const double *sliver, double *below,
        double *sums,
    )
    void sum_counted(bint vector, const double *values, const int64_t *units, Py_ssize_t n,
                     const uint8_t *counts, double *sums)


ctypedef fused count:
    uint8_t
    double

cdef enum:
    SPARE_BITS = 26
    STEP = 16  # the values that are passed at once

LANES = WIDTH


cdef void draw_stratum(bitgen_t *bits, uint64_t size, uint8_t *counts) noexcept nogil:
    """For each lane, count how often each of `size` units is drawn in `size` - 1 draws, or in 1.

    Multiplying a random fraction by `size` gives an index and a new fraction. A word is used while
    at least SPARE_BITS of it are left, which keeps every probability right to 1 in 2^26.
    """
    cdef int needed = 1, point
    cdef uint64_t fraction, mask, t = 0, total = (size - (size > 1)) * WIDTH, stop, per_word
    while size >> needed:
        needed += 1
    point = 64 - needed
    mask = (<uint64_t>1 << point) - 1
    per_word = max(1, (point - SPARE_BITS) // needed)
    memset(counts, 0, size * WIDTH)
    while t < total:
        fraction = bits.next_uint64(bits.state) >> needed
        stop = min(t + per_word, total)
        while t < stop:
            fraction *= size
            counts[(fraction >> point) * WIDTH + t % WIDTH] += 1
            fraction &= mask
            t += 1


def stratified_counts(generator, const int64_t[::1] starts, uint8_t[:, :, ::1] counts):
    """Resample the units of each stratum. Stratum s holds the units from starts[s] on."""
    cdef bitgen_t *bits = <bitgen_t *>PyCapsule_GetPointer(generator.capsule, "BitGenerator")
    cdef Py_ssize_t group, s
    with nogil:
        for group in range(counts.shape[0]):
            for s in range(starts.shape[0] - 1):
                draw_stratum(bits, starts[s + 1] - starts[s], &counts[group, starts[s], 0])


cdef void trim(
    const double *values, const double *weights, const int64_t *units, Py_ssize_t n, double share,
    const count *counts, const double *totals, double *out, bint vector
) noexcept nogil:
    cdef double low[WIDTH]
    cdef double high[WIDTH]
    cdef double sliver[WIDTH]
    cdef double below[WIDTH]
    cdef double sums[WIDTH]
    cdef double times[STEP * WIDTH]
    cdef Py_ssize_t at = 0, step, i, lane, unfinished = 0
    for lane in range(WIDTH):
        below[lane], sums[lane] = 0, 0
        low[lane] = share * totals[lane]
        high[lane] = totals[lane] - low[lane]
        # Rounding must not let in a trace of an extreme value that lies just outside the cut.
        sliver[lane] = 1e-12 * totals[lane]
    while at < n and unfinished < WIDTH:
        step = min(<Py_ssize_t>STEP, n - at)
        for i in range(at + step, min(at + step + STEP, n)):
            PREFETCH(counts + WIDTH * units[i])
        if count is uint8_t:
            widen_counts(vector, counts, units + at, step, times)
        else:
            for i in range(step):
                memcpy(times + WIDTH * i, counts + WIDTH * units[at + i], WIDTH * sizeof(double))
        add_between(vector, values + at, weights + at, times, step, low, high, sliver, below, sums)
        at += step
        while unfinished < WIDTH and below[unfinished] >= high[unfinished]:
            unfinished += 1
    for lane in range(WIDTH):
        out[lane] = sums[lane] / (high[lane] - low[lane]) if totals[lane] > 0 else NAN


def trimmed_means(
    const double[::1] values, const double[::1] weights, const int64_t[::1] units,
    const int64_t[::1] starts, const double[::1] shares, const count[:, :, ::1] counts,
    const double[:, :, ::1] totals, double[:, :, ::1] out, bint vector,
):
    """Each tool's mean without the lowest and the highest `shares` of the weight.

    Tool i has the values from starts[i] on, in ascending order. A value weighs its weight times the
    count of its unit, and `totals` holds the sums of these. It and `out` are group by tool by lane.
    """
    cdef Py_ssize_t group, i, at
    with nogil:
        for group in range(counts.shape[0]):
            for i in range(starts.shape[0] - 1):
                at = starts[i]
                trim(
                    &values[at], &weights[at], &units[at], starts[i + 1] - at, shares[i],
                    &counts[group, 0, 0], &totals[group, i, 0], &out[group, i, 0], vector,
                )


def cell_sums(
    const double[::1] values, const int64_t[::1] units, const int64_t[::1] starts,
    const uint8_t[:, :, ::1] counts, double[:, :, ::1] out, bint vector,
):
    """The sum of each cell's values, times the counts of their units: group by cell by lane."""
    cdef Py_ssize_t group, cell, at
    with nogil:
        for group in range(counts.shape[0]):
            for cell in range(starts.shape[0] - 1):
                at = starts[cell]
                sum_counted(vector, &values[0] + at, &units[0] + at, starts[cell + 1] - at,
                            &counts[group, 0, 0], &out[group, cell, 0])


cdef double share_above(
    const double *a, Py_ssize_t n_a, const double *b, Py_ssize_t n_b
) noexcept nogil:
    """The share of the pairs in which a is above b, a tie being half. Both are in order."""
    cdef Py_ssize_t i, below = 0, not_above = 0
    cdef int64_t doubled = 0
    for i in range(n_a):
        while below < n_b and b[below] < a[i]:
            below += 1
        not_above = max(not_above, below)
        while not_above < n_b and b[not_above] == a[i]:
            not_above += 1
        doubled += below + not_above
    return doubled / (2.0 * n_a * n_b)


def improvement(
    const double[::1] values, const int64_t[::1] starts, const double[::1] weights,
    const int64_t[::1] first, const int64_t[::1] second, double[::1] out,
):
    """For each pair of tools, the weighted mean of `share_above` over the datasets of both.

    The cell of tool i and dataset d has the values from starts[i * n + d] on, in ascending order.
    """
    cdef Py_ssize_t pair, d, a, b, n = weights.shape[0]
    cdef double total, weight
    with nogil:
        for pair in range(first.shape[0]):
            total, weight = 0, 0
            for d in range(n):
                a, b = first[pair] * n + d, second[pair] * n + d
                if starts[a + 1] > starts[a] and starts[b + 1] > starts[b]:
                    weight += weights[d]
                    total += weights[d] * share_above(
                        &values[starts[a]], starts[a + 1] - starts[a],
                        &values[starts[b]], starts[b + 1] - starts[b],
                    )
            out[pair] = total / weight if weight > 0 else NAN


def paired_squares(
    const double[::1] values, const int64_t[::1] starts, const int64_t[::1] first,
    const int64_t[::1] second, double[::1] out,
):
    """For each pair of cells of equal size, the sum of the squared differences of their values."""
    cdef Py_ssize_t pair, i, a, b
    cdef double total, difference
    with nogil:
        for pair in range(first.shape[0]):
            a, b, total = starts[first[pair]], starts[second[pair]], 0
            for i in range(starts[first[pair] + 1] - a):
                difference = values[a + i] - values[b + i]
                total += difference * difference
            out[pair] = total
