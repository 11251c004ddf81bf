/* Writes a number as the shortest text that reads back to the same value. */
#include "io/text/digits.h"

#include "base/number.h"
#include "io/text/decimal.h"

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static double load_real(const void *element, claret_dtype dtype)
{
    union {
        uint16_t half;
        float single;
        double full;
    } bits = {0};
    memcpy(&bits, element, claret_dtype_size(dtype));
    if (dtype == CLARET_F16) return claret_half_to_double(bits.half);
    return dtype == CLARET_F32 ? bits.single : bits.full;
}

static double rounded_to(double value, claret_dtype dtype)
{
    if (dtype == CLARET_F16) return claret_half_to_double(claret_half_from_double(value));
    return dtype == CLARET_F32 ? (float)value : value;
}

/* Whatever stands between the digits is the locale's decimal mark. */
static void use_decimal_point(char *text)
{
    char *mark = text + strspn(text, "-0123456789");
    if (!*mark || *mark == 'e') return;
    const char *decimals = mark + strcspn(mark, "0123456789");
    memmove(mark + 1, decimals, strlen(decimals) + 1);
    *mark = '.';
}

/* Writes the digits so that they end before `end`, and gives their start. */
static char *spell_backwards(char *end, uint64_t number)
{
    do
        *--end = (char)('0' + number % 10);
    while (number /= 10);
    return end;
}

/* As printf's %g, but with a point or an exponent always. */
static clr_digits spell_decimal(clr_decimal number, int precision, bool negative)
{
    char room[CLR_DECIMAL_DIGITS + 1], *end = room + sizeof room;
    const char *next = spell_backwards(end, number.digits);
    int power = number.exponent + (int)(end - next) - 1; /* of the first digit */
    while (end > next && end[-1] == '0')
        end--;
    bool is_scientific = power < -4 || power >= precision;
    int first = is_scientific ? 0 : power;
    clr_digits digits = {"-"};
    char *out = digits.text + negative;
    for (int place = first > 0 ? first : 0; place >= (is_scientific ? 0 : -1) || next < end;
         place--) {
        if (place == -1) *out++ = '.';
        *out++ = (char)(place <= first && next < end ? *next++ : '0');
    }
    if (!is_scientific) return digits;
    out = stpcpy(out, power < 0 ? "e-0" : "e+0");
    spell_backwards(out + 1 + (abs(power) >= 100), (uint64_t)abs(power));
    return digits;
}

static clr_digits real_digits(double value, claret_dtype dtype)
{
    if (isnan(value)) return (clr_digits){"nan"};
    if (isinf(value)) return value < 0 ? (clr_digits){"-inf"} : (clr_digits){"inf"};
    /* Trailing zeros are dropped, so nothing shorter than the type's exact digits need be tried. */
    clr_float_format format = {DBL_MANT_DIG, DBL_MIN_EXP, DBL_DIG};
    if (dtype == CLARET_F32) format = (clr_float_format){FLT_MANT_DIG, FLT_MIN_EXP, FLT_DIG};
    if (dtype == CLARET_F16) format = (clr_float_format){11, -13, 3};
    clr_decimal number = {0};
    int precision = format.exact_digits;
    if (value == 0 || clr_decimal_shortest(&number, &precision, fabs(value), format))
        return spell_decimal(number, precision, signbit(value));
    clr_digits digits;
    do {
        snprintf(digits.text, sizeof digits.text, "%.*g", precision, value);
        use_decimal_point(digits.text);
    } while (precision++ < DBL_DECIMAL_DIG &&
             rounded_to(clr_strtod(digits.text, NULL), dtype) != value);
    if (!strpbrk(digits.text, ".e")) memcpy(strchr(digits.text, '\0'), ".0", sizeof ".0");
    return digits;
}

static clr_digits complex_digits(const char *element, claret_dtype dtype)
{
    claret_dtype part = dtype == CLARET_C64 ? CLARET_F32 : CLARET_F64;
    clr_digits real = clr_digits_of(element, part);
    clr_digits imag = clr_digits_of(element + claret_dtype_size(part), part);
    clr_digits digits;
    snprintf(digits.text, sizeof digits.text, "%.30s%s%.30sj", real.text,
             *imag.text == '-' ? "" : "+", imag.text);
    return digits;
}

static clr_digits integer_digits(const void *element, claret_dtype dtype)
{
    size_t size = claret_dtype_size(dtype);
    uint64_t bits = 0, mask = UINT64_MAX >> (64 - 8 * size);
    memcpy(&bits, element, size);
    bool negative = claret_dtype_kind(dtype) == CLARET_KIND_SIGNED && bits > mask / 2;
    char room[CLR_DECIMAL_DIGITS + 2] = {0};
    clr_digits digits = {"-"};
    stpcpy(digits.text + negative,
           spell_backwards(room + sizeof room - 1, negative ? (0 - bits) & mask : bits));
    return digits;
}

clr_digits clr_digits_of(const void *element, claret_dtype dtype)
{
    switch (claret_dtype_kind(dtype)) {
    case CLARET_KIND_BOOL:
        return *(const char *)element ? (clr_digits){"True"} : (clr_digits){"False"};
    case CLARET_KIND_FLOAT: return real_digits(load_real(element, dtype), dtype);
    case CLARET_KIND_COMPLEX: return complex_digits(element, dtype);
    default: return integer_digits(element, dtype);
    }
}
