/* A pool's size classes. Each is a tiny floating-point number, rounded up: an exponent and three
 * bits. */
#include "memory/pool.h"

enum { MANTISSA_BITS = 3, PER_DOUBLING = 1 << MANTISSA_BITS };

uint32_t claret_pool_bin_number(uint64_t bytes)
{
    if (bytes <= PER_DOUBLING) return bytes ? (uint32_t)bytes : 1;
    uint32_t shift = 63 - (uint32_t)__builtin_clzll(bytes - 1) - MANTISSA_BITS;
    return shift * PER_DOUBLING + (uint32_t)((bytes - 1) >> shift) + 1;
}

uint64_t claret_pool_alloc_size(uint32_t bin)
{
    if (bin <= PER_DOUBLING) return bin;
    if (bin >= CLR_POOL_BINS - 1) return UINT64_MAX; /* the last class would be 2^64 */
    return (uint64_t)(PER_DOUBLING + bin % PER_DOUBLING) << (bin / PER_DOUBLING - 1);
}
