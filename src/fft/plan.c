/* Keeps each device's most recently used FFT plans, and runs a plan's kernels. */
#include "fft/plan.h"

#include "base/alloc.h"
#include "linalg/operands.h"
#include "memory/pressure.h"
#include "patterns/tuning/tuning.h"
#include "program/launch/group_limit.h"

#include <utlist.h>

/* Far fewer than the kernels that a context keeps, since a plan's tables can be large. */
enum { MOST_PLANS = 32, LARGE_TABLES = 1 << 20 };

/* The plans of one device. The context keeps this among its kernels. */
typedef struct plan_cache {
    clr_cached cached;
    clr_lru plans;
    struct plan_cache *prev, *next;
} plan_cache;

/* All of them are listed, so that a shortage of memory can free their tables. */
static plan_cache *caches;
static pthread_mutex_t caches_lock = PTHREAD_MUTEX_INITIALIZER;

static void destroy_plan(clr_cached *cached)
{
    clr_fft_plan *plan = (clr_fft_plan *)cached;
    for (size_t i = 0; i < plan->step_count; i++)
        clr_kernel_release(plan->steps[i].kernel);
    for (size_t i = 0; i < plan->table_count; i++)
        clr_block_free(&plan->tables[i]);
    free(plan);
}

static void destroy_plan_cache(clr_cached *cached)
{
    plan_cache *cache = (plan_cache *)cached;
    pthread_mutex_lock(&caches_lock);
    DL_DELETE(caches, cache);
    pthread_mutex_unlock(&caches_lock);
    clr_lru_free(&cache->plans);
    free(cache);
}

static bool has_large_tables(const clr_cached *cached)
{
    const clr_fft_plan *plan = (const clr_fft_plan *)cached;
    size_t bytes = 0;
    for (size_t i = 0; i < plan->table_count; i++)
        bytes += plan->tables[i].bytes;
    return bytes >= LARGE_TABLES;
}

static void drop_large_plans(void)
{
    pthread_mutex_lock(&caches_lock);
    for (plan_cache *cache = caches; cache; cache = cache->next)
        clr_lru_evict_if(&cache->plans, has_large_tables);
    pthread_mutex_unlock(&caches_lock);
}

static plan_cache *plan_cache_of(const claret_queue *queue)
{
    clr_hash key = clr_hash_string((clr_hash){0}, "FFT plans");
    clr_cached *found = clr_memory_cache_find(queue->context, queue->device, key);
    if (found) return (plan_cache *)found;
    plan_cache *cache = clr_alloc_zeroed(1, sizeof *cache);
    if (!cache) return NULL;
    clr_cached_init(&cache->cached, destroy_plan_cache);
    clr_lru_init(&cache->plans);
    clr_last_resort = drop_large_plans;
    pthread_mutex_lock(&caches_lock);
    DL_APPEND(caches, cache);
    pthread_mutex_unlock(&caches_lock);
    return (plan_cache *)clr_memory_cache_keep(queue->context, queue->device, key, &cache->cached);
}

static claret_status make_plan(clr_fft_plan **out, const claret_queue *queue,
                               const clr_fft_axis *axis)
{
    clr_fft_plan *made = clr_alloc_zeroed(1, sizeof *made);
    if (!made) return CLARET_ERROR_MEMORY;
    clr_cached_init(&made->cached, destroy_plan);
    made->axis = *axis;
    claret_status status = clr_fft_generate(made, queue);
    if (status)
        clr_cached_release(&made->cached);
    else
        *out = made;
    return status;
}

static claret_status make_fitting_plan(clr_fft_plan **out, const claret_queue *queue,
                                       const clr_fft_axis *axis)
{
    CLR_RETURN_FITTED(make_plan(out, queue, axis));
}

/* Gives a reference to the plan for the axis, and makes one if there is none. */
static claret_status find_plan(clr_fft_plan **out, plan_cache *cache, const claret_queue *queue,
                               const clr_fft_axis *axis)
{
    clr_hash key = clr_hash_bytes(axis, sizeof *axis);
    if ((*out = (clr_fft_plan *)clr_lru_find(&cache->plans, key))) return CLARET_OK;
    clr_fft_plan *made;
    CLR_TRY(make_fitting_plan(&made, queue, axis));
    *out = (clr_fft_plan *)clr_lru_keep(&cache->plans, key, &made->cached, MOST_PLANS);
    return CLARET_OK;
}

static claret_status launch(claret_queue *queue, const clr_fft_step *step,
                            claret_buffer *const *memory)
{
    clr_argument arguments[CLR_MOST_FFT_ARGUMENTS];
    for (size_t i = 0; i < step->argument_count; i++) {
        const clr_fft_argument *argument = &step->arguments[i];
        int number = argument->memory;
        arguments[i] =
            number == CLR_FFT_VALUE
                ? (clr_argument){.value = argument->words, .size = argument->size}
                : (clr_argument){.buffer = memory[number],
                                 .write = number == CLR_FFT_DATA || number == CLR_FFT_SCRATCH};
    }
    return clr_kernel_launch(step->kernel, queue,
                             &(clr_launch){.grid = step->grid,
                                           .arguments = arguments,
                                           .argument_count = step->argument_count});
}

/* A buffer owns its context, so a plan, which the context owns, wraps its tables for each run. */
static claret_status run_plan(claret_queue *queue, const clr_fft_plan *plan,
                              const claret_array *data, const claret_array *input)
{
    claret_array *scratch = NULL;
    if (plan->scratch_bytes)
        CLR_TRY(clr_allocate_alone(&scratch, queue, CLARET_U8, (int64_t)plan->scratch_bytes));
    claret_buffer *memory[CLR_FFT_TABLE + CLR_MOST_FFT_TABLES] = {
        [CLR_FFT_DATA] = data->buffer,
        [CLR_FFT_INPUT] = input ? input->buffer : NULL,
        [CLR_FFT_SCRATCH] = scratch ? scratch->buffer : NULL};
    claret_status status = CLARET_OK;
    for (size_t i = 0; i < plan->table_count && !status; i++)
        status = claret_buffer_wrap(&memory[CLR_FFT_TABLE + i], plan->tables[i].id);
    for (size_t i = 0; i < plan->step_count && !status; i++)
        status = launch(queue, &plan->steps[i], memory);
    for (size_t i = 0; i < plan->table_count; i++)
        claret_buffer_release(memory[CLR_FFT_TABLE + i]);
    claret_array_release(scratch);
    return status;
}

claret_status clr_fft_run(claret_queue *queue, const clr_fft_axis *axis, const claret_array *data,
                          const claret_array *input)
{
    /* A transform has one shape and no tuning, but an untested driver is checked for it too. */
    CLR_TRY(clr_tuning_for(&(clr_tuning){0}, queue, CLR_PATTERN_FFT));
    plan_cache *cache = plan_cache_of(queue);
    if (!cache) return CLARET_ERROR_MEMORY;
    clr_fft_plan *plan;
    claret_status status = find_plan(&plan, cache, queue, axis);
    clr_cached_release(&cache->cached);
    if (!status) status = run_plan(queue, plan, data, input);
    clr_cached_release((clr_cached *)plan);
    return status;
}
