/* What the host knows about numbers: the promotion of dtypes, and conversions of float16. */
#include "support/support.h"

#include <math.h>

/* numpy.result_type of each pair, by NumPy's letters, in the order of claret_dtype. */
static const char letters[] = "?bhilBHILefdFD";
static const char *const promoted[] = {
    "?bhilBHILefdFD", "bbhilhildefdFD", "hhhilhildffdFD", "iiiiliilddddDD", "llllllllddddDD",
    "BhhilBHILefdFD", "HiiilHHILffdFD", "IllllIIILdddDD", "LddddLLLLdddDD", "eefddefddefdFD",
    "fffddffddffdFD", "ddddddddddddDD", "FFFDDFFDDFFDFD", "DDDDDDDDDDDDDD",
};

TEST(every_pair_promotes_as_in_numpy)
{
    for (size_t a = 0; a < CLR_COUNT(promoted); a++) {
        for (size_t b = 0; b < CLR_COUNT(promoted); b++) {
            claret_dtype got;
            OK(claret_dtype_promote(&got, CLARET_BOOL + a, CLARET_BOOL + b));
            assert_int_equal(letters[got - CLARET_BOOL], promoted[a][b]);
        }
    }
}

enum { HALF_SIGN = 0x8000, HALF_INFINITY = 0x7C00 };

/* The value of these bits by IEEE 754, with infinity standing for the next power of two. */
static double magnitude_of(int bits)
{
    int exponent = bits >> 10, fraction = bits & 1023;
    return exponent ? ldexp(1024 + fraction, exponent - 25) : ldexp(fraction, -24);
}

TEST(every_half_widens_exactly)
{
    for (int bits = 0; bits <= UINT16_MAX; bits++) {
        int size = bits & ~HALF_SIGN;
        double got = claret_half_to_double(bits);
        if (size > HALF_INFINITY) {
            REQUIRE(isnan(got));
        } else {
            REQUIRE(fabs(got) == (size == HALF_INFINITY ? INFINITY : magnitude_of(size)));
            REQUIRE(!signbit(got) == (bits == size));
        }
    }
}

static void assert_rounds_to(double size, int bits)
{
    assert_int_equal(claret_half_from_double(size), bits);
    assert_int_equal(claret_half_from_double(-size), bits | HALF_SIGN);
}

TEST(doubles_round_to_the_nearest_half_and_ties_to_even)
{
    for (int bits = 0; bits < HALF_INFINITY; bits++) {
        double tie = (magnitude_of(bits) + magnitude_of(bits + 1)) / 2;
        assert_rounds_to(magnitude_of(bits), bits);
        assert_rounds_to(nextafter(tie, 0), bits);
        assert_rounds_to(tie, bits + bits % 2);
        assert_rounds_to(nextafter(tie, INFINITY), bits + 1);
    }
    assert_rounds_to(nextafter(0, 1), 0);
    assert_rounds_to(0x1p-1022, 0);
    assert_rounds_to(0x1p-52, 0);
    assert_rounds_to(0x1p52, HALF_INFINITY);
    assert_rounds_to(nextafter(INFINITY, 0), HALF_INFINITY);
    assert_rounds_to(INFINITY, HALF_INFINITY);
    REQUIRE((claret_half_from_double(NAN) & ~HALF_SIGN) > HALF_INFINITY);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_pair_promotes_as_in_numpy),
        cmocka_unit_test(every_half_widens_exactly),
        cmocka_unit_test(doubles_round_to_the_nearest_half_and_ties_to_even),
    };
    return RUN_TESTS(tests, argc, argv);
}
