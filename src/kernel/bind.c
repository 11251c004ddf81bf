/* Matching arguments to parameters, and checking each. */
#include "kernel/kernel.h"
#include "memory/image/image.h"

claret_status clr_callee_blame(const clr_callee *callee, size_t index, claret_status status)
{
    if (!status) return CLARET_OK;
    clr_text parameter = {0};
    clr_error_detail cause;
    clr_error_save(&cause);
    clr_write_parameter(&parameter, &callee->parameters->items[index]);
    clr_error_restore(&cause);
    clr_error_prefix("%s, parameter \"%s\": ", callee->name, clr_text_string(&parameter));
    clr_text_free(&parameter);
    return status;
}

/* Names usually come in order, so the search starts where the last one ended. */
static size_t find_parameter(const clr_parameters *list, const char *name, size_t start)
{
    for (size_t i = 0, index = start; i < list->count; i++, index++) {
        if (index >= list->count) index = 0;
        if (strcmp(list->items[index].name, name) == 0) return index;
    }
    return list->count;
}

claret_status clr_callee_match(const claret_value **matched, const clr_callee *callee,
                               claret_args args)
{
    const clr_parameters *list = callee->parameters;
    const char *declaration = callee->declaration;
    if (args.count) CLR_REQUIRE(args.items);
    for (size_t i = 0; i < list->count; i++)
        matched[i] = NULL;
    for (size_t i = 0, index = 0; i < args.count; i++, index++) {
        const char *name = args.items[i].name;
        if (name) index = find_parameter(list, name, index);
        if (!name && i && args.items[i - 1].name)
            return clr_fail(CLARET_ERROR_TYPE,
                            "%s: argument %zu has no name, and follows one that has", declaration,
                            i + 1);
        if (index == list->count && name)
            return clr_fail(CLARET_ERROR_TYPE, "%s has no parameter %s", declaration, name);
        if (index == list->count)
            return clr_fail(CLARET_ERROR_TYPE, "%s takes %zu arguments, not %zu", declaration,
                            list->count, args.count);
        if (matched[index])
            return clr_callee_blame(callee, index,
                                    clr_fail(CLARET_ERROR_TYPE, "it is given twice"));
        matched[index] = &args.items[i].value;
    }
    return CLARET_OK;
}

static claret_status fail_kind(const claret_value *value, const char *wanted)
{
    static const char *const kinds[] = {
        [CLARET_VALUE_NONE] = "nothing",       [CLARET_VALUE_ARRAY] = "an array",
        [CLARET_VALUE_EXPR] = "an expression", [CLARET_VALUE_BUFFER] = "a buffer",
        [CLARET_VALUE_IMAGE] = "an image",     [CLARET_VALUE_SAMPLER] = "a sampler",
        [CLARET_VALUE_BYTES] = "host bytes",   [CLARET_VALUE_LOCAL] = "local memory",
        [CLARET_VALUE_NULL] = "NULL"};
    const char *kind = (unsigned)value->kind <= CLARET_VALUE_NULL ? kinds[value->kind] : kinds[0];
    return clr_fail(CLARET_ERROR_TYPE, "it takes %s, not %s", wanted, kind ? kind : "a number");
}

/* A struct is known by its size, and by its name where that is a registered one. */
static bool is_that_struct(claret_dtype dtype, const claret_parameter *parameter)
{
    if (claret_dtype_kind(dtype) != CLARET_KIND_STRUCT ||
        claret_dtype_size(dtype) != parameter->bytes)
        return false;
    const char *space = strchr(parameter->type, ' '), *name = space ? space + 1 : parameter->type;
    claret_dtype namesake;
    return strcmp(claret_dtype_name(dtype), name) == 0 ||
           (!clr_find_c_dtype(&namesake, name) && !namesake);
}

static claret_status check_dtype(claret_dtype dtype, const claret_parameter *parameter)
{
    if (dtype == parameter->dtype) return CLARET_OK;
    CLR_TRY(clr_dtype_check(dtype));
    if (!parameter->bytes && (clr_is_pointer(parameter) && strcmp(parameter->type, "void") == 0))
        return CLARET_OK;
    if (!parameter->bytes && claret_dtype_kind(dtype) == CLARET_KIND_STRUCT) return CLARET_OK;
    if (!parameter->bytes)
        return clr_fail(CLARET_ERROR_TYPE,
                        "its type is not known; declare it in the kernel's options");
    if (!parameter->dtype) {
        if (is_that_struct(dtype, parameter)) return CLARET_OK;
        return clr_fail(CLARET_ERROR_TYPE, "it takes that struct, of %zu bytes, not %s, of %zu",
                        parameter->bytes, claret_dtype_name(dtype), claret_dtype_size(dtype));
    }
    /* bool is a uchar to a kernel, and complex64 a float2. */
    if (strcmp(claret_dtype_c_name(dtype), claret_dtype_c_name(parameter->dtype)) == 0 ||
        (dtype == CLARET_BOOL && parameter->dtype == CLARET_I8))
        return CLARET_OK;
    return clr_fail(CLARET_ERROR_TYPE, "it takes %s, not %s", claret_dtype_name(parameter->dtype),
                    claret_dtype_name(dtype));
}

static claret_status bind_value(clr_argument *out, clr_scalar *scalar,
                                const claret_parameter *parameter, const claret_value *value)
{
    if (value->kind >= CLARET_VALUE_BOOL && value->kind <= CLARET_VALUE_COMPLEX) {
        if (!parameter->dtype && !parameter->bytes) return check_dtype(CLARET_I64, parameter);
        if (!parameter->dtype) return fail_kind(value, "a struct");
        *out = (clr_argument){.value = scalar, .size = parameter->bytes};
        return clr_convert_number(scalar, value, parameter->dtype);
    }
    if (value->kind != CLARET_VALUE_BYTES) return fail_kind(value, "a value from the host");
    if (value->dtype) CLR_TRY(check_dtype(value->dtype, parameter));
    if (!value->as.bytes.data || !value->as.bytes.size)
        return clr_fail(CLARET_ERROR_VALUE, "there are no bytes");
    if (parameter->bytes && parameter->bytes != value->as.bytes.size)
        return clr_fail(CLARET_ERROR_TYPE, "it takes %zu bytes, not %zu", parameter->bytes,
                        value->as.bytes.size);
    *out = (clr_argument){.value = value->as.bytes.data, .size = value->as.bytes.size};
    return CLARET_OK;
}

static claret_status bind_pointer(clr_argument *out, const claret_context *context,
                                  const claret_parameter *parameter, const claret_value *value)
{
    static cl_mem null = NULL;
    *out = (clr_argument){.value = &null, .size = sizeof(cl_mem)};
    if (value->kind == CLARET_VALUE_NULL) return CLARET_OK;
    if (value->kind != CLARET_VALUE_ARRAY && value->kind != CLARET_VALUE_BUFFER)
        return fail_kind(value, "an array or a buffer on the device");
    const claret_array *array = value->kind == CLARET_VALUE_ARRAY ? value->as.array : NULL;
    claret_buffer *buffer = array ? array->buffer : value->as.buffer;
    if (!buffer)
        return clr_fail(CLARET_ERROR_VALUE,
                        "the handle is NULL; for no memory, pass claret_value_null()");
    if (buffer->resource.context != context)
        return clr_fail(CLARET_ERROR_VALUE, "the memory is from another context than the kernel");
    if (array) CLR_TRY(check_dtype(array->dtype, parameter));
    if (!array && parameter->dtype &&
        (uintptr_t)buffer->root->block.host % claret_dtype_alignment(parameter->dtype))
        return clr_fail(CLARET_ERROR_VALUE, "the caller's memory is not aligned to %zu bytes",
                        claret_dtype_alignment(parameter->dtype));
    if (array && parameter->writes && !array->writable)
        return clr_fail(CLARET_ERROR_VALUE,
                        "the array is read-only, so the parameter must be const");
    if (array ? claret_array_size(array) != 0 : buffer->bytes != 0)
        *out = (clr_argument){.buffer = buffer, .write = parameter->writes};
    return CLARET_OK;
}

static claret_status bind_image(clr_argument *out, const claret_context *context,
                                const claret_parameter *parameter, const claret_value *value)
{
    if (value->kind != CLARET_VALUE_IMAGE) return fail_kind(value, "an image");
    const claret_image *image = value->as.image;
    if (!image) return clr_fail(CLARET_ERROR_VALUE, "the handle is NULL");
    if (image->memory->resource.context != context)
        return clr_fail(CLARET_ERROR_VALUE, "the image is from another context than the kernel");
    CLR_TRY(clr_image_check_parameter(image, parameter->type, parameter->writes));
    *out = (clr_argument){.buffer = image->memory,
                          .write = parameter->writes,
                          .as_sub_buffer = image->memory->parent != NULL,
                          .is_buffer_image =
                              image->kind == CLARET_IMAGE_1D_BUFFER && image->memory->parent};
    return CLARET_OK;
}

static claret_status bind_sampler(clr_argument *out, const claret_context *context,
                                  const claret_value *value)
{
    if (value->kind != CLARET_VALUE_SAMPLER) return fail_kind(value, "a sampler");
    const claret_sampler *sampler = value->as.sampler;
    if (!sampler) return clr_fail(CLARET_ERROR_VALUE, "the handle is NULL");
    if (sampler->info.context != context)
        return clr_fail(CLARET_ERROR_VALUE, "the sampler is from another context than the kernel");
    *out = (clr_argument){.is_sampler = true, .value = &sampler->id, .size = sizeof(cl_sampler)};
    return CLARET_OK;
}

static claret_status bind_unknown(clr_argument *out, clr_scalar *scalar,
                                  const claret_context *context, const claret_value *value)
{
    claret_parameter assumed = {.type = "void", .kind = CLARET_PARAMETER_GLOBAL, .writes = true};
    switch (value->kind) {
    case CLARET_VALUE_ARRAY: assumed.writes = value->as.array && value->as.array->writable; break;
    case CLARET_VALUE_BUFFER:
        assumed.writes = value->as.buffer && !(value->as.buffer->resource.flags & CL_MEM_READ_ONLY);
        break;
    case CLARET_VALUE_NULL: break;
    case CLARET_VALUE_LOCAL: assumed.kind = CLARET_PARAMETER_LOCAL; break;
    case CLARET_VALUE_SAMPLER: assumed.kind = CLARET_PARAMETER_SAMPLER; break;
    case CLARET_VALUE_IMAGE:
        assumed.kind = CLARET_PARAMETER_IMAGE;
        assumed.writes =
            value->as.image && !(value->as.image->memory->resource.flags & CL_MEM_READ_ONLY);
        break;
    default:
        if (!value->dtype && value->kind != CLARET_VALUE_BYTES)
            return clr_fail(CLARET_ERROR_TYPE,
                            "the driver does not tell its type, so a number needs a dtype");
        assumed = (claret_parameter){.type = "",
                                     .kind = CLARET_PARAMETER_VALUE,
                                     .dtype = value->dtype,
                                     .bytes = claret_dtype_size(value->dtype)};
    }
    return clr_bind_parameter(out, scalar, context, &assumed, value);
}

claret_status clr_bind_parameter(clr_argument *out, clr_scalar *scalar,
                                 const claret_context *context, const claret_parameter *parameter,
                                 const claret_value *value)
{
    switch (parameter->kind) {
    case CLARET_PARAMETER_VALUE: return bind_value(out, scalar, parameter, value);
    case CLARET_PARAMETER_LOCAL:
        if (value->kind != CLARET_VALUE_LOCAL) return fail_kind(value, "a size of local memory");
        /* Drivers refuse a size of zero. */
        *out = (clr_argument){.size = value->as.bytes.size ? value->as.bytes.size : 1};
        return CLARET_OK;
    case CLARET_PARAMETER_IMAGE: return bind_image(out, context, parameter, value);
    case CLARET_PARAMETER_SAMPLER: return bind_sampler(out, context, value);
    case CLARET_PARAMETER_UNKNOWN: return bind_unknown(out, scalar, context, value);
    default: return bind_pointer(out, context, parameter, value);
    }
}

static clr_callee callee_of(const claret_kernel *kernel)
{
    return (clr_callee){kernel->info.name, kernel->info.declaration, &kernel->parameters};
}

claret_status clr_blame_parameter(const claret_kernel *kernel, size_t index, claret_status status)
{
    clr_callee callee = callee_of(kernel);
    return clr_callee_blame(&callee, index, status);
}

claret_status clr_match_arguments(const claret_value **matched, const claret_kernel *kernel,
                                  claret_args args)
{
    /* All by position, or all named in order, is the usual case. */
    const clr_parameters *list = &kernel->parameters;
    size_t i = 0;
    for (; args.items && args.count == list->count && i < args.count; i++) {
        const char *name = args.items[i].name;
        if (name ? strcmp(name, list->items[i].name) != 0 : i && args.items[i - 1].name) break;
        matched[i] = &args.items[i].value;
    }
    if (i && i == args.count) return CLARET_OK;
    clr_callee callee = callee_of(kernel);
    return clr_callee_match(matched, &callee, args);
}

claret_status clr_bind_argument(clr_argument *out, clr_scalar *scalar, const claret_kernel *kernel,
                                size_t index, const claret_value *value)
{
    claret_status status = clr_bind_parameter(out, scalar, kernel->program->context,
                                              &kernel->parameters.items[index], value);
    return status ? clr_blame_parameter(kernel, index, status) : CLARET_OK;
}
