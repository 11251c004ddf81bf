/* Checks the arguments of a call of a user's pattern, and finds the range of its index i. */
#include "base/options.h"
#include "kernel/snippets/call.h"

#include <inttypes.h>

static clr_callee callee_of(const claret_pattern *pattern)
{
    return (clr_callee){
        pattern->info.name, pattern->info.declaration, &pattern->parameters, 0, false, NULL};
}

claret_status clr_pattern_call_blame(const clr_pattern_call *call, size_t index,
                                     claret_status status)
{
    clr_callee callee = callee_of(call->pattern);
    return clr_callee_blame(&callee, index, status);
}

static claret_status take_memory(clr_pattern_call *call, size_t index, const claret_value *value)
{
    if (value->kind == CLARET_VALUE_ARRAY)
        call->arrays[index] = claret_array_retain(value->as.array);
    if (value->kind != CLARET_VALUE_BUFFER) return CLARET_OK;
    claret_dtype dtype = call->pattern->types[index].dtype;
    if (!dtype) dtype = CLARET_U8;
    int64_t count = (int64_t)(value->as.buffer->bytes / claret_dtype_size(dtype));
    return claret_array_from_buffer(&call->arrays[index], call->queue, value->as.buffer, 0, dtype,
                                    CLARET_SHAPE(count), NULL);
}

static claret_status bind(clr_pattern_call *call, size_t index, const claret_value *value)
{
    const claret_pattern *pattern = call->pattern;
    if (!value || value->kind == CLARET_VALUE_NONE)
        return clr_fail(CLARET_ERROR_TYPE, "its argument is missing");
    claret_parameter parameter = pattern->parameters.items[index];
    parameter.writes = clr_pattern_uses_of(pattern, index) & CLR_WRITTEN;
    clr_argument argument;
    clr_scalar scalar = {0};
    CLR_TRY(clr_bind_parameter(&argument, &scalar, call->queue->context, &parameter, value));
    if (clr_is_pointer(&parameter)) return take_memory(call, index, value);
    uint64_t *words = &call->words[pattern->first_word[index]];
    words[(argument.size - 1) / sizeof *words] = 0;
    memcpy(words, argument.value, argument.size);
    return CLARET_OK;
}

static claret_status bind_all(clr_pattern_call *call, claret_args args)
{
    const claret_value *values[CLR_MOST_ARGUMENTS];
    clr_callee callee = callee_of(call->pattern);
    size_t count = callee.parameters->count;
    CLR_TRY(clr_callee_match(values, &callee, args));
    for (size_t i = 0; i < count && !call->queue; i++)
        if (values[i] && values[i]->kind == CLARET_VALUE_ARRAY && values[i]->as.array)
            call->queue = values[i]->as.array->queue;
    if (!call->queue)
        return clr_fail(CLARET_ERROR_VALUE, "%s: without an array, a queue is needed", callee.name);
    for (size_t i = 0; i < count; i++)
        CLR_TRY(clr_callee_blame(&callee, i, bind(call, i, values[i])));
    return CLARET_OK;
}

static bool casts_doubt(unsigned uses, int64_t count, int64_t length, unsigned source_uses)
{
    if (count == length) return false;
    if (!(source_uses & CLR_USED_AT_I)) return uses & (CLR_USED_AT_I | CLR_WRITTEN);
    if (!(uses & CLR_USED_AT_I)) return false;
    if (count < length || uses & CLR_WRITTEN) return true;
    /* An input may be longer than the output, or have offsets that are read at i + 1 too. */
    return !(source_uses & CLR_WRITTEN) && !(uses & CLR_USED_ELSEWHERE);
}

claret_status clr_check_default_length(const claret_pattern *pattern, size_t index, int64_t count,
                                       clr_default_size size, unsigned source_uses)
{
    if (!casts_doubt(clr_pattern_uses_of(pattern, index), count, size.items, source_uses))
        return CLARET_OK;
    return clr_fail(count < size.items ? CLARET_ERROR_INDEX : CLARET_ERROR_VALUE,
                    "%s has %" PRId64 " elements and %s has %" PRId64 ", so give a length",
                    pattern->parameters.items[index].name, count, size.source, size.items);
}

static claret_status find_length(int64_t *length, const clr_pattern_call *call)
{
    if (call->options.length) {
        *length = *call->options.length;
        return *length >= 0 ? CLARET_OK : clr_fail(CLARET_ERROR_VALUE, "the length is negative");
    }
    const claret_pattern *pattern = call->pattern;
    clr_default_size size = {0};
    unsigned source_uses = 0;
    for (size_t i = 0; i < pattern->parameters.count; i++) {
        if (!call->arrays[i]) continue;
        int64_t count = claret_array_size(call->arrays[i]);
        if (!size.source) {
            size = (clr_default_size){pattern->parameters.items[i].name, count};
            source_uses = clr_pattern_uses_of(pattern, i);
        } else if (!call->options.range) {
            CLR_TRY(clr_check_default_length(pattern, i, count, size, source_uses));
        }
    }
    *length = size.items;
    if (size.source || call->options.range) return CLARET_OK;
    return clr_fail(CLARET_ERROR_VALUE, "without an array, a length is needed");
}

static claret_status follow_range(clr_pattern_call *call, claret_range range)
{
    const int64_t most = INT64_C(1) << 60;
    if (!range.step) return clr_fail(CLARET_ERROR_VALUE, "a range's step cannot be zero");
    if (range.start < -most || range.start > most || range.stop < -most || range.stop > most ||
        range.step < -most || range.step > most)
        return clr_fail(CLARET_ERROR_LIMIT, "an index may reach 2^60");
    int64_t distance = range.step < 0 ? range.start - range.stop : range.stop - range.start;
    call->count = distance > 0 ? (distance - 1) / llabs(range.step) + 1 : 0;
    call->start = call->count ? range.start : 0;
    call->step = call->count > 1 ? range.step : 1;
    return CLARET_OK;
}

static claret_status follow_slice(clr_pattern_call *call, claret_index slice, int64_t length)
{
    if (slice.kind != CLARET_INDEX_SLICE)
        return clr_fail(CLARET_ERROR_VALUE, "the slice is another kind of index");
    clr_layout whole, part;
    clr_layout_dense(&whole, CLARET_SHAPE(length), 1, NULL);
    CLR_TRY(clr_layout_index(&part, &whole, CLARET_INDICES(slice)));
    call->start = part.offset;
    call->step = part.strides[0];
    call->count = part.shape[0];
    return CLARET_OK;
}

static bool fits(int64_t value, claret_dtype dtype)
{
    if (dtype == CLARET_I32) return value >= INT32_MIN && value <= INT32_MAX;
    return dtype == CLARET_I64 || (value >= 0 && (dtype == CLARET_U64 || value <= UINT32_MAX));
}

static claret_status find_indices(clr_pattern_call *call)
{
    const claret_pattern_options *options = &call->options;
    if (options->range && options->slice)
        return clr_fail(CLARET_ERROR_VALUE, "give a range or a slice, not both");
    int64_t length;
    CLR_TRY(find_length(&length, call));
    CLR_TRY(follow_range(call, options->range ? *options->range : (claret_range){0, length, 1}));
    if (options->slice) CLR_TRY(follow_slice(call, *options->slice, length));
    const int64_t reached[] = {length, call->start,
                               call->start + call->step * (call->count ? call->count - 1 : 0)};
    for (size_t i = 0; i < 3; i++)
        if (!fits(reached[i], call->pattern->index_dtype))
            return clr_fail(CLARET_ERROR_OVERFLOW, "%" PRId64 " does not fit the index, of %s",
                            reached[i], claret_dtype_name(call->pattern->index_dtype));
    call->words[CLR_LENGTH_WORD] = (uint64_t)length;
    call->words[CLR_START_WORD] = (uint64_t)call->start;
    call->words[CLR_STEP_WORD] = (uint64_t)call->step;
    call->words[CLR_COUNT_WORD] = (uint64_t)call->count;
    return CLARET_OK;
}

static claret_status prepare(clr_pattern_call *call, claret_args args)
{
    CLR_TRY(bind_all(call, args));
    claret_status status = find_indices(call);
    if (!status && call->options.after.count)
        status = claret_queue_barrier(
            call->queue, CLARET_OPTIONS(claret_command_options, .after = call->options.after));
    if (status) clr_error_prefix("%s: ", call->pattern->info.name);
    return status;
}

claret_status clr_pattern_call_start(clr_pattern_call *call, claret_pattern *pattern,
                                     claret_pattern_kind kind, claret_queue *queue,
                                     claret_args args, const claret_pattern_options *options)
{
    CLR_TRY(clr_options_read(&call->options, sizeof call->options, options));
    if (call->options.event) *call->options.event = NULL;
    if (!pattern) return clr_fail(CLARET_ERROR_VALUE, "the pattern is NULL");
    if (pattern->info.kind != kind)
        return clr_fail(CLARET_ERROR_TYPE, "%s is a %s, not a %s", pattern->info.declaration,
                        clr_pattern_kind_name(pattern->info.kind), clr_pattern_kind_name(kind));
    call->pattern = pattern;
    call->queue = queue;
    for (size_t i = 0; i < pattern->parameters.count; i++)
        call->arrays[i] = NULL;
    claret_status status = prepare(call, args);
    if (call->options.event) clr_timed_work_start(&call->timed, call->queue);
    return status ? clr_pattern_call_end(call, status) : CLARET_OK;
}

claret_status clr_pattern_call_end(clr_pattern_call *call, claret_status status)
{
    for (size_t i = 0; i < call->pattern->parameters.count; i++)
        claret_array_release(call->arrays[i]);
    return call->options.event ? clr_timed_work_end(call->options.event, &call->timed, status)
                               : status;
}
