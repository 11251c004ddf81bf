/* Converts between floats and decimal digits by one product with a 125-bit power of ten. */
#include "io/text/decimal.h"

#include "base/alloc.h"

#include <float.h>
#include <math.h>
#include <pthread.h>
#include <string.h>

__extension__ typedef unsigned __int128 wide_bits;

enum { MOST_POWER = 330, POWER_BITS = 125, FRACTION_BITS = DBL_MANT_DIG - 1 };
enum { BIAS = DBL_MAX_EXP - 1 };
/* Far more than a product's error, which is under 2^11 in its last place. */
enum { DOUBT = 1 << 20 };

/* The number bits * 2^exponent. */
typedef struct wide_float {
    wide_bits bits;
    int exponent;
} wide_float;

static wide_float powers_of_ten[2 * MOST_POWER + 1];

static int bit_length(wide_bits bits)
{
    return 128 - __builtin_clzll((uint64_t)(bits >> 64)); /* of numbers over 2^64 */
}

static wide_float cut_to_length(wide_bits bits, int exponent)
{
    int excess = bit_length(bits) - POWER_BITS;
    return (wide_float){bits >> excess, exponent + excess};
}

static void fill_powers(void)
{
    wide_float *one = &powers_of_ten[MOST_POWER];
    *one = (wide_float){(wide_bits)1 << (POWER_BITS - 1), 1 - POWER_BITS};
    for (int k = 1; k <= MOST_POWER; k++) {
        one[k] = cut_to_length(one[k - 1].bits * 5, one[k - 1].exponent + 1);
        one[-k] = cut_to_length((one[1 - k].bits << 3) / 5, one[1 - k].exponent - 4);
    }
}

static wide_float power_of_ten(int exponent)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, fill_powers);
    return powers_of_ten[MOST_POWER + exponent];
}

/* The factor is not zero, and the product has 124 or 125 bits. */
static wide_float times_power(uint64_t factor, wide_float power)
{
    int zeros = __builtin_clzll(factor);
    wide_bits full = factor << zeros;
    return (wide_float){full * (uint64_t)(power.bits >> 64) + (full * (uint64_t)power.bits >> 64),
                        power.exponent + 64 - zeros};
}

static bool are_close(wide_bits a, wide_bits b, wide_bits margin)
{
    return (a > b ? a - b : b - a) <= margin;
}

bool clr_decimal_value(double *out, clr_decimal number)
{
    *out = 0;
    if (!number.digits) return true;
    if (number.exponent < -MOST_POWER || number.exponent > MOST_POWER) return false;
    wide_float product = times_power(number.digits, power_of_ten(number.exponent));
    int dropped = bit_length(product.bits) - DBL_MANT_DIG;
    int biased = product.exponent + dropped + FRACTION_BITS + BIAS;
    wide_bits half = (wide_bits)1 << (dropped - 1), rest = product.bits & (2 * half - 1);
    if (biased < 1 || biased > 2 * BIAS || are_close(rest, half, DOUBT)) return false;
    /* The leading bit adds 1 to the exponent, and so does a carry from rounding. */
    uint64_t bits = ((uint64_t)(biased - 1) << FRACTION_BITS) +
                    (uint64_t)(product.bits >> dropped) + (rest > half);
    memcpy(out, &bits, sizeof bits);
    return true;
}

bool clr_decimal_shortest(clr_decimal *out, int *precision, double value, clr_float_format format)
{
    const uint64_t leading = UINT64_C(1) << FRACTION_BITS, ten_to_17 = 100000000000000000;
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    if (bits < leading) return false;
    int binary = (int)(bits >> FRACTION_BITS) - BIAS;
    uint64_t fraction = bits & (leading - 1);

    /* The value is scaled to 17 or 18 digits, with 64 bits after the point. */
    const double log10_of_2 = 0.30102999566398120;
    int exponent = (int)floor(binary * log10_of_2) - 16;
    wide_float power = power_of_ten(-exponent), product = times_power(leading | fraction, power);
    wide_bits scaled = product.bits >> -(product.exponent + binary - FRACTION_BITS + 64);
    uint64_t whole = (uint64_t)(scaled >> 64);
    /* A number reads back to the value if it is nearer than halfway to the value's neighbours. */
    int last_place = CLR_MAX(binary + 1, format.least_exponent) - format.mantissa_bits;
    wide_bits above = power.bits >> -(power.exponent + last_place - 1 + 64);
    wide_bits below = above >> (!fraction && binary >= format.least_exponent);

    for (*precision = format.exact_digits;; ++*precision) {
        int dropped = DBL_DECIMAL_DIG + (whole >= ten_to_17) - *precision;
        uint64_t unit = 1;
        for (int k = 0; k < dropped; k++)
            unit *= 10;
        wide_bits step = (wide_bits)unit << 64,
                  rest = scaled - ((wide_bits)(whole / unit * unit) << 64);
        bool rounds_up = 2 * rest > step;
        wide_bits distance = rounds_up ? step - rest : rest, reach = rounds_up ? above : below;
        if (distance > above + above / DOUBT && *precision < DBL_DECIMAL_DIG) continue;
        if (are_close(2 * rest, step, DOUBT) || are_close(distance, reach, reach / DOUBT))
            return false;
        *out = (clr_decimal){whole / unit + rounds_up, exponent + dropped};
        if (distance < reach || *precision == DBL_DECIMAL_DIG) return true;
    }
}
