/* Rewrites a source for a chosen precision: defines the type `real`, and gives floating-point
 * literals the suffix to match. */
#include "array/dtype.h"
#include "base/alloc.h"
#include "kernel/translation_unit.h"
#include "program/headers.h"
#include "program/tokens.h"
#include "runtime/device.h"

/* Whether a number is a floating-point one without a suffix. */
static bool is_bare_float(const char *start, const char *end)
{
    bool hexadecimal = start[0] == '0' && (start[1] | 0x20) == 'x', is_float = false;
    for (const char *at = start; at < end; at++)
        is_float |= strchr(hexadecimal ? "pP" : ".eE", *at) != NULL;
    return is_float && (clr_is_digit(end[-1]) || end[-1] == '.');
}

static void write_with_suffix(clr_text *out, const char *text, const char *suffix)
{
    const char *unwritten = text;
    bool is_exact = false;
    for (const char *at = text; *at;) {
        clr_c_token token = clr_c_scan(&at);
        is_exact ^= clr_c_token_in(&token, CLR_EXACT_LITERALS);
        if (is_exact || !clr_c_token_is_number(&token) || !is_bare_float(token.start, at)) continue;
        clr_text_add_bytes(out, unwritten, (size_t)(at - unwritten));
        clr_text_add(out, suffix);
        unwritten = at;
    }
    clr_text_add(out, unwritten);
}

static void write_real(clr_text *out, claret_dtype real)
{
    static const char *const widths[] = {"", "2", "3", "4", "8", "16"};
    static const char *const constants[] = {"E",        "LOG2E", "LOG10E", "LN2",  "LN10",
                                            "PI",       "PI_2",  "PI_4",   "1_PI", "2_PI",
                                            "2_SQRTPI", "SQRT2", "SQRT1_2"};
    static const char *const limits[] = {"EPSILON", "MIN", "MAX"};
    const char *type = claret_dtype_c_name(real);
    const char *family = real == CLARET_F64 ? "DBL" : real == CLARET_F32 ? "FLT" : "HALF";
    size_t bits = 8 * claret_dtype_size(real);
    if (real != CLARET_F32)
        clr_text_printf(out, "#pragma OPENCL EXTENSION cl_khr_fp%zu : enable\n", bits);
    clr_text_printf(out, "#define REAL_BITS %zu\n", bits);
    for (size_t i = 0; i < CLR_COUNT(limits); i++)
        clr_text_printf(out, "#define REAL_%s %s_%s\n", limits[i], family, limits[i]);
    for (size_t i = 0; i < CLR_COUNT(widths); i++)
        clr_text_printf(out, "typedef %s%s real%s;\n#define convert_real%s convert_%s%s\n", type,
                        widths[i], widths[i], widths[i], type, widths[i]);
    for (size_t i = 0; real != CLARET_F64 && i < CLR_COUNT(constants); i++)
        clr_text_printf(out, "#undef M_%s\n#define M_%s ((%s)M_%s_F)\n", constants[i], constants[i],
                        type, constants[i]);
}

static claret_status check_precision(claret_dtype real)
{
    CLR_TRY(clr_dtype_check(real));
    if (clr_is_float(real)) return CLARET_OK;
    return clr_fail(CLARET_ERROR_TYPE, "a precision is float16, float32 or float64, not %s",
                    claret_dtype_name(real));
}

claret_status clr_translation_unit_in_precision(clr_translation_unit *out,
                                                const clr_translation_unit *unit,
                                                const claret_device *device, claret_dtype real)
{
    *out = *unit;
    out->text = out->flags = out->cache_folder = (clr_text){0};
    if (unit->cache_folder.length) clr_text_add(&out->cache_folder, unit->cache_folder.data);
    CLR_TRY(clr_text_status(&out->cache_folder));
    CLR_TRY(check_precision(real));
    const claret_device_info *info = &device->capabilities.info;
    bool has_fp16 = info->fp16 || device->capabilities.bare_fp16;
    if ((real == CLARET_F16 && !has_fp16) || (real == CLARET_F64 && !info->fp64))
        return clr_fail(CLARET_ERROR_UNSUPPORTED,
                        "%s does not compute in %s; choose a device that does", info->name,
                        claret_dtype_name(real));
    write_real(&out->text, real);
    write_with_suffix(&out->text, unit->text.data,
                      real == CLARET_F64   ? ""
                      : real == CLARET_F32 ? "f"
                                           : "h");
    clr_text_add(&out->flags, unit->flags.data);
    return clr_text_status(out->text.failed ? &out->text : &out->flags);
}

claret_status claret_device_find_for(const claret_device **out, const char *spec,
                                     claret_dtype precision)
{
    CLR_OUTPUT(out);
    precision = clr_real_dtype(precision);
    CLR_TRY(check_precision(precision));
    bool fp16 = precision == CLARET_F16;
    claret_status status = clr_device_find(out, spec, fp16, precision == CLARET_F64);
    const claret_device *best;
    if (!status || !fp16 || claret_device_find(&best, spec) || !best->capabilities.bare_fp16)
        return status;
    *out = best;
    return CLARET_OK;
}
