from libc.stdint cimport int16_t, int32_t, int64_t, uint8_t, uint16_t, uint64_t


cdef extern from "simd.h" nogil:
    bint have_avx2()
    int vector_level()
    int lowest_bit(uint64_t word)
    void PREFETCH(const void *address)
    int64_t common_bits_avx2(const uint64_t *a, const uint64_t *b, Py_ssize_t words)
    void count_tile_avx2(const double *tile, Py_ssize_t k, int32_t *out)
    int64_t sum_tile_avx2(const int32_t *ranks, Py_ssize_t k, int64_t *sums)
    void add_squares(bint vector, const int32_t *ranks, int64_t *squares, Py_ssize_t n)
    void rerank_avx2(const int32_t *order, const uint8_t *ends, Py_ssize_t present, Py_ssize_t n,
                     const uint16_t *masks, const int16_t *shared, int16_t *out, int64_t *ties)
    void transpose_avx2(int16_t *slabs, Py_ssize_t stride, Py_ssize_t n)
    void dot_avx2(const int16_t *a, const int16_t *b, Py_ssize_t n, int64_t largest, int64_t *out)


cdef inline int64_t common_bits(const uint64_t *a, const uint64_t *b, Py_ssize_t words,
                                bint vector) noexcept nogil:
    """The number of bits set in both masks."""
    cdef int64_t count = 0
    cdef uint64_t v
    cdef Py_ssize_t w
    if vector:
        return common_bits_avx2(a, b, words)
    for w in range(words):
        v = a[w] & b[w]
        v -= (v >> 1) & 0x5555555555555555ULL
        v = (v & 0x3333333333333333ULL) + ((v >> 2) & 0x3333333333333333ULL)
        count += (((v + (v >> 4)) & 0x0F0F0F0F0F0F0F0FULL) * 0x0101010101010101ULL) >> 56
    return count
