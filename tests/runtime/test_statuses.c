/* What only a C caller sees of a failure. Python gives one ValueError for a wrong value and for a
 * limit, and has the place of a mistake only in the message. */
#include "support/kernels.h"

#include <math.h>

#define V CLARET_VALUE
#define HISTOGRAM_OPTIONS(...) CLARET_OPTIONS(claret_histogram_options, __VA_ARGS__)

TEST(views_past_a_limit)
{
    claret_array *a, *view;
    OK(claret_empty(&a, shared_queue(), CLARET_I32, CLARET_SHAPE(2, 3), NULL));
    int64_t dims[CLARET_MAX_DIMS + 1];
    claret_index new_axes[CLARET_MAX_DIMS + 1];
    for (size_t i = 0; i < CLR_COUNT(dims); i++) {
        dims[i] = i ? 1 : 6;
        new_axes[i] = claret_new_axis();
    }
    FAILS(CLARET_ERROR_LIMIT, "", claret_reshape(&view, a, (claret_shape){CLR_COUNT(dims), dims}));
    FAILS(CLARET_ERROR_LIMIT, "",
          claret_view(&view, a, (claret_indices){CLARET_MAX_DIMS - 1, new_axes}));
    FAILS(CLARET_ERROR_LIMIT, "",
          claret_broadcast_to(&view, a, CLARET_SHAPE(1LL << 40, 1LL << 40, 2, 3)));
    FAILS(CLARET_ERROR_VALUE, "", claret_broadcast_to(&view, a, CLARET_SHAPE(3)));
    RELEASE(a);
}

TEST(a_field_that_is_missing)
{
    claret_array *z, *view;
    OK(claret_empty(&z, shared_queue(), CLARET_C64, CLARET_SHAPE(2), NULL));
    FAILS(CLARET_ERROR_NAME, "charge", claret_view_field(&view, z, "charge"));
    RELEASE(z);
}

TEST(results_past_a_limit)
{
    const int64_t huge = 1LL << 62;
    claret_array *a = new_ramp(shared_queue(), 3, 0), *out;
    claret_array *counts = new_array(CLARET_I64, 3, (int64_t[]){huge, huge, huge});
    FAILS(CLARET_ERROR_LIMIT, "too large",
          claret_repeat(&out, NULL, V(a), V(huge), CLARET_AXES_DEFAULT));
    FAILS(CLARET_ERROR_LIMIT, "too large",
          claret_repeat(&out, NULL, V(a), V(counts), CLARET_AXES_DEFAULT));
    FAILS(CLARET_ERROR_LIMIT, "too long",
          claret_arange(&out, shared_queue(), V(0), V((double)INFINITY), V(1), 0));
    FAILS(CLARET_ERROR_LIMIT, "may have 268435456 bins",
          claret_histogram(&out, NULL, NULL, V(a), HISTOGRAM_OPTIONS(.bins = V(1000000000000))));
    RELEASE(a, counts);
}

TEST(arguments_that_python_cannot_pass)
{
    claret_array *a = new_ramp(shared_queue(), 3, 0), *out;
    FAILS(CLARET_ERROR_VALUE, "both ends",
          claret_histogram(&out, NULL, NULL, V(a), HISTOGRAM_OPTIONS(.low = V(0))));
    FAILS(CLARET_ERROR_INDEX, "must be an integer or a bool",
          claret_gather(&out, NULL, V(a), CLARET_SUBSCRIPTS(CLARET_BY(1.0))));
    claret_array *table;
    OK(claret_reshape_view(&table, a, CLARET_SHAPE(3, 1)));
    FAILS(CLARET_ERROR_VALUE, "one axis",
          claret_cumsum(&out, NULL, V(table),
                        CLARET_OPTIONS(claret_cumulative_options, .axis = CLARET_AXES(0, 1))));
    RELEASE(table);
    RELEASE(a);
}

/* Evaluates "a = a" with the piece put in very many times, before the last `a` or after it. */
static claret_status evaluate_endless(const char *piece, bool before)
{
    enum { COUNT = 20000 };
    char *text = malloc(COUNT * strlen(piece) + sizeof "a = a");
    REQUIRE(text);
    char *end = stpcpy(text, before ? "a = " : "a = a");
    for (int i = 0; i < COUNT; i++)
        end = stpcpy(end, piece);
    stpcpy(end, before ? "a" : "");
    claret_array *empty = new_ramp(shared_queue(), 0, 0);
    claret_status status = claret_eval(NULL, NULL, text, ARGS(ARG("a", empty)));
    RELEASE(empty);
    free(text);
    return status;
}

TEST(texts_past_a_limit)
{
    const char *const nested[] = {"(", "-", "sin(", "a[", "not ", "a ** ", "a if a else "};
    for (size_t i = 0; i < CLR_COUNT(nested); i++)
        FAILS(CLARET_ERROR_LIMIT, "nests", evaluate_endless(nested[i], true));
    const char *const chained[] = {" + a", ".T", "[:]", " < a", " and a", "; a = a + a"};
    for (size_t i = 0; i < CLR_COUNT(chained); i++) {
        claret_status status = evaluate_endless(chained[i], false);
        REQUIRE(status == CLARET_OK || status == CLARET_ERROR_LIMIT);
    }
}

TEST(the_offset_of_a_mistake_counts_bytes_from_the_start)
{
    const char *text = "b = 1 # \u00e9\nb + missing";
    FAILS(CLARET_ERROR_NAME, "line 2, column 5",
          claret_eval(NULL, shared_queue(), text, CLARET_NO_ARGS));
    assert_int_equal(claret_error_offset(), strstr(text, "missing") - text);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(views_past_a_limit),
        cmocka_unit_test(a_field_that_is_missing),
        cmocka_unit_test(results_past_a_limit),
        cmocka_unit_test(arguments_that_python_cannot_pass),
        cmocka_unit_test(texts_past_a_limit),
        cmocka_unit_test(the_offset_of_a_mistake_counts_bytes_from_the_start),
    };
    return RUN_TESTS(tests, argc, argv);
}
