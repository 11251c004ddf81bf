/* The high half of a product, for Philox. A GPU has an instruction for this, while a CPU's driver
 * may make mul_hi of four products. */
static inline uint clr_multiply_high(uint a, uint b)
{
#if defined(__x86_64__) || defined(__aarch64__)
    return (uint)((ulong)a * b >> 32);
#else
    return mul_hi(a, b);
#endif
}
