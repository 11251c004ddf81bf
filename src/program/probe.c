/* Finds what the typedefs in a kernel's signature stand for. A kernel that is added to the program
 * compares each with every built-in type. */
#include "base/alloc.h"
#include "program/signature.h"

/* clang-format off */
#define WIDTHS(type) {#type, #type "2", #type "3", #type "4", #type "8", #type "16"}
/* clang-format on */
enum { WIDTH_COUNT = 6 };
static const size_t lanes_in_memory[WIDTH_COUNT] = {1, 2, 4, 4, 8, 16};

static const struct {
    const char *names[WIDTH_COUNT];
    size_t bytes;
    const char *extension;
} builtins[] = {
    {WIDTHS(char), 1, NULL},          {WIDTHS(uchar), 1, NULL},
    {WIDTHS(short), 2, NULL},         {WIDTHS(ushort), 2, NULL},
    {WIDTHS(int), 4, NULL},           {WIDTHS(uint), 4, NULL},
    {WIDTHS(long), 8, NULL},          {WIDTHS(ulong), 8, NULL},
    {WIDTHS(float), 4, NULL},         {WIDTHS(double), 8, "cl_khr_fp64"},
    {WIDTHS(half), 2, "cl_khr_fp16"},
};

const char *clr_builtin_type(const char *name, size_t *bytes)
{
    for (size_t i = 0; i < CLR_COUNT(builtins); i++)
        for (size_t width = 0; width < WIDTH_COUNT; width++)
            if (strcmp(builtins[i].names[width], name) == 0) {
                *bytes = builtins[i].bytes * lanes_in_memory[width];
                return builtins[i].names[width];
            }
    return NULL;
}

/* CLR_WHICH(T) is 0, or else 1 more than the built-in type's place in the table. */
static void write_matcher(clr_text *probe, const clr_capabilities *device)
{
    clr_text macro = {0};
    clr_text_add(&macro,
                 "#define CLR_WHICH(T) (__builtin_types_compatible_p(T, signed char) ? 1 : ");
    for (size_t i = 0; i < CLR_COUNT(builtins); i++) {
        const char *extension = builtins[i].extension;
        bool is_half = strcmp(builtins[i].names[0], "half") == 0;
        bool available = !extension || clr_has_extension(device->info.extensions, extension) ||
                         (is_half && device->bare_fp16);
        if (extension && available)
            clr_text_printf(probe, "#pragma OPENCL EXTENSION %s : enable\n", extension);
        /* A plain half can be pointed to on any device. */
        for (size_t width = 0; width < (available ? WIDTH_COUNT : is_half); width++) {
            const char *name = builtins[i].names[width];
            clr_text_printf(probe, "#undef %s\n", name); /* as in "#define float double" */
            clr_text_printf(&macro, "__builtin_types_compatible_p(T, %s) ? %zu : ", name,
                            i * WIDTH_COUNT + width + 1);
        }
    }
    clr_text_printf(probe, "%s0)\n", clr_text_string(&macro));
    probe->failed |= macro.failed;
    clr_text_free(&macro);
}

/* The probe runs on a queue of its own, which nothing can be holding up. */
static cl_int run_probe(cl_uint *answers, size_t bytes, cl_program program,
                        const clr_compiler *compiler)
{
    const size_t one = 1;
    cl_int code;
    cl_kernel kernel = clr_cl.CreateKernel(program, "clr_probe", &code);
    if (code) return code;
    cl_mem memory =
        clr_cl.CreateBuffer(compiler->context->id, CL_MEM_WRITE_ONLY, bytes, NULL, &code);
    cl_command_queue queue =
        code ? NULL
             : clr_cl.CreateCommandQueue(compiler->context->id, compiler->device->id, 0, &code);
    if (!code) code = clr_cl.SetKernelArg(kernel, 0, sizeof(cl_mem), &memory);
    if (!code)
        code = clr_cl.EnqueueNDRangeKernel(queue, kernel, 1, NULL, &one, &one, 0, NULL, NULL);
    if (!code)
        code = clr_cl.EnqueueReadBuffer(queue, memory, CL_TRUE, 0, bytes, answers, 0, NULL, NULL);
    if (queue) {
        clr_cl.Finish(queue);
        clr_cl.ReleaseCommandQueue(queue);
    }
    if (memory) clr_cl.ReleaseMemObject(memory);
    clr_cl.ReleaseKernel(kernel);
    return code;
}

static void take_answers(clr_parameter_type *types, size_t count, const cl_uint *answers)
{
    for (size_t i = 0; i < count; i++) {
        size_t which = answers[2 * i];
        if (which && which <= CLR_COUNT(builtins) * WIDTH_COUNT)
            types[i].builtin = builtins[(which - 1) / WIDTH_COUNT].names[(which - 1) % WIDTH_COUNT];
        types[i].bytes = answers[2 * i + 1];
    }
}

static claret_status probe_together(clr_parameter_type *types, size_t count,
                                    const clr_compiler *compiler, const clr_rebuilder *rebuilder)
{
    clr_text probe = {0};
    write_matcher(&probe, &compiler->device->capabilities);
    clr_text_add(&probe, "__kernel void clr_probe(__global unsigned int *clr_out)\n{\n");
    for (size_t i = 0; i < count; i++)
        clr_text_printf(&probe,
                        "    clr_out[%zu] = CLR_WHICH(%s);\n    clr_out[%zu] = sizeof(%s);\n",
                        2 * i, types[i].spelling, 2 * i + 1, types[i].spelling);
    clr_text_add(&probe, "}\n");

    cl_uint *answers = clr_alloc_zeroed(2 * count, sizeof *answers);
    cl_program program = NULL;
    claret_status status = answers ? clr_text_status(&probe) : CLARET_ERROR_MEMORY;
    if (!status)
        status = rebuilder->rebuild(&program, types->kernel, probe.data, rebuilder->details);
    if (!status)
        status = clr_check(run_probe(answers, 2 * count * sizeof *answers, program, compiler),
                           "find the types of a kernel's parameters");
    if (!status) take_answers(types, count, answers);
    if (program) clr_cl.ReleaseProgram(program);
    free(answers);
    clr_text_free(&probe);
    return status;
}

/* A type that fails to compile, such as an incomplete struct, must not hide the rest. */
static claret_status probe_by_halves(clr_parameter_type *types, size_t count,
                                     const clr_compiler *compiler, const clr_rebuilder *rebuilder)
{
    claret_status status = probe_together(types, count, compiler, rebuilder);
    if (status != CLARET_ERROR_BUILD) return status;
    if (count == 1) return CLARET_OK;
    CLR_TRY(probe_by_halves(types, count / 2, compiler, rebuilder));
    return probe_by_halves(types + count / 2, count - count / 2, compiler, rebuilder);
}

static size_t find_spelling(const clr_parameter_type *types, size_t count, const char *spelling)
{
    size_t i = 0;
    while (i < count && strcmp(types[i].spelling, spelling) != 0)
        i++;
    return i;
}

/* Asks once for each spelling, since each one that fails costs builds of its own. */
static claret_status resolve_in_one_source(clr_parameter_type *types, size_t count,
                                           const clr_compiler *compiler,
                                           const clr_rebuilder *rebuilder)
{
    clr_parameter_type *distinct = clr_alloc_zeroed(count, sizeof *distinct);
    if (!distinct) return CLARET_ERROR_MEMORY;
    size_t found = 0;
    for (size_t i = 0; i < count; i++)
        if (types[i].spelling && find_spelling(distinct, found, types[i].spelling) == found)
            distinct[found++] = types[i];
    claret_status status =
        found ? probe_by_halves(distinct, found, compiler, rebuilder) : CLARET_OK;
    for (size_t i = 0; i < count; i++)
        if (types[i].spelling)
            types[i] = distinct[find_spelling(distinct, found, types[i].spelling)];
    free(distinct);
    return status;
}

claret_status clr_types_resolve(clr_parameter_type *types, size_t count,
                                const clr_compiler *compiler, const clr_rebuilder *rebuilder)
{
    clr_error_detail earlier;
    clr_error_save(&earlier);
    for (size_t first = 0, end; first < count; first = end) {
        end = first + 1;
        while (end < count &&
               (!rebuilder->many_sources || types[end].kernel == types[first].kernel))
            end++;
        CLR_TRY(resolve_in_one_source(types + first, end - first, compiler, rebuilder));
    }
    clr_error_restore(&earlier);
    return CLARET_OK;
}
