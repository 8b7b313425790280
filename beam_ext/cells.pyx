"""Getting scores into beam's own arrays."""

from libc.math cimport NAN
from libc.stdint cimport int64_t

from simd cimport have_avx2


def vector_supported():
    """Whether this processor runs the vector kernels."""
    return bool(have_avx2())


cdef inline int64_t copy_run(const double *source, double *out, Py_ssize_t n) noexcept nogil:
    cdef Py_ssize_t i
    cdef double gaps = 0
    for i in range(n):
        out[i] = source[i] if source[i] == source[i] else NAN
    for i in range(0, n - 3, 4):
        gaps += (out[i] + out[i + 1]) + (out[i + 2] + out[i + 3])
    for i in range(n - n % 4, n):
        gaps += out[i]
    return gaps != gaps


def copy_quiet(const double[:, :] source, double[:, ::1] out):
    """Copy, making every NaN a quiet one. False means that there was certainly no NaN."""
    cdef Py_ssize_t rows = source.shape[0], columns = source.shape[1], i, j, top = 0
    cdef bint suspect = False
    cdef double value
    with nogil:
        if columns > 0 and source.strides[1] == sizeof(double):
            for i in range(rows):
                suspect |= copy_run(&source[i, 0], &out[i, 0], columns)
        else:
            while top < rows:  # Eight rows at a time use each cache line of a transposed source.
                for j in range(columns):
                    for i in range(top, min(top + 8, rows)):
                        value = source[i, j]
                        if value != value:
                            suspect = True
                        out[i, j] = value if value == value else NAN
                top += 8
    return suspect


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
