/* `claret bench`: runs each chosen section of the benchmark, and gathers the figures in one JSON
 * report. */
#include "common/commands.h"

#include "bench/measure.h"
#include "bench/options.h"
#include "bench/print.h"
#include "common/report.h"

#include <stdio.h>
#include <string.h>

enum { GPU_SIZE = 26, CPU_SIZE = 24, SCALING_SIZE = 22, SCALING_FACTOR = 10 };

/* The copy bandwidth of an H100 with HBM3: a fixed mark beside the floor that is measured. */
static const double H100_BYTES_PER_SECOND = 3.0e12;

typedef struct bench {
    bench_options options;
    claret_queue *queue;
    const claret_device_info *device;
    json_t *report;
    bool failed;
} bench;

static json_t *add_member(json_t *object, const char *key, json_t *member)
{
    return json_object_set_new(object, key, member) == 0 ? member : NULL;
}

/* The first chosen row from `row` on, or NULL. */
static const bench_row *chosen_from(const bench *run, const bench_row *row)
{
    while (row->name && !(run->options.rows >> (row - bench_rows) & 1))
        row++;
    return row->name ? row : NULL;
}

static json_t *add_row_entry(json_t *list, const bench *run, const bench_row *row)
{
    const char *label = run->device->type == CLARET_DEVICE_GPU ? row->gpu_label : row->cpu_label;
    json_t *entry = json_pack("{ss ss ss}", "name", row->name, "label", label, "work", row->work);
    return json_array_append_new(list, entry) == 0 ? entry : NULL;
}

static bench_data data_of_size(const bench *run, int size)
{
    return bench_data_of_size(run->queue, run->options.dtype, size);
}

static void report_fault(bench *run, const json_t *figures, const char *work)
{
    const char *fault = json_string_value(json_object_get(figures, "wrong"));
    if (!fault) return;
    cli_complain("wrong result for %s: %s", work, fault);
    run->failed = true;
}

/* Reports a part that could not be measured, so that the others can go on. */
static bool succeeded(bench *run, const char *part, claret_status status)
{
    if (!status) return true;
    cli_complain("%s: %s", part, claret_error_message());
    json_t *failed = json_object_get(run->report, "failed");
    if (!failed) failed = add_member(run->report, "failed", json_array());
    json_array_append_new(failed, json_string(part));
    run->failed = true;
    return false;
}

static void drop_last(json_t *list)
{
    json_array_remove(list, json_array_size(list) - 1);
}

static claret_status measure_and_report(json_t *figures, bench *run, const bench_row *row,
                                        bench_data *data)
{
    BENCH_TRY(bench_measure_row(figures, row, data));
    report_fault(run, figures, row->work);
    return CLARET_OK;
}

static void add_floors(json_t *figures, const bench *run, const json_t *copy)
{
    double moved = json_number_value(json_object_get(figures, "input_bytes")) +
                   json_number_value(json_object_get(figures, "output_bytes"));
    double bandwidth = json_number_value(json_object_get(copy, "best"));
    add_member(figures, "floor_seconds", json_real(moved / bandwidth));
    if (strstr(run->device->name, "H100") && strstr(run->device->name, "HBM3"))
        add_member(figures, "nominal_seconds", json_real(moved / H100_BYTES_PER_SECOND));
}

static claret_status measure_speed(bench *run, bench_data *data)
{
    json_t *copy = add_member(run->report, "copy_bytes_per_second", json_object());
    claret_status status = bench_measure_copy(copy, data);
    if (status) json_object_del(run->report, "copy_bytes_per_second");
    BENCH_TRY(status);
    json_t *list = add_member(run->report, "rows", json_array());
    for (const bench_row *row = bench_rows; (row = chosen_from(run, row)); row++) {
        json_t *figures = add_row_entry(list, run, row);
        if (!succeeded(run, row->name, measure_and_report(figures, run, row, data)))
            drop_last(list);
        else if (!row->transfer)
            add_floors(figures, run, copy);
    }
    return CLARET_OK;
}

static claret_status measure_scaling(bench *run, bench_data *small, bench_data *large)
{
    json_t *list = add_member(run->report, "scaling", json_array());
    for (const bench_row *row = bench_rows; (row = chosen_from(run, row)); row++) {
        if (run->options.rows == UINT64_MAX && (row->transfer || !*row->gpu_label)) continue;
        json_t *entry = add_row_entry(list, run, row);
        BENCH_TRY(measure_and_report(add_member(entry, "small", json_object()), run, row, small));
        BENCH_TRY(measure_and_report(add_member(entry, "large", json_object()), run, row, large));
    }
    return CLARET_OK;
}

static claret_status run_speed(bench *run)
{
    bench_data data = data_of_size(run, run->options.size);
    claret_status status = measure_speed(run, &data);
    bench_data_release(&data);
    claret_pool_free_held(claret_queue_pool(run->queue));
    return status;
}

static claret_status run_launch(bench *run)
{
    json_t *figures = add_member(run->report, "launch", json_object());
    BENCH_TRY(bench_measure_launch(figures, run->queue));
    report_fault(run, figures, "launch");
    return CLARET_OK;
}

static claret_status run_cache(bench *run)
{
    return bench_measure_cache(add_member(run->report, "warm_cache", json_object()),
                               claret_queue_device(run->queue));
}

static claret_status run_scaling(bench *run)
{
    int size = run->options.size - 2; /* a small --size asks for a short run */
    bench_data small = data_of_size(run, size < SCALING_SIZE ? size : SCALING_SIZE), large = small;
    large.height *= SCALING_FACTOR;
    claret_status status = measure_scaling(run, &small, &large);
    bench_data_release(&small);
    bench_data_release(&large);
    return status;
}

static json_t *describe_run(const bench *run)
{
    const claret_device_info *device = run->device;
    bench_data data = data_of_size(run, run->options.size);
    json_t *about = json_pack("{ss ss ss ss si}", "name", device->name, "type",
                              claret_device_type_name(device->type), "platform",
                              device->platform->name, "driver", device->driver_version,
                              "index_in_platform", (int)device->index_in_platform);
    return json_pack("{ss so ss si sI sI}", "version", claret_version(), "device", about, "dtype",
                     claret_dtype_name(data.dtype), "size", run->options.size, "height",
                     (json_int_t)data.height, "width", (json_int_t)data.width);
}

static claret_status count_programs(bench *run)
{
    claret_cache_info cache = {.size = sizeof cache};
    BENCH_TRY(claret_cache_get_info(&cache));
    add_member(run->report, "programs",
               json_pack("{sI sI}", "compiled", (json_int_t)cache.compiled, "loaded",
                         (json_int_t)cache.loaded));
    return CLARET_OK;
}

/* A section that fails leaves no figures under its key. */
static void run_section(bench *run, const char *key, claret_status (*section)(bench *))
{
    if (!succeeded(run, key, section(run))) json_object_del(run->report, key);
}

static claret_status run_all(bench *run)
{
    BENCH_TRY(claret_queue_open(
        &run->queue, CLARET_OPTIONS(claret_queue_options, .device = run->options.device)));
    const claret_device *device = claret_queue_device(run->queue);
    run->device = claret_device_describe(device);
    cli_warn_of_tuning(device);
    if (!run->options.size)
        run->options.size = run->device->type == CLARET_DEVICE_GPU ? GPU_SIZE : CPU_SIZE;
    run->report = describe_run(run);
    if (!run->report) return claret_error_set(CLARET_ERROR_VALUE, "cannot describe the device");

    if (run->options.speed) run_section(run, "rows", run_speed);
    if (run->options.launch) run_section(run, "launch", run_launch);
    if (run->options.scaling) run_section(run, "scaling", run_scaling);
    if (run->options.cache) run_section(run, "warm_cache", run_cache);
    return count_programs(run);
}

static void print_report(const bench *run)
{
    if (run->options.json) {
        json_dumpf(run->report, stdout, JSON_INDENT(2) | JSON_REAL_PRECISION(6));
        putchar('\n');
    } else {
        bench_print(run->report);
    }
}

int cli_bench(int argc, char **argv)
{
    bench run = {0};
    CLI_TRY(bench_options_parse(&run.options, argc, argv));
    int status = cli_check(run_all(&run));
    if (!status) print_report(&run);
    json_decref(run.report);
    claret_queue_release(run.queue);
    return run.failed ? CLI_FAILED : status;
}
