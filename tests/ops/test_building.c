/* Strided views, flat indices and packed bits, as a C caller sees them. */
#include "support/kernels.h"

#define V CLARET_VALUE
#define NEW(dtype, Type, ...)                                                                      \
    new_array(dtype, CLR_COUNT(((Type[]){__VA_ARGS__})), (Type[]){__VA_ARGS__})

static void assert_elements(const claret_array *array, const void *expected, size_t bytes)
{
    char actual[128];
    assert_int_equal(claret_array_bytes(array), bytes);
    OK(claret_download(array, actual, bytes));
    assert_memory_equal(actual, expected, bytes);
}

#define ASSERT_ELEMENTS(array, Type, ...)                                                          \
    assert_elements(array, (Type[]){__VA_ARGS__}, sizeof((Type[]){__VA_ARGS__}))

TEST(strided_views_stay_in_the_buffer_and_are_written_only_without_overlap)
{
    claret_array *d = NEW(CLARET_I32, int32_t, 1, 2, 3, 4), *windows, *ends, *refused;
    OK(claret_sliding_window_view(&windows, d, CLARET_SHAPE(3), CLARET_AXES_DEFAULT, true));
    ASSERT_ELEMENTS(windows, int32_t, 1, 2, 3, 2, 3, 4);
    FAILS(CLARET_ERROR_VALUE, "read-only", claret_assign(windows, V(0)));
    OK(claret_as_strided(&ends, d, CLARET_SHAPE(2), (int64_t[]){12}, true));
    OK(claret_assign(ends, V(9)));
    assert_ints(d, 9, 2, 3, 9);
    FAILS(CLARET_ERROR_VALUE, "outside its buffer",
          claret_as_strided(&refused, d, CLARET_SHAPE(2), (int64_t[]){16}, true));
    assert_null(refused);
    RELEASE(d, windows, ends);
}

TEST(flat_indices_go_both_ways)
{
    claret_array *places = NEW(CLARET_I32, int32_t, 0, 5, 7), *indices[2], *back, *refused[2];
    OK(claret_unravel_index(indices, NULL, V(places), CLARET_SHAPE(2, 4), CLARET_ORDER_C));
    ASSERT_ELEMENTS(indices[0], int64_t, 0, 1, 1);
    ASSERT_ELEMENTS(indices[1], int64_t, 0, 1, 3);
    OK(claret_ravel_multi_index(&back, NULL, CLARET_VALUES(V(indices[0]), V(indices[1])),
                                CLARET_SHAPE(2, 4),
                                CLARET_OPTIONS(claret_ravel_options, .order = CLARET_ORDER_F)));
    ASSERT_ELEMENTS(back, int64_t, 0, 3, 7);
    FAILS(CLARET_ERROR_VALUE, "index 7 is out of range",
          claret_unravel_index(refused, NULL, V(places), CLARET_SHAPE(2, 3), CLARET_ORDER_C));
    assert_true(!refused[0] && !refused[1]);
    RELEASE(places, indices[0], indices[1], back);
}

TEST(bits_go_both_ways)
{
    claret_array *flags = NEW(CLARET_U8, uint8_t, 1, 0, 0, 0, 0, 0, 128, 2, 0, 7), *bytes, *bits;
    OK(claret_packbits(&bytes, NULL, V(flags), NULL));
    ASSERT_ELEMENTS(bytes, uint8_t, 0x83, 0x40);
    OK(claret_unpackbits(&bits, NULL, V(bytes),
                         CLARET_OPTIONS(claret_bits_options, .little = true)));
    ASSERT_ELEMENTS(bits, uint8_t, 1, 1, 0, 0, 0, 0, 0, 1, 0, 0, 0, 0, 0, 0, 1, 0);
    RELEASE(flags, bytes, bits);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(strided_views_stay_in_the_buffer_and_are_written_only_without_overlap),
        cmocka_unit_test(flat_indices_go_both_ways),
        cmocka_unit_test(bits_go_both_ways),
    };
    return RUN_TESTS(tests, argc, argv);
}
