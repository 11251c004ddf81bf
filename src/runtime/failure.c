/* Storing a failure, tracking which threads have been told of it, and each queue's list of those
 * that no wait has returned yet. */
#include "runtime/failure.h"

#include "base/alloc.h"

#include <string.h>

/* Stands for any number of causes, so it is never counted, nor remembered as dismissed. */
static clr_failure no_memory = {.status = CLARET_ERROR_MEMORY,
                                .told_count = CLR_COUNT(no_memory.told),
                                .message = "out of host memory, while recording a failure"};

clr_failure *clr_failure_create(claret_status status, const char *message)
{
    clr_error_detail earlier;
    clr_error_save(&earlier);
    size_t bytes = strlen(message) + 1;
    clr_failure *failure = clr_alloc(sizeof *failure + bytes);
    clr_error_restore(&earlier);
    if (!failure) return &no_memory;
    *failure =
        (clr_failure){.refs = 1, .status = status, .message = memcpy(failure + 1, message, bytes)};
    return failure;
}

clr_failure *clr_failure_capture(claret_status status)
{
    if (!status) return NULL;
    clr_failure *failure = clr_failure_create(status, claret_error_message());
    if (failure != &no_memory) failure->opencl_code = claret_error_opencl_code();
    return failure;
}

clr_failure *clr_failure_capture_deferred(claret_status status)
{
    clr_failure *failure = clr_failure_capture(status);
    if (failure && failure != &no_memory) failure->is_deferred = true;
    return failure;
}

static clr_failure *retain(clr_failure *failure)
{
    if (failure) clr_refs_add(&failure->refs);
    return failure;
}

void clr_failure_release(clr_failure *failure)
{
    if (failure && failure != &no_memory && clr_refs_drop(&failure->refs)) free(failure);
}

claret_status clr_failure_raise(const clr_failure *failure)
{
    if (!failure) return CLARET_OK;
    clr_error_record("%s", failure->message);
    clr_error_set_opencl_code(failure->opencl_code);
    return failure->status;
}

void clr_failure_keep_first(clr_failure **kept, clr_failure *failure)
{
    if (!*kept) *kept = retain(failure);
}

uint64_t clr_this_thread(void)
{
    static _Atomic uint64_t count;
    static _Thread_local uint64_t own;
    if (!own) own = ++count;
    return own;
}

bool clr_failure_is_known_to(const clr_failure *failure, uint64_t thread)
{
    for (size_t i = 0; i < failure->told_count; i++)
        if (failure->told[i] == thread) return true;
    return failure->told_count == CLR_COUNT(failure->told);
}

void clr_failure_tell(clr_failure *failure)
{
    if (!clr_failure_is_known_to(failure, clr_this_thread()))
        failure->told[failure->told_count++] = clr_this_thread();
}

static size_t index_of(const clr_unreported *list, const clr_failure *failure)
{
    size_t index = 0;
    while (index < list->count && list->items[index] != failure)
        index++;
    return index;
}

/* Had a dropped result been dropped sooner, it would never have been computed, nor failed. */
static void forget_those_of_dropped_results(clr_unreported *list)
{
    size_t kept = 0;
    for (size_t i = 0; i < list->count; i++) {
        clr_failure *failure = list->items[i];
        if (failure->is_deferred && failure->refs == 1)
            clr_failure_release(failure);
        else
            list->items[kept++] = failure;
    }
    list->count = kept;
}

void clr_unreported_add(clr_unreported *list, clr_failure *failure)
{
    if (list->count == CLR_COUNT(list->items)) forget_those_of_dropped_results(list);
    if (failure && failure != list->dismissed && list->count < CLR_COUNT(list->items) &&
        index_of(list, failure) == list->count)
        list->items[list->count++] = retain(failure);
}

void clr_unreported_dismiss(clr_unreported *list, clr_failure *failure)
{
    clr_failure_tell(failure);
    size_t index = index_of(list, failure);
    if (index == list->count) return;
    list->count--;
    memmove(&list->items[index], &list->items[index + 1], (list->count - index) * sizeof failure);
    clr_failure_release(list->dismissed);
    list->dismissed = failure == &no_memory ? NULL : failure;
}

void clr_unreported_expect(clr_unreported *list, const clr_failure *failure)
{
    if (failure != list->dismissed) return;
    clr_failure_release(list->dismissed);
    list->dismissed = NULL;
}

claret_status clr_unreported_take(clr_unreported *list)
{
    forget_those_of_dropped_results(list);
    if (!list->count) return CLARET_OK;
    claret_status status = clr_failure_raise(list->items[0]);
    clr_error_prefix("earlier work in the queue failed: ");
    if (list->count > 1) clr_error_append(" (other commands failed too)");
    while (list->count)
        clr_unreported_dismiss(list, list->items[list->count - 1]);
    return status;
}

void clr_unreported_free(clr_unreported *list)
{
    while (list->count)
        clr_failure_release(list->items[--list->count]);
    clr_failure_release(list->dismissed);
}
