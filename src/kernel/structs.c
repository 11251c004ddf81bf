/* Writes a struct dtype as a typedef of OpenCL C. */
#include "array/dtype.h"
#include "kernel/translation_unit.h"

#include <string.h>

enum { MOST_DEPTH = 64 };

/* A half can be a member only on some devices, so it is always declared as its bits. */
static void write_member(clr_text *out, const claret_field *field)
{
    const char *type = claret_dtype_c_name(field->dtype);
    bool is_half =
        claret_dtype_kind(field->dtype) != CLARET_KIND_STRUCT && !strncmp(type, "half", 4);
    clr_text_printf(out, "    %s%s %s", is_half ? "ushort" : "", is_half ? type + 4 : type,
                    field->name);
    if (field->count) clr_text_printf(out, "[%zu]", field->count);
    clr_text_add(out, ";\n");
}

static claret_status write_struct(clr_text *out, const clr_dtype_info *info, int depth)
{
    clr_text definition = {0};
    clr_text_printf(&definition, "typedef struct %s {\n", info->name);
    size_t head = definition.length;
    for (size_t i = 0; i < info->field_count; i++)
        write_member(&definition, &info->fields[i]);
    clr_text_printf(&definition, "} %s;\n", info->name);

    claret_status status = clr_text_status(&definition);
    const char *earlier =
        status ? NULL : memmem(clr_text_string(out), out->length, definition.data, head);
    if (earlier && strncmp(earlier, definition.data, definition.length) != 0)
        status = clr_fail(CLARET_ERROR_VALUE, "two different structs are named %s", info->name);
    if (depth > MOST_DEPTH)
        status = clr_fail(CLARET_ERROR_LIMIT, "structs may nest %d deep", MOST_DEPTH);
    for (size_t i = 0; i < info->field_count && !status && !earlier; i++)
        if (claret_dtype_kind(info->fields[i].dtype) == CLARET_KIND_STRUCT)
            status = write_struct(out, clr_dtype(info->fields[i].dtype), depth + 1);
    if (!status && !earlier) clr_text_add(out, definition.data);
    clr_text_free(&definition);
    return status ? status : clr_text_status(out);
}

claret_status clr_write_struct(clr_text *out, claret_dtype dtype)
{
    CLR_TRY(clr_dtype_check(dtype));
    if (claret_dtype_kind(dtype) == CLARET_KIND_STRUCT)
        return write_struct(out, clr_dtype(dtype), 0);
    return clr_fail(CLARET_ERROR_TYPE, "%s is not a struct", claret_dtype_name(dtype));
}

claret_status claret_dtype_declare(char **out, claret_dtype dtype)
{
    CLR_OUTPUT(out);
    clr_text text = {0};
    claret_status status = clr_write_struct(&text, dtype);
    if (status) clr_text_free(&text);
    *out = text.data;
    return status;
}
