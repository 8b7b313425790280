# A linear-time argsort. An "item" holds an index in its low 32 bits; the sort owns the high 32.
#
# Items are radix-sorted by a coarse key of two digits, which has room enough that few share one.
# Those that do are then sorted in the same way among themselves.

from libc.math cimport INFINITY
from libc.stdint cimport int32_t, uint32_t, uint64_t
from libc.string cimport memcpy, memset

cdef enum:
    MOST_INSERTED = 24
    WIDEST_DIGIT = 11


cdef inline uint64_t ordered_key(double value) noexcept nogil:
    """An integer that sorts as the double does; -0.0 and 0.0 get the same one."""
    cdef uint64_t bits
    value += 0.0
    memcpy(&bits, &value, 8)
    return bits ^ ((0 - (bits >> 63)) | 0x8000000000000000ULL)


cdef inline void insertion_sort(const uint64_t *keys, uint64_t *items,
                                Py_ssize_t n) noexcept nogil:
    cdef Py_ssize_t i, j
    cdef uint64_t item, key
    for i in range(1, n):
        item = items[i]
        key = keys[<uint32_t>item]
        j = i
        while j > 0 and keys[<uint32_t>items[j - 1]] > key:
            items[j] = items[j - 1]
            j -= 1
        items[j] = item


cdef inline int digit_bits(Py_ssize_t n) noexcept nogil:
    """The width of a digit, such that n items have about 64 coarse keys each."""
    cdef int bits = 6
    while bits < WIDEST_DIGIT and n > 1 << (2 * bits - 6):
        bits += 1
    return bits


cdef inline void radix_sort(uint64_t *items, uint64_t *spare, Py_ssize_t n,
                            int bits) noexcept nogil:
    """Order `items` by their coarse keys."""
    cdef uint32_t low[1 << WIDEST_DIGIT]
    cdef uint32_t high[1 << WIDEST_DIGIT]
    cdef uint32_t mask = (1 << bits) - 1, low_total = 0, high_total = 0, place
    cdef uint64_t item
    cdef Py_ssize_t i
    memset(low, 0, sizeof(uint32_t) << bits)
    memset(high, 0, sizeof(uint32_t) << bits)
    for i in range(n):
        item = items[i]
        low[item >> 32 & mask] += 1
        high[item >> (32 + bits)] += 1
    for i in range(mask + 1):
        low[i], low_total = low_total, low_total + low[i]
        high[i], high_total = high_total, high_total + high[i]
    for i in range(n):
        item = items[i]
        place = low[item >> 32 & mask]
        low[item >> 32 & mask] = place + 1
        spare[place] = item
    for i in range(n):
        item = spare[i]
        place = high[item >> (32 + bits)]
        high[item >> (32 + bits)] = place + 1
        items[place] = item


cdef inline void sort_runs(const uint64_t *keys, uint64_t *items, uint64_t *spare,
                           Py_ssize_t n) noexcept nogil:
    """Order each run of items that share a coarse key."""
    cdef Py_ssize_t start, at = 1
    while at < n:
        if (items[at] ^ items[at - 1]) >> 32 == 0:
            start = at - 1
            while at < n and (items[at] ^ items[start]) >> 32 == 0:
                at += 1
            sort_items(keys, items + start, spare, at - start)
        at += 1


cdef inline void sort_items(const uint64_t *keys, uint64_t *items, uint64_t *spare,
                            Py_ssize_t n) noexcept nogil:
    """Order `items` by their keys. Each level settles 12 bits or more, so six levels suffice."""
    cdef uint64_t lowest = 0xFFFFFFFFFFFFFFFFULL, highest = 0
    cdef Py_ssize_t i
    cdef int bits, shift = 0
    if n <= MOST_INSERTED:
        insertion_sort(keys, items, n)
        return
    for i in range(n):
        lowest = min(lowest, keys[<uint32_t>items[i]])
        highest = max(highest, keys[<uint32_t>items[i]])
    if lowest == highest:
        return
    bits = digit_bits(n)
    while (highest - lowest) >> shift >> (2 * bits):
        shift += 1
    for i in range(n):
        items[i] = (keys[<uint32_t>items[i]] - lowest) >> shift << 32 | <uint32_t>items[i]
    radix_sort(items, spare, n, bits)
    sort_runs(keys, items, spare, n)


cdef inline Py_ssize_t sort_present(const double *values, Py_ssize_t stride, Py_ssize_t n,
                                    uint64_t *keys, uint64_t *items,
                                    uint64_t *spare) noexcept nogil:
    """Fill `items` with the ascending order of the values that are not NaN; return how many."""
    cdef Py_ssize_t i, present = 0
    cdef double value, scale = 0, lowest = INFINITY, highest = -INFINITY
    cdef int bits
    for i in range(n):
        value = values[i * stride]
        keys[i] = ordered_key(value)
        items[present] = i
        present += value == value
        lowest = value if value < lowest else lowest
        highest = value if value > highest else highest
    bits = digit_bits(present)
    if present > MOST_INSERTED and highest > lowest:
        scale = ((1 << 2 * bits) - 1) / (highest - lowest)
    if not 0 < scale < INFINITY:
        sort_items(keys, items, spare, present)
        return present
    # The leading bits of a double are mostly exponent. Equal steps part ordinary scores better.
    for i in range(present):
        items[i] |= <uint64_t><int32_t>((values[items[i] * stride] - lowest) * scale) << 32
    radix_sort(items, spare, present, bits)
    sort_runs(keys, items, spare, present)
    return present


cdef inline Py_ssize_t tie_end(const uint64_t *keys, const uint64_t *items, Py_ssize_t start,
                               Py_ssize_t n) noexcept nogil:
    """One past the last sorted item that ties with the one at `start`."""
    cdef uint64_t key = keys[<uint32_t>items[start]]
    start += 1
    while start < n and keys[<uint32_t>items[start]] == key:
        start += 1
    return start


cdef inline void rank_by_sorting(const double *values, Py_ssize_t stride, Py_ssize_t n,
                                 int32_t *out, uint64_t *scratch) noexcept nogil:
    """Write the centred ranks of the values present; `scratch` has room for 3 n."""
    cdef uint64_t *items = scratch + n
    cdef Py_ssize_t present = sort_present(values, stride, n, scratch, items, scratch + 2 * n)
    cdef Py_ssize_t at = 0, stop
    cdef int32_t rank
    while at < present:
        stop = tie_end(scratch, items, at, present)
        rank = <int32_t>(at + stop - present)
        out[<uint32_t>items[at] * stride] = rank
        at += 1
        while at < stop:
            out[<uint32_t>items[at] * stride] = rank
            at += 1
