/* Random numbers: the published answers, kernels of the caller's, and threads. The sizes are small
 * enough for a simulated device. */
#include "support/support.h"

#include <Random123/philox.h>
#include <Random123/threefry.h>
#include <pthread.h>

static claret_generator *new_generator(claret_random_algorithm algorithm, claret_random_state start)
{
    claret_generator *generator;
    OK(claret_generator_create(&generator, algorithm, 0));
    claret_generator_set_state(generator, start);
    return generator;
}

static claret_array *new_zeros(claret_dtype dtype, int64_t count)
{
    claret_array *array;
    OK(claret_zeros(&array, shared_queue(), dtype, CLARET_SHAPE(count), NULL));
    return array;
}

/* Its rotations compile to llvm.fshl, which Oclgrind lacks. */
static bool can_run_threefry(void)
{
    return !strstr(claret_device_describe(claret_queue_device(shared_queue()))->name, "Oclgrind");
}

/* From kat_vectors, in Random123's tests. */
TEST(the_published_answers)
{
    static const struct {
        claret_random_algorithm algorithm;
        claret_random_state start;
        uint32_t block[4];
    } answers[] = {
        {CLARET_PHILOX, {0, 0, 0}, {0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8}},
        {CLARET_PHILOX,
         {UINT64_MAX, UINT64_MAX, UINT64_MAX},
         {0x408f276d, 0x41c83b0e, 0xa20bc7c6, 0x6d5451fd}},
        {CLARET_PHILOX,
         {0x299f31d0a4093822, 0x0370734413198a2e, 0x85a308d3243f6a88},
         {0xd16cfe09, 0x94fdcceb, 0x5001e420, 0x24126ea1}},
        {CLARET_THREEFRY, {0, 0, 0}, {0x9c6ca96a, 0xe17eae66, 0xfc10ecd4, 0x5256a7d8}},
    };
    claret_array *array = new_zeros(CLARET_U32, 4);
    for (size_t i = 0; i < CLR_COUNT(answers); i++) {
        if (answers[i].algorithm == CLARET_THREEFRY && !can_run_threefry()) continue;
        claret_generator *generator = new_generator(answers[i].algorithm, answers[i].start);
        uint32_t block[4];
        OK(claret_random_bits(array, generator));
        OK(claret_download(array, block, sizeof block));
        assert_memory_equal(block, answers[i].block, sizeof block);
        claret_generator_release(generator);
    }
    RELEASE(array);
}

static const claret_random_state some_state = {0x0123456789abcdef, 0xa0000000b, UINT32_MAX - 2};

/* Word `index` of the stream, by Random123 on the host. */
static uint32_t host_word(claret_random_algorithm algorithm, uint64_t index)
{
    uint64_t counter = some_state.counter + index / 4, stream = some_state.stream;
    struct r123array4x32 block = {
        {(uint32_t)counter, (uint32_t)(counter >> 32), (uint32_t)stream, (uint32_t)(stream >> 32)}};
    uint32_t low = (uint32_t)some_state.seed, high = (uint32_t)(some_state.seed >> 32);
    if (algorithm == CLARET_PHILOX)
        return philox4x32_R(10, block, (philox4x32_key_t){{low, high}}).v[index % 4];
    return threefry4x32_R(20, block, (threefry4x32_key_t){{low, high}}).v[index % 4];
}

enum { ROOM = 1100 };

static void check_slice(claret_random_algorithm algorithm, int64_t first, int64_t count)
{
    claret_generator *generator = new_generator(algorithm, some_state);
    claret_array *whole = new_zeros(CLARET_U32, ROOM), *part;
    uint32_t got[ROOM];
    OK(claret_view(&part, whole, CLARET_INDICES(claret_slice(first, first + count, 1))));
    OK(claret_random_bits(part, generator));
    OK(claret_download(whole, got, sizeof got));
    for (int64_t i = 0; i < ROOM; i++) {
        bool inside = i >= first && i < first + count;
        assert_int_equal(got[i], inside ? host_word(algorithm, (uint64_t)(i - first)) : 0);
    }
    RELEASE(whole, part);
    claret_generator_release(generator);
}

TEST(slices_get_the_stream_and_their_neighbours_nothing)
{
    static const int64_t counts[] = {0, 1, 5, 33, 1025};
    for (size_t i = 0; i < CLR_COUNT(counts); i++) {
        check_slice(CLARET_PHILOX, 4, counts[i]);
        check_slice(CLARET_PHILOX, 3, counts[i]);
        if (can_run_threefry()) check_slice(CLARET_THREEFRY, 4, counts[i]);
    }
}

TEST(the_lanes_of_a_vector_are_elements)
{
    claret_dtype triple;
    uint32_t got[5][4];
    OK(claret_dtype_vector(&triple, CLARET_U32, 3));
    claret_generator *generator = new_generator(CLARET_PHILOX, some_state);
    claret_array *array = new_zeros(triple, 5);
    OK(claret_random_bits(array, generator));
    OK(claret_download(array, got, sizeof got));
    for (unsigned i = 0; i < 15; i++)
        assert_int_equal(got[i / 3][i % 3], host_word(CLARET_PHILOX, i));
    assert_int_equal(claret_generator_state(generator).counter, some_state.counter + 4);
    RELEASE(array);
    claret_generator_release(generator);
}

static const char own_kernel[] =
    "#include <claret/random.cl>\n"
    "#include <claret/random.cl>\n"
    "kernel void draw(global float *out, global uint *answer,\n"
    "                 ulong seed, ulong stream, ulong counter)\n"
    "{\n"
    "    claret_random_state state = {seed, stream, counter};\n"
    "    uint4 bits = claret_philox(state, get_global_id(0));\n"
    "    vstore2(claret_normal_float(bits.x, bits.y), 2 * get_global_id(0), out);\n"
    "    vstore2(claret_normal_float(bits.z, bits.w), 2 * get_global_id(0) + 1, out);\n"
    "    if (get_global_id(0)) return;\n"
    "    threefry4x32_ctr_t pi = {{0x243f6a88, 0x85a308d3, 0x13198a2e, 0x03707344}};\n"
    "    threefry4x32_key_t key = {{0xa4093822, 0x299f31d0, 0x082efa98, 0xec4e6c89}};\n"
    "    for (int i = 0; i < 4; i++) answer[i] = threefry4x32(pi, key).v[i];\n"
    "    answer[4] = claret_threefry(state, 2).y;\n"
    "}\n";

TEST(a_callers_kernel_draws_what_a_fill_does)
{
    enum { BLOCKS = 64 };
    if (!can_run_threefry()) skip_because("the device cannot run Threefry");
    claret_program *program;
    claret_kernel *kernel;
    OK(claret_program_from_text(&program, shared_queue(), own_kernel,
                                CLARET_OPTIONS(claret_program_options, .real = CLARET_F32)));
    OK(claret_kernel_create(&kernel, program, NULL, NULL));
    claret_generator *generator = new_generator(CLARET_PHILOX, some_state);
    claret_array *own = new_zeros(CLARET_F32, 4L * BLOCKS), *answer = new_zeros(CLARET_U32, 5);
    claret_random_state start = claret_generator_advance(generator, BLOCKS);
    OK(claret_launch(kernel, shared_queue(),
                     CLARET_ARGS(CLARET_NEXT(own), CLARET_NEXT(answer), CLARET_NEXT(start.seed),
                                 CLARET_NEXT(start.stream), CLARET_NEXT(start.counter)),
                     CLARET_OPTIONS(claret_launch_options, .global = CLARET_SHAPE(BLOCKS))));

    uint32_t got[4 * BLOCKS], wanted[4 * BLOCKS];
    const uint32_t published[] = {0x59cd1dbb, 0xb8879579, 0x86b5d00c, 0xac8b6d84};
    OK(claret_download(answer, got, claret_array_bytes(answer)));
    assert_memory_equal(got, published, sizeof published);
    assert_int_equal(got[4], host_word(CLARET_THREEFRY, 9));

    OK(claret_download(own, got, sizeof got));
    claret_generator_set_state(generator, start);
    OK(claret_random_normal(own, generator, 0, 1));
    OK(claret_download(own, wanted, sizeof wanted));
    assert_memory_equal(got, wanted, sizeof got);
    RELEASE(own, answer);
    claret_generator_release(generator);
    claret_kernel_release(kernel);
    claret_program_release(program);
}

enum { THREADS = 4, STEPS = 100000 };

static void *advance_often(void *generator)
{
    for (int i = 0; i < STEPS; i++)
        claret_generator_advance(generator, 3);
    return NULL;
}

TEST(threads_that_share_a_generator_get_different_blocks)
{
    claret_generator *generator = new_generator(CLARET_PHILOX, (claret_random_state){0});
    pthread_t threads[THREADS];
    for (int i = 0; i < THREADS; i++)
        assert_int_equal(pthread_create(&threads[i], NULL, advance_often, generator), 0);
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    assert_int_equal(claret_generator_state(generator).counter, 3L * THREADS * STEPS);
    claret_generator_release(generator);
    FAILS(CLARET_ERROR_VALUE, "not a random algorithm",
          claret_generator_create(&generator, (claret_random_algorithm)2, 0));
}

TEST(a_sample_has_different_numbers_of_a_large_population)
{
    const int64_t population = INT64_C(10000000000);
    claret_generator *generator = new_generator(CLARET_PHILOX, (claret_random_state){.seed = 1});
    claret_array *sample;
    int64_t got[3];
    OK(claret_random_sample(&sample, shared_queue(), generator, population, 3));
    OK(claret_download(sample, got, sizeof got));
    for (int i = 0; i < 3; i++)
        assert_true(got[i] >= 0 && got[i] < population && got[i] != got[(i + 1) % 3]);
    claret_array_release(sample);
    FAILS(CLARET_ERROR_VALUE, "4 of 3",
          claret_random_sample(&sample, shared_queue(), generator, 3, 4));
    FAILS(CLARET_ERROR_VALUE, "-1 of 3",
          claret_random_sample(&sample, shared_queue(), generator, 3, -1));
    claret_generator_release(generator);
}

TEST(a_distribution_takes_numbers_and_arrays)
{
    claret_generator *generator = new_generator(CLARET_PHILOX, (claret_random_state){.seed = 1});
    claret_array *rates = new_ramp(shared_queue(), 3, -1), *counts;
    claret_values parameters = CLARET_VALUES(CLARET_VALUE(rates));
    FAILS(CLARET_ERROR_VALUE, "poisson: lam must not be negative",
          claret_random_draw(&counts, NULL, generator, CLARET_RANDOM_POISSON, parameters, NULL));
    FAILS(CLARET_ERROR_TYPE, "beta needs b",
          claret_random_draw(&counts, NULL, generator, CLARET_RANDOM_BETA, parameters, NULL));
    FAILS(CLARET_ERROR_VALUE, "0 is not a distribution",
          claret_random_draw(&counts, NULL, generator, 0, parameters, NULL));
    assert_int_equal(claret_generator_state(generator).counter, 0);
    OK(claret_random_draw(
        &counts, NULL, generator, CLARET_RANDOM_POISSON, parameters,
        CLARET_OPTIONS(claret_draw_options, .shape = CLARET_SHAPE(10000, 3), .unchecked = true)));
    claret_args args = CLARET_ARGS(CLARET_ARG("k", counts));
    double mean;
    int64_t most;
    OK(claret_eval_double(&mean, NULL, "float32(k[:, 2]).mean()", args));
    OK(claret_eval_integer(&most, NULL, "k[:, 1].max()", args));
    assert_true(mean > 0.95 && mean < 1.05 && most == 0);
    FAILS(CLARET_ERROR_VALUE, "(10000, 3) is not one number", claret_read_double(&mean, counts));
    FAILS(CLARET_ERROR_TYPE, "float32", claret_eval_integer(&most, NULL, "float32(1)", args));
    FAILS(CLARET_ERROR_OVERFLOW, "too large", claret_eval_integer(&most, NULL, "2**63", args));
    RELEASE(rates, counts);
    claret_generator_release(generator);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_published_answers),
        cmocka_unit_test(slices_get_the_stream_and_their_neighbours_nothing),
        cmocka_unit_test(the_lanes_of_a_vector_are_elements),
        cmocka_unit_test(a_callers_kernel_draws_what_a_fill_does),
        cmocka_unit_test(a_sample_has_different_numbers_of_a_large_population),
        cmocka_unit_test(a_distribution_takes_numbers_and_arrays),
        cmocka_unit_test(threads_that_share_a_generator_get_different_blocks),
    };
    return RUN_TESTS(tests, argc, argv);
}
