/* Matches a call's values to the parameters, and checks each. A launch's time is mostly spent here,
 * so the checks are inlined into one loop, and whatever is rare or fails is kept out of it. */
#include "kernel/bind.h"

#include "base/alloc.h"
#include "memory/image/image.h"
#include "runtime/queue.h"

#define INLINE static inline __attribute__((always_inline))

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

claret_status clr_fail_written_overlap(const claret_parameter *other)
{
    return clr_fail(CLARET_ERROR_VALUE,
                    "this view overlaps that of %s, and both may be written; make one const",
                    other->name);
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

/* Goes on from the argument at `first`. Those before it are matched already. */
__attribute__((noinline)) static claret_status match_by_search(const claret_value **matched,
                                                               const clr_callee *callee,
                                                               claret_args args, size_t first)
{
    const clr_parameters *list = callee->parameters;
    const char *declaration = callee->declaration;
    for (size_t i = first; i < list->count; i++)
        matched[i] = NULL;
    for (size_t i = first, index = first; i < args.count; i++, index++) {
        const char *name = args.items[i].name;
        if (!name && i && args.items[i - 1].name)
            return clr_fail(CLARET_ERROR_TYPE,
                            "%s: argument %zu has no name, and follows one that has", declaration,
                            i + 1);
        if (!name)
            return clr_fail(CLARET_ERROR_TYPE, "%s takes %zu arguments, not %zu", declaration,
                            list->count, args.count);
        index = find_parameter(list, name, index);
        if (index == list->count)
            return clr_fail(CLARET_ERROR_TYPE, "%s has no parameter %s", declaration, name);
        if (matched[index])
            return clr_callee_blame(callee, index,
                                    clr_fail(CLARET_ERROR_TYPE, "it is given twice"));
        matched[index] = &args.items[i].value;
    }
    return CLARET_OK;
}

claret_status clr_callee_match(const claret_value **matched, const clr_callee *callee,
                               claret_args args)
{
    const clr_parameters *list = callee->parameters;
    if (args.count) CLR_REQUIRE(args.items);
    /* Those by position come first, and after them usually those by name in the same order. */
    const claret_arg *given = args.items;
    const claret_parameter *parameters = list->items;
    size_t i = 0, most = CLR_MIN(args.count, list->count);
    for (; i < most && !given[i].name; i++)
        matched[i] = &given[i].value;
    for (; i < most && given[i].name && !strcmp(given[i].name, parameters[i].name); i++)
        matched[i] = &given[i].value;
    if (i == list->count && i == args.count) return CLARET_OK;
    return match_by_search(matched, callee, args, i);
}

CLR_COLD static claret_status fail_kind(const claret_value *value, const char *wanted)
{
    static const char *const kinds[] = {
        [CLARET_VALUE_NONE] = "nothing",       [CLARET_VALUE_ARRAY] = "an array",
        [CLARET_VALUE_EXPR] = "an expression", [CLARET_VALUE_BUFFER] = "a buffer",
        [CLARET_VALUE_IMAGE] = "an image",     [CLARET_VALUE_SAMPLER] = "a sampler",
        [CLARET_VALUE_BYTES] = "host bytes",   [CLARET_VALUE_LOCAL] = "local memory",
        [CLARET_VALUE_NULL] = "NULL",          [CLARET_VALUE_GENERATOR] = "a generator"};
    const char *kind = (unsigned)value->kind < CLR_COUNT(kinds) ? kinds[value->kind] : kinds[0];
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

/* Whether a dtype that is not the parameter's own will do for it. */
__attribute__((noinline)) static claret_status check_other_dtype(claret_dtype dtype,
                                                                 const claret_parameter *parameter)
{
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

INLINE claret_status check_dtype(claret_dtype dtype, const claret_parameter *parameter)
{
    return dtype == parameter->dtype ? CLARET_OK : check_other_dtype(dtype, parameter);
}

INLINE claret_status bind_value(clr_argument *out, clr_scalar *scalar,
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

static claret_status fail_null_memory(void)
{
    return clr_fail(CLARET_ERROR_VALUE,
                    "the handle is NULL; for no memory, pass claret_value_null()");
}

INLINE claret_status check_context(const claret_buffer *buffer, const claret_context *context)
{
    if (buffer->resource.context == context) return CLARET_OK;
    return clr_fail(CLARET_ERROR_VALUE, "the memory is from another context than the kernel");
}

INLINE claret_status check_array(const claret_array *array, const claret_context *context,
                                 const claret_parameter *parameter)
{
    if (!array) return fail_null_memory();
    CLR_TRY(check_context(array->buffer, context));
    CLR_TRY(check_dtype(array->dtype, parameter));
    if (array->writable || !parameter->writes) return CLARET_OK;
    return clr_fail(CLARET_ERROR_VALUE, "the array is read-only, so the parameter must be const");
}

static claret_status check_buffer(const claret_buffer *buffer, const claret_context *context,
                                  const claret_parameter *parameter)
{
    if (!buffer) return fail_null_memory();
    CLR_TRY(check_context(buffer, context));
    size_t alignment = parameter->dtype ? claret_dtype_alignment(parameter->dtype) : 1;
    if ((uintptr_t)buffer->root->block.host % alignment == 0) return CLARET_OK;
    return clr_fail(CLARET_ERROR_VALUE, "the caller's memory is not aligned to %zu bytes",
                    alignment);
}

static claret_status bind_null(clr_argument *out)
{
    static cl_mem null = NULL;
    *out = (clr_argument){.value = &null, .size = sizeof(cl_mem)};
    return CLARET_OK;
}

/* Memory without elements becomes a null pointer. */
INLINE claret_status bind_memory(clr_argument *out, bool *has_views, claret_buffer *buffer,
                                 const claret_parameter *parameter, const claret_value *value)
{
    if (!clr_passes_as_it_is(parameter, value)) {
        if (value->kind == CLARET_VALUE_ARRAY ? !claret_array_size(value->as.array)
                                              : !buffer->bytes)
            return bind_null(out);
        *has_views = true;
    }
    *out = (clr_argument){.buffer = buffer, .write = parameter->writes};
    return CLARET_OK;
}

INLINE claret_status bind_pointer(clr_argument *out, bool *has_views, const claret_context *context,
                                  const claret_parameter *parameter, const claret_value *value)
{
    if (value->kind == CLARET_VALUE_ARRAY) {
        CLR_TRY(check_array(value->as.array, context, parameter));
        return bind_memory(out, has_views, value->as.array->buffer, parameter, value);
    }
    if (value->kind == CLARET_VALUE_NULL) return bind_null(out);
    if (value->kind != CLARET_VALUE_BUFFER)
        return fail_kind(value, "an array or a buffer on the device");
    CLR_TRY(check_buffer(value->as.buffer, context, parameter));
    return bind_memory(out, has_views, value->as.buffer, parameter, value);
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

/* Where the driver does not tell a parameter's type, it is taken to be what the value is. */
static claret_status assume_parameter(claret_parameter *out, const claret_value *value)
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
    *out = assumed;
    return CLARET_OK;
}

/* What binding keeps track of from one argument to the next. */
typedef struct bind_state {
    const claret_context *context;
    const claret_device *device; /* NULL when no launch follows */
    uint64_t local_memory;       /* the bytes that are taken so far */
    bool has_views;
} bind_state;

static claret_status bind_local(clr_argument *out, bind_state *state, const claret_value *value)
{
    if (value->kind != CLARET_VALUE_LOCAL) return fail_kind(value, "a size of local memory");
    /* Drivers refuse a size of zero, and some abort when there is too little memory. */
    size_t bytes = CLR_MAX(value->as.bytes.size, 1);
    *out = (clr_argument){.size = bytes};
    if (!state->device) return CLARET_OK;
    const claret_device_info *device = &state->device->capabilities.info;
    if (bytes <= device->local_memory && (state->local_memory += bytes) <= device->local_memory)
        return CLARET_OK;
    return clr_fail(CLARET_ERROR_VALUE, "this needs more than the %zu bytes of local memory on %s",
                    (size_t)device->local_memory, device->name);
}

static claret_status bind_unknown(clr_argument *out, clr_scalar *scalar, bind_state *state,
                                  const claret_value *value);

INLINE claret_status bind_any(clr_argument *out, clr_scalar *scalar, bind_state *state,
                              const claret_parameter *parameter, const claret_value *value)
{
    claret_parameter_kind kind = parameter->kind;
    if (kind == CLARET_PARAMETER_GLOBAL || kind == CLARET_PARAMETER_CONSTANT)
        return bind_pointer(out, &state->has_views, state->context, parameter, value);
    if (kind == CLARET_PARAMETER_VALUE) return bind_value(out, scalar, parameter, value);
    if (kind == CLARET_PARAMETER_LOCAL) return bind_local(out, state, value);
    if (kind == CLARET_PARAMETER_IMAGE) return bind_image(out, state->context, parameter, value);
    if (kind == CLARET_PARAMETER_SAMPLER) return bind_sampler(out, state->context, value);
    return bind_unknown(out, scalar, state, value);
}

static claret_status bind_unknown(clr_argument *out, clr_scalar *scalar, bind_state *state,
                                  const claret_value *value)
{
    claret_parameter assumed;
    CLR_TRY(assume_parameter(&assumed, value));
    return bind_any(out, scalar, state, &assumed, value);
}

claret_status clr_bind_parameter(clr_argument *out, clr_scalar *scalar,
                                 const claret_context *context, const claret_parameter *parameter,
                                 const claret_value *value)
{
    return bind_any(out, scalar, &(bind_state){.context = context}, parameter, value);
}

INLINE bool is_given(const claret_value *value)
{
    return value && value->kind != CLARET_VALUE_NONE;
}

/* Checks the default that stands in for an argument which was not given. */
static claret_status check_stand_in(const claret_value *fallback)
{
    if (!is_given(fallback)) return clr_fail(CLARET_ERROR_TYPE, "its argument is missing");
    if (fallback->kind == CLARET_VALUE_ARRAY &&
        fallback->as.array->buffer->root->resource.is_retired)
        return clr_fail_retired();
    return CLARET_OK;
}

/* An argument that was left out shifts those after it, so the one that is refused may be sound. */
static claret_status blame_argument(const clr_launch_arguments *arguments,
                                    const claret_value *defaults, size_t index,
                                    claret_status status)
{
    const clr_callee *callee = arguments->callee;
    status = clr_callee_blame(callee, index, status);
    for (size_t i = index + 1; i < callee->parameters->count; i++) {
        if (is_given(arguments->values[i]) || (defaults && is_given(&defaults[i]))) continue;
        clr_error_append("; and the argument for %s is missing", callee->parameters->items[i].name);
        break;
    }
    return status;
}

claret_status clr_bind_launch(clr_launch_arguments *arguments, const claret_queue *queue,
                              const claret_value *defaults)
{
    const clr_callee *callee = arguments->callee;
    const claret_parameter *parameter = callee->parameters->items;
    clr_argument *bound = arguments->bound;
    bind_state state = {queue->context, queue->device, callee->local_memory, false};
    for (size_t i = 0, count = callee->parameters->count; i < count; i++, parameter++, bound++) {
        const claret_value *value = arguments->values[i];
        claret_status status = CLARET_OK;
        if (!is_given(value)) {
            value = arguments->values[i] = defaults ? &defaults[i] : NULL;
            status = check_stand_in(value);
        }
        if (!status) status = bind_any(bound, &arguments->scalars[i], &state, parameter, value);
        if (status) return blame_argument(arguments, defaults, i, status);
    }
    arguments->has_views = state.has_views;
    return CLARET_OK;
}
