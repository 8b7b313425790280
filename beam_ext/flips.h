/* The inner loops of flips.pyx. Each lane adds up by itself, so all processors round alike. */
#include "simd.h"

#define ROWS 16

/* Add one word of 64 units to the sums of ROWS rows, under each pattern of signs. The table holds,
 * for each of the word's 16 nibbles, the sums of its four units under all 16 signs. */
ELEMENTWISE(add_word, (const double *RESTRICT table, int nibbles, const uint64_t *RESTRICT bits,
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

/* Widen the range from `low` to `high` in each lane, so that it holds (a - b) * scale. */
ELEMENTWISE(widen, (const double *a, const double *b, double scale, ptrdiff_t n,
                    double *RESTRICT low, double *RESTRICT high), (a, b, scale, n, low, high))
{
    for (ptrdiff_t f = 0; f < n; f++) {
        double t = (a[f] - b[f]) * scale;
        low[f] = t < low[f] ? t : low[f];
        high[f] = t > high[f] ? t : high[f];
    }
}
