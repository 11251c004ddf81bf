/* Takes a scan through a text a part at a time, with a progress bar. */
#include "eval/parts.h"

#include "common/progress.h"
#include "common/report.h"
#include "common/signals.h"

#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

typedef struct parts_job {
    const cli_parts *parts;
    claret_part_reader **readers; /* for each binding; NULL for one that is loaded whole */
    const claret_part_reader_info *scan;
    claret_part_writer *writer;
    claret_bundle **kept; /* each part's results, when there is no writer */
    cli_progress progress;
} parts_job;

static int open_reader(parts_job *job, const char *name, size_t length,
                       claret_part_options *options)
{
    cli_bindings *bindings = job->parts->bindings;
    size_t i = 0;
    while (i < bindings->count &&
           (strncmp(bindings->args[i].name, name, length) != 0 || bindings->args[i].name[length]))
        i++;
    cli_source *source = &bindings->sources[i];
    if (i == bindings->count || !source->input->file || job->readers[i])
        return cli_misuse(
            "--parts takes each array once that the text reads from a file; not '%.*s'",
            (int)length, name);
    size_t entry = source->entry;
    if (entry == SIZE_MAX) CLI_TRY(cli_check(claret_file_find_main(&entry, source->input->file)));
    options->frames = cli_selection_frames(&source->input->selection);
    CLI_TRY(cli_check(claret_part_reader_open(&job->readers[i], job->parts->queue,
                                              source->input->file, entry, options)));
    source->comes_in_parts = true;
    const claret_part_reader_info *info = claret_part_reader_describe(job->readers[i]);
    if (!job->scan) job->scan = info;
    options->length = job->scan->length;
    if (!info->count || info->count > INT_MAX / 100)
        return cli_fail("%s would have %zu parts", bindings->args[i].name, info->count);
    if (*info->shape.dims == *job->scan->shape.dims) return CLI_OK;
    return cli_fail("%s has %" PRId64 " frames, and the array before it in --parts has %" PRId64,
                    bindings->args[i].name, *info->shape.dims, *job->scan->shape.dims);
}

static int open_readers(parts_job *job)
{
    claret_part_options options = {.size = sizeof options};
    const char *length = job->parts->length;
    char *end = NULL;
    errno = 0;
    if (length) options.length = strtoll(length, &end, 10);
    if (length && (*end || errno || options.length < 1))
        return cli_misuse("--part-length takes a number of frames, not '%s'", length);
    for (const char *name = job->parts->names;; name++) {
        size_t size = strcspn(name, ",");
        CLI_TRY(open_reader(job, name, size, &options));
        if (!*(name += size)) return CLI_OK;
    }
}

/* The bar is erased before a complaint. */
static int check_step(const parts_job *job, claret_status status)
{
    if (status) cli_progress_clear(&job->progress);
    return cli_check(status);
}

static int bind_next_part(int64_t *frames, const parts_job *job)
{
    cli_bindings *bindings = job->parts->bindings;
    for (size_t i = 0; i < bindings->count; i++) {
        if (!job->readers[i]) continue;
        claret_array **part = &bindings->sources[i].array;
        claret_array_release(*part);
        CLI_TRY(check_step(job, claret_part_reader_next(part, job->readers[i])));
        bindings->args[i].value = claret_value_array(*part);
        *frames = *claret_array_shape(*part).dims;
    }
    return CLI_OK;
}

static int pass_on(const parts_job *job, const claret_bundle *results, int64_t frames)
{
    size_t count = claret_bundle_count(results);
    for (size_t i = 0; i < count; i++) {
        const char *name = claret_bundle_name(results, i);
        const claret_array *array = claret_bundle_array(results, i);
        claret_shape shape = claret_array_shape(array);
        if (!shape.ndim || *shape.dims != frames) {
            cli_progress_clear(&job->progress);
            return cli_fail(
                "with --parts each result needs a first axis that runs over the frames, as "
                "sum(p, axis=(1, 2)) has; %s has none",
                *name ? name : "the value");
        }
        if (job->writer)
            CLI_TRY(check_step(job, claret_part_writer_append(job->writer, name, array)));
    }
    return CLI_OK;
}

static int take_parts(parts_job *job)
{
    job->progress.total = (int)job->scan->count;
    for (size_t i = 0; i < job->scan->count; i++) {
        char label[64];
        int64_t frames = 0;
        snprintf(label, sizeof label, "frame %" PRId64 " of %" PRId64,
                 (int64_t)i * job->scan->length, *job->scan->shape.dims);
        /* A mistake in the text shows with the first part, before there is a bar. */
        if (i) cli_progress_step(&job->progress, label);
        CLI_TRY(bind_next_part(&frames, job));
        CLI_TRY(job->parts->evaluate(&job->kept[i], job->parts->details));
        if (!i) cli_progress_step(&job->progress, label);
        CLI_TRY(pass_on(job, job->kept[i], frames));
        if (cli_is_stopping()) return CLI_FAILED;
        if (!job->writer) continue;
        claret_bundle_release(job->kept[i]);
        job->kept[i] = NULL;
    }
    return CLI_OK;
}

static claret_status join_result(claret_bundle *joined, const parts_job *job, size_t index,
                                 claret_value *pieces)
{
    for (size_t i = 0; i < job->scan->count; i++)
        pieces[i] = claret_value_array(claret_bundle_array(job->kept[i], index));
    claret_array *array;
    claret_status status = claret_concatenate(&array, job->parts->queue,
                                              (claret_values){job->scan->count, pieces}, NULL);
    if (!status) status = claret_bundle_set(joined, claret_bundle_name(*job->kept, index), array);
    claret_array_release(array);
    return status;
}

static int join_results(claret_bundle **joined, const parts_job *job)
{
    claret_value *pieces = calloc(job->scan->count, sizeof *pieces);
    if (!pieces) return cli_out_of_memory();
    claret_status status = claret_bundle_create(joined);
    for (size_t i = 0; !status && i < claret_bundle_count(*job->kept); i++)
        status = join_result(*joined, job, i, pieces);
    free(pieces);
    return cli_check(status);
}

static int run_parts(claret_bundle **joined, parts_job *job)
{
    const cli_parts *parts = job->parts;
    CLI_TRY(open_readers(job));
    CLI_TRY(cli_bindings_load(parts->bindings, parts->queue));
    if (!(job->kept = calloc(job->scan->count, sizeof *job->kept))) return cli_out_of_memory();
    if (parts->output) {
        cli_catch_stop_signals();
        CLI_TRY(cli_check(claret_part_writer_open(&job->writer, parts->output, parts->save)));
    }
    CLI_TRY(take_parts(job));
    cli_progress_clear(&job->progress);
    return job->writer ? cli_check(claret_part_writer_finish(job->writer))
                       : join_results(joined, job);
}

int cli_evaluate_in_parts(claret_bundle **joined, const cli_parts *parts)
{
    parts_job job = {parts, .readers = calloc(parts->bindings->count + 1, sizeof *job.readers)};
    if (!job.readers) return cli_out_of_memory();
    int status = run_parts(joined, &job);
    for (size_t i = 0; job.kept && i < job.scan->count; i++)
        claret_bundle_release(job.kept[i]);
    for (size_t i = 0; i < parts->bindings->count; i++)
        claret_part_reader_release(job.readers[i]);
    claret_part_writer_release(job.writer);
    free(job.kept);
    free(job.readers);
    if (parts->output) cli_obey_stop_signals();
    return status;
}
