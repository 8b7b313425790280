"""Spearman's rho over the rows that each pair of variables shares.

Each variable is sorted once. Walking that order while counting the rows that the other variable
has gives the pair's own ranks in O(n). Variables lie in the rows of every array here.
"""

import numpy as np

from libc.math cimport NAN, sqrt
from libc.stdint cimport INT32_MAX, int16_t, int32_t, int64_t, uint8_t, uint16_t, uint32_t, uint64_t
from libc.string cimport memset

from simd cimport dot_avx2, have_avx2, rerank_avx2, transpose_avx2
from sorting cimport sort_present

cdef enum:
    LANES = 16


def sort_variables(const double[:, ::1] values, Py_ssize_t start, Py_ssize_t stop,
                   int32_t[:, ::1] order, uint8_t[:, ::1] ends):
    """Write each variable's ascending order, gaps last, and mark where each run of ties ends."""
    cdef Py_ssize_t n = values.shape[1], v, i, present
    cdef uint64_t[::1] keys = np.empty(n, np.uint64)
    cdef uint64_t[::1] items = np.empty(n, np.uint64), spare = np.empty(n, np.uint64)
    with nogil:
        for v in range(start, stop):
            present = sort_present(&values[v, 0], 1, n, &keys[0], &items[0], &spare[0])
            for i in range(present):
                order[v, i] = <uint32_t>items[i]
                ends[v, i] = (i + 1 == present
                              or keys[<uint32_t>items[i]] != keys[<uint32_t>items[i + 1]])
            i = 0
            while present < n:
                order[v, present] = <int32_t>i
                ends[v, present] = True
                present += values[v, i] != values[v, i]
                i += 1


cdef inline double correlation(double xy, double xx, double yy) noexcept nogil:
    if xx == 0 or yy == 0:
        return NAN
    return max(-1.0, min(1.0, xy / sqrt(xx * yy)))


cdef void rerank(const int32_t *order, const uint8_t *ends, Py_ssize_t present, Py_ssize_t n,
                 const uint8_t *other, int64_t shared, int32_t *out) noexcept nogil:
    cdef Py_ssize_t at, row, first = 0
    cdef int32_t base = <int32_t>-shared, size = 0
    for at in range(present):
        size += other[order[at]]
        if ends[at]:
            if first == at:
                out[order[at]] = (base + size) * size
            else:
                for row in range(first, at + 1):
                    out[order[row]] = (base + size) * other[order[row]]
            base += 2 * size
            size = 0
            first = at + 1
    for at in range(present, n):
        out[order[at]] = 0


cdef double rank_correlation(const int32_t *x, const int32_t *y, Py_ssize_t n) noexcept nogil:
    cdef double xy = 0, xx = 0, yy = 0
    cdef int64_t part_xy, part_xx, part_yy
    cdef Py_ssize_t i, start = 0
    while start < n:  # 1,024 products fit in 63 bits up to 9e7 rows; the whole sum may not.
        part_xy = part_xx = part_yy = 0
        for i in range(start, min(start + 1024, n)):
            part_xy += <int64_t>x[i] * y[i]
            part_xx += <int64_t>x[i] * x[i]
            part_yy += <int64_t>y[i] * y[i]
        xy += part_xy
        xx += part_xx
        yy += part_yy
        start += 1024
    return correlation(xy, xx, yy)


def correlate_pairs(const int32_t[:, ::1] order, const uint8_t[:, ::1] ends,
                    const uint8_t[:, ::1] present, const int64_t[:, ::1] shared,
                    Py_ssize_t start, Py_ssize_t stop, double[:, ::1] rho):
    """Fill cells start:stop of the lower triangle of `rho`, counted row by row, and mirror them."""
    cdef Py_ssize_t n = order.shape[1], i = 0, j = start, _
    cdef int32_t[::1] x = np.empty(n, np.int32), y = np.empty(n, np.int32)
    with nogil:
        for _ in range(start, stop):
            while j > i:
                i += 1
                j -= i
            rerank(&order[i, 0], &ends[i, 0], shared[i, i], n, &present[j, 0], shared[i, j], &x[0])
            rerank(&order[j, 0], &ends[j, 0], shared[j, j], n, &present[i, 0], shared[i, j], &y[0])
            rho[i, j] = rank_correlation(&x[0], &y[0], n)
            rho[j, i] = rho[i, j]
            j += 1


cdef inline void add_products(const int16_t *a, const int16_t *b, Py_ssize_t stride, Py_ssize_t n,
                              int64_t *out) noexcept nogil:
    """Add the dot products of `a` with four rows, in a form that compilers vectorise."""
    cdef int32_t s0 = 0, s1 = 0, s2 = 0, s3 = 0
    cdef Py_ssize_t i
    for i in range(n):
        s0 += a[i] * b[i]
        s1 += a[i] * b[stride + i]
        s2 += a[i] * b[2 * stride + i]
        s3 += a[i] * b[3 * stride + i]
    out[0] += s0
    out[1] += s1
    out[2] += s2
    out[3] += s3


def multiply_ranks(const int16_t[:, ::1] ranks, Py_ssize_t start, Py_ssize_t stop,
                   double[:, ::1] out):
    """Fill the lower triangle of ranks ranks' in rows start:stop, and mirror it.

    `ranks` holds centred ranks of at most 8,192 values, with rows of 0 up to a multiple of four.
    """
    cdef Py_ssize_t n = ranks.shape[1], i, j, part, lane, at
    cdef Py_ssize_t safe = INT32_MAX // (n * n) // 16 * 16  # products whose sum fits in 32 bits
    cdef int64_t products[4]
    with nogil:
        for j in range(0, stop, 4):
            for i in range(max(j, start), stop):
                memset(products, 0, sizeof(products))
                for part in range((n + safe - 1) // safe):
                    at = part * safe
                    add_products(&ranks[i, at], &ranks[j, at], n, min(safe, n - at), products)
                for lane in range(min(4, i + 1 - j)):
                    out[i, j + lane] = out[j + lane, i] = products[lane]


def fill_masks(const uint8_t[:, ::1] present, uint16_t[:, ::1] masks):
    """Lay `present` out as tile x row, with a bit a variable, in the zeroed `masks`."""
    cdef Py_ssize_t v, row
    with nogil:
        for v in range(present.shape[0]):
            for row in range(present.shape[1]):
                masks[v // LANES, row] |= present[v, row] << v % LANES


cdef int64_t load_counts(const int64_t[:, ::1] shared, Py_ssize_t v, Py_ssize_t tile,
                         int16_t *counts) noexcept nogil:
    """Copy what variable v shares with each variable of a tile; return the largest count."""
    cdef Py_ssize_t lane, other
    cdef int64_t largest = 0
    for lane in range(LANES):
        other = tile * LANES + lane
        counts[lane] = <int16_t>shared[v, other] if other < shared.shape[0] else 0
        largest = max(largest, counts[lane])
    return largest


def correlate_tiles(const int32_t[:, ::1] order, const uint8_t[:, ::1] ends,
                    const uint16_t[:, ::1] masks, const int64_t[:, ::1] shared,
                    Py_ssize_t start, Py_ssize_t stop, double[:, ::1] rho):
    """Like `correlate_pairs` for tiles of 16 x 16 pairs. Needs AVX2 and at most 32,767 rows."""
    cdef Py_ssize_t p = order.shape[0], n = order.shape[1], a = 0, b = start, _, i, j, u, v
    # Slabs start 64 bytes apart modulo 4,096, so that their rows do not share a cache set.
    cdef Py_ssize_t stride = LANES * (n + (130 - n % 128) % 128)
    cdef int16_t[:, ::1] slabs = np.zeros((LANES + 1, stride), np.int16)
    cdef int16_t counts[LANES]
    cdef int64_t ties[LANES + 1][LANES]
    cdef int64_t products[LANES]
    cdef int64_t m, largest
    if not have_avx2():
        raise RuntimeError("correlate_tiles needs AVX2")
    with nogil:
        for _ in range(start, stop):
            while b > a:
                a += 1
                b -= a
            for j in range(min(LANES, p - b * LANES)):
                v = b * LANES + j
                load_counts(shared, v, a, counts)
                rerank_avx2(&order[v, 0], &ends[v, 0], shared[v, v], n, &masks[a, 0], counts,
                            &slabs[j, 0], ties[j])
            transpose_avx2(&slabs[0, 0], stride, n)
            for i in range(min(LANES, p - a * LANES)):
                u = a * LANES + i
                largest = load_counts(shared, u, b, counts)
                rerank_avx2(&order[u, 0], &ends[u, 0], shared[u, u], n, &masks[b, 0], counts,
                            &slabs[LANES, 0], ties[LANES])
                dot_avx2(&slabs[LANES, 0], &slabs[i, 0], n, largest, products)
                for j in range(min(LANES, p - b * LANES)):
                    v = b * LANES + j
                    m = counts[j]
                    rho[u, v] = correlation(products[j], (m * m * m - m - ties[LANES][j]) // 3,
                                            (m * m * m - m - ties[j][i]) // 3)
                    rho[v, u] = rho[u, v]
            b += 1
