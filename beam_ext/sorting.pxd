# A linear-time argsort. An "item" holds an index in its low 32 bits; the sort owns the high 32.

from libc.stdint cimport int32_t, uint32_t, uint64_t
from libc.string cimport memcpy, memset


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


cdef inline void radix_sort(const uint64_t *keys, uint64_t *items, uint64_t *spare, Py_ssize_t n,
                            uint64_t lowest, uint64_t span) noexcept nogil:
    """Sort by the three leading digits of key - lowest, and leave those in the high bits."""
    cdef uint32_t counts[3][1024]
    cdef int bits = 6 if n < 256 else 8 if n < 16384 else 10
    cdef int shift = 0
    cdef uint32_t mask = (1 << bits) - 1
    cdef uint32_t count, total
    cdef uint64_t coarse, item
    cdef Py_ssize_t i, digit
    while span >> shift >> (3 * bits):
        shift += 1
    for digit in range(3):
        memset(counts[digit], 0, sizeof(uint32_t) << bits)
    for i in range(n):
        coarse = (keys[<uint32_t>items[i]] - lowest) >> shift
        spare[i] = coarse << 32 | <uint32_t>items[i]
        counts[0][coarse & mask] += 1
        counts[1][coarse >> bits & mask] += 1
        counts[2][coarse >> 2 * bits] += 1
    for digit in range(3):
        total = 0
        for i in range(mask + 1):
            count = counts[digit][i]
            counts[digit][i] = total
            total += count
        shift = 32 + bits * <int>digit
        for i in range(n):
            item = spare[i]
            count = counts[digit][item >> shift & mask]
            counts[digit][item >> shift & mask] = count + 1
            items[count] = item
        items, spare = spare, items


cdef inline void sort_items(const uint64_t *keys, uint64_t *items, uint64_t *spare,
                            Py_ssize_t n) noexcept nogil:
    """Order `items` by their keys. Each level settles 18 bits or more, so four levels suffice."""
    cdef uint64_t lowest = 0xFFFFFFFFFFFFFFFFULL, highest = 0
    cdef Py_ssize_t i, start = 0
    if n <= 24:
        insertion_sort(keys, items, n)
        return
    for i in range(n):
        lowest = min(lowest, keys[<uint32_t>items[i]])
        highest = max(highest, keys[<uint32_t>items[i]])
    if lowest == highest:
        return
    radix_sort(keys, items, spare, n, lowest, highest - lowest)
    for i in range(1, n + 1):
        if i == n or (items[i] ^ items[start]) >> 32:
            if i - start > 1:
                sort_items(keys, items + start, spare, i - start)
            start = i


cdef inline Py_ssize_t sort_present(const double *values, Py_ssize_t stride, Py_ssize_t n,
                                    uint64_t *keys, uint64_t *items,
                                    uint64_t *spare) noexcept nogil:
    """Fill `items` with the ascending order of the values that are not NaN; return how many."""
    cdef Py_ssize_t i, present = 0
    cdef double value
    for i in range(n):
        value = values[i * stride]
        keys[i] = ordered_key(value)
        items[present] = i
        present += value == value
    sort_items(keys, items, spare, present)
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
