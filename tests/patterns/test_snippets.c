/* How callers' snippets are read, bound, built and refused. */
#include "kernel/snippets/call.h"
#include "support/patterns.h"

enum { COUNT = 100 };

/* A letter for each array: p for a pointer, P for one that is written, r, w or b for a value that
 * is loaded, stored or both, and - for none. */
static string roles_of(claret_pattern *pattern, claret_args args)
{
    clr_pattern_call call;
    clr_pattern_job job;
    int64_t length = claret_array_size(args.items->value.as.array);
    OK(clr_pattern_call_start(&call, pattern, CLARET_PATTERN_MAP, NULL, args,
                              CLARET_OPTIONS(claret_pattern_options, .length = &length)));
    OK(clr_pattern_call_end(&call, clr_pattern_job_plan(&job, &call, CLR_JOB_MAP, false, false)));
    string letters = {{0}};
    for (size_t i = 0; i < args.count; i++) {
        const clr_role *role = &job.instance.specialization.roles[i];
        letters.text[i] = role->kind == CLR_UNUSED ? '-' : "pP"[role->writes];
        if (role->kind != CLR_AS_VALUE) continue;
        const clr_lane_value *slot = &job.instance.specialization.values[role->number];
        letters.text[i] = "?rwb"[slot->loaded + 2 * slot->stored];
    }
    return letters;
}

TEST(only_plain_uses_become_values)
{
    static const char *const cases[][3] = {
        {"wr", "z[i] = x[i]"},
        {"wr", "int t = x [ i ] /* x[0] */ & 3; z[i] = t * i // &z\n"},
        {"wr", "{ s.x = 1; } z[i] = 7 & x[i]"},
        {"wr", "#pragma unroll\nfor (int k = 0; k < x[i]; k++) f(); z[i] = 1"},
        {"w-", "z[i] = \"x[i]\"[0]"},
        {"br", "z[i] += x[i]"},
        {"bb", "++(x[i]); (z[i])--"},
        {"br", "if (x[i]) z[i] = 1"},
        {"br", "if (x[i]) { f(); z[i] = 1; }"},
        {"br", "if (x[i]) f(); else z[i] = 1"},
        {"br", "for (; x[i]; z[i] = 1) break"},
        {"br", "if (x[i]) continue; z[i] = 1"},
        {"br", "x[i] && (z[i] = 1)"},
        {"b-", "z[i].x = 1"},
        {"wp", "z[i] = x[i] + x[i + 1]"},
        {"Pr", "z[x[i]] = 1"},
        {"wP", "z[i] = f(x)"},
        {"wP", "z[i] = (&x[i])[1]"},
        {"wP", "z[i] = *(global int *)&(x[i])"},
        {"PP", "for (int i = 0; i < 3; i++) z[i] = x[i]"},
        {"PP", "int k, i; f(&i); z[i] = x[i]"},
        {"PP", "#define Y x\nz[i] = 1"},
        {"PP", "if (n) <% f(); z[i] = 1; %>"},
        {"wr", "z[i] = SQUARE(x[i])", "#define SQUARE(x) ((x) * (x))\n#define UNUSED x##y"},
        {"br", "if (x[i]) SKIP; z[i] = 1", "#define SKIP NEXT\n#define NEXT continue"},
        {"b-", "FIRST(z[i]) = 1", "#define FIRST(v) v.x"},
        {"PP", "z[i] = x[i] + NEXT", "#define NEXT x[1]"},
        {"PP", "z[i] = AFTER(x[i])", "#define AFTER(v) \\\n *(&v + 1)"},
        {"PP", "z[i] = A(x[i])", "#if 1\n#define A(v) v\n#else\n#define A(v) v++\n#endif"},
        {"PP", "z[i] = A + x[i]", "#define A B\n#define B A"},
    };
    claret_array *z = new_ramp(shared_queue(), COUNT, 0), *x = new_ramp(shared_queue(), COUNT, 0);
    for (size_t k = 0; k < CLR_COUNT(cases); k++) {
        claret_pattern *pattern =
            new_pattern(SPEC(.parameters = "int *z, int *x", .operation = cases[k][1],
                             .preamble = cases[k][2]));
        string roles = roles_of(pattern, CLARET_ARGS(CLARET_NEXT(z), CLARET_NEXT(x)));
        if (strcmp(roles.text, cases[k][0]) != 0) FAIL("%s gives %s", cases[k][1], roles.text);
        claret_pattern_release(pattern);
    }
    RELEASE(z, x);
}

TEST(overlaps_and_lengths_decide_too)
{
    claret_pattern *pattern =
        new_pattern(SPEC(.parameters = "int *z, int *w, int *x, int *table",
                         .operation = "z[i] = 1; w[i] = i < 5 ? x[i] : table[0]"));
    claret_array *a = new_ramp(shared_queue(), COUNT, 0), *b = new_ramp(shared_queue(), COUNT, 0);
    claret_array *even = sliced(a, 0, COUNT, 2), *odd = sliced(a, 1, COUNT, 2);
    claret_array *early = sliced(a, 0, 50, 1), *later = sliced(a, 1, 51, 1);
    claret_array *few = sliced(b, 0, 5, 1);
#define ROLES(z, w, x, table)                                                                      \
    roles_of(pattern,                                                                              \
             CLARET_ARGS(CLARET_NEXT(z), CLARET_NEXT(w), CLARET_NEXT(x), CLARET_NEXT(table)))      \
        .text
    assert_string_equal(ROLES(even, odd, b, b), "wwrp");
    assert_string_equal(ROLES(even, odd, odd, b), "wbbp");
    assert_string_equal(ROLES(even, odd, few, b), "wwpp");
    assert_string_equal(ROLES(even, odd, b, odd), "wPrp");
    assert_string_equal(ROLES(early, later, b, b), "PPrp");
    assert_string_equal(ROLES(early, b, later, few), "wPrp");
    RELEASE(a, b, even, odd, early, later, few);
    claret_pattern_release(pattern);
}

TEST(strided_pointers_are_packed_and_put_back)
{
    claret_pattern *pattern = new_pattern(
        SPEC(.parameters = "int *z, int *x", .operation = "z[n - 1 - i] = x[i / 2] + 1000"));
    claret_array *a = new_ramp(shared_queue(), 8, 0), *b = new_ramp(shared_queue(), 8, 0);
    claret_array *odd = sliced(a, 1, 8, 2), *backward = sliced(b, 7, CLARET_NONE, -1);
    OK(claret_pattern_map(pattern, NULL, CLARET_ARGS(CLARET_NEXT(odd), CLARET_NEXT(backward)),
                          NULL));
    assert_and_release(a, ((int32_t[]){0, 1006, 2, 1006, 4, 1007, 6, 1007}));
    RELEASE(b, odd, backward);
    claret_pattern_release(pattern);
}

static _Thread_local long allocations_left;

static bool is_the_failing_allocation(void)
{
    return --allocations_left == 0;
}

TEST(each_allocation_may_fail)
{
    claret_array *a = new_ramp(shared_queue(), 8, 0), *x = new_ramp(shared_queue(), 2, 6);
    claret_array *odd = sliced(a, 1, 8, 2);
    clr_alloc_should_fail = is_the_failing_allocation;
    for (long failing = 1; allocations_left <= 0; failing++) {
        allocations_left = failing;
        claret_pattern *pattern;
        claret_status status =
            claret_pattern_create(&pattern, SPEC(.parameters = "int *z, int *x",
                                                 .operation = "z[n - 1 - i] = x[i / 2] + 1000"));
        if (!status)
            status = claret_pattern_map(pattern, NULL,
                                        CLARET_ARGS(CLARET_NEXT(odd), CLARET_NEXT(x)), NULL);
        claret_pattern_release(pattern);
        assert_true(status == CLARET_OK ||
                    (status == CLARET_ERROR_MEMORY && allocations_left <= 0));
    }
    clr_alloc_should_fail = NULL;
    assert_and_release(a, ((int32_t[]){0, 1007, 2, 1007, 4, 1006, 6, 1006}));
    RELEASE(x, odd);
}

static const char names_of_the_skeletons[] =
    "typedef struct { int x; } Place, Plan, Arguments, Operands, Geometry, Result;\n"
    "typedef short Index, Count;\n"
    "enum { LANES = 3, NDIM, GROUP, BATCH, RUN };\n"
    "constant int locate = 1, advance = 2, scalars = 3;\n"
    "int load(int v) { return v + LANES; }\n"
    "int store(int v) { return v * locate; }\n"
    "int element(int v) { return v; }\n"
    "int reduce(int v) { return v; }\n"
    "int neutral(void) { return 0; }\n"
    "int finish(int a, int b) { return a + b; }\n"
    "#define INLINE 1\n#define GPU_SHAPE 7\n#define count 9\n#define operands ,\n"
    "#ifndef Total\n#define Total int\n#endif\n"
    "#undef min\n#define min(a, b) (a)\n";

TEST(a_callers_names_are_its_own)
{
    enum { LONG = 100000 }; /* enough for a second pass */
    claret_dtype pack;
    OK(claret_dtype_struct(&pack, "Pack", &(claret_field){.name = "l", .dtype = CLARET_I32}, 1));
    claret_pattern *pattern = new_pattern(
        SPEC(.kind = CLARET_PATTERN_REDUCE, .parameters = "const Pack *pack, int l, int n",
             .dtype = CLARET_I64, .defines = CLARET_STRINGS("place=2"), .flags = "-D plan=5",
             .preamble = names_of_the_skeletons, .combine = "a + b", .neutral = "neutral()",
             .input =
                 "(Total)reduce(store(load(pack[i].l))) + min(l, 0) + n + place + plan + count"));
    claret_array *ramp = new_ramp(shared_queue(), LONG, 0), *packs, *total;
    OK(claret_view_as(&packs, ramp, pack));
    OK(claret_pattern_reduce(&total, pattern, NULL,
                             CLARET_ARGS(CLARET_NEXT(packs), CLARET_NEXT(10), CLARET_NEXT(100)),
                             NULL));
    int64_t wanted = (int64_t)LONG * (LONG - 1) / 2 + (int64_t)LONG * (3 + 10 + 100 + 2 + 5 + 9);
    assert_and_release(total, &wanted);
    RELEASE(ramp, packs);
    claret_pattern_release(pattern);
}

typedef struct line {
    int16_t slope;
    int64_t offsets[2];
} line;

static claret_pattern *new_pattern_of_scalars(claret_dtype *line_dtype)
{
    const claret_field fields[] = {{.name = "slope", .dtype = CLARET_I16},
                                   {.name = "offsets", .dtype = CLARET_I64, .count = 2}};
    OK(claret_dtype_struct(line_dtype, "line", fields, CLR_COUNT(fields)));
    return new_pattern(
        SPEC(.name = "shift", .parameters = "pair *z, char c, line f, float4 v, pair w",
             .preamble = "typedef struct { float real, imag; } pair;",
             .types = CLARET_TYPE_NAMES({"pair", CLARET_C64}),
             .operation = "z[i] = (pair){f.slope * i + f.offsets[1] + c, v.w + w.imag}"));
}

TEST(scalars_and_equal_patterns_build_nothing_new)
{
    claret_queue *queue = new_queue(CLARET_OPTIONS(claret_queue_options, .profile = true));
    uint64_t before = programs_built();
    for (int16_t k = 0; k < 3; k++) {
        claret_dtype line_dtype;
        claret_pattern *pattern = new_pattern_of_scalars(&line_dtype);
        claret_array *z;
        OK(claret_empty(&z, queue, CLARET_C64, CLARET_SHAPE(2), NULL));
        line f = {k, {0, 20}};
        float v[4] = {0, 0, 0, (float)k};
        claret_event *done;
        OK(claret_pattern_map(pattern, queue,
                              CLARET_ARGS(CLARET_NEXT(z), CLARET_NEXT(-k),
                                          CLARET_NEXT(claret_value_element(&f, line_dtype)),
                                          CLARET_NEXT(claret_value_bytes(v, sizeof v)),
                                          CLARET_NEXT(claret_value_complex(1, 0.5))),
                              HOW(.event = &done)));
        claret_pattern_release(pattern);
        OK(claret_event_wait(done));
        claret_event_release(done);
        assert_and_release(z, ((float[]){20 - v[3], v[3] + 0.5F, 20, v[3] + 0.5F}));
    }
    assert_int_equal(programs_built() - before, 1);
    claret_profile *profile;
    char *table;
    OK(claret_profile_take(&profile, CLARET_QUEUES(queue)));
    OK(claret_profile_table(&table, profile));
    assert_non_null(strstr(table, "map: shift"));
    claret_free(table);
    claret_profile_release(profile);
    claret_queue_release(queue);
}

TEST(a_write_that_a_macro_hides_still_happens)
{
    claret_pattern *pattern =
        new_pattern(SPEC(.parameters = "int *z, int *x", .preamble = "#define FIRST(a, b) a",
                         .operation = "FIRST(z[i], 0) = x[i]"));
    claret_array *z = new_ramp(shared_queue(), COUNT, 0), *x = new_ramp(shared_queue(), COUNT, 7);
    claret_event *gate;
    OK(claret_event_create(&gate, claret_queue_context(shared_queue())));
    OK(claret_pattern_map(pattern, shared_queue(),
                          CLARET_ARGS(CLARET_NEXT(claret_array_buffer(z)), CLARET_NEXT(x)),
                          HOW(.after = CLARET_EVENTS(gate), .length = &(int64_t){COUNT})));
    OK(claret_event_complete(gate));
    assert_ramp(z, 7);
    claret_event_release(gate);
    RELEASE(z, x);
    claret_pattern_release(pattern);
}

TEST(a_build_error_points_into_the_snippet)
{
    claret_pattern *pattern = new_pattern(
        SPEC(.kind = CLARET_PATTERN_REDUCE, .name = "broken", .parameters = "int *x",
             .dtype = CLARET_I32, .preamble = "\n\nint f(void) { return first; }",
             .input = "1 +\nx[i] + second", .combine = "a + b", .neutral = "\n\n\nthird"));
    claret_array *x = new_ramp(shared_queue(), 1, 0), *total;
    FAILS(CLARET_ERROR_BUILD, "broken: cannot build",
          claret_pattern_reduce(&total, pattern, NULL, CLARET_ARGS(CLARET_NEXT(x)), NULL));
    assert_null(total);
    const char *const places[] = {"preamble:3:22", "input:2:8", "neutral:4:1"};
    for (size_t i = 0; i < CLR_COUNT(places); i++)
        if (!strstr(claret_error_log(), places[i])) FAIL("%s", claret_error_log());
    assert_non_null(strstr(claret_error_source(), "x[i] + second"));
    RELEASE(x);
    claret_pattern_release(pattern);
}

TEST(bad_descriptions_are_refused)
{
    claret_pattern *p;
#define REFUSED(status, words, ...)                                                                \
    FAILS(status, words, claret_pattern_create(&p, SPEC(__VA_ARGS__)))
    REFUSED(CLARET_ERROR_VALUE, "a map needs the snippet `operation`", .parameters = "int *x");
    REFUSED(CLARET_ERROR_VALUE, "f: a map has no snippet `key`", .name = "f", .operation = "",
            .key = "1");
    REFUSED(CLARET_ERROR_VALUE, "not a kind of pattern", .kind = (claret_pattern_kind)9);
    REFUSED(CLARET_ERROR_VALUE, "needs a dtype", .kind = CLARET_PATTERN_SORT, .key = "1");
    REFUSED(CLARET_ERROR_TYPE, "cannot have the dtype int8", .kind = CLARET_PATTERN_HISTOGRAM,
            .bin = "0", .weight = "1", .dtype = CLARET_I8);
    REFUSED(CLARET_ERROR_TYPE, "32 or 64 bits", .operation = "", .index_dtype = CLARET_F32);
    REFUSED(CLARET_ERROR_VALUE, "the name i is taken", .operation = "", .parameters = "int i");
    REFUSED(CLARET_ERROR_VALUE, "two parameters are named x", .operation = "",
            .parameters = "int x, int *x");
    REFUSED(CLARET_ERROR_TYPE, "a value or a global pointer", .operation = "",
            .parameters = "local int *x");
    REFUSED(CLARET_ERROR_NAME, "real", .operation = "", .parameters = "real *x");
    REFUSED(CLARET_ERROR_LIMIT, "124 words", .operation = "",
            .parameters =
                "long16 a, long16 b, long16 c, long16 d, long16 e, long16 f, long16 g, long16 h");
    assert_null(p);
}

TEST(bad_calls_are_refused_and_touch_nothing)
{
    claret_pattern *copy = new_pattern(SPEC(.name = "copy", .parameters = "int *z, int *x",
                                            .operation = "z[i] = x[i]", .index_dtype = CLARET_U32));
    claret_array *z = new_ramp(shared_queue(), COUNT, 0), *few = sliced(z, 0, 5, 1), *fixed,
                 *floats;
    OK(claret_broadcast_to(&fixed, z, CLARET_SHAPE(1, COUNT)));
    OK(claret_view_as(&floats, z, CLARET_F32));
#define COPY(to, from, how)                                                                        \
    claret_pattern_map(copy, NULL, CLARET_ARGS(CLARET_NEXT(to), CLARET_NEXT(from)), how)
    FAILS(CLARET_ERROR_INDEX, "*x\": it has 5 elements, and i goes from 0 to 99",
          COPY(z, few, RANGE(0, COUNT, 1)));
    FAILS(CLARET_ERROR_INDEX, "x has 5 elements and z has 100, so give a length",
          COPY(z, few, NULL));
    FAILS(CLARET_ERROR_INDEX, "it has 0 elements", COPY(z, claret_value_null(), NULL));
    FAILS(CLARET_ERROR_INDEX, "from 1 to 100", COPY(z, z, RANGE(1, COUNT + 1, 1)));
    FAILS(CLARET_ERROR_OVERFLOW, "-1 does not fit", COPY(z, z, RANGE(-1, 3, 1)));
    FAILS(CLARET_ERROR_LIMIT, "2^60", COPY(z, z, RANGE(INT64_MIN, INT64_MAX, 1)));
    FAILS(CLARET_ERROR_VALUE, "step cannot be zero", COPY(z, z, RANGE(0, 3, 0)));
    FAILS(CLARET_ERROR_VALUE, "negative", COPY(z, z, HOW(.length = &(int64_t){-1})));
    FAILS(CLARET_ERROR_VALUE, "read-only", COPY(fixed, z, NULL));
    FAILS(CLARET_ERROR_TYPE, "it takes int32, not float32", COPY(z, floats, NULL));
    FAILS(CLARET_ERROR_TYPE, "copy, parameter \"global int *x\": its argument is missing",
          claret_pattern_map(copy, NULL, CLARET_ARGS(CLARET_NEXT(z)), NULL));
    FAILS(CLARET_ERROR_VALUE, "a queue is needed",
          claret_pattern_map(copy, NULL, CLARET_NO_ARGS, NULL));
    FAILS(CLARET_ERROR_TYPE, "is a map, not a scan",
          claret_pattern_scan(copy, NULL, CLARET_NO_ARGS, NULL));
    assert_ramp(z, 0);
    RELEASE(z, few, fixed, floats);
    claret_pattern_release(copy);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_plain_uses_become_values),
        cmocka_unit_test(overlaps_and_lengths_decide_too),
        cmocka_unit_test(strided_pointers_are_packed_and_put_back),
        cmocka_unit_test(each_allocation_may_fail),
        cmocka_unit_test(a_callers_names_are_its_own),
        cmocka_unit_test(scalars_and_equal_patterns_build_nothing_new),
        cmocka_unit_test(a_write_that_a_macro_hides_still_happens),
        cmocka_unit_test(a_build_error_points_into_the_snippet),
        cmocka_unit_test(bad_descriptions_are_refused),
        cmocka_unit_test(bad_calls_are_refused_and_touch_nothing),
    };
    return RUN_TESTS(tests, argc, argv);
}
