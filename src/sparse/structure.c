/* The work on a matrix's index arrays: checking, expanding, sorting and transposing them. */
#include "base/alloc.h"
#include "ops/readback.h"
#include "sparse/csr.h"
#include "sparse/launch.h"

#include <claret/index.h>
#include <claret/ranges.h>
#include <claret/sort.h>
#include <claret/transfer.h>

extern const char clr_csr_survey_cl[], clr_csr_entry_rows_cl[], clr_csr_row_starts_cl[];

/* These are as in csr_survey.cl. */
enum { BAD_INDPTR = 1, BAD_INDEX = 2, NOT_CANONICAL = 4 };
typedef struct survey_findings {
    int64_t faults, longest_row, entry_count;
} survey_findings;

static claret_status run_survey(survey_findings *out, clr_work *work, const clr_csr *csr)
{
    clr_tuning tuning;
    CLR_TRY(clr_tuning_for(&tuning, work->queue, CLR_PATTERN_SPARSE));
    int64_t room = claret_array_size(csr->indices);
    int64_t groups = clr_sparse_groups(&tuning, tuning.map_group, CLR_MAX(room, csr->rows));
    claret_array *findings;
    CLR_TRY(clr_work_empty(&findings, work, CLARET_I64,
                           CLARET_SHAPE(groups, sizeof *out / sizeof(int64_t))));
    clr_sparse_kernel kernel = {"csr_survey",
                                {clr_csr_survey_cl},
                                {.index = csr->indptr->dtype, .group = tuning.map_group},
                                groups,
                                CLR_SPARSE_ARRAYS(1, findings, csr->indices, csr->indptr),
                                CLR_SPARSE_NUMBERS(csr->rows, csr->columns, room)};
    CLR_TRY(clr_sparse_launch_striding(work->queue, &tuning, &kernel));
    survey_findings *each = clr_alloc(claret_array_bytes(findings));
    if (!each) return CLARET_ERROR_MEMORY;
    claret_status status = claret_download(findings, each, claret_array_bytes(findings));
    *out = (survey_findings){0};
    for (int64_t i = 0; i < groups && !status; i++)
        *out =
            (survey_findings){out->faults | each[i].faults,
                              CLR_MAX(out->longest_row, each[i].longest_row), each[i].entry_count};
    free(each);
    return status;
}

claret_status clr_csr_index_range(int64_t out[2], clr_work *work, const claret_array *indices)
{
    claret_expr *node;
    clr_number extremes[2];
    CLR_TRY(clr_work_node(&node, work, CLARET_VALUE(indices)));
    CLR_TRY(clr_read_extremes(extremes, work->queue, node));
    for (int i = 0; i < 2; i++)
        out[i] = (int64_t)CLR_MIN(extremes[i].integer, INT64_MAX - 1);
    return CLARET_OK;
}

claret_status clr_csr_check_range(const int64_t range[2], int64_t extent, const char *what)
{
    if (range[0] >= 0 && range[1] < extent) return CLARET_OK;
    return clr_fail(CLARET_ERROR_VALUE, "%s %lld is out of range for an axis of %lld", what,
                    (long long)range[range[0] >= 0], (long long)extent);
}

claret_status clr_csr_survey(clr_csr *csr, clr_work *work)
{
    survey_findings found;
    CLR_TRY(run_survey(&found, work, csr));
    if (found.faults & BAD_INDPTR)
        return clr_fail(CLARET_ERROR_VALUE, "indptr must start at 0 and never decrease");
    if (found.entry_count > claret_array_size(csr->indices))
        return clr_fail(CLARET_ERROR_VALUE, "indptr ends at %lld, but there are only %lld entries",
                        (long long)found.entry_count, (long long)claret_array_size(csr->indices));
    if (found.faults & BAD_INDEX) {
        claret_array *used;
        int64_t range[2];
        CLR_TRY(clr_work_part(&used, work, csr->indices, 0, 0, found.entry_count));
        CLR_TRY(clr_csr_index_range(range, work, used));
        CLR_TRY(clr_csr_check_range(range, csr->columns, "the index"));
    }
    csr->entry_count = found.entry_count;
    csr->longest_row = found.longest_row < INT32_MAX ? found.longest_row : found.entry_count;
    csr->is_canonical = !found.faults;
    return CLARET_OK;
}

static claret_status find_entry_rows(claret_array **out, clr_work *work, const clr_csr *csr)
{
    CLR_TRY(clr_work_empty(out, work, csr->indptr->dtype, CLARET_SHAPE(csr->entry_count)));
    clr_sparse_kernel kernel = {"csr_entry_rows",
                                {clr_csr_entry_rows_cl},
                                {.index = csr->indptr->dtype},
                                CLR_SPARSE_ARRAYS(1, *out, csr->indptr),
                                CLR_SPARSE_NUMBERS(csr->rows, csr->entry_count)};
    return clr_sparse_launch_over(work->queue, csr->entry_count, &kernel);
}

claret_array *clr_csr_entry_rows(clr_work *work, const clr_csr *csr)
{
    claret_array *rows;
    return CLR_STEP_DO(work, find_entry_rows(&rows, work, csr)) ? rows : NULL;
}

static claret_array *count_to(clr_work *work, int64_t end, claret_dtype dtype)
{
    return CLR_STEP(work, claret_arange, work->queue, CLARET_VALUE(0), CLARET_VALUE(end),
                    CLARET_VALUE(1), dtype);
}

static claret_status find_row_starts(claret_array **out, clr_work *work, const claret_array *keys,
                                     int64_t rows, int64_t span)
{
    CLR_TRY(clr_work_empty(out, work, keys->dtype, CLARET_SHAPE(rows + 1)));
    clr_sparse_kernel kernel = {"csr_row_starts",
                                {clr_csr_row_starts_cl},
                                {.index = keys->dtype},
                                CLR_SPARSE_ARRAYS(1, *out, keys),
                                CLR_SPARSE_NUMBERS(rows, span, claret_array_size(keys))};
    return clr_sparse_launch_over(work->queue, rows + 1, &kernel);
}

claret_array *clr_csr_row_starts(clr_work *work, const claret_array *keys, int64_t rows,
                                 int64_t span, claret_dtype dtype)
{
    claret_array *starts;
    if (!CLR_STEP_DO(work, find_row_starts(&starts, work, keys, rows, span))) return NULL;
    return clr_steps_cast(work, starts, dtype);
}

claret_array *clr_csr_sort(clr_work *work, const claret_array *keys, int64_t end,
                           claret_array **carried)
{
    int bits = 1;
    while (bits < 63 && (end - 1) >> bits > 0)
        bits++;
    claret_array *moved = NULL;
    claret_array *sorted =
        CLR_STEP(work, claret_sort_by_key, &moved, work->queue, CLARET_VALUE(keys),
                 CLARET_ARRAYS(*carried), CLARET_OPTIONS(claret_sort_options, .key_bits = bits));
    if (moved) clr_steps_note(work, clr_work_hold(work, &moved, CLARET_OK));
    *carried = moved;
    return sorted;
}

claret_array *clr_csr_take(clr_work *work, const claret_array *array, const claret_array *places)
{
    return CLR_STEP(work, claret_take, work->queue, CLARET_VALUE(array), CLARET_VALUE(places),
                    CLARET_OPTIONS(claret_take_options, .bounds = CLARET_BOUNDS_CLIP));
}

claret_status clr_csr_transpose(clr_csr *out, clr_work *work, const clr_csr *csr)
{
    claret_dtype dtype = csr->indptr->dtype;
    claret_array *sources = count_to(work, csr->entry_count, dtype);
    claret_array *columns = clr_csr_sort(work, csr->indices, csr->columns, &sources);
    claret_array *indptr = clr_csr_row_starts(work, columns, csr->columns, 1, dtype);
    claret_array *rows = clr_csr_entry_rows(work, csr);
    *out = (clr_csr){.rows = csr->columns,
                     .columns = csr->rows,
                     .entry_count = csr->entry_count,
                     .longest_row = csr->is_canonical ? csr->rows : csr->entry_count,
                     .is_canonical = csr->is_canonical,
                     .indices = clr_csr_take(work, rows, sources),
                     .indptr = indptr,
                     .sources = sources};
    return work->status;
}
