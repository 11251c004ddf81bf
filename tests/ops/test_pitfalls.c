/* Small inputs that libraries of this kind have got wrong. Other tests cover each kind at large. */
#include "support/kernels.h"

/* Takes over the array. */
static void check(claret_array *d, const char *text, const void *wanted, size_t bytes)
{
    claret_array *result = evaluate(NULL, text, ARGS(ARG("d", d)));
    char got[64];
    assert_int_equal(claret_array_bytes(result), bytes);
    OK(claret_download(result, got, bytes));
    assert_memory_equal(got, wanted, bytes);
    RELEASE(d, result);
}

#define CHECK(d, text, Type, ...)                                                                  \
    check(d, text, (Type[]){__VA_ARGS__}, sizeof((Type[]){__VA_ARGS__}))
#define INT32S(...)                                                                                \
    new_array(CLARET_I32, CLR_COUNT(((int32_t[]){__VA_ARGS__})), (int32_t[]){__VA_ARGS__})

static claret_array *matrix(int64_t columns)
{
    claret_array *made;
    OK(claret_upload(&made, shared_queue(), CLARET_F32, CLARET_SHAPE(2, columns),
                     (float[]){0, 1, 2, 3, 4, 5, 6, 7}));
    return made;
}

TEST(layouts)
{
    CHECK(matrix(2), "d + d.T", float, 0, 3, 3, 6);
    CHECK(matrix(4), "d[:, :3] + 1", float, 1, 2, 3, 5, 6, 7);
    CHECK(matrix(2), "d[::-1]", float, 2, 3, 0, 1);
    CHECK(matrix(4), "d[:, :3] + d[0, :3]", float, 0, 2, 4, 4, 6, 8);
}

TEST(offsets_overlap_and_slices)
{
    CHECK(new_ramp(shared_queue(), 8, 0), "cumsum(d[5:])", int64_t, 5, 11, 18);
    CHECK(new_ramp(shared_queue(), 5, 0), "d[1:] = d[:-1]; d", int32_t, 0, 0, 1, 2, 3);
    check(new_ramp(shared_queue(), 8, 0), "d[5:2]", "", 0);
}

TEST(masks_types_rounding_and_sorts)
{
    CHECK(INT32S(10, 20, 30, 40), "d[d > 25]", int32_t, 30, 40);
    CHECK(INT32S(2, 3), "d ** 2", int32_t, 4, 9);
    CHECK(INT32S(3, -1, 2, -5), "sort(d)", int32_t, -5, -1, 2, 3);
    claret_array *d = INT32S(2, 3);
    FAILS(CLARET_ERROR_TYPE, "int32", claret_eval(NULL, NULL, "d += 0.5", ARGS(ARG("d", d))));
    assert_ramp(d, 2);
    RELEASE(d);
    if (!claret_device_describe(claret_queue_device(shared_queue()))->fp64) return;
    CHECK(INT32S(2, 3), "d < 2.5", bool, true, false);
    CHECK(new_array(CLARET_F64, 1, &(double){49}), "d / 49.0", double, 1);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(layouts),
        cmocka_unit_test(offsets_overlap_and_slices),
        cmocka_unit_test(masks_types_rounding_and_sorts),
    };
    return RUN_TESTS(tests, argc, argv);
}
