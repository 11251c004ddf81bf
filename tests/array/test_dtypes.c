/* Vectors and structs as elements. The references are the device's compiler and the host's. */
#include "support/support.h"

/* NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): the gaps are what is tested */
typedef struct hit {
    cl_char tag;
    cl_float3 place;
    cl_short counts[3];
    cl_long time;
} hit;

static claret_dtype named(const char *name)
{
    claret_dtype dtype;
    OK(claret_dtype_find(&dtype, name));
    return dtype;
}

static claret_dtype define(const char *name, const claret_field *fields, size_t count)
{
    claret_dtype dtype;
    OK(claret_dtype_struct(&dtype, name, fields, count));
    return dtype;
}

static claret_dtype hit_dtype(void)
{
    claret_field fields[] = {{.name = "tag", .dtype = CLARET_I8},
                             {.name = "place", .dtype = named("float3")},
                             {.name = "counts", .dtype = CLARET_I16, .count = 3},
                             {.name = "time", .dtype = CLARET_I64}};
    return define("hit", fields, CLR_COUNT(fields));
}

enum { STRUCTS = 24, MOST_FIELDS = 5 };

/* Struct `index` may hold scalars, vectors, and the first few structs. */
static claret_dtype random_struct(clr_text *declarations, int index, uint64_t *seed)
{
    static const char *const lanes[] = {"char", "ushort", "int", "float", "ulong"};
    static const size_t widths[] = {1, 1, 1, 2, 3, 4, 8, 16};
    static const char *const names[MOST_FIELDS] = {"a", "b", "c", "d", "e"};
    claret_field fields[MOST_FIELDS];
    size_t count = 1 + next_random(seed) % MOST_FIELDS;
    clr_text_add(declarations, "typedef struct {");
    for (size_t i = 0; i < count; i++) {
        claret_dtype dtype = named(lanes[next_random(seed) % CLR_COUNT(lanes)]);
        size_t width = widths[next_random(seed) % CLR_COUNT(widths)];
        if (width > 1) OK(claret_dtype_vector(&dtype, dtype, width));
        if (index > 4 && next_random(seed) % 4 == 0)
            dtype = named(formatted("s%d", index % 4).text);
        fields[i] = (claret_field){names[i], dtype, next_random(seed) % 4, 0};
        clr_text_printf(declarations, " %s %s", claret_dtype_c_name(dtype), names[i]);
        if (fields[i].count) clr_text_printf(declarations, "[%zu]", fields[i].count);
        clr_text_add(declarations, ";");
    }
    clr_text_printf(declarations, "} s%d;\n", index);
    return define(formatted("s%d", index).text, fields, count);
}

TEST(structs_are_laid_out_as_the_device_does_it)
{
    clr_text source = {0}, body = {0};
    int32_t wanted[STRUCTS * (MOST_FIELDS + 2)], got[CLR_COUNT(wanted)];
    size_t count = 0;
    uint64_t seed = 5;
    for (int i = 0; i < STRUCTS; i++) {
        claret_dtype dtype = random_struct(&source, i, &seed);
        clr_text_printf(&body, "*out++ = sizeof(s%d); *out++ = __alignof__(s%d);\n", i, i);
        wanted[count++] = (int32_t)claret_dtype_size(dtype);
        wanted[count++] = (int32_t)claret_dtype_alignment(dtype);
        for (size_t j = 0; j < claret_dtype_field_count(dtype); j++) {
            const claret_field *field = claret_dtype_field(dtype, j);
            clr_text_printf(&body, "*out++ = __builtin_offsetof(s%d, %s);\n", i, field->name);
            wanted[count++] = (int32_t)field->offset;
        }
    }
    clr_text_printf(&source, "kernel void answer(global int *out) {\n%s}\n", body.data);
    OK(run_source(got, count, shared_queue(), &(clr_source){.text = source.data, .options = ""}));
    assert_memory_equal(got, wanted, count * sizeof *got);
    clr_text_free(&source);
    clr_text_free(&body);
}

TEST(a_definition_has_one_dtype_and_bad_ones_are_refused)
{
    claret_dtype dtype = hit_dtype();
    assert_int_equal(hit_dtype(), dtype);
    assert_int_equal(named("hit"), dtype);
    assert_int_equal(claret_dtype_size(dtype), sizeof(hit));
    claret_field twice[] = {{.name = "x", .dtype = CLARET_I8}, {.name = "x", .dtype = CLARET_I8}};
    FAILS(CLARET_ERROR_VALUE, "two fields", claret_dtype_struct(&dtype, "pair", twice, 2));
    FAILS(CLARET_ERROR_VALUE, "identifier", claret_dtype_struct(&dtype, "float4", twice, 1));
    FAILS(CLARET_ERROR_VALUE, "identifier", claret_dtype_struct(&dtype, "a; b", twice, 1));
    FAILS(CLARET_ERROR_VALUE, "not 5", claret_dtype_vector(&dtype, CLARET_F32, 5));
    FAILS(CLARET_ERROR_TYPE, "bool", claret_dtype_vector(&dtype, CLARET_BOOL, 2));
}

static void check_copy_and_fill(claret_dtype dtype)
{
    enum { COUNT = 37, LARGEST = 128 };
    size_t size = claret_dtype_size(dtype);
    uint8_t host[COUNT * LARGEST], element[LARGEST], got[COUNT * LARGEST];
    uint64_t seed = size;
    for (size_t i = 0; i < sizeof host; i++)
        element[i % LARGEST] = ~(host[i] = (uint8_t)next_random(&seed));
    claret_array *array, *odd, *backwards, *copy;
    OK(claret_upload(&array, shared_queue(), dtype, CLARET_SHAPE(COUNT), host));
    OK(claret_view(&odd, array, CLARET_INDICES(claret_slice(1, CLARET_NONE, 2))));
    OK(claret_view(&backwards, array, CLARET_INDICES(claret_slice(CLARET_NONE, CLARET_NONE, -1))));
    OK(claret_fill(odd, element, size));
    OK(claret_copy(&copy, backwards, NULL));
    OK(claret_download(copy, got, COUNT * size));
    for (size_t i = 0; i < COUNT; i++)
        assert_memory_equal(got + (COUNT - 1 - i) * size, i % 2 ? element : host + i * size, size);
    RELEASE(array, odd, backwards, copy);
}

TEST(composite_elements_are_copied_and_filled_whole)
{
    check_copy_and_fill(named("float3"));
    check_copy_and_fill(named("double16"));
    check_copy_and_fill(hit_dtype());
    check_copy_and_fill(define("rgb", &(claret_field){"c", CLARET_U8, 3, 0}, 1));
}

static claret_array *field_of(const claret_array *array, const char *name)
{
    claret_array *field;
    OK(claret_view_field(&field, array, name));
    return field;
}

TEST(fields_are_views_that_expressions_can_use)
{
    hit hits[5];
    memset(hits, 0, sizeof hits);
    for (int i = 0; i < 5; i++)
        hits[i].tag = 'h', hits[i].place.s[2] = (float)i, hits[i].counts[1] = (cl_short)(10 * i);
    claret_array *array, *refused;
    OK(claret_upload(&array, shared_queue(), hit_dtype(), CLARET_SHAPE(5), hits));
    claret_array *place = field_of(array, "place"), *z = field_of(place, "z");
    claret_array *counts = field_of(array, "counts"), *time = field_of(array, "time");
    OK(claret_eval(
        NULL, NULL, "t[...] = z + c[:, 1]",
        CLARET_ARGS(CLARET_ARG("t", time), CLARET_ARG("z", z), CLARET_ARG("c", counts))));
    hit got[5];
    OK(claret_download(array, got, sizeof got));
    for (int i = 0; i < 5; i++)
        hits[i].time = 11 * i;
    assert_memory_equal(got, hits, sizeof got);
    FAILS(CLARET_ERROR_NAME, "energy", claret_view_field(&refused, array, "energy"));
    FAILS(CLARET_ERROR_TYPE, "hit", claret_binary(&refused, NULL, CLARET_OP_ADD, array, 1));
    RELEASE(array, place, z, counts, time);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(structs_are_laid_out_as_the_device_does_it),
        cmocka_unit_test(a_definition_has_one_dtype_and_bad_ones_are_refused),
        cmocka_unit_test(composite_elements_are_copied_and_filled_whole),
        cmocka_unit_test(fields_are_views_that_expressions_can_use),
    };
    return RUN_TESTS(tests, argc, argv);
}
