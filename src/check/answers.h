/* For each pattern, a piece of work and its answer, worked out on the host. */
#ifndef CLR_CHECK_ANSWERS_H
#define CLR_CHECK_ANSWERS_H

#include "patterns/tuning/tuning.h"

#include <claret/array.h>

enum { CLR_CHECK_VALUES = 1 << 16, CLR_CHECK_ROWS = 201, CLR_CHECK_COLUMNS = 303 };

/* The device has these as the int32 vector `a`, or as the float32 matrix `m`. */
typedef struct clr_check_input {
    int64_t count;
    int32_t *numbers;                                /* below CLR_CHECK_VALUES */
    float matrix[CLR_CHECK_ROWS][CLR_CHECK_COLUMNS]; /* whole, and below 8 */
} clr_check_input;

typedef enum clr_answer_operand {
    CLR_OF_NUMBERS,
    CLR_OF_MATRIX,
    CLR_OF_SPREAD_NUMBERS /* (a >> 1) * 65537, whose every byte varies, with no kernel to build */
} clr_answer_operand;

typedef struct clr_known_answer {
    clr_answer_operand operand;
    const char *text;
    /* Optional: a call on the text's value. */
    claret_status (*then)(claret_array **out, const claret_array *value);
    /* Gives the number of values. `out` is zeroed, with room for the larger input and for
     * CLR_CHECK_VALUES more. */
    int64_t (*answer)(double *out, const clr_check_input *input);
    double tolerance;
} clr_known_answer;

extern const clr_known_answer clr_known_answers[CLR_PATTERN_COUNT];

#endif
