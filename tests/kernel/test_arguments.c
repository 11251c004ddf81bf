/* A kernel's arguments: matching, converting, checking and keeping them. */
#include "support/kernels.h"

#include <math.h>

static const char source[] =
    "kernel void scale(global const int *x, global int *y, int a, int b)\n"
    "{ size_t i = get_global_id(0); y[i] = a * (x ? x[i] : 100) + b; }\n"
    "kernel void numbers(global long *out, uchar u8, short i16, uint u32, long i64, ulong u64,\n"
    "                    float f32, float2 pair)\n"
    "{ out[0] = u8; out[1] = i16; out[2] = u32; out[3] = i64; out[4] = u64;\n"
    "  out[5] = as_int(f32); out[6] = 10 * pair.x + pair.y; }\n"
    "kernel void move(global body *bodies, body step, float3 by, global float2 *z)\n"
    "{ size_t i = get_global_id(0); bodies[i].tag += step.tag; bodies[i].at += step.at + by;\n"
    "  bodies[i].ids[2] = step.ids[2] + sizeof(body); z[i] = z[i].yx; }\n"
    "kernel void reverse(global int *x, local int *room)\n"
    "{ size_t i = get_local_id(0); room[i] = x[i]; barrier(CLK_LOCAL_MEM_FENCE);\n"
    "  x[i] = room[get_local_size(0) - 1 - i]; }\n";

/* NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): the padding is what is tested */
typedef struct body {
    int8_t tag;
    _Alignas(16) float at[4];
    int16_t ids[3];
} body;

static claret_dtype body_dtype(const char *name)
{
    claret_dtype float3, dtype;
    OK(claret_dtype_vector(&float3, CLARET_F32, 3));
    const claret_field fields[] = {
        {"tag", CLARET_I8, 0, 0}, {"at", float3, 0, 0}, {"ids", CLARET_I16, 3, 0}};
    OK(claret_dtype_struct(&dtype, name, fields, CLR_COUNT(fields)));
    return dtype;
}

static claret_status try_kernel(claret_kernel **out, const char *name,
                                const claret_kernel_options *options)
{
    claret_program *program =
        new_program(source, PROGRAM_OPTIONS(.structs = CLARET_DTYPES(body_dtype("body"))));
    claret_status status = claret_kernel_create(out, program, name, options);
    claret_program_release(program);
    return status;
}

static claret_kernel *kernel;
static claret_array *x, *y;

/* Gives each test a new kernel, and x = y = 1, 2, 3. */
static void start(const char *name, const claret_kernel_options *options)
{
    claret_kernel_release(kernel);
    RELEASE(x, y);
    kernel = NULL;
    x = y = NULL;
    if (!name) return;
    OK(try_kernel(&kernel, name, options));
    x = new_ramp(shared_queue(), 3, 1);
    y = new_ramp(shared_queue(), 3, 1);
}

#define LAUNCH(...) claret_launch(kernel, shared_queue(), ARGS(__VA_ARGS__), NULL)

TEST(arguments_go_by_position_or_by_name)
{
    start("scale", NULL);
    assert_string_equal(claret_kernel_describe(kernel)->declaration,
                        "scale(global const int *x, global int *y, int a, int b)");
    OK(LAUNCH(NEXT(x), NEXT(y), NEXT(2), NEXT(1)));
    assert_ints(y, 3, 5, 7);
    OK(LAUNCH(ARG("b", 0), ARG("y", y), ARG("a", 3), ARG("x", x)));
    assert_ints(y, 3, 6, 9);
    OK(LAUNCH(NEXT(claret_value_null()), NEXT(y), ARG("b", 5), ARG("a", 1)));
    assert_ints(y, 105, 105, 105);
    OK(LAUNCH(NEXT(claret_array_buffer(y)), NEXT(x), NEXT(1), NEXT(1)));
    assert_ints(x, 106, 106, 106);
}

TEST(a_wrong_argument_names_its_parameter_and_nothing_runs)
{
    start("scale", NULL);
    const claret_status type = CLARET_ERROR_TYPE;
    FAILS(type, "\"int b\": its argument is missing", LAUNCH(NEXT(x), NEXT(y), NEXT(2)));
    FAILS(type, "takes 4 arguments, not 5", LAUNCH(NEXT(x), NEXT(y), NEXT(2), NEXT(1), NEXT(0)));
    FAILS(type, "has no parameter c", LAUNCH(NEXT(x), NEXT(y), NEXT(2), ARG("c", 1)));
    FAILS(type, "\"int a\": it is given twice", LAUNCH(NEXT(x), NEXT(y), NEXT(2), ARG("a", 1)));
    FAILS(type, "argument 2 has no name", LAUNCH(ARG("x", x), NEXT(y), NEXT(2), NEXT(1)));
    FAILS(type, "\"int a\": it takes a value from the host, not an array",
          LAUNCH(NEXT(x), NEXT(y), NEXT(x), NEXT(1)));
    FAILS(type, "*x\": it takes an array or a buffer on the device, not a number",
          LAUNCH(NEXT(0), NEXT(y), NEXT(2), NEXT(1)));
    FAILS(type, "*x\": it takes an array or a buffer on the device, not host bytes",
          LAUNCH(NEXT(claret_value_bytes((int32_t[]){1, 2}, 8)), NEXT(y), NEXT(2), NEXT(1)));
    FAILS(type, "\"int a\": it takes 4 bytes, not 8",
          LAUNCH(NEXT(x), NEXT(y), NEXT(claret_value_bytes((int32_t[]){1, 2}, 8)), NEXT(1)));
    FAILS(CLARET_ERROR_VALUE, "*x\": the handle is NULL",
          LAUNCH(NEXT((claret_array *)NULL), NEXT(y), NEXT(2), NEXT(1)));
    claret_array *floats = new_array(CLARET_F32, 3, (float[]){1, 2, 3});
    FAILS(type, "*x\": it takes int32, not float32",
          LAUNCH(NEXT(floats), NEXT(y), NEXT(2), NEXT(1)));
    claret_array_release(floats);
    assert_ints(y, 1, 2, 3);
}

TEST(memory_and_queues_of_another_context_are_refused)
{
    start("scale", NULL);
    const claret_device *device = claret_queue_device(shared_queue());
    claret_context *context;
    OK(claret_context_create(&context, &device, 1));
    claret_queue *queue = new_queue(CLARET_OPTIONS(claret_queue_options, .context = context));
    claret_array *foreign = new_ramp(queue, 3, 0);
    FAILS(CLARET_ERROR_VALUE, "*x\": the memory is from another context",
          LAUNCH(NEXT(foreign), NEXT(y), NEXT(2), NEXT(1)));
    FAILS(CLARET_ERROR_VALUE, "scale was built for another context",
          claret_launch(kernel, queue, ARGS(NEXT(x), NEXT(y), NEXT(2), NEXT(1)), NULL));
    claret_array_release(foreign);
    claret_queue_release(queue);
    claret_context_release(context);
}

/* Gives one parameter of `numbers` the value, and reads what arrived. */
static claret_status pass(int64_t *arrived, size_t index, claret_value value)
{
    int64_t got[7] = {0};
    claret_array *out = new_array(CLARET_I64, 7, got);
    claret_status status =
        claret_launch(kernel, shared_queue(),
                      ARGS(NEXT(out), ARG(claret_kernel_parameter(kernel, index + 1)->name, value)),
                      LAUNCH_OPTIONS(.global = CLARET_SHAPE(1)));
    OK(claret_download(out, got, sizeof got));
    claret_array_release(out);
    *arrived = got[index];
    return status;
}

TEST(numbers_convert_where_only_float_rounding_is_lost)
{
    enum { U8, I16, U32, I64, U64, F32, PAIR };
    start("numbers", KERNEL_OPTIONS(.defaults = ARGS(ARG("u8", 0), ARG("i16", 0), ARG("u32", 0),
                                                     ARG("i64", 0), ARG("u64", 0), ARG("f32", 0),
                                                     ARG("pair", claret_value_complex(0, 0)))));
    const struct {
        claret_value value;
        int64_t arrives;
        int index;
        claret_status status;
    } cases[] = {
        {CLARET_VALUE(255), 255, U8, 0},
        {CLARET_VALUE((bool)true), 1, U8, 0},
        {CLARET_VALUE(-32768), -32768, I16, 0},
        {claret_value_typed(CLARET_VALUE(2), CLARET_F32), 2, U32, 0},
        {CLARET_VALUE(4294967295.0), UINT32_MAX, U32, 0},
        {claret_value_complex(3, 0), 3, U32, 0},
        {CLARET_VALUE(INT64_MIN + 1), INT64_MIN + 1, I64, 0},
        {claret_value_typed(CLARET_VALUE(16777217), CLARET_F32), 16777216, I64, 0},
        {CLARET_VALUE(UINT64_MAX), -1, U64, 0},
        {CLARET_VALUE(0.1), 0x3DCCCCCD, F32, 0},
        {CLARET_VALUE(2), 0x40000000, F32, 0},
        {claret_value_typed(CLARET_VALUE(2.5), CLARET_I8), 0x40000000, F32, 0},
        {CLARET_VALUE(INFINITY), 0x7F800000, F32, 0},
        {claret_value_complex(4, 2), 42, PAIR, 0},
        {CLARET_VALUE(256), 0, U8, CLARET_ERROR_OVERFLOW},
        {CLARET_VALUE(32768), 0, I16, CLARET_ERROR_OVERFLOW},
        {CLARET_VALUE(-1), 0, U64, CLARET_ERROR_OVERFLOW},
        {CLARET_VALUE(0x1p63), 0, I64, CLARET_ERROR_OVERFLOW},
        {CLARET_VALUE(INFINITY), 0, I64, CLARET_ERROR_OVERFLOW},
        {CLARET_VALUE(1e39), 0, F32, CLARET_ERROR_OVERFLOW},
        {claret_value_typed(CLARET_VALUE(300), CLARET_I8), 0, I64, CLARET_ERROR_OVERFLOW},
        {CLARET_VALUE(2.5), 0, U32, CLARET_ERROR_TYPE},
        {CLARET_VALUE(NAN), 0, U32, CLARET_ERROR_TYPE},
        {claret_value_complex(1, 1), 0, F32, CLARET_ERROR_TYPE},
        {CLARET_VALUE(1), 0, PAIR, CLARET_ERROR_TYPE},
        {claret_value_element((float[]){2}, CLARET_F32), 0, U32, CLARET_ERROR_TYPE},
    };
    for (size_t i = 0; i < CLR_COUNT(cases); i++) {
        int64_t arrived;
        claret_status status = pass(&arrived, cases[i].index, cases[i].value);
        if (status != cases[i].status || arrived != cases[i].arrives)
            FAIL("case %zu gave %lld: %s", i, (long long)arrived, claret_status_name(status));
        const char *name = claret_kernel_parameter(kernel, cases[i].index + 1)->name;
        if (status) assert_holds(claret_error_message(), name);
    }
}

TEST(structs_and_vectors_are_laid_out_as_on_the_device)
{
    start("move", NULL);
    claret_dtype dtype = body_dtype("body"), float3 = claret_dtype_field(dtype, 1)->dtype;
    body bodies[2] = {{1, {1, 2, 3}, {0}}, {2, {4, 5, 6}, {7}}},
         step = {10, {1, 1, 1}, {0, 0, 100}};
    float z[] = {1, 2, 3, 4};
    claret_array *all = new_array(dtype, 2, bodies), *pairs = new_array(CLARET_C64, 2, z);
    claret_value by = claret_value_element((float[]){10, 20, 30, 0}, float3);
    OK(LAUNCH(NEXT(all), NEXT(claret_value_element(&step, dtype)), NEXT(by), NEXT(pairs)));
    OK(claret_download(all, bodies, sizeof bodies));
    OK(claret_download(pairs, z, sizeof z));
    assert_memory_equal(bodies[1].at, ((float[]){15, 26, 37}), 3 * sizeof(float));
    assert_memory_equal(bodies[1].ids, ((int16_t[]){7, 0, 100 + sizeof(body)}), sizeof step.ids);
    assert_int_equal(bodies[1].tag, 12);
    assert_memory_equal(z, ((float[]){2, 1, 4, 3}), sizeof z);

    FAILS(CLARET_ERROR_TYPE, "not lookalike",
          LAUNCH(NEXT(all), NEXT(claret_value_element(&step, body_dtype("lookalike"))), NEXT(by),
                 NEXT(pairs)));
    FAILS(CLARET_ERROR_TYPE, "of 48 bytes, not int32",
          LAUNCH(NEXT(x), NEXT(claret_value_element(&step, dtype)), NEXT(by), NEXT(pairs)));
    FAILS(CLARET_ERROR_TYPE, "step\": it takes a struct, not a number",
          LAUNCH(NEXT(all), NEXT(1), NEXT(by), NEXT(pairs)));
    RELEASE(all, pairs);
    char *text;
    OK(claret_dtype_declare(&text, dtype));
    assert_string_equal(
        text, "typedef struct body {\n    char tag;\n    float3 at;\n    short ids[3];\n} body;\n");
    claret_free(text);
}

TEST(local_memory_is_given_by_its_size)
{
    start("reverse", NULL);
    OK(claret_launch(kernel, shared_queue(), ARGS(NEXT(x), NEXT(claret_value_local(12))),
                     LAUNCH_OPTIONS(.local = CLARET_SHAPE(3))));
    assert_ints(x, 3, 2, 1);
    FAILS(CLARET_ERROR_TYPE, "*room\": it takes a size of local memory", LAUNCH(NEXT(x), NEXT(12)));
    FAILS(CLARET_ERROR_VALUE, "*room\": this needs more than",
          LAUNCH(NEXT(x), NEXT(claret_value_local(SIZE_MAX))));
}

TEST(set_arguments_stay_alive_and_give_way_to_a_launchs_own)
{
    start("scale", KERNEL_OPTIONS(.defaults = ARGS(ARG("b", 1))));
    claret_array *kept = new_ramp(shared_queue(), 3, 10);
    int32_t a = 2;
    OK(claret_kernel_set(kernel, ARGS(NEXT(kept), NEXT(y), NEXT(claret_value_bytes(&a, 4)))));
    a = 0;
    claret_array_release(kept);
    claret_array *reuser = new_ramp(shared_queue(), 3, -500);
    OK(LAUNCH(ARG("b", 100)));
    assert_ints(y, 120, 122, 124);
    FAILS(CLARET_ERROR_TYPE, "int b", claret_kernel_set(kernel, ARGS(ARG("a", 9), ARG("b", 0.5))));
    OK(claret_launch(kernel, shared_queue(), CLARET_NO_ARGS, NULL));
    assert_ints(y, 21, 23, 25);
    OK(claret_kernel_set(kernel, ARGS(ARG("b", (claret_value){0}))));
    FAILS(CLARET_ERROR_TYPE, "\"int b\": its argument is missing", LAUNCH(ARG("a", 1)));
    claret_array_release(reuser);
}

TEST(parameters_can_be_renamed_or_declared)
{
    start("scale", KERNEL_OPTIONS(.names = CLARET_STRINGS("in", NULL, "slope"),
                                  .defaults = ARGS(ARG("slope", 4))));
    OK(LAUNCH(ARG("in", x), ARG("y", y), ARG("b", 0)));
    assert_ints(y, 4, 8, 12);
    start("scale",
          KERNEL_OPTIONS(.parameters = "const int*restrict p,\n int *q, unsigned r, int s"));
    assert_string_equal(claret_kernel_describe(kernel)->declaration,
                        "scale(global const int *p, global int *q, uint r, int s)");
    const struct {
        const char *declaration, *words;
        claret_status status;
    } wrong[] = {
        {"int *p", "1 parameters were declared, and it has 4", CLARET_ERROR_TYPE},
        {"long p, int *q, int r, int s", "p does not fit", CLARET_ERROR_TYPE},
        {"int *p, int *q, long r, int s", "r does not fit", CLARET_ERROR_TYPE},
        {"int *p, int *q, size_t r, int s", "size_t, is neither", CLARET_ERROR_NAME},
        {"int *p, int *p, int r, int s", "two parameters are named p", CLARET_ERROR_VALUE},
        {"int **p", "parameter 1", CLARET_ERROR_SYNTAX},
        {"int *p,", "parameter 2", CLARET_ERROR_SYNTAX},
        {"int p[]", "p[]", CLARET_ERROR_SYNTAX},
    };
    claret_kernel *none;
    for (size_t i = 0; i < CLR_COUNT(wrong); i++)
        FAILS(wrong[i].status, wrong[i].words,
              try_kernel(&none, "scale", KERNEL_OPTIONS(.parameters = wrong[i].declaration)));
    FAILS(CLARET_ERROR_VALUE, "3 names were given for 2",
          try_kernel(&none, "reverse", KERNEL_OPTIONS(.names = CLARET_STRINGS("a", "b", "c"))));
    FAILS(CLARET_ERROR_NAME, "no kernel sale; the program has move, numbers, reverse, scale",
          try_kernel(&none, "sale", NULL));
    FAILS(CLARET_ERROR_NAME, "must be named", try_kernel(&none, NULL, NULL));
}

/* A driver gives the addresses of freed buffers to new ones. */
TEST(no_argument_is_taken_for_the_last_launchs)
{
    start("scale", NULL);
    for (int32_t round = 0; round < 50; round++) {
        claret_buffer *buffer;
        claret_array *fresh;
        OK(claret_buffer_create(&buffer, shared_queue(), 12, NULL));
        OK(claret_array_from_buffer(&fresh, shared_queue(), buffer, 0, CLARET_I32, CLARET_SHAPE(3),
                                    NULL));
        OK(LAUNCH(NEXT(x), NEXT(fresh), NEXT(1), NEXT(round / 2)));
        assert_ramp(fresh, 1 + round / 2);
        claret_array_release(fresh);
        claret_buffer_release(buffer);
    }
    OK(LAUNCH(NEXT(x), NEXT(y), NEXT(1), NEXT(7)));
    CL_OK(clr_cl.SetKernelArg(claret_kernel_cl(kernel), 3, 4, &(int32_t){-1}));
    OK(LAUNCH(NEXT(x), NEXT(y), NEXT(1), NEXT(7)));
    assert_ramp(y, 8);
}

static bool always(void)
{
    return true;
}

TEST(a_launch_allocates_nothing)
{
    skip_on_early_rusticl("a launch keeps its buffers alive by an event");
    start("scale", KERNEL_OPTIONS(.defaults = ARGS(ARG("b", 1))));
    OK(LAUNCH(NEXT(x), NEXT(y), NEXT(1)));
    clr_alloc_should_fail = always;
    claret_status status =
        LAUNCH(NEXT(x), NEXT(y), ARG("a", claret_value_typed(CLARET_VALUE(2), CLARET_F32)));
    clr_alloc_should_fail = NULL;
    OK(status);
    assert_ints(y, 3, 5, 7);
}

enum { THREADS = 4, ROUNDS = 2000 };

typedef struct worker {
    pthread_t thread;
    claret_queue *queue;
    claret_array *sum;
    int32_t step;
    claret_status status;
} worker;

static void *add_often(void *details)
{
    worker *w = details;
    for (int i = 0; i < ROUNDS && !w->status; i++) {
        w->status = claret_launch(kernel, w->queue,
                                  ARGS(NEXT(w->sum), NEXT(w->sum), ARG("b", w->step)), NULL);
        if (!w->status && i % 64 == 0) w->status = claret_kernel_set(kernel, ARGS(ARG("a", 1)));
    }
    return NULL;
}

TEST(threads_share_a_kernel)
{
    start("scale", KERNEL_OPTIONS(.defaults = ARGS(ARG("a", 1))));
    worker workers[THREADS];
    for (int i = 0; i < THREADS; i++) {
        claret_queue *queue = new_queue(NULL);
        workers[i] = (worker){.queue = queue, .sum = new_ramp(queue, 3, 0), .step = 1 << i};
        REQUIRE(!pthread_create(&workers[i].thread, NULL, add_often, &workers[i]));
    }
    for (worker *w = workers; w < workers + THREADS; w++) {
        REQUIRE(!pthread_join(w->thread, NULL));
        OK(w->status);
        assert_ramp(w->sum, ROUNDS * w->step);
        claret_array_release(w->sum);
        claret_queue_release(w->queue);
    }
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(arguments_go_by_position_or_by_name),
        cmocka_unit_test(a_wrong_argument_names_its_parameter_and_nothing_runs),
        cmocka_unit_test(memory_and_queues_of_another_context_are_refused),
        cmocka_unit_test(numbers_convert_where_only_float_rounding_is_lost),
        cmocka_unit_test(structs_and_vectors_are_laid_out_as_on_the_device),
        cmocka_unit_test(local_memory_is_given_by_its_size),
        cmocka_unit_test(set_arguments_stay_alive_and_give_way_to_a_launchs_own),
        cmocka_unit_test(parameters_can_be_renamed_or_declared),
        cmocka_unit_test(no_argument_is_taken_for_the_last_launchs),
        cmocka_unit_test(a_launch_allocates_nothing),
        cmocka_unit_test(threads_share_a_kernel),
    };
    int status = RUN_TESTS(tests, argc, argv);
    start(NULL, NULL);
    return status;
}
