/* Ranking 8 blocks at once with a sorting network. Call it only when have_avx2() is true.
 *
 * An item is 32 bits: a coarse key that grows with the score, above the index of the tool. Items
 * with one key are taken as tied. That is checked, and a block in which it is untrue is reported. */
#ifndef BEAM_NETWORK_H
#define BEAM_NETWORK_H

#include <float.h>

#include "simd.h"

#ifdef AVX2

/* The items of a tile. A score's place u within the finite range is mapped to the sum of a linear
 * and a logarithmic term, which parts both ordinary scores and skewed ones such as run times. */
AVX2 inline void coarse_keys_avx2(const double *tile, ptrdiff_t k, int bits, uint32_t *items)
{
    __m256d lowest[2], highest[2], scale[2];
    for (int half = 0; half < 2; half++)
        lowest[half] = _mm256_set1_pd(DBL_MAX), highest[half] = -lowest[half];
    for (ptrdiff_t i = 0; i < k; i++)
        for (int half = 0; half < 2; half++) {
            __m256d x = _mm256_loadu_pd(tile + 8 * i + 4 * half), finite = x + (x - x); /* or NaN */
            lowest[half] = _mm256_min_pd(finite, lowest[half]);
            highest[half] = _mm256_max_pd(finite, highest[half]);
        }
    for (int half = 0; half < 2; half++) {
        scale[half] = _mm256_max_pd(1 / (highest[half] - lowest[half]), _mm256_set1_pd(1e-300));
        scale[half] = _mm256_min_pd(scale[half], _mm256_set1_pd(1e300));
    }
    const __m256 least = _mm256_set1_ps(0x1p-62f), most = _mm256_set1_ps(1.01f);
    const float steps = 0.98f * (1u << (31 - bits));
    const __m256i up = _mm256_set1_epi32(bits), down = _mm256_set1_epi32(bits - 2);
    __m256i tool = _mm256_setzero_si256();
    for (ptrdiff_t i = 0; i < k; i++) {
        __m128 halves[2];
        for (int half = 0; half < 2; half++) {
            __m256d x = _mm256_loadu_pd(tile + 8 * i + 4 * half);
            halves[half] = _mm256_cvtpd_ps((x - lowest[half]) * scale[half]);
        }
        __m256 u = _mm256_set_m128(halves[1], halves[0]) + 0x1p-61f;
        __m256i gaps = _mm256_castps_si256(_mm256_cmp_ps(u, u, _CMP_UNORD_Q));
        u = _mm256_min_ps(_mm256_max_ps(u, least), most); /* the places of the infinities */
        __m256i logarithm = _mm256_sub_epi32(_mm256_castps_si256(u), _mm256_castps_si256(least));
        __m256i key = _mm256_add_epi32(_mm256_cvttps_epi32(u * steps),
                                       _mm256_srlv_epi32(logarithm, down));
        STORE(items + 8 * i, _mm256_sllv_epi32(key | gaps, up) | tool); /* gaps last */
        tool = _mm256_add_epi32(tool, _mm256_set1_epi32(1));
    }
}

/* Write the centred ranks of a k x 8 tile, and return a mask of the lanes that are still to be
 * ranked. `pairs` holds the network's comparisons as offsets, and `items` has room for 16 k. */
AVX2 int network_tile_avx2(const double *tile, ptrdiff_t k, const uint16_t *pairs,
                           ptrdiff_t n_pairs, uint32_t *items, int32_t *out)
{
    int bits = 2, doubtful = 0;
    while (k > (1 << bits))
        bits++;
    coarse_keys_avx2(tile, k, bits, items);
    for (const uint16_t *pair = pairs; pair < pairs + 2 * n_pairs; pair += 2) {
        uint32_t *first = items + pair[0], *second = items + pair[1];
        __m256i a = LOAD(first), b = LOAD(second);
        STORE(first, _mm256_min_epu32(a, b));
        STORE(second, _mm256_max_epu32(a, b));
    }

    /* Upwards: the scores below each item, and the number of scores. */
    const uint32_t index = (1u << bits) - 1;
    const __m256i low = _mm256_set1_epi32((int)index), all = _mm256_set1_epi32(-1);
    int32_t *ranks = (int32_t *)items + 8 * k;
    __m256i previous = all, below = _mm256_setzero_si256(), seen = below;
    for (ptrdiff_t at = 0; at < 8 * k; at += 8) {
        __m256i key = _mm256_or_si256(LOAD(items + at), low);
        __m256i present = _mm256_xor_si256(_mm256_cmpeq_epi32(key, all), all);
        __m256i tied = _mm256_and_si256(_mm256_cmpeq_epi32(key, previous), present);
        int lanes = _mm256_movemask_ps(_mm256_castsi256_ps(tied));
        if (lanes) {
            int differ = 0;
            for (int lane = 0; lane < 8; lane++) {
                double own = tile[8 * (items[at + lane] & index) + lane];
                differ |= (own != tile[8 * (items[at + lane - 8] & index) + lane]) << lane;
            }
            doubtful |= differ & lanes;
        }
        below = _mm256_blendv_epi8(seen, below, tied);
        STORE(ranks + at, below);
        seen = _mm256_sub_epi32(seen, present);
        previous = key;
    }

    /* Downwards: less the scores above. Each item becomes the place of its tool in the tile. */
    __m256i above = _mm256_setzero_si256();
    previous = all;
    seen = above;
    for (ptrdiff_t at = 8 * k - 8; at >= 0; at -= 8) {
        __m256i item = LOAD(items + at), key = _mm256_or_si256(item, low);
        __m256i present = _mm256_xor_si256(_mm256_cmpeq_epi32(key, all), all);
        STORE(items + at, _mm256_slli_epi32(item & low, 3));
        above = _mm256_blendv_epi8(seen, above, _mm256_cmpeq_epi32(key, previous));
        STORE(ranks + at, _mm256_and_si256(_mm256_sub_epi32(LOAD(ranks + at), above), present));
        seen = _mm256_sub_epi32(seen, present);
        previous = key;
    }
    for (ptrdiff_t at = 0; at < 8 * k; at += 8)
        for (int lane = 0; lane < 8; lane++)
            out[(size_t)items[at + lane] + lane] = ranks[at + lane];
    return doubtful;
}

#else
#define network_tile_avx2(...) 0
#endif
#endif
