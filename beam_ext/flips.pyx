"""The largest of many paired statistics when the signs of whole units are flipped.

`bits` is word by pattern, and a set bit flips a unit. The statistic of a pair is the signed sum of
the difference of two rows, times the pair's scale. Rows are doubles, or the bytes of `compact`.
"""

import numpy as np

from libc.math cimport fabs
from libc.stdint cimport INT16_MAX, int16_t, int32_t, int64_t, uint8_t, uint16_t, uint64_t
from libc.string cimport memcpy, memset

from simd cimport lowest_bit, vector_level


cdef extern from "flips.h" nogil:
    enum:
        ROWS, TILE, BLOCK, SPAN, STRETCH, SLICE
    void add_word(int vector, const double *table, int nibbles, const uint64_t *bits,
                  Py_ssize_t flips, double *sums)
    void largest_pair(int vector, const double *sums, Py_ssize_t width, const int64_t *first,
                      const int64_t *second, const double *scale, Py_ssize_t pairs, bint two_sided,
                      double *out)
    void rounded_table(int vector, const int16_t *terms, Py_ssize_t nibbles, int16_t *table)
    void rounded_peaks(int vector, const int16_t *table, const uint16_t *places,
                       Py_ssize_t nibbles, Py_ssize_t flips, bint two_sided, int16_t *peaks,
                       int16_t *last)
    void signed_sum(int vector, const double *a, const double *b, Py_ssize_t units,
                    const uint16_t *places, const double *signs, double *out)
    void to_halves(int vector, const double *x, Py_ssize_t n, double low, uint8_t *out,
                   uint64_t *inexact)
    void byte_squares(int vector, const uint8_t *a, const uint8_t *b, Py_ssize_t n, int64_t *out)
    void slice_word(int vector, uint64_t *words, uint64_t turn)
    void count_flipped(int vector, const uint64_t *sliced, const uint16_t *places,
                       Py_ssize_t length, int digits, uint64_t *counts)
    void signed_counts(int vector, const uint64_t *counts, int digits, int part, double total,
                       double step, double *out)
    void digit_table_avx2(const uint8_t *row, Py_ssize_t units, int digit, uint8_t *table)
    void split_nibbles_avx2(const uint64_t *words, uint8_t *nibbles)
    void add_digit_avx2(const uint8_t *table, const uint8_t *nibbles, Py_ssize_t count,
                        Py_ssize_t run, int digit, int32_t *sums)
    void signed_tile_avx2(const int32_t *flipped, const double *totals, Py_ssize_t rows,
                          double *out)

cdef enum:
    MOST_BYTE_ROWS = 1 << 15
    MOST_BYTE_UNITS = 1 << 23  # so that their sums fit in 32 bits
    MOST_SCREENED_UNITS = 512  # With more, 16 bits are too coarse to rule out most pairs.
    SLICED_UNITS = 1024  # at a time, so that they stay in the cache
    SUMS_AT_ONCE = 1 << 22

cdef double[:, ::1] SIGNS = 1.0 - 2 * (np.arange(16)[:, None] >> np.arange(4) & 1)


cdef inline void *aligned(const void *room) noexcept nogil:
    """The start of the next cache line, which is at most 63 bytes on."""
    return <char *>room + -<size_t>room % 64


def compact(rows, int vector):
    """Bytes that count the halves above the lowest value, if that is exact; else the rows.

    Ranks and scores of 0 or 1 have this form. The difference of two rows is all that matters.
    """
    cdef const double[:, ::1] values = rows
    cdef double low = rows.min()
    cdef uint64_t inexact = not (2 * low).is_integer()
    cdef Py_ssize_t row = 0
    halves = np.empty(rows.shape, np.uint8)
    cdef uint8_t[:, ::1] out = halves
    vector = min(vector, vector_level())
    with nogil:
        while row < values.shape[0] and not inexact:
            to_halves(vector, &values[row, 0], values.shape[1], low, &out[row, 0], &inexact)
            row += 1
    return rows if inexact else halves


def squares(rows, const int64_t[::1] first, const int64_t[::1] second, int vector):
    """For each pair, the sum of the squared differences of its rows."""
    cdef bint narrow = rows.dtype == np.uint8
    cdef const uint8_t[:, ::1] halves = rows if narrow else None
    cdef const double[:, ::1] values = None if narrow else rows
    cdef Py_ssize_t units = rows.shape[1], pair, unit
    cdef int64_t quarters
    cdef double total, difference
    sums = np.empty(first.shape[0])
    cdef double[::1] out = sums
    vector = min(vector, vector_level())
    with nogil:
        for pair in range(first.shape[0]):
            if narrow:
                byte_squares(vector, &halves[first[pair], 0], &halves[second[pair], 0], units,
                             &quarters)
                total = 0.25 * quarters
            else:
                total = 0
                for unit in range(units):
                    difference = values[first[pair], unit] - values[second[pair], unit]
                    total += difference * difference
            out[pair] = total
    return sums


cdef void flip_rows(const double **a, const double **b, const double *scale, Py_ssize_t units,
                    const uint64_t[:, ::1] bits, double *sums, int vector) noexcept nogil:
    """Pattern by row: the signed sums of (a - b) * scale, for ROWS rows."""
    cdef double table[16][16][ROWS]
    cdef double term[ROWS]
    cdef Py_ssize_t word, n, place, unit, signs, r, nibbles
    memset(sums, 0, bits.shape[1] * ROWS * sizeof(double))
    for word in range(bits.shape[0]):
        nibbles = min(16, (units - 64 * word + 3) // 4)
        for n in range(nibbles):
            memset(table[n][0], 0, ROWS * sizeof(double))
            for place in range(4):
                unit = 64 * word + 4 * n + place
                for r in range(ROWS):
                    term[r] = (a[r][unit] - b[r][unit]) * scale[r] if unit < units else 0
                for signs in range(1 << place):
                    for r in range(ROWS):
                        table[n][signs + (1 << place)][r] = table[n][signs][r] - term[r]
                        table[n][signs][r] += term[r]
        add_word(vector, &table[0][0][0], <int>nibbles, &bits[word, 0], bits.shape[1], sums)


cdef class Pairs:
    """The statistics of a family of pairs, prepared for the quickest way to flip them.

    `by_row` says that the rows are far fewer than the pairs. `way` names the method that is used.
    The result does not depend on `vector`. `cost` is the work of one pattern, for `map_chunks`.
    """

    cdef const double[:, ::1] rows
    cdef const int64_t[::1] first, second
    cdef const double[::1] scale, totals
    cdef uint8_t[:, :, :, ::1] digits
    cdef int16_t[:, :, ::1] terms
    cdef uint16_t[::1] listed
    cdef int64_t[::1] starts
    cdef const uint64_t[::1] usual
    cdef Py_ssize_t count, units, most, run, at_once
    cdef bint two_sided
    cdef int vector
    cdef readonly str way
    cdef readonly double cost

    def __init__(self, rows, first, second, scale, bint two_sided, bint by_row, int vector):
        cdef Py_ssize_t pairs = len(first)
        self.first, self.second, self.scale, self.two_sided = first, second, scale, two_sided
        self.count, self.units = rows.shape
        self.vector, self.at_once = min(vector, vector_level()), 512
        if rows.dtype == np.uint8:
            if self.count <= min(3 * pairs, MOST_BYTE_ROWS) and self.units <= MOST_BYTE_UNITS:
                by_row, self.most = True, rows.max()
                if self.most and not ((rows != 0) & (rows != self.most)).any():
                    self.list_exceptions(rows)
                    self.way, self.at_once = "bits", SUMS_AT_ONCE
                    self.cost = (pairs + self.count * self.units / 64.0) / 32
                    return
                if self.vector:
                    self.tabulate(rows)
                    self.way, self.at_once = "bytes", SUMS_AT_ONCE
                    self.cost = (pairs + self.count * self.units / 16.0) / 16
                    return
            rows = rows / 2
        self.rows = rows
        if by_row:
            self.way, self.at_once = "rows", max(16, min(512, SUMS_AT_ONCE // self.count))
            self.cost = (pairs + self.count * self.units / 4.0) / 8
        elif pairs >= BLOCK and 8 <= self.units <= MOST_SCREENED_UNITS:
            self.round_terms()
            self.way, self.at_once = "screen", max(512, min(8192, BLOCK * SUMS_AT_ONCE // pairs))
            self.cost = pairs * (8 + self.units / 4.0) / 150
        else:
            self.way, self.cost = "pairs", pairs * (1 + self.units / 4.0) / 8

    def largest(self, bits):
        """The largest statistic under each pattern, or if two-sided the largest absolute one."""
        cdef Py_ssize_t flips = bits.shape[1], start = 0
        out = np.full(flips + SLICE, -np.inf)  # with room for whole tiles
        while start < flips:
            part = np.ascontiguousarray(bits[:, start : start + self.at_once])
            getattr(self, "by_" + self.way)(part, out[start:])
            start += self.at_once
        return out[:flips]

    cdef void compare(self, const double *tile, Py_ssize_t width, double *out) noexcept nogil:
        largest_pair(self.vector, tile, width, &self.first[0], &self.second[0], &self.scale[0],
                     self.first.shape[0], self.two_sided, out)

    def by_pairs(self, const uint64_t[:, ::1] bits, double[::1] out):
        """Flip each pair's differences."""
        cdef Py_ssize_t flips = bits.shape[1], start = 0, pair, r, f
        cdef const double *a[ROWS]
        cdef const double *b[ROWS]
        cdef double own[ROWS]
        cdef double[::1] sums = np.empty(flips * ROWS)
        most = np.full(flips * ROWS, -np.inf)
        cdef double[::1] high = most
        with nogil:
            while start < self.first.shape[0]:
                for r in range(ROWS):
                    pair = min(start + r, self.first.shape[0] - 1)
                    a[r], b[r] = &self.rows[self.first[pair], 0], &self.rows[self.second[pair], 0]
                    own[r] = self.scale[pair]
                flip_rows(a, b, own, self.units, bits, &sums[0], self.vector)
                for f in range(flips * ROWS):
                    high[f] = max(high[f], fabs(sums[f]) if self.two_sided else sums[f])
                start += ROWS
            for f in range(flips):
                for r in range(ROWS):
                    out[f] = max(out[f], high[ROWS * f + r])

    def by_rows(self, const uint64_t[:, ::1] bits, double[::1] out):
        """Flip the rows, and take the differences of their sums."""
        cdef Py_ssize_t flips = bits.shape[1], start = 0, r, f
        cdef const double *a[ROWS]
        cdef const double *b[ROWS]
        cdef double ones[ROWS]
        # A narrow tile saves memory. Reading past the end of its rows fills only spare places.
        cdef Py_ssize_t width = min(<Py_ssize_t>TILE, flips)
        cdef double[:, :, ::1] tiles = np.zeros(((flips - 1) // TILE + 1, self.count + TILE, width))
        cdef double[::1] sums = np.empty(flips * ROWS), zeros = np.zeros(self.units)
        with nogil:
            while start < self.count:
                for r in range(ROWS):
                    a[r] = &self.rows[min(start + r, self.count - 1), 0]
                    b[r], ones[r] = &zeros[0], 1
                flip_rows(a, b, ones, self.units, bits, &sums[0], self.vector)
                for f in range(flips):
                    for r in range(min(<Py_ssize_t>ROWS, self.count - start)):
                        tiles[f // TILE, start + r, f % TILE] = sums[ROWS * f + r]
                start += ROWS
            for f in range(tiles.shape[0]):
                self.compare(&tiles[f, 0, 0], width, &out[TILE * f])

    cdef tabulate(self, rows):
        """Stretch by row by digit: the tables, in the order in which they are read."""
        cdef const uint8_t[:, ::1] halves = rows
        cdef Py_ssize_t length = min(64 * STRETCH, self.units), part, row
        cdef int digit
        self.run = 255 // (4 * min(max(self.most, 1), 15))
        self.totals = rows.sum(axis=1, dtype=np.uint32) / 2
        shape = (self.units - 1) // length + 1, self.count, 1 + (self.most > 15)
        self.digits = np.empty((*shape, (length + 3) // 4 * 16), np.uint8)
        with nogil:
            for part in range(self.digits.shape[0]):
                for row in range(self.count):
                    for digit in range(self.digits.shape[2]):
                        digit_table_avx2(&halves[row, part * length],
                                         min(length, self.units - part * length), digit,
                                         &self.digits[part, row, digit, 0])

    def by_bytes(self, const uint64_t[:, ::1] bits, double[::1] out):
        """As `by_rows`, with whole numbers that are looked up for many patterns at once."""
        cdef Py_ssize_t flips = bits.shape[1], start = 0, word, row, nibbles, i
        cdef int digit
        cdef uint64_t words[SPAN]
        cdef uint8_t[::1] room = np.empty(16 * STRETCH * SPAN + 64, np.uint8)
        cdef uint8_t *split = <uint8_t *>aligned(&room[0])
        cdef int32_t[:, ::1] flipped = np.empty((self.count, SPAN), np.int32)
        cdef double[::1] space = np.empty(self.count * TILE + 8)
        cdef double *tile = <double *>aligned(&space[0])
        with nogil:
            memset(words, 0, sizeof(words))
            while start < flips:
                memset(&flipped[0, 0], 0, self.count * SPAN * sizeof(int32_t))
                word = 0
                while word < bits.shape[0]:
                    for i in range(min(<Py_ssize_t>STRETCH, bits.shape[0] - word)):
                        memcpy(words, &bits[word + i, start],
                               8 * min(<Py_ssize_t>SPAN, flips - start))
                        split_nibbles_avx2(words, split + 16 * SPAN * i)
                    nibbles = min(16 * STRETCH, (self.units + 3) // 4 - 16 * word)
                    for row in range(self.count):
                        for digit in range(self.digits.shape[2]):
                            add_digit_avx2(&self.digits[word // STRETCH, row, digit, 0], split,
                                           nibbles, self.run, digit, &flipped[row, 0])
                    word += STRETCH
                for i in range(SPAN // TILE):
                    if start + TILE * i < flips:
                        signed_tile_avx2(&flipped[0, TILE * i], &self.totals[0], self.count, tile)
                        self.compare(tile, TILE, &out[start + TILE * i])
                start += SPAN

    cdef list_exceptions(self, rows):
        """For rows of two values, list the units on which each differs from most of the others.

        Taking the usual value from all rows leaves their differences as they are.
        """
        cdef Py_ssize_t words = (self.units + 63) // 64, part, row, word, at = 0
        cdef Py_ssize_t parts = (self.units - 1) // SLICED_UNITS + 1
        cdef uint64_t rest
        high = rows != 0
        common = high.view(np.uint8).sum(axis=0, dtype=np.uint16) > self.count // 2
        packed = np.zeros((self.count + 1, 8 * words), np.uint8)
        packed[1:, : (self.units + 7) // 8] = np.packbits(high, 1, bitorder="little")
        packed[0, : (self.units + 7) // 8] = np.packbits(common, bitorder="little")
        masks = packed.view("<u8").astype(np.uint64)
        self.usual, masks = masks[0], masks[1:] ^ masks[0]
        lengths = np.bitwise_count(masks).sum(axis=1)
        cdef const uint64_t[:, ::1] exceptions = masks
        self.totals = lengths * (self.most / 2.0)
        self.listed = np.empty(int(lengths.sum()) + 16 * parts * self.count, np.uint16)
        self.starts = np.zeros(parts * self.count + 1, np.int64)
        with nogil:
            for part in range(parts):
                for row in range(self.count):
                    for word in range(min(SLICED_UNITS // 64, words - SLICED_UNITS // 64 * part)):
                        rest = exceptions[row, SLICED_UNITS // 64 * part + word]
                        while rest:
                            self.listed[at] = 4 * (64 * word + lowest_bit(rest))
                            at, rest = at + 1, rest & (rest - 1)
                    while at % 16:
                        self.listed[at] = 4 * SLICED_UNITS  # a unit that is never flipped
                        at += 1
                    self.starts[part * self.count + row + 1] = at

    def by_bits(self, const uint64_t[:, ::1] bits, double[::1] out):
        """As `by_rows`, by counting the flipped exceptions with one bit for each pattern."""
        cdef Py_ssize_t flips = bits.shape[1], start = 0, part, word, first, row, i, f
        cdef int digits = int(bits.shape[0] * 64).bit_length()
        cdef uint64_t[::1] room = np.zeros(4 * (SLICED_UNITS + 3 + self.count * digits), np.uint64)
        cdef uint64_t *sliced = <uint64_t *>aligned(&room[0])
        cdef uint64_t *counts = sliced + 4 * (SLICED_UNITS + 1)
        cdef double[::1] space = np.empty(self.count * TILE + 8)
        cdef double *tile = <double *>aligned(&space[0])
        cdef double found[TILE]
        cdef const int64_t *ends
        with nogil:
            while start < flips:
                memset(counts, 0, 32 * self.count * digits)
                for part in range((self.units - 1) // SLICED_UNITS + 1):
                    first = SLICED_UNITS // 64 * part
                    for word in range(min(SLICED_UNITS // 64, bits.shape[0] - first)):
                        memcpy(sliced + SLICE * word, &bits[first + word, start],
                               8 * min(<Py_ssize_t>SLICE, flips - start))
                        slice_word(self.vector, sliced + SLICE * word, self.usual[first + word])
                    for row in range(self.count):
                        ends = &self.starts[part * self.count + row]
                        count_flipped(self.vector, sliced, &self.listed[0] + ends[0],
                                      ends[1] - ends[0], digits, counts + 4 * digits * row)
                for i in range(SLICE // TILE):
                    word, part = i // (64 // TILE), i % (64 // TILE)
                    for row in range(self.count):
                        signed_counts(self.vector, counts + 4 * digits * row + word, digits, part,
                                      self.totals[row], self.most, tile + TILE * row)
                    self.compare(tile, TILE, found)
                    for f in range(TILE):
                        out[start + 4 * (TILE * part + f) + word] = found[f]
                start += SLICE

    cdef round_terms(self):
        """Block by unit by pair: the terms as whole numbers, whose signed sums fit in 16 bits."""
        cdef Py_ssize_t pairs = self.first.shape[0], blocks = (pairs + BLOCK - 1) // BLOCK
        cdef Py_ssize_t pair, own, unit
        cdef double bound = 1e-300, total, factor
        cdef const double *a
        cdef const double *b
        cdef int16_t *out
        self.terms = np.zeros((blocks, (self.units + 15) // 16 * 16, BLOCK), np.int16)
        with nogil:
            for pair in range(pairs):
                a, b, total = &self.rows[self.first[pair], 0], &self.rows[self.second[pair], 0], 0
                for unit in range(self.units):
                    total += fabs(a[unit] - b[unit])
                bound = max(bound, total * fabs(self.scale[pair]))
            for pair in range(blocks * BLOCK):
                own, out = min(pair, pairs - 1), &self.terms[pair // BLOCK, 0, pair % BLOCK]
                a, b = &self.rows[self.first[own], 0], &self.rows[self.second[own], 0]
                factor = self.scale[own] / bound * (INT16_MAX - self.units)
                for unit in range(self.units):
                    # A positive number is cut downwards, so this rounds to the nearest.
                    out[BLOCK * unit] = <int32_t>((a[unit] - b[unit]) * factor + 32768.5) - 32768

    def by_screen(self, const uint64_t[:, ::1] bits, double[::1] out):
        """Flip the rounded terms, and then in full only the pairs that may be the largest.

        Rounding moves a sum by at most half the number of units, and so a lead by at most all.
        """
        cdef Py_ssize_t flips = bits.shape[1], nibbles = self.terms.shape[1] // 4
        cdef Py_ssize_t block, f, n, r, pair, i, j, open_flips, open_pairs
        cdef uint16_t[:, ::1] places = np.empty((flips, nibbles), np.uint16)
        cdef int16_t[:, ::1] peaks = np.empty((self.terms.shape[0], flips), np.int16)
        cdef int16_t[::1] top = np.full(flips, -INT16_MAX, np.int16)
        cdef int16_t[::1] room = np.empty(nibbles * 16 * BLOCK + 32, np.int16)
        cdef int16_t *table = <int16_t *>aligned(&room[0])
        cdef int16_t rounded[BLOCK]
        cdef int32_t[::1] near = np.empty(flips, np.int32)
        cdef int32_t rivals[BLOCK]
        cdef double t
        with nogil:
            for f in range(flips):
                for n in range(nibbles):
                    places[f, n] = BLOCK * (16 * n + (bits[n >> 4, f] >> 4 * (n & 15) & 15))
            for block in range(self.terms.shape[0]):
                rounded_table(self.vector, &self.terms[block, 0, 0], nibbles, table)
                rounded_peaks(self.vector, table, &places[0, 0], nibbles, flips, self.two_sided,
                              &peaks[block, 0], rounded)
                for f in range(flips):
                    top[f] = max(top[f], peaks[block, f])
            for block in range(self.terms.shape[0]):
                rounded_table(self.vector, &self.terms[block, 0, 0], nibbles, table)
                open_flips = 0
                for f in range(flips):  # Lists are made without branches, which would be missed.
                    near[open_flips] = f
                    open_flips += top[f] - peaks[block, f] <= self.units + 1
                for i in range(open_flips):
                    f, open_pairs = near[i], 0
                    rounded_peaks(self.vector, table, &places[f, 0], nibbles, 1, self.two_sided,
                                  &peaks[block, f], rounded)
                    for r in range(BLOCK):
                        rivals[open_pairs] = r
                        open_pairs += top[f] - rounded[r] <= self.units + 1
                    for j in range(open_pairs):
                        pair = min(BLOCK * block + rivals[j], self.first.shape[0] - 1)
                        signed_sum(self.vector, &self.rows[self.first[pair], 0],
                                   &self.rows[self.second[pair], 0], self.units, &places[f, 0],
                                   &SIGNS[0, 0], &t)
                        t *= self.scale[pair]
                        out[f] = max(out[f], fabs(t) if self.two_sided else t)
