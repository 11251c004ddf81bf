/* Random draws as device code. A draw is a function of its position in the stream, so it can be
 * computed wherever it is read. */
#ifndef CLR_EXPR_DRAW_H
#define CLR_EXPR_DRAW_H

#include "base/text.h"

#include <claret/dtype.h>

typedef enum clr_distribution {
    CLR_RANDOM_BITS,
    CLR_UNIFORM,
    CLR_NORMAL,
    CLR_RANDOM_INTEGERS
} clr_distribution;

/* A draw's numbers are the generator's seed, stream and counter, and then three parameters. */
enum { CLR_DRAW_PARAMETERS = 3, CLR_DRAW_NUMBERS = 3 + CLR_DRAW_PARAMETERS, CLR_DRAW_CODES = 128 };

/* A number below CLR_DRAW_CODES that stands for all that a draw's code depends on. */
int clr_draw_code(bool is_threefry, clr_distribution distribution, claret_dtype dtype);
clr_distribution clr_draw_distribution(int code);
/* As "random normal". */
const char *clr_draw_name(int code);
/* The bytes of the stream that one element takes, and the elements in one of its blocks. */
int clr_draw_word_bytes(int code);
int clr_draws_per_block(int code);
/* About how many additions one element takes. */
int clr_draw_cost(int code);

/* Appends draw.cl's functions, with names that end in the code. The first in a program also
 * brings the generators. */
void clr_write_draw(clr_text *source, int code, bool is_first);

#endif
