/* Loops over rows of doubles. Their order of operations is fixed, so that the AVX2 and the portable
 * forms give identical results. */
#ifndef BEAM_LINEAR_H
#define BEAM_LINEAR_H

#include <math.h>

#include "simd.h"

#define PANEL 8 /* the rows that `dots` takes at once */

/* Term i goes into partial sum i mod 4. */
static inline double dot(const double *a, const double *b, ptrdiff_t n)
{
    double sums[4] = {0, 0, 0, 0};
    ptrdiff_t i = 0;
    for (; i + 4 <= n; i += 4)
        for (int lane = 0; lane < 4; lane++)
            sums[lane] += a[i + lane] * b[i + lane];
    for (int lane = 0; i + lane < n; lane++)
        sums[lane] += a[i + lane] * b[i + lane];
    return (sums[0] + sums[1]) + (sums[2] + sums[3]);
}

#ifdef AVX2
AVX2 inline __attribute__((always_inline)) void
dots_avx2(const int count, const double *a, const double *rows, ptrdiff_t stride, ptrdiff_t n,
          double *out)
{
    __m256d sums[PANEL];
    ptrdiff_t i = 0;
    for (int r = 0; r < count; r++)
        sums[r] = _mm256_setzero_pd();
    for (; i + 4 <= n; i += 4) {
        __m256d x = _mm256_loadu_pd(a + i);
        for (int r = 0; r < count; r++)
            sums[r] += x * _mm256_loadu_pd(rows + r * stride + i);
    }
    if (i < n) {
        __m256i rest = _mm256_cmpgt_epi64(_mm256_set1_epi64x(n - i), _mm256_setr_epi64x(0, 1, 2, 3));
        __m256d x = _mm256_maskload_pd(a + i, rest);
        for (int r = 0; r < count; r++)
            sums[r] += x * _mm256_maskload_pd(rows + r * stride + i, rest);
    }
    for (int r = 0; r < count; r += 2) {
        __m256d pairs = _mm256_hadd_pd(sums[r], sums[r + 1]);
        _mm_storeu_pd(out + r, _mm256_castpd256_pd128(pairs) + _mm256_extractf128_pd(pairs, 1));
    }
}

/* Take the rows a panel and then a pair at a time. Returns the number of rows taken. */
AVX2 ptrdiff_t paired_dots_avx2(const double *a, const double *rows, ptrdiff_t count,
                                ptrdiff_t stride, ptrdiff_t n, double *out)
{
    ptrdiff_t r = 0;
    for (; r + PANEL <= count; r += PANEL)
        dots_avx2(PANEL, a, rows + r * stride, stride, n, out + r);
    for (; r + 2 <= count; r += 2)
        dots_avx2(2, a, rows + r * stride, stride, n, out + r);
    return r;
}
#else
#define paired_dots_avx2(...) 0
#endif

/* out[r] = a . row r, over the first n columns of `count` rows. */
static inline void dots(int vector, const double *a, const double *rows, ptrdiff_t count,
                        ptrdiff_t stride, ptrdiff_t n, double *out)
{
    ptrdiff_t r = vector && count > 1 ? paired_dots_avx2(a, rows, count, stride, n, out) : 0;
    for (; r < count; r++)
        out[r] = dot(a, rows + r * stride, n);
}

/* y -= factor * x */
ELEMENTWISE(subtract_multiple,
            (double factor, const double *RESTRICT x, double *RESTRICT y, ptrdiff_t n),
            (factor, x, y, n))
{
    for (ptrdiff_t j = 0; j < n; j++)
        y[j] -= factor * x[j];
}

/* out = the chance that a tool whose odds are `own` beats each tool. */
ELEMENTWISE(chances,
            (double own, const double *RESTRICT odds, double *RESTRICT out, ptrdiff_t n),
            (own, odds, out, n))
{
    for (ptrdiff_t j = 0; j < n; j++)
        out[j] = own / (own + odds[j]);
}

/* The variances of one tool's wins over each tool, which are added to each tool's `variance`.
 * A tool's expected wins are `favoured` + `upsets`: the games that it should win, less the expected
 * losses among these, plus the expected wins among the others. Apart, they lose no digits. */
ELEMENTWISE(expect_games,
            (double own, const double *RESTRICT odds, const double *RESTRICT games,
             double *RESTRICT out, double *RESTRICT favoured, double *RESTRICT upsets,
             double *RESTRICT variance, ptrdiff_t n),
            (own, odds, games, out, favoured, upsets, variance, n))
{
    for (ptrdiff_t j = 0; j < n; j++) {
        double other = odds[j], count = games[j], unit = 1 / (own + other);
        double weight = count * ((own * unit) * (other * unit));
        out[j] = weight;
        variance[j] += weight;
        double signed_count = copysign(count, own - other), least = own < other ? own : other;
        favoured[j] += (count - signed_count) / 2;
        upsets[j] += signed_count * (least * unit);
    }
}

/* Mark with `bit` the tools that one tool ever beat. */
ELEMENTWISE(record_wins,
            (const double *RESTRICT wins, uint64_t bit, uint64_t *RESTRICT beaten, ptrdiff_t n),
            (wins, bit, beaten, n))
{
    for (ptrdiff_t j = 0; j < n; j++)
        beaten[j] |= wins[j] > 0 ? bit : 0;
}

#endif
