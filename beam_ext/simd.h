/* AVX2 inner loops. Call them only when have_avx2() is true: each has a portable counterpart
 * in the kernel that uses it, and the two give identical results. */
#ifndef BEAM_SIMD_H
#define BEAM_SIMD_H

#include <stddef.h>
#include <stdint.h>

#define RESTRICT __restrict
#define UNPACK(...) __VA_ARGS__

#ifdef __GNUC__
#define PREFETCH(p) __builtin_prefetch((p), 0, 2)
#define lowest_bit(word) __builtin_ctzll(word)
#else
#define PREFETCH(p) ((void)0)
static inline int lowest_bit(uint64_t word)
{
    int bit = 0;
    while (!(word >> bit & 1))
        bit++;
    return bit;
}
#endif

#if defined(__x86_64__) && defined(__GNUC__)
#include <immintrin.h>

#define AVX2 static __attribute__((target("avx2,popcnt"), unused))
#define LOAD(p) _mm256_loadu_si256((const __m256i *)(p))
#define STORE(p, v) _mm256_storeu_si256((__m256i *)(p), (v))

/* Define name(vector, parameters...) from the body that follows, which is compiled twice: for AVX2
 * and for any processor. It must not add up floats across a row, so that both round alike. */
#define ELEMENTWISE(name, parameters, arguments)                                  \
    static inline __attribute__((always_inline)) void name##_body parameters;     \
    AVX2 void name##_avx2 parameters { name##_body arguments; }                   \
    static inline void name(int vector, UNPACK parameters)                        \
    {                                                                             \
        if (vector)                                                               \
            name##_avx2 arguments;                                                \
        else                                                                      \
            name##_body arguments;                                                \
    }                                                                             \
    static inline __attribute__((always_inline)) void name##_body parameters

#define AVX512 static __attribute__((target("avx512bw,avx512dq,avx512vl,popcnt"), unused))

/* As ELEMENTWISE, with a third copy for AVX-512, which runs if `vector` is 2. */
#define WIDEST(name, parameters, arguments)                                       \
    ELEMENTWISE(name##_narrow, parameters, arguments);                            \
    AVX512 void name##_avx512 parameters { name##_narrow_body arguments; }        \
    static inline void name(int vector, UNPACK parameters)                        \
    {                                                                             \
        if (vector == 2)                                                          \
            name##_avx512 arguments;                                              \
        else                                                                      \
            name##_narrow(vector, UNPACK arguments);                              \
    }                                                                             \
    static inline __attribute__((always_inline)) void name##_narrow_body parameters

static inline int have_avx2(void)
{
    return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("popcnt");
}

/* 2 with AVX-512, 1 with AVX2, else 0. Early AVX-512, which slows the clock, lacks VBMI2. */
static inline int vector_level(void)
{
    return have_avx2() ? 1 + !!__builtin_cpu_supports("avx512vbmi2") : 0;
}

AVX2 int64_t common_bits_avx2(const uint64_t *a, const uint64_t *b, ptrdiff_t words)
{
    int64_t count = 0;
#pragma GCC unroll 4
    for (ptrdiff_t w = 0; w < words; w++)
        count += __builtin_popcountll(a[w] & b[w]);
    return count;
}

/* -1 where a < b, for 8 doubles, in 32-bit lanes ordered 0 4 1 5 2 6 3 7. */
AVX2 inline __m256i less_avx2(__m256d a0, __m256d a1, __m256d b0, __m256d b1)
{
    return _mm256_blend_epi32(_mm256_castpd_si256(_mm256_cmp_pd(a0, b0, _CMP_LT_OQ)),
                              _mm256_castpd_si256(_mm256_cmp_pd(a1, b1, _CMP_LT_OQ)), 0xAA);
}

/* Scores below minus scores above, in 8 blocks at once. `tile` and the zeroed `out` are k x 8. */
AVX2 void count_tile_avx2(const double *tile, ptrdiff_t k, int32_t *out)
{
    const __m256i in_order = _mm256_setr_epi32(0, 2, 4, 6, 1, 3, 5, 7);
    for (ptrdiff_t i = 0; i < k; i++) {
        __m256d a0 = _mm256_loadu_pd(tile + 8 * i), a1 = _mm256_loadu_pd(tile + 8 * i + 4);
        __m256i own = LOAD(out + 8 * i);
        for (ptrdiff_t j = i + 1; j < k; j++) {
            __m256d b0 = _mm256_loadu_pd(tile + 8 * j), b1 = _mm256_loadu_pd(tile + 8 * j + 4);
            __m256i sign = _mm256_sub_epi32(less_avx2(a0, a1, b0, b1), less_avx2(b0, b1, a0, a1));
            own = _mm256_add_epi32(own, sign);
            STORE(out + 8 * j, _mm256_sub_epi32(LOAD(out + 8 * j), sign));
        }
        STORE(out + 8 * i, _mm256_permutevar8x32_epi32(own, in_order));
    }
}

/* Add each row of a k x 8 tile of centred ranks to `sums`; return the sum of all their squares. */
AVX2 int64_t sum_tile_avx2(const int32_t *ranks, ptrdiff_t k, int64_t *sums)
{
    __m256i squares = _mm256_setzero_si256();
    for (ptrdiff_t i = 0; i < k; i++) {
        __m256i even = LOAD(ranks + 8 * i), odd = _mm256_srli_epi64(even, 32);
        squares = _mm256_add_epi64(squares, _mm256_mul_epi32(even, even));
        squares = _mm256_add_epi64(squares, _mm256_mul_epi32(odd, odd));
        __m256i pairs = _mm256_add_epi32(even, odd);
        pairs = _mm256_add_epi32(pairs, _mm256_srli_si256(pairs, 8));
        sums[i] += _mm256_extract_epi32(pairs, 0) + _mm256_extract_epi32(pairs, 4);
    }
    int64_t parts[4];
    STORE(parts, squares);
    return parts[0] + parts[1] + parts[2] + parts[3];
}

/* -1 in each of 16 lanes whose bit is set. */
AVX2 inline __m256i lanes_avx2(uint16_t bits)
{
    const __m256i each = _mm256_setr_epi16(1, 2, 4, 8, 16, 32, 64, 128, 256, 512, 1024, 2048, 4096,
                                           8192, 16384, INT16_MIN);
    return _mm256_cmpeq_epi16(_mm256_and_si256(_mm256_set1_epi16((int16_t)bits), each), each);
}

/* Centred ranks of one variable among the rows that it shares with each of 16 others.
 * `masks` has a bit a lane and `out` is n x 16; `ties` receives each lane's sum of t^3 - t. */
AVX2 void rerank_avx2(const int32_t *order, const uint8_t *ends, ptrdiff_t present, ptrdiff_t n,
                      const uint16_t *masks, const int16_t *shared, int16_t *out, int64_t *ties)
{
    __m256i base = _mm256_sub_epi16(_mm256_setzero_si256(), LOAD(shared));
    for (int lane = 0; lane < 16; lane++)
        ties[lane] = 0;
    ptrdiff_t at = 0;
    while (at < present) {
        __m256i mask = lanes_avx2(masks[order[at]]);
        if (ends[at]) {
            __m256i rank = _mm256_sub_epi16(base, mask);
            STORE(out + 16 * order[at], _mm256_and_si256(rank, mask));
            base = _mm256_sub_epi16(rank, mask);
            at++;
            continue;
        }
        ptrdiff_t last = at;
        __m256i size = _mm256_abs_epi16(mask);
        do
            size = _mm256_sub_epi16(size, lanes_avx2(masks[order[++last]]));
        while (!ends[last]);
        __m256i rank = _mm256_add_epi16(base, size);
        for (; at <= last; at++)
            STORE(out + 16 * order[at], _mm256_and_si256(rank, lanes_avx2(masks[order[at]])));
        base = _mm256_add_epi16(rank, size);
        int16_t sizes[16];
        STORE(sizes, size);
        for (int part = 0; part < 16; part += 4) {
            __m256i t = _mm256_cvtepi16_epi64(_mm_loadl_epi64((const __m128i *)(sizes + part)));
            __m256i term = _mm256_sub_epi64(_mm256_mul_epi32(_mm256_mul_epi32(t, t), t), t);
            STORE(ties + part, _mm256_add_epi64(LOAD(ties + part), term));
        }
    }
    for (; at < n; at++)
        STORE(out + 16 * order[at], _mm256_setzero_si256());
}

/* Swap slab and lane, row by row, in 16 slabs of n x 16 that start `stride` items apart. */
AVX2 void transpose_avx2(int16_t *slabs, ptrdiff_t stride, ptrdiff_t n)
{
    for (int16_t *row = slabs; row < slabs + 16 * n; row += 16) {
        __m256i a[16], b[16];
        for (int i = 0; i < 16; i += 2) {
            __m256i x = LOAD(row + i * stride), y = LOAD(row + (i + 1) * stride);
            a[i] = _mm256_unpacklo_epi16(x, y);
            a[i + 1] = _mm256_unpackhi_epi16(x, y);
        }
        for (int i = 0; i < 16; i += 4)
            for (int j = 0; j < 2; j++) {
                b[i + 2 * j] = _mm256_unpacklo_epi32(a[i + j], a[i + j + 2]);
                b[i + 2 * j + 1] = _mm256_unpackhi_epi32(a[i + j], a[i + j + 2]);
            }
        for (int i = 0; i < 16; i += 8)
            for (int j = 0; j < 4; j++) {
                a[i + 2 * j] = _mm256_unpacklo_epi64(b[i + j], b[i + j + 4]);
                a[i + 2 * j + 1] = _mm256_unpackhi_epi64(b[i + j], b[i + j + 4]);
            }
        for (int i = 0; i < 8; i++) {
            STORE(row + i * stride, _mm256_permute2x128_si256(a[i], a[i + 8], 0x20));
            STORE(row + (i + 8) * stride, _mm256_permute2x128_si256(a[i], a[i + 8], 0x31));
        }
    }
}

/* Lane-wise dot products of two n x 16 slabs whose entries are smaller than `largest`. */
AVX2 void dot_avx2(const int16_t *a, const int16_t *b, ptrdiff_t n, int64_t largest, int64_t *out)
{
    const ptrdiff_t safe_rows = INT32_MAX / (largest * largest + 1);
    const __m256i low = _mm256_set1_epi32(0xFFFF);
    int64_t totals[16] = {0};
    for (ptrdiff_t row = 0; row < n;) {
        ptrdiff_t stop = row + safe_rows < n ? row + safe_rows : n;
        __m256i even = _mm256_setzero_si256(), both = even;
        for (; row < stop; row++) {
            __m256i x = LOAD(a + 16 * row), y = LOAD(b + 16 * row);
            even = _mm256_add_epi32(even, _mm256_madd_epi16(_mm256_and_si256(x, low), y));
            both = _mm256_add_epi32(both, _mm256_madd_epi16(x, y)); /* may wrap: undone below */
        }
        int32_t sums[16];
        STORE(sums, even);
        STORE(sums + 8, _mm256_sub_epi32(both, even));
        for (int lane = 0; lane < 16; lane++)
            totals[lane] += sums[lane];
    }
    for (int lane = 0; lane < 16; lane++)
        out[lane] = totals[lane / 2 + 8 * (lane % 2)];
}

#else

#define ELEMENTWISE(name, parameters, arguments) \
    static inline void name(int vector, UNPACK parameters)
#define WIDEST ELEMENTWISE
#define have_avx2() 0
#define vector_level() 0
#define common_bits_avx2(...) 0
#define count_tile_avx2(...) ((void)0)
#define sum_tile_avx2(...) 0
#define rerank_avx2(...) ((void)0)
#define transpose_avx2(...) ((void)0)
#define dot_avx2(...) ((void)0)

#endif

/* Add one tool's centred ranks to the blocks' sums of squares. */
ELEMENTWISE(add_squares, (const int32_t *RESTRICT ranks, int64_t *RESTRICT squares, ptrdiff_t n),
            (ranks, squares, n))
{
    for (ptrdiff_t b = 0; b < n; b++)
        squares[b] += (int64_t)ranks[b] * ranks[b];
}

#endif
