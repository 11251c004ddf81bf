/* Targets for expressions and declarations. Each goes as far as generating its kernels' source. */
#include "fuzz.h"
#include "kernel/parameters.h"

static claret_array *new_array(claret_queue *queue, claret_dtype dtype, claret_shape shape)
{
    claret_array *array;
    EXPECT(!claret_empty(&array, queue, dtype, shape, NULL));
    return array;
}

static claret_dtype particle_dtype(void)
{
    static claret_dtype particle;
    claret_dtype vector;
    if (particle) return particle;
    EXPECT(!claret_dtype_vector(&vector, CLARET_F32, 3));
    const claret_field fields[] = {
        {"mass", CLARET_F64, 0, 0}, {"v", vector, 0, 0}, {"id", CLARET_I16, 2, 0}};
    EXPECT(!claret_dtype_struct(&particle, "particle", fields, CLR_COUNT(fields)));
    return particle;
}

static claret_args operands(bool cpu)
{
    static claret_bundle *bundles[2];
    const struct {
        const char *name;
        claret_dtype dtype;
        claret_shape shape;
    } arrays[] = {{"a", CLARET_I32, CLARET_SHAPE(12)},
                  {"x", CLARET_F32, CLARET_SHAPE(12)},
                  {"m", CLARET_BOOL, CLARET_SHAPE(12)},
                  {"t", CLARET_F64, CLARET_SHAPE(3, 4)},
                  {"z", CLARET_C64, CLARET_SHAPE(2, 1, 4)},
                  {"u", CLARET_U8, CLARET_SHAPE(70000)},
                  {"h", CLARET_F16, {0, NULL}},
                  {"o", CLARET_U64, CLARET_SHAPE(0, 4)},
                  {"p", particle_dtype(), CLARET_SHAPE(12)}};
    if (bundles[cpu]) return claret_bundle_args(bundles[cpu]);
    EXPECT(!claret_bundle_create(&bundles[cpu]));
    for (size_t i = 0; i < CLR_COUNT(arrays); i++) {
        claret_array *array = new_array(stub_queue(cpu), arrays[i].dtype, arrays[i].shape);
        EXPECT(!claret_bundle_set(bundles[cpu], arrays[i].name, array));
        claret_array_release(array);
    }
    return claret_bundle_args(bundles[cpu]);
}

claret_status fuzz_expression(const char *input, size_t size)
{
    bool cpu = size & 1, wants_all = size & 2;
    claret_array *result = NULL;
    claret_bundle *results = NULL;
    claret_status status = wants_all
                               ? claret_eval_all(&results, stub_queue(cpu), input, operands(cpu))
                               : claret_eval(&result, stub_queue(cpu), input, operands(cpu));
    EXPECT(!status == (result || results));
    EXPECT(!status || claret_error_offset() <= (int64_t)size);
    claret_array_release(result);
    claret_bundle_release(results);
    return status;
}

/* What is written of a kernel's parameters must read back as the same. */
static void check_round_trip(const char *text)
{
    clr_parameters list = {0}, again = {0}, none = {0};
    clr_text written = {0};
    if (!clr_parameters_from_declaration(&list, text, &none)) {
        for (size_t i = 0; i < list.count; i++) {
            if (i) clr_text_add(&written, ", ");
            clr_write_parameter(&written, &list.items[i]);
        }
        EXPECT(!clr_parameters_from_declaration(&again, clr_text_string(&written), &list));
        EXPECT(again.count == list.count && !clr_parameters_check_against(&again, &list));
    }
    clr_text_free(&written);
    clr_parameters_free(&list);
    clr_parameters_free(&again);
}

static claret_status run_pattern(claret_pattern *pattern, claret_queue *queue)
{
    claret_arg args[8];
    claret_array *arrays[CLR_COUNT(args)] = {0};
    const claret_pattern_info *info = claret_pattern_describe(pattern);
    size_t count = CLR_MIN(info->parameter_count, CLR_COUNT(args));
    for (size_t i = 0; i < count; i++) {
        const claret_parameter *parameter = claret_pattern_parameter(pattern, i);
        claret_dtype dtype = parameter->dtype ? parameter->dtype : particle_dtype();
        arrays[i] = new_array(queue, dtype, CLARET_SHAPE(100));
        args[i] = clr_is_pointer(parameter) ? CLARET_NEXT(arrays[i]) : CLARET_NEXT(1);
    }
    claret_status status =
        (info->kind == CLARET_PATTERN_MAP ? claret_pattern_map : claret_pattern_scan)(
            pattern, queue, (claret_args){count, args}, NULL);
    for (size_t i = 0; i < count; i++)
        claret_array_release(arrays[i]);
    return status;
}

/* Parameters; then, each after a form feed, a statement, a preamble, and the input of a scan. */
claret_status fuzz_declaration(const char *input, size_t size)
{
    char *parameters = clr_strndup(input, size), *statement = split_part(parameters);
    char *preamble = split_part(statement), *scanned = split_part(preamble);
    EXPECT(parameters);
    if (preamble) confine_includes(preamble);
    claret_pattern_spec spec = {
        .size = sizeof spec,
        .parameters = parameters,
        .preamble = preamble,
        .types = CLARET_TYPE_NAMES({"real", CLARET_F32}, {"body", particle_dtype()})};
    *(scanned ? &spec.output : &spec.operation) = statement ? statement : "";
    if (scanned) {
        spec.kind = CLARET_PATTERN_SCAN;
        spec.dtype = CLARET_I32;
        spec.input = scanned;
        spec.combine = "a + b";
        spec.neutral = "0";
    }
    check_round_trip(parameters);
    claret_pattern *pattern;
    claret_status status = claret_pattern_create(&pattern, &spec);
    /* Writing its kernels costs a hundred times as much as reading it. */
    bool runs = clr_hash_bytes(input, size).low % 32 == 0;
    if (!status && runs) status = run_pattern(pattern, stub_queue(size & 1));
    claret_pattern_release(pattern);
    free(parameters);
    return status;
}
