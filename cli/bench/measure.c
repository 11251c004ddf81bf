/* Measures a workload's time, kernels and scratch memory, and the device's copy bandwidth. */
#include "bench/measure.h"

#include "bench/timing.h"

#include <claret/opencl.h>

#include <math.h>

static void set_count(json_t *figures, const char *key, uint64_t count)
{
    json_object_set_new(figures, key, json_integer((json_int_t)count));
}

typedef struct usage {
    claret_pool_stats pool;
    claret_queue_stats queue;
} usage;

static claret_status read_usage(usage *used, claret_queue *queue)
{
    *used = (usage){.pool.size = sizeof used->pool, .queue.size = sizeof used->queue};
    BENCH_TRY(claret_pool_get_stats(&used->pool, claret_queue_pool(queue)));
    return claret_queue_get_stats(&used->queue, queue);
}

static size_t bytes_or_zero(const claret_array *array)
{
    return array ? claret_array_bytes(array) : 0;
}

static uint64_t block_under(const claret_array *array)
{
    return array ? claret_pool_alloc_size(claret_pool_bin_number(claret_array_bytes(array))) : 0;
}

/* Scratch is all that the pool lent during the call, beyond the blocks that the result needs. */
static claret_status run_counted(bench_result *out, json_t *figures, const bench_row *row,
                                 const bench_data *data)
{
    usage before, after;
    claret_pool_reset_peak(claret_queue_pool(data->queue));
    BENCH_TRY(read_usage(&before, data->queue));
    BENCH_TRY(bench_row_run(out, row, data));
    BENCH_TRY(claret_queue_finish(data->queue));
    BENCH_TRY(read_usage(&after, data->queue));

    size_t input =
        bytes_or_zero(data->vectors[row->inputs[0]]) + bytes_or_zero(data->vectors[row->inputs[1]]);
    size_t output = out->host ? input : bytes_or_zero(out->array) + bytes_or_zero(out->carried);
    uint64_t block = block_under(out->array) + block_under(out->carried);
    uint64_t lent = after.pool.peak_active_bytes - before.pool.active_bytes;
    set_count(figures, "elements", (uint64_t)data->count);
    set_count(figures, "input_bytes", input);
    set_count(figures, "output_bytes", output);
    set_count(figures, "scratch_bytes", lent > block ? lent - block : 0);
    set_count(figures, "kernels", after.queue.kernels - before.queue.kernels);
    return CLARET_OK;
}

claret_status bench_measure_row(json_t *figures, const bench_row *row, bench_data *data)
{
    BENCH_TRY(bench_data_prepare(data, row->inputs));
    if (row->transfer) BENCH_TRY(bench_data_fill_host(data, BENCH_A));
    bench_check check = {.input = row->inputs[0], .epsilons = row->epsilons};
    bench_result result = {0};
    claret_status status = run_counted(&result, figures, row, data);
    if (!status) status = bench_check_result(&check, data, &result, row->reference);
    bench_result_release(&result);
    if (status) return status;
    json_object_set_new(figures, "wrong", check.fault[0] ? json_string(check.fault) : json_null());

    double seconds;
    BENCH_TRY(bench_time(
        &seconds, (bench_job){data->queue, bench_row_enqueue, &(bench_row_work){row, data}}));
    json_object_set_new(figures, "seconds", json_real(seconds));
    return CLARET_OK;
}

static claret_status enqueue_kernel_copy(const void *array)
{
    claret_array *copy;
    claret_status status = claret_copy(&copy, array, NULL);
    if (!status) status = claret_queue_flush(claret_array_queue(array));
    claret_array_release(copy);
    return status;
}

typedef struct driver_copy {
    cl_int (*enqueue)(cl_command_queue, cl_mem, cl_mem, size_t, size_t, size_t, cl_uint,
                      const cl_event *, cl_event *);
    cl_command_queue queue;
    cl_mem from, to;
    size_t bytes;
} driver_copy;

static claret_status enqueue_driver_copy(const void *work)
{
    const driver_copy *copy = work;
    cl_int code =
        copy->enqueue(copy->queue, copy->from, copy->to, 0, 0, copy->bytes, 0, NULL, NULL);
    return bench_check_driver(code, "clEnqueueCopyBuffer");
}

/* It has a source of its own, since work on memory whose handle has been taken is never deferred.
 */
static claret_status time_driver_copy(double *seconds, driver_copy copy, const claret_array *like)
{
    claret_queue *queue;
    BENCH_TRY(bench_open_raw_queue(&queue, claret_array_queue(like)));
    copy.queue = claret_queue_cl(queue);
    copy.bytes = claret_array_bytes(like);
    claret_array *from;
    claret_buffer *to = NULL;
    claret_status status = claret_copy_to(&from, like, queue);
    if (!status) status = claret_pool_allocate(&to, claret_queue_pool(queue), queue, copy.bytes);
    if (!status) status = claret_buffer_cl(&copy.from, claret_array_buffer(from), queue);
    if (!status) status = claret_buffer_cl(&copy.to, to, queue);
    if (!status) status = bench_time(seconds, (bench_job){queue, enqueue_driver_copy, &copy});
    claret_buffer_release(to);
    claret_array_release(from);
    claret_queue_release(queue);
    return status;
}

/* The faster of the driver's copy and Claret's, so that a slow one cannot flatter the rows. */
claret_status bench_measure_copy(json_t *figures, bench_data *data)
{
    BENCH_TRY(bench_data_prepare(data, (bench_input[]){BENCH_A, BENCH_NONE}));
    const claret_array *a = data->vectors[BENCH_A];
    double ours = 0, drivers = INFINITY, moved = 2.0 * (double)claret_array_bytes(a);
    BENCH_TRY(bench_time(&ours, (bench_job){data->queue, enqueue_kernel_copy, a}));

    driver_copy copy = {0};
    *(void **)&copy.enqueue = bench_driver_function("clEnqueueCopyBuffer");
    if (copy.enqueue) BENCH_TRY(time_driver_copy(&drivers, copy, a));
    json_object_set_new(figures, "claret", json_real(moved / ours));
    json_object_set_new(figures, "driver", copy.enqueue ? json_real(moved / drivers) : json_null());
    json_object_set_new(figures, "best", json_real(moved / fmin(ours, drivers)));
    return CLARET_OK;
}
