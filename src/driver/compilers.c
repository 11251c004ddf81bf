/* The workarounds for the compilers of NVIDIA and PoCL, and the variables that compilers read. */
#include "driver/compilers.h"

#include "base/alloc.h"
#include "base/clock.h"
#include "driver/builtins.h"

#include <string.h>
#include <unistd.h>

/* The include guard of Clang's header of built-in functions. */
#define WITHOUT_HEADER "-D_OPENCL_H_"

/* The hashes are summed, so that the order of the variables does not matter. */
clr_hash clr_compiler_environment(void)
{
    static const char *const prefixes[] = {"POCL_",     "AMD_OCL_", "CL_CONFIG_", "IGC_",
                                           "OCLGRIND_", "RUSTICL_", "CLOVER_"};
    clr_hash sum = {0};
    for (char **entry = environ; entry && *entry; entry++)
        for (size_t i = 0; i < CLR_COUNT(prefixes); i++) {
            if (!clr_starts_with(*entry, prefixes[i]) || clr_starts_with(*entry, "POCL_CACHE_DIR="))
                continue;
            clr_hash hash = clr_hash_bytes(*entry, strlen(*entry));
            sum = (clr_hash){sum.low + hash.low, sum.high + hash.high};
        }
    return sum;
}

/* Blanks out a whole word, and says whether it was there. */
static bool remove_option(char *options, const char *option)
{
    bool found = false;
    size_t length = strlen(option);
    for (char *at = options; (at = strstr(at, option)); at += length) {
        if ((at > options && at[-1] != ' ') || (at[length] && at[length] != ' ')) continue;
        memset(at, ' ', length);
        found = true;
    }
    return found;
}

/* NVIDIA's compiler keeps -w for the rest of the process, so a pragma takes its place. Its cache
 * keeps no warnings, and a comment that is never the same gets past that cache. */
static void keep_warnings(clr_text *source, const char *text, char *flags)
{
    bool quiet = remove_option(flags, "-w");
    if (quiet) clr_text_add(source, "#pragma clang diagnostic ignored \"-Weverything\"\n");
    clr_text_add(source, text);
    if (!quiet) clr_text_printf(source, "\n\n// %lld\n", (long long)(clr_seconds() * 1e9));
}

claret_status clr_adapt_to_compiler(clr_text *source, clr_text *flags,
                                    const clr_capabilities *device, const char *text)
{
    /* PoCL declares the image functions only under this macro of OpenCL C 3.0. */
    if (device->hides_images && strstr(clr_text_string(flags), "-cl-std=CL1.") &&
        strstr(text, "_image"))
        clr_text_add(flags, " -D__opencl_c_images=1");
    if (device->parses_all_builtins && strstr(clr_text_string(flags), "-cl-std=CL1.2") &&
        clr_declare_builtins(source, text)) {
        clr_text_add(source, "\n#line 1\n");
        clr_text_add(flags, " " WITHOUT_HEADER);
    }
    if (device->fragile_struct_casts) clr_text_add(flags, " -D CLR_FRAGILE_STRUCT_CASTS");
    /* The guards of program/launch/loop_guards.h are written from the kernels' signatures. */
    if (device->caps_loops) clr_text_add(flags, " -cl-kernel-arg-info");
    CLR_TRY(clr_text_status(flags));
    if (device->forgets_warnings)
        keep_warnings(source, text, flags->data);
    else
        clr_text_add(source, text);
    return clr_text_status(source);
}

bool clr_mend_flags_for_retry(char *flags, const clr_capabilities *device, const char *log)
{
    /* A macro may have made the name of a built-in function that was not declared. */
    if (remove_option(flags, WITHOUT_HEADER)) return true;
    /* NVIDIA's compiler writes broken assembly to describe a kernel that has no parameters. */
    return strstr(log, "Parsing error near '}'") && clr_mend_flags_for_linking(flags, device);
}

/* In an object, that assembly is read only by the linker, which gives no log. */
bool clr_mend_flags_for_linking(char *flags, const clr_capabilities *device)
{
    return device->fails_on_empty_signatures && remove_option(flags, "-cl-kernel-arg-info");
}
