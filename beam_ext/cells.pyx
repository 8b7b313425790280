"""Getting scores into beam's own arrays."""

from cpython.conversion cimport PyOS_string_to_double
from cpython.unicode cimport PyUnicode_AsUTF8AndSize
from libc.math cimport fabs
from libc.stdint cimport int64_t, uint8_t, uint64_t
from libc.stdlib cimport getenv
from libc.string cimport memcpy, strcmp

from simd cimport have_avx2, vector_level


cdef extern from "cells.h" nogil:
    void copy_run(bint vector, const double *source, double *out, Py_ssize_t n, uint64_t *gaps)

cdef enum:
    BAND = 16
    LONGEST = 40  # characters in a number


def vector_supported():
    """Whether this processor runs the vector kernels."""
    return bool(have_avx2())


cpdef int use_vector() noexcept:
    """The kernels to run: 2 for AVX-512, 1 for AVX2, or 0, which BEAM_PORTABLE=1 asks for."""
    cdef const char *portable = getenv("BEAM_PORTABLE")
    return vector_level() if portable == NULL or strcmp(portable, "1") != 0 else 0


def copy_quiet(const double[:, :] source, double[:, :] out):
    """Copy, making every NaN a quiet one; return whether there was any."""
    cdef Py_ssize_t rows = source.shape[0], columns = source.shape[1], i, j, top = 0
    cdef uint64_t gaps = 0
    cdef bint vector = use_vector()
    with nogil:
        if columns > 0 and source.strides[1] == out.strides[1] == sizeof(double):
            for i in range(rows):
                copy_run(vector, &source[i, 0], &out[i, 0], columns, &gaps)
        else:
            while top < rows:  # A band of rows fills whole cache lines of a transposed output.
                for j in range(columns):
                    for i in range(top, min(top + BAND, rows)):
                        copy_run(False, &source[i, j], &out[i, j], 1, &gaps)
                top += BAND
    return gaps != 0


def only_0_and_1(const double[::1] values):
    """Whether every value is 0, 1 or NaN."""
    cdef Py_ssize_t start = 0, i
    cdef double odd = 0
    with nogil:
        while start < values.shape[0] and not odd:
            for i in range(start, min(start + 1024, values.shape[0])):
                odd = 1 if fabs(values[i] * (values[i] - 1)) > 0 else odd
            start += 1024
    return not odd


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


cdef inline Py_ssize_t skip_digits(const char *text, Py_ssize_t at) noexcept:
    while c"0" <= text[at] <= c"9":
        at += 1
    return at


cdef int read_number(str item, char mark, double *out) except -1:
    """The form of the text, as `plain_numbers` defines it."""
    cdef Py_ssize_t size, start, point, end, digits
    cdef const char *text
    cdef char copy[LONGEST + 1]
    cdef int form = 1
    if len(item) > LONGEST or not item.isascii():
        return 0
    text = PyUnicode_AsUTF8AndSize(item, &size)
    start = text[0] == c"-"
    end = point = skip_digits(text, start)
    if point == start:
        return 0
    memcpy(copy, text, size + 1)
    if text[point] == mark:
        copy[point] = c"."
        end = skip_digits(text, point + 1)
        form = 3 if end - point == 4 and point - start <= 3 and text[start] != c"0" else 2
    if text[end] == c"e" or text[end] == c"E":
        digits = end + 1 + (text[end + 1] == c"-" or text[end + 1] == c"+")
        end = skip_digits(text, digits)
        if end == digits:
            return 0
    if end != size:
        return 0
    out[0] = PyOS_string_to_double(copy, NULL, NULL)
    return form


def plain_numbers(list items, char mark, double[::1] out, uint8_t[::1] forms):
    """Read the items that are floats, or text such as -12.5e3 with this decimal mark.

    The form of each is 1 for a float or text without the mark, 2 for text with the mark, 3 if the
    mark could also separate thousands, and 0 for anything else, which leaves `out` as it is.
    """
    cdef Py_ssize_t i
    for i in range(len(items)):
        item = items[i]
        if type(item) is float:
            out[i], forms[i] = item, 1
        else:
            forms[i] = read_number(item, mark, &out[i]) if type(item) is str else 0
