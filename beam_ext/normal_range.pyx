"""Upper tail of the range of k standard normals (the studentized range at infinite df).

With a = Phi(z),  P(range > q) = integral of k phi(z) a^(k-1) (1 - (1 - Phi(z-q)/a)^(k-1)) dz.
Written with expm1 and log1p the integrand has no cancellation, so the far tail keeps its relative
accuracy. It is smooth and has one peak, so the trapezoid rule converges geometrically.
"""

import numpy as np

from libc.math cimport M_PI, M_SQRT1_2, cos, erfc, exp, expm1, log, log1p, sqrt

cdef enum:
    NODES_PER_UNIT = 16
    NODES = 48 * NODES_PER_UNIT
    # For many q, the logarithm of the tail is a Chebyshev series on each half of a unit.
    PANELS = 2 * 52
    TERMS = 16

cdef double FIRST_NODE = -10.0
cdef double LAST_Q = 56.0  # The tail underflows beyond this.


cdef inline double normal_cdf(double z) noexcept nogil:
    return 0.5 * erfc(-z * M_SQRT1_2)


cdef inline double node(Py_ssize_t i) noexcept nogil:
    return FIRST_NODE + <double>i / NODES_PER_UNIT


cdef inline double at_least_one(double chance, double trials) noexcept nogil:
    """1 - (1 - chance)^trials. The power is under exp(-trials chance), and exp(-38) rounds away."""
    return 1.0 if chance >= 1 or trials * chance > 38 else -expm1(trials * log1p(-chance))


cdef class NormalRange:
    """The distribution for one k, with all that does not depend on q worked out once."""

    cdef double k
    cdef double[::1] cdf, density_of_maximum

    def __cinit__(self, Py_ssize_t k):
        cdef Py_ssize_t i
        cdef double z, log_cdf
        self.k = k
        self.cdf = np.empty(NODES)
        self.density_of_maximum = np.empty(NODES)
        for i in range(NODES):
            z = node(i)
            self.cdf[i] = normal_cdf(z)
            log_cdf = log(self.cdf[i]) if z < 0 else log1p(-normal_cdf(-z))
            self.density_of_maximum[i] = k * exp((k - 1) * log_cdf - z * z / 2) / sqrt(2 * M_PI)

    cdef double tail(self, double q) noexcept nogil:
        cdef Py_ssize_t i, peak, step
        cdef double total = 0, term, wide
        if q != q:
            return q
        if q <= 0 or q >= LAST_Q:
            return 1.0 if q <= 0 else 0.0
        peak = <Py_ssize_t>((max(q / 2, sqrt(log(self.k))) - FIRST_NODE) * NODES_PER_UNIT)
        for step in range(-1, 2, 2):
            i = peak + (step > 0)
            wide = 0
            while 0 <= i < NODES:
                # The chance of a wide range grows with the maximum z, so upwards it stays at 1.
                if step < 0 or wide < 1:
                    wide = at_least_one(normal_cdf(node(i) - q) / self.cdf[i], self.k - 1)
                term = self.density_of_maximum[i] * wide
                total += term
                if term <= 1e-17 * total:
                    break
                i += step
        return min(1.0, total / NODES_PER_UNIT)

    cdef void fit(self, Py_ssize_t panel, double *series) noexcept nogil:
        """The series of log(tail) + q^2 / 4, which varies little even where the tail is tiny."""
        cdef Py_ssize_t i, j
        cdef double x, q, value, low, high, first = 0
        for j in range(TERMS):
            series[j] = 0
        for i in range(TERMS):
            x = cos(M_PI * (i + 0.5) / TERMS)
            q = (panel + (x + 1) / 2) / 2
            value = log(self.tail(q) * exp(q * q / 4))
            first = first if i else value
            low, high = 1, x
            for j in range(TERMS):
                series[j] += (value - first) * low * (2.0 if j else 1.0) / TERMS
                low, high = high, 2 * x * high - low
        series[0] += first

    def sf(self, const double[::1] q, bint interpolate=False):
        """P(range > q). Interpolating is as accurate, and pays from a few hundred values on."""
        cdef Py_ssize_t i, j, panel
        cdef double series[PANELS][TERMS]
        cdef char[::1] fitted = np.zeros(PANELS, np.int8)
        cdef double x, low, high
        tails = np.empty(q.shape[0])
        cdef double[::1] out = tails
        with nogil:
            for i in range(q.shape[0]):
                if not (interpolate and 0 < 2 * q[i] < <double>PANELS):
                    out[i] = self.tail(q[i])
                    continue
                panel = <Py_ssize_t>(2 * q[i])
                if not fitted[panel]:
                    self.fit(panel, series[panel])
                    fitted[panel] = True
                x, low, high = 4 * q[i] - 2 * panel - 1, 0, 0
                for j in range(TERMS - 1, 0, -1):  # Clenshaw's recurrence
                    low, high = (series[panel][j] - high) + 2 * x * low, low
                out[i] = min(1.0, exp(series[panel][0] + x * low - high - q[i] * q[i] / 4))
        return tails

    def isf(self, double alpha):
        """The q at which the tail is alpha, by bisection."""
        cdef double low = 0, high = LAST_Q, middle = LAST_Q / 2
        with nogil:
            while low < middle < high:
                if self.tail(middle) > alpha:
                    low = middle
                else:
                    high = middle
                middle = (low + high) / 2
        return middle
