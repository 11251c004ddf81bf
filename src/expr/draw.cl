/* One kind of random draw, given SCRAMBLE, Word and Out, and one of BITS, UNIFORM, NORMAL and
 * INTEGERS. Element i is made from word i of the stream. */

#define PER_BLOCK (16 / WORD_BYTES)

/* The numbers after the generator's state. */
#define PARAMETER(k) numbers[3 + (k)]
#if WORD_BYTES == 8
#define REAL_PARAMETER(k) as_double(PARAMETER(k))
#define FOR_REAL(f) f##_double
#else
#define REAL_PARAMETER(k) as_float((uint)PARAMETER(k))
#define FOR_REAL(f) f##_float
#endif

#if GPU_SHAPE
#define MOST_BLOCKS 1
#define EACH_OF(k, count) UNROLLED (int k = 0; k < count; k++)
#else
#define MOST_BLOCKS DRAWN_BLOCKS(PER_BLOCK)
/* Unrolled first, the loop would not be vectorised. */
#define EACH_OF(k, count)                                                                          \
    _Pragma("clang loop unroll(disable) vectorize(enable)") for (int k = 0; k < count; k++)
#endif

INLINE clr_block NAME(block_at)(const ulong *numbers, ulong index)
{
    claret_random_state state = {numbers[0], numbers[1], numbers[2]};
    return SCRAMBLE(clr_counter_block(state, index), state.seed);
}

/* The low bits come first. */
INLINE Word NAME(word_of)(clr_block block, int k)
{
#if WORD_BYTES == 8
    return block.v[2 * k] | (ulong)block.v[2 * k + 1] << 32;
#else
    return (Word)(block.v[k * WORD_BYTES / 4] >> (k * WORD_BYTES % 4 * 8));
#endif
}

#ifdef NORMAL
#define Drawn Out
INLINE void NAME(split)(clr_block block, Drawn *drawn)
{
    UNROLLED (int k = 0; k < PER_BLOCK; k += 2)
        FOR_REAL(clr_normals)
    (NAME(word_of)(block, k), NAME(word_of)(block, k + 1), &drawn[k], &drawn[k + 1]);
}
#else
#define Drawn Word
INLINE void NAME(split)(clr_block block, Drawn *drawn)
{
    UNROLLED (int k = 0; k < PER_BLOCK; k++)
        drawn[k] = NAME(word_of)(block, k);
}
#endif

#if defined(INTEGERS)

/* Lemire's method: the integer is the high half of a word times the count. A word whose low half is
 * under a threshold is drawn again, which leaves each integer as many words as any other. The count
 * may not fit a word, so it comes less one. */
#define LOWEST ((Word)PARAMETER(0))
#define GREATEST ((Word)PARAMETER(1))
#define IS_REJECTED(word) ((Word)((word)*GREATEST + (word)) < (Word)PARAMETER(2))

INLINE Word NAME(high_half)(const ulong *numbers, Word word)
{
#if WORD_BYTES == 8
    return mul_hi(word, GREATEST) + (word * GREATEST + word < word);
#else
    return (Word)(((ulong)word * GREATEST + word) >> 32);
#endif
}

/* Scrambles the element's block again, so that no other element's numbers move. */
INLINE Word NAME(draw_again)(const ulong *numbers, ulong position)
{
    clr_block block = NAME(block_at)(numbers, position / PER_BLOCK);
    block.v[0] ^= (uint)(position % PER_BLOCK);
    do
        block = SCRAMBLE(block, numbers[0]);
    while (IS_REJECTED(NAME(word_of)(block, 0)));
    return NAME(word_of)(block, 0);
}

INLINE void NAME(convert)(const ulong *numbers, ulong first, const int count, Drawn *drawn,
                          Out *out)
{
    int rejected = 0;
    EACH_OF (k, count)
        rejected |= IS_REJECTED(drawn[k]);
    if (rejected) {
        for (int k = 0; k < count; k++)
            if (IS_REJECTED(drawn[k])) drawn[k] = NAME(draw_again)(numbers, first + k);
    }
    EACH_OF (k, count)
        out[k] = (Out)(LOWEST + NAME(high_half)(numbers, drawn[k]));
}

#undef LOWEST
#undef GREATEST
#undef IS_REJECTED

#elif defined(BITS)

INLINE void NAME(convert)(const ulong *numbers, ulong first, const int count, Drawn *drawn,
                          Out *out)
{
    EACH_OF (k, count)
        out[k] = drawn[k];
}

#else

INLINE void NAME(convert)(const ulong *numbers, ulong first, const int count, Drawn *drawn,
                          Out *out)
{
    Out start = REAL_PARAMETER(0), scale = REAL_PARAMETER(1), most = REAL_PARAMETER(2);
    EACH_OF (k, count) {
#ifdef UNIFORM
        /* The sum may round up to the bound. */
        Out value = start + scale * FOR_REAL(claret_uniform)(drawn[k]);
        value = value < most ? value : most;
#else
        Out value = start + scale * drawn[k];
#endif
#if HALF
        ushort bits;
#ifdef UNIFORM
        /* Rounding down makes each float16 as likely as the gap above it is wide. */
        vstore_half_rtn(value, 0, (half *)&bits);
#else
        vstore_half_rte(value, 0, (half *)&bits);
#endif
        value = vload_half(0, (const half *)&bits);
#endif
        out[k] = value;
    }
}

#endif

/* Gives all the elements of `count` blocks. */
INLINE void NAME(draw_blocks)(const ulong *numbers, ulong first, const int count, Out *out)
{
    Drawn drawn[MOST_BLOCKS * PER_BLOCK];
    EACH_OF (b, count)
        NAME(split)(NAME(block_at)(numbers, first + b), drawn + b * PER_BLOCK);
    NAME(convert)(numbers, first * PER_BLOCK, count * PER_BLOCK, drawn, out);
}

INLINE Out NAME(draw_one)(const ulong *numbers, ulong position)
{
    Drawn all[PER_BLOCK];
    NAME(split)(NAME(block_at)(numbers, position / PER_BLOCK), all);
    Drawn own = all[0];
    UNROLLED (int k = 1; k < PER_BLOCK; k++)
        own = position % PER_BLOCK == k ? all[k] : own;
    Out out;
    NAME(convert)(numbers, position, 1, &own, &out);
    return out;
}

#undef PER_BLOCK
#undef PARAMETER
#undef REAL_PARAMETER
#undef FOR_REAL
#undef MOST_BLOCKS
#undef EACH_OF
#undef Drawn
