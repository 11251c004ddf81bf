/* Asks the driver for the names and types of each kernel's parameters, and writes them as text. */
#include "program/signature.h"

#include "base/alloc.h"
#include "program/launch/loop_guards.h"

#include <claret/kernel.h>
#include <stdio.h>

enum { NAME_SIZE = 256 };

typedef struct parameter {
    char name[NAME_SIZE], type[NAME_SIZE], spelling[NAME_SIZE + 32];
    claret_parameter_kind kind;
    bool writes;
    const char *kernel;
} parameter;

typedef struct signature_reader {
    char *names; /* separated by NULs */
    const char **kernels;
    size_t kernel_count, kernel_capacity;
    parameter *parameters;
    size_t parameter_count, parameter_capacity;
    clr_parameter_type *types; /* one for each parameter */
} signature_reader;

static int compare_names(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

static claret_status read_kernel_names(signature_reader *r, cl_program id)
{
    static const char action[] = "list a program's kernels";
    size_t size = 0, count = 0;
    CLR_TRY(clr_check(clr_cl.GetProgramInfo(id, CL_PROGRAM_NUM_KERNELS, sizeof count, &count, NULL),
                      action));
    if (!count) return CLARET_OK;
    CLR_TRY(clr_check(clr_cl.GetProgramInfo(id, CL_PROGRAM_KERNEL_NAMES, 0, NULL, &size), action));
    r->names = clr_alloc_zeroed(size + 1, 1);
    if (!r->names) return CLARET_ERROR_MEMORY;
    CLR_TRY(clr_check(clr_cl.GetProgramInfo(id, CL_PROGRAM_KERNEL_NAMES, size, r->names, NULL),
                      action));
    for (char *rest, *name = strtok_r(r->names, ";", &rest); name;
         name = strtok_r(NULL, ";", &rest)) {
        if (clr_starts_with(name, CLR_GUARD_PREFIX)) continue;
        CLR_TRY(clr_reserve(&r->kernels, &r->kernel_capacity, r->kernel_count + 1, sizeof(char *)));
        r->kernels[r->kernel_count++] = name;
    }
    if (r->kernel_count) qsort(r->kernels, r->kernel_count, sizeof(char *), compare_names);
    return CLARET_OK;
}

/* Claret has no handles of its own for these, so a kernel takes the bytes of OpenCL's. */
static bool is_raw_handle(const char *type)
{
    return strcmp(type, "pipe") == 0 || strcmp(type, "queue_t") == 0;
}

static claret_parameter_kind kind_of(const char *type, cl_uint space, cl_uint access)
{
    if (is_raw_handle(type)) return CLARET_PARAMETER_VALUE;
    if (access != CL_KERNEL_ARG_ACCESS_NONE) return CLARET_PARAMETER_IMAGE;
    if (strcmp(type, "sampler_t") == 0) return CLARET_PARAMETER_SAMPLER;
    if (space == CL_KERNEL_ARG_ADDRESS_GLOBAL) return CLARET_PARAMETER_GLOBAL;
    if (space == CL_KERNEL_ARG_ADDRESS_CONSTANT) return CLARET_PARAMETER_CONSTANT;
    return space == CL_KERNEL_ARG_ADDRESS_LOCAL ? CLARET_PARAMETER_LOCAL : CLARET_PARAMETER_VALUE;
}

/* Takes the star off a pointer's type. One without it is a typedef of the pointer. */
static void spell_type(parameter *p)
{
    size_t length = strlen(p->type);
    bool has_star = length && p->type[length - 1] == '*';
    for (length -= has_star; length && p->type[length - 1] == ' ';)
        length--;
    p->type[length] = '\0';
    bool is_pointer = p->kind >= CLARET_PARAMETER_GLOBAL && p->kind <= CLARET_PARAMETER_LOCAL;
    snprintf(p->spelling, sizeof p->spelling, is_pointer && !has_star ? "__typeof__(*(%s)0)" : "%s",
             p->type);
}

static cl_int ask_parameter(parameter *p, cl_kernel kernel, cl_uint index)
{
    cl_uint space = 0, access = 0;
    cl_kernel_arg_type_qualifier qualifiers = 0;
    const struct {
        cl_uint key;
        size_t size;
        void *value;
    } queries[] = {{CL_KERNEL_ARG_NAME, NAME_SIZE - 1, p->name},
                   {CL_KERNEL_ARG_TYPE_NAME, NAME_SIZE - 1, p->type},
                   {CL_KERNEL_ARG_ADDRESS_QUALIFIER, sizeof space, &space},
                   {CL_KERNEL_ARG_ACCESS_QUALIFIER, sizeof access, &access},
                   {CL_KERNEL_ARG_TYPE_QUALIFIER, sizeof qualifiers, &qualifiers}};
    for (size_t i = 0; i < CLR_COUNT(queries); i++) {
        cl_int code = clr_cl.GetKernelArgInfo(kernel, index, queries[i].key, queries[i].size,
                                              queries[i].value, NULL);
        if (code) return code;
    }
    if (qualifiers & CL_KERNEL_ARG_TYPE_PIPE) strcpy(p->type, "pipe");
    p->kind = kind_of(p->type, space, access);
    p->writes = p->kind == CLARET_PARAMETER_IMAGE ? access != CL_KERNEL_ARG_ACCESS_READ_ONLY
                                                  : p->kind == CLARET_PARAMETER_GLOBAL &&
                                                        !(qualifiers & CL_KERNEL_ARG_TYPE_CONST);
    spell_type(p);
    return CL_SUCCESS;
}

static claret_status read_parameters(signature_reader *r, cl_kernel kernel, const char *name)
{
    static const char action[] = "read a kernel's signature";
    cl_uint count;
    CLR_TRY(clr_check(clr_cl.GetKernelInfo(kernel, CL_KERNEL_NUM_ARGS, sizeof count, &count, NULL),
                      action));
    CLR_TRY(clr_reserve(&r->parameters, &r->parameter_capacity, r->parameter_count + count,
                        sizeof(parameter)));
    for (cl_uint i = 0; i < count; i++) {
        parameter *p = &r->parameters[r->parameter_count + i];
        *p = (parameter){.kernel = name};
        cl_int code = ask_parameter(p, kernel, i);
        if (code == CL_KERNEL_ARG_INFO_NOT_AVAILABLE) return CLARET_OK;
        CLR_TRY(clr_check(code, action));
    }
    r->parameter_count += count;
    return CLARET_OK;
}

/* A driver may list the kernels of the program's first device, though it was built for
 * another. A program that is loaded from the binary has only the right one. */
static claret_status read_names_from_binary(signature_reader *r, cl_program id,
                                            const clr_compiler *compiler)
{
    unsigned char *binary;
    size_t size;
    CLR_TRY(
        clr_build_read_binary(&binary, &size, &(clr_build){.id = id, .device = compiler->device}));
    cl_program loaded = NULL;
    claret_status status = clr_load_binary(&loaded, compiler, (clr_bytes){binary, size}, "");
    if (!status) status = read_kernel_names(r, loaded);
    if (loaded) clr_cl.ReleaseProgram(loaded);
    free(binary);
    return status;
}

static claret_status read_kernels(signature_reader *r, cl_program id, const clr_compiler *compiler)
{
    CLR_TRY(read_kernel_names(r, id));
    if (!r->names && compiler->device != compiler->context->devices[0])
        CLR_TRY(read_names_from_binary(r, id, compiler));
    for (size_t i = 0; i < r->kernel_count; i++) {
        cl_int code;
        cl_kernel kernel = clr_cl.CreateKernel(id, r->kernels[i], &code);
        CLR_TRY(clr_check(code, "create a kernel"));
        claret_status status = read_parameters(r, kernel, r->kernels[i]);
        clr_cl.ReleaseKernel(kernel);
        CLR_TRY(status);
    }
    r->types = clr_alloc_zeroed(r->parameter_count, sizeof(clr_parameter_type));
    if (!r->types) return CLARET_ERROR_MEMORY;
    for (size_t i = 0; i < r->parameter_count; i++) {
        const parameter *p = &r->parameters[i];
        clr_parameter_type *type = &r->types[i];
        type->kernel = p->kernel;
        type->builtin = clr_builtin_type(p->spelling, &type->bytes);
        if (is_raw_handle(p->type))
            type->bytes = sizeof(void *);
        else if (!type->builtin && p->kind < CLARET_PARAMETER_IMAGE && strcmp(p->type, "void") != 0)
            type->spelling = p->spelling;
    }
    return CLARET_OK;
}

/* Sources that are also C define these names, and cannot mean anything else by them. */
static const char *as_in_stdint(const char *name, size_t *bytes)
{
    static const char *const names[][2] = {
        {"int8_t", "char"}, {"uint8_t", "uchar"}, {"int16_t", "short"}, {"uint16_t", "ushort"},
        {"int32_t", "int"}, {"uint32_t", "uint"}, {"int64_t", "long"},  {"uint64_t", "ulong"}};
    for (size_t i = 0; i < CLR_COUNT(names); i++)
        if (strcmp(names[i][0], name) == 0) return clr_builtin_type(names[i][1], bytes);
    return NULL;
}

static void resolve_without_probe(signature_reader *r)
{
    for (size_t i = 0; i < r->parameter_count; i++) {
        parameter *p = &r->parameters[i];
        clr_parameter_type *type = &r->types[i];
        if (!type->spelling) continue;
        bool is_value = p->kind == CLARET_PARAMETER_VALUE;
        if (is_value) type->builtin = as_in_stdint(p->type, &type->bytes);
        if (!is_value) snprintf(p->type, sizeof p->type, "void");
        if (!is_value || type->builtin) type->spelling = NULL;
    }
}

static void write_signatures(clr_text *text, const signature_reader *r)
{
    clr_text_add(text, "\n"); /* every line follows one, and the text is never empty */
    for (size_t k = 0, i = 0; k < r->kernel_count; k++) {
        clr_text_printf(text, "K\t%s\n", r->kernels[k]);
        for (; i < r->parameter_count && r->parameters[i].kernel == r->kernels[k]; i++) {
            const parameter *p = &r->parameters[i];
            const clr_parameter_type *type = &r->types[i];
            bool names_the_pointer = strcmp(p->type, p->spelling) != 0;
            clr_text_printf(text, "P\t%d\t%d\t%s\t%zu\t%s\t%s\n", (int)p->kind, p->writes,
                            type->builtin ? type->builtin : "-", type->bytes,
                            names_the_pointer && type->builtin ? type->builtin : p->type, p->name);
        }
    }
}

claret_status clr_signatures_read(char **out, cl_program id, const clr_compiler *compiler,
                                  const clr_rebuilder *rebuilder)
{
    signature_reader r = {0};
    clr_text text = {0};
    claret_status status = read_kernels(&r, id, compiler);
    if (!status && rebuilder && rebuilder->untyped_pointers) resolve_without_probe(&r);
    if (!status && rebuilder)
        status = clr_types_resolve(r.types, r.parameter_count, compiler, rebuilder);
    if (!status) write_signatures(&text, &r);
    *out = text.data;
    free(r.names);
    free(r.kernels);
    free(r.parameters);
    free(r.types);
    return status ? status : clr_text_status(&text);
}
