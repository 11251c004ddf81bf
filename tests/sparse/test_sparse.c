/* Sparse matrices and solvers from C. The Python tests compare them with SciPy. */
#include "support/support.h"

enum { SIDE = 700, ENTRIES = 3 * SIDE - 2, WIDTH = 5 };

/* An arrow: SIDE on the diagonal, and ones in the rest of the first row and the first column. That
 * row is split between a GPU's tiles. */
static claret_sparse *new_arrow(claret_queue *queue)
{
    float data[ENTRIES];
    int32_t indices[ENTRIES], indptr[SIDE + 1] = {0, SIDE};
    for (int k = 0; k < SIDE; k++)
        data[k] = k ? 1 : SIDE, indices[k] = k;
    for (int row = 1, k = SIDE; row < SIDE; row++, k += 2) {
        data[k] = 1, indices[k] = 0;
        data[k + 1] = SIDE, indices[k + 1] = row;
        indptr[row + 1] = k + 2;
    }
    claret_array *parts[3];
    claret_sparse *a;
    OK(claret_upload(&parts[0], queue, CLARET_F32, CLARET_SHAPE(ENTRIES), data));
    OK(claret_upload(&parts[1], queue, CLARET_I32, CLARET_SHAPE(ENTRIES), indices));
    OK(claret_upload(&parts[2], queue, CLARET_I32, CLARET_SHAPE(SIDE + 1), indptr));
    FAILS(CLARET_ERROR_VALUE, "699 is out of range",
          claret_sparse_from_csr(&a, NULL, parts[0], parts[1], parts[2], CLARET_SHAPE(SIDE, 9)));
    assert_null(a);
    OK(claret_sparse_from_csr(&a, NULL, parts[0], parts[1], parts[2], CLARET_SHAPE_0D));
    release_all(parts, CLR_COUNT(parts));
    return a;
}

static claret_array *new_ones(claret_queue *queue, claret_shape shape)
{
    claret_array *ones;
    OK(claret_full(&ones, queue, CLARET_F32, shape, CLARET_VALUE(1), NULL));
    return ones;
}

/* Checks an array's first row and the rest, and releases it. */
static void assert_rows(claret_array *array, float first, float rest, float tolerance)
{
    static float host[SIDE * WIDTH];
    OK(claret_download(array, host, claret_array_bytes(array)));
    int64_t width = claret_array_size(array) / SIDE;
    for (int64_t k = 0; k < width * SIDE; k++)
        assert_float_equal(host[k], k < width ? first : rest, tolerance);
    RELEASE(array);
}

/* A wait behind the gate would be refused, as one that could never end. */
TEST(products_do_not_wait_and_outlive_their_matrix)
{
    claret_queue *queue = new_queue(NULL);
    claret_sparse *a = new_arrow(queue);
    claret_array *x = new_ones(queue, CLARET_SHAPE(SIDE)), *results[5];
    claret_array *narrow = new_ones(queue, CLARET_SHAPE(SIDE, 2));
    claret_array *wide = new_ones(queue, CLARET_SHAPE(SIDE, WIDTH));
    claret_event *gate;
    OK(claret_event_create(&gate, claret_queue_context(queue)));
    OK(claret_queue_barrier(queue,
                            CLARET_OPTIONS(claret_command_options, .after = CLARET_EVENTS(gate))));
    OK(claret_sparse_matmul(&results[0], NULL, a, x));
    OK(claret_sparse_rmatmul(&results[1], NULL, x, a));
    OK(claret_sparse_matmul(&results[2], NULL, a, narrow));
    OK(claret_sparse_matmul(&results[3], NULL, a, wide));
    OK(claret_sparse_sum(&results[4], NULL, a, 1, 0));
    claret_sparse_release(a);
    OK(claret_event_complete(gate));
    for (size_t i = 0; i < CLR_COUNT(results); i++)
        assert_rows(results[i], 2 * SIDE - 1, SIDE + 1, 0);
    claret_event_release(gate);
    RELEASE(x, narrow, wide);
    claret_queue_release(queue);
}

typedef struct counted_matrix {
    const claret_sparse *a;
    int products, most;
} counted_matrix;

static claret_status multiply_and_count(claret_array **out, const claret_array *x, void *user)
{
    counted_matrix *counted = user;
    if (++counted->products > counted->most) return claret_error_set(CLARET_ERROR_CALLER, "enough");
    return claret_sparse_matmul(out, NULL, counted->a, x);
}

/* This b lies in a plane that the arrow maps to itself, so two iterations solve it. */
TEST(solvers_take_a_matrix_or_a_callback)
{
    claret_sparse *a = new_arrow(shared_queue());
    claret_array *ones = new_ones(shared_queue(), CLARET_SHAPE(SIDE)), *b, *x;
    OK(claret_sparse_matmul(&b, NULL, a, ones));
    counted_matrix counted = {a, 0, 100};
    const claret_linear_operator *operators[] = {
        CLARET_OPTIONS(claret_linear_operator, .sparse = a),
        CLARET_OPTIONS(claret_linear_operator, .matvec = multiply_and_count,
                       .rmatvec = multiply_and_count, .user = &counted, .rows = SIDE,
                       .columns = SIDE)};
    claret_cg_info info = {.size = sizeof info};
    OK(claret_cg(&x, &info, NULL, operators[0], b, NULL));
    assert_true(info.converged && info.iterations == 2);
    assert_rows(x, 1, 1, 1e-3F);
    claret_lsqr_info found = {.size = sizeof found};
    OK(claret_lsqr(&x, &found, NULL, operators[1], b,
                   CLARET_OPTIONS(claret_lsqr_options, .btol = &(double){1e-4})));
    assert_true(found.stop == CLARET_LSQR_SOLVED && found.iterations == 2);
    assert_rows(x, 1, 1, 1e-3F);

    counted.most = 0;
    FAILS(CLARET_ERROR_CALLER, "enough", claret_cg(&x, NULL, NULL, operators[1], b, NULL));
    assert_null(x);
    FAILS(CLARET_ERROR_VALUE, "exactly one",
          claret_cg(&x, NULL, NULL, CLARET_OPTIONS(claret_linear_operator, .rows = 1), b, NULL));
    RELEASE(ones, b);
    claret_sparse_release(a);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(products_do_not_wait_and_outlive_their_matrix),
        cmocka_unit_test(solvers_take_a_matrix_or_a_callback),
    };
    return RUN_TESTS(tests, argc, argv);
}
