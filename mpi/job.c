/* The state of one MPI call on one rank: the memory that it holds, and its failure. */
#include "job.h"

#include <stdarg.h>
#include <stdio.h>

void clr_mpi_record(const char *format, ...)
{
    char message[2 * CLR_MPI_TEXT + 128];
    va_list values;
    va_start(values, format);
    vsnprintf(message, sizeof message, format, values);
    va_end(values);
    claret_error_set(CLARET_ERROR_VALUE, message);
}

claret_status clr_mpi_read_options(void *ours, size_t size, const void *theirs)
{
    memset(ours, 0, size);
    memcpy(ours, &size, sizeof size);
    if (!theirs) return CLARET_OK;
    size_t given;
    memcpy(&given, theirs, sizeof given);
    if (given < sizeof given || given > 4096)
        return FAIL(CLARET_ERROR_VALUE, "a struct's size field is %zu; set it to sizeof the struct",
                    given);
    for (size_t i = size; i < given; i++)
        if (((const char *)theirs)[i])
            return FAIL(CLARET_ERROR_UNSUPPORTED,
                        "an option is set that Claret " CLARET_VERSION " does not have");
    memcpy((size_t *)ours + 1, (const size_t *)theirs + 1, LEAST(given, size) - sizeof size);
    return CLARET_OK;
}

typedef struct clr_mpi_held {
    struct clr_mpi_held *next;
    claret_array *array;
    claret_expr *expr;
    claret_table *table;
    max_align_t memory[];
} held;

static held *add_held(clr_mpi_job *job, size_t count, size_t size)
{
    bool fits = count <= SIZE_MAX / 2 / size && !claret_host_make_room(count * size);
    held *item = fits ? calloc(1, sizeof *item + count * size) : NULL;
    if (!item) {
        clr_mpi_record("no host memory for %zu items of %zu bytes", count, size);
        return NULL;
    }
    item->next = job->held;
    return job->held = item;
}

void *clr_mpi_scratch(clr_mpi_job *job, size_t count, size_t size)
{
    held *item = add_held(job, count, size);
    return item ? item->memory : NULL;
}

#define DEFINE_HOLD(noun)                                                                          \
    claret_status clr_mpi_hold_##noun(clr_mpi_job *job, claret_##noun **made,                      \
                                      claret_status status)                                        \
    {                                                                                              \
        if (status) return status;                                                                 \
        held *item = add_held(job, 0, 1);                                                          \
        if (item)                                                                                  \
            item->noun = *made;                                                                    \
        else                                                                                       \
            claret_##noun##_release(*made);                                                        \
        return item ? CLARET_OK : CLARET_ERROR_MEMORY;                                             \
    }

DEFINE_HOLD(array)
DEFINE_HOLD(expr)
DEFINE_HOLD(table)

claret_status clr_mpi_download(void **out, clr_mpi_job *job, const claret_array *array)
{
    size_t bytes = claret_array_bytes(array);
    *out = clr_mpi_scratch(job, bytes, 1);
    return *out ? claret_download(array, *out, bytes) : CLARET_ERROR_MEMORY;
}

void clr_mpi_let_go(clr_mpi_job *job)
{
    while (job->held) {
        held *item = job->held;
        job->held = item->next;
        claret_array_release(item->array);
        claret_expr_release(item->expr);
        claret_table_release(item->table);
        free(item);
    }
}

claret_status clr_mpi_end(clr_mpi_job *job, claret_status status)
{
    return clr_mpi_end_with(NULL, job, status, NULL);
}

claret_status clr_mpi_end_with(claret_array **out, clr_mpi_job *job, claret_status status,
                               const claret_array *result)
{
    if (!job->all_know) status = clr_mpi_agree(job, status, 0);
    if (out) *out = status ? NULL : claret_array_retain(result);
    clr_mpi_let_go(job);
    return status;
}
