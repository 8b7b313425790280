/* Shuffling blocks of at most 16 ranks, each within one register. It takes the same random words
 * as `shuffle` in permutation.pyx, and makes the same swaps. */
#ifndef BEAM_SHUFFLE_H
#define BEAM_SHUFFLE_H

#include "numpy/random/bitgen.h"
#include "simd.h"

typedef struct {
    int8_t ranks[16];
    int8_t places[16]; /* where each tool's rank is, or -1 for a gap */
    double weight;
    int64_t size;
} packed_block;

/* The swaps that one random word decides, as four look-ups. Spare tables hold only the identity. */
typedef struct {
    const uint8_t *orders[4]; /* rows x 16 */
    uint64_t rows[4];
    uint32_t stop, product, threshold;
} packed_batch;

#ifdef AVX2

#define LOAD_BYTES(p) _mm_loadu_si128((const __m128i *)(p))

/* Shuffle each of n blocks. `batches` is indexed by the first bound of a batch. */
AVX2 void shuffle_packed_avx2(bitgen_t *bits, const packed_batch *batches, packed_block *blocks,
                              ptrdiff_t n)
{
    for (packed_block *block = blocks; block < blocks + n; block++)
        for (int64_t bound = block->size; bound > 1; bound = batches[bound].stop) {
            const packed_batch *batch = batches + bound;
            uint64_t word;
            do
                word = bits->next_uint32(bits->state);
            while ((uint32_t)(word * batch->product) < batch->threshold);
            __m128i ranks = LOAD_BYTES(block->ranks);
            for (int t = 0; t < 4; t++) {
                /* Multiplying by the product of some bounds gives all their indices at once. */
                word = (uint32_t)word * batch->rows[t];
                ranks = _mm_shuffle_epi8(ranks, LOAD_BYTES(batch->orders[t] + 16 * (word >> 32)));
            }
            _mm_storeu_si128((__m128i *)block->ranks, ranks);
        }
}

AVX2 inline __m128i by_tool_avx2(const packed_block *block)
{
    return _mm_shuffle_epi8(LOAD_BYTES(block->ranks), LOAD_BYTES(block->places));
}

/* Each of 16 tools' sum of ranks. */
AVX2 void sum_packed_avx2(const packed_block *blocks, ptrdiff_t n, double *sums)
{
    __m256i low = _mm256_setzero_si256(), high = low;
    for (const packed_block *block = blocks; block < blocks + n; block++) {
        __m128i ranks = by_tool_avx2(block);
        low = _mm256_add_epi32(low, _mm256_cvtepi8_epi32(ranks));
        high = _mm256_add_epi32(high, _mm256_cvtepi8_epi32(_mm_srli_si128(ranks, 8)));
    }
    int32_t totals[16];
    STORE(totals, low);
    STORE(totals + 8, high);
    for (int tool = 0; tool < 16; tool++)
        sums[tool] = totals[tool];
}

/* Each of 16 tools' sum of ranks times the weights of their blocks. */
AVX2 void weigh_packed_avx2(const packed_block *blocks, ptrdiff_t n, double *sums)
{
    __m256d totals[4] = {{0}};
    for (const packed_block *block = blocks; block < blocks + n; block++) {
        __m128i ranks = by_tool_avx2(block);
        for (int part = 0; part < 4; part++) {
            __m256d four = _mm256_cvtepi32_pd(_mm_cvtepi8_epi32(ranks));
            four = _mm256_mul_pd(four, _mm256_set1_pd(block->weight));
            totals[part] = _mm256_add_pd(totals[part], four);
            ranks = _mm_srli_si128(ranks, 4);
        }
    }
    for (int part = 0; part < 4; part++)
        _mm256_storeu_pd(sums + 4 * part, totals[part]);
}

#else

#define shuffle_packed_avx2(...) ((void)0)
#define sum_packed_avx2(...) ((void)0)
#define weigh_packed_avx2(...) ((void)0)

#endif
#endif
