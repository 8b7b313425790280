/* The inner loops of flips.pyx. Each lane adds up by itself, so all processors round alike. */
#include <math.h>
#include <string.h>

#include "simd.h"

#define ROWS 16   /* rows of doubles that are flipped side by side */
#define TILE 32   /* patterns whose statistics are found side by side */
#define BLOCK 32  /* pairs whose rounded differences are flipped side by side */
#define SPAN 128  /* patterns that rows of bytes are flipped by at once */
#define STRETCH 8 /* words whose sums of bytes fit in 16 bits */
#define SLICE 256 /* patterns that rows of bits are flipped by at once, in four words */

/* Add one word of 64 units to the sums of ROWS rows, under each pattern of signs. The table holds,
 * for each of the word's 16 nibbles, the sums of its four units under all 16 signs. */
WIDEST(add_word, (const double *RESTRICT table, int nibbles, const uint64_t *RESTRICT bits,
                  ptrdiff_t flips, double *RESTRICT sums), (table, nibbles, bits, flips, sums))
{
    for (ptrdiff_t f = 0; f < flips; f++) {
        double total[ROWS];
        uint64_t word = bits[f];
        for (int r = 0; r < ROWS; r++)
            total[r] = sums[ROWS * f + r];
        for (int n = 0; n < nibbles; n++, word >>= 4) {
            const double *entry = table + ROWS * (16 * n + (word & 15));
            for (int r = 0; r < ROWS; r++)
                total[r] += entry[r];
        }
        for (int r = 0; r < ROWS; r++)
            sums[ROWS * f + r] = total[r];
    }
}

/* The largest statistic under each of TILE patterns, from signed sums in rows `width` apart. */
WIDEST(largest_pair, (const double *RESTRICT sums, ptrdiff_t width, const int64_t *first,
                      const int64_t *second, const double *scale, ptrdiff_t pairs,
                      int two_sided, double *RESTRICT out),
       (sums, width, first, second, scale, pairs, two_sided, out))
{
    double most[TILE];
    for (int f = 0; f < TILE; f++)
        most[f] = -INFINITY;
    for (ptrdiff_t pair = 0; pair < pairs; pair++) {
        const double *a = sums + width * first[pair], *b = sums + width * second[pair];
        for (int f = 0; f < TILE; f++) {
            double t = (a[f] - b[f]) * scale[pair];
            t = two_sided ? fabs(t) : t;
            most[f] = most[f] > t ? most[f] : t;
        }
    }
    for (int f = 0; f < TILE; f++)
        out[f] = most[f];
}

/* Nibble by signs by pair: the signed sums of the rounded terms, which are unit by pair. */
ELEMENTWISE(rounded_table, (const int16_t *RESTRICT terms, ptrdiff_t nibbles,
                            int16_t *RESTRICT table), (terms, nibbles, table))
{
    for (ptrdiff_t n = 0; n < nibbles; n++, terms += 4 * BLOCK, table += 16 * BLOCK)
        for (int r = 0; r < BLOCK; r++) {
            int16_t a = terms[r], b = terms[BLOCK + r];
            int16_t c = terms[2 * BLOCK + r], d = terms[3 * BLOCK + r];
            int16_t low[4] = {a + b, b - a, a - b, -a - b}, high[4] = {c + d, d - c, c - d, -c - d};
            for (int signs = 0; signs < 16; signs++)
                table[BLOCK * signs + r] = low[signs % 4] + high[signs / 4];
        }
}

/* For each pattern, the largest rounded statistic in a block; `last` receives all those of the last
 * pattern. A pattern is the place in the table of each of its nibbles, which come in fours. */
WIDEST(rounded_peaks, (const int16_t *RESTRICT table, const uint16_t *RESTRICT places,
                       ptrdiff_t nibbles, ptrdiff_t flips, int two_sided,
                       int16_t *RESTRICT peaks, int16_t *RESTRICT last),
       (table, places, nibbles, flips, two_sided, peaks, last))
{
    const int16_t turn = two_sided ? -1 : 1;
    for (ptrdiff_t f = 0; f < flips; f++) {
        int16_t total[BLOCK] = {0}, peak = INT16_MIN;
        for (ptrdiff_t n = 0; n < nibbles; n += 4, places += 4) {
            const int16_t *a = table + places[0], *b = table + places[1];
            const int16_t *c = table + places[2], *d = table + places[3];
            for (int r = 0; r < BLOCK; r++)
                total[r] += a[r] + b[r] + c[r] + d[r];
        }
        for (int r = 0; r < BLOCK; r++) {
            int16_t turned = turn * total[r], t = turned > total[r] ? turned : total[r];
            peak = t > peak ? t : peak;
            last[r] = t;
        }
        peaks[f] = peak;
    }
}

/* The signed sum of a - b under one such pattern. `signs` holds the four signs of each nibble. */
ELEMENTWISE(signed_sum, (const double *RESTRICT a, const double *RESTRICT b, ptrdiff_t units,
                         const uint16_t *places, const double *RESTRICT signs, double *out),
            (a, b, units, places, signs, out))
{
    double total[4] = {0};
    ptrdiff_t n = 0;
    for (; n < units / 4; n++) {
        const double *own = signs + 4 * (places[n] / BLOCK % 16);
        for (int place = 0; place < 4; place++)
            total[place] += (a[4 * n + place] - b[4 * n + place]) * own[place];
    }
    *out = (total[0] + total[1]) + (total[2] + total[3]);
    for (ptrdiff_t unit = 4 * n; unit < units; unit++)
        *out += (a[unit] - b[unit]) * signs[4 * (places[n] / BLOCK % 16) + unit % 4];
}

/* Twice x - low as bytes. `inexact` becomes nonzero if one of them is no whole number up to 255. */
ELEMENTWISE(to_halves, (const double *RESTRICT x, ptrdiff_t n, double low, uint8_t *RESTRICT out,
                        uint64_t *RESTRICT inexact), (x, n, low, out, inexact))
{
    const double big = 4503599627370496.0;
    uint64_t wrong = 0;
    for (ptrdiff_t i = 0; i < n; i++) {
        /* Adding 2^52 rounds to a whole number, and leaves that in the lowest bits. */
        double shifted = 2 * (x[i] - low) + big, error = (shifted - big) / 2 + low - x[i];
        uint64_t whole, lost;
        memcpy(&whole, &shifted, 8);
        memcpy(&lost, &error, 8);
        wrong |= ((whole ^ 0x4330000000000000) >> 8) | (lost << 1);
        out[i] = (uint8_t)whole;
    }
    *inexact |= wrong;
}

/* The sum of the squared differences of two rows of bytes. */
ELEMENTWISE(byte_squares, (const uint8_t *a, const uint8_t *b, ptrdiff_t n, int64_t *out),
            (a, b, n, out))
{
    *out = 0;
    for (ptrdiff_t start = 0; start < n; start += 32768) {
        int32_t total = 0;
        for (ptrdiff_t i = start, stop = n < start + 32768 ? n : start + 32768; i < stop; i++) {
            int16_t difference = a[i] - b[i];
            total += difference * difference;
        }
        *out += total;
    }
}

/* One step of transposing four squares of 64 bits: swap the corners of blocks of this width. */
static inline void swap_corners(uint64_t *words, int width, uint64_t mask)
{
    for (uint64_t *a = words; a < words + SLICE; a += 8 * width)
        for (int i = 0; i < 4 * width; i++) {
            uint64_t swapped = (a[i] >> width ^ a[i + 4 * width]) & mask;
            a[i] ^= swapped << width;
            a[i + 4 * width] ^= swapped;
        }
}

/* Turn one word of SLICE patterns into four words for each of its units, after flipping the units
 * in `turn`. Bit i of a unit's word w belongs to pattern 4 i + w. */
WIDEST(slice_word, (uint64_t *words, uint64_t turn), (words, turn))
{
    for (int f = 0; f < SLICE; f++)
        words[f] ^= turn;
    swap_corners(words, 32, 0x00000000FFFFFFFF);
    swap_corners(words, 16, 0x0000FFFF0000FFFF);
    swap_corners(words, 8, 0x00FF00FF00FF00FF);
    swap_corners(words, 4, 0x0F0F0F0F0F0F0F0F);
    swap_corners(words, 2, 0x3333333333333333);
    swap_corners(words, 1, 0x5555555555555555);
}

/* Add two bits to a third, side by side in all 64 places, and return the carries. */
static inline uint64_t carry(uint64_t *sum, uint64_t a, uint64_t b)
{
    uint64_t odd = a ^ b, out = (a & b) | (odd & *sum);
    *sum ^= odd;
    return out;
}

/* Count how many of the listed units each pattern flips, with a tree of carry-save adders. The
 * list has sixteens of places in `sliced`, and `counts` four words for each binary digit. */
WIDEST(count_flipped, (const uint64_t *RESTRICT sliced, const uint16_t *RESTRICT list,
                       ptrdiff_t length, int digits, uint64_t *RESTRICT counts),
       (sliced, list, length, digits, counts))
{
    uint64_t ones[4], twos[4], fours[4], eights[4], over[4];
    for (int w = 0; w < 4; w++)
        ones[w] = counts[w], twos[w] = counts[4 + w], fours[w] = counts[8 + w],
        eights[w] = counts[12 + w];
#define TWO(i) carry(&ones[w], (sliced + list[i])[w], (sliced + list[i + 1])[w])
#define FOUR(i) carry(&twos[w], TWO(i), TWO(i + 2))
#define EIGHT(i) carry(&fours[w], FOUR(i), FOUR(i + 4))
    for (; length; length -= 16, list += 16) {
        for (int w = 0; w < 4; w++)
            over[w] = carry(&eights[w], EIGHT(0), EIGHT(8));
        for (uint64_t *digit = counts + 16; digit < counts + 4 * digits; digit += 4)
            for (int w = 0; w < 4; w++)
                over[w] = carry(&digit[w], over[w], 0);
    }
    for (int w = 0; w < 4; w++)
        counts[w] = ones[w], counts[4 + w] = twos[w], counts[8 + w] = fours[w],
        counts[12 + w] = eights[w];
}

/* total - step * count, for the TILE counts whose digits are in one part of every fourth word. */
WIDEST(signed_counts, (const uint64_t *RESTRICT counts, int digits, int part, double total,
                       double step, double *RESTRICT out),
       (counts, digits, part, total, step, out))
{
    int32_t count[TILE] = {0};
    for (int digit = digits - 1; digit >= 0; digit--) {
        uint32_t word = (uint32_t)(counts[4 * digit] >> TILE * part);
        for (uint32_t f = 0; f < TILE; f++)
            count[f] = 2 * count[f] + (word >> f & 1);
    }
    for (int f = 0; f < TILE; f++)
        out[f] = total - step * count[f];
}

#ifdef AVX2

/* For each nibble of a row of bytes, the 16 sums of one hex digit over its flipped units. */
AVX2 void digit_table_avx2(const uint8_t *row, ptrdiff_t units, int digit, uint8_t *table)
{
    const __m128i signs = _mm_setr_epi8(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
    for (ptrdiff_t unit = 0; unit < units; unit += 4) {
        uint32_t four = 0;
        if (unit + 4 <= units)
            memcpy(&four, row + unit, 4);
        else
            memcpy(&four, row + unit, units - unit);
        __m128i digits = _mm_cvtsi32_si128(four >> 4 * digit & 0x0F0F0F0F), sums = {0};
        for (int place = 0; place < 4; place++) {
            __m128i bit = _mm_set1_epi8(1 << place), flipped = _mm_cmpeq_epi8(signs & bit, bit);
            sums = _mm_add_epi8(sums, _mm_shuffle_epi8(digits, _mm_set1_epi8(place)) & flipped);
        }
        _mm_storeu_si128((__m128i *)(table + 4 * unit), sums);
    }
}

/* Nibble by pattern, from one word of SPAN patterns. */
AVX2 void split_nibbles_avx2(const uint64_t *RESTRICT words, uint8_t *RESTRICT nibbles)
{
    const uint8_t *bytes = (const uint8_t *)words;
    for (int f = 0; f < SPAN; f++)
        for (int byte = 0; byte < 8; byte++) {
            nibbles[SPAN * 2 * byte + f] = bytes[8 * f + byte] & 15;
            nibbles[SPAN * (2 * byte + 1) + f] = bytes[8 * f + byte] >> 4;
        }
}

/* Add one digit of a row's flipped units to `sums`, under SPAN patterns. One shuffle looks up 32
 * of them, and `run` entries of the table can be added before a byte overflows. */
AVX2 void add_digit_avx2(const uint8_t *table, const uint8_t *nibbles, ptrdiff_t count,
                         ptrdiff_t run, int digit, int32_t *sums)
{
    typedef uint8_t bytes __attribute__((vector_size(32)));
    typedef uint16_t shorts __attribute__((vector_size(32)));
    shorts both[4], odd[4];
    for (int i = 0; i < 4; i++)
        both[i] = odd[i] = (shorts){0};
    for (ptrdiff_t n = 0; n < count;) {
        bytes part[4] = {{0}};
        for (ptrdiff_t stop = n + run < count ? n + run : count; n < stop; n++) {
            __m256i entries = _mm256_broadcastsi128_si256(_mm_loadu_si128((__m128i *)table + n));
            for (int i = 0; i < 4; i++)
                part[i] += (bytes)_mm256_shuffle_epi8(entries, LOAD(nibbles + SPAN * n + 32 * i));
        }
        for (int i = 0; i < 4; i++) {
            both[i] += (shorts)part[i]; /* may wrap: undone below */
            odd[i] += (shorts)part[i] >> 8;
        }
    }
#pragma GCC unroll 4
    for (int i = 0; i < 4; i++) {
        __m256i even = (__m256i)(both[i] - (odd[i] << 8));
        __m256i low = _mm256_unpacklo_epi16(even, (__m256i)odd[i]);
        __m256i high = _mm256_unpackhi_epi16(even, (__m256i)odd[i]);
        __m128i eights[4] = {_mm256_castsi256_si128(low), _mm256_castsi256_si128(high),
                             _mm256_extracti128_si256(low, 1), _mm256_extracti128_si256(high, 1)};
        for (int j = 0; j < 4; j++, sums += 8) {
            __m256i wide = _mm256_slli_epi32(_mm256_cvtepu16_epi32(eights[j]), 4 * digit);
            STORE(sums, _mm256_add_epi32(LOAD(sums), wide));
        }
    }
}

/* Row by TILE patterns: the signed sums, from the totals and the sums of the flipped halves. */
AVX2 void signed_tile_avx2(const int32_t *flipped, const double *totals, ptrdiff_t rows,
                           double *RESTRICT out)
{
    for (ptrdiff_t row = 0; row < rows; row++)
        for (int f = 0; f < TILE; f++)
            out[TILE * row + f] = totals[row] - flipped[SPAN * row + f];
}

#else
#define digit_table_avx2(...) ((void)0)
#define split_nibbles_avx2(...) ((void)0)
#define add_digit_avx2(...) ((void)0)
#define signed_tile_avx2(...) ((void)0)
#endif
