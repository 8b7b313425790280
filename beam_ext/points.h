/* Counting points in 8-bit or 16-bit lanes. Call add_points_avx2 only when have_avx2() is true. */
#ifndef BEAM_POINTS_H
#define BEAM_POINTS_H

#include "simd.h"

#define POINTS_TILE 1024 /* the most bytes of a row in one call; 16-bit sums have room for them */

/* Add `count` where an outcome is 1, and subtract it where an outcome is negative. */
ELEMENTWISE(add_leads,
            (const int8_t *RESTRICT outcomes, int16_t count, int16_t *RESTRICT sums, ptrdiff_t n),
            (outcomes, count, sums, n))
{
    for (ptrdiff_t j = 0; j < n; j++)
        sums[j] += count * (int8_t)(outcomes[j] < -1 ? -1 : outcomes[j]);
}

#ifdef AVX2
#define BY_WIDTH(operation, ...) \
    (width == 1 ? operation##_epi8(__VA_ARGS__) : operation##_epi16(__VA_ARGS__))

typedef struct {
    __m256i rank, better, weight; /* `better` is one place better if ties count */
} own_blocks;

/* Minus the points of `own` against each of `count` rows, as 32-bit sums. */
AVX2 inline __attribute__((always_inline)) void
tally_avx2(const int width, const int count, const own_blocks *own, const char *rows,
           ptrdiff_t stride, ptrdiff_t vectors, __m256i *sums)
{
    for (int r = 0; r < count; r++)
        sums[r] = _mm256_setzero_si256();
    for (ptrdiff_t v = 0; v < vectors; v++)
        for (int r = 0; r < count; r++) {
            __m256i other = LOAD(rows + r * stride + 32 * v), weight = own[v].weight;
            __m256i won = BY_WIDTH(_mm256_add, BY_WIDTH(_mm256_cmpgt, other, own[v].rank),
                                   BY_WIDTH(_mm256_cmpgt, other, own[v].better));
            sums[r] = width == 1 ? _mm256_add_epi16(sums[r], _mm256_maddubs_epi16(weight, won))
                                 : _mm256_add_epi32(sums[r], _mm256_madd_epi16(weight, won));
        }
    for (int r = 0; r < count && width == 1; r++)
        sums[r] = _mm256_madd_epi16(sums[r], _mm256_set1_epi16(1));
}

AVX2 inline __attribute__((always_inline)) void
points_avx2(const int width, const char *ranks, const char *counts, int ties, const char *rows,
            ptrdiff_t k, ptrdiff_t stride, ptrdiff_t vectors, int32_t *out)
{
    const __m256i gap = width == 1 ? _mm256_set1_epi8(INT8_MIN) : _mm256_set1_epi16(INT16_MIN);
    const __m256i margin = _mm256_set1_epi8(ties ? -1 : 0);
    own_blocks own[POINTS_TILE / 32];
    __m256i sums[4];
    for (ptrdiff_t v = 0; v < vectors; v++) {
        __m256i rank = own[v].rank = LOAD(ranks + 32 * v);
        own[v].better = BY_WIDTH(_mm256_add, rank, margin);
        own[v].weight = _mm256_and_si256(LOAD(counts + 32 * v), BY_WIDTH(_mm256_cmpgt, rank, gap));
    }
    ptrdiff_t j = 0;
    for (; j + 4 <= k; j += 4) {
        tally_avx2(width, 4, own, rows + j * stride, stride, vectors, sums);
        __m256i four = _mm256_hadd_epi32(_mm256_hadd_epi32(sums[0], sums[1]),
                                         _mm256_hadd_epi32(sums[2], sums[3]));
        __m128i both = _mm_add_epi32(_mm256_castsi256_si128(four), _mm256_extracti128_si256(four, 1));
        __m128i *place = (__m128i *)(out + j);
        _mm_storeu_si128(place, _mm_sub_epi32(_mm_loadu_si128(place), both));
    }
    for (; j < k; j++) {
        int32_t parts[8];
        tally_avx2(width, 1, own, rows + j * stride, stride, vectors, sums);
        STORE(parts, sums[0]);
        for (int lane = 0; lane < 8; lane++)
            out[j] -= parts[lane];
    }
}

/* out[j] += the points of `ranks` against row j, times the `counts` of the blocks. Items have
 * `width` bytes, and `stride` and `n` count items. */
AVX2 void add_points_avx2(int width, const void *ranks, const void *counts, int ties,
                          const void *rows, ptrdiff_t k, ptrdiff_t stride, ptrdiff_t n,
                          int32_t *out)
{
    if (width == 1)
        points_avx2(1, ranks, counts, ties, rows, k, stride, n / 32, out);
    else
        points_avx2(2, ranks, counts, ties, rows, k, 2 * stride, n / 16, out);
}

#else
#define add_points_avx2(...) ((void)0)
#endif
#endif
