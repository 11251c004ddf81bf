/* One small job for each kind of work, for the tests that repeat them or make them fail. */
#include "tour.h"

#include <math.h>
#include <unistd.h>

#define OPTIONS(kind, ...) CLARET_OPTIONS(claret_##kind##_options, __VA_ARGS__)
#define PATTERN(...) CLARET_OPTIONS(claret_pattern_spec, __VA_ARGS__)
#define X CLARET_ARG("x", s->x)
#define EVAL(out, text, ...) CLR_TRY(claret_eval(out, s->queue, text, CLARET_ARGS(__VA_ARGS__)))
#define CHECK(condition)                                                                           \
    CLR_TRY((condition) ? CLARET_OK : claret_error_set(CLARET_ERROR_CALLER, "wrong: " #condition))
/* The array has `count` elements of `Type`, and `condition` holds for each, as `got` at `i`. */
#define CHECK_EACH(array, Type, count, condition)                                                  \
    do {                                                                                           \
        Type all[count];                                                                           \
        CHECK(claret_array_bytes(array) == sizeof all);                                            \
        CLR_TRY(claret_download(array, all, sizeof all));                                          \
        for (int64_t i = 0; i < (count); i++) {                                                    \
            Type got = all[i];                                                                     \
            CHECK(condition);                                                                      \
        }                                                                                          \
    } while (0)

enum { N = 5000, ROWS = 50, COLUMNS = N / ROWS, TOTAL = N * (N - 1) / 2 };

/* What a job makes; run_job releases it all. */
struct job_state {
    claret_queue *queue;
    claret_array *x; /* int32: a permutation of the numbers below N */
    claret_array *a[4];
    claret_queue *other;
    claret_event *events[3];
    claret_program *program;
    claret_kernel *kernel;
    claret_pattern *patterns[2];
    claret_generator *generator;
    claret_sparse *sparse;
    claret_image *image;
    claret_mapping *mapping;
    claret_bundle *bundle;
    claret_profile *profile;
    claret_table *table;
    claret_workspace *workspace;
    claret_plan *plan;
};

static int32_t item(int64_t i)
{
    return (int32_t)(i * 37 % N);
}

static claret_status arithmetic(job_state *s)
{
    CLR_TRY(claret_binary(&s->a[0], NULL, CLARET_OP_ADD, s->x, 3));
    CHECK_EACH(s->a[0], int32_t, N, got == item(i) + 3);
    EVAL(NULL, "x[1:] = x[:-1]", X);
    CHECK_EACH(s->x, int32_t, N, got == item(i ? i - 1 : 0));
    return CLARET_OK;
}

static claret_status reductions(job_state *s)
{
    EVAL(&s->a[0], "sum(x)", X);
    CHECK_EACH(s->a[0], int64_t, 1, got == TOTAL);
    CLR_TRY(claret_reshape(&s->a[1], s->x, CLARET_SHAPE(ROWS, COLUMNS)));
    EVAL(&s->a[2], "m.T", CLARET_ARG("m", s->a[1]));
    CHECK_EACH(s->a[2], int32_t, N, got == item(i % ROWS * COLUMNS + i / ROWS));
    return CLARET_OK;
}

/* Element `i` of x, as a matrix, after the stencil below and before its boundary rows. */
static int32_t smoothed(int64_t i)
{
    return item(i + COLUMNS) - item(i - COLUMNS);
}

static claret_status stencils(job_state *s)
{
    CLR_TRY(claret_reshape(&s->a[0], s->x, CLARET_SHAPE(ROWS, COLUMNS)));
    EVAL(NULL, "u[1:-1] = u[2:] - u[:-2]; u[0] = u[1]; u[-1] = 7", CLARET_ARG("u", s->a[0]));
    CHECK_EACH(s->x, int32_t, N,
               got == (i >= N - COLUMNS ? 7 : smoothed(i < COLUMNS ? i + COLUMNS : i)));
    return CLARET_OK;
}

static claret_status softmax(job_state *s)
{
    double totals[ROWS] = {0};
    for (int i = 0; i < N; i++)
        totals[i / COLUMNS] += exp(item(i) / 4096.0);
    CLR_TRY(claret_reshape(&s->a[0], s->x, CLARET_SHAPE(ROWS, COLUMNS)));
    EVAL(&s->a[1],
         "f = float32(m) / 4096; e = exp(f - max(f, 1, keepdims=True))\n"
         "e / sum(e, 1, keepdims=True)",
         CLARET_ARG("m", s->a[0]));
    CHECK_EACH(s->a[1], float, N,
               fabs(got * totals[i / COLUMNS] / exp(item(i) / 4096.0) - 1) < 1e-5);
    return CLARET_OK;
}

/* It is long enough to be cut while it is being recorded. */
static claret_status long_loops(job_state *s)
{
    enum { TURNS = 300 };
    for (int turn = 0; turn < TURNS; turn++) {
        CLR_TRY(claret_binary(&s->a[0], NULL, CLARET_OP_ADD, s->x, turn));
        CLR_TRY(claret_apply_into(s->x, CLARET_OP_SUBTRACT,
                                  CLARET_VALUES(CLARET_VALUE(s->a[0]), CLARET_VALUE(1))));
        claret_array_release(s->a[0]);
        s->a[0] = NULL;
    }
    CHECK_EACH(s->x, int32_t, N, got == item(i) + TURNS * (TURNS - 1) / 2 - TURNS);
    return CLARET_OK;
}

enum { FEW_TURNS = 17 };

static claret_status walked_loops(job_state *s)
{
    CLR_TRY(claret_reshape(&s->a[0], s->x, CLARET_SHAPE(ROWS, COLUMNS)));
    for (int row = 1; row <= FEW_TURNS; row++)
        EVAL(NULL, "m[i] = m[i - 1] + i", CLARET_ARG("m", s->a[0]), CLARET_ARG("i", row));
    CHECK_EACH(s->x, int32_t, N,
               got == (i / COLUMNS > FEW_TURNS
                           ? item(i)
                           : item(i % COLUMNS) + i / COLUMNS * (i / COLUMNS + 1) / 2));
    return CLARET_OK;
}

/* Each turn moves the rows down by one. The first of them are checked, and must be those of x. */
static claret_status move_rows(job_state *s, const claret_array *grid)
{
    for (int turn = 0; turn < FEW_TURNS; turn++)
        EVAL(NULL, "u[1:] = u[:-1] + 1", CLARET_ARG("u", grid));
    EVAL(&s->a[2], "u[:n]", CLARET_ARG("u", grid), CLARET_ARG("n", ROWS));
    CHECK_EACH(s->a[2], int32_t, N,
               got == item(i - CLR_MIN(i / COLUMNS, FEW_TURNS) * COLUMNS) +
                          CLR_MIN(i / COLUMNS, FEW_TURNS));
    return CLARET_OK;
}

/* A CPU runs this in one group, and a GPU in halo tiles. */
static claret_status stencil_loops(job_state *s)
{
    CLR_TRY(claret_reshape(&s->a[0], s->x, CLARET_SHAPE(ROWS, COLUMNS)));
    return move_rows(s, s->a[0]);
}

/* A CPU runs this in bands of rows. */
static claret_status large_stencil_loops(job_state *s)
{
    CLR_TRY(claret_reshape(&s->a[0], s->x, CLARET_SHAPE(ROWS, COLUMNS)));
    CLR_TRY(claret_tile(&s->a[1], NULL, CLARET_VALUE(s->a[0]), CLARET_SHAPE(40, 1)));
    return move_rows(s, s->a[1]);
}

static claret_status borders(job_state *s)
{
    CLR_TRY(claret_pad(&s->a[0], NULL, CLARET_VALUE(s->x), CLARET_SHAPE(2, 3),
                       OPTIONS(pad, .mode = CLARET_PAD_WRAP)));
    CHECK_EACH(s->a[0], int32_t, N + 5, got == item((i + N - 2) % N));
    CLR_TRY(claret_pad(&s->a[1], NULL, CLARET_VALUE(s->x), CLARET_SHAPE(0, 1),
                       OPTIONS(pad, .mode = CLARET_PAD_MAXIMUM)));
    CHECK_EACH(s->a[1], int32_t, N + 1, got == (i < N ? item(i) : N - 1));
    return CLARET_OK;
}

static claret_status ranges_and_scans(job_state *s)
{
    CLR_TRY(claret_arange(&s->a[0], s->queue, CLARET_VALUE(0), CLARET_VALUE(N), CLARET_VALUE(1),
                          CLARET_I32));
    CLR_TRY(claret_cumsum(&s->a[1], NULL, CLARET_VALUE(s->a[0]), NULL));
    CHECK_EACH(s->a[1], int64_t, N, got == i * (i + 1) / 2);
    CLR_TRY(claret_linspace(&s->a[2], s->queue, CLARET_VALUE(0), CLARET_VALUE(2), 9,
                            OPTIONS(linspace, .dtype = CLARET_F32)));
    CHECK_EACH(s->a[2], float, 9, got == (float)i / 4);
    return CLARET_OK;
}

static claret_status sorts(job_state *s)
{
    CLR_TRY(claret_sort_by_key(&s->a[0], &s->a[1], NULL, CLARET_VALUE(s->x), CLARET_ARRAYS(s->x),
                               NULL));
    CHECK_EACH(s->a[0], int32_t, N, got == i);
    CHECK_EACH(s->a[1], int32_t, N, got == i);
    return CLARET_OK;
}

static claret_status selection(job_state *s)
{
    EVAL(&s->a[0], "x[x < 2]", X);
    CHECK_EACH(s->a[0], int32_t, 2, got == i);
    return CLARET_OK;
}

static claret_status indexing(job_state *s)
{
    EVAL(&s->a[0], "x[x]", X);
    CHECK_EACH(s->a[0], int32_t, N, got == item(item(i)));
    EVAL(NULL, "x[x] = x", X);
    CHECK_EACH(s->x, int32_t, N, got == i);
    return CLARET_OK;
}

static claret_status histograms(job_state *s)
{
    CLR_TRY(claret_upload(&s->a[0], s->queue, CLARET_F32, CLARET_SHAPE(4), (float[]){0, 1, 1, 4}));
    CLR_TRY(claret_histogram(
        &s->a[1], &s->a[2], NULL, CLARET_VALUE(s->a[0]),
        OPTIONS(histogram, .bins = CLARET_VALUE(2), .weights = CLARET_VALUE(s->a[0]))));
    CHECK_EACH(s->a[1], float, 2, got == (i ? 4 : 2));
    CLR_TRY(claret_bincount(&s->a[3], NULL, CLARET_VALUE(s->x), NULL));
    CHECK_EACH(s->a[3], int64_t, N, got == 1);
    return CLARET_OK;
}

/* The first block of Philox4x32-10 for a zero key and counter, as Random123 publishes it. */
static claret_status random_numbers(job_state *s)
{
    static const uint32_t block[] = {0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8};
    CLR_TRY(claret_generator_create(&s->generator, CLARET_PHILOX, 0));
    CLR_TRY(claret_random_bits(s->x, s->generator));
    CHECK_EACH(s->x, uint32_t, N, i >= 4 || got == block[i]);
    return CLARET_OK;
}

static const char source[] = "kernel void add(uint n, int amount, global int *x)\n"
                             "{\n"
                             "    if (get_global_id(0) < n) x[get_global_id(0)] += amount;\n"
                             "}\n";

static claret_status add_one(void *const *data, void *unused)
{
    (void)unused;
    for (int i = 0; i < N; i++)
        ((int32_t *)data[0])[i]++;
    return CLARET_OK;
}

static claret_status kernels_and_events(job_state *s)
{
    claret_context *context = claret_queue_context(s->queue);
    CLR_TRY(claret_program_from_text(&s->program, s->queue, source, NULL));
    CLR_TRY(claret_kernel_create(&s->kernel, s->program, NULL, NULL));
    CLR_TRY(claret_queue_open(&s->other, OPTIONS(queue, .context = context, .profile = true)));
    CLR_TRY(claret_event_create(&s->events[0], context));
    CLR_TRY(claret_launch(
        s->kernel, s->other, CLARET_ARGS(CLARET_ARG("n", N), CLARET_ARG("amount", 2), X),
        OPTIONS(launch, .after = CLARET_EVENTS(s->events[0]), .event = &s->events[1])));
    CLR_TRY(
        claret_queue_call(s->other, add_one, NULL,
                          OPTIONS(host, .writes = CLARET_ARRAYS(s->x), .event = &s->events[2])));
    CLR_TRY(claret_event_complete(s->events[0]));
    CLR_TRY(claret_event_wait(s->events[2]));
    CHECK_EACH(s->x, int32_t, N, got == item(i) + 3);
    return claret_profile_take(&s->profile, CLARET_QUEUES(s->other));
}

static claret_status patterns(job_state *s)
{
    CLR_TRY(claret_pattern_create(&s->patterns[0],
                                  PATTERN(.parameters = "int *x", .operation = "x[i] = i")));
    CLR_TRY(claret_pattern_create(&s->patterns[1],
                                  PATTERN(CLARET_PATTERN_SCAN, .parameters = "int *x",
                                          .dtype = CLARET_I32, .input = "x[i]", .combine = "a + b",
                                          .neutral = "0", .output = "x[i] = item")));
    CLR_TRY(claret_pattern_map(s->patterns[0], NULL, CLARET_ARGS(X), NULL));
    CLR_TRY(claret_pattern_scan(s->patterns[1], NULL, CLARET_ARGS(X), NULL));
    CHECK_EACH(s->x, int32_t, N, got == i * (i + 1) / 2);
    return CLARET_OK;
}

static claret_status mappings(job_state *s)
{
    CLR_TRY(claret_flip(&s->a[0], s->x, CLARET_AXES_DEFAULT));
    CLR_TRY(claret_array_map(&s->mapping, s->a[0], CLARET_ACCESS_READ_WRITE, NULL));
    *(int32_t *)claret_mapping_describe(s->mapping)->data = -1;
    CLR_TRY(claret_mapping_unmap(s->mapping, NULL));
    CHECK_EACH(s->x, int32_t, N, got == (i == N - 1 ? -1 : item(i)));
    return CLARET_OK;
}

static claret_status images(job_state *s)
{
    claret_image_format format = {CLARET_CHANNELS_RGBA, CLARET_CHANNEL_I32};
    CLR_TRY(
        claret_image_create(&s->image, s->queue, format, CLARET_SHAPE(ROWS, COLUMNS / 4), NULL));
    CLR_TRY(claret_reshape(&s->a[0], s->x, CLARET_SHAPE(ROWS, COLUMNS / 4, 4)));
    CLR_TRY(claret_image_copy_from_array(s->image, NULL, s->a[0], NULL));
    CLR_TRY(claret_empty(&s->a[1], s->queue, CLARET_I32, claret_array_shape(s->a[0]), NULL));
    CLR_TRY(claret_image_copy_to_array(s->image, NULL, s->a[1], NULL));
    CHECK_EACH(s->a[1], int32_t, N, got == item(i));
    return CLARET_OK;
}

/* Element `i` of the product of x, as a matrix, with its transpose. */
static int64_t product_at(int64_t i)
{
    int64_t sum = 0;
    for (int k = 0; k < COLUMNS; k++)
        sum += (int64_t)item(i / ROWS * COLUMNS + k) * item(i % ROWS * COLUMNS + k);
    return sum;
}

static claret_status multiply(job_state *s, const claret_array *elements)
{
    CLR_TRY(claret_reshape(&s->a[0], elements, CLARET_SHAPE(ROWS, COLUMNS)));
    EVAL(&s->a[1], "m.T", CLARET_ARG("m", s->a[0]));
    return claret_matmul(&s->a[2], NULL, s->a[0], s->a[1]);
}

static claret_status integer_products(job_state *s)
{
    CLR_TRY(multiply(s, s->x));
    CHECK_EACH(s->a[2], int32_t, (int64_t)ROWS * ROWS, i % 97 || got == (int32_t)product_at(i));
    return CLARET_OK;
}

static claret_status float_products(job_state *s)
{
    CLR_TRY(claret_cast(&s->a[3], s->x, CLARET_F32));
    CLR_TRY(multiply(s, s->a[3]));
    CHECK_EACH(s->a[2], float, (int64_t)ROWS *ROWS,
               i % 97 || fabs(got / (double)product_at(i) - 1) < 1e-5);
    return CLARET_OK;
}

/* The result is m @ m.T, scaled by the sum of x. */
static claret_status contractions(job_state *s)
{
    CLR_TRY(claret_reshape(&s->a[0], s->x, CLARET_SHAPE(ROWS, COLUMNS)));
    CLR_TRY(claret_einsum(&s->a[1], NULL, "ij,l,kj->ik", CLARET_ARRAYS(s->a[0], s->x, s->a[0]),
                          OPTIONS(einsum, .dtype = CLARET_I64)));
    CHECK_EACH(s->a[1], int64_t, (int64_t)ROWS * ROWS, i % 97 || got == product_at(i) * TOTAL);
    CLR_TRY(claret_cast(&s->a[2], s->x, CLARET_F32));
    CLR_TRY(claret_vector_norm(&s->a[3], NULL, s->a[2], INFINITY, NULL));
    CHECK_EACH(s->a[3], float, 1, got == N - 1);
    return CLARET_OK;
}

/* One stack of small matrices, and one matrix of more than a panel. Each is four times the
 * identity. */
static claret_status linear_systems(job_state *s)
{
    enum { SIDE = 40, STACK = SIDE * SIDE / 4 };
    float large[SIDE][SIDE] = {{0}}, small[STACK][2][2] = {{{0}}};
    for (int i = 0; i < SIDE; i++)
        large[i][i] = 4;
    for (int i = 0; i < STACK; i++)
        small[i][0][0] = small[i][1][1] = 4;
    CLR_TRY(claret_upload(&s->a[0], s->queue, CLARET_F32, CLARET_SHAPE(STACK, 2, 2), small));
    CLR_TRY(claret_cholesky(&s->a[1], NULL, s->a[0], false));
    CHECK_EACH(s->a[1], float, (int64_t)STACK * 4, got == (i % 4 % 3 ? 0 : 2));
    CLR_TRY(claret_upload(&s->a[2], s->queue, CLARET_F32, CLARET_SHAPE(SIDE, SIDE), large));
    CLR_TRY(claret_solve(&s->a[3], NULL, s->a[2], s->a[2]));
    CHECK_EACH(s->a[3], float, (int64_t)SIDE *SIDE, got == (i % (SIDE + 1) ? 0 : 1));
    return CLARET_OK;
}

/* The spectrum of an impulse is flat. */
static claret_status transforms(job_state *s)
{
    float impulses[3][12][2] = {{{1}}, {{1}}, {{1}}};
    CLR_TRY(claret_upload(&s->a[0], s->queue, CLARET_C64, CLARET_SHAPE(3, 12), impulses));
    CLR_TRY(claret_fft(&s->a[1], NULL, CLARET_FFT, s->a[0], OPTIONS(fft, .axes = CLARET_AXES(-1))));
    CHECK_EACH(s->a[1], float, 72, fabsf(got - (i % 2 ? 0.0F : 1.0F)) < 1e-5);
    return CLARET_OK;
}

static claret_status through_a_file(job_state *s, const char *extension, claret_array **loaded)
{
    string path = scratch_path(formatted("tour-%d.%s", gettid(), extension).text);
    CLR_TRY(claret_save(path.text, s->bundle, OPTIONS(save, .compress = *extension == 'n')));
    CLR_TRY(claret_load_array(loaded, s->queue, path.text, OPTIONS(load, .dtype = CLARET_I32)));
    CHECK_EACH(*loaded, int32_t, 20, got == item(i));
    return CLARET_OK;
}

/* Each matrix has the eigenvalues 1 and 3. The stack goes to a kernel, and then to LAPACK. */
static claret_status eigenvalues(job_state *s)
{
    enum { STACK = 20 };
    float matrices[STACK][4];
    for (int i = 0; i < STACK * 4; i++)
        matrices[i / 4][i % 4] = i % 4 % 3 ? 1 : 2;
    CLR_TRY(claret_upload(&s->a[0], s->queue, CLARET_F32, CLARET_SHAPE(STACK, 2, 2), matrices));
    CLR_TRY(claret_eigvalsh(&s->a[1], NULL, s->a[0], NULL));
    CHECK_EACH(s->a[1], float, (int64_t)STACK * 2, fabsf(got - (i % 2 ? 3.0F : 1.0F)) < 1e-5);
    CLR_TRY(claret_eig(&s->a[2], &s->a[3], NULL, s->a[0]));
    CHECK_EACH(s->a[2], float, (int64_t)STACK * 2, fabsf(fabsf(got - 2) - 1) < 1e-5);
    return CLARET_OK;
}

static claret_status files(job_state *s)
{
    CLR_TRY(claret_eval_all(&s->bundle, NULL, "head = x[:20]", CLARET_ARGS(X)));
    CLR_TRY(through_a_file(s, "npz", &s->a[0]));
    return through_a_file(s, "csv", &s->a[1]);
}

/* Each place on the diagonal gets the sum of ROWS ones. */
static claret_status sparse_matrices(job_state *s)
{
    EVAL(&s->a[0], "x % 100", X);
    EVAL(&s->a[1], "float32(x >= 0)", X);
    CLR_TRY(claret_sparse_from_triplets(&s->sparse, NULL, s->a[1], s->a[0], s->a[0],
                                        CLARET_SHAPE(COLUMNS, COLUMNS)));
    CLR_TRY(claret_sparse_sum(&s->a[2], NULL, s->sparse, 0, 0));
    CHECK_EACH(s->a[2], float, COLUMNS, got == ROWS);
    CLR_TRY(claret_lsqr(&s->a[3], NULL, NULL,
                        CLARET_OPTIONS(claret_linear_operator, .sparse = s->sparse), s->a[2],
                        NULL));
    CHECK_EACH(s->a[3], float, COLUMNS, fabsf(got - 1) < 1e-4F);
    return CLARET_OK;
}

static claret_status particles(job_state *s)
{
    CLR_TRY(claret_table_create(&s->table, s->queue,
                                CLARET_COLUMNS({"p", CLARET_F32, (float[]){2.5F, 0.5F, 9, 1.5F}},
                                               {"x", CLARET_I32, (int32_t[]){2, 0, 7, 1}}),
                                4, NULL));
    CLR_TRY(claret_table_remove(NULL, s->table, "x > 5", CLARET_NO_ARGS));
    CLR_TRY(claret_table_set_grid(
        s->table, CLARET_OPTIONS(claret_grid, CLARET_STRINGS("p"), .width = {1}, .cells = {3})));
    CLR_TRY(claret_table_bin(s->table, NULL));
    CHECK_EACH(claret_table_find(s->table, "x"), int32_t, 3, got == i);
    return CLARET_OK;
}

static claret_status plans(job_state *s)
{
    CLR_TRY(claret_workspace_open(&s->workspace, OPTIONS(workspace, .queue = s->queue)));
    CLR_TRY(claret_table_from_arrays(&s->table, s->queue, CLARET_ARGS(X), NULL));
    CLR_TRY(claret_workspace_set_table(s->workspace, "p", s->table));
    CLR_TRY(claret_workspace_set(s->workspace, "amount", CLARET_VALUE(2)));
    CLR_TRY(claret_workspace_kernel_from_text(&s->kernel, s->workspace, source, NULL, NULL));
    CLR_TRY(claret_plan_create(&s->plan, s->workspace));
    CLR_TRY(claret_plan_add_kernel(s->plan, s->kernel, OPTIONS(step, .table = "p")));
    CLR_TRY(claret_plan_add_eval(s->plan, "x += 1", OPTIONS(step, .table = "p")));
    CLR_TRY(claret_plan_add_reduce(s->plan, "total", "sum(x)", OPTIONS(step, .table = "p")));
    CLR_TRY(claret_plan_run(s->plan, 2));
    double total;
    CLR_TRY(claret_workspace_get_number(&total, s->workspace, "total"));
    CHECK(total == TOTAL + 6 * N);
    return CLARET_OK;
}

const job tour[] = {
    {"arithmetic", arithmetic, NULL},
    {"reductions", reductions, NULL},
    {"stencils", stencils, NULL},
    {"softmax", softmax, NULL},
    {"long loops", long_loops, NULL},
    {"walked loops", walked_loops, NULL},
    {"stencil loops", stencil_loops, NULL},
    {"large stencil loops", large_stencil_loops, NULL},
    {"borders", borders, NULL},
    {"ranges and scans", ranges_and_scans, NULL},
    {"sorts", sorts, NULL},
    {"selection", selection, NULL},
    {"indexing", indexing, NULL},
    {"histograms", histograms, NULL},
    {"random numbers", random_numbers, NULL},
    {"kernels and events", kernels_and_events, NULL},
    {"patterns", patterns, NULL},
    {"mappings", mappings, NULL},
    {"images", images, "images"},
    {"integer products", integer_products, NULL},
    {"float products", float_products, NULL},
    {"contractions", contractions, NULL},
    {"linear systems", linear_systems, NULL},
    {"transforms", transforms, "VkFFT"},
    {"eigenvalues", eigenvalues, "LAPACK"},
    {"files", files, NULL},
    {"sparse matrices", sparse_matrices, NULL},
    {"particles", particles, NULL},
    {"plans", plans, NULL},
    {0},
};

static void release_state(job_state *s)
{
    claret_plan_release(s->plan);
    claret_workspace_release(s->workspace);
    claret_mapping_release(s->mapping);
    claret_image_release(s->image);
    claret_sparse_release(s->sparse);
    claret_generator_release(s->generator);
    claret_kernel_release(s->kernel);
    claret_program_release(s->program);
    claret_profile_release(s->profile);
    claret_queue_release(s->other);
    for (size_t i = 0; i < CLR_COUNT(s->events); i++)
        claret_event_release(s->events[i]);
    for (size_t i = 0; i < CLR_COUNT(s->patterns); i++)
        claret_pattern_release(s->patterns[i]);
    claret_bundle_release(s->bundle);
    claret_table_release(s->table);
    release_all(s->a, CLR_COUNT(s->a));
    claret_array_release(s->x);
}

claret_status run_job(const job *chosen, claret_queue *queue)
{
    int32_t items[N];
    for (int i = 0; i < N; i++)
        items[i] = item(i);
    job_state s = {.queue = queue};
    claret_status status = claret_upload(&s.x, queue, CLARET_I32, CLARET_SHAPE(N), items);
    if (!status) status = chosen->run(&s);
    release_state(&s);
    return status;
}

bool job_is_excused(const job *chosen, claret_status status)
{
    return status == CLARET_ERROR_UNSUPPORTED && chosen->needs &&
           strstr(claret_error_message(), chosen->needs);
}
