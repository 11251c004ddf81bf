/* Writes the device code of one kind of random draw. */
#include "expr/draw.h"

#include "array/dtype.h"
#include "base/alloc.h"
#include "expr/code.h"
#include "program/headers.h"

extern const char clr_draw_cl[];

enum { BLOCK_BYTES = 16, DISTRIBUTION_SHIFT = 1, DTYPE_SHIFT = 3 };

static const struct {
    const char *name, *macro;
    int cost;
} distributions[] = {
    [CLR_RANDOM_BITS] = {"random bits", "BITS", 30},
    [CLR_UNIFORM] = {"random uniform", "UNIFORM", 35},
    [CLR_NORMAL] = {"random normal", "NORMAL", 70},
    [CLR_RANDOM_INTEGERS] = {"random integers", "INTEGERS", 50},
};

int clr_draw_code(bool is_threefry, clr_distribution distribution, claret_dtype dtype)
{
    return (int)dtype << DTYPE_SHIFT | (int)distribution << DISTRIBUTION_SHIFT | is_threefry;
}

clr_distribution clr_draw_distribution(int code)
{
    return (clr_distribution)(code % (1 << DTYPE_SHIFT) >> DISTRIBUTION_SHIFT);
}

const char *clr_draw_name(int code)
{
    return distributions[clr_draw_distribution(code)].name;
}

int clr_draw_word_bytes(int code)
{
    int size = (int)claret_dtype_size((claret_dtype)(code >> DTYPE_SHIFT));
    return clr_draw_distribution(code) == CLR_RANDOM_BITS ? size : CLR_MAX(size, 4);
}

int clr_draws_per_block(int code)
{
    return BLOCK_BYTES / clr_draw_word_bytes(code);
}

int clr_draw_cost(int code)
{
    return distributions[clr_draw_distribution(code)].cost;
}

void clr_write_draw(clr_text *source, int code, bool is_first)
{
    static const char header[] = "claret/random.cl";
    static const char *const words[] = {[1] = "uchar", [2] = "ushort", [4] = "uint", [8] = "ulong"};
    claret_dtype dtype = (claret_dtype)(code >> DTYPE_SHIFT);
    const char *macro = distributions[clr_draw_distribution(code)].macro;
    int bytes = clr_draw_word_bytes(code);
    if (is_first) clr_write_header(source, header, sizeof header - 1);
    clr_text_printf(source,
                    "#define NAME(f) f##_d%d\n#define %s\n#define SCRAMBLE clr_%s\n"
                    "#define WORD_BYTES %d\n#define HALF %d\n#define Word %s\n#define Out %s\n",
                    code, macro, code & 1 ? "threefry" : "philox", bytes, dtype == CLARET_F16,
                    words[bytes], clr_compute_type(dtype));
    clr_text_add(source, clr_draw_cl);
    clr_text_printf(source,
                    "#undef NAME\n#undef %s\n#undef SCRAMBLE\n#undef WORD_BYTES\n#undef HALF\n"
                    "#undef Word\n#undef Out\n",
                    macro);
}
