/* Transforms and products among other queued work. The Python tests compare them with NumPy. */
#include "support/support.h"

enum { ROWS = 3, LENGTH = 12 };

/* Each row of the input is constant, so its spectrum is one number and zeros. */
static void assert_spectrum_of_constant(const claret_array *spectrum, float constant)
{
    float host[ROWS][LENGTH][2];
    OK(claret_download(spectrum, host, sizeof host));
    for (int k = 0; k < ROWS * LENGTH; k++) {
        float wanted = k % LENGTH ? 0 : LENGTH * constant;
        assert_float_equal(host[k / LENGTH][k % LENGTH][0], wanted, 1e-4);
        assert_float_equal(host[k / LENGTH][k % LENGTH][1], 0, 1e-4);
    }
}

/* The input and the queue are released while the transform is still held back. */
TEST(a_held_transform_keeps_what_it_needs)
{
    claret_queue *queue = new_queue(NULL);
    claret_array *x, *spectrum;
    claret_event *gate;
    OK(claret_empty(&x, queue, CLARET_C64, CLARET_SHAPE(ROWS, LENGTH), NULL));
    OK(claret_event_create(&gate, claret_queue_context(queue)));
    OK(claret_queue_barrier(queue,
                            CLARET_OPTIONS(claret_command_options, .after = CLARET_EVENTS(gate))));
    OK(claret_fill(x, (float[]){2, 0}, 2 * sizeof(float)));
    OK(claret_fft(&spectrum, NULL, CLARET_FFT, x,
                  CLARET_OPTIONS(claret_fft_options, .axes = CLARET_AXES(-1))));
    RELEASE(x);
    claret_queue_release(queue);
    OK(claret_event_complete(gate));
    assert_spectrum_of_constant(spectrum, 2);
    claret_event_release(gate);
    RELEASE(spectrum);
}

/* Long enough for a group to share each row, and in place, as an inverse real transform is. */
TEST(work_items_share_a_row_without_a_race)
{
    enum { LONG = 256 };
    claret_array *ramp = new_ramp(shared_queue(), LONG, 0), *x, *spectrum, *back;
    OK(claret_eval(&x, shared_queue(), "float32(ramp)", CLARET_ARGS(CLARET_ARG("ramp", ramp))));
    OK(claret_fft(&spectrum, NULL, CLARET_RFFT, x, NULL));
    OK(claret_fft(&back, NULL, CLARET_IRFFT, spectrum, NULL));
    float host[LONG];
    OK(claret_download(back, host, sizeof host));
    for (int k = 0; k < LONG; k++)
        assert_float_equal(host[k], (float)k, 1e-3);
    RELEASE(ramp, x, spectrum, back);
}

TEST(a_tiled_product_stays_within_its_operands)
{
    enum { M = 65, K = 17, N = 20 };
    claret_array *left = new_ramp(shared_queue(), (int64_t)M * K, 0);
    claret_array *right = new_ramp(shared_queue(), (int64_t)K * N, -100), *a, *b, *c;
    OK(claret_reshape_view(&a, left, CLARET_SHAPE(M, K)));
    OK(claret_reshape_view(&b, right, CLARET_SHAPE(K, N)));
    OK(claret_matmul(&c, NULL, a, b));
    int32_t host[M][N];
    OK(claret_download(c, host, sizeof host));
    for (int i = 0; i < M * N; i++) {
        int32_t sum = 0;
        for (int k = 0; k < K; k++)
            sum += (i / N * K + k) * (k * N + i % N - 100);
        assert_int_equal(host[i / N][i % N], sum);
    }
    RELEASE(left, right, a, b, c);
}

/* With scans that look back, a CPU runs the portable twin of the matrix units. */
TEST(float64_products_agree_with_those_of_integers)
{
    if (!claret_device_describe(claret_queue_device(shared_queue()))->fp64)
        skip_because("no float64");
    claret_array *ramp = new_ramp(shared_queue(), 70L * 27, -900), *m, *differences;
    OK(claret_reshape_view(&m, ramp, CLARET_SHAPE(70, 27)));
    OK(claret_eval(&differences, NULL,
                   "sum(float64(m) @ float64(m[3:40] % 7).T != m @ (m[3:40] % 7).T)",
                   CLARET_ARGS(CLARET_ARG("m", m))));
    int64_t count;
    OK(claret_download(differences, &count, sizeof count));
    assert_int_equal(count, 0);
    RELEASE(ramp, m, differences);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_held_transform_keeps_what_it_needs),
        cmocka_unit_test(work_items_share_a_row_without_a_race),
        cmocka_unit_test(a_tiled_product_stays_within_its_operands),
        cmocka_unit_test(float64_products_agree_with_those_of_integers),
    };
    return RUN_TESTS(tests, argc, argv);
}
