/* The inner loops of summaries, over the resamples of one group. */
#ifndef BEAM_SUMMARIES_H
#define BEAM_SUMMARIES_H

#include "simd.h"

#define WIDTH 32 /* the resamples of a group: part of what a seed gives, so not to be tuned */

/* The counts of n units, one after the other. */
ELEMENTWISE(widen_counts,
            (const uint8_t *RESTRICT counts, const int64_t *RESTRICT units, ptrdiff_t n,
             double *RESTRICT out),
            (counts, units, n, out))
{
    for (ptrdiff_t i = 0; i < n; i++)
        for (int lane = 0; lane < WIDTH; lane++)
            out[WIDTH * i + lane] = counts[WIDTH * units[i] + lane];
}

/* In each lane, the sum of n values, each times the count of its unit. */
ELEMENTWISE(sum_counted,
            (const double *RESTRICT values, const int64_t *RESTRICT units, ptrdiff_t n,
             const uint8_t *RESTRICT counts, double *RESTRICT sums),
            (values, units, n, counts, sums))
{
    for (int lane = 0; lane < WIDTH; lane++)
        sums[lane] = 0;
    for (ptrdiff_t i = 0; i < n; i++)
        for (int lane = 0; lane < WIDTH; lane++)
            sums[lane] += values[i] * counts[WIDTH * units[i] + lane];
}

/* Pass over n sorted values. In each lane, `below` is the weight passed so far, and `sums` gains
 * each value times the part of its weight that lies between `low` and `high`, unless that part is
 * a mere `sliver`. A value's weight is its entry of `weights` times its count. */
ELEMENTWISE(add_between,
            (const double *RESTRICT values, const double *RESTRICT weights,
             const double *RESTRICT counts, ptrdiff_t n, const double *RESTRICT low,
             const double *RESTRICT high, const double *RESTRICT sliver, double *RESTRICT below,
             double *RESTRICT sums),
            (values, weights, counts, n, low, high, sliver, below, sums))
{
    for (ptrdiff_t i = 0; i < n; i++) {
        const double value = values[i], weight = weights[i], *times = counts + WIDTH * i;
        for (int lane = 0; lane < WIDTH; lane++) {
            double before = below[lane], after = before + weight * times[lane];
            double start = before > low[lane] ? before : low[lane];
            double inside = (after < high[lane] ? after : high[lane]) - start;
            double counted = inside > sliver[lane] ? value : 0.0;
            below[lane] = after;
            sums[lane] += counted * inside;
        }
    }
}

#endif
