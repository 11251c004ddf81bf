/* Quick conversions between floats and decimal digits. They work to about 114 bits, and give up in
 * the rare cases that this cannot settle, which are left to the C library. */
#ifndef CLR_IO_TEXT_DECIMAL_H
#define CLR_IO_TEXT_DECIMAL_H

#include <stdbool.h>
#include <stdint.h>

enum { CLR_DECIMAL_DIGITS = 19 }; /* that always fit */

/* The number digits * 10^exponent. */
typedef struct clr_decimal {
    uint64_t digits;
    int exponent;
} clr_decimal;

/* A type of float, in the terms of <float.h>. */
typedef struct clr_float_format {
    int mantissa_bits, least_exponent;
    int exact_digits;
} clr_float_format;

/* Finds the float64 that is nearest. */
bool clr_decimal_value(double *out, clr_decimal number);
/* Rounds a positive, finite value of that format to the fewest digits that read back to it, from
 * its exact digits on. `precision` is their number. */
bool clr_decimal_shortest(clr_decimal *out, int *precision, double value, clr_float_format format);

#endif
