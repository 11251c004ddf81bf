/* Launching the caller's kernels: views as arguments, and the grid. */
#include "support/allocations.h"
#include "support/kernels.h"

#include "kernel/kernel.h"

static const char source[] =
    "kernel void sevens(global int *x) { x[get_global_id(0)] = 7; }\n"
    "kernel void add(global const int *x, global int *y, int n)\n"
    "{ int i = get_global_id(0); if (i < n) y[i] += x[i] + i; }\n"
    "kernel void both(global int *x, global int *y) { size_t i = get_global_id(0); x[i] += 100;"
    " y[i] *= 2; }\n"
    "kernel void look(constant int *table, global int *y) { y[get_global_id(0)] = table[1]; }\n"
    "kernel void place(global int *out)\n"
    "{ out[get_global_id(0) - get_global_offset(0) + get_global_size(0) * (get_global_id(1) -\n"
    "      get_global_offset(1) + get_global_size(1) * (get_global_id(2) - get_global_offset(2)))]"
    "      = 1000 * get_work_dim() + 100 * get_global_id(0) + 10 * get_global_id(1) +\n"
    "        get_global_id(2); }\n"
    "kernel __attribute__((reqd_work_group_size(2, 1, 1))) void pairs(global int *out)\n"
    "{ out[get_global_id(0)] = get_local_id(0); }\n";

static claret_status launch(const char *name, claret_args args,
                            const claret_launch_options *options)
{
    claret_kernel *kernel = kernel_from(source, name);
    claret_status status = claret_launch(kernel, shared_queue(), args, options);
    claret_kernel_release(kernel);
    return status;
}

static claret_array *slice(const claret_array *array, int64_t start, int64_t stop, int64_t step)
{
    claret_array *view;
    OK(claret_view(&view, array, CLARET_INDICES(claret_slice(start, stop, step))));
    return view;
}

static uint64_t commands(void)
{
    return queue_stats(shared_queue()).commands;
}

TEST(an_offset_view_is_written_in_its_place)
{
    claret_array *d = new_array(CLARET_I32, 4, (int32_t[4]){0}), *tail = slice(d, 2, 4, 1);
    OK(launch("sevens", ARGS(NEXT(tail)), NULL));
    assert_ints(d, 0, 0, 7, 7);
    RELEASE(d, tail);
}

TEST(an_aligned_view_is_not_copied)
{
    claret_array *d = new_ramp(shared_queue(), 1030, 0), *part = slice(d, 1024, 1026, 1);
    uint64_t before = commands();
    OK(launch("sevens", ARGS(NEXT(part)), NULL));
    assert_int_equal(commands(), before + 1);
    claret_array *around = slice(d, 1023, 1027, 1);
    assert_ints(around, 1023, 7, 7, 1026);
    RELEASE(d, part, around);
}

TEST(a_const_view_is_not_written_back)
{
    claret_array *d = new_ramp(shared_queue(), 4, 0), *odd = slice(d, 1, 4, 2);
    claret_array *y = new_ramp(shared_queue(), 2, 10);
    /* On a GPU, memory that is new to the pool takes a command of its own. */
    RELEASE(new_ramp(shared_queue(), 2, 0));
    uint64_t before = commands();
    OK(launch("add", ARGS(NEXT(odd), NEXT(y), NEXT(2)), NULL));
    assert_int_equal(commands(), before + 2);
    assert_ints(y, 11, 15);
    RELEASE(d, odd, y);
}

TEST(a_transposed_or_broadcast_view_is_seen_in_c_order)
{
    claret_array *flat = new_ramp(shared_queue(), 6, 0), *row = new_ramp(shared_queue(), 2, 10);
    claret_array *matrix, *turned, *rows;
    OK(claret_reshape_view(&matrix, flat, CLARET_SHAPE(2, 3)));
    OK(claret_transpose(&turned, matrix, CLARET_AXES_DEFAULT));
    OK(claret_broadcast_to(&rows, row, CLARET_SHAPE(3, 2)));
    OK(launch("add", ARGS(NEXT(rows), NEXT(turned), NEXT(6)), NULL));
    assert_ints(flat, 10, 13, 16, 15, 18, 21);
    FAILS(CLARET_ERROR_VALUE, "*x\": the array is read-only",
          launch("sevens", ARGS(NEXT(rows)), NULL));
    RELEASE(flat, row, matrix, turned, rows);
}

enum { LENGTH = 4096, MOST = 40 };

typedef struct span {
    int64_t first, step;
} span;

/* A quarter of the views start at an offset that a sub-buffer could have. */
static span random_span(uint64_t *seed)
{
    static const int64_t steps[] = {1, 1, 1, 2, 3, -1, -2};
    int64_t step = steps[next_random(seed) % CLR_COUNT(steps)];
    int64_t first = 1024 * (int64_t)(next_random(seed) % 2);
    if (next_random(seed) % 4) first += (int64_t)(next_random(seed) % 64);
    return (span){step < 0 ? first + 2 * (int64_t)MOST : first, step};
}

TEST(any_two_views_of_one_array_act_as_in_a_loop)
{
    claret_kernel *kernel = kernel_from(source, "add");
    claret_array *d = new_ramp(shared_queue(), LENGTH, 0);
    static int32_t start[LENGTH], wanted[LENGTH], got[LENGTH];
    OK(claret_download(d, start, sizeof start));
    uint64_t seed = 1;
    for (int round = 0; round < 200; round++) {
        int64_t n = 1 + (int64_t)(next_random(&seed) % (MOST - 1));
        span from = random_span(&seed), to = round % 10 ? random_span(&seed) : from;
        claret_array *x = slice(d, from.first, from.first + n * from.step, from.step);
        claret_array *y = slice(d, to.first, to.first + n * to.step, to.step);
        OK(claret_launch(kernel, shared_queue(), ARGS(NEXT(x), NEXT(y), NEXT(n)),
                         LAUNCH_OPTIONS(.local = CLARET_SHAPE(16), .round_up = true)));
        memcpy(wanted, start, sizeof start);
        for (int64_t i = 0; i < n; i++)
            wanted[to.first + i * to.step] += start[from.first + i * from.step] + (int32_t)i;
        OK(claret_download(d, got, sizeof got));
        assert_memory_equal(got, wanted, sizeof got);
        OK(claret_array_write(d, start, NULL, NULL));
        RELEASE(x, y);
    }
    claret_array_release(d);
    claret_kernel_release(kernel);
}

TEST(two_written_views_must_be_the_same_or_apart)
{
    claret_array *d = new_ramp(shared_queue(), 4, 0);
    claret_array *even = slice(d, 0, 4, 2), *odd = slice(d, 1, 4, 2), *middle = slice(d, 1, 3, 1);
    OK(launch("both", ARGS(NEXT(even), NEXT(odd)), NULL));
    assert_ints(d, 100, 2, 102, 6);
    OK(launch("both", ARGS(NEXT(odd), NEXT(odd)), NULL));
    assert_ints(d, 100, 204, 102, 212);
    FAILS(CLARET_ERROR_VALUE, "*x\": this view overlaps that of y",
          launch("both", ARGS(NEXT(odd), NEXT(middle)), NULL));
    assert_ints(d, 100, 204, 102, 212);
    RELEASE(d, even, odd, middle);
}

TEST(the_start_of_a_large_array_fits_constant_memory)
{
    claret_array *large = new_ramp(shared_queue(), 1 << 20, 5), *table = slice(large, 0, 2, 1);
    claret_array *y = new_ramp(shared_queue(), 2, 0);
    OK(launch("look", ARGS(NEXT(table), NEXT(y)), NULL));
    assert_ints(y, 6, 6);
    RELEASE(large, table, y);
}

TEST(a_launch_waits_for_its_list_and_keeps_what_it_needs)
{
    claret_array *d = new_ramp(shared_queue(), 4, 0), *odd = slice(d, 1, 4, 2);
    claret_array *x = new_ramp(shared_queue(), 2, 10);
    claret_event *gate, *event;
    OK(claret_event_create(&gate, claret_queue_context(shared_queue())));
    OK(launch("add", ARGS(NEXT(x), NEXT(odd), NEXT(2)),
              LAUNCH_OPTIONS(.after = CLARET_EVENTS(gate), .event = &event)));
    RELEASE(x, odd);
    assert_int_equal(claret_event_poll(event), CLARET_EVENT_QUEUED);
    OK(claret_event_complete(gate));
    OK(claret_event_wait(event));
    assert_ints(d, 0, 11, 2, 15);
    claret_event_release(gate);
    claret_event_release(event);
    claret_array_release(d);
}

TEST(a_grid_has_one_to_three_dimensions_and_offsets)
{
    claret_array *out = new_ramp(shared_queue(), 4, 0), *square;
    FAILS(CLARET_ERROR_VALUE, "more than one axis", launch("place", ARGS(NEXT(out)), NULL));
    OK(launch("place", ARGS(NEXT(out)), LAUNCH_OPTIONS(.global = CLARET_SHAPE(4))));
    assert_ints(out, 1000, 1100, 1200, 1300);
    OK(claret_reshape_view(&square, out, CLARET_SHAPE(2, 2)));
    OK(launch("place", ARGS(NEXT(square)), LAUNCH_OPTIONS(.global = claret_array_shape(square))));
    assert_ints(out, 2000, 2100, 2010, 2110);
    OK(launch("place", ARGS(NEXT(out)),
              LAUNCH_OPTIONS(.global = CLARET_SHAPE(2, 1, 2), .local = CLARET_SHAPE(1, 1, 2),
                             .offset = CLARET_SHAPE(1, 2, 3))));
    assert_ints(out, 3123, 3223, 3124, 3224);
    OK(launch("pairs", ARGS(NEXT(out)), NULL));
    assert_ints(out, 0, 1, 0, 1);
    RELEASE(out, square);
}

TEST(a_wrong_grid_is_refused)
{
    claret_array *out = new_ramp(shared_queue(), 4, 0);
    const struct {
        const char *kernel, *words;
        const claret_launch_options *options;
    } cases[] = {
        {"sevens", "1 to 3 dimensions, not 4", LAUNCH_OPTIONS(.global = CLARET_SHAPE(1, 1, 1, 1))},
        {"sevens", "global size is (-1,)", LAUNCH_OPTIONS(.global = CLARET_SHAPE(-1))},
        {"sevens", "local size is (0,)", LAUNCH_OPTIONS(.local = CLARET_SHAPE(0))},
        {"sevens", "offset is (-1,)", LAUNCH_OPTIONS(.offset = CLARET_SHAPE(-1))},
        {"sevens", "local size has 2 dimensions", LAUNCH_OPTIONS(.local = CLARET_SHAPE(2, 2))},
        {"sevens", "4 is not a multiple of the local size 3",
         LAUNCH_OPTIONS(.local = CLARET_SHAPE(3))},
        {"sevens", "a group may have", LAUNCH_OPTIONS(.local = CLARET_SHAPE(1 << 20))},
        {"pairs", "pairs: it requires groups of (2, 1, 1)",
         LAUNCH_OPTIONS(.local = CLARET_SHAPE(4))},
    };
    for (size_t i = 0; i < CLR_COUNT(cases); i++)
        FAILS(CLARET_ERROR_VALUE, cases[i].words,
              launch(cases[i].kernel, ARGS(NEXT(out)), cases[i].options));
    FAILS(CLARET_ERROR_VALUE, "give a global size",
          launch("sevens", ARGS(NEXT(claret_array_buffer(out))), NULL));
    assert_ramp(out, 0);
    claret_array_release(out);
}

TEST(a_chosen_group_divides_the_grid_which_grows_only_on_request)
{
    skip_on_early_rusticl("it reports groups of 32 for any kernel");
    claret_kernel *kernel = kernel_from(source, "sevens");
    uint64_t seed = 2;
    for (int round = 0; round < 2000; round++) {
        int64_t dims[3];
        claret_launch_options options = {.global = {1 + round % 3, dims}, .round_up = round & 1};
        for (int axis = 0; axis < 3; axis++)
            dims[axis] = (int64_t)(1 + next_random(&seed) % 300) << next_random(&seed) % 6;
        clr_grid grid;
        OK(clr_choose_grid(&grid, kernel, &options, -1));
        size_t total = 1;
        for (cl_uint axis = 0; axis < grid.dims; axis++) {
            size_t local = grid.local[axis];
            assert_int_equal(grid.global[axis] % local, 0);
            assert_in_range(grid.global[axis] - dims[axis], 0, options.round_up ? local - 1 : 0);
            total *= local;
        }
        assert_in_range(total, options.round_up && dims[0] >= 256 ? 64 : 1,
                        claret_kernel_describe(kernel)->max_group_size);
    }
    claret_kernel_release(kernel);
}

TEST(an_empty_launch_does_nothing_and_still_has_an_event)
{
    claret_array *d = new_ramp(shared_queue(), 4, 0);
    claret_array *none = slice(d, 3, 1, 1), *odd = slice(d, 1, 4, 2);
    uint64_t before = commands();
    claret_event *event;
    OK(launch("sevens", ARGS(NEXT(none)), NULL));
    OK(launch("sevens", ARGS(NEXT(odd)),
              LAUNCH_OPTIONS(.global = CLARET_SHAPE(2, 0), .round_up = true, .event = &event)));
    OK(claret_event_wait(event));
    assert_int_equal(commands(), before);
    assert_ramp(d, 0);
    claret_event_release(event);
    RELEASE(d, none, odd);
}

TEST(a_launch_of_views_survives_each_failed_allocation)
{
    claret_array *d = new_ramp(shared_queue(), 4, 0), *odd = slice(d, 1, 4, 2);
    OK(launch("sevens", ARGS(NEXT(odd)), NULL));
    int failures = 0;
    for (long number = 1; number == 1 || allocations_left <= 0; number++) {
        OK(claret_array_write(d, (int32_t[]){0, 1, 2, 3}, NULL, NULL));
        claret_program *program = NULL;
        claret_kernel *kernel = NULL;
        allocations_left = number;
        clr_alloc_should_fail = count_down;
        claret_status status = claret_program_from_text(&program, shared_queue(), source, NULL);
        if (!status)
            status = claret_kernel_create(
                &kernel, program, "sevens",
                KERNEL_OPTIONS(.parameters = "int *to", .defaults = ARGS(NEXT(odd))));
        if (!status) status = claret_launch(kernel, shared_queue(), CLARET_NO_ARGS, NULL);
        clr_alloc_should_fail = NULL;
        if (status) FAILS(CLARET_ERROR_MEMORY, "out of host memory", status);
        assert_ints(d, 0, status ? 1 : 7, 2, status ? 3 : 7);
        failures += status != CLARET_OK;
        claret_kernel_release(kernel);
        claret_program_release(program);
    }
    assert_true(failures > 10);
    RELEASE(d, odd);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_offset_view_is_written_in_its_place),
        cmocka_unit_test(an_aligned_view_is_not_copied),
        cmocka_unit_test(a_const_view_is_not_written_back),
        cmocka_unit_test(a_transposed_or_broadcast_view_is_seen_in_c_order),
        cmocka_unit_test(any_two_views_of_one_array_act_as_in_a_loop),
        cmocka_unit_test(two_written_views_must_be_the_same_or_apart),
        cmocka_unit_test(the_start_of_a_large_array_fits_constant_memory),
        cmocka_unit_test(a_launch_waits_for_its_list_and_keeps_what_it_needs),
        cmocka_unit_test(a_grid_has_one_to_three_dimensions_and_offsets),
        cmocka_unit_test(a_wrong_grid_is_refused),
        cmocka_unit_test(a_chosen_group_divides_the_grid_which_grows_only_on_request),
        cmocka_unit_test(an_empty_launch_does_nothing_and_still_has_an_event),
        cmocka_unit_test(a_launch_of_views_survives_each_failed_allocation),
    };
    return RUN_TESTS(tests, argc, argv);
}
