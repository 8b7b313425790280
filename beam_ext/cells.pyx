"""Getting scores into beam's own arrays."""

from libc.stdint cimport int64_t, uint64_t
from libc.string cimport memcpy

from simd cimport have_avx2

cdef enum:
    BAND = 16


def vector_supported():
    """Whether this processor runs the vector kernels."""
    return bool(have_avx2())


cdef inline uint64_t copy_cell(const double *source, double *out) noexcept nogil:
    """Copy one value; return all ones if it is NaN. A branch would be mispredicted at each gap."""
    cdef uint64_t bits, gap
    memcpy(&bits, source, 8)
    # Only a NaN's magnitude is above that of infinity, and so carries into the sign bit.
    gap = 0 - (((bits & 0x7FFFFFFFFFFFFFFFULL) + 0x000FFFFFFFFFFFFFULL) >> 63)
    bits = (bits & ~gap) | (0x7FF8000000000000ULL & gap)
    memcpy(out, &bits, 8)
    return gap


cdef inline uint64_t copy_run(const double *source, double *out, Py_ssize_t n) noexcept nogil:
    cdef Py_ssize_t i
    cdef uint64_t gaps = 0
    for i in range(n):
        gaps |= copy_cell(source + i, out + i)
    return gaps


def copy_quiet(const double[:, :] source, double[:, :] out):
    """Copy, making every NaN a quiet one; return whether there was any."""
    cdef Py_ssize_t rows = source.shape[0], columns = source.shape[1], i, j, top = 0
    cdef uint64_t gaps = 0
    with nogil:
        if columns > 0 and source.strides[1] == out.strides[1] == sizeof(double):
            for i in range(rows):
                gaps |= copy_run(&source[i, 0], &out[i, 0], columns)
        else:
            while top < rows:  # A band of rows fills whole cache lines of a transposed output.
                for j in range(columns):
                    for i in range(top, min(top + BAND, rows)):
                        gaps |= copy_cell(&source[i, j], &out[i, j])
                top += BAND
    return gaps != 0


def sum_by_cell(const int64_t[::1] cells, const double[::1] values, double[::1] sums,
                double[::1] errors, int64_t[::1] counts):
    """Add up the values of each cell, skipping NaN.

    `errors` collects what each addition rounds away (Knuth's two-sum), so sums + errors does not
    depend on the order of the rows.
    """
    cdef Py_ssize_t i, cell
    cdef double total, added
    with nogil:
        for i in range(cells.shape[0]):
            if values[i] == values[i]:
                cell = cells[i]
                total = sums[cell] + values[i]
                added = total - sums[cell]
                errors[cell] += (sums[cell] - (total - added)) + (values[i] - added)
                sums[cell] = total
                counts[cell] += 1
