/* Writing device code from the operator table. */
#ifndef CLR_EXPR_CODE_H
#define CLR_EXPR_CODE_H

#include "base/text.h"
#include "program/special.h"

#include <claret/dtype.h>

/* The type in which a dtype is computed: float for float16, which is rounded after every step. */
const char *clr_compute_type(claret_dtype dtype);

/* Appends `code` with its $ fields filled in; see table.h. */
void clr_write_code(clr_text *source, const char *code, claret_dtype dtype,
                    const char *const *operands, const char *result);

const char *clr_cast_code(claret_dtype from, claret_dtype to);
/* Code for a number, from the one or two words in which a kernel receives it. */
const char *clr_number_code(claret_dtype dtype);
/* From the form in which a dtype is stored to that in which it is computed, and back. */
const char *clr_decode_code(claret_dtype dtype);
const char *clr_encode_code(claret_dtype dtype);
/* Whether it is a statement over whole arrays of lanes. */
bool clr_code_is_wide(const char *code);

/* Code for the least or the greatest value of a real dtype. */
const char *clr_bound_code(claret_dtype dtype, bool upper);

/* Appends the helpers for `dtype`, which may be done more than once. */
void clr_write_helpers(clr_text *source, claret_dtype dtype);
bool clr_code_needs_helpers(const char *code);
clr_special_parts clr_code_special_parts(const char *code, claret_dtype dtype);

#endif
