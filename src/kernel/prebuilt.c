/* Programs that come without source: a driver's binary, SPIR-V, or a cl_program that the user
 * built. Only the driver can tell their kernels' parameters. */
#include "base/alloc.h"
#include "kernel/program.h"
#include "program/signature.h"

#include <claret/opencl.h>

static clr_compiler compiler_of(const claret_program *program)
{
    return (clr_compiler){program->context, program->device};
}

static claret_status read_signatures(claret_program *program)
{
    clr_compiler compiler = compiler_of(program);
    return clr_signatures_read(&program->build->signatures, program->build->id, &compiler, NULL);
}

static bool is_spirv(clr_bytes bytes)
{
    return bytes.size >= 4 && (memcmp(bytes.data, "\x03\x02\x23\x07", 4) == 0 ||
                               memcmp(bytes.data, "\x07\x23\x02\x03", 4) == 0);
}

static claret_status build_spirv(claret_program *program, clr_bytes module, const char *flags)
{
    enum { WORD = 4, HEADER = 5 * WORD };
    if (module.size <= HEADER || module.size % WORD)
        return clr_fail(CLARET_ERROR_FORMAT, "the SPIR-V module is cut short");
    CLR_TRY(clr_build_create(&program->build, program->device));
    clr_compiler compiler = compiler_of(program);
    clr_text options = {0};
    clr_text_printf(&options, "%s -cl-kernel-arg-info", flags);
    claret_status status = clr_text_status(&options);
    if (!status)
        status = clr_compile_spirv(&program->build->id, &program->build->log, &compiler, module,
                                   options.data);
    clr_text_free(&options);
    return status;
}

claret_status clr_program_load_prebuilt(claret_program *program, clr_bytes bytes, const char *flags)
{
    clr_cache_entry entry = {{[CLR_ENTRY_BINARY] = bytes}};
    CLR_TRY(is_spirv(bytes) ? build_spirv(program, bytes, flags)
                            : clr_build_binary(&program->build, program->context, program->device,
                                               &entry, flags));
    return read_signatures(program);
}

static claret_status adopt(claret_program *program, cl_program id)
{
    static const char action[] = "wrap a program";
    cl_context context;
    CLR_TRY(clr_check(
        clr_cl.GetProgramInfo(id, CL_PROGRAM_CONTEXT, sizeof(cl_context), &context, NULL), action));
    if (context != program->context->id)
        return clr_fail(CLARET_ERROR_VALUE, "the program is from another context than the queue");
    cl_build_status state;
    CLR_TRY(clr_check(clr_cl.GetProgramBuildInfo(id, program->device->id, CL_PROGRAM_BUILD_STATUS,
                                                 sizeof state, &state, NULL),
                      action));
    if (state != CL_BUILD_SUCCESS)
        return clr_fail(CLARET_ERROR_VALUE, "the program is not built for %s",
                        program->device->capabilities.info.name);
    CLR_TRY(clr_build_create(&program->build, program->device));
    if (!(program->build->log = clr_strndup("", 0))) return CLARET_ERROR_MEMORY;
    CLR_TRY(clr_check(clr_cl.RetainProgram(id), action));
    program->build->id = id;
    return read_signatures(program);
}

claret_status claret_program_wrap(claret_program **out, claret_queue *queue, cl_program program)
{
    CLR_OUTPUT(out);
    CLR_REQUIRE(queue);
    CLR_REQUIRE(program);
    CLR_TRY(clr_program_create(out, queue->context, queue->device));
    return clr_program_conclude(out, adopt(*out, program));
}
