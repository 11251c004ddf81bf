/* Writes the kernels that notice when a driver has cut a work-item's loops short. */
#include "program/launch/loop_guards.h"

#include "base/alloc.h"
#include "program/signature.h"
#include "runtime/loop_watch.h"

#include <claret/kernel.h>

typedef struct guard_parts {
    clr_text parameters, copies, arguments;
} guard_parts;

/* `line` is the parameter's, in the signatures. */
static void pass_parameter(guard_parts *parts, const char *line, int index)
{
    static const char *const pointers[] = {[CLARET_PARAMETER_GLOBAL] = "__global void *",
                                           [CLARET_PARAMETER_CONSTANT] = "__constant void *",
                                           [CLARET_PARAMETER_LOCAL] = "__local void *"};
    char *rest;
    long kind = strtol(line + strlen("P\t"), &rest, 10), writes = strtol(rest, &rest, 10);
    bool is_struct = kind == CLARET_PARAMETER_VALUE && rest[1] == '-';
    const char *type = rest;
    for (int field = 0; field < 3; field++)
        type = strchr(type, '\t') + 1;
    if (kind >= CLARET_PARAMETER_GLOBAL && kind <= CLARET_PARAMETER_LOCAL) type = pointers[kind];
    int length = (int)strcspn(type, "\t");
    if (kind == CLARET_PARAMETER_IMAGE)
        clr_text_add(&parts->parameters, writes ? "__write_only " : "__read_only ");
    clr_text_printf(&parts->parameters, "%.*s clr_%d, ", length, type, index);
    clr_text_printf(&parts->arguments, "%sclr_%s%d", index ? ", " : "", is_struct ? "copy" : "",
                    index);
    /* The same driver misreads an argument's arrays where work-items differ in their index. So the
     * kernel gets a copy, which a write at an unknown place keeps in memory. */
    if (is_struct)
        clr_text_printf(&parts->copies,
                        "    %.*s clr_copy%d = clr_%d;\n"
                        "    ((volatile uchar *)&clr_copy%d)[clr_reports[%d] - %d] += 0;\n",
                        length, type, index, index, index, CLR_TURNS_TO_TRY, CLR_TRIAL_TURNS);
}

/* `line` is the kernel's, in the signatures. */
static void write_guard(clr_text *source, const char *line)
{
    const char *name = line + strlen("K\t");
    int length = (int)strcspn(name, "\n");
    guard_parts parts = {0};
    for (int index = 0; *(line = strchr(line, '\n') + 1) == 'P'; index++)
        pass_parameter(&parts, line, index);
    clr_text_printf(
        source,
        "\n\n__kernel void " CLR_GUARD_PREFIX "%.*s(%svolatile __global uint *clr_reports, "
        "uint clr_launch)\n{\n%s    %.*s(%s);\n",
        length, name, clr_text_string(&parts.parameters), clr_text_string(&parts.copies), length,
        name, clr_text_string(&parts.arguments));
    source->failed |= parts.parameters.failed || parts.copies.failed || parts.arguments.failed;
    clr_text_free(&parts.parameters);
    clr_text_free(&parts.copies);
    clr_text_free(&parts.arguments);
    /* The count of turns is read from memory, so that no compiler can do without the loop. */
    clr_text_printf(source,
                    "    uint clr_turns = 0;\n"
                    "    while (++clr_turns < clr_reports[%d]) {}\n"
                    "    if (clr_turns < %d) clr_reports[%d] = clr_launch;\n}\n",
                    CLR_TURNS_TO_TRY, CLR_TRIAL_TURNS, CLR_LAST_CUT_LAUNCH);
}

void clr_write_loop_guard(clr_text *source, const char *signatures, const char *name)
{
    size_t length = strlen(name);
    for (const char *at = signatures; (at = strstr(at, "\nK\t")); at++)
        if (!strncmp(at + 3, name, length) && at[3 + length] == '\n') write_guard(source, at + 1);
}

static claret_status build_with_guards(clr_build *build, const clr_compiler *compiler,
                                       const clr_source *source, const char *signatures)
{
    clr_text text = {0}, flags = {0};
    clr_text_add(&text, source->text);
    for (const char *at = signatures; (at = strstr(at, "\nK\t")); at++)
        write_guard(&text, at + 1);
    clr_text_printf(&flags, "%s -w", source->options);
    cl_program guarded = NULL;
    char *log = NULL;
    claret_status status = clr_text_status(text.failed ? &text : &flags);
    if (!status) status = clr_compile(&guarded, &log, compiler, text.data, flags.data, false);
    if (!status) clr_programs_compiled--; /* To the caller the two builds are one program. */
    cl_program unused = status ? guarded : build->id;
    if (unused) clr_cl.ReleaseProgram(unused);
    if (!status) build->id = guarded;
    free(log);
    clr_text_free(&text);
    clr_text_free(&flags);
    return status;
}

claret_status clr_add_loop_guards(clr_build *build, claret_context *context,
                                  const clr_source *source)
{
    clr_compiler compiler = {context, build->device};
    char *own = NULL;
    claret_status status =
        build->signatures ? CLARET_OK : clr_signatures_read(&own, build->id, &compiler, NULL);
    const char *signatures = own ? own : build->signatures;
    if (!status && signatures) status = build_with_guards(build, &compiler, source, signatures);
    free(own);
    return status;
}

claret_status clr_find_loop_guard(clr_kernel *kernel, const char *entry)
{
    clr_text name = {0};
    clr_text_printf(&name, CLR_GUARD_PREFIX "%s", entry);
    cl_int code = CL_OUT_OF_HOST_MEMORY;
    if (!name.failed) kernel->guard = clr_cl.CreateKernel(kernel->build->id, name.data, &code);
    clr_text_free(&name);
    if (code != CL_INVALID_KERNEL_NAME) return clr_check(code, "create a kernel");
    const claret_device_info *info = &kernel->build->device->capabilities.info;
    return clr_fail(CLARET_ERROR_UNSUPPORTED,
                    "the driver %s of %s ends long loops in silence, which Claret can notice only "
                    "in a kernel that it has built from source, and %s is not one",
                    info->platform->name, info->name, entry);
}

cl_int clr_arm_loop_guard(const clr_kernel *kernel, claret_context *context, size_t count)
{
    cl_mem reports;
    cl_uint number;
    cl_int code =
        clr_loop_watch_enter(&reports, &number, context, kernel->build->device, kernel->name);
    if (!code) code = clr_cl.SetKernelArg(kernel->guard, (cl_uint)count, sizeof(cl_mem), &reports);
    if (!code)
        code = clr_cl.SetKernelArg(kernel->guard, (cl_uint)count + 1, sizeof number, &number);
    return code;
}
