/* The inner loop of cells.pyx. */
#include <string.h>

#include "simd.h"

/* Copy, and fill `gaps` with ones if there is a NaN. A branch would be mispredicted at each gap. */
ELEMENTWISE(copy_run, (const double *RESTRICT source, double *RESTRICT out, ptrdiff_t n,
                       uint64_t *RESTRICT gaps), (source, out, n, gaps))
{
    uint64_t any = 0;
    for (ptrdiff_t i = 0; i < n; i++) {
        uint64_t bits;
        memcpy(&bits, source + i, 8);
        /* Only a NaN's magnitude is above that of infinity, and so carries into the sign bit. */
        uint64_t gap = 0 - (((bits & 0x7FFFFFFFFFFFFFFF) + 0x000FFFFFFFFFFFFF) >> 63);
        bits = (bits & ~gap) | (0x7FF8000000000000 & gap);
        memcpy(out + i, &bits, 8);
        any |= gap;
    }
    *gaps |= any;
}
