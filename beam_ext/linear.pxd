# Dense linear algebra on k x k matrices in C order, with a fixed order of operations.

from libc.math cimport sqrt
from libc.stdint cimport uint64_t


cdef extern from "linear.h" nogil:
    enum: PANEL
    double dot(const double *a, const double *b, Py_ssize_t n)
    void dots(bint vector, const double *a, const double *rows, Py_ssize_t count,
              Py_ssize_t stride, Py_ssize_t n, double *out)
    void subtract_multiple(bint vector, double factor, const double *x, double *y, Py_ssize_t n)
    void chances(bint vector, double own, const double *odds, double *out, Py_ssize_t n)
    void expect_games(bint vector, double own, const double *odds, const double *games,
                      double *out, double *favoured, double *upsets, double *variance,
                      Py_ssize_t n)
    void record_wins(bint vector, const double *wins, uint64_t bit, uint64_t *beaten, Py_ssize_t n)


cdef inline void forward(bint vector, const double *factor, Py_ssize_t k, double *rows,
                         Py_ssize_t count, Py_ssize_t first, Py_ssize_t last) noexcept nogil:
    """Forward substitution in columns first:last of at most PANEL rows."""
    cdef double sums[PANEL]
    cdef Py_ssize_t j, r
    for j in range(first, last):
        dots(vector, factor + j * k, rows, count, k, j, sums)
        for r in range(count):
            rows[r * k + j] = (rows[r * k + j] - sums[r]) / factor[j * k + j]


cdef inline void factor_panel(bint vector, double *matrix, Py_ssize_t k, Py_ssize_t start,
                              Py_ssize_t stop, Py_ssize_t first) noexcept nogil:
    """Finish at most PANEL rows of the lower factor, whose columns before `first` are done."""
    cdef Py_ssize_t i
    cdef double *row
    forward(vector, matrix, k, matrix + start * k, stop - start, first, start)
    for i in range(start, stop):
        row = matrix + i * k
        forward(vector, matrix, k, row, 1, start, i)
        row[i] = sqrt(row[i] - dot(row, row, i))


cdef inline void backward(bint vector, const double *factor, Py_ssize_t k, double *rows,
                          Py_ssize_t count) noexcept nogil:
    """Back substitution, with the transpose of the lower factor, in each of the rows."""
    cdef Py_ssize_t i, r
    for i in range(k - 1, -1, -1):
        for r in range(count):
            rows[r * k + i] /= factor[i * k + i]
            subtract_multiple(vector, rows[r * k + i], factor + i * k, rows + r * k, i)


cdef inline void solve_panel(bint vector, const double *factor, Py_ssize_t k, double *rows,
                             Py_ssize_t count) noexcept nogil:
    """Replace each of at most PANEL right-hand sides by its solution."""
    forward(vector, factor, k, rows, count, 0, k)
    backward(vector, factor, k, rows, count)


# The same for one row at a time, which suits small matrices.

cdef inline void add_multiple(double *y, double a, const double *x, Py_ssize_t n) noexcept nogil:
    subtract_multiple(False, -a, x, y, n)


cdef inline void solve_lower(const double *factor, double *x, Py_ssize_t k) noexcept nogil:
    """Replace x by the solution of L y = x."""
    forward(False, factor, k, x, 1, 0, k)


cdef inline void solve_upper(const double *factor, double *x, Py_ssize_t k) noexcept nogil:
    """Replace x by the solution of L' y = x."""
    backward(False, factor, k, x, 1)


cdef inline void factor_row(double *matrix, Py_ssize_t i, Py_ssize_t k) noexcept nogil:
    """Turn row i into that of the lower factor L, given the rows above it."""
    factor_panel(False, matrix, k, i, i + 1, 0)
