/* Simulation workspaces, and the plans that run steps over them. */
#include "support/tables.h"

#include "program/memory_cache.h"

static const char source[] =
    "#include <claret/cells.cl>\n"
    "kernel void add(uint n, int amount, global int *a)\n"
    "{\n"
    "    if (get_global_id(0) < n) a[get_global_id(0)] += amount;\n"
    "}\n"
    "kernel void sizes(global int *out)\n"
    "{\n"
    "    if (get_global_id(0) || get_global_id(1)) return;\n"
    "    out[0] = get_global_size(0);\n"
    "    out[1] = get_global_size(1);\n"
    "}\n"
    "kernel void count(uint n, claret_grid grid, global const uint *cell,\n"
    "                  global const uint *cell_offsets, global int *a)\n"
    "{\n"
    "    uint i = get_global_id(0), found = 0;\n"
    "    if (i >= n) return;\n"
    "    CLARET_FOR_NEIGHBORS(j, grid, cell_offsets, cell[i]) found++;\n"
    "    a[i] = found;\n"
    "}\n";

typedef struct scene {
    claret_workspace *workspace;
    claret_table *table; /* "p", with a = 1, 2, 3 */
    claret_plan *plan, *body;
} scene;

static scene new_scene(const claret_workspace_options *options)
{
    scene s;
    OK(claret_workspace_open(
        &s.workspace,
        options ? options : CLARET_OPTIONS(claret_workspace_options, .queue = shared_queue())));
    OK(claret_table_create(&s.table, claret_workspace_queue(s.workspace),
                           CLARET_COLUMNS({"a", CLARET_I32, INTS(1, 2, 3)}), 3, NULL));
    OK(claret_workspace_set_table(s.workspace, "p", s.table));
    OK(claret_plan_create(&s.plan, s.workspace));
    OK(claret_plan_create(&s.body, s.workspace));
    return s;
}

static void free_scene(scene *s)
{
    claret_workspace_release(s->workspace);
    claret_table_release(s->table);
    claret_plan_release(s->body);
    claret_plan_release(s->plan);
}

/* Lent by the workspace. */
static claret_kernel *kernel(const scene *s, const char *name)
{
    claret_kernel *found;
    OK(claret_workspace_kernel_from_text(&found, s->workspace, source, name, NULL));
    claret_kernel_release(found);
    return found;
}

static int number(const scene *s, const char *name)
{
    double value;
    OK(claret_workspace_get_number(&value, s->workspace, name));
    return (int)value;
}

#define SET(s, name, value) OK(claret_workspace_set((s).workspace, name, CLARET_VALUE(value)))

TEST(a_workspace_keeps_arrays_while_they_fit)
{
    scene s = new_scene(NULL);
    claret_array *first, *again, *other;
    OK(claret_workspace_array(&first, s.workspace, "w", CLARET_I32, CLARET_SHAPE(2)));
    assert_ints(first, 0, 0);
    OK(claret_array_write(first, INTS(4, 5), NULL, NULL));
    OK(claret_workspace_array(&again, s.workspace, "w", CLARET_I32, CLARET_SHAPE(2)));
    assert_ints(again, 4, 5);
    OK(claret_workspace_array(&other, s.workspace, "w", CLARET_I32, CLARET_SHAPE(3)));
    assert_ints(other, 0, 0, 0);
    assert_ptr_equal(claret_workspace_find(s.workspace, "w"), other);
    assert_ints(claret_workspace_find(s.workspace, "p.a"), 1, 2, 3);
    assert_int_equal(number(&s, "p"), 3);
    FAILS(CLARET_ERROR_NAME, "p is a table",
          claret_workspace_array(NULL, s.workspace, "p", CLARET_I32, CLARET_SHAPE(3)));
    OK(claret_workspace_set(s.workspace, "p", (claret_value){0}));
    assert_string_equal(claret_workspace_name(s.workspace, 0), "w");
    assert_null(claret_workspace_name(s.workspace, 1));
    RELEASE(first, again, other);
    free_scene(&s);
}

TEST(a_workspace_keeps_kernels_by_their_options)
{
    scene s = new_scene(NULL);
    string path = scratch_path("answer.cl");
    write_file(path.text, "kernel void answer(global int *out) { *out = K; }");
    claret_kernel *kernels[3];
    const char *defines[] = {"K=1", "K=2", "K=1"};
    for (int i = 0; i < 3; i++) {
        if (i == 2) remove(path.text);
        OK(claret_workspace_kernel_from_file(&kernels[i], s.workspace, path.text,
                                             i ? "answer" : NULL,
                                             PROGRAM_OPTIONS(.defines = {1, &defines[i]})));
        claret_kernel_release(kernels[i]);
    }
    assert_ptr_equal(kernels[0], kernels[2]);
    OK(claret_workspace_array(NULL, s.workspace, "out", CLARET_I32, CLARET_SHAPE(1)));
    OK(claret_plan_add_kernel(s.plan, kernels[1], NULL));
    OK(claret_plan_run(s.plan, 1));
    assert_int_equal(number(&s, "out"), 2);
    free_scene(&s);
}

TEST(a_plan_follows_its_tables_and_numbers)
{
    scene s = new_scene(NULL);
    OK(claret_plan_add_kernel(s.plan, kernel(&s, "add"), STEP(.table = "p")));
    OK(claret_plan_add_kernel(s.plan, kernel(&s, "sizes"),
                              STEP(.global = "p, amount", .local = CLARET_SHAPE(1, 1))));
    OK(claret_workspace_array(NULL, s.workspace, "out", CLARET_I32, CLARET_SHAPE(2)));
    SET(s, "amount", 10);
    OK(claret_plan_run(s.plan, 2));
    assert_column(s.table, "a", 21, 22, 23);
    OK(claret_table_resize(s.table, 4));
    SET(s, "amount", 7);
    OK(claret_plan_run(s.plan, 1));
    assert_column(s.table, "a", 28, 29, 30, 7);
    assert_ints(claret_workspace_find(s.workspace, "out"), 4, 7);

    claret_table *other = new_table(CLARET_COLUMNS({"a", CLARET_I32, NULL}), 0);
    OK(claret_workspace_set_table(s.workspace, "p", other));
    OK(claret_plan_run(s.plan, 1));
    OK(claret_table_resize(other, 3));
    OK(claret_plan_run(s.plan, 1));
    assert_column(other, "a", 7, 7, 7);
    assert_column(s.table, "a", 28, 29, 30, 7);
    claret_table_release(other);
    free_scene(&s);
}

TEST(arguments_come_from_the_nearest_place)
{
    scene s = new_scene(NULL);
    claret_kernel *add = kernel(&s, "add");
    OK(claret_kernel_set(add, ARGS(ARG("amount", 1000))));
    OK(claret_plan_add_kernel(s.plan, add, STEP(.table = "p", .args = ARGS(ARG("amount", 10)))));
    OK(claret_plan_add_kernel(
        s.plan, add, STEP(.bind = CLARET_STRINGS("n = p", "a=p.a", "amount=k"), .round_up = true)));
    OK(claret_plan_add_kernel(s.plan, add, STEP(.table = "p")));
    SET(s, "k", 100);
    OK(claret_plan_run(s.plan, 1));
    SET(s, "a", 0);
    FAILS(CLARET_ERROR_NAME, "a has a meaning both in table p and in the workspace",
          claret_plan_run(s.plan, 1));
    assert_column(s.table, "a", 1111, 1112, 1113);
    free_scene(&s);
}

static claret_status double_amount(claret_workspace *workspace, void *calls)
{
    double amount;
    CLR_TRY(claret_workspace_get_number(&amount, workspace, "amount"));
    ++*(int *)calls;
    return claret_workspace_set(workspace, "amount", CLARET_VALUE(2 * (int)amount));
}

TEST(a_group_repeats_until_it_converges)
{
    static const struct {
        int least, most, iterations;
    } cases[] = {{0, 0, 4}, {6, 0, 6}, {0, 2, 2}};
    for (size_t i = 0; i < CLR_COUNT(cases); i++) {
        scene s = new_scene(NULL);
        int calls = 0;
        OK(claret_plan_add_kernel(s.body, kernel(&s, "add"), STEP(.table = "p")));
        OK(claret_plan_add_reduce(s.body, "top", "max(a)", STEP(.table = "p")));
        OK(claret_plan_add_host(s.body, double_amount, &calls, NULL));
        OK(claret_plan_add_group(s.plan, s.body,
                                 GROUP(.until = "top > 10", .counter = "done",
                                       .least = cases[i].least, .most = cases[i].most)));
        SET(s, "amount", 1);
        OK(claret_plan_check(s.plan));
        assert_column(s.table, "a", 1, 2, 3);
        OK(claret_plan_run(s.plan, 1));
        assert_int_equal(calls, cases[i].iterations);
        assert_int_equal(number(&s, "done"), calls);
        assert_int_equal(number(&s, "top"), 2 + (1 << calls));
        free_scene(&s);
    }
}

TEST(texts_assign_columns_arrays_and_numbers)
{
    scene s = new_scene(NULL);
    OK(claret_plan_add_eval(s.plan, "old = a; a = a + t; t += 1", STEP(.table = "p")));
    OK(claret_plan_add_reduce(s.plan, "top", "max(old)", NULL));
    OK(claret_plan_add_remove(s.plan, "a == k", STEP(.table = "p", .args = ARGS(ARG("k", 12)))));
    OK(claret_plan_add_sort(s.plan, "a", STEP(.table = "p", .descending = true)));
    SET(s, "t", 10);
    OK(claret_plan_run(s.plan, 1));
    assert_ints(claret_workspace_find(s.workspace, "old"), 3, 1);
    assert_column(s.table, "a", 13, 11);
    OK(claret_plan_run(s.plan, 1));
    assert_ints(claret_workspace_find(s.workspace, "old"), 13, 11);
    assert_column(s.table, "a", 24, 22);
    assert_int_equal(number(&s, "top"), 13);
    assert_int_equal(number(&s, "t"), 12);
    assert_null(claret_workspace_find(s.workspace, "t"));
    free_scene(&s);
}

static void add_pattern(const scene *s, claret_pattern_spec spec,
                        const claret_step_options *options)
{
    claret_pattern *pattern;
    spec.size = sizeof spec;
    spec.parameters = "int *a";
    OK(claret_pattern_create(&pattern, &spec));
    OK(claret_plan_add_pattern(s->plan, pattern, options));
    claret_pattern_release(pattern);
}

TEST(every_pattern_is_a_step)
{
    scene s = new_scene(NULL);
    claret_pattern_spec sum = {.kind = CLARET_PATTERN_REDUCE,
                               .dtype = CLARET_I32,
                               .input = "a[i]",
                               .combine = "a + b",
                               .neutral = "0"},
                        scan = sum;
    scan.kind = CLARET_PATTERN_SCAN;
    scan.output = "a[i] = item;";
    add_pattern(&s, (claret_pattern_spec){.operation = "a[i] += 1;"}, STEP(.table = "p"));
    add_pattern(&s, scan, STEP(.table = "p"));
    add_pattern(&s, sum, STEP(.table = "p", .result = "total"));
    add_pattern(&s, (claret_pattern_spec){.kind = CLARET_PATTERN_HISTOGRAM, .bin = "a[i] % 2"},
                STEP(.table = "p", .result = "bins"));
    add_pattern(
        &s,
        (claret_pattern_spec){.kind = CLARET_PATTERN_SORT, .dtype = CLARET_I32, .key = "a[i] % 3"},
        STEP(.table = "p"));
    OK(claret_workspace_array(NULL, s.workspace, "bins", CLARET_I32, CLARET_SHAPE(2)));
    OK(claret_plan_run(s.plan, 1));
    assert_column(s.table, "a", 9, 2, 5);
    assert_int_equal(number(&s, "total"), 16);
    assert_ints(claret_workspace_find(s.workspace, "bins"), 1, 2);
    free_scene(&s);
}

static claret_status refuse(claret_workspace *workspace, void *plan)
{
    (void)workspace;
    return plan ? claret_plan_run(plan, 1) : claret_error_set(CLARET_ERROR_IO, "no disk");
}

TEST(a_mistake_is_found_before_anything_runs)
{
    scene s = new_scene(NULL);
    claret_kernel *add = kernel(&s, "add");
    FAILS(CLARET_ERROR_NAME, "step 1 (add): it is given b, and has no use",
          claret_plan_add_kernel(s.plan, add, STEP(.bind = CLARET_STRINGS("b=a"))));
    FAILS(CLARET_ERROR_VALUE, "neither NAME nor TABLE.NAME",
          claret_plan_add_kernel(s.plan, add, STEP(.global = "n + 1")));
    FAILS(CLARET_ERROR_VALUE, "keep_order does not apply",
          claret_plan_add_kernel(s.plan, add, STEP(.keep_order = true)));
    FAILS(CLARET_ERROR_VALUE, "needs a table", claret_plan_add_bin(s.plan, NULL));
    OK(claret_plan_add_eval(s.plan, "a += 1", STEP(.table = "p")));
    OK(claret_plan_add_group(s.plan, s.body, GROUP(.name = "solve")));
    FAILS(CLARET_ERROR_VALUE, "cannot contain itself", claret_plan_add_group(s.body, s.plan, NULL));
    OK(claret_plan_add_kernel(s.body, add, STEP(.table = "p")));
    FAILS(CLARET_ERROR_NAME,
          "step 2 (solve): step 1 (add): parameter amount: the workspace has nothing named amount",
          claret_plan_run(s.plan, 1));
    SET(s, "amount", 0.5);
    FAILS(CLARET_ERROR_TYPE, "parameter amount", claret_plan_run(s.plan, 1));
    SET(s, "amount", 1);
    OK(claret_plan_add_eval(s.plan, "a = a +* 2", STEP(.table = "p", .name = "typo")));
    FAILS(CLARET_ERROR_SYNTAX, "step 3 (typo)", claret_plan_run(s.plan, 1));
    assert_column(s.table, "a", 1, 2, 3);
    free_scene(&s);
}

TEST(a_failure_names_its_step)
{
    scene s = new_scene(NULL);
    OK(claret_plan_add_group(s.plan, s.body,
                             GROUP(.until = "p > 10", .most = 3, .must_converge = true)));
    FAILS(CLARET_ERROR_LIMIT, "step 1 (group): \"p > 10\" is still false after 3",
          claret_plan_run(s.plan, 1));
    OK(claret_plan_add_host(s.body, refuse, NULL, STEP(.name = "save")));
    FAILS(CLARET_ERROR_IO, "step 1 (group): iteration 1, step 1 (save): no disk",
          claret_plan_run(s.plan, 1));
    free_scene(&s);
    s = new_scene(NULL);
    OK(claret_plan_add_host(s.plan, refuse, s.plan, NULL));
    FAILS(CLARET_ERROR_VALUE, "already running", claret_plan_run(s.plan, 1));
    free_scene(&s);
}

/* Rows at x = 0, 1, 2, ... in a ring of cells of width 2, moving along by one each step. */
static void plan_a_ring(const scene *s, int rows)
{
    float *x = malloc((size_t)rows * sizeof *x);
    REQUIRE(x);
    for (int i = 0; i < rows; i++)
        x[i] = (float)i;
    claret_table *table;
    OK(claret_table_create(&table, claret_workspace_queue(s->workspace),
                           CLARET_COLUMNS({"x", CLARET_F32, x}, {"a", CLARET_I32, NULL}), rows,
                           NULL));
    free(x);
    OK(claret_table_swap(s->table, table));
    claret_table_release(table);
    OK(claret_table_set_grid(s->table, GRID(CLARET_STRINGS("x"), {0}, {2}, {rows / 2}, {true})));
    OK(claret_plan_add_eval(s->plan, "x += 1", STEP(.table = "p", .name = "drift")));
    OK(claret_plan_add_bin(s->plan, STEP(.table = "p")));
    OK(claret_plan_add_kernel(s->plan, kernel(s, "count"), STEP(.table = "p")));
    OK(claret_plan_add_reduce(s->plan, "top", "max(a)", STEP(.table = "p")));
}

TEST(a_steady_step_allocates_and_compiles_nothing)
{
    scene s = new_scene(NULL);
    plan_a_ring(&s, 6000);
    OK(claret_plan_run(s.plan, 3));
    claret_pool *pool = claret_queue_pool(shared_queue());
    claret_pool_stats before = pool_stats(pool);
    uint64_t built = programs_built();
    OK(claret_plan_run(s.plan, 20));
    assert_int_equal(number(&s, "top"), 6);
    assert_int_equal(pool_stats(pool).driver_allocations, before.driver_allocations);
    assert_int_equal(pool_stats(pool).active_bytes, before.active_bytes);
    assert_true(pool_stats(pool).reuses > before.reuses);
    assert_int_equal(programs_built(), built);
    free_scene(&s);
}

static uint64_t calls_of(const claret_profile *profile, const char *start)
{
    uint64_t calls = 0;
    const claret_profile_row *row;
    for (size_t i = 0; (row = claret_profile_row_at(profile, i)); i++)
        if (strncmp(row->name, start, strlen(start)) == 0) calls += row->calls;
    return calls;
}

TEST(a_profile_shows_each_step)
{
    scene s = new_scene(CLARET_OPTIONS(claret_workspace_options, .profile = true));
    int calls = 0;
    plan_a_ring(&s, 6000);
    SET(s, "amount", 1);
    OK(claret_plan_add_host(s.plan, double_amount, &calls, STEP(.name = "on the host")));
    OK(claret_plan_run(s.plan, 2));
    claret_profile *profile;
    OK(claret_profile_take(&profile, CLARET_QUEUES(claret_workspace_queue(s.workspace))));
    const char *const names[] = {"drift: ", "bin: find cells", "count", "on the host"};
    for (size_t i = 0; i < CLR_COUNT(names); i++)
        assert_int_equal(calls_of(profile, names[i]), 2);
    assert_true(calls_of(profile, "max(a): ") >= 2);
    claret_profile_release(profile);
    free_scene(&s);
}

static claret_status build_from_file(const scene *s, const char *define)
{
    claret_kernel *kernel;
    CLR_TRY(claret_workspace_kernel_from_file(&kernel, s->workspace, scratch_path("k.cl").text,
                                              NULL, PROGRAM_OPTIONS(.defines = {1, &define})));
    claret_kernel_release(kernel);
    return CLARET_OK;
}

TEST(a_workspace_forgets_its_least_recent_kernels)
{
    IN_NEW_PROCESS(NULL);
    scene s = new_scene(NULL);
    clr_most_cached = 4; /* two programs, and their kernels */
    write_file(scratch_path("k.cl").text, "kernel void answer(global int *out) { *out = K; }");
    const char *defines[] = {"K=1", "K=2", "K=1", "K=3"};
    for (size_t i = 0; i < CLR_COUNT(defines); i++)
        OK(build_from_file(&s, defines[i]));
    remove(scratch_path("k.cl").text);
    OK(build_from_file(&s, "K=1"));
    OK(build_from_file(&s, "K=3"));
    FAILS(CLARET_ERROR_IO, "k.cl", build_from_file(&s, "K=2"));
    free_scene(&s);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_workspace_keeps_arrays_while_they_fit),
        cmocka_unit_test(a_workspace_keeps_kernels_by_their_options),
        cmocka_unit_test(a_plan_follows_its_tables_and_numbers),
        cmocka_unit_test(arguments_come_from_the_nearest_place),
        cmocka_unit_test(a_group_repeats_until_it_converges),
        cmocka_unit_test(texts_assign_columns_arrays_and_numbers),
        cmocka_unit_test(every_pattern_is_a_step),
        cmocka_unit_test(a_mistake_is_found_before_anything_runs),
        cmocka_unit_test(a_failure_names_its_step),
        cmocka_unit_test(a_steady_step_allocates_and_compiles_nothing),
        cmocka_unit_test(a_profile_shows_each_step),
        cmocka_unit_test(a_workspace_forgets_its_least_recent_kernels),
    };
    return RUN_TESTS(tests, argc, argv);
}
