"""Cholesky's method on a stack of matrices, with a fixed order of operations."""

from libc.math cimport sqrt


cdef inline double dot(const double *a, const double *b, Py_ssize_t n) noexcept nogil:
    cdef double s0 = 0, s1 = 0, s2 = 0, s3 = 0
    cdef Py_ssize_t i
    for i in range(0, n - 3, 4):
        s0 += a[i] * b[i]
        s1 += a[i + 1] * b[i + 1]
        s2 += a[i + 2] * b[i + 2]
        s3 += a[i + 3] * b[i + 3]
    for i in range(n - n % 4, n):
        s0 += a[i] * b[i]
    return (s0 + s1) + (s2 + s3)


def factor(double[:, :, ::1] matrices, Py_ssize_t start, Py_ssize_t stop):
    """Turn rows start:stop, counted through the stack, into rows of the lower factors."""
    cdef Py_ssize_t k = matrices.shape[1], at, i, j
    cdef double *row
    with nogil:
        for at in range(start, stop):
            i = at % k
            row = &matrices[at // k, i, 0]
            for j in range(i):
                row[j] = (row[j] - dot(row, &matrices[at // k, j, 0], j)) / matrices[at // k, j, j]
            row[i] = sqrt(row[i] - dot(row, row, i))


def substitute(const double[:, :, ::1] factors, double[:, ::1] vectors, Py_ssize_t start,
               Py_ssize_t stop):
    """Solve for vectors start:stop in place, each with its own factor or all with the only one."""
    cdef Py_ssize_t k = factors.shape[1], at, m, i, j
    cdef double *x
    with nogil:
        for at in range(start, stop):
            m = at % factors.shape[0]
            x = &vectors[at, 0]
            for i in range(k):
                x[i] = (x[i] - dot(&factors[m, i, 0], x, i)) / factors[m, i, i]
            for i in range(k - 1, -1, -1):
                x[i] /= factors[m, i, i]
                for j in range(i):
                    x[j] -= x[i] * factors[m, i, j]
