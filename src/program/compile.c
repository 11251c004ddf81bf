/* Calls the driver to compile, link or load a program, and turns its log into an error's message.
 */
#include "program/compile.h"

#include "base/alloc.h"
#include "driver/build_log.h"
#include "driver/compilers.h"
#include "program/compiler_room.h"
#include "program/progress.h"

static claret_status ask_log(cl_program id, const clr_compiler *compiler, size_t size, char *log,
                             size_t *needed)
{
    return clr_check(clr_cl.GetProgramBuildInfo(id, compiler->device->id, CL_PROGRAM_BUILD_LOG,
                                                size, log, needed),
                     "read the build log");
}

static claret_status read_log(char **out, cl_program id, const clr_compiler *compiler,
                              const char *text)
{
    size_t size = 0;
    if (id) CLR_TRY(ask_log(id, compiler, 0, NULL, &size));
    char *raw = clr_alloc_zeroed(size + 1, 1);
    if (!raw) return CLARET_ERROR_MEMORY;
    claret_status status = size ? ask_log(id, compiler, size, raw, NULL) : CLARET_OK;
    clr_text log = {0};
    clr_log_drop_noise(raw);
    clr_log_renumber(&log, raw + strspn(raw, " \r\n"), text);
    free(raw);
    *out = log.data;
    return status ? status : clr_text_status(&log);
}

static bool is_callers_fault(cl_int code)
{
    return code == CL_BUILD_PROGRAM_FAILURE || code == CL_COMPILE_PROGRAM_FAILURE ||
           code == CL_LINK_PROGRAM_FAILURE || code == CL_INVALID_BUILD_OPTIONS ||
           code == CL_INVALID_COMPILER_OPTIONS || code == CL_INVALID_LINKER_OPTIONS;
}

static claret_status conclude(char **log, cl_program id, cl_int code, const clr_compiler *compiler,
                              const char *text)
{
    if (!is_callers_fault(code)) CLR_TRY(clr_check(code, "build a program"));
    CLR_TRY(read_log(log, id, compiler, text));
    if (!code) return CLARET_OK;
    clr_error_record("cannot build a program for %s (%s):\n%s",
                     compiler->device->capabilities.info.name, clr_opencl_error_name(code), *log);
    clr_error_set_opencl_code(code);
    clr_error_set_log(*log, text);
    return CLARET_ERROR_BUILD;
}

static pthread_mutex_t turn = PTHREAD_MUTEX_INITIALIZER;

static void begin_turn(clr_progress *progress, const clr_compiler *compiler)
{
    clr_progress_begin(progress);
    if (compiler->device->capabilities.compiles_in_turn) pthread_mutex_lock(&turn);
}

static void end_turn(clr_progress *progress, const clr_compiler *compiler)
{
    if (compiler->device->capabilities.compiles_in_turn) pthread_mutex_unlock(&turn);
    clr_progress_end(progress);
}

static claret_status compile_as_it_is(cl_program *id, char **log, const clr_compiler *compiler,
                                      const char *text, const char *options, bool object)
{
    clr_compilation compilation;
    CLR_TRY(clr_compilation_begin(&compilation, compiler));
    cl_int code;
    const cl_device_id *device = &compiler->device->id;
    *id = clr_cl.CreateProgramWithSource(compiler->context->id, 1, &text, NULL, &code);
    CLR_TRY(clr_check(code, "create a program"));
    clr_progress progress;
    begin_turn(&progress, compiler);
    code = object ? clr_cl.CompileProgram(*id, 1, device, options, 0, NULL, NULL, NULL, NULL)
                  : clr_cl.BuildProgram(*id, 1, device, options, NULL, NULL);
    end_turn(&progress, compiler);
    clr_compilation_end(&compilation);
    clr_programs_compiled++;
    return conclude(log, *id, code, compiler, text);
}

static claret_status compile_or_retry(cl_program *id, char **log, const clr_compiler *compiler,
                                      const char *text, char *options, bool object)
{
    claret_status status = compile_as_it_is(id, log, compiler, text, options, object);
    if (status != CLARET_ERROR_BUILD ||
        !clr_mend_flags_for_retry(options, &compiler->device->capabilities, *log))
        return status;
    clr_cl.ReleaseProgram(*id);
    free(*log);
    *id = NULL;
    *log = NULL;
    return compile_as_it_is(id, log, compiler, text, options, object);
}

claret_status clr_compile(cl_program *id, char **log, const clr_compiler *compiler,
                          const char *text, const char *options, bool object)
{
    const clr_capabilities *device = &compiler->device->capabilities;
    clr_text source = {0}, flags = {0};
    clr_text_add(&flags, options);
    /* Source is read without a device, so <claret/atomic.cl> learns of this only here. */
    if (device->inline_ptx && strstr(text, "CLARET_DEVICE_HAS_PTX"))
        clr_text_add(&flags, " -D CLARET_DEVICE_HAS_PTX");
    claret_status status = clr_adapt_to_compiler(&source, &flags, device, text);
    if (!status) status = compile_or_retry(id, log, compiler, source.data, flags.data, object);
    clr_text_free(&source);
    clr_text_free(&flags);
    return status;
}

claret_status clr_link_objects(cl_program *id, char **log, const clr_compiler *compiler,
                               const cl_program *objects, size_t count, const char *options)
{
    clr_compilation compilation;
    CLR_TRY(clr_compilation_begin(&compilation, compiler));
    cl_int code;
    clr_progress progress;
    begin_turn(&progress, compiler);
    *id = clr_cl.LinkProgram(compiler->context->id, 1, &compiler->device->id, options,
                             (cl_uint)count, objects, NULL, NULL, &code);
    end_turn(&progress, compiler);
    clr_compilation_end(&compilation);
    clr_programs_compiled++;
    claret_status status = conclude(log, *id, code, compiler, "");
    if (code == CL_LINK_PROGRAM_FAILURE && status == CLARET_ERROR_BUILD && !**log)
        clr_error_append("the linker gives no reason; look for a function that no object defines, "
                         "or that two do");
    return status;
}

claret_status clr_compile_spirv(cl_program *id, char **log, const clr_compiler *compiler,
                                clr_bytes module, const char *options)
{
    const claret_device *device = compiler->device;
    size_t listed = 0;
    if (!clr_cl.CreateProgramWithIL ||
        clr_cl.GetDeviceInfo(device->id, CL_DEVICE_IL_VERSION, 0, NULL, &listed) || listed <= 1)
        return clr_fail(CLARET_ERROR_UNSUPPORTED, "%s does not take SPIR-V",
                        device->capabilities.info.name);
    clr_compilation compilation;
    CLR_TRY(clr_compilation_begin(&compilation, compiler));
    cl_int code;
    *id = clr_cl.CreateProgramWithIL(compiler->context->id, module.data, module.size, &code);
    CLR_TRY(clr_check(code, "read the SPIR-V module"));
    clr_progress progress;
    begin_turn(&progress, compiler);
    code = clr_cl.BuildProgram(*id, 1, &device->id, options, NULL, NULL);
    end_turn(&progress, compiler);
    clr_compilation_end(&compilation);
    clr_programs_compiled++;
    return conclude(log, *id, code, compiler, "");
}

claret_status clr_load_binary(cl_program *id, const clr_compiler *compiler, clr_bytes binary,
                              const char *options)
{
    CLR_TRY(clr_make_room_to_load());
    const unsigned char *data = binary.data;
    const cl_device_id *device = &compiler->device->id;
    cl_int code;
    *id = clr_cl.CreateProgramWithBinary(compiler->context->id, 1, device, &binary.size, &data,
                                         NULL, &code);
    clr_progress progress;
    begin_turn(&progress, compiler);
    if (!code) code = clr_cl.BuildProgram(*id, 1, device, options, NULL, NULL);
    end_turn(&progress, compiler);
    claret_status status = clr_check(code, "load the binary");
    return code == CL_INVALID_BINARY || code == CL_BUILD_PROGRAM_FAILURE ? CLARET_ERROR_FORMAT
                                                                         : status;
}
