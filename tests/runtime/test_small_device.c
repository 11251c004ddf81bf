/* On a device with little, every operation works or says what the device lacks. */
#include "support/kernels.h"
#include "support/simulated/device.h"
#include "support/tour.h"

/* Every kernel is new here, so the other jobs run only for limits that the caller has set. */
#define SHORT_TOUR "ranges and scans, indexing, images, integer products"
static bool whole_tour;

static const claret_device_info *device(void)
{
    return claret_device_describe(claret_queue_device(shared_queue()));
}

static claret_status try_source(const char *text)
{
    int32_t out;
    return run_source(&out, 1, shared_queue(), &(clr_source){.text = text, .options = ""});
}

TEST(the_simulation_refuses_what_it_says_it_lacks)
{
    assert_int_equal(device()->type, CLARET_DEVICE_GPU);
    if (!device()->fp64)
        FAILS(CLARET_ERROR_BUILD, "lacks_fp64",
              try_source("kernel void answer(global double *out) { *out = 1; }"));
    if (!device()->int64_atomics)
        FAILS(CLARET_ERROR_BUILD, "lacks_atomics64",
              try_source("kernel void answer(global long *out) { atom_add(out, 1); }"));
}

TEST(the_simulation_refuses_too_much_local_memory)
{
    claret_kernel *probe = kernel_from("kernel void probe(global int *out)\n"
                                       "{ volatile local int a[2]; a[*out] = 1; *out = a[0]; }",
                                       "probe");
    bool is_counted = claret_kernel_describe(probe)->local_memory > 0;
    claret_kernel_release(probe);
    if (!is_counted) skip_because("the driver does not count a kernel's own local memory");
    string greedy = formatted("kernel void answer(global int *out)\n"
                              "{ volatile local char a[%zu]; a[*out & 1] = 1; *out = a[0]; }",
                              (size_t)device()->local_memory + 4);
    assert_int_not_equal(try_source(greedy.text), CLARET_OK);
    assert_int_equal(small_device_refusals(), 1);
}

TEST(the_tour_works_or_names_what_is_lacking)
{
    long refused = small_device_refusals();
    int wrong = 0;
    for (const job *next = tour; next->name; next++) {
        if (!whole_tour && !strstr(SHORT_TOUR, next->name)) continue;
        claret_status status = run_job(next, shared_queue());
        if (status) print_message("%s: %s\n", next->name, claret_error_message());
        wrong += status && !job_is_excused(next, status);
    }
    assert_int_equal(wrong, 0);
    assert_int_equal(small_device_refusals(), refused);
}

/* NumPy gives each of these float64, or computes it there. */
TEST(what_needs_float64_says_so)
{
    static const char *const texts[] = {
        "f * sqrt(2)",
        "k / k",
        "k + 0.5",
        "mean(k)",
        "arange(0.0, 3.0)",
        "linspace(0, 1)",
        "bincount(k, weights=f)",
        "cumsum(d)",
        "d[d > 0]",
        "d[k] + 1",
        "searchsorted(d, d)",
    };
    if (device()->fp64) skip_because("the device has float64");
    claret_array *f = new_array(CLARET_F32, 2, (float[]){1, 2}), *result;
    claret_array *d = new_array(CLARET_F64, 2, (double[]){1, 2});
    claret_array *k = new_array(CLARET_I32, 2, (int32_t[]){1, 0});
    int wrong = 0;
    for (size_t i = 0; i < CLR_COUNT(texts); i++) {
        claret_status status =
            claret_eval(&result, NULL, texts[i], ARGS(ARG("f", f), ARG("d", d), ARG("k", k)));
        if (status == CLARET_ERROR_UNSUPPORTED && strstr(claret_error_message(), "float64"))
            continue;
        print_message("%s: %s\n", texts[i], status ? claret_error_message() : "no error");
        claret_array_release(result);
        wrong++;
    }
    assert_int_equal(wrong, 0);
    RELEASE(f, d, k);
}

TEST(a_histogram_of_integers_needs_no_float64)
{
    claret_array *k = new_array(CLARET_I32, 5, (int32_t[]){0, 6, 2, 1, 6});
    claret_array *counts = evaluate(NULL, "int32(histogram(k, 3)[0])", ARGS(ARG("k", k)));
    assert_ints(counts, 2, 1, 2);
    RELEASE(k, counts);
}

TEST(float64_is_moved_without_arithmetic)
{
    claret_array *d = new_array(CLARET_F64, 3, (double[]){0.1, 0.2, 0.3});
    claret_array *k = new_array(CLARET_I32, 2, (int32_t[]){2, 0});
    claret_array *picked = evaluate(NULL, "d[k]", ARGS(ARG("d", d), ARG("k", k)));
    double got[2];
    OK(claret_download(picked, got, sizeof got));
    assert_true(got[0] == 0.3 && got[1] == 0.1);
    RELEASE(d, k, picked);
}

int main(int argc, char **argv)
{
    whole_tour = getenv("CLARET_SMALL_DEVICE") != NULL;
    setenv("CLARET_SMALL_DEVICE", "group=64 local=8192 no-fp64 no-images no-atomics64", 0);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_simulation_refuses_what_it_says_it_lacks),
        cmocka_unit_test(the_simulation_refuses_too_much_local_memory),
        cmocka_unit_test(the_tour_works_or_names_what_is_lacking),
        cmocka_unit_test(what_needs_float64_says_so),
        cmocka_unit_test(a_histogram_of_integers_needs_no_float64),
        cmocka_unit_test(float64_is_moved_without_arithmetic),
    };
    return RUN_TESTS(tests, argc, argv);
}
